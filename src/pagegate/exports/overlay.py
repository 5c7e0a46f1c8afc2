"""A page with its elements' boxes, types and reading order drawn on it."""

from itertools import pairwise

import pymupdf

from pagegate.exports.cite import DPI, as_pixmap, page_pixels
from pagegate.processors.source import SourceFile
from pagegate.schemas.document import FURNITURE, BBox, Document, Element, ElementType

LABEL_SIZE = 9.0

Color = tuple[float, float, float]
GREY: Color = (0.45, 0.45, 0.45)
ORPHAN: Color = (1.0, 0.0, 1.0)
COLORS: dict[ElementType, Color] = {
    ElementType.TITLE: (0.8, 0.1, 0.1),
    ElementType.HEADING: (0.8, 0.1, 0.1),
    ElementType.PARAGRAPH: (0.1, 0.4, 0.8),
    ElementType.LIST_ITEM: (0.0, 0.55, 0.6),
    ElementType.TABLE: (0.1, 0.55, 0.15),
    ElementType.FIGURE: (0.55, 0.2, 0.75),
    ElementType.CAPTION: (0.8, 0.25, 0.55),
    ElementType.EQUATION: (0.5, 0.5, 0.0),
    ElementType.CODE: (0.2, 0.2, 0.45),
    ElementType.FOOTNOTE: (0.5, 0.3, 0.1),
    ElementType.WARNING: (0.9, 0.35, 0.0),
    ElementType.CALLOUT: (0.75, 0.55, 0.0),
}


def draw_overlay(document: Document, source: SourceFile, page: int, dpi: float = DPI) -> bytes:
    """A PNG. Each box is labelled with its element's order and type, and a line leads from one to the next."""
    picture = as_pixmap(page_pixels(source, page, dpi))
    sheet = pymupdf.open().new_page(width=picture.width, height=picture.height)
    sheet.insert_image(sheet.rect, pixmap=picture)
    pen = sheet.new_shape()

    def place(bbox: BBox) -> pymupdf.Rect:
        x, y, width, height = bbox.normalized
        return pymupdf.Rect(x, y, x + width, y + height) * pymupdf.Matrix(picture.width, picture.height)

    def frame(rect: pymupdf.Rect, color: Color, width: float, tint: float = 0.0) -> None:
        pen.draw_rect(rect)
        pen.finish(color=color, width=width, fill=color if tint else None, fill_opacity=tint or 1)

    boxes = [(each, place(part.bbox)) for each in document.elements for part in each.parts if part.page == page]
    for element, rect in boxes:
        color = COLORS.get(element.type, GREY)
        frame(rect, color, 1.2, tint=0.07)
        for cell in element.table.cells if element.table else ():
            if cell.page == page:
                frame(place(cell.bbox), color, 0.5, tint=0.2 * (cell.role != "data"))
    for each in document.pages:
        for span in each.trace.orphan_spans if each.page == page else ():
            frame(place(span.bbox), ORPHAN, 1.5)
    for start, end in pairwise((rect.tl + rect.br) / 2 for each, rect in boxes if each.type not in FURNITURE):
        pen.draw_line(start, end)
        pen.finish(color=GREY, width=1.0, stroke_opacity=0.6, closePath=False)
    for element, rect in boxes:
        label, top = _label(element), max(0.0, rect.y0 - LABEL_SIZE - 1)
        width = pymupdf.get_text_length(label, fontsize=LABEL_SIZE) + 4
        frame(pymupdf.Rect(rect.x0, top, rect.x0 + width, top + LABEL_SIZE + 1), COLORS.get(element.type, GREY), 0.1, 1)
        pen.insert_text((rect.x0 + 2, top + LABEL_SIZE - 1), label, fontsize=LABEL_SIZE, color=(1, 1, 1))
    pen.commit()
    return bytes(sheet.get_pixmap().tobytes("png"))


def _label(element: Element) -> str:
    detail = element.level if element.type is ElementType.HEADING else element.role
    return f"{element.order} {element.type} {detail or ''}".strip()
