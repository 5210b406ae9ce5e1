"""What the clusters hold, from the table's own cells."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from somlens.base.arrays import Floats, Ints
from somlens.base.errors import SomlensError
from somlens.base.progress import checkpoint, each
from somlens.clusters.grouping import Clusters
from somlens.maps.som import Som
from somlens.tables.limits import MAX_CATEGORIES
from somlens.tables.table import cell_text

_COLUMNS = (
    *("cluster", "variable", "category", "role", "count"),
    *("median", "lower_quartile", "upper_quartile", "share", "effect"),
)
_NO_CLASS = "(missing)"


def profiles(som: Som, clusters: Clusters) -> pd.DataFrame:
    """One line for each cluster and each variable or passive column; for text, one for each category.

    `count` is the cluster's rows that have a value. Numbers have a `median` and quartiles; categories, and
    the yes of a yes/no column, have a `share`. `effect` is Cliff's delta, from −1 to 1: how much more often a
    row of the cluster is above one from outside it than below. For a share it is the difference in shares.
    """

    def describe(name: str) -> list[dict[str, Any]]:
        cells, column = som.table.frame[name].iloc[som.rows], som.table.columns[name]
        if som.table.is_numeric(name):
            lines = _numbers(cells.to_numpy(), clusters, column.yes_no)
        else:
            lines = _categories(cells, clusters)
        return [{"variable": name, "category": "", "role": column.role, **line} for line in lines]

    described = each(describe, som.table.named("variable", "passive"), "Describing clusters")
    frame = pd.DataFrame([line for lines in described for line in lines], columns=list(_COLUMNS))
    return frame.sort_values("cluster", kind="stable", ignore_index=True)


def cross_table(som: Som, clusters: Clusters, class_column: str) -> pd.DataFrame:
    """How many rows each cluster (down) has of each class (across, in sorted order, then any missing)."""
    if class_column not in som.table.columns:
        raise SomlensError(f"There is no column “{class_column}” to compare the clusters with.")
    classes, counts = _tally(som.table.frame[class_column].iloc[som.rows], clusters)
    frame = pd.DataFrame(counts, columns=[*classes, _NO_CLASS])
    frame = frame if counts[:, -1].any() else frame.iloc[:, :-1]
    return frame.rename_axis(index="cluster", columns=class_column)


def _tally(cells: pd.Series, clusters: Clusters) -> tuple[list[str], Ints]:
    """The distinct cells, and their counts in each cluster, with missing cells counted last."""
    codes, values = pd.factorize(cells, sort=True)
    width = len(values) + 1
    counts = np.bincount(clusters.rows * width + codes % width, minlength=clusters.count * width)
    return [cell_text(value) for value in values], counts.reshape(-1, width)


def _categories(cells: pd.Series, clusters: Clusters) -> Iterator[dict[str, Any]]:
    if cells.nunique() > MAX_CATEGORIES:
        return
    names, counts = _tally(cells, clusters)
    inside = counts[:, :-1]
    outside = inside.sum(axis=0) - inside
    for cluster, (own, other) in enumerate(zip(inside, outside, strict=True)):
        shares, others = own / (own.sum() or np.nan), other / (other.sum() or np.nan)
        for name, share, effect in zip(names, shares, shares - others, strict=True):
            yield {"cluster": cluster, "category": name, "count": own.sum(), "share": share, "effect": effect}


def _numbers(values: Floats, clusters: Clusters, yes_no: bool) -> Iterator[dict[str, Any]]:
    everyone = np.sort(values[~np.isnan(values)])
    for cluster in range(clusters.count):
        checkpoint()
        own = values[clusters.rows == cluster]
        own = np.sort(own[~np.isnan(own)])
        line: dict[str, Any] = {"cluster": cluster, "count": len(own)}
        if len(own):
            line["lower_quartile"], line["median"], line["upper_quartile"] = np.percentile(own, [25, 50, 75])
            # Comparisons within the cluster cancel out, so it can be compared with all rows.
            below, above = everyone.searchsorted(own), len(everyone) - everyone.searchsorted(own, "right")
            line["effect"] = (below - above).mean() / (len(everyone) - len(own) or np.nan)
            line["share"] = own.mean() if yes_no else np.nan
        yield line
