"""Keeps the panels that are on screen up to date, in background jobs."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from somlens.base.blocks import over_blocks
from somlens.base.errors import SomlensError
from somlens.base.progress import each
from somlens.gui.session import Session
from somlens.panels.charts import sentence
from somlens.panels.page import Page, Slot
from somlens.panels.panel import Panel
from somlens.study.analysis import Task

# These follow a slider: a job builds a whole picture and is never interrupted, or a drag would show nothing.
# In the other lanes a job builds one panel, and stops as soon as that is no longer wanted.
_LIVE_LANES = ("maps", "losses", "enhancing", "selection")
_REST_MS = 200  # without a change, before previews give way to exact results
_MOST_HIDDEN_PANELS = 100


def _panels(slots: list[Slot], *, preview: bool) -> list[Panel]:
    if slots[0].lane == "losses" and slots[0].analysis.worth_threads:
        return list(over_blocks(lambda one: slots[one.start].panel(preview=preview), len(slots), 1))
    return each(partial(Slot.panel, preview=preview), slots)


class Builder(QObject):
    built = Signal(list)  # of panels
    wants_met = Signal()

    def __init__(self, parent: QObject, session: Session, name: str) -> None:
        super().__init__(parent)
        self._session, self._name = session, name
        self._page = Page([])
        self._visible: list[Slot] = []
        self._panels: dict[str, tuple[Slot, Panel]] = {}
        self._asked: dict[str, Any] = {}  # what each lane was last given
        self._failed_wants: set[Task[Any]] = set()
        self._rest = QTimer(self, singleShot=True, interval=_REST_MS)
        self._rest.timeout.connect(self._advance)

    def panel(self, key: str) -> Panel | None:
        """The latest, which may be for earlier settings; its caption then says which."""
        return self._panels[key][1] if key in self._panels else None

    def is_current(self, slot: Slot) -> bool:
        return slot.key in self._panels and self._panels[slot.key][0] == slot

    @property
    def settled(self) -> bool:
        return not self._missing() and not self._previews() and self._next_want() is None

    @property
    def awaits_picture(self) -> bool:
        return any(slot.lane in _LIVE_LANES for slot in self._missing())

    def show(self, page: Page, visible: list[Slot]) -> None:
        if any(not self.is_current(slot) and slot.has_preview for slot in visible):
            self._rest.start()
        self._page, self._visible = page, visible
        kept = {key: pair for key, pair in self._panels.items() if self._belongs(pair[0])}
        shown = {slot.key for slot in visible}
        for key in [key for key in kept if key not in shown][:-_MOST_HIDDEN_PANELS]:
            del kept[key]
        self._panels = kept
        self._failed_wants.intersection_update(page.wants)
        self._advance()

    def take(self, page: Page, panels: Sequence[Panel]) -> None:
        """Panels that were built elsewhere."""
        self._page = page
        self._panels = {panel.key: (page.slots[panel.key], panel) for panel in panels}

    def _belongs(self, slot: Slot) -> bool:
        """Results for a map that has been replaced are dropped."""
        return slot.key in self._page.slots and self._page.slots[slot.key].analysis is slot.analysis

    def _missing(self) -> list[Slot]:
        return [slot for slot in self._visible if not self.is_current(slot)]

    def _previews(self) -> list[Slot]:
        return [slot for slot in self._visible if self.is_current(slot) and self._panels[slot.key][1].preview]

    def _next_want(self) -> Task[Any] | None:
        return next(
            (task for task in self._page.wants if task.peek() is None and task not in self._failed_wants),
            None,
        )

    def _advance(self) -> None:
        if self._session.paused:
            return
        missing = self._missing()
        lanes: dict[str, list[Slot]] = {}
        for slot in missing:
            lanes.setdefault(slot.lane, []).append(slot)
        if not self._rest.isActive() and (previews := self._previews()):
            lanes["exact"] = previews
        for lane in self._asked.keys() - lanes.keys() - {"wants"}:
            del self._asked[lane]
            self._session.jobs.cancel(self._kind(lane))
        for lane, slots in lanes.items():
            asked = self._asked.get(lane) if self._session.jobs.has(self._kind(lane)) else None
            if not (asked and (set(slots) <= set(asked) if lane in _LIVE_LANES else asked[0] in slots)):
                self._build(lane, slots if lane in _LIVE_LANES else slots[:1])
        self._meet_want(start=not missing)

    def _kind(self, lane: str) -> str:
        return f"{self._name} {lane}"

    def _build(self, lane: str, slots: list[Slot]) -> None:
        def failed(error: Exception) -> None:
            expected = isinstance(error, SomlensError)
            reason = sentence(str(error) if expected else "This panel could not be computed.")
            self._accept(slots, [replace(reason, key=slot.key, title=slot.title) for slot in slots])
            if not expected:
                self._session.jobs.failed.emit(error)

        old = self._asked.get(lane)
        self._asked[lane] = slots
        self._session.jobs.submit(
            self._kind(lane),
            partial(_panels, slots, preview=lane != "exact"),
            partial(self._accept, slots),
            failed=failed,
            interrupt=lane not in _LIVE_LANES or bool(old and not self._belongs(old[0])),
        )

    def _accept(self, slots: list[Slot], panels: list[Panel]) -> None:
        pairs = [pair for pair in zip(slots, panels, strict=True) if self._belongs(pair[0])]
        self._panels.update({pair[0].key: pair for pair in pairs})
        self._advance()
        self.built.emit([panel for _, panel in pairs])

    def _meet_want(self, *, start: bool) -> None:
        """One at a time, and only once the screen is drawn."""
        jobs, kind = self._session.jobs, self._kind("wants")
        if jobs.has(kind) and self._asked["wants"] not in self._page.wants:
            jobs.cancel(kind)
        if start and not jobs.has(kind) and (task := self._next_want()):

            def failed(error: Exception) -> None:
                self._failed_wants.add(task)
                self._advance()
                jobs.failed.emit(error)

            self._asked["wants"] = task
            jobs.submit(kind, task.get, lambda _: self.wants_met.emit(), failed=failed)
