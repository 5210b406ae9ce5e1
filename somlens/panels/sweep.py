"""The losses over a range of σ or ε."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from somlens.panels.charts import MOST_BARS, columns_around
from somlens.panels.colours import category_colours, hex_colour
from somlens.panels.losses import SIGMA_ADVICE, At
from somlens.panels.marks import Lines, Mark, Room, Text
from somlens.panels.panel import Axis, Change, Panel, Spots
from somlens.panels.text import elided, number, round_values
from somlens.study import measures
from somlens.study.analysis import Analysis


def step(analysis: Analysis, build: Callable[..., Panel], at: At, *args: Any) -> Panel:
    """A loss panel on which a click sets the sliders."""
    panel = build(analysis, at, *args)
    return replace(
        panel,
        help=f"{panel.help} Click to set the sliders to this σ and ε.",
        spots=panel.spots and replace(panel.spots, choose=None, describe=_first_line(panel.spots.describe)),
        caption=panel.caption.removesuffix(SIGMA_ADVICE),
        legend=(),
        status="",
        click=lambda study: study.with_settings(sigma=at.sigma, epsilon=at.epsilon),
    )


def _first_line(describe: Callable[[int], str]) -> Callable[[int], str]:
    return lambda spot: describe(spot).partition("\n")[0]


def ranks(analysis: Analysis, default_sigma: float, epsilon: float, palette: str) -> Panel:
    names = [variable.name for variable in analysis.som.prepared.variables]
    sigmas = default_sigma * measures.RANK_STEPS
    table = measures.ranks_by_sigma(analysis, default_sigma, epsilon).get()
    shown = np.argsort(table[-1])[:MOST_BARS]
    colours = [hex_colour(colour) for colour in category_colours(len(shown), palette)]
    xs = np.log(sigmas)
    # Every rank beyond the named ones is drawn at the foot.
    paths = np.stack([np.broadcast_to(xs, table.T.shape), np.minimum(table.T, len(shown) + 1)], axis=2)
    ticks = [(np.log(each), number(each)) for each in round_values(sigmas[0], sigmas[-1])]
    x = Axis(xs[0], xs[-1] + 0.8 * np.ptp(xs), ticks, "σ")
    places = [(place, str(place)) for place in range(1, len(shown) + 1)]
    places += [(len(shown) + 1, f">{len(shown)}")] * (len(names) > len(shown))
    y = Axis(len(places) + 0.5, 0.5, places, "rank", names=True)
    default = np.array([[[np.log(default_sigma), y.start], [np.log(default_sigma), y.end]]])

    def line_names(room: Room) -> Sequence[Mark]:
        size = min(0.9, 1.1 * room.y)
        width = ((x.end - xs[-1]) * room.x + 0.5) / size
        return [
            Text(xs[-1] + 0.3 / room.x, place, elided(names[index], width, room.measure), "left", size=size)
            for place, index in enumerate(shown, 1)
        ]

    def describe(at: int) -> str:
        best = [names[index] for index in np.argsort(table[at])[:5]]
        return "\n".join([f"σ {number(sigmas[at])}", *(f"{n}. {name}" for n, name in enumerate(best, 1))])

    def choose(at: int) -> Change:
        return lambda study: study.with_settings(sigma=sigmas[at])

    lines = [Lines(paths[index][None], colour, 0.16) for index, colour in zip(shown, colours, strict=True)]
    return Panel(
        help="Ranks by variable loss. Trust what holds from the dashed default σ upwards. Click to set σ.",
        caption=f"ε {epsilon:.6g}",
        marks=[*lines[::-1], Lines(default, "ink", dashed=True), line_names],
        x=x,
        y=y,
        spots=Spots(columns_around(xs, x, y), describe, choose),
        numbers=lambda: pd.DataFrame(table, pd.Index(sigmas, name="sigma"), names).reset_index(
            allow_duplicates=True
        ),
    )
