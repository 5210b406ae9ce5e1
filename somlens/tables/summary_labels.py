"""Labels such as Total or Std Dev, and the statistic that each stands for."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from somlens.base.arrays import Floats
from somlens.tables.cells import Row

Statistic = Callable[[Floats], Any]  # gives one number, or one for each formula in common use

TOTAL = r"(grand |sub-? ?)?(totals?|totale|totaal|sum|summe|somme|suma|gesamt|insgesamt|合計|合计|итого)"
_MEAN = r"means?|averages?|avg|mittelwert|durchschnitt|moyenne|promedio|gemiddelde|平均|среднее"
_DEVIATION = r"(st|std|standard) ?"


def _deviations(values: Floats) -> Floats:
    return np.array([values.std(), values.std(ddof=min(1, values.size - 1))])


_STATISTICS: dict[str, Statistic] = {
    TOTAL: np.sum,
    _MEAN: np.mean,
    "overall|all": lambda values: [values.sum(), values.mean()],
    "median": np.median,
    "min(imum)?": np.min,
    "max(imum)?": np.max,
    "range": np.ptp,
    "n|count": np.size,
    rf"s ?d|std|{_DEVIATION}dev(iation)?( ?[sp])?|standardabweichung": _deviations,
    rf"s ?e( ?m)?|{_DEVIATION}err(or)?( of( the)? mean)?": lambda values: (
        _deviations(values) / np.sqrt(values.size)
    ),
    "var(iance)?": lambda values: _deviations(values) ** 2,
    "%? ?(cv|rsd) ?%?|coefficient of variation": lambda values: np.outer(
        _deviations(values) / values.mean(), [1, 100]
    ),
    "q1|25%": lambda values: np.quantile(values, 0.25),
    "q2|50%": np.median,
    "q3|75%": lambda values: np.quantile(values, 0.75),
    "iqr": lambda values: np.ptp(np.quantile(values, [0.25, 0.75])),
}
# People, states, countries, quarters and doses.
_ALSO_A_NAME = re.compile(r"min|max|n|sd|se|sem|cv|rsd|var|all|range|q\d|\d+%")
_REMARK = re.compile(r" ?[:(].*| (of |for )?all\b.*| values?$")


class Label(NamedTuple):
    text: str
    statistic: Statistic
    may_be_a_name: bool = False


def label_of(row: Row) -> Label | None:
    """The cell that calls the row a summary: the first that is filled, or else a plain "Total"."""
    texts = [text for text in row.texts if text]
    if not texts:
        return None
    words = " ".join(_REMARK.sub("", texts[0].lower()).replace(".", " ").split())
    for pattern, statistic in _STATISTICS.items():
        if re.fullmatch(pattern, words):
            return Label(texts[0], statistic, bool(_ALSO_A_NAME.fullmatch(words)))
    for pattern in (TOTAL, _MEAN, "median"):
        # "Class average" is a summary, but "Mean Girls" need not be.
        if found := re.search(rf"(?<!\S)({pattern})(?!\S)", words):
            return Label(texts[0], _STATISTICS[pattern], found.end() < len(words))
    return next((Label(text, np.sum) for text in texts if re.fullmatch(TOTAL, text, re.IGNORECASE)), None)
