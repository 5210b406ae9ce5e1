"""What the clusters hold, as tables."""

from typing import Any

import numpy as np
import pandas as pd

from somlens.clusters.profiles import cross_table
from somlens.clusters.settings import ClusterSettings
from somlens.panels.charts import text_table
from somlens.panels.clusters import cluster_caption, selecting_cluster
from somlens.panels.colours import hex_colour, rgb
from somlens.panels.marks import Colour
from somlens.panels.panel import Panel
from somlens.panels.text import number
from somlens.study import measures
from somlens.study.analysis import Analysis
from somlens.study.findings import line_name, what_sets_apart

MOST_LINES = 16
_MOST_CLASSES = 8


def _tint(strength: float, palette: str) -> Colour | None:
    """Orange above 0 and blue below; pale enough for black text."""
    if not abs(strength) >= 0.25:
        return None
    full = rgb("#b0b0b0" if palette == "grey" else "#f6b26b" if strength > 0 else "#8fbce6")[0]
    return hex_colour((255 - (255 - full) * abs(strength)).astype(np.uint8))


def summary(analysis: Analysis, settings: ClusterSettings) -> Panel:
    clusters = measures.clusters(analysis, settings).get()
    profiles = measures.profiles(analysis, settings).get()
    sizes = np.bincount(clusters.rows, minlength=clusters.count)
    apart = [what_sets_apart(profiles, cluster) for cluster in range(clusters.count)]
    return text_table(
        ["Cluster", "Rows", "Set apart by"],
        [[str(cluster), f"{sizes[cluster]:,}", apart[cluster]] for cluster in range(clusters.count)],
        hint="Click to select this cluster.",
        choose=lambda cluster: selecting_cluster(analysis, clusters, cluster),
        caption=cluster_caption(clusters),
        help="The variables in which each cluster's rows differ most from all other rows.",
        numbers=lambda: pd.DataFrame(
            {"cluster": range(clusters.count), "rows": sizes, "set_apart_by": apart}
        ),
    )


def profile_table(analysis: Analysis, settings: ClusterSettings, palette: str) -> Panel:
    clusters = measures.clusters(analysis, settings).get()
    profiles = measures.profiles(analysis, settings).get()
    lines = len(profiles) // clusters.count
    effects = np.nan_to_num(profiles["effect"].to_numpy(dtype=float)).reshape(clusters.count, lines)
    shown = np.argsort(-np.abs(effects).max(axis=0), kind="stable")[:MOST_LINES]
    rows = [profiles.iloc[line::lines].to_dict("records") for line in shown]

    def cell(line: dict[Any, Any]) -> str:
        if np.isfinite(line["share"]):
            return f"{line['share']:.0%}"
        median, lower, upper = (number(line[each]) for each in ("median", "lower_quartile", "upper_quartile"))
        return f"{median} ({lower}, {upper})"

    return text_table(
        ["Variable", *(f"Cluster {cluster}" for cluster in range(clusters.count))],
        [[line_name(row[0]), *map(cell, row)] for row in rows],
        tints=[[None, *(_tint(effect, palette) for effect in effects[:, line])] for line in shown],
        caption="median (quartiles), or share"
        + (f"; top {len(shown)} of {lines:,}" if len(shown) < lines else ""),
        help="Each cluster's rows in original units. Orange is higher than the other rows, and blue lower.",
        numbers=lambda: profiles,
    )


def classes_table(analysis: Analysis, settings: ClusterSettings, column: str, palette: str) -> Panel:
    clusters = measures.clusters(analysis, settings).get()
    table = cross_table(analysis.som, clusters, column)
    counts = table.to_numpy()
    shown = np.sort(np.argsort(-counts.sum(axis=0), kind="stable")[:_MOST_CLASSES])
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    return text_table(
        ["Cluster", *table.columns[shown]],
        [[str(cluster), *(f"{count:,}" for count in row[shown])] for cluster, row in enumerate(counts)],
        tints=[[None, *(_tint(share, palette) for share in row[shown])] for row in shares],
        choose=lambda cluster: selecting_cluster(analysis, clusters, cluster),
        caption=column + (f"; {len(shown)} of {counts.shape[1]:,}" if len(shown) < counts.shape[1] else ""),
        help="How many rows of each class each cluster has. The classes did not shape the clusters.",
        numbers=lambda: table.reset_index(allow_duplicates=True),
    )
