"""Is the map any good?"""

import numpy as np
import pandas as pd

from somlens.panels.charts import MOST_BARS, count_axis, curve, named_bars, sentence, text_table
from somlens.panels.colours import accent
from somlens.panels.look import Look, coloured_map
from somlens.panels.losses import selecting
from somlens.panels.panel import Axis, Panel
from somlens.panels.text import number
from somlens.study import quality
from somlens.study.analysis import Analysis


def figures(analysis: Analysis) -> Panel:
    measured = quality.summary(analysis.som)
    return text_table(
        ["Measure", "Value", "Definition"],
        [[each.name, number(each.value), each.definition] for each in measured],
        help="A good map has a low quantization error without a high topographic error.",
        caption="in scaled units",
        numbers=lambda: pd.DataFrame(measured),
    )


def hits(analysis: Analysis, look: Look) -> Panel:
    som = analysis.som
    return coloured_map(
        som,
        np.where(som.hits > 0, som.hits, np.nan),
        look,
        "weights",
        unit="rows",
        caption="grey units are empty",
        help="How many rows have each unit as their best.",
    )


def errors(analysis: Analysis, look: Look) -> Panel:
    som = analysis.som
    totals = np.bincount(som.best_units, som.matches.errors, som.lattice.size)
    return coloured_map(
        som,
        totals / np.where(som.hits > 0, som.hits, np.nan),
        look,
        "weights",  # the ramp for distances has a grey in it
        unit="distance",
        caption="grey units are empty",
        help="The mean distance from each unit to its own rows: high where the map fits badly.",
    )


def worst_rows(analysis: Analysis, palette: str) -> Panel:
    som = analysis.som
    distances = som.matches.errors
    worst = np.argpartition(-distances, min(MOST_BARS, len(distances) - 1))[:MOST_BARS]
    worst = worst[np.argsort(-distances[worst], kind="stable")]
    rows, names = som.rows[worst], som.table.row_names(som.rows[worst])
    return named_bars(
        names,
        distances[worst],
        accent(palette),
        "distance",
        line=som.quantization_error,
        choose=lambda bar: selecting(rows[bar : bar + 1]),
        holding=lambda chosen: np.flatnonzero(np.isin(rows, chosen)),
        caption="the dashed line is the mean",
        help="The rows that are furthest from their best unit. They may be outliers or errors.",
        numbers=lambda: pd.DataFrame({"row": rows + 1, "name": names, "error": distances[worst]}),
    )


def training_curve(analysis: Analysis, palette: str) -> Panel:
    points = quality.training_curve(analysis).get()
    if len(points) == 0:
        return sentence("This map was trained elsewhere, so it has no training curve.")
    sampled = len(analysis.som.rows) > quality.CURVE_ROWS
    return curve(
        count_axis(points[:, 0], "epoch"),
        points[:, 0],
        points[:, 1],
        accent(palette),
        "quantization error",
        caption=f"plain map, {quality.CURVE_ROWS:,} sampled rows" if sampled else "plain map",
        help="The quantization error during training. It should have levelled off by the end.",
        numbers=lambda: pd.DataFrame(points, columns=["epoch", "quantization_error"]),
    )


def by_size(analysis: Analysis, error: str, palette: str) -> Panel:
    columns = ["rows", "columns", "quantization error", "topographic error"]
    table = pd.DataFrame(quality.size_sweep(analysis).get(), columns=columns)
    shapes = [(int(rows), int(across)) for rows, across in table[["rows", "columns"]].to_numpy()]
    names = [f"{rows}×{across}" for rows, across in shapes]
    values = table[error].to_numpy()
    sampled = len(analysis.som.rows) > quality.SIZE_ROWS
    return curve(
        Axis(-0.5, len(names) - 0.5, list(enumerate(names)), "map size"),
        np.arange(len(names), dtype=float),
        values,
        accent(palette),
        error,
        zero=True,
        marked=shapes.index(analysis.som.shape),
        describe=lambda at: f"{names[at]}: {number(values[at])}\nClick to set this size.",
        choose=lambda at: lambda study: study.with_settings(shape=shapes[at]),
        caption=f"{quality.SIZE_ROWS:,} sampled rows" if sampled else "the dashed line is this map",
        help="Larger maps fit closer. Choose one where the fit levels off and the topographic error is low.",
        numbers=lambda: table,
    )
