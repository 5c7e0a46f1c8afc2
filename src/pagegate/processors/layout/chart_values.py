"""A chart's values, each put on one line with the label that stands under it or on its left."""

import re
from collections import Counter, defaultdict

from pagegate.processors.layout.model import Line

VALUE = re.compile(r"[-+−(~<>]?[$€£¥₩₽]? ?\d[\d.,\s]*\)? ?(?:%|[kKmMxX]|bn)?")
YEAR = re.compile(r"(?:19|20)\d\d")
MOST_LINES = 300
"""A figure with more is a map or a drawing."""


def with_values_labelled(lines: list[Line]) -> list[Line]:
    """`lines` come row by row. Read so, a bar chart would give all its values and then all its labels."""
    values = [line for line in lines if VALUE.fullmatch(line.text) and not YEAR.fullmatch(line.text)]
    if len(values) < 2 or len(lines) > MOST_LINES:
        return lines
    names = [line for line in lines if line not in values]
    lying: dict[Line, list[Line]] = defaultdict(list)
    for value in list(values):
        left = (name for name in names if _is_level(name, value) and _is_left(name, value))
        if name := max(left, key=lambda name: name.box.x1, default=None):
            lying[name].append(value)
            values.remove(value)
    owners: dict[Line, list[Line]] = defaultdict(list)
    for value in values:
        under = (name for name in names if name.box.y0 > value.box.cy and _is_over(value, name))
        if name := min(under, key=lambda name: name.box.y0, default=None):
            owners[name].append(value)
    paired = {name: own for name, own in owners.items() if _is_category(name, names, owners, values)}
    wrapped: dict[Line, Line] = {}
    for name in paired:
        if (rest := _second_line(name, names)) and rest not in [*paired, *lying, *wrapped.values()]:
            wrapped[name] = rest
    for name, own in lying.items():
        paired[name] = paired.get(name, []) + own
    moved = {value for own in paired.values() for value in own} | set(wrapped.values())

    def labelled(name: Line) -> Line:
        parts = [name, *filter(None, [wrapped.get(name)]), *sorted(paired[name], key=_across)]
        return Line([word for part in parts for word in part.words])

    return [labelled(line) if line in paired else line for line in lines if line not in moved]


def _is_category(name: Line, names: list[Line], owners: dict[Line, list[Line]], values: list[Line]) -> bool:
    """It is one of a row of labels that all have as many values. A legend under the ticks of an axis is not."""
    row = [other for other in names if _is_level(other, name)]
    counts = Counter(len(owners.get(other, ())) for other in row)
    placed = {value for other in row for value in owners.get(other, ())}
    level = [value for value in values if _is_level(value, owners[name][0])]
    ticks = len(level) > 2 and sum(value not in placed for value in level) > 1
    return len(row) > 1 and len(counts) == 1 and not ticks


def _across(value: Line) -> tuple[int, float]:
    """The bars of a group go from the left, as their legend does, and the parts of a stacked bar from the top."""
    return round(value.box.cx / value.size), value.box.cy


def _second_line(name: Line, names: list[Line]) -> Line | None:
    close = (
        other for other in names if 0 < other.box.cy - name.box.cy < 1.5 * name.size and not _is_level(other, name)
    )
    return next((other for other in close if _is_over(other, name) and other.box.width < 2 * name.box.width), None)


def _is_level(a: Line, b: Line) -> bool:
    return abs(a.box.cy - b.box.cy) < 0.5 * min(a.size, b.size)


def _is_left(name: Line, value: Line) -> bool:
    return name.box.x1 < value.box.x0 and not name.words[0].angle


def _is_over(upper: Line, lower: Line) -> bool:
    return lower.box.x0 - lower.size < upper.box.cx < lower.box.x1 + lower.size
