"""Joins the runs of a paragraph into its text, keeping track of emphasis, links and struck text."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import accumulate
from typing import Literal, NamedTuple

from pagegate.processors.extract.letters import DINGBAT_FONTS, SYMBOL_FONT, lowered, raised
from pagegate.processors.formats.blocks import Block, Typography
from pagegate.schemas.document import ANNOTATION, REDACTED, STRUCK, ElementType, Inline
from pagegate.schemas.locator import Locator

MONO_FONT = re.compile(r"courier|consol|mono(?!type)|menlo|monaco|typewriter|source code|fira code|cascadia", re.I)
TINY = 2.0
"""Points. Nobody reads type of this size."""
SPACES = re.compile(r"[^\S\n]+")
LINE_BREAK = re.compile(r" ?\n\s*")
INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\xad\u200b\u2060\ufeff\u200e\u200f\ufffc]")


class RunFormat(NamedTuple):
    """The font properties of a run of text."""

    size: float = 0.0
    bold: bool = False
    mono: bool = False
    struck: bool = False
    shift: int = 0
    """Above 0 for a superscript, below for a subscript."""
    italic: bool = False


PLAIN = RunFormat()


def clean(text: str) -> str:
    """Collapses whitespace, drops blank lines and invisible characters, and normalizes to NFC."""
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFC", INVISIBLE.sub("", text))
    return LINE_BREAK.sub("\n", SPACES.sub(" ", text)).strip() if "\n" in text else " ".join(text.split())


@lru_cache(maxsize=256)
def symbol_table(font: str) -> dict[int, str]:
    """Returns a symbol font's map from codes to Unicode, or an empty map for an ordinary font.

    Office stores the codes with or without U+F000 added.
    """
    signs = (
        SYMBOL_FONT if font.lower() == "symbol" else next((v for k, v in DINGBAT_FONTS.items() if k.search(font)), {})
    )
    return {base | code & 0xFF: str(sign) for code, sign in signs.items() for base in (0, 0xF000)}


def symbols(text: str, font: str) -> str:
    return text.translate(symbol_table(font))


def bullet(text: str, font: str = "") -> str:
    """Returns the bullet to show. An unknown symbol, or a letter that is used as a bullet, becomes a plain dot."""
    shown = symbols(text.strip(), font)
    return shown if len(shown) == 1 and shown in "•◦▪●■–-☐☑✓➢" else "•"


@dataclass(slots=True)
class InlineRange:
    """Emphasis or a link that covers a range of a paragraph's pieces."""

    kind: Literal["bold", "italic", "link"]
    start: int
    end: int
    target: str | None = None


@dataclass(slots=True)
class Paragraph:
    pieces: list[str] = field(default_factory=list)
    struck: list[str] = field(default_factory=list)
    ranges: list[InlineRange] = field(default_factory=list)
    attached: list[Block] = field(default_factory=list)
    """What is anchored in the paragraph and comes after it: pictures, text boxes, notes."""
    formats: Counter[RunFormat] = field(default_factory=Counter)
    """Characters by their format, in the order of first use."""
    _striking: bool = False

    def add(self, text: str, form: RunFormat = PLAIN) -> None:
        if form.shift:
            text = raised(text) if form.shift > 0 else lowered(text)
        if form.struck:
            self.struck.append(text if self._striking else f" {text}")
        else:
            if form.bold or form.italic:
                self._emphasise("bold" if form.bold else "italic")
            self.pieces.append(text)
            if not form.shift and text and not text.isspace():
                self.formats[form] += len(text)
        self._striking = form.struck

    def redact(self) -> None:
        """Adds the marker for blacked-out text, once for a stretch of several runs."""
        if self.pieces[-1:] != [REDACTED]:
            self.add(REDACTED)

    def link(self, start: int, target: str | None) -> None:
        """Makes a link of the pieces from `start` on."""
        if target:
            self.ranges.append(InlineRange("link", start, len(self.pieces), target))

    def _emphasise(self, kind: Literal["bold", "italic"]) -> None:
        at, last = len(self.pieces), self.ranges[-1] if self.ranges else None
        if last and last.kind == kind and last.end == at:
            last.end += 1
        else:
            self.ranges.append(InlineRange(kind, at, at + 1))

    def _inlines(self, text: str) -> list[Inline]:
        """Maps each range to offsets in the cleaned text.

        Cleaning changes spaces, so only other characters are counted.
        """
        before = [0, *accumulate(len(clean(piece).replace(" ", "").replace("\n", "")) for piece in self.pieces)]
        places = [index for index, character in enumerate(text) if not character.isspace()]
        found = []
        for each in sorted(self.ranges, key=lambda each: each.start):
            first, end = before[min(each.start, len(self.pieces))], before[min(each.end, len(self.pieces))]
            if first < end <= len(places):
                start, stop = places[first], places[end - 1] + 1
                found.append(Inline(kind=each.kind, start=start, text=text[start:stop], target=each.target))
        return found

    def blocks(self, locator: Locator, kind: ElementType = ElementType.PARAGRAPH, label: str = "") -> list[Block]:
        """Returns the paragraph's block, if it has text, followed by its struck text and attached blocks.

        Code keeps its spacing. `label` is the number or the bullet that is shown before the text.
        """
        raw, found = "".join(self.pieces), []
        if text := clean(raw):
            if kind is ElementType.CODE:
                text = INVISIBLE.sub("", raw).replace("\xa0", " ").strip("\n").rstrip()
            found.append(Block(kind, text, locator, typography=self.typography))
            if self.ranges and kind is not ElementType.CODE:
                found[0].inlines = self._inlines(text)
            found[0].prepend(label)
        if self.struck and (struck := clean("".join(self.struck))):
            found.append(Block(ElementType.PARAGRAPH, struck, locator, STRUCK, searchable=False))
        for note in self.attached if text else ():
            if note.note_of is None and (note.type is ElementType.FOOTNOTE or note.role == ANNOTATION):
                note.note_of = found[0]
        return found + self.attached

    @property
    def typography(self) -> Typography:
        forms = self.formats
        if not forms:
            return Typography()
        main = max(forms, key=forms.__getitem__)
        bold = sum(count for form, count in forms.items() if form.bold) > 0.9 * forms.total()
        return Typography(main.size, bold, next(iter(forms)).bold, all(form.mono for form in forms))
