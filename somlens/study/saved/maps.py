"""Maps in a file: the scaling and lattice that they share, and the weights of each."""

from dataclasses import replace

import numpy as np

from somlens.base.arrays import Floats
from somlens.base.progress import stage
from somlens.maps.cloud import Cloud
from somlens.maps.lattice import LATTICES, MAX_UNITS, Lattice
from somlens.maps.settings import MapSettings
from somlens.maps.som import Som
from somlens.study.saved.record import LEAST_POSITIVE, Document, Record, floats, integers
from somlens.study.saved.settings import settings_document, settings_in
from somlens.tables.prepare import MAX_MAGNITUDE, Prepared, apply_scaling
from somlens.tables.scaling import Variable
from somlens.tables.table import TRANSFORMS, Table

LARGEST_WEIGHT = 10 * MAX_MAGNITUDE  # a unit can start a little outside the rows


def map_document(som: Som) -> Document:
    prepared = som.prepared
    return {
        "variables": [
            {"name": it.name, "transform": it.transform, "spread": it.spread, "categories": it.categories}
            for it in prepared.variables
        ],
        "centres": floats([centre for variable in prepared.variables for centre in variable.centre]),
        "rows": integers(prepared.rows),
        "notes": prepared.notes,
        "lattice": {"kind": som.lattice.kind, "rows": som.lattice.rows, "columns": som.lattice.columns},
        "settings": som.settings and settings_document(som.settings),
        **weights_document(som),
    }


def map_in(record: Record, table: Table) -> Som:
    lattice = _lattice_in(record)
    variables = _variables_in(record, table)
    weights, emphasis = weights_in(record, lattice.size, sum(len(it.centre) for it in variables))
    settings = settings_in(record.record("settings"), MapSettings) if "settings" in record else None
    with stage(end=0.5):
        prepared = _prepared_in(record, table, variables)
    with stage(start=0.5):
        return Som(prepared, Cloud.of(prepared.data), lattice, weights, settings, emphasis)


def weights_document(som: Som) -> Document:
    plain = np.ndim(som.emphasis) == 0 and som.emphasis == 1
    emphasis = None if plain else np.broadcast_to(som.emphasis, som.weights.shape[1])
    return {"weights": floats(som.weights), "emphasis": floats(emphasis)}


def weights_in(record: Record, units: int, components: int) -> tuple[Floats, Floats | float]:
    """The weights, and the emphasis."""
    weights = record.floats("weights", (units, components), -LARGEST_WEIGHT, LARGEST_WEIGHT)
    return weights, record.floats("emphasis", (components,), LEAST_POSITIVE) if "emphasis" in record else 1.0


def _lattice_in(record: Record) -> Lattice:
    saved = record.record("lattice")
    rows, columns = saved.integer("rows", 1, MAX_UNITS), saved.integer("columns", 1, MAX_UNITS)
    if not 2 <= rows * columns <= MAX_UNITS:
        record.refuse("lattice", f"does not have from 2 to {MAX_UNITS:,} units")
    return Lattice(rows, columns, saved.choice("kind", LATTICES))


def _variables_in(record: Record, table: Table) -> list[Variable]:
    saved = record.records("variables")
    names = [it.value("name", str) for it in saved]
    if not 0 < len(names) == len(table.columns.keys() & set(names)):
        record.refuse("variables", "does not name different columns of the table")
    categories = [it.items("categories", str) for it in saved]
    ends = np.cumsum([len(each) or 1 for each in categories])
    centres = np.split(record.floats("centres", (int(ends[-1]),)), ends[:-1])
    variables = []
    for it, name, words, centre in zip(saved, names, categories, centres, strict=True):
        if table.is_numeric(name) == bool(words) or len(set(words)) < len(words):
            it.refuse("categories", "does not suit the column")
        spread, transform = it.number("spread", LEAST_POSITIVE), it.choice("transform", TRANSFORMS)
        variables.append(Variable(name, tuple(centre.tolist()), spread, transform, words))
    return variables


def _prepared_in(record: Record, table: Table, variables: list[Variable]) -> Prepared:
    """Scaling the cells again is about as quick as reading scaled ones, and halves the file."""
    rows = record.indexes("rows", len(table.frame))
    with record.blaming("variables"), np.errstate(over="ignore"):
        prepared = apply_scaling(table, variables)
    if not len(rows) or not np.array_equal(rows, prepared.rows):
        record.refuse("rows", "does not match the table")
    return replace(prepared, notes=record.items("notes", str))
