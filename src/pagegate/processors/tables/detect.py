"""Where a page's tables are. Rules and alignment propose areas; the grid that each one yields is then judged."""

from itertools import groupby

from pagegate.processors.contract import Context
from pagegate.processors.tables.grid import Structure, find_structure
from pagegate.processors.tables.judge import ENOUGH, confidence
from pagegate.processors.tables.lookalikes import Candidate
from pagegate.processors.tables.phrases import (
    Phrase,
    read_phrases,
    split_leaders,
    to_lines,
)
from pagegate.processors.tables.prose import page_columns
from pagegate.processors.tables.regions import Text, alignments, extended, lattices, stacks, without_running_lines
from pagegate.processors.tables.ruling import Ruling
from pagegate.processors.tables.wording import CAPTION, LEADER, NOTE, TABLE_CAPTION
from pagegate.schemas.document import ElementType
from pagegate.schemas.events import Job
from pagegate.schemas.geometry import Box
from pagegate.schemas.page import Block, PageContent, Word

MOST_PAGE_COLUMNS = 4
CAPTION_REACH = 5.0
"""In font sizes."""


def find_tables(page: PageContent, job: Job, context: Context) -> list[Block]:
    """A block for each table, whose words are taken out of `page.words`. Layout calls this first."""
    words, leaders = split_leaders([word for word in page.words if word.angle in (0, 90, 270)])
    if len(words) < 3:
        return []
    ruling = Ruling.of(page, words)
    search = _Search(
        page, ruling, Text(without_running_lines(read_phrases(words, ruling), page.frame, ruling)), leaders
    )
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
    """Tries the strongest evidence first. Text that a table takes is gone for the later tries."""

    def __init__(self, page: PageContent, ruling: Ruling, text: Text, leaders: list[Word]) -> None:
        self.page, self.ruling, self.text, self.leaders = page, ruling, text, leaders
        self.found: list[tuple[Structure, float]] = []

    def run(self) -> None:
        self._try_lattices()
        for box in stacks(self.ruling, self.text):
            self._try(extended(box, self.text, self.ruling, closed=True), ruled=True)
        self._try_aligned([phrase for phrase in self.text.phrases if not phrase.words[0].angle], MOST_PAGE_COLUMNS)

    def _try_lattices(self) -> None:
        frames = list(lattices(self.ruling))
        drawn = [rule for rule in self.page.rules if rule.height > rule.width]
        shaded = {box for box in frames if not any(map(box.padded(1).holds_centre, drawn))}
        striped = list(stacks(self.ruling, self.text)) if shaded else []
        for box in frames:
            if box in shaded:  # Shading makes a lattice of only those rows that it touches.
                box = Box.around([box, *(stack for stack in striped if stack.clipped(box).area > 0)])
            grown = extended(box, self.text, self.ruling, closed=True)
            intrudes = grown != box and any(other.clipped(grown).area > other.clipped(box).area for other in frames)
            self._try(box if intrudes else grown, ruled=True)

    def _try_aligned(self, phrases: list[Phrase], depth: int) -> None:
        for run in alignments(phrases):
            sides = page_columns(run) if depth else []
            for side in sides:
                self._try_aligned(side, depth - 1)
            if not sides:
                box = Box.around(line.box for line in run)
                self._try(extended(box, self.text, self.ruling, closed=False), ruled=False)

    def _try(self, box: Box, ruled: bool) -> None:
        lines = to_lines(self.text.inside(box))
        if not lines or any(table.box.share_in(box) > 0.2 for table, _ in self.found):
            return
        table = find_structure(lines, self.ruling, box)
        inner = _without_title_and_notes(table)
        if inner != table.box and (lines := to_lines(self.text.inside(inner))):
            table = find_structure(lines, self.ruling, inner)
        near = self.text.across(table.box.padded(0, CAPTION_REACH * table.em))
        captioned = any(TABLE_CAPTION.match(phrase.text) for phrase in near)
        dotted = {round(word.box.y1) for word in self.leaders if table.box.holds_centre(word.box)}
        dotted |= {round(line.box.y1) for line in lines if LEADER.search(line.text)}
        sure = confidence(Candidate(table, self.page, ruled, captioned, len(dotted)))
        if sure >= ENOUGH:
            self.found.append((table, sure))
            self.text.take(table.box)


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
