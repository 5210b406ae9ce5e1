"""Opening, saving and closing studies, without ever losing unsaved work."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from somlens.base.errors import SomlensError
from somlens.examples import example_path
from somlens.gui.dialogs import ask, ask_path, preferences
from somlens.gui.exports import stem
from somlens.gui.opener import Opener, Source
from somlens.gui.recovery import Recovery, abandoned
from somlens.gui.session import Session
from somlens.study.saved import SUFFIX, is_study, load_study, save_study
from somlens.study.study import Study, Trained
from somlens.tables.read import SUFFIXES

_MOST_RECENT = 8


def recent_files() -> list[Path]:
    return [Path(each) for each in preferences().value("recent", [], list)]  # type: ignore[attr-defined]


class Documents(QObject):
    recent_changed = Signal()

    def __init__(
        self, window: QWidget, session: Session, opener: Opener, layout: Callable[[], Mapping[str, Any]]
    ) -> None:
        super().__init__(window)
        self._window, self._session, self._opener, self._layout = window, session, opener, layout
        self.recovery = Recovery(session)
        self.path: Path | None = None  # where the study is saved
        self._generation = 0
        session.opened.connect(self._forget_path)
        opener.opened.connect(lambda source: self._remember(source.path))

    def _forget_path(self) -> None:
        self.path = None
        self._generation += 1

    def _remember(self, path: Path | None) -> None:
        if path and path.parent != example_path("").parent:
            paths = dict.fromkeys(map(str, [path.resolve(), *recent_files()]))
            preferences().setValue("recent", list(paths)[:_MOST_RECENT])
            self.recent_changed.emit()

    def unless_unsaved(self, then: Callable[[], object]) -> None:
        if self._session.study and self._session.unsaved:
            answers: dict[str, Callable[[], object]] = {"Save": partial(self.save, then), "Don't save": then}
            ask(
                self._window, f"Save the changes to the study of {self._session.study.table.source}?", answers
            )
        else:
            then()

    def choose(self) -> None:
        ask_path(
            self._window, "Open a table or a study", {"Tables and studies": [*SUFFIXES, SUFFIX]}, self.open
        )

    def open(self, path: Path) -> None:
        if path.suffix.lower() == ".cod":
            self.import_map(path)
        elif is_study(path):
            self.unless_unsaved(partial(self._load, path))
        else:
            self.unless_unsaved(partial(self._opener.open, Source.of(path)))

    def paste(self) -> None:
        if text := QGuiApplication.clipboard().text():
            self.unless_unsaved(
                partial(self._opener.open, Source("pasted cells", partial(text.encode, errors="replace")))
            )
        else:
            self._session.jobs.failed.emit(
                SomlensError("Copy some cells in a spreadsheet first, with their header.")
            )

    def close(self) -> None:
        self.unless_unsaved(partial(self._session.begin, None))

    def _load(self, path: Path) -> None:
        def done(study: Study) -> None:
            self._session.begin(study)
            self.path = path
            self._remember(path)
            self._session.changed.emit()

        self._session.jobs.submit("read", partial(load_study, path), done, interrupt=True)

    def offer_recovery(self) -> None:
        def recover(study: Study) -> None:
            assert copy
            self._session.begin(study, unsaved=True)
            self.recovery.adopt(copy)

        if copy := abandoned():
            load = partial(
                self._session.jobs.submit, "read", partial(load_study, copy), recover, interrupt=True
            )
            answers = {
                "Recover": partial(self.unless_unsaved, load),
                "Discard": partial(copy.unlink, missing_ok=True),
            }
            ask(self._window, "somlens stopped with unsaved work. Recover it?", answers)

    def save(self, then: Callable[[], object] = tuple) -> None:
        if self.path:
            self._save(self.path, then)
        else:
            self.save_as(then)

    def save_as(self, then: Callable[[], object] = tuple) -> None:
        if study := self._session.study:
            name = self.path.stem if self.path else stem(study)
            ask_path(
                self._window, "Save the study", {"Study": [SUFFIX]}, lambda path: self._save(path, then), name
            )

    def _save(self, path: Path, then: Callable[[], object]) -> None:
        study, version, generation = self._session.study, self._session.version, self._generation

        def done(_: None) -> None:
            self._remember(path)
            self._session.said.emit(f"Saved {path.name}")
            if generation == self._generation:
                self.path = path
                self._session.mark_saved(version)
                self.unless_unsaved(then) if then is not tuple else None

        if study:
            self._session.jobs.submit(
                "save", partial(save_study, replace(study, layout=self._layout()), path), done
            )

    def choose_map(self) -> None:
        ask_path(self._window, "Open a map for this table", {"SOM_PAK map": [".cod"]}, self.import_map)

    def import_map(self, path: Path) -> None:
        """A .cod file holds no scaling, so the one chosen in the window is used."""
        study = self._session.study

        def work() -> Trained:
            from somlens.maps.interchange import read_cod

            if study is None:
                raise SomlensError("A .cod file holds a map but no rows. Open its table first.")
            return Trained.ready(read_cod(path, study.table, study.training.scaling), study.training)

        self._session.jobs.submit("train", work, self._session.take_map, interrupt=True)
