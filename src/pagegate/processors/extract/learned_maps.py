"""Learns a broken font's true map from OCR, as one solves a substitution cipher.

Each glyph is always the same character, so the words that OCR is sure of outvote its slips elsewhere. The page's own
glyphs can then be read again, with the symbols, scripts and styles that OCR loses.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pagegate.processors.extract.arrays import Flags, centred_in, changes, to_boxes
from pagegate.processors.extract.font_maps import place_of
from pagegate.processors.extract.glyph_shapes import read_letter
from pagegate.processors.extract.glyphs import Glyphs
from pagegate.processors.extract.ink import PageInk
from pagegate.processors.extract.letters import DOUBTED
from pagegate.processors.extract.scripts import SCRIPT_SIZE
from pagegate.processors.extract.spans import read_glyphs
from pagegate.processors.source import SourcePage
from pagegate.schemas.geometry import Transform
from pagegate.schemas.page import Word

FEWEST_VOTES, MAJORITY = 2, 0.8
MOST_SCRIPTS = 200
"""Of one font on a page. Naming one by its shape takes about a millisecond."""


class GlyphId(NamedTuple):
    """Subsets of a font share their name and not their numbers, so a glyph's rough size counts too."""

    font: str
    number: int
    """Negative if it is not known."""
    width: float
    height: float


LearnedMap = dict[GlyphId, str]


def learn_map(source: SourcePage, to_frame: Transform, fonts: Collection[str], read: Iterable[Word]) -> LearnedMap:
    """The characters of those glyphs of `fonts` on which the words that OCR has `read` agree."""
    glyphs = read_glyphs(source, to_frame)
    glyphs = glyphs.only(_has_ink(glyphs) & glyphs.painted & (glyphs.angles == 0))
    glyphs = glyphs.only(glyphs.origins[:, 1].argsort())
    heights = glyphs.origins[:, 1].copy()
    ids, votes = _identify(glyphs, source, to_frame), defaultdict[GlyphId, Counter[str]](Counter)
    for word in read:
        first, last = heights.searchsorted((word.box.y0 - word.size, word.box.y1 + word.size))
        rows = first + np.flatnonzero(centred_in(glyphs.boxes[first:last], word.box))
        if len(rows) == len(word.text):
            smallest = SCRIPT_SIZE[1] * glyphs.sizes[rows].max()  # OCR takes a subscript for a comma or a digit.
            for row, character in zip(rows[glyphs.boxes[rows, 0].argsort()].tolist(), word.text, strict=True):
                if (glyph := ids[row]).font in fonts and glyph.number >= 0 and glyphs.sizes[row] >= smallest:
                    votes[glyph][character] += 1
    return {
        glyph: character
        for glyph, counts in votes.items()
        for character, count in counts.items()
        if count >= max(FEWEST_VOTES, MAJORITY * counts.total())
    }


def apply_map(glyphs: Glyphs, learned: LearnedMap, source: SourcePage, to_frame: Transform) -> set[str]:
    """Applies what was learned, and returns the fonts that it is about. Their other glyphs get no character."""
    fonts = {glyph.font for glyph in learned}
    rows, has_ink = glyphs.in_fonts(fonts), _has_ink(glyphs)
    glyphs.codes[rows] = ord(" ")
    inked = glyphs.only(rows := rows & has_ink)
    ids, plain = _identify(inked, source, to_frame), _dashes(inked).tolist()
    glyphs.codes[rows] = [ord(learned.get(glyph, other)) for glyph, other in zip(ids, plain, strict=True)]
    return fonts


def doubt_fonts(glyphs: Glyphs, fonts: Collection[str], ink: PageInk) -> None:
    """Leaves every word with a glyph of these fonts to OCR.

    OCR misreads super- and subscripts, so the glyphs of a font that sets nothing else are named by their shapes.
    """
    run = changes(glyphs.span, spaces := glyphs.spaces).cumsum()
    is_script = (np.bincount(run)[run] <= 2) & (glyphs.sizes < SCRIPT_SIZE[1] * np.median(glyphs.sizes))
    is_script &= _has_ink(glyphs) & (glyphs.angles == 0)
    for font in fonts:
        rows = np.flatnonzero(glyphs.in_fonts([font]) & ~spaces)
        glyphs.codes[rows] = list(map(ord, _dashes(glyphs.only(rows))))
        if len(rows) <= MOST_SCRIPTS and is_script[rows].all():
            for row, box in zip(rows.tolist(), to_boxes(glyphs.boxes[rows]), strict=True):
                letter = read_letter(box, float(glyphs.origins[row, 1]), float(glyphs.sizes[row]), ink)
                glyphs.codes[row] = ord(letter or DOUBTED)


def _dashes(glyphs: Glyphs) -> NDArray[np.str_]:
    """For each glyph the dash or the underscore that it is, or else `DOUBTED`. OCR passes over such marks."""
    (x0, y0, x1, y1), size = glyphs.boxes.T, glyphs.sizes
    rise, width = (glyphs.origins[:, 1] - (y0 + y1) / 2) / size, (x1 - x0) / size
    is_flat = (y1 - y0 > 0) & (y1 - y0 < 0.13 * size) & (width > 0.28) & (glyphs.angles == 0)
    is_dash = is_flat & (rise > 0.15) & (rise < 0.36)
    return np.select([is_dash & (width < 0.45), is_dash, is_flat & (rise < -0.03)], ["-", "–", "_"], DOUBTED)


def _has_ink(glyphs: Glyphs) -> Flags:
    return np.asarray((glyphs.boxes[:, 3] > glyphs.boxes[:, 1]) & ~glyphs.inferred)


def _identify(glyphs: Glyphs, source: SourcePage, to_frame: Transform) -> list[GlyphId]:
    drawn = (char for span in source.text_trace(to_frame) for char in span["chars"])
    numbers = {place_of(origin): number for _, number, origin, _ in drawn if number >= 0}
    shapes = np.rint(25 * (glyphs.boxes[:, 2:] - glyphs.boxes[:, :2]) / glyphs.sizes[:, None])
    return [
        GlyphId(glyphs.font_at(row), numbers.get(place_of(origin), -1), width, height)
        for row, (origin, (width, height)) in enumerate(zip(glyphs.origins.tolist(), shapes.tolist(), strict=True))
    ]
