"""Converts the arguments that parsing and submitting share."""

import hashlib
import io
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import BinaryIO

from pagegate.connectors.files import regular_file
from pagegate.schemas.base import PagegateError
from pagegate.schemas.options import OcrMode, Reading

StrPath = str | os.PathLike[str]


def existing_file(source: StrPath) -> Path:
    return regular_file(Path(source))


def save(source: bytes | BinaryIO, path: Path) -> str:
    """Writes bytes, or all of a file object, to `path`. Returns a document ID that follows from the content."""
    if isinstance(source, io.TextIOBase):
        raise PagegateError('The file is open as text. Open it with mode "rb".')
    digest = hashlib.sha256()
    if not isinstance(source, bytes) and getattr(source, "seekable", bool)():
        source.seek(0)  # An upload that a framework has just written or sniffed is not at its start.
    with path.open("wb") as file:
        for block in [source] if isinstance(source, bytes) else iter(lambda: source.read(1 << 20), b""):
            digest.update(block)
            file.write(block)
    return digest.hexdigest()[:32]


def name_of(source: object) -> str | None:
    """Returns the name of a file object, if it has one."""
    name = getattr(source, "filename", None) or getattr(source, "name", None)
    return Path(name).name if isinstance(name, str | Path) else None


def paths_of(sources: StrPath | Iterable[StrPath]) -> list[Path]:
    return [Path(sources)] if isinstance(sources, str | os.PathLike) else [Path(source) for source in sources]


def readings(ocr: OcrMode | None, languages: str | Sequence[str] | None, pages: str | None) -> list[Reading]:
    listed = languages.split(",") if isinstance(languages, str) else languages or ()
    codes = [code.strip() for code in listed if code.strip()]
    return [Reading(ocr=ocr, languages=codes or None, page_range=pages)] if ocr or codes or pages else []
