"""Keeps the words of a long document in a temporary file while it is joined."""

import os
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from operator import attrgetter
from typing import cast

import msgspec

from pagegate.processors.reconcile.model import Draft
from pagegate.schemas.interning import Interner
from pagegate.schemas.page import Block, GridCell, PageContent, Word

Lines = list[list[Word]]

_decoder = msgspec.msgpack.Decoder(Lines)


class WordFile:
    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self.interner = Interner()
        self.read = lru_cache(maxsize=256)(self._read)

    def take(self, page: PageContent, drafts: list[Draft]) -> None:
        """Moves the words of a page's blocks and cells into the file. They can still be read, but not changed."""
        self.interner.trace(page.trace)
        for draft in drafts:
            _ = draft.style  # Cached now, it spares one reading of the file.
        holders: list[Block | GridCell] = [*page.blocks]
        holders += [cell for block in page.blocks if block.grid for cell in block.grid.cells]
        for holder in filter(attrgetter("lines"), holders):
            data = msgspec.msgpack.encode(holder.lines)
            holder.lines = cast(Lines, StoredLines(self, self._file.tell(), len(data), len(holder.lines)))
            self._file.write(data)

    def close(self) -> None:
        self._file.close()

    def _read(self, offset: int, size: int) -> Lines:
        self._file.flush()
        return _decoder.decode(os.pread(self._file.fileno(), size, offset))


@dataclass(slots=True)
class StoredLines:
    """Stands in for the `lines` of a block or a cell. Counting them reads nothing."""

    file: WordFile
    offset: int
    size: int
    count: int

    def __len__(self) -> int:
        return self.count

    def __getitem__(self, index: int | slice) -> list[Word] | Lines:
        return self.file.read(self.offset, self.size)[index]

    def __iter__(self) -> Iterator[list[Word]]:
        return iter(self.file.read(self.offset, self.size))
