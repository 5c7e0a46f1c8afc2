"""Groups the boxes of letters into rows of text. Lengths are in ems."""

import cv2
import numpy as np
from numpy.typing import NDArray

from pagegate.processors.ocr.image.pixels import Boxes

Indices = NDArray[np.intp]

DOT = 0.25
"""A mark under this size both ways is a dot or an accent. It joins a line but starts none."""
DRAWING = 6.0
"""No letter is taller."""
REACH = 0.42
"""How far a letter looks to each side for the next."""


def group_letters(letters: Boxes, em: float) -> Indices:
    """The row of each letter, or -1 for a mark that belongs to several, as where two lines touch."""
    height = letters[:, 3] - letters[:, 1]
    row = chain_rows(letters, em)
    usual = np.bincount(row, height) / np.maximum(np.bincount(row), 1)
    towering = height > np.maximum(2.2 * usual[row], 1.4 * em)
    border = (height > np.maximum(1.5 * usual[row], 1.05 * em)) & (height > 7 * (letters[:, 2] - letters[:, 0]))
    towering |= border  # what is left of a cell's rule
    if towering.any():
        row[~towering] = chain_rows(letters[~towering], em)
        row[towering] = -1
        rows, tall = group_bounds(letters, row), letters[towering]
        common = np.minimum(tall[:, None, 2:], rows[:, 2:]) - np.maximum(tall[:, None, :2], rows[:, :2])
        alone = np.flatnonzero(towering)[common.min(axis=2).max(axis=1) <= 0]
        row[alone] = len(rows) + np.arange(len(alone))
    row = merge_small_rows(letters, row, em)
    return np.where(_joins_two_rows(letters, row, em), -1, row)


def _joins_two_rows(letters: Boxes, row: Indices, em: float) -> NDArray[np.bool_]:
    """Which marks are a row by themselves, and reach well into two others: a descender that touches an ascender."""
    rows, counts = group_bounds(letters, row), np.bincount(row + 1)[row + 1]
    joins: NDArray[np.bool_] = (counts == 1) & (letters[:, 3] - letters[:, 1] > em)
    left, top, right, bottom = letters[joins].T[:, :, None]
    x0, y0, x1, y1 = rows.T
    within = (x0 < left) & (right < x1) & (np.minimum(bottom, y1) - np.maximum(top, y0) > 0.4 * em)
    joins[joins] = within.sum(axis=1) == 2
    return joins


def merge_small_rows(boxes: Boxes, row: Indices, em: float) -> Indices:
    """Merges small rows into their neighbours: commas, superscripts, spaced words and parts of a Korean syllable."""
    for _ in range(3):
        if len(rows := group_bounds(boxes, row)) < 2:
            break
        host = find_hosts(rows, rows, em, growth=1.4, lowest=1.0)
        if (host < 0).all():
            break
        host = np.where(host < 0, np.arange(len(rows)), host)
        while (host != host[host]).any():
            host = host[host]
        row = np.where(row < 0, -1, host[row])
    return row


def chain_rows(letters: Boxes, em: float) -> Indices:
    """Labels rows by smearing each letter's middle sideways, so that ascenders and descenders join no lines."""
    height = letters[:, 3] - letters[:, 1]
    middle = (letters[:, 1] + letters[:, 3]) / 2
    reach, half = np.maximum(0.55 * height, REACH * em), np.maximum(0.2 * height, 0.1 * em)
    bands = np.stack(
        [(letters[:, 0] - reach) / 4, (middle - half) / 2, (letters[:, 2] + reach) / 4, (middle + half) / 2]
    )
    bands = np.maximum(bands, 0).round().astype(np.intp)
    canvas = np.zeros((bands[3].max() + 1, bands[2].max() + 1), np.uint8)
    for x0, y0, x1, y1 in bands.T.tolist():
        canvas[y0 : max(y1, y0 + 1), x0 : max(x1, x0 + 1)] = 1
    return np.asarray(cv2.connectedComponents(canvas, connectivity=4)[1][bands[1], bands[0]] - 1, np.intp)


def group_bounds(boxes: Boxes, group: Indices) -> Boxes:
    """The box around each group. That of an empty group is inverted and far away."""
    bounds = np.tile(np.array([10**6, 10**6, -(10**6), -(10**6)], np.int32), (group.max() + 1, 1))
    member = group >= 0
    np.minimum.at(bounds[:, :2], group[member], boxes[member, :2])
    np.maximum.at(bounds[:, 2:], group[member], boxes[member, 2:])
    return bounds


def find_hosts(guests: Boxes, rows: Boxes, em: float, growth: float, lowest: float) -> Indices:
    """For each guest, the larger row that it lies in or beside, or -1.

    A guest may make a row taller by the factor `growth`, or as tall as `lowest` ems.
    """
    hosts = np.full(len(guests), -1, np.intp)
    living = np.flatnonzero((rows[:, 2] > rows[:, 0]) & (rows[:, 3] - rows[:, 1] < 1.4 * DRAWING * em))
    if not len(living) or not len(guests):
        return hosts
    x0, y0, x1, y1 = rows[living].T
    for start in range(0, len(guests), 256):  # in batches, so that a speckled page needs no more memory
        left, top, right, bottom = guests[start : start + 256].T[:, :, None]
        shared = np.minimum(bottom, y1) - np.maximum(top, y0)
        joint = np.maximum(bottom, y1) - np.minimum(top, y0)
        gap = np.maximum(left, x0) - np.minimum(right, x1)
        size, guest_size = np.maximum(x1 - x0, y1 - y0), np.maximum(right - left, bottom - top)
        wider = (size > guest_size) | ((size == guest_size) & (y0 < top))
        level = (shared > 0.7 * (bottom - top)) & (bottom - top > np.maximum(0.45 * joint, DOT * em))  # the next word
        near = gap < np.where(level, 1.3, 0.5) * np.maximum(joint, 0.8 * em)
        fits = near & (joint <= np.maximum(growth * (y1 - y0), lowest * em)) & (shared > -0.2 * em) & (right > left)
        # Large type takes its own dots and commas, but a heap of a chart's strokes must not take the labels around it.
        title = (y1 - y0 < 4 * em) & (x1 - x0 > 3 * (y1 - y0))
        fits &= (
            (y1 - y0 < 2 * em)
            | (title & (joint == y1 - y0) & (gap < 0) & (right - left < y1 - y0))  # a part of a Korean syllable
            | (bottom - top > 0.45 * (y1 - y0))
            | (right - left < np.minimum(1.3 * (bottom - top), 0.25 * (y1 - y0)))
        )
        off_centre = np.abs(top + bottom - y0 - y1) / 2  # decides where the boxes of curved lines overlap
        score = np.where(fits & wider, shared - np.maximum(gap, 0) / 4 - off_centre / 4, -np.inf)
        hosts[start : start + 256] = np.where(np.isfinite(score.max(axis=1)), living[score.argmax(axis=1)], -1)
    return hosts
