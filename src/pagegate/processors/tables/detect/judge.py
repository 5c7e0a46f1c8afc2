"""Scores the confidence that a candidate grid is a table. Lengths are in font sizes."""

from collections import Counter, defaultdict
from statistics import median

from pagegate.processors.tables.detect.bounds import HEADLINE
from pagegate.processors.tables.detect.candidate import Candidate
from pagegate.processors.tables.detect.lookalikes import is_lookalike
from pagegate.processors.tables.grid import Structure
from pagegate.processors.tables.grid.cells import DraftCell
from pagegate.schemas.geometry import Box

ENOUGH = 0.5
"""The confidence below which an area is left to layout."""
ALIGNED = 0.5
TOP_OF_PAGE = 0.15
"""Rows that start here may be the rest of a table from the page before, and need less evidence of their own."""
PATCHY = 0.62
"""Labels scattered over a drawing fill less of their grid than this."""
HOLLOW = 0.15
"""The most of a grid that merged, empty cells take."""
SPARSE = 0.4
"""A grid with less of its body filled is a table only if it has headings, as a sheet to fill in does."""


def confidence(candidate: Candidate) -> float:
    if len(candidate.filled) < 3 or not (_is_regular(candidate) or (candidate.boxed and candidate.captioned)):
        return 0.0
    sure = _boxed_confidence(candidate) if candidate.boxed else _open_confidence(candidate)
    return 0.0 if sure < ENOUGH or is_lookalike(candidate) else sure


def _is_regular(candidate: Candidate) -> bool:
    """Whether the cells make a regular grid. The boxes of a diagram also touch, but leave odd, empty spaces."""
    table = candidate.table
    sizes = [(cell, (cell.bottom - cell.top + 1) * (cell.last - cell.first + 1)) for cell in table.cells]
    hollow = sum(size for cell, size in sizes if size > 1 and not cell.phrases)
    plain = sum(size == 1 for _, size in sizes)
    return hollow <= HOLLOW * table.rows * table.columns and plain >= len(sizes) / 2


def _boxed_confidence(candidate: Candidate) -> float:
    table, filled = candidate.table, candidate.filled
    if table.columns == 1:
        short = all(len(cell.phrases) <= 2 for cell in filled)
        return (
            0.55
            if table.ruled_rows >= (2 if candidate.captioned else 3) and short and len(filled) == table.rows
            else 0.0
        )
    if table.rows == 1:
        banner = all(cell.phrases[0].bold for cell in filled)
        valued = any(cell.phrases[0].figure for cell in filled)
        return ENOUGH if _may_go_on(candidate) and valued and not banner else 0.0
    per_row = Counter(row for cell in filled for row in range(cell.top, cell.bottom + 1))
    whole_rows = sum(count > 1 for count in per_row.values())
    if candidate.share < SPARSE or whole_rows < 2 or len(filled) < 4:
        blank_sheet = candidate.labelled and table.ruled_rows >= table.rows - 1 and table.walled > 0.9
        blank_sheet &= all(cell.phrases or cell.first == 0 for cell in table.cells if cell.top == 0)
        last_rows = _may_go_on(candidate) and table.walled > 0.9 and max(per_row.values()) == table.columns > 2
        return 0.7 if blank_sheet or last_rows or (candidate.is_checklist and whole_rows) else 0.0
    aligned = [_is_aligned(column, table.em) for column in candidate.columns if len(column) > 2]
    if sum(aligned) < len(aligned) / 2 and table.walled < 0.9:
        return 0.0
    return 0.98 if table.ruled_rows >= table.rows - 1 and table.walled > 0.9 else 0.9


def _open_confidence(candidate: Candidate) -> float:
    """The confidence for a grid without vertical rules: a weighted sum of the signs of a table."""
    table, bold = candidate.table, _has_bold_header(candidate)
    marked = bold or candidate.captioned
    if not _has_columns(candidate, marked) or not _has_rows(candidate, marked):
        return 0.0
    weight = (
        0.25 * candidate.ruled
        + 0.25 * candidate.captioned
        + 0.25 * bold
        + 0.15 * min(2, sum(map(_holds_figures, candidate.columns[1:])))
        + 0.1 * (table.ruled_rows > 0)
        + 0.1 * min(2, table.columns - 2)
        + 0.05 * min(6, table.rows - table.header_rows)
        + 0.1 * (_may_go_on(candidate) and (table.rows > 8 or bold))
        + 0.05 * candidate.labelled
        + 0.05 * (candidate.share > 0.9)
        - 0.2 * (candidate.share < PATCHY and not candidate.labelled)
    )
    return round(min(0.95, weight), 2)


def _may_go_on(candidate: Candidate) -> bool:
    return candidate.page.number > 1 and candidate.table.box.y0 < TOP_OF_PAGE * candidate.page.frame.height


def _has_bold_header(candidate: Candidate) -> bool:
    body_bold = all(cell.phrases[0].bold for column in candidate.columns for cell in column)
    return candidate.labelled and all(cell.phrases[0].bold for cell in candidate.header) and not body_bold


def _has_columns(candidate: Candidate, marked: bool) -> bool:
    """Whether enough columns are in use for a table. `marked` says that it has a caption or a bold header."""
    table = candidate.table
    body_rows = table.rows - table.header_rows
    if table.columns < 2 or body_rows < 1:
        return False
    used = [column for column in candidate.columns if len(column) >= min(2, body_rows)]
    blank_sheet = candidate.ruled and candidate.labelled and (marked or table.ruled_rows > 0)
    if (candidate.share < SPARSE or len(used) < 2) and not blank_sheet:
        return False
    return sum(_is_aligned(column, table.em) for column in used) >= 0.6 * len(used)


def _has_rows(candidate: Candidate, marked: bool) -> bool:
    table, filled = candidate.table, candidate.filled
    if candidate.ruled:
        return table.rows > 1 and (marked or table.ruled_rows >= table.rows / 2 or _level_share(table) >= 0.6)
    headlines = sum(cell.phrases[0].size > HEADLINE * table.em for cell in filled) > len(filled) / 8
    key_figures = table.columns > 3 and candidate.full and all(map(_holds_figures, candidate.columns))
    if headlines or table.rows < (2 if candidate.captioned or key_figures else 3):
        return False
    return _level_share(table) >= 0.5 if marked else candidate.share >= PATCHY and _level_share(table) >= 0.75


def _holds_figures(column: list[DraftCell]) -> bool:
    return len(column) > 0 and sum(cell.phrases[0].figure for cell in column) > 0.6 * len(column)


def _is_aligned(column: list[DraftCell], em: float) -> bool:
    """Whether most cells start, end or are centred at one x. Labels are indented, and figures set on their point."""
    boxes = [cell.phrases[0].box for cell in column]
    slack = ALIGNED * em * (4 if column[0].first == 0 else 2 if _holds_figures(column) else 1)
    for places in ([box.x0 for box in boxes], [box.x1 for box in boxes], [box.cx for box in boxes]):
        usual = median(places)
        if sum(abs(place - usual) < slack for place in places) >= 0.6 * len(boxes):
            return True
    return False


def _level_share(table: Structure) -> float:
    """The share of rows whose cells align at top, middle or bottom. Unrelated texts side by side seldom do."""
    rows = defaultdict[int, list[Box]](list)
    for cell in table.cells:
        if cell.phrases and cell.top == cell.bottom >= table.header_rows:
            rows[cell.top].append(cell.ink)
    level = [
        any(max(ys) - min(ys) < ALIGNED * table.em for ys in zip(*((b.y0, b.cy, b.y1) for b in boxes), strict=True))
        for boxes in rows.values()
        if len(boxes) > 1
    ]
    return sum(level) / len(level) if level else 0.0
