"""From a grid of cells to a Table: the one step that all formats share."""

from dataclasses import replace

import numpy as np

from somlens.base.errors import SomlensError
from somlens.base.progress import checkpoint, stage
from somlens.base.words import counted
from somlens.tables.body import Batch, Body, note_irregular_rows, without_footnotes
from somlens.tables.cells import Expected, Grid, Piece
from somlens.tables.columns import RawColumn, Typist, holds_codes, long_number, may_hold_numbers
from somlens.tables.header import Header, find_header
from somlens.tables.limits import check_shape
from somlens.tables.notes import Notes
from somlens.tables.numbers import proven_marks
from somlens.tables.read_settings import ReadSettings
from somlens.tables.roles import Typed, assemble, unique_names
from somlens.tables.side_cells import side_columns
from somlens.tables.summary_rows import data_among, summary_candidates
from somlens.tables.table import Table
from somlens.tables.totals import note_hidden_totals


def interpret(grid: Grid, settings: ReadSettings, notes: Notes) -> Table:
    header = find_header(grid, settings.header, notes)
    check_shape(1, header.width)
    head = [row for row in grid.head if row.line >= header.body_line]
    head, tail = (head, grid.tail) if grid.middle else ([], head + grid.tail)
    if grid.names is None:
        tail = without_footnotes(tail, header, notes)
    summaries = summary_candidates(tail, head)
    tail = [row for row in tail if not summaries or row.line < summaries[0].line]
    body = Body(header, head or tail, grid.separator)
    first = body.of_rows(head)
    expected = _expectation(first, header, body.full_width, settings)
    while True:
        with stage(end=0.85):
            middle = body.of_blocks(list(grid.middle), expected) if grid.middle else []
        batches = [first, *middle, body.of_rows(tail)]
        said = Notes()
        with stage(start=0.85):
            columns, lines, decimal = _typed(batches, header, body.width, grid.separator, settings, said)
        converted = expected.numeric & columns.keys() if grid.middle else ()
        if texts := {place for place in converted if not columns[place].is_numeric or columns[place].huge}:
            # These only began with numbers, and the rest must be kept as it was written.
            expected = replace(expected, numeric=expected.numeric - texts)
        elif summaries and (kept := data_among(summaries, columns, lines[-2:].tolist(), decimal, notes)):
            tail, summaries = tail + kept, []
        else:
            break
    note_irregular_rows(batches, notes)
    del batches, middle
    typed = list(columns.values())
    note_hidden_totals(typed, lines, notes)
    frame, roles = assemble(typed, said, ignored=side_columns(columns, said))
    return Table(
        frame,
        roles,
        notes=notes.sentences + said.sentences,
        doubts=notes.doubts + said.doubts,
        reading=settings,
        detected=replace(settings, separator=grid.separator, decimal=decimal, header=header.line),
    )


def _expectation(first: Batch, header: Header, width: int, settings: ReadSettings) -> Expected:
    """Which columns of the long middle a library may convert, and with which decimal mark."""
    proofs = {}
    for place, piece in enumerate(first.pieces):
        checkpoint()
        column = RawColumn(header.names[place] if place < len(header.names) else "", [piece])
        codes = holds_codes(column, place == 0) or long_number(column)
        if _is_filled(piece) and may_hold_numbers([piece]) and not codes:
            proofs[place] = proven_marks(column.texts)
    marks = set().union(*proofs.values())
    decimal = settings.decimal or (marks.pop() if len(marks) == 1 else None)
    return Expected(width, frozenset(proofs), decimal, max(header.cells[:20], key=len, default=""))


def _is_filled(piece: Piece) -> bool:
    return piece.numbers is not None or not (piece.text or " ").isspace()


def _typed(
    batches: list[Batch],
    header: Header,
    width: int,
    separator: str | None,
    settings: ReadSettings,
    notes: Notes,
) -> tuple[dict[int, Typed], np.ndarray, str]:
    """The columns by their place in the file, each row's line, and the decimal mark."""
    batches = [batch for batch in batches if batch.lines.size]
    if not batches:
        raise SomlensError(
            f"There are no rows under the header on line {header.line}. "
            "If that line is data, set the header row to 0."
        )
    lines = np.concatenate([batch.lines for batch in batches])
    headings, units = header.names or [""] * width, header.units or [""] * width
    pieces = [[batch.pieces[place] for batch in batches] for place in range(width)]
    places = [place for place in range(width) if headings[place] or any(map(_is_filled, pieces[place]))]
    if len(places) < width and (header.line or not header.names):
        notes.add(f"Dropped {counted(width - len(places), 'empty column')}.")
    names = unique_names([headings[place] for place in places], notes)
    raw = [
        RawColumn(name, pieces[place], units[place], unnamed=bool(header.line) and not headings[place])
        for place, name in zip(places, names, strict=True)
    ]
    typist = Typist(settings, notes, lambda row: f"line {lines[row]}", separator)
    return dict(zip(places, typist.typed(raw), strict=True)), lines, typist.decimal
