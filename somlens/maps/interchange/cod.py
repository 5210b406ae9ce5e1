"""SOM_PAK map files. Their units are in our order, and their hexagonal rows are shifted as ours are."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from somlens.base.arrays import Floats
from somlens.base.errors import SomlensError
from somlens.base.files import replacing
from somlens.base.progress import report, stage
from somlens.base.words import counted, quoted
from somlens.maps.interchange.cod_columns import as_word, som_on
from somlens.maps.interchange.foreign import check_size
from somlens.maps.lattice import Lattice
from somlens.maps.settings import MapSettings
from somlens.maps.som import Som
from somlens.tables.decoding import to_utf8
from somlens.tables.dialect import split_lines
from somlens.tables.read import as_table, file_bytes

_LATTICES = {"hexa": "hexagonal", "rect": "rectangular"}
_HEADER = re.compile(r"(\d{1,9})\s+(hexa|rect)\s+(\d{1,9})\s+(\d{1,9})(\s.*)?", re.IGNORECASE)


def write_cod(som: Som, path: str | os.PathLike[str]) -> None:
    """The scaled weights, in full precision. The format has no place for the scaling or for a focus."""
    with replacing(Path(path).expanduser()) as file, stage("Saving"):
        for line in _lines(som):
            file.write(f"{line}\n".encode(errors="replace"))


def _lines(som: Som) -> Iterator[str]:
    lattice = som.lattice
    word = next(word for word, kind in _LATTICES.items() if kind == lattice.kind)
    yield f"{som.weights.shape[1]} {word} {lattice.columns} {lattice.rows} gaussian"
    yield " ".join(["#n", *map(as_word, som.variable_names)])
    for unit, weights in enumerate(som.weights):
        report(unit / lattice.size)
        yield " ".join(map(repr, weights.tolist()))


def read_cod(path: str | os.PathLike[str], table: Any, scaling: str = MapSettings.scaling) -> Som:
    """The map in the file, with the rows of `table`, which must be those that it was trained on.

    The file holds no scaling, so that is learnt again from the table.
    """
    MapSettings(scaling=scaling)
    with stage("Reading the map", end=0.3):
        raw = file_bytes(path)
        try:
            lattice, names, weights = _parsed(split_lines(to_utf8(raw, None)[0].decode("utf-8-sig")))
        except SomlensError as error:
            raise SomlensError(
                f"{quoted(Path(path).name)} cannot be read as a SOM_PAK map. {error}"
            ) from None
    with stage("Reading the map", start=0.3):
        return som_on(as_table(table), scaling, lattice, names, weights)


def _parsed(lines: list[str]) -> tuple[Lattice, list[str], Floats]:
    lines = [line.strip() for line in lines]
    filled = [(number, line) for number, line in enumerate(lines, 1) if line and not line.startswith("#")]
    if not filled or not (header := _HEADER.fullmatch(filled[0][1])):
        raise SomlensError("It must start with variables, lattice, columns and rows, as in “4 hexa 6 11”.")
    width, lattice = int(header[1]), Lattice(int(header[4]), int(header[3]), _LATTICES[header[2].lower()])
    check_size(lattice, width)
    if len(filled) - 1 != lattice.size:
        raise SomlensError(f"It announces {lattice.size:,} units, but has {len(filled) - 1:,}.")
    units: list[Floats] = []
    for number, line in filled[1:]:
        report(len(units) / lattice.size)
        units.append(_unit(number, line, width))
    names = next((line.split()[1:] for line in lines if line[:3].split() == ["#n"]), [])
    return lattice, names if len(names) == width else [], np.array(units)


def _unit(number: int, line: str, width: int) -> Floats:
    """Words after the numbers are the unit's labels."""
    try:
        weights = np.array(line.split()[:width], dtype=float)
        if len(weights) == width and np.isfinite(weights).all():
            return weights
    except ValueError:
        pass
    raise SomlensError(f"Line {number} must start with {counted(width, 'number')}: {quoted(line)}.")
