"""Running headers and footers, settled by comparing the pages, and what they say of the document."""

import re
from collections import Counter, defaultdict

from pagegate.processors.layout import labels
from pagegate.processors.reconcile.model import Draft
from pagegate.schemas.document import FURNITURE, ElementType

EDGE = 0.16
"""The share of the page's height, at the top and at the bottom, where repeated text is furniture."""
SAME_PLACE = 6.0
"""Points. Scans drift by about this much from page to page."""
REPEATED_SHARE = 0.4
"""Left and right pages have different heads, and first pages none."""
CANDIDATES = (ElementType.PARAGRAPH, ElementType.HEADING, ElementType.LIST_ITEM, ElementType.FOOTNOTE)

PRINTED_LABELS = {
    "revision": re.compile(
        r"(?:\b(?:rev(?:ision)?|ver(?:sion)?|issue|edition|редакция|ред|версия|изм)\b\.?|개정(?:\s?번호)?|버전)"
        r"\s*[:№#]?\s*(\d+(?:\.\d+)*[a-z]?|(?-i:[A-Z]\d*))\b",
        re.IGNORECASE,
    ),
    "classification": re.compile(
        r"(\b(?:(?:strictly |company )?confidential|internal(?: use(?: only)?)?|restricted|(?:top )?secret|unclassified"
        r"|public|конфиденциально|для служебного пользования|(?:совершенно )?секретно|коммерческая тайна)"
        r"|대외비|사내 ?한|기밀|내부용)\b(?! ?[^\W\d_]{2})",
        re.IGNORECASE,
    ),
}


def settle_furniture(drafts: list[Draft], page_count: int) -> None:
    if page_count < 2:
        return
    alike: dict[tuple[bool, str], list[Draft]] = defaultdict(list)
    for draft in drafts:
        if _at_edge(draft) and (draft.type in CANDIDATES or draft.type in FURNITURE):
            alike[_is_top(draft), _pattern(draft)].append(draft)
    confirmed: set[Draft] = set()
    for group in alike.values():
        confirmed.update(_repeated(group, page_count))
    for draft in confirmed:
        if draft.type not in FURNITURE:
            draft.type, draft.role = ElementType.HEADER if _is_top(draft) else ElementType.FOOTER, None
            if labels.PAGE_NUMBER.fullmatch(draft.text):
                draft.type = ElementType.PAGE_NUMBER
        draft.block.confidence = 0.98
    _return_to_text(drafts, confirmed)


def printed_labels(drafts: list[Draft]) -> dict[str, str]:
    found: dict[str, Counter[str]] = defaultdict(Counter)
    for draft in drafts:
        if draft.type in FURNITURE:
            for name, pattern in PRINTED_LABELS.items():
                if match := pattern.search(draft.text):
                    found[name][match[1]] += 1
    return {name: values.most_common(1)[0][0] for name, values in found.items()}


def _is_top(draft: Draft) -> bool:
    return draft.block.box.cy < draft.page.frame.cy


def _depth(draft: Draft) -> float:
    """How far the block reaches into the page from the nearer edge."""
    return draft.block.box.y1 if _is_top(draft) else draft.page.frame.y1 - draft.block.box.y0


def _at_edge(draft: Draft) -> bool:
    return _depth(draft) < EDGE * draft.page.frame.height and 0 < len(draft.block.lines) <= 4


def _pattern(draft: Draft) -> str:
    """The text, with any number that could be the page's own replaced by its distance from the page's index."""
    if draft.type in FURNITURE:
        return re.sub(r"\d+|\W", "", draft.text.lower())
    numbered = re.search(r"^\W*(\d{1,4})(?:\s*\||\W*$)|(?:\||page|стр\.?)\s*(\d{1,4})\b", draft.text, re.IGNORECASE)
    if not numbered:
        return re.sub(r"\W", "", draft.text.lower())
    number = numbered[1] or numbered[2]
    return f"{draft.text.replace(number, '', 1).lower()}{int(number) - draft.page.number}"


def _repeated(group: list[Draft], page_count: int) -> list[Draft]:
    usual = sorted(map(_depth, group))[len(group) // 2]
    placed = [draft for draft in group if abs(_depth(draft) - usual) <= SAME_PLACE]
    pages = len({draft.page.number for draft in placed})
    if pages < 2:
        return []
    if group[0].type in FURNITURE:
        return placed
    return [draft for draft in placed if _stands_apart(draft)] if pages >= REPEATED_SHARE * page_count else []


def _stands_apart(draft: Draft) -> bool:
    """Outermost on its page, short, and not so large that it is a slide's title."""
    box, top, size = draft.block.box, _is_top(draft), draft.style.size
    others = [block for block in draft.page.blocks if block is not draft.block and block.type not in FURNITURE]
    texts = [block for block in others if block.type is not ElementType.FIGURE and box.y_overlap(block.box) <= 0]
    inner = [block for block in texts if (block.box.cy > box.cy) == top]
    if not inner or len(texts) - len(inner) > 1 or min(-box.y_overlap(block.box) for block in inner) < size:
        return False
    if draft.type is ElementType.HEADING:
        return size < 14
    return not labels.ends_sentence(draft.text) or _depth(draft) < EDGE / 2 * draft.page.frame.height


def _return_to_text(drafts: list[Draft], confirmed: set[Draft]) -> None:
    """What only looked like a running head on its own page is text, if other pages have text in that place."""
    heads = {(_is_top(draft), round(_depth(draft) / SAME_PLACE)) for draft in confirmed}
    reach = {True: float("inf"), False: float("inf")}
    for draft in drafts:
        if draft.type not in FURNITURE and draft.type is not ElementType.FIGURE:
            reach[True] = min(reach[True], draft.block.box.y0)
            reach[False] = min(reach[False], draft.page.frame.y1 - draft.block.box.y1)
    for draft in drafts:
        if draft.type in FURNITURE - {ElementType.WATERMARK} and draft not in confirmed and not draft.role:
            top, slot = _is_top(draft), round(_depth(draft) / SAME_PLACE)
            if not any((top, slot + step) in heads for step in (-1, 0, 1)) and _depth(draft) > reach[top]:
                draft.type = ElementType.PARAGRAPH
