"""Marks as matplotlib artists."""

from collections.abc import Iterable, Iterator

import numpy as np
from matplotlib.artist import Artist
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.text import Text as TextArtist
from matplotlib.transforms import Affine2D, Transform

from somlens.base.arrays import Floats
from somlens.figures.fonts import Fonts
from somlens.panels.frame import Frame
from somlens.panels.marks import Cells, Colour, Colours, Gradient, Lines, Mark, Shapes, Text, rectangles

THEME = {"ink": "#000000", "muted": "#505050", "faint": "#d4d4d4", "paper": "#ffffff", "alert": "#b45309"}
_GRADIENT_STEPS = 64
_GROUP = 256  # polygons in one artist, which holds up the window and Cancel while it is written
_SEAM = 0.15  # points of a cell's own colour around it, without which viewers show lines between cells


def frame_artists(frame: Frame, ems: Transform, fonts: Fonts) -> Iterator[Artist]:
    """`ems` leads from the panel's own ems to the display."""
    yield from artists(frame.furniture, ems, fonts)
    values = Affine2D().scale(*frame.scale).translate(*frame.offset) + ems
    yield from artists(frame.marks, values, fonts)


def artists(marks: Iterable[Mark], transform: Transform, fonts: Fonts) -> Iterator[Artist]:
    for mark in marks:
        for artist in _artists(mark, fonts):
            artist.set_transform(transform)
            artist.set_zorder(1)  # equal, so that axes draw them in this order
            artist.set_clip_on(False)
            yield artist


def _in_groups(polygons: Floats, colours: Colours | Colour, *, seam: float = 0.0) -> Iterator[Artist]:
    for start in range(0, len(polygons), _GROUP):
        some = slice(start, start + _GROUP)
        fill = THEME.get(colours, colours) if isinstance(colours, str) else colours[some] / 255
        edges = fill if seam else "none"
        yield PolyCollection(list(polygons[some]), facecolors=fill, edgecolors=edges, linewidths=seam)


def _artists(mark: Mark, fonts: Fonts) -> Iterator[Artist]:
    match mark:
        case Cells():
            yield from _in_groups(mark.tiling.polygons, mark.colours, seam=_SEAM)
        case Gradient():
            left, top, right, bottom = mark.box
            cuts = np.linspace(bottom, top, _GRADIENT_STEPS + 1)
            bands = rectangles(np.array([[left, cut, right, top] for cut in cuts[:-1]]))
            chosen = np.linspace(0, len(mark.colours) - 1, _GRADIENT_STEPS).round().astype(int)
            yield from _in_groups(bands, mark.colours[chosen])
        case Shapes():
            yield from _in_groups(mark.polygons, mark.colours)
        case Lines() if len(mark.paths):
            yield LineCollection(
                list(mark.paths),
                colors=THEME.get(mark.colour, mark.colour),
                linewidths=mark.width * fonts.size,
                linestyles="dashed" if mark.dashed else "solid",
                capstyle="butt" if mark.dashed else "round",
            )
        case Text() if mark.text:
            yield TextArtist(
                mark.x,
                mark.y,
                mark.text,
                color=THEME.get(mark.colour, mark.colour),
                fontfamily=fonts.families(mark.text),
                fontsize=mark.size * fonts.size,
                fontweight="bold" if mark.bold else "normal",
                horizontalalignment=mark.align,
                verticalalignment="center_baseline",
                rotation=90 * mark.upright,
                rotation_mode="anchor",
                parse_math=False,
                usetex=False,
            )
