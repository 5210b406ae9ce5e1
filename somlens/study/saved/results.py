"""What has been computed from one map and would be slow, or need training, to compute again."""

from typing import Any

import numpy as np

from somlens.clusters.settings import ClusterSettings
from somlens.information.loss import Network
from somlens.information.noise import NoiseReference
from somlens.maps.anchored import anchored_cloud, offsets_of
from somlens.maps.matching import Matches
from somlens.study import measures, quality
from somlens.study.analysis import Analysis
from somlens.study.saved.clusters import clusters_document, restore_clusters
from somlens.study.saved.maps import LARGEST_WEIGHT
from somlens.study.saved.record import LEAST_POSITIVE, Document, Record, floats, integers


def results_document(analysis: Analysis, clustering: ClusterSettings) -> Document:
    """Only what is there already: this computes nothing."""
    matches, noise = _known(analysis.som).get("matches"), measures.noise(analysis).peek()
    return {
        "matches": matches and _matches_document(matches),
        "default_sigma": _known(analysis.network).get("default_sigma"),
        "least_reliable_sigma": _known(analysis.network).get("least_reliable_sigma"),
        "information_limit": _known(analysis.network).get("limit"),
        "importance": integers(measures.variable_order(analysis, "importance").peek()),
        "training_curve": floats(quality.training_curve(analysis).peek()),
        "size_sweep": floats(quality.size_sweep(analysis).peek()),
        "noise": noise and _noise_document(noise),
        **clusters_document(analysis, clustering),
    }


def restore_results(record: Record, analysis: Analysis, clustering: ClusterSettings) -> None:
    som, network = analysis.som, _known(analysis.network)
    if "matches" in record:
        _known(som)["matches"] = _matches_in(record.record("matches"), len(som.rows), som.lattice.size)
    if "default_sigma" in record:
        network["default_sigma"] = record.number("default_sigma", LEAST_POSITIVE)
    if "least_reliable_sigma" in record:
        network["least_reliable_sigma"] = record.number("least_reliable_sigma", LEAST_POSITIVE)
    if "information_limit" in record:
        network["limit"] = record.number("information_limit", 0)
    if "importance" in record:
        order = record.order("importance", len(som.prepared.variables))
        measures.variable_order(analysis, "importance").put(order)
    if "training_curve" in record:
        quality.training_curve(analysis).put(record.floats("training_curve", (None, 2), 0))
    if "size_sweep" in record:
        quality.size_sweep(analysis).put(record.floats("size_sweep", (None, 4), 0))
    if "noise" in record:
        measures.noise(analysis).put(_noise_in(record.record("noise"), som.lattice.size))
    restore_clusters(record, analysis, clustering)


def _known(owner: object) -> dict[str, Any]:
    """Where a `lazy` attribute is kept once it has been computed."""
    return vars(owner)


def _matches_document(matches: Matches) -> Document:
    return {
        "best": integers(matches.best),
        "second": integers(matches.second),
        "errors": floats(matches.errors),
    }


def _matches_in(record: Record, rows: int, units: int) -> Matches:
    return Matches(
        best=record.integers("best", (rows,), 0, units - 1),
        second=record.integers("second", (rows,), 0, units - 1),
        errors=record.floats("errors", (rows,), 0),
    )


def _noise_document(noise: NoiseReference) -> Document:
    network = noise.network
    return {
        "weights": floats(network.weights),
        "groups": integers(network.groups),
        "shuffled": noise.variable,
        "offsets": floats(offsets_of(network.cloud)),
        "origin": floats(network.cloud.centre),
        "step": network.cloud.scale,
        "incomplete": integers(network.cloud.gappy),
    }


def _noise_in(record: Record, units: int) -> NoiseReference:
    sizes = -LARGEST_WEIGHT, LARGEST_WEIGHT
    weights = record.floats("weights", (units, None), *sizes)
    width = weights.shape[1]
    groups = record.integers("groups", (width,), 0, width - 1)
    shuffled = record.integer("shuffled", 0, len(np.unique(groups)) - 1)
    offsets = record.floats("offsets", (None, width), *sizes, gaps=True)
    incomplete = record.indexes("incomplete", width)
    if not len(offsets) or np.isnan(np.delete(offsets, incomplete, axis=1)).any():
        record.refuse("offsets", "has missing values")
    origin, step = record.floats("origin", (width,), *sizes), record.number("step", LEAST_POSITIVE)
    return NoiseReference(
        Network(anchored_cloud(offsets, incomplete, origin, step), weights, groups), shuffled
    )
