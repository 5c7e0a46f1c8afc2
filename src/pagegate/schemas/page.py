"""A page on its way through the stages.

These are plain dataclasses, because a page holds hundreds of them and the stages build them in tight loops.
Every box is in the page's *reading frame*: points, origin top left, with the main text upright and level.
`PageContent.to_display` leads from there to the page as a viewer shows it.
"""

from dataclasses import dataclass, field
from typing import Any, Literal

import msgspec

from pagegate.schemas.base import BlobRef, Model
from pagegate.schemas.document import BBox, CellRole, ElementType, PageType, Proposal, Render, TextSource
from pagegate.schemas.geometry import IDENTITY, Box, Homography, Transform
from pagegate.schemas.reasons import Reason
from pagegate.schemas.trace import Trace

STEPS = 100_000
"""Normalized coordinates have five decimals."""


class Word(msgspec.Struct, omit_defaults=True, gc=False):
    """Text between spaces. Its box is about one font size tall whatever its letters, so boxes on a line agree.

    As a struct it is built, encoded and decoded several times as fast as a dataclass. Copy one with
    `msgspec.structs.replace`: mypy accepts `dataclasses.replace` too, which fails.
    """

    text: str
    box: Box
    size: float
    line: int
    """Shared by words that were drawn, or read by OCR, as one run. Runs count up in drawing order."""
    font: str = ""
    """For OCR words, the engine's name."""
    bold: bool = False
    italic: bool = False
    mono: bool = False
    color: int = 0
    """0xRRGGBB."""
    angle: int = 0
    """Degrees clockwise from level."""
    faint: bool = False
    """Drawn partly transparent."""
    source: TextSource = "native"
    confidence: float | None = None
    struck: bool = False
    link: str | None = None
    """The target of the link that covers it."""


@dataclass(slots=True)
class Comment:
    """A reviewer's note, which is laid over the page and is no part of its text."""

    text: str
    box: Box


@dataclass(slots=True)
class Shape:
    """A drawn area: a cell's shading, a frame, a bar or a curve of a chart."""

    box: Box
    fill: int | None = None
    """0xRRGGBB, or None for an outline."""
    stroked: bool = False
    rectangular: bool = True


@dataclass(slots=True)
class OcrRequest:
    box: Box
    cause: Literal["scan", "picture", "outlines", "unhealthy_text", "forced"]


@dataclass(slots=True)
class GridCell:
    row: int
    col: int
    box: Box
    lines: list[list[Word]] = field(default_factory=list)
    row_span: int = 1
    col_span: int = 1
    role: CellRole = "data"


@dataclass(slots=True)
class Grid:
    rows: int
    columns: int
    cells: list[GridCell]
    unplaced: list[Word] = field(default_factory=list)


@dataclass(slots=True)
class Block:
    """A region of one page, which reconcile makes an element or a part of one."""

    type: ElementType
    box: Box
    lines: list[list[Word]] = field(default_factory=list)
    """Its words in reading order. The tables stage moves a table's words into `grid`."""
    role: str | None = None
    confidence: float | None = None
    level: int | None = None
    """A heading's level, where the PDF's tags state it."""
    grid: Grid | None = None
    crop: BlobRef | None = None
    labels: list[str] | None = None
    """A figure's text, a label to a line, which is published in place of its lines."""
    breaks: list[int] = field(default_factory=list)
    """In a block of several paragraphs, such as a warning, the index of each line that begins a further one."""
    proposals: list[Proposal] = field(default_factory=list)
    """What layout's sources took it for. Reconcile adds those that need the whole document."""
    place: str | None = None
    """How the reading order reached it."""


@dataclass(slots=True)
class PageContent:
    number: int
    page_type: PageType = PageType.BORN_DIGITAL
    width: float = 0.0
    height: float = 0.0
    """The displayed page's size. `frame` has the reading frame's."""
    rotation: int = 0
    to_display: Transform = IDENTITY
    perspective: Homography | None = None
    """On a page that was photographed at an angle, the step after `to_display`: from the flat sheet to the picture."""
    to_pdf: Transform = IDENTITY
    """From the displayed page to PDF user space."""
    words: list[Word] = field(default_factory=list)
    """Visible, trusted text. Layout moves it into blocks."""
    candidates: list[Word] = field(default_factory=list)
    """Native text that is not trusted until OCR agrees: an invisible layer over a picture, or a doubtful font."""
    rules: list[Box] = field(default_factory=list)
    """Level and upright lines, each a thin box. Touching pieces of one line are joined."""
    shapes: list[Shape] = field(default_factory=list)
    pictures: list[Box] = field(default_factory=list)
    formulas: list[Box] = field(default_factory=list)
    """The ink of each formula that is taller than its line. Its words are written along that line."""
    hazard_signs: list[Box] = field(default_factory=list)
    """Warning triangles. They are not among the shapes or the pictures."""
    comments: list[Comment] = field(default_factory=list)
    label: str | None = None
    """The page's number as the file declares it."""
    ocr_requests: list[OcrRequest] = field(default_factory=list)
    blocks: list[Block] = field(default_factory=list)
    """In reading order."""
    tagged: bool = True
    bookmarked: bool = True
    """False once extract has seen that the file has no tags, or no bookmarks, so that no later stage fetches it."""
    render: Render | None = None
    models: dict[str, str] = field(default_factory=dict)
    trace: Trace = field(default_factory=Trace)
    problems: list[Reason] = field(default_factory=list)
    """Faults that a stage met. Each quarantines the document."""
    failed: bool = False
    """The page could not be read at all, and goes straight to the join."""

    @property
    def frame(self) -> Box:
        """The whole page in the reading frame."""
        across, down = abs(self.to_display.a), abs(self.to_display.b)
        return Box(0.0, 0.0, self.width, self.height) if across >= down else Box(0.0, 0.0, self.height, self.width)

    def shown(self, box: Box) -> Box:
        """A box of the reading frame on the displayed page."""
        box = box if self.to_display == IDENTITY else self.to_display.box(box)
        return self.perspective.box(box) if self.perspective else box

    def in_frame(self, shown: Box) -> Box:
        """A box of the displayed page in the reading frame."""
        return self.to_display.inverse().box(self.perspective.inverse().box(shown) if self.perspective else shown)

    def read_areas(self, *causes: str) -> list[Box]:
        """The areas that OCR read for these causes. The tiles of a picture are one."""
        regions = (each.bbox.normalized for each in self.trace.ocr_regions if each.cause in causes)
        return [self.in_frame(Box.of_region(region, self.width, self.height)) for region in regions]

    def locate(self, box: Box) -> BBox:
        """A box of the reading frame in the public coordinates, cut to the page."""
        width, height = self.width, self.height
        x0, y0, x1, y1 = self.shown(box)
        if not (0.0 <= x0 <= x1 <= width and 0.0 <= y0 <= y1 <= height):
            x0, x1 = min(max(x0, 0.0), width), min(max(x1, 0.0), width)
            y0, y1 = min(max(y0, 0.0), height), min(max(y1, 0.0), height)
        left, right = round(x0 / width * STEPS), round(x1 / width * STEPS)
        top, bottom = round(y0 / height * STEPS), round(y1 / height * STEPS)
        return BBox(
            normalized=[left / STEPS, top / STEPS, (right - left) / STEPS, (bottom - top) / STEPS],
            pdf_points=list(self.to_pdf.box(Box(x0, y0, x1, y1)).rounded()),
        )

    def encode(self) -> bytes:
        return msgspec.json.encode(self, enc_hook=_plain)

    @staticmethod
    def decode(data: bytes) -> "PageContent":
        return msgspec.json.decode(data, type=PageContent, strict=False, dec_hook=_validated)


def _validated(model: type[Model], fields: object) -> Model:
    return model.model_validate(fields)


def _plain(value: Any) -> object:
    """Converts what msgspec does not know: a pydantic model, or a NumPy number."""
    return msgspec.Raw(value.model_dump_json(exclude_defaults=True)) if isinstance(value, Model) else value.item()
