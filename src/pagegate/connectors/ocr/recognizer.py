"""PP-OCR's recognizers, on any runtime.

A compiled network takes one input shape, so lines are laid end to end in a ribbon that is read window by window.
Little time goes on padding, and none on compiling for each new shape.
"""

import json
import re
from collections.abc import Callable, Sequence
from functools import cache, cached_property, lru_cache, partial
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from pagegate.connectors.models import MEASURED, RECOGNIZERS, PaddleModel, sha256
from pagegate.connectors.ocr.cache import cached
from pagegate.connectors.ocr.network import ALIKE, FRAME, REMEMBERED, LeanRuntime, Network, Runtime, Shape, line_input
from pagegate.processors.ocr.engine import LATIN, Effort, Glyph, Gray

OVERLAP = 5
"""Frames that two windows share, so that each character is seen whole in one of them."""
LEAN_HEIGHT, LEAN_WIDTH = 32, 384
FULL_HEIGHT, FULL_WIDTH = 48, 640
PIXELS_PER_STROKE = 9.2
"""The width that a quick reading leaves each upright stroke. Narrower, and doubled letters fall into one frame."""
LEAN_CLASSES = re.compile("[ -ſȘ-țΑ-ωϕϵ–-⁹₀-₉€₩₽℃℉™←-↔⇒∀-∞∫≈≠-≥⋅①-⑳■□▪▲▶▼◆○●★☐-☒✓✔]?")
"""The lean network keeps these classes, one in thirty. The published one has the rest, such as Chinese."""
RUNNER_UP = 0.2
"""A character with this much probability in a frame that reads as blank may have been lost."""


class _Frames(NamedTuple):
    """For each frame, the likeliest class, its probability, and that of the likeliest character that lost."""

    best: NDArray[np.intp]
    sure: NDArray[np.float32]
    runner_up: NDArray[np.float32]


class _Reader:
    def __init__(self, load: Callable[[Shape], Network], height: int, width: int, alphabet: list[str]):
        self.height, self.width, self.alphabet = height, width, alphabet
        self._network, self.read = cache(load), lru_cache(REMEMBERED)(self._read)
        classes = {text: index for index, text in enumerate(alphabet)}
        groups = [[classes[text] for text in group if text in classes] for group in ALIKE]
        self.alike = {index: group for group in groups for index in group}

    def _read(self, pixels: bytes) -> _Frames:
        window = np.frombuffer(pixels, np.uint8).reshape(self.height, -1)
        chances = self._network(window.shape)(line_input(window))
        best = chances.argmax(axis=1)
        sure, runner_up = chances[np.arange(len(best)), best], np.zeros(len(best), np.float32)
        for frame in np.flatnonzero(sure < 0.99).tolist():
            if group := self.alike.get(best[frame]):
                sure[frame] = chances[frame, group].sum()
            if sure[frame] <= 1 - RUNNER_UP:
                others = chances[frame].copy()
                others[[0, -1, *best[max(0, frame - 1) : frame + 2]]] = 0
                runner_up[frame] = others.max()
        return _Frames(best, sure, runner_up)


class PpocrRecognizer:
    name = "ppocr"
    locates_glyphs = True
    needs_headroom = False

    def __init__(self, model: PaddleModel, runtime: Runtime) -> None:
        self._model, self._runtime = model, runtime

    @property
    def revisions(self) -> dict[str, str]:
        return {self._model.name: self._model.sha256}

    def read(self, lines: Sequence[Gray], effort: Effort) -> list[list[Glyph]]:
        if not lines:
            return []
        return self._read((effort != "any_script" and self._lean) or self._full, lines, effort)

    def _read(self, reader: _Reader, lines: Sequence[Gray], effort: Effort) -> list[list[Glyph]]:
        fitted = [_fit(line, reader.height, effort) for line in lines]
        frames = _run(reader, np.hstack([image for image, _, _ in fitted]))
        readings, start = [], 0
        for image, margin, scale in fitted:
            end = start + image.shape[1] // FRAME
            glyphs = _decode(
                _Frames(frames.best[start:end], frames.sure[start:end], frames.runner_up[start:end]), reader
            )
            readings.append([Glyph(text, (x - margin) / scale, confidence) for text, x, confidence in glyphs])
            start = end
        return readings

    @cached_property
    def _alphabet(self) -> list[str]:
        def parse() -> bytes:
            import yaml

            config = yaml.load(self._model.config.read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))
            return json.dumps([str(entry) for entry in config["PostProcess"]["character_dict"]]).encode()

        return ["", *json.loads(bytes(cached(f"alphabet {sha256(self._model.config)}", parse))), " "]

    @cached_property
    def _full(self) -> _Reader:
        return _Reader(partial(self._runtime.load, self._model), FULL_HEIGHT, FULL_WIDTH, self._alphabet)

    @cached_property
    def _lean(self) -> _Reader | None:
        # Only the Latin model's lean form has been measured.
        if self._model.name != RECOGNIZERS[LATIN] or not isinstance(self._runtime, LeanRuntime):
            return None
        classes = [index for index, text in enumerate(self._alphabet) if LEAN_CLASSES.fullmatch(text)]
        load = partial(self._runtime.load_lean, self._model, classes)
        lean = _Reader(load, LEAN_HEIGHT, LEAN_WIDTH, [self._alphabet[index] for index in classes])
        return lean if self._model.sha256 == MEASURED[self._model.name] or self._works(lean) else None

    def _works(self, lean: _Reader) -> bool:
        """The lean form is made by rewriting one known graph. Another export of the model may not take the rewrite."""
        from pagegate.connectors.ocr.known_line import reads_known_line

        try:
            return reads_known_line(lambda lines: self._read(lean, lines, "quick"))
        except Exception:  # whatever the rewrite runs into; a damaged file is named when it is loaded as it is
            return False


def _fit(line: Gray, height: int, effort: Effort) -> tuple[Gray, int, float]:
    """A line at the network's height, between margins; the left margin; and the horizontal scale."""
    above = {"quick": height // 16, "wide": height // 10}.get(effort, height // 8)
    if effort == "thorough" and height == LEAN_HEIGHT:
        above = 1
    tall = height - 2 * above
    width = line.shape[1] * tall / line.shape[0]
    if effort in ("quick", "wide"):
        ink = line[:: max(1, line.shape[0] // 12)] < 150
        strokes = int((ink[:, 1:] > ink[:, :-1]).sum(axis=1).max(initial=0)) + 1
        narrowest = 0.7 if height == LEAN_HEIGHT else 1.0  # narrowing has been measured on the lean network alone
        needed = min(max(strokes * PIXELS_PER_STROKE, narrowest * width), 1.4 * width)
        width = needed if effort == "quick" else max(1.25 * needed, 1.1 * width)
    elif height == LEAN_HEIGHT:
        width *= 1.3
    size = max(2, round(width)), tall
    resized = cv2.resize(line, size, interpolation=cv2.INTER_AREA if tall < 0.7 * line.shape[0] else cv2.INTER_LINEAR)
    margin = FRAME if effort in ("quick", "wide") else height // 2
    image = np.full((height, -(-(size[0] + 2 * margin) // FRAME) * FRAME), 255, np.uint8)
    image[above : above + tall, margin : margin + size[0]] = resized
    return image, margin, size[0] / line.shape[1]


def _run(reader: _Reader, ribbon: Gray) -> _Frames:
    total, start = ribbon.shape[1] // FRAME, 0
    span = reader.width // FRAME
    ribbon = np.pad(ribbon, ((0, 0), (0, reader.width)), constant_values=255)
    frames = _Frames(np.zeros(total + span, np.intp), *np.zeros((2, total + span), np.float32))
    while not start or start < total - OVERLAP:
        found = reader.read(ribbon[:, start * FRAME : (start + span) * FRAME].tobytes())
        seam = _seam(frames.best[start : start + OVERLAP], found.best) if start else 0
        kept = slice(start + seam, start + span)
        frames.best[kept], frames.sure[kept], frames.runner_up[kept] = (
            found.best[seam:],
            found.sure[seam:],
            found.runner_up[seam:],
        )
        start += span - OVERLAP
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
    for frame, (best, sure, runner_up) in enumerate(zip(*(column.tolist() for column in frames), strict=True)):
        if best and previous not in reader.alike.get(best, (best,)):
            glyphs.append(Glyph(reader.alphabet[best], (frame + 0.5) * FRAME, sure))
        elif best:
            glyphs[-1] = Glyph(glyphs[-1].text, glyphs[-1].x + FRAME / 2, max(glyphs[-1].confidence, sure))
        elif runner_up > RUNNER_UP and glyphs:
            glyphs[-1] = glyphs[-1]._replace(confidence=min(glyphs[-1].confidence, 1 - runner_up))
        previous = best
    return glyphs
