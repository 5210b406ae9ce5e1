import json
import shutil
from dataclasses import fields, replace
from threading import Event
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest

import somlens
from somlens import SomlensError
from somlens.base.progress import Cancelled, watched
from somlens.maps.engine import Engine
from somlens.maps.interchange import from_minisom
from somlens.maps.settings import MapSettings
from somlens.study import measures
from somlens.study.saved import is_study, load_study, save_study
from somlens.study.saved.settings import KEYS
from somlens.study.selection import Selection
from somlens.study.study import SETTINGS, Study, Trained, train_map
from somlens.tables.read import as_table
from somlens.tables.table import Column, Table
from tests.study.saving import VERSION_1, Parts, contents, full_study
from tests.support import clustered, example


@pytest.fixture(scope="module")
def study():
    return full_study()


@pytest.fixture
def path(tmp_path):
    return tmp_path / "saved.somlens"


def reopened(study, path):
    save_study(study, path)
    return load_study(path)


def assert_holds(found, expected, place="study"):
    """A later release may add keys, and another processor may round differently."""
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert_holds(found[key], value, f"{place}.{key}")
    elif isinstance(expected, list):
        for index, pair in enumerate(zip(found, expected, strict=True)):
            assert_holds(*pair, f"{place}[{index}]")
    else:
        assert found == (pytest.approx(expected, rel=1e-7) if isinstance(expected, float) else expected), (
            place
        )


def test_a_study_reopens_to_exactly_the_same_numbers(study, path):
    back = reopened(study, path)
    assert contents(back) == contents(study)
    assert back.table.frame is back.som.table.frame
    assert back.som.cloud is back.plain.som.cloud


def test_the_version_1_file_opens_whole_and_stays_whole_when_saved_again(path):
    """Never write this file or its numbers again: they stand for the files that users have."""
    expected = json.loads(VERSION_1.with_suffix(".json").read_text(encoding="utf-8"))
    study = load_study(VERSION_1)
    assert_holds(contents(study), expected)
    assert_holds(contents(reopened(study, path)), expected)


def test_opening_neither_trains_nor_searches_again(monkeypatch):
    def forbidden(*_):
        raise AssertionError

    monkeypatch.setattr(Engine, "__init__", forbidden)
    monkeypatch.setattr("somlens.maps.som.match", forbidden)
    monkeypatch.setattr("somlens.information.width.sigma_for", forbidden)
    study = load_study(VERSION_1)
    assert study.sigma > 0
    assert study.som.hits.sum() == len(study.som.rows)
    assert measures.ranking(study.plain, study.enhancing.alpha).peek()


def test_work_goes_on_from_a_reopened_study_as_from_the_first(study, path):
    first, second = (it.with_settings(clusters=4, alpha=1.5) for it in (study, reopened(study, path)))
    assert np.array_equal(first.clusters.get().rows, second.clusters.get().rows)
    assert np.array_equal(first.enhanced.get().result.som.weights, second.enhanced.get().result.som.weights)


def test_every_setting_and_every_part_of_a_study_has_a_place_in_the_file():
    assert set(SETTINGS.values()) <= KEYS.keys()
    for kind, keys in KEYS.items():
        assert {it.name for it in fields(kind)} - {"limits", "unit", "yes_no"} == set(keys)
    saved = {*SETTINGS, "table", "trained", "adopted", "selection", "selections", "layout"}
    assert {it.name for it in fields(Study)} == saved


def test_a_setting_that_an_older_file_lacks_gets_its_default(path):
    parts = Parts()
    del parts.document["style"]["palette"]
    assert load_study(parts.write(path)).style.palette == "default"


def test_a_study_with_no_map_keeps_any_text(path):
    odd = ["", None, "a\0b", "a\0c", "line\nbreak", "nan", "😀", "x" * 100_000]
    texts = pd.array([*odd, *(f"row {row % 30_000}" for row in range(50_000))], dtype="str")
    frame = pd.DataFrame({"text": texts, "../a.npy": np.arange(len(texts)) / 7, "again": texts[::-1]})
    study = Study(Table(frame, dict.fromkeys(frame, Column("passive"))), selection=Selection(np.array([3])))
    back = reopened(study, path)
    assert back.trained is None
    assert back.selection.rows.tolist() == [3]
    pd.testing.assert_frame_equal(back.table.frame, frame, check_exact=True)


def test_a_fresh_map_is_not_out_of_date_and_has_only_what_was_computed(path):
    table = example("votes")
    study = Study(table).with_map(train_map(table, MapSettings()))
    back = reopened(study, path)
    assert contents(back) == contents(study)
    assert back.table is back.som.table
    assert not back.out_of_date
    assert back.clusters.peek() is back.enhanced.peek() is None


def test_a_table_that_was_read_again_is_saved_beside_the_maps_own(study, path):
    table = replace(study.table, frame=study.table.frame.assign(x=0.5))
    back = reopened(replace(study, table=table), path)
    assert back.table.frame.equals(table.frame)
    assert back.som.table.frame.equals(study.som.table.frame)


def test_a_map_from_elsewhere_is_saved(path):
    data = clustered(30, 60)
    som = from_minisom(somlens.train(data, scaling="none").to_minisom(), data)
    study = Study(som.table).with_map(Trained.ready(som, MapSettings()))
    assert contents(reopened(study, path)) == contents(study)


def test_a_selection_on_a_map_that_has_gone_keeps_its_rows(study, path):
    back = reopened(study.with_map(train_map(study.table, study.training)), path)
    assert back.selections[0].rows.tolist() == study.selections[0].rows.tolist()
    assert back.selections[0].som is None


def test_choices_left_over_from_another_table_do_not_spoil_the_file(study, path):
    table = as_table(clustered(2, 3))
    back = reopened(replace(study, table=table, trained=None, adopted=None), path)
    assert back.selections[1].rows.tolist() == [1]
    assert back.style.labels is None


@pytest.mark.parametrize("algorithm", ["ward", "kmeans"])
@pytest.mark.parametrize(
    ("data", "settings"),
    [
        ([[0.0], [1.0]], {}),
        ([[0.0, 1.0], [1.0, np.nan], [0.0, 1.0]], {"shape": (1, 2), "final_radius": 900}),
        (clustered(30, 2) * 1e140, {"scaling": "none"}),
        (clustered(30, 2) * 1e-140, {"scaling": "none", "lattice": "rectangular"}),
    ],
)
def test_the_results_of_odd_maps_are_not_taken_for_damage(data, settings, algorithm, path):
    table = as_table(data)
    study = Study(table).with_map(train_map(table, MapSettings(**settings)))
    study = study.with_settings(algorithm=algorithm, resamples=2)
    measures.stability(study.plain, study.clustering).get()
    measures.noise(study.plain).get()
    study.enhanced.get()
    assert contents(reopened(study, path)) == contents(study)


def test_the_file_is_plain_data_without_paths_and_the_same_each_time(tmp_path, path):
    (tmp_path / "table.csv").write_text("a,b\n1,2\n3,5\n4,4\n")
    table = somlens.read_table(tmp_path / "table.csv")
    study = Study(table).with_map(train_map(table, MapSettings()))
    save_study(study, path)
    save_study(load_study(path), tmp_path / "again")
    assert path.read_bytes() == (tmp_path / "again").read_bytes()
    assert tmp_path.name.encode() not in path.read_bytes()
    with ZipFile(path) as archive, np.load(path, allow_pickle=False) as arrays:
        weights = json.loads(archive.read("study.json"))["map"]["weights"]
        assert np.array_equal(arrays[weights], study.som.weights)


def test_a_study_is_known_by_its_name_or_its_start(tmp_path):
    shutil.copy(VERSION_1, tmp_path / "renamed.csv")
    (tmp_path / "table.csv").write_text("a,b\n")
    assert is_study(tmp_path / "renamed.csv")
    assert is_study(tmp_path / "absent.SOMLENS")
    assert not any(map(is_study, [tmp_path / "table.csv", tmp_path / "absent.csv", tmp_path]))


def test_a_layout_that_json_cannot_hold_is_refused(study, path):
    with pytest.raises(SomlensError, match="cannot be saved"):
        save_study(replace(study, layout={"state": b"bytes"}), path)
    assert not path.exists()


def test_progress_only_rises(study, path):
    for work, label in [(lambda: save_study(study, path), "Saving"), (lambda: load_study(path), "Opening")]:
        heard = []
        with watched(lambda *said, heard=heard: heard.append(said)):
            work()
        labels, fractions = zip(*heard, strict=True)
        assert set(labels) == {label}
        assert (np.diff(fractions) > -1e-9).all()
        assert fractions[-1] > 0.9


def test_cancelling_leaves_the_old_file_and_no_other(study, path):
    shutil.copy(VERSION_1, path)
    for work in (lambda: save_study(study, path), lambda: load_study(path)):
        stop = Event()
        with pytest.raises(Cancelled), watched(lambda _, done, stop=stop: done > 0.6 and stop.set(), stop):
            work()
    assert path.read_bytes() == VERSION_1.read_bytes()
    assert list(path.parent.iterdir()) == [path]
