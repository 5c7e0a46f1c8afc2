"""Words that are drawn twice in one place."""

from collections.abc import Iterator

import numpy as np

from pagegate.processors.extract.arrays import changes, group_sizes
from pagegate.processors.extract.words import DrawnWords
from pagegate.schemas.page import Word

OVERPRINT = 0.2
"""Fake bold and drop shadows repeat a word within this many font sizes."""


def without_overprint(drawn: DrawnWords) -> list[Word]:
    """Each word once. One that was printed over itself in the same colour is bold."""
    kept = drawn.to_list()
    repeats: set[int] = set()
    for group in _near_twins(drawn):
        firsts: list[Word] = []
        for word in (word for word in group if id(word) not in repeats):
            if twin := next((first for first in firsts if _lies_on(word, first)), None):
                twin.bold = twin.bold or (twin.color == word.color and twin.box != word.box)
                twin.color = word.color
                repeats.add(id(word))
            else:
                firsts.append(word)
    return [word for word in kept if id(word) not in repeats] if repeats else kept


def _near_twins(drawn: DrawnWords) -> Iterator[list[Word]]:
    """Groups of equal words that begin close together, in one band of the page.

    Bands are tried in two positions, so that a close pair shares a band in one of them.
    """
    texts = np.array([hash(word.text) for word in drawn.to_list()], np.int64)
    x0, y0, x1, _ = drawn.boxes.T
    height = np.maximum(4, 2 ** np.ceil(np.log2(2.5 * OVERPRINT * np.maximum(drawn.sizes, 1))))
    reach = np.minimum(OVERPRINT * drawn.sizes, (x1 - x0) / 2) + 0.02
    across = x0.argsort()
    for shift in (0, 0.5):
        keys = texts ^ np.floor(y0 / height + shift).astype(np.int64)
        order = across[keys[across].argsort(kind="stable")]
        begins = changes(keys[order])
        begins[1:] |= np.diff(x0[order]) > np.maximum(reach[order[1:]], reach[order[:-1]])
        starts = np.flatnonzero(begins)
        sizes = group_sizes(starts, len(order))
        for start, size in zip(starts[sizes > 1], sizes[sizes > 1], strict=True):
            yield drawn.words[np.sort(order[start : start + size])].tolist()


def _lies_on(word: Word, other: Word) -> bool:
    reach = OVERPRINT * word.size
    across, down = abs(other.box.x0 - word.box.x0), abs(other.box.y0 - word.box.y0)
    return across <= min(reach, 0.5 * word.box.width + 0.01) and down <= reach
