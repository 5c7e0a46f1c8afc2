"""Names the symbol in a small grey picture by its geometry. Lengths are shares of the symbol's size."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

EMPTY_BOX, TICKED_BOX, TICK, CROSS, DOT, RING, CHOSEN_RING, HAZARD = "☐☑✓✗●○◉⚠"
FILLED_BOX = "■"
"""A square with any other content: a legend's swatch, an icon, or a box that was scribbled in."""
INK = 45
"""The least difference from the background, out of 255, that is ink."""
SMALLEST = 7
"""Pixels."""

Mask = NDArray[np.bool_]
Point = tuple[float, float]


def symbol_in(gray: NDArray[np.uint8], ink: int = INK) -> str | None:
    """The picture must hold one symbol, with some background all round it."""
    background = np.median(np.concatenate((gray[0], gray[-1], gray[:, 0], gray[:, -1])))
    marked = np.abs(gray.astype(np.int16) - background) >= ink
    window = _extent(marked)
    mask = marked[window]
    height, width = mask.shape
    if min(height, width) < SMALLEST or not 0.5 < width / height < 2:
        return None
    if _is_hazard_sign(mask, gray[window]):
        return HAZARD
    return _box(mask) or _circle(mask) or (TICK if _is_tick(mask) else CROSS if _is_cross(mask) else None)


def _extent(mask: Mask) -> tuple[slice, slice]:
    rows, columns = np.flatnonzero(mask.any(axis=1)), np.flatnonzero(mask.any(axis=0))
    return (slice(rows[0], rows[-1] + 1), slice(columns[0], columns[-1] + 1)) if rows.size else (slice(0), slice(0))


def _box(mask: Mask) -> str | None:
    """A square, which may have rounded corners, and from which a hand's tick may stick out."""
    rows, columns = (np.flatnonzero((count := mask.sum(axis=axis)) >= 0.7 * count.max()) for axis in (1, 0))
    square = mask[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    height, width = square.shape
    if not 0.75 < width / height < 1.33 or min(height, width) < max(SMALLEST, 0.5 * max(mask.shape)):
        return None
    band = max(2, round(0.09 * height))
    sides = (square, square[::-1], square.T, square.T[::-1])
    if min(side[:band].any(axis=0).mean() for side in sides) < 0.8 or _is_disc(mask):
        return None
    if square.mean() > 0.62 and (holes := ~square[band:-band, band:-band]).mean() < 0.4:
        return TICKED_BOX if holes.mean() > 0.04 and _is_tick(holes[_extent(holes)]) else FILLED_BOX
    top, bottom, left, right = (int(np.argmin(side[1:].mean(axis=1) > 0.6)) + 2 for side in sides)
    inner = square[top:-bottom, left:-right]
    if inner.size < 0.25 * square.size:
        return None
    if inner.mean() < 0.025:
        return EMPTY_BOX
    mark = inner[_extent(inner)]
    if min(mark.shape) < 0.35 * min(inner.shape):
        return FILLED_BOX
    is_blot = mark.mean() > 0.72 and 0.75 < mark.shape[0] / mark.shape[1] < 1.33 and mark.size < 0.8 * inner.size
    return TICKED_BOX if is_blot or _is_tick(mark, clipped=True) or _is_cross(mark) else FILLED_BOX


def _radii(mask: Mask) -> NDArray[Any]:
    """Each pixel's distance from the middle, where 1 is the ellipse that fills the picture."""
    down, across = ((np.arange(side) + 0.5) * 2 / side - 1 for side in mask.shape)
    return np.asarray(np.hypot(down[:, None], across))


def _is_disc(mask: Mask) -> bool:
    return bool(np.mean(mask == (_radii(mask) < 1)) > 0.92)


def _circle(mask: Mask) -> str | None:
    height, width = mask.shape
    radii = _radii(mask)
    if not 0.87 < width / height < 1.15 or mask[radii > 1.12].mean() > 0.05:
        return None
    if _is_disc(mask) and mask[radii < 0.8].mean() > 0.97:
        return DOT
    ys, xs = np.nonzero(mask & (radii > 0.82))
    sectors = np.floor(np.arctan2(ys + 0.5 - height / 2, xs + 0.5 - width / 2) * 8 / np.pi)
    if len(set(sectors.tolist())) < 16:
        return None
    if not mask[radii < 0.6].any():
        return RING
    moat = min(mask[np.abs(radii - radius) < 0.06].mean() for radius in (0.5, 0.6, 0.7, 0.78)) if height > 16 else 1
    return CHOSEN_RING if mask[radii < 0.3].all() and moat < 0.25 else None


def _is_tick(mask: Mask, *, clipped: bool = False) -> bool:
    """A short stroke down to the right, then a long one up. A box's edge may have `clipped` the long one."""
    height, width = mask.shape
    if not 0.6 < width / height < 2:
        return False
    foot = float(np.flatnonzero(mask[-1]).mean()), height - 1.0
    start = 0.0, float(np.flatnonzero(mask[:, 0]).mean())
    tip = float(np.flatnonzero(mask[0])[-1]), 0.0
    placed = 0.12 < foot[0] / width < 0.55 and (0.12 if clipped else 0.25) < start[1] / height < 0.82
    return placed and tip[0] > 0.75 * width and _is_drawn_as(mask, [(start, foot), (foot, tip)])


def _is_cross(mask: Mask) -> bool:
    right, bottom = mask.shape[1] - 1.0, mask.shape[0] - 1.0
    strokes = [((0.0, 0.0), (right, bottom)), ((0.0, bottom), (right, 0.0))]
    return 0.7 * bottom < right < 1.4 * bottom and _is_drawn_as(mask, strokes)


def _is_drawn_as(mask: Mask, strokes: list[tuple[Point, Point]]) -> bool:
    """Nearly all ink lies along the strokes, and each stroke is inked from end to end."""
    ys, xs = np.nonzero(mask)
    points, size = xs + 1j * ys, max(mask.shape)
    ends = [(complex(*start), complex(*end)) for start, end in strokes]
    pen = len(points) / sum(abs(end - start) for start, end in ends)
    if pen > 0.3 * size:
        return False
    explained = np.zeros(len(points), bool)
    for start, end in ends:
        along = np.clip(((points - start) / (end - start)).real, 0, 0.999)
        near = np.abs(points - start - along * (end - start)) <= 0.8 * pen + 0.07 * size
        steps = int(min(8, max(2, abs(end - start) / 2)))
        if len(set((along[near] * steps).astype(int).tolist())) < steps:
            return False
        explained |= near
    return bool(explained.mean() > 0.95)


def _is_hazard_sign(mask: Mask, gray: NDArray[np.uint8]) -> bool:
    """An equilateral triangle on its base, with a pictogram in its middle (ISO 3864, ANSI Z535)."""
    height, width = mask.shape
    if not 0.95 < width / height < 1.35 or height < 12 or mask[-max(2, height // 10) :].any(axis=0).mean() < 0.85:
        return False
    levels = np.arange(round(0.15 * height), round(0.85 * height))
    rows = mask[levels]
    for edge in (rows.argmax(axis=1), rows[:, ::-1].argmax(axis=1)):
        slope, offset = np.polyfit(levels / height, edge / width, 1)
        straight = np.abs(edge / width - offset - slope * levels / height).max() < 0.03 + 1 / width
        if not (straight and -0.62 < slope < -0.42 and 0.38 < offset < 0.56):
            return False
    middle = gray[round(0.48 * height) : round(0.8 * height), round(0.4 * width) : round(0.6 * width) + 1]
    return int(middle.max()) - int(middle.min()) > 70
