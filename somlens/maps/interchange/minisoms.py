"""A map from a MiniSom that someone has trained."""

from dataclasses import replace
from typing import Any

import numpy as np

from somlens.base.errors import SomlensError
from somlens.base.progress import checkpoint
from somlens.base.words import counted, listed
from somlens.maps.cloud import fixed_sample
from somlens.maps.engine import is_minisom, known_emphasis, minisom_layout
from somlens.maps.interchange.foreign import check_size, foreign_som, lies_apart, with_note
from somlens.maps.lattice import Lattice
from somlens.maps.som import Som
from somlens.tables.frames import as_table
from somlens.tables.scaling import Variable
from somlens.tables.table import Table

_COMPARED_ROWS = 2_000
_APART = (
    "The rows lie far from every unit. Either the map is untrained, or the data are not scaled as they were "
    "for training."
)


def from_minisom(minisom: Any, data: Any) -> Som:
    """`data` is an array, a DataFrame or a Table, scaled and ordered as the MiniSom saw it."""
    if not is_minisom(minisom):
        raise SomlensError(f"A MiniSom is needed, not a {type(minisom).__name__}.")
    if data is None:
        raise SomlensError("A MiniSom holds no rows. Pass the data that it was trained on with it.")
    columns, rows, width = minisom.get_weights().shape
    lattice = Lattice(rows, columns, minisom.topology)
    check_size(lattice, width)
    weights = np.empty((lattice.size, width))
    weights[minisom_layout(lattice)] = minisom.get_weights()

    table = as_table(data)
    names = _columns(table, width)
    table = table.with_columns(names, transform="none", scaling=None, weight=1.0)
    som = foreign_som(table, [Variable(name) for name in names], lattice, weights)
    if (emphasis := known_emphasis(minisom)) is None:
        _check_winners(minisom, som)
    else:
        som = replace(som, emphasis=emphasis)
    return with_note(som, _APART) if lies_apart(som) else som


def _columns(table: Table, width: int) -> list[str]:
    """Roles are only guesses here: a script may well have trained on a year or an identifier."""
    numeric = [name for name in table.columns if table.is_numeric(name)]
    roles = table.roles
    variables = [name for name in numeric if roles[name] == "variable"]
    for names in (variables, [name for name in numeric if roles[name] != "name"], numeric):
        if len(names) == width:
            return names
    raise SomlensError(
        f"The MiniSom has {counted(width, 'variable')}, but the data have "
        f"{counted(len(numeric), 'numeric column')}{f' ({listed(numeric)})' if numeric else ''}. "
        "Pass the columns that it was trained on, in the same order."
    )


def _check_winners(minisom: Any, som: Som) -> None:
    """Another distance may pick the same units, as the cosine does among vectors of one length."""
    layout = minisom_layout(som.lattice)
    complete = np.flatnonzero(~np.isnan(som.data).any(axis=1))
    for row in complete[fixed_sample(len(complete), _COMPARED_ROWS)]:
        checkpoint()
        theirs = np.linalg.norm(som.data[row] - som.weights[layout[minisom.winner(som.data[row])]])
        if not np.isclose(theirs, som.matches.errors[row], rtol=1e-6, atol=0):
            raise SomlensError(
                f"The MiniSom's activation distance gives row {som.rows[row] + 1:,} another best unit than "
                "the Euclidean distance, which somlens measures with. Train it with "
                "activation_distance='euclidean'."
            )
