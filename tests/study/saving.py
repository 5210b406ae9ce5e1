"""A small study with everything in it, its numbers as plain values, and ways to tamper with its file."""

import io
import json
from dataclasses import asdict, replace
from zipfile import ZipFile

import numpy as np
import pandas as pd

from somlens.maps.settings import MapSettings
from somlens.study import measures, quality
from somlens.study.selection import Selection
from somlens.study.study import SETTINGS, Study, train_map, warmed
from somlens.tables.read import read_bytes
from somlens.tables.read_settings import ReadSettings
from tests.support import DATA, clustered

VERSION_1 = DATA / "studies" / "version-1.somlens"


def full_study():
    data = clustered(40, 3, missing=0.1).round(2)
    frame = pd.DataFrame(
        {
            "name": ["=A1+1", "Ærø", "東京", *(f"site {row}" for row in range(3, 40))],
            "x": data[:, 0],
            "mass (g)": np.exp(data[:, 1]).round(3),
            "σ": np.nan_to_num(data[:, 2], nan=-999),
            "wet": np.where(data[:, 0] > 0, "yes", "no"),
            "soil": np.resize(["clay", "sand", "peat", "clay", ""], 40),
            "same": 1.5,
        }
    )
    frame.iloc[5, 1:] = [np.nan, np.nan, np.nan, "", "", np.nan]
    table = read_bytes(frame.to_csv(index=False).encode(), "sites.csv", ReadSettings(missing=("-999",)))
    table = table.with_columns("soil", role="variable", weight=0.5).with_columns("x", scaling="range")
    table = table.with_columns("mass (g)", transform="log10").excluding([7])
    asked = MapSettings(shape=(4, 3), seed=3)
    study = Study(table, asked).with_map(train_map(table, asked))
    study = study.with_settings(epsilon=0.9, algorithm="kmeans", clusters=3, resamples=2, count=2, steps=3)
    adopted = study.enhanced.get()
    warmed(adopted.analysis)
    study = study.adopting(adopted).with_settings(alpha=3, focus=["x"], labels="soil", palette="grey", seed=4)
    study.enhanced.get()
    for analysis in (study.plain, study.current):
        measures.stability(analysis, study.clustering).get()
    measures.noise(study.plain).get()
    quality.size_sweep(study.plain).get()
    return replace(
        study,
        table=table.with_columns("σ", role="passive").excluding([9]),
        style=replace(study.style, limits=(("plane:x", -1.0, 2.5),)),
        selection=Selection.of_units(study.som, np.array([0, 4])),
        selections=(
            replace(Selection.of_units(study.plain.som, np.array([11])), name="corner"),
            Selection(np.array([1, 2]), name="北"),
        ),
        layout={"tab": "Clusters", "sizes": [300, 900]},
    )


def plain_values(value):
    """As JSON holds it, with None for NaN."""
    text = json.dumps(value, default=lambda array: array.tolist())
    return json.loads(text, parse_constant=lambda _: None)


def contents(study):
    """What a study holds, taken without starting any slow work."""
    soms = {"plain": study.plain.som, "current": study.som}
    enhanced = {"adopted": study.adopted, "pending": study.enhanced.peek()}
    found = {group: asdict(getattr(study, group)) for group in SETTINGS}
    found |= {"table": _table(study.table), "trained_on": _table(study.som.table), "layout": study.layout}
    found |= {"asked": asdict(study.trained.asked), "out_of_date": study.out_of_date}
    found |= {"plain": _analysis(study, study.plain), "losses": study.losses.joint}
    found |= {name: _enhanced(study, each) for name, each in enhanced.items() if each}
    found["selections"] = [
        [it.name, it.rows, it.units, [name for name, som in soms.items() if som is it.som]]
        for it in (study.selection, *study.selections)
    ]
    return plain_values(found)


def _table(table):
    return {
        "cells": {name: cells.tolist() for name, cells in table.frame.items()},
        "types": [str(kind) for kind in table.frame.dtypes],
        "columns": {name: asdict(column) for name, column in table.columns.items()},
        "about": [table.source, table.notes, table.doubts, table.sheets, sorted(table.excluded)],
        "reading": [asdict(table.reading), asdict(table.detected)],
    }


def _enhanced(study, enhanced):
    result, scores = enhanced.result, enhanced.result.scores
    return {
        "settings": asdict(result.settings),
        "steps": [result.focus, result.free_energy],
        "ranking": [
            scores.alpha,
            scores.sigma,
            scores.enhanced,
            scores.order,
            scores.relative,
            scores.suggested,
        ],
        "map": _analysis(study, enhanced.analysis),
    }


def _analysis(study, analysis):
    som, network = analysis.som, analysis.network
    found = {
        "about": [som.shape, som.lattice.kind, som.variable_names, som.notes],
        "settings": som.settings and asdict(som.settings),
        "weights": [som.weights, som.original_weights, som.emphasis],
        "rows": [som.rows, som.data, som.best_units, som.matches.errors, som.topographic_error],
        "sigmas": [network.default_sigma, network.least_reliable_sigma],
        "importance": measures.variable_order(analysis, "importance").peek(),
        "curves": [quality.training_curve(analysis).peek(), quality.size_sweep(analysis).peek()],
    }
    if noise := measures.noise(analysis).peek():
        found["noise"] = noise.line(1.0, 0.9)
    if clusters := measures.clusters(analysis, study.clustering).peek():
        gaps, each = measures.gaps(analysis).peek(), clusters.candidates
        found["clusters"] = [clusters.units, clusters.rows, list(clusters.borders.items())]
        found["gaps"] = [gaps.supported, gaps.p_value, gaps.rows_tested, gaps.two_camps]
        found["candidates"] = [each.algorithm, each.ks, each.units, each.suggested, each.linkage, each.leaves]
        found["indices"] = [each.davies_bouldin, each.silhouette]
    if stability := measures.stability(analysis, study.clustering).peek():
        found["stability"] = [stability.rows, stability.units]
    return found


class Parts:
    """A file's document and members, to be changed and written again with correct checksums."""

    def __init__(self, path=VERSION_1):
        with ZipFile(path) as archive:
            self.members = {name: archive.read(name) for name in archive.namelist()}
        self.document = json.loads(self.members["study.json"])

    def array(self, name):
        return np.load(io.BytesIO(self.members[name]))

    def put(self, name, array):
        np.save(stream := io.BytesIO(), array)
        self.members[name] = stream.getvalue()

    def write(self, path, compressed=()):
        with ZipFile(path, "w") as archive:
            for name, content in (self.members | {"study.json": json.dumps(self.document)}).items():
                archive.writestr(name, content, 8 if name in compressed else 0)
        return path
