"""Presents the pictures of a file without pages as pages for the OCR stage."""

import io
import warnings
from collections.abc import Callable

import pymupdf

from pagegate.processors.formats.blocks import Block
from pagegate.processors.source import SourceFile, SourcePage
from pagegate.schemas.document import ElementType
from pagegate.schemas.locator import Locator

KINDS = ("PNG", "JPEG", "GIF", "BMP", "TIFF", "WEBP")
SHORTEST_SIDE, LONGEST_SIDE = 16, 80
"""Pixels. A picture whose sides are not at least this long is a bullet, a rule or an icon."""
POINTS_PER_PIXEL = 0.5
LONGEST_PAGE = 1200
"""Points. A picture's own resolution is ignored, since screenshots and photographs state theirs at random."""


def figure(picture: str, locator: Locator, alt_text: str | None) -> Block:
    return Block(
        ElementType.FIGURE, "", locator, "picture", picture=picture, alt_text=" ".join((alt_text or "").split()) or None
    )


def is_large_enough_for_ocr(data: bytes) -> bool:
    from PIL import Image

    try:
        with warnings.catch_warnings(action="ignore"):
            size = Image.open(io.BytesIO(data), formats=KINDS).size
    except (OSError, ValueError, Image.DecompressionBombError):
        return False
    return min(size) >= SHORTEST_SIDE and max(size) >= LONGEST_SIDE


class PicturePages(SourceFile):
    def __init__(self, picture: Callable[[int], bytes]) -> None:
        super().__init__(b"", "image/png")
        self._picture = picture

    def page(self, number: int) -> SourcePage:
        from PIL import Image

        if self._page is None or self._page.number != number:
            data = self._picture(number)
            picture = Image.open(io.BytesIO(data), formats=KINDS)
            if picture.format == "WEBP":  # MuPDF has no decoder for it.
                picture.save(buffer := io.BytesIO(), "PNG", compress_level=1)
                data = buffer.getvalue()
            scale = min(POINTS_PER_PIXEL, LONGEST_PAGE / max(picture.size))
            document = pymupdf.open()
            page = document.new_page(width=picture.width * scale, height=picture.height * scale)
            page.insert_image(page.rect, stream=data, keep_proportion=False)
            self._page = SourcePage(document, 0, number, {})
        return self._page
