"""The rows under the header: which are data, and their cells column by column."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from somlens.base.arrays import Ints
from somlens.base.blocks import over_blocks
from somlens.base.errors import SomlensError
from somlens.base.progress import checkpoint
from somlens.base.words import counted, on_lines, quoted
from somlens.tables.cells import Block, Cell, Expected, Piece, Row
from somlens.tables.header import Header
from somlens.tables.notes import Notes
from somlens.tables.opening import is_comment, is_value

_FOOTNOTE = re.compile(
    r"[*†‡©(\[¹²³]|[-=_]{3}|(sources?|notes?|quelle|n|end|generated|exported|printed)\b *[:= ]|\S+: ", re.I
)


@dataclass
class Batch:
    """Consecutive data rows, and what was found between them."""

    lines: Ints
    pieces: list[Piece]
    skipped: list[tuple[str, Row]] = field(default_factory=list)  # with what each was taken for
    short: list[Row] = field(default_factory=list)


class Body:
    def __init__(self, header: Header, rows: list[Row], separator: str | None) -> None:
        self._header, self._separator = header, separator
        self.width = len(header.names) or header.width
        self.full_width = max(self.width, header.width)
        # A separator at the end of every line leaves room in which a shifted row could hide.
        self._named = self.width
        usual = [row.cells for row in rows if len(row.cells) == self.full_width]
        while separator and header.names[1:] and self._named > 1 and not header.names[self._named - 1]:
            if any(cells[self._named - 1] for cells in usual):
                break
            self._named -= 1

    def of_rows(self, rows: list[Row]) -> Batch:
        batch, kept, width = Batch(np.empty(0, dtype=int), []), [], self.full_width
        for count, row in enumerate(rows):
            if not count % 64:
                checkpoint()
            if row.is_blank:
                continue
            if reason := self._reason_to_skip(row):
                batch.skipped.append((reason, row))
                continue
            cells = row.cells
            if len(cells) > self.width and not Row(0, cells[self._limit(cells) :]).is_blank:
                raise self._uneven(row)
            if len(cells) < self._named:
                if self._separator in ("space", "aligned"):
                    raise self._uneven(row)
                batch.short.append(row)
            kept.append(row if len(cells) == width else Row(row.line, [*cells, *[""] * width][:width]))
        batch.lines = np.array([row.line for row in kept], dtype=int)
        for cells_of_column in zip(*(row.cells for row in kept), strict=True):
            checkpoint()
            batch.pieces.append(Piece.of(cells_of_column))
        return batch

    def of_blocks(self, blocks: list[Block], expected: Expected) -> list[Batch]:
        def quickly(chosen: slice) -> tuple[int, list[Piece]] | None:
            return blocks[int(chosen.start)].columns(expected)

        batches = []
        # The slow way stays in this thread: several would only fight the window for the interpreter.
        for block, found in zip(blocks, over_blocks(quickly, len(blocks), 1), strict=True):
            if found and not any((piece.text or "").strip() for piece in found[1][self.width :]):
                batches.append(Batch(block.first_line + np.arange(found[0]), found[1]))
            else:
                batches.append(self.of_rows(block.rows()))
        return batches

    def _limit(self, cells: Sequence[Cell]) -> int:
        return self._named if len(cells) > self.full_width else self.width

    def _reason_to_skip(self, row: Row) -> str:
        first, heading = row.cells[0], self._header.cells
        if not isinstance(first, str):
            return ""
        if ("#" in first or "//" in first) and is_comment(row, self._header.width):
            return "a comment"
        if heading and first.strip() == heading[0] and row.texts == heading and self._header.measured:
            return "the header again"
        if len(row.cells) == 1 and self._named > 2 and not is_value(first):
            return "a heading"
        return ""

    def _uneven(self, row: Row) -> SomlensError:
        advice = "Put quotes around a cell that holds the separator, or set the separator or the header row."
        if len(row.cells) < self._named:
            advice = "With spaces between cells, there is no telling which is missing: write NA in its place."
        cells = " | ".join(row.texts)
        return SomlensError(
            f"Line {row.line} has {counted(len(row.cells), 'cell')}, but the table has "
            f"{counted(self._named, 'column')}: {quoted(cells, 100)}. {advice}"
        )


def without_footnotes(rows: list[Row], header: Header, notes: Notes) -> list[Row]:
    """Drops the last rows if they have words but no values, and are not just names that lack their values."""
    filled = [row for row in rows[-200:] if not row.is_blank]
    first, set_off = None, False
    for index in range(len(filled) - 1, 0, -1):
        row = filled[index]
        texts = row.texts
        words = [text for text in texts if text] or [""]
        apart = row.line - filled[index - 1].line > 1
        marked = bool(_FOOTNOTE.match(words[0]))
        values = sum(is_value(row.cells[place]) for place in header.measured if place < len(texts))
        sparse = len(words) <= max(1, header.width // 2) and header.width > 1
        if header.measured:
            # A note may hold a year or a count, and commas that split it.
            misfit = apart or len(texts) != header.width or words[0].endswith(":")
            note = marked and misfit and (values < len(header.measured) or words[0].endswith(":"))
            wordy = sparse or ((marked or apart) and _has_prose(words))
            if not (note or (wordy and not values)):
                break
        elif not (sparse and (marked or apart)):
            break
        # Loose words that run straight into the data start with the first of them.
        loose = first is not None and not set_off
        if marked or apart or loose or _has_prose(words) or len(texts) < header.width - 1:
            first, set_off = row, marked or apart
        if apart and first is row and not _FOOTNOTE.match(str(filled[index - 1])):
            break
    if first is None:
        return rows
    lines = [row.line for row in filled if row.line >= first.line]
    notes.add(f"Skipped {on_lines(lines)}, below the table: {quoted(str(first))}.")
    return [row for row in rows if row.line < first.line]


def _has_prose(words: list[str]) -> bool:
    return any(len(text.split()) > 3 or ": " in text for text in words)


def note_irregular_rows(batches: list[Batch], notes: Notes) -> None:
    skipped = [found for batch in batches for found in batch.skipped]
    for reason in dict.fromkeys(reason for reason, _ in skipped):
        rows = [row for each, row in skipped if each == reason]
        where = on_lines([row.line for row in rows])
        notes.add(
            f"Skipped {where}, taken for {reason}: {quoted(str(rows[0]))}.", doubt=reason == "a heading"
        )
    if short := [row for batch in batches for row in batch.short]:
        notes.add(
            f"Too few cells on {on_lines([row.line for row in short])}, so the last are missing: "
            f"{quoted(' | '.join(short[0].texts))}.",
            doubt=True,
        )
