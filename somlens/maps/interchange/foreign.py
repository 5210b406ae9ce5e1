"""What every map that was trained elsewhere goes through: checks, and meeting its rows."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from somlens.base.arrays import Floats
from somlens.base.errors import SomlensError
from somlens.maps.cloud import Cloud, fixed_sample
from somlens.maps.lattice import MAX_UNITS, Lattice
from somlens.maps.matching import match
from somlens.maps.som import Som
from somlens.maps.training import MAX_WEIGHTS
from somlens.tables.prepare import MAX_MAGNITUDE, apply_scaling
from somlens.tables.scaling import Variable
from somlens.tables.table import Table

_JUDGED_ROWS = 2_000


def check_size(lattice: Lattice, width: int) -> None:
    if not 2 <= lattice.size <= MAX_UNITS:
        raise SomlensError(
            f"A map must have from 2 to {MAX_UNITS:,} units, not {lattice.rows} × {lattice.columns}."
        )
    if not 0 < lattice.size * width <= MAX_WEIGHTS:
        raise SomlensError(f"A map must have at most {MAX_WEIGHTS:,} weights, and at least one variable.")


def foreign_som(
    table: Table, variables: Sequence[Variable], lattice: Lattice, weights: Floats, notes: Sequence[str] = ()
) -> Som:
    """The table's roles are changed to say which columns the map has."""
    if not (np.abs(weights) <= MAX_MAGNITUDE).all():
        raise SomlensError(
            "Some of the map's weights are missing or infinite, as after training on rows with missing cells."
        )
    names = [variable.name for variable in variables]
    unused = set(table.named("variable")).difference(names)
    table = table.with_columns(unused, role="passive").with_columns(names, role="variable")
    prepared = apply_scaling(table, variables, notes)
    if not len(prepared.rows):
        raise SomlensError(f"No row of {table.source} has a value for any of the map's variables.")
    return Som(prepared, Cloud.of(prepared.data), lattice, weights)


def misfit(som: Som) -> float:
    """The rows' distance from their best units over that from their mean. Infinite if they are all alike."""
    error, spread = _error_and_spread(som)
    return error / spread if spread else np.inf


def lies_apart(som: Som) -> bool:
    """Whether the rows are further from their best units than either rows or units are spread."""
    error, spread = _error_and_spread(som)
    return error > max(spread, _spread(som.weights))


def _error_and_spread(som: Som) -> tuple[float, float]:
    rows = fixed_sample(len(som.rows), _JUDGED_ROWS)
    errors = match(som.cloud.take(rows), som.weights).errors
    return float(np.sqrt(np.square(errors).mean())), _spread(som.data[rows])


def _spread(rows: Floats) -> float:
    """The root mean square distance from the mean, over present cells."""
    means = np.nansum(rows, axis=0) / np.maximum((~np.isnan(rows)).sum(axis=0), 1)
    return float(np.sqrt(np.nansum(np.square(rows - means) / len(rows))))


def with_note(som: Som, note: str) -> Som:
    return replace(som, prepared=replace(som.prepared, notes=(*som.notes, note)))
