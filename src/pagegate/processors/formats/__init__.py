"""A backend for each format, behind the protocol in `backend.py`. docs/formats.md says what each reads."""

from importlib import import_module
from typing import TYPE_CHECKING

from pagegate.processors.formats import media

if TYPE_CHECKING:  # A backend's libraries are loaded only when a file of its type comes.
    from pagegate.processors.formats.backend import Backend

BACKENDS = {
    **dict.fromkeys(media.PAGINATED, "paginated.Paginated"),
    media.DOCX: "word.Word",
    media.PPTX: "slides.Presentation",
    media.XLSX: "sheets.workbook.Workbook",
    media.CSV: "sheets.delimited.Delimited",
    media.HTML: "web.WebPage",
    media.MARKDOWN: "web.markdown.Markdown",
    media.TEXT: "text.PlainText",
    media.MAIL: "mail.Mail",
    media.HWPX: "hangul.Hangul",
    media.ZIP: "archive.Archive",
}


def backend_for(media_type: str) -> type["Backend"]:
    """Returns the backend class for a media type. A type that LibreOffice converts gets that of the converted file."""
    module, _, name = BACKENDS[media.CONVERTED.get(media_type, media_type)].rpartition(".")
    backend: type[Backend] = getattr(import_module(f"{__name__}.{module}"), name)
    return backend
