"""A panel: one plot, with everything needed to draw, explain, click and tabulate it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import pandas as pd

from somlens.base.arrays import Floats, Ints
from somlens.maps.som import Som
from somlens.panels.marks import Box, Colour, Colours, Fitted, Mark
from somlens.study.study import Study

Ticks = Sequence[tuple[float, str]]
Change = Callable[[Study], Study]


@dataclass(frozen=True)
class Axis:
    """Runs from `start` at the left or bottom to `end`."""

    start: float = 0.0
    end: float = 1.0
    ticks: Ticks = ()
    label: str = ""
    names: bool = False  # the ticks name things, and get no grid lines


@dataclass(frozen=True, eq=False)
class ColourBar:
    colours: Colours
    axis: Axis
    ends: tuple[float, float]  # in the units that the user sees


@dataclass(frozen=True, eq=False)
class Spots:
    """Parts of a chart that answer to the pointer."""

    boxes: Floats  # (n, 4), with left ≤ right and top ≤ bottom in value
    describe: Callable[[int], str]
    choose: Callable[[int], Change] | None = None
    holding: Callable[[Ints], Ints] | None = None  # the spots that show any of these rows of the table


@dataclass(frozen=True, eq=False)
class Panel:
    help: str  # one sentence on how to read it
    marks: Sequence[Mark | Fitted]
    numbers: Callable[[], pd.DataFrame]
    caption: str = ""  # says which settings it was computed for
    status: str = ""  # a figure to show beside the controls
    x: Axis = Axis()
    y: Axis = Axis(1.0, 0.0)
    som: Som | None = None  # a map has this in place of axes
    values: Floats | None = None  # (M,): what a map's colours stand for
    regions: Ints | None = None  # (M,): a click selects all units with the same number
    bar: ColourBar | None = None
    legend: Sequence[tuple[str, Colour]] = ()
    spots: Spots | None = None
    click: Change | None = None  # what a click anywhere on it does
    title: str = ""  # its slot fills in these three
    key: str = ""
    forming: bool = False  # its map is still in training
    preview: str = ""  # set if it shows a sample of the rows

    @property
    def view(self) -> Box:
        """The values at its left, top, right and bottom."""
        if self.som is None:
            return self.x.start, self.y.end, self.x.end, self.y.start
        left, top, right, bottom = self.som.lattice.bounds
        margin = 0.015 * max(right - left, bottom - top)  # room for outlines
        return left - margin, top - margin, right + margin, bottom + margin
