"""Finds tables and charts that layout missed, by the values that they leave outside any table."""

import re
from collections import ChainMap, Counter
from collections.abc import Iterator
from itertools import pairwise

from pagegate.processors.boxes import group_rows
from pagegate.processors.gate.view import Doubt, Fragment, PageView, Run, quote
from pagegate.schemas.document import ElementType
from pagegate.schemas.policy import Limits
from pagegate.schemas.reasons import ReasonCode

VALUE = re.compile(r"[-−+($€£]*(?!(?:19|20)\d\d$)\d(?:[\d,.]*\d%?|%)\)?")
"""Neither a year nor a lone digit, which numbers a part in a drawing."""
AMOUNT = re.compile(r"(?<![\d.,])\d+(?:[.,]\d+%?|%)(?![\d.,])")
"""Two of these alone in a paragraph are a row of a table or a chart."""
BARE_SHARE, FEWEST_BARE, LONGEST_ROW = 0.8, 8, 600
"""The share of a paragraph's words that are values, how many of those a page may have, and characters."""
LOOSE = frozenset({ElementType.PARAGRAPH, ElementType.LIST_ITEM, ElementType.HEADING, ElementType.FIGURE})
LONGEST_CELL = 45
"""Characters."""
FEWEST_ROWS, FEWEST_COLUMNS = 6, 3
GUTTER = 1.2
"""In line heights."""
SAME_ROW, SAME_EDGE = 2.0, 3.0
"""Points."""


def values_have_labels(view: PageView, limits: Limits) -> Iterator[Doubt]:
    """Reports paragraphs of bare numbers."""
    bare = []
    for fragment in view.fragments:
        if (
            fragment.element.searchable
            and fragment.element.type is ElementType.PARAGRAPH
            and len(fragment.text) < LONGEST_ROW
        ):
            words = fragment.text.split()
            if (values := sum(bool(VALUE.fullmatch(word)) for word in words)) >= max(1, BARE_SHARE * len(words)):
                bare.append((fragment, values))
    many = sum(values for _, values in bare) >= FEWEST_BARE
    for fragment, _ in bare:
        if many or len(AMOUNT.findall(fragment.text)) > 1:
            message = f"{quote(fragment.text)} stands apart from the labels that say what it is."
            yield view.doubt_element(ReasonCode.UNPLACED_CELL, message, fragment)


def rows_are_kept(view: PageView, limits: Limits) -> Iterator[Doubt]:
    """Reports rows of a label and values that stand in columns, and are torn apart or lie in a figure."""
    rows = [row for row in _rows(view) if _has_gutters(row) and _has_label_and_value(row)]
    edges = Counter(edge for row in rows for run in row for edge in _edges(run))
    torn = []
    for row in rows if len(rows) >= FEWEST_ROWS else ():
        if sum(max(edges[edge] for edge in _edges(run)) >= FEWEST_ROWS - 1 for run in row) >= FEWEST_COLUMNS:
            holders = {id(fragment): fragment for run in row for fragment in view.fragments_at(run.region)[:1]}
            if len(holders) > 1 or any(fragment.element.type is ElementType.FIGURE for fragment in holders.values()):
                torn.append(holders)
    for fragment in ChainMap(*torn).values() if len(torn) >= FEWEST_ROWS else ():
        message = f"{quote(fragment.text)} seems to be part of a table, and is not read by rows and columns."
        yield view.doubt_element(ReasonCode.UNPLACED_CELL, message, fragment)


def _rows(view: PageView) -> list[list[Run]]:
    """The short runs of ink that are level with each other, outside tables, listings and charts."""
    short = [run for run in view.runs if len(run.text) < LONGEST_CELL]
    if len(short) < FEWEST_ROWS * FEWEST_COLUMNS:
        return []
    exempt = (each for each in view.fragments if each.element.type not in LOOSE or _is_read_chart(each))
    for area in (view.box(region) for fragment in exempt for region in fragment.regions):
        short = [run for run in short if not area.holds_centre(run.box)]
    return group_rows(sorted(short, key=lambda run: run.box.y1), lambda a, b: b.box.y1 - a.box.y1 <= SAME_ROW)


def _is_read_chart(fragment: Fragment) -> bool:
    """Whether it is a figure in which most labels are a name with its values."""
    labels = fragment.element.figure.labels if fragment.element.figure else []
    return 2 * sum(": " in label for label in labels) > len(labels)


def _has_gutters(row: list[Run]) -> bool:
    """Typewritten words stand far enough apart to be runs, and line up by chance. Columns stand further apart."""
    neighbours = pairwise(sorted(run.box for run in row))
    return sum(after.x0 - before.x1 > GUTTER * after.height for before, after in neighbours) >= FEWEST_COLUMNS - 1


def _has_label_and_value(row: list[Run]) -> bool:
    counts = [(sum(map(str.isalpha, run.text)), sum(map(str.isdigit, run.text))) for run in row]
    return any(letters >= 3 for letters, _ in counts) and any(digits >= max(letters, 1) for letters, digits in counts)


def _edges(run: Run) -> tuple[tuple[str, int], ...]:
    return ("left", round(run.box.x0 / SAME_EDGE)), ("right", round(run.box.x1 / SAME_EDGE))
