"""The checks that a file must pass before any of its pages is read."""

import io
import re
import warnings

import numpy as np
import pymupdf
from pymupdf import mupdf

from pagegate.processors.source import PDF, SourceFile
from pagegate.schemas.policy import Limits
from pagegate.schemas.reasons import Reason, ReasonCode

SIGNATURES = {
    b"\x89PNG\r\n\x1a\n": "image/png",
    b"\xff\xd8\xff": "image/jpeg",
    b"II*\x00": "image/tiff",
    b"MM\x00*": "image/tiff",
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
        document = source.document
        if document.needs_pass:
            raise RefusedError(ReasonCode.ENCRYPTED, "The file needs a password. Send a copy without one.")
        pages: int = document.page_count
        if not pages:
            raise RefusedError(ReasonCode.DAMAGED_FILE, "The file holds no page. Export it again.")
        if pages > limits.max_pages:
            message = (
                f"The file has {pages:,} pages and the limit is {limits.max_pages:,}. "
                "Split it, or raise max_pages in the policy."
            )
            raise RefusedError(ReasonCode.TOO_MANY_PAGES, message)
        if source.media_type == PDF:
            _check_rights(document)
            _check_actions(document)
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
    return is_cut_tiff(data)


def is_cut_tiff(data: bytes) -> bool:
    """A TIFF has no end marker: it is whole if each page's directory and pixels lie within it."""
    from PIL import ImageSequence, TiffImagePlugin

    with warnings.catch_warnings(action="error"):  # Pillow only warns of a directory that is cut.
        try:
            for page in ImageSequence.Iterator(TiffImagePlugin.TiffImageFile(io.BytesIO(data))):
                tags = page.getexif()
                starts = tags.get(TiffImagePlugin.STRIPOFFSETS) or tags.get(TiffImagePlugin.TILEOFFSETS, 0)
                lengths = tags.get(TiffImagePlugin.STRIPBYTECOUNTS) or tags.get(TiffImagePlugin.TILEBYTECOUNTS, 0)
                if np.max(np.add(starts, lengths)) > len(data):
                    return True
        except (UserWarning, OSError, SyntaxError, TypeError, ValueError):
            return True
    return False


def _check_rights(document: pymupdf.Document) -> None:
    if not document.permissions & pymupdf.PDF_PERM_COPY:
        message = "The file's owner forbids copying its text. Ask for a copy that allows it."
        raise RefusedError(ReasonCode.EXTRACTION_FORBIDDEN, message)


def _check_actions(document: pymupdf.Document) -> None:
    """Refuses what runs by itself on opening, or starts a program. Scripts that format form fields are ordinary."""
    catalog = document.pdf_catalog()
    if document.xref_get_key(catalog, "OpenAction/S")[1] in ("/JavaScript", "/Launch"):
        raise _active("runs a script or a program when it is opened")
    has_form = document.xref_get_key(catalog, "AcroForm")[0] != "null"
    if not has_form and document.xref_get_key(catalog, "Names/JavaScript")[0] != "null":
        raise _active("runs a script when it is opened")
    if document.xref_get_key(catalog, "NeedsRendering")[1] == "true":
        raise _active("is a dynamic XFA form, whose pages only a script can draw")
    pdf = mupdf.pdf_specifics(document.this)
    for index in range(document.page_count):
        page = mupdf.pdf_lookup_page_obj(pdf, index)
        if page.pdf_dict_getp("AA/O/S").pdf_to_name() in ("JavaScript", "Launch"):
            raise _active(f"runs a script or a program when page {index + 1} is shown")
        annotations = page.pdf_dict_gets("Annots")
        for position in range(annotations.pdf_array_len()):
            if annotations.pdf_array_get(position).pdf_dict_getp("A/S").pdf_to_name() == "Launch":
                raise _active(f"has a link on page {index + 1} that starts a program")


def _active(what: str) -> RefusedError:
    return RefusedError(ReasonCode.ACTIVE_CONTENT, f"The file {what}. Print it to a plain PDF and send that.")
