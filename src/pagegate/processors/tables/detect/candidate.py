"""A grid that may be a table, with the facts by which it is judged."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from pagegate.processors.tables.detect.page_columns import flowing_share
from pagegate.processors.tables.grid import Structure
from pagegate.processors.tables.grid.cells import RULED, DraftCell
from pagegate.processors.tables.wording import is_figure
from pagegate.schemas.page import PageContent, Word

_WORDED = re.compile(r"\w|[✓✔✗✘●○→]")


@dataclass
class Candidate:
    table: Structure
    page: PageContent
    ruled: bool
    """Rules or shading proposed it, not alignment alone."""
    captioned: bool
    typewritten: bool
    """The whole page is in fixed-pitch type."""

    @cached_property
    def filled(self) -> list[DraftCell]:
        """The cells with a letter or a digit."""
        return [cell for cell in self.table.cells if any(_WORDED.search(phrase.text) for phrase in cell.phrases)]

    @cached_property
    def header(self) -> list[DraftCell]:
        return [cell for cell in self.filled if cell.top < self.table.header_rows]

    @cached_property
    def columns(self) -> list[list[DraftCell]]:
        return self.table.body_columns()

    @cached_property
    def words(self) -> list[Word]:
        return [word for cell in self.filled for phrase in cell.phrases for word in phrase.words]

    @cached_property
    def share(self) -> float:
        """The share of the body's grid positions that have text."""
        table = self.table
        body = (cell for cell in self.filled if cell.top >= table.header_rows)
        places = sum(cell.bottom - cell.top + 1 for cell in body)
        return places / max(1, (table.rows - table.header_rows) * table.columns)

    @cached_property
    def labelled(self) -> bool:
        """Whether nearly every column has a heading."""
        headed = {column for cell in self.header for column in range(cell.first, cell.last + 1)}
        enough = len(self.header) >= min(2, self.table.columns) and len(headed) >= self.table.columns - 1
        return enough and (self.header[0].first > 0 or not is_figure(self.header[0].text))

    @property
    def has_bold_header(self) -> bool:
        return self.labelled and all(cell.phrases[0].bold for cell in self.header)

    @property
    def full(self) -> bool:
        """Whether the columns have headings and hardly a cell is empty."""
        return self.labelled and self.share > 0.85

    @property
    def boxed(self) -> bool:
        """Whether vertical rules separate the columns."""
        return self.ruled and self.table.walled > RULED

    @property
    def ruled_share(self) -> float:
        """The share of its rows that a rule parts from the one before."""
        return self.table.ruled_rows / max(1, self.table.rows - 1)

    @cached_property
    def is_checklist(self) -> bool:
        """Whether every cell is boxed and one column has words in most rows. The others may be nearly empty."""
        table = self.table
        body = table.rows - table.header_rows
        drawn = self.boxed and table.walled > 0.75 and self.ruled_share >= 0.8
        labels = (sum(s.bottom - s.top + 1 for s in column if not s.phrases[0].figure) for column in self.columns)
        return drawn and table.columns > 1 and body > 2 and max(labels) >= 0.7 * body

    @cached_property
    def valued_rows(self) -> int:
        """How many rows have a label in the first column and a figure in another."""
        labelled = {cell.top for cell in self.columns[0] if not cell.phrases[0].figure}
        return len(labelled & {cell.top for column in self.columns[1:] for cell in column if cell.phrases[0].figure})

    @cached_property
    def flowing_share(self) -> float:
        """The largest share of a column's cells into which a sentence runs on, with no rule between."""
        shares = (flowing_share(column) for column in self.columns if column and self.ruled_share < 1)
        return (1 - self.ruled_share) * max(shares, default=0.0)

    @cached_property
    def card_share(self) -> float:
        """The share of its columns with bold names over plain lines, as authors or addresses have. 0 with figures."""
        texts = [[phrase for cell in column for phrase in cell.phrases] for column in self.columns if column]
        if not texts or any(phrase.figure for phrase in texts[-1]):
            return 0.0
        return sum(any(a.bold > b.bold for a, b in pairwise(column)) for column in texts) / len(texts)

    @property
    def code_share(self) -> float:
        """The share of its words in fixed-pitch type. 0 if the page is typewritten or the header is not."""
        headed = self.has_bold_header and sum(not cell.phrases[0].words[0].mono for cell in self.header) > 1
        return 0.0 if self.typewritten or headed else sum(word.mono for word in self.words) / max(1, len(self.words))

    @property
    def may_go_on(self) -> bool:
        """Whether it starts so high on its page that it may be the rest of a table from the page before."""
        return self.page.number > 1 and self.table.box.y0 < 0.15 * self.page.frame.height

    @property
    def framed(self) -> bool:
        """Whether there are rules between its rows or columns, and not only above and below it."""
        return self.ruled and (self.boxed or self.table.ruled_rows > 0)
