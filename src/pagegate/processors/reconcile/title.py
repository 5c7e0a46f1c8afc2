"""The document's title, and the other large type on its cover, which heads nothing."""

from pagegate.processors import labels
from pagegate.processors.layout.model import DISPLAY
from pagegate.processors.lines import Style
from pagegate.processors.reconcile.contents import is_contents_title
from pagegate.processors.reconcile.model import Draft
from pagegate.processors.reconcile.numbering import letters, rank
from pagegate.schemas.document import FURNITURE, ElementType

CONFIDENCE = 0.98
COVER_WORDS = 90
"""A first page with more words is no cover."""
FEWEST_PAGES = 4
"""A shorter document has no cover."""
MOST_BLOCKS = 40
"""Of a cover."""
FRONT_PAGES = 4
"""A title page and an imprint page repeat the title within these."""
RUNNING_TEXT = 100
"""Characters."""


def propose_title(drafts: list[Draft], body: Style) -> list[Draft]:
    """Picks the document's title. Returns the drafts that remain once the title's lines are joined."""
    content = [draft for draft in drafts if draft.type not in FURNITURE]
    headings = [draft for draft in content if draft.type is ElementType.HEADING]
    if len(headings) < 2:
        return drafts
    large = [draft for draft in content[:MOST_BLOCKS] if draft.type is ElementType.HEADING or _is_large(draft, body)]
    page = (large or headings)[0].page
    front = [draft for draft in content if draft.page.number <= page.number]
    words = sum(len(draft.text.split()) for draft in front if draft.type is not ElementType.FIGURE)
    covered = page.number <= 2 and content[-1].page.number >= FEWEST_PAGES and words < COVER_WORDS
    if large and covered and _is_cover(front):
        absorbed = _propose_cover([draft for draft in large if draft.page is page], headings)
        return [draft for draft in drafts if draft is not absorbed]
    if headings[0].page.number == 1 and (title := _largest(headings, content)):
        title.propose("cover", ElementType.TITLE, CONFIDENCE, "it is larger than every heading, and opens the text")
    return drafts


def _is_large(draft: Draft, body: Style) -> bool:
    """Whether a paragraph is in display type. Layout may not take a title that is alone on its page for a heading."""
    worded = sum(map(str.isalpha, draft.text)) > max(3, len(draft.text) / 2)
    return draft.type is ElementType.PARAGRAPH and worded and draft.style.size >= DISPLAY * body.size


def _is_cover(front: list[Draft]) -> bool:
    """Whether the page is a cover: no heading is numbered or has running text under it, and no table fills it."""
    if any(each.type is ElementType.TABLE and each.block.box.area > each.page.frame.area / 4 for each in front):
        return False
    for draft, following in zip(front, [*front[1:], None], strict=True):
        if draft.type is ElementType.HEADING:
            close = following and following.block.box.y0 - draft.block.box.y1 < 2 * draft.style.size
            leads = (
                close and following and (labels.ends_sentence(following.text) or following.type is ElementType.TABLE)
            )
            if leads or is_contents_title(draft.text) or (rank(draft.text) is not None and draft is front[0]):
                return False
    return True


def _propose_cover(cover: list[Draft], headings: list[Draft]) -> Draft | None:
    """Picks the title on a cover, by size and length.

    A logo or a series' name is often larger, but has fewer words or is only in a picture. A product's name right above
    the title is joined to it. Returns the block that was absorbed in that way.
    """
    title = max(cover, key=lambda draft: (not draft.style.ocr, draft.style.size * min(len(draft.text), 30) ** 0.6))
    absorbed = None
    if (index := cover.index(title)) and not (name := cover[index - 1]).style.ocr:
        close = 0 <= -name.block.box.y_overlap(title.block.box) < 1.5 * title.style.size
        if close and title.style.size <= name.style.size < 1.5 * title.style.size:
            name.absorb(title)
            title, absorbed = name, title
    title.propose("cover", ElementType.TITLE, CONFIDENCE, "it is the most prominent text on the cover")
    for draft in headings:
        repeats = draft.page.number <= FRONT_PAGES and letters(title.text) in letters(draft.text)
        if draft is not title and (draft in cover or (repeats and rank(draft.text) is None and _is_imprint(draft))):
            draft.propose("cover", ElementType.PARAGRAPH, CONFIDENCE, "it stands beside the title, or repeats it")
    return absorbed


def _is_imprint(draft: Draft) -> bool:
    """Whether the draft is the only heading on its page."""
    return sum(block.type is ElementType.HEADING for block in draft.page.blocks) <= 1


def _largest(headings: list[Draft], content: list[Draft]) -> Draft | None:
    """The heading that is larger than all the others, if it has no number and comes before any running text."""
    largest = max(headings, key=lambda heading: heading.style.size)
    if largest.page.number > 1 or rank(largest.text) is not None or len(largest.parts) > 1:
        return None
    before = content[: content.index(largest)]
    if any(draft.type is ElementType.PARAGRAPH and len(draft.text) > RUNNING_TEXT for draft in before):
        return None
    in_picture = largest.style.ocr and not all(heading.style.ocr for heading in headings)
    alone = all(largest.style.larger(other.style) for other in headings if other is not largest)
    return largest if alone and not in_picture else None
