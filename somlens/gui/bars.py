"""The strip of controls under each tab."""

import math
from collections.abc import Sequence

from PySide6.QtWidgets import QHBoxLayout, QWidget

from somlens.clusters.settings import ClusterSettings
from somlens.gui.controls import Form, button, label
from somlens.gui.dialogs import pick_names
from somlens.gui.pointer import as_html
from somlens.gui.session import Session
from somlens.gui.sliders import Slider
from somlens.information.enhance_settings import EnhanceSettings
from somlens.information.settings import LossSettings
from somlens.panels.panel import Panel
from somlens.study.study import Study
from somlens.study.style import Style

_STEPS_A_DOUBLING, _DOUBLINGS = 50, 4


class Bar(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self._sliders: list[Slider] = []
        self.row = QHBoxLayout(self)
        self.row.setContentsMargins(10, 4, 10, 6)
        session.changed.connect(self.refresh)

    def add_form(self, form: Form) -> Form:
        form.edited.connect(lambda name, value: self.session.set(**{name: value}))
        self.row.addWidget(form)
        return form

    def add_slider(self, name: str, slider: Slider, stretch: int = 1, **others: object) -> Slider:
        slider.setObjectName(name)
        slider.edited.connect(lambda value: self.session.set(**{name: value}, **others))
        self._sliders.append(slider)
        self.row.addWidget(slider, stretch)
        return slider

    def refresh(self) -> None:
        self.setEnabled(self.session.mapped is not None)
        if (study := self.session.mapped) and not self.isHidden():
            self.show_study(study)

    def show_study(self, study: Study) -> None:
        raise NotImplementedError

    def show_panels(self, panels: Sequence[Panel]) -> None:
        """Called when results arrive."""

    def catch_up(self) -> None:
        for slider in self._sliders:
            slider.catch_up()


class LossBar(Bar):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        options = LossSettings.options()
        self.sigma = self.add_slider("sigma", Slider("σ", options["sigma"], step=5), 3)
        self.auto = button("Auto", self._toggle_auto, options["sigma"].help)
        self.auto.setCheckable(True)
        self.auto.setFixedWidth(self.fontMetrics().horizontalAdvance("Auto") + 22)
        self.row.addWidget(self.auto)
        self.row.addSpacing(10)
        self.epsilon = self.add_slider("epsilon", Slider("ε", options["epsilon"], step=10), 2)
        self.epsilon.set_scale(501, 999, lambda position: position / 1000, lambda value: value * 1000)
        self.form = self.add_form(Form(options, ["reading"], across=True))
        self.information, self.warning = label(), label(role="alert")
        for text, room in (
            (self.information, "I = 0.000123 nats at σ 0.123"),
            (self.warning, "Unreliable σ"),
        ):
            text.setFixedWidth(self.fontMetrics().horizontalAdvance(room) + 4)  # or the sliders would jump
            self.row.addWidget(text)
        self.information.setToolTip(as_html("The mutual information between the rows and the units."))
        self.warning.setToolTip(
            as_html("In the marked range of σ, noise can outrank the variables that matter.")
        )
        session.opened.connect(self.information.clear)
        self._analysis: object = None

    def _toggle_auto(self) -> None:
        if study := self.session.mapped:
            self.session.set(sigma=None if study.loss.sigma else study.sigma)

    def show_study(self, study: Study) -> None:
        network = study.current.network
        default, reach = network.default_sigma, _STEPS_A_DOUBLING * _DOUBLINGS
        if study.current is not self._analysis:
            self._analysis = study.current
            self.information.clear()
        self.sigma.set_scale(
            -reach,
            reach,
            lambda position: float(f"{default * 2 ** (position / _STEPS_A_DOUBLING):.3g}"),
            lambda value: (math.log2(value) - math.log2(default)) * _STEPS_A_DOUBLING,
        )
        self.sigma.show_value(study.loss.sigma or float(f"{default:.3g}"), network.least_reliable_sigma)
        self.auto.setChecked(study.loss.sigma is None)
        self.epsilon.show_value(study.loss.epsilon)
        self.form.show_values(study.loss)
        self.warning.setText("Unreliable σ" if study.sigma < network.least_reliable_sigma else "")

    def show_panels(self, panels: Sequence[Panel]) -> None:
        if panel := next((panel for panel in panels if panel.status), None):
            self.information.setText(panel.status.replace("=", "≈") if panel.preview else panel.status)


class SweepBar(LossBar):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.information.hide()
        self.swept = self.add_form(Form(Style.options(), ["sweep"], across=True))
        tip = "Drop the variables under the noise line, unless they clearly pass it at a larger σ."
        self.row.addWidget(button("Retrain without noise", session.retrain_without_noise, tip))

    def show_study(self, study: Study) -> None:
        super().show_study(study)
        self.swept.show_values(study.style)


class EnhanceBar(Bar):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        options = EnhanceSettings.options()
        self.count = self.add_slider("count", Slider("n", options["count"]), focus=())
        self.auto = button("Auto", lambda: session.set(count=None, focus=()), options["count"].help)
        self.pick = button("Pick…", self._pick, "Choose the variables in focus by hand.")
        for widget in (self.auto, self.pick):
            widget.setCheckable(True)
        self.row.addWidget(self.auto)
        self.row.addWidget(self.pick)
        self.row.addSpacing(10)
        self.alpha = self.add_slider("alpha", Slider("α", options["alpha"]))
        self.alpha.set_scale(10, 60, lambda position: position / 10, lambda value: value * 10)
        self.form = self.add_form(Form(options, ["steps"], across=True))
        self.form.controls["steps"].setMinimumWidth(96)
        self.adopt = button("Use enhanced map", session.adopt_enhanced, "Show this map in every other view.")
        self.restore = button("Back to plain", session.restore_plain)
        self.row.addWidget(self.adopt)
        self.row.addWidget(self.restore)

    def _pick(self) -> None:
        if study := self.session.mapped:
            names = [variable.name for variable in study.plain.som.prepared.variables]
            done = study.enhanced.peek()
            ticked = [names[index] for index in done.result.focus] if done else study.enhancing.focus
            pick_names(
                self, "Variables in focus", names, ticked, lambda picked: self.session.set(focus=picked)
            )
            self.refresh()

    def show_study(self, study: Study) -> None:
        settings, done = study.enhancing, study.enhanced.peek()
        self.count.set_scale(1, len(study.plain.som.prepared.variables), round, float)
        if count := len(settings.focus) or settings.count or (done and len(done.result.focus)):
            self.count.show_value(count)
        self.auto.setChecked(not settings.count and not settings.focus)
        self.pick.setChecked(bool(settings.focus))
        self.alpha.show_value(settings.alpha)
        self.form.show_values(settings, done and done.result)
        self.adopt.setEnabled(study.adopted is None or study.adopted.result.settings != settings)
        self.restore.setEnabled(study.adopted is not None)

    def show_panels(self, panels: Sequence[Panel]) -> None:
        self.refresh()


class ClusterBar(Bar):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.form = self.add_form(Form(ClusterSettings.options(), across=True))
        self.form.controls["clusters"].setMinimumWidth(96)
        self.borders = self.add_form(Form(Style.options(), ["borders"], across=True))
        self.row.addStretch()

    def show_study(self, study: Study) -> None:
        done = study.clusters.peek()
        self.form.show_values(study.clustering, done and ClusterSettings(clusters=max(2, done.count)))
        self.borders.show_values(study.style)

    def show_panels(self, panels: Sequence[Panel]) -> None:
        self.refresh()


class QualityBar(Bar):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.row.addWidget(
            label("Click a size in the lower charts to choose it, then train again.", role="muted")
        )

    def show_study(self, study: Study) -> None:
        """It has no controls."""
