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


def marks_of(mask: Mask, connectivity: int = 8) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.intp]]:
    """Connected components: each pixel's label, and each label's box and area. Label 0 is the background.

    Boxes and areas are summed over horizontal runs, which is several times as quick as OpenCV's own statistics.
    """
    padded = cv2.copyMakeBorder(mask.view(np.uint8), 0, 0, 1, 1, cv2.BORDER_CONSTANT, value=(0,))
    count, labelled = cv2.connectedComponents(padded, connectivity=connectivity)
    labels, pixels = np.asarray(labelled, np.int32), padded.ravel()
    starts, ends = np.flatnonzero(pixels[1:] != pixels[:-1]).astype(np.int32).reshape(-1, 2).T
    owners, lengths = labels.ravel()[ends].astype(np.intp), ends - starts
    y, x = np.divmod(starts, padded.shape[1])
    boxes = np.zeros((4, count), np.int32)
    boxes[:2, 1:] = max(mask.shape)
    for side, extreme, values in zip(
        boxes, [np.minimum] * 2 + [np.maximum] * 2, (x, y, x + lengths, y + 1), strict=True
    ):
        extreme.at(side, owners, values)
    return labels[:, 1:-1], np.ascontiguousarray(boxes.T), np.bincount(owners, lengths, count).astype(np.intp)


def quantiles(image: NDArray[np.uint8] | NDArray[np.int16], *shares: float) -> list[int]:
    """The levels, none negative, under which these shares of the pixels lie. Quicker than sorting them."""
    counts = np.bincount(image.ravel(), minlength=256).cumsum()
    levels: list[int] = counts.searchsorted([share * (image.size - 1) for share in shares], "right").tolist()
    return levels
