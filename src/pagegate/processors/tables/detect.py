"""Where a page's tables are. Rules and alignment propose areas; the grid that each one yields is then judged."""

from bisect import bisect_left
from itertools import groupby, pairwise

from pagegate.processors.contract import Context
from pagegate.processors.tables.columns import find_edges, place
from pagegate.processors.tables.grid import Structure, find_structure
from pagegate.processors.tables.judge import ENOUGH, PROSE_WIDTH, confidence
from pagegate.processors.tables.phrases import (
    Line,
    Phrase,
    font_size,
    phrases_of,
    read_phrases,
    split_leaders,
    to_lines,
)
from pagegate.processors.tables.regions import Text, alignments, extended, lattices, stacks
from pagegate.processors.tables.ruling import Ruling
from pagegate.processors.tables.wording import CAPTION, NOTE, TABLE_CAPTION
from pagegate.schemas.document import ElementType
from pagegate.schemas.events import Job
from pagegate.schemas.geometry import Box
from pagegate.schemas.page import Block, PageContent

MOST_PAGE_COLUMNS = 4
CAPTION_REACH = 5.0
ROW_WHITE = 0.8


def find_tables(page: PageContent, job: Job, context: Context) -> list[Block]:
    """A block for each table, whose words are taken out of `page.words`. Layout calls this first."""
    words, leaders = split_leaders([word for word in page.words if word.angle in (0, 90, 270)])
    if len(words) < 3:
        return []
    ruling = Ruling.of(page, words)
    search = _Search(page, ruling, Text(read_phrases(words, ruling)))
    search.run()
    blocks = []
    for table, sure in search.found:
        taken = {id(word) for slot in table.slots for phrase in slot.phrases for word in phrase.words}
        taken |= {id(word) for word in leaders if table.box.holds_centre(word.box)}
        own = (word for word in page.words if id(word) in taken)
        lines = [list(run) for _, run in groupby(own, lambda word: word.line)]
        blocks.append(Block(ElementType.TABLE, table.box, lines, confidence=sure))
        page.words = [word for word in page.words if id(word) not in taken]
    return blocks


class _Search:
    def __init__(self, page: PageContent, ruling: Ruling, text: Text) -> None:
        self.page, self.ruling, self.text = page, ruling, text
        self.found: list[tuple[Structure, float]] = []

    def run(self) -> None:
        frames = list(lattices(self.ruling))
        drawn = [rule for rule in self.page.rules if rule.height > rule.width]
        shaded = [box for box in frames if not any(box.padded(1).holds_centre(rule) for rule in drawn)]
        striped = list(stacks(self.ruling, self.text)) if shaded else []
        for box in frames:
            if box in shaded:  # Shading makes a lattice of only those rows that it touches.
                box = Box.around([box, *(stack for stack in striped if stack.clipped(box).area > 0)])
            grown = extended(box, self.text, self.ruling, closed=True)
            enters_another = any(
                other.clipped(grown).area > other.clipped(box).area for other in frames
            )
            self._try(box if enters_another else grown, ruled=True)
        for box in stacks(self.ruling, self.text):
            self._try(extended(box, self.text, self.ruling, closed=True), ruled=True)
        self._try_aligned([phrase for phrase in self.text.phrases if not phrase.words[0].angle], MOST_PAGE_COLUMNS)

    def _try(self, box: Box, ruled: bool) -> bool:
        lines = to_lines(self.text.inside(box))
        if not lines or any(table.box.share_in(box) > 0.2 for table, _ in self.found):
            return False
        table = find_structure(lines, self.ruling, box)
        inner = _without_title_and_notes(table)
        if inner != table.box and (lines := to_lines(self.text.inside(inner))):
            table = find_structure(lines, self.ruling, inner)
        sure = confidence(table, self.page, ruled, self._captioned(table))
        if sure >= ENOUGH:
            self.found.append((table, sure))
            self.text.take(table.box)
        return sure >= ENOUGH

    def _captioned(self, table: Structure) -> bool:
        near = self.text.across(table.box.padded(0, CAPTION_REACH * table.em))
        return any(TABLE_CAPTION.match(phrase.text) for phrase in near)

    def _try_aligned(self, phrases: list[Phrase], depth: int) -> None:
        for run in alignments(phrases):
            box = Box.around(line.box for line in run)
            sides = _page_columns(run, box) if depth else []
            if not sides:
                self._try(extended(box, self.text, self.ruling, closed=False), ruled=False)
            for side in sides:
                self._try_aligned(side, depth - 1)


def _page_columns(run: list[Line], box: Box) -> list[list[Phrase]]:
    """The run's text on each side of a page's gutter, if one of its columns is running text."""
    em = font_size(run)
    if _comes_in_rows(run, em):
        return []
    edges = find_edges(run, [], box, em)
    columns: list[list[Phrase]] = [[] for _ in range(len(edges) + 1)]
    for phrase in phrases_of(place(run, edges)):
        columns[phrase.first].append(phrase)
    for index, column in enumerate(columns if edges else ()):
        if _is_running_text(column, [p for other in columns if other is not column for p in other], em):
            left, right = ([p for other in side for p in other] for side in (columns[:index], columns[index + 1 :]))
            return [side for side in (left, column, right) if side]
    return []


def _comes_in_rows(run: list[Line], em: float) -> bool:
    """Whether white runs right across every few lines, with a fresh start under it. Columns of prose seldom agree so."""
    gaps = [lower.box.y0 - upper.box.y1 for upper, lower in pairwise(run)]
    under_white = [line for line, gap in zip(run[1:], gaps, strict=True) if gap > ROW_WHITE * em]
    fresh = sum(not any(phrase.text[0].islower() for phrase in line.phrases) for line in under_white)
    return fresh >= max(2, len(run) / 7, 0.8 * len(under_white))


def _is_running_text(column: list[Phrase], beside: list[Phrase], em: float) -> bool:
    """Long lines that run on regardless of what stands beside them. In a table, a new row starts a new sentence."""
    wide = [phrase for phrase in column if phrase.box.width > PROSE_WIDTH * em and len(phrase.words) > 3]
    if len(wide) < max(2, len(column) / 3):
        return False
    width = sorted(phrase.box.width for phrase in wide)[len(wide) * 3 // 4]
    wrapped = [
        lower.box.cy
        for upper, lower in pairwise(column)
        if upper.box.width + lower.words[0].box.width > 0.9 * width
        and len(upper.words) > 3
        and lower.box.cy - upper.box.cy < 2.1 * em
        and upper.text[-1] not in ".!?"
        and not lower.text[0].isupper()
    ]
    if len(wrapped) < max(2, len(column) / 4):
        return False

    def mid_sentence(phrase: Phrase) -> bool:
        at = bisect_left(wrapped, phrase.box.cy - 0.7 * em)
        return at < len(wrapped) and wrapped[at] < phrase.box.cy + 0.7 * em

    left = min((phrase.first for phrase in beside), default=0)
    starts = [p for p in beside if p.first == left and not p.text[0].islower()]
    long_too = sum(p.box.width > PROSE_WIDTH * em for p in beside) > len(beside) / 2
    return long_too or sum(map(mid_sentence, starts)) > 0.35 * len(starts)


def _without_title_and_notes(table: Structure) -> Box:
    """A frame often also holds the table's title and its notes, each in a cell of full width."""
    if table.columns < 2:
        return table.box
    by_row: dict[int, list[str]] = {}
    whole = {slot.top: slot for slot in table.slots if slot.last - slot.first + 1 == table.columns and slot.phrases}
    for slot in table.slots:
        if slot.phrases:
            by_row.setdefault(slot.top, []).append(slot.text)
    top, bottom = 0, table.rows
    while top < bottom - 2 and len(by_row.get(top, ())) == 1:
        plain_below = len(by_row.get(top + 1, ())) >= max(2, table.columns - 1) and table.header_rows > top + 1
        if not (CAPTION.match(by_row[top][0]) or (top in whole and (plain_below or len(by_row[top][0]) > 60))):
            break
        top += 1
    while top < bottom - 2 and len(by_row.get(bottom - 1, ())) == 1:
        text = by_row[bottom - 1][0]
        if not (NOTE.match(text) or CAPTION.match(text) or (bottom - 1 in whole and len(text) > 120)):
            break
        bottom -= 1
    return Box(table.xs[0], table.ys[top], table.xs[-1], table.ys[bottom])
