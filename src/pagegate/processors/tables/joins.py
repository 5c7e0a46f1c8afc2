"""Whether a table goes on in the next column or on the next page, or only looks like the one before."""

import re
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from itertools import groupby, islice, pairwise, product, takewhile
from math import prod
from statistics import median

from pagegate.processors.labels import CONTINUED
from pagegate.processors.tables.wording import TOTAL, YEAR, counts_columns, is_figure
from pagegate.processors.text import join_lines
from pagegate.schemas.document import ElementType, Table
from pagegate.schemas.page import Block, Grid, GridCell, PageContent

Bounds = list[tuple[float, float]]
Run = tuple[int, int]

DOUBT = {
    "continued_caption": 0.1,
    "same_columns": 0.6,
    "reaches_foot": 0.5,
    "repeated_header": 0.3,
    "no_new_header": 0.5,
    "numbering_goes_on": 0.2,
}
"""Each piece of evidence, and the share of the doubt that it leaves."""
FOOT = 0.76
"""No page's text area ends above this share of its height, unless footnotes or figures take the rest."""
SAME_LABEL = 0.85
"""How alike two OCR readings of one header are."""
SAME_RULE = 4.0
"""Points. A table keeps its columns' widths from page to page."""


@dataclass
class TablePart:
    page: PageContent
    block: Block

    @property
    def grid(self) -> Grid:
        assert self.block.grid is not None
        return self.block.grid

    @cached_property
    def rows(self) -> list[list[GridCell]]:
        return [list(cells) for _, cells in groupby(self.grid.cells, lambda cell: cell.row)]

    @cached_property
    def bounds(self) -> Bounds:
        """Each column's left and right edge."""
        lefts = {cell.col: cell.box.x0 for cell in self.grid.cells}
        edges = [self.block.box.x0]
        for column in range(1, self.grid.columns):
            edges.append(lefts.get(column, edges[-1]))
        return list(pairwise([*edges, self.block.box.x1]))


@dataclass
class Join:
    columns: list[Run]
    """For each column of the new part, its first and last column in the whole table."""
    bounds: Bounds
    """The whole table's columns where the new part lies."""
    repeated_rows: int
    evidence: list[str]

    @property
    def confidence(self) -> float:
        return round(1 - prod(DOUBT[name] for name in self.evidence), 2)


def find_join(table: Table, before: TablePart, after: TablePart, caption: str | None) -> Join | None:
    captions = (join_lines(block.lines) for block in before.page.blocks if block.type is ElementType.CAPTION)
    announced = bool(caption and (CONTINUED.search(caption) or caption in captions))
    if not _comes_next(before, after) or (caption and not announced):
        return None
    repeated = _repeated_rows(table, after)
    matched = _match_columns(before, after) if before.grid.columns == table.columns else None
    widths = before.block.box.width, after.block.box.width
    alike = after.grid.columns == table.columns and (announced or (repeated and min(widths) > 0.9 * max(widths)))
    goes_on = repeated < after.grid.rows if repeated else not _has_own_header(table, before, after)
    if not ((matched or alike) and goes_on):
        return None
    found = {
        "same_columns": matched is not None,
        "continued_caption": announced,
        "reaches_foot": _reaches_foot(before, after, repeated),
        "repeated_header": repeated > 0,
        "no_new_header": not repeated,
        "numbering_goes_on": _numbering_goes_on(before, after, repeated),
    }
    runs_on = found["reaches_foot"] and not (repeated and _starts_afresh(table, before, after, repeated))
    if not (announced or runs_on or found["numbering_goes_on"]):
        return None
    columns, bounds = matched or ([(column, column) for column in range(table.columns)], after.bounds)
    return Join(columns, bounds, repeated, [name for name, holds in found.items() if holds])


def _text(cell: GridCell) -> str:
    return join_lines(cell.lines)


def _plain(text: str) -> str:
    return re.sub(r"[\W_]", "", CONTINUED.sub("", text)).casefold()


def _comes_next(before: TablePart, after: TablePart) -> bool:
    if after.page.number != before.page.number:
        return after.page.number == before.page.number + 1
    return after.block.box.x0 >= before.block.box.x1 - SAME_RULE and after.block.box.y0 < before.block.box.y1


def _reaches_foot(before: TablePart, after: TablePart, repeated: int) -> bool:
    """Whether the table ends so low that its next two rows would not have fitted under it."""
    box, foot = before.block.box, FOOT * before.page.frame.height
    # After a figure, a part with a header is as likely a new table.
    floats = [ElementType.FOOTNOTE] if repeated else [ElementType.FOOTNOTE, ElementType.FIGURE]
    notes = (b.box.y0 for b in before.page.blocks if b.type in floats and b.box.y0 > box.y1)
    coming = [cell.box for cell in after.grid.cells if repeated <= cell.row < repeated + 2]
    needed = max(box.y1 for box in coming) - min(box.y0 for box in coming) if coming else 0.0
    return box.y1 + needed > min(foot, min(notes, default=foot) - 0.03 * before.page.frame.height)


def _match_columns(before: TablePart, after: TablePart) -> tuple[list[Run], Bounds] | None:
    """Finds each column of the new part under one of the old, or under a cell of its last row, as in a form.

    They may all be shifted, as facing pages' margins differ.
    """
    texts = [list[float]() for _ in range(after.grid.columns)]
    for cell in after.grid.cells:
        if cell.lines and cell.col_span == 1:
            texts[cell.col].append((cell.lines[0][0].box.x0 + cell.lines[0][-1].box.x1) / 2)
    middles = [median(xs or edges) for xs, edges in zip(texts, after.bounds, strict=True)]
    single = [(column, column) for column in range(before.grid.columns)]
    merged = [(cell.col, cell.col + cell.col_span - 1) for cell in before.rows[-1]]
    ruled = _is_ruled(after)
    for runs, shift in product([single, merged][: 1 + ruled], (0.0, after.block.box.x0 - before.block.box.x0)):
        bounds = [(left + shift, right + shift) for left, right in before.bounds]
        found = [run for x in middles for run in runs if bounds[run[0]][0] <= x < bounds[run[1]][1]]
        if len(set(found)) == len(middles) > len(runs) / 2:
            moved = (abs(bounds[last][1] - own[1]) for (_, last), own in zip(found[:-1], after.bounds, strict=False))
            if not ruled or max(moved, default=0.0) <= SAME_RULE:
                return found, bounds
    return None


def _is_ruled(part: TablePart) -> bool:
    box, inner = part.block.box, part.bounds[0][1]
    return any(rule.height > rule.width and abs(rule.cx - inner) < 2 and rule.touches(box) for rule in part.page.rules)


def _repeated_rows(table: Table, after: TablePart) -> int:
    """How many of the part's first rows repeat the table's header, or only number its columns."""
    header = list(takewhile(lambda cell: cell.role == "column_header", table.cells))
    labels = [_plain(cell.text) for cell in header if cell.text]
    known, count = "".join(labels), 0
    for row in after.rows:
        texts = [_text(cell) for cell in row if cell.lines]
        own = [_plain(text) for text in texts]
        by_ocr = any(cell.lines[0][0].source == "ocr" for cell in row if cell.lines)
        numbers = counts_columns(texts) and row[0].role == "column_header"
        named = row[0].role == "column_header" or len(own) > 1
        again = any(own) and named and all(t in known or (by_ocr and _near_one(t, labels)) for t in own)
        if not (numbers or (again and row[0].row <= max((cell.row for cell in header), default=-1))):
            break
        count = row[0].row + min(cell.row_span for cell in row)
    unrepeated = any(c.role == "column_header" and c.row >= count and c.lines for c in after.grid.cells)
    return 0 if unrepeated and count < max((cell.row + cell.row_span for cell in header), default=0) else count


def _near_one(text: str, labels: list[str]) -> bool:
    """Whether the text nearly matches one of the labels. Digits must match exactly, so two years never do."""
    digits = re.findall(r"\d", text)
    alike = (label for label in labels if re.findall(r"\d", label) == digits)
    return any(SequenceMatcher(None, text, label).ratio() >= SAME_LABEL for label in alike)


def _has_own_header(table: Table, before: TablePart, after: TablePart) -> bool:
    """Whether the part starts with a new header.

    Any first row without figures has the role of a header, so its style or its wording must confirm that.
    """
    top = [cell for cell in after.rows[0] if cell.lines and cell.role == "column_header"]
    if not top:
        return False
    last = {cell.col: cell for row in before.rows[-3:] for cell in row if cell.lines and cell.role != "column_header"}
    over = [(cell, last[cell.col]) for cell in top if cell.col in last]
    restyled = sum(_style(cell) != _style(old) for cell, old in over) > max(1, len(over) / 2)
    figures = [(_text(cell), _text(old)) for cell, old in over if cell.col and is_figure(_text(old))]
    words = sum(not is_figure(new) or bool(YEAR.fullmatch(new) and not YEAR.fullmatch(old)) for new, old in figures)
    header = {(c.col, c.text) for c in takewhile(lambda cell: cell.role == "column_header", table.cells)}
    return restyled or words > len(figures) / 2 or any((cell.col, _text(cell)) in header for cell in top)


def _style(cell: GridCell) -> tuple[bool, int]:
    return cell.lines[0][0].bold, cell.lines[0][0].color


def _first_labels(part: TablePart, start: int) -> list[str]:
    return [_text(cell) for cell in part.grid.cells if cell.col == 0 and cell.row >= start and cell.lines]


def _numbering_goes_on(before: TablePart, after: TablePart, repeated: int) -> bool:
    numbers = [text.rstrip(".") for text in _first_labels(before, 0)[-2:] + _first_labels(after, repeated)[:1]]
    counted = len(numbers) == 3 and all(text.isdecimal() and len(text) < 7 for text in numbers)
    return counted and all(int(b) == int(a) + 1 for a, b in pairwise(numbers))


def _starts_afresh(table: Table, before: TablePart, after: TablePart, repeated: int) -> bool:
    """Whether a new table starts: the first ended with its total, or the second repeats its rows or counts from 1."""
    if any(TOTAL.fullmatch(_text(cell)) for cell in before.rows[-1][:2]):
        totals = sum(bool(TOTAL.fullmatch(_text(cell))) for cell in before.grid.cells if cell.role != "column_header")
        return totals == 1
    body = (cell.text for cell in table.cells if cell.col == 0 and cell.text and cell.role != "column_header")
    opening, again = list(islice(body, 3)), _first_labels(after, repeated)[:3]
    return len(set(again)) > 1 and again == opening[: len(again)]
