"""The open study, and the only way to change it. Every widget shows `study` and listens to `changed`."""

import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Signal

from somlens.base.errors import SomlensError
from somlens.base.words import listed
from somlens.gui.history import History
from somlens.gui.jobs import Jobs
from somlens.maps.som import Som
from somlens.panels import pages
from somlens.study import measures
from somlens.study.analysis import Analysis
from somlens.study.selection import Selection
from somlens.study.study import Study, Trained, train_map, warmed

_FORMING_SECONDS = 0.08  # between pictures of a map in training
_MAP_JOBS = ("train", "adopt", "drop")


class Session(QObject):
    changed = Signal()
    opened = Signal()  # another study has taken the place of the last
    forming = Signal(object, object)  # a page and its panels, while a map trains
    said = Signal(str)  # for the status bar

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.jobs = Jobs(self)
        self.paused = False  # after Cancel, no work starts by itself until the user acts
        self._history: History | None = None
        self._saved_version: object = None

    @property
    def study(self) -> Study | None:
        return self._history.study if self._history else None

    @property
    def mapped(self) -> Study | None:
        """The study, if it has a map."""
        return self.study if self.study and self.study.trained else None

    @property
    def version(self) -> object:
        return self._history.version if self._history else None

    @property
    def unsaved(self) -> bool:
        return self.version is not self._saved_version

    @property
    def can_undo(self) -> bool:
        return bool(self._history and self._history.can_undo)

    @property
    def can_redo(self) -> bool:
        return bool(self._history and self._history.can_redo)

    def begin(self, study: Study | None, *, unsaved: bool = False) -> None:
        self.jobs.cancel(*_MAP_JOBS)
        self._history = History(study) if study else None
        self._saved_version = object() if unsaved else self.version
        self.opened.emit()
        self.resume()

    def mark_saved(self, version: object) -> None:
        self._saved_version = version
        self.changed.emit()

    def change(self, how: Callable[[Study], Study], merge: str = "") -> None:
        """A change of the selection alone is neither a step to undo nor unsaved work."""
        if not self._history:
            return
        old = self._history.study
        try:
            new = how(old)
        except SomlensError as error:
            self.jobs.failed.emit(error)
            new = old
        if vars(new) | {"selection": None} == vars(old) | {"selection": None}:
            self._history.amend(new)
        else:
            self._history.push(new, merge)
        self.resume()

    def set(self, **settings: Any) -> None:
        self.change(lambda study: study.with_settings(**settings), merge=",".join(settings))

    def select(self, selection: Selection) -> None:
        self.change(lambda study: replace(study, selection=selection))

    def set_columns(self, names: Iterable[str], **changes: Any) -> None:
        self.change(lambda study: replace(study, table=study.table.with_columns(names, **changes)))

    def undo(self) -> None:
        self._travel(History.undo)

    def redo(self) -> None:
        self._travel(History.redo)

    def _travel(self, move: Callable[[History], None]) -> None:
        if self._history:
            self.jobs.cancel(*_MAP_JOBS, "read")
            move(self._history)
            self.resume()

    def cancel(self) -> None:
        self.paused = True
        self.jobs.cancel_all()
        self.changed.emit()

    def resume(self) -> None:
        self.paused = False
        self.changed.emit()

    def train(self) -> None:
        if (study := self.study) is None:
            return
        next_picture = time.monotonic() + _FORMING_SECONDS

        def show(som: Som, _done: float) -> None:
            nonlocal next_picture
            if (start := time.monotonic()) >= next_picture:
                page = pages.forming_page(Analysis(som), study)
                panels = [slot.panel() for slot in page.slots.values()]
                self.jobs.post(partial(self.forming.emit, page, panels))
                next_picture = start + max(_FORMING_SECONDS, 10 * (time.monotonic() - start))

        def failed(error: Exception) -> None:
            self.changed.emit()
            self.jobs.failed.emit(error)

        self.jobs.cancel(*_MAP_JOBS)
        self.jobs.submit(
            "train", partial(train_map, study.table, study.training, show), self.take_map, failed=failed
        )
        self.resume()

    def take_map(self, trained: Trained) -> None:
        assert self._history
        study = self._history.study
        if study.table.frame is trained.analysis.som.table.frame:
            # The first map comes by itself, so there is nothing to undo or to save yet.
            (self._history.push if study.trained else self._history.amend)(study.with_map(trained))
        self.resume()

    def retrain_without(self, names: list[str]) -> None:
        """They become passive, so they are still drawn."""
        self.set_columns(names, role="passive")
        self.train()
        self.said.emit(f"No longer trained on: {listed(names)}. Undo brings them back.")

    def retrain_without_noise(self) -> None:
        if (study := self.mapped) is None:
            return

        def drop(names: list[str]) -> None:
            if not names:
                self.said.emit("No variable stays under the noise line when σ is raised.")
            elif len(names) == len(study.plain.som.prepared.variables):
                self.jobs.failed.emit(
                    SomlensError("Every variable is under the noise line, so none would be left.")
                )
            else:
                self.retrain_without(names)

        self.jobs.submit("drop", partial(measures.noise_variables, study.plain, study.loss), drop)

    def adopt_enhanced(self) -> None:
        """Make the enhanced map the current one."""
        if (study := self.mapped) is None:
            return

        def work() -> measures.Enhanced:
            enhanced = study.enhanced.get()
            warmed(enhanced.analysis)
            return enhanced

        def adopt(enhanced: measures.Enhanced) -> None:
            self.change(lambda now: now.adopting(enhanced) if now.trained is study.trained else now)

        self.jobs.submit("adopt", work, adopt, interrupt=True)

    def restore_plain(self) -> None:
        self.jobs.cancel("adopt")
        self.change(lambda study: study.adopting(None))
