"""Where a page's tables are. Rules and alignment propose areas; the grid that each one yields is then judged."""

from itertools import groupby

from pagegate.processors.lines import Line
from pagegate.processors.tables.detect.alignments import alignments
from pagegate.processors.tables.detect.bounds import (
    is_highlight,
    with_outer_rows,
    with_row_labels,
    without_title_and_notes,
)
from pagegate.processors.tables.detect.candidate import Candidate
from pagegate.processors.tables.detect.interruptions import uninterrupted_parts
from pagegate.processors.tables.detect.judge import ENOUGH, confidence
from pagegate.processors.tables.detect.lattices import lattices
from pagegate.processors.tables.detect.prose import page_columns
from pagegate.processors.tables.detect.stacks import stacks
from pagegate.processors.tables.detect.text import Text, without_running_lines
from pagegate.processors.tables.grid import Structure, find_structure
from pagegate.processors.tables.leaders import split_leaders
from pagegate.processors.tables.phrases import SLANTED, Phrase, read_phrases, to_lines
from pagegate.processors.tables.ruling import Ruling
from pagegate.processors.tables.wording import is_table_caption
from pagegate.schemas.document import ElementType, PageType, Proposal
from pagegate.schemas.geometry import Box
from pagegate.schemas.page import Block, PageContent, Word

MOST_GUTTERS = 4
"""How often a run of lines is split at the gutters of the page's columns."""
FEWEST_OWN = 4
"""Phrases. A frame round a table, with its title and its notes, has fewer."""
CAPTION_REACH, ROW_REACH = 5.0, 3.0
"""In font sizes."""


def find_tables(page: PageContent, pieces: list[Line]) -> list[Block]:
    """A block for each table, whose words are taken out of `page.words`. Layout calls this first."""
    usable = [word for word in page.words if word.angle in (0, 90, 270) or word.angle in SLANTED]
    words, leaders = split_leaders(usable)
    blocks = []
    for table, sure in _Search(page, words, leaders).run():
        taken = {id(word) for cell in table.cells for phrase in cell.phrases for word in phrase.words}
        # Leaders are in no phrase, and a word that was cut up is there only as copies.
        taken |= {id(word) for word in usable if not word.angle and table.box.holds_centre(word.box)}
        own = (word for word in page.words if id(word) in taken)
        lines = [list(run) for _, run in groupby(own, lambda word: word.line)]
        found = Proposal(source="grid", type=ElementType.TABLE, confidence=sure, reason=_evidence(table))
        blocks.append(Block(ElementType.TABLE, table.box, lines, confidence=sure, proposals=[found]))
        page.words = [word for word in page.words if id(word) not in taken]
    return blocks


def _evidence(table: Structure) -> str:
    parted = "upright rules" if table.walled else "level rules and alignment" if table.ruled_rows else "alignment"
    return f"{table.rows} rows and {table.columns} columns, shown by {parted}"


def _has_cell_for(outer: Structure, nested: Box) -> bool:
    """Whether the nested table lies in one cell of the outer grid, in a row that has a label.

    A page's frame and its title block make a grid too, but there the table's cell has no label beside it.
    """
    home = next((cell for cell in outer.cells if nested.share_in(outer.box_of(cell)) > 0.95), None)
    if home is None or home.first == 0 or home.top != home.bottom or outer.walled < 0.9:
        return False
    labels = [cell for cell in outer.cells if cell.first == 0]
    return len(labels) > 1 and all(cell.phrases for cell in labels[1:])


class _Search:
    """Searches one page for tables, by the strongest evidence first. A table's text is hidden from later tries."""

    def __init__(self, page: PageContent, words: list[Word], leaders: list[Word]) -> None:
        self.page, self.leaders = page, leaders
        self.ruling = Ruling.of(page, words)
        self.text = Text(without_running_lines(read_phrases(words, self.ruling), page.frame, self.ruling))
        self.captions = Text(self.text.phrases)
        """All the text, whatever has been taken or set aside since."""
        self.found: list[tuple[Structure, float]] = []

    def run(self) -> list[tuple[Structure, float]]:
        self._try_lattices()
        for box in stacks(self.ruling, self.text):
            # The rules under a statement's sums take in no labels. Alignment finds such a table whole.
            if with_row_labels(box, self.text) == box:
                self._try(with_outer_rows(box, self.text, self.ruling, closed=True), ruled=True)
        rest = self.text.phrases
        for pictured in (False, True):  # A picture's labels line up with the text beside it only by chance.
            self.text = Text([phrase for phrase in rest if self._is_pictured(phrase) is pictured])
            self._try_aligned([phrase for phrase in self.text.phrases if not phrase.words[0].angle], MOST_GUTTERS)
        return self.found

    def _is_pictured(self, phrase: Phrase) -> bool:
        if phrase.words[0].source != "ocr":
            return False
        return self.page.page_type is PageType.HYBRID or any(box.holds_centre(phrase.box) for box in self.page.pictures)

    def _try_lattices(self) -> None:
        frames = lattices(self.ruling)
        drawn = [rule for rule in self.page.rules if rule.height > rule.width]
        shaded = {box for box in frames if not any(map(box.padded(1).holds_centre, drawn))}
        striped = list(stacks(self.ruling, self.text)) if shaded else []
        for box in frames:
            if is_highlight(box, self.text, frames):
                continue
            if box in shaded:  # Shading makes a lattice of only those rows that it touches.
                box = Box.around([box, *(stack for stack in striped if stack.clipped(box).area > 0)])
            grown = with_outer_rows(with_row_labels(box, self.text), self.text, self.ruling, closed=True)
            entered = (other for other in frames if other.clipped(grown).area > other.clipped(box).area)
            intrudes = any(len(to_lines(self.text.inside(other))) > 1 for other in entered)
            if not self._try_around(box):
                self._try(box if intrudes else grown, ruled=True)

    def _try_around(self, box: Box) -> bool:
        """Tries a boxed table around those already found, as one grid in which their cells are subdivided."""
        inner = [entry for entry in self.found if entry[0].box.share_in(box) > 0.95]
        own = self.text.inside(box)
        if not inner or len(own) < FEWEST_OWN:
            return False
        outer = find_structure(to_lines(own), self.ruling.without([table.box for table, _ in inner]), box)
        if not all(_has_cell_for(outer, table.box) for table, _ in inner):
            return False
        if not (sure := self._confidence(outer, ruled=True)):
            return False
        nested = [phrase for table, _ in inner for cell in table.cells for phrase in cell.phrases]
        self.found = [entry for entry in self.found if entry not in inner]
        self.found.append((find_structure(to_lines(own + nested), self.ruling, box), sure))
        self.text.take(box)
        return True

    def _try_aligned(self, phrases: list[Phrase], gutters: int) -> None:
        for run in alignments(phrases):
            sides = page_columns(run) if gutters else []
            for side in sides:
                self._try_aligned(side, gutters - 1)
            if not sides:
                box = Box.around(line.box for line in run)
                self._try(with_outer_rows(box, self.text, self.ruling, closed=False), ruled=False)

    def _structure(self, box: Box) -> Structure | None:
        phrases = self.text.inside(box)
        return find_structure(to_lines(phrases), self.ruling, box) if len(phrases) > 2 else None

    def _try(self, box: Box, ruled: bool) -> None:
        if any(table.box.clipped(box).area > 0.2 * min(box.area, table.box.area) for table, _ in self.found):
            return
        table = self._structure(box)
        if table and (inner := without_title_and_notes(table)) != table.box:
            table = self._structure(inner)
        if table is None:
            return
        if (parts := uninterrupted_parts(table)) is not None:
            for part in parts:
                self._try_part(part, ruled)
            return
        if (sure := self._confidence(table, ruled)) >= ENOUGH:
            self.text.take(table.box)
            self._keep(table, sure)

    def _confidence(self, table: Structure, ruled: bool) -> float:
        near = self.captions.across(table.box.padded(0, CAPTION_REACH * table.em))
        captioned = any(is_table_caption(phrase.text) for phrase in near)
        dotted = {round(word.box.y1) for word in self.leaders if table.box.holds_centre(word.box)}
        longest_rule = max((rule.width for rule in self.ruling.within(table.box).level), default=0.0)
        return confidence(Candidate(table, self.page, ruled, captioned, len(dotted), longest_rule))

    def _try_part(self, area: Box, ruled: bool) -> None:
        """Tries what lies between two interruptions: the stretch between its rules, or else its aligned lines."""
        rules = [rule for rule in self.ruling.within(area, 0.0).level if rule.width > area.width / 2]
        if ruled and len(rules) > 1 and self.text.inside(closed := Box.around(rules)):
            self._try(with_outer_rows(closed, self.text, self.ruling, closed=True).clipped(area), ruled=True)
        for run in alignments(self.text.inside(area)):
            box = Box.around(line.box for line in run)
            self._try(with_outer_rows(box, self.text, self.ruling, closed=False).clipped(area), ruled=False)

    def _keep(self, table: Structure, sure: float) -> None:
        """Records a table. One with no header, right under a table with the same columns, is merged into that table."""
        for index, (above, as_sure) in enumerate(self.found if table.header_rows == 0 else ()):
            whole, gap = Box.around((above.box, table.box)), table.box.y0 - above.box.y1
            alike = above.columns == table.columns and table.box.width > 0.8 * whole.width
            if alike and 0 <= gap < ROW_REACH * table.em and not self.text.across(whole):
                phrases = [phrase for part in (above, table) for cell in part.cells for phrase in cell.phrases]
                self.found[index] = find_structure(to_lines(phrases), self.ruling, whole), min(sure, as_sure)
                return
        self.found.append((table, sure))
