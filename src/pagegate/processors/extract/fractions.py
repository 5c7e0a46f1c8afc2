"""Stacked fractions, written along the line as "(a + b)/c". Lengths are in font sizes."""

import re
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from pagegate.processors.extract.arrays import Indexes, box_around, centred_in
from pagegate.processors.extract.glyphs import Glyphs
from pagegate.processors.extract.words import ASCENT, DESCENT
from pagegate.schemas.geometry import Box
from pagegate.schemas.page import Word

LONGEST_BAR = 20.0
"""A longer rule parts text, and is no fraction's bar."""
TERM_HEIGHT = 3.0
"""A numerator or a denominator may be a fraction itself."""
BAR_HEIGHT = (0.1, 0.5)
"""How far above the baseline of its formula a bar lies."""
SIMPLE_TERM = re.compile(
    r"\d+(?:[.,]\d+)?|[^\W\da-z]{2,}|[^\W\d]{4,}|√?[\w∆][²³¹⁰-₉]*|√?\|[^|]+\||√?\([^()]+\)[²³¹⁰-₉]*"
)
"""It needs no brackets."""
ENDING = re.compile(r"[.,;:)\]\"”″]|-[^\W\d]")


class Fraction(NamedTuple):
    bar: Box
    numerator: Box
    denominator: Box
    size: float
    """Of the text round it."""


def find_fractions(glyphs: Glyphs, strokes: list[Box]) -> list[Fraction]:
    """Finds terms that are drawn one after the other, over and under a bar that stands on a line of text.

    Each term becomes a line of its own, with a negative number, so that it is not taken for a super- or subscript.
    """
    bars = np.array([box for box in set(strokes) if box.width > 2 * box.height]).reshape(-1, 4)
    rows = np.flatnonzero(~glyphs.spaces & (glyphs.angles == 0)) if len(bars) else np.zeros(0, np.intp)
    (x0, y0, x1, y1), size = glyphs.boxes[rows].T, glyphs.sizes[rows]
    steps_down = (y0[1:] > y1[:-1]) & (y0[1:] - y1[:-1] < 2 * size[1:]) & (x0[1:] < x1[:-1])
    found = []
    for last in np.flatnonzero(steps_down & (x1[:-1] - x0[1:] < LONGEST_BAR * size[1:])).tolist():
        between = (y1[last] < bars[:, 3]) & (bars[:, 1] < y0[last + 1])
        between &= (bars[:, 0] - 1 < x0[last + 1]) & (x1[last] < bars[:, 2] + 1)
        fits = (_fraction(glyphs, rows, last, Box(*bar)) for bar in bars[between].tolist())
        if fit := next(filter(None, fits), None):
            found.append(fit)
    found.sort(key=lambda each: -each[0].bar.width)
    for index, (_, *terms) in enumerate(found):
        for number, term in enumerate(terms, 2 * index + 1):
            glyphs.line[term[0] : term[-1] + 1] = -number
    return [fraction for fraction, *_ in found]


def _fraction(glyphs: Glyphs, rows: Indexes, last: int, bar: Box) -> tuple[Fraction, Indexes, Indexes] | None:
    """The fraction whose numerator ends at `rows[last]`, with the rows of its two terms."""
    size = float(glyphs.sizes[rows[last]])
    over = centred_in(glyphs.boxes[rows[last::-1]], bar._replace(y0=bar.cy - TERM_HEIGHT * size, y1=bar.cy))
    under = centred_in(glyphs.boxes[rows[last + 1 :]], bar._replace(y0=bar.cy, y1=bar.cy + TERM_HEIGHT * size))
    start, end = last + 1 - int(np.append(over, False).argmin()), last + 1 + int(np.append(under, False).argmin())
    terms = rows[start : last + 1], rows[last + 1 : end]
    if not all(map(len, terms)):
        return None
    top, bottom = (box_around(glyphs.boxes[term]) for term in terms)
    if max(abs(top.cx - bar.cx), abs(bottom.cx - bar.cx)) > size / 2 or max(top.width, bottom.width) < bar.width - size:
        return None
    for row in rows[[index for index in (start - 1, end) if 0 <= index < len(rows)]].tolist():
        beside, own = Box(*glyphs.boxes[row].tolist()), float(glyphs.sizes[row])
        if -own < beside.x_overlap(bar) < 1 and BAR_HEIGHT[0] < (glyphs.baselines[row] - bar.cy) / own < BAR_HEIGHT[1]:
            return Fraction(bar, top, bottom, own), *terms
    return None


def join_fractions(words: list[Word], fractions: list[Fraction]) -> list[Word]:
    """Makes each fraction one word on the line of its bar, the innermost first."""
    for bar, numerator, denominator, size in sorted(fractions, key=lambda fraction: fraction.bar.width):
        over, under = numerator._replace(y1=bar.cy).padded(1, 0), denominator._replace(y0=bar.cy).padded(1, 0)
        top, bottom = ([word for word in words if _lies_in(word, area, bar)] for area in (over, under))
        if top and bottom:
            baseline = bar.cy + size / 4
            box = Box(bar.x0, baseline - ASCENT * size, bar.x1, baseline + DESCENT * size).rounded()
            whole = replace(top[0], text=f"{_term(top)}/{_term(bottom)}", box=box, size=round(size, 2))
            parts = set(map(id, top + bottom))
            words = [whole if word is top[0] else word for word in words if word is top[0] or id(word) not in parts]
            words = _with_ending(whole, words)
    return words


def _with_ending(fraction: Word, words: list[Word]) -> list[Word]:
    """Joins a fraction with the punctuation that is set against it, as in "15/16-inch"."""
    for word in words:
        gap = word.box.x0 - fraction.box.x1
        if -1 < gap < fraction.size / 4 and word.box.y0 < fraction.box.cy < word.box.y1 and ENDING.match(word.text):
            fraction.text, fraction.box = fraction.text + word.text, fraction.box._replace(x1=word.box.x1)
            return [each for each in words if each is not word]
    return words


def _lies_in(word: Word, term: Box, bar: Box) -> bool:
    same_side = (word.box.cy < bar.cy) == (term.cy < bar.cy)
    return same_side and term.padded(0, word.size / 3).holds_centre(word.box)


def _term(words: list[Word]) -> str:
    text = " ".join(word.text for word in sorted(words, key=lambda word: word.box.x0))
    return text if SIMPLE_TERM.fullmatch(text) else f"({text})"
