"""Converts a parser's result for one document to the form that the metrics read."""

import unicodedata
from dataclasses import dataclass, field
from functools import cached_property

from pagegate.evaluation.grid import Cell, Grid
from pagegate.exports.context import parts_of, readable
from pagegate.processors.gate.corrections import working_copy
from pagegate.processors.gate.masking import unmask
from pagegate.schemas.document import Document, Element, ElementType, Revisions, Source, Table


def plain(text: str) -> str:
    """Normalizes text for comparison: NFC, with runs of white space as one space."""
    return " ".join(unicodedata.normalize("NFC", text).split())


@dataclass
class Passage:
    type: ElementType
    text: str
    element: Element | None = None


@dataclass
class Output:
    passages: list[Passage] = field(default_factory=list)
    """The searchable text, in order."""
    grids: list[Grid] = field(default_factory=list)
    document: Document | None = None
    """Null for Markdown, which has no verdict, pages or boxes."""
    unmasked: Document | None = None
    """The document with its withheld parts in place."""

    @cached_property
    def text(self) -> str:
        return " ".join(passage.text for passage in self.passages)

    @cached_property
    def published(self) -> str:
        """The text without its withheld parts."""
        if not self.document or not self.document.withheld:
            return self.text
        return " ".join(plain(element.text) for element in readable(self.document))

    def on_pages(self, pages: set[int]) -> list[Passage]:
        """Returns the passages on these pages. For Markdown, which has no pages, all of them."""
        return [p for p in self.passages if not p.element or pages & {part.page for part in parts_of(p.element)}]


def grid_of(table: Table, page: int) -> Grid:
    cells = sorted(table.cells, key=lambda cell: (cell.row, cell.col))
    return Grid([Cell(c.row, c.col, plain(c.text), c.role, c.row_span, c.col_span) for c in cells], page)


def from_document(document: Document) -> Output:
    """Converts a canonical document. Its passages include withheld text, as they do for a quarantined one."""
    unmask(whole := working_copy(document))
    output = Output(document=document, unmasked=whole)
    for element in readable(whole):
        text = element.text
        if element.table:
            output.grids.append(grid_of(element.table, element.page))
            text = " ".join([output.grids[-1].text, *element.table.unplaced])
        output.passages.append(Passage(element.type, plain(text), element))
    return output


def missing_output() -> Output:
    """Returns a stand-in for a missing result: empty, and quarantined with no reason."""
    source, revisions = Source(name="", producer="", sha256=""), Revisions(parser="", policy="")
    empty = Document(document_id="", document_version_id="", status="quarantined", source=source, revisions=revisions)
    return Output(document=empty)
