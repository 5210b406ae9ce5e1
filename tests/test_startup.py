"""Getting as far as a window: the launch script, and what is said when no window can open."""

import os
import subprocess
import sys
from pathlib import Path
from types import ModuleType

import pytest

from somlens.gui import display

ROOT = Path(__file__).parents[1]
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="about Linux's displays and packages")


def refusal(**environment):
    """What `somlens` says, which must be one line and no abort."""
    displays = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM", "QT_DEBUG_PLUGINS", "XDG_SESSION_TYPE")
    kept = {name: value for name, value in os.environ.items() if name not in displays}
    ended = subprocess.run(
        [sys.executable, "-m", "somlens"], env=kept | environment, capture_output=True, text=True, timeout=120
    )
    assert ended.returncode in (1, 2), ended.stderr
    (line,) = ended.stderr.splitlines()
    assert line.startswith("somlens: ")
    return line


def test_with_no_display_the_command_line_is_suggested():
    line = refusal()
    assert "no display" in line
    assert "somlens analyze" in line


@pytest.mark.parametrize(
    "environment",
    [
        {"DISPLAY": "unix:4321"},
        {"WAYLAND_DISPLAY": "absent"},
        {"WAYLAND_DISPLAY": "absent", "QT_QPA_PLATFORM": "wayland"},
        {"QT_QPA_PLATFORM": "absent"},
    ],
)
def test_a_dead_display_is_not_blamed_on_a_library(environment, tmp_path):
    line = refusal(**environment, XDG_RUNTIME_DIR=str(tmp_path))
    assert "display cannot be reached" in line
    assert "apt-get" not in line


@pytest.mark.parametrize(
    ("library", "package"),
    [
        ("libglib-2.0.so.0", "libglib2.0-0"),  # needed to import any of Qt
        ("libEGL.so.1", "libegl1"),  # needed to import the widgets
        ("libxcb-cursor.so.0", "libxcb-cursor0"),  # needed only for a real window
    ],
)
def test_a_missing_library_is_named_with_its_package(library, package, tmp_path):
    (tmp_path / library).touch()  # found before the real one, and no more loadable than an absent one
    line = refusal(LD_LIBRARY_PATH=str(tmp_path), DISPLAY="unix:4321")
    assert library in line
    assert package in line.partition("apt-get install")[2].split()


def test_only_packages_that_are_missing_are_listed(monkeypatch):
    monkeypatch.setitem(display._LIBRARIES, "libabsent1", "libabsent.so.1")
    assert display.missing_packages() == ["libabsent1"]


def test_the_launch_script_needs_only_the_standard_library():
    code = "import runpy; runpy.run_path('run')['missing_system_packages']('')"
    subprocess.run([sys.executable, "-S", "-c", code], cwd=ROOT, check=True)


@pytest.fixture
def launcher(tmp_path, monkeypatch):
    """The launch script in an empty project, with the steps of its set-up noted instead of run."""
    script = ModuleType("launcher")
    script.__file__ = str(tmp_path / "run")
    exec((ROOT / "run").read_text(encoding="utf-8"), vars(script))
    (tmp_path / "pyproject.toml").write_text("first")
    script.steps = []

    def note(command, **_):
        script.steps.append("venv" if "venv" in command else command[-1])
        script.PROGRAMS.mkdir(parents=True, exist_ok=True)
        (script.PROGRAMS / "python").touch(0o755)

    monkeypatch.setattr(script, "missing_system_packages", lambda _: [])
    monkeypatch.setattr(subprocess, "check_call", note)
    return script


def test_set_up_is_redone_only_for_a_new_task_or_project_file(launcher, tmp_path):
    for task in ("", "", "test", "test", ""):
        launcher.set_up(task)
    assert launcher.steps == ["venv", ".", ".[test]"]
    (tmp_path / "pyproject.toml").write_text("second")
    launcher.set_up("test")
    assert launcher.steps[3:] == [".[test]"]


def test_a_new_python_gets_a_new_environment(launcher):
    launcher.set_up("")
    launcher.PYTHON = "python3.99"
    launcher.set_up("")
    assert launcher.steps == ["venv", ".", "venv", "."]


def test_a_failed_set_up_is_reported_and_tried_again(launcher, monkeypatch, capsys):
    def fail(command, **_):
        raise subprocess.CalledProcessError(1, command)

    launcher.set_up("")
    with monkeypatch.context() as patch:
        patch.setattr(subprocess, "check_call", fail)
        assert launcher.main(["test"]) == 1
    assert "set-up failed" in capsys.readouterr().err
    launcher.set_up("test")
    assert launcher.steps[-1] == ".[test]"


@pytest.mark.parametrize(("user", "first_word"), [(0, "env"), (1000, "sudo")])
def test_sudo_is_used_unless_root(launcher, monkeypatch, user, first_word):
    commands = []
    monkeypatch.setattr(os, "geteuid", lambda: user)
    monkeypatch.setattr(launcher.shutil, "which", str)
    monkeypatch.setattr(subprocess, "call", lambda command, **_: commands.append(command) or 0)
    launcher.apt_install(["libegl1"])
    assert (commands[-1][0], commands[-1][-1]) == (first_word, "libegl1")


def test_without_apt_the_packages_are_named(launcher, monkeypatch, capsys):
    monkeypatch.setenv("PATH", "")
    launcher.apt_install(["libegl1"])
    assert "libegl1" in capsys.readouterr().err
