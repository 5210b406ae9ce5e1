"""Where the clusters are, how many there should be, and how stable they are."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from somlens.base.words import counted
from somlens.clusters.grouping import Clusters
from somlens.clusters.settings import ClusterSettings
from somlens.panels import maps
from somlens.panels.charts import count_axis, curve, padded_axis, sentence
from somlens.panels.colours import accent, category_colours, hex_colour, ink_on
from somlens.panels.look import Look, coloured_map, overlays, unit_frame
from somlens.panels.marks import Cells, Colours, Lines, Mark, Room, Text, tiling
from somlens.panels.panel import Axis, Change, Panel
from somlens.study import measures
from somlens.study.analysis import Analysis
from somlens.study.selection import Selection

_ALGORITHMS = {"ward": "Ward", "kmeans": "k-means"}
_DENDROGRAM_LEAVES = 40


def cluster_colours(count: int, palette: str) -> Colours:
    """Paler than the classes' and in another order, so that neither is mistaken for the other."""
    colours = category_colours(count + 3, palette)[3:]
    return colours if palette == "grey" else (colours * 0.7 + 76).astype(np.uint8)


def cluster_caption(clusters: Clusters) -> str:
    return f"{_ALGORITHMS[clusters.settings.algorithm]}, {counted(clusters.count, 'cluster')}"


def selecting_cluster(analysis: Analysis, clusters: Clusters, number: int) -> Change:
    units = np.flatnonzero(clusters.units == number)
    return lambda study: replace(study, selection=Selection.of_units(analysis.som, units))


def cluster_map(analysis: Analysis, settings: ClusterSettings, look: Look) -> Panel:
    som, clusters = analysis.som, measures.clusters(analysis, settings).get()
    colours = cluster_colours(clusters.count, look.palette)

    def numbers(room: Room) -> Sequence[Mark]:
        marks = []
        for number, colour in enumerate(colours):
            own = som.positions[clusters.units == number]
            x, y = own[np.square(own - own.mean(axis=0)).sum(axis=1).argmin()]
            marks.append(Text(x, y, str(number), colour=ink_on(colour), bold=True))
        return marks

    cells = colours[clusters.units]
    return Panel(
        help="Borders are solid where the rows have a gap, and dashed where they do not. Click to select.",
        caption=cluster_caption(clusters),
        marks=[
            Cells(tiling(som.lattice), cells),
            *overlays(som, replace(look, clusters=clusters), cells),
            *([] if look.hits else [numbers]),
        ],
        som=som,
        values=clusters.units.astype(float),
        regions=clusters.units,
        legend=[(str(number), hex_colour(colour)) for number, colour in enumerate(colours)],
        numbers=lambda: unit_frame(som, cluster=clusters.units),
    )


def bordered_u_matrix(analysis: Analysis, settings: ClusterSettings, look: Look) -> Panel:
    clusters = measures.clusters(analysis, settings).get()
    return replace(
        maps.u_matrix(analysis, replace(look, clusters=clusters)), caption=cluster_caption(clusters)
    )


def stability(analysis: Analysis, settings: ClusterSettings, look: Look) -> Panel:
    clusters = measures.clusters(analysis, settings).get()
    return coloured_map(
        analysis.som,
        measures.stability(analysis, settings).get().units,
        replace(look, clusters=clusters),
        "weights",
        unit="share",
        limits=(0, 1),
        caption=f"over {settings.resamples} maps",
        help="How often each unit's rows stay with their cluster on maps trained on resampled rows.",
    )


def index_by_count(analysis: Analysis, settings: ClusterSettings, index: str, palette: str) -> Panel:
    clusters = measures.clusters(analysis, settings).get()
    counts, values = clusters.candidates.ks, getattr(clusters.candidates, index)
    better = "higher" if index == "silhouette" else "lower"
    suggested, silhouettes = clusters.candidates.suggested, clusters.candidates.silhouette
    by_gaps = len(counts) and suggested > counts[np.argmax(silhouettes)]
    return curve(
        count_axis(
            counts.astype(float), f"k; gaps suggest {suggested}" if by_gaps else f"k; {suggested} suggested"
        ),
        counts.astype(float),
        values,
        accent(palette),
        "",
        marked=clusters.count,
        choose=lambda at: lambda study: study.with_settings(clusters=max(2, counts[at])),
        caption=f"{better} is better",
        help="How compact and well apart k clusters are. The suggested k is a small one with a good "
        "silhouette, or a larger one whose borders all lie in gaps. Click to choose one.",
        numbers=lambda: pd.DataFrame({"clusters": counts, index: values}),
    )


def dendrogram(analysis: Analysis, settings: ClusterSettings, palette: str) -> Panel:
    clusters = measures.clusters(analysis, settings).get()
    tree, leaves = clusters.candidates.linkage, clusters.candidates.leaves
    if len(tree) == 0:
        return sentence("All rows share one unit, so there is nothing to merge.")
    owners = clusters.units[leaves].tolist()  # the cluster of each node, or −1 where it mixes several
    for first, second in tree[:, :2].astype(int).tolist():
        owners.append(owners[first] if owners[first] == owners[second] else -1)
    links: dict[int, list[list[tuple[float, float]]]] = {}
    tips: list[int] = []

    def place(node: int) -> tuple[float, float]:
        merge = node - len(leaves)
        if merge < max(0, len(tree) + 1 - _DENDROGRAM_LEAVES):
            tips.append(node)
            return len(tips) - 1.0, 0.0
        left, right, height = place(int(tree[merge, 0])), place(int(tree[merge, 1])), tree[merge, 2]
        links.setdefault(owners[node], []).append([left, (left[0], height), (right[0], height), right])
        return (left[0] + right[0]) / 2, height

    place(len(owners) - 1)
    colours = [*map(hex_colour, cluster_colours(clusters.count, palette)), "muted"]
    return Panel(
        help="The order in which Ward's method merges the units. Long branches part groups that differ much.",
        caption=f"Ward's last {counted(len(tips) - 1, 'merge')}",
        marks=[Lines(np.array(paths), colours[owner], 0.14) for owner, paths in links.items()],
        x=Axis(-1, len(tips)),
        y=padded_axis(tree[:, 2], "height"),
        numbers=lambda: pd.DataFrame(tree, columns=["first", "second", "height", "size"]),
    )
