"""Which blocks are running headers and footers, and what they say of the document.

Layout names the blocks that stand at a page's edge, and says how much each looks like furniture. That is all
the evidence that one page has. The verdict is given here, by comparing the pages.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby
from math import inf
from statistics import median

from pagegate.processors import labels
from pagegate.processors.layout.margins import APART, EDGE, MARGIN, RUNNING_HEADS, depth
from pagegate.processors.reconcile.model import Draft
from pagegate.processors.reconcile.numbering import letters
from pagegate.processors.text import line_text
from pagegate.schemas.document import FURNITURE, Element, ElementType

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
IMPRINT_WORDS, LOGO_WORDS = 10, 3
TEXT = (ElementType.PARAGRAPH, ElementType.HEADING, ElementType.LIST_ITEM, ElementType.FOOTNOTE)
FOLIO = re.compile(rf"^\W*\d+\W*$|^\d+\s*[|·•]|[|·•/–—-]\s*\d+\W*$|{labels.NAMED_PAGE}\s*$|{labels.PAGE_OF_PAGES}")


def settle_furniture(drafts: list[Draft], page_count: int) -> None:
    edge = [draft for draft in drafts if _at_edge(draft)]
    titles = _slide_titles(edge, drafts, page_count) if page_count > 1 else set()
    edge = [draft for draft in edge if draft not in titles]
    recurring = _recurring(edge, page_count)
    in_line = _in_line(edge, recurring, page_count)
    heads = {(_is_top(draft), round(_depth(draft) / SAME_PLACE)) for draft in recurring | in_line}
    text = [draft for draft in drafts if draft.type not in FURNITURE and draft.type is not ElementType.FIGURE]
    text = [draft for draft in text if draft not in recurring and draft not in in_line]
    reach = {
        True: min((draft.block.box.y0 for draft in text), default=inf),
        False: min((draft.page.frame.y1 - draft.block.box.y1 for draft in text), default=inf),
    }
    for draft in _in_logos(drafts, recurring):
        _propose(draft, 0.97, "it is part of a picture that holds a running head")
    for draft in titles:
        draft.propose("repetition", ElementType.HEADING, 0.97, "each slide has a line of its own in this place")
    for draft in edge:
        top, slot = _is_top(draft), round(_depth(draft) / SAME_PLACE)
        among_text = _depth(draft) > reach[top] and heads.isdisjoint((top, slot + step) for step in (-1, 0, 1))
        if draft in recurring:
            _propose(draft, 0.98, f"it recurs in this place on {recurring[draft]} pages")
        elif draft in in_line:
            _propose(draft, 0.96, f"{in_line[draft]} pages have their running heads on this line")
        elif draft.type is ElementType.FOOTER and _is_imprint(draft, page_count):
            draft.propose("repetition", ElementType.FOOTNOTE, 0.95, "it says much, and no other page has it")
        elif page_count < 2:
            continue
        elif draft.role == "margin":
            draft.propose("repetition", ElementType.PARAGRAPH, 0.9, "no other page has it in its margin")
        elif draft.type in FURNITURE and not draft.role and among_text:
            draft.propose("repetition", ElementType.PARAGRAPH, 0.9, "other pages have their text in this place")


def _in_logos(drafts: list[Draft], recurring: dict[Draft, int]) -> Iterator[Draft]:
    """OCR reads a letterhead's picture differently on each page. One line that recurs shows what the picture is."""
    known = {letters(line_text(line)) for draft in recurring for line in draft.lines} - {""}
    for blocks in (list(group) for _, group in groupby(drafts, lambda draft: draft.page.number)):
        page = blocks[0].page
        for area in page.read_areas("picture") if page.number > 1 else ():
            if area.height < EDGE * max(page.width, page.height) and depth(area, page.frame) < MARGIN * page.height:
                inside = [each for each in blocks if area.holds_centre(each.block.box) and each.style.ocr]
                if any(letters(line_text(line)) in known for each in inside for line in each.lines):
                    yield from (each for each in inside if len(each.text.split()) <= LOGO_WORDS)


def _is_imprint(draft: Draft, page_count: int) -> bool:
    """Such as a publisher's address. A line on a file's only page may be the title of the book that it is from."""
    labelled = FOLIO.search(draft.text) or any(pattern.search(draft.text) for pattern in labels.PRINTED.values())
    return len(draft.text.split()) >= IMPRINT_WORDS and not labelled and max(page_count, len(draft.block.lines)) > 1


def _at_edge(draft: Draft) -> bool:
    if draft.type is ElementType.FIGURE:
        return _depth(draft) < 2 * EDGE * draft.page.frame.height and len(draft.block.lines) <= 4
    return (draft.type in TEXT or draft.type in RUNNING_HEADS) and _likeness(draft) > 0


def _likeness(draft: Draft) -> float:
    """How much the block looks like a running head on its own page."""
    return max([each.confidence for each in draft.proposals if each.type in RUNNING_HEADS], default=0.0)


def _slide_titles(edge: list[Draft], drafts: list[Draft], page_count: int) -> set[Draft]:
    """The blocks that head most landscape pages, in larger type than the text and with words that mostly differ."""
    heads = [each for each in edge if each.type in (ElementType.HEADER, ElementType.HEADING) and _is_top(each)]
    if not (heads := [each for each in heads if each.page.frame.width > each.page.frame.height]):
        return set()
    least = 1.1 * median([each.style.size for each in drafts if each.block.lines and not _at_edge(each)] or [inf])
    groups = _by_depth([each for each in heads if each.style.size > least])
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
    """Groups the drafts by the page's edge that they are near, and their distance from it."""
    groups: list[list[Draft]] = []
    for draft in sorted(drafts, key=lambda draft: (_is_top(draft), _depth(draft))):
        middle = groups[-1][len(groups[-1]) // 2] if groups else None
        if not middle or _is_top(draft) != _is_top(middle) or _depth(draft) - _depth(middle) > reach:
            groups.append([])
        groups[-1].append(draft)
    return groups


def _recurring(edge: list[Draft], page_count: int) -> dict[Draft, int]:
    """The blocks that recur in one place as running heads do, each with the number of its pages."""
    alike: dict[str, list[Draft]] = defaultdict(list)
    for draft in edge:
        alike[_wording(draft)].append(draft)
    found = {}
    for group in (each for same in alike.values() for each in _by_depth(same)):
        if (pages := len({draft.page.number for draft in group})) > 1:
            found.update(dict.fromkeys(_running(group, pages, page_count), pages))
    return found


def _in_line(edge: list[Draft], recurring: dict[Draft, int], page_count: int) -> dict[Draft, int]:
    """The blocks that are in line with running heads. A head that names its section may never recur."""
    found = {}
    for group in _by_depth([draft for draft in edge if draft.type is not ElementType.FIGURE], SAME_LINE):
        known = [draft for draft in group if draft in recurring or draft.type in FURNITURE]
        pages = len({draft.page.number for draft in group})
        if len(known) < 3 or pages < LINE_SHARE * page_count:
            continue
        size = median(draft.style.size for draft in known)
        fitting = [each for each in group if len(each.block.lines) <= 2 and each.style.size < 1.25 * size]
        fitting = [each for each in fitting if _likeness(each) >= APART]
        if len(known) < KNOWN_SHARE * len(group) and len(fitting) < 0.9 * len(group):
            continue  # The first or last line of the text, which is also in one place on every page.
        if _depth(group[0]) > EDGE * group[0].page.frame.height:  # This far in, a page's own heading may stand.
            fitting = [each for each in fitting if each.type is not ElementType.HEADING or not each.style.bold]
        found.update(dict.fromkeys(fitting, pages))
    return found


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
    return depth(draft.block.box, draft.page.frame)


def _wording(draft: Draft) -> str:
    """The key by which running heads are matched across pages: their letters, or a logo's size."""
    if draft.type is ElementType.FIGURE:
        return f"{draft.block.box.width:.0f} {draft.block.box.height:.0f}"
    return re.sub(r"[\W\d_]", "", draft.text.lower())


def _running(group: list[Draft], pages: int, page_count: int) -> list[Draft]:
    """Those of a group of like blocks that are running heads, and neither a recurring sentence nor a title."""
    looked_like = [draft for draft in group if draft.type in FURNITURE]
    often = looked_like or pages >= min(REPEATED_SHARE * page_count, MANY_PAGES)
    if len(looked_like) == len(group) or not (often and _numbers_follow_pages(group)):
        return looked_like
    first, last = (pick(draft.page.number for draft in group) for pick in (min, max))
    if pages < DENSE * (last - first) and all(each.type is ElementType.HEADING for each in group):
        return []  # Such as "Exercises", which opens a page in every chapter.
    frame = group[0].page.frame
    if pages > MANY_PAGES and (frame.height > frame.width or pages > 2 * REPEATED_SHARE * page_count):
        titled = range(1, 2) if pages > REPEATED_SHARE * page_count else range(first, first + 1)
    else:
        titled = range(1, page_count + 1)
    return [each for each in group if each.type in FURNITURE or not _is_content(each, each.page.number in titled)]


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


def _is_content(draft: Draft, may_title: bool) -> bool:
    if draft.type is ElementType.HEADING and draft.style.size >= SLIDE_TITLE and may_title:
        return True
    inward = draft.type is not ElementType.FIGURE and _depth(draft) > EDGE * draft.page.frame.height
    return inward and (len(draft.block.lines) > 2 or len(draft.text) >= 120 or labels.ends_sentence(draft.text))
