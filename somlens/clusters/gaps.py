"""Do the rows fall into separate groups at all? Only the rows are asked, never the map."""

from dataclasses import dataclass

import numpy as np

from somlens.base.arrays import Floats, Ints
from somlens.base.blocks import single_threaded_blas
from somlens.base.progress import stage
from somlens.clusters import camps
from somlens.clusters.search import promising_lines
from somlens.clusters.smoothing import smoothed
from somlens.clusters.valleys import LEVEL, held_out_score, p_values
from somlens.maps.cloud import fixed_sample
from somlens.maps.som import Som

LEAST_ROWS = 12

_MOST_ROWS = 4_000
_MOST_CELLS = 100_000
_ROWS_OF_WIDE_TABLES = 400


@dataclass(frozen=True, eq=False)
class Gaps:
    supported: bool
    p_value: float  # approximate; 1 with fewer than LEAST_ROWS rows, which cannot show a gap
    rows_tested: int
    two_camps: bool = False  # the yes/no or graded answers, taken together, divide the rows


def find_gaps(som: Som) -> Gaps:
    return gaps_in(som.data)


def gaps_in(data: Floats) -> Gaps:
    """The test on any (S, L) rows, with NaN for missing cells. The columns' scales do not matter."""
    chosen = tested_rows(data)
    with single_threaded_blas():
        with stage("Testing for gaps", 0, 0.3):
            table = smoothed(data[chosen])
        if len(chosen) < LEAST_ROWS or not table.rows.size:
            return Gaps(False, 1.0, len(chosen))
        with stage("Testing for gaps", 0.3, 0.8):
            valley = _valley_p_value(table.rows)
        with stage("Testing for gaps", 0.8, 1):
            two_camps = _camps_p_value(table.grades)
    p_value = min(valley, two_camps)
    return Gaps(p_value < LEVEL, p_value, len(chosen), two_camps < LEVEL)


def tested_rows(data: Floats) -> Ints:
    """The same rows every time, shuffled, so that any first part of them is a sample too."""
    most = min(_MOST_ROWS, max(_ROWS_OF_WIDE_TABLES, _MOST_CELLS // data.shape[1]))
    return np.random.default_rng(0).permutation(fixed_sample(len(data), most))


def _valley_p_value(rows: Floats) -> float:
    def score(seen: Ints, unseen: Ints) -> float:
        known = rows[seen]
        return held_out_score(promising_lines(known), known, rows[unseen])

    return float(p_values(score, rows))


def _camps_p_value(grades: Floats) -> float:
    """Camps need both a valley between them and more rows at the ends than one cloud would put there."""
    if grades.shape[1] < camps.LEAST_ANSWERS:
        return 1.0
    with stage(end=0.4):
        valley = _valley_p_value(camps.leanings(grades))
    with stage(start=0.4):
        return max(valley, camps.excess_p_value(grades)) if valley < LEVEL else 1.0
