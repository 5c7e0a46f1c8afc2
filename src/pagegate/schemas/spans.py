"""Boxes and text spans, which both the elements and the traces of a canonical document hold."""

from dataclasses import dataclass
from typing import Literal

TextSource = Literal["native", "ocr"]


# A long document holds millions of boxes, spans and runs. As plain dataclasses they take a third of the memory.
@dataclass(slots=True, kw_only=True)
class BBox:
    """A rectangle on a page, in two systems of coordinates."""

    normalized: list[float]
    """x, y, width and height in 0..1, from the top left of the page as displayed."""
    pdf_points: list[float]
    """Left, bottom, right and top in PDF user space."""


@dataclass(slots=True, kw_only=True)
class TextSpan:
    """A run of text on one line, from one source."""

    source: TextSource
    text: str
    page: int
    bbox: BBox
    confidence: float | None = None
    engine: str | None = None
    font: str | None = None
    size: float | None = None
