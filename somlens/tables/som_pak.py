"""SOM_PAK data files: the number of variables, then one row a line with its labels after its numbers."""

import re
from dataclasses import dataclass, replace

from somlens.base.errors import SomlensError
from somlens.base.progress import checkpoint
from somlens.base.words import counted, quoted
from somlens.tables.cells import Cell, Grid, Row
from somlens.tables.dialect import Dialect, split_lines
from somlens.tables.limits import check_shape
from somlens.tables.read_settings import ReadSettings
from somlens.tables.text_files import text_grid

_ANNOUNCEMENT = re.compile(r"([1-9][0-9]{0,5})(\s+(hexa|rect)\b.*)?")
_OPENING_BYTES = 500_000


@dataclass(frozen=True)
class _SomPak(Dialect):
    variables: int = 1
    announced_on: int = 1  # the line

    @property
    def suits_pandas(self) -> bool:
        return False  # a row may have any number of labels

    def split(self, lines: list[str], first_line: int = 1) -> list[Row]:
        rows = []
        for number, line in enumerate(lines, first_line):
            checkpoint()
            words = line.split()
            if number <= self.announced_on or not words or words[0].startswith("#"):
                continue
            if len(words) < self.variables:
                raise SomlensError(
                    f"Line {number} has {counted(len(words), 'value')}, but the file announces "
                    f"{self.variables}: {quoted(line)}. Write x for a missing value."
                )
            rows.append(
                Row(number, (*map(_value, words[: self.variables]), " ".join(words[self.variables :])))
            )
        return rows


def som_pak_grid(data: bytes | bytearray, source: str) -> Grid | None:
    """None for other text. Plain tables are called .dat too, so the content decides."""
    lines = [
        line.strip() for line in split_lines(data[:_OPENING_BYTES].decode("utf-8-sig", "replace"))[:1000]
    ]
    filled = [index for index, line in enumerate(lines) if line and not line.startswith("#")]
    if len(filled) < 2 or not (announced := _ANNOUNCEMENT.fullmatch(lines[filled[0]])):
        return None
    variables = int(announced[1])
    if len(lines[filled[1]].split()) < variables or (variables == 1 and not source.lower().endswith(".dat")):
        return None
    check_shape(1, variables)
    grid = text_grid(data, ReadSettings(), _SomPak("space", variables=variables, announced_on=filled[0] + 1))
    names = next((line.split()[1:] for line in lines if line.split()[:1] == ["#n"]), [])
    names += [f"Variable {place + 1}" for place in range(len(names), variables)]
    # Left without a name, the column is dropped if no later row has a label either.
    label = "Label" if any(row.cells[-1] for row in grid.head + grid.tail) else ""
    return replace(grid, names=[*names[:variables], label])


def _value(word: str) -> Cell:
    """The format has a decimal point, so 1.234 is not in doubt."""
    try:
        return float(word)
    except ValueError:
        return "NA" if word == "x" else word
