"""Columns of words: yes and no, classes, names."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np

from somlens.base.progress import checkpoint
from somlens.base.words import listed
from somlens.tables.cells import Piece
from somlens.tables.limits import MAX_CATEGORIES
from somlens.tables.notes import Notes
from somlens.tables.roles import Typed
from somlens.tables.words import MISSING, MISSING_AMONG_WORDS, YES_NO, tidy

_INVISIBLE = re.compile("[\0\u200b\ufeff\xad]")
_CODE = re.compile("[A-Z]{2}")
_PLUS = re.compile(r"\++|\+/?[-−]|±|\(\+\)")


def text_column(name: str, pieces: Sequence[Piece], markers: Collection[str], notes: Notes) -> Typed:
    """Each distinct cell is looked at once, and equal cells share one string."""
    counts = _count_categories(pieces, markers)
    respelled: dict[str, str | float] = {}
    missing = MISSING_AMONG_WORDS
    if counts is not None:
        if answers := _yes_and_no(name, counts, notes):
            respelled = {word: answers.get(word, np.nan) for word in counts}
            return Typed(name, _mapped(pieces, respelled, missing, markers, np.float64), yes_no=True)
        if any(map(_PLUS.fullmatch, counts)):
            missing -= {"-", "--", "–", "—"}  # the opposite of +
        words = [word for word in counts if word not in missing]
        if len(words) > 1 and all(map(_CODE.fullmatch, words)):
            missing -= {"NA"}  # Namibia, or North America
        respelled.update(_one_spelling(name, Counter({word: counts[word] for word in words}), notes))
    return Typed(name, _mapped(pieces, respelled, missing, markers, object))


def _clean(cell: str) -> str:
    if cell.startswith('="') and cell.endswith('"'):  # how exporters keep Excel from dropping zeros
        cell = cell[2:-1]
    if not cell.isprintable():
        cell = _INVISIBLE.sub("", cell)
    return tidy(cell if cell.isascii() else unicodedata.normalize("NFC", cell))


def _essence(word: str) -> str:
    """What is left of a class's name without case, letter width or a closing full stop."""
    return unicodedata.normalize("NFKC", word).casefold().removesuffix(".")


def _count_categories(pieces: Sequence[Piece], markers: Collection[str]) -> Counter[str] | None:
    """How often each word occurs, unless there are too many for them to be categories."""
    counts: Counter[str] = Counter()
    for piece in pieces:
        checkpoint()
        for cell, count in Counter(piece.texts()).items():
            if (word := _clean(cell)) and word.lower() not in markers:
                counts[word] += count
            if len(counts) > 4 * MAX_CATEGORIES:
                return None
    return counts


def _yes_and_no(name: str, counts: Counter[str], notes: Notes) -> dict[str, float]:
    """What each answer is worth, if the column is one of answers."""
    words = [word for word in counts if word.lower() not in MISSING]
    meanings = {"t": 1.0, "f": 0.0} if {word.lower() for word in words} == {"t", "f"} else YES_NO
    answers = {word: meanings[word.lower()] for word in words if word.lower() in meanings}
    others = [word for word in words if word not in answers]
    # A third answer that is at all common, such as "maybe", makes it a column of classes.
    if not answers or sum(counts[word] for word in others) > 0.02 * counts.total():
        return {}
    if others:
        if len(set(answers.values())) < 2:
            return {}
        remark = f"cells that are neither yes nor no became missing: {listed(others)}."
        notes.about(name, remark, doubt=True, kind="cells that are neither yes nor no became missing")
    notes.about(name, "yes and no were read as 1 and 0.")
    return answers


def _one_spelling(name: str, counts: Counter[str], notes: Notes) -> dict[str, str]:
    """The commonest spelling for classes that differ only in case and the like."""
    usual: dict[str, str] = {}
    for word, _ in counts.most_common():
        usual.setdefault(_essence(word), word)
    changes = {word: usual[_essence(word)] for word in counts if usual[_essence(word)] != word}
    # Among names, and in genotypes such as AA, Aa and aa, case is part of the value.
    genotypes = all(len(word) == 2 and len(set(word.lower())) == 1 for word in counts)
    if not changes or genotypes or len(usual) > 0.8 * counts.total():
        return {}
    remark = f"other spellings were merged into {listed(sorted(set(changes.values())))}."
    notes.about(name, remark, kind="spellings of a class were merged")
    return changes


def _mapped(
    pieces: Sequence[Piece],
    respelled: dict[str, str | float],
    missing: Collection[str],
    markers: Collection[str],
    dtype: type,
) -> np.ndarray:
    def meaning(word: str) -> str | float:
        return np.nan if word in missing or word.lower() in markers else respelled.get(word, word)

    parts: list[np.ndarray] = []
    for piece in pieces:
        checkpoint()
        cells = piece.texts()
        meanings = {cell: meaning(_clean(cell)) for cell in set(cells)}
        parts.append(np.array([meanings[cell] for cell in cells], dtype=dtype))
    return np.concatenate(parts)
