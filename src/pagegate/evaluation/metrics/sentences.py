"""Locates the gold's sentences in the output. Order, CER and citations are all measured on them."""

import re
from bisect import bisect_right
from dataclasses import dataclass
from itertools import accumulate

from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein

from pagegate.evaluation.gold import Gold, GoldElement
from pagegate.evaluation.output import Passage, plain
from pagegate.schemas.document import ElementType

SENTENCE_END = re.compile(r"(?<=\S\S[.!?。])\s+")
"""A single character before the stop is an initial, or a list's number."""
SHORTEST = 4
"""Characters. Anything shorter could be found anywhere."""
DISTINCT = 25
"""Characters. A shorter text may also be a part of another sentence, so it chooses last."""
SIMILAR = 75
"""Out of 100: how close a stretch of output must be to count as that sentence."""
TAKEN = "\0"


@dataclass
class Sentence:
    text: str
    element: GoldElement
    start: int | None = None
    """Where it is in the output, if it was found."""
    errors: int = 0
    read: str = ""
    passage: Passage | None = None


def find_sentences(gold: Gold, passages: list[Passage]) -> list[Sentence]:
    """Returns the gold's sentences in order, each with its match. No output text is matched twice."""
    sentences = [Sentence(text, element, errors=len(text)) for element in gold.body for text in _split(gold, element)]
    free = " ".join(passage.text for passage in passages)
    for distinct in (True, False):
        group = [sentence for sentence in sentences if (len(sentence.text) >= DISTINCT) == distinct]
        free = _find_exact(group, free)
        for sentence in group:
            if sentence.start is None:
                free = _find_similar(sentence, free)
    starts = list(accumulate((len(passage.text) + 1 for passage in passages), initial=0))
    for sentence in sentences:
        if sentence.start is not None:
            sentence.passage = passages[bisect_right(starts, sentence.start + len(sentence.read) // 2) - 1]
    return sentences


def _split(gold: Gold, element: GoldElement) -> list[str]:
    """Returns an element's sentences.

    A table gives only its longest row, so that it does not outweigh the prose around it.
    """
    if element.table:
        rows = gold.grids[element.table.csv].rows[element.table.header_rows :]
        texts = [max((" ".join(cell.text for cell in row) for row in rows), key=len)]
    elif element.type == ElementType.FIGURE:
        texts = []
    else:
        texts = SENTENCE_END.split(plain(element.text))
    return [plain(text) for text in texts if len(text) >= SHORTEST]


def _find_exact(sentences: list[Sentence], text: str) -> str:
    """Returns the text with what was found blanked out."""
    characters, cursor = list(text), 0
    for sentence in sentences:
        size = len(sentence.text)
        for origin in (cursor, 0):
            start = text.find(sentence.text, origin)
            while start >= 0 and TAKEN in characters[start : start + size]:
                start = text.find(sentence.text, start + 1)
            if start >= 0:
                sentence.start, sentence.errors, sentence.read = start, 0, sentence.text
                characters[start : (cursor := start + size)] = TAKEN * size
                break
    return "".join(characters)


def _find_similar(sentence: Sentence, text: str) -> str:
    wanted = sentence.text
    found = fuzz.partial_ratio_alignment(wanted, text.ljust(len(wanted) + 1, TAKEN), score_cutoff=SIMILAR)
    if found is None:
        return text
    # The window has the sentence's length. Where letters were dropped or added, its ends must move.
    start, end, slack = found.dest_start, found.dest_end, len(wanted) // 4 + 1
    start = min(range(max(start - slack, 0), start + slack), key=lambda at: Levenshtein.distance(wanted, text[at:end]))
    end = min(range(end - slack, end + slack), key=lambda at: Levenshtein.distance(wanted, text[start:at]))
    read = text[start:end]
    sentence.start, sentence.read = start, read.replace(TAKEN, "")
    sentence.errors = min(Levenshtein.distance(wanted, read), len(wanted))
    return text[:start] + TAKEN * len(read) + text[end:]
