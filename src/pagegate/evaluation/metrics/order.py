"""Reading order metrics. A sentence that is missing counts as out of order for every metric but tau."""

from bisect import bisect_left, bisect_right, insort
from itertools import pairwise
from math import comb, sqrt

from rapidfuzz.distance import Levenshtein

from pagegate.evaluation.metrics.scores import Scores
from pagegate.evaluation.metrics.sentences import Sentence
from pagegate.schemas.document import HEADINGS, ElementType


def score_order(scores: Scores, sentences: list[Sentence]) -> None:
    """Scores the order of the sentences.

    Footnotes are left out, since they may rightly stand in either of two places.
    """
    sentences = [sentence for sentence in sentences if sentence.element.type != ElementType.FOOTNOTE]
    starts = {index: sentence.start for index, sentence in enumerate(sentences) if sentence.start is not None}
    scores.add("sentences_matched", len(starts), len(sentences))
    if len(sentences) < 2:
        return
    found = sorted(starts, key=starts.__getitem__)
    follows = dict(pairwise(found))
    for index, after in enumerate(sentences[1:]):
        scores.check(
            "order_adjacent", follows.get(index) == index + 1, f"out of turn: {after.text}", after.element.page
        )
    scores.add("order_edit", Levenshtein.distance(list(range(len(sentences))), found), len(sentences))
    # Weighted by sentences. By pairs, a long document would count as the square of its length.
    concordant, discordant = _pairs(list(starts.values()))
    scores.add("order_pairs", len(sentences) * concordant / comb(len(sentences), 2), len(sentences))
    if untied := concordant + discordant:
        tau = (concordant - discordant) / sqrt(untied * comb(len(starts), 2))
        scores.add("kendall_tau", len(starts) * tau, len(starts))
    _score_sections(scores, sentences)


def _pairs(values: list[int]) -> tuple[int, int]:
    """Counts the pairs that are in ascending order, and those in descending order."""
    seen: list[int] = []
    rising = falling = 0
    for value in values:
        rising += bisect_left(seen, value)
        falling += len(seen) - bisect_right(seen, value)
        insort(seen, value)
    return rising, falling


def _score_sections(scores: Scores, sentences: list[Sentence]) -> None:
    headings = sorted(s.start for s in sentences if s.element.type in HEADINGS and s.start is not None)
    own = None
    for sentence in sentences:
        if sentence.element.type in HEADINGS:
            own = sentence
        elif own:
            before = bisect_right(headings, -1 if sentence.start is None else sentence.start)
            strayed = not before or headings[before - 1] != own.start
            scores.add("section_violations", strayed)
            if strayed:
                scores.miss("section_violations", f"not under {own.text!r}: {sentence.text}", sentence.element.page)
