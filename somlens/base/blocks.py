"""Work on blocks of rows in threads. Blocks bound the memory and give points for progress and cancelling."""

import os
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import copy_context
from functools import cache
from threading import Lock
from typing import Any, TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

from somlens.base.arrays import Floats
from somlens.base.progress import report

T = TypeVar("T")

# Beyond this, threads only queue for the interpreter between NumPy calls.
THREADS = min(8, len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1)
_PARTS_A_THREAD = 16

# Once glibc has seen this much freed at once, it keeps blocks' arrays for reuse. Otherwise it returns each
# to the system, and fetching them again takes a third of the time.
np.empty(1 << 24, dtype=np.uint8)


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One pool a process, because threads do not survive a fork."""
    return ThreadPoolExecutor(max(1, THREADS - 1), thread_name_prefix="somlens-block")


class _BlasLimit:
    """Holds BLAS to one thread while any job runs, and gives the caller's setting back after the last."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._users = 0
        self._controller: Any = None
        self._limit: Any = None

    @contextmanager
    def __call__(self) -> Iterator[None]:
        with self._lock:
            if self._users == 0:
                self._controller = self._controller or ThreadpoolController()
                self._limit = self._controller.limit(limits=1, user_api="blas")
            self._users += 1
        try:
            yield
        finally:
            with self._lock:
                self._users -= 1
                if self._users == 0:
                    self._limit.restore_original_limits()


single_threaded_blas = _BlasLimit()


def split(rows: int, most: int) -> list[slice]:
    """Blocks of nearly equal size with at most `most` rows. Their number is even, so two cores share them."""
    count = -(-rows // max(1, most))
    count = min(rows, count + count % 2) if count > 1 else 1
    return [slice(rows * index // count, rows * (index + 1) // count) for index in range(count)]


def over_blocks(work: Callable[[slice], T], rows: int, most: int) -> Iterator[T]:
    """`work(block)` for each block of at most `most` rows, in order. `work` may call this in turn.

    The blocks do not depend on the number of threads, so neither do sums over them.
    Only a few are queued at a time, so a quick job never waits behind a long one.
    """
    blocks = split(rows, most)
    with single_threaded_blas():
        if len(blocks) == 1:
            yield work(blocks[0])
            report(1.0)
            return
        queued: deque[Future[T]] = deque()
        try:
            for done in range(len(blocks)):
                for block in blocks[done + len(queued) : done + 2 * THREADS]:
                    queued.append(_pool(os.getpid()).submit(copy_context().run, work, block))
                # Waking a thread is slow, so this one takes unstarted blocks instead of going to sleep.
                for ahead in range(len(queued)):
                    if queued[0].done():
                        break
                    if not queued[ahead].done() and queued[ahead].cancel():
                        queued[ahead] = Future()
                        try:
                            queued[ahead].set_result(work(blocks[done + ahead]))
                        finally:
                            queued[ahead].cancel()
                yield queued.popleft().result()
                report((done + 1) / len(blocks))
        finally:
            wait([future for future in queued if not future.cancel()])


def sum_over_blocks(work: Callable[[slice], tuple[Any, ...]], rows: int, most: int) -> list[Any]:
    """The sums, part by part, of the tuples that `work` returns. It must return arrays of its own."""
    results = over_blocks(work, rows, most)
    totals = list(next(results))
    for parts in results:
        for index, part in enumerate(parts):
            totals[index] += part
    return totals


def concatenated(parts: list[Floats]) -> Floats:
    """Threads share the copying of many parts."""
    if len(parts) <= _PARTS_A_THREAD:
        return np.concatenate(parts)
    starts = np.cumsum([0, *map(len, parts)])
    whole = np.empty(starts[-1])

    def copy(some: slice) -> None:
        np.concatenate(parts[some], out=whole[starts[some.start] : starts[some.stop]])

    list(over_blocks(copy, len(parts), _PARTS_A_THREAD))
    return whole
