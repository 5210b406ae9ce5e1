"""Background jobs. Each kind has one running job and one waiting, which a newer request replaces."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import partial
from threading import Event
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from somlens.base.blocks import single_threaded_blas
from somlens.base.progress import Cancelled, watched

T = TypeVar("T")

_MOST_KINDS = 32
_PAUSE_EVERY = 0.004  # seconds


@dataclass(eq=False)
class Job:
    kind: str
    work: Callable[[], Any]
    done: Callable[[Any], object]
    failed: Callable[[Exception], object]
    cancelled: Event = field(default_factory=Event)
    started: float = 0.0
    progress: tuple[str, float] = ("", 0.0)  # the worker writes it, and the window polls it
    _next_pause: float = 0.0

    def note(self, label: str, fraction: float) -> None:
        self.progress = label, fraction
        # Between very short NumPy calls, a worker takes the interpreter back before the window can wake.
        if time.monotonic() > self._next_pause:
            time.sleep(1e-5)
            self._next_pause = time.monotonic() + _PAUSE_EVERY


_own_job: ContextVar[Job] = ContextVar("own_job")


class Jobs(QObject):
    """`work` runs in a thread, and its callback in the window's. A cancelled job calls nothing back."""

    changed = Signal()
    failed = Signal(object)
    _posted = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._threads = ThreadPoolExecutor(_MOST_KINDS, thread_name_prefix="somlens-job")
        self._running: dict[str, Job] = {}
        self._waiting: dict[str, Job] = {}
        self._closed = self._blas_held = False
        self._blas_limit = ExitStack()
        self._posted.connect(self._call, Qt.ConnectionType.QueuedConnection)

    @property
    def running(self) -> list[Job]:
        return [job for job in self._running.values() if not job.cancelled.is_set()]

    @property
    def idle(self) -> bool:
        return not self._running

    def has(self, kind: str) -> bool:
        return kind in self._waiting or any(job.kind == kind for job in self.running)

    def submit(
        self,
        kind: str,
        work: Callable[[], T],
        done: Callable[[T], object],
        *,
        failed: Callable[[Exception], object] | None = None,
        interrupt: bool = False,
    ) -> None:
        """Unless told to `interrupt` it, a running job of this kind finishes and its result is used."""
        if self._closed:
            return
        if interrupt:
            self.cancel(kind)
        job = Job(kind, work, done, failed or self.failed.emit)
        if kind in self._running:
            self._waiting[kind] = job
        else:
            self._start(job)

    def post(self, call: Callable[[], object]) -> None:
        """From inside a job: have the window's thread show a partial result."""
        self._posted.emit(partial(self._unless_cancelled, _own_job.get(), call))

    def cancel(self, *kinds: str) -> None:
        for kind in kinds:
            self._waiting.pop(kind, None)
            if kind in self._running:
                self._running[kind].cancelled.set()
                self.changed.emit()

    def cancel_all(self) -> None:
        self.cancel(*self._running)

    def close(self) -> None:
        """Cancel everything, and wait for the threads."""
        self._closed = True
        self.cancel_all()
        self._threads.shutdown()
        self._blas_limit.close()

    def _start(self, job: Job) -> None:
        if not self._blas_held:
            self._blas_held = True
            # threadpoolctl obeys only the first thread that calls it, so this one sets the limit for all.
            self._blas_limit.enter_context(single_threaded_blas())
        job.started = time.monotonic()
        self._running[job.kind] = job
        self._threads.submit(self._run, job)
        self.changed.emit()

    def _run(self, job: Job) -> None:
        _own_job.set(job)
        outcome: Callable[[], object] = tuple
        try:
            with watched(job.note, job.cancelled):
                outcome = partial(job.done, job.work())
        except Cancelled:
            pass
        except Exception as error:
            outcome = partial(job.failed, error)
        self._posted.emit(partial(self._finish, job, outcome))

    def _finish(self, job: Job, outcome: Callable[[], object]) -> None:
        del self._running[job.kind]
        # The next job starts first, so that it runs while this one's result is drawn.
        if waiting := self._waiting.pop(job.kind, None):
            self._start(waiting)
        self._unless_cancelled(job, outcome)
        if self.idle:
            self._blas_held = False
            self._blas_limit.close()
        self.changed.emit()

    def _unless_cancelled(self, job: Job, call: Callable[[], object]) -> None:
        if not job.cancelled.is_set():
            call()

    def _call(self, call: Callable[[], object]) -> None:
        call()
