"""Undo and redo. Studies are immutable, so a step is just an earlier one."""

import time
from dataclasses import dataclass, field, replace

from somlens.study.study import Study

_MOST_STEPS = 200
_MOST_CELLS = 30_000_000  # of the rows that earlier maps hold on to
_MERGE_SECONDS = 1.0


@dataclass(frozen=True)
class _Step:
    study: Study
    version: object = field(default_factory=object)  # stays the same while the user has changed nothing


class History:
    def __init__(self, study: Study) -> None:
        self._past: list[_Step] = []
        self._now = _Step(study)
        self._future: list[_Step] = []
        self._last_change = "", 0.0

    @property
    def study(self) -> Study:
        return self._now.study

    @property
    def version(self) -> object:
        return self._now.version

    @property
    def can_undo(self) -> bool:
        return bool(self._past)

    @property
    def can_redo(self) -> bool:
        return bool(self._future)

    def push(self, study: Study, merge: str = "") -> None:
        """Quick changes with one `merge` name, such as those of a drag, are one step."""
        name, when = self._last_change
        if not (merge and merge == name and time.monotonic() - when < _MERGE_SECONDS):
            self._past = _affordable([*self._past[1 - _MOST_STEPS :], self._now])
        self._now, self._future, self._last_change = _Step(study), [], (merge, time.monotonic())

    def amend(self, study: Study) -> None:
        """A change that is no step of its own."""
        self._now = replace(self._now, study=study)

    def undo(self) -> None:
        self._move(self._past, self._future)

    def redo(self) -> None:
        self._move(self._future, self._past)

    def _move(self, source: list[_Step], target: list[_Step]) -> None:
        if source:
            target.append(self._now)
            self._now, self._last_change = source.pop(), ("", 0.0)


def _affordable(steps: list[_Step]) -> list[_Step]:
    """The latest steps whose maps fit the budget. The latest map is always kept."""
    sizes: dict[object, int] = {}
    for index in reversed(range(len(steps))):
        if (trained := steps[index].study.trained) and trained not in sizes:
            sizes[trained] = trained.analysis.som.data.size
            if len(sizes) > 1 and sum(sizes.values()) > _MOST_CELLS:
                return steps[index + 1 :]
    return steps
