"""The grid and the content of each table that layout placed."""

from pagegate.processors.contract import Context
from pagegate.schemas.events import Job
from pagegate.schemas.page import PageContent


def tables(page: PageContent, job: Job, context: Context) -> None:
    """Gives each table block its grid."""
