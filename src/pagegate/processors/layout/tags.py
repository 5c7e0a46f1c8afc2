"""What a tagged PDF declares: headings, list items and the reading order. Each is believed only where it is sound."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from pymupdf import mupdf

from pagegate.processors.boxes import SpatialIndex
from pagegate.processors.extract.spans import text_page
from pagegate.processors.layout.heading_features import RUNNING_WORDS
from pagegate.processors.layout.headings import is_short
from pagegate.processors.layout.model import Region
from pagegate.processors.source import SourcePage
from pagegate.schemas.document import ElementType
from pagegate.schemas.geometry import Box, Transform

LEVELS = {f"H{level}": level for level in range(1, 7)}
MAY_HEAD = (ElementType.PARAGRAPH, ElementType.HEADING, ElementType.LIST_ITEM, ElementType.HEADER, ElementType.CODE)
LOOK_AHEAD = 200
"""Blocks. It bounds the cost of checking the order."""


class TaggedLine(NamedTuple):
    box: Box
    rank: int
    """Its place in the order of the tags."""
    opens: dict[str, Box]
    """The tags whose first text it is, each with its box."""


def read_tags(regions: list[Region], source: SourcePage, to_frame: Transform) -> dict[Region, TaggedLine]:
    """For each block that has a tag, the tagged line with which it begins."""
    blocks = text_page(source, to_frame, mupdf.FZ_STEXT_COLLECT_STRUCTURE).extractDICT()["blocks"]
    tagged = _lines([block for block in blocks if "std" in block])
    lines = SpatialIndex(TaggedLine(box, rank, opens) for rank, (box, opens) in enumerate(tagged))
    found = {}
    for region in regions:
        x0, y0, x1, y1 = region.lines[0].box if region.lines else region.box
        inset = min(y1 - y0, region.style.size) / 2
        if first := min(lines.within(x0, y0 + inset, x1, y1 - inset), key=lambda line: line.rank, default=None):
            found[region] = first
    return found


def _lines(blocks: list[dict[str, Any]]) -> Iterator[tuple[Box, dict[str, Box]]]:
    """Walks the tree without recursion, since a file may nest its tags to any depth."""
    pending: list[dict[str, Any] | str] = [*reversed(blocks)]
    opens: dict[str, Box] = {}
    while pending:
        block = pending.pop()
        if isinstance(block, str):
            opens.pop(block, None)
        elif "std" in block:
            opens[block["std"]] = Box(*block["bbox"])
            pending += [block["std"], *reversed(block.get("blocks", ()))]
        else:
            for line in block.get("lines", ()):
                if any(span["text"].strip() for span in line["spans"]):
                    yield Box(*line["bbox"]), opens
                    opens = {}


def propose_tagged(tags: dict[Region, TaggedLine]) -> None:
    """A heading's tag must hold one short block, since authors also tag whole paragraphs to get their look."""
    for region, line in tags.items():
        for name in LEVELS.keys() & line.opens:
            if region.type in MAY_HEAD and is_short(region) and region.box.share_in(line.opens[name].padded(3)) > 0.8:
                region.propose("tags", ElementType.HEADING, 0.97, f"the file tags it {name}")
                region.level = LEVELS[name]
        if "LI" in line.opens and region.type is ElementType.PARAGRAPH and not region.role:
            region.propose("tags", ElementType.LIST_ITEM, 0.75, "the file tags it LI", "bullet")


def in_tagged_order(regions: list[Region], tags: dict[Region, TaggedLine]) -> list[Region] | None:
    """The blocks, which come in the order of their places, in that of their tags; or None if that is unsound.

    It is unsound if the page is mostly loose labels, if some text has no tag, or if it goes back up a column. Word
    processors tag a text box wherever it is anchored. Figures and captions stay after the block that they followed.
    """
    floats = (ElementType.FIGURE, ElementType.CAPTION)
    text = [region for region in regions if region.type not in floats]
    prose = sum(region.word_count > RUNNING_WORDS for region in text)
    if 3 * prose < len(text) or not all(region in tags for region in text):
        return None
    ordered = sorted(text, key=lambda region: tags[region].rank)
    for index, region in enumerate(ordered):
        later = ordered[index + 1 : index + 1 + LOOK_AHEAD]
        if any(each.box.y1 < region.box.cy and each.box.x_overlap(region.box) > 0 for each in later):
            return None
    rank, ranks = -1, {}
    for region in regions:
        ranks[region] = rank = rank if region.type in floats else tags[region].rank
    return sorted(regions, key=ranks.__getitem__)
