"""Cells that are set so close that their texts touch, and were read as one word."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from pagegate.processors.tables.grid.columns import Extents
from pagegate.processors.tables.phrases import Phrase, PhraseLine
from pagegate.schemas.page import Word

COVERED = 0.7
"""A fused word lies over this much of the text of each of its columns. A value that is centred on two does not."""
_NUMBER = re.compile(r"\d")
_LABEL_END = re.compile(r"(?<=[^\W\d]|[%)])(?=\d)")


def split_fused(lines: list[PhraseLine], extents: Extents) -> tuple[list[PhraseLine], list[Word]]:
    """The lines with each fused word cut into one piece for each column, and the words that could not be cut."""
    unplaced: list[Word] = []

    def phrases(line: PhraseLine) -> Iterator[Phrase]:
        for phrase in line.phrases:
            if not _is_fused(phrase, extents):
                yield phrase
            elif pieces := _pieces(phrase.words, phrase.last - phrase.first + 1):
                yield from (Phrase.of([word]).placed(at, at) for at, word in enumerate(pieces, phrase.first))
            else:
                unplaced.extend(phrase.words)

    if all(phrase.first == phrase.last for line in lines for phrase in line.phrases):
        return lines, unplaced
    return [PhraseLine(own, line.box) for line in lines if (own := list(phrases(line)))], unplaced


def _is_fused(phrase: Phrase, extents: Extents) -> bool:
    columns = extents[phrase.first : phrase.last + 1]
    if len(columns) < max(2, len(phrase.words)) or len(_NUMBER.findall(phrase.text)) < 2 * len(columns):
        return False
    for box in (word.box for word in phrase.words):
        if sum(min(right, box.x1) - max(left, box.x0) > COVERED * (right - left) for left, right in columns) > 1:
            return True
    return False


def _pieces(words: list[Word], count: int) -> list[Word]:
    """Cuts where a unit ends and a number starts, or else into pieces of one form, such as 104.5 and 105.4."""
    if len(pieces := [piece for word in words for piece in _cut(word, _LABEL_END.split(word.text))]) == count:
        return pieces
    text, size = words[0].text, len(words[0].text) // count
    texts = [text[start : start + size] for start in range(0, len(text), size)] if size and len(words) == 1 else []
    alike = len(texts) == count and len({_NUMBER.sub("0", text) for text in texts}) == 1
    return list(_cut(words[0], texts)) if alike and not texts[0].isdecimal() else []


def _cut(word: Word, texts: list[str]) -> Iterator[Word]:
    x, pitch = word.box.x0, word.box.width / len(word.text)
    for text in texts:
        yield replace(word, text=text, box=word.box._replace(x0=x, x1=x + pitch * len(text)))
        x += pitch * len(text)
