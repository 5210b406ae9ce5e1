"""Values out of a saved document, each checked for its type, shape and range as it is taken."""

import math
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NoReturn, TypeVar

import numpy as np
from numpy.typing import NDArray

from somlens.base.arrays import Floats, Ints, read_only
from somlens.base.errors import SomlensError
from somlens.base.progress import checkpoint
from somlens.study.saved.archive import BYTES, FLOATS, INTEGERS, Archive, Shape, Stored

T = TypeVar("T")
Document = dict[str, Any]

LARGEST = sys.float_info.max
LEAST_POSITIVE = math.ulp(0)

_WORDS = {str: "text", bool: "true or false", int: "a whole number", list: "a list", dict: "an object"}
_CHECKED_AT_ONCE = 1 << 20


def floats(array: Any) -> Stored | None:
    return None if array is None else Stored.of(FLOATS, array)


def integers(array: Any) -> Stored | None:
    return None if array is None else Stored.of(INTEGERS, array)


@dataclass(frozen=True)
class Record:
    """One JSON object. `place` is the way to it from the top, for messages."""

    values: Document
    archive: Archive
    place: str = ""

    def __contains__(self, key: str) -> bool:
        return self.values.get(key) is not None

    def refuse(self, key: str, problem: str) -> NoReturn:
        raise SomlensError(f"{self.place}{key} {problem}.")

    @contextmanager
    def blaming(self, key: str) -> Iterator[None]:
        """Say where in the document an error comes from."""
        try:
            yield
        except (SomlensError, OverflowError) as error:
            raise SomlensError(f"{self.place}{key}: {str(error).removesuffix('.')}.") from None

    def value(self, key: str, kind: type[T]) -> T:
        checkpoint()
        value = self.values.get(key)
        if type(value) is not kind:
            self.refuse(key, "is missing" if value is None else f"is not {_WORDS[kind]}")
        return value

    def items(self, key: str, kind: type[T]) -> tuple[T, ...]:
        items = self.value(key, list)
        if any(type(item) is not kind for item in items):
            self.refuse(key, f"has an item that is not {_WORDS[kind]}")
        return tuple(items)

    def choice(self, key: str, choices: Sequence[str]) -> str:
        if (word := self.value(key, str)) not in choices:
            self.refuse(key, f"is not one of {', '.join(choices)}")
        return word

    def integer(self, key: str, low: int, high: int) -> int:
        if not low <= (number := self.value(key, int)) <= high:
            self.refuse(key, f"is not from {low:,} to {high:,}")
        return number

    def number(self, key: str, low: float = -LARGEST, high: float = LARGEST) -> float:
        number: Any = self.values.get(key)
        if type(number) not in (int, float) or not low <= number <= high:
            self.refuse(key, "is not a number in its range")
        return float(number)

    def record(self, key: str) -> "Record":
        return Record(self.value(key, dict), self.archive, f"{self.place}{key}.")

    def records(self, key: str) -> list["Record"]:
        items = enumerate(self.items(key, dict))
        return [Record(item, self.archive, f"{self.place}{key}[{index}].") for index, item in items]

    def floats(
        self, key: str, shape: Shape, low: float = -LARGEST, high: float = LARGEST, *, gaps: bool = False
    ) -> Floats:
        """NaN is allowed only with `gaps`."""
        return self._array(key, FLOATS, shape, low, high, gaps)

    def integers(self, key: str, shape: Shape, low: int, high: int) -> Ints:
        return self._array(key, INTEGERS, shape, low, high)

    def indexes(self, key: str, count: int) -> Ints:
        """Some of the numbers below `count`, rising."""
        indexes = self.integers(key, (None,), 0, count - 1)
        if (indexes[1:] <= indexes[:-1]).any():
            self.refuse(key, "is not in rising order")
        return indexes

    def order(self, key: str, count: int) -> Ints:
        """Each of the numbers below `count`, once."""
        order = self.integers(key, (count,), 0, count - 1)
        if len(np.unique(order)) < count:
            self.refuse(key, "has a number twice")
        return order

    def bytes(self, key: str) -> memoryview:
        return self._array(key, BYTES, (None,), 0, 255).data

    def _array(
        self, key: str, kind: str, shape: Shape, low: float, high: float, gaps: bool = False
    ) -> NDArray[Any]:
        name = self.value(key, str)
        with self.blaming(key):
            array = self.archive.array(name, kind, shape)
        items = array.reshape(-1)
        for start in range(0, len(items), _CHECKED_AT_ONCE):
            checkpoint()
            some = items[start : start + _CHECKED_AT_ONCE]
            if kind == FLOATS and not gaps and np.isnan(some).any():
                self.refuse(key, "has missing values")
            if (some < low).any() or (some > high).any():
                self.refuse(key, "has values out of range")
        return read_only(array)
