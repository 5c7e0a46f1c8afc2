"""Superscripts and subscripts. Lengths are in font sizes."""

import numpy as np

from pagegate.processors.extract.arrays import Flags, Floats, Indexes, changes, group_sizes, group_slices, group_starts
from pagegate.processors.extract.glyphs import Glyphs

SCRIPT_SHIFT = (0.1, 0.7)
"""How far a script's baseline lies from that of its neighbour."""
SCRIPT_SIZE = (0.4, 0.9)
LONGEST_SCRIPT = 16
"""Characters."""
ATTACHED = 0.2
"""A script starts this close to the glyph that it belongs to."""
MOST_LINES = 2000
"""A page with more is a map or a chart, whose labels are not compared with each other."""


def script_of_spans(glyphs: Glyphs) -> Indexes:
    """For each span, 1 for a superscript, -1 for a subscript, else 0, by the nearest full-size text on its line."""
    starts = group_starts(glyphs.span)
    line, baseline, size = glyphs.line[starts], glyphs.baselines[starts], glyphs.sizes[starts]
    scripts = np.zeros(len(starts), np.intp)
    if not (changes(baseline) & ~changes(line)).any():
        return scripts
    lengths, has_text = group_sizes(starts, len(glyphs)), np.logical_or.reduceat(~glyphs.spaces, starts)
    own = np.flatnonzero((lengths <= LONGEST_SCRIPT) & (glyphs.angles[starts] == 0))
    # A column for each short span, and a row for each of its neighbours in order of preference.
    other = np.clip(own + np.array([[-1], [-2], [-3], [1], [2]]), 0, len(starts) - 1)
    rise = (baseline[other] - baseline[own]) / size[other]
    same_size_marker = (glyphs.superscript[starts] & (lengths <= 2))[own] & (rise > 0.25)
    fits = (_is_smaller(size[own], size[other]) | same_size_marker) & has_text[other] & (line[other] == line[own])
    rise = np.where(fits.any(axis=0), rise[fits.argmax(axis=0), np.arange(len(own))], 0)
    scripts[own] = np.sign(rise) * _is_shifted(np.abs(rise))
    return scripts


def gather_scripts(glyphs: Glyphs, line: Indexes) -> Glyphs:
    """Some printer drivers draw a line's scripts after all the rest of it. Each moves to the glyph that it follows.

    `line` numbers each glyph's line, from 0.
    """
    starts = group_starts(line)
    if not 1 < len(starts) <= MOST_LINES:
        return glyphs
    size, baseline = np.maximum.reduceat(glyphs.sizes, starts), glyphs.baselines[starts]
    flowing = (glyphs.angles[starts] == 0) & (glyphs.line[starts] >= 0)
    # A row for each line as a script, and a column for each as its host.
    shift = np.abs(baseline[:, None] - baseline) / np.where(flowing, size, np.inf)
    fits = _is_shifted(shift) & _is_smaller(size[:, None], size) & flowing[:, None]
    if not fits.any():
        return glyphs
    inked, anchors = ~glyphs.spaces, np.arange(len(glyphs))
    for stray in np.flatnonzero(fits.any(axis=1)).tolist():
        hosts = fits[stray] & (shift[stray] < shift[stray, fits[stray]].min() + SCRIPT_SHIFT[0])
        for rows, anchor in _attached(glyphs, np.flatnonzero(line == stray), np.flatnonzero(hosts[line] & inked)):
            anchors[rows] = anchor
    moved = anchors != np.arange(len(glyphs))
    if not moved.any():
        return glyphs
    order = np.lexsort((moved, anchors))
    gathered = glyphs.only(order)
    gathered.line = glyphs.line[anchors[order]]
    return gathered


def _attached(glyphs: Glyphs, rows: Indexes, hosts: Indexes) -> list[tuple[Indexes, int]]:
    """The stretches of `rows` that fill the gap after one of the host glyphs, each with that glyph.

    There are none unless they make up most of the rows. Other text may lie across a line, and fit here and there.
    """
    x0, _, x1, _ = glyphs.boxes.T
    hosts, rows = hosts[x0[hosts].argsort(kind="stable")], rows[~glyphs.spaces[rows]]
    gaps = (x0[hosts] + x1[hosts]).searchsorted(x0[rows] + x1[rows])
    ends = np.append(x0[hosts], np.inf)
    found = []
    for group in group_slices(group_starts(gaps), len(rows)):
        own, gap = rows[group], gaps[group.start]
        if gap and len(own) <= LONGEST_SCRIPT:
            anchor, left, right = int(hosts[gap - 1]), x0[own[0]], x1[own[-1]]
            has_room = ends[gap] - x1[anchor] > 0.6 * (right - left)
            if has_room and abs(left - x1[anchor]) < ATTACHED * glyphs.sizes[anchor]:
                found.append((np.arange(own[0], own[-1] + 1), anchor))
    return found if sum(len(own) for own, _ in found) > len(rows) / 2 else []


def _is_smaller(size: Floats, host: Floats) -> Flags:
    return (SCRIPT_SIZE[0] * host < size) & (size < SCRIPT_SIZE[1] * host)


def _is_shifted(distance: Floats) -> Flags:
    return (SCRIPT_SHIFT[0] < distance) & (distance < SCRIPT_SHIFT[1])
