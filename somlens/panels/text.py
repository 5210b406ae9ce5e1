"""Numbers as words, and words that fit."""

import math
import re

import numpy as np

from somlens.panels.marks import Measure
from somlens.panels.panel import Axis

_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]+")
_LONGEST = 400


def number(value: float, digits: int = 3) -> str:
    if not math.isfinite(value):
        return "–"
    text = f"{value + 0.0:.{digits}g}"
    if 10**digits - 0.5 <= abs(value) < 1e9:
        text = f"{value:.0f}" if abs(value) < 1e4 else f"{value:,.0f}"  # a year has no comma
    return "−" + text[1:] if text.startswith("-") else text


def number_axis(low: float, high: float, unit: str = "", *, steps: int = 5, whole: bool = False) -> Axis:
    """Round ticks between `low` and `high`. A power of ten that they share goes in the label."""
    size = max(abs(low), abs(high))
    if high - low <= 1e-12 * size or size < 1e-300:
        return Axis(low - (size or 1) / 2, low + (size or 1) / 2, [(low, number(low))], unit)
    magnitude = 10.0 ** math.floor(math.log10((high - low) / steps))
    step = next(
        magnitude * each for each in (1, 2, 5, 10) if magnitude * each * steps >= (high - low) * 0.999
    )
    step = max(step, 1) if whole else step
    values = np.arange(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1) * step
    power = 0 if 0.02 <= size < 1e5 else 3 * math.floor(math.log10(size) / 3 + 0.2)
    decimals = max(0, power - math.floor(math.log10(step) + 1e-9))
    ticks = [
        (float(value), f"{value / 10.0**power + 0.0:.{decimals}f}".replace("-", "−")) for value in values
    ]
    factor = f"10{str(power).translate(_SUPERSCRIPTS)}" if power else ""
    return Axis(
        low,
        high,
        ticks,
        f"{factor} {unit}".strip() if unit.endswith("nats") or not power else f"{unit} (× {factor})".lstrip(),
    )


def round_values(low: float, high: float) -> list[float]:
    """Ticks for a logarithmic scale: 1, 2, 5, 10 or, over a wide range, powers of ten."""
    if low <= 0 or high / low < 8:
        return [value for value, _ in number_axis(low, high).ticks]
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    leading = (1, 2, 5) if high / low < 200 else (1,)
    return [value for power in powers for each in leading if low <= (value := each * 10.0**power) <= high]


def printable(text: str) -> str:
    """One line, with nothing that would break an SVG or a spreadsheet."""
    return _UNPRINTABLE.sub(" ", text)


def elided(text: str, width: float, measure: Measure) -> str:
    """The text, or as much of it as fits. The end is kept too, since names often differ only there."""
    text = printable(text if len(text) <= _LONGEST else text[: _LONGEST - 10] + text[-10:])
    full = measure(text)
    if full <= width:
        return text
    for keep in range(min(len(text) - 1, int(len(text) * width / full) + 2), 0, -1):
        tail = keep // 3 if keep >= 6 else 0
        shorter = text[: keep - tail].rstrip() + "…" + text[len(text) - tail :]
        if measure(shorter) <= width:
            return shorter
    return ""


def wrapped(text: str, width: float, measure: Measure, most: int = 100) -> list[str]:
    """At most `most` lines, broken after spaces, hyphens and underscores."""
    lines = [""]
    for word in re.findall(r"[^ _-]+[ _-]*|[ _-]+", printable(text)):
        if lines[-1] and len(lines) < most and measure((lines[-1] + word).rstrip()) > width:
            lines.append("")
        lines[-1] += word
    return [elided(line.rstrip(), width, measure) for line in lines]
