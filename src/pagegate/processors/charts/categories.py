"""Finds the name that a chart's value belongs to, by where the two stand."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Literal, NamedTuple

from pagegate.processors.charts.labels import Label
from pagegate.schemas.geometry import Box

Side = Literal["left", "below"]
ATTACHED = 1.0
"""The widest gap between a value and a name that is set with it as one block."""
WIDEST_PITCH = 14.0
"""The greatest distance between the names of two lying bars."""
MOST_EMPTY = 0.5
"""The share of an axis's categories that may lack a value, since small ones are often not printed or not read."""


class Category(NamedTuple):
    name: Label
    axis: Side | None = None
    """Where the name stands in a bar chart: on the left of lying bars, or below standing ones."""
    complete: bool = True
    """It has as many values as the other categories, so their order says which is which."""


Categories = dict[Label, Category]
"""By value."""


def find_categories(values: list[Label], names: list[Label]) -> Categories:
    """Tries each row and column of names as an axis, and each side of the values as the place of their names.

    The layouts that explain the most values win.
    """
    worded = [name for name in names if name.is_worded]
    axes = [_along(column, values, "left", worded) for column in _aligned(names, _in_column)]
    axes += [_along(row, values, "below", worded) for row in _aligned(names, _in_row)]
    sides = _neighbours(values, worded)
    found: Categories = {}
    for layout in sorted([*axes, *map(_one_to_one, sides)], key=lambda each: (-len(each), _distance(each))):
        # A second chart beside the first has categories of its own, which stand nearer to its values.
        own = {value: each for value, each in layout.items() if not any(_nearer(value, axis, each) for axis in axes)}
        if len({each.name.text for each in own.values()}) > 1 and found.keys().isdisjoint(own):
            found |= own
    taken = {*found, *(each.name for each in found.values())}
    return found | _one_to_one([pair for pairs in sides for pair in pairs if taken.isdisjoint(pair)])


def _in_column(a: Label, b: Label) -> bool:
    return a.is_stacked(b) and abs(a.box.cy - b.box.cy) < WIDEST_PITCH * a.size and not b.is_turned


def _in_row(a: Label, b: Label) -> bool:
    return a.first.is_level(b.first) or a.is_level(b)


def _aligned(names: list[Label], in_line: Callable[[Label, Label], bool]) -> Iterator[list[Label]]:
    groups: list[list[Label]] = []
    for name in sorted(names, key=lambda name: name.box.cy):
        if group := next((each for each in groups if each[-1].is_like(name) and in_line(each[-1], name)), None):
            group.append(name)
        else:
            groups.append([name])
    return (group for group in groups if len(group) > 1)


def _along(names: list[Label], values: list[Label], side: Side, others: list[Label]) -> Categories:
    """The name in line with each value, or nothing if the names are no axis of categories."""

    def place(label: Label) -> float:
        return label.box.cy if side == "left" else label.box.cx

    pitch = min(b - a for a, b in pairwise(sorted(map(place, names))))
    groups: dict[Label, list[Label]] = defaultdict(list)
    for value in values:
        name = min(names, key=lambda name: abs(place(name) - place(value)))
        beyond = value.box.x0 > name.box.x1 if side == "left" else value.box.cy < name.box.y0
        if beyond and abs(place(name) - place(value)) < 0.45 * pitch and not _is_parted(value, name, others):
            groups[name].append(value)
    shares = sum(any(value.is_share for value in group) for group in groups.values())
    if sum(not all(value.is_share for value in group) for group in groups.values()) < shares / 2:
        groups = {name: own for name, group in groups.items() if (own := [each for each in group if each.is_share])}
    # The values of a group stand evenly round their name. Those of a pie beside its legend do not.
    sizes = [
        len(group)
        for name, group in groups.items()
        if abs(min(map(place, group)) + max(map(place, group)) - 2 * place(name)) < max(1.2 * name.size, pitch / 3)
    ]
    fewest = 2 if all(name.is_worded or name.is_number for name in names) else 3
    if len(sizes) < max(fewest, (1 - MOST_EMPTY) * len(names)):
        return {}
    usual = max(sorted(set(sizes), reverse=True), key=sizes.count)
    return {value: Category(name, side, len(group) == usual) for name, group in groups.items() for value in group}


def _is_parted(value: Label, name: Label, others: list[Label]) -> bool:
    """Whether another name in line with the value stands where its bar would be, or beside the supposed category."""
    between = Box.around((value.box, name.box))
    in_line = (each for each in others if each is not name and (each.is_stacked(value) or each.is_level(value)))
    return any(each.box.share_in(between) > 0.2 for each in in_line)


def _gap(a: Label, b: Label) -> float:
    return max(-a.box.x_overlap(b.box), -a.box.y_overlap(b.box)) / max(a.size, b.size)


def _distance(categories: Categories) -> float:
    return sum(_gap(value, each.name) for value, each in categories.items())


def _nearer(value: Label, axis: Categories, category: Category) -> bool:
    other = axis.get(value)
    return other is not None and other.axis == category.axis and _gap(value, other.name) < _gap(value, category.name)


def _neighbours(values: list[Label], names: list[Label]) -> list[list[tuple[Label, Label]]]:
    """For each side, the values with the names that are set close on that side, as at a pie's slices or on tiles."""
    sides: dict[str, list[tuple[Label, Label]]] = defaultdict(list)
    for value in values:
        for name in (name for name in names if _gap(value, name) < ATTACHED):
            if name.box.y0 < value.box.cy < name.box.y1:
                sides["left" if name.box.cx < value.box.cx else "right"].append((value, name))
            elif name.is_stacked(value):
                sides["above" if name.box.cy < value.box.cy else "below"].append((value, name))
    return list(sides.values())


def _one_to_one(pairs: list[tuple[Label, Label]]) -> Categories:
    counts = Counter(label for pair in pairs for label in pair)
    return {value: Category(name) for value, name in pairs if counts[value] == counts[name] == 1}
