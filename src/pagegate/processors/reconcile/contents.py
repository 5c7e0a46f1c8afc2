"""The printed table of contents. Its lines look like headings, and head nothing."""

from itertools import groupby

from pagegate.processors import labels
from pagegate.processors.reconcile.model import Draft
from pagegate.processors.reconcile.numbering import letters, rank
from pagegate.schemas.document import FURNITURE, ElementType

FEWEST_ENTRIES = 4
LONGEST_ENTRY = 200
"""Characters."""
CONFIDENCE = 0.95


def propose_from_contents(drafts: list[Draft]) -> None:
    content = [draft for draft in drafts if draft.type not in FURNITURE]
    last_page = {_key(draft): draft.page.number for draft in content if draft.type is ElementType.HEADING}
    continues = False
    for _, group in groupby(content, lambda draft: draft.page.number):
        lines = _contents_lines(list(group), last_page, continues)
        continues = bool(lines)
        for draft in lines:
            if draft.type is ElementType.HEADING:
                reason = "it is a line of the table of contents"
                draft.propose("contents", ElementType.PARAGRAPH, CONFIDENCE, reason, "contents")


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
