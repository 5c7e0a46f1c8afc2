"""Finds rows of print on any ground, light or dark, without a network. A photograph without print has none."""

import cv2
import numpy as np

from pagegate.processors.ocr.engine import Gray
from pagegate.processors.ocr.image.pixels import Boxes, find_components, quantiles, shrunk, window_of
from pagegate.processors.ocr.image.rows import chain_rows, group_bounds
from pagegate.schemas.geometry import Box

CONTRAST, PEAK = 16, 30
"""How much a stroke differs from the mean of what is around it, at its edge and in its middle."""
ORDINARY, DISPLAY = 2, 8
"""Ordinary print is looked for at half the resolution, and display type at an eighth."""
LOWEST, TALLEST = 0.22, 5.0
"""The height of a letter, in ems."""
FEWEST_STROKES = 2.3
"""A row of print has at least this many strokes across it, on average over its height, as two figures do."""
CLEAN_GROUND = 0.2
"""Above and below print, the ground varies by less than this share of the print's contrast. Foliage varies more."""


def find_lettering(gray: Gray, em: float, shrink: int = ORDINARY) -> list[Box]:
    """A box around each run of letter-like marks: marks of one height that stand side by side on a clean ground."""
    if min(gray.shape) <= 4 * shrink:
        return []
    small = shrunk(gray, shrink)
    around = cv2.blur(small, (round(em) | 1,) * 2)
    return [
        Box(*row)
        for light, contrast in ((False, cv2.subtract(around, small)), (True, cv2.subtract(small, around)))
        for row in (shrink * _rows(np.asarray(contrast), em / 2 if shrink == ORDINARY else em)).tolist()
        if _stands_out(gray, Box(*row), light=light)
    ]


def _rows(contrast: Gray, em: float) -> Boxes:
    peak = np.asarray(cv2.dilate(contrast, np.ones((5, 5), np.uint8)), np.uint8)
    ink = (contrast > CONTRAST) & (contrast > peak >> 1) & (peak > PEAK)
    labels, boxes, areas = find_components(ink)
    width, height = (boxes[:, 2:] - boxes[:, :2]).T
    rows, columns = np.divmod(np.flatnonzero(ink[:, 1:] > ink[:, :-1]), ink.shape[1] - 1)
    strokes = np.bincount(labels[rows, columns + 1], minlength=len(areas)) / np.maximum(height, 1)
    letter = (height >= LOWEST * em) & (height < TALLEST * em) & (areas > 0.2 * width * height)
    letter &= strokes > 0.4 * width / np.maximum(height, 1)
    letters = boxes[letter][_in_words(boxes[letter], strokes[letter])]
    return group_bounds(letters, chain_rows(letters, 0)) if len(letters) else letters


def _in_words(marks: Boxes, strokes: np.ndarray) -> np.ndarray:
    """Which marks have enough strokes beside them, on their level and of about their height."""
    worded = np.zeros(len(marks), bool)
    for start in range(0, len(marks), 64):  # Labels run down the image, so a batch meets few other marks.
        left, top, right, bottom = marks[start : start + 64].T[:, :, None]
        band = (marks[:, 3] > top.min()) & (marks[:, 1] < bottom.max())
        x0, y0, x1, y1 = marks[band].T
        taller = np.maximum(y1 - y0, bottom - top)
        level = np.minimum(abs(y0 - top), abs(y1 - bottom)) <= 0.12 * taller + 0.5
        alike = np.minimum(y1 - y0, bottom - top) > 0.6 * taller
        near = np.maximum(x0, left) - np.minimum(x1, right) < 2.5 * taller
        worded[start : start + 64] = (level & alike & near) @ strokes[band] >= FEWEST_STROKES
    return worded


def _stands_out(gray: Gray, row: Box, *, light: bool) -> bool:
    """Whether the marks in a row are lighter, or else darker, than the smooth ground above and below them."""
    image = gray[window_of(row.padded(0, 1 + row.height // 12))][:, :: 1 + int(row.height) // 24].astype(np.int16)
    top, bottom = image[[0, -1]]
    ground, step = (top + bottom) // 2, max(1, min(len(image), len(top), 24) // 2)
    unevenness = np.abs(np.concatenate([top - bottom, ground[step:] - ground[:-step]]))
    lighter = (image - ground if light else ground - image) + 255
    opposite, contrast = (level - 255 for level in quantiles(lighter, 0.08, 0.92))
    allowed = CLEAN_GROUND * min(1, row.width / row.height / 4)  # The shorter the row, the likelier it is chance.
    return max(quantiles(unevenness, 0.7)[0], -opposite / 1.5) < allowed * contrast
