"""How the selected rows differ from the rest."""

import numpy as np
import pandas as pd

from somlens.base.blocks import sum_over_blocks
from somlens.panels.charts import named_bars, sentence
from somlens.panels.colours import accent
from somlens.panels.panel import Panel
from somlens.study.analysis import Analysis
from somlens.study.selection import Selection

_MOST_BARS = 8


def differences(analysis: Analysis, selection: Selection, palette: str) -> Panel:
    som, cloud = analysis.som, analysis.som.cloud
    chosen = np.zeros(len(som.table.frame), dtype=bool)
    chosen[selection.rows] = True
    chosen = chosen[som.rows]
    if chosen.all() or not chosen.any():
        return sentence("Click or drag on a map to compare some rows with the rest.")

    def add_up(block: slice) -> tuple[np.ndarray, np.ndarray]:
        features = cloud.features[block]
        return np.array([chosen[block], ~chosen[block]]) @ features, np.square(features).sum(axis=0)

    sums, squares = sum_over_blocks(add_up, len(cloud), 1 + 500_000 // cloud.width)
    counts, sums = sums[:, cloud.presence_columns], sums[:, : cloud.width]
    inside, outside = sums / np.where(counts > 0, counts, np.nan)
    total = np.maximum(counts.sum(axis=0), 2)
    variances = (squares[: cloud.width] - np.square(sums.sum(axis=0)) / total) / (total - 1)
    gaps = np.nan_to_num((inside - outside) / np.sqrt(np.where(variances > 0, variances, np.nan)))
    shown = np.argsort(-np.abs(gaps), kind="stable")[:_MOST_BARS]
    names = som.variable_names
    return named_bars(
        [names[index] for index in shown],
        gaps[shown],
        accent(palette),
        "standard deviations",
        caption=f"{chosen.sum():,} of {len(chosen):,} mapped rows",
        help="The selected rows' mean minus the other rows', for the variables that differ most.",
        numbers=lambda: pd.DataFrame({"variable": names, "difference": gaps}),
    )
