"""Matches a chart's values with its legend by colour. It reads pixels, so drawn and pasted charts are read alike."""

from collections import Counter
from dataclasses import dataclass
from math import atan2

import numpy as np
from numpy.typing import NDArray

from pagegate.processors.charts.categories import Categories, Side
from pagegate.processors.charts.labels import Label
from pagegate.processors.extract.arrays import true_runs
from pagegate.processors.source import Pixels
from pagegate.schemas.geometry import Box

Colors = NDArray[np.int16]
SAME_COLOR = 36
"""The greatest difference in a channel between a swatch and a mark of its series. JPEG and shading cause some."""
SWATCH_REACH, SWATCH_GAP, SWATCH_HEIGHT = 4.0, 1.5, 1.7
"""How far left of its name a swatch may begin, how far it may end, and its greatest height."""
NO_COLOR = -1000
SAMPLED = 6
"""The areas of a pie's slices are measured on one pixel in this many, each way."""
SHARE_NOISE = 0.25
"""Tags, shading and a tilt change a slice's area by up to this share."""
LEAST_COVER, CLEAR_LEAD = 0.25, 3.0
"""An area has a series's colour if that covers this share of it, and this many times more than any other."""


@dataclass
class Picture:
    """A figure as it is drawn, in colour."""

    pixels: Pixels
    box: Box

    def at(self, area: Box) -> Colors:
        scale = self.pixels.shape[1] / self.box.width
        x0, y0 = (max(round(each * scale), 0) for each in (area.x0 - self.box.x0, area.y0 - self.box.y0))
        x1, y1 = (max(round(each * scale), 0) for each in (area.x1 - self.box.x0, area.y1 - self.box.y0))
        return self.pixels[y0:y1, x0:x1].astype(np.int16)


class Legend:
    """The names that have a colour swatch on their left."""

    def __init__(self, names: list[Label], labels: list[Label], picture: Picture) -> None:
        swatches = {name: color for name in names if (color := _swatch(name, labels, picture)) is not None}
        self.entries = list(swatches) if len(swatches) > 1 else []
        self._colors, self._picture = np.array(list(swatches.values())), picture

    def series_of(self, values: list[Label], categories: Categories) -> dict[Label, Label]:
        """The entry of each value whose bar or slice has its colour. Two values that claim one mark both go without."""
        if not self.entries:
            return {}
        found = self._of_slices([value for value in values if value not in categories and value.is_number])
        for value, category in categories.items():
            votes = (self._vote(self._picture.at(area)) for area in _bar_ends(value, category.axis))
            if (index := next((each for each in votes if each is not None), None)) is not None:
                found[value] = self.entries[index]
        if len(found) > 2 and len(set(found.values())) == 1:  # That colour is the ground's.
            return {}
        marks = {value: (entry, categories.get(value), value.is_share) for value, entry in found.items()}
        counts = Counter(marks.values())
        return {value: entry for value, entry in found.items() if counts[marks[value]] == 1}

    def _of_slices(self, values: list[Label]) -> dict[Label, Label]:
        """A value belongs to the slice round it, if that slice has the share of the pie that the value states."""
        if not values:
            return {}
        areas = self._counts(self._picture.pixels[::SAMPLED, ::SAMPLED].astype(np.int16))
        total = sum(value.amount for value in values if not value.is_share)
        shares = dict(zip(self.entries, areas / max(areas.sum(), 1), strict=True))

        def is_borne_out(value: Label, entry: Label, noise: float) -> bool:
            stated = value.amount / (100 if value.is_share else total or 1)
            return bool(abs(shares[entry] - stated) < noise * (0.1 + stated))

        found = {}
        for value in values:
            around = self._picture.at(value.box.padded(value.size))
            tag = round(len(around) / 5)
            around[tag:-tag, tag:-tag] = NO_COLOR  # It may be printed on a tag of its own colour.
            if (index := self._vote(around)) is not None and is_borne_out(value, self.entries[index], SHARE_NOISE):
                found[value] = self.entries[index]
        ordered = self._clockwise(values, found).items()
        return found | {value: entry for value, entry in ordered if is_borne_out(value, entry, 2 * SHARE_NOISE)}

    def _clockwise(self, values: list[Label], known: dict[Label, Label]) -> dict[Label, Label]:
        """Slices follow their legend clockwise. If those that colour has named do, the order names the narrow ones."""
        if len(values) != len(self.entries) or len(known) < 2:
            return {}
        x, y = np.mean([(value.box.cx, value.box.cy) for value in values], axis=0)
        around = sorted(values, key=lambda value: atan2(value.box.cy - y, value.box.cx - x))
        turns = (dict(zip(around[start:] + around[:start], self.entries, strict=True)) for start in range(len(around)))
        return next((each for each in turns if known.items() <= each.items()), {})

    def _counts(self, pixels: Colors) -> NDArray[np.intp]:
        """For each entry, the number of pixels that clearly have its colour."""
        distances = np.abs(pixels.reshape(-1, 1, 3) - self._colors).max(axis=2)
        nearest, second = np.sort(distances, axis=1)[:, :2].T
        clear = (nearest < SAME_COLOR) & (2 * nearest < second)
        return np.bincount(distances.argmin(axis=1)[clear], minlength=len(self.entries))

    def _vote(self, pixels: Colors) -> int | None:
        counts = self._counts(pixels)
        runner_up, best = np.sort(counts)[-2:]
        return int(counts.argmax()) if best > max(LEAST_COVER * pixels.size / 3, CLEAR_LEAD * runner_up) else None


def _bar_ends(value: Label, axis: Side | None) -> tuple[Box, ...]:
    """Where a value's bar may be: under the value itself, or ending just before it."""
    box, size = value.box, value.size
    if axis == "below":
        middle = box._replace(x0=box.cx - size / 4, x1=box.cx + size / 4)
        return box, middle._replace(y0=box.y1, y1=box.y1 + 1.2 * size)
    middle = box._replace(y0=box.cy - size / 4, y1=box.cy + size / 4)
    return (box, middle._replace(x0=box.x0 - 1.2 * size, x1=box.x0)) if axis else ()


def _swatch(name: Label, labels: list[Label], picture: Picture) -> Colors | None:
    """The colour of a small, solid patch just left of the name."""
    (x0, _, _, _), cy, size = name.box, name.box.cy, name.size
    left = max(
        [x0 - SWATCH_REACH * size, *(each.box.x1 for each in labels if each.box.cx < x0 and each.is_level(name))]
    )
    window, under = picture.at(Box(left, cy - size, x0 - size / 6, cy + size)), picture.at(name.box)
    if not window.size or not under.size or name.is_turned:
        return None
    ground = np.median(under.reshape(-1, 3), axis=0)
    contrast = np.abs(window - ground).max(axis=2)
    middle, unit = len(window) // 2, len(window) / 2
    band = slice(max(middle - round(unit / 4), 0), middle + round(unit / 4) + 1)
    inked = contrast > max(SAME_COLOR / 2, contrast[band, -round(2 * unit) :].max() / 2)
    columns = next(reversed(true_runs(inked[band].any(axis=0))), slice(0, 0))
    width = columns.stop - columns.start
    if width < 0.25 * unit or window.shape[1] - columns.stop > SWATCH_GAP * unit:
        return None
    filled = inked[:, columns].mean(axis=1) > 0.6
    rows = [run for run in true_runs(filled) if run.start <= middle + unit / 4 and run.stop >= middle - unit / 4]
    if len(rows) != 1 or rows[0].stop - rows[0].start > SWATCH_HEIGHT * unit:
        return None
    patch = window[rows[0], columns].reshape(-1, 3)
    color = np.median(patch, axis=0).astype(np.int16)
    solid = (np.abs(patch - color).max(axis=1) < SAME_COLOR).mean() > 0.5
    stands_out = np.abs(color - ground).max() > SAME_COLOR
    return (
        color if solid and stands_out and (rows[0].stop - rows[0].start > 0.25 * unit or width > 1.2 * unit) else None
    )
