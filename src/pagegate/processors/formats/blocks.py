"""The output of a declarative backend: blocks of text in reading order, with no pages and no boxes."""

from collections import Counter
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from pagegate.schemas.document import ANNOTATION, ElementType, Inline
from pagegate.schemas.locator import Locator


class Typography(NamedTuple):
    """A block's font properties. They identify headings and signal words where no named style does."""

    size: float = 0.0
    """In points, or 0 if unknown."""
    bold: bool = False
    bold_start: bool = False
    mono: bool = False


@dataclass(slots=True)
class Grid:
    """A table as rows of text, which keeps a sheet of a million cells small."""

    rows: list[list[str | None]]
    """All rows have the same length. None marks a position that a spanning cell covers."""
    spans: dict[tuple[int, int], tuple[int, int]] = field(default_factory=dict)
    """Rows and columns spanned, by the cell's row and column."""
    header_rows: int = 0
    row_headers: set[tuple[int, int]] = field(default_factory=set)
    inlines: dict[tuple[int, int], list[Inline]] = field(default_factory=dict)
    row_numbers: list[int] | None = None
    column_letters: list[str] | None = None
    """With `row_numbers`, the cells' addresses in a sheet."""


@dataclass(slots=True, eq=False)
class Block:
    type: ElementType
    text: str
    locator: Locator
    role: str | None = None
    level: int | None = None
    typography: Typography = field(default_factory=Typography)
    grid: Grid | None = None
    picture: str | None = None
    """A figure's picture, by the name that its backend gives it."""
    alt_text: str | None = None
    inlines: list[Inline] = field(default_factory=list)
    note_of: "Block | None" = None
    """The block to which a footnote, a comment or struck text belongs."""
    searchable: bool = True

    @property
    def is_content(self) -> bool:
        """False for struck text, furniture and comments, which must never be merged into other text."""
        return self.searchable and self.role != ANNOTATION

    def prepend(self, label: str) -> None:
        if label:
            self.text, self.inlines = f"{label} {self.text}", self.shifted_inlines(len(label) + 1)

    def extend(self, others: list["Block"]) -> None:
        """Appends the text of each as a line."""
        start = len(self.text) + 1
        for other in others:
            self.inlines += other.shifted_inlines(start)
            start += len(other.text) + 1
        self.text = "\n".join([self.text, *(other.text for other in others)])

    def shifted_inlines(self, offset: int) -> list[Inline]:
        return [replace(each, start=each.start + offset) for each in self.inlines]


def flat_text(blocks: list[Block]) -> str:
    """Returns the text with one line for each block and each table row."""
    rows = (row for block in blocks for row in (block.grid.rows if block.grid else [[block.text]]) if any(row))
    return "\n".join(" ".join(filter(None, row)) for row in rows)


@dataclass
class Content:
    """A file's blocks, with the raw text that the gate checks them against."""

    blocks: list[Block] = field(default_factory=list)
    source_texts: list[str] = field(default_factory=list)
    """Every text node of the file, collected independently of the code that builds the blocks."""
    omitted: list[str] = field(default_factory=list)
    """Those pieces that the reading left out on purpose."""
    causes: Counter[str] = field(default_factory=Counter)

    def omit(self, text: str, cause: str | None = None) -> None:
        """Records text that is left out on purpose.

        Without a `cause`, it is a duplicate or was replaced by other characters.
        """
        self.omitted.append(text)
        if cause and (length := len(text.strip())):
            self.causes[cause] += length
