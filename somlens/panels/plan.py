"""Making a page's slots from a study."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from somlens.panels import losses, maps
from somlens.panels.look import Look
from somlens.panels.losses import At
from somlens.panels.page import Page, Section, Slot
from somlens.panels.panel import Panel
from somlens.study import measures
from somlens.study.analysis import Analysis, Task
from somlens.study.findings import gap_verdict
from somlens.study.study import Study


class Plan:
    """Makes slots on one of a study's maps, and notes the slow results that they would show."""

    def __init__(self, study: Study, analysis: Analysis | None = None) -> None:
        self.study, self.analysis = study, analysis or study.current
        self.wants: list[Task[Any]] = []
        self.borders = self.want(study.clusters) if study.style.borders and analysis is None else None
        self._look = Look(study.style.palette, study.style.hits, None, self.borders)
        self._own_looks = {
            key: replace(self._look, limits=(low, high)) for key, low, high in study.style.limits
        }

    def want(self, task: Task[Any]) -> Any:
        self.wants.append(task)
        return task.peek()

    def map(self, key: str, title: str, build: Callable[..., Panel], *args: Any, lane: str = "maps") -> Slot:
        """The builder's last argument is a `Look`."""
        return Slot(key, title, build, self.analysis, (*args, self._own_looks.get(key, self._look)), lane)

    def chart(
        self, key: str, title: str, width: float, build: Callable[..., Panel], *args: Any, lane: str = "maps"
    ) -> Slot:
        """The builder's last argument is the palette's name."""
        return Slot(key, title, build, self.analysis, (*args, self.study.style.palette), lane, width)

    def page(self, sections: list[Section], *, verdict: bool = False, fills_screen: bool = True) -> Page:
        gaps = self.want(measures.gaps(self.study.plain)) if verdict else None
        notice = gap_verdict(gaps) if gaps and not gaps.supported else ""
        return Page(sections, notice, self.wants, fills_screen=fills_screen)

    def variable_pairs(self, most: int | None = None) -> list[list[Slot]]:
        """Each variable's plane and joint loss map, in the chosen order."""
        style, at = self.study.style, At.of(self.study)
        order = self.want(measures.variable_order(self.analysis, style.order))
        variables = self.analysis.som.prepared.variables
        return [
            [
                self.map(f"plane:{name}", name, maps.plane, index),
                self.map(
                    f"joint:{name}",
                    name,
                    losses.joint_loss,
                    index,
                    at,
                    style.shared_joint_scale,
                    lane="losses",
                ),
            ]
            for index in (range(len(variables)) if order is None else order.tolist())[:most]
            for name in [variables[index].name]
        ]
