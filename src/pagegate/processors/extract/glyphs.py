"""A page's glyphs as arrays, and the places where one word ends and the next begins. Lengths are in font sizes.

A page has thousands of glyphs, so each rule is applied to all of them at once.
"""

import re
from dataclasses import dataclass, fields
from itertools import chain, pairwise
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pagegate.processors.extract import letters
from pagegate.processors.extract.direction import RIGHT_TO_LEFT
from pagegate.processors.extract.spans import RawSpan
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
NON_BREAKING_HYPHEN = 0x2011
ODD = re.compile(f"[\xad\U00010000-\U000effff]|{letters.SUSPECT.pattern}")
"""Characters that may not be what they say."""
IS_SPACE = np.array([chr(code).isspace() for code in range(0x3002)])
"""By code. No later character is a space."""

Flags = NDArray[np.bool_]
Indexes = NDArray[np.intp]


@dataclass
class Glyphs:
    """A row for each glyph that is no space, in drawing order."""

    codes: NDArray[np.uint32]
    boxes: NDArray[np.float64]
    span: Indexes
    """The index of its span."""
    spaces: Indexes
    typed_spaces: Indexes
    """How many spaces come before it on the page: of any kind, and those that MuPDF did not infer from a gap."""

    def only(self, rows: Flags) -> "Glyphs":
        return Glyphs(*(getattr(self, field.name)[rows] for field in fields(self)))

    @property
    def text(self) -> str:
        return self.codes.astype("<u4").tobytes().decode("utf-32-le", "surrogatepass")


def read_glyphs(spans: list[RawSpan]) -> Glyphs:
    chars = list(chain.from_iterable(map(itemgetter("chars"), spans)))
    text = "".join(map(itemgetter("c"), chars))
    codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4").astype(np.uint32)
    boxes = np.fromiter(chain.from_iterable(map(itemgetter("bbox"), chars)), np.float64, 4 * len(chars)).reshape(-1, 4)
    span = np.repeat(np.arange(len(spans)), [len(each["chars"]) for each in spans])
    doubled = np.zeros(len(chars), bool)
    for match in ODD.finditer(text):
        index = match.start()
        # Word maps each italic letter of a formula twice.
        doubled[index] = match[0] > "\uffff" and text[index - 1 : index] == match[0] and not np.ptp(boxes[index, ::2])
        codes[index] = ord(_as_drawn(chars[index], spans[span[index]]["size"]))
    codes[codes == NON_BREAKING_HYPHEN] = ord("-")
    space = IS_SPACE[np.minimum(codes, len(IS_SPACE) - 1)]
    typed = space.copy()
    typed[space] = [not chars[index]["synthetic"] for index in np.flatnonzero(space).tolist()]
    return Glyphs(codes, boxes, span, space.cumsum(), typed.cumsum()).only(~(space | doubled))


def split_words(
    glyphs: Glyphs, spans: list[RawSpan], run: Indexes, turned: Flags, mono: Flags
) -> tuple[Glyphs, Indexes, Flags]:
    """The glyphs without those that are printed twice, the first of each word, and whether a space is typed before it.

    `run`, `turned` and `mono` are given for each span: the line that it is on, whether that is not level, and whether
    its font is upright and fixed-pitch.
    """
    sizes = np.array([each["size"] for each in spans])
    states = np.array([2 * bool(each["alpha"]) + each.get("struck", False) for each in spans])
    while True:
        # Each of these arrays compares a glyph with the one before it.
        own, before = glyphs.span[1:], glyphs.span[:-1]
        (x0, _, x1, _), (left, _, right, _) = glyphs.boxes[1:].T, glyphs.boxes[:-1].T
        size, gap = sizes[own], x0 - right
        parted = (run[own] != run[before]) | (states[own] != states[before])
        leftwards = _right_to_left(glyphs)
        bidirectional = leftwards[1:] | leftwards[:-1]
        narrower = 0.6 * np.minimum(x1 - x0, right - left)
        lies_on = (gap < -NO_GAP * size) & (np.minimum(x1, right) - np.maximum(x0, left) > narrower) & (narrower > 0)
        lies_on &= ~(parted | turned[own] | bidirectional)
        if not (repeated := lies_on & (glyphs.codes[1:] == glyphs.codes[:-1])).any():
            break
        glyphs = glyphs.only(np.insert(~repeated, 0, True))

    space, typed = np.diff(glyphs.spaces) > 0, np.diff(glyphs.typed_spaces) > 0
    breaks = (gap > np.where(space, NO_GAP, 2 * WORD_GAP) * size) | (gap < -np.where(typed, WORD_GAP, STEP_BACK) * size)
    higher = np.maximum(glyphs.codes[1:], glyphs.codes[:-1])
    if (korean := ~breaks & (gap > WORD_GAP * size) & (higher >= ord("가")) & (higher <= ord("힣"))).any():
        solid = [line for line in set(run[own[korean]].tolist()) if _is_set_solid(spans, run, line)]
        breaks |= korean & np.isin(run[own], solid)
    breaks &= ~lies_on
    if (narrow := breaks & ~typed & (gap > 0) & (gap < 2 * WORD_GAP * size)).any():
        breaks &= ~(narrow & _in_spread_listing(glyphs, run[own], gap, size))
    for index in np.flatnonzero(mono[before] & ~mono[own] & (gap < -OVERRUN * size)).tolist():
        breaks[index] |= _overruns(spans[before[index]], spans[own[index]])
    if bidirectional.any():
        apart = space | (leftwards[1:] != leftwards[:-1]) | (_distance(glyphs.boxes) > 2 * WORD_GAP * size)
        breaks = np.where(bidirectional, apart, breaks)
    breaks = np.where(turned[own], space, breaks) | parted
    for index in np.flatnonzero(lies_on).tolist():
        _combine_accent(glyphs, index)
    starts = np.flatnonzero(np.insert(breaks, 0, True))
    return glyphs, starts, np.insert(typed | parted, 0, False)[starts]


def _in_spread_listing(glyphs: Glyphs, line: Indexes, gap: NDArray[np.float64], size: NDArray[np.float64]) -> Flags:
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


def _overruns(before: RawSpan, after: RawSpan) -> bool:
    """Whether a name that is too long for its cell runs into the next cell's text. Accents and scripts overlap too."""
    size, first = before["size"], after["chars"][0]
    overlap = before["chars"][-1]["bbox"][2] - first["origin"][0]
    return bool(after["size"] >= 0.9 * size and first["c"].isalnum() and overlap > OVERRUN * size)


def _as_drawn(char: dict[str, Any], size: float) -> str:
    reported: str = char["c"]
    ink = Box(*char["bbox"])
    if reported == "\xad":  # Some fonts report their hyphen as a soft one.
        return "-" if ink.width > 0.15 * size and 0 < ink.height < 0.3 * size else reported
    is_suspect = letters.SUSPECT.match(reported) and not reported.isspace()
    return letters.by_shape(reported, ink, char["origin"][1], size) if is_suspect else reported


def _right_to_left(glyphs: Glyphs) -> Flags:
    found = np.zeros(len(glyphs.codes), bool)
    if glyphs.codes.max() >= 0x590:
        found[[match.start() for match in RIGHT_TO_LEFT.finditer(glyphs.text)]] = True
    return found


def _distance(boxes: NDArray[np.float64]) -> NDArray[np.float64]:
    """From each glyph to the two before it, on whichever side. The nearer of those may be a vowel mark."""
    left, right = boxes[:-1, 0].copy(), boxes[:-1, 2].copy()
    left[1:], right[1:] = np.minimum(left[1:], boxes[:-2, 0]), np.maximum(right[1:], boxes[:-2, 2])
    return np.asarray(np.maximum(boxes[1:, 0] - right, left - boxes[1:, 2]))


def _is_set_solid(spans: list[RawSpan], run: Indexes, line: int) -> bool:
    """Korean syllables abut, so a gap is a space. LibreOffice draws those apart, and MuPDF infers none in Korean."""
    return any(
        "가" <= a["c"] <= "힣" and "가" <= b["c"] <= "힣" and b["bbox"][0] - a["bbox"][2] < NO_GAP * span["size"]
        for span in spans[run.searchsorted(line) : run.searchsorted(line, "right")]
        for a, b in pairwise(span["chars"])
    )


def _combine_accent(glyphs: Glyphs, index: int) -> None:
    """Of two glyphs in one place, an accent becomes a combining mark after its letter."""
    first, second = map(chr, glyphs.codes[index : index + 2].tolist())
    if first in letters.ACCENTS and glyphs.span[index] == glyphs.span[index + 1]:
        glyphs.codes[index : index + 2] = ord(second.replace("ı", "i")), ord(letters.ACCENTS[first])
    elif second in letters.ACCENTS:
        glyphs.codes[index + 1] = ord(letters.ACCENTS[second])
