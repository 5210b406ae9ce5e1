"""Single against double precision on awkward tables: is every result that the losses accept good enough?

`python -m benchmarks.accuracy [SEED [TABLES]]`
"""

import sys
from collections.abc import Callable
from unittest.mock import patch

import numpy as np
import pandas as pd

import somlens
from benchmarks.timing import blobs
from somlens.base.arrays import Floats
from somlens.information import deletions, units
from somlens.information.firing import Response
from somlens.information.pairing import TOLERANCE
from somlens.information.precision import Rounded, precisely


def _table(random: np.random.Generator) -> Floats:
    rows, variables = int(10 ** random.uniform(2.6, 3.9)), int(10 ** random.uniform(0.3, 1.7))
    data = blobs(rows, variables, int(random.integers(1 << 30)))
    repeated = data[random.integers(random.integers(5, 60), size=rows)]
    kinds = [
        data,
        repeated,
        repeated[np.argsort(repeated[:, 0])],
        repeated + 1e-5 * data,
        np.where(np.arange(rows)[:, None] % 2, data, data[0]),
        np.exp(data),
        data**3,
        random.standard_t(1.5, data.shape),
        data + 20 * (np.arange(rows)[:, None] % 15 == 0),
        (data > 0) * 1.0,
        (data > 1.3) * 1.0,
        np.where(random.random(data.shape) < 0.2, np.nan, data),
        np.where(np.arange(rows)[:, None] == 0, 30.0, data),
    ]
    return kinds[random.integers(len(kinds))]


def main(seed: int = 0, tables: int = 100) -> None:
    random, records = np.random.default_rng(seed), []

    def compare(
        compute: Callable[[Response], Rounded], response: Response, spread: float, mixed: bool = False
    ) -> Floats:
        chosen, exact = precisely(compute, response, spread, mixed=mixed), compute(response).values
        single = not np.array_equal(chosen, exact)
        error = np.abs(chosen - exact).max() / (TOLERANCE * np.ptp(exact) + 1e-12)
        records.append((compute.__qualname__.split(".")[0], single, error))
        return chosen

    with patch.object(deletions, "precisely", compare), patch.object(units, "precisely", compare):
        for _ in range(tables):
            som = somlens.train(_table(random), epochs=8)
            default = somlens.information_loss(som.data, som.weights).sigma
            for times in (1, *10 ** random.uniform(-1, 1.2, 3)):
                epsilon = random.choice([0.51, 0.6, 0.9, 0.99, 0.99, 0.9999])
                loss = somlens.information_loss(som.data, som.weights, times * default, epsilon)
                _ = loss.variables, loss.units, loss.rows
    found = pd.DataFrame(records, columns=["form", "single", "error"]).groupby("form")
    print(f"Rounding on {tables} awkward tables (target: the worst error under 1 tolerance)")
    for form, results in found:
        print(f"  {form}: {results.single.mean():.0%} not in double; worst {results.error.max():.2f}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
