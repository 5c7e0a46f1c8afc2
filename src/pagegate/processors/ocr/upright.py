"""Orientation detection: the marks give the axis of the lines, and a trial reading gives the top."""

import re
from collections.abc import Iterator
from itertools import islice
from statistics import mean

from pagegate.processors.ocr.engine import Recognizer
from pagegate.processors.ocr.image.detection import detect
from pagegate.processors.ocr.image.lines import Strip
from pagegate.processors.ocr.image.raster import Raster
from pagegate.processors.ocr.image.segmentation import Segmentation, segment
from pagegate.processors.ocr.text.pieces import CERTAIN, read_strips
from pagegate.processors.ocr.text.reading import Readers
from pagegate.processors.ocr.text.shapes import looks_printed

SAMPLE_LINES, SAMPLE_LENGTH = 3, 8
"""The start of this many of the longest lines is read, up to this many times their height."""
CLEAR, LEGIBLE = 0.85, 0.7
"""A sample read as well as the first is not tried upside down. One read as well as the second ends the search."""
MARGIN = 0.15
"""How much better another way up must read than the first."""
_ASYMMETRIC = re.compile("[a-zа-я가-힣]")


def set_upright(raster: Raster, slant: float, readers: Readers) -> Segmentation:
    """Segments the raster in the orientation in which a sample of its lines reads best."""
    first = _segment(raster.turned(slant), readers)
    if _is_plainly_upright(list(islice(_printed_starts(first), 1)), readers.first):
        return first
    scored: list[tuple[float, Segmentation, bool]] = []
    for segments in _axes(first, raster, slant, readers):
        sample = _sample(segments)
        # Across its lines, a page falls into scraps, and an engine makes something of a scrap whichever way up it is.
        credit = min(1.0, 2 * _line_length(segments) / max(1.0, _line_length(first)))
        for reader in [readers.first, *(readers.for_languages if sample else ())]:
            scored.append((credit * _legibility(sample, reader), segments, False))
            if scored[-1][0] < CLEAR:
                upside_down = [strip.flipped() for strip in sample]
                scored.append((credit * _legibility(upside_down, reader) - MARGIN / 2, segments, True))
            score, best, flipped = max(scored, key=lambda entry: entry[0])
            if score >= LEGIBLE or (not sample and not slant):
                return segment(best.raster.turned(180)) if flipped else best
    if score < scored[0][0] + MARGIN:
        return first if abs(slant) < 45 else segments  # nothing reads, so the page stays as it is shown
    return segment(best.raster.turned(180)) if flipped else best


def _segment(raster: Raster, readers: Readers) -> Segmentation:
    """Segments for a trial reading. On a page without paper, only the detector finds lines to try."""
    segments = segment(raster)
    if not segments.strips and segments.lettering and (detector := readers.detector()):
        segments.strips = detect(raster, segments.lettering, [], detector)
    return segments


def _is_plainly_upright(sample: list[Strip], reader: Recognizer) -> bool:
    """Whether small letters or syllables read with certainty. Figures and capitals may also read upside down."""
    lines = read_strips(reader, sample)
    return any(line.legibility >= CERTAIN and len(_ASYMMETRIC.findall(line.text)) >= 6 for line in lines)


def _axes(first: Segmentation, raster: Raster, slant: float, readers: Readers) -> Iterator[Segmentation]:
    """The likelier axis, then the other one: a table's columns can line up better than its rows."""
    yield first
    yield _segment(raster.turned(slant - 90 if slant > 0 else slant + 90), readers)


def _line_length(segments: Segmentation) -> float:
    """The mean number of marks in the ten longest lines."""
    return mean(sorted(len(strip.runs) for strip in segments.strips if not strip.angle)[-10:] or [1])


def _printed_starts(segments: Segmentation) -> Iterator[Strip]:
    """The starts of the lines of print, longest line first."""
    level = sorted(
        (strip for strip in segments.strips if not strip.angle), key=lambda strip: -strip.width / strip.height
    )
    starts = (strip.start(SAMPLE_LENGTH) for strip in level[:60])
    return (start for start in starts if len(start.runs) > 1 and looks_printed(start, 0, start.width))


def _sample(segments: Segmentation) -> list[Strip]:
    printed = list(islice(_printed_starts(segments), 3 * SAMPLE_LINES))
    return printed[:: max(1, len(printed) // SAMPLE_LINES)][:SAMPLE_LINES]


def _legibility(sample: list[Strip], reader: Recognizer) -> float:
    """The mean confidence of the better half of the sample. Short lines count less, as they read any way up."""
    lines = read_strips(reader, sample)
    scores = sorted(
        line.legibility * min(1, len(line.text) / 4, line.strip.width / line.strip.height / 2) for line in lines
    )
    return mean(scores[len(scores) // 2 :]) if scores else 0.0
