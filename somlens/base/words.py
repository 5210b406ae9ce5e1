"""Names and counts in sentences."""

from collections.abc import Sequence


def quoted(text: str, most: int = 60) -> str:
    return f"“{text if len(text) <= most else text[: most - 1] + '…'}”"


def listed(texts: Sequence[str], most: int = 5) -> str:
    return joined([quoted(text) for text in texts[:most]], len(texts))


def on_lines(lines: Sequence[int], most: int = 5) -> str:
    return f"line{'s' * (len(lines) != 1)} {joined([str(line) for line in lines[:most]], len(lines))}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def joined(shown: list[str], total: int) -> str:
    """The first few of `total` things, and how many more there are."""
    *first, last = shown + [f"{total - len(shown):,} more"] * (total > len(shown))
    return f"{', '.join(first)} and {last}" if first else last
