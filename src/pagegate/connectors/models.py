"""The OCR models: where they are on this machine, and how they get there."""

import hashlib
import logging
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from pagegate.connectors import conda
from pagegate.connectors.store.folder import write_whole
from pagegate.schemas.base import PagegateError
from pagegate.schemas.languages import OTHER_LANGUAGES
from pagegate.settings import Settings

log = logging.getLogger(__name__)

DETECTOR = "PP-OCRv6_small_det"
RECOGNIZERS = {"en": "PP-OCRv6_small_rec", "ko": "korean_PP-OCRv5_mobile_rec", "ru": "eslav_PP-OCRv5_mobile_rec"}
ALL = (DETECTOR, *RECOGNIZERS.values())
PUBLISHED = {
    DETECTOR: (
        "28fe5895c24fd108c19eb3e8479f4ab385fbfc62",
        "d73e0058b7a8086bbd57f3d10b8bcd4ff95363f67e06e2762b5e814fe9c9410e",
    ),
    RECOGNIZERS["en"]: (
        "b8f84f0b80c529de40b4fbb3544b84fa7233a513",
        "5435fd747c9e0efe15a96d0b378d5bd157e9492ed8fd80edf08f30d02fa24634",
    ),
    RECOGNIZERS["ko"]: (
        "5c6f574b8e2230adf4287b33e736d71b9fabd28e",
        "92f0b7785e64fc9090106a241cf4c1eb97472824558272751b88a2a4476d3a08",
    ),
    RECOGNIZERS["ru"]: (
        "9a32171fc5718746875e1a261818884517975013",
        "b3018ef2b09a0250b6e0c8e871c927098363e5fd4df890cc68e8358eb0aaf1bd",
    ),
}
"""The revision of each model's repository that is fetched, and the SHA-256 of its weights."""
MEASURED = {
    DETECTOR: "090f04abcd9d9a7498bc4ebf677e4cb9bdce1fe4197ddb7e529f1ef44e1ff94f",
    RECOGNIZERS["en"]: "6f327246b50388f3c176ae304bd95767ea6dc0c9ae92153ef8cbe210b3c14884",
}
"""The SHA-256 of the exports that the tests and benchmarks run (scripts/test-models). A mirror may serve these too."""
TESSERACT = "tesseract=5"
TESSDATA = "tessdata"
"""Within a folder of models, Tesseract's data for the languages that `models pull` was asked for."""
TRIAL_SECONDS = 600
_FILES = ("inference.onnx", "inference.yml")
HUB_RETRY_SECONDS = 24 * 3600
"""A hub that cannot be reached may take long to say so, which a user should not wait for on every run."""


class ModelNeededError(PagegateError):
    """A page needs a model that is not at hand. Its arguments are the language and the engine asked for, if any."""


class NotFetchedError(PagegateError):
    """The hub did not give a model, or gave one that cannot be trusted."""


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

    def pull(self, name: str, runtime: str) -> None:
        """Downloads a model from its makers' repository. It enters the folder only once it is verified and has run."""
        self.path.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self.path, prefix=".download-") as scratch:
            fetched, kept = PaddleModel(name, Path(scratch)), PaddleModel(name, self.path / f"{name}_onnx")
            _download(fetched)
            _smoke_test(fetched, runtime)
            kept.folder.mkdir(exist_ok=True)
            fetched.config.replace(kept.config)
            fetched.weights.replace(kept.weights)


def _download(model: PaddleModel) -> None:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import hf_hub_download

    revision, digest = PUBLISHED[model.name]
    try:
        for file in _FILES:
            hf_hub_download(f"PaddlePaddle/{model.name}_onnx", file, revision=revision, local_dir=model.folder)
    except Exception as error:  # The client passes on the errors of its HTTP and Xet libraries, which share no base.
        cause = error.__cause__ or error
        said = str(cause).strip().partition("\n")[0][:200]
        raise NotFetchedError(f"{model.name} could not be fetched ({type(cause).__name__}: {said})") from error
    if model.sha256 not in (digest, MEASURED.get(model.name)):
        raise NotFetchedError(f"{model.name} came with the SHA-256 {model.sha256}, where {digest} was expected")


def _smoke_test(model: PaddleModel, runtime: str) -> None:
    """Test-runs a model in a subprocess, since it may crash. It uses the CPU, since this machine may have no GPU."""
    runtime = "onnxruntime" if runtime == "cuda" else runtime
    command = [sys.executable, "-P", "-m", "pagegate.connectors.ocr.trial", runtime, model.name, str(model.folder)]
    try:
        subprocess.run(command, capture_output=True, text=True, timeout=TRIAL_SECONDS, check=True)
    except subprocess.SubprocessError as error:
        said = str(getattr(error, "stderr", None) or "It crashed or hung").strip().splitlines()[-1][:200]
        raise NotFetchedError(f"{model.name} failed its trial on {runtime} ({said.rstrip('.')})") from error


def find_tesseract(language: str, models: Path | None = None) -> tuple[Path, Path] | None:
    """Returns the Tesseract program and the language's data file, or None.

    The copy that pagegate installed comes first.
    """
    prefix = conda.installed(TESSERACT)
    if not (program := prefix / "bin" / "tesseract" if prefix else shutil.which("tesseract")):
        return None
    own = prefix / "share" / "tessdata" if prefix else _tesseract_data(str(program))
    for folder in filter(None, (own, models and models / TESSDATA)):
        if (data := folder / f"{OTHER_LANGUAGES.get(language, 'eng')}.traineddata").is_file():
            return Path(program), data
    return None


@cache
def _tesseract_data(program: str) -> Path | None:
    listing = subprocess.run([program, "--list-langs"], capture_output=True, text=True, check=False).stdout
    return Path(match[1]) if (match := re.search(r'"(.+)"', listing)) else None


def provide(
    settings: Settings, languages: Iterable[str], engine: str | None = None, *, strict: bool = False
) -> list[str]:
    """Fetches an engine for each language, and returns the languages that are still without one.

    Unless `strict`, a folder that PAGEGATE_MODELS names is left as it is, and a hub that failed today is not tried.
    With it, raises `NotFetchedError` if Tesseract has to read in place of a PP-OCR model.
    """
    folder, hub = ModelFolder.of(settings, create=strict), (engine or settings.ocr_engine) != "tesseract"
    wanted = list(dict.fromkeys(code if code in OTHER_LANGUAGES else "en" for code in languages))
    published, failure = [code for code in wanted if hub and code in RECOGNIZERS], None
    if published and (strict or not settings.models):
        names = [DETECTOR, *(RECOGNIZERS[code] for code in published)]
        failure = _pull_all(folder, [name for name in names if not folder.find(name)], settings.ocr_runtime, strict)
        if failure and not strict:
            _notice("Tesseract checks codes and numbers in place of PP-OCR", failure)
    left = [code for code in wanted if code not in published or not folder.find(RECOGNIZERS[code])]
    lacking = _provide_tesseract(left, settings.models, keep_data=strict)
    if failure and strict:
        raise NotFetchedError(
            f"{failure}. Allow huggingface.co, or name a mirror in HF_ENDPOINT. "
            "To do without PP-OCR, set PAGEGATE_OCR_ENGINE=tesseract."
        )
    return lacking


def _pull_all(folder: ModelFolder, names: list[str], runtime: str, strict: bool) -> str | None:
    """Downloads the models. Returns why that failed, or None."""
    failed = conda.cache_folder() / "hub-unreachable"
    if names and not strict and failed.exists() and time.time() - failed.stat().st_mtime < HUB_RETRY_SECONDS:
        return "its models could not be fetched earlier today, and `pagegate models pull` tries again"
    try:
        for name in names:
            folder.pull(name, runtime)
    except NotFetchedError as error:
        failed.parent.mkdir(parents=True, exist_ok=True)
        failed.touch()
        return str(error)
    return None


def _provide_tesseract(languages: list[str], models: Path | None, keep_data: bool) -> list[str]:
    """Installs Tesseract if needed, and returns the languages that it lacks.

    `keep_data` copies its data into `models`.
    """
    if not all(find_tesseract(code, models) for code in languages):
        _notice("Installing Tesseract and its languages from conda-forge (once, about 250 MB).")
        try:
            conda.install(TESSERACT)
        except PagegateError as error:
            _notice(str(error).splitlines()[0])
    found = {code: find_tesseract(code, models) for code in languages}
    for _, data in filter(None, found.values()):
        if keep_data and models and not (copy := models / TESSDATA / data.name).exists():
            write_whole(copy, data.read_bytes())
    return [code for code in languages if not found[code]]


_noticed: set[str] = set()


def _notice(message: str, cause: str | None = None) -> None:
    """Logs each message once in a process, with the first cause that is given for it."""
    if message not in _noticed:
        _noticed.add(message)
        log.warning("%s", f"{message}: {cause}." if cause else message)
