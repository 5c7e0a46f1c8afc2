"""A coarse picture of the page, with and without its text."""

import math
from functools import cached_property

import numpy as np

from pagegate.processors.extract.arrays import Flags, Floats, Indexes
from pagegate.processors.source import Pixels, SourcePage
from pagegate.schemas.geometry import Box, Transform

MAX_PIXELS = 4_000_000
"""Pages up to A1 are drawn at 72 dpi, larger ones more coarsely."""
VISIBLE = 12
"""The least difference, out of 255, that a reader sees as a mark."""
SAMPLES = np.linspace(0.1, 0.9, 7)[:, None]
"""Places across a box, as shares of its width."""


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
    def printed(self) -> Pixels:
        """The page with its text."""
        return self._render(text=True)

    def text_change(self, box: Box) -> int:
        """The most that the text changes any pixel within a box."""
        window = self.window(*box)
        return int(difference(self.printed[window], self.background[window]).max(initial=0))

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

    def samples(self, boxes: Floats) -> tuple[Indexes, Indexes, Flags]:
        """The rows and columns of a few pixels along the middle of each box, and whether those are on the page."""
        x0, y0, x1, y1 = boxes.T * self.scale
        rows, columns = (y0 + y1) / 2, x0 + (x1 - x0) * SAMPLES
        height, width = self.background.shape[:2]
        on_page = (x0 >= 0) & (x1 < width) & (rows >= 0) & (rows < height) & (x0 <= x1)
        return (rows * on_page).astype(np.intp), (columns * on_page).astype(np.intp), on_page

    def contrast(self, box: Box) -> int:
        """The range of the background within a box."""
        pixels = self.background[self.window(*box)]
        return int(pixels.max()) - int(pixels.min()) if pixels.size else 0
