"""Results in plain sentences, for the window and the report."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from somlens.clusters.gaps import LEAST_ROWS, Gaps

_LEAST_EFFECT = 0.3


def gap_verdict(gaps: Gaps) -> str:
    if gaps.supported:
        return "The rows fall into separate groups: a test of the rows themselves finds a gap between them."
    if gaps.rows_tested < LEAST_ROWS:
        return "There are too few rows to show separate groups, so treat the data as one continuous cloud."
    return (
        "The data form one continuous cloud: a test of the rows finds no gap between groups. "
        "Bands and borders on these maps only divide it."
    )


def line_name(line: Mapping[Any, Any]) -> str:
    """What to call one line of the clusters' profiles."""
    return f"{line['variable']} = {line['category']}" if line["category"] else str(line["variable"])


def what_sets_apart(profiles: pd.DataFrame, cluster: int) -> str:
    own = profiles[(profiles["cluster"] == cluster) & (profiles["effect"].abs() >= _LEAST_EFFECT)]
    strongest = own.sort_values("effect", key=abs, ascending=False, kind="stable").head(3).to_dict("records")
    words = {False: ("low", "high"), True: ("seldom", "often")}
    parts = [f"{words[pd.notna(line['share'])][line['effect'] > 0]} {line_name(line)}" for line in strongest]
    return ", ".join(parts) or "nothing in particular"
