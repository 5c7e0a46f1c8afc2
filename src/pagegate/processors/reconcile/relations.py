"""What belongs to what: captions, footnotes and warnings, and the chain of reading order."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import Protocol, TypeVar

from pagegate.processors import labels
from pagegate.processors.reconcile.model import Draft
from pagegate.schemas.document import FURNITURE, HEADINGS, ElementType, Relation

CAPTION_REACH = 6.0
"""In font sizes."""
RAISED = str.maketrans("0123456789", labels.RAISED_DIGITS)
NOTICES = (ElementType.WARNING, ElementType.CALLOUT)
MOST_NOTES = 20
LOOK_AHEAD = 4
"""Blocks, such as a lead-in and a caption, that may stand between a warning and its steps."""
BETWEEN_STEPS = 8
"""Blocks, such as figures, notes and results, that may stand between two steps of one procedure."""
STEP_NUMBER = re.compile(r"\D{0,10}?(\d{1,3})(?:\.(\d{1,2}))?")


class Passage(Protocol):
    @property
    def type(self) -> ElementType: ...

    @property
    def role(self) -> str | None: ...

    @property
    def text(self) -> str: ...


P = TypeVar("P", bound=Passage)


def relate(drafts: list[Draft]) -> None:
    content = [draft for draft in drafts if draft.type not in FURNITURE]
    for draft, following in pairwise(content):
        draft.relations.append(Relation(type="next", target=following.element_id))
    on_page: dict[int, list[Draft]] = defaultdict(list)
    for draft in content:
        for number in {page.number for page, _ in draft.parts}:
            on_page[number].append(draft)
    flow = [draft for draft in content if not _is_side_head(draft, on_page[draft.page.number])]
    places = {draft: index for index, draft in enumerate(flow)}
    for index, draft in enumerate(content):
        neighbours = on_page[draft.page.number]
        if draft.type is ElementType.CAPTION and (target := _captioned(draft, neighbours)):
            draft.relations.append(Relation(type="caption_of", target=target.element_id))
        elif draft.type is ElementType.FOOTNOTE and (target := _noted(content, index) or _caller(draft, neighbours)):
            draft.relations.append(Relation(type="footnote_of", target=target.element_id))
        elif draft.type in NOTICES and draft.role != "sidebar":
            guarded = guarded_by(flow, places[draft])
            draft.relations += [Relation(type="applies_to", target=each.element_id) for each in guarded]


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


def _is_side_head(draft: Draft, neighbours: list[Draft]) -> bool:
    """Whether the draft is a heading in the margin. Such a heading does not end the scope of a warning above it."""
    box = draft.block.box
    return draft.type is ElementType.HEADING and any(
        other.page is draft.page
        and other.type not in (*HEADINGS, ElementType.FIGURE)
        and box.x1 < other.block.box.x0 < box.x0 + other.block.box.width / 1.5
        and abs(other.block.box.y0 - box.y0) < draft.style.size
        for other in neighbours
    )


def guarded_by(content: Sequence[P], index: int) -> list[P]:
    """The elements that the warning at `index` applies to: the steps or table after it, or else its neighbour.

    A warning that ends a section of prose, right above a heading, also applies to the steps under that heading.
    """
    procedure, passed = _procedure_after(content, index)
    if procedure:
        return procedure
    before = [each for each in content[max(0, index - 1) : index] if each.type not in HEADINGS + NOTICES]
    guarded = [each for each in before if each.type in (ElementType.LIST_ITEM, ElementType.TABLE)]
    heads_next = index + 1 < len(content) and content[index + 1].type is ElementType.HEADING
    if heads_next and content[index].type is ElementType.WARNING and not any(each.role == "step" for each in before):
        return before + _procedure_after(content, index + 1)[0]
    return guarded + passed[:1] or before


def _procedure_after(content: Sequence[P], index: int) -> tuple[list[P], list[P]]:
    """The steps or the table that soon follow, and the other passages on the way there."""
    passed: list[P] = []
    for position in range(index + 1, min(len(content), index + 2 * LOOK_AHEAD + 2)):
        each = content[position]
        if each.type in (ElementType.CALLOUT, ElementType.FOOTNOTE) or (
            each.type is ElementType.WARNING and not passed
        ):
            continue
        if each.type is ElementType.LIST_ITEM:
            return _list_from(content, position), passed
        if each.type in (*HEADINGS, ElementType.WARNING) or len(passed) > LOOK_AHEAD:
            break
        if each.type is ElementType.TABLE:
            return [each], passed
        passed.append(each)
    return [], passed


def _list_from(content: Sequence[P], start: int) -> list[P]:
    """The list that starts here. It continues past interruptions other than headings while its numbers rise."""
    items: list[P] = []
    between: list[P] = []
    last = None
    for position in range(start, len(content)):
        each = content[position]
        is_item = each.type is ElementType.LIST_ITEM
        number = _number(each) if is_item else None
        restarts = bool(between and number and (not last or number <= last))
        if each.type in HEADINGS or restarts or len(between) > (BETWEEN_STEPS if last else 0):
            break
        if is_item and (number or not between):
            items += [*(item for item in between if item.type is ElementType.LIST_ITEM), each]
            last, between = number or last, []
        elif each.type is not ElementType.FOOTNOTE:
            between.append(each)
    return items


def _number(step: Passage) -> tuple[int, int] | None:
    match = (
        STEP_NUMBER.match(step.text)
        if labels.STEP.match(step.text)
        else STEP_NUMBER.match(labels.marker(step.text) or "")
    )
    return (int(match[1]), int(match[2] or 0)) if match else None
