"""Reads plain text: paragraphs between blank lines, typed lists, underlined headings and aligned columns."""

import re
from collections.abc import Iterator
from itertools import groupby

from pagegate.processors import labels
from pagegate.processors.formats.backend import Declarative
from pagegate.processors.formats.blocks import Block, Content
from pagegate.processors.formats.inline import INVISIBLE, clean
from pagegate.processors.formats.media import decode_text
from pagegate.processors.formats.roles import LONGEST_HEADING
from pagegate.schemas.document import ElementType
from pagegate.schemas.locator import Locator

UNDERLINE = re.compile(r"\s*([=~*-])\1{2,}\s*")
ALIGNED = re.compile(r"[^\s.](?: {3,}|\t)\s*\S")
MOST_LINES = 40
"""A longer run of lines, as in a log, is cut into blocks of this many, so that a citation stays near its line."""
UNWRAPPED = 160
"""A line longer than this was not wrapped, so it is a paragraph by itself."""

NumberedLine = tuple[int, str]


class PlainText(Declarative):
    def read(self) -> Content:
        return read_text(decode_text(self.data))


def read_text(text: str) -> Content:
    lines = enumerate(re.split(r"\r\n?|\n", text), 1)
    runs = (list(run) for filled, run in groupby(lines, lambda line: bool(clean(line[1]))) if filled)
    return Content([block for run in runs for block in _blocks(run)], [text])


def _blocks(run: list[NumberedLine]) -> Iterator[Block]:
    start = int(len(run) > 2 and run[0][1] == run[2][1] and bool(UNDERLINE.fullmatch(run[0][1])))
    if (
        len(run) > start + 1
        and len(run[start][1]) <= LONGEST_HEADING
        and (line := UNDERLINE.fullmatch(run[start + 1][1]))
    ):
        yield Block(ElementType.HEADING, clean(run[start][1]), Locator(line=run[start][0]), level=1 + (line[1] != "="))
        run = run[start + 2 :]
    for lines in _paragraphs(run):
        text, place = "\n".join(line for _, line in lines), Locator(line=lines[0][0])
        if len(lines) > 1 and sum(bool(ALIGNED.search(line)) for _, line in lines) > len(lines) / 2:
            yield Block(ElementType.CODE, INVISIBLE.sub("", text).rstrip(), place)
        else:
            yield Block(ElementType.PARAGRAPH, clean(text), place)


def _paragraphs(run: list[NumberedLine]) -> Iterator[list[NumberedLine]]:
    lines: list[NumberedLine] = []
    for line in run:
        opens = labels.marker(line[1].lstrip()) or labels.is_signal(line[1].strip())
        if lines and (opens or len(lines) == MOST_LINES or len(lines[-1][1]) > UNWRAPPED):
            yield lines
            lines = []
        lines.append(line)
    if lines:
        yield lines
