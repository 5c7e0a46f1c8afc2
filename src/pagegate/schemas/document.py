"""The canonical document. Every export derives from it.

What a long document has by the hundred thousand is a dataclass, which takes a fifth of the memory of a model.
"""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Annotated, Literal

from pydantic import Field

from pagegate.schemas.base import SCHEMA_VERSION, BlobRef, Model, is_absent
from pagegate.schemas.family import Child, Parent
from pagegate.schemas.interning import Interner
from pagegate.schemas.locator import Locator
from pagegate.schemas.long_json import LongModel
from pagegate.schemas.options import Metadata
from pagegate.schemas.reasons import Reason
from pagegate.schemas.spans import BBox as BBox
from pagegate.schemas.spans import TextSource as TextSource
from pagegate.schemas.spans import TextSpan as TextSpan
from pagegate.schemas.trace import Trace

CellRole = Literal["column_header", "row_header", "data"]
Status = Literal["accepted", "quarantined"]
Scope = Literal["token", "cell", "element", "page"]
Change = Literal[
    "text",
    "type",
    "merge_right",
    "merge_down",
    "unmerge",
    "merge_columns",
    "merge_rows",
    "split_column",
    "split_row",
    "header_rows",
    "header_columns",
]

WITHHELD = "[withheld]"
"""Stands in the text wherever a doubtful part is held back."""
VISION = "vision:"
"""Starts the `engine` of a span that a vision model read. The model's name follows."""


class PageType(StrEnum):
    BORN_DIGITAL = "born_digital"
    SCANNED = "scanned"
    HYBRID = "hybrid"
    CORRUPTED_TEXT = "corrupted_text"
    FORM_TABLE = "form_table"
    BLANK = "blank"


class ElementType(StrEnum):
    TITLE = "title"
    HEADING = "heading"
    PARAGRAPH = "paragraph"
    LIST_ITEM = "list_item"
    TABLE = "table"
    FIGURE = "figure"
    CAPTION = "caption"
    EQUATION = "equation"
    CODE = "code"
    FOOTNOTE = "footnote"
    HEADER = "header"
    FOOTER = "footer"
    PAGE_NUMBER = "page_number"
    WARNING = "warning"
    CALLOUT = "callout"
    WATERMARK = "watermark"


HEADINGS = (ElementType.TITLE, ElementType.HEADING)
FURNITURE = frozenset({ElementType.HEADER, ElementType.FOOTER, ElementType.PAGE_NUMBER, ElementType.WATERMARK})
"""Kept in the document, but never searchable."""

STRUCK, ANNOTATION = "struck", "annotation"
"""The roles of struck-out text and of a reviewer's comment. Each is an element of its own, and never searchable."""
REDACTED = "[redacted]"
"""Stands where text is blacked out or marked for redaction."""


NO_BOX = BBox(normalized=[], pdf_points=[])
"""The `bbox` of whatever is in a file without pages. A null there would break the readers of the Avro schemas."""
NO_INLINES: "list[Inline]" = []
"""Shared by the plain cells of a long table, where a list for each would be a sixth of the memory. Never add to it."""


@dataclass(slots=True, kw_only=True)
class Part:
    """One stretch of an element that runs over columns or pages."""

    page: int
    bbox: BBox


@dataclass(slots=True, kw_only=True)
class Relation:
    """A link from one element to another."""

    type: Literal["next", "caption_of", "footnote_of", "applies_to"]
    target: str


@dataclass(slots=True, kw_only=True)
class Inline:
    """A stretch of an element's or a cell's text that is emphasised or is a link."""

    kind: Literal["bold", "italic", "link"]
    start: int
    """Counted in code points. If `text` no longer stands there, as after a correction, the stretch is void."""
    text: str
    target: str | None = None
    """A link's URI, or "#page=N" for a place in the same document."""


@dataclass(slots=True, kw_only=True)
class Cell:
    """A cell of a table."""

    cell_id: str
    row: int
    col: int
    row_span: int = 1
    col_span: int = 1
    role: CellRole = "data"
    text: str
    page: int
    bbox: BBox
    address: Annotated[str | None, Field(exclude_if=is_absent)] = None
    """In a sheet or a CSV file, such as `B4`."""
    inlines: list[Inline] = field(default_factory=list)

    def intern(self, interner: Interner) -> None:
        self.inlines = self.inlines or NO_INLINES
        if self.bbox.normalized:
            interner.boxes([self.bbox])
        else:
            self.bbox = NO_BOX


class TableJoin(Model):
    """Why the rows from `row` on, found on `page`, were taken to continue the table."""

    page: int
    row: int
    evidence: list[str]
    confidence: float


class Table(LongModel):
    long_fields = ("cells",)

    rows: int
    columns: int
    cells: list[Cell]
    joins: list[TableJoin] = Field(default_factory=list)
    unplaced: list[str] = Field(default_factory=list)
    """Text inside the table's area that fits no cell."""

    def intern(self, interner: Interner) -> None:
        for cell in self.cells:
            cell.intern(interner)


class Figure(Model):
    """The picture of a figure or an equation."""

    crop: BlobRef | None = None
    caption: str | None = None
    labels: list[str] = Field(default_factory=list)
    description_status: str = "not generated"
    """`generated` if it has a description or LaTeX, and `rejected` if the gate kept nothing of what a model wrote."""
    alt_text: str | None = Field(default=None, exclude_if=is_absent)
    """What the author wrote for those who cannot see it. It is not on view, so it is not searchable."""
    description: str | None = Field(default=None, exclude_if=is_absent)
    latex: str | None = Field(default=None, exclude_if=is_absent)
    generated_by: str | None = Field(default=None, exclude_if=is_absent)
    """The vision model that wrote the description or the LaTeX."""


@dataclass(slots=True, kw_only=True)
class Confidence:
    """Each from 0 to 1, or null where unknown."""

    layout: float | None = None
    text: float | None = None


@dataclass(slots=True, kw_only=True)
class Proposal:
    """One source's opinion of what a block is."""

    source: str
    """Such as `typography`, `tags`, `bookmarks`, `contents` or `repetition`."""
    type: ElementType
    confidence: float
    reason: str
    """It never quotes the document."""
    role: str | None = None


@dataclass(slots=True, kw_only=True)
class Explanation:
    """Why an element has its type, its level and its place. `pagegate explain` shows it."""

    proposals: list[Proposal] = field(default_factory=list)
    """The most confident first. That one gave the type, unless it is under 0.5, which leaves a paragraph."""
    level: str | None = None
    place: str | None = None


class Element(LongModel):
    long_fields = ("table",)  # A sheet is one element, whose cells may be nearly all of a document.

    element_id: str
    type: ElementType
    role: str | None = None
    """What the element is for within its type, such as `danger` for a warning or `step` for a list item."""
    order: int
    text: str
    searchable: bool
    page: int
    level: int | None = None
    heading_path: list[str] = Field(default_factory=list)
    bbox: BBox
    """The first part's box."""
    locator: Locator | None = Field(default=None, exclude_if=is_absent)
    """Its place in a file without pages. `page` is then 0, `bbox` holds empty lists, and there are no `parts`."""
    parts: list[Part] = Field(default_factory=list)
    text_spans: list[TextSpan] = Field(default_factory=list)
    inlines: list[Inline] = Field(default_factory=list)
    relations: list[Relation] = Field(default_factory=list)
    confidence: Confidence = Field(default_factory=Confidence)
    table: Table | None = None
    figure: Figure | None = None
    generated_by: str | None = Field(default=None, exclude_if=is_absent)
    """The vision model that read some of its text."""
    explanation: Explanation | None = Field(default=None, exclude_if=is_absent)

    def intern(self, interner: Interner) -> None:
        interner.boxes([self.bbox, *(part.bbox for part in self.parts)])
        interner.spans(self.text_spans)
        interner.field_names(self)
        if self.table:
            self.table.intern(interner)


class Render(Model):
    """The raster that OCR read."""

    dpi: float
    width: int
    height: int
    transform: list[float]
    """The matrix from its pixels to points on the displayed page."""


class Page(LongModel):
    page: int
    label: str | None = None
    """Its number as declared or printed, such as "iv" or "4-2"."""
    page_type: PageType
    width: float
    height: float
    """In points, as displayed: cropped, with /Rotate applied."""
    rotation: int = 0
    render: Render | None = None
    """Null for a page that needed no raster."""
    trace: Trace = Field(default_factory=Trace)

    def intern(self, interner: Interner) -> None:
        interner.trace(self.trace)


class Source(Model):
    name: str
    producer: str
    sha256: str
    media_type: str | None = None
    page_count: int = 0
    blob: BlobRef | None = None
    page_range: str | None = Field(default=None, exclude_if=is_absent)
    """The pages that were asked for, if not all."""


class Census(Model):
    """The text of a file without pages, counted apart from the reading. The gate holds the elements against it."""

    letters: dict[str, int] = Field(default_factory=dict)
    """How often each letter and digit occurs in the text that a reader sees."""
    left_out: dict[str, int] = Field(default_factory=dict)
    """The characters that a reader does not see, by cause, such as `hidden` or `navigation`."""
    missing: list[str] = Field(default_factory=list)
    """Some of the passages that are in no element."""


class Revisions(Model):
    parser: str
    policy: str
    models: dict[str, str] = Field(default_factory=dict)
    """SHA-256 by model name, for the models that read this document."""


class Fingerprint(Model):
    pages: int = 0
    headings: int = 0
    tables: int = 0
    paragraphs: int = 0
    characters: int = 0


class Withheld(Reason):
    """A part in doubt, which an accepted document holds back until a person settles it."""

    withheld_id: str
    """The same whenever the same thing is read in the same place of the same file."""
    scope: Scope
    element_id: str
    """The element that holds the marker. Of a page, the first one."""
    cell_id: str | None = None
    reading: str = ""
    """The doubtful text. It is empty where nothing could be read."""
    start: int = 0
    """Where a token's reading starts in the unmasked text of its element or cell."""
    candidates: list[str] = Field(default_factory=list)
    """Other readings."""
    reviewed: bool = False
    """A person could not make it out either, so it stays withheld and waits for nobody."""


class Correction(Model):
    """A person's change to an element, a cell or a withheld part."""

    target: str
    """The element's, the cell's or the withheld part's ID."""
    text: str = ""
    original: str | None = None
    """The target's text before the change. If it is sent and the text is now another, the correction is refused."""
    change: Change = "text"
    type: ElementType | None = None
    """For a change of `type`: the new one."""
    count: int | None = None
    """A heading's level; the number of header rows or columns; or where a split cuts each cell, as in `words[:n]`."""


class Approval(Model):
    """Who let a document past the gate. Its reasons stay, as the record of what they overruled."""

    actor: str
    at: datetime
    note: str | None = None
    corrections: list[Correction] = Field(default_factory=list)


class Document(LongModel):
    long_fields = ("pages", "elements")

    schema_version: int = SCHEMA_VERSION
    document_id: str
    document_version_id: str
    status: Status
    reasons: list[Reason] = Field(default_factory=list)
    approval: Approval | None = None
    source: Source
    parent: Parent | None = Field(default=None, exclude_if=is_absent)
    children: list[Child] = Field(default_factory=list, exclude_if=is_absent)
    skipped_members: list[str] = Field(default_factory=list, exclude_if=is_absent)
    """The names of members and attachments of a type that is not read."""
    language: str | None = None
    metadata: Metadata = Field(default_factory=Metadata)
    printed_labels: dict[str, str] = Field(default_factory=dict)
    """What headers and footers say of the document, such as `revision` and `classification`."""
    revisions: Revisions
    fingerprint: Fingerprint = Field(default_factory=Fingerprint)
    pages: list[Page] = Field(default_factory=list)
    """Empty for a file without pages, whose elements have a `locator`."""
    pictures: list[Page] = Field(default_factory=list, exclude_if=is_absent)
    """How each picture in such a file was read."""
    census: Census | None = Field(default=None, exclude_if=is_absent)
    elements: list[Element] = Field(default_factory=list)
    withheld: list[Withheld] = Field(default_factory=list)
    """Empty in a quarantined document, which holds all that was read and gives `reasons` instead."""
    unmasked: list[Element] = Field(default_factory=list)
    """The elements that `withheld` touches, as they were read. They are for the reviewer, and never for an index."""
