"""Reads web pages (HTML) as a browser would show them, without running scripts or fetching anything."""

import base64
import binascii
import re
from functools import cached_property
from urllib.parse import unquote

from selectolax.lexbor import LexborHTMLParser

from pagegate.processors.formats.backend import Declarative
from pagegate.processors.formats.blocks import Content
from pagegate.processors.formats.media import decode_text
from pagegate.processors.formats.web.reader import HtmlReader
from pagegate.processors.formats.web.selection import boilerplate_nodes, hidden_nodes, text_styles
from pagegate.processors.refusal import RefusedError
from pagegate.schemas.policy import Limits
from pagegate.schemas.reasons import ReasonCode

INLINE_PICTURE = re.compile(r"""(?:src=["']?|\]\()(data:image/[\w.+-]+;base64,[^"'>)]+)""", re.IGNORECASE)
DECLARED_CHARSET = re.compile(rb"(?i)<meta[^>]+charset")
SELF_CLOSED = re.compile(rb"(?i)<(title|script|style|textarea|iframe|video|audio)((?:\s[^<>]*)?)/>")
"""Empty elements of XHTML. An HTML parser would take the rest of the page for their content."""
NESTING_TAG = re.compile(r"<(/?)(?:div|table|ul|ol|dl|blockquote|section|article)[\s>]", re.IGNORECASE)
MAX_DEPTH = 2000
"""Blocks within blocks. Parsing takes time in proportion to the depth, for every tag."""


class WebPage(Declarative):
    @cached_property
    def markup(self) -> str | bytes:
        """The page as text, or as bytes for the parser to decode if the page declares its character set."""
        data = SELF_CLOSED.sub(rb"<\1\2></\1>", self.data)
        return data if DECLARED_CHARSET.search(data[:1024]) else decode_text(data)

    def read(self) -> Content:
        return read_html(self.markup, self.limits)

    def picture_names(self) -> list[str]:
        return inline_pictures(self.data.decode("latin-1"))

    def picture(self, name: str) -> bytes:
        return inline_picture(name)


def inline_pictures(markup: str) -> list[str]:
    """Returns the data: URLs of the pictures in the markup."""
    return ["".join(address.split()) for address in INLINE_PICTURE.findall(markup)]


def inline_picture(address: str) -> bytes:
    try:
        return base64.b64decode(unquote(address.partition(";base64,")[2]) + "==")
    except (binascii.Error, ValueError):
        return b""


def read_html(markup: str | bytes, limits: Limits, *, whole: bool = False) -> Content:
    """Returns a page's content. With `whole`, nothing is treated as navigation, which suits mail and Markdown."""
    _check_depth(markup if isinstance(markup, str) else markup.decode("latin-1"))
    tree, content = LexborHTMLParser(markup, encoding=True), Content()
    skipped, styles = dict.fromkeys(hidden_nodes(tree), "hidden"), text_styles(tree)
    tree.strip_tags(["script", "style", "template", "noscript"])
    if tree.body is not None:
        content.source_texts.append(tree.body.text())
        skipped = skipped if whole else boilerplate_nodes(tree.body) | skipped
        content.blocks = HtmlReader(content, skipped, styles, limits).blocks_in(tree.body)
    if not whole and not any(block.searchable and (block.text or block.grid) for block in content.blocks):
        return read_html(markup, limits, whole=True)  # A page of links, such as an index.
    return content


def _check_depth(markup: str) -> None:
    depth = 0
    for closing in NESTING_TAG.findall(markup):
        if (depth := max(0, depth + (-1 if closing else 1))) > MAX_DEPTH:
            raise RefusedError(
                ReasonCode.TOO_LARGE, f"The page nests blocks more than {MAX_DEPTH:,} deep. Mend its tags."
            )
