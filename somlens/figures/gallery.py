"""The figures of one study. Each panel is built once, and each file is rendered once."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import TypeVar

from somlens.base.files import replacing
from somlens.base.progress import stage
from somlens.figures.export import Rendered, format_of, render
from somlens.figures.settings import FigureSettings
from somlens.figures.sheet import Sheet
from somlens.figures.writers import Pixels, content_of, pixels_of
from somlens.panels import pages
from somlens.panels.page import Page, Slot
from somlens.panels.panel import Panel
from somlens.study.study import Study

T = TypeVar("T")
View = str | tuple[str, ...]  # the name of a tab, or the keys of some panels


class Gallery:
    def __init__(self, study: Study) -> None:
        self.study = study
        self._panel = cache(Slot.panel)
        self._rendered: dict[tuple[View, str, FigureSettings], Rendered[bytes]] = {}

    def check_panels(self, keys: Iterable[str]) -> None:
        """Refuse an unknown key without computing anything."""
        if unknown := sorted(set(keys) - pages.all_slots(self.study).keys()):
            pages.chosen(self.study, unknown)

    def page(self, view: View, *, grey: bool = False) -> Page:
        study = self.study.with_settings(palette="grey") if grey else self.study
        return pages.finished(study, view) if isinstance(view, str) else pages.chosen(study, view)

    def panel(self, slot: Slot) -> Panel:
        return self._panel(slot)

    def render(self, view: View, kind: str, settings: FigureSettings) -> Rendered[bytes]:
        if (view, kind, settings) not in self._rendered:
            rendered = self._render(view, settings, partial(content_of, kind=kind, dpi=settings.dpi))
            # An SVG's viewer chooses the fonts.
            self._rendered[view, kind, settings] = rendered._replace(note="") if kind == "svg" else rendered
        return self._rendered[view, kind, settings]

    def pixels(self, view: View, settings: FigureSettings) -> Rendered[Pixels]:
        return self._render(view, settings, partial(pixels_of, dpi=settings.dpi))

    def save(self, view: View, path: str | Path, settings: FigureSettings) -> str:
        """Returns a note for the user, or nothing."""
        kind = format_of(path)
        with replacing(path) as file:
            rendered = self.render(view, kind, settings)
            file.write(rendered.content)
        return rendered.note

    def _render(self, view: View, settings: FigureSettings, write: Callable[[Sheet], T]) -> Rendered[T]:
        with stage("Exporting", end=0.2):
            page = self.page(view, grey=settings.grey)
        sections = [
            replace(section, stacks=[list(map(self._remembering, stack)) for stack in section.stacks])
            for section in page.sections
        ]
        with stage(start=0.2):
            return render(replace(page, sections=sections), settings, write)

    def _remembering(self, slot: Slot) -> Slot:
        return replace(slot, build=lambda *_: self.panel(slot))
