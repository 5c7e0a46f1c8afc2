"""The printed table of contents. Its lines head nothing themselves, and they name the headings that follow."""

import re
from collections import defaultdict
from itertools import groupby

from pagegate.processors import labels
from pagegate.processors.lines import Style
from pagegate.processors.reconcile.model import Draft
from pagegate.processors.reconcile.numbering import letters, names, rank
from pagegate.schemas.document import FURNITURE, ElementType

FEWEST_ENTRIES = 4
LONGEST_ENTRY = 200
"""Characters."""
CONFIDENCE = 0.95
_PAGE_REFERENCE = re.compile(r"(?:\s*[.·…_]){2,}.*$|\s+\S{1,5}$")


def propose_from_contents(drafts: list[Draft], body: Style) -> None:
    content = [draft for draft in drafts if draft.type not in FURNITURE]
    last_page = {_key(draft): draft.page.number for draft in content if draft.type is ElementType.HEADING}
    listed: dict[str, int] = {}
    continues = False
    for number, group in groupby(content, lambda draft: draft.page.number):
        lines = _contents_lines(list(group), last_page, continues)
        continues = bool(lines)
        for draft in lines:
            if draft.type is ElementType.HEADING:
                reason = "it is a line of the table of contents"
                draft.propose("contents", ElementType.PARAGRAPH, CONFIDENCE, reason, "contents")
            listed.setdefault(letters(_PAGE_REFERENCE.sub("", draft.text[:LONGEST_ENTRY])), number)
    _propose_listed(content, listed, body)


def _contents_lines(page: list[Draft], last_page: dict[str, int], continues: bool) -> list[Draft]:
    """The entries on one page, and the headings among them. `last_page` has the last page of each heading's text."""
    entries = [index for index, draft in enumerate(page) if draft.role == "contents"]
    titles = [index for index, draft in enumerate(page) if _names_contents(draft)]
    if len(entries) >= FEWEST_ENTRIES:
        among = page[entries[0] : entries[-1] + 1]
        if not any(len(draft.text) > 2 * LONGEST_ENTRY and draft.role != "contents" for draft in among):
            start = max((index + 1 for index in titles if index < entries[0]), default=entries[0])
            page = page[start : entries[-1] + 1]
            return [draft for draft in page if not _names_contents(draft)]
    if not (continues or (titles and titles[0] < 3)):
        return []
    # Contents that are set as a table, or with no page numbers, show themselves by naming later numbered headings.
    if any(draft.type is ElementType.PARAGRAPH and len(draft.text) > LONGEST_ENTRY for draft in page):
        return []
    headings = (draft for draft in page if draft.type is ElementType.HEADING and rank(draft.text) is not None)
    return [draft for draft in headings if last_page[_key(draft)] > draft.page.number]


def _key(heading: Draft) -> str:
    """The key by which a heading is matched.

    For a chapter it is the number, since typed contents often reword names.
    """
    division = labels.DIVISION.match(heading.text)
    return letters(division[0] if division else heading.text)


def _names_contents(draft: Draft) -> bool:
    return draft.type is ElementType.HEADING and is_contents_title(draft.text)


def is_contents_title(text: str) -> bool:
    return bool(labels.CONTENTS.fullmatch(text.partition("(")[0].strip()))


def _propose_listed(drafts: list[Draft], listed: dict[str, int], body: Style) -> None:
    """Proposes as a heading a later block with an entry's text, if it is styled and no heading has that text."""
    matches: dict[str, list[Draft]] = defaultdict(list)
    for draft in drafts if listed else ():
        if len(draft.text) < LONGEST_ENTRY and draft.role != "contents":
            for name in names(draft.text):
                if listed.get(name, draft.page.number) < draft.page.number and len(name) > 3:
                    matches[name].append(draft)
    for same in matches.values():
        distinct = [draft for draft in same if draft.style.larger(body) or (draft.style.bold and not body.bold)]
        headings = [draft for draft in same if draft.type is ElementType.HEADING]
        candidates = headings or [d for d in distinct if d.type in (ElementType.PARAGRAPH, ElementType.LIST_ITEM)]
        for draft in candidates[:1]:
            draft.propose("contents", ElementType.HEADING, CONFIDENCE, "the table of contents lists it")
