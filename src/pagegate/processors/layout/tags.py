"""The headings that a tagged PDF declares."""

import re
from collections.abc import Iterator
from typing import Any

from pymupdf import mupdf

from pagegate.processors.boxes import SpatialIndex
from pagegate.processors.extract.spans import text_page
from pagegate.processors.layout.heading_rules import MOST_WORDS
from pagegate.processors.layout.headings import MOST_LINES
from pagegate.processors.layout.model import Region
from pagegate.processors.source import SourcePage
from pagegate.schemas.document import ElementType
from pagegate.schemas.geometry import Box, Transform


def mark_tagged_headings(regions: list[Region], source: SourcePage, to_frame: Transform) -> None:
    """A tag is believed where it holds one short block. Authors also tag whole paragraphs to get their look."""
    nearby = SpatialIndex(region for region in regions if region.lines and region.type is not ElementType.FIGURE)
    blocks = text_page(source, to_frame, mupdf.FZ_STEXT_COLLECT_STRUCTURE).extractDICT()["blocks"]
    for level, box, first in _heading_tags(blocks):
        region = next((each for each in nearby.within(*first) if first.y_overlap(each.box) > each.style.size / 2), None)
        if region and region.box.share_in(box.padded(3)) > 0.8 and _may_be_heading(region):
            region.propose("tags", ElementType.HEADING, 0.97, f"the file tags it H{level}")
            region.level = level


def _heading_tags(blocks: list[dict[str, Any]]) -> Iterator[tuple[int, Box, Box]]:
    """Level, box, and the box of its first text: MuPDF counts any untagged text that follows as the tag's."""
    pending = list(blocks)
    while pending:
        block = pending.pop()
        if match := re.fullmatch(r"H([1-6])", block.get("std", "")):
            first = block
            while first.get("blocks"):
                first = first["blocks"][0]
            if Box(*first["bbox"]).area:
                yield int(match[1]), Box(*block["bbox"]), Box(*first["bbox"])
        else:
            pending += block.get("blocks", ())


def _may_be_heading(region: Region) -> bool:
    kinds = (ElementType.PARAGRAPH, ElementType.HEADING, ElementType.HEADER, ElementType.CODE)
    return region.type in kinds and len(region.lines) <= MOST_LINES and region.word_count <= MOST_WORDS
