"""Fonts of signs and keys that report their glyphs as ordinary letters, such as "ù" for an asterisk.

Each font's glyphs are measured once for the document, against the same letters in the standard faces. The glyphs of
a font that fails are then named by their shape. Lengths are in font sizes.
"""

import re
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np
from pymupdf import mupdf

from pagegate.processors.extract import letters
from pagegate.processors.extract.font_files import (
    PLAIN,
    Extent,
    Extents,
    FontFile,
    extent_of,
    family_of,
    files_by_family,
)
from pagegate.processors.extract.glyph_shapes import read_glyph, read_key
from pagegate.processors.extract.ink import PageInk
from pagegate.processors.extract.letters import UNREAD
from pagegate.processors.extract.spans import RawLine, angle_of
from pagegate.processors.source import SourcePage
from pagegate.schemas.geometry import Box
from pagegate.schemas.page import PageContent
from pagegate.schemas.trace import CriticalToken

STANDARD_FACES = ("Helvetica", "Times-Roman", "Times-BoldItalic", "Courier")
SMALL_LETTERS = frozenset("abcdefghijklmnopqrstuvwxyz")
ENOUGH_LETTERS = 10
"""A font that sets this many different small letters on a page is judged by those, in `fonts`."""
SHORTEST_WORD = 5
EVIDENCE = PLAIN | {char for char in FontFile.LATIN if char.upper() != char.lower()} | {"¸"}
TOLERANCE = 0.2
"""Text faces differ by less in how far a letter reaches above or below the baseline."""
WRONG_SHARE = 0.3
KNOWN = re.compile(r"^(?:\w{6}\+)?Symbol(?:MT)?$|CMEX|Math|txex|pxex", re.IGNORECASE)
"""Their encodings are standard, or their brackets and signs come in all sizes."""
DINGBATS = re.compile("dings|dingbats", re.IGNORECASE)


def rename_symbols(
    lines: list[RawLine], extents: Extents, lying: dict[str, str], source: SourcePage, ink: PageInk
) -> set[str]:
    """Gives such glyphs the characters that they show. Returns the fonts that had some.

    Where fonts of words are `lying` too, OCR reads the lines, and their punctuation with them.
    """
    sparse = {
        font: own
        for font, own in extents.items()
        if own and len(SMALL_LETTERS.intersection(own)) < ENOUGH_LETTERS and not KNOWN.search(font)
    }
    files = files_by_family(source) if sparse else {}
    false = {font for font, own in sparse.items() if _reports_falsely(font, own, files.get(family_of(font), []))}
    unnamed = {
        font for font, own in sparse.items() if len(own) < ENOUGH_LETTERS and letters.UNMAPPED.search("".join(own))
    }
    if false or unnamed:
        wordy = _fonts_of_words(lines)
        if not wordy.isdisjoint(lying):
            return set()
        false, unnamed = false - wordy, unnamed - wordy
    shapes: dict[tuple[str, str, int, int], str] = {}
    for line in lines if false or unnamed else ():
        for span in () if angle_of(line) else line["spans"]:
            font, size = span["font"], span["size"]
            for char in span["chars"] if span["alpha"] and size and (font in false or font in unnamed) else ():
                box, reported = Box(*char["bbox"]), char["c"]
                if box.area and _is_in_doubt(reported, font, box, char["origin"][1], size, font in false):
                    key = font, reported, round(50 * box.width / size), round(50 * box.height / size)
                    if key not in shapes:
                        shapes[key] = _named(reported, box, char["origin"][1], size, ink, font in false)
                    char["c"] = shapes[key]
            if font in false:
                span["chars"] = [each for char in span["chars"] for each in _spelt_out(char)]
        _close_up_signs(line, false)
    return {font for (font, reported, _, _), shown in shapes.items() if shown != reported}


def doubt_unread_symbols(page: PageContent, renamed: set[str]) -> None:
    """Records the fonts, and has the gate withhold each glyph that could not be named."""
    page.trace.text_health.faults += [f"{font}: its symbols were read by their shapes" for font in sorted(renamed)]
    for word in page.words:
        for match in re.finditer(f"{UNREAD}+", word.text) if UNREAD in word.text else ():
            x0, x1 = (word.box.x0 + word.box.width * place / len(word.text) for place in match.span())
            bbox = page.locate(word.box._replace(x0=x0, x1=x1))
            page.trace.critical_tokens.append(CriticalToken(kind="symbol", text=match[0], bbox=bbox, status="doubtful"))


def _fonts_of_words(lines: list[RawLine]) -> set[str]:
    """Signs come singly. A font that sets runs of different glyphs is text, for OCR to read if it is broken."""
    return {
        span["font"]
        for line in lines
        for span in line["spans"]
        if any(len(set(run)) >= SHORTEST_WORD for run in "".join(char["c"] for char in span["chars"]).split(" "))
    }


def _is_in_doubt(reported: str, font: str, box: Box, baseline: float, size: float, false: bool) -> bool:
    if letters.plain(reported, font) != reported:  # The font's own table has it.
        return False
    if letters.SUSPECT.match(reported) and letters.by_shape(reported, box, baseline, size) != reported:
        return False
    return bool(letters.UNMAPPED.match(reported)) or (false and reported in FontFile.LATIN)


def _named(reported: str, box: Box, baseline: float, size: float, ink: PageInk, false: bool) -> str:
    if false and box.height > 0.8 * size and (legend := read_key(box, size, ink)):
        return legend
    if box.width > letters.KEY_WIDTH * size and false:
        return "\ufffd"
    shown = read_glyph(box, baseline, size, ink, reported if reported in FontFile.LATIN else None, any_sign=false)
    return shown or (UNREAD if false else reported)


def _close_up_signs(line: RawLine, fonts: set[str]) -> None:
    """Typists pad such a sign, so a sliver after one that is set against its left neighbour is no space."""
    chars = [(span, char) for span in line["spans"] for char in span["chars"]]
    for (_, before), (font_of, sign), (span, space) in zip(chars, chars[1:], chars[2:], strict=False):
        sliver = space["synthetic"] and Box(*space["bbox"]).width < 0.2 * span["size"]
        if sliver and font_of["font"] in fonts and before["c"].strip() and not sign["c"].isalnum():
            span["chars"] = [char for char in span["chars"] if char is not space]


def _spelt_out(char: dict[str, Any]) -> list[dict[str, Any]]:
    """A key's legend as single characters that share its box."""
    if len(legend := char["c"]) == 1:
        return [char]
    x0, y0, x1, y1 = char["bbox"]
    edges = np.linspace(x0, x1, len(legend) + 1).tolist()
    return [char | {"c": each, "bbox": (a, y0, b, y1)} for each, (a, b) in zip(legend, pairwise(edges), strict=True)]


def _reports_falsely(font: str, on_page: dict[str, Extent], files: list[FontFile]) -> bool:
    seen = {char: extent for char, extent in on_page.items() if char in FontFile.LATIN}
    if not seen or not files:
        return False
    if DINGBATS.search(font):
        return True
    named_as_symbols = "symb" in font.lower()
    # A font's own map counts only if it is the one by which the page reports, since /ToUnicode may mend it.
    for file in files:
        if _are_wrong(file.extents, named_as_symbols) and any(
            _same(file.extents.get(char), seen[char]) for char in seen
        ):
            return all(any(_same(each.extents.get(char), seen[char]) for each in files) for char in seen)
    return _are_wrong(seen, False)


def _same(own: Extent | None, seen: Extent) -> bool:
    """Letter spacing and horizontal scaling change the width, so it is left out."""
    return own is not None and abs(own.top - seen.top) < 0.02 and abs(own.depth - seen.depth) < 0.02


def _are_wrong(extents: dict[str, Extent], named_as_symbols: bool) -> bool:
    """Punctuation is no evidence against a font of text. In an East Asian one it stands elsewhere in a wider cell."""
    if named_as_symbols:
        return not all(_could_be(char, extent) for char, extent in extents.items())
    judged = [_could_be(char, each) for char, each in extents.items() if char in EVIDENCE]
    return judged.count(False) > WRONG_SHARE * len(judged)


def _could_be(char: str, extent: Extent) -> bool:
    """A small capital and an old-style figure are allowed for."""
    spellings = (char, char.upper()[0], *("ogd" if char.isdigit() else ""))
    return any(
        abs(extent.top - usual.top) < TOLERANCE
        and abs(extent.depth - usual.depth) < TOLERANCE
        and extent.width < 1.4 * usual.width + 0.25
        for spelling in spellings
        for usual in _usual_extents(spelling)
    )


@cache
def _usual_extents(char: str) -> list[Extent]:
    return [extent for face in _standard_faces() if (extent := extent_of(face, ord(char)))]


@cache
def _standard_faces() -> list[mupdf.FzFont]:
    return [mupdf.fz_new_base14_font(name) for name in STANDARD_FACES]
