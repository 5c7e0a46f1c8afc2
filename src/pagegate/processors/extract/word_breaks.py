"""Where one word ends and the next begins. Lengths are in font sizes."""

import re

import numpy as np
from numpy.typing import NDArray

from pagegate.processors.extract import letters
from pagegate.processors.extract.arrays import Flags, Floats, Indexes, changes
from pagegate.processors.extract.direction import RIGHT_TO_LEFT
from pagegate.processors.extract.glyphs import Glyphs
from pagegate.schemas.geometry import Box

WORD_GAP = 0.16
"""The thinnest space that typesetters put between words is a sixth of the size."""
NO_GAP = 0.06
"""A space that moves the pen less than this is an artefact, such as the one after a ligature."""
STEP_BACK = 0.9
"""Kerning and accents move the pen back by less than a letter; more is a new word."""
PADDING = 0.02
"""Fixed-pitch glyphs that stand further apart than this were spread out."""
OVERRUN = 0.08
"""Fixed-pitch type is never kerned, so text in another font that starts this far within it was placed on its own."""
WIDEST_KERN, NEW_BASELINE = 0.4, 0.45
"""Text of one size that steps back, or up or down, by more than these was placed on its own too."""
OVERSTRUCK = frozenset(["_", "/", *letters.ACCENTS, *letters.ACCENTS.values()])
HOOK = 0.35
"""The hook of an arrow is no larger than this."""
SIGN_GAP = 0.2
"""TeX sets two ninths of the size round an operator, and Chinese and Japanese a quarter round a Latin word."""
SIGNS = range(0x2070, 0x2C00), range(0xF000, 0xF100), range(0x1D400, 0x1D800)
"""The codes of operators and arrows, of the glyphs of symbol fonts, and of the letters in formulas."""
FIRST_CJK, CJK_LETTERS = 0x3000, range(0x3041, 0xA000)
NON_BREAKING_HYPHEN = 0x2011
ODD = re.compile(f"[\xad\U00010000-\U000effff]|{letters.SUSPECT.pattern}")
"""Characters that may not be what they say."""


def split_words(glyphs: Glyphs) -> tuple[Glyphs, Indexes, Flags]:
    """The glyphs without spaces and repeats, the first row of each word, and whether a space is typed before it."""
    dropped = _correct_codes(glyphs)
    is_space = glyphs.spaces
    # How many spaces come before each glyph: of any kind, and those that the file has.
    all_spaces, typed_spaces = is_space.cumsum(), (is_space & ~glyphs.inferred).cumsum()
    rows = np.flatnonzero(~(is_space | dropped))
    glyphs = glyphs.only(rows)
    if not glyphs:
        return glyphs, rows, np.zeros(0, bool)
    while True:
        # Each of these arrays compares a glyph with the one before it.
        (x0, _, x1, _), (left, _, right, _) = glyphs.boxes[1:].T, glyphs.boxes[:-1].T
        size, gap, line, turned = glyphs.sizes[1:], x0 - right, glyphs.line[1:], glyphs.angles[1:] != 0
        parted = changes(glyphs.line, glyphs.painted, glyphs.struck, glyphs.camouflaged)[1:]
        leftwards = _right_to_left(glyphs)
        bidirectional = leftwards[1:] | leftwards[:-1]
        narrower = 0.6 * np.minimum(x1 - x0, right - left)
        lies_on = (gap < -NO_GAP * size) & (np.minimum(x1, right) - np.maximum(x0, left) > narrower) & (narrower > 0)
        lies_on &= ~(parted | turned | bidirectional)
        if not (repeated := lies_on & (glyphs.codes[1:] == glyphs.codes[:-1])).any():
            break
        kept = np.append(True, ~repeated)
        glyphs, rows = glyphs.only(kept), rows[kept]

    space, typed = changes(all_spaces[rows])[1:], changes(typed_spaces[rows])[1:]
    breaks = (gap > np.where(space, NO_GAP, 2 * WORD_GAP) * size) | (gap < -np.where(typed, WORD_GAP, STEP_BACK) * size)
    if glyphs.codes.max() >= SIGNS[0].start:
        breaks |= (gap > SIGN_GAP * size) & _may_lack_space(glyphs.codes)
    hangul = (glyphs.codes >= ord("가")) & (glyphs.codes <= ord("힣"))
    if hangul.any():
        # Korean syllables abut, so on a line where some do, a gap is a space. MuPDF infers none in Korean.
        abutting = hangul[1:] & hangul[:-1] & (gap < NO_GAP * size) & ~space & ~changes(glyphs.span)[1:]
        breaks |= (hangul[1:] | hangul[:-1]) & (gap > WORD_GAP * size) & (np.bincount(line, abutting) > 0)[line]
    breaks &= ~lies_on
    if (narrow := breaks & ~typed & (gap > 0) & (gap < 2 * WORD_GAP * size)).any():
        breaks &= ~(narrow & _in_spread_listing(glyphs, line, gap, size))
    jumps = np.abs(np.diff(glyphs.origins[:, 1])) > NEW_BASELINE * size
    for index in np.flatnonzero(~breaks & ((gap < -OVERRUN * size) | jumps)).tolist():
        breaks[index] = _overruns(glyphs, index)
    if bidirectional.any():
        apart = space | (leftwards[1:] != leftwards[:-1]) | (_distance(glyphs.boxes) > 2 * WORD_GAP * size)
        breaks = np.where(bidirectional, apart, breaks)
    breaks = np.where(turned, space, breaks) | parted
    for index in np.flatnonzero(lies_on).tolist():
        _combine_accent(glyphs, index)
    starts = np.flatnonzero(np.append(True, breaks))
    return glyphs, starts, np.append(False, typed | parted)[starts]


def _may_lack_space(codes: NDArray[np.uint32]) -> Flags:
    """For each glyph after the first, whether it follows a sign, or is Latin after CJK. MuPDF infers no space there."""

    def follows(block: range) -> Flags:
        return (codes[:-1] >= block.start) & (codes[:-1] < block.stop)

    after_cjk = follows(CJK_LETTERS) & (codes[1:] < SIGNS[0].stop)
    return np.asarray(np.any([after_cjk, *map(follows, SIGNS)], axis=0))


def _correct_codes(glyphs: Glyphs) -> Flags:
    """Gives `ODD` characters the code of what they draw. Returns the rows that are only a part of another."""
    codes, dropped = glyphs.codes.copy(), np.zeros(len(glyphs), bool)
    for row in np.flatnonzero(glyphs.matching(ODD)).tolist():
        ink = Box(*glyphs.boxes[row].tolist())
        # Word maps each italic letter of a formula twice.
        dropped[row] = row > 0 and codes[row - 1] == codes[row] > 0xFFFF and not ink.width
        dropped[row] |= _hooks_arrow(glyphs, row, ink)
        glyphs.codes[row] = ord(_as_drawn(chr(codes[row]), ink, glyphs.origins[row, 1], glyphs.sizes[row]))
    glyphs.codes[codes == NON_BREAKING_HYPHEN] = ord("-")
    return dropped


def _hooks_arrow(glyphs: Glyphs, row: int, ink: Box) -> bool:
    """TeX sets ↩ and ↪ as a plain arrow with a nameless hook on its tail. If this is one, the arrow takes it in."""
    if not letters.UNMAPPED.match(chr(glyphs.codes[row])) or max(ink.width, ink.height) > HOOK * glyphs.sizes[row]:
        return False
    for other, plain, hooked in ((row - 1, "←", "↩"), (row + 1, "→", "↪")):
        if 0 <= other < len(glyphs) and glyphs.codes[other] == ord(plain) and ink.touches(Box(*glyphs.boxes[other])):
            glyphs.codes[other] = ord(hooked)
            return True
    return False


def _in_spread_listing(glyphs: Glyphs, line: Indexes, gap: Floats, size: Floats) -> Flags:
    """For each glyph after the first, whether its line is fixed-pitch type with padding between the letters.

    TeX's listings centre each token in columns that are wider than its glyphs. That leaves a thin gap between two
    tokens of one word, as in "deb-src", while a space takes a whole column.
    """
    close = np.abs(gap) < 2 * WORD_GAP * size
    same_width = np.abs(np.diff(glyphs.boxes[:, 2] - glyphs.boxes[:, 0])) < PADDING * size
    padded = close & same_width & (gap > PADDING * size)
    small_letter = (glyphs.codes[1:] >= ord("a")) & (glyphs.codes[1:] <= ord("z"))
    in_token = padded & small_letter & (gap < WORD_GAP * size)
    spread = (np.bincount(line, padded) > 0.8 * np.bincount(line, close)) & (np.bincount(line, in_token) >= 3)
    return np.asarray(spread[line])


def _overruns(glyphs: Glyphs, row: int) -> bool:
    """Whether text that is too long for its cell runs into the next cell's. Accents and scripts overlap too."""
    size, (before, after) = glyphs.sizes[row], map(chr, glyphs.codes[row : row + 2].tolist())
    if glyphs.sizes[row + 1] < 0.9 * size or not after.isalnum():
        return False
    overlap = (glyphs.boxes[row, 2] - glyphs.origins[row + 1, 0]) / size
    is_rigid = [(style := glyphs.styles[index]).mono and not style.italic for index in glyphs.style[row : row + 2]]
    if is_rigid == [True, False] and overlap > OVERRUN:
        return True
    # Both texts must go on for a few glyphs in one size and on one baseline, as no script or stack of signs does.
    near = slice(row - 2, row + 4)
    steady = np.abs(np.diff(glyphs.origins[near, 1])) + np.abs(np.diff(glyphs.sizes[near])) < 0.01
    if len(steady) < 5 or not steady[[0, 1, 3, 4]].all() or size < 0.9 * glyphs.sizes[row + 1]:
        return False
    if glyphs.codes[near].max() >= FIRST_CJK:  # Its punctuation is set closer than its cells are wide.
        return False
    jump = abs(glyphs.origins[row + 1, 1] - glyphs.origins[row, 1]) / size
    return bool(jump > NEW_BASELINE or (overlap > WIDEST_KERN and before not in OVERSTRUCK))


def _as_drawn(reported: str, ink: Box, baseline: float, size: float) -> str:
    if reported == "\xad":  # Some fonts report their hyphen as a soft one.
        return "-" if ink.width > 0.15 * size and 0 < ink.height < 0.3 * size else reported
    is_suspect = letters.SUSPECT.match(reported) and not reported.isspace()
    return letters.by_shape(reported, ink, baseline, size) if is_suspect else reported


def _right_to_left(glyphs: Glyphs) -> Flags:
    return glyphs.matching(RIGHT_TO_LEFT) if glyphs.codes.max() >= 0x590 else np.zeros(len(glyphs), bool)


def _distance(boxes: Floats) -> Floats:
    """From each glyph to the two before it, on whichever side. The nearer of those may be a vowel mark."""
    left, right = boxes[:-1, 0].copy(), boxes[:-1, 2].copy()
    left[1:], right[1:] = np.minimum(left[1:], boxes[:-2, 0]), np.maximum(right[1:], boxes[:-2, 2])
    return np.asarray(np.maximum(boxes[1:, 0] - right, left - boxes[1:, 2]))


def _combine_accent(glyphs: Glyphs, index: int) -> None:
    """Of two glyphs in one place, an accent becomes a combining mark after its letter."""
    first, second = map(chr, glyphs.codes[index : index + 2].tolist())
    if first in letters.ACCENTS and (second.isalpha() or glyphs.span[index] == glyphs.span[index + 1]):
        glyphs.codes[index : index + 2] = ord(second.replace("ı", "i")), ord(letters.ACCENTS[first])
    elif second in letters.ACCENTS:
        glyphs.codes[index + 1] = ord(letters.ACCENTS[second])
