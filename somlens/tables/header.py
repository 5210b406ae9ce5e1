"""Where a table starts among its first rows, and what its columns are called."""

import re
from dataclasses import dataclass
from itertools import pairwise

from somlens.base.errors import SomlensError
from somlens.tables.cells import Grid, Row
from somlens.tables.notes import Notes, on_lines, quoted
from somlens.tables.numbers import any_number
from somlens.tables.opening import COLUMNS_JUDGED, EMPTY, VALUE, WORD, Opening
from somlens.tables.words import DATE, MISSING, tidy

_LEADING_ROWS = 120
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
        named, start = _guess(opening, notes)
    else:
        named, start = ([0], 1) if wanted else ([], 0)
    if wanted is None and named and _groups_columns(opening, named[0] - 1):
        named.insert(0, named[0] - 1)
    levels = [_heading_cells(opening, index, grid.separator, notes) for index in named]
    units: list[str] = []
    while named and start < named[0] + 3 and _continues_header(opening, start):
        row = opening.rows[start]
        cells = _heading_cells(opening, start, grid.separator, notes)
        grouped = _groups_columns(opening, start - 1) or _repeats(levels[-1])
        written = [cells[place] for place in opening.measured if place < len(cells) and cells[place]]
        if not units and not grouped and 2 * sum(map(bool, map(_UNIT.fullmatch, written))) >= len(written):
            units = [cell.strip("()[] ") if cell.lower() not in MISSING else "" for cell in cells]
            notes.add(f"Line {row.line} was read as units: {quoted(str(row))}.")
        elif written:
            levels.append(cells)
        start += 1
    if len(levels) > 1:
        last = opening.rows[start - 1]
        notes.add(f"The header runs on to line {last.line}, and its rows were joined: {quoted(str(last))}.")
    if skipped := skipped + opening.rows[: named[0] if named else start]:
        where = on_lines([row.line for row in skipped])
        notes.add(f"Skipped {where}, above the table: {quoted(str(skipped[0]))}.")
    names = _joined(levels)
    units += [""] * (len(names) - len(units))
    header = opening.rows[named[-1]] if named else Row(0, [])
    body_line = opening.rows[start].line if start < len(opening.rows) else opening.rows[-1].line + 1
    return Header(
        header.line, names, units, body_line, opening.width, frozenset(opening.measured), header.texts
    )


def _guess(opening: Opening, notes: Notes) -> tuple[list[int], int]:
    """The header's row, if there is one, and the row after."""
    if not opening.full:
        return [0], 1
    first = opening.full[0]
    if not opening.measured or len(opening.full) == 1:
        first = next(index for index in opening.full if opening.filled[index] >= opening.usual - 1)
        if not opening.is_data(first):
            return [first], first + 1
    if (worded := _worded_header(opening)) is not None:
        if opening.count(worded, VALUE) > opening.count(worded, WORD) and not _labels_in_order(
            opening, worded
        ):
            _doubt_header(opening.rows[worded], notes)
        return [worded], worded + 1
    # Lines of the kind "Year,2024" before a wider table are not its first row.
    first = next((index for index in opening.full if not _is_preamble(opening, index)), first)
    row = opening.rows[first]
    if first and first - 1 not in opening.plain and _fits_as_comment(opening, first - 1):
        return [first - 1], first
    corner, labels = opening.has_corner(first), _labels_in_order(opening, first)
    if corner or labels or _word_is_out_of_place(opening, first):
        if not (corner and labels) and labels != "years":
            _doubt_header(row, notes)
        return [first], first + 1
    notes.add(f"Line {row.line} looks like data, so the table was read with no header.")
    return [], first


def _doubt_header(row: Row, notes: Notes) -> None:
    notes.add(
        f"Line {row.line} was taken as the header although it holds numbers: {quoted(str(row))}. "
        "If it is data, set the header row to 0.",
        doubt=True,
    )


def _is_preamble(opening: Opening, index: int) -> bool:
    narrow = len(opening.rows[index].cells) < opening.width - 1 or opening.filled[index] < opening.usual - 1
    return narrow and opening.kinds[index].rstrip(EMPTY) in (WORD + WORD, WORD + VALUE)


def _worded_header(opening: Opening) -> int | None:
    """The first full row with words over the columns of values, unless the data has begun by then."""
    worded = [index for index in opening.plain if opening.count(index, WORD)]
    most = min(opening.usual, max((opening.filled[index] for index in worded), default=0))
    for index in worded:
        filled = opening.filled[index] + opening.has_corner(index)
        if index not in opening.full or (filled < most and _fuller_soon(opening, worded, index)):
            continue
        if index + 1 in worded and not opening.follows(index + 1) and opening.filled[index + 1] >= filled:
            continue
        data = [other for other in opening.plain if other < index and opening.is_data(other)]
        data = [
            other for other in data if opening.filled[other] >= filled or not _is_preamble(opening, other)
        ]
        set_apart = not opening.follows(index) and 2 * len(data) < len(opening.rows) - index
        if not data or (set_apart and not opening.count(index, VALUE)) or _groups_columns(opening, data[0]):
            return index
        return None
    return None


def _fuller_soon(opening: Opening, worded: list[int], index: int) -> bool:
    """Whether a fuller row of words comes before any data, so that this one is a title or a group row."""
    for other in range(index + 1, len(opening.rows)):
        if other in worded and opening.filled[other] > opening.filled[index]:
            return opening.count(other, WORD) >= opening.count(other, VALUE)
        if opening.is_data(other) and not _is_preamble(opening, other):
            break
    return False


def _labels_in_order(opening: Opening, index: int) -> str:
    """Whether a row's values are "years", dates or even "steps" such as wavelengths, unlike the data's."""

    def pattern(row: Row) -> str:
        cells = [row.texts[place] for place in places if place < len(row.cells)]
        if len(cells) > 1 and all(map(DATE.fullmatch, cells)):
            return "years"
        values = [number.value for number in map(any_number, cells) if number]
        steps = [later - earlier for earlier, later in pairwise(values)]
        if not steps or not (min(steps) > 0 or max(steps) < 0):
            return ""
        if all(value.is_integer() and 1800 <= value <= 2100 for value in values):
            return "years"
        even = max(steps) - min(steps) < 0.05 * abs(steps[0])
        return "steps" if even and (len(steps) > 2 or cells[:3] in (["0", "1"], ["0", "1", "2"])) else ""

    places = [place for place in opening.measured if opening.kinds[index][place] == VALUE]
    found = pattern(opening.rows[index])
    below = [opening.rows[other] for other in opening.full if other > index][:8]
    if not found or any(pattern(row) == found for row in below):
        return ""
    if found == "steps" and len(places) < 4:
        cells = [row.texts[place] for row in below for place in places if place < len(row.cells)]
        return "" if all(cell.isdigit() for cell in cells) else found
    return found


def _word_is_out_of_place(opening: Opening, index: int) -> bool:
    """Whether the row has a word such as "name" or "country" over a column of words."""
    usual = r"(name|id|sample|country|label|class|group|species|region|site|subject)s?"
    below = {cell for other in opening.sample if other != index for cell in opening.rows[other].texts[:3]}
    return any(
        re.fullmatch(usual, cell, re.I) and cell not in below for cell in opening.rows[index].texts[:3]
    )


def _fits_as_comment(opening: Opening, index: int) -> bool:
    cells = opening.rows[index].texts
    return len(cells) - (cells[0] == "#") == opening.width and opening.filled[index] >= opening.usual


def _groups_columns(opening: Opening, index: int) -> bool:
    """Whether a row is the upper one of a two-row header, in which a name spans several columns."""
    if index not in opening.plain or not opening.follows(index + 1) or not opening.count(index + 1, WORD):
        return False
    kinds, below = opening.kinds[index], opening.kinds[index + 1]
    spans = any(kinds[place] == EMPTY != below[place] for place in opening.measured)
    whole = len(opening.rows[index].cells) >= opening.width - 1
    pair = kinds.rstrip(EMPTY) in (WORD + WORD, WORD + VALUE)
    return whole and spans and not pair and bool(kinds[1:].strip(EMPTY)) and below.strip(EMPTY + WORD) == ""


def _repeats(cells: list[str]) -> bool:
    return any(left and left == right for left, right in pairwise(cells))


def _continues_header(opening: Opening, index: int) -> bool:
    if index + 1 >= len(opening.rows) or index not in opening.plain or not opening.measured:
        return False
    row = opening.rows[index]
    if all(re.fullmatch(r":?[-=_]{3,}:?|", cell) for cell in row.texts):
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
        and any(row[len(cells) :] not in ([], [""]) for row in below)
    ):
        notes.add(
            "The header is one cell short, so the first column was taken as row names.",
            doubt=0 in opening.measured and separator != "space",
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
