"""The few types that layout's steps share. Thresholds in this package are in font sizes unless they say otherwise."""

import re
from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import NamedTuple

from pagegate.processors import labels
from pagegate.processors.proposals import PLAIN_TEXT, Classified
from pagegate.schemas.document import ElementType, Proposal
from pagegate.schemas.geometry import Box
from pagegate.schemas.page import Block, Word

NATIVE_SIZE_NOISE, OCR_SIZE_NOISE = 1.06, 1.13
"""Two sizes within this ratio are one size. OCR infers a size from a box, which ascenders and specks stretch."""
LARGEST_TEXT = 15.0
"""Points. Only slides and posters set running text larger."""
LISTING_WEIGHT = 0.05
"""Fixed-pitch type is the running text only of a page that has next to nothing else."""
MOSTLY = 0.8
"""The share of its letters at which a text is bold, italic or fixed-pitch as a whole."""
MEDIUM_NAME = re.compile(r"(?i:medium)|[-,a-z](?:Md|Med)(?![a-z])")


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
    weights: dict[tuple[float, str, int], float] = {}
    total = bold = italic = mono = ocr = 0.0
    for word in words:
        text = word.text
        weight = len(text) if text[0].isalpha() or text[-1].isalpha() or len(text) > 4 else 0.1
        key = word.size, word.font, word.color
        weights[key] = weights.get(key, 0.0) + weight
        total += weight
        if word.bold:
            bold += weight
        if word.italic:
            italic += weight
        if word.mono:
            mono += weight
        if word.source == "ocr":
            ocr += weight
    if not total:
        return Style(10.0)
    size, font, color = max(weights, key=weights.__getitem__)
    if ocr:
        sizes = sorted(word.size for word in words)
        size = sizes[len(sizes) // 2]
    most = MOSTLY * total
    return Style(max(size, 1.0), bold >= most, italic >= most, mono >= most, font, color, ocr > total / 2)


class Line:
    """Words on one baseline in one column, from left to right."""

    __slots__ = ("baseline", "box", "bulleted", "is_field", "style", "text", "words")

    def __init__(self, words: list[Word]) -> None:
        self.words = words
        self.box = Box.around([word.box for word in words])
        self.text = " ".join([word.text for word in words])
        self.style = style_of(words)
        self.baseline = sorted([word.box.y1 for word in words])[len(words) // 2]
        self.is_field = False
        """A form's label and its value."""
        self.bulleted = False
        """It has a bullet that its text does not show: a drawn one, or a dingbat."""

    @property
    def size(self) -> float:
        return self.style.size

    @property
    def ends_in_tab(self) -> bool:
        """A page number or an equation's number stands apart at its end."""
        *before, last = self.words
        if not before or len(last.text) > 8 or last.box.x0 - before[-1].box.x1 < 1.6 * self.size:
            return False
        return bool(labels.PAGE_NUMBER.fullmatch(last.text) or labels.EQUATION_NUMBER.fullmatch(last.text))


def in_rows(lines: list[Line], *, joined: bool = False) -> list[Line]:
    """From top to bottom, and from left to right where they are level; if `joined`, as one line for each row."""
    rows: list[list[Line]] = []
    for line in sorted(lines, key=lambda line: line.box.cy):
        if not rows or line.box.cy - rows[-1][0].box.cy > 0.6 * max(line.size, rows[-1][0].size):
            rows.append([])
        rows[-1].append(line)
    rows = [sorted(row, key=lambda line: line.box.x0) for row in rows]
    if joined:
        return [Line([word for line in row for word in line.words]) for row in rows]
    return [line for row in rows for line in row]


@dataclass(eq=False)
class Region(Classified):
    """A block in the making. It is a paragraph until a proposal makes it something else."""

    box: Box
    lines: list[Line] = field(default_factory=list)
    breaks: list[int] = field(default_factory=list)
    """As in `Block`."""
    level: int | None = None
    block: Block | None = None
    """A table, which comes ready made."""
    type: ElementType = field(default=ElementType.PARAGRAPH, init=False)
    role: str | None = field(default=None, init=False)
    confidence: float = field(default=PLAIN_TEXT, init=False)
    proposals: list[Proposal] = field(default_factory=list, init=False)
    style: Style = field(init=False)
    text: str = field(init=False)

    def __post_init__(self) -> None:
        lines = self.lines
        self.text = " ".join([line.text for line in lines])
        self.style = lines[0].style if len(lines) == 1 else style_of([word for line in lines for word in line.words])

    @staticmethod
    def of(lines: list[Line]) -> "Region":
        return Region(Box.around([line.box for line in lines]), lines)

    @staticmethod
    def joined(parts: Sequence["Region"]) -> "Region":
        """One region in which each part stays a paragraph of its own."""
        whole = Region.of([line for part in parts for line in part.lines])
        whole.breaks = list(accumulate(len(part.lines) for part in parts[:-1]))
        return whole

    @property
    def word_count(self) -> int:
        return sum(len(line.words) for line in self.lines)


def body_style(regions: Sequence[Region], pictured: Sequence[Region], tables: Sequence[Block]) -> Style:
    """The style of the running text: that of most characters, with those in paragraphs counting for more."""
    weights: dict[Style, float] = {}
    cells = [Region.of([Line(line) for line in table.lines[:40] if line]) for table in tables if table.lines]
    counted = [(region, 3.0 if region.word_count > 20 else 2.0 if len(region.lines) > 1 else 1.0) for region in regions]
    counted += [(region, 1.0 if region.word_count > 20 else 0.1) for region in pictured]
    for region, weight in counted + [(region, 1.0) for region in cells]:
        for line in region.lines:
            counts = LISTING_WEIGHT if line.style.mono else 1.0
            weights[line.style] = weights.get(line.style, 0.0) + weight * counts * len(line.text)
    if not weights:
        return Style(10.0)
    style = max(weights, key=weights.__getitem__)
    if style.size > LARGEST_TEXT and sum(region.word_count for region in regions if region.style == style) < 15:
        return Style(LARGEST_TEXT, font=style.font, ocr=style.ocr)  # A title with next to nothing under it.
    half = sum(weights.values()) / 2
    if style.ocr:
        ranked = sorted(weights)
        middle = ranked[bisect(list(accumulate(weights[each] for each in ranked)), half)]
        return middle._replace(bold=sum(weight for other, weight in weights.items() if other.bold) > half)
    # Footnotes can outweigh the text that they hang from.
    above = {
        region.style
        for region in regions
        if region.word_count > 40 and region.style.larger(style) and weights.get(region.style, 0.0) > half / 3
    }
    return max(sorted(above), key=weights.__getitem__, default=style)
