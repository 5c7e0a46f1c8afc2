"""The OCR models: where they are on this machine, and how they get there."""

import hashlib
import logging
import os
import re
import shutil
import subprocess
import time
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from pagegate.connectors import conda
from pagegate.schemas.base import PagegateError
from pagegate.schemas.languages import OTHER_LANGUAGES
from pagegate.settings import Settings

log = logging.getLogger(__name__)

DETECTOR = "PP-OCRv6_small_det"
RECOGNIZERS = {"en": "PP-OCRv6_small_rec", "ko": "korean_PP-OCRv5_mobile_rec", "ru": "eslav_PP-OCRv5_mobile_rec"}
ALL = (DETECTOR, *RECOGNIZERS.values())
TESSERACT = "tesseract=5"
_FILES = ("inference.onnx", "inference.yml")
HUB_RETRY_SECONDS = 24 * 3600
"""A hub that cannot be reached may take long to say so, which a user should not wait for on every run."""


class ModelNeededError(PagegateError):
    """A page needs a model that is not at hand. Its arguments are the language and the engine asked for, if any."""


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@dataclass(frozen=True)
class PaddleModel:
    """A copy of one of PaddlePaddle's repositories."""

    name: str
    folder: Path

    @property
    def weights(self) -> Path:
        return self.folder / _FILES[0]

    @property
    def config(self) -> Path:
        return self.folder / _FILES[1]

    @cached_property
    def sha256(self) -> str:
        return sha256(self.weights)


class ModelFolder:
    """The folder that PAGEGATE_MODELS names, or else the one in the user's cache."""

    def __init__(self, path: Path) -> None:
        self.path = path

    @staticmethod
    def of(settings: Settings, *, create: bool = False) -> "ModelFolder":
        if settings.models and not create and not settings.models.is_dir():
            raise PagegateError(f"PAGEGATE_MODELS is {settings.models}, which is no folder. Run: pagegate models pull")
        return ModelFolder(settings.models or conda.cache_folder() / "models")

    def find(self, name: str) -> PaddleModel | None:
        model = PaddleModel(name, self.path / f"{name}_onnx")
        return model if model.weights.is_file() and model.config.is_file() else None

    def pull(self, name: str) -> bool:
        """Downloads a model from its makers' repository. False if the hub does not give it."""
        os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
        from huggingface_hub import hf_hub_download

        try:
            for file in _FILES:
                hf_hub_download(f"PaddlePaddle/{name}_onnx", file, local_dir=self.path / f"{name}_onnx")
        except PermissionError:
            raise
        except OSError as error:  # the hub's refusals and network faults are all of this kind
            log.debug("%s was not downloaded: %s", name, error)
            return False
        return True


def find_tesseract(language: str) -> tuple[Path, Path] | None:
    """A program and its data for the language: the copy that pagegate installed, or else the one on PATH."""
    prefix = conda.installed(TESSERACT)
    if not (program := prefix / "bin" / "tesseract" if prefix else shutil.which("tesseract")):
        return None
    folder = prefix / "share" / "tessdata" if prefix else _tesseract_data(str(program))
    data = folder and folder / f"{OTHER_LANGUAGES.get(language, 'eng')}.traineddata"
    return (Path(program), data) if data and data.is_file() else None


@cache
def _tesseract_data(program: str) -> Path | None:
    listing = subprocess.run([program, "--list-langs"], capture_output=True, text=True, check=False).stdout
    return Path(match[1]) if (match := re.search(r'"(.+)"', listing)) else None


def provide(
    settings: Settings, languages: Iterable[str], engine: str | None = None, *, insist: bool = False
) -> list[str]:
    """Fetches an engine for each language, and returns the languages that are still without one.

    Unless `insist`, a folder that PAGEGATE_MODELS names is left as it is, and a hub that failed today is not tried.
    """
    folder, hub = ModelFolder.of(settings, create=insist), (engine or settings.ocr_engine) != "tesseract"
    wanted = list(dict.fromkeys(code if code in OTHER_LANGUAGES else "en" for code in languages))
    published = [code for code in wanted if hub and code in RECOGNIZERS]
    if published and (insist or not settings.models):
        names = [DETECTOR, *(RECOGNIZERS[code] for code in published)]
        if not _pull_all(folder, [name for name in names if not folder.find(name)], insist):
            _notice("PP-OCR's models could not be fetched from huggingface.co, so Tesseract reads in their place.")
    left = [code for code in wanted if code not in published or not folder.find(RECOGNIZERS[code])]
    if not all(map(find_tesseract, left)):
        _notice("Installing Tesseract and its languages from conda-forge (once, about 250 MB).")
        try:
            conda.install(TESSERACT)
        except PagegateError as error:
            _notice(str(error).splitlines()[0])
    return [code for code in left if not find_tesseract(code)]


def _pull_all(folder: ModelFolder, names: list[str], insist: bool) -> bool:
    failed = conda.cache_folder() / "hub-unreachable"
    if names and not insist and failed.exists() and time.time() - failed.stat().st_mtime < HUB_RETRY_SECONDS:
        return False
    if all(map(folder.pull, names)):
        return True
    failed.parent.mkdir(parents=True, exist_ok=True)
    failed.touch()
    return False


@cache
def _notice(message: str) -> None:
    log.warning("%s", message)
