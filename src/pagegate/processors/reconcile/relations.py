"""What belongs to what: captions, footnotes and warnings, and the chain of reading order."""

import re
from collections import defaultdict
from itertools import pairwise

from pagegate.processors import labels
from pagegate.processors.reconcile.model import Draft
from pagegate.schemas.document import FURNITURE, ElementType, Relation

CAPTION_REACH = 6.0
"""In font sizes."""
RAISED = str.maketrans("0123456789", labels.RAISED_DIGITS)
HEADINGS = (ElementType.TITLE, ElementType.HEADING)
NOTICES = (ElementType.WARNING, ElementType.CALLOUT)
MOST_NOTES = 20
LOOK_AHEAD = 4
"""Blocks, such as a lead-in and a caption, that may stand between a warning and its steps."""


def relate(drafts: list[Draft]) -> None:
    content = [draft for draft in drafts if draft.type not in FURNITURE]
    for draft, following in pairwise(content):
        draft.relations.append(Relation(type="next", target=following.element_id))
    on_page: dict[int, list[Draft]] = defaultdict(list)
    for draft in content:
        for number in {page.number for page, _ in draft.parts}:
            on_page[number].append(draft)
    for index, draft in enumerate(content):
        neighbours = on_page[draft.page.number]
        if draft.type is ElementType.CAPTION and (target := _captioned(draft, neighbours)):
            draft.relations.append(Relation(type="caption_of", target=target.element_id))
        elif draft.type is ElementType.FOOTNOTE and (target := _noted(content, index) or _caller(draft, neighbours)):
            draft.relations.append(Relation(type="footnote_of", target=target.element_id))
        elif draft.type in NOTICES and draft.role != "sidebar":
            draft.relations += [Relation(type="applies_to", target=each.element_id) for each in _scope(content, index)]


def _captioned(caption: Draft, neighbours: list[Draft]) -> Draft | None:
    """The nearest float, preferring the kind that the caption names and the side on which captions usually stand."""
    box, size = caption.block.box, caption.style.size
    best: tuple[float, Draft] | None = None
    for draft in neighbours:
        if draft.type not in (ElementType.FIGURE, ElementType.TABLE):
            continue
        other = next(block.box for page, block in draft.parts if page is caption.page)
        distance = max(0.0, -box.x_overlap(other), -box.y_overlap(other)) / size
        unusual_side = (other.cy > box.cy) != (caption.role == "table")
        cost = distance + 0.5 * unusual_side + 3 * (caption.role not in ("source", draft.type))
        if distance < CAPTION_REACH and (best is None or cost < best[0]):
            best = cost, draft
    return best[1] if best else None


def _noted(content: list[Draft], index: int) -> Draft | None:
    """The table or figure under which a note stands."""
    before = reversed(content[max(0, index - MOST_NOTES) : index])
    return next((draft for draft in before if draft.type == content[index].role), None)


def _caller(note: Draft, neighbours: list[Draft]) -> Draft | None:
    match = labels.FOOTNOTE_MARK.match(note.text)
    if not match:
        return None
    mark = re.escape(match[0].strip(".()⁽⁾").translate(RAISED))
    call = re.compile(rf"(?<![⁰¹²³⁴-⁹*⁻]){mark}(?![⁰¹²³⁴-⁹*])")
    callers = [draft for draft in neighbours if draft.type is not ElementType.FOOTNOTE and call.search(draft.text)]
    # A raised number after a digit or a unit is more likely a power.
    after_word = re.compile(rf"(?:[^\W\d]{{3}}|[^\w\s] ?){call.pattern}")
    return next((draft for draft in callers if after_word.search(draft.text)), callers[0] if callers else None)


def _scope(content: list[Draft], index: int) -> list[Draft]:
    """A warning stands before the steps or the table that it guards. Failing those, it is about its neighbour."""
    ahead: list[Draft] = []
    for position in range(index + 1, len(content)):
        draft = content[position]
        listing = bool(ahead) and ahead[-1].type is ElementType.LIST_ITEM
        passed = draft.type is ElementType.CALLOUT and not listing
        if passed or draft.type is ElementType.FOOTNOTE or (draft.type is ElementType.WARNING and not ahead):
            if position - index > 2 * LOOK_AHEAD:
                break
            continue
        past_steps = draft.type is not ElementType.LIST_ITEM and (listing or len(ahead) > LOOK_AHEAD)
        if past_steps or draft.type in HEADINGS + NOTICES:
            break
        if draft.type is ElementType.TABLE:
            return [draft]
        ahead.append(draft)
    if steps := [draft for draft in ahead if draft.type is ElementType.LIST_ITEM]:
        return steps
    before = [draft for draft in content[max(0, index - 1) : index] if draft.type not in HEADINGS + NOTICES]
    guarded = [draft for draft in before if draft.type in (ElementType.LIST_ITEM, ElementType.TABLE)]
    return guarded + ahead[:1] or before
