"""Last rows called Total, Mean and the like, which would be the greatest outliers on the map."""

from enum import IntEnum

import numpy as np

from somlens.base.arrays import Bools, Floats
from somlens.base.progress import checkpoint
from somlens.base.words import listed, on_lines, quoted
from somlens.tables.cells import Row
from somlens.tables.notes import Notes
from somlens.tables.numbers import decimals_of, parse_number
from somlens.tables.roles import Typed
from somlens.tables.summary_labels import Label, Statistic, label_of
from somlens.tables.table import cell_text

_MOST_UNKNOWN_LABELS = 3  # one after another, in a block of summaries
_COLUMNS_CHECKED = 20
_COMMON_SHARE = 0.2
_CHANCE = 0.01


class _Fit(IntEnum):
    """How well a row's values agree with its label."""

    NONE = 0
    PARTLY = 1
    MAYBE_BY_CHANCE = 2
    SURELY = 3


def summary_candidates(rows: list[Row], earlier: list[Row]) -> list[Row]:
    """The last rows, from the first with a label such as Total or Mean that no row before it has."""
    filled = [row for row in rows[-200:] if not row.is_blank]
    start = len(filled)
    for index in range(len(filled) - 1, 1, -1):
        if start - index > _MOST_UNKNOWN_LABELS + 1:
            break
        if label := label_of(filled[index]):
            if any(label.text in row.texts for row in (*earlier[:200], *filled[:index])):
                break
            start = index
        elif start < len(filled) and _is_set_apart([row.line for row in filled[: index + 1]]):
            return filled[index:]
    return filled[start:]


def data_among(
    rows: list[Row], columns: dict[int, Typed], lines_above: list[int], decimal: str, notes: Notes
) -> list[Row]:
    """The candidates that are not summaries. There is a firm called Total, and a man called Max."""
    numeric = [place for place, column in columns.items() if column.is_numeric][:_COLUMNS_CHECKED]
    cells = np.array([[_number(row, place, decimal) for place in numeric] for row in rows])
    labels, lines = [label_of(row) for row in rows], lines_above + [row.line for row in rows]
    for start, first in enumerate(labels):
        apart = _is_set_apart(lines[: len(lines_above) + start + 1])
        if not first and not apart:
            continue
        above = [np.append(columns[place].values, cells[:start, at]) for at, place in enumerate(numeric)]
        above = [values[~np.isnan(values)] for values in above]
        fits = [
            _fit(label, values, above) if label else _Fit.NONE
            for label, values in zip(labels[start:], cells[start:], strict=True)
        ]
        following = sum(fit >= _Fit.MAYBE_BY_CHANCE for fit in fits)
        proven = _Fit.SURELY in fits or following + bool(first and apart) > 1
        like_data = first and first.may_be_a_name and not apart and fits[0] < _Fit.MAYBE_BY_CHANCE
        if proven and not like_data:
            return rows[:start] + _kept_of_block(rows[start:], labels[start:], fits, notes)
        if fits[0] == _Fit.MAYBE_BY_CHANCE:
            _note_kept(rows[start], "may be a name or a summary of the other rows", notes)
        elif first and (fits[0] or not like_data):
            _note_kept(rows[start], "has values that do not follow from the other rows", notes)
    return rows


def _kept_of_block(rows: list[Row], labels: list[Label | None], fits: list[_Fit], notes: Notes) -> list[Row]:
    """Beside a proven summary, a label such as SEM is believed: there are too many formulas to try."""
    skipped = {
        row.line: label.text
        for row, label, fit in zip(rows, labels, fits, strict=True)
        if label and (fit or label.text.isupper() or not label.may_be_a_name)
    }
    notes.add(
        f"Skipped {on_lines(list(skipped))}, taken for a summary of the other rows: "
        f"{listed(list(skipped.values()))}.",
        # A row above the first proven one might be the last of the data.
        doubt=rows[0].line in skipped and not fits[0],
    )
    kept = [row for row in rows if row.line not in skipped]
    for row in kept:
        _note_kept(row, "stands among the summary rows", notes)
    return kept


def _note_kept(row: Row, reason: str, notes: Notes) -> None:
    name = label.text if (label := label_of(row)) else next(filter(None, row.texts), "")
    notes.add(
        f"{quoted(name)} on line {row.line} {reason}, and was kept. If it is a summary, exclude the row.",
        doubt=True,
    )


def _is_set_apart(lines: list[int]) -> bool:
    """Whether a blank line comes before the last of these, in a file that is not spaced so throughout."""
    return len(lines) > 2 and lines[-1] - lines[-2] > lines[-2] - lines[-3]


def _number(row: Row, place: int, decimal: str) -> float:
    cell = row.cells[place] if place < len(row.cells) else ""
    if not isinstance(cell, str):
        return cell
    number = parse_number(cell, decimal)
    return number.value if number else np.nan


def _fit(label: Label, cells: Floats, above: list[Floats]) -> _Fit:
    pairs = [(cell, values) for cell, values in zip(cells, above, strict=True) if values.size]
    pairs = [(cell, values) for cell, values in pairs if not np.isnan(cell)]
    if not pairs:
        return _Fit.SURELY if above and not label.may_be_a_name else _Fit.NONE
    hits = [_gives(label.statistic, values, cell, rounded=not label.may_be_a_name) for cell, values in pairs]
    if not label.may_be_a_name:
        # A total may leave some columns to other formulas, such as the mean of a rate.
        if label.statistic is np.sum and any(hits):
            hits = [
                hit or _gives(np.mean, values, cell) for hit, (cell, values) in zip(hits, pairs, strict=True)
            ]
            return _Fit.SURELY if 2 * sum(hits) >= len(hits) else _Fit.NONE
        return _Fit.SURELY if 2 * sum(hits) > len(hits) else _Fit.NONE
    if not all(hits):
        return _Fit.PARTLY if 2 * sum(hits) > len(hits) else _Fit.NONE
    # A value that many rows have, such as the 0 among 0 and 1, is no evidence.
    shares = [(_close(cell, values, values).sum() + 1) / (values.size + 1) for cell, values in pairs]
    chance = np.prod([share for share in shares if share < _COMMON_SHARE])
    return _Fit.SURELY if chance < _CHANCE else _Fit.MAYBE_BY_CHANCE


def _gives(statistic: Statistic, values: Floats, cell: float, rounded: bool = False) -> bool:
    checkpoint()
    with np.errstate(all="ignore"):
        results = np.ravel(statistic(values)).astype(float)
        if rounded and (results.round(decimals_of(cell_text(cell))) == cell).any():
            return True
    return bool(_close(cell, results, values).any())


def _close(cell: float, others: Floats, values: Floats) -> Bools:
    with np.errstate(all="ignore"):
        return np.isclose(others, cell, rtol=0.005, atol=np.nan_to_num(0.02 * values.std()))
