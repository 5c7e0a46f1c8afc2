"""The steps of the ocr stage, in order."""

from itertools import count

from pagegate.processors.contract import Context
from pagegate.processors.marks.scans import read_scan_marks
from pagegate.processors.ocr import filtering, native
from pagegate.processors.ocr.broken_fonts import BrokenFonts
from pagegate.processors.ocr.image.lines import Strip
from pagegate.processors.ocr.labels import drop_unsure_labels
from pagegate.processors.ocr.output import write_trace, write_words
from pagegate.processors.ocr.pictures import is_figure, mark_artwork
from pagegate.processors.ocr.regions import Region, add_artwork, open_region, shows_native_text
from pagegate.processors.ocr.scripts import read_as_asked, read_unknown_scripts
from pagegate.processors.ocr.scripts.homoglyphs import settle_homoglyphs
from pagegate.processors.ocr.second_look import find_missed_strips, is_worth_keeping
from pagegate.processors.ocr.text.pieces import OcrLine
from pagegate.processors.ocr.text.reading import Readers, read_again, read_quickly
from pagegate.processors.ocr.unread import report_broken_words, report_unread
from pagegate.processors.source import SourcePage
from pagegate.schemas.document import PageType
from pagegate.schemas.options import Reading
from pagegate.schemas.page import PageContent, Word
from pagegate.schemas.reasons import Reason, ReasonCode


def read_page(page: PageContent, source: SourcePage, asked: Reading, context: Context) -> None:
    """Reads the page's OCR requests, and adds their words, artwork and problems to the page."""
    if not context.ocr:
        message = "It needs OCR, and no engine is at hand. Run: pagegate models pull"
        page.problems.append(Reason(code=ReasonCode.UNSUPPORTED_SCRIPT, page=page.number, message=message))
        return
    readers, broken = Readers(context.ocr, asked), BrokenFonts(page, source)
    regions = [open_region(page, request, source, readers) for request in page.ocr_requests if request.box.area]
    _read(page, regions, readers)
    patterns = context.policy.critical_tokens
    numbers = count(max((word.line for word in page.words + page.candidates), default=-1) + 1)
    notes = [note for region in regions for note in write_words(page, region, numbers, patterns, readers)]
    broken.reread([word for region in regions if shows_native_text(region.request) for word in region.words], asked)
    _merge(page, regions, patterns)
    for region in regions:
        add_artwork(page, region)
        if region.request.cause == "scan":
            read_scan_marks(page, region.segments.raster.gray, region.segments.raster.em, region.place)
    write_trace(page, regions, notes)
    pieces = [piece for region in regions for line in region.lines for piece in line.pieces]
    for engine in dict.fromkeys([readers.first, *readers.used, *(piece.reader for piece in pieces)]):
        page.models |= engine.revisions
    _settle_type(page, regions)


def _read(page: PageContent, regions: list[Region], readers: Readers) -> None:
    """Fills in each region's lines."""
    for region, lines in zip(regions, _read_together([each.segments.strips for each in regions], readers), strict=True):
        region.lines = lines
    missed = _read_together([find_missed_strips(region, readers) for region in regions], readers)
    for region, lines in zip(regions, missed, strict=True):
        region.lines += filter(is_worth_keeping, lines)
        region.lines = filtering.without_overlaps(region.lines)
        mark_artwork(region)
    lines = [line for region in regions for line in region.lines]
    read_as_asked(lines, readers)
    read_unknown_scripts(lines, readers)
    read_again(lines, readers)
    settle_homoglyphs(lines)
    for region in regions:
        region.lines = filtering.without_overlaps(region.lines)  # A second reading may have made text of a duplicate.
        report_unread(page, region, lambda: _unread_message(readers))
        filtering.keep_text(region, readers)
        drop_unsure_labels(region)


def _read_together(groups: list[list[Strip]], readers: Readers) -> list[list[OcrLine]]:
    """The first reading of each group of strips, in one batch."""
    lines = read_quickly([strip for group in groups for strip in group], readers.first)
    owners = [{id(strip.box) for strip in group} for group in groups]  # A strip that was flipped keeps its box.
    return [[line for line in lines if id(line.strip.box) in own] for own in owners]


def _unread_message(readers: Readers) -> str:
    if missing := readers.missing:
        message = "Some text is in a script that no engine at hand reads."
        return f"{message} Run: pagegate models pull --lang {','.join(missing)}"
    return "Some text could not be read. Name its language with --lang, or ask for a better scan."


def _merge(page: PageContent, regions: list[Region], patterns: dict[str, str]) -> None:
    """Merges OCR's words with native ones: where OCR saw the native text, then where it saw what is under it."""
    for same_ink in (True, False):
        own = [region for region in regions if shows_native_text(region.request) is same_ink]
        candidates = [word for word in page.candidates if any(each.request.box.holds_centre(word.box) for each in own)]
        words = [word for region in own for word in region.words if _is_asked_for(word, region, candidates, page)]
        unmatched = native.merge(page, candidates, words, patterns, same_ink=same_ink) if own else []
        if same_ink:
            report_broken_words(page, own, unmatched)


def _is_asked_for(word: Word, region: Region, candidates: list[Word], page: PageContent) -> bool:
    """False for a word that was only cut through by the box around a few broken words."""
    partial = region.request.cause == "unhealthy_text" and page.page_type is not PageType.CORRUPTED_TEXT
    return not partial or any(
        max(word.box.share_in(other.box), other.box.share_in(word.box)) > 0.3 for other in candidates
    )


def _settle_type(page: PageContent, regions: list[Region]) -> None:
    """Corrects the page type that extract guessed before OCR had looked."""
    pictured = any(region.words for region in regions if not shows_native_text(region.request))
    if page.page_type is PageType.BORN_DIGITAL and pictured:
        page.page_type = PageType.HYBRID
    elif page.page_type is PageType.SCANNED and not page.problems:
        if not pictured and not page.words and all(region.segments.is_blank for region in regions):
            page.page_type, page.pictures = PageType.BLANK, []
        elif (page.words and not pictured) or all(map(is_figure, regions)):
            page.page_type = PageType.HYBRID if pictured else PageType.BORN_DIGITAL
