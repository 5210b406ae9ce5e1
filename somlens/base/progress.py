"""Progress and cancelling. Long work calls `report`; whoever started it listens with `watched`."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from threading import Event
from typing import TypeVar

T = TypeVar("T")
Listener = Callable[[str, float], None]


class Cancelled(Exception):
    """Unwinds a job that the user has cancelled."""


@dataclass(frozen=True)
class _Watch:
    listener: Listener
    cancelled: Event
    label: str = ""
    start: float = 0.0
    width: float = 1.0


_watch: ContextVar[_Watch | None] = ContextVar("watch", default=None)


@contextmanager
def _watching(watch: _Watch | None) -> Iterator[None]:
    token = _watch.set(watch)
    try:
        yield
    finally:
        _watch.reset(token)


@contextmanager
def watched(listener: Listener, cancelled: Event | None = None) -> Iterator[None]:
    """Send (label, fraction done) of the work inside to `listener`; stop it once `cancelled` is set."""
    with _watching(_Watch(listener, cancelled or Event())):
        yield


def checkpoint() -> None:
    """Raise `Cancelled` if the work has been cancelled."""
    watch = _watch.get()
    if watch and watch.cancelled.is_set():
        raise Cancelled


def report(fraction: float) -> None:
    """Say how much of the current stage is done. This is also a checkpoint."""
    checkpoint()
    if watch := _watch.get():
        watch.listener(watch.label, watch.start + watch.width * fraction)


@contextmanager
def stage(label: str = "", start: float = 0.0, end: float = 1.0) -> Iterator[None]:
    """Give the work inside a part of the current stage's bar. The outermost label is the one shown."""
    outer = _watch.get()
    inner = outer and replace(
        outer,
        label=outer.label or label,
        start=outer.start + outer.width * start,
        width=outer.width * (end - start),
    )
    with _watching(inner):
        report(0.0)
        yield


def each(work: Callable[..., T], items: Iterable[object], label: str = "") -> list[T]:
    """`work(item)` for every item, each with an equal part of the bar."""
    todo: Sequence[object] = list(items)
    results = []
    for index, item in enumerate(todo):
        with stage(label, index / len(todo), (index + 1) / len(todo)):
            results.append(work(item))
    return results
