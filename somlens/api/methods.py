"""The methods one at a time: reading, training, information loss, enhancement and clusters."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from somlens.base.arrays import Floats, Ints
from somlens.base.errors import SomlensError
from somlens.clusters import grouping
from somlens.clusters.settings import ClusterSettings
from somlens.examples import example_path
from somlens.information import enhancement
from somlens.information.enhance_settings import EnhanceSettings
from somlens.information.loss import InformationLoss, Network
from somlens.information.settings import LossSettings
from somlens.maps.cloud import Cloud
from somlens.maps.settings import MapSettings
from somlens.maps.som import Som
from somlens.maps.training import train_table
from somlens.tables.read import as_table, read_table

__all__ = ["cluster", "enhance", "example_path", "information_loss", "read_table", "train"]


def train(table: Any, **settings: Any) -> Som:
    """Train a map on a Table, a DataFrame or an (S, L) array.

    The settings are `shape` (rows, columns), `lattice`, `scaling`, `method`, `start`, `epochs`, `radius`,
    `final_radius`, `learning_rate` and `seed`.
    """
    return train_table(as_table(table), MapSettings.of(**settings))


def information_loss(
    data: ArrayLike,
    weights: ArrayLike,
    sigma: float | None = None,
    epsilon: float = LossSettings.epsilon,
    *,
    groups: ArrayLike | None = None,
) -> InformationLoss:
    """The losses of (S, L) rows, with NaN for missing cells, on (M, L) weights in the same scale.

    `groups`, such as `som.groups`, labels the L columns; those with one label are deleted together.
    """
    LossSettings(sigma, epsilon)
    rows, units = _matrix(data, "data"), _matrix(weights, "weights").copy()
    if rows.shape[1] != units.shape[1]:
        raise SomlensError(f"The data have {rows.shape[1]} variables, but the weights have {units.shape[1]}.")
    if np.isnan(units).any():
        raise SomlensError("The weights must not have missing values.")
    return Network(Cloud.of(rows), units, _groups(groups, rows)).losses(sigma, epsilon)


def enhance(som: Som, **settings: Any) -> enhancement.Enhancement:
    """Retrain a map with its most informative variables in focus.

    The settings are `alpha`, `count`, `focus` (names of variables) and `steps`.
    """
    return enhancement.enhance(_map(som), EnhanceSettings.of(**settings))


def cluster(som: Som, **settings: Any) -> grouping.Clusters:
    """Divide a map into clusters, and test the rows for gaps. The settings are `algorithm` and `clusters`."""
    return grouping.cluster(_map(som), ClusterSettings.of(**settings))


def _map(som: object) -> Som:
    if not isinstance(som, Som):
        raise SomlensError(f"A map from somlens.train is needed here, not a {type(som).__name__}.")
    return som


def _matrix(values: ArrayLike, name: str) -> Floats:
    try:
        matrix = np.asarray(values, dtype=float)
    except (TypeError, ValueError) as error:
        raise SomlensError(f"The {name} must be a table of numbers: {error}.") from None
    if matrix.ndim != 2 or matrix.size == 0:
        raise SomlensError(f"The {name} must have rows and columns, not the shape {matrix.shape}.")
    if np.isinf(matrix).any():
        raise SomlensError(f"The {name} must not have infinite values.")
    return matrix


def _groups(groups: ArrayLike | None, rows: Floats) -> Ints:
    if groups is None:
        return np.arange(rows.shape[1])
    if np.shape(groups) != rows.shape[1:]:
        raise SomlensError(f"There must be one group label for each of the {rows.shape[1]} columns.")
    _, first, labels = np.unique(np.asarray(groups), return_index=True, return_inverse=True)
    missing = np.isnan(rows)
    if (missing != missing[:, first[labels]]).any():
        raise SomlensError("In each row, the columns of a group must be all missing or all present.")
    return labels
