"""Why a document is in quarantine."""

from enum import StrEnum

from pagegate.schemas.base import Model


class ReasonCode(StrEnum):
    EMPTY_FILE = "empty_file"
    UNSUPPORTED_TYPE = "unsupported_type"
    ENCRYPTED = "encrypted"
    EXTRACTION_FORBIDDEN = "extraction_forbidden"
    ACTIVE_CONTENT = "active_content"
    TRUNCATED = "truncated"
    DAMAGED_FILE = "damaged_file"
    TOO_LARGE = "too_large"
    TOO_MANY_PAGES = "too_many_pages"
    SOURCE_MISSING = "source_missing"
    PAGE_MISSING = "page_missing"
    PAGE_UNRENDERED = "page_unrendered"
    PAGE_CRASHED = "page_crashed"
    PAGE_TIMEOUT = "page_timeout"
    PAGE_MEMORY = "page_memory"
    INKED_BUT_EMPTY = "inked_but_empty"
    UNREADABLE_TEXT = "unreadable_text"
    UNSUPPORTED_SCRIPT = "unsupported_script"
    BOX_OFF_PAGE = "box_off_page"


class Reason(Model):
    code: ReasonCode
    page: int | None = None
    """Null where the fault is the whole document's."""
    message: str
