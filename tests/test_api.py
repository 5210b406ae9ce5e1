import sys
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from minisom import MiniSom

import somlens
from tests.support import example


@pytest.fixture(scope="module")
def som():
    return somlens.train(example("iris"), shape=(5, 4))


@pytest.fixture(scope="module")
def study(som):
    return somlens.analyze(som, resamples=2)


def test_a_map_is_wrapped_and_only_a_new_setting_for_it_retrains(som, study):
    assert somlens.analyze(study, sigma=2.0, palette="grey").som is som
    assert not study.out_of_date
    expected = somlens.train(som.table, shape=(3, 3), epochs=20, radius=1)
    np.testing.assert_array_equal(
        somlens.analyze(study, shape=(3, 3), epochs=20).som.weights, expected.weights
    )


def test_the_enhanced_map_can_be_adopted_changed_and_left(som, study):
    sharp = somlens.analyze(study, enhanced=True)
    np.testing.assert_array_equal(sharp.som.weights, somlens.enhance(som).som.weights)
    changed = somlens.analyze(sharp, focus=["sepal_width_cm"], steps=3)
    expected = somlens.enhance(som, focus="sepal_width_cm", steps=3).som
    assert somlens.results(changed)["rows"]["unit"].tolist() == expected.best_units.tolist()
    assert somlens.analyze(changed, enhanced=False).som is som


def test_a_study_reopens_to_the_same_tables(study, tmp_path):
    sharp = somlens.analyze(study, enhanced=True, clusters=3)
    somlens.save_study(sharp, tmp_path / "s.somlens")
    for name, frame in somlens.results(tmp_path / "s.somlens").items():
        pd.testing.assert_frame_equal(frame, somlens.results(sharp)[name])


@pytest.mark.parametrize("scaling", ["zscore", "range", "none"])
def test_a_cod_map_is_described_with_the_scaling_that_it_has(tmp_path, scaling):
    som = somlens.train(example("iris"), shape=(5, 4), scaling=scaling)
    somlens.write_cod(som, tmp_path / "m.cod")
    tables = somlens.results(somlens.read_cod(tmp_path / "m.cod", somlens.example_path("iris"), scaling))
    assert tables["rows"]["unit"].tolist() == som.best_units.tolist()
    assert set(tables["variables"]["scaling"]) == {scaling}


def test_rows_are_placed_from_a_frame_or_a_file(som):
    for rows in (som.table.frame, somlens.example_path("iris")):
        assert somlens.place(som, rows).frame["unit"].tolist() == som.best_units.tolist()


def test_any_panel_draws_on_the_users_axes(study):
    for key in (key for keys in somlens.panel_keys(study).values() for key in keys):
        ax = Figure().subplots()
        assert somlens.draw(study, key, ax=ax) is ax
        assert ax.texts, key


def test_a_figure_has_the_panels_that_were_chosen(study, tmp_path):
    somlens.save_figure(study, tmp_path / "f.svg", panels=["hits", "plane:petal_width_cm"], letters=True)
    svg = (tmp_path / "f.svg").read_text(encoding="utf-8")
    assert "(a) Hits" in svg
    assert "(b) petal_width_cm" in svg
    assert "U-matrix" not in svg


def test_view_hands_each_kind_of_source_to_the_window(som, monkeypatch):
    monkeypatch.setitem(sys.modules, "somlens.gui.app", SimpleNamespace(run=lambda source, block: source))
    assert somlens.view(som).som is som
    assert somlens.view(som.table).table is som.table
    assert somlens.view("a.csv").name == "a.csv"
    assert somlens.view() is None
    theirs = MiniSom(4, 3, 4, random_seed=0)
    theirs.train(som.data, 200)
    shown = somlens.view(theirs, som.data).som
    assert shown.quantization_error == pytest.approx(theirs.quantization_error(som.data))


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda som: somlens.enhance(som.data), "somlens.train"),
        (lambda som: somlens.enhance(som, alfa=2), "no setting"),
        (lambda som: somlens.cluster(som, clusters=1), "at least 2"),
        (lambda som: somlens.analyze(som, colour="red"), "no setting"),
        (lambda som: somlens.analyze(som, focus="height"), "no variable"),
        (lambda som: somlens.analyze("nothing.somlens"), "no file"),
        (lambda som: somlens.analyze(object()), "real numbers"),
        (lambda som: somlens.results(MiniSom(2, 2, 4)), "from_minisom"),
        (lambda som: somlens.view(MiniSom(2, 2, 4)), "data"),
        (lambda som: somlens.view(som, som.data), "MiniSom"),
        (lambda som: somlens.draw(som, "pie"), "no panel"),
        (lambda som: somlens.draw(som, ax=Figure()), "Axes"),
        (lambda som: somlens.save_figure(som, "f.gif"), "must end in"),
        (lambda som: somlens.save_figure(som, "f.png", tab="home"), "no tab"),
        (lambda som: somlens.save_report(som, "nowhere/r.html"), "Cannot write"),
    ],
)
def test_bad_input_raises_our_error(som, call, words, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(somlens.SomlensError, match=words):
        call(som)
    assert not list(tmp_path.iterdir())
