"""One map's test for gaps, and its clusters under the study's settings."""

import numpy as np

from somlens.base.arrays import Floats, Ints, read_only
from somlens.clusters.gaps import Gaps
from somlens.clusters.grouping import Candidates, Clusters
from somlens.clusters.settings import ClusterSettings
from somlens.clusters.stability import Stability
from somlens.maps.som import Som
from somlens.study import measures
from somlens.study.analysis import Analysis
from somlens.study.saved.record import Document, Record, floats, integers


def clusters_document(analysis: Analysis, settings: ClusterSettings) -> Document:
    # A job may finish meanwhile. Looking at the last result first means that what it rests on is there.
    stability = measures.stability(analysis, settings).peek()
    clusters = measures.clusters(analysis, settings).peek()
    candidates = clusters.candidates if clusters else measures.candidates(analysis, settings.algorithm).peek()
    gaps = clusters.gaps if clusters else measures.gaps(analysis).peek()
    return {
        "gaps": gaps and _gaps_document(gaps),
        "candidates": candidates and _candidates_document(candidates),
        "clusters": clusters and _chosen_document(clusters),
        "stability": stability and {"rows": floats(stability.rows), "units": floats(stability.units)},
    }


def restore_clusters(record: Record, analysis: Analysis, settings: ClusterSettings) -> None:
    som = analysis.som
    if "gaps" in record or "clusters" in record:
        gaps = _gaps_in(record.record("gaps"), som)
        measures.gaps(analysis).put(gaps)
    if "candidates" in record or "clusters" in record:
        candidates = _candidates_in(record.record("candidates"), som, settings.algorithm)
        measures.candidates(analysis, settings.algorithm).put(candidates)
    if "clusters" in record:
        chosen = ClusterSettings(settings.algorithm, settings.clusters)
        clusters = _chosen_in(record.record("clusters"), som, candidates, gaps, chosen)
        measures.clusters(analysis, settings).put(clusters)
    if "stability" in record:
        saved = record.record("stability")
        rows = saved.floats("rows", (len(som.rows),), 0, 1)
        units = saved.floats("units", (som.lattice.size,), 0, 1)
        measures.stability(analysis, settings).put(Stability(rows=rows, units=units))


def _gaps_document(gaps: Gaps) -> Document:
    return {
        "supported": gaps.supported,
        "p_value": gaps.p_value,
        "rows_tested": gaps.rows_tested,
        "two_camps": gaps.two_camps,
    }


def _gaps_in(record: Record, som: Som) -> Gaps:
    return Gaps(
        supported=record.value("supported", bool),
        p_value=record.number("p_value", 0),
        rows_tested=record.integer("rows_tested", 0, len(som.rows)),
        two_camps=record.value("two_camps", bool),
    )


def _candidates_document(candidates: Candidates) -> Document:
    return {
        "counts": integers(candidates.ks),
        "units": integers(candidates.units),
        "davies_bouldin": floats(candidates.davies_bouldin),
        "silhouette": floats(candidates.silhouette),
        "suggested": candidates.suggested,
        "leaves": integers(candidates.leaves),
        "tree": floats(candidates.linkage),
    }


def _candidates_in(record: Record, som: Som, algorithm: str) -> Candidates:
    size = som.lattice.size
    counts, leaves = record.indexes("counts", size + 1), record.indexes("leaves", size)
    if (suggested := record.integer("suggested", 1, size)) not in counts:
        record.refuse("suggested", "is not among the counts")
    units = record.integers("units", (len(counts), size), 0, size - 1)
    _check_numbering(record, *units)
    return Candidates(
        algorithm=algorithm,
        ks=counts,
        units=units,
        davies_bouldin=record.floats("davies_bouldin", counts.shape, gaps=True),
        silhouette=record.floats("silhouette", counts.shape, gaps=True),
        suggested=suggested,
        linkage=_tree_in(record, len(leaves)),
        leaves=leaves,
    )


def _tree_in(record: Record, leaves: int) -> Floats:
    """Each merge joins two nodes that exist by then, and no node is joined twice."""
    tree = record.floats("tree", (leaves - 1, 4), 0)
    joined = tree[:, :2]
    in_time = (joined < leaves + np.arange(len(tree))[:, None]).all()
    if not in_time or not np.array_equal(np.sort(joined, axis=None), np.arange(joined.size)):
        record.refuse("tree", "is not a tree")
    return tree.copy()  # SciPy's routines refuse a read-only one


def _chosen_document(clusters: Clusters) -> Document:
    borders = [{"first": a, "second": b, "gap": gap} for (a, b), gap in clusters.borders.items()]
    return {"units": integers(clusters.units), "borders": borders}


def _chosen_in(
    record: Record, som: Som, candidates: Candidates, gaps: Gaps, settings: ClusterSettings
) -> Clusters:
    units = record.integers("units", (som.lattice.size,), 0, som.lattice.size - 1)
    _check_numbering(record, units)
    last = int(units.max())
    borders = {
        (it.integer("first", 0, last), it.integer("second", 0, last)): it.value("gap", bool)
        for it in record.records("borders")
    }
    rows = read_only(units[som.best_units])
    return Clusters(
        units=units, rows=rows, borders=borders, candidates=candidates, gaps=gaps, settings=settings
    )


def _check_numbering(record: Record, *divisions: Ints) -> None:
    if not all(np.bincount(units).all() for units in divisions):
        record.refuse("units", "skips a cluster number")
