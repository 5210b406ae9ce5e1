"""Settings whose range, default and help are declared once, for the control, the flag and the check."""

import math
from dataclasses import dataclass, field, fields
from numbers import Integral, Real
from typing import Any, Self

from somlens.base.errors import SomlensError


@dataclass(frozen=True)
class Option:
    """One setting. Its `kind` is int, float, str, bool or tuple; a default of None means automatic."""

    default: Any
    label: str
    help: str
    kind: type
    low: float = -math.inf
    high: float = math.inf
    exclusive: bool = False
    choices: tuple[str, ...] = ()
    item: type = str  # what a tuple holds
    length: int | None = None  # how many it holds, if that is fixed

    def checked(self, value: Any) -> Any:
        """The value as a plain Python object, or an error that says what is allowed."""
        if value is None and self.default is None:
            return None
        if self.kind is not tuple:
            return self._checked_item(value, self.kind)
        items = tuple(value) if hasattr(value, "__iter__") and not isinstance(value, str) else (value,)
        if self.length not in (None, len(items)):
            raise SomlensError(f"{self.label} takes {self.length} values, not {len(items)}.")
        return tuple(self._checked_item(item, self.item) for item in items)

    def _checked_item(self, value: Any, kind: type) -> Any:
        if self.choices:
            if value not in self.choices:
                raise SomlensError(f"{self.label} must be one of {', '.join(self.choices)}, not {value!r}.")
        elif kind in (int, float):
            number = isinstance(value, Integral if kind is int else Real) and math.isfinite(value)
            inside = number and self.low <= value <= self.high
            if not inside or (self.exclusive and value in (self.low, self.high)):
                shown = value if isinstance(value, Real) else repr(value)
                raise SomlensError(f"{self.label} must be {self._allowed(kind)}, not {shown}.")
        elif not isinstance(value, kind):
            raise SomlensError(f"{self.label} must be {'text' if kind is str else 'True or False'}.")
        return kind(value)

    def _allowed(self, kind: type) -> str:
        words = ("above", "below") if self.exclusive else ("at least", "at most")
        limits = [
            f"{word} {limit:,.10g}"
            for word, limit in zip(words, (self.low, self.high), strict=True)
            if math.isfinite(limit)
        ]
        noun = "a whole number" if kind is int else "a number"
        return f"{noun}{'' if self.exclusive or not limits else ' of'} {' and '.join(limits)}".strip()


def option(default: Any, label: str, help: str, *, kind: type | None = None, **limits: Any) -> Any:
    """A field of a `Settings` dataclass. See `Option` for the limits."""
    kind = kind or (str if "choices" in limits else type(default))
    return field(default=default, metadata={"option": Option(default, label, help, kind, **limits)})


@dataclass(frozen=True)
class Settings:
    """Base of frozen dataclasses made of `option` fields. No instance holds a value out of range."""

    def __post_init__(self) -> None:
        for name, declared in self.options().items():
            object.__setattr__(self, name, declared.checked(getattr(self, name)))

    @classmethod
    def options(cls) -> dict[str, Option]:
        return {each.name: each.metadata["option"] for each in fields(cls) if "option" in each.metadata}

    @classmethod
    def of(cls, **values: Any) -> Self:
        """As the constructor, but a misspelt name is the user's error."""
        known = cls.options()
        if unknown := sorted(values.keys() - known.keys()):
            raise SomlensError(f"There is no setting “{unknown[0]}”. The settings are: {', '.join(known)}.")
        return cls(**values)
