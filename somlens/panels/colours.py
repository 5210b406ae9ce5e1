"""From values to colours."""

from functools import cache

import numpy as np

from somlens.base.arrays import Floats
from somlens.panels.marks import Colour, Colours

# Samples of viridis and magma (van der Walt and Smith), cividis (Nuñez and others) and RdYlBu (ColorBrewer).
_RAMPS = {
    "viridis": (
        "440154 48186a 472d7b 424086 3b528b 33638d 2c728e 26828e 21918c "
        "1fa088 28ae80 3fbc73 5ec962 84d44b addc30 d8e219 fde725"
    ),
    "magma": (
        "000004 0a0822 1d1147 36106b 51127c 6a1c81 832681 9c2e7f b73779 "
        "d0416f e75263 f56b5c fc8961 fea772 fec488 fde2a3 fcfdbf"
    ),
    "cividis": (
        "00224e 002e6a 1a386f 32436d 434e6c 535a6d 61656f 6f7073 7d7c78 "
        "8c8878 9b9476 aba072 bcae6c cdbb63 dec958 f0d846 fee838"
    ),
    "blue-red": "313695 4574b3 74add1 aad8e9 e0f3f8 fffebe fee090 fdad60 f46d43 d62f27 a50026",
    "grey": "141414 828282 f0f0f0",
}
# Okabe and Ito's colour-blind-safe set, then some of Paul Tol's.
_CATEGORIES = "0072b2 e69f00 009e73 cc79a7 56b4e9 d55e00 f0e442 332288 999933 882255 44aa99 661100"
_GREY_CATEGORIES = "303030 c8c8c8 7c7c7c 565656 a2a2a2 e0e0e0 101010 696969 b5b5b5 434343 8f8f8f d4d4d4"
MOST_CATEGORIES = 12
NEUTRAL = "#a6abb3"


def rgb(*colours: Colour) -> Colours:
    return np.frombuffer(bytes.fromhex("".join(colours).replace("#", "")), dtype=np.uint8).reshape(-1, 3)


def hex_colour(colour: Colours) -> Colour:
    return "#" + colour.tobytes().hex()


@cache
def ramp(name: str) -> Colours:
    anchors = rgb(*_RAMPS[name].split())
    steps = np.linspace(0, len(anchors) - 1, 256)
    channels = [np.interp(steps, np.arange(len(anchors)), channel) for channel in anchors.T]
    return np.column_stack(channels).round().astype(np.uint8)


def category_colours(count: int, palette: str) -> Colours:
    """The first is the same whatever the count. They repeat after `MOST_CATEGORIES`."""
    colours = rgb(*(_GREY_CATEGORIES if palette == "grey" else _CATEGORIES).split())
    return colours[np.arange(count) % len(colours)]


def accent(palette: str) -> Colour:
    return "#505050" if palette == "grey" else "#2f7fc1"


def colours_of(values: Floats, low: float, high: float, colours: Colours) -> Colours:
    """Values beyond the limits get the end colours, and missing ones a neutral grey."""
    steps = np.fmin(np.fmax((values - low) / (high - low) * len(colours), 0), len(colours) - 1)
    return np.where(np.isnan(values)[:, None], rgb(NEUTRAL), colours[steps.astype(int)])


def readable_limits(values: Floats) -> tuple[float, float]:
    """The whole range, unless outliers would leave most cells with one colour."""
    ordered = np.sort(values[np.isfinite(values)])
    if len(ordered) == 0:
        return 0.0, 0.0
    tenth = len(ordered) // 10
    low, lower, upper, high = map(float, ordered[[0, tenth, -1 - tenth, -1]])
    if 0 < upper - lower < 0.15 * (high - low):
        return max(low, 2 * lower - upper), min(high, 2 * upper - lower)
    return low, high


def ink_on(colour: Colours) -> Colour:
    return "#000000" if colour @ np.array([0.3, 0.59, 0.11]) > 135 else "#ffffff"
