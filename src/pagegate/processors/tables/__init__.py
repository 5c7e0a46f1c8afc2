"""Tables. Layout asks `detect` where they are; this stage finds each one's grid and fills its cells."""

from itertools import groupby

from pagegate.processors.contract import Context
from pagegate.processors.lines import split_runs
from pagegate.processors.tables.content import fill
from pagegate.processors.tables.grid import find_structure
from pagegate.processors.tables.phrases import read_phrases
from pagegate.processors.tables.ruling import Ruling
from pagegate.schemas.document import ElementType
from pagegate.schemas.events import Job
from pagegate.schemas.geometry import Box
from pagegate.schemas.page import PageContent


def tables(page: PageContent, job: Job, context: Context) -> None:
    """Gives each table block its grid."""
    blocks = [block for block in page.blocks if block.type is ElementType.TABLE]
    if not blocks:
        return
    pieces = [split_runs(word for line in block.lines for word in line) for block in blocks]
    ruling = Ruling.of(page, [piece for own in pieces for piece in own])
    for block, own in zip(blocks, pieces, strict=True):
        lines, leaders = read_phrases(own)
        block.grid = fill(find_structure(lines, ruling, block.box))
        block.box = Box.around([block.box, *(cell.box for cell in block.grid.cells)])
        block.lines = [list(run) for _, run in groupby(leaders, lambda word: word.line)]
