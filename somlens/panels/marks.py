"""The few things that a renderer must be able to draw."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from somlens.base.arrays import Floats, Ints
from somlens.base.lazy import lazy
from somlens.maps.lattice import Lattice

Colours = NDArray[np.uint8]  # (n, 3)
# "#rrggbb", or one of the theme's: "ink", "muted", "faint", "paper", "alert".
Colour = str
Measure = Callable[[str], float]  # the width of a text, in ems
Box = tuple[float, float, float, float]  # left, top, right, bottom

LINE_HEIGHT = 1.2


@dataclass(frozen=True)
class Tiling:
    """A cell for each unit, or else a small one for each unit and then one for each of `lattice.edges`."""

    lattice: Lattice
    with_edges: bool = False

    @lazy
    def polygons(self) -> Floats:
        """(cells, corners, 2)"""
        return self._centres[:, None] + self.lattice.corners / (1 + self.with_edges)

    def cells_at(self, x: Floats, y: Floats) -> Ints:
        """As `Lattice.units_at`. The small cells lie on a lattice of half the spacing."""
        if not self.with_edges:
            return self.lattice.units_at(x, y)
        fine = Lattice(2 * self.lattice.rows, 2 * self.lattice.columns, self.lattice.kind)
        cells = np.full(fine.size + 1, -1, dtype=np.int32)
        cells[fine.units_at(*(2 * self._centres.T))] = np.arange(len(self._centres))
        return cells[fine.units_at(2 * x, 2 * y)]

    @lazy
    def _centres(self) -> Floats:
        positions = self.lattice.positions
        if not self.with_edges:
            return positions
        return np.vstack([positions, positions[self.lattice.edges].mean(axis=1), self.gaps + 0.5])

    @property
    def gaps(self) -> Floats:
        """The top-left unit's position in each square of four. Their middles come last among the cells."""
        positions = self.lattice.positions
        return np.compress(
            (positions < positions[-1]).all(axis=1) & (not self.lattice.hexagonal), positions, 0
        )


tiling = lru_cache(maxsize=16)(Tiling)


@dataclass(frozen=True, eq=False)
class Cells:
    tiling: Tiling
    colours: Colours


@dataclass(frozen=True, eq=False)
class Shapes:
    polygons: Floats  # (n, corners, 2)
    colours: Colours | Colour


@dataclass(frozen=True, eq=False)
class Lines:
    paths: Floats  # (n, points, 2)
    colour: Colour = "ink"
    width: float = 0.09  # in ems
    dashed: bool = False


@dataclass(frozen=True, eq=False)
class Gradient:
    box: Box
    colours: Colours  # from the bottom up


@dataclass(frozen=True)
class Text:
    """One line of plain text, centred on y."""

    x: float
    y: float
    text: str
    align: Literal["left", "center", "right"] = "center"
    colour: Colour = "ink"
    size: float = 1.0  # in ems
    bold: bool = False
    upright: bool = False  # turned to read upwards


Mark = Cells | Shapes | Lines | Gradient | Text


@dataclass(frozen=True)
class Room:
    """How many ems a step of 1 in x and in y takes up, and how wide texts are."""

    x: float
    y: float
    measure: Measure


# Marks that can only be chosen once the size is known, such as labels that must not overlap.
Fitted = Callable[[Room], Sequence[Mark]]


def settled(marks: Iterable[Mark | Fitted], room: Room) -> list[Mark]:
    return [each for mark in marks for each in (mark(room) if callable(mark) else [mark])]


def rectangles(boxes: Floats) -> Floats:
    """(n, 4, 2) corners of (n, 4) boxes."""
    return np.asarray(boxes, dtype=float).reshape(-1, 4)[:, [[0, 1], [2, 1], [2, 3], [0, 3]]]
