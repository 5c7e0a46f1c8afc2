"""Finds input files, and writes the result folder of `parse` and `submit --wait`."""

import hashlib
import json
import os
import re
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath

from pagegate.connectors.store.folder import FolderStore, locked, write_whole
from pagegate.exports.markdown import to_markdown
from pagegate.processors.formats.media import BY_SUFFIX, has_pages, is_supported, named_type
from pagegate.schemas.base import BlobRef, PagegateError
from pagegate.schemas.document import Document, Status
from pagegate.schemas.events import DocumentArrived
from pagegate.schemas.options import Metadata, Reading
from pagegate.schemas.reasons import Reason

SUFFIXES = frozenset(BY_SUFFIX)
STATUSES: tuple[Status, ...] = ("accepted", "quarantined")
RESULT_FOLDERS = (*STATUSES, "excluded")
ID_BYTES = 64 << 10
"""A result's document ID is within this much of its start."""
LONGEST_STEM = 230
"""Bytes. File systems allow 255, and a suffix may follow."""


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


@dataclass
class Written:
    """A result that is on disk."""

    name: str
    path: Path
    status: Status
    pages: int
    reasons: list[Reason]
    withheld: int
    """The parts that wait for a person."""
    children: int = 0
    skipped_members: list[str] = field(default_factory=list)


@dataclass
class ResultFolder:
    root: Path
    furniture: bool = False
    _taken: dict[str, str] = field(default_factory=dict, init=False)

    @property
    def store(self) -> FolderStore:
        return FolderStore(self.root / "artifacts")

    def reserve(self, arrival: DocumentArrived) -> "ResultWriter":
        """Picks the stem for a document's result files.

        It gets a hash suffix if another document has the plain stem.
        """
        stem = PurePosixPath(arrival.name).stem.encode()[:LONGEST_STEM].decode(errors="ignore") or "document"
        owner = self._taken.get(stem.casefold()) or _owner(self.root, stem) or arrival.document_id
        if owner == arrival.document_id:
            self._taken[stem.casefold()] = owner
        else:
            stem = _own_stem(stem, arrival.document_id)
        return ResultWriter(self.root, stem, self.furniture)

    def documents(self) -> Iterator[tuple[Path, Document]]:
        for status in STATUSES:
            for path in sorted((self.root / status).glob("*.json")):
                yield path, Document.decode(path.read_bytes())


@dataclass
class ResultWriter:
    root: Path
    stem: str
    furniture: bool

    def __call__(self, document: Document) -> Written:
        """Writes a verdict, and removes the one that it replaces."""
        self.write(document.document_id, {document.status: (document.encode(), document)})
        path = self.path(document.status)
        waiting = sum(not part.reviewed for part in document.withheld)
        written = Written(document.source.name, path, document.status, len(document.pages), document.reasons, waiting)
        written.children, written.skipped_members = len(document.children), document.skipped_members
        return written

    def path(self, folder: str, suffix: str = "json") -> Path:
        return self.root / folder / f"{self.stem}.{suffix}"

    def write(self, document_id: str, shown: Mapping[str, tuple[bytes, Document] | None]) -> None:
        """Writes the document's JSON and Markdown to the named folders, and deletes them from the others.

        A folder that maps to None keeps its files. `stem` changes if another process has taken it for another document.
        """
        files = {
            (folder, suffix): data
            for folder, result in shown.items()
            if result
            for suffix, data in (("md", to_markdown(result[1], furniture=self.furniture).encode()), ("json", result[0]))
        }
        with locked(self.root / "artifacts" / ".lock"):
            if _owner(self.root, self.stem) not in (None, document_id):
                self.stem = _own_stem(self.stem, document_id)
            for (folder, suffix), data in files.items():
                write_whole(self.path(folder, suffix), data)
            for folder in set(RESULT_FOLDERS) - set(shown):
                for suffix in ("json", "md"):
                    self.path(folder, suffix).unlink(missing_ok=True)


def _own_stem(stem: str, document_id: str) -> str:
    return f"{stem}-{hashlib.sha256(document_id.encode()).hexdigest()[:8]}"


def _owner(root: Path, stem: str) -> str | None:
    """The ID of the document whose results have this stem."""
    for folder in RESULT_FOLDERS:
        with suppress(FileNotFoundError, NotADirectoryError), (root / folder / f"{stem}.json").open("rb") as file:
            found = re.search(rb'"document_id":\s*("(?:[^"\\]|\\.)*")', file.read(ID_BYTES))
            return json.loads(found[1]) if found else None
    return None
