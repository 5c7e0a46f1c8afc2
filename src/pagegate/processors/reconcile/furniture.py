"""Running headers and footers, settled by comparing the pages, and what they say of the document."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from statistics import median

from pagegate.processors import labels
from pagegate.processors.reconcile.model import Draft
from pagegate.schemas.document import FURNITURE, Element, ElementType
from pagegate.schemas.page import Block

EDGE = 0.16
"""The share of the page's height, at the top and at the bottom, where repeated text is furniture."""
SAME_PLACE = 6.0
"""Points. Scans drift by about this much from page to page."""
SAME_LINE = 2.0
"""Points."""
LINE_SHARE, KNOWN_SHARE = 0.15, 0.4
"""The share of pages that use a line of running heads, and the share of known heads that proves it to be one."""
REPEATED_SHARE = 0.4
"""Left and right pages have different heads, and first pages none."""
DENSE = 0.3
"""A running head is on at least this share of the pages from its first to its last."""
MANY_PAGES = 4
"""A chapter's name repeats only through that chapter."""
SLIDE_TITLE = 14.0
"""Points. A heading this large that repeats is the title of slides, or of a few forms. On a long run of upright
pages it is a title once at most."""
RUNNING_HEADS = FURNITURE - {ElementType.WATERMARK}
CANDIDATES = (
    ElementType.PARAGRAPH,
    ElementType.HEADING,
    ElementType.LIST_ITEM,
    ElementType.FOOTNOTE,
    ElementType.FIGURE,
)
FOLIO = re.compile(rf"^\W*\d+\W*$|^\d+\s*[|·•]|[|·•/–—-]\s*\d+\W*$|{labels.NAMED_PAGE}\s*$|{labels.PAGE_OF_PAGES}")


def settle_furniture(drafts: list[Draft], page_count: int) -> None:
    if page_count < 2:
        return
    titles = _slide_titles(drafts, page_count)
    for draft in titles:
        draft.propose("repetition", ElementType.HEADING, 0.97, "each slide has a line of its own in this place")
    edge = [draft for draft in drafts if _at_edge(draft) and draft not in titles]
    alike: dict[tuple[bool, bool, str], list[Draft]] = defaultdict(list)
    for draft in edge:
        alike[_is_top(draft), draft.type is ElementType.FIGURE, _wording(draft)].append(draft)
    confirmed = set[Draft]()
    for group in (each for same in alike.values() for each in _by_depth(same)):
        repeated = _repeated(group, page_count)
        for draft in repeated:
            _propose(draft, 0.98, f"it recurs in this place on {len({each.page.number for each in group})} pages")
        confirmed.update(repeated)
    for top in (True, False):
        for group in _by_depth([draft for draft in edge if _is_top(draft) is top], SAME_LINE):
            confirmed.update(_propose_in_line(group, page_count))
    _return_to_text(drafts, confirmed)


def _slide_titles(drafts: list[Draft], page_count: int) -> set[Draft]:
    """The blocks that head most landscape pages, in larger type than the text and with words that mostly differ."""
    wide = [each for each in drafts if each.page.frame.width > each.page.frame.height and each.block.lines]
    sizes = [each.style.size for each in wide if each.type not in FURNITURE and not _at_edge(each)]
    least = 1.1 * median(sizes) if sizes else float("inf")
    heads = [each for each in wide if each.type in (ElementType.HEADER, ElementType.HEADING) and _at_edge(each)]
    groups = _by_depth([each for each in heads if _is_top(each) and each.style.size > least])
    varied = (group for group in groups if len(set(map(_wording, group))) > max(2, page_count / 2))
    return {draft for group in varied for draft in group}


def _propose(draft: Draft, confidence: float, reason: str) -> None:
    kind, role = draft.type, draft.role
    if kind not in FURNITURE:
        role = "logo" if kind is ElementType.FIGURE else None
        kind = ElementType.HEADER if _is_top(draft) else ElementType.FOOTER
        if not role and labels.PAGE_NUMBER.fullmatch(draft.text):
            kind = ElementType.PAGE_NUMBER
    draft.propose("repetition", kind, confidence, reason, role)


def _by_depth(drafts: list[Draft], reach: float = SAME_PLACE) -> list[list[Draft]]:
    """Groups the drafts by their distance from the page's edge."""
    groups: list[list[Draft]] = []
    for draft in sorted(drafts, key=_depth):
        if not groups or _depth(draft) - _depth(groups[-1][len(groups[-1]) // 2]) > reach:
            groups.append([])
        groups[-1].append(draft)
    return groups


def _propose_in_line(group: list[Draft], page_count: int) -> list[Draft]:
    """Proposes as running heads the blocks in line with known ones. A head that names its section may never recur."""
    texts = [draft for draft in group if draft.type is not ElementType.FIGURE and draft.role != "logo"]
    known = [draft for draft in texts if draft.type in RUNNING_HEADS]
    pages = len({draft.page.number for draft in texts})
    if len(known) < 3 or pages < LINE_SHARE * page_count:
        return []
    size = median(draft.style.size for draft in known)
    found = [each for each in texts if len(each.block.lines) <= 2 and each.style.size < 1.25 * size and _is_clear(each)]
    if len(known) < KNOWN_SHARE * len(texts) and len(found) < 0.9 * len(texts):
        return []  # The first or last line of the text, which is also in one place on every page.
    if _depth(group[0]) > EDGE / 2 * group[0].page.frame.height:  # This far in, a page's own heading may stand.
        found = [each for each in found if each.type is not ElementType.HEADING or not each.style.bold]
    for draft in found:
        if draft.type not in FURNITURE:
            _propose(draft, 0.96, f"{pages} pages have their running heads on this line")
    return found


def _is_clear(draft: Draft) -> bool:
    """Whether no text lies between the block and the page's edge, and white space separates it from the rest."""
    box, top = draft.block.box, _is_top(draft)
    others = (block for block in draft.page.blocks if block.type not in FURNITURE and box.y_overlap(block.box) <= 0)
    texts = [block.box for block in others if block.type is not ElementType.FIGURE]
    return all((other.cy > box.cy) == top and -box.y_overlap(other) > 0.7 * draft.style.size for other in texts)


def printed_labels(drafts: Iterable[Draft | Element]) -> dict[str, str]:
    found: dict[str, Counter[str]] = defaultdict(Counter)
    for draft in drafts:
        if draft.type in FURNITURE:
            for name, pattern in labels.PRINTED.items():
                if match := pattern.search(draft.text):
                    found[name][match[1]] += 1
    return {name: values.most_common(1)[0][0] for name, values in found.items()}


def _is_top(draft: Draft) -> bool:
    return draft.block.box.cy < draft.page.frame.cy


def _depth(draft: Draft) -> float:
    """How far the block reaches into the page from the nearer edge."""
    return draft.block.box.y1 if _is_top(draft) else draft.page.frame.y1 - draft.block.box.y0


def _at_edge(draft: Draft) -> bool:
    kind = draft.type in CANDIDATES or draft.type in FURNITURE
    return kind and _depth(draft) < EDGE * draft.page.frame.height and len(draft.block.lines) <= 4


def _wording(draft: Draft) -> str:
    """The key by which running heads are matched across pages: their letters, or a logo's size."""
    if draft.type is ElementType.FIGURE:
        return f"{draft.block.box.width:.0f} {draft.block.box.height:.0f}"
    return re.sub(r"[\W\d_]", "", draft.text.lower())


def _repeated(group: list[Draft], page_count: int) -> list[Draft]:
    pages = len({draft.page.number for draft in group})
    if pages < 2:
        return []
    looked_like = sum(draft.type in FURNITURE for draft in group)
    if looked_like == len(group):
        return group
    if not _numbers_follow_pages(group) or not (looked_like or pages >= min(REPEATED_SHARE * page_count, MANY_PAGES)):
        return [draft for draft in group if draft.type in FURNITURE]
    first, last = (pick(draft.page.number for draft in group) for pick in (min, max))
    if not looked_like and pages < DENSE * (last - first) and all(each.type is ElementType.HEADING for each in group):
        return []  # Such as "Exercises", which opens a page in every chapter.
    frame = group[0].page.frame
    if pages > MANY_PAGES and (frame.height > frame.width or pages > 2 * REPEATED_SHARE * page_count):
        titled = range(1, 2) if pages > REPEATED_SHARE * page_count else range(first, first + 1)
    else:
        titled = range(1, page_count + 1)
    return [each for each in group if each.type in FURNITURE or _stands_apart(each, pages, each.page.number in titled)]


def _numbers_follow_pages(group: list[Draft]) -> bool:
    """Whether each number in the group is constant or a page number, and not that of a section, step or item."""
    numbers = [[int(digits) for digits in re.findall(r"\d{1,9}", draft.text)] for draft in group]
    if group[0].type is ElementType.FIGURE or all(each == numbers[0] for each in numbers):
        return True
    if any(len(each) != len(numbers[0]) for each in numbers) or not FOLIO.search(group[0].text):
        return False
    if any(draft.type in (ElementType.HEADING, ElementType.LIST_ITEM) for draft in group):
        return False
    pages = [draft.page.number for draft in group]
    return all(
        len(set(column)) == 1 or len({number - page for number, page in zip(column, pages, strict=True)}) == 1
        for column in zip(*numbers, strict=True)
    )


def _stands_apart(draft: Draft, pages: int, may_title: bool) -> bool:
    """Whether the block is outside the page's text, and is neither a recurring sentence nor a slide's title."""
    box, top, size = draft.block.box, _is_top(draft), draft.style.size
    if draft.type is ElementType.FIGURE:
        return True
    others = [block for block in draft.page.blocks if block is not draft.block and block.type not in FURNITURE]
    texts = [block for block in others if box.y_overlap(block.box) <= 0 and not _is_typed_rule(block)]
    inner = [block for block in texts if (block.box.cy > box.cy) == top]
    outer = [block for block in texts if (block.box.cy > box.cy) != top and block.type is not ElementType.FIGURE]
    titles = draft.type is ElementType.HEADING and size >= SLIDE_TITLE and may_title
    if not inner or len(outer) > 2 or titles:
        return False
    if _depth(draft) < EDGE / 2 * draft.page.frame.height:
        return True
    clear = pages > 2 or min(-box.y_overlap(block.box) for block in inner) > size
    return clear and len(draft.block.lines) <= 2 and len(draft.text) < 120 and not labels.ends_sentence(draft.text)


def _is_typed_rule(block: Block) -> bool:
    return len(block.lines) == 1 and not any(word.text.strip("_-—=") for word in block.lines[0])


def _return_to_text(drafts: list[Draft], confirmed: set[Draft]) -> None:
    """Turns an unconfirmed running head back into text, if other pages have text in that place."""
    heads = {(_is_top(draft), round(_depth(draft) / SAME_PLACE)) for draft in confirmed}
    reach = {True: float("inf"), False: float("inf")}
    for draft in drafts:
        if draft.type not in FURNITURE and draft.type is not ElementType.FIGURE:
            reach[True] = min(reach[True], draft.block.box.y0)
            reach[False] = min(reach[False], draft.page.frame.y1 - draft.block.box.y1)
    for draft in drafts:
        if draft.type in RUNNING_HEADS and draft not in confirmed and not draft.role:
            top, slot = _is_top(draft), round(_depth(draft) / SAME_PLACE)
            if not any((top, slot + step) in heads for step in (-1, 0, 1)) and _depth(draft) > reach[top]:
                draft.propose("repetition", ElementType.PARAGRAPH, 0.9, "other pages have their text in this place")
