"""Maps of which rows are where: names that never overlap, and classes as pies."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from somlens.base.arrays import Floats
from somlens.maps.som import Som
from somlens.panels.colours import MOST_CATEGORIES, NEUTRAL, category_colours, hex_colour, rgb
from somlens.panels.look import Look, overlays, unit_frame
from somlens.panels.marks import Colours, Lines, Mark, Room, Shapes, Text
from somlens.panels.panel import Panel
from somlens.panels.text import elided
from somlens.study import measures
from somlens.study.analysis import Analysis
from somlens.tables.table import cell_text

_MOST_NAMES_A_UNIT = 8
_ARC_POINTS = 16
_LEAST_PIE = 0.7  # ems across


def passive_classes(analysis: Analysis, column: str, look: Look) -> Panel:
    return replace(labels(analysis, column, look), caption="not trained on")


def labels(analysis: Analysis, column: str | None, look: Look) -> Panel:
    som = analysis.som
    if column is None or som.table.roles[column] == "name":
        return _name_map(som, column, look)
    found = measures.classes(analysis, column).get()
    return pie_map(
        som,
        found.counts.astype(float),
        found.names,
        look,
        colours=class_colours(found, look.palette),
        sizes=0.45 + 0.55 * np.sqrt(som.hits / som.hits.max()),
        caption=column,
        help=f"The rows of each unit by “{column}”. A larger pie holds more rows.",
    )


def class_colours(classes: measures.Classes, palette: str) -> Colours:
    rest = rgb(NEUTRAL, "#d9dce1")[: len(classes.names) - classes.real]
    return np.vstack([category_colours(classes.real, palette), rest])


def pie_map(
    som: Som,
    amounts: Floats,
    names: list[str],
    look: Look,
    *,
    colours: Colours | None = None,
    sizes: Floats | float = 1.0,
    **about: Any,
) -> Panel:
    """`amounts` is (M, len(names)). A cell too small for a pie shows its second part inside its first."""
    every = pd.DataFrame(amounts, columns=names)
    if colours is None:
        colours = category_colours(len(names), look.palette)
        if len(names) > MOST_CATEGORIES:
            kept = np.sort(np.argsort(-amounts.sum(axis=0), kind="stable")[: MOST_CATEGORIES - 1])
            amounts = np.column_stack([amounts[:, kept], np.delete(amounts, kept, axis=1).sum(axis=1)])
            names = [*(names[index] for index in kept), f"{len(names) - len(kept):,} others"]
            colours = np.vstack([colours[: len(kept)], rgb(NEUTRAL)])
    totals = amounts.sum(axis=1)
    radii = 0.47 * np.broadcast_to(1.0 if look.hits else sizes, totals.shape)

    def pies(room: Room) -> Sequence[Mark]:
        if room.x < _LEAST_PIE:
            units = np.flatnonzero(totals)
            marks: list[Mark] = [_grid(som, room)]
            for rank, parts in enumerate(np.argsort(-amounts[units], kind="stable").T[:2]):
                widths = 2 * radii[units] * (np.sqrt(amounts[units, parts] / totals[units]) if rank else 1)
                cells = som.positions[units, None] + som.lattice.corners * widths[:, None, None]
                marks.append(Shapes(cells[widths > 0], colours[parts[widths > 0]]))
            return marks
        units, parts = np.nonzero(amounts > 1e-3 * totals[:, None])
        shares = amounts[units, parts] / totals[units]
        starts = amounts.cumsum(axis=1)[units, parts] / totals[units] - shares
        angles = 2 * np.pi * (starts[:, None] + shares[:, None] * np.linspace(0, 1, _ARC_POINTS + 1))
        arcs = np.stack([np.sin(angles), -np.cos(angles)], axis=2)
        tips = arcs[:, :1] * (shares == 1)[:, None, None]  # a whole pie has no tip, and so no seam
        wedges = np.concatenate([tips, arcs], axis=1) * radii[units, None, None] + som.positions[units, None]
        return [_grid(som, room), Shapes(wedges, colours[parts])]

    return Panel(
        marks=[pies, *overlays(som, look, colours[amounts.argmax(axis=1)])],
        som=som,
        legend=[(name, hex_colour(colour)) for name, colour in zip(names, colours, strict=True)],
        numbers=lambda: pd.concat([unit_frame(som), every], axis=1),
        **about,
    )


def _name_map(som: Som, column: str | None, look: Look) -> Panel:
    order = np.argsort(som.best_units.astype(np.uint16), kind="stable")
    firsts = np.cumsum(som.hits) - som.hits
    place = np.arange(len(order)) - np.repeat(firsts, som.hits)
    rows = som.rows[order[place < _MOST_NAMES_A_UNIT]]
    cells = som.table.frame[column].iloc[rows].tolist() if column else [None] * len(rows)
    names: dict[int, list[str]] = {}
    for row, cell in zip(rows.tolist(), cells, strict=True):
        names.setdefault(int(som.row_units[row]), []).append(cell_text(cell) or str(row + 1))

    def texts(room: Room) -> Sequence[Mark]:
        size = min(max(room.x / 4.2, 0.66), 1.0)
        # Rows of hexagons interlock, so a unit's text keeps to the band that is its alone.
        lines = int(room.y * som.lattice.row_spacing / (size * 1.05))
        if lines == 0 or room.x < 1.4:
            units = np.flatnonzero(som.hits)
            sizes = 0.9 * np.sqrt(som.hits[units] / som.hits.max())[:, None, None]
            return [
                _grid(som, room),
                Shapes(som.positions[units, None] + som.lattice.corners * sizes, "muted"),
            ]
        marks: list[Mark] = [_grid(som, room)]
        for unit, all_names in names.items():
            x, y = som.positions[unit]
            shown = _unit_lines(all_names, int(som.hits[unit]), lines, 0.96 * room.x / size, room)
            steps = (np.arange(len(shown)) - (len(shown) - 1) / 2) * size * 1.05 / room.y
            marks += [
                Text(x, y + step, line, colour="muted" if line.startswith("+") else "ink", size=size)
                for step, line in zip(steps, shown, strict=True)
            ]
        return marks

    return Panel(
        help="The rows at each unit; “+12” stands for 12 more. Enlarge the panel to read more of them.",
        marks=[texts, *overlays(som, look)],
        caption=column or "rows",
        som=som,
        numbers=lambda: unit_frame(
            som, hits=som.hits, first_rows=["; ".join(names.get(unit, [])) for unit in range(len(som.hits))]
        ),
    )


def _unit_lines(names: list[str], count: int, lines: int, width: float, room: Room) -> list[str]:
    shown = names if count <= min(lines, len(names)) else names[: lines - 1]
    more = [f"+{count - len(shown)}"] if len(shown) < count else []
    if not shown:
        first = elided(names[0], width - room.measure(f"+{count - 1}"), room.measure)
        more = [f"{first}+{count - 1}"] if len(first) > 2 else more
    return [elided(line, width, room.measure) for line in [*shown, *more]]


def _grid(som: Som, room: Room) -> Lines:
    """The cells' sides or, where they would run together, only the map's outline."""
    lattice = som.lattice
    sides = lattice.outline(np.arange(lattice.size))
    if room.x >= _LEAST_PIE:
        sides = np.concatenate([sides, lattice.shared_sides(lattice.edges)])
    return Lines(sides, "faint", 0.07)
