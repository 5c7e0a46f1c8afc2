"""Cuts lines of text out of a raster whose ground is white, by their connected components."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from pagegate.processors.extract.arrays import true_runs
from pagegate.processors.ocr.engine import Gray
from pagegate.processors.ocr.image.pixels import Boxes, Labels, find_components, grown
from pagegate.processors.ocr.image.raster import INK
from pagegate.processors.ocr.image.rows import (
    DOT,
    DRAWING,
    Indices,
    find_hosts,
    group_bounds,
    group_letters,
    merge_small_rows,
)
from pagegate.schemas.geometry import Box

# Lengths are in ems.
BULLET = 0.17
"""A dot of this size may stand by itself."""
DUST = 0.06
"""A mark with less area than a square of this side is not even a full stop."""
ACCENT_GAP = 0.2
"""The most room between an accent and its letter."""
MIN_CONTRAST = 35
BADGE_INK = 0.6
"""Not even bold print has this share of ink."""


@dataclass
class Strip:
    """One line of text, level and dark on white, cut tight to its ink."""

    image: Gray
    box: Box
    """Where it lies in the raster. On a sloping line, this is true of its middle."""
    em: float
    """The size of the usual print around it."""
    slope: float = 0.0
    angle: int = 0
    """270 for a line that runs up the page, 90 for one that runs down it."""
    detected: bool = False
    """A detector found it."""
    pictured: bool = False
    """It lies in a picture or on a dark ground, where much that looks like a letter is none."""

    @cached_property
    def ink(self) -> NDArray[np.bool_]:
        return self.image < 150

    @cached_property
    def runs(self) -> list[tuple[int, int]]:
        """The stretches of columns that hold ink."""
        return [(run.start, run.stop) for run in true_runs(self.ink.any(axis=0))]

    @cached_property
    def marks(self) -> list[Box]:
        """The box of each run."""
        return [self.extent(*run) for run in self.runs]

    @property
    def height(self) -> int:
        return len(self.image)

    @property
    def width(self) -> int:
        return len(self.image[0])

    @cached_property
    def unit(self) -> float:
        """About the size of its type, which a line without ascenders or descenders falls short of."""
        return min(max(self.height, 0.9 * self.em), 1.5 * self.height)

    def extent(self, x0: int, x1: int) -> Box:
        """The box around the ink in these columns."""
        x, y, width, height = cv2.boundingRect(self.ink[:, x0:x1].view(np.uint8)) if x1 > x0 else (0, 0, 0, 0)
        return Box(x0 + x, y, x0 + x + width, y + height)

    def view(self, x0: float = 0, x1: float | None = None, *, headroom: bool = False) -> Gray:
        """Some of its columns, for an engine. A short, low word gets its headroom back, or "so" would read "SO".

        With `headroom`, so does any line that lacks ascenders or descenders.
        """
        image = self.image[:, int(x0) : None if x1 is None else int(x1)]
        if headroom:
            return np.pad(image, (self._headroom, (0, 0)), constant_values=255) if self._headroom else image
        if self.height < 0.58 * self.em and self.image.shape[1] < 4 * self.height:
            return np.pad(image, ((self.height // 2, self.height // 3), (0, 0)), constant_values=255)
        return image

    @cached_property
    def _headroom(self) -> tuple[int, int] | None:
        """The rows to add above and below, if its densest rows, the bodies of small letters, reach an edge."""
        if self.height > 0.8 * self.em:
            return None
        density = self.ink.sum(axis=1)
        top, *_, bottom = [*np.flatnonzero(density >= 0.4 * density.max()).tolist()] * 2
        body = bottom + 1 - top
        even = body > 0.75 * self.height and self.width > 10 * self.height  # so many small letters would have tails
        if even or body > 0.5 * self.em:  # capitals, figures or Hangul
            return None
        return max(0, round(0.4 * body) - top), max(0, round(0.35 * body) - (self.height - 1 - bottom))

    def start(self, heights: int) -> "Strip":
        """Its beginning, up to this many times as long as it is high."""
        return replace(self, image=self.image[:, : heights * self.height])

    def flipped(self) -> "Strip":
        return replace(self, image=self.image[::-1, ::-1].copy(), angle=(self.angle + 180) % 360)

    def place(self, box: Box) -> Box:
        """A box of the strip in the raster's pixels."""
        left, top, right, bottom = self.box
        if self.angle == 270:
            return Box(left + box.y0, bottom - box.x1, left + box.y1, bottom - box.x0)
        if self.angle == 90:
            return Box(right - box.y1, top + box.x0, right - box.y0, top + box.x1)
        top += self.slope * (box.cx - self.box.width / 2)
        return Box(left + box.x0, top + box.y0, left + box.x1, top + box.y1)


@dataclass
class FoundLines:
    strips: list[Strip] = field(default_factory=list)
    drawings: list[Box] = field(default_factory=list)
    """Marks too large or too spindly to be letters."""


def find_lines(flat: Gray, em: float) -> FoundLines:
    """Groups the connected components of an image with a white ground into lines."""
    labels, boxes, area = find_components(flat < INK)
    width, height = (boxes[:, 2:] - boxes[:, :2]).T
    drawing = (height > DRAWING * em) | ((height > 2 * em) & (area < 0.1 * width * height))
    dot = np.maximum(width, height) < DOT * em
    drawing[0] = dot[0] = False  # the paper
    letters = np.flatnonzero(~drawing & ~dot)[1:]
    found = FoundLines(drawings=[Box(*box) for box in boxes[drawing].tolist()])
    if not len(letters):
        return found
    owner = np.full(len(boxes), -1, np.intp)
    owner[letters] = group_letters(boxes[letters], em)
    rows = group_bounds(boxes, owner)
    dust = dot & (area < max(2, (DUST * em) ** 2))
    dots = np.flatnonzero(dot & ~dust)
    owner[dots] = find_hosts(boxes[dots], rows, em, growth=1.12, lowest=0.8)
    accents = dots[owner[dots] < 0]
    owner[accents] = _row_below(boxes[accents], labels, owner, em)
    bullets = np.flatnonzero(dot & (owner < 0) & (np.minimum(width, height) >= BULLET * em))
    owner[bullets] = owner.max() + 1 + np.arange(len(bullets))
    owner = merge_small_rows(boxes, owner, em)
    owner[dust] = dust_row = owner.max() + 1  # a row of its own, which is cleared from all the others and never cut
    order = np.argsort(owner, kind="stable")
    for members in np.split(order, np.flatnonzero(np.diff(owner[order])) + 1):
        if 0 <= (row := owner[members[0]]) < dust_row and (strip := _cut(flat, labels, owner, row, boxes[members], em)):
            found.strips.append(_print_on_badge(strip) or strip)
    return found


def _row_below(dots: Boxes, labels: Labels, owner: Indices, em: float) -> Indices:
    """The row of the letter that each dot stands over, as the accent of a capital does, or -1."""
    reach = round(ACCENT_GAP * em)
    ys = (dots[:, 3, None, None] + np.arange(reach)[:, None]).clip(max=len(labels) - 1)
    xs = ((dots[:, 0] + dots[:, 2])[:, None, None] // 2 + np.arange(-reach, reach + 1, 2)).clip(0, labels.shape[1] - 1)
    return np.asarray(owner[labels[ys, xs]].max(axis=(1, 2), initial=-1), np.intp)


def _cut(flat: Gray, labels: Labels, owner: Indices, row: int, members: Boxes, em: float) -> Strip | None:
    """A row without the ink of its neighbours, sheared level if it slopes."""
    (x0, y0), (x1, y1) = (
        np.maximum(members[:, :2].min(axis=0) - 1, 0).tolist(),
        (members[:, 2:].max(axis=0) + 1).tolist(),
    )
    image = flat[y0:y1, x0:x1].copy()
    owners = owner.take(labels[y0:y1, x0:x1])
    if (foreign := (owners != row) & (owners >= 0)).any():
        image[grown(foreign) & (owners != row)] = 255
    slope, level = _slope(members), tight_strip(image, x0, y0, em)
    if not level or abs(slope) * (x1 - x0) < 0.15 * (y1 - y0):
        return level
    shear, room = np.array([[1, 0, 0], [-slope, 1, slope * (x1 - x0) / 2]]), round(abs(slope) * (x1 - x0) / 2)
    shear[1, 2] += room
    size = image.shape[1], len(image) + 2 * room
    sheared = tight_strip(np.asarray(cv2.warpAffine(image, shear, size, borderValue=(255,))), x0, y0 - room, em, slope)
    # The parts of Korean syllables stand at many levels, and may only seem to slope.
    return sheared if sheared and sheared.height < level.height else level


def _print_on_badge(strip: Strip) -> Strip | None:
    """The light print on a dark bar that is too low to count as ground, as dark marks on white."""
    if strip.width < 1.5 * strip.height or strip.ink.any(axis=0).mean() < 0.97 or strip.ink.mean() < BADGE_INK:
        return None
    bar = np.zeros_like(strip.image)
    cv2.fillConvexPoly(bar, cv2.convexHull(cv2.findNonZero(strip.ink.view(np.uint8))), (1,))
    inside = ~grown(np.pad(bar == 0, 1, constant_values=True))[1:-1, 1:-1]
    holes = find_components(inside & ~strip.ink)
    solid_columns = np.count_nonzero(strip.ink.mean(axis=0) > 0.9)
    if holes.heights.max() < 0.4 * strip.height or solid_columns < max(0.6 * strip.height, 0.15 * strip.width):
        return None
    marks = np.where(inside & grown(holes.labels > 0), ~strip.image, 255).astype(np.uint8)
    return tight_strip(marks, int(strip.box.x0), int(strip.box.y0), strip.em, strip.slope)


def _slope(members: Boxes) -> float:
    """The slope of a row's baseline, from the letters in its first and last thirds."""
    if len(members) < 18:
        return 0.0
    ordered, third = members[members[:, 0].argsort()], len(members) // 3
    (x0, y0), (x1, y1) = (np.sort(part[:, [0, 3]], axis=0)[third // 2] for part in (ordered[:third], ordered[-third:]))
    return float((y1 - y0) / max(x1 - x0, 1))


def tight_strip(image: Gray, left: int, top: int, em: float, slope: float = 0.0) -> Strip | None:
    """The image at full contrast, cut to its ink."""
    darkest = int(image.min())
    if darkest > 255 - MIN_CONTRAST:
        return None
    gain = 255 / (255 - darkest)
    image = np.asarray(cv2.convertScaleAbs(image, alpha=gain, beta=-darkest * gain))
    x, y, width, height = cv2.boundingRect((image < 170).view(np.uint8))
    return Strip(
        image[y : y + height, x : x + width], Box(left + x, top + y, left + x + width, top + y + height), em, slope
    )


def find_upward_lines(flat: Gray, box: Box, em: float) -> list[Strip]:
    """The lines in a box if its text runs up the page, as the label of an axis does."""
    left, top, right, bottom = (max(0, round(value)) for value in box)
    turned = np.ascontiguousarray(np.rot90(flat[top:bottom, left:right], -1))
    bottom = top + turned.shape[1]
    return [
        replace(strip, box=Box(left + b.y0, bottom - b.x1, left + b.y1, bottom - b.x0), slope=0.0, angle=270)
        for strip in find_lines(turned, em).strips
        if (b := strip.box).width > 2 * b.height
    ]
