"""The title, and the levels of headings and of list items."""

import re
from collections import defaultdict
from itertools import groupby

from pagegate.processors import labels
from pagegate.processors.layout.model import Style
from pagegate.processors.reconcile.model import Draft
from pagegate.schemas.document import FURNITURE, ElementType

DEEPEST = 6
KEPT_FOR_HEADINGS = 0.65

Bookmark = tuple[int, str, int]
"""Level, title and page."""


def settle_headings(drafts: list[Draft], bookmarks: list[Bookmark]) -> None:
    _spread_heading_styles(drafts)
    marked = _bookmarked(drafts, bookmarks)
    marked |= {draft: draft.block.level for draft in drafts if draft.block.level and draft.type is ElementType.HEADING}
    for draft in marked:
        draft.type, draft.role = ElementType.HEADING, None
    headings = [draft for draft in drafts if draft.type is ElementType.HEADING]
    if title := _title(headings, drafts):
        headings.remove(title)
        title.type, title.level = ElementType.TITLE, 1
    top = min((level for draft, level in marked.items() if draft.type is ElementType.HEADING), default=1)
    ranks = {heading: _rank(heading) for heading in headings}
    open_sections: list[Draft] = []
    for heading in headings:
        if heading.role == "sidebar":
            heading.level = min((open_sections[-1].level or 0) + 1 if open_sections else 1, DEEPEST)
            continue
        if open_sections and open_sections[-1].role == "label" and open_sections[-1].page is heading.page:
            label = open_sections.pop()
            heading.level = label.level
            ranks[heading] = ranks[label]
        elif heading in marked:
            heading.level = marked[heading] - top + 1
            open_sections = [each for each in open_sections if (each.level or 0) < heading.level]
        else:
            while open_sections and not _outranks(open_sections[-1], heading, ranks):
                open_sections.pop()
            heading.level = (open_sections[-1].level or 0) + 1 if open_sections else 1
            heading.level = max(heading.level, ranks[heading] or 0)
        heading.level = min(heading.level or 1, DEEPEST)
        open_sections.append(heading)


def nest_lists(drafts: list[Draft]) -> None:
    """A list item's level follows the indent of its marker."""
    content = (draft for draft in drafts if draft.type not in FURNITURE)
    for is_list, items in groupby(content, lambda draft: draft.type is ElementType.LIST_ITEM):
        indents: list[float] = []
        for item in items if is_list else ():
            x, size = item.block.lines[0][0].box.x0, item.style.size
            while indents and (x < indents[-1] + 0.8 * size or x > indents[-1] + 8 * size):
                indents.pop()
            indents.append(x)
            item.level = len(indents)


def _spread_heading_styles(drafts: list[Draft]) -> None:
    """A style that the document keeps for headings marks one also where its own page could not tell."""
    uses: dict[Style, list[Draft]] = defaultdict(list)
    for draft in drafts:
        if draft.type in (ElementType.HEADING, ElementType.PARAGRAPH, ElementType.LIST_ITEM) and not draft.style.ocr:
            uses[draft.style].append(draft)
    for group in uses.values():
        headings = sum(draft.type is ElementType.HEADING for draft in group)
        if headings > 1 and headings >= KEPT_FOR_HEADINGS * len(group) and all(len(d.text) < 150 for d in group):
            for draft in group:
                plain = (
                    draft.role in (None, "step", "field") and draft.text[0].isalnum() and not draft.text[0].islower()
                )
                if plain and not labels.ends_sentence(draft.text) and not labels.DATE.fullmatch(draft.text):
                    draft.type, draft.role = ElementType.HEADING, None


def _letters(text: str) -> str:
    return re.sub(r"[\W\d_]", "", text.casefold())


def _bookmarked(drafts: list[Draft], bookmarks: list[Bookmark]) -> dict[Draft, int]:
    """The blocks that bookmarks name, with their levels. Bookmarks that mostly name nothing are not believed."""
    kinds = (ElementType.HEADING, ElementType.PARAGRAPH, ElementType.LIST_ITEM)
    short: dict[tuple[int, str], list[Draft]] = {}
    for draft in drafts if bookmarks else ():
        if draft.type in kinds and len(draft.text) < 200:
            short.setdefault((draft.page.number, _letters(draft.text)), []).append(draft)
    marked = {}
    for level, title, page in bookmarks:
        if _letters(title) and (same := short.get((page, _letters(title)))):
            draft = next((each for each in same if each.type is ElementType.HEADING), same[0])
            same.remove(draft)
            marked[draft] = level
    return marked if 2 * len(marked) >= len(bookmarks) else {}


def _title(headings: list[Draft], drafts: list[Draft]) -> Draft | None:
    """The heading that is larger than all the others, if it has no number and comes before any running text."""
    largest = max(headings, key=lambda heading: heading.style.size, default=None)
    if largest is None or len(headings) < 2 or largest.page.number > 1 or _rank(largest) is not None:
        return None
    before = drafts[: drafts.index(largest)]
    if any(
        draft.role == "label" or (draft.type is ElementType.PARAGRAPH and len(draft.text) > 100) for draft in before
    ):
        return None
    return largest if all(largest.style.larger(other.style) for other in headings if other is not largest) else None


def _rank(heading: Draft) -> int | None:
    """How deep its own number says that a heading is."""
    if (rank := labels.division_rank(heading.text)) is not None:
        return rank
    match = labels.SECTION_NUMBER.match(heading.text)
    number = match and (match[1] or match[2])
    return number.count(".") + 1 if number else None


def _outranks(upper: Draft, lower: Draft, ranks: dict[Draft, int | None]) -> bool:
    above, below = ranks[upper], ranks[lower]
    if above is not None and below is not None and above != below:
        return above < below and (above > 0 or not lower.style.larger(upper.style))
    if not upper.style.same_size(lower.style):
        return upper.style.larger(lower.style)
    weights = _weight(upper.style, upper.text), _weight(lower.style, lower.text)
    if above is not None and below is None:
        return weights[0] > weights[1] or (weights[0] == weights[1] and above > 1)
    return above is None and weights[0] > weights[1]


def _weight(style: Style, text: str) -> tuple[bool, bool, bool]:
    return style.bold, labels.is_capitals(text), not style.italic
