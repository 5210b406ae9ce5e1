"""What separates the cells of a text file, and splitting its lines."""

import csv
import re
from collections import Counter
from dataclasses import dataclass
from typing import Any

from somlens.base.errors import SomlensError
from somlens.base.progress import checkpoint
from somlens.base.words import quoted
from somlens.tables.cells import Row
from somlens.tables.numbers import any_number
from somlens.tables.words import MISSING

_NAMED = {"tab": "\t", "space": " ", "aligned": "\t"}
_SYNONYMS = {"\t": "tab", "\\t": "tab", " ": "space", "comma": ",", "semicolon": ";"}
_CANDIDATES = ("tab", ";", ",", "|", "space", "aligned")
_LINE_END = re.compile(r"\r+\n?")
_GAP = re.compile(r"[ \t]*\t[ \t]*| {2,}")
_DECLARED = re.compile(r'"?sep=(.)"?[,;\t]*', re.IGNORECASE)
_HALVES_OF_NUMBERS = re.compile(r"\d+(?:\.\d+)?%?(?:[;\t|]| +-?\d)")
_SAMPLE_LINES = 60
_SAMPLE_CELLS = 12


@dataclass(frozen=True)
class Dialect:
    separator: str  # a character, or tab, space (any blanks) or aligned (two or more)
    quote: str = '"'

    @property
    def delimiter(self) -> str:
        return _NAMED.get(self.separator, self.separator)

    @property
    def suits_pandas(self) -> bool:
        return self.separator != "aligned" and self.separator.isascii()

    def split(self, lines: list[str], first_line: int = 1) -> list[Row]:
        if self.separator == "space":
            lines = [line.replace("\t", " ").strip() for line in lines]
        elif self.separator == "aligned":
            lines = [_GAP.sub("\t", line.strip()) for line in lines]
        reader = self._reader(lines, strict=False)
        rows: list[Row] = []
        done = 0
        try:
            for cells in reader:
                # A stray quote would silently swallow the lines up to the next one.
                if reader.line_num > done + 1 or (cells and cells[-1].endswith("\n")):
                    list(self._reader(lines[done : reader.line_num], strict=True))
                rows.append(Row(first_line + done, cells))
                done = reader.line_num
                if not done % 64:
                    checkpoint()
        except csv.Error:
            if self.quote not in lines[done]:
                raise SomlensError(f"Line {first_line + done} has a cell too long for a table.") from None
            raise SomlensError(
                f"Line {first_line + done} opens a quote that is not closed: {quoted(lines[done])}. "
                "Close it or remove it."
            ) from None
        return rows

    def _reader(self, lines: list[str], strict: bool) -> Any:
        ended = (line + "\n" for line in lines)
        return csv.reader(
            ended, delimiter=self.delimiter, quotechar=self.quote, skipinitialspace=True, strict=strict
        )


def split_lines(text: str) -> list[str]:
    """Unlike `str.splitlines`, this takes CR CR LF as one line end and leaves form feeds alone."""
    if "\r" in text:
        text = _LINE_END.sub(lambda end: "\n" if end[0][-1] == "\n" else "\n" * len(end[0]), text)
    return text.removesuffix("\x1a").removesuffix("\n").split("\n")


def declared_separator(line: str) -> str | None:
    """Excel's way of saying it: a first line such as sep=;"""
    declared = _DECLARED.fullmatch(line)
    return declared[1] if declared else None


def find_dialect(lines: list[str], separator: str | None) -> Dialect:
    sample = [line for line in lines if line.strip() and not line.startswith("# ")] or lines
    sample = sample[:20] + sample[20:][:: max(1, len(sample) // _SAMPLE_LINES)]
    sample = sample[: max(6, 200_000 // (len(sample[-1]) + 1))]
    wrapped = sum(bool(re.search(r"(?:^|[,;\t ])'[^']+'(?:$|[,;\t ])", line)) for line in sample)
    always = wrapped >= 0.8 * len(sample) or re.fullmatch(r"'[^']*'([,;\t ]+'[^']*')+", sample[0])
    quote = "'" if always and not any('"' in line for line in sample) else '"'
    if separator is not None:
        separator = _SYNONYMS.get(separator, separator)
        if separator not in _NAMED and (len(separator) != 1 or separator in '"\r\n'):
            raise SomlensError(
                f"The separator must be one character, or the word tab, space or aligned, not {separator!r}."
            )
        return Dialect(separator, '"' if separator == quote else quote)
    if _is_one_column_of_numbers(sample):
        return Dialect("tab", quote)
    fits = {name: _fit(Dialect(name, quote), sample) for name in _CANDIDATES}
    best = max(fits, key=fits.__getitem__)
    return Dialect(best if fits[best] > 0 else "tab", quote)


def _is_one_column_of_numbers(lines: list[str]) -> bool:
    """Under a heading with no comma, 1,5 is one number."""
    heading, *rest = lines
    if re.search("[,;\t|]", heading) or not any("," in line for line in rest):
        return False
    starts_at_once = any_number(rest[0]) or rest[0].strip().lower() in MISSING
    return bool(starts_at_once) and all(any_number(line) or "," not in line for line in rest)


def may_be_split_numbers(rows: list[Row]) -> bool:
    """Whether rows split at commas are all such as 7,86, with no heading to say if that is one number."""
    return all(re.fullmatch(r"-?\d+\n\d+", "\n".join(row.texts)) for row in rows if not row.is_blank)


def _fit(dialect: Dialect, lines: list[str]) -> float:
    """High where rows come out equally long and numbers come out whole."""
    blanks = dialect.separator in ("space", "aligned")
    if not blanks and not any(dialect.delimiter in line for line in lines):
        return 0.0
    try:
        rows = [cells for cells in dialect._reader([line.strip(" ") for line in lines], False) if cells]
        rows = [row.texts for row in dialect.split(lines)] if blanks else rows
    except (csv.Error, SomlensError):
        return 0.0
    widths = Counter(len(cells) for cells in rows if len(cells) > 1)
    if not widths:
        return 0.0
    width, count = widths.most_common(1)[0]
    alike = [cells[-_SAMPLE_CELLS:] for cells in rows if len(cells) == width][-10:]
    cells = [cell for row in alike for cell in row]
    in_numbers = sum(len(cell) + 1 for cell in cells if any_number(cell)) / (len("".join(cells)) + len(cells))
    fit = count / len(rows) + in_numbers + 0.2 * (len(rows[0]) == width)
    if blanks:
        return fit - 0.4 if count > 0.6 * len(rows) or in_numbers > 0.2 else 0.0
    if dialect.separator == ",":
        fit -= 0.5 * sum(any(map(_HALVES_OF_NUMBERS.match, row[1:])) for row in alike) / len(alike)
    return max(fit, 0.01)
