"""Which figure of a study to make. Importing this does not yet import matplotlib."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from somlens.base.progress import stage
from somlens.figures.settings import FigureSettings
from somlens.panels import pages
from somlens.panels.page import Page
from somlens.study.study import Study

if TYPE_CHECKING:
    from somlens.figures.export import Rendered


@dataclass(frozen=True)
class FigureRequest:
    study: Study
    tab: str = "overview"
    keys: tuple[str, ...] | None = None  # these panels in this order, in place of the whole tab
    settings: FigureSettings = field(default_factory=FigureSettings)

    def page(self) -> Page:
        study = self.study.with_settings(palette="grey") if self.settings.grey else self.study
        with stage("Exporting", end=0.2):
            return pages.finished(study, self.tab) if self.keys is None else pages.chosen(study, self.keys)

    def render(self, kind: str) -> "Rendered":
        from somlens.figures.export import render

        page = self.page()
        with stage(start=0.2):
            return render(page, kind, self.settings)

    def save(self, path: str | Path) -> str:
        """Returns a note for the user, or nothing."""
        from somlens.figures.export import save_figure

        page = self.page()
        with stage(start=0.2):
            return save_figure(page, path, self.settings)
