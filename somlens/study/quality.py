"""How well a map fits, how its training went, and what other sizes would give."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from somlens.base.arrays import Floats
from somlens.base.progress import each, stage
from somlens.maps import recipe
from somlens.maps.lattice import MAX_UNITS
from somlens.maps.matching import match
from somlens.maps.settings import MapSettings
from somlens.maps.som import Som
from somlens.maps.training import train_prepared
from somlens.study.analysis import Analysis, measure

CURVE_ROWS = 1_000
SIZE_ROWS = 10_000
_CURVE_POINTS = 40


class Figure(NamedTuple):
    name: str
    value: float
    definition: str


def summary(som: Som) -> list[Figure]:
    return [
        Figure(
            "Quantization error", som.quantization_error, "The mean distance from a row to its best unit."
        ),
        Figure(
            "Topographic error",
            som.topographic_error,
            "The share of rows whose two best units are not neighbours.",
        ),
        Figure(
            "Explained variance",
            som.explained_variance,
            "The share of the variance that is kept when each row is replaced by its best unit.",
        ),
        Figure(
            "Empty units",
            int((som.hits == 0).sum()),
            f"The units, of {som.lattice.size:,}, that are the best for no row.",
        ),
    ]


@dataclass
class CurveRecorder:
    """Watches training, and notes the epoch and the quantization error of a fixed sample of rows."""

    points: list[tuple[float, float]] = field(default_factory=list)
    _next: float = 0.0

    def __call__(self, som: Som, done: float) -> None:
        if done >= self._next or done == 1:
            self._next = done + 1 / _CURVE_POINTS
            epochs = som.settings.epochs if som.settings else None
            errors = match(som.cloud.sample(CURVE_ROWS), som.weights).errors
            self.points.append((done * (epochs or 1), float(errors.mean())))


@measure
def training_curve(analysis: Analysis) -> Floats:
    """(n, 2), as `CurveRecorder` notes it. One seed gives one map, so an unwatched training can be rerun."""
    recorder = CurveRecorder()
    if analysis.som.settings:
        with stage("Training curve"):
            train_prepared(analysis.som.prepared, analysis.som.settings, recorder)
    return np.array(recorder.points).reshape(-1, 2)


@measure
def size_sweep(analysis: Analysis) -> Floats:
    """(n, 4): rows, columns, quantization and topographic error of smaller and larger maps."""
    som = analysis.sampled(SIZE_ROWS).som
    axes = recipe.principal_axes(som.cloud)
    settings = som.settings or MapSettings(lattice=som.lattice.kind)
    sizes = np.clip(som.lattice.size * np.array([0.25, 0.5, 2, 4]), 4, 0.9 * MAX_UNITS).astype(int)
    shapes = {som.shape, *(recipe.default_shape(len(som.rows), axes, som.lattice.kind, n) for n in sizes)}

    def errors(shape: tuple[int, int]) -> tuple[float, ...]:
        resized = replace(settings, shape=shape, epochs=None, radius=None, method="batch")
        other = train_prepared(som.prepared, resized)
        return (*shape, other.quantization_error, other.topographic_error)

    return np.array(each(errors, sorted(shapes, key=lambda shape: shape[0] * shape[1]), "Trying map sizes"))
