"""Text that is struck out. A stroke may cover part of a word, so it is judged glyph by glyph."""

import re
from itertools import compress

import numpy as np

from pagegate.processors.extract.arrays import (
    box_around,
    centred_in,
    to_boxes,
)
from pagegate.processors.extract.glyphs import Glyphs
from pagegate.processors.extract.graphics import Graphics
from pagegate.processors.extract.ink import VISIBLE, PageInk
from pagegate.schemas.geometry import Box

STRIKE_BAND = (0.14, 0.5)
"""How far above the baseline a line strikes text out, in font sizes. An underline is lower, and an overline higher."""
OVERSHOOT = 1.2
"""In font sizes. A line that runs further past its text is a rule or a chart's grid."""
LETTER = re.compile(r"[^\W_]")


def mark_struck(glyphs: Glyphs, graphics: Graphics, marked: list[Box], ink: PageInk) -> None:
    """Sets `struck` on the glyphs that a stroke crosses out or an annotation has `marked`, and drops those strokes."""
    strokes = [box for box in dict.fromkeys(graphics.rules + graphics.dashes) if box.width > 2 * box.height]
    strokes += [
        each.box for each in graphics.shapes if each.fill is None and max(12, 1.2 * each.box.height) < each.box.width
    ]
    used = set()
    if strokes:
        level = np.flatnonzero(glyphs.painted & (glyphs.angles == 0))
        bottoms, tops = (glyphs.baselines[level] - rise * glyphs.sizes[level] for rise in STRIKE_BAND)
        middles, heights = glyphs.boxes[level, ::2].sum(axis=1) / 2, [stroke.cy for stroke in strokes]
        # Most strokes are a table's rules, at a height where they pass through no glyph's band.
        bands = np.sort(tops).searchsorted(heights) - np.sort(bottoms).searchsorted(heights, "right")
        for stroke in compress(strokes, bands):
            rows = level[(tops < stroke.cy) & (stroke.cy < bottoms) & (stroke.x0 < middles) & (middles < stroke.x1)]
            if rows.size and _crosses_out(stroke, glyphs.only(rows), ink):
                glyphs.struck[rows] = True
                used.add(stroke)
    letters = glyphs.matching(LETTER) if marked else glyphs.struck
    for box in marked:
        # The middle of a letter must be in the core. A full stop or a comma lies low, and need only be in the box.
        core = box.padded(0, -0.15 * box.height) if box.width > box.height else box
        glyphs.struck |= np.where(letters, centred_in(glyphs.boxes, core), centred_in(glyphs.boxes, box))
    if used:
        graphics.rules = [rule for rule in graphics.rules if rule not in used]
        graphics.shapes = [shape for shape in graphics.shapes if shape.box not in used]


def _crosses_out(stroke: Box, crossed: Glyphs, ink: PageInk) -> bool:
    """Whether the stroke runs through these glyphs, and begins and ends with them."""
    letters, size = to_boxes(crossed.boxes[crossed.matching(LETTER)]), float(crossed.sizes.max())
    if not letters or stroke.height > 1.5 * size:
        return False
    text = box_around(crossed.boxes[~crossed.spaces])
    reach = min(OVERSHOOT * size, 0.3 * size + 0.25 * text.width)
    fits = text.x0 - stroke.x0 < reach and stroke.x1 - text.x1 < reach and stroke.width > 0.9 * text.width
    through = sum(box.y0 < stroke.cy < box.y1 for box in letters) > len(letters) / 2
    # A label may be set on a patch that hides the line behind it, and a ring around a word leaves its middle clear.
    middle = Box(stroke.cx, stroke.cy, stroke.cx, stroke.cy).padded(1, 2 + min(stroke.height / 2, 0.1 * size))
    return fits and through and ink.contrast(middle) >= VISIBLE
