"""The elements hold the page's text, all of it and once, and that text can be read."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise

from pagegate.processors.boxes import clusters
from pagegate.processors.gate.evidence import NUMBER
from pagegate.processors.gate.gaps import locate
from pagegate.processors.gate.gibberish import is_lone_letters, non_words
from pagegate.processors.gate.pages import PICTURED
from pagegate.processors.gate.view import Doubt, Fragment, PageView, Run, letters, quote, region_around, tokens_of
from pagegate.schemas.document import ElementType, TextSource, TextSpan
from pagegate.schemas.policy import Limits
from pagegate.schemas.reasons import ReasonCode
from pagegate.schemas.trace import CriticalToken, InkRun

FEWEST_LETTERS = 20
"""A share of a page that comes to less than a few words says nothing of the page."""
RESPACED_SHARE = 0.5
"""Mended hyphens change a few words on a page. With this share changed, spaces were lost or letters reordered."""
LONGEST_MENDED = 45
PASSAGE_GAP = 8.0
"""Points. Lost runs that lie this close are one passage."""
OVERPRINTED_SHARE, SAME_PLACE = 0.05, 0.5
"""The share of a page that may be there twice, and the IoU at which two runs of equal text are one."""
SHORTEST_WORD = 4
UNREADABLE_PAGE = 0.4
"""Where OCR is unsure of this share of a page, what it is sure of cannot be trusted either."""
SAME_READING = 0.8
"""Native and OCR text that are less alike than this differ by more than OCR's slips."""
NOT_PROSE = frozenset({ElementType.FIGURE, ElementType.EQUATION, ElementType.CODE})
SPACELESS = re.compile("[\u0e00-\u0eff\u3040-\u9fff]")
"""Thai, Lao, Japanese and Chinese, whose lines are joined without a space."""


def conserved(view: PageView, limits: Limits) -> Iterator[Doubt]:
    """Reports text that the elements lost or gained.

    Words are compared first, then the letters of those that are left, so a rejoined hyphenation is no difference.
    """
    inked = Counter([token for run in view.runs for token in run.tokens])
    held = _tokens(fragment.printed for fragment in view.fragments)
    if not view.fragments or inked.items() == held.items():
        return
    missing, surplus = inked - held, held - inked
    lost, gained = _letters(missing) - _letters(surplus), _letters(surplus) - _letters(missing)
    repeated = _letters(_tokens(fragment.implied for fragment in view.fragments))
    # A repeated header may add "continued", or be read a little differently.
    lost, allowed = lost - repeated, limits.max_lost_text * view.size + min(repeated.total(), FEWEST_LETTERS)
    if gained and not lost and all(token in inked for token in surplus if len(token) > FEWEST_LETTERS):
        fragment = max(view.fragments, key=lambda fragment: (_tokens([fragment.text]) & surplus).total())
        message = f"{gained.total():,} letters are in the result once too often, as in {quote(fragment.text)}."
        yield view.doubt_element(ReasonCode.REPEATED_TEXT, message, fragment)
    elif gained or _is_respaced(surplus, view.size):
        runs = _missed_runs(view, missing)
        for run in runs:
            message = f"The page says {quote(run.text)}, and the result does not."
            yield Doubt(view.reason(ReasonCode.TEXT_ALTERED, message, run.region), text=run.text)
        if not runs:
            yield view.doubt_page(ReasonCode.TEXT_ALTERED, "The text is not the page's.")
    elif lost:
        runs = _missed_runs(view, missing)
        view.page.trace.orphan_spans = [_span(view, run) for run in runs]
        for group in clusters([run.box for run in runs], PASSAGE_GAP, PASSAGE_GAP) if lost.total() > allowed else ():
            passage = " ".join(runs[index].text for index in sorted(group))
            message = f"{quote(passage)} is on the page, and in no element."
            region = region_around(runs[index].region for index in group)
            yield Doubt(view.reason(ReasonCode.TEXT_LOST, message, region), text=passage)


def _span(view: PageView, run: Run) -> TextSpan:
    source: TextSource = "native" if run.confidence is None else "ocr"
    bbox = locate(view.page, run.region)
    return TextSpan(source=source, text=run.text, page=view.number, bbox=bbox, confidence=run.confidence)


def _is_respaced(surplus: Counter[str], size: int) -> bool:
    lengths = [len(token) for token in surplus.elements() if not SPACELESS.search(token)]
    return sum(lengths) > max(RESPACED_SHARE * size, 5 * FEWEST_LETTERS) or max(lengths, default=0) > LONGEST_MENDED


def _tokens(texts: Iterable[str]) -> Counter[str]:
    return Counter(tokens_of(" ".join(texts)))


def _letters(tokens: Counter[str]) -> Counter[str]:
    return Counter("".join(tokens.elements()))


def _missed_runs(view: PageView, missing: Counter[str]) -> list[Run]:
    """The runs with a missing word that the elements over them do not hold."""
    missed = []
    for run in view.runs:
        if any(token in missing for token in run.tokens):
            held = letters(
                " ".join(f"{fragment.printed} {fragment.implied}" for fragment in view.fragments_at(run.region))
            )
            if any(token not in held for token in run.tokens) or not held:
                missed.append(run)
    suspects = (run for run in view.runs if any(token in missing for token in run.tokens))
    return missed or list(suspects)


def labels_are_printed(view: PageView, limits: Limits) -> Iterator[Doubt]:
    """Reports a figure's label that its spans lack. `conserved` holds the ink against those spans, and not its text."""
    for fragment in view.fragments:
        if fragment.element.type is ElementType.FIGURE:
            printed = letters(fragment.printed)
            for token in (token for token in tokens_of(fragment.text) if token not in printed):
                mended = (token[:cut] in printed and token[cut:] in printed for cut in range(2, len(token) - 1))
                if not (token.isalpha() and any(mended)):
                    yield view.doubt_element(ReasonCode.TEXT_ALTERED, f"{quote(token)} is not in the figure.", fragment)


def overprinted(view: PageView, limits: Limits) -> Iterator[Doubt]:
    """Reports text that came to layout twice, as from a text layer and from OCR, which `conserved` cannot see."""
    runs = sorted(view.runs, key=lambda run: (run.tokens, run.box.cx + run.box.cy))
    twice = [a for a, b in pairwise(runs) if a.tokens == b.tokens and a.box.iou(b.box) > SAME_PLACE]
    if sum(len(run.text) for run in twice) > max(OVERPRINTED_SHARE * view.size, FEWEST_LETTERS):
        for run in twice:
            message = f"{quote(run.text)} was read twice in one place."
            yield Doubt(view.reason(ReasonCode.REPEATED_TEXT, message, run.region))


def legible(view: PageView, limits: Limits) -> Iterator[Doubt]:
    fragments = [
        fragment
        for fragment in view.fragments
        if fragment.element.searchable and fragment.element.type not in NOT_PROSE
    ]
    text = "\n".join(fragment.text for fragment in fragments)
    allowed = max(limits.max_unreadable_text * len(text), FEWEST_LETTERS)
    prose = " ".join(fragment.text for fragment in fragments if not fragment.cells)
    unsure = _unsure(view, limits)
    unsure_size = sum(len(run.text) for run in unsure)
    if view.page.page_type in PICTURED and is_lone_letters(prose):
        yield view.doubt_page(ReasonCode.UNREADABLE_TEXT, f"The text is lone letters: {quote(prose)}.")
    elif unsure_size > max(allowed, UNREADABLE_PAGE * len(text)):
        worst = max(unsure, key=lambda run: len(run.text))
        rate = min(unsure_size / max(len(text), 1), 1)
        message = f"OCR is unsure of {rate:.0%} of the text, such as {quote(worst.text)}."
        yield view.doubt_page(ReasonCode.UNREADABLE_TEXT, message)
    else:
        if sum(map(len, non_words(text))) > allowed:
            yield from _garbled_elements(view, fragments, limits)
        for run in (run for run in unsure if _is_wordy(run)):
            reason = view.reason(ReasonCode.UNREADABLE_TEXT, f"OCR is unsure of {quote(run.text)}.", run.box)
            yield Doubt(reason, "token", run.text)


def _is_wordy(run: InkRun) -> bool:
    """Shorter runs are specks and bullets. Numbers are judged with the critical tokens."""
    return sum(map(str.isalpha, run.text)) >= SHORTEST_WORD


def _garbled_elements(view: PageView, fragments: list[Fragment], limits: Limits) -> Iterator[Doubt]:
    for fragment in fragments:
        if sum(map(len, found := non_words(fragment.text))) > limits.max_unreadable_text * len(fragment.text) / 2:
            message = f"Much of the text is not words, such as {quote(' '.join(found))}."
            yield view.doubt_element(ReasonCode.UNREADABLE_TEXT, message, fragment)


def agrees_with_image(view: PageView, limits: Limits) -> Iterator[Doubt]:
    """Reports native text that was kept although OCR read something else there."""
    kept = [each for each in view.page.trace.decisions if each.source == "native" and each.alternatives]
    if not kept:
        return
    from rapidfuzz.distance.Levenshtein import normalized_similarity as similarity

    at_odds = [each for each in kept if similarity(letters(each.chosen), letters(each.alternatives[0])) < SAME_READING]
    if sum(len(each.chosen) for each in at_odds) > max(limits.max_mismatched_text * view.size, FEWEST_LETTERS):
        for each in at_odds:
            message = f"The text layer says {quote(each.chosen)} where the image shows {quote(each.alternatives[0])}."
            reason = view.reason(ReasonCode.TEXT_MISMATCH, message, each.bbox.normalized)
            yield Doubt(reason, "token", each.chosen, each.alternatives)


def sure_tokens(views: list[PageView], limits: Limits) -> Iterator[Doubt]:
    doubts = [doubt for view in views for doubt in (*_doubtful_tokens(view), *_doubtful_numbers(view, limits))]
    if len(doubts) > limits.max_doubtful_tokens:
        yield from doubts


def _doubtful_tokens(view: PageView) -> Iterator[Doubt]:
    for token in view.page.trace.critical_tokens:
        if token.status != "confirmed" and _matters(view, token):
            others = [each for each in token.candidates if each != token.text]
            doubt = f"may be {' or '.join(map(quote, others))}" if others else "has no sure reading"
            message = f"The {token.kind.replace('_', ' ')} {quote(token.text)} {doubt}."
            reason = view.reason(ReasonCode.DOUBTFUL_TOKEN, message, token.bbox.normalized)
            yield Doubt(reason, "token", token.text, others)


def _doubtful_numbers(view: PageView, limits: Limits) -> Iterator[Doubt]:
    """Reports unsure OCR numbers outside the critical tokens. A badly misread token matches no pattern."""
    for run in _unsure(view, limits):
        box = view.box(run.box)
        checked = (view.box(token.bbox.normalized).holds_centre(box) for token in view.page.trace.critical_tokens)
        if NUMBER.search(run.text) and not any(checked):
            message = f"The number in {quote(run.text)} has no sure reading."
            yield Doubt(view.reason(ReasonCode.DOUBTFUL_TOKEN, message, run.box), "token", run.text)


def _unsure(view: PageView, limits: Limits) -> list[InkRun]:
    """The searchable prose that OCR is unsure of."""
    return [
        run
        for run in view.page.trace.ink
        if run.confidence is not None and run.confidence < limits.min_ocr_confidence
        if any(fragment.element.type not in NOT_PROSE for fragment in _searchable_at(view, run.box))
    ]


def _matters(view: PageView, token: CriticalToken) -> bool:
    """Whether the token is in searchable text. One in a running header is not."""
    return any(_searchable_at(view, token.bbox.normalized))


def _searchable_at(view: PageView, region: list[float]) -> Iterator[Fragment]:
    """The searchable fragments over a region. A table's repeated header is not published, so it is in none."""
    box = view.box(region)
    for fragment in view.fragments:
        if fragment.element.searchable and any(view.box(each).touches(box) for each in fragment.regions):
            tops = (view.box(cell.bbox.normalized).y0 for cell in fragment.cells)
            if not fragment.implied or box.cy > min(tops, default=0):
                yield fragment
