"""A page of panels as a figure file, or one panel on a user's axes."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from io import BytesIO
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple

import matplotlib
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.transforms import Affine2D

from somlens.base.errors import SomlensError
from somlens.base.progress import checkpoint, each, report, stage
from somlens.figures import fonts
from somlens.figures.drawing import artists, frame_artists
from somlens.figures.settings import FORMATS, FigureSettings
from somlens.panels.arrange import arrange
from somlens.panels.frame import PADDING, frame, title_lines
from somlens.panels.marks import LINE_HEIGHT, Text
from somlens.panels.page import Page
from somlens.panels.panel import Panel
from somlens.panels.text import wrapped

MAX_PANELS = 1_000
MAX_PIXELS = 250_000_000
_MOST_TITLE_LINES = 3
# Text stays text, and the same figure gives the same bytes.
_STYLE: Any = {"svg.fonttype": "none", "pdf.fonttype": 42, "svg.hashsalt": "somlens", "savefig.bbox": None}
_UNDATED: dict[str, dict[str, Any]] = {
    "svg": {"metadata": {"Date": None}},
    "pdf": {"metadata": {"CreationDate": None}},
    "tiff": {"pil_kwargs": {"compression": "tiff_lzw"}},
    "png": {"pil_kwargs": {"compress_level": 3}},
}
_one_at_a_time = Lock()  # matplotlib's settings belong to the whole process


class Rendered(NamedTuple):
    content: bytes
    note: str  # what the user should know about it, if anything


def format_of(path: str | Path) -> str:
    suffix = Path(path).suffix.lower().lstrip(".")
    kind = "tiff" if suffix == "tif" else suffix
    if kind not in FORMATS:
        raise SomlensError(
            f"A figure's name must end in .png, .svg, .pdf or .tiff, unlike {Path(path).name}."
        )
    return kind


def render(page: Page, kind: str, settings: FigureSettings) -> Rendered:
    """Panels are built here, from all rows, so a figure never holds a preview."""
    if len(page.slots) > MAX_PANELS:
        raise SomlensError(
            f"A figure holds at most {MAX_PANELS:,} panels, not {len(page.slots):,}. Choose fewer."
        )
    with stage("Exporting", end=0.5):
        panels = each(lambda slot: slot.panel(), page.slots.values())
    used = fonts.Fonts(settings.font_size)
    with _matplotlib(), stage("Exporting", start=0.5):
        figure = _figure(page, panels, settings, used)
        width, height = figure.get_size_inches() * settings.dpi
        if kind in ("png", "tiff") and (width * height > MAX_PIXELS or max(width, height) >= 2**16):
            raise SomlensError(
                f"The picture would have {width:,.0f} × {height:,.0f} pixels, which is too many. "
                "Choose fewer panels, a lower resolution, or PDF."
            )
        buffer = BytesIO()
        figure.savefig(buffer, format=kind, dpi=settings.dpi, facecolor="white", **_UNDATED[kind])
    note = ""
    if used.missing and kind != "svg":
        note = (
            f"No installed font has {' '.join(sorted(used.missing)[:5])}. Install one, such as Noto Sans CJK."
        )
    return Rendered(buffer.getvalue(), note)


@contextmanager
def _matplotlib() -> Iterator[None]:
    while not _one_at_a_time.acquire(timeout=0.02):
        checkpoint()
    try:
        with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing from")  # `render` says it once
            yield
    finally:
        _one_at_a_time.release()


class _Progress(Artist):
    """Drawn before each panel, so that a long export can be watched and cancelled."""

    def __init__(self, fraction: float) -> None:
        super().__init__()
        self._fraction = fraction
        self.set_zorder(1)

    def draw(self, renderer: Any) -> None:
        report(self._fraction)


def _figure(page: Page, panels: list[Panel], settings: FigureSettings, used: fonts.Fonts) -> Figure:
    em = settings.font_size / 72  # in inches
    width = settings.width / 25.4 / em
    layout = arrange(page, width)
    notice = wrapped(page.notice, width - 2 * PADDING, fonts.measure) if page.notice else []
    height = layout.height + (len(notice) + 0.5 * bool(notice)) * LINE_HEIGHT
    figure = Figure(figsize=(width * em, height * em))
    figure.set_layout_engine("none")
    ems = Affine2D().scale(1 / width, -1 / height).translate(0, 1) + figure.transFigure

    texts = [Text(PADDING, top + 1.1, heading, "left", "muted") for top, heading in layout.headings]
    texts += [
        Text(PADDING, layout.height + (at + 0.7) * LINE_HEIGHT, line, "left")
        for at, line in enumerate(notice)
    ]
    drawn = list(artists(texts, ems, used))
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
    for index, panel in enumerate(panels):
        report(0.3 * index / len(panels))
        left, top, right, bottom = layout.boxes[panel.key]
        framed = frame(panel, right - left, bottom - top, fonts.measure, lines=lines[top])
        drawn.append(_Progress(0.3 + 0.7 * index / len(panels)))
        drawn += frame_artists(framed, Affine2D().translate(left, top) + ems, used)
    for artist in drawn:
        figure.add_artist(artist)
    return figure


def _letters(index: int) -> str:
    return (_letters(index // 26 - 1) if index >= 26 else "") + chr(ord("a") + index % 26)


def is_axes(value: object) -> bool:
    return isinstance(value, Axes)


def draw_on(panel: Panel, ax: Axes | None) -> Axes:
    """Fill the axes with the panel. Their data coordinates become the panel's, so more can be drawn on it."""
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.gca()
    size = float(matplotlib.rcParams["font.size"])
    width, height = (side * 72 / ax.figure.dpi / size for side in (ax.bbox.width, ax.bbox.height))
    framed = frame(panel, width, height, fonts.measure)
    (left, top), (right, bottom) = (np.array([[0, 0], [width, height]]) - framed.offset) / framed.scale
    ax.set(xlim=(left, right), ylim=(bottom, top))
    ax.set_box_aspect(height / width)
    ax.set_axis_off()
    ems = Affine2D().translate(*-framed.offset).scale(*1 / framed.scale) + ax.transData
    for artist in frame_artists(framed, ems, fonts.Fonts(size)):
        ax.add_artist(artist)
    return ax
