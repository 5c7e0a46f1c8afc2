"""PP-OCR's detector, on any runtime. A compiled network takes one shape, so a picture is searched tile by tile."""

from collections.abc import Callable
from functools import cached_property, lru_cache
from itertools import product

import cv2
import numpy as np

from pagegate.connectors.models import PaddleModel
from pagegate.connectors.ocr.network import REMEMBERED, Floats, Runtime
from pagegate.processors.ocr.engine import Gray
from pagegate.processors.ocr.image.pixels import find_components
from pagegate.schemas.geometry import Box

TILE = (160, 320)
"""Height and width. Most searches are for a line or two."""
TILE_OVERLAP = 32
STRIDES = [side - TILE_OVERLAP for side in TILE]
DETECTION_DPI = 100
"""Six-point labels are still found at this resolution."""
MAX_DETECTION_PIXELS = 1200 * 900
MIN_EDGE = 40
"""A tile whose sharpest step in grey is below this has no legible text."""
TEXT_PIXEL, TEXT_BOX, UNCLIP = 0.3, 0.55, 1.6
"""The detector marks a shrunken core of each line: how sure a pixel and a core must be, and how far to grow it."""
_MEAN = np.array([0.485, 0.456, 0.406], np.float32).reshape(1, 3, 1, 1)
_DEVIATION = np.array([0.229, 0.224, 0.225], np.float32).reshape(1, 3, 1, 1)


class PpocrDetector:
    name = "ppocr"

    def __init__(self, model: PaddleModel, runtime: Runtime) -> None:
        self._model, self._runtime = model, runtime

    @property
    def revisions(self) -> dict[str, str]:
        return {self._model.name: self._model.sha256}

    def detect(self, image: Gray, dpi: float) -> list[Box]:
        scale = min(DETECTION_DPI / dpi, (MAX_DETECTION_PIXELS / image.size) ** 0.5)
        # A side that would just spill into another tile is shrunk to fit.
        fits = (
            max(1, round((side * scale - TILE_OVERLAP) / stride)) * stride + TILE_OVERLAP
            for side, stride in zip(image.shape, STRIDES, strict=True)
        )
        scale = min(
            [scale, *(fit / side for fit, side in zip(fits, image.shape, strict=True) if fit > 0.84 * side * scale)]
        )
        size = max(1, round(image.shape[1] * scale)), max(1, round(image.shape[0] * scale))
        chances = self._text_map(np.asarray(cv2.resize(image, size, interpolation=cv2.INTER_AREA)))
        labels, corners, areas = find_components(marked := chances > TEXT_PIXEL)
        totals = np.bincount(labels[marked], chances[marked], minlength=1)
        boxes = []
        for corner, area, total in zip(*(each[1:].tolist() for each in (corners, areas, totals)), strict=True):
            core = Box(*corner)
            if min(core.width, core.height) >= 2 and total / area >= TEXT_BOX:
                grown = core.padded(UNCLIP * area / (2 * (core.width + core.height)))
                boxes.append(Box(*(value / scale for value in grown)))
        return boxes

    @cached_property
    def _search(self) -> Callable[[bytes], Floats]:
        network = self._runtime.load(self._model, TILE)

        @lru_cache(REMEMBERED)
        def search(pixels: bytes) -> Floats:
            tile = np.frombuffer(pixels, np.uint8).reshape(TILE)
            return np.array(network(np.asarray((tile / np.float32(255) - _MEAN) / _DEVIATION, np.float32))[0])

        return search

    def _text_map(self, image: Gray) -> Floats:
        height, width = image.shape
        padded = np.pad(image, [(0, side) for side in TILE], mode="edge")
        chances = np.zeros(padded.shape, np.float32)
        starts = (range(0, max(1, side - TILE_OVERLAP), step) for side, step in zip(image.shape, STRIDES, strict=True))
        for y, x in product(*starts):
            tile = padded[y : y + TILE[0], x : x + TILE[1]]
            if cv2.absdiff(tile[:, 1:], tile[:, :-1]).max() >= MIN_EDGE:
                found = self._search(tile.tobytes())
                top, left = (TILE_OVERLAP // 2 if start else 0 for start in (y, x))
                chances[y + top : y + TILE[0], x + left : x + TILE[1]] = found[top:, left:]
        return chances[:height, :width]
