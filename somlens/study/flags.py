"""Settings as command-line flags: declared for a parser, read from its result, and written back as words."""

import re
from argparse import SUPPRESS, ArgumentParser, BooleanOptionalAction
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import groupby
from typing import Any

from somlens.base.errors import SomlensError
from somlens.base.options import Option, Settings
from somlens.tables.table import ROLES, Column, Table

# Headings for a study's groups of settings.
TITLES = {
    "training": "map",
    "loss": "information loss",
    "enhancing": "enhancement",
    "clustering": "clusters",
    "style": "style",
}
_AUTOMATIC = "auto"
# The map has a scaling too.
_COLUMN_FLAGS = {name: "column_scaling" if name == "scaling" else name for name in Column.options()}
Values = Mapping[str, Any]  # what a parser found; a flag that was not given is absent


def flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def add_settings(parser: ArgumentParser, title: str, kind: type[Settings]) -> Any:
    """Returns the group of flags, which can take more."""
    group = parser.add_argument_group(title, argument_default=SUPPRESS)
    for name, option in kind.options().items():
        if option.kind is bool:
            group.add_argument(flag(name), action=BooleanOptionalAction, default=SUPPRESS, help=_help(option))
        else:
            many: dict[str, Any] = {"nargs": "+", "action": "extend"} if option.kind is tuple else {}
            group.add_argument(flag(name), metavar=_placeholder(option), help=_help(option), **many)
    return group


def read_settings(values: Values, *kinds: type[Settings]) -> dict[str, Any]:
    """The settings that were given, each checked."""
    options = {name: option for kind in kinds for name, option in kind.options().items()}
    return {
        name: _value(option, values[name], flag(name)) for name, option in options.items() if name in values
    }


def settings_words(settings: Settings) -> list[list[str]]:
    """A flag with its values for each setting that is not the default."""
    words = []
    for name, option in settings.options().items():
        if (value := getattr(settings, name)) == option.default:
            continue
        if option.kind is bool:
            words.append([flag(name if value else f"no_{name}")])
        else:
            words += _words(name, value if option.kind is tuple else [value])
    return words


def add_columns(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("columns and rows", argument_default=SUPPRESS)
    for name, option in Column.options().items():
        allowed = f" One of: {', '.join(option.choices)}." if option.choices else ""
        group.add_argument(
            flag(_COLUMN_FLAGS[name]),
            nargs="+",
            action="extend",
            metavar=f"COLUMN={name.upper()}",
            help=option.help + allowed,
        )
    group.add_argument(
        "--default-role", choices=ROLES, help="The role of every column that --role does not name."
    )
    group.add_argument(
        "--exclude", nargs="+", action="extend", metavar="ROWS", help="Rows to leave out, from 1: 3 7 10-20."
    )


def read_columns(values: Values, table: Table) -> Table:
    """The table with the roles, transforms, scalings, weights and exclusions that were given."""
    if "default_role" in values:
        table = table.with_columns(table.columns, role=values["default_role"])
    for name, option in Column.options().items():
        given = flag(_COLUMN_FLAGS[name])
        for pair in values.get(_COLUMN_FLAGS[name], ()):
            column, equals, text = pair.rpartition("=")
            if not equals:
                raise SomlensError(f"{given} takes COLUMN={name.upper()}, not “{pair}”.")
            table = table.with_columns(column, **{name: _value(option, text, given)})
    if "exclude" in values:
        runs = ",".join(values["exclude"]).strip(",").split(",")
        table = table.excluding(row for run in runs for row in _rows(run, len(table.frame)))
    return table


def columns_words(table: Table) -> list[list[str]]:
    """Every role is stated, so the words do not depend on what the reader would guess."""
    usual = Column(Counter(table.roles.values()).most_common(1)[0][0])
    words = _words("default_role", [usual.role])
    for name, own_flag in _COLUMN_FLAGS.items():
        values = {column: getattr(use, name) for column, use in table.columns.items()}
        words += _words(
            own_flag, [f"{c}={value}" for c, value in values.items() if value != getattr(usual, name)]
        )
    return words + _words("exclude", row_runs(table.excluded))


def row_runs(rows: Iterable[int]) -> list[str]:
    """Rows counted from 0 as the user counts them, such as 3 and 10-20."""
    runs = (
        [row + 1 for _, row in run] for _, run in groupby(enumerate(sorted(rows)), lambda at: at[1] - at[0])
    )
    return [f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs]


def add_limits(group: Any) -> None:
    group.add_argument(
        "--limits",
        nargs="+",
        action="extend",
        metavar="PANEL=LOW:HIGH",
        help="The ends of a map's colour scale.",
    )


def read_limits(values: Values) -> dict[str, tuple[float, float]]:
    limits = {}
    for text in values.get("limits", ()):
        key, _, ends = text.rpartition("=")
        pair = Option((), "A scale", "", tuple, item=float, length=2)
        low, high = _value(pair, ends.split(":"), "--limits takes PANEL=LOW:HIGH")
        if low >= high:
            raise SomlensError(f"--limits: the low end must be below the high end, unlike in “{text}”.")
        limits[key] = (low, high)
    return limits


def limits_words(limits: Iterable[tuple[str, float, float]]) -> list[list[str]]:
    return _words("limits", [f"{key}={low}:{high}" for key, low, high in limits])


def _words(name: str, values: Iterable[Any]) -> list[list[str]]:
    texts = [str(value) for value in values]
    if any(text.startswith("-") for text in texts):  # on its own, it would be taken for a flag
        return [[f"{flag(name)}={text}"] for text in texts]
    return [[flag(name), *texts]] if texts else []


def _help(option: Option) -> str:
    shown = option.default not in (None, ()) and option.kind is not bool
    return (option.help + (f" Default: {option.default}." if shown else "")).replace("%", "%%")


def _placeholder(option: Option) -> str:
    if option.choices:
        return f"{{{'|'.join(option.choices)}}}"
    return {int: "N", float: "X", str: "TEXT"}[option.item if option.kind is tuple else option.kind]


def _value(option: Option, given: Any, where: str) -> Any:
    free_text = option.kind is str and not option.choices
    if option.default is None and not free_text and given in (_AUTOMATIC, [_AUTOMATIC]):
        return None
    if option.kind is not tuple:
        given = _converted(given, option.kind)
    elif option.item is str:
        given = tuple(given)
    else:
        given = tuple(_converted(part, option.item) for part in re.split("[x×,]", ",".join(given)))
    try:
        return option.checked(given)
    except SomlensError as error:
        raise SomlensError(f"{where}: {error}") from None


def _converted(text: Any, kind: type) -> Any:
    try:
        return kind(text)
    except ValueError:
        return text  # the option says what is wrong with it


def _rows(run: str, count: int) -> range:
    found = re.fullmatch(r"\s*(\d{1,12})(?:-(\d{1,12}))?\s*", run)
    first, last = (int(found[1]), int(found[2] or found[1])) if found else (0, 0)
    if not 1 <= first <= last <= count:
        raise SomlensError(f"--exclude takes rows from 1 to {count:,}, or runs such as 10-20, not “{run}”.")
    return range(first - 1, last)
