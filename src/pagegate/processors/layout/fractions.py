"""Fractions that were scanned or placed by hand. Extract has already read those that a typesetter drew."""

from typing import NamedTuple

from msgspec.structs import replace

from pagegate.processors.boxes import SpatialIndex
from pagegate.processors.extract.formulas.bars import LONGEST_BAR, TYPED_BAR, fraction_text
from pagegate.processors.layout.model import Region
from pagegate.schemas.geometry import Box
from pagegate.schemas.page import Word


class Fraction(NamedTuple):
    bar: Box
    numerator: list[Word]
    denominator: list[Word]


def find_fractions(regions: list[Region], rules: list[Box], size: float) -> list[Fraction]:
    """Bars, drawn or typed as dashes, with text centred just over and just under them, as an underline has not."""
    words = [word for region in regions for line in region.lines for word in line.words]
    typed = [word.box for word in words if TYPED_BAR.fullmatch(word.text)]
    index = SpatialIndex(word for word in words if word.box not in typed)
    fractions = []
    for bar in (box for box in rules + typed if box.height < box.width < LONGEST_BAR * size):
        close = sorted(index.within(*bar.padded(-1, size / 2)), key=lambda word: word.box.x0)
        sides = [[word for word in close if (word.box.cy < bar.cy) == above] for above in (True, False)]
        terms, slack = [Box.around(word.box for word in side) for side in sides if side], max(size, bar.width / 6)
        if len(terms) == 2 and all(abs(term.cx - bar.cx) < slack and term.width < bar.width + size for term in terms):
            fractions.append(Fraction(bar, *sides))
    return fractions


def join_fractions(words: list[Word], fractions: list[Fraction]) -> list[Word]:
    """Makes each fraction one word on the line of its bar, if all its terms are among the words."""
    for bar, *terms in fractions:
        parts = {id(word) for term in terms for word in term}
        if parts <= set(map(id, words)):
            first, text = terms[0][0], fraction_text(*(" ".join(word.text for word in term) for term in terms))
            box = bar._replace(y0=bar.cy - first.size / 2, y1=bar.cy + first.size / 2)
            words = [word for word in words if id(word) not in parts and word.box != bar]
            words.append(replace(first, text=text, box=box))
    return words
