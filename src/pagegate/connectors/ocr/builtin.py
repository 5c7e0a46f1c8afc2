"""pagegate's own line model, which reads Latin, Cyrillic and Hangul in one line and ships in the package.

It is a small convolutional CTC network, made by `training/ocr/train.py`. Lines are laid end to end in a ribbon, which
is read window by window.
"""

import json
from collections.abc import Sequence
from functools import cache, cached_property, lru_cache, partial
from itertools import accumulate
from pathlib import Path

import cv2
import numpy as np

from pagegate.connectors.models import PaddleModel
from pagegate.connectors.ocr.decoding import BLANK, Decoder
from pagegate.connectors.ocr.network import REMEMBERED, Floats, LeanRuntime, Runtime, line_input
from pagegate.processors.ocr.engine import Effort, Glyph, Gray

MODEL = PaddleModel("pagegate_line", Path(__file__).with_name("model"))
HEIGHT, INK_HEIGHT, FRAME = 32, 28, 4
"""The height of the input, that of a line's ink within it, and the pixels for each step of the output."""
GAP = 48
"""Pixels between two lines in the ribbon."""
UNTRAINED_FRAMES = range(-3, 2)
"""Around the middle of a gap. Training puts no loss on frames so far from the ink, so they may say anything."""
CONTEXT = 48
"""What a window sees to each side of the part that it reads."""
WIDTHS = (512, 2048)
STRETCH: dict[Effort, float] = {"quick": 1.1, "wide": 1.22, "thorough": 0.98, "any_script": 0.98}
BATCH = 200
"""Lines in one ribbon, which bounds the memory for its output."""


class BuiltinRecognizer:
    name = "pagegate"
    locates_glyphs = needs_headroom = True

    def __init__(self, runtime: Runtime) -> None:
        self._network = cache(partial(runtime.load_8bit if isinstance(runtime, LeanRuntime) else runtime.load, MODEL))
        self._decode_again = lru_cache(REMEMBERED)(self._decode)

    @property
    def revisions(self) -> dict[str, str]:
        return {MODEL.name: MODEL.sha256}

    def read(self, lines: Sequence[Gray], effort: Effort) -> list[list[Glyph]]:
        batches = (lines[start : start + BATCH] for start in range(0, len(lines), BATCH))
        return [reading for batch in batches for reading in self._read(batch, STRETCH[effort])]

    def is_english(self, word: str) -> bool:
        return not self._decoder.spelling.is_unusual(word, english=True)

    def _read(self, lines: Sequence[Gray], stretch: float) -> list[list[Glyph]]:
        images, scales = zip(*(_fit(line, stretch) for line in lines), strict=True)
        edges = [0, *accumulate(image.shape[1] // FRAME for image in images)]
        ribbon = np.hstack(images)
        decode = self._decode_again if ribbon.shape[1] <= WIDTHS[-1] else self._decode
        texts, places, confidences = decode(ribbon.tobytes(), tuple(edges))
        firsts = np.searchsorted(places, edges).tolist()
        readings = []
        for edge, scale, first, last in zip(edges, scales, firsts, firsts[1:], strict=False):
            xs = ((places[first:last] - edge) * FRAME - GAP / 2) / scale
            readings.append(list(map(Glyph, texts[first:last], xs.tolist(), confidences[first:last].tolist())))
        return readings

    def _decode(self, ribbon: bytes, edges: tuple[int, ...]) -> tuple[list[str], Floats, Floats]:
        frames = self._run(np.frombuffer(ribbon, np.uint8).reshape(HEIGHT, -1))
        between = np.add.outer(edges, UNTRAINED_FRAMES).clip(0, len(frames) - 1)
        frames[between] = np.arange(frames.shape[1]) == BLANK
        return self._decoder.decode(frames, edges)

    @cached_property
    def _decoder(self) -> Decoder:
        return Decoder(**json.loads(MODEL.config.read_bytes()))

    def _run(self, ribbon: Gray) -> Floats:
        """The probabilities of each frame."""
        total, start = ribbon.shape[1], 0
        frames = np.empty(((total + WIDTHS[-1]) // FRAME, self._decoder.outputs), np.float32)
        ribbon = np.pad(ribbon, ((0, 0), (CONTEXT, WIDTHS[-1])), constant_values=255)
        while start < total:
            width = WIDTHS[0] if total - start <= 3 * (WIDTHS[0] - 2 * CONTEXT) else WIDTHS[-1]
            found = self._network((HEIGHT, width))(line_input(ribbon[:, start : start + width]))
            end = start + width - 2 * CONTEXT
            frames[start // FRAME : end // FRAME] = found[CONTEXT // FRAME : -CONTEXT // FRAME]
            start = end
        return frames[: total // FRAME]


def _fit(line: Gray, stretch: float) -> tuple[Gray, float]:
    """A line at the network's height, between margins, and its horizontal scale."""
    width = max(2, round(stretch * line.shape[1] * INK_HEIGHT / len(line)))
    image = np.full((HEIGHT, -(-(width + GAP) // 8) * 8), 255, np.uint8)
    top, method = (HEIGHT - INK_HEIGHT) // 2, cv2.INTER_AREA if len(line) > 40 else cv2.INTER_LINEAR
    resized = cv2.resize(line, (width, INK_HEIGHT), interpolation=method)
    image[top : top + INK_HEIGHT, GAP // 2 : GAP // 2 + width] = resized
    return image, width / line.shape[1]
