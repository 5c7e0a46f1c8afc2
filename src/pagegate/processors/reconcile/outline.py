"""The outline: which blocks are headings in the light of the whole document, and the levels of headings and items."""

import re
from collections import Counter, defaultdict
from itertools import groupby, pairwise

from pagegate.processors import labels
from pagegate.processors.lines import Style
from pagegate.processors.reconcile.bookmarks import Bookmark, propose_bookmarked
from pagegate.processors.reconcile.contents import is_contents_title, propose_from_contents
from pagegate.processors.reconcile.model import Draft
from pagegate.processors.reconcile.numbering import rank, section_number
from pagegate.processors.reconcile.styles import body_style, propose_from_styles
from pagegate.processors.reconcile.title import propose_title
from pagegate.schemas.document import FURNITURE, ElementType
from pagegate.schemas.languages import phrases

DEEPEST = 6
LABEL_GAP = 5.0
"""In sizes of a chapter's name: how far above it its number may stand."""
USUAL_LEVEL = 0.8
"""A style stands for a level if this share of its bookmarked or tagged headings have that level."""
COUNTED = re.compile(r"(?:[^\W\d]+ )?(?:\d{1,3}|[A-Z]|[IVX]{1,5})")
NUMBER_WORDS = frozenset(word for word in phrases("number_words") if len(word) > 1)


def settle_headings(drafts: list[Draft], bookmarks: list[Bookmark]) -> list[Draft]:
    """Decides the headings from the contents, bookmarks, styles and title, and gives them levels.

    Returns the drafts that remain once the pieces of headings are joined.
    """
    body = body_style(drafts)
    propose_from_contents(drafts)
    drafts = _with_labels_joined(drafts, body)
    drafts, bookmarked = propose_bookmarked(drafts, bookmarks)
    propose_from_styles(drafts, body)
    drafts = propose_title(drafts, body)

    headings = [draft for draft in drafts if draft.type is ElementType.HEADING]
    declared = {draft: (bookmarked[draft], "its bookmark's depth") for draft in headings if draft in bookmarked}
    if not declared:
        declared = {draft: (level, "its tag") for draft in headings if (level := draft.parts[-1][1].level)}
    _Levels(declared).assign(headings)
    for draft in drafts:
        if draft.type is ElementType.TITLE:
            draft.level = 1
    return drafts


def nest_lists(drafts: list[Draft]) -> None:
    """Sets each list item's level from the indent of its marker."""
    content = (draft for draft in drafts if draft.type not in FURNITURE)
    for is_list, items in groupby(content, lambda draft: draft.type is ElementType.LIST_ITEM):
        indents: list[float] = []
        for item in items if is_list else ():
            x, size = item.block.lines[0][0].box.x0, item.style.size
            while indents and (x < indents[-1] + 0.8 * size or x > indents[-1] + 8 * size):
                indents.pop()
            indents.append(x)
            item.level, item.level_reason = len(indents), "the indent of its marker"


def _with_labels_joined(drafts: list[Draft], body: Style) -> list[Draft]:
    """Joins a line such as "Chapter 4", or a large "4", with the name after it into one heading."""
    absorbed = set[Draft]()
    for label, name in pairwise(draft for draft in drafts if draft.type not in FURNITURE):
        box, below = label.block.box, name.block.box
        close = name.page is label.page and box.y0 < below.y1 and below.y0 - box.y1 < LABEL_GAP * name.style.size
        kinds = label.type in (ElementType.HEADING, ElementType.PARAGRAPH) and name.type is ElementType.HEADING
        if not (close and kinds) or label in absorbed or label.role == "contents" or len(label.text) > 30:
            continue
        text, reason = label.text.rstrip(".:"), "a chapter's number before its name"
        large = min(label.style.size, name.style.size) > 1.4 * body.size
        bare = large and bool(COUNTED.fullmatch(text))
        numbered = labels.division_rank(name.text) is not None or section_number(name.text)
        if text.casefold() in NUMBER_WORDS:
            label.propose("numbering", ElementType.PARAGRAPH, 0.95, reason, "label")
        elif (bare or labels.DIVISION.fullmatch(text)) and not numbered:
            label.absorb(name)
            label.proposals = list(name.proposals)
            label.propose("numbering", ElementType.HEADING, name.confidence, reason)
            absorbed.add(name)
    return [draft for draft in drafts if draft not in absorbed]


class _Levels:
    """Gives levels from the best evidence at hand: what the file declares, then numbers, then size and weight."""

    def __init__(self, declared: dict[Draft, tuple[int, str]]) -> None:
        top = min((level for level, _ in declared.values()), default=1)
        self.declared = {draft: (level - top + 1, reason) for draft, (level, reason) in declared.items()}
        counts: dict[tuple[float, bool], Counter[int]] = defaultdict(Counter)
        for draft, (level, _) in self.declared.items():
            counts[draft.style.size, draft.style.bold][level] += 1
        self.of_style = {
            style: level
            for style, each in counts.items()
            for level, count in each.most_common(1)
            if count > 1 and count >= USUAL_LEVEL * each.total()
        }
        self.top_size = min((draft.style.size for draft, (level, _) in self.declared.items() if level == 1), default=0)
        self.of_series: dict[str, int] = {}
        """The level of the sections 4.1, 4.2 and so on, under the key "4"."""
        self.open: list[Draft] = []

    def assign(self, headings: list[Draft]) -> None:
        for heading in headings:
            if heading.role == "sidebar" and heading not in self.declared:
                heading.level, heading.level_reason = min(self._below_open(), DEEPEST), "it heads framed text"
                continue
            if self.open and is_contents_title(self.open[-1].text):
                self.open.pop()  # The contents hold no sections, however large their title.
            series = (section_number(heading.text) or "").rpartition(".")[0]
            level, heading.level_reason = self._level(heading, series)
            heading.level = min(level, DEEPEST)
            if series:
                self.of_series[series] = level
            self.open = [*(each for each in self.open if (each.level or 0) < heading.level), heading]

    def _level(self, heading: Draft, series: str) -> tuple[int, str]:
        if heading in self.declared:
            return self.declared[heading]
        if series in self.of_series:
            return self.of_series[series], "the level of the sections numbered like it"
        own = rank(heading.text)
        if (level := self.of_style.get((heading.style.size, heading.style.bold))) and level >= (own or 0):
            return level, "the level that the file declares for other headings in its style"
        minor = own is None and heading.style.size < self.top_size  # Such as a chart's title, in type of any size.
        while self.open and not (minor and self.open[-1] in self.declared) and not _outranks(self.open[-1], heading):
            self.open.pop()
        if own and own > self._below_open():
            return own, "the depth of its number"
        if not self.open:
            return 1, "no earlier heading has a higher number or a stronger style"
        return self._below_open(), "one below the last heading with a higher number or a stronger style"

    def _below_open(self) -> int:
        return (self.open[-1].level or 0) + 1 if self.open else 1


def _outranks(upper: Draft, lower: Draft) -> bool:
    above, below = rank(upper.text), rank(lower.text)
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
