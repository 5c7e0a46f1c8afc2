"""Tells running text from a table's column of descriptions. Lengths are in font sizes."""

import math
from bisect import bisect_left
from itertools import pairwise

from pagegate.processors.tables.grid.cells import DraftCell
from pagegate.processors.tables.grid.columns import find_edges, place
from pagegate.processors.tables.phrases import Phrase, PhraseLine, font_size, phrases_of, white_between
from pagegate.schemas.geometry import Box

PROSE_WIDTH = 8.0
"""Running text is set at least this wide."""
WIDEST_PITCH = 2.1
MOSTLY_WRAPPED = 0.55
"""In prose, more than this share of the lines run on into the next."""
PADDING = 0.3
"""Rows are at least this much further apart than the lines of a cell."""
ROW_WHITE = 0.8
"""More white than this between two lines is more than leading."""


def page_columns(run: list[PhraseLine]) -> list[list[Phrase]]:
    """The run's text on each side of a page's gutters, if it has prose, two tables or side notes. Else nothing."""
    if sum(map(_is_wide, phrases_of(run))) < 2 and max(len(line.phrases) for line in run) < 4:
        return []
    em = font_size(run)
    edges = find_edges(run, [], Box.around(line.box for line in run), em)
    columns: list[list[Phrase]] = [[] for _ in range(len(edges) + 1)]
    for phrase in phrases_of(place(run, edges)):
        columns[phrase.first].append(phrase)
    for index in range(2, len(columns)):
        notes = 0 < len(columns[index]) < len(run) / 3 and columns[index][0].text.startswith(("(1) ", "1) ", "¹", "* "))
        if notes or (index + 1 < len(columns) and _is_another_table(columns[:index], columns[index], em)):
            return [[phrase for column in side for phrase in column] for side in (columns[:index], columns[index:])]
    for index, column in enumerate(columns if edges and not _comes_in_rows(run, em) else ()):
        beside = columns[0 if index else 1]
        if (wrapped := wrapped_lines(column)) and _runs_past(wrapped, beside, em):
            sides = (columns[:index], [column], columns[index + 1 :])
            return [[phrase for other in side for phrase in other] for side in sides if side]
    return []


def _is_another_table(left: list[list[Phrase]], labels: list[Phrase], em: float) -> bool:
    """Whether a column of figures is followed by labels that keep to lines of their own."""
    figures = [phrase.box.cy for phrase in left[-1] if phrase.figure]
    if len(figures) < max(5, len(left[-1]) / 2) or sum(not phrase.figure for phrase in labels) < len(figures) / 2:
        return False
    levels = {round(phrase.box.cy * 5 / em) for phrase in labels}
    return sum(round(y * 5 / em) in levels for y in figures) < len(figures) / 3


def flowing_share(column: list[DraftCell]) -> float:
    """The share of a column's supposed cells into which a sentence runs on from the one above."""
    width = max((phrase.box.width for cell in column for phrase in cell.phrases if _is_wide(phrase)), default=math.inf)
    return sum(_wraps(upper.phrases[-1], lower.phrases[0], width) for upper, lower in pairwise(column)) / len(column)


def _is_wide(phrase: Phrase) -> bool:
    return len(phrase.words) > 2 and phrase.box.width > PROSE_WIDTH * phrase.size and not phrase.words[0].mono


def _wraps(upper: Phrase, lower: Phrase, width: float) -> bool:
    """Whether the upper line ended only because it was full."""
    full = upper.box.width + lower.words[0].box.width > 0.9 * width and len(upper.words) > 2
    close = lower.box.cy - upper.box.cy < WIDEST_PITCH * upper.size
    return full and close and upper.text[-1] not in ".!?" and lower.text[0].isalpha() and not lower.text[0].isupper()


def _comes_in_rows(run: list[PhraseLine], em: float) -> bool:
    """Whether white space crosses all columns every few lines, with new sentences under it, as in a table."""
    gaps = white_between(run)
    leading = min((gap for gap in gaps if gap > 0), default=0.0)
    white = min(ROW_WHITE * em, leading + PADDING * em)
    under_white = [line for line, gap in zip(run[1:], gaps, strict=True) if gap > white]
    fresh = sum(not any(phrase.text[0].islower() for phrase in line.phrases) for line in under_white)
    return fresh >= max(2, len(run) / 10, 0.8 * len(under_white))


def wrapped_lines(column: list[Phrase]) -> list[float]:
    """The y of each line that continues a sentence. Empty unless the column has many long lines that wrap."""
    widths = sorted(phrase.box.width for phrase in column if _is_wide(phrase))
    if len(widths) < max(2, len(column) / 3):
        return []
    wrapped = [lower.box.cy for upper, lower in pairwise(column) if _wraps(upper, lower, widths[len(widths) * 3 // 4])]
    return wrapped if len(wrapped) >= max(2, len(column) / 4) else []


def _runs_past(wrapped: list[float], beside: list[Phrase], em: float) -> bool:
    """Whether sentences run on regardless of what stands beside them. In a table, a new row starts a new sentence."""

    def mid_sentence(phrase: Phrase) -> bool:
        at = bisect_left(wrapped, phrase.box.cy - 0.7 * em)
        return at < len(wrapped) and wrapped[at] < phrase.box.cy + 0.7 * em

    starts = [phrase for phrase in beside if not phrase.text[0].islower()]
    is_prose = len(wrapped_lines(beside)) > MOSTLY_WRAPPED * len(beside)
    return is_prose or sum(map(mid_sentence, starts)) > 0.35 * len(starts)
