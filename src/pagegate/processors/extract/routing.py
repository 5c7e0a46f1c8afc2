"""What kind of page this is, and which parts of it OCR must read."""

from itertools import groupby

import numpy as np

from pagegate.processors.boxes import clusters
from pagegate.processors.extract.ink import VISIBLE, PageInk, difference
from pagegate.schemas.document import PageType
from pagegate.schemas.geometry import Box
from pagegate.schemas.options import Reading
from pagegate.schemas.page import OcrRequest, PageContent, Word
from pagegate.schemas.reasons import Reason, ReasonCode
from pagegate.schemas.trace import OcrRegion

SCAN_COVER = 0.6
"""Pictures that cover this share of a page, with no more text on it than a stamp, are a scan."""
STAMP_CHARACTERS = 200
CORRUPTED_SHARE = 0.3
"""With this share of its text unhealthy, a page is cheaper and safer to read whole."""
SMALLEST_PICTURE = (16.0, 6.0)
"""Width and height in points of the smallest legible word."""
EDGE, FEWEST_EDGES = 24, 20
"""Even at 72 dpi, a word has this many steps of this height between neighbouring pixels. A gradient has none."""
SMUDGE = 40
"""The range of tones, out of 255, above which a picture shows something."""


def route(
    page: PageContent, reading: Reading, unhealthy: list[Word], hidden: list[Word], outlines: list[Box], ink: PageInk
) -> None:
    health, frame = page.trace.text_health, page.frame
    marked = [picture for picture in page.pictures if _may_hold_text(picture, ink)]
    page.candidates = unhealthy + [word for word in hidden if any(box.holds_centre(word.box) for box in marked)]
    characters = health.healthy + health.unhealthy
    if not characters:
        marked = [picture for picture in page.pictures if picture in marked or _may_be_blurred(picture, ink)]

    if (
        not characters
        and not marked
        and not _may_hold_text(frame, ink)
        and (page.pictures or ink.contrast(frame) < VISIBLE)
    ):
        page.page_type, page.pictures = PageType.BLANK, []
    elif marked and characters < STAMP_CHARACTERS and sum(box.area for box in page.pictures) > SCAN_COVER * frame.area:
        page.page_type, page.ocr_requests = PageType.SCANNED, [OcrRequest(frame, "scan")]
    elif health.unhealthy > CORRUPTED_SHARE * characters:
        page.page_type, page.ocr_requests = PageType.CORRUPTED_TEXT, [OcrRequest(frame, "unhealthy_text")]
    elif not characters:
        # A drawing with nothing like lettering in it may have no text. OCR still looks, for letters made of strokes.
        page.page_type = PageType.SCANNED if marked or outlines else PageType.BORN_DIGITAL
        page.ocr_requests = [OcrRequest(frame, "scan" if marked else "outlines")]
    else:
        page.page_type = PageType.FORM_TABLE if ink.source.pdf.first_widget else PageType.BORN_DIGITAL
        page.ocr_requests = [
            *(OcrRequest(box, "picture") for box in _merged(marked, 0, 0)),
            *(OcrRequest(box.padded(2).clipped(frame), "outlines") for box in _merged(outlines, 12, 12)),
            *(OcrRequest(box.clipped(frame), "unhealthy_text") for box in _line_areas(unhealthy)),
        ]

    if reading.ocr == "always" and page.page_type not in (PageType.BLANK, PageType.SCANNED, PageType.CORRUPTED_TEXT):
        page.ocr_requests = [OcrRequest(frame, "forced")]
    if reading.crop:
        _crop(page, reading.crop)
    if reading.ocr == "never":
        _leave_unread(page)


def _may_hold_text(box: Box, ink: PageInk) -> bool:
    if box.width < SMALLEST_PICTURE[0] or box.height < SMALLEST_PICTURE[1]:
        return False
    pixels = ink.background[ink.window(*box.padded(-2))]
    return int(np.count_nonzero(difference(pixels[:, 1:], pixels[:, :-1]) >= EDGE)) >= FEWEST_EDGES


def _may_be_blurred(picture: Box, ink: PageInk) -> bool:
    """Blurred print has no edges. The margin is left out, because a scanner leaves shadows there."""
    return ink.contrast(picture.padded(-0.05 * min(picture.width, picture.height))) >= SMUDGE


def _merged(boxes: list[Box], dx: float, dy: float) -> list[Box]:
    return [Box.around(boxes[index] for index in group) for group in clusters(boxes, dx, dy)]


def _line_areas(words: list[Word]) -> list[Box]:
    lines = [Box.around(word.box for word in line).padded(2) for _, line in groupby(words, lambda word: word.line)]
    return _merged(lines, 4, 4)


def _crop(page: PageContent, crop: list[float]) -> None:
    area = page.in_frame(Box.of_region(crop, page.width, page.height))
    page.words = [word for word in page.words if area.holds_centre(word.box)]
    page.candidates = [word for word in page.candidates if area.holds_centre(word.box)]
    page.rules = [rule.clipped(area) for rule in page.rules if rule.touches(area)]
    page.shapes = [shape for shape in page.shapes if area.holds_centre(shape.box)]
    page.pictures = [box.clipped(area) for box in page.pictures if box.share_in(area)]
    page.ocr_requests = [
        OcrRequest(request.box.clipped(area), request.cause)
        for request in page.ocr_requests
        if request.box.share_in(area)
    ]


def _leave_unread(page: PageContent) -> None:
    """Whoever turns OCR off gives up the text in pictures, but is not handed a page with words missing."""
    page.trace.ocr_regions = [OcrRegion(bbox=page.locate(each.box), cause=each.cause) for each in page.ocr_requests]
    advice = "and OCR is turned off. Parse it again with --ocr auto."
    if page.page_type is PageType.SCANNED and page.ocr_requests:
        message = f"The page is a picture of text, {advice}"
        page.problems.append(Reason(code=ReasonCode.INKED_BUT_EMPTY, page=page.number, message=message))
    elif any(request.cause == "unhealthy_text" for request in page.ocr_requests):
        message = f"The text layer is broken ({page.trace.text_health.faults[0]}), {advice}"
        page.problems.append(Reason(code=ReasonCode.UNREADABLE_TEXT, page=page.number, message=message))
    page.ocr_requests, page.candidates = [], []
