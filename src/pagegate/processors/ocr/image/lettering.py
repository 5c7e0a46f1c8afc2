"""A cheap test for where artwork may hold print, so that the text detector need not search all of it."""

import cv2
import numpy as np

from pagegate.processors.ocr.engine import Gray
from pagegate.processors.ocr.image.pixels import marks_of
from pagegate.schemas.geometry import Box

CONTRAST, PEAK = 16, 30
"""How much a stroke differs from the mean of what is around it, at its edge and in its middle."""
SHRINKS = (2, 8)
"""Ordinary print is looked for at half the resolution, and display type at an eighth."""
LOWEST, TALLEST = 0.22, 5.0
"""The height of a letter, in ems."""
FEWEST_STROKES = 4
"""A row of print has at least this many strokes across it, as two or three letters do."""
MOST_MARKS = 1500
"""Comparing more marks than this with each other would cost more than the detector."""


def find_lettering(gray: Gray, em: float) -> list[Box]:
    """Boxes around rows of letter-like marks, dark or light: marks of one height that stand side by side."""
    found = []
    for shrink in (shrink for shrink in SHRINKS if min(gray.shape) > 4 * shrink):
        small = cv2.resize(gray, None, fx=1 / shrink, fy=1 / shrink, interpolation=cv2.INTER_AREA)
        around = cv2.blur(small, (round(em) | 1,) * 2)
        for contrast in (cv2.subtract(around, small), cv2.subtract(small, around)):
            rows = _rows(np.asarray(contrast), em / 2 if shrink == SHRINKS[0] else em)
            found += [Box(*(shrink * value for value in box)) for box in rows]
    return found


def _rows(contrast: Gray, em: float) -> list[Box]:
    peak = cv2.dilate(contrast, np.ones((5, 5), np.uint8))
    ink = (contrast > CONTRAST) & (contrast > peak // 2) & (peak > PEAK)
    labels, corners, areas = marks_of(ink)
    x0, y0, x1, y1 = corners.T
    width, height = x1 - x0, y1 - y0
    strokes = np.bincount(labels[:, 1:][ink[:, 1:] & ~ink[:, :-1]], minlength=len(areas)) / np.maximum(height, 1)
    letter = (height >= LOWEST * em) & (height < TALLEST * em) & (areas > 0.2 * width * height)
    letter &= strokes > 0.4 * width / np.maximum(height, 1)
    if np.count_nonzero(letter) > MOST_MARKS:
        return [Box(0, 0, *contrast.shape[::-1])]
    x0, y0, x1, y1, height, strokes = (each[letter] for each in (x0, y0, x1, y1, height, strokes))
    taller = np.maximum(height, height[:, None])
    level = np.minimum(abs(y0 - y0[:, None]), abs(y1 - y1[:, None])) <= 0.12 * taller + 0.5
    alike = np.minimum(height, height[:, None]) > 0.6 * taller
    near = np.maximum(x0, x0[:, None]) - np.minimum(x1, x1[:, None]) < 2.5 * taller
    worded = (level & alike & near) @ strokes >= FEWEST_STROKES
    return [Box(*box) for box in corners[letter][worded].tolist()]
