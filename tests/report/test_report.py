import json
import shlex
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest

import somlens
from somlens.cli import main
from somlens.information.loss import InformationLoss
from somlens.report.command import command
from somlens.study.study import SETTINGS
from somlens.tables.read import read_bytes
from somlens.tables.read_settings import ReadSettings
from tests.support import clustered, example

AWKWARD = ["<b>mass</b>", "-log p", "it's a=b", "$HOME", "größe"]


class Report(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text, self.command = [], "", ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data
        if self.tags and self.tags[-1][0] == "pre":
            self.command += data


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """A study with something changed at every step, from a file with awkward names."""
    folder = tmp_path_factory.mktemp("private")
    frame = pd.DataFrame(np.exp(clustered(120, 5) / 4), columns=AWKWARD)
    frame.iloc[5, 3] = -999
    frame["kind"], frame["site"] = ["a", "b", "c"] * 40, ["north", "south"] * 60
    frame["year"] = 2000 + np.arange(120) % 7
    frame.to_csv(folder / "my data.csv", index=False)
    table = somlens.read_table(folder / "my data.csv", missing=["-999"], separator=",", header=1)
    table = table.with_columns(["kind", "year"], role="variable").with_columns("größe", role="passive")
    table = table.with_columns("-log p", transform="log10").with_columns(
        "it's a=b", scaling="zscore", weight=1 / 3
    )
    settings = {"shape": (5, 4), "lattice": "rectangular", "scaling": "range", "start": "random", "seed": 7}
    settings |= {"sigma": 0.1 + 0.2, "reading": "share", "focus": AWKWARD[:2], "algorithm": "kmeans"}
    study = somlens.analyze(table.excluding([0, 1, 2, 77]), enhanced=True, resamples=3, hits=True, **settings)
    study = replace(study, style=replace(study.style, limits=(("plane:it's a=b", -1e-5, 3.0),)))
    # None of this reached the map, so none of it may reach the report.
    pending = replace(study, table=study.table.excluding([9])).with_settings(seed=8, alpha=3)
    somlens.save_report(pending, folder / "report.html")
    return folder, study, Report(folder / "report.html")


def test_the_reports_command_gives_the_same_numbers_and_the_same_report(made, monkeypatch):
    folder, study, report = made
    monkeypatch.chdir(folder)
    program, *words = shlex.split(report.command.replace("\\\n", ""))
    assert (program, words[1]) == ("somlens", "my data.csv")
    assert main(words) == 0
    out = folder / words[words.index("--out") + 1]
    somlens.save_tables(somlens.results(study), "expected")
    for expected in (folder / "expected").iterdir():
        assert (out / expected.name).read_bytes() == expected.read_bytes()
    assert json.loads((out / "summary.json").read_text()) == somlens.summary(study)
    assert (out / "report.html").read_bytes() == (folder / "report.html").read_bytes()


def test_the_page_stands_alone_and_keeps_names_as_text(made):
    folder, _, report = made
    sources = [attributes["src"] for _, attributes in report.tags if "src" in attributes]
    assert len(sources) >= 4
    assert all(source.startswith("data:image/png;base64,iVBOR") for source in sources)
    assert not {"script", "link"} & {tag for tag, _ in report.tags}
    assert "“<b>mass</b>”" in report.text
    assert folder.name not in report.text


def test_the_methods_have_every_setting_and_the_sources(made):
    text = made[2].text
    for kind in (ReadSettings, *SETTINGS.values()):
        assert all(option.label in text for option in kind.options().values())
    for words in (
        "Kamimura",
        "MiniSom",
        "reconstruction",
        "log10",
        "One-hot",
        "excluded 4 rows",
        "seed was 7",
    ):
        assert words in text


def test_what_flags_cannot_say_is_taken_from_the_saved_study():
    table = example("iris")
    som = somlens.train(table, shape=(4, 3))
    pasted = read_bytes(somlens.example_path("iris").read_bytes(), "pasted cells", ReadSettings())
    foreign = somlens.from_minisom(som.to_minisom(), som.data)
    assert command(somlens.analyze(som)).file == "iris.csv"
    for source in (table.frame, pasted, foreign, somlens.enhance(som).som):
        assert command(somlens.analyze(source)).text == "somlens analyze study.somlens --out reproduced"


@pytest.mark.parametrize("data", [[[1.0], [2.0]], [[0.0, 1.0], [0.0, 1.0], [5.0, 2.0]]])
def test_the_smallest_tables_get_a_report(data, tmp_path):
    somlens.save_report(somlens.analyze(data, resamples=2), tmp_path / "r.html")
    text = Report(tmp_path / "r.html").text
    assert "too few rows" in text
    assert "nan" not in text.split()


def test_a_wide_table_computes_only_the_joint_maps_that_are_shown(tmp_path, monkeypatch):
    asked, original = set(), InformationLoss.joint_plane

    def noting(loss, variable, reading="raw"):
        asked.add(variable)
        return original(loss, variable, reading)

    monkeypatch.setattr(InformationLoss, "joint_plane", noting)
    study = somlens.analyze(clustered(40, 60), shape=(3, 3), resamples=2)
    somlens.save_report(study, tmp_path / "r.html")
    assert 0 < len(asked) <= 16

    numbers, names = somlens.panel_numbers(study), study.som.variable_names
    assert len(numbers) < 40
    np.testing.assert_array_equal(numbers["planes"][names], study.som.original_weights)
    np.testing.assert_array_equal(numbers["maps"]["u-matrix"], study.som.u_matrix)
    loss = somlens.information_loss(study.som.data, study.som.weights)
    np.testing.assert_allclose(
        numbers["joint-losses"][names].T, loss.joint - loss.variables[:, None], atol=1e-9
    )
