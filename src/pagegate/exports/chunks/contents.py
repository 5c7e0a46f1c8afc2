"""Tables of contents. They match every question and answer none, so they are in no chunk."""

import re
from collections import defaultdict
from itertools import pairwise

from pagegate.processors.labels import CONTENTS
from pagegate.schemas.document import HEADINGS, WITHHELD, Element

ENTRY = re.compile(r"(.*[^\W\d_].*?)[\s.…]+(?:(\d{1,2})[-–])?(\d{1,4})\s*", re.DOTALL)
"""A name and a page, such as 12 or 3-2."""
LONGEST_ENTRY = 300
MOST = 0.75
"""The share of lines that must be entries, and of page numbers that must rise."""


def contents_of(elements: list[Element]) -> set[str]:
    """The IDs of the entries, and of the headings over them.

    A price list has leaders too, and a packing list is headed "Contents". So the numbers must rise, and the entries
    must name the document's headings, or stand on or just after a page headed as contents. A table must do both.
    """
    names = {_letters(element.text) for element in elements if element.type in HEADINGS}
    pages: dict[int, list[Element]] = defaultdict(list)
    for element in elements:
        pages[element.page].append(element)
    found: set[str] = set()
    previous = False
    for page in pages.values():
        expected = previous or any(CONTENTS.match(element.text) for element in page if element.type in HEADINGS)
        listing = [
            (element, entries)
            for element in page
            if (entries := _entries(element))
            and (not element.table or (expected and any(_letters(entry[1]) in names for entry in entries)))
        ]
        entries = [entry for _, some in listing for entry in some]
        numbers = [(int(entry[2] or 0), int(entry[3])) for entry in entries]
        rises = len(set(numbers)) > 2 and sum(a <= b for a, b in pairwise(numbers)) >= MOST * (len(numbers) - 1)
        named = sum(_letters(entry[1]) in names for entry in entries)
        if previous := rises and (expected or named >= len(entries) / 2):
            found |= {element.element_id for element, _ in listing}
    for following, element in pairwise(reversed(elements)):
        if element.type in HEADINGS and following.element_id in found and WITHHELD not in element.text:
            found.add(element.element_id)
    return found


def _entries(element: Element) -> list[re.Match[str]]:
    """The element's lines, if it is an entry or a narrow table of entries."""
    if WITHHELD in element.text or not (element.role == "contents" or (element.table and element.table.columns <= 3)):
        return []
    lines = element.text.splitlines() if element.table else [element.text]
    entries = [entry for line in lines if len(line) <= LONGEST_ENTRY and (entry := ENTRY.fullmatch(line))]
    return entries if len(entries) >= MOST * (len(lines) - 1) else []


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, text)).casefold()
