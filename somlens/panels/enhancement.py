"""Selective information enhancement. Every panel takes the plain map's analysis."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from somlens.information.enhance_settings import EnhanceSettings
from somlens.panels import maps
from somlens.panels.charts import MOST_BARS, count_axis, curve, named_bars
from somlens.panels.colours import NEUTRAL, accent, rgb
from somlens.panels.look import Look
from somlens.panels.panel import Change, Panel
from somlens.panels.text import number
from somlens.study import measures
from somlens.study.analysis import Analysis


def _caption(result: measures.Enhanced) -> str:
    return f"n {len(result.result.focus)}, α {number(result.result.settings.alpha)}"


def _focusing_on_first(count: int) -> Change:
    return lambda study: study.with_settings(count=count, focus=())


def on_enhanced(
    analysis: Analysis, settings: EnhanceSettings, build: Callable[..., Panel], *args: Any
) -> Panel:
    enhanced = measures.enhanced(analysis, settings).get()
    return replace(build(enhanced.analysis, *args), caption=f"enhanced, {_caption(enhanced)}")


def ranked_plane(analysis: Analysis, settings: EnhanceSettings, place: int, sharp: bool, look: Look) -> Panel:
    """The plane of the variable at this place among those in focus and then the rest."""
    result = measures.enhanced(analysis, settings).get().result
    index = int([*result.focus, *result.ranking[~np.isin(result.ranking, result.focus)]][place])
    name = analysis.som.prepared.variables[index].name
    if sharp:
        return replace(on_enhanced(analysis, settings, maps.plane, index, look), title=name)
    return replace(maps.plane(analysis, index, look), title=name, caption="plain")


def strip_step(analysis: Analysis, settings: EnhanceSettings, look: Look) -> Panel:
    enhanced = measures.enhanced(analysis, settings).get()
    focus = enhanced.result.focus
    return replace(
        maps.u_matrix(enhanced.analysis, look),
        caption=f"α {number(settings.alpha)}, +{analysis.som.prepared.variables[focus[-1]].name}",
        help="The U-matrix with this many of the best-ranked variables in focus. Click to choose it.",
        click=_focusing_on_first(len(focus)),
    )


def enhanced_information(analysis: Analysis, settings: EnhanceSettings, palette: str) -> Panel:
    result = measures.enhanced(analysis, settings).get().result
    names = [variable.name for variable in analysis.som.prepared.variables]
    shown = result.ranking[:MOST_BARS]

    def toggling(bar: int) -> Change:
        focus = np.setxor1d(result.focus, shown[bar : bar + 1])
        return lambda study: study.with_settings(focus=tuple(names[index] for index in focus))

    return named_bars(
        [names[index] for index in shown],
        result.scores.enhanced[shown],
        rgb(NEUTRAL, accent(palette))[np.isin(shown, result.focus).astype(int)],
        "nats",
        hint="Click to put it in focus, or take it out.",
        choose=toggling,
        caption=f"α {number(settings.alpha)}; grey ones are out of focus",
        help="The map's information with one variable alone in focus. It ranks the variables.",
        numbers=lambda: pd.DataFrame(
            {
                "variable": names,
                "enhanced_information": result.scores.enhanced,
                "in_focus": np.isin(np.arange(len(names)), result.focus),
            }
        ),
    )


def relative_information(analysis: Analysis, settings: EnhanceSettings, palette: str) -> Panel:
    result = measures.enhanced(analysis, settings).get().result
    values = result.scores.relative
    counts = np.arange(1, len(values) + 1)
    return curve(
        count_axis(counts.astype(float), "n"),
        counts.astype(float),
        values,
        accent(palette),
        "share",
        zero=True,
        marked=None if settings.focus else len(result.focus),
        choose=lambda at: _focusing_on_first(at + 1),
        caption=f"α {number(settings.alpha)}",
        help="The information with the first n variables in focus, over that with all. Click to set n.",
        numbers=lambda: pd.DataFrame({"n": counts, "relative_information": values}),
    )


def free_energy(analysis: Analysis, settings: EnhanceSettings, palette: str) -> Panel:
    enhanced = measures.enhanced(analysis, settings).get()
    values = enhanced.result.free_energy
    steps = np.arange(len(values), dtype=float)
    return curve(
        count_axis(steps, "step"),
        steps,
        values,
        accent(palette),
        "",
        caption=_caption(enhanced),
        help="Retraining lowers this at every step. It stops early, or it would split any data.",
        numbers=lambda: pd.DataFrame({"step": steps.astype(int), "free_energy": values}),
    )
