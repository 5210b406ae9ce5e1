"""Maps of the trained weights: U-matrices and component planes."""

import numpy as np
import pandas as pd

from somlens.panels.labels import pie_map
from somlens.panels.look import Look, coloured_map
from somlens.panels.marks import tiling
from somlens.panels.panel import Panel
from somlens.study import measures
from somlens.study.analysis import Analysis


def u_matrix(analysis: Analysis, look: Look) -> Panel:
    return coloured_map(
        analysis.som,
        analysis.som.u_matrix,
        look,
        "distances",
        unit="distance",
        caption="mean for each unit",
        help="Each unit's mean distance to its neighbours: low inside a group of similar rows, high between.",
    )


def full_u_matrix(analysis: Analysis, look: Look) -> Panel:
    som = analysis.som
    cells = tiling(som.lattice, True)
    first, second = som.lattice.edges.T
    x, y = cells.gaps.T.astype(int)
    grid = som.u_matrix.reshape(som.shape)
    middles = (grid[y, x] + grid[y + 1, x] + grid[y, x + 1] + grid[y + 1, x + 1]) / 4
    return coloured_map(
        som,
        np.concatenate([som.u_matrix, som.edge_distances, middles]),
        look,
        "distances",
        unit="distance",
        cells=cells,
        caption="units and edges",
        help="The cell between two units shows the distance between their weights.",
        numbers=lambda: pd.DataFrame({"unit": first, "neighbour": second, "distance": som.edge_distances}),
    )


def plane(analysis: Analysis, index: int, look: Look) -> Panel:
    som = analysis.som
    variable, span = som.prepared.variables[index], som.prepared.spans[index]
    weights = som.original_weights[:, span]
    if variable.categories:
        return pie_map(
            som,
            np.maximum(weights, 0),
            list(variable.categories),
            look,
            caption="share of each category",
            help=f"The mix of “{variable.name}” that each unit stands for.",
        )
    column = som.table.columns[variable.name]
    return coloured_map(
        som,
        weights[:, 0],
        look,
        "weights",
        unit=column.unit,
        variable=variable,
        limits=(0, 1) if column.yes_no and variable.transform == "none" else None,
        yes_no=column.yes_no and variable.transform == "none",
        caption="plane" if variable.transform == "none" else f"plane, {variable.transform} scale",
        help=f"The value of “{variable.name}” that each unit stands for, in its original units.",
    )


def passive_plane(analysis: Analysis, name: str, look: Look) -> Panel:
    column = analysis.som.table.columns[name]
    return coloured_map(
        analysis.som,
        measures.passive_plane(analysis, name).get(),
        look,
        "weights",
        unit=column.unit,
        limits=(0, 1) if column.yes_no else None,
        yes_no=column.yes_no,
        caption="not trained on",
        help=f"The mean of “{name}” over the rows at and around each unit. It did not shape the map.",
    )
