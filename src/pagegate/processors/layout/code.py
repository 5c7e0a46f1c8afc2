"""Listings, in which line breaks and spaces are part of the text."""

import re
from collections import defaultdict

from pagegate.processors import labels
from pagegate.processors.boxes import Nearby
from pagegate.processors.layout.model import Region, in_rows
from pagegate.schemas.document import ElementType
from pagegate.schemas.page import Word

SAMPLE = 40
"""Distinct words measured in each font."""
SAME_WIDTH = 1.015
"""In a fixed-pitch font, every word is as wide for its number of letters as every other, to within rounding."""
INDENT = 6.0
"""How far a line of a listing may be indented past the start of a short line above it."""
BLANK_LINES = 4.0
"""The white that one listing may have within it."""
SYNTAX = re.compile(r"[{}=<>\\|$#_]|\w\(|\s--?\w|;$|^[a-z]\w*:(?: |$)")
SYNTAX_SHARE = 0.3
"""On a page that is all fixed-pitch, the share of lines with such syntax that tells a listing from a typescript."""


def mark_fixed_pitch(words: list[Word]) -> None:
    """Finds fixed-pitch fonts by their widths, since a subset's name often says nothing."""
    widths: dict[str, dict[str, float]] = defaultdict(dict)
    for word in words:
        seen = widths[word.font]
        if len(seen) < SAMPLE and word.source == "native" and word.text.isascii() and word.text.islower():
            seen[word.text] = word.box.width / len(word.text) / (word.size or 1.0)
    fixed = {
        font for font, seen in widths.items() if len(seen) > 4 and max(seen.values()) < SAME_WIDTH * min(seen.values())
    }
    for word in words if fixed else ():
        word.mono = word.mono or word.font in fixed


def gather_code(regions: list[Region]) -> list[Region]:
    texts = [region for region in regions if region.type is ElementType.PARAGRAPH]
    fixed = sorted(
        (region for region in texts if _is_fixed(region) and region.text[0] not in labels.BULLETS),
        key=lambda region: region.box.y0,
    )
    beside_prose = any(not region.style.mono and region.word_count > 5 for region in texts)
    nearby, others = Nearby(fixed), Nearby(region for region in regions if fixed and not _is_fixed(region))
    taken, listings = set[Region](), list[Region]()
    for first in fixed:
        if first in taken:
            continue
        parts, size = [first], first.style.size
        taken.add(first)
        for part in parts:
            x0, y0, x1, y1 = part.box
            for each in nearby.within(first.box.x0, y0, max(x1, x0 + INDENT * size), y1 + BLANK_LINES * size):
                if each not in taken and not any(others.within(x0, y1 + 1, x1, max(y1 + 1, each.box.y0 - 1))):
                    taken.add(each)
                    parts.append(each)
        listing = Region.of(in_rows([line for part in parts for line in part.lines], joined=True), ElementType.CODE)
        listing.confidence = 0.85
        listings += [listing] if _is_listing(listing, beside_prose) else parts
    return [region for region in regions if region not in taken] + listings


def _is_fixed(region: Region) -> bool:
    """A section that is named after a command has its number in the type of the other headings."""
    if not region.style.mono:
        return False
    number = labels.SECTION_NUMBER.match(region.text)
    return not (number and "." in number[0].rstrip(". ") and not region.lines[0].words[0].mono)


def _is_listing(region: Region, beside_prose: bool) -> bool:
    if sum(bool(SYNTAX.search(line.text)) for line in region.lines) >= SYNTAX_SHARE * len(region.lines):
        return not re.search(r"\w@\w|}@\w", region.text) or len(region.lines) > 1
    return beside_prose and not (region.word_count == 1 and labels.ends_sentence(region.text)) and not region.style.bold
