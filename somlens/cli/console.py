"""What the commands share: opening their input, guarding their output, and telling the user."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from tqdm import tqdm

from somlens.base.errors import SomlensError
from somlens.base.progress import watched
from somlens.study import flags
from somlens.study.saved import is_study, load_study
from somlens.study.study import Study
from somlens.study.updating import as_trained
from somlens.tables.read import read_table
from somlens.tables.read_settings import ReadSettings

QUIET_HELP = "Show no progress bars and print only errors."


class Console:
    def __init__(self, quiet: bool = False) -> None:
        self._quiet = quiet

    def say(self, line: str) -> None:
        if not self._quiet:
            print(line, flush=True)

    def notes(self, notes: Iterable[str], doubts: tuple[str, ...] = ()) -> None:
        for note in notes:
            self.say(f"{'Check' if note in doubts else 'Note'}: {note}")

    @contextmanager
    def step(self, label: str) -> Iterator[None]:
        """Shows a bar if the work inside turns out to be long. A log file gets few updates."""
        terminal = sys.stderr is not None and sys.stderr.isatty()
        with (
            tqdm(
                desc=label,
                total=1.0,
                bar_format="{desc:<22}{percentage:3.0f}% |{bar:30}| {elapsed}",
                delay=0.5 if terminal else 2.0,
                mininterval=0.1 if terminal else 2.0,
                miniters=0,
                leave=False,
                disable=self._quiet or sys.stderr is None,
            ) as bar,
            watched(lambda _, done: _advance(bar, done)),
        ):
            yield


def _advance(bar: "tqdm[Any]", done: float) -> None:
    bar.update(max(0.0, min(done, 0.999) - bar.n))


def open_source(values: flags.Values, console: Console) -> Study:
    """FILE as a study: a table that is not yet trained on, or a saved study as its map was trained."""
    path, reading = values["file"], flags.read_settings(values, ReadSettings)
    with console.step("Reading"):
        if not is_study(path):
            return Study(read_table(path, **reading))
        if reading:
            given = flags.flag(next(iter(reading)))
            raise SomlensError(f"{given} is for reading a table, but {path} is a saved study.")
        study = load_study(path)
    if study.out_of_date:
        console.notes(["The study was changed after its map was trained. Those changes are left aside."])
    return as_trained(study)


def is_same_file(first: Path, second: Path) -> bool:
    try:
        return first.samefile(second)
    except OSError:
        return False


def check_targets(targets: list[Path], inputs: list[Path]) -> None:
    """Refuse now what would fail after the long work, or would destroy an input. Nothing is created."""
    try:
        for target in targets:
            if any(is_same_file(target, source) for source in inputs):
                raise SomlensError(f"Writing {target} would replace the input. Choose another --out.")
            if target.is_dir() or (target.exists() and not os.access(target, os.W_OK)):
                raise SomlensError(
                    f"Cannot write {target}: it is {'a folder' if target.is_dir() else 'read-only'}."
                )
        for folder in {target.parent for target in targets}:
            TemporaryFile(dir=next(each for each in (folder, *folder.parents) if each.exists())).close()
    except OSError as error:
        raise SomlensError(f"Cannot write into {targets[0].parent}: {error.strerror or error}.") from None
