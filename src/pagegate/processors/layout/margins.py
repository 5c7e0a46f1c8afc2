"""Headers, footers, page numbers and watermarks, as far as one page shows them. Reconcile compares the pages."""

import re
from collections import Counter
from itertools import groupby
from statistics import median
from typing import NamedTuple

from pagegate.processors.layout import labels
from pagegate.processors.layout.model import Line, Nearby, Region, Style
from pagegate.schemas.document import ElementType
from pagegate.schemas.geometry import Box
from pagegate.schemas.page import Word

MARGIN = 0.12
"""The share of the page's height, at the top and at the bottom, in which running heads are set."""
EDGE = 0.075
"""Running text hardly ever comes this close to the edge: it is 22 mm on A4."""
FOLIO_MARGIN = 0.2
"""A book's page may be printed on a larger sheet, which moves its page numbers inwards."""
FOLIO_PHRASE = re.compile(r"\b(?:page|стр\.|страница)\s*\d+(?:\s*(?:of|/|из)\s*\d+)?$", re.IGNORECASE)
SIDE_MARGIN = 0.1
CLEAR = 0.9
"""The white between a running head and the text."""
USUAL_SIZE = 11.0
"""Points, for a page with no other text."""
WATERMARK_SIZE = 2.0
"""In sizes of the running text."""
PALE = 0xA0


def take_watermarks(words: list[Word]) -> tuple[list[Region], list[Word]]:
    """Slanted, translucent or pale text that lies across the page; and the other words."""
    odd = [word for word in words if word.angle % 90 or _is_pale(word)]
    if not odd:
        return [], words
    plain = [word for word in words if not word.angle % 90 and not _is_pale(word)]
    size, nearby = median([word.size for word in plain] or [USUAL_SIZE]), Nearby(plain)
    lines = [Line(list(run)) for _, run in groupby(odd, lambda word: word.line)]
    repeats = Counter(line.text for line in lines)
    marks = [line for line in lines if _is_watermark(line, line.size / size, repeats[line.text], nearby)]
    taken = {id(word) for line in marks for word in line.words}
    return [Region.of([line], ElementType.WATERMARK) for line in marks], [w for w in words if id(w) not in taken]


def _is_pale(word: Word) -> bool:
    return word.faint or (word.color != 0xFFFFFF and min(word.color.to_bytes(3)) >= PALE)


def _is_watermark(line: Line, scale: float, repeats: int, plain: Nearby[Word]) -> bool:
    """Two signs are needed: pale text can be a heading on a dark band, and slanted text a chart's label."""
    word, named = line.words[0], labels.WATERMARK.search(line.text) and len(line.words) <= 4
    if len(line.text) < 2 + line.text.isascii():
        return False
    covers = sum(line.box.holds_centre(other.box) for other in plain.within(*line.box)) >= 2
    if scale >= WATERMARK_SIZE:
        return bool(word.angle % 90 and _is_pale(word)) or covers or bool(named)
    return bool(word.angle % 90) and _is_pale(word) and (repeats > 2 or bool(named) or (covers and scale > 1.2))


def mark_margins(regions: list[Region], frame: Box, body: Style) -> None:
    for region in regions:
        turned = region.lines and region.lines[0].words[0].angle and region.type is ElementType.PARAGRAPH
        if turned and not SIDE_MARGIN < region.box.cx / frame.width < 1 - SIDE_MARGIN:
            region.mark(ElementType.HEADER, 0.7, "margin")
    texts = [region for region in regions if region.role != "margin" and region.type is not ElementType.FIGURE]
    texts = [region for region in texts if region.block or any(map(str.isalnum, region.text))]
    for kind in (ElementType.HEADER, ElementType.FOOTER):
        rows = _rows_from_edge(texts, frame, kind is ElementType.HEADER)
        for index, (row, depth, clear) in enumerate(rows[:3]):
            margin = _Margin(kind, depth / frame.height, clear / body.size, any(map(_has_folio, row)), len(row) > 1)
            running = [region for region in row if _runs(region, margin, body, bool(index))]
            for region in running:
                is_number = labels.PAGE_NUMBER.fullmatch(region.text)
                region.mark(ElementType.PAGE_NUMBER if is_number else kind, 0.9 if margin.numbered else 0.7)
            if len(running) < len(row):
                break


class _Margin(NamedTuple):
    """A row of blocks near the top or the bottom of the page."""

    kind: ElementType
    depth: float
    """How far it reaches from the edge, as a share of the page's height."""
    clear: float
    """The white between it and the next text."""
    numbered: bool
    shared: bool


def _rows_from_edge(regions: list[Region], frame: Box, top: bool) -> list[tuple[list[Region], float, float]]:
    """Each row with its depth and the white beyond it. The last is left out: a page is not all margin."""

    def depths(region: Region) -> tuple[float, float]:
        return (region.box.y0, region.box.y1) if top else (frame.y1 - region.box.y1, frame.y1 - region.box.y0)

    rows, row, reach = [], list[Region](), 0.0
    for region in sorted(regions, key=depths):
        near, far = depths(region)
        if row and near >= reach:
            rows.append((row, reach, near - reach))
            row = []
        row.append(region)
        reach = max(reach, far)
    return rows


def _has_folio(region: Region) -> bool:
    """It is a page number, or has one set off at either end."""
    if region.type is not ElementType.PARAGRAPH or len(region.lines) > 2:
        return False
    text = region.text
    ends = re.fullmatch(r"\d{1,4}\s+(.*)|(.*)\s\d{1,3}", text)
    set_off = ends and not labels.DIVISION.fullmatch(text) and ("|" in text or labels.is_capitals(text))
    return bool(labels.PAGE_NUMBER.fullmatch(text) or set_off or FOLIO_PHRASE.search(text))


def _runs(region: Region, margin: _Margin, body: Style, inner: bool) -> bool:
    text, style = region.text, region.style
    if region.type is not ElementType.PARAGRAPH or len(region.lines) > 3 or margin.depth > FOLIO_MARGIN:
        return False
    if labels.PAGE_NUMBER.fullmatch(text):
        return style.size < 1.7 * body.size and margin.clear > 0.3 and (not inner or margin.depth < EDGE)
    if any(label.match(text) for label in (labels.CAPTION, labels.SOURCE_NOTE, labels.SIGNAL, labels.BULLET)):
        return False
    smaller, single = body.larger(style), len(region.lines) == 1
    if margin.kind is ElementType.FOOTER:
        if margin.numbered and single and margin.clear > 0.3 and style.size < 1.3 * body.size:
            return not inner
        noted = labels.FOOTNOTE_MARK.match(text) and (labels.ends_sentence(text) or "http" in text or text[0] > "9")
        if margin.depth > MARGIN or noted or (margin.clear < CLEAR and not (smaller and margin.depth < EDGE)):
            return False
        return (smaller and (not inner or not labels.ends_sentence(text) or margin.depth < 1.3 * EDGE)) or (
            single and not inner and margin.clear > 2 * CLEAR and not labels.ends_sentence(text)
        )
    if margin.numbered and single and margin.clear > 0.3 and style.size < 1.3 * body.size:
        return not inner
    if margin.depth > MARGIN or (inner and margin.depth > EDGE) or style.size > 1.3 * body.size:
        return False
    if margin.depth < EDGE and (margin.clear > CLEAR or smaller):
        return not (labels.SECTION_NUMBER.match(text) and style.bold) and (smaller or not labels.ends_sentence(text))
    if margin.clear < CLEAR or style.larger(body) or (style.bold and not smaller) or labels.ends_sentence(text):
        return False
    return smaller or (single and (style.italic or margin.shared or margin.clear > 2.5 * CLEAR))
