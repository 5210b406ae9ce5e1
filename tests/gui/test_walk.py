"""A seeded random walk over the window's actions, most of them begun while jobs are running.

SOMLENS_WALK_STEPS and SOMLENS_WALK_SEED choose another walk; `-s` shows its memory and threads.
"""

import gc
import os
import random
import sys
import threading
from dataclasses import replace
from pathlib import Path

import pandas as pd
from PySide6.QtCore import QEvent, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QMessageBox, QSlider

import somlens
from somlens.examples import EXAMPLES, example_path
from somlens.gui.export_dialog import ExportDialog
from somlens.panels import pages
from somlens.study import measures
from somlens.study.analysis import Analysis
from somlens.study.study import Trained, warmed
from tests.gui.driver import LEFT, PLAIN, spin
from tests.support import clustered

STEPS = int(os.environ.get("SOMLENS_WALK_STEPS", "250"))
SEED = int(os.environ.get("SOMLENS_WALK_SEED", "0"))
MENU = [
    *(tab.title() for tab in pages.PAGES),
    *("Train", "Train", "Undo", "Undo", "Redo", "Cancel running work", "Select all", "Clear selection"),
    *("Exclude selected rows", "Include all rows", "Use the enhanced map", "Back to the plain map"),
    *("Retrain without noise", "Hit counts", "Cluster borders", "One joint scale", "Zoom in", "Whole maps"),
    *("Rows", "Lasso", "Grey", "Default"),
]
MODIFIERS = [PLAIN, Qt.KeyboardModifier.ShiftModifier, Qt.KeyboardModifier.ControlModifier]
SETTINGS = {
    "count": [None, 1, 2, 3],
    "alpha": [1.5, 2, 3],
    "clusters": [None, 2, 5],
    "algorithm": ["ward", "kmeans"],
    "resamples": [2, 3],
    "reading": ["net", "raw", "share"],
    "order": ["importance", "similarity", "name"],
    "sweep": ["sigma", "epsilon"],
    "shape": [None, (4, 5), (9, 4)],
    "lattice": ["hexagonal", "rectangular"],
    "scaling": ["zscore", "range"],
}


class Walker:
    def __init__(self, app, folder):
        self.app, self.folder, self.random = app, folder, random.Random(SEED)
        pd.DataFrame(clustered(5000, 3, missing=0.1), columns=list("xyz")).to_csv(
            folder / "large.csv", index=False
        )
        self.files = [*map(example_path, EXAMPLES), folder / "large.csv"]

    def step(self):
        actions = {
            self.menu: 30,
            self.setting: 14,
            self.drag: 12,
            self.click: 14,
            self.scroll: 3,
            self.role: 5,
        }
        actions |= {self.open: 2, self.save: 1.5, self.export: 0.7, self.close: 0.5}
        self.random.choices(list(actions), list(actions.values()))[0]() if self.app.study else self.open()
        spin(self.random.choice([0, 0, 1, 5, 30]))
        self.answer()

    def answer(self):
        while boxes := self.app.dialogs(QMessageBox):
            assert not boxes[0].detailedText(), boxes[0].detailedText()
            self.app.press("Don't save" if boxes[0].text().startswith("Save the changes") else "OK", boxes[0])
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        assert not self.app.dialogs(QDialog)

    def menu(self):
        self.app.window.menus.actions[self.random.choice(MENU)].trigger()

    def setting(self):
        name = self.random.choice(list(SETTINGS))
        self.app.session.set(**{name: self.random.choice(SETTINGS[name])})

    def drag(self):
        if sliders := self.app.window.tabs.bar.findChildren(QSlider):
            pixels = [self.random.randint(-40, 40) for _ in range(3)]
            self.app.drag_slider(
                self.random.choice(sliders), pixels, lambda: spin(self.random.choice([0, 10]))
            )

    def click(self):
        cards = [card for _, card in sorted(self.app.board.cards.items())]
        if cards:
            card = self.random.choice(cards)
            if self.random.random() < 0.05:
                QTest.keyClick(card, Qt.Key.Key_Return)
            else:
                point = card.rect().center()
                QTest.mouseMove(card.viewport(), point)
                QTest.mouseClick(card.viewport(), LEFT, self.random.choice(MODIFIERS), point, delay=0)

    def scroll(self):
        bar = self.app.board.verticalScrollBar()
        bar.setValue(self.random.randint(0, bar.maximum()))

    def role(self):
        name = self.random.choice(list(self.app.study.table.columns))
        self.app.session.set_columns(
            [name], role=self.random.choice(["variable", "variable", "passive", "ignored"])
        )

    def open(self):
        self.app.window.documents.open(self.random.choice([*self.files, *self.folder.glob("*.somlens")]))

    def save(self):
        self.app.menu("Save study")
        if self.app.dialogs(QFileDialog):
            self.app.pick_file(self.folder / "walk.somlens")

    def export(self):
        if self.app.session.mapped:
            dialog = self.app.menu("Export figure…").dialog(ExportDialog)
            self.app.press("Save…", dialog).pick_file(self.folder / "walk.svg")

    def close(self):
        self.app.menu("Close study")

    def check(self):
        """What is shown equals what a new map with the same settings gives, with nothing remembered."""
        app = self.app
        app.settle()
        self.answer()
        app.session.resume()
        app.settle()
        self.answer()
        if not (study := app.session.mapped):
            assert not app.board.cards
            return 0
        asked = study.trained.asked
        fresh = replace(
            study, trained=Trained.ready(somlens.train(study.plain.som.table, **vars(asked)), asked)
        )
        if study.adopted:
            result = somlens.enhance(fresh.plain.som, **vars(study.adopted.result.settings))
            fresh = fresh.adopting(measures.Enhanced(result, warmed(Analysis(result.som))))
        page = pages.finished(fresh, app.window.tabs.name)
        assert list(page.slots) == list(app.board.page.slots)
        for key, card in app.board.cards.items():
            expected = page.slots[key].panel()
            assert (card.panel.caption, card.panel.preview, card.stale) == (expected.caption, "", False), key
            pd.testing.assert_frame_equal(card.panel.numbers(), expected.numbers(), obj=key)
        return len(app.board.cards)


def test_a_random_walk(app, tmp_path):
    walker, compared, blocks = Walker(app, tmp_path), 0, []
    for step in range(1, STEPS + 1):
        walker.step()
        if step % 25 == 0:
            compared += walker.check()
        if step % 500 == 0:
            walker.app.window.documents.open(example_path("iris"))
            walker.answer()
            walker.check()
            gc.collect()
            blocks.append(sys.getallocatedblocks())
            print(
                step,
                "steps:",
                blocks[-1],
                "Python blocks,",
                threading.active_count(),
                "threads,",
                _resident(),
                flush=True,
            )
    assert compared > STEPS / 10
    # The first thousands fill caches that have a limit.
    assert all(later < 1.1 * blocks[3] for later in blocks[4:])


def _resident():
    status = Path("/proc/self/status")
    return (
        next((line for line in status.read_text().splitlines() if "VmRSS" in line), "")
        if status.exists()
        else ""
    )
