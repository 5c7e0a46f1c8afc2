"""PP-OCR's recognizers through their makers' own package, which the `paddleocr` extra installs."""

import os
from collections.abc import Sequence

import cv2
import numpy as np

from pagegate.connectors.models import PaddleModel
from pagegate.connectors.ocr.network import FRAME
from pagegate.processors.ocr.engine import Effort, Glyph, Gray
from pagegate.schemas.base import PagegateError

HEIGHT = 48
_MARGINS: dict[Effort, tuple[int, float]] = {
    "quick": (6, 0.9),
    "wide": (8, 1.2),
    "thorough": (4, 1.0),
    "any_script": (4, 1.0),
}
"""For each effort: the pixels left free above and below a line, and its stretch."""


class PaddleRecognizer:
    name = "paddleocr"
    locates_glyphs = True
    needs_headroom = False

    def __init__(self, model: PaddleModel) -> None:
        os.environ["PADDLE_PDX_DISABLE_MODEL_SOURCE_CHECK"] = "True"  # or it contacts four model hubs as it loads
        try:
            from paddleocr import TextRecognition
        except ModuleNotFoundError:
            raise PagegateError(
                "The paddleocr engine is not installed. In pagegate's folder, run: pip install '.[paddleocr]'"
            ) from None
        self._model = model
        self._predictor = TextRecognition(
            model_name=model.name, model_dir=str(model.folder), engine="onnxruntime", device="cpu", cpu_threads=1
        ).paddlex_predictor

    @property
    def revisions(self) -> dict[str, str]:
        return {self._model.name: self._model.sha256}

    def read(self, lines: Sequence[Gray], effort: Effort) -> list[list[Glyph]]:
        return [self._read(line, *_MARGINS[effort]) for line in lines]

    def _read(self, line: Gray, margin: int, stretch: float) -> list[Glyph]:
        scale = stretch * (HEIGHT - 2 * margin) / line.shape[0]
        resized = cv2.resize(line, (max(2, round(line.shape[1] * scale)), HEIGHT - 2 * margin))
        image = np.pad(resized, ((margin, margin), (HEIGHT // 4, HEIGHT // 4)), constant_values=255)
        (result,) = self._predictor(cv2.cvtColor(image, cv2.COLOR_GRAY2BGR), return_word_box=True)
        text, (_, _, places, _) = result["rec_text"]
        letters = (place for word in places for place in word)
        xs = [((place + 0.5) * FRAME - HEIGHT // 4) / scale for place in letters]
        return [Glyph(letter, x, float(result["rec_score"])) for letter, x in zip(text, xs, strict=True)]
