"""An enhanced map in a file, with the ranking that it came from."""

from dataclasses import replace

import numpy as np

from somlens.clusters.settings import ClusterSettings
from somlens.information.enhance_settings import EnhanceSettings
from somlens.information.enhancement import Enhancement
from somlens.information.ranking import Ranking
from somlens.study import measures
from somlens.study.analysis import Analysis
from somlens.study.measures import Enhanced
from somlens.study.saved.maps import weights_document, weights_in
from somlens.study.saved.record import LEAST_POSITIVE, Document, Record, floats, integers
from somlens.study.saved.results import restore_results, results_document
from somlens.study.saved.settings import settings_document, settings_in


def enhanced_document(enhanced: Enhanced, clustering: ClusterSettings) -> Document:
    result, scores = enhanced.result, enhanced.result.scores
    return {
        "settings": settings_document(result.settings),
        **weights_document(result.som),
        "focus": integers(result.focus),
        "free_energy": floats(result.free_energy),
        "ranking": {
            "sigma": scores.sigma,
            "information": floats(scores.enhanced),
            "order": integers(scores.order),
            "relative": floats(scores.relative),
            "suggested": scores.suggested,
        },
        "results": results_document(enhanced.analysis, clustering),
    }


def restore_enhanced(record: Record, plain: Analysis, clustering: ClusterSettings) -> Enhanced:
    """The enhanced map, which `plain` now also remembers."""
    settings = settings_in(record.record("settings"), EnhanceSettings)
    count = len(plain.som.prepared.variables)
    weights, emphasis = weights_in(record, *plain.som.weights.shape)
    som = replace(plain.som, weights=weights, emphasis=emphasis)
    focus = record.integers("focus", (None,), 0, count - 1)
    if not 0 < len(focus) == len(np.unique(focus)):
        record.refuse("focus", "is empty, or has a variable twice")
    if not len(free_energy := record.floats("free_energy", (None,))):
        record.refuse("free_energy", "is empty")
    scores = _ranking_in(record.record("ranking"), settings.alpha, count)
    result = Enhancement(som=som, focus=focus, free_energy=free_energy, scores=scores, settings=settings)
    enhanced = Enhanced(result, Analysis(som))
    restore_results(record.record("results"), enhanced.analysis, clustering)
    measures.ranking(plain, settings.alpha).put(scores)
    measures.enhanced(plain, settings).put(enhanced)
    return enhanced


def _ranking_in(record: Record, alpha: float, count: int) -> Ranking:
    return Ranking(
        alpha=alpha,
        sigma=record.number("sigma", LEAST_POSITIVE),
        enhanced=record.floats("information", (count,), 0),
        order=record.order("order", count),
        relative=record.floats("relative", (count,), 0),
        suggested=record.integer("suggested", 1, count),
    )
