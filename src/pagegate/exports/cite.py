"""From an ID back to the page: where an element, a cell or a chunk is, and a picture of that place."""

from collections.abc import Iterable, Sequence

import numpy as np
import pymupdf

from pagegate.exports.chunks import to_chunks
from pagegate.exports.chunks.budget import Tokenizer
from pagegate.exports.context import parts_of
from pagegate.processors.source import Pixels, SourceFile
from pagegate.schemas.chunk import Region
from pagegate.schemas.document import Cell, Document, Element, Part
from pagegate.schemas.geometry import Box, Transform

Color = tuple[int, int, int]
BODY: Color = (25, 113, 194)
WARNING: Color = (232, 89, 12)
DPI = 110
LONGEST_SIDE = 4000
"""Pixels. A poster is drawn at a lower resolution than was asked for."""
TINT = 0.14
MARGIN, STROKE = 3, 2
"""Pixels between the text and its frame, and of the frame."""


class Index:
    """A document's elements and cells by ID."""

    def __init__(self, document: Document) -> None:
        self._places: dict[str, tuple[str, Sequence[Part | Cell]]] = {}
        for element in document.elements:
            self._places[element.element_id] = element.element_id, parts_of(element)
            for cell in element.table.cells if element.table else []:
                self._places[cell.cell_id] = element.element_id, [cell]

    def regions(self, identifier: str) -> list[Region]:
        element_id, places = self._places.get(identifier, ("", []))
        return [Region(page=place.page, bbox=place.bbox, element_id=element_id, role="body") for place in places]


def locate(
    document: Document,
    identifier: str,
    *,
    max_characters: int | None = None,
    max_tokens: int | None = None,
    tokenizer: Tokenizer | None = None,
) -> list[Region]:
    """The regions of the element, cell or chunk with this ID; none if the document has no such thing."""
    if regions := Index(document).regions(identifier):
        return regions
    chunks = to_chunks(document, max_characters=max_characters, max_tokens=max_tokens, tokenizer=tokenizer)
    return next((chunk.boxes for chunk in chunks if chunk.chunk_id == identifier), [])


def find_passage(
    document: Document,
    identifier: str,
    *,
    max_characters: int | None = None,
    max_tokens: int | None = None,
    tokenizer: Tokenizer | None = None,
) -> tuple[list[Element], set[str]]:
    """In a file without pages: the elements that an ID stands for, and the IDs of its cells in them."""
    for element in document.elements:
        if element.element_id == identifier:
            return [element], set()
        if element.table and any(cell.cell_id == identifier for cell in element.table.cells):
            return [element], {identifier}
    for chunk in to_chunks(document, max_characters=max_characters, max_tokens=max_tokens, tokenizer=tokenizer):
        if chunk.chunk_id == identifier:
            named = [each for each in document.elements if each.element_id in chunk.element_ids]
            cited = [each for each in named if each.table or each.locator in chunk.locators]
            return cited or named, set(chunk.cell_ids)
    return [], set()


def draw_regions(source: SourceFile, page: int, regions: Iterable[Region], dpi: float = DPI) -> bytes:
    """A PNG of the page with those of the regions that are on it marked: warnings in orange, the rest in blue."""
    pixels = page_pixels(source, page, dpi)
    for region in regions:
        if region.page == page:
            mark(pixels, region.bbox.normalized, WARNING if region.role == "warning" else BODY)
    return encode(pixels, "png")


def page_pixels(source: SourceFile, number: int, dpi: float) -> Pixels:
    page = source.page(number)
    _, _, width, height = page.pdf.rect
    scale = min(dpi / 72, LONGEST_SIDE / max(width, height))
    return page.render(Transform(scale, 0, 0, scale), Box(0, 0, width * scale, height * scale), color=True)


def mark(pixels: Pixels, normalized: Sequence[float], color: Color) -> None:
    """Tints and frames a box, in place."""
    rows, columns, _ = pixels.shape
    box = Transform(columns, 0, 0, rows).box(Box.of_region(normalized)).padded(MARGIN)
    x0, y0, x1, y1 = (max(0, round(value)) for value in box)
    area = pixels[y0:y1, x0:x1]
    area[:] = area * (1 - TINT) + np.array(color) * TINT
    area[:STROKE] = area[-STROKE:] = area[:, :STROKE] = area[:, -STROKE:] = color


def as_pixmap(pixels: Pixels) -> pymupdf.Pixmap:
    rows, columns, _ = pixels.shape
    return pymupdf.Pixmap(pymupdf.csRGB, columns, rows, pixels.tobytes(), False)


def encode(pixels: Pixels, kind: str) -> bytes:
    return bytes(as_pixmap(pixels).tobytes(kind, jpg_quality=70))
