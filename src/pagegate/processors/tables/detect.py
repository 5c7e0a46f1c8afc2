"""Where a page's tables are."""

from itertools import groupby

from pagegate.processors.boxes import clusters
from pagegate.processors.contract import Context
from pagegate.schemas.document import ElementType
from pagegate.schemas.events import Job
from pagegate.schemas.geometry import Box
from pagegate.schemas.page import Block, PageContent


def find_tables(page: PageContent, job: Job, context: Context) -> list[Block]:
    """A block for each table, whose words are taken out of `page.words`. Layout calls this first."""
    blocks = []
    for group in clusters(page.rules, 2, 2):
        rules = [page.rules[index] for index in group]
        level = sum(rule.width > rule.height for rule in rules)
        if level < 3 or len(rules) - level < 3:
            continue
        box = Box.around(rules)
        words = [word for word in page.words if box.holds_centre(word.box)]
        lines = [list(run) for _, run in groupby(words, lambda word: word.line)]
        if len(words) >= 4 and not any(not s.rectangular and box.holds_centre(s.box) for s in page.shapes):
            blocks.append(Block(ElementType.TABLE, box, lines, confidence=0.9))
            page.words = [word for word in page.words if not box.holds_centre(word.box)]
    return blocks
