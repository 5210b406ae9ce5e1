"""From a file, an example or the clipboard to the session's study."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from somlens.base.errors import SomlensError
from somlens.gui.session import Session
from somlens.study.study import Study
from somlens.tables.read import file_bytes, preview_lines, read_bytes, sheet_names
from somlens.tables.read_settings import ReadSettings
from somlens.tables.table import Table


@dataclass(frozen=True)
class Source:
    name: str
    content: Callable[[], bytes]
    path: Path | None = None

    @classmethod
    def of(cls, path: Path) -> "Source":
        return cls(path.name, partial(file_bytes, path), path)


@dataclass(frozen=True)
class Attempt:
    """One reading of a source. Without a table, `problem` says why."""

    source: Source
    settings: ReadSettings
    lines: list[str]
    sheets: tuple[str, ...]
    table: Table | None = None
    problem: str = ""


def _attempt(source: Source, settings: ReadSettings) -> Attempt:
    raw = source.content()
    try:
        table = read_bytes(raw, source.name, settings)
    except SomlensError as error:
        lines, sheets = preview_lines(raw, source.name, settings), sheet_names(raw, source.name)
        if not lines and not sheets and settings == ReadSettings():
            raise  # there is nothing to show, and no setting would help
        return Attempt(source, settings, lines, sheets, problem=str(error))
    return Attempt(source, settings, preview_lines(raw, source.name, table.detected), table.sheets, table)


class Opener(QObject):
    changed = Signal()
    needs_user = Signal()  # the import view should be shown
    opened = Signal(object)  # the Source of a new study

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self.last: Attempt | None = None  # the reading that gave the open study its table, if one did
        self.failed: Attempt | None = None  # one that waits for the user. The open study is untouched
        self._train_next = False
        session.opened.connect(self._forget)

    def _forget(self) -> None:
        self.last = self.failed = None

    def open(self, source: Source) -> None:
        self._read(source, ReadSettings())

    def reread(self, **overrides: object) -> None:
        attempt, study = self.failed or self.last, self._session.study
        if attempt:
            settings = attempt.settings if self.failed or not study else study.table.reading
            try:
                self._read(attempt.source, replace(settings, **overrides))  # type: ignore[arg-type]
            except SomlensError as error:
                self._session.jobs.failed.emit(error)

    def train_when_read(self) -> None:
        """A setting that was typed just before must be in the table that is trained on."""
        self._train_next = self._session.jobs.has("read")
        if not self._train_next:
            self._session.train()

    def give_up(self) -> None:
        self.failed = None
        self.changed.emit()

    def _read(self, source: Source, settings: ReadSettings) -> None:
        self._train_next = False
        self._session.jobs.submit("read", partial(_attempt, source, settings), self._take, interrupt=True)

    def _take(self, attempt: Attempt) -> None:
        table, retried = attempt.table, self.failed is not None
        if table is None:
            self.failed = attempt
            self.needs_user.emit()
        elif self.last and self.last.source is attempt.source:
            first = self.last.table
            self.last, self.failed = attempt, None
            self._session.change(lambda study: study.with_reread(table, first))
            if self._train_next:
                self._session.train()
        else:
            self._session.begin(Study(table))
            self.last = attempt
            self.opened.emit(attempt.source)
            if table.doubts or retried:
                self.needs_user.emit()
            else:
                self._session.train()
        self.changed.emit()
