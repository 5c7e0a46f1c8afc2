"""Which way up a page is. Its marks show how its lines run; only reading them shows which end is the top."""

from collections.abc import Iterator
from dataclasses import replace
from statistics import mean

from pagegate.processors.ocr.engine import Recognizer
from pagegate.processors.ocr.pieces import read_strips
from pagegate.processors.ocr.raster import Raster
from pagegate.processors.ocr.reading import Readers
from pagegate.processors.ocr.sheet import Sheet, survey

SAMPLE_LINES, SAMPLE_LENGTH = 4, 12
"""The start of this many of the longest lines is read, up to this many times their height."""
CLEAR, LEGIBLE = 0.85, 0.7
"""A sample read as well as the first is not tried upside down. One read as well as the second ends the search."""
MARGIN = 0.15
"""How much better another way up must read than the first."""


def set_upright(raster: Raster, slant: float, readers: Readers) -> Sheet:
    first = survey(raster.turned(slant), readers.detector)
    scored: list[tuple[float, Sheet, bool]] = []
    for sheet in _axes(first, raster, slant, readers):
        for reader in _recognizers(readers):
            scored.append((_legibility(sheet, reader, flipped=False), sheet, False))
            if scored[-1][0] < CLEAR:
                scored.append((_legibility(sheet, reader, flipped=True) - MARGIN / 2, sheet, True))
            score, best, flipped = max(scored, key=lambda entry: entry[0])
            if score >= LEGIBLE or not sheet.strips:
                return survey(best.raster.turned(180), readers.detector) if flipped else best
    if score < scored[0][0] + MARGIN:
        return first if abs(slant) < 45 else sheet  # nothing reads, so the page stays as it is shown
    return survey(best.raster.turned(180), readers.detector) if flipped else best


def _axes(first: Sheet, raster: Raster, slant: float, readers: Readers) -> Iterator[Sheet]:
    """The columns of a table of figures can line up better than its rows."""
    yield first
    yield survey(raster.turned(slant - 90 if slant > 0 else slant + 90), readers.detector)


def _recognizers(readers: Readers) -> Iterator[Recognizer]:
    yield readers.latin
    yield from filter(None, map(readers.foreign, readers.languages))


def _legibility(sheet: Sheet, reader: Recognizer, *, flipped: bool) -> float:
    level = [strip for strip in sheet.strips if not strip.angle and strip.height > 0.5 * strip.em]
    longest = sorted(level, key=lambda strip: -len(strip.runs))[: 3 * SAMPLE_LINES]
    sample = []
    for strip in longest[:: max(1, len(longest) // SAMPLE_LINES)][:SAMPLE_LINES]:
        start = replace(strip, image=strip.image[:, : SAMPLE_LENGTH * strip.height])
        sample.append(start.flipped() if flipped else start)
    lines = read_strips(reader, sample)
    # The better half, since a page may hold two scripts or a formula.
    scores = sorted(
        (line.legibility * min(1, len(line.text) / 4, line.strip.box.width / line.strip.height / 2) for line in lines),
        reverse=True,
    )
    return mean(scores[: (len(scores) + 1) // 2]) if scores else 0.0
