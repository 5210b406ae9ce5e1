"""Where a table starts among its first rows, and what its columns are called."""

import re
from dataclasses import dataclass
from itertools import pairwise

from somlens.base.errors import SomlensError
from somlens.base.words import on_lines, quoted
from somlens.tables.cells import Grid, Row
from somlens.tables.header_guess import groups_columns, guess_header
from somlens.tables.notes import Notes
from somlens.tables.opening import COLUMNS_JUDGED, EMPTY, VALUE, WORD, Opening
from somlens.tables.words import MISSING, tidy

_LEADING_ROWS = 120
_RULE = re.compile(r":?[-=_]{3,}:?")
_UNIT = re.compile(r"[(\[].*[)\]]|.*[/%°µμ²³].*|\S{1,4}|units?|years|count", re.IGNORECASE)


@dataclass(frozen=True)
class Header:
    line: int  # 0 if there is none
    names: list[str]
    units: list[str]
    body_line: int  # where the data starts
    width: int  # of a data row, with any empty cells at its end
    measured: frozenset[int]  # columns known to hold values rather than words
    cells: list[str]  # as written


def find_header(grid: Grid, wanted: int | None, notes: Notes) -> Header:
    rows = [row for row in grid.head if not row.is_blank]
    if not rows:
        raise SomlensError("There is no table here: every cell is empty.")
    if grid.names is not None:
        return Header(0, grid.names, [""] * len(grid.names), 1, len(rows[0].cells), frozenset(), [])
    skipped = [row for row in rows if row.line < (wanted or 0)]
    opening = Opening(rows[len(skipped) :][:_LEADING_ROWS] or rows[-1:])
    if wanted and opening.rows[0].line != wanted:
        raise SomlensError(f"Line {wanted} is empty or past the end. Set the header row to another line.")
    if wanted is None:
        named, start = guess_header(opening, notes)
    else:
        named, start = ([0], 1) if wanted else ([], 0)
    if wanted is None and named and groups_columns(opening, named[0] - 1):
        named.insert(0, named[0] - 1)
    levels = [_heading_cells(opening, index, grid.separator, notes) for index in named]
    units: list[str] = []
    if named:
        levels, units, start = _with_lower_rows(opening, levels, start, notes)
    if skipped := skipped + opening.rows[: named[0] if named else start]:
        where = on_lines([row.line for row in skipped])
        notes.add(f"Skipped {where}, above the table: {quoted(str(skipped[0]))}.")
    names = _joined(levels)
    if len(levels) > 1 and (index_names := _index_names(opening, start, names)):
        names, start = index_names + names[len(index_names) :], start + 1
    units += [""] * (len(names) - len(units))
    header = opening.rows[named[-1]] if named else Row(0, [])
    body_line = opening.rows[start].line if start < len(opening.rows) else opening.rows[-1].line + 1
    return Header(
        header.line, names, units, body_line, opening.width, frozenset(opening.measured), header.texts
    )


def _with_lower_rows(
    opening: Opening, upper: list[list[str]], start: int, notes: Notes
) -> tuple[list[list[str]], list[str], int]:
    """Adds the rows between header and data. Gives the rows of names, the units and the next row."""
    levels, units, first = list(upper), list[str](), start
    while start < first + 2 and _continues_header(opening, start):
        row = opening.rows[start]
        cells = ["" if _RULE.fullmatch(cell) else tidy(cell) for cell in row.texts]
        grouped = groups_columns(opening, start - 1) or _repeats(levels[-1])
        written = [cells[place] for place in opening.measured if place < len(cells) and cells[place]]
        like_units = 2 * sum(bool(_UNIT.fullmatch(cell)) for cell in written) >= len(written)
        if written and like_units and not units and not grouped:
            units = [_unit(cell) for cell in cells]
            notes.add(f"Line {row.line} was read as units: {quoted(str(row))}.")
        elif written:
            levels.append(cells)
        start += 1
    if len(levels) > 1:
        notes.add(f"The header has {len(levels)} rows, which were joined.")
    return levels, units, start


def _index_names(opening: Opening, index: int, names: list[str]) -> list[str]:
    """Under a header of several rows, pandas gives the names of its index a line of their own."""
    if index + 1 >= len(opening.rows) or opening.kinds[index].rstrip(EMPTY).strip(WORD):
        return []
    cells = opening.rows[index].texts[: opening.filled[index]]
    return cells if len(cells) < len(names) and not any(names[: len(cells)]) else []


def _unit(cell: str) -> str:
    unit = cell[1:-1].strip() if cell[:1] + cell[-1:] in ("()", "[]") else cell
    return "" if unit.lower() in MISSING else unit


def _repeats(cells: list[str]) -> bool:
    return any(left and left == right for left, right in pairwise(cells))


def _continues_header(opening: Opening, index: int) -> bool:
    if index + 1 >= len(opening.rows) or index not in opening.plain or not opening.measured:
        return False
    row = opening.rows[index]
    if all(not cell or _RULE.fullmatch(cell) for cell in row.texts):
        return True
    words, values = opening.count(index, WORD), opening.count(index, VALUE)
    if values and _repeats(opening.rows[index - 1].texts) and opening.has_corner(index):
        return True
    ones = row.texts.count("1")  # the unit of a ratio
    if not words or values > ones or words <= ones:
        return False
    # A row with its own name and "pending" in place of its values is data.
    labels = [cell for place, cell in enumerate(row.texts[:COLUMNS_JUDGED]) if place not in opening.measured]
    unlabelled = all(
        cell.lower() in MISSING or re.match(r"units?\b|[(\[]|text", cell, re.I) for cell in labels
    )
    distinct = len({row.texts[place] for place in opening.measured if place < len(row.cells)}) > 1
    return unlabelled or (distinct and words == len(opening.measured))


def _heading_cells(opening: Opening, index: int, separator: str | None, notes: Notes) -> list[str]:
    cells = [tidy(cell.replace("\ufeff", "")) for cell in opening.rows[index].texts]
    if cells[0] == "#" and len(cells) > opening.width:
        return cells[1:]
    if cells[0].startswith("#") and cells[0] != "#" and not cells[0].startswith("# of"):
        cells[0] = cells[0].lstrip("# ")
    below = [opening.rows[other].cells for other in opening.full if other > index]
    unique = len({row[0] for row in below}) == len(below)
    if (
        len(cells) == opening.width - 1
        and unique
        and any(cell != "" for row in below for cell in row[len(cells) :])
    ):
        counting = [row[0] for row in below[:3]] == ["1", "2", "3"]
        notes.add(
            "The header is one cell short, so the first column was taken as row names.",
            doubt=0 in opening.measured and separator != "space" and not counting,
        )
        return ["", *cells]
    return cells


def _joined(levels: list[list[str]]) -> list[str]:
    """One name a column. A name in an upper row also covers the empty cells to its right."""
    width = max(map(len, levels), default=0)
    levels = [level + [""] * (width - len(level)) for level in levels]
    for upper, lower in pairwise(levels):
        for place in range(1, width):
            upper[place] = upper[place] or (upper[place - 1] if lower[place] and lower[place - 1] else "")
    return [" ".join(dict.fromkeys(filter(None, parts))) for parts in zip(*levels, strict=True)]
