"""PP-OCR's recognizers and detector, on any runtime.

A compiled network takes one input shape, so lines are laid end to end in a ribbon that is read window by window,
and pictures are searched tile by tile. No time goes on padding, and none on compiling for each new shape.
"""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from pagegate.connectors.models import RECOGNIZERS, PaddleModel, sha256
from pagegate.connectors.ocr.cache import cached
from pagegate.connectors.ocr.network import Network, Runtime, Shape, line_input
from pagegate.processors.ocr.engine import LATIN, Effort, Glyph, Gray
from pagegate.schemas.geometry import Box

FRAME = 8
"""Pixels of a line for each step of the recognizer's output."""
OVERLAP = 8
"""Frames that two windows share, so that each character is seen whole in one of them."""
LEAN_WINDOW = (32, 1024)
FULL_WINDOW = (48, 640)
PIXELS_PER_STROKE = 9.2
"""The width that a quick reading leaves each upright stroke. Narrower, and doubled letters fall into one frame."""
LEAN_CLASSES = re.compile("[ -ſȘ-țΑ-ωϕϵ–-⁹₀-₉€₩₽℃℉™←-↔⇒∀-∞∫≈≠-≥⋅①-⑳■□▪▲▶▼◆○●★☐-☒✓✔]?")
"""The lean network keeps these classes, one in thirty. The thorough reading has the rest, such as Chinese."""
RIVAL = 0.2
"""A character with this much probability in a frame that reads as blank may have been lost."""

ALIKE = ["µμ", "°º˚℃", "'’‘′`´", '"“”″', "-–—−‐", "•·●", "*∗⁎", "~∼"]
"""Classes that look the same. Doubt between them is no doubt about the text."""

TILE = 320
TILE_OVERLAP = 32
DETECTION_DPI = 100
"""Six-point labels are still found at this resolution."""
MAX_DETECTION_PIXELS = 1200 * 900
MIN_EDGE = 40
"""A tile whose sharpest step in grey is below this has no legible text."""
TEXT_PIXEL, TEXT_BOX, UNCLIP = 0.3, 0.55, 1.6
"""The detector marks a shrunken core of each line: how sure a pixel and a core must be, and how far to grow it."""
_MEAN = np.array([0.485, 0.456, 0.406], np.float32).reshape(1, 3, 1, 1)
_DEVIATION = np.array([0.229, 0.224, 0.225], np.float32).reshape(1, 3, 1, 1)


@dataclass
class _Reader:
    network: Network
    window: Shape
    alphabet: list[str]

    @cached_property
    def alike(self) -> dict[int, list[int]]:
        classes = {text: index for index, text in enumerate(self.alphabet)}
        groups = [[classes[text] for text in group if text in classes] for group in ALIKE]
        return {index: group for group in groups for index in group}


class _Frames(NamedTuple):
    """For each frame, the likeliest class, its probability, and that of the likeliest character that lost."""

    best: NDArray[np.intp]
    sure: NDArray[np.float32]
    rival: NDArray[np.float32]


class PpocrRecognizer:
    name = "ppocr"
    locates_glyphs = True

    def __init__(self, model: PaddleModel, runtime: Runtime) -> None:
        self._model, self._runtime = model, runtime

    @property
    def revisions(self) -> dict[str, str]:
        return {self._model.name: self._model.sha256}

    def read(self, lines: Sequence[Gray], effort: Effort) -> list[list[Glyph]]:
        if not lines:
            return []
        reader = (effort != "thorough" and self._lean) or self._full
        fitted = [_fit(line, reader.window[0], effort) for line in lines]
        frames = _run(reader, np.hstack([image for image, _, _ in fitted]))
        readings, start = [], 0
        for image, margin, scale in fitted:
            end = start + image.shape[1] // FRAME
            glyphs = _decode(_Frames(frames.best[start:end], frames.sure[start:end], frames.rival[start:end]), reader)
            readings.append([Glyph(text, (x - margin) / scale, confidence) for text, x, confidence in glyphs])
            start = end
        return readings

    @cached_property
    def _alphabet(self) -> list[str]:
        def parse() -> bytes:
            import yaml

            config = yaml.load(self._model.config.read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))
            return json.dumps([str(entry) for entry in config["PostProcess"]["character_dict"]]).encode()

        return ["", *json.loads(cached(f"alphabet {sha256(self._model.config)}", parse)), " "]

    @cached_property
    def _full(self) -> _Reader:
        return _Reader(self._runtime.load(self._model, FULL_WINDOW), FULL_WINDOW, self._alphabet)

    @cached_property
    def _lean(self) -> _Reader | None:
        if self._model.name != RECOGNIZERS[LATIN]:  # the only model whose lean form has been measured
            return None
        classes = [index for index, text in enumerate(self._alphabet) if LEAN_CLASSES.fullmatch(text)]
        network = self._runtime.load_lean(self._model, LEAN_WINDOW, classes)
        return _Reader(network, LEAN_WINDOW, [self._alphabet[index] for index in classes]) if network else None


def _fit(line: Gray, height: int, effort: Effort) -> tuple[Gray, int, float]:
    """A line at the network's height, between margins; the left margin; and the horizontal scale."""
    above = {"quick": height // 16, "wide": height // 10, "thorough": height // 8}[effort]
    tall = height - 2 * above
    width = line.shape[1] * tall / line.shape[0]
    if effort != "thorough":
        ink = line[:: max(1, line.shape[0] // 12)] < 150
        strokes = int((ink[:, 1:] > ink[:, :-1]).sum(axis=1).max(initial=0)) + 1
        narrowest = 0.7 if height == LEAN_WINDOW[0] else 1.0  # narrowing has been measured on the lean network alone
        needed = min(max(strokes * PIXELS_PER_STROKE, narrowest * width), 1.4 * width)
        width = needed if effort == "quick" else max(1.25 * needed, 1.1 * width)
    size = max(2, round(width)), tall
    resized = cv2.resize(line, size, interpolation=cv2.INTER_AREA if tall < 0.7 * line.shape[0] else cv2.INTER_LINEAR)
    margin = FRAME if effort == "quick" else height // 2
    image = np.full((height, -(-(size[0] + 2 * margin) // FRAME) * FRAME), 255, np.uint8)
    image[above : above + tall, margin : margin + size[0]] = resized
    return image, margin, size[0] / line.shape[1]


def _run(reader: _Reader, ribbon: Gray) -> _Frames:
    span, total = reader.window[1] // FRAME, ribbon.shape[1] // FRAME
    ribbon = np.pad(ribbon, ((0, 0), (0, reader.window[1])), constant_values=255)
    frames = _Frames(np.zeros(total + span, np.intp), *np.zeros((2, total + span), np.float32))
    for start in range(0, max(1, total - OVERLAP), span - OVERLAP):
        chances = reader.network(line_input(ribbon[:, start * FRAME : (start + span) * FRAME]))
        best = chances.argmax(axis=1)
        sure = chances[np.arange(span), best]
        rival = np.zeros(span, np.float32)
        for frame in np.flatnonzero(sure < 0.99).tolist():
            sure[frame] = chances[frame, reader.alike.get(best[frame], best[frame])].sum()
            if sure[frame] > 1 - RIVAL:
                continue
            others = chances[frame].copy()
            others[[0, -1, *best[max(0, frame - 1) : frame + 2]]] = 0
            rival[frame] = others.max()
        seam = _seam(frames.best[start : start + OVERLAP], best) if start else 0
        kept = slice(start + seam, start + span)
        frames.best[kept], frames.sure[kept], frames.rival[kept] = best[seam:], sure[seam:], rival[seam:]
    return frames


def _seam(before: NDArray[np.intp], after: NDArray[np.intp]) -> int:
    """Where to pass from one window to the next: near the middle of the overlap, at a frame that they agree on."""
    middle = OVERLAP // 2
    return min(range(1, OVERLAP), key=lambda at: abs(at - middle) + 3 * (before[at] != after[at])
               + 2 * (before[at - 1] != after[at - 1]))  # fmt: skip


def _decode(frames: _Frames, reader: _Reader) -> list[Glyph]:
    """CTC: repeats collapse and blanks go. A character that nearly was casts doubt on the one before it."""
    glyphs: list[Glyph] = []
    previous = 0
    for frame, (best, sure, rival) in enumerate(zip(*(column.tolist() for column in frames), strict=True)):
        if best and previous not in reader.alike.get(best, (best,)):
            glyphs.append(Glyph(reader.alphabet[best], (frame + 0.5) * FRAME, sure))
        elif best:
            glyphs[-1] = Glyph(glyphs[-1].text, glyphs[-1].x + FRAME / 2, max(glyphs[-1].confidence, sure))
        elif rival > RIVAL and glyphs:
            glyphs[-1] = glyphs[-1]._replace(confidence=min(glyphs[-1].confidence, 1 - rival))
        previous = best
    return glyphs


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
        stride = TILE - TILE_OVERLAP
        fits = (max(1, round((side * scale - TILE_OVERLAP) / stride)) * stride + TILE_OVERLAP for side in image.shape)
        scale = min(
            [scale, *(fit / side for fit, side in zip(fits, image.shape, strict=True) if fit > 0.84 * side * scale)]
        )
        size = max(1, round(image.shape[1] * scale)), max(1, round(image.shape[0] * scale))
        chances = self._text_map(np.asarray(cv2.resize(image, size, interpolation=cv2.INTER_AREA)))
        _, labels, stats, _ = cv2.connectedComponentsWithStats((chances > TEXT_PIXEL).astype(np.uint8))
        totals = np.bincount(labels.ravel(), chances.ravel())
        boxes = []
        for (x, y, width, height, area), total in zip(stats[1:].tolist(), totals[1:].tolist(), strict=True):
            if min(width, height) >= 2 and total / area >= TEXT_BOX:
                grown = Box(x, y, x + width, y + height).padded(UNCLIP * area / (2 * (width + height)))
                boxes.append(Box(*(value / scale for value in grown)))
        return boxes

    @cached_property
    def _network(self) -> Network:
        return self._runtime.load(self._model, (TILE, TILE))

    def _text_map(self, image: Gray) -> NDArray[np.float32]:
        height, width = image.shape
        padded = np.pad(image, (0, TILE), mode="edge")
        chances = np.zeros(padded.shape, np.float32)
        starts = (range(0, max(1, side - TILE_OVERLAP), TILE - TILE_OVERLAP) for side in image.shape)
        for y, x in product(*starts):
            tile = padded[y : y + TILE, x : x + TILE]
            if cv2.absdiff(tile[:, 1:], tile[:, :-1]).max() >= MIN_EDGE:
                found = self._network(np.asarray((tile / np.float32(255) - _MEAN) / _DEVIATION, np.float32))[0]
                top, left = (TILE_OVERLAP // 2 if start else 0 for start in (y, x))
                chances[y + top : y + TILE, x + left : x + TILE] = found[top:, left:]
        return chances[:height, :width]
