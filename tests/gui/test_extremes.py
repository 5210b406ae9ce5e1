"""Extreme but legitimate tables, through every tab and out as figures."""

import numpy as np
import pandas as pd
import pytest

from somlens.figures.gallery import Gallery
from somlens.figures.settings import FigureSettings
from somlens.panels import pages
from somlens.panels.marks import Lines, Shapes, Text
from somlens.study.study import Study
from somlens.tables.read import as_table
from tests.support import clustered


def with_outlier():
    data = clustered(80, 3)
    data[0, 0] = 1e12
    return data


def mostly_missing():
    data = clustered(200, 6)
    return np.where(np.random.default_rng(0).random(data.shape) < 0.9, np.nan, data)


def many_classes():
    frame = pd.DataFrame(clustered(10_000, 2), columns=["x", "y"]).assign(
        kind=[f"k{n // 2}" for n in range(10_000)]
    )
    return as_table(frame).with_columns("kind", role="class")


def long_names():
    frame = pd.DataFrame(clustered(30, 2), columns=["x" * 5000, "y " * 3000])
    return frame.assign(name=[f"{n}" + "n" * 5000 for n in range(30)])


TABLES = {
    "two rows": (lambda: [[1.0, 5.0], [2.0, 3.0]], {}),
    "one variable": (lambda: clustered(50, 1), {}),
    "more variables than rows": (lambda: clustered(5, 40), {}),
    "all rows but one equal": (lambda: np.vstack([np.ones((40, 3)), [[2, 3, 4]]]), {}),
    "90% missing": (mostly_missing, {}),
    "huge, unscaled": (lambda: clustered(60, 3) * 1e150, {"scaling": "none"}),
    "tiny, unscaled": (lambda: clustered(60, 3) * 1e-150, {"scaling": "none"}),
    "huge and tiny": (lambda: clustered(60, 2) * [1e150, 1e-150], {}),
    "one huge outlier": (with_outlier, {}),
    "one huge outlier, unscaled": (with_outlier, {"scaling": "none"}),
    "5,000 classes": (many_classes, {"shape": (6, 5), "resamples": 2}),
    "very long names": (long_names, {}),
    "two units": (lambda: clustered(30, 2), {"shape": (1, 2)}),
}
EXPLAINED_GAPS = ("hits", "error-map")  # their captions say that grey units are empty


@pytest.mark.parametrize("name", TABLES)
def test_every_tab_is_sound(launch, name):
    table, settings = TABLES[name]
    app = launch(Study(as_table(table())).with_settings(**{"resamples": 3, **settings}))
    for tab in pages.PAGES:
        app.menu(tab.title()).settle().menu("Select all" if tab != "overview" else "Hit counts").settle()
        for key, card in app.board.cards.items():
            assert "could not be computed" not in card.panel.help
            assert (
                card.panel.values is None or key in EXPLAINED_GAPS or np.isfinite(card.panel.values).all()
            ), key
            for mark in [*card.frame.marks, *card.frame.furniture]:
                assert not isinstance(mark, Shapes) or np.isfinite(mark.polygons).all(), key
                assert not isinstance(mark, Lines) or np.isfinite(mark.paths).all(), key
                assert not isinstance(mark, Text) or not {"nan", "inf"} & set(mark.text.split()), key
    assert (
        b"U-matrix"
        in Gallery(app.study).render(("u-matrix", "labels", "profiles"), "svg", FigureSettings()).content
    )


def test_all_rows_equal_gets_a_message(launch):
    assert "constant" in launch(Study(as_table(np.ones((20, 3))))).answer()
