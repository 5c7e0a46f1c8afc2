"""The backend for PDFs and pictures. It checks the file before any page is read, and lists a PDF's attachments."""

import re
from collections.abc import Iterator
from functools import cached_property, partial

import pymupdf
from pymupdf import mupdf

from pagegate.processors.classify.active_content import find_active_content
from pagegate.processors.formats.backend import Backend, Member
from pagegate.processors.refusal import CUT_OFF, RefusedError
from pagegate.processors.source import PDF, SourceFile, as_pdf
from pagegate.schemas.policy import Limits
from pagegate.schemas.reasons import ReasonCode

NEEDS_PASSWORD = "The file needs a password, and none or a wrong one was given. Send it again with --password."
PDF_OBJECT = re.compile(rb"\d+\s+\d+\s+obj\b|\bxref\b")


class Paginated(Backend):
    @cached_property
    def pages(self) -> SourceFile:
        return SourceFile(self.data, self.media_type, for_reading=True)

    def inspect(self) -> int:
        source, data, limits = self.pages, self.data, self.limits
        if _is_truncated(data, source.media_type):
            raise RefusedError(ReasonCode.TRUNCATED, CUT_OFF)
        try:
            if source.media_type == PDF and source.document.needs_pass:
                raise RefusedError(ReasonCode.ENCRYPTED, NEEDS_PASSWORD)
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
            raise RefusedError(
                ReasonCode.DAMAGED_FILE, f"The file cannot be opened ({error}). Export it again."
            ) from error
        return pages

    def members(self) -> Iterator[Member]:
        """Yields the files of a portfolio, and those attached to the document or to a page."""
        if self.media_type != PDF:
            return
        try:
            # The dictionary of an embedded file's stream is never compressed, so most PDFs need no search of pages.
            yield from _embedded_files(self.pages.document, b"/EmbeddedFile" in self.data or b"/Params" in self.data)
        except mupdf.FzErrorBase as error:
            raise RefusedError(
                ReasonCode.DAMAGED_FILE, f"An attachment cannot be read ({error}). Export it again."
            ) from error


def _embedded_files(document: pymupdf.Document, on_pages: bool) -> Iterator[Member]:
    pdf = as_pdf(document)
    named = mupdf.pdf_load_name_tree(pdf, mupdf.pdf_new_name("EmbeddedFiles"))
    specifications = [named.pdf_dict_get_val(index) for index in range(named.pdf_dict_len())]
    for number in range(document.page_count if on_pages else 0):
        annotations = mupdf.pdf_lookup_page_obj(pdf, number).pdf_dict_gets("Annots")
        specifications += [annotations.pdf_array_get(n).pdf_dict_gets("FS") for n in range(annotations.pdf_array_len())]
    streams = {
        each.pdf_dict_getp("EF/F").pdf_to_num() or each.pdf_dict_getp("EF/UF").pdf_to_num(): each
        for each in specifications
    }
    for xref, each in streams.items():
        if xref and document.xref_is_stream(xref):
            name = each.pdf_dict_gets("UF").pdf_to_text_string() or each.pdf_dict_gets("F").pdf_to_text_string()
            read = partial(document.xref_stream, xref)
            yield Member(name, len(read()), read)


def _is_truncated(data: bytes, media_type: str) -> bool:
    """Whether the file is truncated. MuPDF would silently repair it and show what is left."""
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
