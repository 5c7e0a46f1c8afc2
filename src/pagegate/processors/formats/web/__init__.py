"""Web pages (HTML): the main content, as a browser shows it without running a script or fetching anything."""

import base64
import binascii
import re
from functools import cached_property
from urllib.parse import unquote

from selectolax.lexbor import LexborHTMLParser

from pagegate.processors.formats.backend import Declarative
from pagegate.processors.formats.blocks import Content
from pagegate.processors.formats.media import decoded
from pagegate.processors.formats.web.reader import HtmlReader
from pagegate.processors.formats.web.selection import hidden_nodes, surrounding_nodes
from pagegate.processors.refusal import RefusedError
from pagegate.schemas.policy import Limits
from pagegate.schemas.reasons import ReasonCode

INLINE_PICTURE = re.compile(r"""(?:src=["']?|\]\()(data:image/[\w.+-]+;base64,[^"'>)]+)""", re.IGNORECASE)
DECLARED_CHARSET = re.compile(rb"(?i)<meta[^>]+charset")
NESTING_TAG = re.compile(r"<(/?)(?:div|table|ul|ol|dl|blockquote|section|article)[\s>]", re.IGNORECASE)
DEEPEST = 2000
"""Blocks within blocks. Parsing takes time in proportion to the depth, for every tag."""


class WebPage(Declarative):
    @cached_property
    def markup(self) -> str | bytes:
        """Bytes, where the page names its own character set."""
        return self.data if DECLARED_CHARSET.search(self.data[:1024]) else decoded(self.data)

    def read(self) -> Content:
        return read_html(self.markup, self.limits)

    def picture_names(self) -> list[str]:
        return inline_pictures(self.data.decode("latin-1"))

    def picture(self, name: str) -> bytes:
        return inline_picture(name)


def inline_pictures(markup: str) -> list[str]:
    """The pictures that a page holds in itself, by their data: addresses."""
    return ["".join(address.split()) for address in INLINE_PICTURE.findall(markup)]


def inline_picture(address: str) -> bytes:
    try:
        return base64.b64decode(unquote(address.partition(";base64,")[2]) + "==")
    except (binascii.Error, ValueError):
        return b""


def read_html(markup: str | bytes, limits: Limits, *, whole: bool = False) -> Content:
    """With `whole`, nothing is taken for navigation: a mail or a Markdown file has none."""
    _check_depth(markup if isinstance(markup, str) else markup.decode("latin-1"))
    tree, content = LexborHTMLParser(markup, encoding=True), Content()
    skipped = dict.fromkeys(hidden_nodes(tree), "hidden")
    tree.strip_tags(["script", "style", "template", "noscript"])
    if tree.body is not None:
        content.source_texts.append(tree.body.text())
        skipped = skipped if whole else surrounding_nodes(tree.body) | skipped
        content.blocks = HtmlReader(content, skipped, limits).blocks_in(tree.body)
    if not whole and not any(block.searchable and (block.text or block.grid) for block in content.blocks):
        return read_html(markup, limits, whole=True)  # A page of links, such as an index.
    return content


def _check_depth(markup: str) -> None:
    depth = 0
    for closing in NESTING_TAG.findall(markup):
        if (depth := max(0, depth + (-1 if closing else 1))) > DEEPEST:
            raise RefusedError(
                ReasonCode.TOO_LARGE, f"The page nests blocks more than {DEEPEST:,} deep. Mend its tags."
            )
