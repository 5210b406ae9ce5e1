"""A whole study to a file and back."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import somlens
from somlens.base.progress import each, stage
from somlens.clusters.settings import ClusterSettings
from somlens.information.enhance_settings import EnhanceSettings
from somlens.information.settings import LossSettings
from somlens.maps.settings import MapSettings
from somlens.maps.som import Som
from somlens.study.analysis import Analysis
from somlens.study.measures import Enhanced
from somlens.study.saved.archive import opened_archive, write_archive
from somlens.study.saved.enhancements import enhanced_document, restore_enhanced
from somlens.study.saved.maps import map_document, map_in
from somlens.study.saved.record import Document, Record, integers
from somlens.study.saved.results import restore_results, results_document
from somlens.study.saved.settings import settings_document, settings_in, style_document, style_in
from somlens.study.saved.tables import cells_document, cells_in, table_document, table_in
from somlens.study.selection import Selection
from somlens.study.study import Study, Trained, warmed
from somlens.tables.table import Table


def save_study(study: Study, path: str | os.PathLike[str]) -> None:
    """Write the study with its results so far. A file that is there stays whole unless this succeeds."""
    with stage("Saving", end=0.3):
        document = _study_document(study)
    with stage("Saving", start=0.3):
        write_archive(document, Path(path).expanduser())


def load_study(path: str | os.PathLike[str]) -> Study:
    """The study as it was saved, ready to be drawn."""
    with stage("Opening"), opened_archive(Path(path).expanduser()) as archive:
        return _study_in(Record(archive.document(), archive))


def _study_document(study: Study) -> Document:
    tables, enhanced, soms = [study.table], [], []
    if study.trained:
        with stage(end=0.1):
            each(warmed, [study.plain, study.current])
        tables = list(dict.fromkeys([study.table, study.plain.som.table]))
        enhanced = [it for it in dict.fromkeys([study.adopted, study.enhanced.peek()]) if it]
        soms = [study.plain.som, *(it.analysis.som for it in enhanced)]
    rows = len(tables[-1].frame)
    frames = {id(table.frame): table.frame for table in tables}
    with stage(start=0.1):
        cells = each(cells_document, frames.values())
    return {
        "saved_by": f"somlens {somlens.__version__}",
        "cells": cells,
        "tables": [table_document(table, list(frames).index(id(table.frame))) for table in tables],
        "training": settings_document(study.training),
        "loss": settings_document(study.loss),
        "enhancing": settings_document(study.enhancing),
        "clustering": settings_document(study.clustering),
        "style": style_document(study.style),
        "map": study.trained and _trained_document(study.trained, len(tables) - 1, study.clustering),
        "enhanced": [enhanced_document(it, study.clustering) for it in enhanced],
        "adopted": enhanced.index(study.adopted) if study.adopted in enhanced else None,
        "selection": _selection_document(study.selection, rows, soms),
        "selections": [_selection_document(it, rows, soms) for it in study.selections],
        "layout": dict(study.layout),
    }


def _study_in(record: Record) -> Study:
    with stage(end=0.4):
        frames = each(cells_in, record.records("cells"))
    tables = [table_in(it, frames) for it in record.records("tables")]
    if not tables:
        record.refuse("tables", "is empty")
    study = Study(
        tables[0],
        training=settings_in(record.record("training"), MapSettings),
        loss=settings_in(record.record("loss"), LossSettings),
        enhancing=settings_in(record.record("enhancing"), EnhanceSettings),
        clustering=settings_in(record.record("clustering"), ClusterSettings),
        style=style_in(record.record("style")),
        layout=record.value("layout", dict),
    )
    if not any(study.style.labels in table.columns for table in tables):
        study = study.with_settings(labels=None)
    soms = []
    if "map" in record:
        with stage(start=0.4, end=0.9):
            trained = _trained_in(record.record("map"), tables, study.clustering)
        enhanced = [
            restore_enhanced(it, trained.analysis, study.clustering) for it in record.records("enhanced")
        ]
        study = replace(study, trained=trained, adopted=_adopted_in(record, enhanced))
        soms = [study.plain.som, *(it.analysis.som for it in enhanced)]
        with stage(start=0.9):
            each(warmed, [study.plain, study.current])
    rows = len((study.som.table if study.trained else study.table).frame)
    return replace(
        study,
        selection=_selection_in(record.record("selection"), rows, soms),
        selections=tuple(_selection_in(it, rows, soms) for it in record.records("selections")),
    )


def _trained_document(trained: Trained, table: int, clustering: ClusterSettings) -> Document:
    return {
        "table": table,
        "asked": settings_document(trained.asked),
        **map_document(trained.analysis.som),
        "results": results_document(trained.analysis, clustering),
    }


def _trained_in(record: Record, tables: Sequence[Table], clustering: ClusterSettings) -> Trained:
    analysis = Analysis(map_in(record, tables[record.integer("table", 0, len(tables) - 1)]))
    restore_results(record.record("results"), analysis, clustering)
    return Trained(analysis, settings_in(record.record("asked"), MapSettings))


def _adopted_in(record: Record, enhanced: Sequence[Enhanced]) -> Enhanced | None:
    return enhanced[record.integer("adopted", 0, len(enhanced) - 1)] if "adopted" in record else None


def _selection_document(selection: Selection, rows: int, soms: Sequence[Som]) -> Document:
    """Units mean nothing without their map, so one made on a map that has gone keeps only its rows."""
    kept = selection.rows[selection.rows < rows]  # it may have been made on a longer reading of the table
    document = {"name": selection.name, "rows": integers(kept), "map": None, "units": None}
    for index, som in enumerate(soms):
        if selection.som and selection.som.weights is som.weights:
            return {**document, "map": index, "units": integers(selection.units)}
    return document


def _selection_in(record: Record, rows: int, soms: Sequence[Som]) -> Selection:
    selection = Selection(record.integers("rows", (None,), 0, rows - 1), name=record.value("name", str))
    if "map" not in record:
        return selection
    som = soms[record.integer("map", 0, len(soms) - 1)]
    return replace(selection, units=record.integers("units", (None,), 0, som.lattice.size - 1), som=som)
