import json
import os
import shutil
import signal
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import openpyxl
import pandas as pd
import pytest
from PIL import Image

import somlens
from somlens.cli import main
from somlens.figures.settings import FigureSettings
from somlens.study.study import SETTINGS
from somlens.tables.read_settings import ReadSettings
from tests.support import clustered

IRIS = somlens.example_path("iris")
QUICK = ["--formats", "svg", "--resamples", "2"]


def run(*words):
    return main([str(word) for word in words])


def imported_by(code, *words):
    """The top-level modules that a fresh process has after running the code, with no display."""
    script = f"import sys\n{code}\nprint(*{{name.partition('.')[0] for name in sys.modules}})"
    bare = {name: value for name, value in os.environ.items() if "DISPLAY" not in name and "QT_" not in name}
    done = subprocess.run([sys.executable, "-c", script, *words], capture_output=True, env=bare, check=True)
    return set(done.stdout.decode(errors="replace").splitlines()[-1].split())


@pytest.fixture(scope="module")
def analyzed(tmp_path_factory):
    out = tmp_path_factory.mktemp("analyzed") / "new" / "folder"
    code = "from somlens.cli import main\nassert main() == 0"
    return SimpleNamespace(out=out, modules=imported_by(code, "analyze", IRIS, "--out", out, "--cod"))


def test_analyze_writes_everything_without_qt(analyzed):
    assert not analyzed.modules & {"PySide6", "pyqtgraph"}
    for name, start in {"png": b"\x89PNG", "svg": b"<?xml", "pdf": b"%PDF"}.items():
        assert (analyzed.out / f"overview.{name}").read_bytes().startswith(start)
    som = somlens.train(somlens.read_table(IRIS))
    rows, units, variables = (
        pd.read_csv(analyzed.out / f"{name}.csv") for name in ("rows", "units", "variables")
    )
    assert rows["unit"].tolist() == som.best_units.tolist()
    assert rows["stability"].between(0, 1).all()
    assert units["cluster"].tolist() == somlens.cluster(som).units.tolist()
    np.testing.assert_allclose(variables["loss"], somlens.information_loss(som.data, som.weights).variables)
    summary = json.loads((analyzed.out / "summary.json").read_text(), parse_constant=pytest.fail)
    assert summary["shape"] == [11, 6]
    assert summary["enhancement"]["focus"] == [som.variable_names[at] for at in somlens.enhance(som).focus]


def test_help_and_the_window_start_without_the_heavy_libraries():
    code = """
import contextlib, types
from somlens.cli import main
with contextlib.suppress(SystemExit):
    main(["--help"])
opened = []
sys.modules["somlens.gui.app"] = types.SimpleNamespace(run=lambda path, block: opened.append(path))
assert main() == 0 and main([]) == 0 and [path and path.name for path in opened] == ["iris.csv", None]
"""
    assert not imported_by(code, IRIS) & {"numpy", "pandas", "scipy", "matplotlib", "PySide6"}


def test_the_api_imports_neither_qt_nor_matplotlib():
    code = "import somlens\n[getattr(somlens, name) for name in somlens.__all__]"
    assert not imported_by(code) & {"matplotlib", "PySide6", "pyqtgraph"}


def test_every_setting_has_a_flag(capsys):
    with pytest.raises(SystemExit):
        run("analyze", "--help")
    flags = {word.rstrip(",") for word in capsys.readouterr().out.split()}
    for kind in (ReadSettings, FigureSettings, *SETTINGS.values()):
        assert {f"--{name.replace('_', '-')}" for name in kind.options()} <= flags


def test_a_saved_study_is_retrained_only_by_a_flag_for_the_map(analyzed, tmp_path, monkeypatch):
    study = analyzed.out / "study.somlens"
    with monkeypatch.context() as patch:
        patch.setattr("somlens.study.updating.train_map", lambda *_: pytest.fail("retrained"))
        assert run("analyze", study, "--out", tmp_path, "--sigma", 2, "--seed", 0, *QUICK) == 0
    assert (tmp_path / "weights.csv").read_bytes() == (analyzed.out / "weights.csv").read_bytes()
    assert run("analyze", tmp_path / "study.somlens", "--out", tmp_path / "b", "--shape", "4x3", *QUICK) == 0
    summary = json.loads((tmp_path / "b" / "summary.json").read_text())
    assert (summary["shape"], summary["sigma"]) == ([4, 3], 2)


def test_a_study_can_be_written_out_beside_itself(analyzed, tmp_path):
    study = tmp_path / "study.somlens"
    shutil.copy(analyzed.out / "study.somlens", study)
    before = study.stat().st_mtime_ns
    assert run("analyze", study, "--out", tmp_path, "--formats", "png") == 0
    assert (tmp_path / "report.html").read_bytes() == (analyzed.out / "report.html").read_bytes()
    assert study.stat().st_mtime_ns == before


def test_a_cod_map_and_the_optional_files(analyzed, tmp_path):
    more = ["--xlsx", "--numbers", "--panels", "plane:petal_width_cm", "hits", "--formats", "png"]
    figure = ["--width", 127, "--dpi", 50, "--grey", "--resamples", 2]
    assert run("analyze", IRIS, "--out", tmp_path, "--map", analyzed.out / "map.cod", *more, *figure) == 0
    assert (tmp_path / "weights.csv").read_bytes() == (analyzed.out / "weights.csv").read_bytes()
    with Image.open(tmp_path / "figure.png") as picture:
        assert picture.width == 250
        assert np.ptp(np.array(picture.convert("RGB")), axis=2).max() < 30
    assert {"rows", "panel planes"} <= set(openpyxl.load_workbook(tmp_path / "results.xlsx").sheetnames)
    assert pd.read_csv(tmp_path / "numbers" / "joint-losses.csv").shape == (66, 7)
    assert "analyze study.somlens" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_apply_gives_the_training_rows_their_own_units(analyzed, tmp_path):
    pd.read_csv(IRIS).iloc[::-1, ::-1].to_csv(tmp_path / "new.csv", sep=";", decimal=",", index=False)
    assert (
        run("apply", analyzed.out / "study.somlens", tmp_path / "new.csv", "--out", tmp_path / "o.csv") == 0
    )
    units = pd.read_csv(analyzed.out / "rows.csv")["unit"].tolist()
    assert pd.read_csv(tmp_path / "o.csv")["unit"].tolist() == units[::-1]


def test_inspect_follows_the_flags(tmp_path, capsys):
    (tmp_path / "t.csv").write_text("a;b\n1,5;-999\n2,5;4\n3,5;6\n")
    assert run("inspect", tmp_path / "t.csv", "--missing", "-999", "--role", "a=passive") == 0
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert "a number passive 0 1.5 to 3.5, mean 2.5" in lines
    assert "b number variable 1 4 to 6, mean 5" in lines


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("analyse rows.csv", "no file or command"),
        ("rows.csv --sigma 2", "unrecognized"),
        ("inspect nothing.csv", "no file"),
        ("analyze rows.csv", "--out"),
        ("analyze nothing.csv --out o", "no file"),
        ("analyze . --out o", "folder"),
        ("analyze empty.csv --out o", "empty"),
        ("analyze words.csv --out o", "no numeric column"),
        ("analyze one.csv --out o", "only one row"),
        ("analyze rows.csv --out .", "would replace the input"),
        ("analyze rows.csv --out one.csv", "Cannot write"),
        ("analyze rows.csv --out one.csv/o", "Cannot write"),
        ("analyze rows.csv --out o --sigma 0", "above 0"),
        ("analyze rows.csv --out o --sigma nan", "above 0"),
        ("analyze rows.csv --out o --epsilon 1", "below 1"),
        ("analyze rows.csv --out o --epochs many", "whole number"),
        ("analyze rows.csv --out o --shape 5", "2 values"),
        ("analyze rows.csv --out o --lattice round", "hexagonal"),
        ("analyze rows.csv --out o --role species", "COLUMN=ROLE"),
        ("analyze rows.csv --out o --weight height=2", "no column “height”"),
        ("analyze rows.csv --out o --exclude 0", "from 1 to 150"),
        ("analyze rows.csv --out o --focus height", "no variable “height”"),
        ("analyze rows.csv --out o --labels height", "no column “height”"),
        ("analyze rows.csv --out o --panels pie", "no panel “pie”"),
        ("analyze rows.csv --out o --limits hits=2:1", "low end"),
        ("analyze rows.csv --out o --limits hits", "LOW:HIGH"),
        ("analyze rows.csv --out o --map one.csv", "SOM_PAK"),
        ("analyze rows.csv --out o --map one.csv --epochs 3", "--epochs is for training"),
        ("analyze study.somlens --out o --header 1", "saved study"),
        ("analyze study.somlens --out . --sigma 1", "would replace the input"),
        ("apply study.somlens rows.csv --out rows.csv", "would replace the input"),
        ("apply study.somlens rows.csv --out o.txt", ".csv or .xlsx"),
        ("apply study.somlens one.csv --out o.csv", "trained on"),
        ("apply rows.csv rows.csv --out o.csv", "study"),
    ],
)
def test_bad_input_gets_one_message_and_touches_nothing(line, words, analyzed, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    shutil.copy(IRIS, "rows.csv")
    shutil.copy(analyzed.out / "study.somlens", ".")
    for name, text in {"empty": "", "words": "a,b\nx,u\ny,v\nx,v\n", "one": "a,b\n1.5,2\n"}.items():
        (tmp_path / f"{name}.csv").write_text(text)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert main(line.split()) == 2
    (message,) = capsys.readouterr().err.splitlines()
    assert words in message
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_long_work_shows_a_bar_and_ctrl_c_ends_it_cleanly(tmp_path):
    pd.DataFrame(clustered(5_000, 5)).add_prefix("x").to_csv(tmp_path / "t.csv", index=False)
    words = [sys.executable, "-m", "somlens", "analyze", "t.csv", "--out", "o", "--epochs", "100000"]
    # A shell starts its background jobs with the signal ignored.
    restore = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    with subprocess.Popen(words, cwd=tmp_path, stderr=subprocess.PIPE, preexec_fn=restore) as process:
        shown = b""
        while b"Training" not in shown and (more := process.stderr.read1()):
            shown += more
        process.send_signal(signal.SIGINT)
        shown += process.stderr.read()
    assert process.returncode == 130
    assert shown.endswith(b"somlens: Interrupted.\n")
    assert b"% |" in shown
    assert b"Traceback" not in shown
    assert not (tmp_path / "o").exists()


def test_analyze_replaces_only_its_own_files_and_names_those_left_over(tmp_path, capsys):
    (tmp_path / "weights.csv").write_text("mine")
    assert run("analyze", IRIS, "--out", tmp_path, *QUICK) == 2
    assert "weights.csv" in capsys.readouterr().err
    assert (tmp_path / "weights.csv").read_text() == "mine"
    assert run("analyze", IRIS, "--out", tmp_path / "new", "--cod", *QUICK) == 0
    assert "earlier run" not in capsys.readouterr().out
    assert run("analyze", IRIS, "--out", tmp_path / "new", *QUICK) == 0
    assert "not brought up to date: “map.cod”" in capsys.readouterr().out
