"""Totals that stay in the table: subtotals among the data, and a last row with no label."""

import re
from collections.abc import Sequence

import numpy as np

from somlens.base.arrays import Floats, Ints
from somlens.base.words import on_lines, quoted
from somlens.tables.notes import Notes
from somlens.tables.roles import Typed
from somlens.tables.summary_labels import TOTAL

_TOTAL_LABEL = re.compile(rf"(.* )?{TOTAL}\b.*", re.IGNORECASE)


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
