"""Finds print that OCR left unread, and says where it is."""

from collections.abc import Callable

from msgspec.structs import replace

from pagegate.processors.boxes import clusters
from pagegate.processors.ocr.engine import UNKNOWN
from pagegate.processors.ocr.filtering import is_text
from pagegate.processors.ocr.image.blur import find_blurred_print
from pagegate.processors.ocr.native import WIDE_GLYPH, as_icon, is_key
from pagegate.processors.ocr.regions import Region
from pagegate.processors.ocr.scripts import SUSPECT, suspect
from pagegate.processors.ocr.text.pieces import SURE, OcrLine
from pagegate.processors.ocr.text.reading import GARBLED
from pagegate.processors.ocr.text.shapes import looks_printed
from pagegate.schemas.document import PageType
from pagegate.schemas.geometry import Box
from pagegate.schemas.page import PageContent, Word
from pagegate.schemas.reasons import Reason, ReasonCode
from pagegate.schemas.trace import CriticalToken

LOST_LINE = 6.0
"""A line with this much unread ink, in ems, has lost words that a reader would miss."""
LOST_SHARE = 0.25
"""So has a region with this share of its text unread, however short its lines."""
WHOLE_PAGE = 0.5
"""With this share of a scan's print unread, the page as a whole is unreadable."""
LEGIBLE = 0.7
SHORT_WORD = 3
"""A broken word of so few characters is most often a bullet or a sign."""
PASSAGE_GAP = 8.0
"""Points. Lost words that lie this close are one passage."""


def unread_lines(lines: list[OcrLine]) -> list[OcrLine]:
    """The lines of one region that hold unread print. Signatures, formulas, scratches and artwork do not count."""
    lost = {line: _unread_ems(line) for line in lines if not line.in_artwork}
    if sum(lost.values()) >= max(0.7 * LOST_LINE, LOST_SHARE * sum(map(_length, lost))):
        return [line for line, amount in lost.items() if amount]
    return [line for line, amount in lost.items() if amount >= max(LOST_LINE, 0.3 * _length(line))]


def report_unread(page: PageContent, region: Region, explain: Callable[[], str]) -> None:
    """Adds a problem for each passage of unread print, or one for the page if that is most of a scan."""
    scan, raster = region.request.cause == "scan", region.segments.raster
    read = [line.strip.box for line in region.lines if line.legibility >= LEGIBLE and len(line.text) > 2]
    if scan and sum(box.area for box in read) < 0.9 * sum(strip.box.area for strip in region.segments.strips) + 1:
        blurred = find_blurred_print(raster.gray, read)
    else:
        blurred = []
    boxes = blurred or [line.strip.box for line in unread_lines(region.lines)]
    if not boxes:
        return
    code = ReasonCode.UNREADABLE_TEXT if blurred else ReasonCode.UNSUPPORTED_SCRIPT
    message = "The print is too blurred to read. Ask for a better scan." if blurred else explain()
    lost = sum(box.area for box in boxes)
    if scan and lost > WHOLE_PAGE * (lost + sum(box.area for box in read)):
        page.problems.append(Reason(code=code, page=page.number, message=message))
        return
    for group in clusters(boxes, raster.em, raster.em):
        where = page.locate(region.place(Box.around(boxes[index] for index in group))).normalized
        page.problems.append(Reason(code=code, page=page.number, message=message, region=where))


def report_broken_words(page: PageContent, regions: list[Region], unmatched: list[Word]) -> None:
    """Adds a problem where words of a broken font have no reading. Leaders and other small marks are no loss."""
    printed = [
        region.place(strip.box)
        for region in (regions if unmatched else ())
        for strip in region.segments.strips
        if looks_printed(strip, 0, strip.width)
    ]
    lost = [
        word
        for word in unmatched
        if _is_amid_text(word, page) or (_is_long(word) and any(word.box.share_in(box) > 0.3 for box in printed))
    ]
    message = "The text layer is broken here, and OCR could not read the words either. Ask for a better original."
    for group in clusters([word.box for word in lost], PASSAGE_GAP, PASSAGE_GAP):
        where = page.locate(Box.around(lost[index].box for index in group))
        if len(group) > 1:
            code = ReasonCode.UNREADABLE_TEXT
            page.problems.append(Reason(code=code, page=page.number, message=message, region=where.normalized))
            continue
        # A lone word keeps its place as a doubtful token, so that the text around it is published.
        word = lost[group[0]]
        before = [i for i, each in enumerate(page.words) if (each.line, each.box.x0) < (word.line, word.box.x0)]
        at = before[-1] + 1 if before else 0
        if is_key(word):
            page.words.insert(at, as_icon(word))
            continue
        page.words.insert(at, replace(word, text=UNKNOWN, source="ocr", confidence=0.0))
        page.trace.critical_tokens.append(CriticalToken(kind="word", text=UNKNOWN, bbox=where, status="doubtful"))


def _is_long(word: Word) -> bool:
    return len(word.text) > SHORT_WORD or word.box.width > WIDE_GLYPH * word.size


def _is_amid_text(word: Word, page: PageContent) -> bool:
    """Whether it has a glyph with no character, and words on both sides. It is then a sign, and no bullet."""
    if UNKNOWN not in word.text or page.page_type is PageType.CORRUPTED_TEXT:
        return False
    reach = word.box.padded(word.size, -2)
    return len({other.box.cx < word.box.cx for other in page.words if other.box.touches(reach)}) == 2


def _length(line: OcrLine) -> float:
    return line.strip.width / line.strip.unit


def _unread_ems(line: OcrLine) -> float:
    if line.legibility > GARBLED or (line.is_foreign and is_text(line)):
        return suspect(line)
    pieces = [piece for piece in line.pieces if piece.score < SURE and looks_printed(line.strip, piece.x0, piece.x1)]
    amount = sum(piece.x1 - piece.x0 for piece in pieces) / line.strip.unit
    return amount if amount >= SUSPECT else 0.0
