"""A line of words and its style of type. Layout splits a page's words once, and tables and paragraphs share them."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby, pairwise
from operator import attrgetter
from typing import Any, NamedTuple

from pagegate.processors import labels
from pagegate.schemas.geometry import Box
from pagegate.schemas.page import Word

SPACE = 0.75
"""In font sizes. A gap up to this wide is a space. The narrowest gutters are about one size wide."""
NATIVE_SIZE_NOISE, OCR_SIZE_NOISE = 1.06, 1.13
"""Two sizes within this ratio are one size. OCR infers a size from a box, which ascenders and specks stretch."""
MOSTLY = 0.8
"""The share of its letters at which a text is bold, italic or fixed-pitch as a whole."""
MEDIUM_NAME = re.compile(r"(?i:medium)|[-,a-z](?:Md|Med)(?![a-z])")

_TYPE = attrgetter("size", "bold", "italic", "mono", "font", "color", "source")
_BOX, _TEXT, _RUN = attrgetter("box"), attrgetter("text"), attrgetter("line", "angle")


class Style(NamedTuple):
    size: float
    bold: bool = False
    italic: bool = False
    mono: bool = False
    font: str = ""
    color: int = 0
    ocr: bool = False

    def noise(self, other: "Style") -> float:
        return OCR_SIZE_NOISE if self.ocr or other.ocr else NATIVE_SIZE_NOISE

    def heavier(self, other: "Style") -> bool:
        """Bold, or in a medium weight beside a light or regular one, as designers set their smaller headings."""
        medium = MEDIUM_NAME.search(self.font) and not (other.bold or MEDIUM_NAME.search(other.font))
        return self.bold > other.bold or bool(medium)

    def larger(self, other: "Style") -> bool:
        return self.size > other.size * self.noise(other)

    def same_size(self, other: "Style") -> bool:
        return not self.larger(other) and not other.larger(self)


def style_of(words: Sequence[Word]) -> Style:
    """The style of most of the letters. Bullets, numbers and punctuation have little say."""
    if not words:
        return Style(10.0)
    runs = [(key, list(run)) for key, run in groupby(words, _TYPE)]
    if len(runs) == 1:
        size, bold, italic, mono, font, color, source = runs[0][0]
        return Style(max(size, 1.0), bold, italic, mono, font, color, source == "ocr")
    weights: dict[tuple[Any, ...], float] = {}
    for key, run in runs:
        weight = weights.get(key, 0.0)
        for text in map(_TEXT, run):
            weight += len(text) if len(text) > 4 or text[0].isalpha() or text[-1].isalpha() else 0.1
        weights[key] = weight
    total = bold = italic = mono = ocr = 0.0
    for key, weight in weights.items():
        total, ocr = total + weight, ocr + weight * (key[6] == "ocr")
        bold, italic, mono = bold + weight * key[1], italic + weight * key[2], mono + weight * key[3]
    size, _, _, _, font, color, _ = max(weights, key=weights.__getitem__)
    if ocr:
        size = sorted(word.size for word in words)[len(words) // 2]
    most = MOSTLY * total
    return Style(max(size, 1.0), bold >= most, italic >= most, mono >= most, font, color, ocr > total / 2)


class Line:
    """Words on one baseline in one column, from left to right."""

    __slots__ = ("baseline", "box", "bulleted", "is_field", "opens_row", "size", "style", "text", "widest", "words")

    def __init__(self, words: list[Word], widest_gap: float = 0.0) -> None:
        x0, y0, x1, y1 = zip(*map(_BOX, words), strict=True)
        bottoms = sorted(y1)
        self.words, self.text = words, " ".join(map(_TEXT, words))
        self.box = Box(min(x0), min(y0), max(x1), bottoms[-1])
        self.baseline: float = bottoms[len(words) // 2]
        self.style = style_of(words)
        self.size = self.style.size
        self.widest = widest_gap / self.size
        """In a piece from `split_runs`, the widest gap between its words, in font sizes."""
        self.is_field = False
        """A form's label and its value."""
        self.opens_row = False
        """A term, or the first line of what stands beside one."""
        self.bulleted = False
        """It has a bullet that its text does not show: a drawn one, or a dingbat."""

    @property
    def ends_in_tab(self) -> bool:
        """A page number or an equation's number stands apart at its end."""
        last = self.words[-1]
        if len(self.words) < 2 or len(last.text) > 8 or last.box.x0 - self.words[-2].box.x1 < 1.6 * self.size:
            return False
        return bool(labels.PAGE_NUMBER.fullmatch(last.text) or labels.EQUATION_NUMBER.fullmatch(last.text))


def split_runs(words: Iterable[Word]) -> list[Line]:
    """The runs in which the words were drawn, cut after a drop cap and wherever the gap is more than a space.

    A run that is not level stays whole, in the order in which it was drawn.
    """
    pieces: list[Line] = []
    for (_, angle), group in groupby(words, _RUN):
        run = list(group)
        if not angle:
            run.sort(key=_BOX)
        start, widest = 0, 0.0
        for index, (last, word) in enumerate(pairwise(() if angle else run), 1):
            gap = word.box.x0 - last.box.x1
            if gap > SPACE * word.size or (last.size > 2 * word.size and len(last.text) <= 2):
                pieces.append(Line(run[start:index], widest))
                start, widest = index, 0.0
            elif gap > widest:
                widest = gap
        pieces.append(Line(run[start:], widest))
    return pieces
