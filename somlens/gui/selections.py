"""What can be done with the selected rows."""

from dataclasses import replace

import numpy as np
from PySide6.QtWidgets import QWidget

from somlens.gui.dialogs import ask_text
from somlens.gui.exports import Exports
from somlens.gui.session import Session
from somlens.study.selection import Selection
from somlens.study.study import Study


class Selections:
    def __init__(self, parent: QWidget, session: Session, exports: Exports) -> None:
        self._parent, self._session, self._exports = parent, session, exports

    def clear(self) -> None:
        self._session.select(Selection())

    def everything(self) -> None:
        if study := self._session.mapped:
            self._session.select(Selection.of_units(study.som, np.arange(study.som.lattice.size)))

    def name(self) -> None:
        def keep(study: Study, name: str) -> Study:
            named = Selection(study.selection.rows, name=name)
            others = tuple(each for each in study.selections if each.name != name)
            return replace(study, selection=replace(study.selection, name=name), selections=(*others, named))

        if (study := self._session.mapped) and study.selection:
            offered = study.selection.name or f"Selection {len(study.selections) + 1}"
            ask_text(
                self._parent,
                "Name the selection",
                "Name",
                offered,
                lambda name: self._session.change(lambda now: keep(now, name or offered)),
            )

    def recall(self, name: str) -> None:
        if study := self._session.mapped:
            self._session.select(next((each for each in study.selections if each.name == name), Selection()))

    def forget(self) -> None:
        self._session.change(
            lambda study: replace(
                study, selections=tuple(s for s in study.selections if s.name != study.selection.name)
            )
        )

    def export(self) -> None:
        if (study := self._session.mapped) and study.selection:
            self._exports.rows(study.selection)

    def exclude(self) -> None:
        if (study := self._session.mapped) and study.selection:
            self._session.change(
                lambda now: replace(now, table=now.table.excluding(now.selection.rows.tolist()))
            )

    def include_all(self) -> None:
        self._session.change(lambda study: replace(study, table=replace(study.table, excluded=frozenset())))
