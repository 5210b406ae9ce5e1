"""The size, start and schedule that are chosen for the user. They follow SOM Toolbox."""

import math
from dataclasses import dataclass, replace

import numpy as np

from somlens.base.arrays import Floats
from somlens.base.blocks import sum_over_blocks
from somlens.maps.cloud import BLOCK_CELLS, Cloud
from somlens.maps.lattice import Lattice
from somlens.maps.settings import MapSettings

MOST_DEFAULT_UNITS = 1_000  # as many as a panel can show
LEAST_BATCH_EPOCHS = 20
_ROUGH_SHARE = 0.2


@dataclass(frozen=True, eq=False)
class Axes:
    """The mean of the rows and their first two principal axes."""

    mean: Floats  # (L,)
    deviations: Floats  # (2,): square roots of the eigenvalues
    directions: Floats  # (2, L)


def principal_axes(cloud: Cloud) -> Axes:
    """Each covariance is taken over the rows that have both variables."""
    rows, width, presence = len(cloud), cloud.width, cloud.presence_columns
    totals = np.ones(rows) @ cloud.features
    mean = totals[:width] / np.maximum(totals[presence], 1)
    if width > rows:
        # The rows' own products are the smaller matrix; a missing cell counts as the mean here.
        centred = (cloud.features[:, :width] - mean) * cloud.features[:, presence]
        variances, mixtures = np.linalg.eigh(centred @ centred.T / (rows - 1))
        vectors = centred.T @ mixtures[:, -2:]
        vectors /= np.maximum(np.linalg.norm(vectors, axis=0), 1e-300)
    else:
        (products,) = sum_over_blocks(
            lambda block: (cloud.features[block].T @ cloud.features[block],),
            rows,
            max(256, 8 * BLOCK_CELLS // width),
        )
        pairs, sums = products[np.ix_(presence, presence)], products[:width, presence] * mean
        scatter = products[:width, :width] - sums - sums.T + pairs * np.outer(mean, mean)
        variances, vectors = np.linalg.eigh(scatter / np.maximum(pairs - 1, 1))

    deviations, directions = np.zeros(2), np.zeros((2, width))
    for axis in range(min(2, width)):
        vector = vectors[:, -1 - axis]
        # Rounding must not decide between equal components, or the map would flip between machines.
        leading = np.argmax(np.abs(vector) >= np.abs(vector).max() * (1 - 1e-6))
        directions[axis] = vector * np.sign(vector[leading])
        deviations[axis] = math.sqrt(max(variances[-1 - axis], 0)) * cloud.scale
    return Axes(mean * cloud.scale + cloud.centre, deviations, directions)


def default_shape(rows: int, axes: Axes, lattice: str, units: int | None = None) -> tuple[int, int]:
    """About `units` units (5√rows unless given), with sides in the ratio of the data's deviations."""
    wanted = units or min(math.ceil(5 * math.sqrt(rows)), MOST_DEFAULT_UNITS)
    side = _rounded(math.sqrt(wanted))
    units = side * _rounded(wanted / side)
    first, second = axes.deviations
    ratio = first / second if 0 < first <= second * math.sqrt(units) else 1.0
    columns = max(1, _rounded(math.sqrt(units / ratio * Lattice(1, 1, lattice).row_spacing)))
    return _rounded(units / columns), columns


def resolved(settings: MapSettings, rows: int, axes: Axes) -> MapSettings:
    """The settings with every automatic choice made."""
    shape = settings.shape or default_shape(rows, axes, settings.lattice)
    units_a_row = shape[0] * shape[1] / rows
    epochs = math.ceil(10 * units_a_row) + math.ceil(40 * units_a_row)
    if settings.method == "batch":
        epochs = min(max(epochs, LEAST_BATCH_EPOCHS), 500)
    # A random start has no order yet, so it needs a neighbourhood that spans the map.
    radius = math.ceil(max(shape) / (8 if settings.start == "pca" else 2))
    return replace(
        settings,
        shape=shape,
        epochs=settings.epochs or min(epochs, 100_000),
        radius=settings.radius or max(radius, settings.final_radius),
    )


def radii(first: float, last: float, steps: int) -> Floats:
    """A rough phase from `first` to a quarter of it, then a fine phase on to `last`."""
    middle = max(first / 4, last)
    rough = min(max(2, round(steps * _ROUGH_SHARE)), steps - 1)
    fine = np.linspace(last, middle, steps - rough)[::-1]
    return np.concatenate([np.linspace(first, middle, rough), fine])


def linear_start(lattice: Lattice, axes: Axes) -> Floats:
    """(M, L): the first axis runs along the longer side."""
    row, column = np.divmod(np.arange(lattice.size), lattice.columns)
    steps = [_evenly(lattice.rows)[row], _evenly(lattice.columns)[column]]
    if lattice.columns > lattice.rows:
        steps.reverse()
    return np.asarray(axes.mean + (np.column_stack(steps) * axes.deviations) @ axes.directions)


def random_start(lattice: Lattice, data: Floats, axes: Axes, seed: int) -> Floats:
    chosen = np.random.default_rng(seed).choice(len(data), lattice.size, replace=len(data) < lattice.size)
    return np.where(np.isnan(data[chosen]), axes.mean, data[chosen])


def _evenly(count: int) -> Floats:
    return np.linspace(-1, 1, count) if count > 1 else np.zeros(1)


def _rounded(number: float) -> int:
    return math.floor(number + 0.5)
