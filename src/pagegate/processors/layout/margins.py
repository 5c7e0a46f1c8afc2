"""Headers, footers, page numbers and watermarks, as far as one page shows them. Reconcile compares the pages."""

from itertools import groupby

from pagegate.processors.layout import labels
from pagegate.processors.layout.model import Line, Region, Style
from pagegate.schemas.document import ElementType
from pagegate.schemas.geometry import Box
from pagegate.schemas.page import Word

MARGIN = 0.12
"""The share of the page's height, at the top and at the bottom, in which running heads are set."""
SIDE_MARGIN = 0.1
CLEAR = 0.9
"""The white between a running head and the text."""
WATERMARK_SIZE = 2.2
"""In sizes of the running text."""
PALE = 0xA0


def take_watermarks(words: list[Word]) -> tuple[list[Region], list[Word]]:
    """Large text that is slanted, translucent or pale and lies across the page; and the other words."""
    sizes = sorted(word.size for word in words)
    if not sizes or sizes[-1] < WATERMARK_SIZE * sizes[len(sizes) // 2]:
        return [], words
    large = WATERMARK_SIZE * sizes[len(sizes) // 2]
    small = [word for word in words if word.size < large]
    marks, kept = [], []
    for _, group in groupby(words, lambda word: word.line):
        run = list(group)
        if run[0].size >= large and _is_watermark(Line(run), small):
            marks.append(Region.of([Line(run)], ElementType.WATERMARK))
        else:
            kept += run
    return marks, kept


def _is_watermark(line: Line, small: list[Word]) -> bool:
    word = line.words[0]
    pale = word.faint or max(word.color.to_bytes(3)) >= min(word.color.to_bytes(3)) >= PALE
    if word.angle % 90:
        return pale or any(line.box.holds_centre(other.box) for other in small)
    return pale and sum(line.box.holds_centre(other.box) for other in small) >= 2


def mark_margins(regions: list[Region], frame: Box, body: Style) -> None:
    for region in regions:
        turned = region.lines and region.lines[0].words[0].angle and region.type is ElementType.PARAGRAPH
        if turned and not SIDE_MARGIN < region.box.cx / frame.width < 1 - SIDE_MARGIN:
            region.mark(ElementType.HEADER, 0.7, "margin")
    level = [region for region in regions if region.role != "margin"]
    for kind in (ElementType.HEADER, ElementType.FOOTER):
        for region in _outermost(level, frame, body, kind is ElementType.HEADER):
            if region.type is not ElementType.PARAGRAPH:
                continue
            if labels.PAGE_NUMBER.fullmatch(region.text) and region.style.size < 1.6 * body.size:
                region.mark(ElementType.PAGE_NUMBER, 0.9)
            elif _may_run(region, body, kind):
                region.mark(kind, 0.7)


def _outermost(regions: list[Region], frame: Box, body: Style, top: bool) -> list[Region]:
    """What lies in the margin with clear white between it and the rest."""

    def depths(region: Region) -> tuple[float, float]:
        return (region.box.y0, region.box.y1) if top else (frame.y1 - region.box.y1, frame.y1 - region.box.y0)

    texts = sorted((region for region in regions if region.lines or region.block), key=depths)
    found: list[Region] = []
    reach = 0.0
    for index, region in enumerate(texts[:-1]):
        reach = max(reach, depths(region)[1])
        if reach > MARGIN * frame.height:
            break
        if depths(texts[index + 1])[0] - reach > CLEAR * body.size:
            found = texts[: index + 1]
            if any(each.type is ElementType.PARAGRAPH for each in found):
                break
    lone_number = texts and len(texts) > 1 and texts[0].text.isdigit() and depths(texts[0])[1] < 0.2 * frame.height
    return found or (texts[:1] if lone_number else [])


def _may_run(region: Region, body: Style, kind: ElementType) -> bool:
    text, style = region.text, region.style
    if (
        len(region.lines) > 3
        or labels.CAPTION.match(text)
        or labels.SOURCE_NOTE.match(text)
        or labels.SIGNAL.match(text)
    ):
        return False
    smaller = body.larger(style)
    if kind is ElementType.FOOTER:
        noted = labels.FOOTNOTE_MARK.match(text) and (labels.ends_sentence(text) or "http" in text or text[0] > "9")
        return not noted and (smaller or (len(region.lines) == 1 and not labels.ends_sentence(text)))
    if style.larger(body) or (style.bold and not smaller):
        return False
    return smaller or (len(region.lines) == 1 and not labels.ends_sentence(text) and not labels.marker(text))
