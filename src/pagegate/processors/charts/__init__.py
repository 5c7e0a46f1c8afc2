"""Reads a chart's labels so that each value stands with its name. Lengths in this package are in font sizes."""

from collections import defaultdict

from pagegate.processors.boxes import group_rows
from pagegate.processors.charts.axes import Axis, find_axes
from pagegate.processors.charts.categories import Categories, find_categories
from pagegate.processors.charts.labels import SWATCH, Label, split_labels, wrapped
from pagegate.processors.charts.legend import Legend, Picture
from pagegate.schemas.page import Word

MOST_LABELS = 300
"""A figure with more is a map or a technical drawing."""
MOST_LEFT_OUT = 16
"""A figure with more unnamed values, and with neither a scale nor series, is more likely a table. Its rows stay."""
TICK_MARKS = ("-", "–")
"""OCR reads the mark beside a number on an axis as a dash."""


def figure_text(lines: list[list[Word]], picture: Picture) -> list[str] | None:
    """A figure's text, a label to a line. The lines of a label are joined, where other labels stand beside it too."""
    if chart := chart_text([word for line in lines for word in line], picture):
        return chart
    if len(lines) > MOST_LABELS:
        return None
    places = {Label.of(line): index for index, line in enumerate(lines)}
    labels = list(places)
    entries = [each for each in labels if SWATCH.match(each.text)] or Legend(labels, labels, picture).entries
    labels = wrapped(labels, entries, [label for label in labels if label.is_value])
    return [label.text for label in sorted(labels, key=lambda label: places[label.first])]


def chart_text(words: list[Word], picture: Picture) -> list[str] | None:
    """A chart's text from top to bottom, a label to a line, or None if the figure is no chart.

    A value follows its category, as in "2024: 12", and its series follows it in brackets. An axis's scale is one line.
    A value whose name is not certain is left out, since the words next to it would seem to name it.
    """
    labels = split_labels(words)
    if len(labels) > MOST_LABELS or not any(label.is_value for label in labels):
        return None
    axes = find_axes(labels)
    scales = [axis for axis in axes if not axis.names_categories]
    ordinals = [tick for axis in axes if axis.names_categories for tick in axis.ticks]
    rest = [label for label in labels if not any(axis.has(label) for axis in axes)]
    values = [label for label in rest if label.is_value and not label.text.endswith(TICK_MARKS)]
    lines = [label for label in rest if not label.is_value] + ordinals
    legend = Legend(lines, labels, picture)
    names = wrapped(lines, legend.entries, values)
    categories = find_categories(values, [name for name in names if name.first not in legend.entries])
    entries = {name.first: name for name in names}
    series = {value: entries[first] for value, first in legend.series_of(values, categories).items()}
    owned, shares = _values_by_name(values, categories, series), sum(value.is_share for value in values)
    looks_like_one = max(len(categories), shares) > 1 or (legend.entries and (shares or len(values) > 1))
    looks_like_one = looks_like_one and not _are_callouts(values)
    has_few_gaps = len(values) - sum(map(len, owned.values())) <= MOST_LEFT_OUT
    return _in_rows(names, owned, scales) if scales or series or (looks_like_one and has_few_gaps) else None


def _are_callouts(values: list[Label]) -> bool:
    """Whether the values are most of a run of whole numbers, as the numbers of a drawing's parts do."""
    numbers = {int(value.text) for value in values if value.text.isdecimal()}
    return len(numbers) == len(values) > 3 and max(numbers) - min(numbers) < 2 * len(numbers)


def _values_by_name(values: list[Label], categories: Categories, series: dict[Label, Label]) -> dict[Label, list[str]]:
    owned: dict[Label, list[str]] = defaultdict(list)
    has_series = any(value in series for value in categories)
    # The bars of a group go from the left, and the parts of a stacked bar from the top.
    for value in sorted(values, key=lambda value: (round(value.box.cx / value.size), value.box.cy)):
        category, entry = categories.get(value), series.get(value)
        if category and entry:
            owned[category.name].append(f"{value.text} ({entry.text})")
        elif category and category.complete and not has_series:
            owned[category.name].append(value.text)
        elif entry:
            owned[entry].append(value.text)
    return owned


def _in_rows(names: list[Label], owned: dict[Label, list[str]], scales: list[Axis]) -> list[str]:
    texts = {
        name: f"{name.text.rstrip(': ')}: {'; '.join(owned[name])}" if name in owned else name.text for name in names
    }
    texts |= {
        axis.ticks[0]: " ".join(tick.text.rstrip(" " + "".join(TICK_MARKS)) for tick in axis.ticks) for axis in scales
    }
    rows = group_rows(sorted(texts, key=lambda label: label.first.box.cy), lambda a, b: a.first.is_level(b.first))
    return [texts[label] for row in rows for label in sorted(row, key=lambda label: label.box.x0)]
