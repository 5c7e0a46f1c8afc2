"""The few operations on images that several steps share."""

import cv2
import numpy as np
from numpy.typing import NDArray

from pagegate.processors.ocr.engine import Gray
from pagegate.schemas.geometry import Box

Mask = NDArray[np.bool_]


def window_of(box: Box) -> tuple[slice, slice]:
    x0, y0, x1, y1 = (max(0, round(value)) for value in box)
    return slice(y0, y1), slice(x0, x1)


def grown(mask: Mask, height: int = 3, width: int = 3) -> Mask:
    return np.asarray(cv2.dilate(mask.view(np.uint8), np.ones((height, width), np.uint8))).view(np.bool_)


def above(image: Gray, level: float) -> Gray:
    """How much lighter than the level each pixel is."""
    floor = np.uint8(level)
    return np.asarray(np.maximum(image, floor) - floor)


def marks_of(mask: Mask) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.intp]]:
    """Each pixel's mark, with each mark's corners and area. Mark 0 is the ground, and has neither.

    Text inks few of a page's pixels. Measuring only those is three times as quick as OpenCV's own statistics.
    """
    count, labelled = cv2.connectedComponents(mask.view(np.uint8))
    labels = np.asarray(labelled, np.int32)
    inked = np.flatnonzero(mask)
    owners = labels.ravel()[inked]
    corners = np.zeros((4, count), np.int32)
    corners[:2, 1:] = max(mask.shape)
    for axis, places in enumerate(reversed(np.divmod(inked.astype(np.int32), mask.shape[1]))):
        np.minimum.at(corners[axis], owners, places)
        np.maximum.at(corners[axis + 2], owners, places + 1)
    return labels, np.ascontiguousarray(corners.T), np.bincount(owners, minlength=count)
