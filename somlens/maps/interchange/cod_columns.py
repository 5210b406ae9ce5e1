"""Which of a table's columns a SOM_PAK map was trained on, and whether their scaling fits it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from somlens.base.arrays import Floats
from somlens.base.errors import SomlensError
from somlens.base.progress import each, stage
from somlens.base.words import counted, listed, quoted
from somlens.maps.cloud import fixed_sample
from somlens.maps.interchange.foreign import foreign_som, lies_apart, misfit
from somlens.maps.lattice import Lattice
from somlens.maps.som import Som
from somlens.tables.names import loose_name, match_names
from somlens.tables.scaling import Variable, fit_variable
from somlens.tables.table import SCALINGS, Table

_PLAINLY_BETTER = 1.5  # times closer to the units
_JUDGED_ROWS = 20_000


def as_word(name: str) -> str:
    """A name as the format can hold it."""
    return "_".join(name.split()) or "_"


def som_on(table: Table, scaling: str, lattice: Lattice, names: Sequence[str], weights: Floats) -> Som:
    notes = []
    if matched := _by_name(table, names):
        columns, order = matched
        weights = np.ascontiguousarray(weights[:, order])
    else:
        columns = _by_order(table, names, weights.shape[1])
        notes.append(f"The map's variables were taken to be these columns, in order: {listed(columns, 8)}.")
    with stage(end=0.6):
        som = foreign_som(table, _fitted(table, columns, scaling), lattice, weights, notes)
    with stage(start=0.6):
        _check_scaling(som, scaling)
    return som


def _by_name(table: Table, names: Sequence[str]) -> tuple[list[str], list[int]] | None:
    """The columns, and where each of their components is in the file. None unless every name is found."""
    expanded = {loose_name(name.partition("_=_")[0]) for name in names if "_=_" in name}
    columns = [name for name in table.columns if table.is_numeric(name) or loose_name(name) in expanded]
    components = {name: [as_word(it) for it in _component_names(table, name)] for name in columns}
    found = match_names(names, [word for words in components.values() for word in words])
    places = {found[name]: place for place, name in enumerate(names) if name in found}
    columns = [name for name, words in components.items() if all(word in places for word in words)]
    order = [places[word] for name in columns for word in components[name]]
    return (columns, order) if names and sorted(order) == list(range(len(names))) else None


def _by_order(table: Table, names: Sequence[str], width: int) -> list[str]:
    variables = table.named("variable")
    varying = [name for name in variables if table.frame[name].nunique() > 1]
    numeric = [name for name in table.columns if table.is_numeric(name)]
    for columns in (variables, varying, numeric):
        components = [it for name in columns for it in _component_names(table, name)]
        if len(components) != width:
            continue
        found = match_names(names, components)
        if all(found.get(name, own) == own for name, own in zip(names, components, strict=False)):
            return columns
        unknown = [name for name in names if name not in found] or names
        raise SomlensError(
            f"The map has {listed(unknown)}, which {table.source} lacks, and has its other variables in "
            "another order. Give the columns the map's names."
        )
    raise SomlensError(
        f"The map has {counted(width, 'variable')}{f' ({listed(names)})' if names else ''}, but "
        f"{table.source} has {len(variables):,}{f' ({listed(variables)})' if variables else ''}. "
        "Give the role “variable” to just those columns that the map was trained on."
    )


def _component_names(table: Table, name: str) -> list[str]:
    return [name] if table.is_numeric(name) else _fitted(table, [name], "none")[0].component_names


def _fitted(table: Table, names: Sequence[str], scaling: str) -> list[Variable]:
    """Unlike training, this keeps a constant column, because the map has weights for it."""
    frame = table.frame.drop(index=list(table.excluded)) if table.excluded else table.frame

    def fitted(name: str) -> Variable:
        column, present = table.columns[name], frame[name].dropna().to_numpy()
        if not len(present):
            raise SomlensError(f"The column {quoted(name)} has no values, so its scaling is unknown.")
        if (present != present[0]).any():
            return fit_variable(column, frame[name], scaling)
        scaled = (column.scaling or scaling) != "none"
        if not table.is_numeric(name):
            return Variable(name, (float(scaled),), categories=(present[0],))
        variable = Variable(name, transform=column.transform)
        return replace(variable, centre=(float(np.nanmax(variable.unscaled(frame[name]))) * scaled,))

    return each(fitted, names)


def _check_scaling(som: Som, scaling: str) -> None:
    table, names = som.table, [variable.name for variable in som.prepared.variables]
    rows = som.rows[fixed_sample(len(som.rows), _JUDGED_ROWS)]
    some = replace(table, frame=table.frame.iloc[rows].reset_index(drop=True), excluded=frozenset())

    def misfit_with(other: str) -> float:
        try:
            return misfit(foreign_som(some, _fitted(table, names, other), som.lattice, som.weights))
        except SomlensError:  # values too large to use unscaled
            return np.inf

    others = [other for other in SCALINGS if other != scaling]
    least, best = min(zip(each(misfit_with, others), others, strict=True))
    problem = f"With the scaling “{scaling}”, the rows of {table.source} do not fit the map."
    if least < 1 and _PLAINLY_BETTER * least < misfit(som):
        raise SomlensError(f"{problem} It seems to have been trained with the scaling “{best}”: choose that.")
    if lies_apart(som):
        raise SomlensError(f"{problem} Use the table, transforms and scaling that it was trained with.")
