"""A coarse picture of the page, with and without its text."""

import math
from functools import cached_property

import numpy as np

from pagegate.processors.extract.arrays import Floats
from pagegate.processors.source import Pixels, SourcePage
from pagegate.schemas.geometry import Box, Transform

MAX_PIXELS = 4_000_000
"""Pages up to A1 are drawn at 72 dpi, larger ones more coarsely."""
VISIBLE = 12
"""The least difference, out of 255, that a reader sees as a mark."""


def difference(one: Pixels, other: Pixels) -> Pixels:
    """How far apart they are, pixel by pixel."""
    change: Pixels = np.maximum(one, other)
    change -= np.minimum(one, other)
    return change


class PageInk:
    """Each picture is drawn when it is first needed, in the reading frame: grey, or RGB with `color`."""

    def __init__(self, source: SourcePage, to_frame: Transform, frame: Box, *, color: bool = False) -> None:
        self.source, self.to_frame, self.frame, self.color = source, to_frame, frame, color
        self.scale = min(1.0, math.sqrt(MAX_PIXELS / max(frame.area, 1.0)))

    def _render(self, *, text: bool) -> Pixels:
        zoom = Transform(a=self.scale, d=self.scale)
        return self.source.render(self.to_frame.then(zoom), zoom.box(self.frame), text=text, color=self.color)

    @cached_property
    def background(self) -> Pixels:
        """The page without its text."""
        return self._render(text=False)

    @cached_property
    def text(self) -> Pixels:
        """How much the text changes each pixel."""
        return difference(self._render(text=True), self.background)

    def close_up(self, box: Box, scale: float, *, text: bool = False) -> Pixels:
        """A small part of the page, at `scale` pixels to the point."""
        zoom = Transform(scale, 0, 0, scale, -scale * box.x0, -scale * box.y0)
        return self.source.render(self.to_frame.then(zoom), zoom.box(box), text=text)

    def window(self, x0: float, y0: float, x1: float, y1: float) -> tuple[slice, slice]:
        """The rows and columns that a box touches; none if it lies off the page."""
        scale = self.scale
        if x1 < 0 or y1 < 0:
            return slice(0), slice(0)
        top, left = int(y0 * scale) if y0 > 0 else 0, int(x0 * scale) if x0 > 0 else 0
        return slice(top, int(y1 * scale) + 1), slice(left, int(x1 * scale) + 1)

    def extremes(self, pixels: Pixels, boxes: Floats, extreme: np.ufunc) -> Pixels:
        """The `np.maximum` or `np.minimum` of the pixels in each box's window, by channel. It is 0 off the page."""
        height, width = pixels.shape[:2]
        edges = np.floor(boxes * self.scale) + np.array((0, 0, 1, 1))
        left, top, right, bottom = np.clip(edges, 0, (width, height, width, height)).astype(np.intp).T
        found = np.zeros((len(boxes), 3 if self.color else 1), np.uint8)
        if not (seen := np.flatnonzero((left < right) & (top < bottom))).size:
            return found
        # Each row of each window is a stretch of the flat picture. `reduceat` also reduces what lies between two
        # stretches, unless the second starts earlier. It takes no end past the last pixel, hence the extra one.
        heights = (bottom - top)[seen]
        firsts = heights.cumsum() - heights
        starts = np.repeat((top[seen] - firsts) * width + left[seen], heights) + np.arange(heights.sum()) * width
        ends = starts + np.repeat((right - left)[seen], heights)
        order = starts.argsort()[::-1]
        flat = pixels.reshape(height * width, -1)
        flat = np.vstack((flat, flat[:1])) if ends.max() == len(flat) else flat
        rows = np.empty((len(starts), flat.shape[1]), np.uint8)
        stretches = np.column_stack((starts[order], ends[order])).ravel()
        rows[order] = extreme.reduceat(flat[: ends.max() + 1], stretches)[::2]
        found[seen] = extreme.reduceat(rows, firsts)
        return found

    def contrast(self, box: Box) -> int:
        """The range of the background within a box."""
        pixels = self.background[self.window(*box)]
        return int(pixels.max()) - int(pixels.min()) if pixels.size else 0
