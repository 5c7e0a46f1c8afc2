"""Finds print that is blurred beyond reading: long, soft smears on paper, where no letters can be told apart."""

import cv2
import numpy as np

from pagegate.processors.ocr.engine import Gray
from pagegate.processors.ocr.image.pixels import find_components, quantiles, window_of
from pagegate.schemas.geometry import Box

SIDE = 800
"""The page is shrunk to this many pixels, at which ordinary print still has sharp steps in it."""
FAINT, DARK = 14, 30
"""How much darker than the paper a smear is at its edge, and at least in its middle. Show-through is lighter."""
SOFT = 0.42
"""The steepest steps between a smear's pixels, as a share of its contrast."""
ELONGATED, FEWEST_ROWS = 3, 5
FEWEST_PIXELS = 1200
"""Smears that cover less than a short line are dirt."""


def find_blurred_print(gray: Gray, explained: list[Box]) -> list[Box]:
    """The smears outside the `explained` boxes, whether they run across the raster or down it."""
    scale = min(1.0, SIDE / max(gray.shape))
    if scale * min(gray.shape) < 16:
        return []
    small = np.asarray(cv2.resize(gray, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA), np.uint8)
    ink = np.asarray(cv2.subtract(np.full_like(small, quantiles(small[::4, ::4], 0.8)[0]), small), np.uint8)
    for box in explained:
        ink[window_of(Box(*(scale * value for value in box)).padded(3))] = 0
    steps = cv2.morphologyEx(small, cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8))
    marks = cv2.morphologyEx((ink > FAINT).view(np.uint8), cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
    _, boxes, areas = find_components(np.asarray(marks, np.bool_))
    large = areas > FEWEST_PIXELS / 10
    smears = []
    for (x, y, right, bottom), area in zip(boxes[large].tolist(), areas[large], strict=True):
        window, width, height = np.s_[y:bottom, x:right], right - x, bottom - y
        at_edge = not x or not y or x + width == small.shape[1] or y + height == small.shape[0]  # a shadow
        shaped = max(width, height) > ELONGATED * min(width, height) or area > 8 * FEWEST_PIXELS
        if not shaped or area < 0.5 * width * height or min(width, height) < 4:
            continue
        contrast = np.percentile(ink[window], 98)
        # However soft a photograph is, it has a sharp border.
        around = steps[max(0, y - 2) : y + height + 2, max(0, x - 2) : x + width + 2]
        sides = around[:5].max(axis=0), around[-5:].max(axis=0), around[:, :5].max(axis=1), around[:, -5:].max(axis=1)
        fades = ink[window][[0, -1]].mean() + ink[window][:, [0, -1]].mean() < contrast / 2
        sharpest = max(np.percentile(steps[window], 99), *map(np.median, sides))
        if contrast >= DARK and sharpest < SOFT * contrast and ((fades and not at_edge) or _has_rows(ink[window])):
            smears.append(Box(x, y, x + width, y + height))
    if sum(box.area for box in smears) < FEWEST_PIXELS:
        return []
    return [Box(*(value / scale for value in box)) for box in smears]


def _has_rows(ink: Gray) -> bool:
    """Whether it is darker and lighter by turns, as lines of text are, across or down."""
    for profile in (ink.mean(axis=1), ink.mean(axis=0)):
        ripple = profile - cv2.blur(profile[None], (21, 1))[0]
        signs = np.sign(ripple[np.abs(ripple) > 0.15 * profile.mean()])
        if np.count_nonzero(np.diff(signs)) > max(2 * FEWEST_ROWS, len(profile) / 30):
            return True
    return False
