"""The OCR engines at hand, each loaded when a page first needs it."""

from functools import cached_property
from typing import TYPE_CHECKING

from pagegate.connectors import models
from pagegate.connectors.models import ModelFolder, ModelNeededError, PaddleModel
from pagegate.processors.ocr.engine import BUILTIN_LANGUAGES, LATIN, Detector, FirstRecognizer, Recognizer
from pagegate.settings import Settings

if TYPE_CHECKING:
    from pagegate.connectors.ocr.network import Runtime
    from pagegate.connectors.ocr.tesseract import Tesseract


class InstalledEngines:
    """The built-in model, and for each language a larger engine: PP-OCR where its model is there, or else Tesseract.

    Nothing is downloaded here. With `ask`, the first want of a model raises `ModelNeededError`, so that the caller can
    fetch it and try again.
    """

    def __init__(self, settings: Settings, *, ask: bool = False) -> None:
        self._settings, self._ask = settings, ask
        self._asked: set[tuple[str, str | None]] = set()
        self._recognizers: dict[tuple[str, str | None], Recognizer] = {}
        self._detector: Detector | None = None

    def recognizer(self, language: str, preferred: str | None) -> Recognizer | None:
        key = language, preferred or self._settings.ocr_engine
        if key not in self._recognizers:
            model = None if key[1] == "tesseract" else self._folder.find(models.RECOGNIZERS.get(language, ""))
            found = self._paddle(model, key[1]) if model else self._tesseract(language)
            better_to_be_had = not model and key[1] != "tesseract" and not self._settings.models
            if self._ask and key not in self._asked and (not found or better_to_be_had):
                self._asked.add(key)
                raise ModelNeededError(*key)
            if not found and language not in BUILTIN_LANGUAGES:
                return None
            self._recognizers[key] = found or self.builtin
        return self._recognizers[key]

    def is_named(self, preferred: str | None) -> bool:
        return bool(preferred or self._settings.ocr_engine)

    def detector(self, preferred: str | None) -> Detector | None:
        if (preferred or self._settings.ocr_engine) == "tesseract":
            return self._tesseract(LATIN)
        if not self._detector and (model := self._folder.find(models.DETECTOR)):
            from pagegate.connectors.ocr.detector import PpocrDetector

            self._detector = PpocrDetector(model, self._runtime)
        return self._detector or self._tesseract(LATIN)

    @cached_property
    def builtin(self) -> FirstRecognizer:
        from pagegate.connectors.ocr.builtin import BuiltinRecognizer

        return BuiltinRecognizer(self._runtime)

    @cached_property
    def _folder(self) -> ModelFolder:
        return ModelFolder.of(self._settings)

    @cached_property
    def _runtime(self) -> "Runtime":
        return runtime_named(self._settings.ocr_runtime)

    def _paddle(self, model: PaddleModel, engine: str | None) -> Recognizer:
        if engine == "paddleocr":
            from pagegate.connectors.ocr.paddle import PaddleRecognizer

            return PaddleRecognizer(model)
        from pagegate.connectors.ocr.recognizer import PpocrRecognizer

        return PpocrRecognizer(model, self._runtime)

    def _tesseract(self, language: str) -> "Tesseract | None":
        from pagegate.connectors.ocr.tesseract import Tesseract

        return Tesseract(*found) if (found := models.find_tesseract(language, self._settings.models)) else None


def runtime_named(name: str) -> "Runtime":
    if name == "openvino":
        from pagegate.connectors.ocr.run_openvino import OpenVino

        return OpenVino()
    from pagegate.connectors.ocr.run_onnx import OnnxRuntime

    return OnnxRuntime(cuda=name == "cuda")
