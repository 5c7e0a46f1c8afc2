"""Marks between cells that are typed, not drawn: rows of dots, typewriter rules, and rules that OCR read as bars."""

import re
from collections.abc import Iterator
from itertools import groupby

from msgspec.structs import replace

from pagegate.schemas.page import Word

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
            elif _GLUED.search(word.text):
                for piece in cut_word(word, _GLUED.split(word.text)):
                    (leaders if _GLUED.fullmatch(piece.text) else said).append(piece)
            else:
                said.append(word)
    return said, leaders


def cut_word(word: Word, texts: list[str]) -> Iterator[Word]:
    """Cuts a word such as "Total.......12" into these texts, and shares out its width."""
    x, pitch = word.box.x0, word.box.width / len(word.text)
    for text in filter(None, texts):
        yield replace(word, text=text, box=word.box._replace(x0=x, x1=x + pitch * len(text)))
        x += pitch * len(text)
