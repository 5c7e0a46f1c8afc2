"""What a document is called. A PDF's own Title field is not used: it is often a file name, or another document's."""

import re
from collections import Counter
from itertools import takewhile
from pathlib import PurePath

from pagegate.exports.binding import squeeze
from pagegate.exports.context import readable
from pagegate.schemas.document import HEADINGS, WITHHELD, Document, Element, ElementType

LONGEST, JOINED = 120, 80
"""Characters of one line of a title, and of several together."""
COVER = 600
"""The most characters on a cover page."""
WORD = re.compile(r"[^\W\d_]{3,}|[^\W\d_\x00-\u1fff]{2}")
"""Three letters, or two in the scripts of East Asia. It tells a name from what OCR makes of a logo."""
NUMBERED = re.compile(r"[제第]?\s*\d{1,2}(?!\d)")
NO_NAME = re.compile(r"©|copyright|www\.|https?:|@", re.IGNORECASE)


def document_title(document: Document) -> str:
    """The producer's `title` label, or the printed title with the running head, or else the file's name."""
    if given := document.metadata.labels.get("title", "").strip():
        return squeeze(given)
    parts: list[str] = []
    for text in (*_printed(document), *_running_heads(document)):
        is_new = any(word not in " ".join(parts).casefold() for word in _words(text))
        if is_new and WITHHELD not in text and (not parts or len(", ".join([*parts, text])) <= JOINED):
            parts.append(text)
    name = squeeze(re.sub(r"[_-]+", " ", PurePath(document.source.name).stem))
    if len(WORD.findall(" ".join(parts))) < 2 and not _words(name) <= _words(" ".join(parts)):
        parts.append(name)
    return ", ".join(parts)


def _words(text: str) -> set[str]:
    return set(WORD.findall(text.casefold()))


def _printed(document: Document) -> list[str]:
    elements = [element for element in readable(document) if element.type is not ElementType.FIGURE]
    first = list(takewhile(lambda element: element.page == elements[0].page, elements))
    titles = [element for element in first if element.type is ElementType.TITLE]
    is_cover = len(document.pages) > 2 and all(element.page == 1 for element in first)
    is_cover = is_cover and sum(len(element.text) for element in first) <= COVER
    if is_cover and (headings := [element for element in first if element.type is ElementType.HEADING]):
        return [squeeze(element.text) for element in (*titles, *headings) if len(element.text) <= LONGEST]
    opening = list(takewhile(_is_name, first[:2]))
    # A heading with others of its rank after it names only the first section.
    ranks = Counter(element.level for element in elements if element.type is ElementType.HEADING)
    opening = list(takewhile(lambda each: each.type is not ElementType.HEADING or ranks[each.level] == 1, opening))
    return [squeeze(element.text) for element in (*titles, *opening)]


def _is_name(element: Element) -> bool:
    is_line = element.type is ElementType.PARAGRAPH and not element.heading_path and element.text[-1] not in ".:;!?。"
    return (is_line or element.type in HEADINGS) and len(element.text) <= LONGEST and not NUMBERED.match(element.text)


def _running_heads(document: Document) -> list[str]:
    """Headers and footers that stand on most pages name the document or its maker, rather than a chapter."""
    heads = {
        (squeeze(element.text), element.page)
        for element in document.elements
        if element.type in (ElementType.HEADER, ElementType.FOOTER) and not element.role
    }
    pages = Counter(text for text, _ in sorted(heads) if len(text) <= LONGEST / 2 and not NO_NAME.search(text))
    usual = [text for text, count in pages.items() if count > max(2, len(document.pages) / 2)]
    return sorted((text for text in usual if text not in document.printed_labels.values()), key=len, reverse=True)[:2]
