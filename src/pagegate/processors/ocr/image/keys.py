"""Cleans the small raster around a few words, such as the picture of a key, before they are read."""

from dataclasses import replace

import numpy as np

from pagegate.processors.ocr.image.pixels import Labels, Mask, find_components, grown
from pagegate.processors.ocr.image.raster import INK, Raster

KEY_HEIGHT = (0.7, 2.0)
"""In ems."""
MARGIN = 2
"""Points, by which a request is larger than its words."""


def without_key_frames(raster: Raster) -> Raster:
    """Clears each frame around a key's label, whose sides would read as brackets, bars or letters."""
    labels, boxes, areas = marks = find_components(raster.gray < INK)
    low, high = (share * raster.em for share in KEY_HEIGHT)
    hollow = (marks.heights > low) & (marks.heights < high) & (areas < 0.45 * marks.widths * marks.heights)
    frames = np.zeros(len(boxes), bool)
    for label in np.flatnonzero(hollow & (marks.widths > 1.05 * marks.heights)):
        x0, y0, x1, y1 = boxes[label].tolist()
        own, side = labels[y0:y1, x0:x1] == label, max(2, (y1 - y0) // 10)
        square = min(edge[:side].any(axis=0).mean() for edge in (own, own[::-1], own.T, own.T[::-1])) > 0.8
        inside = (boxes[:, :2] > (x0, y0)).all(axis=1) & (boxes[:, 2:] < (x1, y1)).all(axis=1)
        # A ticked box holds one mark, and a key several.
        frames[label] = square and inside.sum() > 1
    return _cleared(raster, frames, labels)


def without_cut_marks(raster: Raster) -> Raster:
    """Clears the marks in the raster's margin that its edge cuts through. They belong to the words around it."""
    labels, boxes, _ = find_components(raster.gray < INK)
    height, width = raster.gray.shape
    cut = (boxes[:, :2] == 0).any(axis=1) | (boxes[:, 2:] == (width, height)).any(axis=1)
    centres, margin = (boxes[:, :2] + boxes[:, 2:]) / 2, MARGIN * raster.dpi / 72
    cut &= (np.minimum(centres, (width, height) - centres) < margin).any(axis=1)
    return _cleared(raster, cut, labels)


def _cleared(raster: Raster, unwanted: Mask, labels: Labels) -> Raster:
    unwanted[0] = False
    if not unwanted.any():
        return raster
    cleared = grown(unwanted[labels]) & (unwanted[labels] | (labels == 0))
    return replace(raster, gray=np.where(cleared, np.uint8(np.median(raster.gray[labels == 0])), raster.gray))
