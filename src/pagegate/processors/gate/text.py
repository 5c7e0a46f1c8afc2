"""The elements hold the page's text, all of it and once, and that text can be read."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise

from pagegate.processors.gate.debris import debris, is_confetti
from pagegate.processors.gate.evidence import NUMBER
from pagegate.processors.gate.pages import PICTURED
from pagegate.processors.gate.view import PageView, Run, Share, letters, quote, tokens_of
from pagegate.schemas.document import CriticalToken, ElementType, InkRun
from pagegate.schemas.policy import Limits
from pagegate.schemas.reasons import Reason, ReasonCode

FEWEST_LETTERS = 20
"""A share of a page that comes to less than a few words says nothing of the page."""
RESPACED_SHARE = 0.5
"""Mended hyphens change a few words on a page. With this share changed, spaces were lost or letters reordered."""
LONGEST_MENDED = 45
OVERPRINTED_SHARE, SAME_PLACE = 0.05, 0.5
"""The share of a page that may be there twice, and the IoU at which two runs of equal text are one."""
SAME_READING = 0.8
"""Native and OCR text that are less alike than this differ by more than OCR's slips."""
NOT_PROSE = frozenset({ElementType.FIGURE, ElementType.EQUATION, ElementType.CODE})
SPACELESS = re.compile("[\u0e00-\u0eff\u3040-\u9fff]")
"""Thai, Lao, Japanese and Chinese, whose lines are joined without a space."""


def conserved(view: PageView, limits: Limits) -> Iterator[Reason]:
    """Words are compared first, then the letters of those that are left, so a mended hyphen is no difference."""
    inked = Counter([token for run in view.runs for token in run.tokens])
    held = _tokens(share.text for share in view.shares)
    if not view.shares or inked.items() == held.items():
        return
    missing, surplus = inked - held, held - inked
    lost, gained = _letters(missing) - _letters(surplus), _letters(surplus) - _letters(missing)
    repeated = _letters(_tokens(share.implied for share in view.shares))
    # A repeated header may add "continued", or be read a little differently.
    lost, allowed = lost - repeated, limits.max_lost_text * view.size + min(repeated.total(), FEWEST_LETTERS)
    if gained and not lost and all(token in inked for token in surplus if len(token) > FEWEST_LETTERS):
        share = max(view.shares, key=lambda share: (_tokens([share.text]) & surplus).total())
        message = f"{gained.total():,} letters are in the result once too often, as in {quote(share.text)}."
        yield view.reason(ReasonCode.REPEATED_TEXT, message, next(iter(share.regions), None))
    elif gained or _is_respaced(surplus, view.size):
        run = _most_missed(view, missing)
        message = f"The page says {quote(run.text)}, and the result does not." if run else "The text is not the page's."
        yield view.reason(ReasonCode.TEXT_ALTERED, message, run.region if run else None)
    elif lost.total() > allowed and (run := _most_missed(view, missing)):
        message = f"{lost.total():,} of the page's {view.size:,} letters are in no element, such as {quote(run.text)}."
        yield view.reason(ReasonCode.TEXT_LOST, message, run.region)


def _is_respaced(surplus: Counter[str], size: int) -> bool:
    lengths = [len(token) for token in surplus.elements() if not SPACELESS.search(token)]
    return sum(lengths) > max(RESPACED_SHARE * size, 5 * FEWEST_LETTERS) or max(lengths, default=0) > LONGEST_MENDED


def _tokens(texts: Iterable[str]) -> Counter[str]:
    return Counter(tokens_of(" ".join(texts)))


def _letters(tokens: Counter[str]) -> Counter[str]:
    return Counter("".join(tokens.elements()))


def _most_missed(view: PageView, missing: Counter[str]) -> Run | None:
    held = letters(" ".join(share.text for share in view.shares))
    absent = [run for run in view.runs if "".join(run.tokens) not in held] or view.runs
    return max(absent, key=lambda run: sum(len(token) for token in run.tokens if token in missing), default=None)


def overprinted(view: PageView, limits: Limits) -> Iterator[Reason]:
    """Text that came to layout twice, as from a text layer and from OCR, is conserved and still wrong."""
    runs = sorted(view.runs, key=lambda run: (run.tokens, run.box.cx + run.box.cy))
    twice = [a for a, b in pairwise(runs) if a.tokens == b.tokens and a.box.iou(b.box) > SAME_PLACE]
    if sum(len(run.text) for run in twice) > max(OVERPRINTED_SHARE * view.size, FEWEST_LETTERS):
        run = max(twice, key=lambda run: len(run.text))
        yield view.reason(ReasonCode.REPEATED_TEXT, f"{quote(run.text)} was read twice in one place.", run.region)


def legible(view: PageView, limits: Limits) -> Iterator[Reason]:
    shares = [share for share in view.shares if share.element.searchable and share.element.type not in NOT_PROSE]
    text = "\n".join(share.text for share in shares)
    allowed = max(limits.max_unreadable_text * len(text), FEWEST_LETTERS)
    if sum(map(len, found := debris(text))) > allowed:
        yield view.reason(
            ReasonCode.UNREADABLE_TEXT, f"Much of the text is not words, such as {quote(' '.join(found))}."
        )
    elif view.page.page_type in PICTURED and is_confetti(
        lone := " ".join(share.text for share in shares if not share.cells)
    ):
        yield view.reason(ReasonCode.UNREADABLE_TEXT, f"The text is lone letters: {quote(lone)}.")
    unsure = _unsure(view, limits)
    if (size := sum(len(run.text) for run in unsure)) > allowed:
        worst = max(unsure, key=lambda run: len(run.text))
        message = f"OCR is unsure of {min(size / max(len(text), 1), 1):.0%} of the text, such as {quote(worst.text)}."
        yield view.reason(ReasonCode.UNREADABLE_TEXT, message, worst.box)


def agrees_with_image(view: PageView, limits: Limits) -> Iterator[Reason]:
    """Where OCR's reading was kept, the result is what a reader sees. The risk is native text kept against it."""
    kept = [each for each in view.page.trace.decisions if each.source == "native" and each.alternatives]
    if not kept:
        return
    from rapidfuzz.distance.Levenshtein import normalized_similarity as similarity

    at_odds = [each for each in kept if similarity(letters(each.chosen), letters(each.alternatives[0])) < SAME_READING]
    if sum(len(each.chosen) for each in at_odds) > max(limits.max_mismatched_text * view.size, FEWEST_LETTERS):
        worst = max(at_odds, key=lambda each: len(each.chosen))
        message = f"The text layer says {quote(worst.chosen)} where the image shows {quote(worst.alternatives[0])}."
        yield view.reason(ReasonCode.TEXT_MISMATCH, message, worst.bbox.normalized)


def sure_tokens(views: list[PageView], limits: Limits) -> Iterator[Reason]:
    doubts = [reason for view in views for reason in (*_doubtful_tokens(view), *_doubtful_numbers(view, limits))]
    if len(doubts) > limits.max_doubtful_tokens:
        yield from doubts


def _doubtful_tokens(view: PageView) -> Iterator[Reason]:
    for token in view.page.trace.critical_tokens:
        if token.status != "confirmed" and _matters(view, token):
            others = " or ".join(quote(each) for each in token.candidates if each != token.text)
            doubt = f"may be {others}" if others else "has no sure reading"
            message = f"The {token.kind.replace('_', ' ')} {quote(token.text)} {doubt}."
            yield view.reason(ReasonCode.DOUBTFUL_TOKEN, message, token.bbox.normalized)


def _doubtful_numbers(view: PageView, limits: Limits) -> Iterator[Reason]:
    """A token that is misread badly enough matches no pattern any more, and so was never checked."""
    for run in _unsure(view, limits):
        box = view.box(run.box)
        checked = (view.box(token.bbox.normalized).holds_centre(box) for token in view.page.trace.critical_tokens)
        if NUMBER.search(run.text) and not any(checked):
            yield view.reason(
                ReasonCode.DOUBTFUL_TOKEN, f"The number in {quote(run.text)} has no sure reading.", run.box
            )


def _unsure(view: PageView, limits: Limits) -> list[InkRun]:
    """The searchable prose that OCR is unsure of."""
    return [
        run
        for run in view.page.trace.ink
        if run.confidence is not None and run.confidence < limits.min_ocr_confidence
        if any(share.element.type not in NOT_PROSE for share in _searchable_at(view, run.box))
    ]


def _matters(view: PageView, token: CriticalToken) -> bool:
    """A token in a header reaches no search, and a percentage in a figure is a tick on a chart's axis."""
    shares = _searchable_at(view, token.bbox.normalized)
    return any(share.element.type is not ElementType.FIGURE or not token.text.endswith("%") for share in shares)


def _searchable_at(view: PageView, region: list[float]) -> Iterator[Share]:
    box = view.box(region)
    for share in view.shares:
        if share.element.searchable and any(view.box(each).touches(box) for each in share.regions):
            yield share
