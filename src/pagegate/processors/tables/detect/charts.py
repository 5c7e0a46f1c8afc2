"""Tells charts from tables by their curves, bars and axes. Lengths are in font sizes."""

from collections import defaultdict

from pagegate.processors.charts.axes import find_axes
from pagegate.processors.charts.labels import split_labels
from pagegate.processors.tables.detect.candidate import Candidate
from pagegate.processors.tables.ruling import is_tint
from pagegate.schemas.document import PageType
from pagegate.schemas.geometry import Box

FEWEST_TICKS = 4
LARGEST_ICON = 2.5
FEW_CELLS = 12


def is_chart(candidate: Candidate) -> bool:
    """Whether the grid is a chart or a diagram. A full, boxed grid with a header never is, whatever is drawn in it."""
    table = candidate.table
    solid = candidate.boxed and candidate.full and table.rows > 2 and table.walled > 0.9
    return not solid and any(test(candidate) for test in (_is_picture, _is_drawing, _has_bars, _has_axis))


def _is_picture(candidate: Candidate) -> bool:
    """Whether the grid is OCR text from a picture, and not clearly a table.

    The test is strict because a picture's curves and bars may not be known.
    """
    table, page = candidate.table, candidate.page
    if sum(word.source == "ocr" for word in candidate.words) < len(candidate.words) / 2 or candidate.captioned:
        return False
    spanning = sum(cell.last > cell.first for cell in candidate.filled if cell.top >= table.header_rows)
    plain = (
        table.rows > 2
        and spanning <= len(candidate.filled) / 8
        and (candidate.full or (candidate.framed and candidate.share > 0.6))
    )
    statement = candidate.valued_rows >= max(FEW_CELLS, table.rows) / 2
    in_picture = page.page_type is PageType.HYBRID and not statement
    return (in_picture and not (plain and candidate.labelled)) or (len(candidate.filled) < FEW_CELLS and spanning > 1)


def _is_drawing(candidate: Candidate) -> bool:
    """Whether shapes cross the cells' edges, as curves do. Icons and braces are smaller, and frames larger."""
    table, em = candidate.table, candidate.table.em
    if candidate.is_checklist and table.columns > 2:
        return False
    for shape in candidate.page.shapes:
        mark = shape.box
        if shape.rectangular or min(mark.height, 2 * mark.width) < LARGEST_ICON * em or mark.iou(table.box) > 0.8:
            continue
        across = any(mark.x0 + em < x < mark.x1 - em for x in table.xs)
        down = any(mark.y0 + em < y < mark.y1 - em for y in table.ys)
        if (across or down) and mark.share_in(table.box) > 0.6:
            return True
    return False


def _has_bars(candidate: Candidate) -> bool:
    """Whether it has a chart's bars: equally thick, starting on one line, of different lengths, and with no text."""
    box = candidate.table.box
    families = defaultdict[tuple[str, int, int], dict[int, Box]](dict)
    for shape in candidate.page.shapes:
        if shape.rectangular and is_tint(shape.fill) and (bar := shape.box).share_in(box) > 0.6:
            families["lying", round(bar.x0 / 2), round(bar.height / 2)][round(bar.width / 4)] = bar
            families["standing", round(bar.y1 / 2), round(bar.width / 2)][round(bar.height / 4)] = bar
    for bars in (list(family.values())[:6] for family in families.values() if len(family) >= 3):
        if sum(not any(bar.holds_centre(word.box) for word in candidate.words) for bar in bars) >= 3:
            return True
    return False


def _has_axis(candidate: Candidate) -> bool:
    """Whether round numbers rise by equal steps up one side or along the bottom."""
    table, filled = candidate.table, candidate.filled
    if candidate.full and table.rows > FEWEST_TICKS:
        return False
    edge = [cell for cell in filled if cell.first in (0, table.columns - 1) or cell.bottom == table.rows - 1]
    axes = find_axes(split_labels(word for cell in edge for phrase in cell.phrases for word in phrase.words))
    return any(
        len(axis.ticks) >= FEWEST_TICKS and (-axis.step if axis.upright else axis.step) > 1
        for axis in axes
        if not axis.names_categories
    )
