"""SOM_PAK data files: the number of variables, then one row a line with its labels after its numbers."""

import re

from somlens.base.errors import SomlensError
from somlens.base.progress import checkpoint
from somlens.tables.cells import Cell, Grid, Row, row_grid
from somlens.tables.dialect import split_lines
from somlens.tables.limits import check_shape
from somlens.tables.notes import quoted

_OPENING = re.compile(
    rb"(?:[ \t]*(?:#[^\r\n]*+)?+[\r\n])*+[ \t]*([1-9]\d{0,5})(?:[ \t]+(?:hexa|rect)\b[^\r\n]*)?[ \t]*[\r\n]"
)
_CHUNK = 1 << 20


def is_som_pak(data: bytes | bytearray, source: str) -> bool:
    """Plain tables are called .dat too, so the first row must have as many cells as were announced."""
    opening = _OPENING.match(data, 0, _CHUNK)
    if not opening:
        return False
    variables = int(opening[1])
    lines = bytes(data[opening.end() : opening.end() + _CHUNK]).splitlines()
    first = next((line.split() for line in lines if line.strip() and line.strip()[:1] != b"#"), [])
    return len(first) >= variables and (variables > 1 or source.lower().endswith((".dat", ".cod")))


def som_pak_grid(data: bytes | bytearray) -> Grid:
    variables, names, rows = 0, list[str](), list[Row]()
    for number, line in enumerate(split_lines(data.decode()), 1):
        checkpoint()
        words = line.split()
        if words[:1] == ["#n"]:
            names = words[1:]
        elif not words or words[0].startswith("#"):
            continue
        elif not variables:
            variables = int(words[0])
            check_shape(1, variables)
        elif len(words) < variables:
            raise SomlensError(
                f"Line {number} has {len(words)} values, but the file announces {variables}: {quoted(line)}. "
                "Write x for a missing value."
            )
        else:
            cells: list[Cell] = [_value(word) for word in words[:variables]]
            rows.append(Row(number, [*cells, " ".join(words[variables:])]))
    names += [f"Variable {place + 1}" for place in range(len(names), variables)]
    labelled = any(row.cells[-1] for row in rows)
    return row_grid(rows, separator="space", names=names[:variables] + ["Label"] * labelled)


def _value(word: str) -> Cell:
    """The format has a decimal point, so 1.234 is not in doubt."""
    try:
        return float(word)
    except ValueError:
        return "NA" if word == "x" else word
