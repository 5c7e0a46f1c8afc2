"""Links and emphasis, written around their stretches of a text."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from html import escape

from pagegate.schemas.document import Inline

SAFE_TARGET = re.compile(r"(?:https?|ftp)://|mailto:|tel:", re.IGNORECASE)
"""A link to anything else, such as a script or a local file, is written as plain text."""
HTML_TAGS = {"bold": "strong", "italic": "em"}

Wrap = Callable[[Inline, str], str]


def usable(text: str, inlines: Sequence[Inline], start: int = 0, end: int | None = None) -> list[Inline]:
    """The inlines that still match the text and are safe to follow, cut to `text[start:end]` and relative to it."""
    found = []
    for each in inlines:
        if text.startswith(each.text, each.start) and (each.kind != "link" or SAFE_TARGET.match(each.target or "")):
            first = max(each.start, start)
            stretch = text[first : min(each.start + len(each.text), len(text) if end is None else end)]
            if stretch.strip():
                place = first - start + len(stretch) - len(stretch.lstrip())
                found.append(replace(each, start=place, text=stretch.strip()))
    return sorted(found, key=lambda each: (each.start, -len(each.text), each.kind != "link"))


def marked_up(text: str, inlines: list[Inline], plain: Callable[[str], str], wrap: Wrap) -> str:
    """The text with its `usable` inlines wrapped. One that overlaps the end of an earlier one is left out."""

    def stretch(start: int, end: int, index: int) -> tuple[str, int]:
        pieces = []
        while index < len(inlines) and (each := inlines[index]).start < end:
            index += 1
            if start <= each.start and (stop := each.start + len(each.text)) <= end:
                inner, index = stretch(each.start, stop, index)
                pieces += [plain(text[start : each.start]), wrap(each, inner)]
                start = stop
        return "".join([*pieces, plain(text[start:end])]), index

    return stretch(0, len(text), 0)[0]


def inline_html(text: str, inlines: Sequence[Inline], *, quote: bool = True) -> str:
    def wrap(inline: Inline, inner: str) -> str:
        if inline.kind == "link":
            return f'<a href="{escape(inline.target or "")}" rel="noopener noreferrer">{inner}</a>'
        return f"<{HTML_TAGS[inline.kind]}>{inner}</{HTML_TAGS[inline.kind]}>"

    return marked_up(text, usable(text, inlines), lambda plain: escape(plain, quote=quote), wrap)
