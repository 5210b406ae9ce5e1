"""Reading a large CSV, as a ratio to `pandas.read_csv` on the clean file in the same run."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.timing import side_by_side
from somlens.tables.read import read_table


def _csv(rows: int, columns: int) -> bytes:
    """A stretch of random rows, repeated, since writing a million takes far longer than reading them."""
    distinct = min(rows, 10_000)
    values = np.random.default_rng(0).normal(50, 20, (distinct, columns))
    body = "".join(",".join(f"{value:.4f}" for value in row) + "\n" for row in values.tolist())
    header = ",".join(f"v{place}" for place in range(columns))
    return f"{header}\n{body * (rows // distinct)}".encode()


def main() -> None:
    print("Reading (targets at a million rows: 2× pandas' time, and 3× with decimal commas)")
    with tempfile.TemporaryDirectory() as folder:
        clean, twin = Path(folder, "clean.csv"), Path(folder, "twin.csv")
        for rows, columns in ((1_000_000, 20), (200, 2000), (150, 5)):
            clean.write_bytes(_csv(rows, columns))
            twin.write_bytes(clean.read_bytes().translate(bytes.maketrans(b",.", b";,")))
            baseline, *times = side_by_side(
                partial(pd.read_csv, clean),
                partial(read_table, clean),
                partial(read_table, twin),
                budget=12 if rows > 1000 else 2,
            )
            print(f"  {rows:,} × {columns:,}: pandas.read_csv takes {baseline:.3f} s")
            for label, time in zip(("clean", "semicolons and decimal commas"), times, strict=True):
                print(f"    {label}: {time:.3f} s, {time / baseline:.2f} times as long")


if __name__ == "__main__":
    main()
