"""Signs that are drawn in pieces: tall brackets, and letters with an accent."""

import re
import unicodedata
from itertools import combinations

import numpy as np

from pagegate.processors.extract.arrays import group_boxes
from pagegate.processors.extract.formulas.atoms import PIECES, Atom
from pagegate.processors.extract.glyphs import Glyphs
from pagegate.processors.extract.letters import ACCENTS, TEX_ITALIC, plain

PIECE = re.compile(f"[{''.join(PIECES)}⎪\uf0e6-\uf0ef\uf0f3-\uf0fe]")
"""Word reports the Symbol font's pieces at U+F000 plus their code."""
TOPS, STRAIGHT = "⎛⎞⎡⎤⎧⎫⌠", "⎪|"
VECTOR, NEGATION = 0x20D7, 0x338
TEX_MARK_FONT = re.compile("CMMI|CMB?SY|Math(?:Italic|Symbols)|[tp]xsy")


def with_whole_brackets(glyphs: Glyphs) -> Glyphs:
    """Of each column of pieces only the top one stays, with the box of them all."""
    rows = np.flatnonzero(glyphs.matching(PIECE))
    texts = {row: plain(chr(glyphs.codes[row]), glyphs.font_at(row)) for row in rows.tolist()}
    rows = rows[[text in PIECES or text in STRAIGHT for text in texts.values()]] if texts else rows
    if not len(rows):
        return glyphs
    rows = rows[np.lexsort((glyphs.origins[rows, 1], glyphs.origins[rows, 0].round()))]
    boxes, is_top = glyphs.boxes[rows], np.array([texts[row] in TOPS for row in rows.tolist()])
    apart = (np.abs(np.diff(boxes[:, 0])) > 1) | (boxes[1:, 1] > boxes[:-1, 3] + glyphs.sizes[rows[1:]] / 4)
    begins = np.append(True, apart) | is_top
    starts = np.flatnonzero(begins)
    whole = starts[is_top[starts]]
    glyphs.boxes[rows[whole]] = group_boxes(boxes, starts)[is_top[starts]]
    glyphs.codes[rows[whole]] = [ord(texts[row]) for row in rows[whole].tolist()]
    kept = np.ones(len(glyphs), bool)
    kept[rows[~begins & is_top[starts][begins.cumsum() - 1]]] = False
    return glyphs.only(kept)


def with_marks_moved(glyphs: Glyphs) -> Glyphs:
    """TeX draws a vector's arrow, and the stroke of "≠", before the sign. MuPDF puts them on the glyph before that."""
    if not (is_mark := (glyphs.codes == VECTOR) | (glyphs.codes == NEGATION)).any():
        return glyphs
    inked = np.flatnonzero(~glyphs.spaces)
    texts: dict[int, str] = {}
    for at in np.flatnonzero(is_mark[inked[:-1]]).tolist():
        mark, sign = inked[at : at + 2].tolist()
        fits = glyphs.codes[mark] == NEGATION or TEX_ITALIC.search(glyphs.font_at(sign))
        if fits and TEX_MARK_FONT.search(glyphs.font_at(mark)):
            texts |= {mark: "", sign: unicodedata.normalize("NFC", chr(glyphs.codes[sign]) + chr(glyphs.codes[mark]))}
    return glyphs.respelt(texts) if texts else glyphs


def without_twins(atoms: list[Atom]) -> list[Atom]:
    """A bracket is made a little taller by drawing it twice."""
    signs = [atom for atom in atoms if atom.centred]
    twins = {b for a, b in combinations(signs, 2) if a.text == b.text and a.box.iou(b.box) > 0.5}
    return [atom for atom in atoms if atom not in twins]


def with_accents(atoms: list[Atom]) -> list[Atom]:
    """Puts each accent on the letter under it. That is an atom's first or last, since the pen went back for one."""
    placed = set()
    for accent in (atom for atom in atoms if atom.text in ACCENTS):
        x, y = accent.box.cx, accent.box.y1
        under = (each for each in atoms if each.box.x0 < x < each.box.x1 and each.text not in ACCENTS)
        near = (each for each in under if 0.3 * each.size < each.baseline - y < 1.1 * each.size)
        if base := next(near, None):
            cut = 1 if accent.word.line < base.word.line else len(base.text)
            spelt = base.text[:cut].replace("ı", "i") + ACCENTS[accent.text] + base.text[cut:]
            base.text = unicodedata.normalize("NFC", spelt)
            placed.add(accent)
    return [atom for atom in atoms if atom not in placed]
