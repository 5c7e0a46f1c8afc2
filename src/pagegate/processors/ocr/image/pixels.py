"""The few operations on images and their boxes that several steps share."""

from typing import NamedTuple, cast

import cv2
import numpy as np
from numpy.typing import NDArray

from pagegate.processors.ocr.engine import Gray
from pagegate.schemas.geometry import Box

Mask = NDArray[np.bool_]
Boxes = NDArray[np.int32]
"""One row of x0, y0, x1, y1 for each box."""
Labels = NDArray[np.uint16] | NDArray[np.int32]


class Components(NamedTuple):
    """The connected components of a mask. Label 0 is the background, with an empty box and no area."""

    labels: Labels
    """Of each pixel."""
    boxes: Boxes
    areas: NDArray[np.intp]

    @property
    def widths(self) -> NDArray[np.int32]:
        return self.boxes[:, 2] - self.boxes[:, 0]

    @property
    def heights(self) -> NDArray[np.int32]:
        return self.boxes[:, 3] - self.boxes[:, 1]

    def box(self, label: int) -> Box:
        return Box(*self.boxes[label].tolist())

    def mask(self, label: int) -> Mask:
        """The component's own pixels, within its box."""
        return np.asarray(self.labels[window_of(self.box(label))] == label)


def window_of(box: Box) -> tuple[slice, slice]:
    x0, y0, x1, y1 = (max(0, round(value)) for value in box)
    return slice(y0, y1), slice(x0, x1)


def cover(box: Box, others: list[Box]) -> float:
    """The share of a box that lies in the others, which do not overlap much."""
    return sum(box.share_in(other) for other in others if other.touches(box))


def shifted(box: Box, x: float, y: float) -> Box:
    return Box(box.x0 + x, box.y0 + y, box.x1 + x, box.y1 + y)


def transposed(box: Box) -> Box:
    return Box(box.y0, box.x0, box.y1, box.x1)


def grown(mask: Mask, height: int = 3, width: int = 3) -> Mask:
    return np.asarray(cv2.dilate(mask.view(np.uint8), np.ones((height, width), np.uint8))).view(np.bool_)


def shrunk(image: Gray, factor: int) -> Gray:
    """The means of squares whose side is a power of two. OpenCV is quick only at halving."""
    for _ in range(factor.bit_length() - 1):
        image = np.asarray(cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
    return image


def above(image: Gray, level: float) -> Gray:
    """How much lighter than the level each pixel is."""
    floor = np.uint8(level)
    return np.asarray(np.maximum(image, floor) - floor)


def find_components(mask: Mask, connectivity: int = 8) -> Components:
    """Boxes and areas are taken from horizontal runs, which is several times as quick as OpenCV's own statistics."""
    padded = cv2.copyMakeBorder(mask.view(np.uint8), 0, 0, 1, 1, cv2.BORDER_CONSTANT, value=(0,))
    pixels = padded.ravel()
    starts, ends = np.flatnonzero(pixels[1:] != pixels[:-1]).astype(np.int32).reshape(-1, 2).T
    # Narrow labels are quicker. Only a run with nothing over its last pixel can take a new one.
    narrow = len(ends) - np.count_nonzero(pixels[np.maximum(ends - padded.shape[1], 0)]) < 60_000
    count, labelled = cv2.connectedComponents(padded, None, connectivity, cv2.CV_16U if narrow else cv2.CV_32S)
    labels = cast(Labels, labelled)
    owners, lengths = labels.ravel()[ends].astype(np.intp), ends - starts
    y, x = np.divmod(starts, padded.shape[1])
    boxes = np.zeros((4, count), np.int32)
    boxes[:2, 1:] = max(mask.shape)
    for axis, (low, high) in enumerate(((x, x + lengths), (y, y + 1))):
        np.minimum.at(boxes[axis], owners, low)
        np.maximum.at(boxes[axis + 2], owners, high)
    areas = np.bincount(owners, lengths, count).astype(np.intp)
    return Components(labels[:, 1:-1], np.ascontiguousarray(boxes.T), areas)


def quantiles(image: NDArray[np.uint8] | NDArray[np.int16], *shares: float) -> list[int]:
    """The levels, none negative, under which these shares of the pixels lie. Quicker than sorting them."""
    counts = np.bincount(image.ravel(), minlength=256).cumsum()
    levels: list[int] = counts.searchsorted([share * (image.size - 1) for share in shares], "right").tolist()
    return levels
