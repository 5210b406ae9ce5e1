"""Finding names that another file spells a little differently."""

import re
import unicodedata
from collections.abc import Iterable


def loose_name(name: str) -> str:
    """What is left without case, letter width, spaces and underscores."""
    return re.sub(r"[\s_]+", "", unicodedata.normalize("NFKC", name).casefold())


def match_names(wanted: Iterable[str], offered: Iterable[str]) -> dict[str, str]:
    """For each wanted name, the same one, or else the one that is alike if there is no other choice."""
    asked, given = dict.fromkeys(wanted), dict.fromkeys(offered)
    found = {name: name for name in asked if name in given}
    candidates = _by_loose_name(name for name in given if name not in found)
    for loose, names in _by_loose_name([name for name in asked if name not in found]).items():
        if len(names) == len(candidates.get(loose, ())) == 1:
            found[names[0]] = candidates[loose][0]
    return found


def _by_loose_name(names: Iterable[str]) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for name in names:
        groups.setdefault(loose_name(name), []).append(name)
    return groups
