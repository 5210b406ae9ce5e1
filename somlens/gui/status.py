"""The status bar: the map's figures, messages, and the progress of long jobs."""

import time

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QSizePolicy, QStatusBar

from somlens.gui.controls import button, label
from somlens.gui.session import Session
from somlens.panels.text import counted, number

_QUIET_SECONDS = 0.25  # quicker jobs show no bar


class Status(QStatusBar):
    def __init__(self, session: Session) -> None:
        super().__init__(sizeGripEnabled=False)
        self._session = session
        self.summary, self.doing = label(), label(role="muted")
        self.summary.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.summary.setIndent(6)
        self.bar = QProgressBar(maximum=1000, textVisible=False)
        self.bar.setMaximumWidth(170)
        self.bar.setMaximumHeight(12)
        self.cancel = button("Cancel", session.cancel)
        self.cancel.setFixedHeight(self.fontMetrics().height() + 6)
        self.setFixedHeight(self.fontMetrics().height() + 12)  # or the panels would jump when it shows
        self.addWidget(self.summary, 1)
        for widget in (self.doing, self.bar, self.cancel):
            self.addPermanentWidget(widget)
        self._poll = QTimer(self, interval=80)
        self._poll.timeout.connect(self._show_progress)
        session.jobs.changed.connect(self._watch)
        session.changed.connect(self._show_summary)
        session.said.connect(lambda text: self.showMessage(text, 5000))
        self._show_progress()

    def _watch(self) -> None:
        if not self._poll.isActive():
            self._poll.start()

    def _show_progress(self) -> None:
        running = [job for job in self._session.jobs.running if job.kind != "recovery"]
        # What the user asked for comes before what the panels compute by themselves.
        slow = [job for job in running if time.monotonic() - job.started > _QUIET_SECONDS]
        job = min(
            slow,
            key=lambda job: (" " in job.kind and not job.kind.startswith("export"), job.started),
            default=None,
        )
        for widget in (self.doing, self.bar, self.cancel):
            widget.setVisible(job is not None)
        if job:
            doing, fraction = job.progress
            self.doing.setText(f"{doing or 'Working'}…")
            self.bar.setValue(round(1000 * fraction))
        if not running:
            self._poll.stop()

    def _show_summary(self) -> None:
        parts = []
        if study := self._session.mapped:
            som = study.som
            parts = [
                counted(len(som.rows), "row"),
                counted(len(som.prepared.variables), "variable"),
                f"{som.shape[0]} × {som.shape[1]} {'enhanced map' if study.adopted else 'map'}",
                f"quantization error {number(som.quantization_error)}",
                f"topographic error {som.topographic_error:.3f}",
            ]
        self.summary.setText(" · ".join(parts))
