"""Headers, footers and page numbers, as far as one page shows them. Reconcile then compares the pages.

Text that is taken for furniture cannot be searched, so a block needs a sign besides its place: smaller or different
type, a page number beside it, or the wording of an imprint.
"""

import re
from typing import NamedTuple

from pagegate.processors import labels
from pagegate.processors.layout.model import Region, Style
from pagegate.schemas.document import ElementType
from pagegate.schemas.geometry import Box
from pagegate.schemas.languages import any_of

# Depths are shares of the page's height, from the top or from the bottom.
EDGE = 0.08
"""Running text seldom comes this close to the edge: it is 24 mm on A4."""
MARGIN = 0.125
"""Running heads lie within this, even on a page with wide margins."""
FOLIO_MARGIN = 0.2
"""A book's page may be printed on a larger sheet, which moves its page numbers inwards."""
SIDE_MARGIN = 0.1
"""As a share of the page's width."""
CLEAR = 0.9
"""The white between a running head and the text."""
ALOOF = 2.0
"""More white than a heading leaves under itself."""
LARGEST = 1.3
"""In sizes of the running text."""
FOLIO_AT_END = re.compile(rf"^\d{{1,4}}\s*[|•·]|[|•·]\s*\d{{1,4}}$|{labels.PAGE_OF_PAGES}$")
CHAPTER_FOLIO = re.compile(r"(?:[A-Z]|\d{1,2}) ?[-–] ?\d{1,2}")
NAMED_FOLIO = re.compile(rf"[-–—|•·/,]\s*{labels.NAMED_PAGE}$")
BARE_FOLIO = re.compile(r"^\d{1,4}\s|\s\d{1,3}$")
IMPRINT = re.compile(rf"©|{any_of('margins.imprint')}|www\.|https?://|\s[|•·]\s", re.IGNORECASE)


class _Row(NamedTuple):
    """Blocks that stand level with each other near the top or the bottom of the page."""

    regions: list[Region]
    depth: float
    clear: float
    """The white between it and the next text, in points."""
    next: Region


def mark_margins(regions: list[Region], frame: Box, body: Style) -> None:
    for region in regions:
        turned = region.type is ElementType.PARAGRAPH and region.lines[0].words[0].angle
        if turned and not SIDE_MARGIN < region.box.cx / frame.width < 1 - SIDE_MARGIN:
            region.propose("position", ElementType.HEADER, 0.7, "it runs up the side of the page", "margin")
    texts = [each for each in regions if each.block or (each.type is ElementType.PARAGRAPH and _is_worded(each))]
    for kind, runs in ((ElementType.FOOTER, _is_footer), (ElementType.HEADER, _is_header)):
        paged = any(region.type in (ElementType.PAGE_NUMBER, ElementType.FOOTER) for region in texts)
        for index, row in enumerate(_rows_from_edge(texts, frame, kind is ElementType.HEADER)[:3]):
            if row.depth > (MARGIN if index else FOLIO_MARGIN):
                break
            numbered = not index and _is_numbered(row, body, kind is ElementType.FOOTER)
            for region in filter(_may_run, row.regions):
                if _is_folio(region, kind is ElementType.FOOTER) and (numbered or row.depth < EDGE):
                    region.propose("position", ElementType.PAGE_NUMBER, 0.9, "a number alone in the margin")
                elif numbered and len(region.lines) <= 2 and region.style.size < LARGEST * body.size:
                    region.propose("position", kind, 0.9, "in the margin, level with the page number")
                elif row.depth < MARGIN and (
                    runs(region, row, body, bool(index)) or (paged and _is_aloof(region, row, body))
                ):
                    region.propose("position", kind, 0.7, "in the margin, and set off from the text")
            if any(region.type is ElementType.PARAGRAPH or region.block for region in row.regions):
                break


def _is_worded(region: Region) -> bool:
    return any(map(str.isalnum, region.text))


def _rows_from_edge(regions: list[Region], frame: Box, top: bool) -> list[_Row]:
    """The last row is left out: a page is not all margin."""

    def depths(region: Region) -> tuple[float, float]:
        return (region.box.y0, region.box.y1) if top else (frame.y1 - region.box.y1, frame.y1 - region.box.y0)

    rows, row, reach = [], list[Region](), 0.0
    for region in sorted(regions, key=depths):
        near, far = depths(region)
        if row and near >= reach:
            rows.append(_Row(row, reach / frame.height, near - reach, region))
            row = []
        row.append(region)
        reach = max(reach, far)
    return rows


def _may_run(region: Region) -> bool:
    announced = (labels.CAPTION, labels.SOURCE_NOTE, labels.SIGNAL, labels.STEP)
    return (
        region.type is ElementType.PARAGRAPH
        and len(region.lines) <= 3
        and not any(label.match(region.text) for label in announced)
        and not (labels.BULLET.match(region.text) and not labels.PAGE_NUMBER.fullmatch(region.text))
    )


def _is_folio(region: Region, at_foot: bool) -> bool:
    return bool(labels.PAGE_NUMBER.fullmatch(region.text) or (at_foot and CHAPTER_FOLIO.fullmatch(region.text)))


def _is_numbered(row: _Row, body: Style, at_foot: bool) -> bool:
    """The row holds the page's number, and stands far enough from the text for that to be no figure of the text's."""
    for region in filter(_may_run, row.regions):
        text, smaller = region.text, body.larger(region.style)
        needed = 0.3 if row.depth < EDGE or smaller else CLEAR if row.depth < MARGIN or len(row.regions) == 1 else 2.0
        bare = BARE_FOLIO.search(text) and labels.is_capitals(text) and smaller
        folio = _is_folio(region, at_foot) or FOLIO_AT_END.search(text) or bare
        if NAMED_FOLIO.search(text) and row.depth < MARGIN and not region.style.larger(body):
            return True
        if folio and row.clear > needed * body.size and region.style.size < 1.7 * body.size:
            return True
    return False


def _is_aloof(region: Region, row: _Row, body: Style) -> bool:
    """On a page that has a footer, a line this near the top and this far from the text is its counterpart."""
    plain = len(region.lines) <= 2 and not labels.ends_sentence(region.text) and not labels.FIELD.match(region.text)
    return plain and row.depth < EDGE and row.clear > ALOOF * body.size and region.style.size < LARGEST * body.size


def _is_header(region: Region, row: _Row, body: Style, inner: bool) -> bool:
    text, style, at_edge = region.text, region.style, row.depth < EDGE
    if (inner and not at_edge) or (labels.ends_sentence(text) and not IMPRINT.search(text)):
        return False
    clear = row.clear > CLEAR * body.size
    if body.larger(style):
        return at_edge or clear
    if not clear or labels.USUAL_HEADING.fullmatch(text) or (style.bold and labels.SECTION_NUMBER.match(text)):
        return False
    interrupts = row.next.text[:1].islower() and row.next.word_count > 12
    if (interrupts or (at_edge and len(row.regions) > 1)) and not labels.FIELD.match(text):
        return style.size < 1.6 * body.size
    if style.larger(body) or len(region.lines) > 1:
        return False
    distinct = style.italic != body.italic or style.color != body.color or (at_edge and _reads_as_imprint(text))
    return distinct and (at_edge or not style.bold)


def _is_footer(region: Region, row: _Row, body: Style, inner: bool) -> bool:
    text, smaller, imprint = region.text, body.larger(region.style), _reads_as_imprint(region.text)
    is_sentence = labels.ends_sentence(text) and region.word_count > 3
    if labels.FOOTNOTE_MARK.match(text) and (labels.ends_sentence(text) or "http" in text or not text[0].isdecimal()):
        return False
    if (is_sentence and not imprint) or (row.clear < CLEAR * body.size and not (smaller and row.depth < EDGE)):
        return False
    if smaller:
        return True
    far = row.depth < EDGE and row.clear > 3 * body.size and not labels.FIELD.match(text)
    return len(region.lines) == 1 and not region.style.larger(body) and (imprint or (far and not inner))


def _reads_as_imprint(text: str) -> bool:
    return bool(IMPRINT.search(text)) or any(label.search(text) for label in labels.PRINTED.values())
