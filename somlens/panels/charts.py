"""The kinds of chart that several panels use: named bars, curves and tables of text."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from somlens.base.arrays import Floats
from somlens.panels.marks import (
    LINE_HEIGHT,
    Colour,
    Colours,
    Fitted,
    Lines,
    Mark,
    Room,
    Shapes,
    Text,
    rectangles,
)
from somlens.panels.panel import Axis, Panel, Spots
from somlens.panels.text import elided, number, number_axis, wrapped

MOST_BARS = 16
_LEAST_BAR_PLACES = 6  # so that a few bars do not become slabs
_TEXT_SIZE = 0.9


def padded_axis(values: Sequence[float] | Floats, unit: str = "", *, zero: bool = True, **how: Any) -> Axis:
    """An axis with a little room beyond the values, but none beyond 0."""
    finite = np.asarray(values, dtype=float)
    finite = np.append(finite[np.isfinite(finite)], [0.0] * (zero or not np.isfinite(finite).any()))
    low, high = float(finite.min()), float(finite.max())
    room = 0.06 * (high - low)
    return number_axis(low - room * (low != 0), high + room * (high != 0), unit, **how)


def named_bars(
    names: Sequence[str],
    values: Floats,
    colours: Colours | Colour,
    unit: str,
    *,
    line: float | None = None,
    hint: str = "",
    choose: Callable[[int], Any] | None = None,
    holding: Callable[..., Any] | None = None,
    **about: Any,
) -> Panel:
    """Bars from the top down, with a dashed `line` across them."""
    places, zeros = np.arange(len(values), dtype=float), np.zeros(len(values))
    x = padded_axis([*values, line or 0], unit, steps=4)
    marks: list[Mark] = [
        Shapes(rectangles(np.column_stack([zeros, places - 0.38, values, places + 0.38])), colours)
    ]
    foot = max(len(values), _LEAST_BAR_PLACES) - 0.5
    if line is not None:
        marks.append(Lines(np.array([[[line, -0.5], [line, foot]]]), "ink", dashed=True))
    boxes = np.column_stack([zeros + x.start, places - 0.5, zeros + x.end, places + 0.5])
    spots = Spots(
        boxes, lambda at: f"{names[at]}: {number(values[at])} {unit}\n{hint}".strip(), choose, holding
    )
    y = Axis(foot, -0.5, list(zip(places, names, strict=True)), names=True)
    return Panel(marks=marks, x=x, y=y, spots=spots, **about)


def dots(points: Floats, colour: Colour, radius: float = 0.2) -> Fitted:
    angles = np.linspace(0, 2 * np.pi, 12, endpoint=False)
    circle = radius * np.column_stack([np.cos(angles), np.sin(angles)])
    return lambda room: [Shapes(points[:, None] + circle / [room.x, room.y], colour)]


def curve(
    x: Axis,
    xs: Floats,
    ys: Floats,
    colour: Colour,
    unit: str,
    *,
    marked: float | None = None,
    zero: bool = False,
    describe: Callable[[int], str] | None = None,
    choose: Callable[[int], Any] | None = None,
    **about: Any,
) -> Panel:
    """Joined points, with a dashed line at the x that is `marked`."""
    y = padded_axis(ys, unit, zero=zero)
    points = np.column_stack([xs, ys])[np.isfinite(ys)]
    marks: list[Mark | Fitted] = [Lines(points[None], colour, 0.14)]
    if len(points) <= 45:
        marks.append(dots(points, colour))
    if marked is not None:
        marks.append(Lines(np.array([[[marked, y.start], [marked, y.end]]]), "ink", dashed=True))
    describe = describe or (lambda at: f"{x.label} {number(xs[at])}: {number(ys[at])} {unit}")
    return Panel(marks=marks, x=x, y=y, spots=Spots(columns_around(xs, x, y), describe, choose), **about)


def columns_around(xs: Floats, x: Axis, y: Axis) -> Floats:
    """Boxes of full height that share the axis between these places."""
    cuts = np.concatenate([[x.start], (xs[1:] + xs[:-1]) / 2, [x.end]])[: len(xs) + 1]
    low, high = sorted([y.start, y.end])
    return np.column_stack([cuts[:-1], np.full(len(xs), low), cuts[1:], np.full(len(xs), high)])


def count_axis(counts: Floats, label: str) -> Axis:
    low, high = (float(counts.min()), float(counts.max())) if len(counts) else (0.0, 1.0)
    room = max(0.4, 0.03 * (high - low))
    return replace(
        number_axis(low - room, high + room, steps=12 if high - low <= 12 else 6, whole=True), label=label
    )


def text_table(
    header: Sequence[str],
    rows: Sequence[Sequence[str]],
    *,
    tints: Sequence[Sequence[Colour | None]] = (),
    hint: str = "",
    choose: Callable[[int], Any] | None = None,
    **about: Any,
) -> Panel:
    """Rows of equal height, the first column to the left. A cell wraps if its row has the room."""
    places = max(len(rows) + 1, 5)
    grid = [header, *rows]

    def cells(room: Room) -> Sequence[Mark]:
        size = min(_TEXT_SIZE, room.y / 1.05)
        wanted = [max(room.measure(row[at][:200]) for row in grid) * size + 0.8 for at in range(len(header))]
        edges = np.append(0, np.cumsum(_shared_out(np.array(wanted), room.x))) / room.x
        lines = max(1, int(room.y / (size * LINE_HEIGHT)))
        marks: list[Mark] = [
            Shapes(rectangles(np.array([edges[at], row + 1, edges[at + 1], row + 2])), tint)
            for row, row_tints in enumerate(tints)
            for at, tint in enumerate(row_tints)
            if tint
        ]
        marks.append(
            Lines(np.array([[[0, row], [1, row]] for row in range(1, len(grid) + 1)]), "faint", 0.07)
        )
        for row, texts in enumerate(grid):
            for at, text in enumerate(texts):
                width = ((edges[at + 1] - edges[at]) * room.x - 0.6) / size
                parts = (
                    wrapped(text, width, room.measure, lines) if row else [elided(text, width, room.measure)]
                )
                ink = "muted" if row == 0 else "#000000" if tints and tints[row - 1][at] else "ink"
                for index, part in enumerate(parts):
                    y = row + 0.5 + (index - (len(parts) - 1) / 2) * size * LINE_HEIGHT / room.y
                    marks.append(Text(edges[at] + 0.3 / room.x, y, part, "left", ink, size))
        return marks

    def describe(at: int) -> str:
        pairs = zip(header[1:], rows[at][1:], strict=True)
        return "\n".join([rows[at][0], *(f"{name}: {text}" for name, text in pairs), hint]).strip()

    boxes = np.array([[0, row + 1, 1, row + 2] for row in range(len(rows))], dtype=float).reshape(-1, 4)
    return Panel(marks=[cells], y=Axis(places, 0), spots=Spots(boxes, describe, choose), **about)


def _shared_out(wanted: Floats, room: float) -> Floats:
    """Widths that fill the room. Where it is short, the widest columns give way first."""
    if wanted.sum() <= room:
        return np.asarray(wanted + (room - wanted.sum()) * (np.sqrt(wanted) / np.sqrt(wanted).sum()))
    ordered = np.sort(wanted)
    caps = (room - (np.cumsum(ordered) - ordered)) / np.arange(len(wanted), 0, -1)
    return np.minimum(wanted, float(caps[np.argmax(caps <= ordered)]))


def sentence(text: str, **about: Any) -> Panel:
    """A panel that has only a reason to show."""

    def lines(room: Room) -> Sequence[Mark]:
        parts = wrapped(text, room.x / _TEXT_SIZE, room.measure)
        return [
            Text(
                0.5,
                0.4 + (index - len(parts) / 2) * LINE_HEIGHT / room.y,
                part,
                colour="muted",
                size=_TEXT_SIZE,
            )
            for index, part in enumerate(parts)
        ]

    return Panel(help=text, marks=[lines], numbers=pd.DataFrame, **about)
