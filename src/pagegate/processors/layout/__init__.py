"""Regions, roles and reading order."""

from itertools import groupby

from pagegate.processors.contract import Context
from pagegate.processors.tables.detect import find_tables
from pagegate.schemas.document import ElementType
from pagegate.schemas.events import Job
from pagegate.schemas.geometry import Box
from pagegate.schemas.page import Block, PageContent


def layout(page: PageContent, job: Job, context: Context) -> None:
    page.trace.characters = sum(len(word.text) for word in page.words)
    page.blocks = find_tables(page, job, context)
    for _, run in groupby(page.words, lambda word: word.line):
        line = list(run)
        page.blocks.append(Block(ElementType.PARAGRAPH, Box.around(word.box for word in line), [line]))
    page.blocks.sort(key=lambda block: (block.box.y0, block.box.x0))
    page.words = []
