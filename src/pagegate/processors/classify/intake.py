"""The checks that a file must pass before any of its pages is read."""

import re

import pymupdf
from pymupdf import mupdf

from pagegate.processors.classify.active_content import find_active_content
from pagegate.processors.source import PDF, SourceFile
from pagegate.schemas.policy import Limits
from pagegate.schemas.reasons import Reason, ReasonCode

SIGNATURES = {
    b"\x89PNG\r\n\x1a\n": "image/png",
    b"\xff\xd8\xff": "image/jpeg",
    b"II*\x00": "image/tiff",
    b"MM\x00*": "image/tiff",
    b"II+\x00": "image/tiff",
    b"MM\x00+": "image/tiff",
}
HEADER_REACH = 1024
"""Readers accept this many stray bytes before a PDF's header, and mail gateways do add some."""
LOOK_ALIKES = {
    rb"(?i)\s*(\xef\xbb\xbf)?\s*<(!doctype|html|head|body|\?xml)": "a web page, often an error page saved in its place",
    rb"PK\x03\x04": "a ZIP archive or an Office file",
    rb"\xd0\xcf\x11\xe0": "an Office file",
}
PDF_OBJECT = re.compile(rb"\d+\s+\d+\s+obj\b|\bxref\b")
CUT_OFF = "The file stops before its end, as after an interrupted transfer. Send it again."


class RefusedError(Exception):
    def __init__(self, code: ReasonCode, message: str) -> None:
        super().__init__(message)
        self.reason = Reason(code=code, message=message)


def sniff(data: bytes) -> str:
    """The media type, by content alone."""
    if not data:
        raise RefusedError(ReasonCode.EMPTY_FILE, "The file is empty. Send it again.")
    for signature, media_type in SIGNATURES.items():
        if data.startswith(signature):
            return media_type
    what = next((what for pattern, what in LOOK_ALIKES.items() if re.match(pattern, data[:HEADER_REACH])), None)
    if what is None and b"%PDF-" in data[:HEADER_REACH]:
        return PDF
    message = f"The file is {what or 'of an unknown kind'}. Send a PDF, PNG, JPEG or TIFF."
    raise RefusedError(ReasonCode.UNSUPPORTED_TYPE, message)


def inspect(source: SourceFile, data: bytes, limits: Limits) -> int:
    """The number of pages of a file that is fit to be read."""
    if _is_cut_off(data, source.media_type):
        raise RefusedError(ReasonCode.TRUNCATED, CUT_OFF)
    try:
        if source.media_type == PDF and source.document.needs_pass:
            raise RefusedError(ReasonCode.ENCRYPTED, "The file needs a password. Send it again with --password.")
        if not (pages := source.page_count):
            raise RefusedError(ReasonCode.DAMAGED_FILE, "The file holds no page. Export it again.")
        if pages > limits.max_pages:
            message = (
                f"The file has {pages:,} pages and the limit is {limits.max_pages:,}. "
                "Split it, or raise max_pages in the policy."
            )
            raise RefusedError(ReasonCode.TOO_MANY_PAGES, message)
        if source.media_type == PDF:
            _check_pdf(source.document, limits)
    except (RuntimeError, ValueError, mupdf.FzErrorBase) as error:
        raise RefusedError(ReasonCode.DAMAGED_FILE, f"The file cannot be opened ({error}). Export it again.") from error
    return pages


def _is_cut_off(data: bytes, media_type: str) -> bool:
    """MuPDF repairs a cut file without complaint and shows whatever is left, so the end is checked here."""
    if media_type == PDF:
        end = data.rfind(b"%%EOF")
        # Padding after the end is harmless. Objects there are a later revision, or the body of a linearized file.
        return end < 0 or PDF_OBJECT.search(data, end) is not None
    if media_type == "image/png":
        return b"IEND" not in data
    if media_type == "image/jpeg":
        # An embedded thumbnail has an end marker too, but that comes before the last scan starts.
        return data.rfind(b"\xff\xd9") < data.find(b"\xff\xda", max(data.rfind(b"\xff\xd8\xff"), 0))
    from pagegate.processors.tiff import is_cut_tiff

    return is_cut_tiff(data)


def _check_pdf(document: pymupdf.Document, limits: Limits) -> None:
    if not document.permissions & pymupdf.PDF_PERM_COPY and not limits.allow_copy_protected:
        message = (
            "The file's owner forbids copying its text. Ask for a copy that allows it or, if you have the right to "
            "index it, set allow_copy_protected in the policy."
        )
        raise RefusedError(ReasonCode.EXTRACTION_FORBIDDEN, message)
    if what := find_active_content(document):
        raise RefusedError(ReasonCode.ACTIVE_CONTENT, f"The file {what}. Print it to a plain PDF and send that.")
