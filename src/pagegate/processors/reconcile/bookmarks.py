"""The headings that a PDF's bookmarks name."""

from collections import defaultdict
from difflib import SequenceMatcher

from pagegate.processors.reconcile.model import Draft
from pagegate.processors.reconcile.numbering import names
from pagegate.schemas.document import ElementType

Bookmark = tuple[int, str, int]
"""Level, title and page."""

CONFIDENCE = 0.97
LONGEST = 400
"""Characters. The questions of an FAQ are headings of several lines."""
MOST_PARTS = 3
"""Layout may have cut a heading into this many blocks."""
SIMILAR = 0.85
"""A bookmark's text loses symbols and markup that the page prints."""
MOST_COMPARED = 40
"""Headings on one page. It bounds the cost of inexact matching."""
NAMEABLE = (
    ElementType.HEADING,
    ElementType.PARAGRAPH,
    ElementType.LIST_ITEM,
    ElementType.CODE,
    ElementType.CALLOUT,
    ElementType.HEADER,
)
"""In the order in which blocks with the same text are preferred."""


def propose_bookmarked(drafts: list[Draft], bookmarks: list[Bookmark]) -> tuple[list[Draft], dict[Draft, int]]:
    """The drafts, with the pieces of a heading joined, and the level of each one that a bookmark names.

    Bookmarks that mostly name nothing on their pages, such as a scanner's "Page 1", are not believed.
    """
    wanted = {page for _, _, page in bookmarks}
    on_page: dict[int, list[Draft]] = defaultdict(list)
    for draft in drafts:
        if draft.page.number in wanted and _is_nameable(draft):
            on_page[draft.page.number].append(draft)
    indexes = {number: _PageIndex(each) for number, each in on_page.items()}
    found = [
        (level, parts) for level, title, page in bookmarks if page in indexes and (parts := indexes[page].take(title))
    ]
    if 2 * len(found) < len(bookmarks):
        return drafts, {}
    levels, absorbed = {}, set[Draft]()
    for level, (heading, *rest) in found:
        for part in rest:
            heading.absorb(part)
        absorbed.update(rest)
        heading.propose("bookmarks", ElementType.HEADING, CONFIDENCE, "a bookmark to this page has the same text")
        levels[heading] = level
    return [draft for draft in drafts if draft not in absorbed], levels


def _is_nameable(draft: Draft) -> bool:
    overrulable = draft.confidence <= CONFIDENCE and draft.role != "contents"
    # Authors give a paragraph a heading's style for its look, and the word processor then bookmarks it.
    prose = draft.type is not ElementType.HEADING and len(draft.block.lines) > 1 and draft.text.endswith(".")
    return draft.type in NAMEABLE and overrulable and len(draft.text) < LONGEST and not (prose and not draft.style.bold)


class _PageIndex:
    """The short blocks of one page, alone and in runs, by their names."""

    def __init__(self, drafts: list[Draft]) -> None:
        self.taken = set[Draft]()
        self.runs: dict[str, list[list[Draft]]] = defaultdict(list)
        self.headings = [draft for draft in drafts if draft.type is ElementType.HEADING][:MOST_COMPARED]
        for start, first in enumerate(drafts):
            for end in range(start + 1, min(start + MOST_PARTS, len(drafts)) + 1):
                run = drafts[start:end]
                if len(run) > 1 and not _runs_on(run[-2], run[-1]):
                    break
                for name in names(" ".join(each.text for each in run) if len(run) > 1 else first.text):
                    self.runs[name].append(run)

    def take(self, title: str) -> list[Draft]:
        """Returns the blocks that print this title, and marks them so that no block is returned twice."""
        wanted = names(title)
        free = [run for name in sorted(wanted) for run in self.runs.get(name, ()) if self.taken.isdisjoint(run)]
        run = min(free, key=lambda run: (NAMEABLE.index(run[0].type), len(run)), default=None) or self._similar(wanted)
        self.taken.update(run)
        return run

    def _similar(self, wanted: set[str]) -> list[Draft]:
        def similarity(draft: Draft) -> float:
            ratios = (SequenceMatcher(None, a, b, autojunk=False).ratio() for a in wanted for b in names(draft.text))
            return max(ratios, default=0.0)

        best = max((draft for draft in self.headings if draft not in self.taken), key=similarity, default=None)
        return [best] if best and similarity(best) >= SIMILAR else []


def _runs_on(upper: Draft, lower: Draft) -> bool:
    gap = lower.block.box.y0 - upper.block.box.y1
    return gap < 1.5 * upper.style.size and upper.style.size < 1.3 * lower.style.size < 1.7 * upper.style.size
