"""What all map panels share: the colour scale, and the hit counts and borders laid over them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from somlens.base.arrays import Floats
from somlens.clusters.grouping import Clusters
from somlens.maps.som import Som
from somlens.panels.colours import colours_of, ink_on, ramp, readable_limits, rgb
from somlens.panels.marks import Cells, Colours, Fitted, Lines, Mark, Room, Shapes, Text, Tiling, tiling
from somlens.panels.panel import Axis, ColourBar, Panel
from somlens.panels.text import number, number_axis, round_values
from somlens.tables.scaling import Variable

_DEFAULT_RAMPS = {"weights": "viridis", "losses": "magma", "distances": "cividis"}


@dataclass(frozen=True)
class Look:
    """The part of a study's style that one map depends on."""

    palette: str = "default"
    hits: bool = False
    limits: tuple[float, float] | None = None
    clusters: Clusters | None = None  # whose borders to draw

    def ramp(self, family: str) -> Colours:
        return ramp(_DEFAULT_RAMPS[family] if self.palette == "default" else self.palette)


def coloured_map(
    som: Som,
    values: Floats,
    look: Look,
    family: str,
    *,
    unit: str = "",
    variable: Variable | None = None,
    limits: tuple[float, float] | None = None,
    yes_no: bool = False,
    cells: Tiling | None = None,
    **about: Any,
) -> Panel:
    """A map of `values`, one a cell. A transformed `variable` spaces the colours by its transform."""
    warp = variable.transformed if variable else np.asarray
    low, high = (float(end) for end in warp(np.array(look.limits or limits or (np.nan, np.nan))))
    warped = warp(values)
    if not low < high:
        low, high = readable_limits(warped)
    axis = number_axis(low, high, unit)
    ends = np.array([axis.start, axis.end])
    ends = replace(variable, centre=(0.0,), spread=1.0).original(ends) if variable else ends
    if yes_no and not look.limits:
        axis = Axis(low, high, [(low, "no"), (high, "yes")])
    elif variable and variable.transform != "none" and low < high:
        ticks = np.array(round_values(*ends))
        axis = Axis(low, high, list(zip(warp(ticks).tolist(), map(number, ticks), strict=True)), unit)
    slack = 1e-6 * (axis.end - axis.start)
    if (warped < axis.start - slack).any() or (warped > axis.end + slack).any():
        axis = replace(axis, label=f"{axis.label}, clipped".lstrip(", "))
    colours = colours_of(warped, axis.start, axis.end, look.ramp(family))
    by_unit = values[: som.lattice.size]
    about.setdefault("numbers", lambda: unit_frame(som, value=by_unit))
    marks = [Cells(cells or tiling(som.lattice), colours), *overlays(som, look, colours)]
    return Panel(
        marks=marks,
        som=som,
        values=by_unit,
        bar=ColourBar(look.ramp(family), axis, (float(ends[0]), float(ends[1]))),
        **about,
    )


def unit_frame(som: Som, **columns: Any) -> pd.DataFrame:
    row, column = np.divmod(np.arange(som.lattice.size), som.lattice.columns)
    return pd.DataFrame(
        {"unit": np.arange(som.lattice.size), "map_row": row, "map_column": column, **columns}
    )


def overlays(som: Som, look: Look, colours: Colours | None = None) -> list[Mark | Fitted]:
    """Borders, and hit counts if there are `colours` of cells to write them on."""
    marks: list[Mark | Fitted] = list(_borders(som, look.clusters)) if look.clusters else []
    if look.hits and colours is not None:
        marks.append(lambda room: _hit_counts(som, colours, room))
    return marks


def _hit_counts(som: Som, colours: Colours, room: Room) -> Sequence[Mark]:
    """Numbers where they fit, and otherwise markers whose area is the count."""
    units = np.flatnonzero(som.hits)
    size = min(0.9, 0.85 * room.x / max(room.measure(str(som.hits.max())), 1))
    if size >= 0.65:
        return [
            Text(x, y, str(som.hits[unit]), colour=ink_on(colours[unit]), size=size)
            for unit, (x, y) in zip(units, som.positions[units], strict=True)
        ]
    sizes = 0.55 * np.sqrt(som.hits[units] / som.hits.max())
    polygons = som.positions[units, None] + som.lattice.corners * sizes[:, None, None]
    return [Shapes(polygons, rgb(*map(ink_on, colours[units])))]


def _borders(som: Som, clusters: Clusters) -> list[Lines]:
    pairs = np.sort(clusters.units[som.lattice.edges], axis=1)
    between = pairs[:, 0] != pairs[:, 1]
    sides = som.lattice.shared_sides(som.lattice.edges[between])
    solid = np.array([clusters.borders.get((a, b), False) for a, b in pairs[between].tolist()], dtype=bool)
    # Cells can be smaller than any dash pattern, so a dash is the middle of a side.
    dashes = sides[~solid] * 0.72 + sides[~solid, ::-1] * 0.28
    paths = np.concatenate([sides[solid], dashes])
    return [Lines(paths, "#ffffff", 0.26), Lines(paths, "#000000", 0.13)]
