"""Which of the first rows is the header."""

import re
from itertools import pairwise

from somlens.base.words import quoted
from somlens.tables.cells import Row
from somlens.tables.notes import Notes
from somlens.tables.numbers import any_number, decimals_of
from somlens.tables.opening import EMPTY, VALUE, WORD, Opening
from somlens.tables.words import DATE

_ROWS_COMPARED = 40
_FEWEST_ROWS_COMPARED = 5


def guess_header(opening: Opening, notes: Notes) -> tuple[list[int], int]:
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
    values, unlike = _values_unlike_the_data(opening, first)
    rising = all(earlier < later for earlier, later in pairwise(values))
    corner, labels = opening.has_corner(first), _labels_in_order(opening, first)
    if unlike == len(values) > 2 and rising and not labels:
        notes.add(f"Line {row.line} was taken as the header, since its numbers are unlike those below it.")
        return [first], first + 1
    if corner or labels or _word_is_out_of_place(opening, first):
        if not (corner and labels) and labels != "years":
            _doubt_header(row, notes)
        return [first], first + 1
    distinct = len(set(values)) == len(values) > 1
    if distinct and (unlike > 0.7 * len(values) or (rising and _rises_alone(opening, first))):
        notes.add(
            f"Line {row.line} was read as data, although it is unlike the rows below: {quoted(str(row))}. "
            f"If it is the header, set the header row to {row.line}.",
            doubt=True,
        )
    else:
        notes.add(f"Line {row.line} looks like data, so the table was read with no header.")
    return [], first


def _numbers(opening: Opening, index: int) -> dict[int, tuple[float, int]]:
    """A row's numbers by their place, each with its count of decimals."""
    texts = opening.rows[index].texts
    found = {place: any_number(texts[place]) for place in opening.measured if place < len(texts)}
    return {place: (number.value, decimals_of(texts[place])) for place, number in found.items() if number}


def _rows_below(opening: Opening, index: int) -> list[int]:
    return [other for other in opening.full if other > index][:_ROWS_COMPARED]


def _values_unlike_the_data(opening: Opening, index: int) -> tuple[list[float], int]:
    """A row's numbers, and how many of them are rounder than their column or far outside its range."""
    own, unlike = _numbers(opening, index), 0
    below = [_numbers(opening, other) for other in _rows_below(opening, index)]
    for place, (value, decimals) in own.items():
        if len(column := [row[place] for row in below if place in row]) >= _FEWEST_ROWS_COMPARED:
            low, high = min(column)[0], max(column)[0]
            rounder = sum(others <= decimals for _, others in column) <= 0.05 * len(column)
            unlike += rounder or max(low - value, value - high) > 3 * (high - low) > 0
    return [value for value, _ in own.values()], unlike


def _rises_alone(opening: Opening, index: int) -> bool:
    """Whether a row rises over more columns than chance would allow, and no row below it does."""
    below = (
        [value for value, _ in _numbers(opening, other).values()] for other in _rows_below(opening, index)
    )
    return len(_numbers(opening, index)) > 4 and all(values != sorted(values) for values in below)


def _doubt_header(row: Row, notes: Notes) -> None:
    notes.add(
        f"Line {row.line} was taken as the header although it holds numbers: {quoted(str(row))}. "
        "If it is data, set the header row to 0.",
        doubt=True,
    )


def _is_preamble(opening: Opening, index: int) -> bool:
    narrow = len(opening.rows[index].cells) < opening.width or opening.filled[index] < opening.usual - 1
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
        if not data or (set_apart and not opening.count(index, VALUE)) or groups_columns(opening, data[0]):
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
        years = all(value.is_integer() and 1800 <= value <= 2100 for value in values)
        if years and len(values) == 1 == len(opening.measured):
            return "one year"
        if not steps or not (min(steps) > 0 or max(steps) < 0):
            return ""
        if years:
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
    usual = (
        r"(name|id|sample|country|label|class|group|species|region|site|subject|gene|protein|time|dose|day)s?"
    )
    below = {cell for other in opening.sample if other != index for cell in opening.rows[other].texts[:3]}
    return any(
        re.fullmatch(usual, cell, re.I) and cell not in below for cell in opening.rows[index].texts[:3]
    )


def _fits_as_comment(opening: Opening, index: int) -> bool:
    cells = opening.rows[index].texts
    return len(cells) - (cells[0] == "#") == opening.width and opening.filled[index] >= opening.usual


def groups_columns(opening: Opening, index: int) -> bool:
    """Whether a row is the upper one of a two-row header, in which a name spans several columns."""
    if index not in opening.plain or not opening.follows(index + 1) or not opening.count(index + 1, WORD):
        return False
    if opening.follows(index) and opening.follows(index - 1):
        return False  # the last line of a long title
    kinds, below = opening.kinds[index], opening.kinds[index + 1]
    spans = any(kinds[place] == EMPTY != below[place] for place in opening.measured)
    whole = len(opening.rows[index].cells) >= opening.width - 1
    pair = kinds.rstrip(EMPTY) in (WORD + WORD, WORD + VALUE)
    return whole and spans and not pair and bool(kinds[1:].strip(EMPTY)) and below.strip(EMPTY + WORD) == ""
