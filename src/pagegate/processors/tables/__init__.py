"""Tables. Layout asks `detect` where they are; this stage finds each one's grid and fills its cells."""

from itertools import groupby

from pagegate.processors.contract import Context
from pagegate.processors.tables.content import fill
from pagegate.processors.tables.grid import find_structure
from pagegate.processors.tables.leaders import split_leaders
from pagegate.processors.tables.phrases import read_phrases, to_lines
from pagegate.processors.tables.ruling import Ruling
from pagegate.schemas.document import ElementType
from pagegate.schemas.events import Job
from pagegate.schemas.geometry import Box
from pagegate.schemas.page import PageContent


def tables(page: PageContent, job: Job, context: Context) -> None:
    """Gives each table block its grid."""
    blocks = [block for block in page.blocks if block.type is ElementType.TABLE]
    ruling = Ruling.of(page, [word for block in blocks for line in block.lines for word in line])
    for block in blocks:
        words, leaders = split_leaders([word for line in block.lines for word in line])
        lines = to_lines(read_phrases(words, ruling))
        block.grid = fill(find_structure(lines, ruling, block.box))
        block.box = Box.around([block.box, *(cell.box for cell in block.grid.cells)])
        block.lines = [list(run) for _, run in groupby(leaders, lambda word: word.line)]
