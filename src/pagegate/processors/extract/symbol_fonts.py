"""Fonts of signs and keys that report their glyphs as ordinary letters, such as "ù" for an asterisk.

Each font's glyphs are measured once for the document, against the same letters in the standard faces. The glyphs of
a font that fails are then named by their shape. Lengths are in font sizes.
"""

import re
from functools import cache

import numpy as np
from pymupdf import mupdf

from pagegate.processors.extract import letters
from pagegate.processors.extract.arrays import group_slices, group_starts, to_boxes
from pagegate.processors.extract.font_files import (
    PLAIN,
    Extent,
    Extents,
    FontFile,
    FontFiles,
    extent_of,
    family_of,
)
from pagegate.processors.extract.glyph_shapes import read_glyph, read_key
from pagegate.processors.extract.glyphs import Glyphs
from pagegate.processors.extract.ink import PageInk
from pagegate.processors.extract.learned_maps import doubt_fonts
from pagegate.processors.extract.letters import UNREAD
from pagegate.schemas.geometry import Box
from pagegate.schemas.page import PageContent
from pagegate.schemas.trace import CriticalToken

STANDARD_FACES = ("Helvetica", "Times-Roman", "Times-BoldItalic", "Courier")
SMALL_LETTERS = frozenset("abcdefghijklmnopqrstuvwxyz")
ENOUGH_LETTERS = 10
"""A font that sets this many different small letters on a page is judged by those, in `font_maps`."""
SHORTEST_WORD = 5
EVIDENCE = PLAIN | {char for char in FontFile.LATIN if char.upper() != char.lower()} | {"¸"}
TOLERANCE = 0.2
"""Text faces differ by less in how far a letter reaches above or below the baseline."""
WRONG_SHARE = 0.3
KNOWN = re.compile(r"^(?:\w{6}\+)?Symbol(?:MT)?$|CMEX|Math|txex|pxex", re.IGNORECASE)
"""Their encodings are standard, or their brackets and signs come in all sizes."""
SIGNS_ONLY = re.compile("dings|dingbats|^WP.?(?:Math|Typographic|Iconic)|Math(?:ematical)?.?Pi", re.IGNORECASE)
"""Dingbats, WordPerfect's signs and Mathematical Pi. They have no letters or digits, whatever they report."""


def sets_text(on_page: dict[str, Extent]) -> bool:
    return len(SMALL_LETTERS.intersection(on_page)) >= ENOUGH_LETTERS


def rename_symbols(
    glyphs: Glyphs, extents: Extents, mismapped: dict[str, str], files: FontFiles, ink: PageInk
) -> tuple[Glyphs, set[str]]:
    """The glyphs with the characters that they show, and the fonts in which some were renamed.

    Where fonts of words are `mismapped` too, a font that sets few glyphs is more likely one of those than one of signs.
    If its map is in doubt, OCR reads it.
    """
    sparse = {
        font: own
        for font, own in extents.items()
        if own and not sets_text(own) and (SIGNS_ONLY.search(font) or not KNOWN.search(font))
    }
    symbolic = {font for font, own in sparse.items() if _is_symbol_font(font, own, files.get(family_of(font), []))}
    unnamed = {
        font for font, own in sparse.items() if len(own) < ENOUGH_LETTERS and letters.UNMAPPED.search("".join(own))
    }
    if not (symbolic or unnamed or mismapped):
        return glyphs, set()
    text_fonts = _fonts_of_words(glyphs)
    if not text_fonts.isdisjoint(mismapped):
        signs = {font for font in sparse if SIGNS_ONLY.search(font)}
        guessed = {font for font, own in sparse.items() if _is_guessed(own, files.get(family_of(font), []))}
        doubt_fonts(glyphs, (symbolic | guessed) - signs - mismapped.keys(), ink)
        symbolic, unnamed = symbolic & signs, unnamed & signs
    symbolic, judged = symbolic - text_fonts, (symbolic | unnamed) - text_fonts
    usable = glyphs.painted & (glyphs.angles == 0)
    rows = np.flatnonzero(usable & glyphs.in_fonts(judged))
    shapes: dict[tuple[str, str, int, int], str] = {}
    texts: dict[int, str] = {}
    for row, box in zip(rows.tolist(), to_boxes(glyphs.boxes[rows]), strict=True):
        font, reported = glyphs.font_at(row), chr(glyphs.codes[row])
        baseline, size = float(glyphs.origins[row, 1]), float(glyphs.sizes[row])
        if box.area and _is_in_doubt(reported, font, box, baseline, size, font in symbolic):
            key = font, reported, round(50 * box.width / size), round(50 * box.height / size)
            if key not in shapes:
                shapes[key] = _named(reported, box, baseline, size, ink, font in symbolic)
            texts[row] = shapes[key]
    renamed = {font for (font, reported, _, _), shown in shapes.items() if shown != reported}
    return _without_padding(glyphs.respelt(texts), symbolic), renamed


def flag_unread_symbols(page: PageContent, renamed: set[str]) -> None:
    """Records the fonts, and has the gate withhold each glyph that could not be named."""
    page.trace.text_health.faults += [f"{font}: its symbols were read by their shapes" for font in sorted(renamed)]
    for word in page.words:
        for match in re.finditer(f"{UNREAD}+", word.text) if UNREAD in word.text else ():
            x0, x1 = (word.box.x0 + word.box.width * place / len(word.text) for place in match.span())
            bbox = page.locate(word.box._replace(x0=x0, x1=x1))
            page.trace.critical_tokens.append(CriticalToken(kind="symbol", text=match[0], bbox=bbox, status="doubtful"))


def _fonts_of_words(glyphs: Glyphs) -> set[str]:
    """Signs come singly. A font that sets runs of different glyphs is text, for OCR to read if it is broken."""
    text = glyphs.text
    return {
        glyphs.font_at(span.start)
        for span in group_slices(group_starts(glyphs.span), len(glyphs))
        if any(len(set(run)) >= SHORTEST_WORD for run in text[span].split(" "))
    }


def _is_guessed(on_page: dict[str, Extent], files: list[FontFile]) -> bool:
    """Whether the font reports no characters but those that fonts default to, and nothing vouches for them."""
    is_default = (char in FontFile.LATIN or char.isspace() or letters.UNMAPPED.match(char) for char in on_page)
    return all(is_default) and all(file.is_guessed for file in files)


def _is_in_doubt(reported: str, font: str, box: Box, baseline: float, size: float, is_symbolic: bool) -> bool:
    if letters.plain(reported, font) != reported:  # The font's own table has it.
        return False
    if letters.SUSPECT.match(reported) and letters.by_shape(reported, box, baseline, size) != reported:
        return False
    return bool(letters.UNMAPPED.match(reported)) or (is_symbolic and reported in FontFile.LATIN)


def _named(reported: str, box: Box, baseline: float, size: float, ink: PageInk, is_symbolic: bool) -> str:
    if is_symbolic and box.height > 0.8 * size and (legend := read_key(box, size, ink)):
        return legend
    if box.width > letters.KEY_WIDTH * size and is_symbolic:
        return letters.UNKNOWN
    shown = read_glyph(box, baseline, size, ink, reported if reported in FontFile.LATIN else None, any_sign=is_symbolic)
    return shown or (UNREAD if is_symbolic else reported)


def _without_padding(glyphs: Glyphs, fonts: set[str]) -> Glyphs:
    """Typists pad a sign of these fonts, so a sliver after one that is set against its left neighbour is no space."""
    sliver = glyphs.inferred & (glyphs.boxes[:, 2] - glyphs.boxes[:, 0] < 0.2 * glyphs.sizes)
    text, kept = glyphs.text, np.ones(len(glyphs), bool)
    for space in (np.flatnonzero(sliver[2:] & (glyphs.line[2:] == glyphs.line[:-2])) + 2).tolist():
        sign = space - 1
        kept[space] = glyphs.font_at(sign) not in fonts or text[sign].isalnum() or text[sign - 1].isspace()
    return glyphs.only(kept)


def _is_symbol_font(font: str, on_page: dict[str, Extent], files: list[FontFile]) -> bool:
    seen = {char: extent for char, extent in on_page.items() if char in FontFile.LATIN}
    if not seen or not files:
        return False
    if SIGNS_ONLY.search(font):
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
