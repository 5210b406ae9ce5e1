"""A calculation or remark that someone put beside the table."""

import pandas as pd

from somlens.tables.notes import Notes
from somlens.tables.roles import Typed

_ROWS_JUDGED = 1000
_MOST_CELLS = 30


def side_columns(columns: dict[int, Typed], notes: Notes) -> list[str]:
    """The last columns, if they have few cells and either no heading or an empty column before them.

    `columns` are by their place in the file.
    """
    places, sparse = list(columns), 0
    while sparse < len(places) - 1 and _is_sparse(columns[places[-1 - sparse]]):
        sparse += 1
    for index in range(len(places) - sparse, len(places)):
        if places[index] > places[index - 1] + 1 or all(columns[place].unnamed for place in places[index:]):
            names = [columns[place].name for place in places[index:] if pd.notna(columns[place].values).any()]
            for name in names:
                remark = (
                    "a few cells beside the table, so ignored by default. If they are data, change the role."
                )
                notes.about(name, remark, doubt=True)
            return names
    return []


def _is_sparse(column: Typed) -> bool:
    opening = column.values[:_ROWS_JUDGED]
    return int(pd.notna(opening).sum()) <= min(len(opening) / 2, _MOST_CELLS)
