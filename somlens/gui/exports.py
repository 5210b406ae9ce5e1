"""Everything that leaves the window: figures, tables, the report and the map."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path

from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QDialog, QWidget

from somlens.base.errors import SomlensError
from somlens.base.progress import stage
from somlens.figures.settings import FigureSettings
from somlens.gui.dialogs import ask, ask_path, present, tell
from somlens.gui.export_dialog import ExportDialog, FigureRequest
from somlens.gui.opener import Opener
from somlens.gui.session import Session
from somlens.panels import pages
from somlens.study.selection import Selection
from somlens.study.study import Study

TABLE_KINDS = {"CSV": [".csv"], "Excel workbook": [".xlsx"]}
_FIGURE_KINDS = {"PNG": [".png"], "SVG": [".svg"], "PDF": [".pdf"], "TIFF": [".tiff", ".tif"]}
_ONE_COLUMN_MM = 85.0


def stem(study: Study) -> str:
    return Path(study.table.source).stem


class Exports:
    """The writers are imported inside their jobs, where the wait holds nothing up."""

    def __init__(self, parent: QWidget, session: Session, opener: Opener) -> None:
        self._parent, self._session, self._opener = parent, session, opener
        self._settings = FigureSettings()
        self._numbers = count()
        self._last: tuple[str, tuple[str, ...] | None] = "", None  # the tab and panels of the last figure

    def write(self, path: Path, work: Callable[[], str | None]) -> None:
        """`work` may return a note. Each export is a job of its own kind, so none replaces another."""

        def done(note: str | None) -> None:
            self._session.said.emit(f"Saved {path.name}")
            if note:
                tell(self._parent, note)

        if self._overwrites_table([path]):
            return
        self._session.jobs.submit(f"export {next(self._numbers)}", work, done)

    def _overwrites_table(self, paths: list[Path]) -> bool:
        source = self._opener.last and self._opener.last.source.path
        clash = bool(source) and any(source and path.resolve() == source.resolve() for path in paths)
        if clash:
            self._session.jobs.failed.emit(
                SomlensError("That would replace the table that is open. Choose another name.")
            )
        return clash

    def _request(self, tab: str, key: str | None) -> FigureRequest | None:
        study = self._session.mapped
        settings = replace(self._settings, width=_ONE_COLUMN_MM) if key else self._settings
        return FigureRequest(study, tab, (key,) if key else None, settings) if study else None

    def figure(self, tab: str, key: str | None = None) -> None:
        if request := self._request(tab, key):
            last_tab, keys = self._last
            if not key and keys and last_tab == tab and set(keys) <= pages.all_slots(request.study).keys():
                request = replace(request, keys=keys)
            present(
                ExportDialog(
                    self._parent,
                    self._session,
                    request,
                    partial(self._save_figure, one_panel=bool(key)),
                    self._copy,
                )
            )

    def _save_figure(self, request: FigureRequest, dialog: QDialog, *, one_panel: bool) -> None:
        def save(path: Path) -> None:
            if one_panel:
                self._settings = replace(request.settings, width=self._settings.width)
            else:
                self._settings, self._last = request.settings, (request.tab, request.keys)
            dialog.accept()
            self.write(path, partial(request.save, path))

        name = f"{stem(request.study)}-{request.tab if request.keys is None else 'figure'}"
        ask_path(dialog, "Save the figure", _FIGURE_KINDS, save, name)

    def copy(self, tab: str, key: str | None = None) -> None:
        if request := self._request(tab, key):
            self._copy(request)

    def _copy(self, request: FigureRequest) -> None:
        def done(picture: QImage) -> None:
            QGuiApplication.clipboard().setImage(picture)
            self._session.said.emit("Copied the figure")

        self._session.jobs.submit("copy", lambda: request.picture()[0], done, interrupt=True)

    def _ask(
        self, title: str, kinds: dict[str, list[str]], name: str, save: Callable[[Study, Path], str | None]
    ) -> None:
        if study := self._session.mapped:
            ask_path(
                self._parent,
                title,
                kinds,
                lambda path: self.write(path, partial(save, study, path)),
                f"{stem(study)}{name}",
            )

    def rows(self, selection: Selection) -> None:
        def save(study: Study, path: Path) -> None:
            from somlens.study.results import rows_table
            from somlens.study.writing import save_table

            save_table(rows_table(study, selection.rows), path)

        self._ask("Export the selected rows", TABLE_KINDS, "-selection", save)

    def tables(self, *, panels: bool = False) -> None:
        """One workbook, or a new folder of CSV files."""

        def save(study: Study, path: Path) -> None:
            from somlens.report.numbers import panel_numbers
            from somlens.study.results import result_tables
            from somlens.study.writing import save_tables

            with stage("Exporting", end=0.7):
                frames = panel_numbers(study) if panels else result_tables(study)
            with stage("Exporting", start=0.7):
                save_tables(frames, path)

        def chosen(study: Study, path: Path) -> None:
            target = path if path.suffix.lower() == ".xlsx" else path.with_suffix("")
            write = partial(self.write, target, partial(save, study, target))
            if not target.is_dir():
                write()
            elif not self._overwrites_table(list(target.glob("*.csv"))):
                ask(
                    self._parent,
                    f"The folder {target.name} exists already. Replace the tables in it?",
                    {"Replace": write},
                )

        if (study := self._session.mapped) is not None:
            kinds = {"Excel workbook": [".xlsx"], "A folder of CSV files": [".csv"]}
            ask_path(
                self._parent,
                "Export tables",
                kinds,
                partial(chosen, study),
                f"{stem(study)}-{'panels' if panels else 'results'}",
            )

    def report(self) -> None:
        def save(study: Study, path: Path) -> str:
            from somlens.report.page import save_report

            return save_report(study, path)

        self._ask("Write a report", {"Web page": [".html"]}, "-report", save)

    def codebook(self) -> None:
        def save(study: Study, path: Path) -> None:
            from somlens.maps.interchange import write_cod

            write_cod(study.som, path)

        self._ask("Export the map", {"SOM_PAK map": [".cod"]}, "", save)
