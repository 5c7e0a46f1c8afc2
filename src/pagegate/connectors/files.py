"""Finds input files, and builds their arrivals."""

import hashlib
import os
import uuid
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from pagegate.connectors.result_folder import RESULT_FOLDERS
from pagegate.processors.formats.media import BY_SUFFIX, has_pages, is_supported, named_type
from pagegate.schemas.base import BlobRef, PagegateError
from pagegate.schemas.events import DocumentArrived
from pagegate.schemas.options import Metadata, Reading

SUFFIXES = frozenset(BY_SUFFIX)


@dataclass
class Inputs:
    files: list[Path]
    skipped: list[str]
    """Files in the folders of types that are not read."""


def find_inputs(paths: Iterable[Path], out: Path | None = None) -> Inputs:
    """Lists each input once. A named file is taken whatever its suffix, and the results in `out` are skipped."""
    found: dict[Path, Path] = {}
    skipped = []
    for path in paths:
        if path.is_dir():
            results = {(out / name).resolve() for name in (*RESULT_FOLDERS, "artifacts")} if out else set()
            for file in sorted(_walk(path, results), key=lambda file: not has_pages(named_type(file.name))):
                if is_supported(file.name) and file.is_file():
                    found.setdefault(file.resolve(), file)
                else:
                    skipped.append(os.fsencode(file.relative_to(path)).decode(errors="replace"))
        else:
            found.setdefault(path.resolve(), regular_file(path))
    return Inputs(list(found.values()), skipped)


def regular_file(path: Path) -> Path:
    if not path.is_file():
        raise PagegateError(f"{path} {'is not a regular file' if path.exists() else 'does not exist'}.")
    return path


def _walk(folder: Path, visited: set[Path]) -> Iterator[Path]:
    visited.add(folder.resolve())  # A link may lead back to a folder that has been seen.
    for entry in sorted(folder.iterdir()):
        if not entry.is_dir():
            yield entry
        elif entry.resolve() not in visited:
            yield from _walk(entry, visited)


def document_id(path: Path) -> str:
    """Derives the ID from the file's resolved path, so saving over a file makes a new version of one document."""
    return hashlib.sha256(os.fsencode(path.resolve())).hexdigest()[:32]


def name_of(path: Path) -> str:
    return os.fsencode(path.name).decode(errors="replace")


def announce(path: Path, blob: BlobRef, metadata: Metadata, readings: list[Reading]) -> DocumentArrived:
    return DocumentArrived(
        arrival_id=uuid.uuid4().hex,
        document_id=document_id(path),
        name=name_of(path),
        blob=blob,
        arrived_at=datetime.now(UTC),
        metadata=metadata,
        readings=readings,
        path=os.fsencode(path.resolve()).decode(errors="replace"),
    )
