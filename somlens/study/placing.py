"""New rows on a map that is already trained."""

import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from somlens.base.arrays import Floats, Ints
from somlens.base.errors import SomlensError
from somlens.base.progress import checkpoint, each, stage
from somlens.base.words import counted, joined, listed, quoted
from somlens.maps.anchored import cloud_like
from somlens.maps.som import Som
from somlens.study.conforming import Conformed, conform, with_percentages_like
from somlens.study.fit import USUAL_SHARE, poor_fits
from somlens.study.results import beside
from somlens.study.study import Study
from somlens.tables.names import loose_name, match_names
from somlens.tables.prepare import MAX_MAGNITUDE, apply_scaling
from somlens.tables.read import as_table, read_table
from somlens.tables.scaling import Variable
from somlens.tables.table import Table
from somlens.tables.words import MISSING

_FURTHEST = 1e100  # times the reach of the training rows, which keeps squares in range


@dataclass(frozen=True, eq=False)
class Placement:
    frame: pd.DataFrame  # every input row: its own columns, then unit, cluster, error, poor_fit and note
    som: Som | None  # the map with the new rows as its rows, if any could be placed
    notes: tuple[str, ...]


def read_for_placing(study: Study, path: str | os.PathLike[str], **overrides: Any) -> Table:
    """As `read_table`, with the missing markers and the detection limit of the map's own table."""
    trained = study.som.table
    kept = {"missing": trained.reading.missing, "detection_limit": trained.reading.detection_limit}
    table = _read_like(trained, path, kept | overrides)
    if table.detected.header == 0 and trained.detected.header and overrides.get("header") is None:
        # A few rows may be too few to tell a header from data, but here the names are known.
        headed = read_table(path, **(kept | overrides | {"header": 1})) if len(table.frame) > 1 else table
        if match_names(trained.named("variable"), headed.columns):
            return headed
    return table


def _read_like(trained: Table, path: str | os.PathLike[str], settings: dict[str, Any]) -> Table:
    """Where a few rows leave the decimal mark open, and are written like the map's table, they take its."""
    own: Table | SomlensError
    try:
        own = read_table(path, **settings)
    except SomlensError as error:
        own = error
    if (isinstance(own, SomlensError) or own.doubts) and not settings.get("decimal"):
        with suppress(SomlensError):
            alike = read_table(path, **(settings | {"decimal": trained.detected.decimal}))
            if alike.detected.separator == trained.detected.separator and (
                isinstance(own, SomlensError) or len(alike.doubts) < len(own.doubts)
            ):
                return alike
    if isinstance(own, SomlensError):
        raise own
    return own


def place(study: Study, table: Any) -> Placement:
    """Put the rows of a Table, DataFrame or array on the study's current map, with the map's own scaling.

    A cell that the map cannot use counts as missing, and its row's note says so. A row is placed if it has
    any usable cell.
    """
    trained, table = study.som, as_table(table)
    found = _matched_columns(trained, table)
    table, converted = with_percentages_like(trained.table, table, found)
    largest = min(_FURTHEST * trained.cloud.scale, MAX_MAGNITUDE)

    def conformed(variable: Variable) -> Conformed:
        return conform(variable, trained.table.columns[variable.name], table, found[variable.name], largest)

    with stage("Placing rows", end=0.2):
        columns = dict(zip(found, each(conformed, trained.prepared.variables), strict=True))
    with stage("Placing rows", 0.2, 0.4):
        som = _with_rows(trained, _as_trained(trained.table, table, found, columns))
    rows: Ints = np.zeros(0, dtype=np.intp)
    units = clusters = rows
    errors: Floats = np.zeros(0)
    poor, limit = np.zeros(0, dtype=bool), 0.0
    if som:
        with stage("Placing rows", 0.4, 0.7):
            rows, units, errors = som.rows, som.best_units, som.matches.errors
        with stage("Placing rows", 0.7, 0.8):
            poor, limit = poor_fits(trained, som)
        with stage("Placing rows", start=0.8):
            clusters = study.clusters.get().units[units]

    places = np.full(len(table.frame), -1)
    places[rows] = np.arange(len(rows))
    results = {"unit": ("Int64", units), "cluster": ("Int64", clusters), "error": ("float64", errors)}
    added = {
        name: pd.Series(values, dtype=kind).array.take(places, allow_fill=True)
        for name, (kind, values) in (results | {"poor_fit": ("boolean", poor)}).items()
    }
    frame = beside(table.frame, added | {"note": _row_notes(table, columns, places)})
    notes = [f"Placed {len(rows):,} of {counted(len(frame), 'row')}."]
    if poor.any():
        notes.append(
            f"Poor fits: {counted(int(poor.sum()), 'row')} with an error over {limit:.3g}, allowing for "
            f"missing cells. {USUAL_SHARE:.0%} of the map's own rows are within that."
        )
    return Placement(
        frame, som, (*notes, *converted, *_column_notes(trained, table, found, columns), *table.notes)
    )


def _matched_columns(som: Som, table: Table) -> dict[str, str]:
    """The table's column for each of the map's variables, in the map's order."""
    names = [variable.name for variable in som.prepared.variables]
    found = match_names(names, table.columns)
    # In our own result tables, a namesake of one of our columns has been renamed.
    others = table.columns.keys() - names
    found |= {name: f"{name} (input)" for name in names if f"{name} (input)" in others}
    if not (lacking := [name for name in names if name not in found]):
        return {name: found[name] for name in names}
    spare = sorted(table.columns.keys() - found.values())
    if alike := [name for name in spare if loose_name(name) == loose_name(lacking[0])]:
        raise SomlensError(
            f"It is unclear whether {listed(alike)} in {table.source} is the map's {quoted(lacking[0])}. "
            "Give the column exactly that name."
        )
    raise SomlensError(
        f"{quoted(table.source)} has no column{'s' * (len(lacking) > 1)} {listed(lacking, 10)}, which the "
        f"map was trained on. Its columns are {listed(list(table.columns), 10)}. A column may be left empty."
    )


def _as_trained(
    trained: Table, table: Table, found: Mapping[str, str], columns: Mapping[str, Conformed]
) -> Table:
    """The new table under the training table's names and roles, with only usable cells in the variables."""
    variables = {own: name for name, own in found.items()}
    cells, uses = {}, {}
    for own, column in table.columns.items():
        checkpoint()
        if name := variables.get(own):
            cells[name], uses[name] = columns[name].values, trained.columns[name]
        else:
            role = trained.columns.get(own, column).role
            cells[own] = table.frame[own]
            uses[own] = replace(column, role="passive" if role == "variable" else role)
    return replace(table, frame=pd.DataFrame(cells, copy=False), columns=uses)


def _with_rows(trained: Som, table: Table) -> Som | None:
    with stage(end=0.5):
        prepared = apply_scaling(table, trained.prepared.variables)
    if not len(prepared.rows):
        return None
    # Measured from the training rows' centre, so that one wild row cannot cost the others their digits.
    with stage(start=0.5):
        return replace(trained, prepared=prepared, cloud=cloud_like(trained.cloud, prepared.data))


def _row_notes(table: Table, columns: Mapping[str, Conformed], places: Ints) -> Any:
    reasons: dict[int, str] = {}
    for column in columns.values():
        for row, reason in zip(column.refused.tolist(), column.reasons, strict=True):
            checkpoint()
            reasons[row] = f"{reasons[row]}; {reason}" if row in reasons else reason
    notes = _gap_notes(columns)
    notes[places < 0] = "Not placed: no values."
    for row, reason in reasons.items():
        checkpoint()
        notes[row] = f"Not placed. {reason}." if places[row] < 0 else f"Placed by its other values. {reason}."
    notes[list(table.excluded)] = "Not placed: excluded."
    return pd.array(notes, dtype="str")


def _gap_notes(columns: Mapping[str, Conformed]) -> Any:
    """For each row, the first variable that it lacks and how many more, or None."""
    names = list(columns)
    gaps = np.array([pd.isna(column.values) for column in columns.values()])
    codes, kinds = pd.factorize(gaps.sum(axis=0) * len(names) + gaps.argmax(axis=0))
    texts = [
        f"Placed without {joined([quoted(names[first])], count)}." if count else None
        for count, first in (divmod(kind, len(names)) for kind in kinds.tolist())
    ]
    return np.array(texts, dtype=object)[codes]


def _column_notes(
    som: Som, table: Table, found: Mapping[str, str], columns: Mapping[str, Conformed]
) -> list[str]:
    notes = []
    if renamed := [own for name, own in found.items() if own != name]:
        notes.append(f"Matched to the map's variables in spite of their spelling: {listed(renamed)}.")
    if faulty := [name for name, column in columns.items() if len(column.refused)]:
        cells = counted(sum(len(columns[name].refused) for name in faulty), "cell")
        notes.append(f"{cells} in {listed(faulty)} could not be used. Each row's note says why.")
    empty = {name for name, own in found.items() if table.frame[own].isna().all()}
    for variable in som.prepared.variables:
        own, trained = table.columns[found[variable.name]], som.table.columns[variable.name]
        if own.unit and trained.unit and own.unit != trained.unit:
            notes.append(f"{quoted(variable.name)} is in {own.unit}, but the map has it in {trained.unit}.")
        if variable.name in empty and (lost := [it for it in variable.categories if it.lower() in MISSING]):
            notes.append(
                f"In {quoted(variable.name)}, a category such as {listed(lost)} was read as missing."
            )
    if empty:
        notes.append(f"There are no values in {listed([name for name in found if name in empty])}.")
    return notes
