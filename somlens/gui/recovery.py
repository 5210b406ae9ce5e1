"""Keeps a copy of unsaved work, which outlives a crash but not an orderly end."""

import logging
import secrets
import time
from functools import partial
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QStandardPaths, QTimer

from somlens.gui.session import Session
from somlens.study.study import Study

_OLD_DRAFT_SECONDS = 3_600
_DELAY_MS = 4_000
_CELLS_A_DELAY = 2_000_000  # a larger table is copied less often


def data_folder() -> Path:
    """Only its owner can read it, since it holds copies of the user's tables."""
    folder = (
        Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.GenericDataLocation)) / "somlens"
    )
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def _lock(copy: Path) -> QLockFile:
    lock = QLockFile(str(copy.with_suffix(".lock")))
    lock.setStaleLockTime(0)  # stale only when its process is gone
    return lock


def abandoned() -> Path | None:
    """The latest copy whose window no longer runs."""
    try:
        for draft in data_folder().glob(".somlens-*.tmp"):
            if time.time() - draft.stat().st_mtime > _OLD_DRAFT_SECONDS:
                draft.unlink()  # left by a crash in mid-copy
        copies = sorted(data_folder().glob("unsaved-*.somlens"), key=lambda path: -path.stat().st_mtime)
    except OSError:
        return None
    for copy in copies:
        lock = _lock(copy)
        if lock.tryLock(0):
            lock.unlock()
            return copy
    return None


class Recovery(QObject):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self._held: tuple[Path, QLockFile] | None = None
        self._copied: object = None
        self.timer = QTimer(self, singleShot=True)
        self.timer.timeout.connect(self._copy)
        session.changed.connect(self._schedule)

    def adopt(self, copy: Path) -> None:
        """A recovered copy stays where it is until its study is saved or given up."""
        self.discard()
        self._held = copy, _lock(copy)
        self._held[1].tryLock(0)

    def discard(self) -> None:
        self.timer.stop()
        self._session.jobs.cancel("recovery")
        if self._held:
            self._held[0].unlink(missing_ok=True)
            self._held[1].unlock()
        self._held = self._copied = None

    def _schedule(self) -> None:
        study = self._session.study
        if not (study and self._session.unsaved):
            self.discard()
        elif study is not self._copied and not self.timer.isActive():
            self.timer.start(_DELAY_MS * min(1 + study.table.frame.size // _CELLS_A_DELAY, 15))

    def _copy(self) -> None:
        def failed(error: Exception) -> None:
            logging.getLogger("somlens").warning("No recovery copy", exc_info=error)
            self._session.said.emit(f"A recovery copy could not be kept. {error}")

        try:
            if self._held is None:
                self.adopt(data_folder() / f"unsaved-{secrets.token_hex(6)}.somlens")
        except OSError as error:
            failed(error)
        if self._held and (study := self._session.study):
            self._copied = study
            self._session.jobs.submit(
                "recovery", partial(_save, study, self._held[0]), lambda _: None, failed=failed
            )


def _save(study: Study, path: Path) -> None:
    from somlens.study.saved import save_study

    save_study(study, path)
