"""Lays out a panel's title, axes, colour bar and legend, in ems from its top left, for every renderer."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from somlens.base.arrays import Floats
from somlens.panels.marks import (
    LINE_HEIGHT,
    Box,
    Gradient,
    Lines,
    Mark,
    Measure,
    Room,
    Shapes,
    Text,
    rectangles,
    settled,
)
from somlens.panels.panel import Axis, ColourBar, Panel
from somlens.panels.text import elided, wrapped

PADDING = 0.5
SMALL = 0.9  # the size of all text but the title
_BOLD_WIDTH = 1.14
_LINE = LINE_HEIGHT * SMALL
_BAR_GAP, _BAR_WIDTH, _LEAST_TICK_WIDTH = 0.35, 0.6, 2.0
_MOST_LEGEND_LINES = 4


@dataclass(frozen=True)
class Frame:
    plot: Box  # where the panel's own marks go
    view: Box  # the values at that box's sides
    furniture: list[Mark]  # in ems
    marks: list[Mark]  # in values

    @property
    def scale(self) -> Floats:
        """Ems = values × scale + offset."""
        return _extent(self.plot) / _extent(self.view)

    @property
    def offset(self) -> Floats:
        return np.asarray(self.plot[:2] - self.view[:2] * self.scale)


def title_lines(title: str, width: float, measure: Measure, most: int) -> list[str]:
    return wrapped(title, (width - 2 * PADDING) / _BOLD_WIDTH, measure, most)


def frame(
    panel: Panel, width: float, height: float, measure: Measure, *, lines: int = 1, zoom: Box | None = None
) -> Frame:
    """`lines` is the room for the title, and `zoom` the part of a map to show."""
    left, right, top = PADDING, width - PADDING, PADDING
    title = title_lines(panel.title, width, measure, lines)
    # Regular letters fit more of a long title, and all variables' names are to look alike.
    bold = lines > 1 or (title == [panel.title] and ":" not in panel.key)
    title = title if bold else [elided(panel.title, right - left, measure)]
    furniture: list[Mark] = [
        Text(left, top + (index + 0.5) * LINE_HEIGHT, line, "left", bold=bold)
        for index, line in enumerate(title)
    ]
    caption_y = top + len(furniture) * LINE_HEIGHT + _LINE / 2
    top += lines * LINE_HEIGHT

    def small(text: str) -> float:
        return measure(text) * SMALL

    caption = elided(f"Preview, {panel.caption}" if panel.preview else panel.caption, right - left, small)
    furniture.append(Text(left, caption_y, caption, "left", "alert" if panel.preview else "muted", SMALL))
    legend, bottom = _legend(panel, (left, top, right, height - PADDING), small)
    area = (left, top + _LINE + 0.3, right, max(bottom, top + _LINE + 1))
    plot, around = _map_furniture(panel, area, small) if panel.som else _chart_furniture(panel, area, small)
    view = zoom if zoom and panel.som else panel.view
    across, down = np.abs(_extent(plot) / _extent(view))
    return Frame(plot, view, furniture + legend + around, settled(panel.marks, Room(across, down, measure)))


def _extent(box: Box) -> Floats:
    return np.array([box[2] - box[0], box[3] - box[1]])


def _legend(panel: Panel, area: Box, measure: Measure) -> tuple[list[Mark], float]:
    """Entries flow along the bottom. Also returns where the room above them ends."""
    left, _, right, bottom = area
    placed: list[tuple[float, int, str, str]] = []
    x, line = left, 0
    for index, (name, colour) in enumerate(panel.legend):
        name = elided(name, min(right - left - 1, 12), measure)
        last_line = line == _MOST_LEGEND_LINES - 1
        if x > left and x + 1 + measure(name) > right - 2.5 * last_line:
            if last_line:
                placed.append((x - 1, line, f"+{len(panel.legend) - index}", ""))
                break
            x, line = left, line + 1
        placed.append((x, line, name, colour))
        x += 1.7 + measure(name)
    if not placed:
        return [], bottom
    top = bottom - (line + 1) * _LINE
    marks: list[Mark] = []
    for x, line, name, colour in placed:
        y = top + (line + 0.5) * _LINE
        marks.append(Text(x + 1, y, name, "left", size=SMALL))
        if colour:
            marks.append(Shapes(rectangles(np.array([x, y - 0.35, x + 0.7, y + 0.35])), colour))
    return marks, top - 0.3


def _map_furniture(panel: Panel, area: Box, measure: Measure) -> tuple[Box, list[Mark]]:
    left, top, right, bottom = area
    beside = tick_width = 0.0
    if panel.bar:
        # A least width keeps the map still while its numbers change under a slider.
        tick_width = max((measure(text) for _, text in panel.bar.axis.ticks), default=0)
        beside = (
            _BAR_GAP
            + _BAR_WIDTH
            + 0.25
            + max(tick_width + _LINE * bool(panel.bar.axis.label), _LEAST_TICK_WIDTH + _LINE)
        )
    size = _extent(panel.view)
    width, height = size * min(max(right - left - beside, 1) / size[0], (bottom - top) / size[1])
    left += max(0, right - left - beside - width) / 2
    plot = (left, top, left + width, top + height)
    if not panel.bar:
        return plot, []
    x = plot[2] + _BAR_GAP
    box = (x, top + 0.4, x + _BAR_WIDTH, min(top + max(height, 6), bottom) - 0.4)
    return plot, _colour_bar(panel.bar, box, tick_width, measure)


def _colour_bar(bar: ColourBar, box: Box, tick_width: float, measure: Measure) -> list[Mark]:
    _, top, right, bottom = box
    ticks = _spaced(bar.axis, bottom, top, None)
    label = elided(bar.axis.label, bottom - top + 0.8, measure)
    return [
        Gradient(box, bar.colours),
        # Outside the bar, a tick would read as a minus sign.
        Lines(np.array([[[right - 0.25, y], [right, y]] for y, _ in ticks]), "paper"),
        *(Text(right + 0.25, y, text, "left", size=SMALL) for y, text in ticks),
        _axis_label(right + 0.25 + tick_width + _LINE / 2, (top + bottom) / 2, label, upright=True),
    ]


def _chart_furniture(panel: Panel, area: Box, measure: Measure) -> tuple[Box, list[Mark]]:
    left, top, right, bottom = area
    x, y = panel.x, panel.y
    label_x, label_y = left + _LINE / 2, bottom - _LINE / 2
    widest = max((measure(text[:80]) for _, text in y.ticks), default=0)
    tick_width = (
        min(widest, 0.55 * (right - left)) if y.names else max(widest, _LEAST_TICK_WIDTH * bool(y.ticks))
    )
    left += (tick_width + 0.35) * bool(y.ticks) + (_LINE + 0.1) * bool(y.label)
    top += 0.4 * (bool(y.ticks) and not y.names)
    right = max(right - 0.8 * bool(x.ticks), left + 1)
    bottom = max(bottom - (_LINE + 0.2) * bool(x.ticks) - _LINE * bool(x.label), top + 1)

    across, down = _spaced(x, left, right, measure), _spaced(y, bottom, top, None)
    name_size = min(SMALL, 1.1 * (bottom - top) / abs(y.end - y.start)) if y.names else SMALL
    tick_width *= SMALL / name_size
    grid = [[[at, top], [at, bottom]] for at, _ in across if not x.names]
    grid += [[[left, at], [right, at]] for at, _ in down if not y.names]
    x_label = elided(x.label, area[2] - area[0], measure)
    return (left, top, right, bottom), [
        Lines(np.array(grid), "faint", 0.07),
        *(Text(at, bottom + 0.2 + _LINE / 2, text, size=SMALL) for at, text in across),
        *(
            Text(left - 0.35, at, elided(text, tick_width, measure), "right", size=name_size)
            for at, text in down
        ),
        _axis_label(min((left + right) / 2, area[2] - measure(x_label) / 2), label_y, x_label),
        _axis_label(label_x, (top + bottom) / 2, elided(y.label, bottom - top + 1, measure), upright=True),
    ]


def _axis_label(x: float, y: float, text: str, upright: bool = False) -> Text:
    return Text(x, y, text, colour="muted", size=SMALL, upright=upright)


def _spaced(axis: Axis, start: float, end: float, measure: Measure | None) -> list[tuple[float, str]]:
    """Ticks at their places, thinned until none touch. With no `measure` they are stacked."""
    ticks = [
        (start + (end - start) * (at - axis.start) / (axis.end - axis.start), text) for at, text in axis.ticks
    ]
    if axis.names and not measure:
        return ticks  # a bar without its name is useless, so names shrink instead
    room = max((measure(text) + 0.5 for _, text in ticks), default=0) if measure else 0.9 * SMALL
    for step in range(1, len(ticks)):
        if all(abs(second[0] - first[0]) >= room for first, second in pairwise(ticks[::step])):
            return ticks[::step]
    return ticks[:1]
