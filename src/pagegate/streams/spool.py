"""The pages of one document that wait for the local runtime's join."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

IN_MEMORY_BYTES = 8 << 20
"""About 100 dense pages. Later pages go to a temporary file."""


class PageSpool:
    """Filled in the parent and read in a sandbox. A pickle of it has only the file's name."""

    def __init__(self) -> None:
        self._pages: dict[int, bytes | tuple[int, int]] = {}
        """By number: the page, or its offset and size in the file."""
        self._size = 0
        self._file: IO[bytes] | None = None
        self._path = Path()

    def add(self, number: int, content: bytes) -> None:
        self._size += len(content)
        if self._size <= IN_MEMORY_BYTES:
            self._pages[number] = content
            return
        if self._file is None:
            self._file = tempfile.NamedTemporaryFile(prefix="pagegate-")  # noqa: SIM115
            self._path = Path(self._file.name)
        self._pages[number] = self._file.tell(), len(content)
        self._file.write(content)
        self._file.flush()

    def close(self) -> None:
        if self._file:
            self._file.close()

    def __len__(self) -> int:
        return len(self._pages)

    def __iter__(self) -> Iterator[tuple[int, bytes]]:
        """Each page's number and content, in order."""
        for number, page in sorted(self._pages.items()):
            yield number, page if isinstance(page, bytes) else self._read(*page)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_file": None}

    def _read(self, offset: int, size: int) -> bytes:
        with self._path.open("rb") as file:
            file.seek(offset)
            return file.read(size)
