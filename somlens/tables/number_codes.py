"""Numbers that are dates or serial numbers rather than measurements, judged by a sample of a column."""

import re

import numpy as np

from somlens.base.arrays import Floats

_TIME_NAME = re.compile(
    r"\b(time|date|ts|t|epoch|unix|utc|created|updated|modified|start|end|zeit)\b|(stamp|time|date| at)$"
)
_MONTH_NAME = re.compile(r"month|period|monat|yyyymm|\bym\b")
_EPOCH_SECONDS = (6e8, 2.5e9)  # 1989 to 2049
_SMALLEST_DATE = 190001
_ROWS_TO_TRUST = 10


def are_dates(sample: Floats, words: str) -> bool:
    """Whether the numbers are such as 20240131, or a time since 1970. `words` is the column's name."""
    if sample[0] < _SMALLEST_DATE:
        return False
    if _MONTH_NAME.search(words) and _are_days(sample * 100 + 1):
        return True
    if len(sample) > 2 and any(map(_are_days, (sample, sample // 1e4, sample // 1e6))):  # with a time of day
        return bool(np.ptp(sample) or _TIME_NAME.search(words))
    return any(_are_epoch_seconds(sample / per_second, words) for per_second in (1, 1e3, 1e6, 1e9))


def _are_days(values: Floats) -> bool:
    if not 1900e4 < values.min() <= values.max() < 2100e4:
        return False
    return bool(
        np.isin(values // 100 % 100, range(1, 13)).all() and np.isin(values % 100, range(1, 32)).all()
    )


def _are_epoch_seconds(seconds: Floats, words: str) -> bool:
    if not _EPOCH_SECONDS[0] < seconds.min() <= seconds.max() < _EPOCH_SECONDS[1]:
        return False
    if _TIME_NAME.search(words):
        return True
    # Without a telling name, only the tick of a clock sets them apart from a population or a frequency.
    steps = np.diff(seconds)
    return len(seconds) >= _ROWS_TO_TRUST and bool(
        steps.min() > 0 and np.median(steps) % 60 == 0 and steps.min() < 1e5
    )


def are_long_codes(sample: Floats, digits: int) -> bool:
    """Whether many whole numbers all have the same length, of at least so many digits."""
    if len(sample) < _ROWS_TO_TRUST or sample.min() < 10 ** (digits - 1):
        return False
    return bool(np.ptp(np.floor(np.log10(sample))) == 0)
