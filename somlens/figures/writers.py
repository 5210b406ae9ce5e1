"""A sheet as pixels, or as a file."""

from io import BytesIO
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.figure import Figure
from matplotlib.transforms import Affine2D, Transform
from numpy.typing import NDArray
from PIL import Image

from somlens.base.errors import SomlensError
from somlens.base.progress import each
from somlens.figures.sheet import Piece, Sheet

Pixels = NDArray[np.uint8]  # (height, width, 4): red, green, blue and 255

MAX_PIXELS = 250_000_000
_MARGIN = 0.5  # ems around a piece, for text that overhangs it
_RASTER: dict[str, dict[str, Any]] = {"tiff": {"compression": "tiff_lzw"}, "png": {"compress_level": 3}}
_UNDATED = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}


def content_of(sheet: Sheet, kind: str, dpi: int) -> bytes:
    buffer = BytesIO()
    if kind in _RASTER:
        pixels = pixels_of(sheet, dpi)
        picture = Image.frombuffer("RGBX", pixels.shape[1::-1], pixels, "raw", "RGBX", 0, 1)
        picture.convert("RGB").save(buffer, kind, dpi=(dpi, dpi), **_RASTER[kind])
    else:
        figure = Figure(figsize=(sheet.width * sheet.em, sheet.height * sheet.em))
        figure.set_layout_engine("none")
        figure.add_artist(_AllPieces(sheet))
        figure.savefig(buffer, format=kind, dpi=dpi, facecolor="white", metadata=_UNDATED[kind])
    return buffer.getvalue()


def pixels_of(sheet: Sheet, dpi: int) -> Pixels:
    """Drawn a piece at a time, since matplotlib holds the interpreter while it clears a large picture."""
    scale = sheet.em * dpi
    width, height = (int(side * scale + 1e-6) for side in (sheet.width, sheet.height))
    if width * height > MAX_PIXELS or max(width, height) >= 2**16:
        raise SomlensError(
            f"The picture would have {width:,} × {height:,} pixels, which is too many. "
            "Choose fewer panels, a lower resolution, or PDF."
        )
    boxes = (np.array([piece.box for piece in sheet.pieces]) + _MARGIN * np.array([-1, -1, 1, 1])) * scale
    boxes = np.clip(boxes, 0, [width, height] * 2).astype(int)
    across, down = (boxes[:, 2:] - boxes[:, :2]).max(axis=0).tolist()
    figure = Figure(dpi=dpi)
    renderer: Any = RendererAgg(across, down, dpi)  # type: ignore[no-untyped-call]
    pixels, drawn = np.full((height, width, 4), 255, np.uint8), np.asarray(renderer.buffer_rgba())

    def draw(index: int) -> None:
        left, top, right, bottom = boxes[index]
        drawn[...] = 255
        ems = Affine2D().scale(scale, -scale).translate(-left, down + top)
        _draw(sheet.pieces[index], ems, figure, renderer)
        place = pixels[top:bottom, left:right]
        np.minimum(place, drawn[: bottom - top, : right - left], out=place)

    each(draw, range(len(boxes)))
    return pixels


class _AllPieces(Artist):
    def __init__(self, sheet: Sheet) -> None:
        super().__init__()
        self._sheet = sheet

    def draw(self, renderer: Any) -> None:
        sheet, figure = self._sheet, self.get_figure(root=True)
        assert figure
        ems = Affine2D().scale(1 / sheet.width, -1 / sheet.height).translate(0, 1) + figure.transFigure
        each(lambda piece: _draw(piece, ems, figure, renderer), sheet.pieces)


def _draw(piece: Piece, ems: Transform, figure: Figure, renderer: Any) -> None:
    def draw(artist: Artist) -> None:
        artist.set_figure(figure)
        artist.draw(renderer)

    each(draw, piece.artists(ems))
