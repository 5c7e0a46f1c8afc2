"""The store of the local runtime: a folder."""

import fcntl
import hashlib
import math
import os
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from pagegate.connectors.store import describe, verified
from pagegate.processors.contract import BlobMissingError, BlobTooLargeError
from pagegate.schemas.base import BlobRef, PagegateError

LOCAL_FILE = "file:"
"""As a bucket, it marks a key as the path of an input file. No S3 bucket can have this name."""
PIECE_BYTES = 256 << 10


@dataclass
class FolderStore:
    root: Path

    def _path(self, ref: BlobRef) -> Path:
        if ref.bucket == LOCAL_FILE:
            return Path(os.fsdecode(bytes.fromhex(ref.key)))
        if Path(ref.key).is_absolute() or ".." in Path(ref.key).parts:
            raise BlobMissingError(f"{ref.key} lies outside the store")
        return self.root / ref.key

    def get(self, ref: BlobRef, limit: float = math.inf) -> bytes:
        try:
            if (size := self._path(ref).stat().st_size) > limit:
                raise BlobTooLargeError(size)
            return verified(ref, self._path(ref).read_bytes())
        except OSError as error:
            raise BlobMissingError(f"The file cannot be read ({error.strerror})") from error

    def put(self, key: str, data: bytes) -> BlobRef:
        write_whole(self.root / key, data)
        return describe(key, data)

    def put_pieces(self, pieces: Iterable[bytes], key_for: Callable[[str], str]) -> BlobRef:
        """Stores an object that need not fit in memory, under the key that `key_for` gives for its SHA-256."""
        with _draft_of(self.root / key_for("")) as draft:
            with draft.open("w+b") as file:
                file.writelines(pieces)
                size, _ = file.tell(), file.seek(0)
                sha256 = hashlib.file_digest(file, "sha256").hexdigest()
            draft.replace(self.root / (key := key_for(sha256)))
        return BlobRef(key=key, sha256=sha256, size=size)

    def get_pieces(self, ref: BlobRef) -> Iterator[bytes]:
        """Yields an object a little at a time. Unlike `get`, it does not check the hash."""
        with self._path(ref).open("rb") as file:
            while piece := file.read(PIECE_BYTES):
                yield piece


def local_file(path: Path) -> BlobRef:
    """Returns a reference to an input file. Its path is in hex, since a file's name need not be valid text."""
    return BlobRef(bucket=LOCAL_FILE, key=os.fsencode(path.absolute()).hex())


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Holds a lock file against other threads and processes. The holder's death releases it."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        file = path.open("ab")
    except OSError as error:
        raise PagegateError(f"Cannot write {path}: {error.strerror}.") from error
    with file:
        fcntl.flock(file, fcntl.LOCK_EX)
        try:
            yield
        finally:
            fcntl.flock(file, fcntl.LOCK_UN)  # A fork that was made meanwhile has the file open too.


def lock_or_fail(path: Path, message: str) -> BinaryIO:
    """Takes a lock file without waiting, and holds it until the returned file is closed."""
    file = path.open("ab")
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        file.close()
        raise PagegateError(message) from None
    return file


def write_whole(path: Path, data: bytes | Iterable[bytes]) -> None:
    """Writes a file atomically: a reader sees the old file or the new one, never a part."""
    with _draft_of(path) as draft:
        with draft.open("wb") as file:
            file.writelines([data] if isinstance(data, bytes) else data)
        draft.replace(path)


@contextmanager
def _draft_of(path: Path) -> Iterator[Path]:
    """Gives a temporary name in the file's folder, which is deleted if the writing fails."""
    draft = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield draft
    except OSError as error:  # A full disk is no document's fault.
        with suppress(OSError):
            draft.unlink()
        raise PagegateError(f"Cannot write {path}: {error.strerror}.") from error
