"""The losses over a range of σ or ε."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from somlens.panels.charts import columns_around
from somlens.panels.colours import MOST_CATEGORIES, category_colours, hex_colour
from somlens.panels.losses import At
from somlens.panels.marks import Lines
from somlens.panels.panel import Axis, Panel, Spots
from somlens.panels.text import number, round_values
from somlens.study import measures
from somlens.study.analysis import Analysis

_MOST_GREY_LINES = 60


def step(analysis: Analysis, build: Callable[..., Panel], at: At, *args: Any) -> Panel:
    """A loss panel on which a click sets the sliders."""
    panel = build(analysis, at, *args)
    return replace(
        panel,
        help=f"{panel.help} Click to set the sliders to this σ and ε.",
        spots=panel.spots and replace(panel.spots, choose=None, describe=_first_line(panel.spots.describe)),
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
    order = np.argsort(table[np.searchsorted(measures.RANK_STEPS, 1)])
    leading, rest = order[:MOST_CATEGORIES], order[MOST_CATEGORIES:_MOST_GREY_LINES]
    colours = [hex_colour(colour) for colour in category_colours(len(leading), palette)]
    xs = np.log(sigmas)
    paths = np.stack([np.broadcast_to(xs, table.T.shape), np.log(table.T)], axis=2)
    x = Axis(
        xs[0], xs[-1], [(np.log(each), number(each)) for each in round_values(sigmas[0], sigmas[-1])], "σ"
    )
    places = [place for place in (1, 2, 3, 5, 10, 20, 50, 100, 200, 500, 1000) if place <= len(names)]
    y = Axis(np.log(len(names)) + 0.1, -0.1, [(np.log(place), str(place)) for place in places], "rank")
    default = np.array([[[np.log(default_sigma), y.start], [np.log(default_sigma), y.end]]])

    def describe(at: int) -> str:
        best = [names[index] for index in np.argsort(table[at])[:5]]
        return "\n".join([f"σ {number(sigmas[at])}", *(f"{n}. {name}" for n, name in enumerate(best, 1))])

    return Panel(
        help="Ranks by variable loss. Trust what holds from the dashed default σ upwards. Click to set σ.",
        caption=f"ε {epsilon:.6g}",
        marks=[
            Lines(paths[rest], "faint"),
            *(
                Lines(paths[index][None], colour, 0.16)
                for index, colour in zip(leading, colours, strict=True)
            ),
            Lines(default, "ink", dashed=True),
        ],
        x=x,
        y=y,
        legend=[(names[index], colour) for index, colour in zip(leading, colours, strict=True)],
        spots=Spots(
            columns_around(xs, x, y), describe, lambda at: lambda s: s.with_settings(sigma=sigmas[at])
        ),
        numbers=lambda: pd.DataFrame(table, pd.Index(sigmas, name="sigma"), names).reset_index(
            allow_duplicates=True
        ),
    )
