"""Writes the result folder of `parse` and `submit --wait`."""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from pagegate.connectors.store.folder import FolderStore, locked, write_whole
from pagegate.exports.markdown import to_markdown
from pagegate.schemas.document import Document, Status
from pagegate.schemas.events import DocumentArrived
from pagegate.schemas.reasons import Reason

STATUSES: tuple[Status, ...] = ("accepted", "quarantined")
RESULT_FOLDERS = (*STATUSES, "excluded")
ID_BYTES = 64 << 10
"""A result's document ID is within this much of its start."""
LONGEST_STEM = 230
"""Bytes. File systems allow 255, and a suffix may follow."""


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
        self.write(document.document_id, {document.status: (document.json_pieces(), document)})
        path = self.path(document.status)
        waiting = sum(not part.reviewed for part in document.withheld)
        written = Written(document.source.name, path, document.status, len(document.pages), document.reasons, waiting)
        written.children, written.skipped_members = len(document.children), document.skipped_members
        return written

    def path(self, folder: str, suffix: str = "json") -> Path:
        return self.root / folder / f"{self.stem}.{suffix}"

    def write(self, document_id: str, shown: Mapping[str, tuple[Iterable[bytes], Document] | None]) -> None:
        """Writes the document's JSON and Markdown to the named folders, and deletes them from the others.

        A folder that maps to None keeps its files. `stem` changes if another process has taken it for another document.
        """
        files: dict[tuple[str, str], Iterable[bytes]] = {}
        for folder, result in shown.items():
            if result:
                files[folder, "md"] = [to_markdown(result[1], furniture=self.furniture).encode()]
                files[folder, "json"] = result[0]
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
    """Returns the ID of the document whose results have this stem."""
    for folder in RESULT_FOLDERS:
        with suppress(FileNotFoundError, NotADirectoryError), (root / folder / f"{stem}.json").open("rb") as file:
            found = re.search(rb'"document_id":\s*("(?:[^"\\]|\\.)*")', file.read(ID_BYTES))
            return json.loads(found[1]) if found else None
    return None
