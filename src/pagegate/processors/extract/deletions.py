"""Text that is struck out or blacked out. Either may cover part of a word, so both are judged letter by letter."""

import re
from itertools import compress

import numpy as np

from pagegate.processors.extract.arrays import (
    Flags,
    box_around,
    centred_in,
    group_slices,
    group_starts,
    to_boxes,
    touching,
)
from pagegate.processors.extract.art import Art
from pagegate.processors.extract.glyphs import Glyphs
from pagegate.processors.extract.ink import VISIBLE, PageInk
from pagegate.processors.extract.words import ASCENT, DESCENT, DrawnWords
from pagegate.processors.marks.placement import Symbol
from pagegate.schemas.document import REDACTED
from pagegate.schemas.geometry import Box

STRIKE_BAND = (0.14, 0.5)
"""How far above the baseline a line strikes text out, in font sizes. An underline is lower, and an overline higher."""
OVERSHOOT = 1.2
"""In font sizes. A line that runs further past its text is a rule or a chart's grid."""
BLACK = 70
"""The lightest grey, out of 255, that blacks text out."""
PALE = 215
"""A patch that is lighter than this is a tint of the paper."""
THINNEST_BAR = 4.0
"""Points."""
LETTER = re.compile(r"[^\W_]")


def strike(glyphs: Glyphs, art: Art, marked: list[Box], ink: PageInk) -> None:
    """Sets `struck` on the glyphs that a stroke crosses out or an annotation has `marked`, and drops those strokes."""
    strokes = [box for box in dict.fromkeys(art.rules + art.dashes) if box.width > 2 * box.height]
    strokes += [
        each.box for each in art.shapes if each.fill is None and max(12, 1.2 * each.box.height) < each.box.width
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
        art.rules = [rule for rule in art.rules if rule not in used]
        art.shapes = [shape for shape in art.shapes if shape.box not in used]


def black_bars(art: Art, ink: PageInk) -> list[Box]:
    """Shapes and pictures that are black all over, with no text to be seen on them."""
    dark = [shape.box for shape in art.shapes if shape.fill is not None and max(shape.fill.to_bytes(3)) <= BLACK]
    bars = []
    for box in dict.fromkeys(dark + art.pictures):
        if min(box.width, box.height) >= THINNEST_BAR:
            window = ink.window(*box.padded(-1.5))
            ground = ink.ground[window]
            if ground.size and ground.max() <= min(BLACK, int(ground.min()) + VISIBLE) and not _shows_text(ink, window):
                bars.append(box)
    return bars


def redact(glyphs: Glyphs, bars: list[Box]) -> tuple[Glyphs, dict[Box, list[Symbol]]]:
    """The glyphs that no bar hides and, for each bar that hides some, their place on each line."""
    kept, spaces = np.ones(len(glyphs), bool), glyphs.spaces
    found: dict[Box, list[Symbol]] = {}
    for bar in bars:
        under = np.flatnonzero(kept & centred_in(glyphs.boxes, bar))
        lines = [under[line] for line in group_slices(group_starts(glyphs.line[under]), len(under))]
        for rows in sorted(lines, key=lambda rows: glyphs.baselines[rows[0]]):
            if spaces[rows].all():
                continue
            box, places = box_around(glyphs.boxes[rows]), found.setdefault(bar, [])
            baseline, size = float(glyphs.baselines[rows[0]]), float(glyphs.sizes[rows[0]])
            if not glyphs.angles[rows[0]]:
                box = box._replace(y0=baseline - ASCENT * size, y1=baseline + DESCENT * size)
            if places and places[-1].box.y_overlap(box) > size / 2:
                box = Box.around((places.pop().box, box))
            places.append(Symbol(box, REDACTED, round(size, 2)))
            kept[rows] = False
    return glyphs.only(kept) if found else glyphs, found


def painted_out(drawn: DrawnWords, visible: Flags, ink: PageInk) -> dict[Box, list[Symbol]]:
    """Words under a patch of grey or of a colour, in the middle of a line whose other words show."""
    hidden = np.flatnonzero(~visible & drawn.painted & (drawn.angles == 0))
    hidden = hidden[np.bincount(drawn.line, visible)[drawn.line[hidden]] > 0]
    found = {}
    for line in group_slices(group_starts(drawn.line[hidden]), len(hidden)):
        rows = hidden[line]
        if not (visible & touching(drawn.boxes, box_around(drawn.inks[rows[:1]]).padded(-1))).any():
            ground = ink.ground[ink.window(*box_around(drawn.inks[rows]).padded(-1))]
            if ground.size and ground.max() < min(PALE, int(ground.min()) + VISIBLE):
                box = box_around(drawn.boxes[rows])
                found[box] = [Symbol(box, REDACTED, drawn.words[rows[0]].size)]
    return found


def _shows_text(ink: PageInk, window: tuple[slice, slice]) -> bool:
    """Black text on a bar that is not quite black changes its pixels, and still cannot be read."""
    return bool(ink.text[window].max() > BLACK / 2)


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
