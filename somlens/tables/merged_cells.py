"""Cells of a sheet that are merged down a column, whose value is stored in the top one only."""

from collections.abc import Iterable
from typing import NamedTuple

from somlens.base.progress import checkpoint
from somlens.base.words import on_lines
from somlens.tables.cells import Row
from somlens.tables.notes import Notes


class Merge(NamedTuple):
    place: int  # among a row's cells
    first_line: int
    last_line: int


def filled_down(rows: list[Row], merges: Iterable[Merge], body_line: int, notes: Notes) -> list[Row]:
    """`rows` are on consecutive lines. Those above `body_line` stay, or a name would become its own unit."""
    filled, lines, offset = list(rows), set(), rows[0].line
    for place, first, last in merges:
        checkpoint()
        if not body_line <= first <= rows[-1].line or not 0 <= place < len(rows[0].cells):
            continue
        value = rows[first - offset].cells[place]
        for row in filled[first + 1 - offset : last + 1 - offset]:
            if value != "" and not row.is_blank:
                filled[row.line - offset] = Row(
                    row.line, (*row.cells[:place], value, *row.cells[place + 1 :])
                )
                lines.add(row.line)
    if lines:
        notes.add(f"Merged cells gave their value to {on_lines(sorted(lines))}.")
    return filled
