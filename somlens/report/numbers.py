"""The numbers behind every panel, as a few tables."""

import pandas as pd

from somlens.base.progress import each, stage
from somlens.panels import pages
from somlens.panels.look import unit_frame
from somlens.panels.page import Slot
from somlens.study.study import Study

# Maps whose keys start like this share a table; all other maps share the table “maps”.
_FAMILIES = {"plane": "planes", "joint": "joint-losses"}


def panel_numbers(study: Study) -> dict[str, pd.DataFrame]:
    """A table for each chart, by its key. Maps are columns of a few tables with a line for each unit."""
    with stage("Tabulating panels", end=0.2):
        each(lambda name: pages.finished(study, name), pages.PAGES)
    slots = [slot for tab, slot in pages.all_slots(study).values() if tab in pages.PAGES or study.selection]
    with stage("Tabulating panels", start=0.2):
        frames = each(lambda slot: slot.panel().numbers(), slots)

    units = unit_frame(study.som)
    places = units.shape[1]
    maps: dict[str, list[pd.DataFrame]] = {}
    charts = {}
    for slot, frame in zip(slots, frames, strict=True):
        if list(frame.columns[:places]) == list(units.columns):
            family, values = _named(slot, frame.iloc[:, places:], set(units.columns))
            maps.setdefault(family, [units]).append(values)
        elif not frame.empty:
            charts[slot.key] = frame.copy()
    return {family: pd.concat(parts, axis=1) for family, parts in maps.items()} | charts


def _named(slot: Slot, values: pd.DataFrame, taken: set[str]) -> tuple[str, pd.DataFrame]:
    """The table that a map belongs in, and its columns under the names that they have there."""
    kind, _, name = slot.key.partition(":")
    if not name or name in taken:
        name = slot.key
    names = [name] if values.shape[1] == 1 else [f"{name} = {column}" for column in values.columns]
    return _FAMILIES.get(kind, "maps"), values.set_axis(names, axis=1)
