"""Characters into words. Lengths are in font sizes."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import groupby, pairwise
from statistics import median
from typing import Any

import numpy as np
import pymupdf
from numpy.typing import NDArray
from pymupdf import mupdf

from pagegate.processors.extract import letters
from pagegate.processors.extract.glyphs import WORD_GAP, Glyphs, Indexes, read_glyphs, split_words
from pagegate.processors.extract.spans import RawLine, RawSpan, angle_of
from pagegate.schemas.geometry import Box
from pagegate.schemas.page import Word

ASCENT, DESCENT = 0.8, 0.2
SCRIPT_SHIFT = (0.1, 0.7)
"""How far a super- or subscript's baseline lies from that of its neighbour."""
LETTER_SPACING = 0.6
"""The widest tracking of a spaced-out heading. Single letters further apart are cells of a table."""
FEWEST_SPACED = 4

BOLD_NAME = re.compile(r"bold|black|heavy|demi|[-,]bd|-medi\b|cmbx|cmb\d|sfbx|\.B$", re.IGNORECASE)
ITALIC_NAME = re.compile(r"ital|oblique|-\w*It$|cmti|\.I$", re.IGNORECASE)
MONO_NAME = re.compile(
    r"mono(?!type)|courier|cursor|consol|menlo|monaco|typewriter|nimbusmon|code|^(?:cm|sf|ec|la|tx|t1x)(?:sl|b|i)?tt",
    re.IGNORECASE,
)
FILLED_AND_STROKED = mupdf.FZ_STEXT_FILLED | mupdf.FZ_STEXT_STROKED
_as_box = partial(tuple.__new__, Box)
"""Three times as quick as `Box(*values)`."""


@dataclass(slots=True)
class Drawn:
    """A word, with what only extraction needs to know about it."""

    word: Word
    ink: Box
    painted: bool
    spaced: bool
    """A real space character comes before it."""
    as_paths: bool = False
    """Its glyphs are part of the page's ground, and are known to show."""


def build_words(lines: list[RawLine]) -> list[Drawn]:
    runs = list(_runs(lines))
    spans = [span for _, own in runs for span in own]
    if not spans or not (glyphs := read_glyphs(spans)).codes.size:
        return []
    run = np.repeat(np.arange(len(runs)), [len(own) for _, own in runs])
    angles = np.array([angle for angle, _ in runs])[run]
    faces = (_style(span["font"], span["flags"], span["char_flags"]) for span in spans)
    upright_mono = np.array([mono and not italic for _, italic, mono in faces])
    glyphs, starts, spaced = split_words(glyphs, spans, run, angles != 0, upright_mono)
    texts, main = _spell(glyphs, starts, spans, [script for angle, own in runs for script in _scripts(own, angle)])
    inks = np.hstack(
        (np.minimum.reduceat(glyphs.boxes[:, :2], starts), np.maximum.reduceat(glyphs.boxes[:, 2:], starts))
    )
    boxes, sizes = _line_boxes(inks, spans, main, angles[main] != 0)

    lines_of, turns = run.tolist(), angles.tolist()
    styles = {index: _span_style(spans[index], lines_of[index], turns[index]) for index in set(main.tolist())}
    words = []
    for text, index, box, size, ink, is_spaced in zip(
        texts, main.tolist(), boxes.tolist(), sizes.tolist(), inks.tolist(), spaced.tolist(), strict=True
    ):
        if text:
            style, painted, struck, as_paths = styles[index]
            word = Word(text, _as_box(box), size, *style)
            word.struck = struck
            words.append(Drawn(word, _as_box(ink), painted, is_spaced, as_paths))
    singles = Counter([drawn.word.line for drawn in words if len(drawn.word.text) == 1])
    if max(singles.values(), default=0) < FEWEST_SPACED:
        return words
    by_line = ((line, list(own)) for line, own in groupby(words, lambda drawn: drawn.word.line))
    return [each for line, own in by_line for each in (_close_letter_spacing(own) if singles[line] else own)]


def _runs(lines: list[RawLine]) -> Iterator[tuple[int, list[RawSpan]]]:
    """MuPDF's lines, rejoined where it broke one at a raised or lowered character."""
    angle, spans = 0, list[RawSpan]()
    for line in lines:
        own, line_angle = [span for span in line["spans"] if span["chars"]], angle_of(line)
        if not own:
            continue
        if spans and not angle and not line_angle and _adjoins(spans[-1], own[0]):
            spans += own
            continue
        if spans:
            yield angle, spans
        angle, spans = line_angle, own
    if spans:
        yield angle, spans


def _adjoins(before: RawSpan, after: RawSpan) -> bool:
    size = max(before["size"], after["size"])
    gap = after["chars"][0]["bbox"][0] - before["chars"][-1]["bbox"][2]
    return bool(abs(gap) < 0.5 * size and abs(after["origin"][1] - before["origin"][1]) < SCRIPT_SHIFT[1] * size)


def _scripts(spans: list[RawSpan], angle: int) -> list[int]:
    if angle or len({span["origin"][1] for span in spans}) == 1:
        return [0] * len(spans)
    return [_script(spans, index) for index in range(len(spans))]


def _script(spans: list[RawSpan], index: int) -> int:
    """1 for a superscript, -1 for a subscript, else 0, judged against the nearest full-size text on the line."""
    span = spans[index]
    if len(span["chars"]) > 16:
        return 0
    for other in (*reversed(spans[max(0, index - 3) : index]), *spans[index + 1 : index + 3]):
        rise = (other["origin"][1] - span["origin"][1]) / (other["size"] or 1)
        smaller = 0.4 * other["size"] < span["size"] < 0.9 * other["size"]
        same_size_marker = span["flags"] & pymupdf.TEXT_FONT_SUPERSCRIPT and len(span["chars"]) <= 2 and rise > 0.25
        if (smaller or same_size_marker) and any(not char["c"].isspace() for char in other["chars"]):
            return (1 if rise > 0 else -1) if SCRIPT_SHIFT[0] < abs(rise) < SCRIPT_SHIFT[1] else 0
    return 0


def _spell(glyphs: Glyphs, starts: Indexes, spans: list[RawSpan], scripts: list[int]) -> tuple[list[str], Indexes]:
    """Each word's text, and the span that gives it its style: that of its longest piece on the baseline."""
    text, bounds = glyphs.text, [*starts.tolist(), len(glyphs.codes)]
    texts = [text[start:end] for start, end in pairwise(bounds)]
    main = glyphs.span[starts]
    # Most words are plain ASCII in one span, and are spelt already.
    unusual = (glyphs.codes > 127) | np.array(scripts, bool)[glyphs.span]
    mixed = (np.maximum.reduceat(glyphs.span, starts) != main) | np.logical_or.reduceat(unusual, starts)
    owners = glyphs.span.tolist()
    for index in np.flatnonzero(mixed | (np.diff(bounds) == 1)).tolist():
        word, longest, start = "", -1, bounds[index]
        for owner, own in groupby(owners[start : bounds[index + 1]]):
            piece, script = text[start : (start := start + len(list(own)))], scripts[owner]
            piece = letters.plain(piece, spans[owner]["font"]) if "\ue000" <= max(piece) <= "\uf8ff" else piece
            word += letters.raised(piece) if script > 0 else letters.lowered(piece) if script else piece
            if (weight := 0 if script else len(piece)) > longest:
                longest, main[index] = weight, owner
        texts[index] = letters.plain(word, spans[main[index]]["font"])
    return texts, main


def _line_boxes(
    inks: NDArray[np.float64], spans: list[RawSpan], main: Indexes, turned: NDArray[np.bool_]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Each word's box, which is one font size tall on a level line, and that size. Both are rounded to a hundredth."""
    size, base, is_math = np.array([(span["size"], span["origin"][1], "Math" in span["font"]) for span in spans])[
        main
    ].T
    x0, y0, x1, y1 = inks.T
    # A Type 3 font may state any size and scale its glyphs to make up for it. A mathematics font is just tall.
    size = np.where((y1 - y0 > 3 * size) & (is_math == 0) & ~turned, y1 - y0, size)
    base = np.where((y0 - size <= base) & (base <= y1 + size), base, y1)  # A long span may climb, as on a skewed page.
    boxes = np.where(turned[:, None], inks, np.column_stack((x0, base - ASCENT * size, x1, base + DESCENT * size)))
    return np.rint(100 * boxes) / 100 + 0.0, np.rint(100 * size) / 100


def _span_style(span: RawSpan, line: int, angle: int) -> tuple[tuple[Any, ...], bool, bool, bool]:
    """The fields of `Word` from `line` to `faint`, and whether the span is painted, struck, and drawn as paths."""
    face = _style(span["font"], span["flags"], span["char_flags"])
    style = line, span["font"], *face, span["color"] & 0xFFFFFF, angle, span["alpha"] < 200
    return style, span["alpha"] > 0, span.get("struck", False), "as_paths" in span


@lru_cache(maxsize=1024)
def _style(font: str, flags: int, char_flags: int) -> tuple[bool, bool, bool]:
    stroked = char_flags & FILLED_AND_STROKED == FILLED_AND_STROKED
    return (
        bool(flags & pymupdf.TEXT_FONT_BOLD or char_flags & mupdf.FZ_STEXT_BOLD or stroked or BOLD_NAME.search(font)),
        bool(flags & pymupdf.TEXT_FONT_ITALIC or ITALIC_NAME.search(font)),
        # Many producers set the fixed-pitch flag on every font, so only the name is believed.
        bool(MONO_NAME.search(font) and "unicode" not in font.lower()),
    )


def _close_letter_spacing(words: list[Drawn]) -> list[Drawn]:
    """S P A C E D  O U T becomes SPACED OUT."""
    singles = sum(len(drawn.word.text) == 1 and drawn.word.text < "\u1100" for drawn in words)
    if singles < FEWEST_SPACED or singles < 0.6 * len(words) or words[0].word.angle:
        return words
    size = words[0].word.size
    gaps = [after.word.box.x0 - before.word.box.x1 for before, after in pairwise(words)]
    tracking = median(gaps)
    if tracking > LETTER_SPACING * size or sum(drawn.word.text.isalpha() for drawn in words) < 0.7 * len(words):
        return words
    typed_spaces = all(drawn.spaced for drawn in words[1:])
    closed = words[:1]
    whole = [len(drawn.word.text) > 3 or drawn.word.text in "–—=" for drawn in words]
    for drawn, gap, pair in zip(words[1:], gaps, pairwise(whole), strict=True):
        if any(pair) or gap > tracking + WORD_GAP * size or (drawn.spaced and not typed_spaces):
            closed.append(drawn)
        else:
            last = closed[-1]
            last.word.text += drawn.word.text
            last.word.box, last.ink = Box.around((last.word.box, drawn.word.box)), Box.around((last.ink, drawn.ink))
    return closed
