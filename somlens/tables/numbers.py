"""Numbers as people write them, and which decimal mark a column uses."""

import math
import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from somlens.base.arrays import Floats

_SIGNS = str.maketrans({"−": "-", "–": "-", "—": "-", "‐": "-", "‑": "-", "’": "'", "≤": "<", "≥": ">"})
_CURRENCY = r"(?:US|R|A|C)?[$€£¥₹₩₽]|EUR|USD|GBP|CHF|JPY"
_UNIT = rf"{_CURRENCY}|[%‰]|°[CF]?|[kcmμn]?[gm]|[mμ]?[lL]|ms|min|lbs?|ft|pp[mb]|kr|zł"
_WRITTEN = re.compile(
    rf"(?P<bound>[<>])?=? ?(?P<open>\()?(?P<sign>[-+])? ?(?:(?P<before>{_CURRENCY}) ?(?P<late_sign>-)?)?"
    r"(?P<digits>[.,]?[0-9](?:[0-9.,' ]{0,400}[0-9])?[.]?)"
    r"(?:(?P<letter>[eED])(?P<power>[-+]?[0-9]{1,3}))?"
    rf"(?P<end_sign>-)?(?: ?(?P<after>{_UNIT})| (?P<spaced>[shKtVW]))?(?(open)\))"
)
OTHER_MARK = {".": ",", ",": "."}
# Thousands come in threes, or in India in twos before the last three.
_DIGITS = {
    mark: re.compile(
        rf"([0-9]*|[1-9][0-9]{{0,2}}(?:[{other}' ][0-9]{{2,3}})*[{other}' ][0-9]{{3}})(?:[{mark}]([0-9]*))?"
    )
    for mark, other in OTHER_MARK.items()
}
_PLAIN = {mark: f"0123456789eE+- \n{mark}".encode() for mark in OTHER_MARK}
_AMBIGUOUS = re.compile(r"^[^\d\n]*[1-9]\d{0,2}[.,]\d{3}[^\d\n]*$", re.MULTILINE)
_MARKED = {
    mark: re.compile(rf"^(?![^\d\n]*[1-9]\d{{0,2}}[.,]\d{{3}}[^\d\n]*$).*?[{mark}]\d.*$", re.MULTILINE)
    for mark in OTHER_MARK
}
_CELLS_TO_TRY = 30
# From here on, a float cannot be relied on to give back every digit of a whole number.
LONG_NUMBER = 1e15


class Number(NamedTuple):
    value: float
    unit: str = ""
    bound: str = ""  # < or >
    grouped: bool = False  # it had thousands marks


def parse_number(cell: str, mark: str) -> Number | None:
    """The number in a cell, given the decimal mark."""
    cell = cell.strip().removeprefix("'")
    if not cell.isascii():
        if any(unicodedata.category(letter) == "No" for letter in cell):
            return None  # normalising would turn 10² into 102
        cell = unicodedata.normalize("NFKC", cell).translate(_SIGNS)
    written = _WRITTEN.fullmatch(cell)
    digits = written and _DIGITS[mark].fullmatch(written["digits"])
    if not written or not digits:
        return None
    if written["letter"] == "D" and digits[2] is None and written["power"].isdigit():
        return None  # Fortran writes a point or a sign; 1D2 is a code
    whole = digits[1]
    if grouped := bool(whole) and not whole.isdigit():
        whole = whole.replace(OTHER_MARK[mark], "").replace(" ", "").replace("'", "")
    value = float(f"{whole}.{digits[2] or 0}e{written['power'] or 0}")
    if not math.isfinite(value):
        return None
    negative = written["open"] or written["sign"] == "-" or written["late_sign"] or written["end_sign"]
    unit = written["before"] or written["after"] or written["spaced"] or ""
    return Number(-value if negative else value, unit, written["bound"] or "", grouped)


def any_number(cell: str) -> Number | None:
    """The number in a cell under either decimal mark, for when only its being one matters."""
    return parse_number(cell, ".") or parse_number(cell, ",")


def decimals_of(cell: str) -> int:
    """How many digits a number has after its last mark."""
    found = re.search(r"[.,](\d+)[^.,]*$", cell)
    return len(found[1]) if found else 0


def plain_numbers(text: str, mark: str) -> Floats | None:
    """The lines of `text` in one go, if each is empty or a number with nothing around it."""
    if not text.isascii() or text.encode().translate(None, _PLAIN[mark]):
        return None
    try:
        return np.array([cell or "nan" for cell in text.replace(mark, ".").split("\n")], dtype=np.float64)
    except ValueError:
        return None


def proven_marks(texts: Iterable[str]) -> set[str]:
    """The decimal marks that some line proves, by being a number under that mark alone."""
    proven = set()
    for text in texts:
        for written in OTHER_MARK:
            if written not in text:
                continue
            for _, found in zip(range(_CELLS_TO_TRY), _MARKED[written].finditer(text), strict=False):
                marks = [mark for mark in OTHER_MARK if parse_number(found[0], mark)]
                if len(marks) == 1:
                    proven.add(marks[0])
                    break
    return proven


def first_ambiguous(text: str) -> tuple[int, str] | None:
    """The place and text of the first line such as 1,234, whose value depends on the decimal mark."""
    if "." in text or "," in text:
        for found in _AMBIGUOUS.finditer(text):
            if any_number(found[0]):
                return text.count("\n", 0, found.start()), found[0].strip()
    return None
