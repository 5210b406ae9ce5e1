"""From a table to the matrix that a map is trained on, with an account of what was left out."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from somlens.base.arrays import Bools, Floats, Ints, read_only
from somlens.base.errors import SomlensError
from somlens.base.lazy import lazy
from somlens.base.progress import report
from somlens.base.words import joined, listed, quoted
from somlens.tables.describe import between_cells
from somlens.tables.scaling import Variable, fit_variable
from somlens.tables.table import Table

MAX_SCALED_CELLS = 400_000_000
MAX_MAGNITUDE = 1e152


@dataclass(frozen=True, eq=False)
class Prepared:
    """S of the table's rows, in L scaled components."""

    table: Table
    variables: tuple[Variable, ...]
    rows: Ints  # (S,): each one's place in the table
    data: Floats  # (S, L), NaN where a cell is missing
    notes: tuple[str, ...] = ()

    @lazy
    def spans(self) -> tuple[slice, ...]:
        """Each variable's columns in `data`: one, or one for each category."""
        return _spans(self.variables)

    @property
    def component_names(self) -> list[str]:
        return [name for variable in self.variables for name in variable.component_names]

    def original(self, scaled: Floats) -> Floats:
        """Any (n, L) array of scaled values, in original units."""
        pairs = zip(self.variables, self.spans, strict=True)
        return np.hstack([variable.original(scaled[:, span]) for variable, span in pairs])


def prepare(table: Table, scaling: str) -> Prepared:
    """Choose the usable rows and variables, and learn their scaling."""
    names = table.named("variable")
    if not names:
        numeric = any(map(table.is_numeric, table.columns))
        problem = "no column with the role “variable”" if numeric else "no numeric column"
        raise SomlensError(
            f"{table.source} has {problem}, so there is nothing to train on.{_one_column_advice(table)}"
        )
    kept = _not_excluded(table)
    if kept.sum() < 2:
        left = "no rows" if kept.sum() == 0 else "only one row"
        raise SomlensError(f"{table.source} has {left} to train on. A map needs at least two rows.")

    variables, columns, empty, constant = [], [], [], []
    for index, name in enumerate(names):
        report(index / len(names) / 2)
        cells = _cells(table, name, kept)
        present = cells.to_numpy()
        if (missing := pd.isna(present)).any():
            present = present[~missing]
        if len(present) == 0:
            empty.append(name)
        elif present[-1] == present[0] and (present == present[0]).all():
            constant.append(name)
        else:
            variables.append(fit_variable(table.columns[name], cells, scaling))
            columns.append(cells)
    if not variables:
        raise SomlensError(
            f"Every variable is constant or empty ({listed(names)}), so there is nothing to map."
        )
    notes = [
        f"Left out for having {reason}: {listed(left_out)}."
        for reason, left_out in (("no values", empty), ("the same value in every row", constant))
        if left_out
    ]
    return _scaled(table, variables, columns, notes)


def _one_column_advice(table: Table) -> str:
    name, *others = table.columns
    if others or not table.detected.separator or table.is_numeric(name):
        return ""
    return (
        f" Read with {between_cells(table.detected.separator)}, it has only one column, {quoted(name)}. "
        "Set the separator; or, if each whole line is in quotes, remove them."
    )


def apply_scaling(table: Table, variables: Sequence[Variable], notes: Sequence[str] = ()) -> Prepared:
    """Scale a table with a scaling that is already known. Rows with no values are left out."""
    kept = _not_excluded(table)
    return _scaled(table, variables, (_cells(table, variable.name, kept) for variable in variables), notes)


def _scaled(
    table: Table, variables: Sequence[Variable], columns: Iterable[pd.Series], notes: Sequence[str]
) -> Prepared:
    rows = np.flatnonzero(_not_excluded(table))
    spans = _spans(variables)
    if len(rows) * spans[-1].stop > MAX_SCALED_CELLS:
        raise SomlensError(
            f"{len(rows):,} rows × {spans[-1].stop:,} variables and categories is over the limit of "
            f"{MAX_SCALED_CELLS:,} cells. Train on fewer, or leave out the columns with the most categories."
        )
    data = np.empty((len(rows), spans[-1].stop), order="F")
    filled = np.zeros(len(rows), dtype=bool)
    for index, (variable, span, cells) in enumerate(zip(variables, spans, columns, strict=True)):
        report(0.5 + index / len(variables) / 2)
        data[:, span] = variable.scaled(cells)
        filled |= ~np.isnan(data[:, span.start])
        if (np.abs(data[:, span]) > MAX_MAGNITUDE).any():
            raise SomlensError(f"“{variable.name}” has values too large to use as they are. Scale it.")
    if not filled.all():
        empty = rows[~filled]
        notes = [*notes, f"Left out for having no values: {joined(table.row_names(empty[:5]), len(empty))}."]
        rows, data = rows[filled], data[filled]
    return Prepared(table, tuple(variables), read_only(rows), read_only(data), tuple(notes))


def _not_excluded(table: Table) -> Bools:
    kept = np.ones(len(table.frame), dtype=bool)
    kept[list(table.excluded)] = False
    return kept


def _cells(table: Table, name: str, kept: Bools) -> pd.Series:
    return table.frame[name][kept] if table.excluded else table.frame[name]


def _spans(variables: Sequence[Variable]) -> tuple[slice, ...]:
    ends = np.cumsum([len(variable.centre) for variable in variables]).tolist()
    return tuple(map(slice, [0, *ends], ends))
