"""Font maps that give plausible but wrong letters."""

from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

import numpy as np

from pagegate.processors.extract.arrays import changes, first_of_each
from pagegate.processors.extract.font_files import PLAIN, Extent, Extents, FontFiles, family_of
from pagegate.processors.extract.glyphs import Glyphs
from pagegate.processors.source import SourcePage
from pagegate.schemas.geometry import Transform

SHORT = frozenset("acemnorsuvwxz" + "авгежзиклмнопстхчшыьэюя")
TALL = frozenset("bdhklABCDEFGHIKLMNOPRSTUVWXYZ" + "бАБВГЕЖЗИКЛМНОПРСТФХЧШЭЮЯ")
HANGING = frozenset("gpqy" + "ру")
CLASSED = SHORT | TALL | HANGING
FEWEST_LETTERS = 6
WRONG_SHARE = 0.25
"""A shuffled alphabet puts over half of its letters in the wrong class; a script face, a few."""
STEP = 0.1
"""In font sizes: less than any text face's ascender or descender, more than its overshoot."""


class Conflict(NamedTuple):
    """A glyph that the file's /ToUnicode calls one thing, and the embedded font's own character map another."""

    font: str
    origin: tuple[float, float]
    claimed: str
    own: str


def mismapped_fonts(extents: Extents, conflicts: list[Conflict]) -> dict[str, str]:
    """The fault of each font whose glyphs are not the letters that it claims."""
    misshapen = [font for font, reach in extents.items() if _shapes_disagree(reach)]
    conflicting = [conflict.font for conflict in conflicts if conflict.claimed.lower() != conflict.own.lower()]
    return {
        **dict.fromkeys(misshapen, "its glyphs do not have the shapes of the letters that it reports"),
        **dict.fromkeys(conflicting, "the file and the font disagree on what its glyphs are"),
    }


def restore_capitals(glyphs: Glyphs, conflicts: list[Conflict]) -> None:
    """Text that was styled as capitals may leave a capital's glyph mapped to the small letter, for the whole font."""
    capitals = {place_of(each.origin) for each in conflicts if each.own == each.claimed.upper()}
    if capitals:
        for row, (letter, origin) in enumerate(zip(glyphs.text, glyphs.origins.tolist(), strict=True)):
            if letter in PLAIN and place_of(origin) in capitals:
                glyphs.codes[row] = ord(letter.upper())


def place_of(origin: Sequence[float]) -> tuple[float, float]:
    return round(origin[0], 1), round(origin[1], 1)


def find_conflicts(fonts: FontFiles, source: SourcePage, transform: Transform) -> list[Conflict]:
    """The glyphs on which the two maps disagree. This finds even one swapped digit, if the font has kept its map."""
    suspects = {name: files for name, files in fonts.items() if not all(file.maps_agree for file in files)}
    maps = {name: [file.own_letters for file in files] for name, files in suspects.items()}
    # Glyph numbers mean nothing unless it is known which font they are from.
    sure = {name: own[0] for name, own in maps.items() if own[0] and all(other == own[0] for other in own)}
    # A ligature is reported as its first letter, but is no glyph of the map.
    return [
        Conflict(span["font"], origin, chr(code), chr(own[glyph]))
        for span in (source.text_trace(transform) if sure else ())
        if (own := sure.get(family_of(span["font"])))
        for code, glyph, origin, _ in span["chars"]
        if own.get(glyph, code) != code and chr(code) in PLAIN
    ]


def measure_glyphs(glyphs: Glyphs) -> Extents:
    """The extent of each character of each font, where it is first set level."""
    x0, y0, x1, y1 = glyphs.boxes.T
    begins, is_wide = changes(glyphs.span), x1 > x0
    ends = np.append(begins[1:], True)[: len(glyphs)]
    # A ligature's letters after the first have no width, and the first has the ink of all.
    single = is_wide & (ends | np.roll(is_wide, -1))
    lone_space = begins & ends & (glyphs.codes == ord(" "))
    rows = np.flatnonzero(single & ~lone_space & glyphs.painted & (glyphs.angles == 0))
    # A character from /ActualText has no glyph, and gets the font's height.
    tall = (y1 - y0)[rows] >= 0.99 * glyphs.sizes[rows]
    tall[tall] = [chr(code).isalnum() for code in glyphs.codes[rows[tall]].tolist()]
    rows = rows[~tall]
    names = [style.font for style in glyphs.styles]
    numbers = {name: index for index, name in enumerate(names)}
    font = np.array([numbers[name] for name in names], np.intp)[glyphs.style]
    rows = rows[first_of_each(font[rows] << 21 | glyphs.codes[rows])]
    base = glyphs.origins[rows, 1]
    extents = np.column_stack((base - y0[rows], y1[rows] - base, (x1 - x0)[rows])) / glyphs.sizes[rows, None]
    fonts: Extents = {}
    for index, code, extent in zip(font[rows].tolist(), glyphs.codes[rows].tolist(), extents.tolist(), strict=True):
        fonts.setdefault(names[index], {})[chr(code)] = tuple.__new__(Extent, extent)
    return fonts


def _shapes_disagree(reach: dict[str, Extent]) -> bool:
    known = {letter: extent[:2] for letter, extent in reach.items() if letter in CLASSED}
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
