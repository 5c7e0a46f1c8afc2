"""Damage that MuPDF works around: it draws what it can of a broken page, and only warns of the rest."""

import re

import pymupdf

from pagegate.schemas.reasons import Reason, ReasonCode

LOSSES = re.compile(
    r"zlib error|read error|premature end|unknown filter|too many syntax errors|syntax error in|stack overflow"
    r"|array not closed|cannot render glyph|cannot draw text|is no font dict|missing descendant fonts"
    r"|cannot find XObject|content stream is not a stream|non-page object|truncated image|Corrupt JPEG|jpeg error"
    r"|cannot load (?:image|jpx|jbig2)|expected string|cannot load content stream part",
    re.IGNORECASE,
)
"""Warnings that mean content is missing. Sound files raise others, such as for a reference to a deleted object."""


def forget_warnings() -> None:
    pymupdf.TOOLS.mupdf_warnings(reset=True)


def damage_met(page: int) -> list[Reason]:
    """What went wrong since `forget_warnings`."""
    if found := LOSSES.search(pymupdf.TOOLS.mupdf_warnings(reset=True)):
        message = f"Part of the page is damaged and could not be drawn ({found[0]}). Ask for a new copy of the file."
        return [Reason(code=ReasonCode.PAGE_UNRENDERED, page=page, message=message)]
    return []
