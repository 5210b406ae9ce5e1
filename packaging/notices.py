"""Gathers the licences of what the stand-alone app holds."""

import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterator
from importlib.metadata import distributions
from pathlib import Path

_ROOT = Path(__file__).parents[1]
_NOTICE = re.compile(r"licen[cs]e|copying|notice|\.spdx$", re.IGNORECASE)


def gather(folder: Path, bundled: list[str]) -> None:
    """`bundled` holds the paths that the app's files were taken from."""
    sources = {Path(source).resolve() for source in bundled}
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(_ROOT / "resources/licences", folder)
    for name in ("LICENSE", "NOTICES.md", "somlens/examples/CREDITS.md"):
        shutil.copy(_ROOT / name, folder)
    for source, name in (*_of_python(), *_of_libraries(sources), *_of_system(sources)):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, folder / name)


def _of_python() -> Iterator[tuple[Path, str]]:
    for place in (sysconfig.get_path("stdlib"), sys.base_prefix):
        if (licence := Path(place, "LICENSE.txt")).exists():
            yield licence, f"Python-{sysconfig.get_python_version()}/LICENSE.txt"


def _of_libraries(sources: set[Path]) -> Iterator[tuple[Path, str]]:
    for library in distributions():
        files = {file: Path(str(file.locate())).resolve() for file in library.files or ()}
        if library.name == "somlens" or sources.isdisjoint(files.values()):
            continue
        for file, path in files.items():
            # The metadata names the licence, even of a library that ships no text of it.
            is_notice = _NOTICE.search(file.name) or file.name in ("METADATA", "PKG-INFO")
            if is_notice and path.suffix not in (".py", ".pyc"):
                yield path, f"{library.name}-{library.version}/{'/'.join(file.parts[1:])}"


def _of_system(sources: set[Path]) -> Iterator[tuple[Path, str]]:
    """Shared libraries of the building machine. Only Debian's and Ubuntu's can be traced."""
    # Without /usr, since dpkg knows some of them under /lib.
    patterns = [
        f"*{str(path).removeprefix('/usr')}"
        for path in sources
        if path.is_relative_to("/usr/lib") and ".so" in path.suffixes
    ]
    if patterns and shutil.which("dpkg-query"):
        owners = subprocess.run(["dpkg-query", "--search", *patterns], stdout=subprocess.PIPE, text=True)
        for package in {line.partition(":")[0] for line in owners.stdout.splitlines()}:
            if (notice := Path("/usr/share/doc", package, "copyright")).exists():
                yield notice, f"system/{package}.txt"
        # Those files point here for the full texts.
        for text in Path("/usr/share/common-licenses").iterdir():
            yield text, f"system/common-licenses/{text.name}"
