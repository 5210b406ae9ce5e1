"""Keeps Python's garbage collector, which stops every thread, away from the imported modules."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_MANY_MODULES = 100


@contextmanager
def without_collecting() -> Iterator[None]:
    """Imports make many objects and little garbage; searching them takes a tenth of the launch."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if not gc.get_freeze_count():
            gc.freeze()
            gc.unfreeze()  # they now count as old, so the next collection skips them
        if enabled:
            gc.enable()


@contextmanager
def sparing_modules() -> Iterator[None]:
    """Freezes what exists now, and again after a job has imported a large library."""
    known = len(sys.modules)

    def before_collecting(phase: str, about: dict[str, int]) -> None:
        nonlocal known
        if phase == "start" and about["generation"] == 2 and len(sys.modules) > known + _MANY_MODULES:
            known = len(sys.modules)
            gc.freeze()

    gc.freeze()
    gc.callbacks.append(before_collecting)
    try:
        yield
    finally:
        gc.callbacks.remove(before_collecting)
        gc.unfreeze()
