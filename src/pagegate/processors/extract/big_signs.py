"""TeX's large operators, roots and brackets. Lengths are in font sizes."""

import re

import numpy as np

from pagegate.processors.extract.arrays import group_boxes
from pagegate.processors.extract.glyphs import Glyphs
from pagegate.processors.extract.letters import UNMAPPED

BIG_SIGN_FONT = re.compile("CMEX|MathExtension|txex|pxex", re.IGNORECASE)
SIGNS = {
    "summation": "∑", "product": "∏", "coproduct": "∐", "integral": "∫", "contintegral": "∮", "radical": "√",
    "union": "⋃", "intersection": "⋂", "logicaland": "⋀", "logicalor": "⋁", "circleplus": "⨁", "circlemultiply": "⨂",
    "parenleft": "(", "parenright": ")", "bracketleft": "[", "bracketright": "]", "braceleft": "{", "braceright": "}",
    "floorleft": "⌊", "floorright": "⌋", "ceilingleft": "⌈", "ceilingright": "⌉",
    "angbracketleft": "⟨", "angbracketright": "⟩", "slash": "/", "backslash": "\\",
    "vextendsingle": "|", "vextenddouble": "‖",
}  # fmt: skip
"""By glyph name, less the ending that gives the size or the piece."""
SIZED_NAME = re.compile(r"([a-z]+?)(?:text|display|[bB]igg?|tp|bt|ex|mid|(?<=single)|(?<=double))")
MATH_AXIS = 0.25
"""The height above the baseline on which such signs are centred."""
HANGING = 0.5
"""A sign whose ink reaches this far below its origin, and hardly above it, hangs from it."""


def sign_named(name: str) -> str | None:
    return SIGNS.get(match[1]) if (match := SIZED_NAME.fullmatch(name)) else None


def set_big_signs(glyphs: Glyphs) -> Glyphs:
    """Makes one glyph of each sign that is built from pieces, and puts each sign on the baseline of its formula.

    Such a sign hangs from its origin, which would place it on the line above. One with no character is dropped.
    """
    hangs = glyphs.boxes[:, 3] - glyphs.origins[:, 1] > HANGING * glyphs.sizes
    hangs &= (glyphs.origins[:, 1] - glyphs.boxes[:, 1] < 0.1 * glyphs.sizes) & (glyphs.angles == 0)
    if not hangs.any():
        return glyphs
    is_big = glyphs.styled(lambda style: BIG_SIGN_FONT.search(style.font)) & ~glyphs.spaces
    rows = np.flatnonzero(is_big | (hangs & (glyphs.codes == ord("√"))))
    if not len(rows):
        return glyphs
    next_piece = (np.diff(rows) <= 2) & (np.abs(np.diff(glyphs.origins[rows, 0])) < 0.1)  # A space may lie between.
    starts = np.flatnonzero(np.append(True, ~next_piece))
    signs, boxes = rows[starts], group_boxes(glyphs.boxes[rows], starts)
    glyphs.boxes[signs] = boxes
    glyphs.baselines[signs] = (boxes[:, 1] + boxes[:, 3]) / 2 + MATH_AXIS * glyphs.sizes[signs]
    kept = ~is_big
    kept[signs] = ~glyphs.matching(UNMAPPED)[signs]
    return glyphs.only(kept)
