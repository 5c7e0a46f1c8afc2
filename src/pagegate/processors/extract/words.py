"""Characters into words. Lengths are in font sizes."""

import unicodedata
from dataclasses import dataclass, replace
from itertools import compress, pairwise
from statistics import median

import numpy as np
from numpy.typing import NDArray

from pagegate.processors.extract import letters
from pagegate.processors.extract.arrays import (
    Flags,
    Floats,
    Indexes,
    Table,
    box_around,
    changes,
    group_boxes,
    group_sizes,
    group_slices,
    group_starts,
    to_boxes,
)
from pagegate.processors.extract.big_signs import BIG_SIGN_FONT
from pagegate.processors.extract.glyphs import Glyphs
from pagegate.processors.extract.scripts import SCRIPT_SHIFT, gather_scripts, script_of_spans
from pagegate.processors.extract.word_breaks import WORD_GAP, split_words
from pagegate.schemas.geometry import Box
from pagegate.schemas.page import Word

ASCENT, DESCENT = 0.8, 0.2
LETTER_SPACING = 0.6
"""The widest tracking of a spaced-out heading. Single letters further apart are cells of a table."""
FEWEST_SPACED = 4


@dataclass
class DrawnWords(Table):
    """A row for each word, with what only extraction needs to know about it. The other fields are those of `Glyphs`."""

    words: NDArray[np.object_]
    """Of `Word`."""
    boxes: Floats
    inks: Floats
    """The box around its glyphs."""
    sizes: Floats
    line: Indexes
    angles: Indexes
    colors: Indexes
    faint: Flags
    painted: Flags
    as_paths: Flags
    in_formula: Flags

    def __len__(self) -> int:
        return len(self.words)

    def to_list(self) -> list[Word]:
        return list(self.words.tolist())


def build_words(glyphs: Glyphs) -> DrawnWords:
    line = _rejoined_lines(glyphs)
    if (gathered := gather_scripts(glyphs, line)) is not glyphs:
        glyphs, line = gathered, _rejoined_lines(gathered)
    if not (has_text := np.bincount(line, ~glyphs.spaces) > 0).all():  # A stray space may be drawn amid a word.
        glyphs = glyphs.only(has_text[line])
        line = _rejoined_lines(glyphs)
    is_atom = np.bincount(line, glyphs.line < 0) > 0
    glyphs = replace(glyphs, line=line, span=changes(glyphs.span, glyphs.struck, line).cumsum() - 1)
    scripts = script_of_spans(glyphs)
    glyphs, starts, spaced = split_words(glyphs)
    texts, main_rows = _spell(glyphs, starts, scripts[glyphs.span])
    main, inks = glyphs.only(main_rows), group_boxes(glyphs.boxes, starts)
    boxes, sizes = _line_boxes(inks, main)
    faint = main.styled(lambda style: style.faint) & ~main.as_paths
    looks = np.array([style[:5] for style in main.styles], object).reshape(-1, 5)[main.style].T
    fields = (each.tolist() for each in (sizes, main.line, *looks, main.angles, faint))
    words = list(map(Word, texts, to_boxes(boxes), *fields))
    for word in compress(words, main.struck.tolist()):
        word.struck = True
    colors = np.array([style.color for style in main.styles], np.intp)[main.style]
    objects = np.fromiter(words, object)
    flags = faint, main.painted, main.as_paths, is_atom[main.line]
    drawn = DrawnWords(objects, boxes, inks, sizes, main.line, main.angles, colors, *flags)
    lengths = np.fromiter(map(len, texts), np.intp)
    kept = lengths > 0
    for number in np.flatnonzero(np.bincount(drawn.line, lengths == 1) >= FEWEST_SPACED).tolist():
        kept[_close_letter_spacing(drawn, np.flatnonzero(kept & (drawn.line == number)), spaced)] = False
    return drawn if kept.all() else drawn.only(kept)


def _rejoined_lines(glyphs: Glyphs) -> Indexes:
    """Each glyph's line, once MuPDF's lines are rejoined where it broke one at a raised or lowered character."""
    begins = changes(glyphs.line)
    after = np.flatnonzero(begins)[1:]
    before = after - 1
    size = np.maximum(glyphs.sizes[before], glyphs.sizes[after])
    near = np.abs(glyphs.boxes[after, 0] - glyphs.boxes[before, 2]) < 0.5 * size
    level = np.abs(glyphs.baselines[after] - glyphs.baselines[before]) < SCRIPT_SHIFT[1] * size
    flowing = (glyphs.angles == 0) & (glyphs.line >= 0)  # A formula's atoms have negative numbers, and stay apart.
    begins[after] = ~(near & level & flowing[before] & flowing[after])
    return np.asarray(begins.cumsum() - 1)


def _spell(glyphs: Glyphs, starts: Indexes, scripts: Indexes) -> tuple[list[str], Indexes]:
    """Each word's text, and the glyph that gives it its style: the first of its longest piece on the baseline.

    A piece is the part of a word that lies in one span.
    """
    text, total = glyphs.text, len(glyphs)
    texts = [text[start:end] for start, end in pairwise([*starts.tolist(), total])]
    word = np.repeat(np.arange(len(starts)), group_sizes(starts, total))
    pieces = group_starts(word, glyphs.span)
    weights = np.where(scripts[pieces] == 0, group_sizes(pieces, total), 0)
    first_pieces = pieces.searchsorted(starts)
    main = pieces[np.lexsort((-weights, word[pieces]))[first_pieces]]

    # Most words are spelt as they are drawn.
    unusual = (scripts != 0) | glyphs.styled(lambda style: letters.dingbats(style.font))
    if not text.isascii():
        is_composed = unicodedata.is_normalized("NFC", text)
        unusual |= glyphs.matching(letters.RESPELT) if is_composed else glyphs.codes > 127
    bounds, firsts = [*pieces.tolist(), total], [*first_pieces.tolist(), len(pieces)]
    for index in set(word[unusual].tolist()):
        spelt = ""
        for start, end in pairwise(bounds[firsts[index] : firsts[index + 1] + 1]):
            piece, script = text[start:end], scripts[start]
            piece = letters.plain(piece, glyphs.font_at(start)) if "\ue000" <= max(piece) <= "\uf8ff" else piece
            spelt += letters.raised(piece) if script > 0 else letters.lowered(piece) if script else piece
        texts[index] = letters.plain(spelt, glyphs.font_at(main[index]))
    return texts, main


def _line_boxes(inks: Floats, main: Glyphs) -> tuple[Floats, Floats]:
    """Each word's box, which is one font size tall on a level line, and that size. Both are rounded to a hundredth."""
    size, base, turned = main.sizes, main.baselines, main.angles != 0
    x0, y0, x1, y1 = inks.T
    # A Type 3 font may state any size and scale its glyphs to make up for it. A mathematics font is just tall.
    is_math = main.styled(lambda style: "Math" in style.font or BIG_SIGN_FONT.search(style.font))
    size = np.where((y1 - y0 > 3 * size) & ~is_math & ~turned, y1 - y0, size)
    base = np.where((y0 - size <= base) & (base <= y1 + size), base, y1)  # A long span may climb, as on a skewed page.
    boxes = np.where(turned[:, None], inks, np.column_stack((x0, base - ASCENT * size, x1, base + DESCENT * size)))
    return np.rint(100 * boxes) / 100 + 0.0, np.rint(100 * size) / 100


def _close_letter_spacing(drawn: DrawnWords, rows: Indexes, spaced: Flags) -> list[int]:
    """S P A C E D  O U T becomes SPACED OUT. Returns those of the line's rows that were joined to an earlier one."""
    words: list[Word] = drawn.words[rows].tolist()
    if words[0].angle or sum([word.text.isalpha() for word in words]) < 0.7 * len(words):
        return []
    singles = sum(len(word.text) == 1 and word.text < "\u1100" for word in words)
    gaps = [after.box.x0 - before.box.x1 for before, after in pairwise(words)]
    size, tracking = words[0].size, median(gaps)
    if singles < max(FEWEST_SPACED, 0.6 * len(words)) or tracking > LETTER_SPACING * size:
        return []
    whole = np.array([len(word.text) > 3 or word.text in "–—=" for word in words])
    typed = spaced[rows[1:]]
    apart = whole[1:] | whole[:-1] | (np.array(gaps) > tracking + WORD_GAP * size) | (typed & ~typed.all())
    for group in group_slices(np.flatnonzero(np.append(True, apart)), len(words)):
        own, first = words[group], rows[group.start]
        own[0].text, own[0].box = "".join(word.text for word in own), Box.around(word.box for word in own)
        drawn.boxes[first], drawn.inks[first] = own[0].box, box_around(drawn.inks[rows[group]])
    return list(rows[1:][~apart].tolist())
