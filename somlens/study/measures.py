"""The results that are worth remembering, and what each depends on."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from somlens.base.arrays import Bools, Floats, Ints
from somlens.base.progress import each, stage
from somlens.clusters import gaps as gap_test
from somlens.clusters import grouping
from somlens.clusters import profiles as cluster_profiles
from somlens.clusters import stability as cluster_stability
from somlens.clusters.settings import ClusterSettings
from somlens.information.enhance_settings import EnhanceSettings
from somlens.information.enhancement import Enhancement, enhance
from somlens.information.loss import InformationLoss
from somlens.information.noise import NoiseReference, noise_reference
from somlens.information.ranking import Ranking, rank
from somlens.information.settings import LossSettings
from somlens.study.analysis import Analysis, Task, measure
from somlens.tables.table import cell_text

SWEEP_STEPS = {"sigma": (0.25, 0.5, 1, 2, 4), "epsilon": (0.6, 0.7, 0.8, 0.9, 0.99)}
RANK_STEPS = 2.0 ** np.arange(-3, 2.5, 0.5)  # times the default σ
ORDERING_ROWS = 3_000
_MOST_CLASSES = 12


@measure
def losses(analysis: Analysis, sigma: float, epsilon: float) -> InformationLoss:
    return analysis.network.losses(sigma, epsilon)


@measure
def variable_order(analysis: Analysis, order: str) -> Ints:
    """Importance is taken at the default σ and ε, so planes keep their places under the sliders."""
    som = analysis.som
    if order == "name":
        return np.argsort([variable.name.casefold() for variable in som.prepared.variables], kind="stable")
    if order == "similarity" and len(som.prepared.variables) > 2:
        from scipy.cluster.hierarchy import leaves_list, linkage  # slow to import

        planes = som.cloud.inward(som.weights)[:, [span.start for span in som.prepared.spans]]
        planes = planes - planes.mean(axis=0)
        planes /= np.maximum(np.linalg.norm(planes, axis=0), 1e-300)
        # A plane and its negative show the same pattern.
        apart = np.maximum(1 - np.abs(planes.T @ planes), 0)[np.triu_indices(planes.shape[1], 1)]
        return np.asarray(leaves_list(linkage(apart, "average", optimal_ordering=planes.shape[1] <= 200)))
    # The first picture waits for this, so it takes a sample.
    loss = losses(analysis.sampled(ORDERING_ROWS), analysis.network.default_sigma, LossSettings.epsilon).get()
    return np.argsort(-loss.variables, kind="stable")


@measure
def ranks_by_sigma(analysis: Analysis, default_sigma: float, epsilon: float) -> Ints:
    """(len(RANK_STEPS), V): 1 for the variable with the largest loss."""

    def ranks(times: float) -> Ints:
        sigma = float(times * default_sigma)
        # Keeping all of these would push out the losses that the sliders show.
        loss = losses(analysis, sigma, epsilon).peek() or analysis.network.losses(sigma, epsilon)
        return np.argsort(np.argsort(-loss.variables, kind="stable")) + 1

    return np.array(each(ranks, RANK_STEPS, "Sweeping σ"))


@dataclass(frozen=True, eq=False)
class Classes:
    """The commonest values of a column; the rest, and the missing, come last under their own names."""

    names: list[str]
    real: int  # how many of the names are the column's own values
    codes: Ints  # (S,)
    counts: Ints  # (M, len(names))


@measure
def classes(analysis: Analysis, column: str) -> Classes:
    som = analysis.som
    codes, values = som.table.frame[column].iloc[som.rows].factorize(sort=True)
    frequent = np.argsort(-np.bincount(codes + 1)[1:], kind="stable")
    kept = np.sort(frequent[: _MOST_CLASSES - (len(values) > _MOST_CLASSES)])
    names = [cell_text(value) for value in values[kept]]
    if som.table.columns[column].yes_no:
        names = ["yes" if value else "no" for value in values]
    if len(kept) < len(values):
        names.append(f"{len(values) - len(kept):,} others")
    recoded = np.full(len(values) + 1, len(kept))
    recoded[kept], recoded[-1] = np.arange(len(kept)), len(names)
    if (codes < 0).any():
        names.append("missing")
    codes = recoded[codes]
    counts = np.bincount(som.best_units * len(names) + codes, minlength=som.lattice.size * len(names))
    return Classes(names, len(kept), codes, counts.reshape(-1, len(names)))


@measure
def passive_plane(analysis: Analysis, column: str) -> Floats:
    """(M,): a column's mean around each unit, by the rule that gives the weights."""
    som = analysis.som
    values = som.table.frame[column].to_numpy()[som.rows]
    present = ~np.isnan(values)
    sums = [np.bincount(som.best_units, part, som.lattice.size) for part in (np.nan_to_num(values), present)]
    radius = som.settings.final_radius if som.settings else 1.0
    total, mass = som.lattice.neighbourhood_sums(np.column_stack(sums), radius).T
    return np.asarray(total / np.where(mass > 0, mass, np.nan))


@measure
def noise(analysis: Analysis) -> NoiseReference:
    return noise_reference(analysis.som)


def noise_variables(analysis: Analysis, settings: LossSettings) -> list[str]:
    """The names of the variables under the noise line, but for those that clearly pass it at a larger σ.

    On a large map even the default σ can be so small that noise scores as high as any variable.
    """
    with stage(end=0.4):
        reference = noise(analysis).get()

    def under(source: Analysis, sigma: float, margin: float = 1) -> Bools:
        loss = losses(source, sigma, settings.epsilon).get()
        return np.asarray(loss.net("variables") <= margin * reference.line(sigma, settings.epsilon))

    default = analysis.network.default_sigma
    with stage(start=0.4):
        both = under(analysis, settings.sigma or default) & under(
            analysis.sampled(ORDERING_ROWS), 2 * default, margin=2
        )
    return [analysis.som.prepared.variables[index].name for index in np.flatnonzero(both)]


@measure
def ranking(analysis: Analysis, alpha: float) -> Ranking:
    usual = EnhanceSettings.alpha
    if alpha == usual:
        return rank(analysis.som)
    # The search for n is done once, at the usual α.
    with stage(end=0.7):
        known = ranking(analysis, usual).get()
    with stage(start=0.7):
        return rank(analysis.som, alpha, known)


@dataclass(frozen=True, eq=False)
class Enhanced:
    result: Enhancement
    analysis: Analysis


@measure
def enhanced(analysis: Analysis, settings: EnhanceSettings) -> Enhanced:
    with stage(end=0.4):
        scores = ranking(analysis, settings.alpha).get()
    with stage(start=0.4):
        result = enhance(analysis.som, settings, scores)
    return Enhanced(result, Analysis(result.som))


@measure
def gaps(analysis: Analysis) -> gap_test.Gaps:
    return gap_test.find_gaps(analysis.som)


@measure
def candidates(analysis: Analysis, algorithm: str) -> grouping.Candidates:
    return grouping.candidates(analysis.som, algorithm, gaps(analysis).get())


@measure
def _clusters(analysis: Analysis, algorithm: str, count: int | None) -> grouping.Clusters:
    with stage("Clustering", end=0.3):
        tested = gaps(analysis).get()
    with stage("Clustering", 0.3, 0.8):
        options = candidates(analysis, algorithm).get()
    with stage("Clustering", start=0.8):
        return grouping.cluster(analysis.som, ClusterSettings(algorithm, count), options, tested)


def clusters(analysis: Analysis, settings: ClusterSettings) -> Task[grouping.Clusters]:
    return _clusters(analysis, settings.algorithm, settings.clusters)


@measure
def profiles(analysis: Analysis, settings: ClusterSettings) -> pd.DataFrame:
    return cluster_profiles.profiles(analysis.som, clusters(analysis, settings).get())


@measure
def stability(analysis: Analysis, settings: ClusterSettings) -> cluster_stability.Stability:
    groups = replace(clusters(analysis, settings).get(), settings=settings)
    return cluster_stability.stability(analysis.som, groups)
