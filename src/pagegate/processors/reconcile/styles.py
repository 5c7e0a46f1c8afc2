"""What a document uses each style of type for. That settles the blocks which one page alone leaves in doubt."""

from collections import Counter, defaultdict

from pagegate.processors import labels
from pagegate.processors.lines import Style
from pagegate.processors.reconcile.model import Draft
from pagegate.processors.reconcile.numbering import rank
from pagegate.schemas.document import ElementType

KEPT_FOR_HEADINGS = 0.65
"""A style with this share of headings among its blocks is a heading's style."""
SELDOM_HEADINGS, MANY_USES = 0.15, 12
"""A style with a smaller share of headings, among at least so many blocks, is one of running text."""
RECURRING = 3
"""How often a label is used, on average."""
LONGEST_HEADING = 150
"""Characters."""
TEXT = (ElementType.HEADING, ElementType.PARAGRAPH, ElementType.LIST_ITEM)


def body_style(drafts: list[Draft]) -> Style:
    """The style of most of the text in paragraphs and lists."""
    weights = Counter[Style]()
    for draft in drafts:
        if draft.type in (ElementType.PARAGRAPH, ElementType.LIST_ITEM) and draft.role != "contents":
            weights[draft.style] += len(draft.text)
    return max(weights, key=weights.__getitem__, default=Style(10.0))


def propose_from_styles(drafts: list[Draft], body: Style) -> None:
    uses: dict[Style, list[Draft]] = defaultdict(list)
    for draft in drafts:
        if draft.type in TEXT and draft.role != "contents" and not draft.style.ocr:
            uses[draft.style].append(draft)
    for style, group in uses.items():
        headings = [draft for draft in group if draft.type is ElementType.HEADING]
        share, long = len(headings) / len(group), sum(len(draft.text) > LONGEST_HEADING for draft in group)
        reason = f"{len(headings)} of the {len(group)} blocks in its style are headings"
        if len(headings) > 1 and share >= KEPT_FOR_HEADINGS and long <= len(group) / 10:
            colon = ":" * all(heading.text.endswith(":") for heading in headings)
            for draft in group:
                if _may_head(draft, draft.text.removesuffix(colon) or draft.text):
                    draft.propose("styles", ElementType.HEADING, 0.85, reason)
        elif len(group) >= MANY_USES and share < SELDOM_HEADINGS and not (style.bold or style.larger(body)):
            for draft in headings:
                if not _reads_as_heading(draft.text):
                    draft.propose("styles", ElementType.PARAGRAPH, 0.85, f"only {reason}")
    _propose_labels(drafts, body)


def _may_head(draft: Draft, text: str) -> bool:
    plain = draft.role in (None, "step", "field") and text[0].isalnum() and not text[0].islower()
    short = len(text) <= LONGEST_HEADING and not labels.ends_sentence(text) and not labels.DATE.fullmatch(text)
    return draft.type is not ElementType.HEADING and plain and short and sum(map(str.isalpha, text)) > 1


def _reads_as_heading(text: str) -> bool:
    """Whether the wording alone marks a heading, as it must in typescripts and plain contracts."""
    return labels.is_capitals(text) or rank(text) is not None or bool(labels.USUAL_HEADING.fullmatch(text))


def _propose_labels(drafts: list[Draft], body: Style) -> None:
    """Proposes as paragraphs the small, recurring headings of remarks, such as "Rationale", which end no section."""
    margins: dict[int, Counter[int]] = defaultdict(Counter)
    for draft in drafts:
        if draft.type is ElementType.PARAGRAPH:
            margins[draft.page.number % 2][round(draft.block.box.x0)] += len(draft.text)
    left = {side: counts.most_common(1)[0][0] for side, counts in margins.items()}
    alike: dict[tuple[Style, int | None], list[Draft]] = defaultdict(list)
    for draft in drafts:
        if draft.type is ElementType.HEADING and draft.style.size < 1.25 * body.size and rank(draft.text) is None:
            indent = round(draft.block.box.x0 - left.get(draft.page.number % 2, 0))
            if draft.role == "sidebar" or body.size < indent < 6 * body.size:
                alike[draft.style, None if draft.role else indent].append(draft)
    for group in alike.values():
        if len(group) >= RECURRING * len({draft.text for draft in group}):
            for draft in group:
                draft.propose("styles", ElementType.PARAGRAPH, 0.95, "it labels a kind of remark that recurs", "label")
