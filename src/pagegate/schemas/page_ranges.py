"""Parses page ranges such as "3, 5-8, 12-"."""

import re
from functools import lru_cache

LAST_PAGE = 1_000_000
"""Where an open range of pages ends."""


def page_span(pages: str | int) -> range:
    found = re.fullmatch(r"(\d+)\s*(?:([-–])\s*(\d+)?)?", str(pages).strip())
    span = range(int(found[1]), int(found[3] or (LAST_PAGE if found[2] else found[1])) + 1) if found else range(0)
    if not span or not span.start:
        raise ValueError("pages count from 1 and are written as 3, 5-8 or 12-")
    return span


def checked_range(pages: str) -> str:
    """Returns the range without spaces. Raises ValueError if it is malformed."""
    for span in pages.split(","):
        page_span(span)
    return "".join(pages.split())


@lru_cache(maxsize=64)
def selected_pages(pages: str | None, count: int) -> tuple[int, ...]:
    """Returns the sorted page numbers that a range selects from `count` pages. None selects all."""
    spans = map(page_span, (pages or "1-").split(","))
    return tuple(sorted({page for span in spans for page in range(span.start, min(span.stop, count + 1))}))
