"""What was done, in words that can go into a paper. Numbers in brackets point into `REFERENCES`."""

from typing import Any

import numpy as np

from somlens import __version__
from somlens.base.words import counted, listed
from somlens.clusters.valleys import LEVEL
from somlens.information.noise import SHUFFLED_COLUMNS
from somlens.study import flags, results
from somlens.study.study import SETTINGS, Study

REFERENCES = (
    (
        "Vettigli, G. (2018). MiniSom: minimalistic and NumPy-based implementation of the Self "
        "Organizing Map.",
        "https://github.com/JustGlowing/minisom",
    ),
    ("Kamimura, R. (2009). Feature discovery by information loss. Journal of Computers 4(10), 943–953.", ""),
    (
        "Kamimura, R. (2011). Selective information enhancement learning for creating interpretable "
        "representations in competitive learning. Neural Networks 24, 387–405.",
        "https://doi.org/10.1016/j.neunet.2010.12.009",
    ),
)
_SCALINGS = {"zscore": "scaled to z-scores", "range": "scaled to the range 0 to 1", "none": "left unscaled"}
_READINGS = {
    "net": "net of the part that all elements of a kind share",
    "share": "as shares of their sum",
    "raw": "raw, in nats",
}


def paragraphs(study: Study) -> list[str]:
    """`study` must be as it was trained."""
    parts = [[_data(study), _training(study)], [_losses(study), _enhancing(study)], [_clustering(study)]]
    return [" ".join(sentences) for sentences in parts]


def settings(study: Study) -> dict[str, list[tuple[str, str]]]:
    """Every setting's label and value, by group. An automatic one shows what was chosen."""
    table, used, sharp = study.table, study.plain.som.settings, results.enhancement(study)
    chosen: dict[str, Any] = {"sigma": study.sigma, "count": len(sharp.focus), "steps": sharp.steps}
    chosen |= {"clusters": study.clusters.get().count, "labels": study.label_column}
    chosen |= vars(table.detected) | (vars(used) if used else {})
    groups = {
        "Reading": table.reading,
        **{flags.TITLES[name].capitalize(): getattr(study, name) for name in SETTINGS},
    }
    if table.detected == type(table.detected)():
        del groups["Reading"]
    if used is None:
        del groups["Map"]

    def shown(name: str, value: Any) -> str:
        if value is None and chosen.get(name) is not None:
            return f"{_text(name, chosen[name])} (auto)"
        return _text(name, value)

    return {
        title: [(option.label, shown(name, getattr(group, name))) for name, option in group.options().items()]
        for title, group in groups.items()
    }


def _text(name: str, value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, tuple):
        return (" × " if name == "shape" else ", ").join(map(str, value)) or "none"
    if isinstance(value, str) and len(value) == 1:
        return f"“{value}”"
    return f"{value:.6g}" if isinstance(value, float) else "none" if value is None else str(value)


def _data(study: Study) -> str:
    som, table = study.plain.som, study.table
    names = results.variable_names(som)
    used = "all" if len(som.rows) == len(table.frame) else f"{len(som.rows):,} of the"
    text = (
        f"The analysis used somlens {__version__} on {used} {len(table.frame):,} rows of "
        f"“{table.source}” and {counted(len(names), 'variable')}, {_SCALINGS[study.training.scaling]}."
    )
    uses: dict[str, list[str]] = {}
    for name in names:
        column = table.columns[name]
        changes = {
            "One-hot coded, with the categories weighing as one variable": not table.is_numeric(name),
            f"Transformed by {column.transform} before scaling": column.transform != "none",
            f"Instead {_SCALINGS[column.scaling or 'none']}": column.scaling
            not in (None, study.training.scaling),
            f"Given a weight of {column.weight:g}": column.weight != 1,
        }
        for change in filter(changes.get, changes):
            uses.setdefault(change, []).append(name)
    text += "".join(f" {change}: {listed(columns, 30)}." for change, columns in uses.items())
    if table.excluded:
        text += f" The analyst excluded {counted(len(table.excluded), 'row')}."
    if missing := sum(int(np.isnan(som.data[:, span.start]).sum()) for span in som.prepared.spans):
        text += f" Missing cells ({missing:,}) were left out of distances and means."
    return text


def _training(study: Study) -> str:
    som = study.plain.som
    text = f"A {som.lattice.kind} self-organizing map of {som.shape[0]} × {som.shape[1]} units"
    if (used := som.settings) is None:
        return f"{text} was trained elsewhere and imported."
    start = "the first two principal components" if used.start == "pca" else "random rows"
    rate = f", and the first learning rate was {used.learning_rate:g}" if used.method == "online" else ""
    text += (
        f" was trained through MiniSom [1] by the {used.method} algorithm for {used.epochs:,} epochs, "
        f"starting from {start}, with a Gaussian neighbourhood whose radius went from {used.radius:g} to "
        f"{used.final_radius:g}. The seed was {used.seed}{rate}."
    )
    return text + (" It had been enhanced before this analysis began." if np.ndim(som.emphasis) else "")


def _losses(study: Study) -> str:
    rule = "" if study.loss.sigma else ", where the information is a tenth of the entropy of the hit counts,"
    text = (
        f"Information losses [2] were computed at σ = {study.sigma:.4g}{rule} and "
        f"ε = {study.loss.epsilon:g}, and are drawn {_READINGS[study.loss.reading]}."
    )
    if study.adopted is None:
        text += (
            f" The noise line is the highest loss among {SHUFFLED_COLUMNS} shuffled copies of variables, "
            "each scored on a map trained with it."
        )
    return text


def _enhancing(study: Study) -> str:
    sharp, names = results.enhancement(study), results.variable_names(study.som)
    chooser = "the analyst" if sharp.settings.focus else "enhanced information"
    return (
        "Selective information enhancement [3], in somlens's own reconstruction of its equations, retrained "
        f"the map for {counted(sharp.steps, 'step')} at α = {sharp.settings.alpha:g}, with "
        f"{listed([names[index] for index in sharp.focus], 30)} in focus, as chosen by {chooser}. "
        f"Losses, clusters and quality are those of the {'enhanced' if study.adopted else 'plain'} map."
    )


def _clustering(study: Study) -> str:
    groups, asked = study.clusters.get(), study.clustering
    chooser = "as set by the analyst" if asked.clusters else "as suggested by the silhouette and the gaps"
    if asked.clusters not in (None, groups.count):
        chooser = "the most that the map allows"
    algorithm = "Ward's method" if asked.algorithm == "ward" else "k-means"
    return (
        f"The units, weighted by their hits, were divided by {algorithm} into "
        f"{counted(groups.count, 'cluster')}, {chooser}. Whether separate groups exist was tested at the "
        f"{LEVEL:.0%} level on {groups.gaps.rows_tested:,} rows, without the map: a gap was sought in one "
        f"half of them and counted in the other. Stability is the share of {asked.resamples} maps, trained "
        "on rows drawn with replacement, on which a row stays with its cluster."
    )
