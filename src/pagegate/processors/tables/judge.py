"""Whether an area with a grid is a table, and how sure that is. Lengths are in font sizes."""

import re
from collections import defaultdict
from itertools import pairwise
from statistics import median

from pagegate.processors.tables.grid import Slot, Structure
from pagegate.processors.tables.ruling import is_tint
from pagegate.processors.tables.wording import MARKER, SIGNAL_WORD, is_figure
from pagegate.schemas.geometry import Box
from pagegate.schemas.page import PageContent

ENOUGH = 0.5
"""The confidence below which an area is left to layout."""
PROSE_WIDTH = 11.0
"""Running text is set at least this wide."""
ALIGNED = 0.5
TOP_OF_PAGE = 0.15
"""A single row is a table only here, where it may be the last of one that began on the page before."""

_INDEX_ENTRY = re.compile(r"[^\d\s],? .*, \d{1,4}([-–]\d+)?$|[^\d\s], \d{1,3}$")
_PAGE_NUMBER = re.compile(r"[.… ]*(\d{1,4}|[ivxlc]{1,6})")


def confidence(table: Structure, page: PageContent, ruled: bool, captioned: bool) -> float:
    filled = [slot for slot in table.slots if slot.phrases]
    columns = table.body_columns()
    if len(filled) < 3 or _is_chart(table, filled, page) or _is_notice(table, filled) or _is_form(table, filled):
        return 0.0
    if table.ruled_rows < table.rows / 2 and any(map(flows, columns)):
        return 0.0
    if table.boxed:
        return _boxed_confidence(table, filled, page)
    if table.columns < 2 or table.rows < 2 or _is_contents(table, columns):
        return 0.0
    return _open_confidence(table, columns, ruled, captioned)


def _boxed_confidence(table: Structure, filled: list[Slot], page: PageContent) -> float:
    if table.columns == 1:
        short = all(len(slot.phrases) <= 2 for slot in filled)
        return 0.55 if table.ruled_rows >= 3 and short and len(filled) == table.rows else 0.0
    if table.rows == 1:
        return 0.5 if len(filled) == table.columns and table.box.y0 < TOP_OF_PAGE * page.frame.height else 0.0
    share = len(filled) / len(table.slots)
    top = [slot for slot in table.slots if slot.top == 0]
    headed = sum(bool(slot.phrases) for slot in top) >= max(2, len(top) - 1)
    if share < 0.4 and not headed:
        return 0.0
    if len(filled) < 4 and len(top) < 2:
        return 0.0
    return 0.98 if table.ruled_rows >= table.rows - 1 else 0.9


def _open_confidence(table: Structure, columns: list[list[Slot]], ruled: bool, captioned: bool) -> float:
    body_rows = table.rows - table.header_rows
    used = [column for column in columns if len(column) >= min(2, body_rows)]
    share = sum(slot.bottom - slot.top + 1 for column in columns for slot in column) / max(1, body_rows * table.columns)
    aligned = sum(_is_aligned(column, table.em) for column in used) / max(1, len(used))
    figures = sum(_holds_figures(column) for column in columns[1:])
    header = [slot for slot in table.slots if slot.top < table.header_rows and slot.phrases]
    labels = len(header) >= max(2, table.columns - 1) and not all(is_figure(slot.text) for slot in header[:1])
    bold = (
        labels
        and all(slot.phrases[0].bold for slot in header)
        and not all(s.phrases[0].bold for c in columns for s in c)
    )
    if aligned < 0.6 or (share < 0.4 and not (ruled and labels)) or (len(used) < 2 and not (ruled and bold)):
        return 0.0
    if not ruled and (body_rows < 2 or _is_list(columns) or not _rows_are_level(table)):
        return 0.0
    evidence = (
        0.25 * ruled
        + 0.1 * (table.ruled_rows > 0)
        + 0.15 * min(figures, 2)
        + 0.25 * captioned
        + 0.25 * bold
        + 0.05 * labels
        + 0.1 * min(table.columns - 2, 2)
        + 0.05 * min(body_rows, 6)
        + 0.05 * (share > 0.9)
    )
    return round(min(0.95, evidence), 2)


def _holds_figures(column: list[Slot]) -> bool:
    return sum(slot.phrases[0].figure for slot in column) > 0.6 * len(column) > 0


def _is_aligned(column: list[Slot], em: float) -> bool:
    """Whether most cells start, end or are centred at one x. Figures set on their decimal point overlap instead."""
    boxes = [slot.phrases[0].box for slot in column]
    for places in ([box.x0 for box in boxes], [box.x1 for box in boxes], [box.cx for box in boxes]):
        usual = median(places)
        slack = 2 if column[0].first == 0 or _holds_figures(column) else 1
        if sum(abs(place - usual) < slack * ALIGNED * em for place in places) >= 0.6 * len(boxes):
            return True
    return column[0].first == 0 and max(box.x0 for box in boxes) - min(box.x0 for box in boxes) < 4 * em


def flows(column: list[Slot]) -> bool:
    """Whether a column is running text, whose sentences go on from one supposed cell into the next."""
    phrases = [phrase for slot in column for phrase in slot.phrases]
    if len(column) < 2:
        return False
    width = max(phrase.box.width for phrase in phrases)
    if width < PROSE_WIDTH * phrases[0].size:
        return False
    cut = 0
    for upper, lower in pairwise(column):
        end, start = upper.phrases[-1], lower.phrases[0]
        full = end.box.width + start.words[0].box.width > 0.9 * width and len(end.words) > 3
        close = start.box.cy - end.box.cy < 1.7 * end.size
        cut += full and close and end.text[-1] not in ".!?" and not start.text[0].isupper()
    return cut > 0.4 * (len(column) - 1)


def _is_list(columns: list[list[Slot]]) -> bool:
    """Numbered items, notes or equations: one column of text, and nothing beside it but marks."""
    worded = [column for column in columns if not all(MARKER.fullmatch(slot.text) for slot in column)]
    entries = [bool(_INDEX_ENTRY.search(slot.text)) for column in columns for slot in column]
    return len(worded) < 2 or sum(entries) > 0.6 * len(entries)


def _rows_are_level(table: Structure) -> bool:
    """The cells of a row share their top, middle or foot. Texts that merely stand side by side do not."""
    rows = defaultdict[int, list[Box]](list)
    for slot in table.slots:
        if slot.phrases and slot.top == slot.bottom >= table.header_rows:
            rows[slot.top].append(Box.around(phrase.box for phrase in slot.phrases))
    level = [
        any(max(ys) - min(ys) < 0.3 * table.em for ys in zip(*((b.y0, b.cy, b.y1) for b in boxes), strict=True))
        for boxes in rows.values()
        if len(boxes) > 1
    ]
    return sum(level) >= max(2, 0.75 * len(level))


def _is_contents(table: Structure, columns: list[list[Slot]]) -> bool:
    """Titles with page numbers that only rise."""
    if table.columns > 3 or any(_holds_figures(column) for column in columns[1:-1]):
        return False
    found = [_PAGE_NUMBER.fullmatch(slot.text) for slot in columns[-1]]
    pages = [int(match[1]) for match in found if match and match[1].isdigit()]
    if len(pages) < 2 or sum(map(bool, found)) < 0.8 * len(found):
        return False
    heading = " ".join(
        slot.text for slot in table.slots if slot.top < table.header_rows and slot.last == table.columns - 1
    )
    if heading and not re.fullmatch(r"pages?( no\.?)?|стр\.?|страница|쪽|페이지|[\divx ]+", heading, re.IGNORECASE):
        return False
    return sum(a <= b for a, b in pairwise(pages)) >= 0.9 * (len(pages) - 1)


def _is_notice(table: Structure, filled: list[Slot]) -> bool:
    """A warning's frame, with a cell for its sign or its signal word."""
    return table.rows <= 3 and len(filled) <= 4 and bool(SIGNAL_WORD.fullmatch(filled[0].text))


def _is_form(table: Structure, filled: list[Slot]) -> bool:
    """Prompts, each followed by its answer, under no header."""
    prompts = [
        slot for slot in filled if ":" in slot.text[-1:] or (table.boxed and re.match(r"[^:\d]{2,25}: ", slot.text))
    ]
    return len(prompts) >= 0.4 * len(filled) and any(slot.top == 0 for slot in prompts)


def _is_chart(table: Structure, filled: list[Slot], page: PageContent) -> bool:
    """Curves and bars pay no heed to cells; icons and shading keep inside theirs."""
    box, em = table.box, table.em
    shapes = [s for s in page.shapes if s.box.share_in(box) > 0.6 and s.box.area < 0.9 * box.area]
    for mark in (shape.box for shape in shapes if not shape.rectangular):
        across = any(mark.x0 + em < x < mark.x1 - em for x in table.xs)
        down = any(mark.y0 + em < y < mark.y1 - em for y in table.ys)
        if (across or down) and mark.height > 2.5 * em and mark.area < 0.8 * box.area:
            return True
    bars = [shape.box for shape in shapes if shape.rectangular and is_tint(shape.fill)]
    return _has_bars(bars, filled, em)


def _has_bars(boxes: list[Box], filled: list[Slot], em: float) -> bool:
    """Bars are equally thick, start on one line and differ in length. Highlighted text is like that, but fills them."""
    families = defaultdict[tuple[bool, int, int], dict[int, Box]](dict)
    for box in boxes:
        families[True, round(box.x0), round(box.height / 2)][round(box.width / 3)] = box
        families[False, round(box.y1), round(box.width / 2)][round(box.height / 3)] = box
    text = [phrase.box for slot in filled for phrase in slot.phrases]
    for (lying, _, _), family in families.items():
        bars = list(family.values())[:6]
        if len(bars) >= 3:
            inked = [sum(box.area for box in text if bar.holds_centre(box)) / (bar.area or 1) for bar in bars]
            if sum(share == 0 for share in inked) >= 3 or (len(bars) > 3 and median(inked) < 0.25):
                return True
    return False


