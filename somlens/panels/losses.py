"""The four information losses."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from somlens.base.arrays import Floats, Ints
from somlens.information.loss import InformationLoss
from somlens.information.noise import NoiseReference
from somlens.maps.som import Som
from somlens.panels.charts import MOST_BARS, named_bars, padded_axis
from somlens.panels.colours import NEUTRAL, accent, hex_colour, readable_limits, rgb
from somlens.panels.labels import class_colours
from somlens.panels.look import Look, coloured_map
from somlens.panels.marks import Shapes, rectangles
from somlens.panels.panel import Change, Panel, Spots
from somlens.panels.text import number, number_axis
from somlens.study import measures
from somlens.study.analysis import Analysis
from somlens.study.selection import Selection
from somlens.study.study import Study

_UNITS = {"net": "net nats", "raw": "nats", "share": "share"}
_MOST_ROW_BARS = 200
SIGMA_ADVICE = "; try a larger σ"


@dataclass(frozen=True)
class At:
    """The settings that a loss is shown for."""

    sigma: float
    epsilon: float
    reading: str

    @classmethod
    def of(cls, study: Study) -> "At":
        return cls(study.sigma, study.loss.epsilon, study.loss.reading)

    def losses(self, analysis: Analysis) -> InformationLoss:
        return measures.losses(analysis, self.sigma, self.epsilon).get()

    @property
    def caption(self) -> str:
        return f"σ {number(self.sigma)}, ε {self.epsilon:.6g}"

    @property
    def unit(self) -> str:
        return _UNITS[self.reading]


def selecting(rows: Ints) -> Change:
    return lambda study: replace(study, selection=Selection(np.sort(rows)))


def _information(loss: InformationLoss) -> str:
    return f"I = {number(loss.information)} nats at σ {number(loss.sigma)}"


def unit_loss(analysis: Analysis, at: At, look: Look) -> Panel:
    return coloured_map(
        analysis.som,
        at.losses(analysis).read("units", at.reading),
        look,
        "losses",
        unit=at.unit.removeprefix("net "),
        caption=at.caption,
        status=_information(at.losses(analysis)),
        help="Information lost when a unit is deleted. A dark band alone is no proof of a boundary.",
    )


def joint_loss(analysis: Analysis, index: int, at: At, shared_scale: bool, look: Look) -> Panel:
    loss = at.losses(analysis)
    name = analysis.som.prepared.variables[index].name
    return coloured_map(
        analysis.som,
        loss.joint_plane(index, at.reading),
        look,
        "losses",
        unit=at.unit,
        limits=readable_limits(loss.read("joint", at.reading)) if shared_scale else None,
        caption=f"joint, {at.caption}" if analysis.previewed_share == 1 else at.caption,
        status=_information(loss),
        help=f"Joint loss: the information lost when “{name}” is deleted, and then each unit.",
    )


def variable_loss(analysis: Analysis, at: At, noise: NoiseReference | None, most: int, palette: str) -> Panel:
    som, loss = analysis.som, at.losses(analysis)
    names = [variable.name for variable in som.prepared.variables]
    values = loss.read("variables", at.reading)
    shown = np.argsort(-loss.variables, kind="stable")[:most]
    line, above = None, np.ones(len(values), dtype=bool)
    if noise:
        net_line = noise.line(at.sigma, at.epsilon)
        line, above = _in_reading(net_line, loss.net("variables"), values), loss.net("variables") > net_line
    top = f"; top {len(shown)} of {len(names):,}" if len(shown) < len(names) else ""
    crowded = (
        not top and not above.all() and values.max() < 1.25 * (line or 0)
    )  # none stands clear of the noise
    return named_bars(
        [names[index] for index in shown],
        values[shown],
        rgb(NEUTRAL, accent(palette))[above[shown].astype(int)],
        at.unit,
        line=line,
        hint="Click to select the rows in its top quarter.",
        choose=lambda bar: lambda study: selecting(_top_quarter(study.som, shown[bar]))(study),
        caption=at.caption + (SIGMA_ADVICE if crowded else top),
        help="Information lost when a variable is deleted. Grey ones are under the dashed noise line.",
        numbers=lambda: pd.DataFrame({"variable": names, "loss": values, "noise_line": line}),
    )


def _in_reading(net: float, nets: Floats, values: Floats) -> float:
    """Every reading is a straight-line function of the net one."""
    low, high = nets.argmin(), nets.argmax()
    slope = (values[high] - values[low]) / (nets[high] - nets[low]) if nets[high] > nets[low] else 1.0
    return float(values[low] + (net - nets[low]) * slope)


def _top_quarter(som: Som, variable: int) -> Ints:
    values = som.data[:, som.prepared.spans[variable].start]
    cut = np.nanquantile(values[:: max(1, len(values) // 20_000)], 0.75)
    return som.rows[values >= cut if cut > np.nanmin(values) else values > cut]


def row_loss(analysis: Analysis, at: At, class_column: str | None, most: int, palette: str) -> Panel:
    """Rows in file order. Where there are too many, a bar spans the losses of a run of rows."""
    som = analysis.som
    values = at.losses(analysis).read("rows", at.reading)
    colours, legend = rgb(accent(palette)), []
    codes: Ints = np.zeros(len(values), dtype=np.intp)
    if class_column:
        found = measures.classes(analysis, class_column).get()
        colours, codes = class_colours(found, palette), found.codes
        legend = list(zip(found.names, map(hex_colour, colours), strict=True))
    about: dict[str, Any] = {
        "caption": at.caption,
        "legend": legend,
        "help": "Information lost when a row is deleted: high for rows at the far ends of the data.",
        "numbers": lambda: pd.DataFrame({"row": som.rows + 1, "loss": values}),
    }
    if som.table.named("name") and len(values) <= 4 * MOST_BARS:
        shown = np.argsort(-values, kind="stable")[:most]
        rows = som.rows[shown]
        about["caption"] = at.caption + (
            f"; top {len(shown)} of {len(values)}" if len(shown) < len(values) else ""
        )
        return named_bars(
            som.table.row_names(rows),
            values[shown],
            colours[codes[shown]],
            at.unit,
            choose=lambda bar: selecting(rows[bar : bar + 1]),
            holding=lambda chosen: np.flatnonzero(np.isin(rows, chosen)),
            **about,
        )

    count = len(values) if len(values) <= 2.5 * _MOST_ROW_BARS else _MOST_ROW_BARS
    starts = np.arange(count) * len(values) // count
    highs, lows = np.maximum.reduceat(values, starts), np.minimum.reduceat(values, starts)
    tops = np.flatnonzero(values == np.repeat(highs, np.diff(starts, append=len(values))))
    tops = tops[np.searchsorted(tops, starts)]
    cuts = np.append(som.rows[starts], som.rows[-1] + 1) + 0.5
    y = padded_axis([lows.min(), highs.max()], at.unit)
    ends = som.rows[np.append(starts[1:], len(values)) - 1] + 1.5  # rows that were left out stay blank
    bars = np.column_stack([cuts[:-1], np.minimum(lows, 0), ends, np.maximum(highs, 0)])

    def describe(bar: int) -> str:
        run = (
            ""
            if count == len(values)
            else f", the highest of rows {cuts[bar] + 0.5:,.0f}–{ends[bar] - 0.5:,.0f}"
        )
        return f"{som.table.row_names([som.rows[tops[bar]]])[0]}: {number(highs[bar])} {at.unit}{run}"

    def holding(rows: Ints) -> Ints:
        return np.flatnonzero(np.diff(np.searchsorted(rows, (cuts - 0.5).astype(int))))

    boxes = np.column_stack([cuts[:-1], np.full(count, y.start), ends, np.full(count, y.end)])
    return Panel(
        marks=[Shapes(rectangles(bars), colours[codes[tops]])],
        x=number_axis(cuts[0], cuts[-1], "row", steps=4, whole=True),
        y=y,
        spots=Spots(boxes, describe, lambda bar: selecting(som.rows[tops[bar : bar + 1]]), holding),
        **about,
    )
