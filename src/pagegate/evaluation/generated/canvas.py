"""PDF pages to draw on. Drawing text returns its box, for the gold."""

from dataclasses import dataclass, field
from functools import cache
from random import Random

import pymupdf

from pagegate.schemas.geometry import Box

Color = tuple[float, float, float]
BLACK: Color = (0, 0, 0)
WHITE: Color = (1, 1, 1)
ASCENT = 0.8
"""The part of a line's height, which is its font size, that lies above the baseline."""


@cache
def _font(name: str) -> pymupdf.Font:
    """Loads a font of MuPDF's own, so that every machine draws the same. They have Cyrillic, and a Hangul fallback."""
    return pymupdf.Font(name)


@dataclass(frozen=True)
class Face:
    font: str
    size: float
    color: Color = BLACK

    def width(self, text: str) -> float:
        return float(sum(_advance(self.font, character) for character in text) * self.size)

    def wrap(self, text: str, width: float, indent: float = 0) -> list[str]:
        lines = [""]
        for word in text.split():
            longer = f"{lines[-1]} {word}".strip()
            if lines[-1] and self.width(longer) > width - (indent if len(lines) == 1 else 0):
                lines.append(word)
            else:
                lines[-1] = longer
        return lines


@cache
def _advance(font: str, character: str) -> float:
    return float(_font(font).text_length(character, 1))


@dataclass
class Canvas:
    width: float
    height: float
    document: pymupdf.Document = field(default_factory=pymupdf.open)
    _texts: list[list[tuple[float, float, str, Face]]] = field(default_factory=list)

    def new_page(self) -> None:
        self.document.new_page(width=self.width, height=self.height)
        self._texts.append([])

    @property
    def page(self) -> int:
        return len(self._texts)

    def text(self, x: float, top: float, text: str, face: Face, justify_to: float | None = None) -> Box:
        words = text.split() if justify_to else [text]
        width = justify_to if justify_to and len(words) > 1 else face.width(text)
        spare = (width - face.width(text)) / max(len(words) - 1, 1)
        left = x
        for word in words:
            self._texts[-1].append((left, top + ASCENT * face.size, word, face))
            left += face.width(f"{word} ") + spare
        return Box(x, top, x + width, top + face.size)

    def rectangle(self, box: Box, stroke: Color | None = None, fill: Color | None = None, width: float = 0.8) -> None:
        self.document[-1].draw_rect(tuple(box), color=stroke, fill=fill, width=width)

    def rules(self, lines: list[Box], width: float = 0.6, color: Color = BLACK) -> None:
        """Draws a line from (x0, y0) to (x1, y1) of each box."""
        shape = self.document[-1].new_shape()
        for line in lines:
            shape.draw_line(line[:2], line[2:])
        shape.finish(width=width, color=color, closePath=False)
        shape.commit()

    def finish(self, shuffle: Random | None = None) -> pymupdf.Document:
        """Writes the text and returns the PDF. With `shuffle`, text is stored out of reading order, as some
        producers do.
        """
        for page, texts in zip(self.document, self._texts, strict=True):
            if shuffle:
                direction = shuffle.choice((1, -1))
                texts.sort(key=lambda text: (direction * round(text[1]), text[0]))
            for color in dict.fromkeys(face.color for *_, face in texts):
                writer = pymupdf.TextWriter(page.rect, color=color)
                for x, y, text, face in texts:
                    if face.color == color:
                        writer.append((x, y), text, font=_font(face.font), fontsize=face.size)
                writer.write_text(page)
        self.document.subset_fonts()
        return self.document
