"""Groups a table's lines of text into rows. Lengths are in font sizes."""

from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass
from enum import IntEnum
from itertools import pairwise
from statistics import median

from pagegate.processors.tables.grid.drawing_order import DrawingOrder
from pagegate.processors.tables.phrases import Phrase, PhraseLine, phrases_of
from pagegate.processors.tables.ruling import Border
from pagegate.processors.tables.wording import BULLETS, is_unfinished
from pagegate.schemas.geometry import Box

OVERLAP = -0.2
"""Lines closer than this stand side by side, as when cells of different heights are centred in one row."""
WIDEST_LEADING = 0.85
"""The lines of one cell have less white between them than this."""
JITTER = {"native": 0.1, "ocr": 0.25}
"""Two gaps that differ by less than this are the same."""
TALLEST_CELL = 12
"""Lines."""
LOWEST_EMPTY = 1.1
"""An empty band between two rules is a row if one could write in it."""


@dataclass(slots=True)
class Row:
    lines: list[PhraseLine]
    border: Border | None = None
    """The rule above it."""

    @property
    def phrases(self) -> list[Phrase]:
        return phrases_of(self.lines)


class Start(IntEnum):
    """The strength of the evidence that a line starts a row."""

    NO = 0
    LIKELY = 1
    LABELLED = 2
    """It brings a new label and a new value."""
    SURE = 3
    """It brings new figures too, or the file draws it as a row."""


def find_rows(lines: list[PhraseLine], borders: list[Border], box: Box, em: float, boxed: bool) -> list[Row]:
    """Splits the lines into rows at the borders, and between borders too if the table does not rule every row."""
    bands = _bands(lines, borders, box, em, boxed)
    reader = _Reader(bands, em)
    splits = [reader.split(band.lines) for band in bands]
    body = [[start for _, start in split] for split in (splits[1:] or splits) if split]
    groups = [starts for starts in body if _holds_rows(starts, boxed)]
    grouped = sum(map(len, groups)) >= sum(map(len, body)) / 2
    rows = []
    for index, (band, split) in enumerate(zip(bands, splits, strict=True)):
        open_band = not boxed and (index == 0 or len(body) < 2)
        sure = _holds_sure_rows([start for _, start in split])
        if split and (open_band or sure or (grouped and (index or not splits[1:]))):
            split[0][0].border = band.border
            rows += [row for row, _ in split]
        else:
            rows.append(band)
    return rows


def _holds_sure_rows(starts: list[Start]) -> bool:
    sure = starts.count(Start.SURE)
    return sure > 0 and sure >= sum(map(bool, starts)) / (3 if sure > 1 else 2)


def _holds_rows(starts: list[Start], boxed: bool) -> bool:
    """Whether a band between two rules holds several rows. Two lists in neighbouring boxes only look so."""
    plain, all_starts = sum(start >= Start.LABELLED for start in starts), sum(map(bool, starts))
    return _holds_sure_rows(starts) or plain >= (max(2, 0.85 * all_starts) if boxed else max(1, 0.4 * all_starts))


def _bands(lines: list[PhraseLine], borders: list[Border], box: Box, em: float, boxed: bool) -> list[Row]:
    ys = [border.at for border in borders]
    bands = [Row([]), *(Row([], border) for border in borders)]
    for line in lines:
        bands[bisect_right(ys, line.box.cy)].lines.append(line)
    kept, carried = [], None
    for index, (band, (top, bottom)) in enumerate(zip(bands, pairwise([box.y0, *ys, box.y1]), strict=True)):
        if carried and band.border:
            band.border = band.border.joined(carried)
        sides = borders[max(0, index - 1) : index + 1]
        closed = all(side.cover(box.x0, box.x1) > 0.5 and side.cover(box.x0, box.x0 + em) for side in sides)
        blank_row = boxed and closed and bottom - top > LOWEST_EMPTY * em
        if band.lines or blank_row:
            kept.append(band)
        carried = None if band.lines or blank_row else band.border
    return kept


class _Reader:
    """Weighs, for each line, the spacing and the wording that speak for and against a new row."""

    def __init__(self, bands: list[Row], em: float) -> None:
        self.em, self.order = em, DrawingOrder([phrase for band in bands for phrase in band.phrases])
        by_column = defaultdict[int, list[Phrase]](list)
        for phrase in (phrase for band in bands for phrase in band.phrases):
            self.jitter = JITTER[phrase.words[0].source]
            if phrase.first == phrase.last:
                by_column[phrase.first].append(phrase)
        self.widths = {c: max(p.box.x1 for p in own) - min(p.box.x0 for p in own) for c, own in by_column.items()}
        self.numeric = {c for c, own in by_column.items() if sum(p.figure for p in own) >= 0.4 * len(own)}
        self.capitalised = {c for c, own in by_column.items() if sum(p.text[0].isupper() for p in own) > len(own) / 4}

        plain, others = [], []
        for upper, lower in (pair for band in bands for pair in pairwise(band.lines)):
            pairs = _pairs({phrase.first: phrase for phrase in upper.phrases}, lower)
            gap, wording = self._gap(upper.box, lower.box), self._wording(pairs)
            if any(self._two_figures(*pair) for pair in pairs) or (len(pairs) > 1 and wording > 0):
                plain.append(gap)
            elif gap > OVERLAP:
                others.append(gap)
        self.row_gap = median(plain) if plain else sorted(others)[len(others) * 9 // 10] if others else 0.0
        """The usual white between two rows."""
        tight = sum(gap < self.row_gap - self.jitter for gap in others)
        self.usual_gap_weight = 1.5 if tight > len(others) / 2 else 0.0 if tight else 0.75
        """What that much white says: much if wrapped lines are closer, a little if no cell seems to wrap at all."""

    def _gap(self, upper: Box, lower: Box) -> float:
        """The gap between two lines, in font sizes. It is measured from centres, which OCR places better than edges."""
        return (lower.cy - upper.cy) / self.em - 1

    def split(self, lines: list[PhraseLine]) -> list[tuple[Row, Start]]:
        """The rows that the lines would make, each with how plainly it stands apart from the one before."""
        rows, latest, by_cells = list[Row](), dict[int, Phrase](), len(lines) > 2 and self.order.is_by_cells(lines)
        for index, line in enumerate(lines):
            added = [line]
            if not index or self._starts_row(latest, lines[index - 1], line, by_cells):
                added = [*self._begun_earlier(rows[-1], line), line] if rows and not by_cells else added
                rows.append(Row([]))
                latest = {}
            rows[-1].lines += added
            latest |= {column: p for p in phrases_of(added) for column in range(p.first, p.last + 1)}
        starts = [Start.NO, *(self._plainness(before, row, by_cells) for before, row in pairwise(rows))]
        return list(zip(rows, starts, strict=False))

    def _begun_earlier(self, row: Row, line: PhraseLine) -> list[PhraseLine]:
        """Takes a row's last lines if they are closer to the next, whose tall cells begin above its values."""
        widest, at = self._gap(row.lines[-1].box, line.box) + 2 * self.jitter, len(row.lines)
        for index in range(len(row.lines) - 1, max(0, len(row.lines) - TALLEST_CELL), -1):
            if row.lines[-1].text[-1] in ".:" or any(phrase.figure for phrase in row.lines[index].phrases):
                break
            gap = self._gap(row.lines[index - 1].box, row.lines[index].box)
            if gap > widest and not any(phrase.text[0].islower() for phrase in row.lines[index].phrases):
                widest, at = gap, index
        taken, row.lines[at:] = row.lines[at:], []
        return taken

    def _plainness(self, before: Row, row: Row, by_cells: bool) -> Start:
        if by_cells and self.order.separates(before.phrases, row.phrases):
            return Start.SURE
        latest = {phrase.first: phrase for phrase in before.phrases}
        heads = {phrase.first: phrase for phrase in reversed(row.phrases)}
        pairs = [(latest[column], phrase) for column, phrase in heads.items() if column in latest]
        figures = [lower for upper, lower in pairs if self._two_figures(upper, lower)]
        runs_on = any(self._pair_weight(*pair) <= -2 for pair in pairs if not self._two_figures(*pair))
        after_section = set(latest) == {0} and 0 in heads
        if len(heads) < 2 or (len(latest) < 2 and not after_section) or runs_on:
            return Start.LIKELY
        new_figures = any(phrase.text[0] not in "([" or latest[phrase.first].text[0] in "([" for phrase in figures)
        under_name = any(upper.bold > lower.bold for upper, lower in pairs if not upper.first)
        described = under_name and 3 * len(figures) <= sum(phrase.figure for phrase in latest.values())
        if new_figures and not described and (0 in heads or len(heads) > len(latest) / 2):
            return Start.SURE
        return Start.LABELLED if 0 in heads or len(heads) > 2 else Start.LIKELY

    def _starts_row(self, latest: dict[int, Phrase], previous: PhraseLine, line: PhraseLine, by_cells: bool) -> bool:
        if by_cells and not (line := PhraseLine([p for p in line.phrases if p.native], line.box)).phrases:
            return False  # The labels of a picture in a cell.
        if not (pairs := _pairs(latest, line)):
            return self._gap(previous.box, line.box) > max(OVERLAP, min(self.row_gap - self.jitter, WIDEST_LEADING))
        figures = any(self._two_figures(*pair) for pair in pairs)
        if by_cells and not self.order.follows(*pairs[-1]):
            return True
        if by_cells and set(latest) != {0}:  # A section's name is drawn just before the next label too.
            return figures and _fullness(latest, line) > 0  # Several rows may be typed into one.
        if set(latest) == {0, 1} == set(self.widths) and line.phrases[0].first and latest[1].text[-1] in ".:":
            return False  # A further paragraph of a description.
        if 2 * len(line.phrases) < len(latest) and all(p.first and p.text[0] in "([" for p in line.phrases):
            return False  # A remark on one value.
        if figures:  # Values that are centred on a cell of two lines stand between those lines.
            return self._gap(previous.box, line.box) >= OVERLAP or len(line.phrases) >= len(previous.phrases)
        return self._spacing(pairs) + self._wording(pairs) + _fullness(latest, line) >= 0

    def _two_figures(self, upper: Phrase, lower: Phrase) -> bool:
        return upper.figure and lower.figure and lower.first in self.numeric and not is_unfinished(upper.text)

    def _spacing(self, pairs: list[tuple[Phrase, Phrase]]) -> float:
        gap = max(self._gap(upper.box, lower.box) for upper, lower in pairs)
        if gap > WIDEST_LEADING:
            return 3.0 if gap > self.row_gap - self.jitter else 0.5
        if gap < self.row_gap - self.jitter:
            return -2.5
        return 1.5 if gap > min(0.55, self.row_gap + 2 * self.jitter) else self.usual_gap_weight

    def _wording(self, pairs: list[tuple[Phrase, Phrase]]) -> float:
        return max(-3.0, min(3.0, sum(self._pair_weight(*pair) for pair in pairs)))

    def _pair_weight(self, upper: Phrase, lower: Phrase) -> float:
        """Above 0 if the lower phrase looks like a cell of its own, below 0 if like the rest of the upper one."""
        if upper.bold != lower.bold or (upper.first, upper.last) != (lower.first, lower.last) or upper.text[-1] == ":":
            return 1.5
        if is_unfinished(upper.text):
            return -2.0
        room = self.widths.get(upper.first, 0.0) - upper.box.width - lower.words[0].box.width > 0.5 * self.em
        is_name = lower.words[0].mono or (room and upper.text.islower() and len(upper.words) < 3)
        if lower.text[0].islower() and lower.first in self.capitalised and not is_name:
            return -1.0 if room else -2.0
        if lower.text[0] == "(" or lower.text[0] in BULLETS:
            return -0.5
        if room or min(upper.box.x0 - lower.box.x0, upper.box.x1 - lower.box.x1) > self.em / 2:
            return 1.0
        if lower.first == 0 and lower.words[0].text.istitle() and upper.words[-1].text.islower():
            return 1.0  # Labels in sentence case.
        return -0.5 if len(upper.words) > 1 else 0.25


def _pairs(latest: dict[int, Phrase], line: PhraseLine) -> list[tuple[Phrase, Phrase]]:
    """Pairs each phrase of the line with the one above it in its column, as (upper, lower)."""
    return [(latest[phrase.first], phrase) for phrase in line.phrases if phrase.first in latest]


def _fullness(latest: dict[int, Phrase], line: PhraseLine) -> float:
    """Evidence for a new row from how many columns the line fills. Cells seldom all wrap alike."""
    if not {phrase.first for phrase in line.phrases} >= {phrase.first for phrase in latest.values()}:
        return -0.6
    return min(len(latest) - 1, 2)
