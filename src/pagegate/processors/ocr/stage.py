"""The steps of the ocr stage, in order."""

from collections.abc import Iterator
from itertools import count, pairwise
from statistics import median

from pagegate.processors.contract import Context
from pagegate.processors.ocr import native, sift
from pagegate.processors.ocr.critical import check_tokens
from pagegate.processors.ocr.engine import LATIN
from pagegate.processors.ocr.pieces import Line, Piece
from pagegate.processors.ocr.reading import Readers, poor_number, read_doubtful, read_quickly, unread, unsure
from pagegate.processors.ocr.regions import Region, add_artwork, open_region, shows_native_text
from pagegate.processors.ocr.scripts import read_scripts
from pagegate.processors.ocr.spaces import GULF
from pagegate.processors.ocr.typography import Setting, measure
from pagegate.processors.source import SourcePage
from pagegate.schemas.document import CriticalToken, Decision, OcrRegion, PageType
from pagegate.schemas.geometry import Box
from pagegate.schemas.options import Reading
from pagegate.schemas.page import PageContent, Word
from pagegate.schemas.reasons import Reason, ReasonCode


def read_page(page: PageContent, source: SourcePage, asked: Reading, context: Context) -> None:
    if not context.ocr or not (latin := context.ocr.recognizer(LATIN, asked.engine)):
        _quarantine(
            page, ReasonCode.UNSUPPORTED_SCRIPT, "It needs OCR, and no engine is at hand. Run: pagegate models pull"
        )
        return
    readers = Readers(context.ocr, asked, latin)
    regions = [open_region(page, request, source, readers) for request in page.ocr_requests if request.box.area]
    _read(page, regions, readers)
    patterns = context.policy.critical_tokens
    numbers = count(max((word.line for word in page.words + page.candidates), default=-1) + 1)
    for region in regions:
        _write(page, region, numbers, patterns)
        add_artwork(page, region)
    for engine in [*readers.used, latin, *(piece.reader for r in regions for line in r.lines for piece in line.pieces)]:
        page.models |= engine.revisions
    same_ink = any(shows_native_text(region.request) for region in regions)
    native.merge(page, [word for region in regions for word in region.words], patterns, same_ink=same_ink)
    _settle_type(page, regions)


def _read(page: PageContent, regions: list[Region], readers: Readers) -> None:
    """All regions are read together: they share the engines' windows, and the evidence of their script."""
    lines = read_quickly([strip for region in regions for strip in region.sheet.strips], readers)
    for region in regions:
        own = {id(strip.box) for strip in region.sheet.strips}
        region.lines = [line for line in lines if id(line.strip.box) in own]
    missing = read_scripts(lines, readers)
    for region in regions:
        sift.rescue(region, readers)
        region.lines = sift.without_rivals(region.lines)
    lines = [line for region in regions for line in region.lines]
    legible = [line for line in lines if line.legibility > 0.3]
    read_doubtful(legible, readers.latin, "wide", unsure)
    read_doubtful(
        [line for line in legible if len(line.pieces) > 2 or not line.strip.pictured],
        readers.latin,
        "thorough",
        poor_number,
    )
    if sift.has_lost_text(lines):  # only the thorough reading knows Chinese and Japanese
        read_doubtful([line for line in lines if line.legibility < 0.8], readers.latin, "thorough", unread)
    if missing:
        message = "Some text is in a script that no engine at hand reads, perhaps Korean or Russian."
        _quarantine(
            page, ReasonCode.UNSUPPORTED_SCRIPT, f"{message} Run: pagegate models pull --lang {','.join(missing)}"
        )
    elif sift.has_lost_text(lines):
        tried = ", ".join([LATIN, *readers.languages])
        message = f"Some text could not be read as {tried}. Name its language with --lang"
        _quarantine(page, ReasonCode.UNSUPPORTED_SCRIPT, f"{message}. If the scan is poor, ask for a better one.")
    for region in regions:
        sift.keep_text(region, readers)


def _write(page: PageContent, region: Region, numbers: Iterator[int], patterns: dict[str, str]) -> None:
    """Gives the region its words, and the trace its account of them."""
    tokens = check_tokens(region.lines, patterns)
    settings = {setting.line: setting for setting in measure(region.lines)} if region.lines else {}

    def box(line: Line, pieces: list[Piece]) -> Box:
        return region.place(settings[line].box(pieces[0].x0, pieces[-1].x1))

    region.words = [word for setting in settings.values() for word in _words(setting, region, numbers)]
    page.trace.critical_tokens += [
        CriticalToken(
            kind=token.kind,
            text=token.text,
            bbox=page.locate(box(token.line, token.pieces)),
            confidence=round(min(piece.confidence for piece in token.pieces), 3),
            status=token.status,
            candidates=token.candidates,
        )
        for token in tokens
    ]
    page.trace.decisions += [
        Decision(
            bbox=page.locate(box(line, [piece])),
            chosen=piece.text,
            source="ocr",
            alternatives=piece.alternatives,
            reason="OCR's readings differ, and this is the surest",
        )
        for line in region.lines
        for piece in line.pieces
        if piece.alternatives
    ]
    raster = region.sheet.raster
    turn, skew = 90 * round(raster.degrees / 90) % 360, (raster.degrees + 45) % 90 - 45
    steps = [*raster.steps, *[f"rotate {turn}"] * bool(turn), *[f"deskew {skew:.2f}"] * bool(round(skew, 2))]
    engines = "+".join(dict.fromkeys(word.font for word in region.words)) or "none found"
    page.trace.ocr_regions.append(
        OcrRegion(bbox=page.locate(region.request.box), cause=region.request.cause, engine=engines, preprocessing=steps)
    )


def _words(setting: Setting, region: Region, numbers: Iterator[int]) -> Iterator[Word]:
    line = setting.line
    starts = [index for index, piece in enumerate(line.pieces) if not index or not piece.joined]
    gaps = [after.x0 - before.x1 for before, after in pairwise(line.pieces) if not after.joined]
    gulf = min(max(GULF * setting.size, 2 * median(gaps) if len(gaps) > 2 else 0), 2 * GULF * setting.size)
    number, end = 0, float("-inf")
    for start, stop in pairwise([*starts, len(line.pieces)]):
        pieces = line.pieces[start:stop]
        if pieces[0].x0 - end > gulf:
            number = next(numbers)
        end = pieces[-1].x1
        weakest = min(pieces, key=lambda piece: piece.merit)
        yield Word(
            "".join(piece.text for piece in pieces),
            region.place(setting.box(pieces[0].x0, end)),
            round(setting.size * region.scale, 1),
            number,
            font=weakest.reader.name,
            bold=setting.bold[start],
            italic=setting.italic[start],
            angle=line.strip.angle,
            source="ocr",
            confidence=round(weakest.merit, 3),
        )


def _settle_type(page: PageContent, regions: list[Region]) -> None:
    pictured = any(region.words for region in regions if not shows_native_text(region.request))
    if page.page_type is PageType.BORN_DIGITAL and pictured:
        page.page_type = PageType.HYBRID
    elif page.page_type is PageType.SCANNED and not pictured and not page.problems:
        sheets = [region.sheet for region in regions]
        marked = any(
            s.pictures or s.shapes or s.rules or any(strip.height > strip.em / 2 for strip in s.strips) for s in sheets
        )
        if page.words:
            page.page_type = PageType.BORN_DIGITAL
        elif not marked:
            page.page_type, page.pictures = PageType.BLANK, []


def _quarantine(page: PageContent, code: ReasonCode, message: str) -> None:
    page.problems.append(Reason(code=code, page=page.number, message=message))
