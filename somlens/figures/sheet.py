"""Lays a page's panels and headings out on a sheet of paper."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

from matplotlib.artist import Artist
from matplotlib.transforms import Affine2D, Transform

from somlens.figures import fonts
from somlens.figures.drawing import artists, frame_artists
from somlens.figures.settings import FigureSettings
from somlens.panels.arrange import HEADING, arrange
from somlens.panels.frame import PADDING, frame, title_lines
from somlens.panels.marks import LINE_HEIGHT, Box, Text
from somlens.panels.page import Page
from somlens.panels.panel import Panel
from somlens.panels.text import wrapped

_MOST_TITLE_LINES = 3


@dataclass(frozen=True)
class Piece:
    """Its artists are made as they are drawn: freeing a whole figure's at once would stall the window."""

    box: Box  # in ems
    artists: Callable[[Transform], Iterator[Artist]]  # given the way from the sheet's ems to the display


@dataclass(frozen=True)
class Sheet:
    width: float  # in ems, as is the height
    height: float
    em: float  # in inches
    pieces: list[Piece]
    fonts: fonts.Fonts


def lay_out(page: Page, panels: list[Panel], settings: FigureSettings) -> Sheet:
    em, used = settings.font_size / 72, fonts.Fonts(settings.font_size)
    width = settings.width / 25.4 / em
    layout = arrange(page, width)
    notice = wrapped(page.notice, width - 2 * PADDING, fonts.measure) if page.notice else []
    height = layout.height + (len(notice) + 0.5 * bool(notice)) * LINE_HEIGHT

    texts = [Text(PADDING, top + 1.1, heading, "left", "muted") for top, heading in layout.headings]
    texts += [
        Text(PADDING, layout.height + (at + 0.7) * LINE_HEIGHT, line, "left")
        for at, line in enumerate(notice)
    ]
    pieces = [
        Piece((0, text.y - HEADING, width, text.y + HEADING), partial(artists, [text], fonts=used))
        for text in texts
    ]
    if settings.letters:
        reading_order = sorted(panels, key=lambda panel: layout.boxes[panel.key][1::-1])
        panels = [
            replace(panel, title=f"({_letters(at)}) {panel.title}") for at, panel in enumerate(reading_order)
        ]
    lines: dict[float, int] = {}  # panels side by side keep their plots level
    for panel in panels:
        left, top, right, _ = layout.boxes[panel.key]
        needed = len(title_lines(panel.title, right - left, fonts.measure, _MOST_TITLE_LINES))
        lines[top] = max(lines.get(top, 1), needed)

    def panel_artists(panel: Panel, ems: Transform) -> Iterator[Artist]:
        left, top, right, bottom = layout.boxes[panel.key]
        framed = frame(panel, right - left, bottom - top, fonts.measure, lines=lines[top])
        return frame_artists(framed, Affine2D().translate(left, top) + ems, used)

    pieces += [Piece(layout.boxes[panel.key], partial(panel_artists, panel)) for panel in panels]
    return Sheet(width, height, em, pieces, used)


def _letters(index: int) -> str:
    return (_letters(index // 26 - 1) if index >= 26 else "") + chr(ord("a") + index % 26)
