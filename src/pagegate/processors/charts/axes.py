"""Finds a chart's axes: round numbers in a row or a column whose places follow their amounts."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from pagegate.processors.boxes import SpatialIndex
from pagegate.processors.charts.labels import Label
from pagegate.processors.labels import YEAR
from pagegate.schemas.geometry import Box

FEWEST_TICKS = 3
WIDEST_STEP = 16.0
"""The greatest distance from one tick to the next."""
SLOPE_NOISE = 0.12
MOST_MISSING = 2
"""OCR may miss this many ticks in a row."""


@dataclass
class Axis:
    ticks: list[Label]
    """From the top, or from the left."""
    upright: bool

    @property
    def box(self) -> Box:
        return Box.around([tick.box for tick in self.ticks])

    @property
    def step(self) -> float:
        """The least difference from one tick to the next. It is negative on an upright axis that counts upwards."""
        return min((b.amount - a.amount for a, b in pairwise(self.ticks)), key=abs)

    @property
    def names_categories(self) -> bool:
        """Whether the ticks are years or ordinals, which name the bars rather than measure them."""
        years = all(YEAR.fullmatch(tick.text) for tick in self.ticks) and abs(self.step) <= 10
        return years or (self.step == 1 and self.ticks[0].text != "0" and self.ticks[0].text.isdigit())

    def has(self, label: Label) -> bool:
        """Whether the label is one of the ticks, or a number that stands in line among them."""
        tick = self.ticks[0]
        in_line = label.is_stacked(tick) if self.upright else label.is_level(tick)
        return label.is_number and in_line and self.box.touches(label.box, 2 * tick.size)


def find_axes(labels: list[Label]) -> list[Axis]:
    numbers = [label for label in labels if label.is_number]
    if len(numbers) < FEWEST_TICKS:
        return []
    index = SpatialIndex(numbers)
    runs = (Axis(run, upright) for upright in (True, False) for run in _runs(numbers, index, upright))
    return [axis for axis in runs if _is_regular(axis)]


def _runs(numbers: list[Label], index: SpatialIndex[Label], upright: bool) -> Iterator[list[Label]]:
    """Chains of neighbours along which the amount changes at one rate."""

    def place(label: Label) -> float:
        return label.box.cy if upright else label.box.cx

    def following(label: Label) -> Label | None:
        (x0, _, x1, _), cy, reach = label.box, label.box.cy, WIDEST_STEP * label.size
        near = index.within(x0, cy, x1, cy + reach) if upright else index.within(x1, cy, x1 + reach, cy)
        later = (each for each in near if place(each) - place(label) > label.size / 2)
        return min((each for each in later if not upright or each.is_stacked(label)), key=place, default=None)

    taken: set[Label] = set()
    for start in sorted(numbers, key=place):
        run, rate = [start], 0.0
        while start not in taken and (after := following(run[-1])) and after not in taken:
            slope = (after.amount - run[-1].amount) / (place(after) - place(run[-1]))
            if not slope or (rate and abs(slope - rate) > SLOPE_NOISE * abs(rate)):
                break
            run.append(after)
            rate = rate or slope
        if len(run) >= FEWEST_TICKS:
            taken.update(run)
            yield run


def _is_regular(axis: Axis) -> bool:
    """Whether each tick lies on a step, and few are missing. A short axis has a round step, or counts from zero."""
    if axis.step == -1 and len(axis.ticks) == FEWEST_TICKS:  # Parts in a drawing are numbered so.
        return False
    is_round = f"{abs(axis.step):e}"[:4] in ("1.00", "2.00", "2.50", "5.00")
    first = axis.ticks[0].amount if is_round or len(axis.ticks) >= 2 * FEWEST_TICKS else 0
    counts = [(tick.amount - first) / axis.step for tick in axis.ticks]
    whole = all(abs(count - round(count)) < 0.01 for count in counts)
    return whole and all(b - a < MOST_MISSING + 1.5 for a, b in pairwise(counts))
