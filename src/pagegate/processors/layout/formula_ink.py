"""Checks what OCR read of a formula against its ink. OCR reads one line, so it turns ½gt² into "1gt2".

Lengths are in the median height of the formula's marks.
"""

import re
from itertools import pairwise
from statistics import median

import numpy as np

from pagegate.processors.extract.letters import SUPERSCRIPTS
from pagegate.processors.source import Pixels
from pagegate.schemas.geometry import Box

RAISED = re.compile(f"[°′'’\"*{''.join(map(chr, SUPERSCRIPTS.values()))}]")
STROKES = {"=": 2, "≡": 3, "≈": 2} | dict.fromkeys("-−–—⁻₋_≤≥±÷√→←~", 1)
"""The level strokes that stand apart in each sign."""
SMALLEST_LETTER = 0.4
RISE = 0.4
"""A power ends this share of its base's height above the foot of that base."""
MOST_MARKS = 1000


def loses_levels(text: str, pixels: Pixels) -> bool:
    """Whether the ink has more fractions, equals or minus signs than the text, or powers where the text has none."""
    import cv2

    _, ink = cv2.threshold(np.ascontiguousarray(pixels[..., 1]), 0, 255, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)
    stats = cv2.connectedComponentsWithStats(ink)[2][1:MOST_MARKS, :4]
    marks = sorted(map(Box.of_region, stats.tolist()))
    unit = median([mark.height for mark in marks if mark.height > 3] or [0])
    letters = [mark for mark in marks if mark.height > SMALLEST_LETTER * unit]
    bars = [mark for mark in marks if mark.height <= SMALLEST_LETTER * unit and mark.width > 2 * mark.height]
    fractions = sum(_parts_terms(bar, letters, unit) for bar in bars)
    strokes = sum(STROKES.get(character, 0) for character in text)
    has_power = any(
        b.x0 - a.x1 < unit / 2 and b.y0 < a.y0 < b.y1 < a.y1 - RISE * a.height for a, b in pairwise(letters)
    )
    loses_power = has_power and not fractions and not RAISED.search(text)
    return fractions > text.count("/") or len(bars) - fractions > strokes or loses_power


def _parts_terms(bar: Box, letters: list[Box], unit: float) -> bool:
    near = [each for each in letters if bar.x0 < each.cx < bar.x1 and -0.8 * unit < each.y_overlap(bar) <= 0]
    return any(each.cy < bar.cy for each in near) and any(each.cy > bar.cy for each in near)
