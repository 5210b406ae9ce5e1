"""A page is a cheap plan of panels. Each is built only when it is on screen or exported."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from somlens.base.lazy import lazy
from somlens.panels.panel import Panel
from somlens.study.analysis import Analysis, Task


@dataclass(frozen=True)
class Slot:
    """A panel to be: `build(analysis, *args)`. Equal slots give equal panels, so none is built twice.

    Slots of one `lane` are built in one job, and a slow lane does not hold up the others.
    """

    key: str
    title: str
    build: Callable[..., Panel]
    analysis: Analysis
    args: tuple[Any, ...] = ()
    lane: str = field(default="maps", compare=False)
    width: float | None = field(default=None, compare=False)  # a chart's least width in ems; None for a map

    @property
    def has_preview(self) -> bool:
        return self.lane in PREVIEWED_LANES and self.analysis.needs_preview

    def panel(self, *, preview: bool = False) -> Panel:
        analysis, note = self.analysis, ""
        if preview and self.has_preview:
            analysis = analysis.chart_sample if self.lane == "losses" and self.width else analysis.sample
        if analysis is not self.analysis:
            note = f"Preview from {len(analysis.som.rows):,} of {len(self.analysis.som.rows):,} rows"
        panel = self.build(analysis, *self.args)
        return replace(panel, key=self.key, title=panel.title or self.title, preview=note)


PREVIEWED_LANES = ("losses", "sweep")


@dataclass(frozen=True)
class Section:
    """Stacks of slots, flowing from left to right. Slots of the deepest stack are `height` ems high."""

    heading: str
    stacks: Sequence[Sequence[Slot]]
    height: float
    per_line: int | None = None  # stacks that belong together on a line

    @classmethod
    def of(cls, heading: str, slots: Sequence[Slot], height: float, per_line: int | None = None) -> "Section":
        return cls(heading, [[slot] for slot in slots], height, per_line)


@dataclass(frozen=True, eq=False)
class Page:
    sections: Sequence[Section]
    notice: str = ""  # a finding that the reader must not miss
    wants: Sequence[Task[Any]] = ()  # slow results that the page will show once they exist
    reassuring: bool = False  # the notice is good news
    fills_screen: bool = True  # its sections stretch to share the window's height

    @lazy
    def slots(self) -> dict[str, Slot]:
        return {slot.key: slot for section in self.sections for stack in section.stacks for slot in stack}
