"""The role that a column starts with."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from somlens.base.arrays import Floats
from somlens.base.progress import checkpoint
from somlens.base.words import listed, quoted
from somlens.tables.limits import MAX_CATEGORIES
from somlens.tables.notes import Notes
from somlens.tables.number_codes import are_dates, are_long_codes
from somlens.tables.table import Column
from somlens.tables.words import DATE

# Listed, since humid and lipid also end in id, and an atomic number is a measurement.
_THING = (
    r"sample|subject|subj|patient|case|record|serial|row|customer|cust|order|station|plot|employee|emp|user"
    r"|student|member|client|account|acct|invoice|ticket|transaction|product|item|store|site|participant"
    r"|respondent|person|passenger|player|policy|loan|batch|lot|session|device|object|movie|school|kunden"
)
_IDENTIFIER = re.compile(
    r"(.* )?(id|uid|uuid|guid|identifier|zip|postcode|(zip|postal|bar) ?code|fips|geoid|seqn|ssn|isbn|sku)"
    rf"|(id|fips) .*|unnamed 0|row ?names?|({_THING}) ?(id|no|nr|num|number|nummer|code|key)"
)
# These can also head a count or a yes and no, so the numbers must be long too.
_LONG_IDENTIFIER = re.compile(
    r"(.* )?(((tele)?phone|telefon|tel|fax|acct|ean) ?(no|nr|number)?|(mobile|card) ?(no|nr|number))"
)
_MAYBE_IDENTIFIER = re.compile(r".*(id|key|code| no| nr)")
_NUMBER_AND_MORE = re.compile(
    r"[-+−<>~]?(?:[$€£¥]\d[\d.,]* ?[a-z]{1,7}|\d+[.,]\d+ ?[a-z]{1,3}"
    r"|[$€£¥]?\d[\d.,]*%? ?(?:[kmb]|\*+|(?:[(\[±]|\+/?-) ?[-+−±]?\.?\d.*))",
    re.IGNORECASE,
)
_COUNTER = re.compile(
    r"(.* )?(no|nr|num|number|index|idx)|#|№|n|i|row|obs|observation|case|sample|subject|patient|record|run"
    r"|participant|respondent|code|key|name"
)
_CLASS = re.compile(r"(class|label|target|cluster|group|species|category|cultivar|variety)( (id|no|label))?")
_YEAR = re.compile(r"(.* )?(year|yr)|jahr|année|año|ano|anno")
_DATE = re.compile(r"(.* )?(date|datum|fecha|timestamp|datetime)")
_MOST_NUMBERED_CLASSES = 30
# In fewer rows, a measurement may well count up by one.
_ROWS_TO_TRUST_A_COUNT = 10
_SMALLEST_SERIAL_NUMBER = 10_000  # above ages, years and wavelengths
_SAMPLE_ROWS = 20_000


@dataclass(frozen=True)
class Typed:
    """A column whose cells are settled: floats, or text in an array of objects. NaN is missing in both."""

    name: str
    values: np.ndarray[Any, Any]
    unit: str = ""
    yes_no: bool = False
    unnamed: bool = False  # its header cell was empty, as over the row names of R and pandas
    huge: bool = False  # it has whole numbers so long that a library may have rounded them

    @property
    def is_numeric(self) -> bool:
        return bool(self.values.dtype.kind == "f")


def unique_names(headings: Sequence[str], notes: Notes) -> list[str]:
    """Empty headings become Column 3, and repeated ones x (2)."""
    wanted = [heading or f"Column {place}" for place, heading in enumerate(headings, 1)]
    taken, copies, names = set(wanted), dict.fromkeys(wanted, 0), []
    for heading in wanted:
        copies[heading] += 1
        name = heading
        if copies[heading] > 1:
            while (name := f"{heading} ({copies[heading]})") in taken:
                copies[heading] += 1
            taken.add(name)
        names.append(name)
    if renamed := [name for name, heading in zip(names, wanted, strict=True) if name != heading]:
        notes.add(f"Repeated column names were numbered: {listed(renamed)}.")
    return names


def names_an_identifier(name: str) -> bool:
    return bool(_IDENTIFIER.fullmatch(_words(name)))


def assemble(
    typed: Sequence[Typed], notes: Notes, ignored: Collection[str] = ()
) -> tuple[pd.DataFrame, dict[str, Column]]:
    """The frame, and each column's role."""
    roles, cells = {}, {}
    for place, column in enumerate(typed):
        checkpoint()
        if column.name in ignored:
            roles[column.name] = "ignored"
        elif column.is_numeric:
            roles[column.name] = _role_of_numbers(column, place == 0, notes)
        else:
            roles[column.name] = _role_of_text(column, place == 0, notes)
        cells[column.name] = column.values if column.is_numeric else pd.array(column.values, dtype="str")
    # Numbers and dates name the rows only for want of anything better.
    named = "name" in roles.values()
    for name in [name for name, role in roles.items() if role == "spare name"]:
        roles[name], named = "ignored" if named else "name", True
    columns = {each.name: Column(roles[each.name], unit=each.unit, yes_no=each.yes_no) for each in typed}
    # Copying joins the columns in one block. pandas needs that of a wide frame; a long one is spared it.
    return pd.DataFrame(cells, copy=len(typed) > 50), columns


def _words(name: str) -> str:
    """PassengerId, passenger_id and Passenger-ID all give "passenger id"."""
    return " ".join(re.findall(r"[^\W_]+|[#№]", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))


def _whole(values: Floats) -> bool:
    return bool((values == np.floor(values)).all())


def _role_of_numbers(column: Typed, first: bool, notes: Notes) -> str:
    sample = column.values[:: max(1, len(column.values) // _SAMPLE_ROWS)]
    sample = sample[~np.isnan(sample)]
    if not sample.size and np.isnan(column.values).all():
        notes.about(column.name, "no values, so ignored by default.")
        return "ignored"
    if column.yes_no or not sample.size:
        return "variable"
    words = _words(column.name)
    if column.unit in ("", "s", "ms") and not _IDENTIFIER.fullmatch(words) and are_dates(sample, words):
        return _as_date(column, notes)
    if column.unit or not _whole(sample):
        return "variable"
    distinct = len(np.unique(sample))
    unique = distinct == len(sample)
    if _CLASS.fullmatch(words) and distinct <= _MOST_NUMBERED_CLASSES and not unique:
        notes.about(column.name, "taken as numbered classes, so not trained on by default.")
        return "class"
    long = _LONG_IDENTIFIER.fullmatch(words) and sample.min() >= 1e6
    if _IDENTIFIER.fullmatch(words) or long or (first and column.unnamed and unique):
        notes.about(column.name, "taken as an identifier, so not trained on by default.")
        return "spare name" if unique else "ignored"
    if _is_running_number(column.values, first, bool(_COUNTER.fullmatch(words))):
        notes.about(column.name, "taken as a running number, so not trained on by default.")
        return "spare name" if _COUNTER.fullmatch(words) else "passive"
    years = _YEAR.fullmatch(words) and not re.search(r"\bper\b|/", f"{words} {column.name}")
    if (years and 1500 <= sample.min() <= sample.max() <= 2200) or _DATE.fullmatch(words):
        return _as_date(column, notes)
    hinted = _MAYBE_IDENTIFIER.fullmatch(words)
    if unique and (hinted or first) and are_long_codes(sample, digits=5 if hinted else 8):
        remark = "whole numbers of one length that never repeat. If they are identifiers, change the role."
        notes.about(column.name, remark, doubt=True)
    return "variable"


def _as_date(column: Typed, notes: Notes) -> str:
    notes.about(column.name, "taken as a date, so by default drawn on the map but not trained on.")
    return "passive"


def _is_running_number(values: Floats, first: bool, named_so: bool) -> bool:
    if len(values) < (3 if named_so else _ROWS_TO_TRUST_A_COUNT):
        return False
    with np.errstate(over="ignore"):
        steps = np.diff(values)
    if named_so and first:
        return bool((steps > 0).all() and np.median(steps) == 1)
    return bool(
        (steps == 1).all() and (named_so or values[0] in (0, 1) or values[0] >= _SMALLEST_SERIAL_NUMBER)
    )


def _role_of_text(column: Typed, first: bool, notes: Notes) -> str:
    sample = column.values[:: max(1, len(column.values) // _SAMPLE_ROWS)]
    sample = sample[pd.notna(sample)]
    distinct = pd.unique(sample)
    mostly_unique = len(distinct) > 0.8 * len(sample)
    if _share(DATE, distinct) > 0.8:
        notes.about(column.name, "dates or times, which are not trained on by default.")
        return "spare name" if mostly_unique else "ignored"
    few = 0 < len(distinct) <= min(MAX_CATEGORIES, max(10, len(sample) // 2))
    if (mostly_unique or not few) and _share(_NUMBER_AND_MORE, distinct) > 0.8:
        remark = f"kept as text, since cells such as {quoted(distinct[0])} hold more than a number."
        advice = "To train on it, leave only the number in each cell."
        notes.about(column.name, f"{remark} {advice}", doubt=True, kind="cells hold more than a number")
        return "spare name" if first and mostly_unique else "ignored"
    if mostly_unique and (first or 2 * len(sample) > min(len(column.values), _SAMPLE_ROWS)):
        return "name"
    if few:
        return "class"
    example = f", such as {quoted(distinct[0])}" if len(distinct) else ""
    remark = "text that is neither names nor a few classes"
    notes.about(column.name, f"{remark}{example}, so ignored by default.", kind=remark)
    return "ignored"


def _share(pattern: re.Pattern[str], cells: np.ndarray[Any, Any]) -> float:
    return float(np.mean([bool(pattern.fullmatch(cell)) for cell in cells[:100]])) if len(cells) else 0.0
