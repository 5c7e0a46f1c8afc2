"""Puts the shapes of a slide in reading order by recursive XY-cut."""

from typing import TypeVar

from pagegate.schemas.geometry import Box

Item = TypeVar("Item")
Placed = list[tuple[Box, Item]]

OVERLAP = 0.15
"""The share of its side by which a shape may cross a cut. Text boxes are drawn larger than their text."""
BACKDROP = 0.8
"""A shape that covers this share of the slide lies behind the others."""
COLUMN_GAP = 0.25
"""The share of the slide's height that may be empty within a column."""
HEADING_HEIGHT = 0.7
"""A band that heads columns is at most this share of their height."""
MAX_DEPTH = 24


def in_reading_order(shapes: Placed[Item], slide: Box) -> list[Item]:
    behind = [each for each in shapes if each[0].area > BACKDROP * slide.area]
    rest = [each for each in shapes if each[0].area <= BACKDROP * slide.area]
    return [item for _, item in behind + _ordered(rest, slide, 0)]


def _ordered(shapes: Placed[Item], slide: Box, depth: int) -> Placed[Item]:
    if len(shapes) > 1 and depth < MAX_DEPTH:
        parts = _sections(_slices(shapes, 1), slide)
        if len(parts) > 1 or len(parts := _slices(shapes, 0)) > 1:
            return [each for part in parts for each in _ordered(part, slide, depth + 1)]
    return sorted(shapes, key=lambda each: (each[0].y0, each[0].x0))


def _slices(shapes: Placed[Item], axis: int) -> list[Placed[Item]]:
    """Splits shapes into horizontal bands if `axis` is 1, or into columns if it is 0."""
    slices: list[Placed[Item]] = []
    reach = 0.0
    for each in sorted(shapes, key=lambda each: each[0][axis]):
        start, end = each[0][axis], each[0][axis + 2]
        slack = OVERLAP * (end - start)
        if not slices or start + slack >= reach:
            slices.append([])
            reach = end - slack
        slices[-1].append(each)
        reach = max(reach, end - slack)
    return slices


def _height(shapes: Placed[Item]) -> float:
    return max(box.height for box, _ in shapes)


def _sections(bands: list[Placed[Item]], slide: Box) -> list[Placed[Item]]:
    """Merges bands that share their columns, so that a column's heading is followed by that column's text.

    Rows of equal cards, and rows of a narrow label beside its text, are not merged.
    """
    sections = bands[:1]
    for band in bands[1:]:
        above, below = _slices(sections[-1], 0), _slices(band, 0)
        widths = [Box.around(box for box, _ in column).width for column in above]
        fits = len(above) > 1 and len(below) <= len(above) == len(_slices(sections[-1] + band, 0))
        gap = min(box.y0 for box, _ in band) - max(box.y1 for box, _ in sections[-1])
        heads = _height(sections[-1][-len(above) :]) < HEADING_HEIGHT * _height(band) or len(below) < len(above)
        if fits and heads and min(widths) > 0.5 * max(widths) and gap < COLUMN_GAP * slide.height:
            sections[-1] = sections[-1] + band
        else:
            sections.append(band)
    return sections
