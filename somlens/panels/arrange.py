"""Gives each slot of a page its box, in ems, for the window and for figures alike."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from somlens.panels.marks import Box
from somlens.panels.page import Page, Section, Slot

GAP = 0.4
HEADING = 1.7
_MAP_MARGINS = (5.3, 3.6)  # across and down: what a map's frame takes
_LEAST_MAP_WIDTH = 11.0
_MOST_SQUEEZE = 0.84


@dataclass(frozen=True)
class Arrangement:
    boxes: dict[str, Box]  # by the slot's key
    headings: list[tuple[float, str]]  # the top of each, and its text
    height: float


def arrange(page: Page, width: float, screen_height: float | None = None) -> Arrangement:
    """With a `screen_height`, the sections grow until the first line of each fills the screen."""
    stretch = 1.0
    if screen_height and page.fills_screen and page.slots:
        stacks = [(len(section.stacks[0]), section) for section in page.sections if section.stacks]
        fixed = sum(HEADING * bool(section.heading) + GAP * depth for depth, section in stacks)
        stretch = (screen_height - fixed) / sum(section.height * depth for depth, section in stacks)
        stretch = min(max(stretch, 0.9), 1.5)
    elif (
        not screen_height and len(page.sections) == 1 and not any(slot.width for slot in page.slots.values())
    ):
        # A figure of a few maps makes them as large as its width allows.
        (section,) = page.sections
        each = width / len(section.stacks) - _MAP_MARGINS[0]
        stretch = min(max((each / _aspect(section.stacks[0][0]) + _MAP_MARGINS[1]) / section.height, 1), 3)

    boxes, headings, top = {}, [], 0.0
    for section in page.sections:
        if section.heading and section.stacks:
            headings.append((top, section.heading))
            top += HEADING
        height = section.height * stretch
        least_depth = min(2, max(map(len, section.stacks), default=1))
        for line in _lines(section, width, height):
            left, depth = 0.0, max(least_depth, *(len(stack) for stack, _ in line)) * (height + GAP)
            for stack, stack_width in line:
                step = depth / len(stack)
                for index, slot in enumerate(stack):
                    y = top + index * step
                    boxes[slot.key] = (left, y, left + stack_width - GAP, y + step - GAP)
                left += stack_width
            top += depth
    return Arrangement(boxes, headings, top - GAP)


def _aspect(slot: Slot) -> float:
    left, top, right, bottom = slot.analysis.som.lattice.bounds
    return min((right - left) / (bottom - top), 1.25)


def _natural_width(slot: Slot, height: float) -> float:
    if slot.width:
        return slot.width
    return max((height - _MAP_MARGINS[1]) * _aspect(slot) + _MAP_MARGINS[0], _LEAST_MAP_WIDTH) + GAP


def _lines(section: Section, width: float, height: float) -> list[list[tuple[Sequence[Slot], float]]]:
    """Stacks with their widths, a line at a time."""
    stacks, width = section.stacks, width + GAP
    if not stacks:
        return []
    # Stretching to the screen must not push a line over, so it breaks as at the section's own height.
    low = min(height, section.height)
    if not any(stack[0].width for stack in stacks):
        # Maps alone form an even grid.
        group = section.per_line or 1
        narrowest = _natural_width(stacks[0][0], low)
        fitting = max(group, int(width / max(narrowest * 0.9, _LEAST_MAP_WIDTH - 0.6)) // group * group)
        # The fewest on a line that need no more lines, so that the last is not nearly empty.
        count = math.ceil(len(stacks) / group / math.ceil(len(stacks) / fitting)) * group
        return [
            [(stack, width / count) for stack in stacks[at : at + count]]
            for at in range(0, len(stacks), count)
        ]

    widths = [_natural_width(stack[0], height) for stack in stacks]
    least = [_natural_width(stack[0], low) for stack in stacks]
    lines: list[list[int]] = [[]]
    squeeze = _MOST_SQUEEZE if sum(least) * _MOST_SQUEEZE <= width else 0.95
    for index in range(len(stacks)):
        if lines[-1] and sum(least[each] for each in [*lines[-1], index]) * squeeze > width:
            lines.append([])
        lines[-1].append(index)
    if len(lines) > 1 and len(lines[-1]) == 1 and len(lines[-2]) > 2 and not section.stacks[0][1:]:
        lines[-1].insert(0, lines[-2].pop())  # one panel would be stretched across the page

    result = []
    for line in lines:
        if sum(widths[index] for index in line) > width:
            # Maps give up what stretching gave them before the charts are squeezed.
            extra = sum(widths[index] - least[index] for index in line)
            kept = max(0, width - sum(least[index] for index in line)) / extra if extra else 0
            for index in line:
                widths[index] = least[index] + kept * (widths[index] - least[index])
        spare = width - sum(widths[index] for index in line)
        # Charts use spare width better than maps, whose shape is fixed.
        takers = [index for index in line if stacks[index][0].width and spare > 0] or line
        share = spare / sum(widths[index] for index in takers)
        result.append([(stacks[index], widths[index] * (1 + share * (index in takers))) for index in line])
    return result
