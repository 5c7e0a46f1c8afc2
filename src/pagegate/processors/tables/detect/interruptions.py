"""Prose and headings inside a supposed table, which mean that it is two tables, or none. Lengths are in font sizes."""

import re
from itertools import groupby, pairwise
from operator import lt

from pagegate.processors import labels
from pagegate.processors.tables.grid import Structure
from pagegate.processors.tables.grid.cells import RULED
from pagegate.processors.tables.phrases import PhraseLine, to_lines
from pagegate.processors.tables.wording import is_note
from pagegate.schemas.geometry import Box

HEADING_SIZE = 1.15
SENTENCE_WORDS = 7
WHITE = 0.4
"""A sentence that is no row stands off from its neighbours by this much more than the closest lines do."""
_SUBSECTION = re.compile(r"(\d+|[A-Z])(\.\d+)+\.? ")


def uninterrupted_parts(table: Structure) -> list[Box] | None:
    """The areas above, between and below the interruptions. None if the table has none.

    Horizontal rules of one width, or chance alignment, can make one candidate of text on both sides of such lines. A
    table with vertical rules is split only where its header comes again.
    """
    lines, box = to_lines(table.phrases), table.box
    if (y := _second_header(lines, table)) is not None:
        return [box._replace(y1=y), box._replace(y0=y)]
    if table.walled > RULED or table.columns < 2:
        return None
    runs = [list(run) for _, run in groupby(lines, lambda line: _is_whole(line, table))]
    gaps = sorted(max(0.0, b.box.y0 - a.box.y1) for a, b in pairwise(lines))
    white = (gaps[len(gaps) // 4] if gaps else 0.0) + WHITE * table.em
    top, parts = box.y0, list[Box]()
    for index, run in enumerate(runs):
        above = run[0].box.y0 - runs[index - 1][-1].box.y1 if index else white
        below = runs[index + 1][0].box.y0 - run[-1].box.y1 if index + 1 < len(runs) else white
        if _is_whole(run[0], table) and (foreign := _foreign_lines(run, table, min(above, below) >= white)):
            parts.append(box._replace(y0=top, y1=foreign[0].box.y0))
            top = foreign[-1].box.y1
    return [part for part in (*parts, box._replace(y0=top)) if part.height > table.em] if parts else None


def _second_header(lines: list[PhraseLine], table: Structure) -> float | None:
    """Where the labels of the header's columns come again, if they are at least three."""
    texts = [[phrase.text for phrase in line.phrases if phrase.first] for line in lines]
    header = texts[: sum(line.box.cy < table.ys[table.header_rows] for line in lines)]
    starts = range(len(header) + 2, len(lines) - len(header) - 1) if sum(map(len, header)) > 2 else ()
    return next((lines[at].box.y0 for at in starts if texts[at : at + len(header)] == header), None)


def _is_whole(line: PhraseLine, table: Structure) -> bool:
    """Whether the line has no cells. Justified spaces look like gutters, most of all after a full stop."""
    widest = (2 * table.em if labels.ends_sentence(phrase.text) else 0.8 * table.em for phrase in line.phrases)
    spaces = (b.box.x0 - a.box.x1 for a, b in pairwise(line.phrases))
    return all(map(lt, spaces, widest)) or _is_heading(line, table)


def _foreign_lines(run: list[PhraseLine], table: Structure, stands_off: bool) -> list[PhraseLine]:
    """Of a run of lines without cells, returns those from the first heading or sentence to the last."""
    spanning = [line for line in run if _spans(line, table)]
    ended = any(labels.ends_sentence(line.text) for line in run[run.index(spanning[0]) :]) if spanning else False
    apart = stands_off or len(spanning) > 1 or is_note(run[0].text)
    prose = spanning if (ended and apart) or len(spanning) > 3 else []
    found = [index for index, line in enumerate(run) if line in prose or _is_heading(line, table)]
    if not found:
        return []
    end = found[-1] + 1
    while prose and end < len(run) and not labels.ends_sentence(run[end - 1].text):
        end += 1
    return run[found[0] : end]


def _spans(line: PhraseLine, table: Structure) -> bool:
    """Whether the line is long, starts in the first column and runs well into the second."""
    worded = line.text.count(" ") + 1 >= SENTENCE_WORDS or len(line.text) > 8 * SENTENCE_WORDS
    return worded and line.box.x0 < table.xs[1] - table.em and line.box.x1 > table.xs[1] + 3 * table.em


def _is_heading(line: PhraseLine, table: Structure) -> bool:
    """Whether the line is a section's heading: large, bold, and either numbered or too long for the first column."""
    *number, name = line.phrases
    numbered = len(number) < 2 and _SUBSECTION.match(line.text)
    whole = numbered or (not number and (line.box.x1 > table.xs[1] or name.size > 1.4 * table.em))
    stands_out = name.size > HEADING_SIZE * table.em and name.bold and name.native
    return whole and stands_out and line.box.x0 < table.xs[1]
