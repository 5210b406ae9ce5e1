"""A table in words: how it was read, and what each column holds."""

import numpy as np

from somlens.base.words import counted
from somlens.tables.table import Table

_SEPARATORS = {
    ",": "commas",
    ";": "semicolons",
    "tab": "tabs",
    "space": "spaces",
    "aligned": "runs of spaces",
}
_CATEGORIES_SHOWN = 6


def describe(table: Table) -> str:
    rows, columns = table.frame.shape
    lines = [f"{table.source}: {counted(rows, 'row')}, {counted(columns, 'column')}"]
    if how := _how_it_was_read(table):
        lines.append(f"Read with {', '.join(how)}")
    grid = [("Column", "Kind", "Role", "Missing", "Values"), *(_line(table, name) for name in table.columns)]
    widths = [max(map(len, cells)) for cells in zip(*grid, strict=True)]
    lines += ["", *("  ".join(map(str.ljust, cells, widths)).rstrip() for cells in grid)]
    if table.notes:
        lines += ["", "Notes", *(f"- {'Check: ' * (note in table.doubts)}{note}" for note in table.notes)]
    return "\n".join(lines)


def between_cells(separator: str) -> str:
    return f"{_SEPARATORS.get(separator, f'“{separator}”')} between cells"


def _how_it_was_read(table: Table) -> list[str]:
    found, parts = table.detected, []
    if found.sheet is not None:
        parts.append(f"sheet “{found.sheet}”")
    if found.encoding:
        parts.append(f"encoding {found.encoding}")
    if found.separator:
        parts.append(between_cells(found.separator))
    if found.decimal:
        parts.append(f"decimal {'point' if found.decimal == '.' else 'comma'}")
    if found.header is not None:
        parts.append(f"header on line {found.header}" if found.header else "no header")
    return parts


def _line(table: Table, name: str) -> tuple[str, str, str, str, str]:
    column, cells = table.columns[name], table.frame[name].dropna()
    kind = "yes/no" if column.yes_no else "number" if table.is_numeric(name) else "text"
    if cells.empty:
        values = ""
    elif column.yes_no:
        values = f"{int(cells.sum()):,} yes, {int(len(cells) - cells.sum()):,} no"
    elif kind == "number":
        mean = np.sum(cells.to_numpy() / len(cells))  # divided first, so that it cannot overflow
        values = f"{cells.min():.7g} to {cells.max():.7g}, mean {mean:.7g}"
        values += f" ({column.unit})" if column.unit else ""
    else:
        counts = cells.value_counts(sort=False).sort_values(ascending=False, kind="stable")
        shown = [
            f"{str(word)[:40]} ({count:,})" if count > 1 else str(word)[:40]
            for word, count in counts.head(_CATEGORIES_SHOWN).items()
        ]
        values = f"{len(counts):,} distinct: {', '.join(shown)}{', …' * (len(counts) > len(shown))}"
    return name, kind, column.role, f"{len(table.frame) - len(cells):,}", values
