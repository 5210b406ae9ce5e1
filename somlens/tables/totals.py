"""Rows that sum up the others, which would be the greatest outliers on the map."""

import re
from collections.abc import Sequence

import numpy as np

from somlens.base.arrays import Floats, Ints
from somlens.base.words import on_lines, quoted
from somlens.tables.cells import Cell, Row
from somlens.tables.notes import Notes
from somlens.tables.numbers import parse_number
from somlens.tables.roles import Typed

_TOTAL = r"(grand |sub-? ?)?(totals?|totale|totaal|sum|summe|gesamt|insgesamt|合計|合计|итого)"
_STATISTIC = r"mean|average|avg|median|min(imum)?|max(imum)?|sd|std|st\.? ?dev|count|overall|all|mittelwert"
_LABEL = re.compile(rf"({_TOTAL}|{_STATISTIC})\.?( ?[:(].*| all.*)?", re.IGNORECASE)
_TOTAL_LABEL = re.compile(rf"(.* )?{_TOTAL}\b.*", re.IGNORECASE)


def _label(row: Row) -> str:
    """The cell that calls the row a summary: the first that is filled, or else a plain "Total"."""
    words = [text for text in row.texts if text]
    if words and _LABEL.fullmatch(words[0]):
        return words[0]
    return next((word for word in words if re.fullmatch(_TOTAL, word, re.IGNORECASE)), "")


def summary_candidates(rows: list[Row], earlier: list[Row]) -> list[Row]:
    """The last rows, if they have labels such as Total or Mean that no row before them has."""
    filled = [row for row in rows[-200:] if not row.is_blank]
    found: list[Row] = []
    while len(filled) > 2 and _label(filled[-1]):
        found.insert(0, filled.pop())
    if found:
        labels = {_label(row) for row in found}
        before = [*earlier[:200], *filled]
        if any(labels.intersection(row.texts) for row in before if row.line < found[0].line):
            return []
    return found


def are_summaries(rows: list[Row], columns: dict[int, Typed], decimal: str, notes: Notes) -> bool:
    """Whether the candidates' values follow from the other rows. There is a firm called Total."""
    where, label = on_lines([row.line for row in rows]), quoted(_label(rows[0]))
    numeric = [(place, column.values) for place, column in columns.items() if column.is_numeric][:20]
    for row in rows:
        cells = [
            (_number(row.cells[place], decimal), values)
            for place, values in numeric
            if place < len(row.cells)
        ]
        verdicts = [_follows_from(value, values) for value, values in cells if value is not None]
        # A total may leave some columns to other formulas, but Max may well be a person.
        needed = 0.5 if len(rows) > 1 or _TOTAL_LABEL.fullmatch(_label(row)) else 1
        if sum(verdicts) >= needed * len(verdicts):
            notes.add(f"Skipped {where}, taken for a summary of the other rows: {label}.")
            return True
    notes.add(
        f"The values of {label} on {where} do not follow from the other rows, so it was kept. "
        "If it is a summary, exclude the row.",
        doubt=True,
    )
    return False


def _number(cell: Cell, decimal: str) -> float | None:
    if not isinstance(cell, str):
        return cell
    number = parse_number(cell, decimal)
    return number.value if number else None


def _follows_from(value: float, column: Floats) -> bool:
    values = column[~np.isnan(column)]
    if not values.size:
        return False
    with np.errstate(all="ignore"):
        statistics = np.array([values.sum(), values.mean(), *np.quantile(values, [0, 0.5, 1]), values.size])
        close = np.isclose(value, statistics, rtol=0.005, atol=0.02 * values.std())
        return bool(close.any() or value > 2 * np.abs(values).max())


def note_hidden_totals(columns: Sequence[Typed], lines: Ints, notes: Notes) -> None:
    """Warns of subtotals among the data, and of a last row that adds up the rest without saying so."""
    for column in [column for column in columns if not column.is_numeric][:2]:
        cells = column.values[:5000].tolist()
        totals = {cell for cell in set(cells) if isinstance(cell, str) and _TOTAL_LABEL.fullmatch(cell)}
        if rows := [row for row, cell in enumerate(cells[:-1]) if cell in totals]:
            notes.add(
                f"{quoted(cells[rows[0]])} on {on_lines([lines[row] for row in rows])} may be a subtotal, "
                "and was kept. If it is, exclude it.",
                doubt=True,
            )
    numeric = [column.values for column in columns if column.is_numeric and not column.yes_no][:20]
    if len(lines) > 3 and sum(map(_ends_with_its_sum, numeric)) > len(numeric) / 2:
        notes.add(
            f"Line {lines[-1]} is the sum of the rows above, and was kept. If it is a total, exclude it.",
            doubt=True,
        )


def _ends_with_its_sum(values: Floats) -> bool:
    last, rest = values[-1], values[:-1]
    # A sample rules out nearly every long column without adding it up.
    if not np.fmax.reduce(np.abs(rest[:: max(1, len(rest) // 1000)])) < abs(last):
        return False
    with np.errstate(all="ignore"):
        return bool(np.isclose(last, np.nansum(rest), rtol=1e-3, atol=0))
