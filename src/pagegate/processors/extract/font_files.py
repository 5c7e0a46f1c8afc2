"""What an embedded font says of its own glyphs. Each font is read once for the document."""

import contextlib
import ctypes
import re
import string
from collections import Counter
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import pymupdf
from pymupdf import mupdf

from pagegate.processors.extract.glyph_names import map_named_glyphs
from pagegate.processors.extract.glyphs import Glyphs
from pagegate.processors.source import SourcePage, loaded_font

PLAIN = frozenset(string.ascii_letters + string.digits)


class Extent(NamedTuple):
    """How far a glyph's ink reaches above and below the baseline, and its advance, in font sizes."""

    top: float
    depth: float
    width: float


Extents = dict[str, dict[str, Extent]]
"""By font and character."""


class FontFile:
    LATIN = frozenset(bytes(range(0x21, 0x100)).decode("cp1252", errors="ignore")) - set("\x7f\xa0\xad")
    """The characters that a font reports by default, whatever its glyphs show."""

    def __init__(self, document: pymupdf.Document, xref: int) -> None:
        self._document, self.xref = document, xref

    @cached_property
    def _font(self) -> mupdf.FzFont | None:
        """A copy of the font that MuPDF drew with, but with the font's own character map selected."""
        if self.xref:
            with loaded_font(self._document, self.xref) as loaded, contextlib.suppress(mupdf.FzErrorBase):
                if loaded and loaded[1].is_embedded:
                    data = mupdf.FzBuffer(mupdf.ll_fz_keep_buffer(loaded[1].font.buffer))
                    return mupdf.fz_new_font_from_buffer(None, data, 0, 0)
        return None

    @cached_property
    def _has_map(self) -> bool:
        return bool(self.xref) and self._document.xref_get_key(self.xref, "ToUnicode")[0] != "null"

    @property
    def is_guessed(self) -> bool:
        """It is embedded without a /ToUnicode, so its characters are only inferred from its codes and glyph names."""
        return not self._has_map and bool(self._font)

    @cached_property
    def own_letters(self) -> dict[int, int]:
        """The code of each glyph that is a plain letter or digit, if the PDF has a /ToUnicode for this font."""
        if not self._has_map or not self._font:
            return {}
        glyphs = {letter: self._font.fz_encode_character(ord(letter)) for letter in PLAIN}
        shared = Counter(glyphs.values())
        return {glyph: ord(letter) for letter, glyph in glyphs.items() if glyph and shared[glyph] == 1}

    @cached_property
    def maps_agree(self) -> bool:
        """Whether /ToUnicode is known to agree with `own_letters`, so that no page need be searched for conflicts."""
        if not (own := self.own_letters):
            return True
        with loaded_font(self._document, self.xref) as loaded:
            if not loaded or not (font := loaded[1]).to_unicode or font.to_ttf_cmap or font.cid_to_gid_len > 256:
                return False
            cids = range(256) if font.cid_to_gid else own  # Without a table, a glyph's number is its CID.
            several = _codes_of_several(font.to_unicode)
            for cid in cids:
                if code := own.get(mupdf.ll_pdf_font_cid_to_gid(font, cid)):
                    claimed = mupdf.ll_pdf_lookup_cmap(font.to_unicode, cid)
                    if claimed < 0:  # It is left to the font's encoding, unless it stands for several letters.
                        agrees = cid == code and cid not in several
                    else:  # Only a plain letter or digit counts as a conflict.
                        agrees = claimed == code or chr(min(claimed, 127)) not in PLAIN
                    if not agrees:
                        return False
            return True

    @cached_property
    def extents(self) -> dict[str, Extent]:
        """Of the Latin characters that it claims to have. A font with most of the alphabet sets text, and has none."""
        font = self._font
        if not font or sum(bool(font.fz_encode_character(ord(letter))) for letter in "aeinorstlcd") > 9:
            return {}
        found = {char: extent_of(font, ord(char)) for char in self.LATIN}
        return {char: extent for char, extent in found.items() if extent}


def _codes_of_several(cmap: Any) -> list[int]:
    """The codes that a `pdf_cmap` maps to more than one character. Each is the first of a pair of integers."""
    return list((ctypes.c_uint * (2 * cmap.mlen)).from_address(int(cmap.mranges.this))[::2]) if cmap.mlen else []


FontFiles = dict[str, list[FontFile]]
"""By family. Text names its font without the subset's tag, so one name may stand for several files."""


def prepare_fonts(source: SourcePage) -> FontFiles:
    """The page's fonts, with their named glyphs mapped. Call it before the page is interpreted."""
    files: FontFiles = {}
    for xref, _, kind, name, _, encoding in source.fonts:
        if kind == "Type3":
            continue
        if xref not in source.font_files:
            source.font_files[xref] = FontFile(source.document, xref)
            if xref and kind == "Type1":
                map_named_glyphs(source.document, xref, name)
        files.setdefault(family_of(name.removesuffix(f"-{encoding}")), []).append(source.font_files[xref])
    return files


def used_fonts(fonts: FontFiles, glyphs: Glyphs) -> FontFiles:
    """A page may list all the fonts of its document."""
    used = {family_of(style.font) for style in glyphs.styles}
    return {family: files for family, files in fonts.items() if family in used}


@lru_cache(maxsize=1024)
def family_of(name: str) -> str:
    """A font's name without its subset tag, and cut as MuPDF cuts it."""
    return re.sub(r"[^a-z0-9]", "", name.rpartition("+")[2][:24].lower())


def extent_of(font: mupdf.FzFont, code: int) -> Extent | None:
    if not (glyph := font.fz_encode_character(code)):
        return None
    outline = font.fz_outline_glyph(glyph, mupdf.FzMatrix())  # MuPDF's quicker bound may be that of the whole font.
    if not outline.m_internal:
        return None
    ink = mupdf.fz_bound_path(outline, mupdf.FzStrokeState(None), mupdf.FzMatrix())
    return Extent(ink.y1, -ink.y0, font.fz_advance_glyph(glyph, 0)) if ink.y1 - ink.y0 > 0.01 else None
