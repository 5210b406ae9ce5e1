"""The first rows of a table, seen as patterns of empty cells, values and words."""

from collections import Counter

from somlens.base.progress import checkpoint
from somlens.tables.cells import Cell, Row
from somlens.tables.numbers import any_number
from somlens.tables.words import DATE, MISSING, SPREADSHEET_ERROR, YES_NO

COLUMNS_JUDGED = 40
EMPTY, MARKER, VALUE, WORD = "_", "?", "1", "a"


def kind_of(cell: Cell) -> str:
    if not isinstance(cell, str):
        return VALUE
    if (lower := cell.strip().lower()) in MISSING or SPREADSHEET_ERROR.fullmatch(lower):
        return MARKER if lower else EMPTY
    return VALUE if any_number(cell) or DATE.fullmatch(lower) else WORD


def is_value(cell: Cell) -> bool:
    return kind_of(cell) == VALUE


def is_comment(row: Row, width: int) -> bool:
    """#1 and #ff0000 may be names, so a full row counts as a comment only if a space follows the sign."""
    first = row.cells[0]
    if not isinstance(first, str) or not first.lstrip().startswith(("#", "//")):
        return False
    only = not any(row.cells[1:]) and not SPREADSHEET_ERROR.fullmatch(first) and first.lower() not in MISSING
    return len(row.cells) != width or first.startswith(("# ", "// ")) or only


class Opening:
    """The first rows that are not blank, each as a pattern of empty cells, values and words."""

    def __init__(self, rows: list[Row]) -> None:
        self.rows = rows
        self.width = Counter(len(row.cells) for row in reversed(rows[len(rows) // 3 :])).most_common(1)[0][0]
        self.kinds = []
        for row in rows:
            checkpoint()
            self.kinds.append("".join(map(kind_of, row.cells[:COLUMNS_JUDGED])).ljust(COLUMNS_JUDGED, EMPTY))
        self.filled = [COLUMNS_JUDGED - kinds.count(EMPTY) for kinds in self.kinds]
        self.plain = [index for index, row in enumerate(rows) if not is_comment(row, self.width)]
        usual = max(
            Counter(self.filled[index] for index in self.plain).items(), key=_by_cells, default=(1, 0)
        )
        self.usual = usual[0]
        self.full = [
            index for index in self.plain if self.filled[index] >= max(min(2, usual[0]), usual[0] / 2)
        ]
        self.sample = self.full[max(1, len(self.full) // 3) :] or self.full
        self.measured = [place for place in range(min(self.width, COLUMNS_JUDGED)) if self._measured(place)]

        widest = next((index for index in self.full if len(rows[index].cells) >= self.width), 0)
        self._header_is_whole = bool(self.measured) and all(
            self.kinds[widest][place] == WORD for place in self.measured
        )

    def _measured(self, place: int) -> bool:
        kinds = [self.kinds[index][place] for index in self.sample]
        if VALUE in kinds and kinds.count(VALUE) >= kinds.count(WORD):
            return True
        if not (answers := [index for index in self.sample if self._is_answer(index, place)]):
            return False
        if len(self.full) < 2 or len(answers) < 0.9 * kinds.count(WORD):
            return False
        for index, pattern in enumerate(self.kinds):
            if self._is_answer(index, place):
                self.kinds[index] = pattern[:place] + VALUE + pattern[place + 1 :]
        return True

    def _is_answer(self, index: int, place: int) -> bool:
        return (
            self.kinds[index][place] == WORD and str(self.rows[index].cells[place]).strip().lower() in YES_NO
        )

    def count(self, index: int, kind: str) -> int:
        """How many of a row's cells over columns of values are of this kind."""
        shift = int(self.lacks_corner(index))
        return sum(self.kinds[index][place - shift] == kind for place in self.measured if place >= shift)

    def lacks_corner(self, index: int) -> bool:
        """R writes no header cell over its row names."""
        if self._header_is_whole:
            return False
        return len(self.rows[index].cells) == self.width - 1 and self.usual >= min(self.width, COLUMNS_JUDGED)

    def is_data(self, index: int) -> bool:
        return self.count(index, VALUE) > 0 and not self.count(index, WORD)

    def has_corner(self, index: int) -> bool:
        """Whether the row leaves out the cell over the row names."""
        first = next(place for place in range(COLUMNS_JUDGED) if self.kinds[self.sample[-1]][place] != EMPTY)
        always = all(self.kinds[other][first] != EMPTY for other in self.sample if other != index)
        return always and (self.lacks_corner(index) or self.kinds[index][first] == EMPTY)

    def follows(self, index: int) -> bool:
        """Whether a row comes straight after the one before, with no blank line between."""
        if not 0 < index < len(self.rows):
            return False
        above = self.rows[index - 1]
        return self.rows[index].line - above.line <= 1 + "".join(above.texts).count("\n")


def _by_cells(filling: tuple[int, int]) -> int:
    return filling[0] * filling[1]
