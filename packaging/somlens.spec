"""The PyInstaller recipe for the stand-alone app. `./run bundle` builds it into dist/."""

import re
import runpy
import shutil
import sys
from pathlib import Path

from PyInstaller.building.api import COLLECT, EXE, PYZ
from PyInstaller.building.build_main import Analysis
from PyInstaller.building.osx import BUNDLE
from PyInstaller.config import CONF
from PyInstaller.utils.hooks import collect_data_files, collect_submodules

import somlens

HERE = Path(CONF["specpath"])
ROOT, WORK = HERE.parent, Path(CONF["workpath"])
MACOS, WINDOWS = sys.platform == "darwin", sys.platform == "win32"
# Qt plug-ins that the window does not use. The virtual keyboard is not offered under the LGPL.
UNUSED = re.compile(r"virtualkeyboard|qpdf|eglfs|evdev|tuiotouch|qvnc|linuxfb", re.IGNORECASE)


def icon() -> str:
    """A PNG, from which PyInstaller makes the formats of Windows and macOS."""
    from PySide6.QtGui import QImageReader

    reader, path = QImageReader(str(ROOT / "somlens/gui/icon.svg")), str(WORK / "somlens.png")
    reader.setScaledSize(reader.size() * 16)
    if not reader.read().save(path):
        raise SystemExit(f"The icon could not be drawn: {reader.errorString()}")
    return path


analysis = Analysis(
    [str(HERE / "start.py")],
    pathex=[str(ROOT)],
    # The commands and the API are imported by name, and matplotlib loads a back end by the file's suffix.
    hiddenimports=collect_submodules("somlens"),
    hooksconfig={"matplotlib": {"backends": ["Agg", "PDF", "SVG"]}},
    datas=collect_data_files("somlens"),
    # readline is under the GPL. The rest are the developers' tools, which libraries import if they can.
    excludes=["readline", "tkinter", "hypothesis", "mypy", "openpyxl", "pytest", "rich", "setuptools"],
)
analysis.binaries = [entry for entry in analysis.binaries if not UNUSED.search(entry[0])]
analysis.datas = [entry for entry in analysis.datas if not UNUSED.search(entry[0])]

notices = WORK / "licences"
runpy.run_path(str(HERE / "notices.py"))["gather"](
    notices, [source for _, source, _ in (*analysis.pure, *analysis.binaries)]
)

archive, picture = PYZ(analysis.pure), icon()
common = {"exclude_binaries": True, "icon": picture if WINDOWS else None}
# macOS hands over a double-clicked file as an event, which argv_emulation turns into an argument.
window = {"console": not (MACOS or WINDOWS), "argv_emulation": MACOS}
programs = [EXE(archive, analysis.scripts, name="somlens", **window, **common)]
if WINDOWS:  # there, a program with a window cannot print
    programs.insert(0, EXE(archive, analysis.scripts, name="somlens-cli", console=True, **common))
folder = COLLECT(*programs, analysis.binaries, analysis.datas, name="somlens")
shutil.copytree(notices, Path(folder.name, "licences"))

if MACOS:
    study = {
        "CFBundleTypeName": "somlens study",
        "CFBundleTypeExtensions": ["somlens"],
        "CFBundleTypeRole": "Editor",
    }
    BUNDLE(
        folder,
        [(f"licences/{p.relative_to(notices)}", str(p), "DATA") for p in notices.rglob("*") if p.is_file()],
        name="somlens.app",
        icon=picture,
        version=somlens.__version__,
        info_plist={"CFBundleDocumentTypes": [study], "NSHighResolutionCapable": True},
    )
elif not WINDOWS:
    shutil.copytree(ROOT / "resources/desktop", Path(folder.name, "desktop"))
