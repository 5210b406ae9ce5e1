"""What the user can choose about an exported figure."""

from dataclasses import dataclass

from somlens.base.options import Settings, option

FORMATS = ("png", "svg", "pdf", "tiff")


@dataclass(frozen=True)
class FigureSettings(Settings):
    width: float = option(180.0, "Width (mm)", "Two journal columns are about 180 mm.", low=30, high=1000)
    font_size: float = option(7.0, "Font size (pt)", "Of titles; other text is 10% smaller.", low=4, high=40)
    dpi: int = option(300, "Resolution (dpi)", "For PNG and TIFF.", low=30, high=2400)
    letters: bool = option(False, "Panel letters", "Put (a), (b), … before the titles.")
    grey: bool = option(False, "Grey", "Use shades of grey in place of colours.")
