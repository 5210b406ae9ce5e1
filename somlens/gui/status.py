"""The status bar: the map's figures, messages, and the progress of long jobs."""

import time

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QHBoxLayout, QProgressBar, QSizePolicy, QStatusBar, QWidget

from somlens.base.words import counted
from somlens.gui.controls import button, label
from somlens.gui.session import Session
from somlens.panels.text import number

_QUIET_SECONDS = 0.25  # quicker jobs show no bar
_MESSAGE_MS = 8000


class Progress(QWidget):
    """The oldest slow job, with a button that cancels all work. It is empty while there is none."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._jobs = session.jobs
        self.doing, self.cancel = label(role="muted"), button("Cancel", session.cancel)
        self.bar = QProgressBar(maximum=1000, textVisible=False)
        self.bar.setFixedSize(170, 12)
        self.cancel.setFixedHeight(self.fontMetrics().height() + 6)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 6, 0)
        for widget in (self.doing, self.bar, self.cancel):
            layout.addWidget(widget)
            widget.hide()
        self._poll = QTimer(self, interval=80)
        self._poll.timeout.connect(self._show)
        self._jobs.changed.connect(self._watch)

    def _watch(self) -> None:
        if not self._poll.isActive():
            self._poll.start()

    def _show(self) -> None:
        running = [job for job in self._jobs.running if job.kind != "recovery"]
        slow = [job for job in running if time.monotonic() - job.started > _QUIET_SECONDS]
        # What the user asked for comes before what the panels compute by themselves.
        job = min(slow, key=lambda job: (job.kind.startswith("board"), job.started), default=None)
        for widget in (self.doing, self.bar, self.cancel):
            widget.setVisible(job is not None)
        if job:
            doing, fraction = job.progress
            self.doing.setText(f"{doing or 'Working'}…")
            self.bar.setValue(round(1000 * fraction))
        if not running:
            self._poll.stop()


class Status(QStatusBar):
    def __init__(self, session: Session) -> None:
        super().__init__(sizeGripEnabled=False)
        self._session = session
        self.summary, self.progress = label(), Progress(session)
        self.summary.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.summary.setIndent(6)
        self.setFixedHeight(self.fontMetrics().height() + 12)  # or the panels would jump when a bar shows
        self.addWidget(self.summary, 1)
        self.addPermanentWidget(self.progress)
        session.changed.connect(self._show_summary)
        # Qt's own `showMessage` prints over the summary if a progress bar goes meanwhile.
        self._message = QTimer(self, singleShot=True, interval=_MESSAGE_MS)
        self._message.timeout.connect(self._show_summary)
        session.said.connect(self._say)
        session.opened.connect(self._message.stop)

    def _say(self, text: str) -> None:
        self.summary.setText(text)
        self._message.start()

    def _show_summary(self) -> None:
        if self._message.isActive():
            return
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
