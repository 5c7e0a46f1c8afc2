"""A coarse picture of the page, with and without its text."""

import math
from functools import cached_property

import numpy as np

from pagegate.processors.source import Pixels, SourcePage
from pagegate.schemas.geometry import Box, Transform

MAX_PIXELS = 4_000_000
"""Pages up to A1 are drawn at 72 dpi, larger ones more coarsely."""
VISIBLE = 12
"""The least difference, out of 255, that a reader sees as a mark."""


class PageInk:
    def __init__(self, source: SourcePage, to_frame: Transform, frame: Box, *, color: bool = False) -> None:
        self.source, self.to_frame, self.frame, self.color = source, to_frame, frame, color
        self.scale = min(1.0, math.sqrt(MAX_PIXELS / max(frame.area, 1.0)))

    def _render(self, *, text: bool) -> Pixels:
        zoom = Transform(a=self.scale, d=self.scale)
        return self.source.render(self.to_frame.then(zoom), zoom.box(self.frame), text=text, color=self.color)

    @cached_property
    def ground(self) -> Pixels:
        """The page without its text."""
        return self._render(text=False)

    @cached_property
    def text(self) -> Pixels:
        """How much the text changes each pixel."""
        full = self._render(text=True)
        change: Pixels = np.maximum(full, self.ground) - np.minimum(full, self.ground)
        return change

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

    def contrast(self, box: Box) -> int:
        """The range of the ground within a box."""
        pixels = self.ground[self.window(*box)]
        return int(pixels.max()) - int(pixels.min()) if pixels.size else 0
