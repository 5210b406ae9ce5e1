"""Which fonts a text needs, and how wide it is in them."""

import logging
from dataclasses import dataclass, field
from functools import cache

from matplotlib.font_manager import FontProperties, findfont, fontManager
from matplotlib.ft2font import FT2Font, LoadFlags

_MAIN = "DejaVu Sans"  # comes with matplotlib, and covers Latin, Greek and Cyrillic
_FALLBACKS = (
    "Noto Sans CJK JP",
    "Noto Sans CJK SC",
    "Source Han Sans",
    "WenQuanYi Zen Hei",
    "WenQuanYi Micro Hei",
    "Droid Sans Fallback",
    "IPAGothic",
    "Hiragino Sans",
    "PingFang SC",
    "Apple SD Gothic Neo",
    "Yu Gothic",
    "Microsoft YaHei",
    "Malgun Gothic",
    "Arial Unicode MS",
)

# Many fallback fonts have no bold, and their regular letters are what is wanted then.
logging.getLogger("matplotlib.font_manager").addFilter(lambda record: "font weight" not in str(record.msg))


@cache
def _font(family: str) -> FT2Font:
    return FT2Font(findfont(FontProperties(family=[family])))


@cache
def _installed() -> list[str]:
    names = {font.name for font in fontManager.ttflist}
    return [_MAIN, *(name for name in _FALLBACKS if name in names)]


@cache
def _glyph(character: str) -> tuple[str | None, float]:
    """The first family that has the character, and its width there in ems."""
    for family in _installed():
        font = _font(family)
        if font.get_char_index(ord(character)):
            font.set_size(100, 72)
            return family, font.load_char(
                ord(character), LoadFlags.NO_HINTING
            ).linearHoriAdvance / 65536 / 100
    return None, 1.0


def measure(text: str) -> float:
    return sum(_glyph(character)[1] for character in text)


@dataclass(frozen=True)
class Fonts:
    size: float  # of an em, in points
    missing: set[str] = field(default_factory=set)  # characters that no installed font has

    def families(self, text: str) -> list[str]:
        found = {character: _glyph(character)[0] for character in text}
        self.missing.update(character for character, family in found.items() if family is None)
        return [*(name for name in _installed() if name == _MAIN or name in found.values()), "sans-serif"]
