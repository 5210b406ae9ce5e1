"""The examples in the manual run as they are printed, with a stand-in for the window."""

import re
import shlex
import shutil
import sys
from argparse import ArgumentParser
from pathlib import Path
from types import SimpleNamespace

import matplotlib
import pytest

import somlens
from somlens.cli import analyze, main

DOCS = Path(__file__).parents[1] / "docs"


def page(name):
    return (DOCS / name).read_text(encoding="utf-8")


def blocks(name, language):
    found = re.findall(rf"^```{language}\n(.*?)^```", page(name), re.MULTILINE | re.DOTALL)
    assert found
    return found


@pytest.fixture(autouse=True)
def _readers_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, "somlens.gui.app", SimpleNamespace(run=lambda source, block: None))
    shutil.copy(somlens.example_path("penguins"), ".")


def test_the_python_examples():
    matplotlib.use("agg")
    names = {}
    for block in blocks("python.md", "python"):
        exec(block, names)
    names["plt"].close("all")


def test_the_shell_examples():
    for line in "".join(blocks("command-line.md", "sh")).replace("\\\n", "").splitlines():
        program, *words = shlex.split(line, comments=True)
        assert (program, main(words)) == ("somlens", 0), line


def test_every_name_and_flag_is_in_the_manual():
    assert [name for name in somlens.__all__ if not re.search(rf"[.`]{name}\b", page("python.md"))] == []
    parser = ArgumentParser()
    analyze.add_arguments(parser)
    flags = set(re.findall(r"(?<![\w-])--(?!no-)[a-z-]+", parser.format_usage()))
    assert flags - set(re.findall(r"--[a-z-]+", page("command-line.md"))) == set()


@pytest.mark.parametrize("name", ["../README.md", "tutorial.md"])
def test_the_other_python_examples(name):
    for block in blocks(name, "python"):
        exec(block, {})


def test_the_example_panel_counts_the_missing_cells():
    names = {}
    exec(blocks("architecture.md", "python")[0], names)
    study = somlens.analyze(somlens.example_path("votes"))
    assert names["missing_cells"](study.current, names["Look"]()).values.sum() == 392 - 16


@pytest.mark.parametrize(
    "path", [DOCS.parent / "README.md", *sorted(DOCS.glob("*.md"))], ids=lambda path: path.name
)
def test_links_lead_somewhere(path):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", path.read_text(encoding="utf-8")):
        linked = path.parent / (target or path.name)
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]
