"""Damage that MuPDF works around: it draws what it can of a broken page, and only warns of the rest."""

import contextlib
import re
import zlib
from functools import lru_cache

import pymupdf
from pymupdf import mupdf

from pagegate.processors.source import SourcePage
from pagegate.schemas.reasons import Reason, ReasonCode

LOSSES = re.compile(
    r"zlib error|read error|premature end|unknown filter|too many syntax errors|syntax error in|stack overflow"
    r"|array not closed|cannot render glyph|cannot draw text|is no font dict|missing descendant fonts"
    r"|cannot find XObject|content stream is not a stream|non-page object|truncated image|Corrupt JPEG|jpeg error"
    r"|cannot load (?:image|jpx|jbig2)|expected string|cannot load content stream part",
    re.IGNORECASE,
)
"""Warnings that mean content is missing. Sound files raise others, such as for a reference to a deleted object."""
FLATE_ENDED = "premature end of data in flate filter"
ZLIB_HEADER, SYNC_FLUSH = 2, b"\0\0\xff\xff"


def forget_warnings() -> None:
    pymupdf.TOOLS.mupdf_warnings(reset=True)


def damage_reasons(source: SourcePage) -> list[Reason]:
    """A reason if MuPDF has warned of lost content since `forget_warnings`."""
    warnings = pymupdf.TOOLS.mupdf_warnings(reset=True)
    if FLATE_ENDED in warnings and not _has_cut_stream(source.document):
        warnings = re.sub(f"{FLATE_ENDED}|read error; treating as end of file", "", warnings)
    if found := LOSSES.search(warnings):
        message = f"Part of the page is damaged and could not be drawn ({found[0]}). Ask for a new copy of the file."
        return [Reason(code=ReasonCode.PAGE_UNRENDERED, page=source.number, message=message)]
    return []


@lru_cache(maxsize=1)
def _has_cut_stream(document: pymupdf.Document) -> bool:
    """MuPDF gives the same warning for a stream that lacks only its checksum or its closing block, and lost nothing."""
    for xref in range(1, document.xref_length()):
        with contextlib.suppress(RuntimeError, mupdf.FzErrorBase):  # The table lists objects that are not there.
            filters = document.xref_get_key(xref, "Filter")[1] if document.xref_is_stream(xref) else ""
            if filters.lstrip("[ ").startswith("/FlateDecode") and not _is_whole(document.xref_stream_raw(xref)):
                return True
    return False


def _is_whole(data: bytes) -> bool:
    inflater, rest = zlib.decompressobj(-zlib.MAX_WBITS), data[ZLIB_HEADER:]
    try:
        while not inflater.eof and inflater.decompress(rest, 1 << 20):
            rest = inflater.unconsumed_tail
    except zlib.error:
        return False
    return inflater.eof or not data or data.rstrip(b"\r\n").endswith(SYNC_FLUSH)
