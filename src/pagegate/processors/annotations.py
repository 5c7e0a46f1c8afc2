"""What a PDF lays over a page: comments, marks for deletion and redaction, check boxes and links."""

from dataclasses import dataclass, field
from typing import Any

import pymupdf
from pymupdf import mupdf

from pagegate.schemas.geometry import Box
from pagegate.schemas.page import Comment

NO_PART_OF_PAGE = frozenset(
    {"Text", "FreeText", "Caret", "FileAttachment", "Highlight", "Underline", "Squiggly", "Redact"}
)
"""These are read from their entries and not drawn. Ink, lines, boxes and stamps may tick, strike or cover something."""
UNSEEN = mupdf.PDF_ANNOT_IS_HIDDEN | mupdf.PDF_ANNOT_IS_NO_VIEW
BOXES = (mupdf.PDF_WIDGET_TYPE_CHECKBOX, mupdf.PDF_WIDGET_TYPE_RADIOBUTTON)
DARK = 0.25
"""A highlight of this brightness or less blacks its text out."""


@dataclass
class Annotations:
    """Boxes are on the page as displayed."""

    comments: list[Comment] = field(default_factory=list)
    struck: list[Box] = field(default_factory=list)
    redacted: list[Box] = field(default_factory=list)
    check_boxes: list[tuple[Box, bool]] = field(default_factory=list)
    """Each with whether it is ticked."""


def lift_annotations(page: pymupdf.Page) -> Annotations:
    """Reads them, and keeps MuPDF from drawing those that are no part of the page. The file is not changed."""
    found, pdf_page = Annotations(), mupdf.pdf_page_from_fz_page(page.this)
    annotation = mupdf.pdf_first_annot(pdf_page)
    while annotation.m_internal:
        if not annotation.pdf_annot_flags() & UNSEEN:
            _lift(annotation, found)
        annotation = mupdf.pdf_next_annot(annotation)
    widget = mupdf.pdf_first_widget(pdf_page)
    while widget.m_internal:
        if widget.pdf_widget_type() in BOXES and not widget.pdf_annot_flags() & UNSEEN:
            state = _name(widget, "AS") or widget.pdf_annot_field_value()
            found.check_boxes.append((_box(widget.pdf_bound_annot()), state not in ("", "Off")))
            widget.pdf_set_annot_hidden_for_editing(1)
        widget = mupdf.pdf_next_widget(widget)
    return found


def read_links(page: pymupdf.Page) -> list[tuple[Box, str]]:
    """Each link's area and target: a URI, or "#page=N" for a place in the same file."""
    links, link = [], mupdf.fz_load_links(page.this)
    while link.m_internal:
        target = link.uri() or ""
        if target.startswith("#"):
            number = mupdf.fz_resolve_link(page.parent.this, target)[0].page
            target = f"#page={number + 1}" if number >= 0 else ""
        if target:
            links.append((_box(link.rect()), target))
        link = link.next()
    return links


def _lift(annotation: mupdf.PdfAnnot, found: Annotations) -> None:
    kind = _name(annotation, "Subtype")
    if kind == "FreeText" and _name(annotation, "IT").lower() == "freetexttypewriter":
        return  # The typewriter tool fills in forms that have no fields.
    if kind == "StrikeOut":
        found.struck += _areas(annotation)
    elif kind == "Redact" or (kind == "Highlight" and _is_dark(annotation)):
        found.redacted += _areas(annotation)
    # Some editors copy the marked text into the annotation, which must not undo a redaction.
    if (text := " ".join(annotation.pdf_annot_contents().split())) and kind != "Redact" and not _is_blot(annotation):
        found.comments.append(Comment(text.encode(errors="replace").decode(), Box.around(_areas(annotation))))
    if kind in NO_PART_OF_PAGE:
        annotation.pdf_set_annot_hidden_for_editing(1)


def _name(annotation: mupdf.PdfAnnot, key: str) -> str:
    return str(annotation.pdf_annot_obj().pdf_dict_gets(key).pdf_to_name())


def _is_blot(annotation: mupdf.PdfAnnot) -> bool:
    return _name(annotation, "Subtype") == "Highlight" and _is_dark(annotation)


def _is_dark(annotation: mupdf.PdfAnnot) -> bool:
    color = annotation.pdf_annot_obj().pdf_dict_gets("C")
    parts = [color.pdf_array_get_real(index) for index in range(color.pdf_array_len())]
    return len(parts) in (1, 3) and max(parts) <= DARK and annotation.pdf_annot_opacity() > 0.9


def _areas(annotation: mupdf.PdfAnnot) -> list[Box]:
    """A box for each line of text that it marks, or else its own."""
    count = annotation.pdf_annot_quad_point_count() if annotation.pdf_annot_has_quad_points() else 0
    quads = [_box(mupdf.fz_rect_from_quad(annotation.pdf_annot_quad_point(index))) for index in range(count)]
    return quads or [_box(annotation.pdf_bound_annot())]


def _box(rect: Any) -> Box:
    return Box(rect.x0, rect.y0, rect.x1, rect.y1)
