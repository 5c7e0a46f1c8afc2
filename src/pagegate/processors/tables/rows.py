"""A table's lines of text into rows. Lengths are in font sizes."""

from bisect import bisect_right
from dataclasses import dataclass
from enum import IntEnum
from itertools import pairwise
from statistics import median

from pagegate.processors.tables.phrases import Line, Phrase, phrases_of
from pagegate.processors.tables.ruling import Fence
from pagegate.processors.tables.wording import BULLETS, is_unfinished
from pagegate.schemas.geometry import Box

OVERLAP = -0.2
"""Lines closer than this stand side by side, as when cells of different heights are centred in one row."""
WIDEST_LEADING = 0.85
"""The lines of one cell have less white between them than this."""
JITTER = {"native": 0.1, "ocr": 0.25}
"""Two gaps that differ by less than this are the same."""
LOWEST_EMPTY = 1.1
"""An empty band between two rules is a row if one could write in it."""


@dataclass(slots=True)
class Row:
    lines: list[Line]
    fence: Fence | None = None
    """The rule above it."""

    @property
    def phrases(self) -> list[Phrase]:
        return phrases_of(self.lines)


class Start(IntEnum):
    """How plainly a line starts a row."""

    NO = 0
    LIKELY = 1
    LABELLED = 2
    """It brings a new label and a new value."""
    FIGURES = 3
    """It brings new figures too."""


def find_rows(lines: list[Line], fences: list[Fence], box: Box, em: float, boxed: bool) -> list[Row]:
    """Rules part rows. Whether lines between two rules are rows too depends on how the whole table is ruled."""
    bands = _bands(lines, fences, box, em, boxed)
    reader = _Reader(bands, em)
    starts = [reader.starts(band.lines) for band in bands]
    body = [found for found in (starts[1:] if len(starts) > 1 else starts) if found]
    grouped = sum(len(found) for found in body if _holds_rows(found, boxed)) >= sum(map(len, body)) / 2
    rows = []
    for index, (band, found) in enumerate(zip(bands, starts, strict=True)):
        open_band = not boxed and (index == 0 or len(body) < 2)
        several = open_band or _holds_figures(found) or (grouped and (index > 0 or len(bands) == 1))
        rows.append(Row(band.lines[:1], band.fence))
        for line, start in zip(band.lines[1:], found[1:], strict=True):
            if several and start:
                rows.append(Row([line]))
            else:
                rows[-1].lines.append(line)
    return rows


def _holds_figures(starts: list[Start]) -> bool:
    figures = starts.count(Start.FIGURES)
    return figures > 0 and figures >= sum(map(bool, starts)) / (3 if figures > 1 else 2)


def _holds_rows(starts: list[Start], boxed: bool) -> bool:
    """Two lists in neighbouring boxes also look like rows, but one of them ends first."""
    plain, all_starts = sum(start >= Start.LABELLED for start in starts), sum(map(bool, starts))
    return _holds_figures(starts) or plain >= (max(2, 0.85 * all_starts) if boxed else max(1, all_starts / 2))


def _bands(lines: list[Line], fences: list[Fence], box: Box, em: float, boxed: bool) -> list[Row]:
    ys = [fence.at for fence in fences]
    bands = [Row([]), *(Row([], fence) for fence in fences)]
    for line in lines:
        bands[bisect_right(ys, line.box.cy)].lines.append(line)
    kept, carried = [], None
    for band, (top, bottom) in zip(bands, pairwise([box.y0, *ys, box.y1]), strict=True):
        if carried and band.fence:
            band.fence = band.fence.joined(carried)
        blank_row = boxed and bottom - top > LOWEST_EMPTY * em
        if band.lines or blank_row:
            kept.append(band)
        carried = None if band.lines or blank_row else band.fence
    return kept


class _Reader:
    """Weighs, for each line, the spacing and the wording that speak for and against a new row."""

    def __init__(self, bands: list[Row], em: float) -> None:
        self.em = em
        phrases = [phrase for band in bands for phrase in band.phrases]
        self.jitter = JITTER[phrases[0].words[0].source]
        self.extents: dict[int, tuple[float, float]] = {}
        for phrase in phrases:
            if phrase.first == phrase.last:
                left, right = self.extents.get(phrase.first, (phrase.box.x0, phrase.box.x1))
                self.extents[phrase.first] = min(left, phrase.box.x0), max(right, phrase.box.x1)
        self.row_gap = self._row_gap(bands)

    def _gap(self, upper: Box, lower: Box) -> float:
        """Taken between centres, which OCR places better than edges."""
        return (lower.cy - upper.cy) / self.em - 1

    def _row_gap(self, bands: list[Row]) -> float:
        """The usual white between two lines that plainly are two rows."""
        plain, others = [], []
        for band in bands:
            for upper, lower in pairwise(band.lines):
                above = {phrase.first: phrase for phrase in upper.phrases}
                pairs = [(above[phrase.first], phrase) for phrase in lower.phrases if phrase.first in above]
                gap = self._gap(upper.box, lower.box)
                if any(_two_figures(*pair) for pair in pairs) or (len(pairs) > 1 and self._wording(pairs) > 0):
                    plain.append(gap)
                elif gap > OVERLAP:
                    others.append(gap)
        return median(plain) if plain else sorted(others)[len(others) * 9 // 10] if others else 0.0

    def starts(self, lines: list[Line]) -> list[Start]:
        found, latest = list[Start](), dict[int, Phrase]()
        for index, line in enumerate(lines):
            start = self._start(latest, lines[index - 1], line, lines[index + 1 : index + 2]) if index else Start.NO
            if start:
                latest = {}
            latest |= {column: phrase for phrase in line.phrases for column in range(phrase.first, phrase.last + 1)}
            found.append(start)
        return found

    def _start(self, latest: dict[int, Phrase], previous: Line, line: Line, following: list[Line]) -> Start:
        pairs = [(latest[phrase.first], phrase) for phrase in line.phrases if phrase.first in latest]
        if not pairs:
            gap = self._gap(previous.box, line.box)
            return Start.LIKELY if gap > max(OVERLAP, min(self.row_gap - self.jitter, WIDEST_LEADING)) else Start.NO
        labelled = len(line.phrases) > 1 and line.phrases[0].first == 0 and self._wording(pairs[:1]) > -1
        figures = sum(_two_figures(*pair) for pair in pairs)
        if figures and (figures > 1 or self._wording(pairs) > -1):
            bracketed = all(lower.text[0] in "([" and upper.text[0] not in "([" for upper, lower in pairs)
            return Start.FIGURES if (labelled or figures > 1) and not bracketed else Start.LIKELY
        weight = self._spacing(pairs) + self._wording(pairs) + _fullness(latest, line)
        if following and len(line.phrases) == 1 < len(following[0].phrases):
            weight += 2 * self._runs_on(line.phrases[0], following[0].phrases[0])
        if weight < 0:
            return Start.NO
        if labelled and any(phrase.figure for phrase in line.phrases[1:]) and any(p.figure for p in latest.values()):
            return Start.FIGURES
        return Start.LABELLED if labelled else Start.LIKELY

    def _spacing(self, pairs: list[tuple[Phrase, Phrase]]) -> float:
        gap = max(self._gap(upper.box, lower.box) for upper, lower in pairs)
        if gap > WIDEST_LEADING:
            return 3.0 if gap > self.row_gap - self.jitter else 0.5
        if gap < self.row_gap - self.jitter:
            return -2.5
        return 2.0 if gap > self.row_gap + 2 * self.jitter else 1.5 if gap > 0.55 else 0.0

    def _wording(self, pairs: list[tuple[Phrase, Phrase]]) -> float:
        return max(-3.0, min(3.0, sum(self._pair_weight(*pair) for pair in pairs)))

    def _pair_weight(self, upper: Phrase, lower: Phrase) -> float:
        """Above 0 if the lower phrase looks like a cell of its own, below 0 if like the rest of the upper one."""
        if upper.bold != lower.bold or (upper.first, upper.last) != (lower.first, lower.last) or upper.text[-1] == ":":
            return 1.5
        if is_unfinished(upper.text):
            return -2.0
        left, right = self.extents.get(upper.first, (upper.box.x0, upper.box.x1))
        room = right - left - upper.box.width - lower.words[0].box.width > 0.5 * self.em
        if lower.text[0].islower() and not upper.text[0].islower():
            return -1.0 if room else -2.0
        if lower.text[0] == "(" or lower.text[0] in BULLETS:
            return -0.5
        if room or (lower.box.x0 < upper.box.x0 - self.em / 2 and lower.box.x1 < upper.box.x1 - self.em / 2):
            return 1.0
        return -0.5 if len(upper.words) > 1 else 0.25

    def _runs_on(self, upper: Phrase, lower: Phrase) -> bool:
        """Whether a label begins here and ends on the next line, which holds its values."""
        return upper.first == lower.first and not upper.text[0].islower() and self._pair_weight(upper, lower) <= -2


def _two_figures(upper: Phrase, lower: Phrase) -> bool:
    return upper.figure and lower.figure and not is_unfinished(upper.text)


def _fullness(latest: dict[int, Phrase], line: Line) -> float:
    """Cells seldom all wrap alike, so a line with text in every column is a row."""
    columns = {phrase.first for phrase in line.phrases}
    if columns >= {phrase.first for phrase in latest.values()}:
        return 1.0 if len(latest) > 1 else 0.0
    return 0.5 if len(columns) > 1 and 0 in columns and len(columns) >= len(latest) - 1 > 1 else -0.6
