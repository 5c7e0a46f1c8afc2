"""Turns a region's lines into the page's words, and records in the trace how they were read."""

from collections.abc import Iterator, Mapping
from itertools import pairwise
from statistics import median

from pagegate.processors.ocr.regions import Region
from pagegate.processors.ocr.text.critical import check_tokens
from pagegate.processors.ocr.text.pieces import OcrLine, Piece
from pagegate.processors.ocr.text.reading import Readers
from pagegate.processors.ocr.text.spaces import GULF
from pagegate.processors.ocr.text.typography import LineStyle, measure
from pagegate.schemas.geometry import Box
from pagegate.schemas.page import PageContent, Word
from pagegate.schemas.trace import CriticalToken, Decision, OcrRegion

Note = tuple[Box, CriticalToken | Decision]
"""Something for the trace, with the place that it is about."""


def write_words(
    page: PageContent, region: Region, numbers: Iterator[int], patterns: Mapping[str, str], readers: Readers
) -> list[Note]:
    """Checks the region's critical tokens and gives it its words, in lines that take the next `numbers`."""
    tokens = check_tokens(region.lines, patterns, readers.second)
    styles = {style.line: style for style in measure(region.lines)} if region.lines else {}
    region.words = [word for style in styles.values() for word in _words(style, region, numbers)]

    def place(line: OcrLine, pieces: list[Piece]) -> Box:
        return region.place(styles[line].box(pieces[0].x0, pieces[-1].x1))

    notes: list[Note] = []
    for token in tokens:
        box, confidence = place(token.line, token.pieces), round(min(piece.confidence for piece in token.pieces), 3)
        checked = CriticalToken(
            kind=token.kind,
            text=token.text,
            bbox=page.locate(box),
            confidence=confidence,
            status=token.status,
            candidates=token.candidates,
        )
        notes.append((box, checked))
    for line in region.lines:
        for piece in (piece for piece in line.pieces if piece.alternatives):
            box, reason = place(line, [piece]), "OCR's readings differ, and this is the surest"
            choice = Decision(
                bbox=page.locate(box), chosen=piece.text, source="ocr", alternatives=piece.alternatives, reason=reason
            )
            notes.append((box, choice))
    return notes


def write_trace(page: PageContent, regions: list[Region], notes: list[Note]) -> None:
    """Adds the notes about OCR words that survived the merge with native text, and a record of each region."""
    read = [word.box for word in page.words if word.source == "ocr"]
    kept = [note for box, note in notes if any(box.holds_centre(word) or word.holds_centre(box) for word in read)]
    page.trace.critical_tokens += [note for note in kept if isinstance(note, CriticalToken)]
    page.trace.decisions += [note for note in kept if isinstance(note, Decision)]
    for region in regions:
        request, raster = region.request, region.segments.raster
        turn, skew = 90 * round(raster.degrees / 90) % 360, round((raster.degrees + 45) % 90 - 45, 2)
        steps = [*raster.steps, *[f"rotate {turn}"] * bool(turn), *[f"deskew {skew:.2f}"] * bool(skew)]
        engines = "+".join(dict.fromkeys(word.font for word in region.words)) or "none found"
        page.trace.ocr_regions.append(
            OcrRegion(bbox=page.locate(request.box), cause=request.cause, engine=engines, preprocessing=steps)
        )


def _words(style: LineStyle, region: Region, numbers: Iterator[int]) -> Iterator[Word]:
    line = style.line
    starts = [index for index, piece in enumerate(line.pieces) if not index or not piece.joined]
    gaps = [after.x0 - before.x1 for before, after in pairwise(line.pieces) if not after.joined]
    gulf = min(max(GULF * style.size, 2 * median(gaps) if len(gaps) > 2 else 0), 2 * GULF * style.size)
    number, end = 0, float("-inf")
    for start, stop in pairwise([*starts, len(line.pieces)]):
        pieces = line.pieces[start:stop]
        if pieces[0].x0 - end > gulf:
            number = next(numbers)
        end = pieces[-1].x1
        weakest = min(pieces, key=lambda piece: piece.score)
        yield Word(
            "".join(piece.text for piece in pieces),
            region.place(style.box(pieces[0].x0, end)),
            round(style.size * region.scale, 1),
            number,
            font=weakest.reader.name,
            bold=style.bold[start],
            italic=style.italic[start],
            angle=(line.strip.angle + region.angle) % 360,
            source="ocr",
            confidence=round(weakest.score, 3),
        )
