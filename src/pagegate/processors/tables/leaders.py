"""Marks between cells that are typed, not drawn: rows of dots, typewriter rules, and rules that OCR read as bars."""

import re
from collections.abc import Iterator
from itertools import groupby

from msgspec.structs import replace

from pagegate.schemas.page import Word

DOT_WIDTH = 0.5
"""Of a letter's width."""
FEWEST_DOTS = 4
"""Fewer are an ellipsis, or stand for a missing value."""

MAY_LEAD = re.compile(r"[.·…_=|-](?: ?[.·]|[…_=-]|(?<=\|)|(?<=^[.·])$)")
"""A line that this does not match has no leaders."""

_MARKS = ".·…_-="
_LEADER = re.compile(r"[.·…_]{4,}|[-=]{5,}")
_GLUED = re.compile(r"([.·]{4,}|…{2,})")


def split_leaders(words: list[Word]) -> tuple[list[Word], list[Word]]:
    """Separates the words of the text from dot leaders and typed rules. Returns both, in that order."""
    said, leaders = list[Word](), list[Word]()
    for marks, group in groupby(words, lambda word: not word.text.strip(_MARKS)):
        run = list(group)
        spaced_dots = marks and sum(word.text in ".·" for word in run) >= FEWEST_DOTS
        for word in run:
            if spaced_dots or (_LEADER.fullmatch(word.text) if marks else word.text == "|" and word.source == "ocr"):
                leaders.append(word)
            elif len(word.text) > FEWEST_DOTS and not marks and _GLUED.search(word.text):
                for piece in _pieces(word):
                    (leaders if _GLUED.fullmatch(piece.text) else said).append(piece)
            else:
                said.append(word)
    return said, leaders


def _pieces(word: Word) -> Iterator[Word]:
    """Cuts "Total.......12" in three, sharing out its width."""
    texts = [text for text in _GLUED.split(word.text) if text]
    weights = [len(text) * (DOT_WIDTH if _GLUED.fullmatch(text) and not word.mono else 1) for text in texts]
    x, unit = word.box.x0, word.box.width / sum(weights)
    for text, weight in zip(texts, weights, strict=True):
        yield replace(word, text=text, box=word.box._replace(x0=x, x1=x + weight * unit))
        x += weight * unit
