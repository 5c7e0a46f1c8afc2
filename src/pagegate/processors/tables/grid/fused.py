"""Cells that are set so close that their texts touch, and were read as one word."""

import re
from collections.abc import Iterator

from pagegate.processors.tables.grid.columns import Extents
from pagegate.processors.tables.leaders import cut_word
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
            if phrase.first == phrase.last or not _is_fused(phrase, extents):
                yield phrase
                continue
            pieces = [piece for word in phrase.words for piece in cut_word(word, _LABEL_END.split(word.text))]
            if len(pieces) == phrase.last - phrase.first + 1:
                yield from (Phrase.of([word]).placed(at, at) for at, word in enumerate(pieces, phrase.first))
            else:
                unplaced.extend(phrase.words)

    return [PhraseLine(own, line.box) for line in lines if (own := list(phrases(line)))], unplaced


def _is_fused(phrase: Phrase, extents: Extents) -> bool:
    columns = extents[phrase.first : phrase.last + 1]
    if len(columns) < len(phrase.words) or len(_NUMBER.findall(phrase.text)) < 2 * len(columns):
        return False
    return any(
        sum(min(right, word.box.x1) - max(left, word.box.x0) > COVERED * (right - left) for left, right in columns) > 1
        for word in phrase.words
    )
