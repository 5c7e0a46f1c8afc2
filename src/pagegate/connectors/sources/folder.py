"""A watched folder. It is polled, because network shares send no notice of changes."""

import errno
import logging
import os
import threading
import time
from collections.abc import Generator, Iterator, Mapping
from pathlib import Path

from pagegate.connectors import files
from pagegate.connectors.sources import Found
from pagegate.processors.formats.media import CONVERTED, PLAIN, SIGNATURES, TIFF, is_supported, named_type
from pagegate.processors.tiff import is_cut_tiff
from pagegate.schemas.base import PagegateError

log = logging.getLogger(__name__)

ENDINGS = {b"%PDF": b"%%EOF", b"\x89PNG": b"IEND\xaeB`\x82", b"\xff\xd8\xff": b"\xff\xd9", b"PK": b"PK\x05\x06"}
"""Maps each format's signature to the marker that ends a complete file."""
TAIL_BYTES = 1024
STALLED = 60
"""A file without its end marker must be unchanged for this many settle periods. Then it is submitted as it is."""
LARGEST_BYTES = 2 << 30
"""A file is uploaded from memory and in one piece, so a larger one would stop the files behind it."""
SCAN_SHARE = 0.1
"""The most of its time that the watcher spends listing a large folder."""


class FolderSource:
    def __init__(self, folder: Path, settle_seconds: float) -> None:
        if not folder.is_dir():
            raise PagegateError(f"{folder} is not a folder.")
        self._folder, self._settle = folder.resolve(), settle_seconds
        self.address = str(self._folder)
        self._resting: dict[tuple[Path, str], float] = {}
        """Since when each file has had its tag, by our own clock: a copy may keep an old modification time."""
        self._warned: set[tuple[str, int | None]] = set()
        self._scan_seconds = 0.0

    def changes(self, announced: Mapping[str, str]) -> Generator[Found, None, None]:
        began = time.monotonic()
        new = [(path, tag) for path, tag in self._listing() if announced.get(files.document_id(path)) != tag]
        now = time.monotonic()
        self._scan_seconds = now - began
        self._resting = {file: self._resting.get(file, now) for file in new}
        for (path, tag), since in self._resting.items():
            try:
                if path.stat().st_size > LARGEST_BYTES:
                    raise OSError(errno.EFBIG, f"it has more than {LARGEST_BYTES >> 30} GB", str(path))
                if now - since >= self._settle and (now - since >= STALLED * self._settle or _looks_whole(path)):
                    data = path.read_bytes()
                    if _tag(path) == tag:
                        yield Found(files.document_id(path), files.name_of(path), tag, data)
            except OSError as error:
                self._warn_once(error)

    def wait(self, stop: threading.Event) -> None:
        stop.wait(max(min(self._settle / 2, 1), self._scan_seconds / SCAN_SHARE))

    def _listing(self) -> Iterator[tuple[Path, str]]:
        """Yields each supported file with its tag.

        It skips hidden names, which copying tools use for partial files, and symbolic links, which could lead to a file
        that their maker may not read.
        """
        for parent, folders, names in os.walk(self._folder, onerror=self._warn_once):
            folders[:] = [name for name in folders if not name.startswith(".")]
            for path in (Path(parent, name) for name in sorted(names) if not name.startswith(".")):
                try:
                    if is_supported(path.name) and not path.is_symlink() and path.is_file():
                        yield path, _tag(path)
                except OSError as error:
                    self._warn_once(error)

    def _warn_once(self, error: OSError) -> None:
        if (failure := (error.filename, error.errno)) not in self._warned:
            self._warned.add(failure)
            log.warning("%s cannot be read, and will be tried again: %s", error.filename, error.strerror)


def _tag(path: Path) -> str:
    status = path.stat()
    return f"{status.st_size}:{status.st_mtime_ns}"


def _looks_whole(path: Path) -> bool:
    with path.open("rb") as file:
        head = file.read(8)
        file.seek(max(file.seek(0, os.SEEK_END) - TAIL_BYTES, 0))
        tail = file.read()
    if head.startswith(tuple(start for start, kind in SIGNATURES.items() if kind == TIFF)):
        return not is_cut_tiff(path.read_bytes())
    for start, ending in ENDINGS.items():
        if head.startswith(start):
            return ending in tail
    return bool(head.strip(b"\0")) and named_type(path.name) in (*PLAIN, *CONVERTED)  # These have no end to look for.
