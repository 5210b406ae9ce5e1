"""The report: one HTML page that needs no other file."""

import math
from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from somlens import __version__
from somlens.base.files import replacing
from somlens.base.progress import each, stage
from somlens.figures.gallery import Gallery, View
from somlens.figures.settings import FigureSettings
from somlens.panels.text import number
from somlens.report import methods
from somlens.report.command import command
from somlens.study import findings, measures, quality, results
from somlens.study.study import Study
from somlens.study.updating import as_trained

_MOST_LISTED_VARIABLES = 20
_MOST_PASSIVE_PLANES = 12
_MAPS_A_LINE = 4


@dataclass(frozen=True)
class _Figure:
    png: str  # in base64
    share: float  # of the page's width
    guide: dict[str, str]  # panels' titles, and how to read them
    note: str


def save_report(study: Study, path: str | Path, gallery: Gallery | None = None) -> str:
    """Returns a note for the user, or nothing. A `gallery` of this study saves drawing its figures again."""
    study = as_trained(study)
    gallery = gallery or Gallery(study)
    with replacing(path) as file:
        with stage("Writing the report", end=0.3):
            measures.stability(study.current, study.clustering).get()
        with stage("Writing the report", 0.3, 0.95):
            views = _views(study)
            figures = dict(zip(views, each(lambda view: _figure(gallery, view), views.values()), strict=True))
        with stage("Writing the report", start=0.95):
            file.write(_html(study, figures).encode(errors="replace"))
    return next((figure.note for figure in figures.values() if figure.note), "")


def _views(study: Study) -> dict[str, View]:
    views: dict[str, View] = {"overview": "overview", "enhance": "enhance"}
    views["clusters"] = (
        "clusters",
        "cluster-u-matrix",
        "stability",
        "silhouette",
        "davies-bouldin",
        "dendrogram",
    )
    views["profiles"] = ("profiles",)
    views["quality"] = ("hits", "error-map", "worst-rows")
    # The overview's labels already show one column.
    passive = [name for name in study.table.named("passive", "class") if name != study.label_column]
    if passive:
        views["passive"] = tuple(f"plane:{name}" for name in passive[:_MOST_PASSIVE_PLANES])
    return views


def _figure(gallery: Gallery, view: View) -> _Figure:
    page = gallery.page(view)
    # A few maps alone would be blown up to the page's width.
    only_maps = not any(slot.width for slot in page.slots.values())
    share = min(1.0, len(page.slots) / _MAPS_A_LINE) if only_maps else 1.0
    rendered = gallery.render(view, "png", FigureSettings(width=share * FigureSettings.width))
    panels = [gallery.panel(stack[0]) for stack in page.sections[0].stacks]
    titles: dict[str, list[str]] = {}
    for panel in panels:
        titles.setdefault(panel.help.partition(" Click ")[0], []).append(panel.title)
    guide = {", ".join(alike): text for text, alike in titles.items()}
    return _Figure(b64encode(rendered.content).decode(), share, guide, rendered.note)


def _in_column(value: float, column: "pd.Series[float]") -> str:
    """With the decimals that give the column's largest value three digits, so that the points line up."""
    largest = column.abs().max()
    text = f"{value:z.{2 - math.floor(math.log10(largest))}f}" if 1e-5 < largest < 100 else f"{value:.2e}"
    return text.replace("-", "−")


def _html(study: Study, figures: dict[str, _Figure]) -> str:
    environment = Environment(
        loader=PackageLoader(__package__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "number": number,
        "in_column": _in_column,
        "count": "{:,}".format,
        "percent": findings.percent,
    }
    som, variables = study.som, results.variables_table(study).sort_values("rank")
    return environment.get_template("page.html").render(
        version=__version__,
        som=som,
        enhanced=study.adopted is not None,
        headlines=findings.headlines(study),
        findings=findings.by_topic(study),
        figures=figures,
        quality=quality.summary(som),
        variable_count=len(variables),
        variables=variables.head(_MOST_LISTED_VARIABLES),
        clusters=_clusters(study),
        classes=_classes(study),
        notes=[(note, note in som.table.doubts) for note in (*som.table.notes, *som.notes)],
        methods=methods.paragraphs(study),
        settings=methods.settings(study),
        references=methods.REFERENCES,
        command=command(study),
    )


def _classes(study: Study) -> dict[str, Any] | None:
    if not study.class_column:
        return None
    classes = measures.classes(study.current, study.class_column).get()
    counts = findings.class_counts(study, classes).tolist()
    return {"column": study.class_column, "names": classes.names, "counts": counts}


def _clusters(study: Study) -> Sequence[dict[str, Any]]:
    groups = study.clusters.get()
    profiles = measures.profiles(study.current, study.clustering).get()
    stability = measures.stability(study.current, study.clustering).get()
    sizes = np.bincount(groups.rows, minlength=groups.count)
    stays = np.bincount(groups.rows, stability.rows, groups.count) / np.maximum(sizes, 1)
    return [
        {
            "number": cluster,
            "rows": size,
            "share": size / len(groups.rows),
            "stability": stays[cluster],
            "apart": findings.what_sets_apart(profiles, cluster),
        }
        for cluster, size in enumerate(sizes.tolist())
    ]
