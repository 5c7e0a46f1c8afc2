"""Finds the text that belongs to formulas with more than one level, and cuts it into atoms."""

import re

import numpy as np
from numpy.typing import NDArray

from pagegate.processors.extract.arrays import (
    Flags,
    Floats,
    Indexes,
    changes,
    group_boxes,
    group_sizes,
    group_starts,
    to_boxes,
    touching,
)
from pagegate.processors.extract.big_signs import BIG_SIGN_FONT, MATH_AXIS
from pagegate.processors.extract.formulas.atoms import CAP_HEIGHT, PIECES
from pagegate.processors.extract.formulas.bars import LONGEST_BAR, is_root_bar
from pagegate.processors.extract.formulas.signs import NEGATION, with_marks_moved, with_whole_brackets
from pagegate.processors.extract.glyphs import Glyphs
from pagegate.processors.extract.letters import ACCENTS
from pagegate.schemas.geometry import Box

MATH_FONT = re.compile(r"Math|CMMI|CMB?SY|MSBM|MT(?:MI|SY|-?Extra)|[tp]x(?:mi|sy)")
LONE_SIGN = re.compile(f"[√{''.join(PIECES)}{''.join(ACCENTS)}]")
"""Each is an atom by itself."""
TALL_SIGN = re.compile(f"[√∑∏∫{''.join(PIECES)}]")
OPENS_TERM = re.compile("[=(\\[\uf03d\uf028\uf05b]")
"""MathType draws the signs of the Symbol font in a pass of their own, so one of these begins a line."""
SHIFT, STEP_BACK = 0.06, 0.3
"""Kerning and rounding move the pen up, down or back by less than these."""
BESIDE, STACKED = 0.8, 0.9
"""A line belongs with a formula if it is this near across, or this near over or under it and a limit or a sign."""
LONGEST_LIMIT, LONGEST_SIGN = 14.0, 2.5


def cut_into_atoms(glyphs: Glyphs, strokes: list[Box]) -> Glyphs:
    """Makes each atom a line of its own, with a negative number."""
    if glyphs.codes.max(initial=0) >= NEGATION:
        glyphs = with_whole_brackets(with_marks_moved(glyphs))
    is_math = glyphs.styled(lambda style: MATH_FONT.search(style.font) or BIG_SIGN_FONT.search(style.font))
    is_symbol = glyphs.styled(lambda style: "Symbol" in style.font)
    if not (strokes or is_math.any() or is_symbol.any()):
        return glyphs
    rows = np.flatnonzero(~glyphs.spaces & (glyphs.angles == 0) & glyphs.painted)
    if len(rows) < 2:
        return glyphs
    boxes, sizes = glyphs.boxes[rows], glyphs.sizes[rows]
    # Each of these compares a glyph with the one before it.
    gap, drop = (boxes[1:, 0] - boxes[:-1, 2]) / sizes[1:], np.diff(glyphs.origins[rows, 1]) / sizes[1:]
    shifted, back = np.abs(drop) > SHIFT, gap < -STEP_BACK
    follows_in_math = (np.abs(gap) < 0.5) & (is_math[rows[1:]] | is_math[rows[:-1]])
    precedes = (np.abs(boxes[:-1, 0] - boxes[1:, 2]) < 0.2 * sizes[1:]) & (sizes[:-1] < 0.9 * sizes[1:])
    precedes &= glyphs.styled(lambda style: style.italic)[rows[1:]]  # An index that was drawn before its letter.
    seeds = np.append(False, shifted & (np.abs(drop) < 0.8) & (follows_in_math | precedes))
    if is_math.any() or is_symbol.any():
        seeds |= glyphs.matching(TALL_SIGN)[rows]
        seeds |= (is_symbol & glyphs.matching(OPENS_TERM))[rows] & changes(glyphs.line[rows])
    lasts = np.flatnonzero(back & (gap > -LONGEST_BAR) & (drop > 0.5) & (drop < 3))
    heights = np.sort([bar.cy for bar in strokes])  # Most of these glyphs end a short line, with no stroke under it.
    barred = heights.searchsorted(boxes[lasts + 1, 1] + 2) > heights.searchsorted(boxes[lasts, 3] - 2)
    for last in lasts[barred].tolist():
        seeds[last : last + 2] |= _is_fraction(boxes, sizes, glyphs.baselines[rows], last, strokes)
    if not seeds.any():
        return glyphs

    bodies, baselines = boxes.copy(), glyphs.origins[rows, 1]
    bodies[:, 1] = np.minimum(boxes[:, 1], baselines - CAP_HEIGHT * sizes)
    bodies[:, 3] = np.maximum(boxes[:, 3], baselines + 0.2 * sizes)
    in_zone = _grown(seeds, bodies, sizes, glyphs.line[rows], strokes)
    is_big = glyphs.styled(lambda style: BIG_SIGN_FONT.search(style.font))[rows]
    alone = glyphs.matching(LONE_SIGN)[rows] | is_big
    begins = changes(glyphs.line[rows], sizes, _under_roots(glyphs.codes[rows], boxes, sizes, strokes)) | alone
    begins[1:] |= shifted | back | alone[:-1]
    # A space goes with the glyph before it.
    latest = np.searchsorted(rows, np.arange(len(glyphs)), "right") - 1
    own = in_zone[latest] & (glyphs.line == glyphs.line[rows[latest]]) & (glyphs.painted | glyphs.spaces)
    glyphs.line[own] = -begins.cumsum()[latest[own]]
    glyphs.baselines[rows[in_zone & ~is_big]] = glyphs.origins[rows[in_zone & ~is_big], 1]
    return glyphs


def _is_fraction(boxes: Floats, sizes: Floats, baselines: Floats, last: int, strokes: list[Box]) -> bool:
    """Whether a bar lies between this glyph and the next, with a glyph at one of its ends whose axis it is on."""
    top, bottom = to_boxes(boxes[last : last + 2])
    for bar in strokes:
        if top.y1 < bar.y1 and bar.y0 < bottom.y0 and bar.x0 - 1 < bottom.x0 and top.x1 < bar.x1 + 1:
            gaps = np.maximum(boxes[:, 0] - bar.x1, bar.x0 - boxes[:, 2])
            on_axis = np.abs(baselines - MATH_AXIS * sizes - bar.cy) < sizes / 4
            if (on_axis & (gaps > -1) & (gaps < sizes)).any():
                return True
    return False


def _grown(seeds: Flags, boxes: Floats, sizes: Floats, line: Indexes, strokes: list[Box]) -> Flags:
    """The glyphs of the lines that have a seed, and of the lines that adjoin those in turn."""
    starts = group_starts(line)
    areas, size = group_boxes(boxes, starts), np.maximum.reduceat(sizes, starts)
    taken, widths = np.logical_or.reduceat(seeds, starts), (areas[:, 2] - areas[:, 0]) / np.maximum(size, 1)
    is_short, is_sign = widths < LONGEST_LIMIT, widths < LONGEST_SIGN
    queue = np.flatnonzero(taken).tolist()
    for index in queue:
        area, own = Box(*areas[index].tolist()), float(size[index])
        near = touching(areas, area.padded(BESIDE * own, 0))
        near |= touching(areas, area.padded(0, STACKED * own)) & (is_sign | (is_short & (size < 0.9 * own)))
        for bar in (bar for bar in strokes if bar.width < LONGEST_BAR * own and bar.touches(area, BESIDE * own)):
            spanned = (areas[:, 0] > bar.x0 - own) & (areas[:, 2] < bar.x1 + own)
            near |= touching(areas, bar.padded(0, STACKED * own)) & spanned
        queue += np.flatnonzero(near & ~taken).tolist()
        taken |= near
    return np.repeat(taken, group_sizes(starts, len(line)))


def _under_roots(codes: NDArray[np.uint32], boxes: Floats, sizes: Floats, strokes: list[Box]) -> Indexes:
    """For each glyph, the number of roots' bars over it."""
    depth = np.zeros(len(codes), np.intp)
    for row in np.flatnonzero(codes == ord("√")).tolist():
        sign = Box(*boxes[row].tolist())
        for bar in (bar for bar in strokes if is_root_bar(bar, sign, sizes[row])):
            depth += touching(boxes, bar._replace(y1=sign.y1).padded(-sizes[row] / 8, 0))
    return depth
