"""Where a page's tables are. Rules and alignment propose areas; the grid that each one yields is then judged."""

from itertools import groupby

from pagegate.processors.lines import Line
from pagegate.processors.tables.detect import bounds
from pagegate.processors.tables.detect.alignments import alignments
from pagegate.processors.tables.detect.candidate import Candidate
from pagegate.processors.tables.detect.interruptions import uninterrupted_parts
from pagegate.processors.tables.detect.judge import judge
from pagegate.processors.tables.detect.lattices import lattices
from pagegate.processors.tables.detect.page_columns import page_columns
from pagegate.processors.tables.detect.screening import Screen, is_plain
from pagegate.processors.tables.detect.stacks import stacks
from pagegate.processors.tables.detect.text import Text, is_running_head
from pagegate.processors.tables.grid import Structure, find_structure
from pagegate.processors.tables.phrases import Phrase, PhraseLine, phrases_of, read_phrases, to_lines
from pagegate.processors.tables.ruling import Ruling
from pagegate.processors.tables.wording import is_table_caption
from pagegate.schemas.document import ElementType, PageType, Proposal
from pagegate.schemas.geometry import Box
from pagegate.schemas.page import Block, PageContent

MOST_GUTTERS = 4
"""How often a run of lines is split at the gutters of the page's columns."""
CAPTION_REACH = 5.0
"""In font sizes."""


def find_tables(page: PageContent, pieces: list[Line]) -> list[Block]:
    """A block for each table, whose words are taken out of `page.words`. Layout calls this first."""
    if is_plain(page, pieces):
        return []
    ruling = Ruling.of(page, pieces)
    lines, leaders = read_phrases(pieces)
    lines = lines[1:] if is_running_head(lines, ruling, page.frame) else lines
    blocks = []
    for table, verdict in _Search(page, phrases_of(lines), ruling, Screen(pieces, leaders)).run():
        taken = {id(word) for phrase in table.phrases for word in phrase.words}
        # Leaders are in no phrase, and a word that was cut up is there only as copies.
        taken |= {id(word) for word in page.words if not word.angle and table.box.holds_centre(word.box)}
        own = (word for word in page.words if id(word) in taken)
        runs = [list(run) for _, run in groupby(own, lambda word: word.line)]
        blocks.append(Block(ElementType.TABLE, table.box, runs, confidence=verdict.confidence, proposals=[verdict]))
        page.words = [word for word in page.words if id(word) not in taken]
    return blocks


class _Search:
    """Searches one page for tables, by the strongest evidence first. A table's text is hidden from later tries."""

    def __init__(self, page: PageContent, phrases: list[Phrase], ruling: Ruling, screen: Screen) -> None:
        self.page, self.ruling, self.screen, self.text = page, ruling, screen, Text(phrases)
        self.all_text = Text(self.text.phrases)
        self.found: list[tuple[Structure, Proposal]] = []

    def run(self) -> list[tuple[Structure, Proposal]]:
        self._try_lattices()
        rest = self.text.phrases
        # The labels of a picture line up with the text beside it only by chance.
        for source in ("native", "ocr") if self.page.page_type is PageType.HYBRID else (None,):
            self.text = Text([phrase for phrase in rest if source in (None, phrase.words[0].source)])
            for box in stacks(self.ruling, self.text):
                # The rules under a statement's sums take in no labels. Alignment finds such a table whole.
                if bounds.with_row_labels(box, self.text) == box:
                    self._try(box, ruled=True)
            self._try_aligned([phrase for phrase in self.text.phrases if not phrase.words[0].angle], MOST_GUTTERS)
        return self.found

    def _try_lattices(self) -> None:
        frames = lattices(self.ruling, self.page.frame)
        shaded = {box for box in frames if not self.ruling.within(box).drawn}
        striped = list(stacks(self.ruling, self.text)) if shaded else []
        for box in frames:
            if box in shaded:  # Shading makes a lattice of only those rows that it touches.
                stripes = (stack for stack in striped if stack.clipped(box).area > 0 and stack.width < 2 * box.width)
                box = Box.around([box, *stripes])
            grown = self._grown(box, ruled=True) if len(frames) > 1 else box
            entered = (other for other in frames if other.clipped(grown).area > other.clipped(box).area)
            intrudes = any(len(self._lines(other)) > 1 for other in entered)
            self._try(box, ruled=True, limit=box if intrudes else None)

    def _try_aligned(self, phrases: list[Phrase], gutters: int, limit: Box | None = None) -> None:
        for run in alignments(phrases):
            box = Box.around(line.box for line in run)
            if not self.screen.passes(run, self.ruling.within(box)):
                continue
            for side in (sides := page_columns(run) if gutters else []):
                self._try_aligned(side, gutters - 1)
            if not sides:
                self._try(box, ruled=False, limit=limit)

    def _lines(self, box: Box) -> list[PhraseLine]:
        return to_lines(self.text.inside(box))

    def _grown(self, box: Box, ruled: bool) -> Box:
        labelled = bounds.with_drawn_labels(bounds.with_row_labels(box, self.text), self.text) if ruled else box
        return bounds.with_outer_rows(labelled, self.text, self.ruling, closed=ruled)

    def _may_be_table(self, box: Box) -> bool:
        taken = any(table.box.clipped(box).area > 0.2 * min(box.area, table.box.area) for table, _ in self.found)
        return not taken and self.screen.passes(self._lines(box), self.ruling.within(box))

    def _try(self, box: Box, ruled: bool, limit: Box | None = None) -> None:
        """Tries the area, with the rows that lie outside it but within `limit`. `ruled` says that rules proposed it."""
        if not self._may_be_table(box):
            return
        grown = box if limit == box else self._grown(box, ruled)
        grown = bounds.without_pictures(grown.clipped(limit or grown), self.page.pictures, self.text)
        if grown != box and not self._may_be_table(grown):
            return
        table = find_structure(self._lines(grown), self.ruling, grown)
        if (inner := bounds.without_title_and_notes(table)) != table.box and (lines := self._lines(inner)):
            table = find_structure(lines, self.ruling, inner)
        if (parts := uninterrupted_parts(table)) is not None:
            for part in parts:
                self._try_part(part, ruled)
        elif verdict := judge(self._candidate(table, ruled)):
            self.text.take(table.box)
            self.found.append((table, verdict))

    def _try_part(self, area: Box, ruled: bool) -> None:
        """Tries what lies between two interruptions: the stretch between its rules, or else its aligned lines."""
        rules = [rule for rule in self.ruling.within(area, 0.0).level if rule.width > area.width / 2]
        if ruled and len(rules) > 1:
            self._try(Box.around(rules), ruled=True, limit=area)
        self._try_aligned(self.text.inside(area), gutters=0, limit=area)

    def _candidate(self, table: Structure, ruled: bool) -> Candidate:
        near = self.all_text.across(table.box.padded(0, CAPTION_REACH * table.em))
        captioned = any(is_table_caption(phrase.text) for phrase in near)
        return Candidate(table, self.page, ruled, captioned, self.screen.typewritten)
