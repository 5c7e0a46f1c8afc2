"""What chunks are assembled from."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from pagegate.exports.chunks.budget import Size
from pagegate.schemas.chunk import RegionRole
from pagegate.schemas.document import Cell, Element


@dataclass(eq=False)
class Passage:
    """Text that is never cut again: a paragraph or a piece of one, a table's row or header, a warning."""

    text: str
    size: Size
    element: Element
    role: RegionRole = "body"
    cells: list[Cell] = field(default_factory=list)
    is_header: bool = False


Piece = list[Passage]
"""A passage with those that it cannot be read without, such as its table's header and its warnings."""


@dataclass
class ChunkDraft:
    """A chunk being filled. A passage that several pieces share is in it once, where the first one needs it."""

    section: list[str]
    size: Size
    passages: dict[Passage, None] = field(default_factory=dict)
    headings: list[Element] = field(default_factory=list)
    """The elements that `section` names."""

    def size_with(self, passages: Iterable[Passage]) -> Size:
        size = self.size
        for passage in dict.fromkeys(passages):
            if passage not in self.passages:
                size = size.plus(passage.size)
        return size

    def add(self, passages: list[Passage]) -> None:
        self.size = self.size_with(passages)
        self.passages |= dict.fromkeys(passages)
