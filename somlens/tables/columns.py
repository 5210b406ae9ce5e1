"""From a column's cells to numbers, yes and no, or text. Every format goes through here."""

import math
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import islice

import numpy as np

from somlens.base.arrays import Floats
from somlens.base.blocks import concatenated
from somlens.base.errors import SomlensError
from somlens.base.progress import checkpoint, report, stage
from somlens.base.words import counted, listed, quoted
from somlens.tables.cells import Piece
from somlens.tables.notes import Notes
from somlens.tables.numbers import (
    LONG_NUMBER,
    OTHER_MARK,
    Number,
    any_number,
    first_ambiguous,
    parse_number,
    plain_numbers,
    proven_marks,
)
from somlens.tables.read_settings import ReadSettings
from somlens.tables.roles import Typed, names_an_identifier
from somlens.tables.text_columns import text_column
from somlens.tables.words import MISSING, SPREADSHEET_ERROR

_PADDED = re.compile(r"^ *0\d+ *$", re.MULTILINE)
_TOO_LONG_FOR_A_FLOAT = re.compile(r"\d{16}")
_NOT_DIGITS = re.compile(r"[.,eE-]\d|\d[%$€]")
_SIXTEEN_FIGURES = re.compile(r"^ *[-+]?[1-9]\d{14,}[1-9]0* *$", re.MULTILINE)
_FRACTION = re.compile(r"\d[.,]\d|\d[eE][-+]?\d")
_WELLS = re.compile(r"(?:\s*+\d++[A-Z]\d++)++\s*")
_GRADE = re.compile(r"\d-")
_SHARE_OF_LIMIT = {"half": 0.5, "limit": 1.0, "zero": 0.0, "missing": np.nan}
_LIMIT_WORDS = {"half": "half the limit", "limit": "the limit", "zero": "zero", "missing": "missing"}
_SENTINELS = (-99, -99.9, -99.99, -999, -999.9, -999.25, -9999, -99999, -999999, 999, 9999, 99999)
_SAMPLE_CELLS = 200


@dataclass(frozen=True)
class RawColumn:
    name: str
    pieces: list[Piece]
    unit: str = ""
    unnamed: bool = False

    @property
    def texts(self) -> list[str]:
        return [piece.text for piece in self.pieces if piece.text]


@dataclass
class _Oddities:
    """What the cells of one column held besides plain numbers."""

    words: Counter[str] = field(default_factory=Counter)
    first_word_row: int = 0
    bounds: dict[str, str] = field(default_factory=dict)  # < or >, and an example
    units: dict[str, str] = field(default_factory=dict)  # likewise; "" is the lack of one
    grouped: tuple[str, float] | None = None
    other_mark: str = ""
    grade: str = ""  # such as 2-


def holds_codes(column: RawColumn, first: bool) -> bool:
    """Whether the cells are digits that a number would spoil: 007, 2E7 beside 1D2, or a long identifier."""
    text = column.pieces[0].text or ""
    if _WELLS.fullmatch(text) and re.search("[A-DF-Z]", text):
        return True
    if _NOT_DIGITS.search(text):
        return False
    identifier = first or names_an_identifier(column.name)
    return identifier and bool(_PADDED.search(text) or _TOO_LONG_FOR_A_FLOAT.search(text))


def long_number(column: RawColumn) -> str:
    """A cell with more digits than a float can hold, in a column of whole numbers."""
    if not _starts_whole(column):
        return ""
    return next((found[0].strip() for found in map(_SIXTEEN_FIGURES.search, column.texts) if found), "")


def _starts_whole(column: RawColumn) -> bool:
    return not _FRACTION.search(column.pieces[0].text or "")


def may_hold_numbers(pieces: Sequence[Piece]) -> bool:
    """A quick look that spares a column of names from being parsed cell by cell."""
    if any(piece.numbers is not None for piece in pieces):
        return True
    words = 0
    for piece in pieces[:: max(1, len(pieces) // 8)]:
        if (first := (piece.text or "").partition("\n")[0]) and any_number(first):
            return True
        cells = [cell for cell in dict.fromkeys(piece.texts()) if cell.strip().lower() not in MISSING]
        if any(map(any_number, cells[:: max(1, len(cells) // _SAMPLE_CELLS)])):
            return True
        words += len(cells)
    return not words


class Typist:
    """Types the columns of one table. They share what they prove about its decimal mark."""

    def __init__(
        self, settings: ReadSettings, notes: Notes, place: Callable[[int], str], separator: str | None = None
    ) -> None:
        self._settings, self._notes, self._place, self._separator = settings, notes, place, separator
        self._markers = {marker.strip().lower() for marker in settings.missing}
        self._proven: Counter[str] = Counter()

    @property
    def decimal(self) -> str:
        """The mark that most columns use."""
        return self._settings.decimal or max(".,", key=self._proven.__getitem__)

    def typed(self, columns: Sequence[RawColumn]) -> list[Typed]:
        proofs: list[set[str] | None] = []
        for place, column in enumerate(columns):
            checkpoint()
            numeric = may_hold_numbers(column.pieces) and not holds_codes(column, place == 0)
            proofs.append(proven_marks(column.texts) if numeric else None)
            self._proven.update(proofs[-1] or ())
        typed = []
        for place, (column, proof) in enumerate(zip(columns, proofs, strict=True)):
            with stage(start=place / len(columns), end=(place + 1) / len(columns)):
                numbers = None if proof is None else self._numbers(column, proof)
            typed.append(numbers or text_column(column.name, column.pieces, self._markers, self._notes))
            report((place + 1) / len(columns))
        return typed

    def _numbers(self, column: RawColumn, proof: set[str]) -> Typed | None:
        known = {self._settings.decimal} if self._settings.decimal else proof or set(self._proven)
        mark = next(iter(known)) if len(known) == 1 else self.decimal
        odd, parts, rows = _Oddities(), [], 0
        for piece in column.pieces:
            checkpoint()
            parts.append(self._convert(piece, mark, odd, rows))
            rows += len(parts[-1])
        values = concatenated(parts)
        if len(units := [cell for unit, cell in odd.units.items() if unit]) > 1:
            remark = f"kept as text, since its units differ: {listed(units)}."
            self._notes.about(column.name, remark, doubt=True, kind="mixed units were kept as text")
            return None
        if odd.words and not self._words_are_stray(column.name, values, odd):
            return None
        if len(known) != 1:
            self._check_ambiguity(column, bool(known))
        extremes = np.fmin.reduce(values), np.fmax.reduce(values)
        largest = max(-extremes[0], extremes[1])
        huge = LONG_NUMBER <= largest < math.inf and _starts_whole(column)
        if huge and (cell := long_number(column)):
            # Identifiers are all long. A column with few long cells may be a measurement that is lost.
            self._notes.about(
                column.name,
                f"kept as text, since a number cannot hold all the digits of {quoted(cell)}.",
                doubt=bool(np.mean(np.abs(values) < LONG_NUMBER / 10) > 0.5),
                kind="long numbers were kept as text",
            )
            return None
        if odd.grade and largest < 10:
            remark = (
                f"{quoted(odd.grade)} was read as a negative number. If it is a grade, write it as a number."
            )
            self._notes.about(column.name, remark, doubt=True, kind="a closing minus was read as a sign")
        if math.isinf(extremes[0]) or math.isinf(extremes[1]):
            values[np.isinf(values)] = np.nan
            self._notes.about(column.name, "infinite values became missing.")
        for marker in self._markers:
            if number := parse_number(marker, mark) or any_number(marker):
                values[values == number.value] = np.nan
        self._remark(column, odd, _sentinel(values, extremes))
        unit = next(filter(None, odd.units), column.unit)
        return Typed(column.name, values, unit, unnamed=column.unnamed, huge=huge)

    def _convert(self, piece: Piece, mark: str, odd: _Oddities, first_row: int) -> Floats:
        if piece.text is None:
            assert piece.numbers is not None
            odd.units.setdefault("", "")
            return piece.numbers
        values = plain_numbers(piece.text, mark)
        if values is None:
            cells, had_words = piece.text.split("\n"), bool(odd.words)
            meanings = {cell: self._value(cell, count, mark, odd) for cell, count in Counter(cells).items()}
            values = np.array([meanings[cell] for cell in cells])
            if odd.words and not had_words:
                odd.first_word_row = first_row + [cell.strip() for cell in cells].index(next(iter(odd.words)))
        elif not np.isnan(values).all():
            odd.units.setdefault("", "")
        if piece.numbers is None:
            return values
        odd.units.setdefault("", "")
        return np.where(np.isnan(piece.numbers), values, piece.numbers)

    def _value(self, cell: str, count: int, mark: str, odd: _Oddities) -> float:
        cell = cell.strip()
        if (lower := cell.lower()) in MISSING or lower in self._markers:
            return np.nan
        if lower.lstrip("+-") in ("inf", "infinity", "∞"):
            return np.inf
        number: Number | None = parse_number(cell, mark)
        if not number and not self._settings.decimal and (number := parse_number(cell, OTHER_MARK[mark])):
            odd.other_mark = odd.other_mark or cell
        if not number:
            odd.words[cell] += count
            return np.nan
        if cell[-1] == "-" and _GRADE.fullmatch(cell):
            odd.grade = odd.grade or cell
        if number.grouped and not odd.grouped:
            odd.grouped = cell, number.value
        if number.bound:
            odd.bounds.setdefault(number.bound, cell)
        elif number.value:
            odd.units.setdefault(number.unit, cell)
        return number.value * (_SHARE_OF_LIMIT[self._settings.detection_limit] if number.bound == "<" else 1)

    def _words_are_stray(self, name: str, values: Floats, odd: _Oddities) -> bool:
        """Whether the column is one of numbers in spite of its words. The user is told either way."""
        numbers = np.count_nonzero(~np.isnan(values))
        real = [count for word, count in odd.words.items() if not SPREADSHEET_ERROR.fullmatch(word)]
        examples = listed(list(islice(odd.words, 1000)))
        where = self._place(odd.first_word_row)
        stray = sum(real) <= numbers * (1 if len(real) <= 3 else 0.25)
        if stray and not (real and names_an_identifier(name)):
            self._notes.about(
                name,
                f"{counted(odd.words.total(), 'cell')} with no number became missing: {examples} "
                f"(first on {where}).",
                doubt=bool(real),
                kind="cells with no number became missing",
            )
            return True
        if not names_an_identifier(name) and (numbers > 0.25 * sum(real) or (numbers and len(real) <= 3)):
            self._notes.about(
                name,
                f"kept as text, since it has many cells such as {examples} (first on {where}) among its "
                "numbers. If they mean missing, add them to the missing markers.",
                doubt=True,
                kind="numbers mixed with many words were kept as text",
            )
        return False

    def _check_ambiguity(self, column: RawColumn, conflicting: bool) -> None:
        """Refuse a cell such as 1,234 when the file does not say which mark it uses."""
        rows = 0
        for piece in column.pieces:
            checkpoint()
            if found := first_ambiguous(piece.text or ""):
                row, cell = found
                point, comma = (parse_number(cell, mark) or Number(np.nan) for mark in ".,")
                choice = (
                    f"{quoted(cell)} on {self._place(rows + row)} is {point.value:g} with a decimal point "
                    f"and {comma.value:g} with a decimal comma."
                )
                # Files with decimal commas mostly have semicolons, and hardly ever commas, between cells.
                if conflicting or "," in cell or self._separator == ";":
                    raise SomlensError(
                        f"In the column {quoted(column.name)}, {choice} The rest of the table does not "
                        "settle it. Set the decimal mark to “.” or “,”."
                    )
                if self._separator != ",":
                    remark = f"{choice} A decimal point was assumed; if that is wrong, set the decimal mark."
                    self._notes.about(column.name, remark, doubt=True, kind="a decimal point was assumed")
                    return
            rows += len(piece.numbers) if piece.numbers is not None else (piece.text or "").count("\n") + 1

    def _remark(self, column: RawColumn, odd: _Oddities, sentinel: float | None) -> None:
        def remark(text: str, kind: str = "", doubt: bool = False) -> None:
            self._notes.about(column.name, text, doubt=doubt, kind=kind)

        opening = column.pieces[0].text or ""
        if not _NOT_DIGITS.search(opening) and (padded := _PADDED.search(opening)):
            text = f"read as numbers, though {quoted(padded[0])} has a leading zero."
            remark(f"{text} If they are codes, change the role.", "leading zeros were dropped", doubt=True)
        if odd.other_mark:
            text = f"both decimal marks occur, as in {quoted(odd.other_mark)}; each was read as one."
            remark(text, "both decimal marks occur", doubt=True)
        if odd.grouped:
            text = f"thousands marks were dropped, so {quoted(odd.grouped[0])} is {odd.grouped[1]:.15g}."
            remark(text, "thousands marks were dropped")
        if "<" in odd.bounds:
            became = _LIMIT_WORDS[self._settings.detection_limit]
            text = f"cells such as {quoted(odd.bounds['<'])} became {became}."
            remark(f"{text} The detection limit setting has other choices.", f"limits became {became}")
        if ">" in odd.bounds:
            remark(f"cells such as {quoted(odd.bounds['>'])} became the limit.", "upper limits were kept")
        unit = next(filter(None, odd.units), "")
        if unit and "" in odd.units:
            remark(f"only some cells have the {quoted(unit)}; all were taken to be in that unit.", doubt=True)
        elif unit:
            remark(f"read without the {quoted(unit)}, which became the unit.")
        if sentinel:
            text = f"{sentinel:g} stands apart from the other values and was kept."
            remark(f"{text} If it means missing, add it to the missing markers.", doubt=True)


def _sentinel(values: Floats, extremes: tuple[float, float]) -> float | None:
    """An extreme such as -999 that looks like a code for missing."""
    for extreme in extremes:
        if extreme in _SENTINELS and (values == extreme).any():
            rest = values[(values != extreme) & ~np.isnan(values)]
            if not rest.size:
                continue
            only_negative = extreme < 0 and np.isin(rest[rest < 0], _SENTINELS).all()
            if only_negative or np.abs(rest - extreme).min() > max(np.ptp(rest), abs(extreme) / 2):
                return float(extreme)
    return None
