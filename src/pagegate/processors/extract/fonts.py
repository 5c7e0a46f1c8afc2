"""Font maps that give plausible but wrong letters."""

import contextlib
import re
import string
from collections import Counter
from statistics import median
from typing import NamedTuple

from pymupdf import mupdf

from pagegate.processors.extract.spans import RawLine, angle_of
from pagegate.processors.source import SourcePage
from pagegate.schemas.geometry import Transform

SHORT = frozenset("acemnorsuvwxz" + "авгежзиклмнопстхчшыьэюя")
TALL = frozenset("bdhklABCDEFGHIKLMNOPRSTUVWXYZ" + "бАБВГЕЖЗИКЛМНОПРСТФХЧШЭЮЯ")
HANGING = frozenset("gpqy" + "ру")
PLAIN = frozenset(string.ascii_letters + string.digits)
FEWEST_LETTERS = 6
WRONG_SHARE = 0.25
"""A shuffled alphabet puts over half of its letters in the wrong class; a script face, a few."""
STEP = 0.1
"""In font sizes: less than any text face's ascender or descender, more than its overshoot."""


class Dispute(NamedTuple):
    """A glyph that the file's /ToUnicode calls one thing, and the embedded font's own character map another."""

    font: str
    origin: tuple[float, float]
    claimed: str
    own: str


def lying_fonts(lines: list[RawLine], disputes: list[Dispute]) -> dict[str, str]:
    """The fault of each font whose glyphs are not the letters that it claims."""
    misshapen = [font for font, reach in _reaches(lines).items() if _shapes_disagree(reach)]
    at_odds = [dispute.font for dispute in disputes if dispute.claimed.lower() != dispute.own.lower()]
    return {
        **dict.fromkeys(misshapen, "its glyphs do not have the shapes of the letters that it reports"),
        **dict.fromkeys(at_odds, "the file and the font disagree on what its glyphs are"),
    }


def restore_capitals(lines: list[RawLine], disputes: list[Dispute]) -> None:
    """Text that was styled as capitals may leave a capital's glyph mapped to the small letter, for the whole font."""
    capitals = {_place(each.origin) for each in disputes if each.own == each.claimed.upper()}
    if capitals:
        for char in (char for line in lines for span in line["spans"] for char in span["chars"]):
            if char["c"] in PLAIN and _place(char["origin"]) in capitals:
                char["c"] = char["c"].upper()


def _place(origin: tuple[float, float]) -> tuple[float, float]:
    return round(origin[0], 1), round(origin[1], 1)


def find_disputes(source: SourcePage, transform: Transform) -> list[Dispute]:
    """This finds a single swapped digit, which shapes cannot show, but only in a font that has kept its map."""
    maps: dict[str, list[dict[int, str]]] = {}
    for xref, _, _, name, _, encoding in source.fonts:
        maps.setdefault(_family(name.removesuffix(f"-{encoding}")), []).append(_own_map(source, xref))
    # Glyph numbers mean nothing unless it is known which font they are from.
    sure = {name: own[0] for name, own in maps.items() if own[0] and all(other == own[0] for other in own)}
    # A ligature is reported as its first letter, but is no glyph of the map.
    return [
        Dispute(span["font"], origin, chr(code), own[glyph])
        for span in (source.glyphs(transform) if sure else ())
        if (own := sure.get(_family(span["font"])))
        for code, glyph, origin, _ in span["chars"]
        if glyph in own and ord(own[glyph]) != code and chr(code) in PLAIN
    ]


def _family(name: str) -> str:
    """A font's name without its subset tag, and cut as MuPDF cuts it."""
    return re.sub(r"[^a-z0-9]", "", name.rpartition("+")[2][:24].lower())


def _own_map(source: SourcePage, xref: int) -> dict[int, str]:
    """The plain letter or digit of each glyph, by the embedded font's own account, if the file overrules that."""
    document, known = source.document, source.font_maps
    if xref not in known:
        known[xref] = {}
        if xref and document.xref_get_key(xref, "ToUnicode")[0] != "null" and (data := document.extract_font(xref)[3]):
            with contextlib.suppress(mupdf.FzErrorBase):
                font = mupdf.fz_new_font_from_buffer(None, mupdf.fz_new_buffer_from_copied_data(data), 0, 0)
                glyphs = {letter: font.fz_encode_character(ord(letter)) for letter in PLAIN}
                shared = Counter(glyphs.values())
                known[xref] = {glyph: letter for letter, glyph in glyphs.items() if glyph and shared[glyph] == 1}
    return known[xref]


def _reaches(lines: list[RawLine]) -> dict[str, dict[str, tuple[float, float]]]:
    """By font and character, how far the ink reaches above and below the baseline, in font sizes."""
    fonts: dict[str, dict[str, tuple[float, float]]] = {}
    for line in lines:
        if angle_of(line):
            continue
        for span in line["spans"]:
            if not span["alpha"] or not span["size"]:
                continue
            reach, size, chars = fonts.setdefault(span["font"], {}), span["size"], span["chars"]
            for index, char in enumerate(chars):
                if char["c"] in reach:
                    continue
                # A ligature's letters after the first have no width, and the first has the ink of all.
                if all(each["bbox"][2] > each["bbox"][0] for each in chars[index : index + 2]):
                    base = char["origin"][1]
                    top, depth = (base - char["bbox"][1]) / size, (char["bbox"][3] - base) / size
                    if top + depth < 0.99:  # A character from /ActualText has no glyph, and gets the font's height.
                        reach[char["c"]] = top, depth
    return fonts


def _shapes_disagree(reach: dict[str, tuple[float, float]]) -> bool:
    known = {letter: extent for letter, extent in reach.items() if letter in SHORT | TALL | HANGING}
    small = [top for letter, (top, _) in known.items() if letter not in TALL]
    if len(known) < FEWEST_LETTERS or len(small) < FEWEST_LETTERS // 2:
        return False
    x_height = median(sorted(small)[: len(small) // 2 + 1])
    lower = [extent for letter, extent in known.items() if letter.islower()]
    if all(abs(top - x_height) < STEP for top, _ in lower) and sum(depth > STEP for _, depth in lower) <= 1:
        return False  # Small capitals, or a face of capitals alone.
    wrong = sum(
        (top > x_height + STEP) != (letter in TALL) or (depth > STEP) != (letter in HANGING)
        for letter, (top, depth) in known.items()
    )
    return wrong > WRONG_SHARE * len(known) and wrong >= 3
