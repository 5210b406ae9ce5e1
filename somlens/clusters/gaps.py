"""Do the rows fall into separate groups at all? Only the rows are asked, never the map."""

from dataclasses import dataclass

import numpy as np

from somlens.base.arrays import Floats, Ints
from somlens.base.blocks import single_threaded_blas
from somlens.base.progress import stage
from somlens.clusters.search import promising_lines
from somlens.clusters.smoothing import smoothed
from somlens.clusters.valleys import LEVEL, held_out_score, p_values
from somlens.maps.cloud import fixed_sample
from somlens.maps.som import Som

_MOST_ROWS = 4_000
_MOST_CELLS = 200_000
_LEAST_ROWS = 8


@dataclass(frozen=True, eq=False)
class Gaps:
    supported: bool
    p_value: float
    rows_tested: int


def find_gaps(som: Som) -> Gaps:
    return gaps_in(som.data)


def tested_rows(data: Floats) -> Ints:
    return fixed_sample(len(data), min(_MOST_ROWS, max(400, _MOST_CELLS // data.shape[1])))


def gaps_in(data: Floats) -> Gaps:
    sample = data[tested_rows(data)]
    with single_threaded_blas(), stage("Testing for gaps"):
        rows = smoothed(sample, np.random.default_rng(0))
        if len(rows) < _LEAST_ROWS or not rows.size:
            return Gaps(False, 1.0, len(rows))
        p = float(
            p_values(lambda a, b: held_out_score(promising_lines(rows[a]), rows[a], rows[b]), len(rows), 5)
        )
    return Gaps(p < LEVEL, p, len(rows))
