"""The supported media types, and their detection from a file's content and name."""

import io
import re
import zipfile
from pathlib import PurePosixPath

from pagegate.processors.refusal import CUT_OFF, NEEDS_PASSWORD, RefusedError
from pagegate.schemas.reasons import ReasonCode

PDF, PNG, JPEG, TIFF = "application/pdf", "image/png", "image/jpeg", "image/tiff"
DOCX = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
PPTX = "application/vnd.openxmlformats-officedocument.presentationml.presentation"
XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
HWPX, ZIP, MAIL = "application/hwp+zip", "application/zip", "message/rfc822"
HTML, MARKDOWN, TEXT, CSV = "text/html", "text/markdown", "text/plain", "text/csv"
DOC, XLS, PPT, RTF = (
    "application/msword",
    "application/vnd.ms-excel",
    "application/vnd.ms-powerpoint",
    "application/rtf",
)
XLSB = "application/vnd.ms-excel.sheet.binary.macroEnabled.12"
ODT, ODS, ODP = (f"application/vnd.oasis.opendocument.{kind}" for kind in ("text", "spreadsheet", "presentation"))

SUFFIXES = {
    PDF: "pdf", PNG: "png", JPEG: "jpg jpeg", TIFF: "tif tiff",
    DOCX: "docx docm dotx dotm", PPTX: "pptx pptm ppsx potx", XLSX: "xlsx xlsm xltx", HWPX: "hwpx",
    HTML: "html htm xhtml", MARKDOWN: "md markdown", TEXT: "txt", CSV: "csv tsv", MAIL: "eml mht mhtml", ZIP: "zip",
    DOC: "doc dot", XLS: "xls", XLSB: "xlsb", PPT: "ppt pps", RTF: "rtf", ODT: "odt ott", ODS: "ods", ODP: "odp",
}  # fmt: skip
BY_SUFFIX = {f".{suffix}": media_type for media_type, suffixes in SUFFIXES.items() for suffix in suffixes.split()}
PAGINATED = frozenset({PDF, PNG, JPEG, TIFF})
PLAIN = frozenset({HTML, MARKDOWN, TEXT, CSV, MAIL})
"""Types that have no signature, so that the name decides between them."""
CONVERTED = {DOC: DOCX, RTF: DOCX, ODT: DOCX, XLS: XLSX, XLSB: XLSX, ODS: XLSX, PPT: PPTX, ODP: PPTX}
"""What LibreOffice makes of each type that needs it."""

SIGNATURES = {
    b"\x89PNG\r\n\x1a\n": PNG, b"\xff\xd8\xff": JPEG, b"%PDF-": PDF, b"{\\rtf": RTF,
    **dict.fromkeys((b"II*\x00", b"MM\x00*", b"II+\x00", b"MM\x00+"), TIFF),
}  # fmt: skip
HEADER_REACH = 1024
"""Readers accept this many stray bytes before a PDF's header, and mail gateways do add some."""
WEB_PAGE = re.compile(
    rb"(?is)(?:\xef\xbb\xbf)?\s*(?:<\?xml.*?>\s*|<!--.*?-->\s*){0,4}<(?:!doctype html|html|head|body|table|meta)"
)
MAIL_HEADER = re.compile(rb"(?im)^(?:mime-version|received|message-id|from|subject):")
COMPOUND_STREAMS = {"worddocument": DOC, "workbook": XLS, "book": XLS, "powerpoint document": PPT}
CODE_PAGES = (
    "ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be cp1250 cp1251 cp1252 cp1253 cp1254 cp1255 cp1256 cp874 "
    "cp932 cp949 gb18030 big5 koi8-r cp866"
)
"""The encodings that chardet may choose. With its full list, short files are often detected wrongly."""
PRIORS = {"Windows-1252": 1.25, "CP949": 1.15}
"""Weights for near ties. Without them, a file with few non-ASCII characters has £5 read as Ł5, or Korean as Arabic."""


def named_type(name: str) -> str | None:
    return BY_SUFFIX.get(PurePosixPath(name).suffix.lower())


def has_pages(media_type: str | None) -> bool:
    """Whether files of this type have pages. An unknown type is treated as paginated."""
    return media_type is None or media_type in PAGINATED


def is_supported(name: str) -> bool:
    """Whether to ingest a file found in a folder or archive. Temporary files of macOS and Office are skipped."""
    return named_type(name) is not None and not PurePosixPath(name).name.startswith(("._", "~$"))


def decode_text(data: bytes) -> str:
    """Decodes a text file that does not declare its encoding."""
    import chardet

    guesses = chardet.detect_all(
        data, ignore_threshold=True, max_bytes=len(data) + 1, include_encodings=CODE_PAGES.split()
    )
    best = max(guesses, key=lambda guess: guess["confidence"] * PRIORS.get(guess["encoding"] or "", 1))
    return data.decode(best["encoding"] or "utf-8", "replace")


def has_pdf_header(data: bytes) -> bool:
    return b"%PDF-" in data[:HEADER_REACH]


def sniff(data: bytes, name: str = "") -> str:
    """Returns the media type, or raises `RefusedError`. The name only chooses between text formats."""
    if not data:
        raise RefusedError(ReasonCode.EMPTY_FILE, "The file is empty. Send it again.")
    for signature, media_type in SIGNATURES.items():
        if data.startswith(signature):
            return media_type
    if data.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return _zip_type(data)
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        return _compound_type(data)
    head, named = data[:HEADER_REACH], named_type(name)
    is_text = b"\0" not in head or head.startswith((b"\xff\xfe", b"\xfe\xff")) or not any(head[1:8:2])
    if named in PLAIN and is_text and head.strip(b"\0"):
        return named
    if WEB_PAGE.match(head):
        if named in (None, DOC, XLS):  # Reporting systems export web pages under these two suffixes.
            return HTML
        raise _unsupported("a web page, often an error page saved in its place")
    if has_pdf_header(data):
        return PDF
    if named in (None, DOC) and len(MAIL_HEADER.findall(head)) > 1:
        return MAIL
    if named == XLS and is_text and b"\t" in head and not head.startswith(b"<"):
        return CSV
    raise _unsupported("named as text, but has NUL bytes in it" if named in PLAIN else "of an unknown kind")


def _unsupported(what: str) -> RefusedError:
    return RefusedError(ReasonCode.UNSUPPORTED_TYPE, f"The file is {what}. Send a PDF, or another type that is read.")


def _zip_type(data: bytes) -> str:
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
    except zipfile.BadZipFile as error:  # Its directory is at the end.
        raise RefusedError(ReasonCode.TRUNCATED, CUT_OFF) from error
    names = {name.replace("\\", "/").lower() for name in archive.namelist()}
    if "contents/section0.xml" in names:
        return HWPX
    if "[content_types].xml" in names:
        folders = {name.partition("/")[0] for name in names}
        if "xl/workbook.bin" in names:
            return XLSB
        for folder, media_type in (("word", DOCX), ("ppt", PPTX), ("xl", XLSX)):
            if folder in folders:
                return media_type
        raise _unsupported("an Office file, but not of Word, PowerPoint or Excel")
    if "content.xml" in names and "mimetype" in archive.namelist():
        declared = archive.open("mimetype").read(100).decode(errors="replace").strip().removesuffix("-template")
        if declared not in (ODT, ODS, ODP):
            raise _unsupported("an OpenDocument file, but no text, spreadsheet or presentation")
        return declared
    return ZIP


def _compound_type(data: bytes) -> str:
    import olefile

    streams = {path[0].lower() for path in olefile.OleFileIO(io.BytesIO(data)).listdir()}
    if streams & {"encryptedpackage", "encryptedsummary"}:
        raise RefusedError(ReasonCode.ENCRYPTED, NEEDS_PASSWORD)
    for stream, media_type in COMPOUND_STREAMS.items():
        if stream in streams:
            return media_type
    if "fileheader" in streams:
        raise _unsupported("in Hangul's older format, which can be saved as HWPX")
    raise _unsupported(
        "an Outlook message, which can be saved as EML"
        if "__properties_version1.0" in streams
        else "of an unknown kind"
    )
