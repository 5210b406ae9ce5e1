"""Every feature on five kinds of table, through the API and then the command line."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd

import somlens
from benchmarks.planted import SHARED_DATA
from benchmarks.timing import blobs
from somlens.examples import example_path
from somlens.panels import pages
from somlens.study import measures
from somlens.study.selection import Selection
from somlens.study.study import Study, Trained
from somlens.study.writing import save_table


def _steps(path: Path, out: Path) -> Iterator[str]:
    """Does each step and then names it. Later steps reuse earlier results, as they do in the window."""
    table = somlens.read_table(path)
    yield "read"
    som = somlens.train(table)
    yield "train"
    study = Study(table).with_map(Trained.ready(som, Study(table).training))
    yield "default σ"
    _ = study.losses.variables, study.losses.units, study.losses.rows
    yield "losses"
    study.losses.joint_plane(0)
    yield "one joint map"
    measures.noise(study.plain).get()
    yield "noise line"
    for slot in pages.finished(study, "sweep").slots.values():
        slot.panel()
    yield "sweep"
    study.enhanced.get()
    yield "enhance"
    study.clusters.get()
    yield "clusters"
    measures.stability(study.current, study.clustering).get()
    yield "stability"
    Selection.of_units(som, np.arange(som.lattice.size // 2))
    yield "select"
    somlens.save_study(study, out / "study.somlens")
    yield "save"
    somlens.analyze(out / "study.somlens")
    yield "open"
    somlens.save_figure(study, out / "overview.png")
    yield "export Overview"
    somlens.save_report(study, out / "report.html")
    yield "report"
    subprocess.run(
        [sys.executable, "-m", "somlens", "analyze", path, "--out", out], check=True, capture_output=True
    )
    yield "somlens analyze"


def _timed(steps: Iterator[str], clock: Callable[[], float] = time.perf_counter) -> dict[str, float]:
    times, start = {}, clock()
    for name in steps:
        times[name], start = clock() - start, clock()
    return times


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        made = {
            "100,000 × 20": blobs(100_000, 20).round(4),
            "200 × 2,000": blobs(200, 2_000).round(4),
            "5,000 × 40 yes/no": np.where(blobs(5_000, 40) > 0, "yes", "no"),
        }
        files = {"iris": example_path("iris"), "diamonds": SHARED_DATA / "diamonds.csv"}
        for index, (label, cells) in enumerate(made.items()):
            files[label] = folder / f"{index}.csv"
            save_table(pd.DataFrame(cells).add_prefix("v"), files[label])
        _timed(_steps(files["iris"], folder))  # imports
        times = {label: _timed(_steps(path, folder)) for label, path in files.items() if path.exists()}
    print("Seconds for each feature")
    print(pd.DataFrame(times).to_string(float_format="{:.3f}".format))


if __name__ == "__main__":
    main()
