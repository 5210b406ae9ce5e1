"""Results in plain sentences, for the window and the report."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from somlens.base.arrays import Floats, Ints
from somlens.base.words import counted, listed
from somlens.clusters.gaps import LEAST_ROWS, Gaps
from somlens.information.noise import SHUFFLED_COLUMNS
from somlens.study import measures, results
from somlens.study.study import Study

_LEAST_EFFECT = 0.3
_NAMED = 3
_STABLE = 0.8
_TANGLED = 0.2  # a topographic error


def gap_verdict(gaps: Gaps) -> str:
    if gaps.supported:
        return "The rows fall into separate groups: a test of the rows themselves finds a gap between them."
    if gaps.rows_tested < LEAST_ROWS:
        return "There are too few rows to show separate groups, so treat the data as one continuous cloud."
    return (
        "The data form one continuous cloud: a test of the rows finds no gap between groups. "
        "Bands and borders on these maps only divide it."
    )


def line_name(line: Mapping[Any, Any]) -> str:
    """What to call one line of the clusters' profiles."""
    return f"{line['variable']} = {line['category']}" if line["category"] else str(line["variable"])


def what_sets_apart(profiles: pd.DataFrame, cluster: int) -> str:
    own = profiles[(profiles["cluster"] == cluster) & (profiles["effect"].abs() >= _LEAST_EFFECT)]
    strongest = own.sort_values("effect", key=abs, ascending=False, kind="stable").head(3).to_dict("records")
    words = {False: ("low", "high"), True: ("seldom", "often")}
    parts = [f"{words[pd.notna(line['share'])][line['effect'] > 0]} {line_name(line)}" for line in strongest]
    return ", ".join(parts) or "nothing in particular"


def headlines(study: Study) -> list[str]:
    """The few sentences for someone who reads no further."""
    return [" ".join(part) for part in (_on_groups(study), _on_variables(study), _on_fit(study))]


def by_topic(study: Study) -> dict[str, list[str]]:
    return {
        "variables": [*_on_variables(study), *_on_noise(study)],
        "clusters": [*_on_groups(study), *_on_clusters(study)],
        "enhancement": _on_enhancement(study),
        "rows": _on_rows(study),
    }


def class_counts(study: Study, classes: measures.Classes) -> Ints:
    """How many rows each cluster (down) has of each class (across)."""
    groups = study.clusters.get()
    counts = np.zeros((groups.count, len(classes.names)), dtype=np.intp)
    np.add.at(counts, groups.units, classes.counts)
    return counts


def percent(share: float) -> str:
    """Never rounded to all or none unless it is."""
    return "over 99%" if 0.995 <= share < 1 else "under 1%" if 0 < share <= 0.005 else f"{share:.0%}"


def _on_fit(study: Study) -> list[str]:
    som = study.som
    kept = percent(max(som.explained_variance, 0))
    sentences = [f"The {'enhanced ' * bool(study.adopted)}map keeps {kept} of the variance."]
    if som.topographic_error > _TANGLED:
        sentences.append(
            f"For {percent(som.topographic_error)} of the rows the two best units are not neighbours, so "
            "similar rows can lie far apart on it."
        )
    if som.lattice.size >= len(som.rows):
        sentences.append("It has at least as many units as rows, so a close fit says little.")
    return sentences


def _ranked_variables(study: Study) -> tuple[list[str], list[str]]:
    """Those above the noise line and the rest, each with the largest loss first."""
    names, net = results.variable_names(study.som), study.losses.net("variables")
    line = results.noise_line(study)
    ranked = [names[index] for index in np.argsort(-net, kind="stable")]
    above = len(ranked) if line is None else int((net > line).sum())
    return ranked[:above], ranked[above:]


def _on_variables(study: Study) -> list[str]:
    above, under = _ranked_variables(study)
    total = len(above) + len(under)
    if total == 1:
        return ["There is only one variable, so there is nothing to rank."]
    if study.sigma < study.current.network.least_reliable_sigma:
        return [
            f"At σ = {study.sigma:.3g} the ranking of variables is unreliable, because so small a σ can put "
            f"noise on top. The default is {study.current.network.default_sigma:.3g}."
        ]
    noise = measures.noise_variables(study.plain, study.loss) if under else []
    if hidden := [name for name in under if name not in noise]:
        return [
            f"At σ = {study.sigma:.3g} a shuffled column scores as high as {listed(hidden)}, but at a "
            "larger σ it does not. Rank the variables there."
        ]
    if not above:
        return ["No variable scores above the noise line, so a column could rank as high by chance."]
    leading = above[: min(_NAMED, total // 2)]
    sentences = [f"The map loses the most information without {listed(leading)}."]
    if study.adopted:
        return [*sentences, "This is the enhanced map, which favours the variables in its focus."]
    if not under:
        return [
            *sentences,
            f"{'Both' if total == 2 else f'All {total:,}'} variables score above the noise line.",
        ]
    passing = f"{len(above):,} of the {total:,} variables score{'s' * (len(above) == 1)} above the noise line"
    # The line is the best of a few shuffled columns, so among many columns of noise some pass it.
    by_chance = total / (SHUFFLED_COLUMNS + 1)
    if len(above) <= 2 * by_chance:
        return [f"Only {passing}, and chance alone can lift that many over it."]
    caution = f"; of that many columns of pure noise, about {by_chance:,.0f} would" if by_chance >= 2 else ""
    return [*sentences, f"In all, {passing}{caution}."]


def _on_noise(study: Study) -> list[str]:
    above, under = _ranked_variables(study)
    noise = measures.noise_variables(study.plain, study.loss) if under else []
    under, sentences = [name for name in under if name in noise], []
    if above and under and study.sigma >= study.current.network.least_reliable_sigma:
        sentences.append(f"{listed(under)} score{'s' * (len(under) == 1)} no higher than a shuffled column.")
    return [*sentences, "A large loss means that a variable shapes the map, not that it causes anything."]


def _on_groups(study: Study) -> list[str]:
    groups = study.clusters.get()
    if not groups.supported:
        return [gap_verdict(groups.gaps)]
    solid, borders = sum(groups.borders.values()), len(groups.borders)
    if borders and solid == borders:
        verdict = "and the rows have a gap at every border"
    elif solid:
        verdict = f"but the rows have a gap at only {solid} of the {borders} borders between them"
    else:
        verdict = "but no gap was confirmed at a border between them"
    return [
        gap_verdict(groups.gaps),
        f"The map is divided into {counted(groups.count, 'cluster')}, {verdict}.",
    ]


def _on_clusters(study: Study) -> list[str]:
    groups, sentences = study.clusters.get(), []
    if not groups.supported:
        sentences.append(
            f"Read the {counted(groups.count, 'cluster')} below as regions, not as natural groups."
        )
    if stability := results.known_stability(study):
        stays = float(stability.rows.mean())
        doubt = "" if stays >= _STABLE else ", so the division depends on the sample"
        sentences.append(
            f"On resampled maps, rows stay with their cluster {percent(stays)} of the time{doubt}."
        )
    column = study.class_column
    if column and study.som.table.roles[column] != "variable":
        classes = measures.classes(study.current, column).get()
        counts = class_counts(study, classes)[:, : classes.real]
        if classes.real > 1 and len(classes.names) - classes.real <= ("missing" in classes.names):
            own, overall = counts.max(axis=1).sum() / counts.sum(), counts.sum(axis=0).max() / counts.sum()
            sentences.append(
                f"{percent(own)} of the rows have the “{column}” that is commonest in their cluster, against "
                f"{percent(overall)} for the commonest overall. The map was not trained on that column."
            )
    return sentences


def _on_enhancement(study: Study) -> list[str]:
    sharp, names = results.enhancement(study), results.variable_names(study.som)
    focus = listed([names[index] for index in sharp.focus])
    caution = (
        "Enhancement sharpens any data, so trust a boundary only where the clusters have a solid border."
        if study.clusters.get().supported
        else "No gap was found in the rows, so its sharper boundaries are no evidence of groups."
    )
    return [f"The enhanced map was retrained with {focus} in focus.", caution]


def _on_rows(study: Study) -> list[str]:
    som = study.som

    def highest(values: Floats) -> str:
        rows = som.rows[np.argsort(-values, kind="stable")[:_NAMED]]
        if som.table.named("name"):
            return listed(som.table.row_names(rows))
        return f"rows {', '.join(map(str, rows[:-1] + 1))} and {rows[-1] + 1}"

    return [
        f"The map fits {highest(som.matches.errors)} worst.",
        f"The largest row losses are those of {highest(study.losses.rows)}.",
    ]
