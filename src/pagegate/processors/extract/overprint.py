"""Words that are drawn twice in one place."""

from collections.abc import Iterator
from itertools import chain

import numpy as np

from pagegate.processors.extract.words import Drawn
from pagegate.schemas.page import Word

OVERPRINT = 0.2
"""Fake bold and drop shadows repeat a word within this many font sizes."""


def without_overprint(words: list[Drawn]) -> list[Word]:
    """Each word once. One that was printed over itself in the same colour is bold."""
    kept = [drawn.word for drawn in words]
    repeats = set()
    for group in _near_twins(kept):
        firsts: list[Word] = []
        for word in group:
            if twin := next((first for first in firsts if id(first) not in repeats and _lies_on(word, first)), None):
                twin.bold = twin.bold or (twin.color == word.color and twin.box != word.box)
                twin.color = word.color
                repeats.add(id(word))
            elif id(word) not in repeats:
                firsts.append(word)
    return [word for word in kept if id(word) not in repeats] if repeats else kept


def _near_twins(words: list[Word]) -> Iterator[list[Word]]:
    """Groups of equal words that begin in one cell of a grid. A close pair shares a cell in one of four grids."""
    if len(words) < 2:
        return
    numbers: dict[str, int] = {}
    texts = np.array([numbers.setdefault(word.text, len(numbers)) for word in words])
    corners = np.fromiter(chain.from_iterable([word.box for word in words]), np.float64).reshape(-1, 4)[:, :2]
    sizes = np.array([word.size for word in words])
    cell = np.maximum(4, 2 ** np.ceil(np.log2(2.5 * OVERPRINT * np.maximum(sizes, 1))))[:, None]
    for shift in ((0, 0), (0, 0.5), (0.5, 0), (0.5, 0.5)):
        keys = np.floor(corners / cell + shift).astype(np.int64) @ (1, 1 << 20) + (texts << 40)
        order = keys.argsort(kind="stable")
        for key in dict.fromkeys(keys[order[1:]][np.diff(keys[order]) == 0].tolist()):
            first, end = keys.searchsorted((key, key + 1), sorter=order)
            yield [words[index] for index in order[first:end]]


def _lies_on(word: Word, other: Word) -> bool:
    reach = OVERPRINT * word.size
    across, down = abs(other.box.x0 - word.box.x0), abs(other.box.y0 - word.box.y0)
    return across <= min(reach, 0.5 * word.box.width + 0.01) and down <= reach
