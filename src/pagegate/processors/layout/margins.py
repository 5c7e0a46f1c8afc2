"""Headers, footers and page numbers, as far as one page shows them. Reconcile compares the pages, and decides.

A model judges the rows of blocks from each edge inwards. A change to its features needs a new one: see training/layout.
"""

import re
from pathlib import Path

from pagegate.processors import labels
from pagegate.processors.layout.model import DISPLAY, Region, slices
from pagegate.processors.lines import Style
from pagegate.processors.trees import Features, Trees
from pagegate.schemas.document import FURNITURE, ElementType
from pagegate.schemas.geometry import Box
from pagegate.schemas.languages import any_of

EVIDENCE = {
    "its place": ("depth", "top", "row_", "flush", "centred"),
    "the white beside it": ("clear",),
    "its type": ("size", "bold", "distinct", "capitals"),
    "a page number": ("folio",),
    "the text next to it": ("next_",),
    "its wording": ("",),
}
MODEL = Trees(Path(__file__).parent / "models/margins.json", EVIDENCE)
LIKELY_ENOUGH, SURE, SUREST = 0.6, 0.85, 0.94
"""Furniture cannot be searched, so it takes better than even odds. Repetition through the document is surer still."""
SIGNS = ("folio", "folio_beside", "folio_opposite", "imprint", "distinct", "next_lower")
"""Unless it is small, furniture must show one of these. Its place alone is never enough."""
EDGE = 0.08
"""As a share of the page's height. Running text seldom comes this close to the edge: it is 24 mm on A4."""
MARGIN = 0.2
"""A book's page may be printed on a larger sheet, which moves its numbers inwards."""
SIDE_MARGIN = 0.1
"""As a share of the page's width."""
MOST_ROWS = MOST_LINES = 3
FEWEST_IN_MENU = 4
NEAR, APART = 0.05, 0.1
"""The confidence of furniture for which only its place speaks. It takes other pages to make more of that."""
CLEAR = 0.7
"""The white that sets a running head apart from the text."""
RUNNING_HEADS = FURNITURE - {ElementType.WATERMARK}
CHAPTER_FOLIO = re.compile(r"(?:[A-Z]|\d{1,2}) ?[-–] ?\d{1,2}")
FOLIO_WITHIN = re.compile(
    rf"^\d{{1,4}}\s*[|•·]|[|•·]\s*\d{{1,4}}$|{labels.PAGE_OF_PAGES}$|[-–—|•·/,]\s*{labels.NAMED_PAGE}$"
)
NUMBER_AT_END = re.compile(r"^\d{1,4}\s|\s\d{1,3}$")
IMPRINT = re.compile(rf"©|{any_of('margins.imprint')}|www\.|https?://|\s[|•·]\s", re.IGNORECASE)


def mark_margins(regions: list[Region], frame: Box, body: Style) -> None:
    for region in regions:
        turned = region.type is ElementType.PARAGRAPH and region.lines[0].words[0].angle
        if turned and not SIDE_MARGIN < region.box.cx / frame.width < 1 - SIDE_MARGIN:
            region.propose("position", ElementType.HEADER, 0.7, "it runs up the side of the page", "margin")
    texts = [each for each in regions if each.type is ElementType.PARAGRAPH and any(map(str.isalnum, each.text))]
    texts += [each for each in regions if each.block]
    _mark_edge(slices(texts, lambda each: (-each.box.y1, -each.box.y0)), ElementType.FOOTER, frame, body)
    _mark_edge(slices(texts, lambda each: (each.box.y0, each.box.y1)), ElementType.HEADER, frame, body)


def _mark_edge(rows: list[list[Region]], kind: ElementType, frame: Box, body: Style) -> None:
    """The model is asked about the rows from the edge inwards, up to the first that has text."""
    outermost = True
    for index, row in enumerate(rows[:MOST_ROWS]):
        near = [each for each in row if (each.box.cy < frame.cy) == (kind is ElementType.HEADER) and each.lines]
        near = [each for each in near if depth(each.box, frame) < MARGIN * frame.height]
        inner = rows[index + 1][0].box if index + 1 < len(rows) else None  # A page is not all margin.
        asked = [each for each in near if outermost and inner and _may_run(each, body)]
        for region in asked:
            _judge(region, kind, features(region, rows, index, frame, body))
        sure = max([each.style.size for each in asked if each.type in FURNITURE and each.confidence >= SURE], default=0)
        menu = not index and _is_menu(rows, frame)
        for region in (each for each in near if each.type is ElementType.PARAGRAPH):
            # OCR overrates the size of capitals, so a scanned running head may seem as large as a title.
            alike = region in asked or (region.style.ocr and region.style.size < 1.25 * sure)
            if menu or (not index and sure and alike and len(region.lines) == 1):
                region.propose("position", kind, LIKELY_ENOUGH, "it shares the outermost line with furniture")
            elif depth(region.box, frame) < 2 * EDGE * frame.height and len(region.lines) <= MOST_LINES + 1:
                apart = outermost and (not inner or -region.box.y_overlap(inner) > CLEAR * region.style.size)
                region.propose("position", kind, APART if apart else NEAR, "it stands at the edge of the page")
        outermost = outermost and all(region.type in FURNITURE for region in row)


def _is_menu(rows: list[list[Region]], frame: Box) -> bool:
    """The names of a report's sections, at the very edge beside its page number. A table has more such rows."""
    names = [each for each in rows[0] if each.word_count < 12 and sum(map(str.isalpha, each.text)) > 3]
    if len(names) < FEWEST_IN_MENU or len(rows) < 2 or len(rows[1]) >= len(names):
        return False
    return all(depth(each.box, frame) < EDGE * frame.height for each in rows[0]) and any(map(_is_folio, rows[0]))


def _judge(region: Region, kind: ElementType, values: Features) -> None:
    kind = ElementType.PAGE_NUMBER if values["folio"] else kind
    if values["folio_within"] > 1 and values["depth"] < 1.5 * EDGE and values["size"] <= 1:
        region.propose("wording", kind, 0.9, "it stands in the margin, and gives the page's number")
    elif values["size"] < 1 or any(values[name] for name in SIGNS):
        probability = MODEL.probability(values)
        if probability >= LIKELY_ENOUGH:
            reason = f"the model gives it {probability:.0%} ({MODEL.reason(values)})"
            region.propose("position", kind, min(probability, SUREST), reason)


def depth(box: Box, frame: Box) -> float:
    """How far the box reaches into the page from the nearer edge, in points."""
    return min(box.y1, frame.y1 - box.y0)


def _may_run(region: Region, body: Style) -> bool:
    """A title, a labelled block, an item or a whole sentence is text, however near the edge it stands."""
    text = region.text
    large = region.style.size >= DISPLAY * body.size
    if region.type is not ElementType.PARAGRAPH or len(region.lines) > MOST_LINES or large:
        return False
    if labels.PAGE_NUMBER.fullmatch(text):
        return True
    if labels.ends_sentence(text) and region.word_count > 3 and (len(region.lines) > 2 or not _is_imprint(text)):
        return False
    if region.bulleted or text[0] in labels.RAISED_DIGITS:
        return False
    return not any(label.match(text) for label in (labels.CAPTION, labels.SOURCE_NOTE, labels.SIGNAL, labels.STEP))


def _is_folio(region: Region) -> bool:
    return bool(labels.PAGE_NUMBER.fullmatch(region.text) or CHAPTER_FOLIO.fullmatch(region.text))


def _is_imprint(text: str) -> bool:
    return bool(IMPRINT.search(text)) or any(label.search(text) for label in labels.PRINTED.values())


def features(region: Region, rows: list[list[Region]], index: int, frame: Box, body: Style) -> Features:
    """Of a block in `rows[index]`. Lengths are in sizes of the running text."""
    text, style, box, row, inner = region.text, region.style, region.box, rows[index], rows[index + 1][0]
    return {
        "top": box.cy < frame.cy,
        "depth": depth(box, frame) / frame.height,
        "clear": -box.y_overlap(inner.box) / body.size,
        "row_index": index,
        "row_blocks": len(row),
        "row_lines": max(len(each.lines) for each in row),
        "flush": abs(box.x0 - inner.box.x0) < body.size,
        "centred": abs(box.cx - frame.cx) < 2 * body.size,
        "size": 1.0 if style.same_size(body) else style.size / body.size,
        "bold": style.heavier(body),
        "distinct": style.italic != body.italic or style.color != body.color,
        "capitals": labels.is_capitals(text),
        "folio": _is_folio(region),
        "folio_within": 2 if FOLIO_WITHIN.search(text) else bool(NUMBER_AT_END.search(text)),
        "folio_beside": any(_is_folio(each) or FOLIO_WITHIN.search(each.text) for each in row if each is not region),
        "folio_opposite": any(map(_is_folio, rows[-1])),
        "next_lower": inner.text[:1].islower(),
        "next_size": inner.style.size / style.size if inner.lines else 1.0,
        "words": region.word_count,
        "imprint": _is_imprint(text),
        "field": bool(labels.FIELD.match(text)),
        "heading": bool(labels.USUAL_HEADING.fullmatch(text) or labels.SECTION_NUMBER.match(text)),
        "note": bool(labels.FOOTNOTE_MARK.match(text)) and region.word_count > 1,
    }
