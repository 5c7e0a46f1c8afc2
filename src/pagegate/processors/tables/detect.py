"""Where a page's tables are."""

from pagegate.processors.contract import Context
from pagegate.schemas.events import Job
from pagegate.schemas.page import Block, PageContent


def find_tables(page: PageContent, job: Job, context: Context) -> list[Block]:
    """A block for each table, whose words are taken out of `page.words`. Layout calls this first."""
    return []
