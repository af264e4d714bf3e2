"""Gives every view its size, and its place within its parent."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from math import inf

import msgspec

from pytest_vrski.virtual.render.text import LINE_HEIGHT, wrap
from pytest_vrski.virtual.view import FILL, FIT, Scrolling, View


class Box(msgspec.Struct):
    """A view with its size, its place in its parent, and its text in lines."""

    view: View
    width: float
    height: float
    children: Sequence[Box] = ()
    lines: tuple[str, ...] = ()
    x: float = 0
    y: float = 0
    #: How far it is scrolled, and how far it can be.
    offset: float = 0
    reach: float = 0
    #: The size of its text.
    size: float = 0


class Layout:
    """Measures the views of a page, given how far each of its lists is scrolled."""

    def __init__(self, offsets: Mapping[str, float], reveal_focus: bool = False, font_scale: float = 1) -> None:
        self._font_scale = font_scale
        self._offsets = offsets
        self._reveal_focus = reveal_focus

    def measure(self, view: View, room_x: float, room_y: float, snug: bool = False) -> Box:
        """Sizes a view and all inside it. `snug` asks a view of natural width to be no wider than its content."""
        width, height = view.width, view.height
        left, top, right, bottom = view.pad
        outer_x = width if 0 < width < room_x else room_x
        outer_y = height if height > 0 else room_y
        # This runs for every view of every frame, and a comparison is quicker than a call to `max`.
        inner_x = outer_x - left - right if outer_x > left + right else 0
        inner_y = outer_y - top - bottom if outer_y > top + bottom else 0
        snug = width == FIT or outer_x == inf or (width == 0 and (snug or not view.children))
        box = Box(view, 0, 0)
        if view.scrolling:
            snug = outer_x == inf
            used_x, used_y = self._measure_list(box, view.scrolling, inner_x, inner_y)
        elif not view.children:
            used_x = used_y = 0.0
            if words := view.text if view.caption is None else view.caption:
                box.size = size = view.size * self._font_scale
                box.lines, used_x = wrap(words, size, inner_x, view.lines)
                used_y = len(box.lines) * size * LINE_HEIGHT
        elif view.flow == "column":
            used_x, used_y = self._measure_column(box, inner_x, inner_y, snug)
        elif view.flow == "row":
            used_x, used_y = self._measure_row(box, inner_x, inner_y)
        else:
            box.children = [self.measure(child, inner_x, inner_y, snug) for child in view.children]
            used_x, used_y = max(c.width for c in box.children), max(c.height for c in box.children)
        box.width = used_x + left + right if snug else outer_x
        if height > 0 or (height == FILL and outer_y != inf):
            box.height = outer_y
        else:
            natural = used_y + top + bottom
            box.height = natural if natural >= view.min_height else view.min_height
        if box.children:
            _align_children(box, used_x, used_y)
        return box

    def _measure_column(self, box: Box, room_x: float, room_y: float, snug: bool) -> tuple[float, float]:
        views, gap = box.view.children, box.view.gap
        rigid = [None if v.height < 0 else self.measure(v, room_x, room_y, snug) for v in views]
        box.children = fitted = [child for child in rigid if child]
        if flexible := len(views) - len(fitted):
            spare = room_y - gap * (len(views) - 1) - sum(child.height for child in fitted)
            room_y = max(spare, 0) / flexible
            box.children = [b or self.measure(v, room_x, room_y, snug) for b, v in zip(rigid, views, strict=True)]
        widest = y = 0.0
        for child in box.children:
            child.y = y
            y += child.height + gap
            if child.width > widest:
                widest = child.width
        return widest, max(y - gap, 0)

    def _measure_row(self, box: Box, room_x: float, room_y: float) -> tuple[float, float]:
        views, gap = box.view.children, box.view.gap
        rigid = [None if v.width < 0 else self.measure(v, room_x, room_y, True) for v in views]
        box.children = fitted = [child for child in rigid if child]
        if flexible := len(views) - len(fitted):
            spare = room_x - gap * (len(views) - 1) - sum(child.width for child in fitted)
            room_x = max(spare, 0) / flexible
            box.children = [b or self.measure(v, room_x, room_y) for b, v in zip(rigid, views, strict=True)]
        tallest = x = 0.0
        for child in box.children:
            child.x = x
            x += child.width + gap
            if child.height > tallest:
                tallest = child.height
        return max(x - gap, 0), tallest

    def _measure_list(self, box: Box, scrolling: Scrolling, room_x: float, room_y: float) -> tuple[float, float]:
        if scrolling.paged:
            box.reach = len(box.view.children) - 1
            box.offset = min(self._offsets.get(scrolling.key, 0), box.reach)
            box.children = [self.measure(box.view.children[int(box.offset)], room_x, room_y)]
            return room_x, box.children[0].height
        if box.view.flow == "row":
            length, used_y = self._measure_row(box, inf, room_y)
            moved = self._set_scroll_position(box, scrolling, length, room_x)
            for child in box.children:
                child.x -= moved
            return min(length, room_x), used_y
        if scrolling.row and scrolling.count:
            pitch = max(self.measure(scrolling.row(0), room_x, inf).height + box.view.gap, 1)
            length = pitch * scrolling.count
            moved = self._set_scroll_position(box, scrolling, length, room_y)
            in_sight = range(int(moved / pitch), min(int(min(moved + room_y, length) / pitch) + 1, scrolling.count))
            box.children = [self.measure(scrolling.row(number), room_x, inf) for number in in_sight]
            for number, child in zip(in_sight, box.children, strict=True):
                child.y = number * pitch
        else:
            _, length = self._measure_column(box, room_x, inf, False)
            moved = self._set_scroll_position(box, scrolling, length, room_y)
        for child in box.children:
            child.y -= moved
        return room_x, min(length, room_y)

    def _set_scroll_position(self, box: Box, scrolling: Scrolling, length: float, room: float) -> float:
        """Fixes the scroll position, and returns how far that moves the content."""
        offset = self._offsets.get(scrolling.key, inf if scrolling.from_end else 0)
        if self._reveal_focus and box.view.flow == "column" and (span := focus_span(box)):
            top, bottom = (edge + scrolling.lead for edge in span)
            offset = max(min(offset, top), bottom - room) if span[1] > room else min(offset, top)
        box.reach = max(length - room, 0) + scrolling.lead
        box.offset = min(max(offset, 0), box.reach)
        return max(box.offset - scrolling.lead, 0)


def _align_children(box: Box, used_x: float, used_y: float) -> None:
    view = box.view
    left, top, right, bottom = view.pad
    across, down = view.align
    if not (across or down or left or top) and view.flow != "stack":
        return
    room_x, room_y = box.width - left - right, box.height - top - bottom
    for child in box.children:
        if view.flow == "stack":
            across, down = child.view.place or view.align
        child.x += left + max(room_x - (used_x if view.flow == "row" else child.width), 0) * across
        child.y += top + max(room_y - (used_y if view.flow == "column" else child.height), 0) * down


def focus_span(box: Box) -> tuple[float, float] | None:
    """The top and bottom of the focused view, from the top of this box."""
    for child in box.children:
        if span := (0, child.height) if child.view.focused else focus_span(child):
            return child.y + span[0], child.y + span[1]
    return None
