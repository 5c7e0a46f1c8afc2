"""A line whose text is known, which a model must read before it is trusted with documents."""

from collections.abc import Callable, Sequence

import numpy as np
import pymupdf

from pagegate.processors.ocr.engine import LATIN, Glyph, Gray

LINES = {
    LATIN: ("Close valve 7 before you check the pump at 450 rpm", "helv"),
    "ko": ("펌프를 점검하기 전에 밸브를 닫으십시오", "cjk"),
    "ru": ("Закройте клапан перед проверкой насоса", "helv"),
}
"""Each with one of MuPDF's built-in fonts."""
DPI = 200


def reads_known_line(read: Callable[[Sequence[Gray]], list[list[Glyph]]], language: str = LATIN) -> bool:
    """Spaces do not count, and one character may be wrong."""
    from rapidfuzz.distance import Levenshtein

    page = known_page(language)
    rows, columns = np.nonzero(page < 128)
    [glyphs] = read([page[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]])
    found = "".join(glyph.text for glyph in glyphs)
    return Levenshtein.distance(found.replace(" ", ""), LINES[language][0].replace(" ", "")) <= 1


def known_page(language: str) -> Gray:
    text, font = LINES[language]
    page = pymupdf.open().new_page(width=400, height=120)
    writer = pymupdf.TextWriter(page.rect)
    writer.append((30, 60), text, pymupdf.Font(font), fontsize=13)
    writer.write_text(page)
    picture = page.get_pixmap(dpi=DPI, colorspace="gray")
    return np.frombuffer(picture.samples, np.uint8).reshape(picture.height, picture.width)
