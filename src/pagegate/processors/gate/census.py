"""The rules for a file without pages. They compare its elements with a count of its letters, the census."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np

from pagegate.processors.gate.view import letters, quote
from pagegate.schemas.document import Document, Element
from pagegate.schemas.policy import Limits
from pagegate.schemas.reasons import Reason, ReasonCode

PAGE_LETTERS = 3000
"""`max_lost_text` is a share of a page, so a longer file may lose no more than a page of this many letters."""
CHUNK = 1 << 20
FEWEST_UNREADABLE = 3
MOST_PASSAGES = 200


def count_letters(texts: Iterable[str]) -> Counter[str]:
    """Letters and digits, whatever their case, accents, or place above or below the line."""
    text, counts = "".join(texts), Counter[str]()
    for start in range(0, len(text), CHUNK):
        tally = np.bincount(np.frombuffer(text[start : start + CHUNK].encode("utf-32-le", "replace"), np.uint32))
        for code in np.flatnonzero(tally).tolist():
            for letter in filter(str.isalnum, unicodedata.normalize("NFKD", chr(code)).upper().casefold()):
                counts[letter] += int(tally[code])
    return counts


def declared_letters(elements: list[Element]) -> Counter[str]:
    """Counts the elements' letters. Text from pictures is left out, so that it cannot hide a loss."""
    return count_letters(e.text for e in elements if not (e.figure or (e.locator and e.locator.picture)))


def accounted_for(document: Document, limits: Limits) -> Iterator[Reason]:
    assert document.census is not None
    expected = Counter(document.census.letters)
    lost = (expected - declared_letters(document.elements)).total()
    if lost > limits.max_lost_text * min(expected.total(), PAGE_LETTERS):
        such_as = "".join(f", such as {quote(text)}" for text in document.census.missing[:1])
        message = f"{lost:,} of the file's {expected.total():,} letters are in no element{such_as}."
        yield Reason(
            code=ReasonCode.TEXT_LOST, message=message, action="Compare the text with the file, or ask for a PDF."
        )


def decoded_whole(document: Document, limits: Limits) -> Iterator[Reason]:
    """Reports many replacement characters, which show that text is not in the character set that the file declares."""
    assert document.census is not None
    broken = [(count, each) for each in document.elements if each.searchable and (count := each.text.count("\ufffd"))]
    total = sum(count for count, _ in broken)
    if total >= FEWEST_UNREADABLE and total > limits.max_lost_text * sum(document.census.letters.values()):
        message = f"{total:,} characters could not be decoded, as in {quote(broken[0][1].text[:200])}."
        yield Reason(code=ReasonCode.UNREADABLE_TEXT, message=message, action="Have the file saved as UTF-8.")


def headed_tables(document: Document, limits: Limits) -> Iterator[Reason]:
    for element in document.elements if limits.require_table_headers else ():
        if element.table and not any(cell.role == "column_header" and cell.text for cell in element.table.cells):
            yield Reason(code=ReasonCode.LOST_HEADER, message=f"The table at {element.locator} has no header row.")


def passages(document: Document) -> Iterator[tuple[None, str]]:
    """The searchable text in stretches of about a page."""
    text = " ".join(element.text for element in document.elements if element.searchable)
    step = max(PAGE_LETTERS, len(text) // MOST_PASSAGES)
    for start in range(0, len(text), step):
        yield None, text[start : start + PAGE_LETTERS]


def not_empty(document: Document) -> Iterator[Reason]:
    if not (document.children or any(element.searchable or element.figure for element in document.elements)):
        skipped = (
            f" Its files are of types that are not read, such as {quote(document.skipped_members[0])}."
            if document.skipped_members
            else ""
        )
        yield Reason(code=ReasonCode.NO_TEXT, message=f"The file shows no text and no figure.{skipped}")


def withheld_share(document: Document) -> float:
    """The share of the document's letters that are withheld in its pictures. It is 1 if there is no text."""
    doubtful = sum(len(letters(part.reading)) for part in document.withheld)
    return doubtful / max(characters, doubtful) if (characters := document.fingerprint.characters) else 1.0
