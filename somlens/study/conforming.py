"""A new table's cells as a map's variables take them. The reader types each file afresh, so types differ."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from somlens.base.arrays import Floats, Ints
from somlens.base.progress import checkpoint
from somlens.base.words import quoted
from somlens.tables.cells import Piece
from somlens.tables.columns import RawColumn, Typist
from somlens.tables.names import loose_name
from somlens.tables.notes import Notes
from somlens.tables.numbers import any_number, parse_number
from somlens.tables.read_settings import ReadSettings
from somlens.tables.scaling import Variable
from somlens.tables.table import Column, Table, cell_text
from somlens.tables.words import YES_NO

_ANSWERS = {**YES_NO, "t": 1.0, "f": 0.0}


@dataclass(frozen=True, eq=False)
class Conformed:
    """One column. A cell that cannot be used has become missing."""

    values: Any  # floats, or the variable's own categories
    refused: Ints  # the rows of such cells
    reasons: list[str]  # one for each of those


def conform(variable: Variable, trained: Column, table: Table, name: str, largest: float) -> Conformed:
    """`trained` is how training saw the column, and `largest` bounds a scaled value's size."""
    cells, answers = table.frame[name], table.columns[name].yes_no
    values: Any
    if variable.categories:
        codes = _meanings(cells, _category_finder(variable.categories, answers))
        values = pd.array(variable.categories, dtype="str").take(
            np.nan_to_num(codes, nan=-1).astype(np.intp), allow_fill=True
        )
        faults = {"is not one of the map's categories": np.isnan(codes)}
    else:
        numbers = _numbers(cells, trained, answers, table.detected)
        transformed = variable.transformed(numbers)
        with np.errstate(over="ignore"):
            huge = np.abs((transformed - variable.centre[0]) / variable.spread) > largest
        values = np.where(huge | np.isnan(transformed), np.nan, numbers)
        faults = {
            "is neither yes nor no" if trained.yes_no else "is not a number": np.isnan(numbers),
            f"is outside the range of the {variable.transform} transform": np.isnan(transformed),
            "is too large to compute with": huge,
        }
    refused = np.flatnonzero(cells.notna().to_numpy() & np.logical_or.reduce(list(faults.values())))
    kinds, words = np.argmax([fault[refused] for fault in faults.values()], axis=0), list(faults)
    reasons = []
    for cell, kind in zip(cells.iloc[refused].tolist(), kinds.tolist(), strict=True):
        checkpoint()
        shown = ("yes" if cell else "no") if answers else cell_text(cell)
        reasons.append(f"{name}: {quoted(shown)} {words[kind]}")
    return Conformed(values, refused, reasons)


def with_percentages_like(trained: Table, table: Table, found: Mapping[str, str]) -> tuple[Table, list[str]]:
    """45% is 45 in a text file but 0.45 in a workbook. Gives `table` the scale of `trained`, and notes."""
    notes = []
    for name, own in found.items():
        units = trained.columns[name].unit, table.columns[own].unit
        if sorted(units) != ["", "%"] or not (trained.is_numeric(name) and table.is_numeric(own)):
            continue
        sides = [(trained, name), (table, own)]
        (plain, plain_name), (percent, percent_name) = sides if units[1] else sides[::-1]
        fractions, percents = (
            plain.frame[plain_name].abs().median(),
            percent.frame[percent_name].abs().median(),
        )
        # Nearer to a hundredth of the percentages than to them.
        if plain.sheets and fractions < percents / 10:
            cells = table.frame[own] / 100 if units[1] else table.frame[own] * 100
            table = replace(table, frame=table.frame.assign(**{own: cells})).with_columns(own, unit=units[0])
            notes.append(
                f"{quoted(own)} was turned into {'fractions' if units[1] else 'percentages'}, like the map's."
            )
    return table, notes


def _meanings(cells: "pd.Series[Any]", meaning: Callable[[Any], float]) -> Floats:
    """Each distinct cell is looked at once."""
    codes, distinct = cells.factorize()
    meanings = []
    for cell in distinct.tolist():
        checkpoint()
        meanings.append(meaning(cell))
    return np.take([*meanings, np.nan], codes)


def _category_finder(categories: tuple[str, ...], answers: bool) -> Callable[[str | float], float]:
    """A file with only the categories 1 and 2, or only yes and no, was read as numbers."""
    # Our CSV files put an apostrophe before a category that looks like a formula.
    exact = {mark + category: place for mark in ("'", "") for place, category in enumerate(categories)}
    alike: dict[str | float | None, list[int]] = {}
    for place, category in enumerate(categories):
        number = any_number(category)
        value = _ANSWERS.get(category.lower()) if answers else number and number.value
        for key in (loose_name(category), value):
            alike.setdefault(key, []).append(place)

    def find(cell: str | float) -> float:
        if cell in exact:
            return exact[str(cell)]
        places = alike.get(loose_name(cell) if isinstance(cell, str) else cell, [])
        return places[0] if len(places) == 1 else np.nan

    return find


def _numbers(cells: "pd.Series[Any]", trained: Column, answers: bool, reading: ReadSettings) -> Floats:
    """In a short file, a few words among the numbers are enough to make the column text."""
    if cells.dtype.kind != "f":
        numbers = _meanings(cells, lambda cell: _number(cell, trained, reading))
    else:
        numbers = np.full(len(cells), np.nan) if answers and not trained.yes_no else cells.to_numpy()
    return np.where(np.isin(numbers, (0, 1)), numbers, np.nan) if trained.yes_no else numbers


def _number(cell: str, trained: Column, reading: ReadSettings) -> float:
    if trained.yes_no and cell.lower() in _ANSWERS:
        return _ANSWERS[cell.lower()]
    mark = reading.decimal or "."
    number = parse_number(cell, mark) or any_number(cell)
    if not number or number.unit not in ("", trained.unit):
        return np.nan
    if not number.bound:
        return number.value
    # What a cell such as <0.01 becomes is the reader's rule.
    typist = Typist(replace(reading, decimal=mark), Notes(), str)
    (typed,) = typist.typed([RawColumn("", [Piece(None, cell)])])
    return float(typed.values[0]) if typed.is_numeric else np.nan
