"""The arguments that parsing and submitting share."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from pagegate.connectors.files import regular_file
from pagegate.schemas.options import OcrMode, Reading

StrPath = str | os.PathLike[str]


def one_file(source: StrPath) -> Path:
    return regular_file(Path(source))


def paths_of(sources: StrPath | Iterable[StrPath]) -> list[Path]:
    return [Path(sources)] if isinstance(sources, str | os.PathLike) else [Path(source) for source in sources]


def readings(ocr: OcrMode | None, languages: str | Sequence[str] | None) -> list[Reading]:
    listed = languages.split(",") if isinstance(languages, str) else languages or ()
    codes = [code.strip() for code in listed if code.strip()]
    return [Reading(ocr=ocr, languages=codes or None)] if ocr or codes else []
