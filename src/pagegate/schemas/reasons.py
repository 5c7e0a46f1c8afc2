"""Why a document is in quarantine, and what to do about it. docs/gate.md lists the same, held to this by a test."""

from enum import StrEnum
from typing import Any, Self

from pagegate.schemas.base import Model

RESEND = "Ask the producer to send the file again."
BETTER_ORIGINAL = "Ask for a better original."
COMPARE = "Compare the text with the page. Approve it if it is right, or retry with OCR forced."
CHECK_TABLE = "Compare the table with the page. Approve it if every value is under its label, or ask for the original."
CHECK_CLASS = "Check that the document is whole and of this class. Approve it, or ask for a complete one."


class ReasonCode(StrEnum):
    """Each is its code, what it means, and the suggested action."""

    meaning: str
    action: str

    def __new__(cls, code: str, meaning: str = "", action: str = "") -> Self:
        member = str.__new__(cls, code)
        member._value_, member.meaning, member.action = code, meaning, action
        return member

    # The file
    EMPTY_FILE = "empty_file", "The file has no bytes.", RESEND
    UNSUPPORTED_TYPE = "unsupported_type", "It is of no type that is read.", "Ask for another format, or exclude it."
    CONVERTER_MISSING = "converter_missing", "Its type needs LibreOffice.", "Install it, then retry by this reason."
    ENCRYPTED = "encrypted", "It needs a password.", "Send it again with --password."
    EXTRACTION_FORBIDDEN = (
        "extraction_forbidden",
        "Its owner forbids copying.",
        "Ask for a copy that allows it, or set allow_copy_protected and retry.",
    )
    ACTIVE_CONTENT = "active_content", "It runs a script or a program.", "Ask for a copy printed to a plain PDF."
    TRUNCATED = "truncated", "It stops before its end.", RESEND
    DAMAGED_FILE = "damaged_file", "It cannot be opened.", "Ask the producer to export the file again."
    TOO_LARGE = "too_large", "It is over a limit of size.", "Have it split, or raise the limit and retry."
    TOO_MANY_PAGES = "too_many_pages", "It is over `max_pages`.", "Have it split, or raise the limit and retry."
    PAGES_OUT_OF_RANGE = "pages_out_of_range", "It has none of the pages asked for.", "Send it with another range."
    SOURCE_MISSING = "source_missing", "The announced object is absent, altered or out of bounds.", RESEND
    MALWARE = "malware", "ClamAV found a signature.", "Do not open the file. Exclude it and tell its owner."
    SCAN_FAILED = "scan_failed", "The file is larger than ClamAV takes.", "Raise its StreamMaxLength, then retry."
    UNDECODABLE_EVENT = "undecodable_event", "An event could not be read.", "Mend its producer, then exclude it."

    # Pages
    PAGE_MISSING = "page_missing", "A page of the file is not in the result.", "Retry."
    PAGE_UNRENDERED = "page_unrendered", "A page could not be drawn.", BETTER_ORIGINAL
    PAGE_CRASHED = "page_crashed", "Reading a page failed twice.", "Retry with OCR forced, or ask for another copy."
    PAGE_TIMEOUT = "page_timeout", "A page took too long.", "Crop the page, or raise PAGEGATE_PAGE_SECONDS and retry."
    PAGE_MEMORY = "page_memory", "A page took too much memory.", "Crop it, or raise PAGEGATE_PAGE_MEMORY_MB and retry."
    INKED_BUT_EMPTY = "inked_but_empty", "A page has marks and gave nothing.", "Retry with OCR forced, or rotated."
    NO_TEXT = "no_text", "No page holds anything.", "Exclude it, or ask whether the wrong side was scanned."

    # Text
    TEXT_LOST = "text_lost", "Text on the page is in no element.", COMPARE
    TEXT_ALTERED = "text_altered", "The elements hold other letters than the page did.", COMPARE
    UNREADABLE_TEXT = (
        "unreadable_text",
        "The text is debris, or OCR is unsure of it.",
        "Retry with the right language or rotation, or ask for a better original.",
    )
    UNSUPPORTED_SCRIPT = (
        "unsupported_script",
        "No OCR engine at hand reads the page's script.",
        "Install the model or language that the message names, then retry with that language.",
    )
    REPEATED_TEXT = "repeated_text", "Text is in the result more often than on the page.", COMPARE
    TEXT_MISMATCH = "text_mismatch", "The text layer is at odds with the image.", COMPARE
    DOUBTFUL_TOKEN = (
        "doubtful_token",
        "A code, quantity or safety state has no sure reading.",
        "Check it against the page. Approve it if it is right, or retry with another engine.",
    )
    WRONG_LANGUAGE = "wrong_language", "The text is not in an expected language.", "Retry with the right language."

    # Structure
    BROKEN_ORDER = "broken_order", "The reading order loops, breaks off or jumps about.", COMPARE
    UNPLACED_CELL = "unplaced_cell", "A table's text is in no cell, or in the wrong one.", CHECK_TABLE
    LOST_HEADER = "lost_header", "A table has lost its header row.", CHECK_TABLE
    COLUMN_CHANGE = "column_change", "A table's columns change part of the way down.", CHECK_TABLE
    BOX_OFF_PAGE = "box_off_page", "A box lies outside its page.", "Retry with OCR forced."
    BOX_OFF_INK = "box_off_ink", "A box is not where its text is.", "Retry with OCR forced, or rotated."
    SCHEMA_VIOLATION = "schema_violation", "The result breaks the format's rules.", "Retry, and report it as a bug."
    FINGERPRINT_DRIFT = (
        "fingerprint_drift",
        "Its counts are far from those of its last accepted run.",
        "Approve it if the document really changed that much.",
    )

    # What the document's class demands
    UNKNOWN_CLASS = "unknown_class", "The policy has no such class.", "Add the class and retry, or mend the producer."
    MISSING_HEADING = "missing_heading", "A required heading is absent.", CHECK_CLASS
    MISSING_PHRASE = "missing_phrase", "A required phrase is absent.", CHECK_CLASS
    MISSING_TABLE = "missing_table", "It has fewer than `min_tables`.", CHECK_CLASS
    MISSING_WARNING = "missing_warning", "It has fewer than `min_warnings`.", CHECK_CLASS
    MISSING_OWNER = "missing_owner", "It names no owner.", "Have it sent again with its owner."
    MISSING_ACCESS = "missing_access", "It names no access rights.", "Have it sent again with its access rights."
    OUTSIDE_VALIDITY = (
        "outside_validity",
        "It has expired, or is not valid yet.",
        "Ask for the current revision, or retry once this one is valid.",
    )

    # What waits for a person, whatever the gate said
    RETRY_PREVIEW = "retry_preview", "It is the preview of a retry.", "Approve it, or undo the retry."
    DECISION_OUTDATED = (
        "decision_outdated",
        "Text that a person approved or corrected is now read differently.",
        "Compare it with the page. Approve the new reading, or confirm the published one.",
    )


class Reason(Model):
    code: ReasonCode
    page: int | None = None
    """Null where the fault is the whole document's."""
    message: str
    action: str = ""
    """What to do about it. Left out, it is the code's own."""
    region: list[float] | None = None
    """Where on the page to look, as a normalized box."""

    def model_post_init(self, context: Any) -> None:
        self.action = self.action or self.code.action
