"""Chinese and Japanese set in columns, and the small readings (ruby, furigana) beside their characters.

A page of columns is read in a frame turned a quarter to the left, where they are lines that run from the top down.
"""

import re
from typing import NamedTuple

import numpy as np

from pagegate.processors.boxes import SpatialIndex
from pagegate.processors.extract.arrays import (
    changes,
    group_boxes,
    group_slices,
    group_starts,
    to_boxes,
    turn_boxes,
    turn_points,
)
from pagegate.processors.extract.glyphs import Glyphs
from pagegate.schemas.geometry import Box, Transform
from pagegate.schemas.page import Word

CJK = re.compile("[\u3000-\u30ff\u3400-\u9fff\ufe10-\ufe4f\uff00-\uffef]")
READING = re.compile("[\u3041-\u30ff\u3105-\u312fˊˇˋ˙]+")
"""Kana and bopomofo."""
IDEOGRAPH = re.compile("[\u3400-\u9fff々]")
SHORTEST_COLUMN = 3
COLUMN_PITCH = 2.3
"""In font sizes. Columns closer than this are one paragraph."""
ALIGNED = 8
"""Degrees by which a line in a column may be off level, or off upright."""


class _Line(NamedTuple):
    rows: slice
    text: str
    box: Box
    size: float
    baseline: float
    angle: int
    vertical: bool
    is_one_cell: bool
    """One upright glyph, or a number of two digits set across the column."""


def gather_columns(glyphs: Glyphs) -> None:
    """Many producers set each glyph of a column by itself, so that MuPDF sees a line for each. They become one."""
    if not CJK.search(text := glyphs.text):
        return
    stacks: list[list[_Line]] = []
    for line in _lines(glyphs):
        if stacks and stacks[-1][0].is_one_cell and _is_next_in_column(stacks[-1][-1], line):
            stacks[-1].append(line)
        else:
            stacks.append([line])
    for stack in (stack for stack in stacks if stack[0].is_one_cell):
        rows = slice(start := stack[0].rows.start, stack[-1].rows.stop)
        spans = group_starts(glyphs.span[rows]).tolist()
        ideographic = sum(bool(CJK.match(text, start + first)) for first in spans)
        follows = start and glyphs.vertical[start - 1]  # the short end of a paragraph
        if ideographic >= max(1 if follows else SHORTEST_COLUMN, len(spans) / 3):
            glyphs.line[rows], glyphs.angles[rows], glyphs.vertical[rows] = glyphs.line[start], 90, True


def lay_columns_level(glyphs: Glyphs, to_frame: Transform) -> None:
    """Moves the glyphs to the turned frame. Columns become level lines, and level lines run upwards."""
    lines, begins = _lines(glyphs), changes(glyphs.span)
    glyphs.boxes, glyphs.origins = turn_boxes(glyphs.boxes, to_frame), turn_points(glyphs.origins, to_frame)
    glyphs.baselines = glyphs.origins[begins, 1][begins.cumsum() - 1]
    glyphs.angles, glyphs.vertical = (glyphs.angles - 90) % 360, np.zeros(len(glyphs), bool)
    for line in lines:
        if line.vertical or (line.is_one_cell and CJK.match(line.text)):
            _set_level(glyphs, line.rows, to_frame.box(line.box))


def join_columns(glyphs: Glyphs) -> None:
    """On a page of level text, neighbouring columns become one line, which keeps them in order from the right."""
    before: Box | None = None
    for line in _lines(glyphs) if glyphs.vertical.any() else ():
        box = line.box
        if before and line.vertical and 0 < before.x0 - box.x0 < COLUMN_PITCH * line.size and before.y_overlap(box) > 0:
            glyphs.line[line.rows], before = glyphs.line[line.rows.start - 1], Box.around((before, box))
        else:
            before = box if line.vertical else None


def without_ruby(words: list[Word]) -> list[Word]:
    """A reading only repeats the sound of the characters under it."""
    readings = [word for word in words if word.text >= "\u3041" and READING.fullmatch(word.text)]
    if not readings:
        return words
    bases = SpatialIndex(word for word in words if IDEOGRAPH.search(word.text))
    ruby = {id(word) for word in readings if any(_annotates(word, base) for base in bases.within(*word.box.padded(3)))}
    return [word for word in words if id(word) not in ruby]


def _annotates(ruby: Word, base: Word) -> bool:
    if ruby.size > 0.65 * base.size:
        return False
    if base.angle:
        return 0 < ruby.box.cx - base.box.cx < 1.1 * base.size and ruby.box.y_overlap(base.box) > 0
    return 0.5 * base.size < base.box.cy - ruby.box.cy < 1.1 * base.size and ruby.box.x_overlap(base.box) > 0


def _lines(glyphs: Glyphs) -> list[_Line]:
    text, starts = glyphs.text, group_starts(glyphs.line)
    columns = (each[starts].tolist() for each in (glyphs.sizes, glyphs.baselines, glyphs.angles, glyphs.vertical))
    boxes, lines = to_boxes(group_boxes(glyphs.boxes, starts)), []
    for rows, box, size, baseline, angle, vertical in zip(
        group_slices(starts, len(text)), boxes, *columns, strict=True
    ):
        own = text[rows]
        is_pair = len(own) == 2 and own[0].isdigit() and glyphs.span[rows.start] == glyphs.span[rows.start + 1]
        is_one_cell = (len(own) == 1 or is_pair) and min(angle, 360 - angle) <= ALIGNED
        lines.append(_Line(rows, own, box, size, baseline, angle, vertical, is_one_cell))
    return lines


def _is_next_in_column(above: _Line, line: _Line) -> bool:
    if not line.is_one_cell and abs(line.angle - 90) > ALIGNED:  # Latin words lie on their side in a column.
        return False
    a, b, size = above.box, line.box, above.size
    if above.is_one_cell and line.is_one_cell:  # Lines of one glyph, as in a table, have leading between them.
        step = line.baseline - above.baseline
        solid = step < 1.18 * size or not (IDEOGRAPH.match(above.text) and IDEOGRAPH.match(line.text))
        return abs(a.cx - b.cx) < 0.7 * size and 0.2 * size < step < 1.8 * size and solid
    return abs(a.cx - b.cx) < 0.5 * size and -0.3 * size < b.y0 - a.y1 < 1.1 * size


def _set_level(glyphs: Glyphs, rows: slice, column: Box) -> None:
    """Each glyph's box reaches back to the one before, since only its ink is known and not its advance."""
    size, edge = glyphs.sizes[rows].max(), column.x0
    for box in glyphs.boxes[rows]:
        box[0] = edge if box[0] - edge < 1.4 * size else box[0]
        box[2] = edge = max(box[2], box[0] + 0.01)
    glyphs.origins[rows, 0] = glyphs.boxes[rows, 0]
    glyphs.origins[rows, 1] = glyphs.baselines[rows] = column.cy + 0.3 * size
    glyphs.angles[rows], glyphs.superscript[rows] = 0, False
