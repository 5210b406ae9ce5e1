"""Setting the ends of one map's colour scale."""

from dataclasses import dataclass, replace

from PySide6.QtWidgets import QWidget

from somlens.base.errors import SomlensError
from somlens.base.options import Settings, option
from somlens.gui.controls import Form
from somlens.gui.dialogs import ask_with
from somlens.gui.session import Session
from somlens.panels.panel import Panel
from somlens.study.study import Study


@dataclass(frozen=True)
class _Ends(Settings):
    low: float | None = option(None, "Lowest", "Leave both empty for automatic limits.", kind=float)
    high: float | None = option(None, "Highest", "Leave both empty for automatic limits.", kind=float)


def ask_limits(parent: QWidget, session: Session, panel: Panel) -> None:
    if not (session.study and panel.bar):
        return
    ends = next(
        (_Ends(low, high) for key, low, high in session.study.style.limits if key == panel.key), _Ends()
    )
    found = _Ends(*panel.bar.ends)
    form = Form(_Ends.options())

    def edit(name: str, value: object) -> None:
        nonlocal ends
        try:
            ends = replace(ends, **{name: value})  # type: ignore[arg-type]
        except SomlensError as error:
            session.jobs.failed.emit(error)
        form.show_values(ends, found)

    def limited(study: Study) -> Study:
        limits = [each for each in study.style.limits if each[0] != panel.key]
        if ends != _Ends() and panel.bar:
            low = panel.bar.ends[0] if ends.low is None else ends.low
            high = panel.bar.ends[1] if ends.high is None else ends.high
            if low >= high:
                raise SomlensError("The lowest value of a colour scale must be under the highest.")
            limits.append((panel.key, low, high))
        return replace(study, style=replace(study.style, limits=tuple(limits)))

    def accept() -> None:
        for control in form.controls.values():
            control.editingFinished.emit()  # type: ignore[union-attr]
        session.change(limited)

    form.edited.connect(edit)
    form.show_values(ends, found)
    form.setMinimumWidth(280)
    ask_with(parent, "Colour limits", form, accept)
