"""A page's text as arrays. A page has thousands of glyphs, so each rule is applied to all of them at once."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from pagegate.processors.extract.arrays import Flags, Floats, Indexes, Table

IS_SPACE = np.array([chr(code).isspace() for code in range(0x3002)])
"""By code. No later character is a space."""


class Style(NamedTuple):
    font: str
    bold: bool
    italic: bool
    mono: bool
    color: int
    """0xRRGGBB."""
    faint: bool


@dataclass
class Glyphs(Table):
    """A row for each character, spaces included, in drawing order."""

    codes: NDArray[np.uint32]
    boxes: Floats
    """As tall as the glyph's ink, and as wide as its advance."""
    origins: Floats
    sizes: Floats
    """Never 0, so they can be divided by."""
    line: Indexes
    span: Indexes
    """Lines and spans count up. A span is a part of a line in one font, size and colour."""
    baselines: Floats
    """Of its span's first glyph with ink, from the top of the page."""
    angles: Indexes
    """Of its line, in degrees clockwise. Vertical writing runs at 90."""
    vertical: Flags
    superscript: Flags
    """It stands above the start of its line."""
    inferred: Flags
    """A space that MuPDF put in a gap, where the file has none."""
    painted: Flags
    struck: Flags
    camouflaged: Flags
    """It is unlikely to show, so it must not pass as a part of a word that does."""
    as_paths: Flags
    """It is drawn as part of the page's background, and is known to show."""
    style: Indexes
    """An index into `styles`."""
    styles: list[Style]

    def __len__(self) -> int:
        return len(self.codes)

    @property
    def text(self) -> str:
        """One character for each row."""
        return str(np.ascontiguousarray(self.codes, "<u4").data, "utf-32-le", "surrogatepass")

    @property
    def spaces(self) -> Flags:
        return IS_SPACE.take(self.codes, mode="clip")

    def font_at(self, row: int) -> str:
        return self.styles[int(self.style[row])].font

    def styled(self, test: Callable[[Style], object]) -> Flags:
        """The rows whose style passes the test."""
        passed = [bool(test(style)) for style in self.styles]
        return np.array(passed)[self.style] if any(passed) else np.zeros(len(self), bool)

    def in_fonts(self, fonts: Collection[str]) -> Flags:
        return self.styled(lambda style: style.font in fonts)

    def matching(self, character: re.Pattern[str]) -> Flags:
        """The rows that a pattern for one character matches."""
        found = np.zeros(len(self), bool)
        found[[match.start() for match in character.finditer(self.text)]] = True
        return found

    def respelt(self, texts: dict[int, str]) -> Self:
        """A copy with other text in some rows. An empty text drops its row, and a longer one shares the row's box."""
        lengths = np.ones(len(self), np.intp)
        lengths[list(texts)] = list(map(len, texts.values()))
        spelt, ends = self.only(np.arange(len(self)).repeat(lengths)), lengths.cumsum()
        for row, text in texts.items():
            rows = slice(ends[row] - len(text), ends[row])
            spelt.codes[rows] = list(map(ord, text))
            edges = np.linspace(self.boxes[row, 0], self.boxes[row, 2], len(text) + 1)
            spelt.boxes[rows, 0], spelt.boxes[rows, 2] = edges[:-1], edges[1:]
        return spelt
