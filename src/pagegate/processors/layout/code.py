"""Listings, in which line breaks and spaces are part of the text."""

import re
from collections import defaultdict
from itertools import groupby, pairwise
from statistics import fmean, median

from pagegate.processors import labels
from pagegate.processors.layout.model import Region, in_rows
from pagegate.processors.lines import Style
from pagegate.schemas.document import ElementType
from pagegate.schemas.geometry import Box
from pagegate.schemas.page import Word

SAMPLE = 40
"""Distinct words measured in each font and size."""
NARROW, WIDE = "ijlftrI1.,:;/-'()[]!|", "mwMW@%"
"""In proportional type these are about half, and one and a half times, as wide as other characters."""
TELLING = 1.15
"""Words say something of a font only if proportional type would make some this much wider, letter for letter."""
BLANK_LINES = 4.0
"""The white that one listing may have within it."""
SYNTAX = re.compile(r"[{}=<>\\|$#_]|\w\(|\s--?\w|;$|^[a-z]\w*:(?: |$)")
COMMENT_MARKS = ("#", "##", "###", "//", "/*", ";;")
PROMPT = re.compile(r"[$#] [a-z./]")
SYNTAX_SHARE = 0.3
"""On a page that is all fixed-pitch, the share of lines with such syntax that tells a listing from a typescript."""


def mark_fixed_pitch(words: list[Word]) -> None:
    """Finds fixed-pitch fonts by their widths, since a subset's name often says nothing."""
    widths: dict[tuple[str, float], dict[str, float]] = defaultdict(dict)
    for word in words:
        seen, text = widths[word.font, word.size], word.text
        # A word takes the font of its letters, and the punctuation round it may be in another.
        measurable = len(seen) < SAMPLE and not (word.mono or word.angle) and word.source == "native"
        if measurable and len(text) > 2 and text.isascii() and text[text[0] == ":"].isalpha() and text[-1].isalnum():
            seen[text] = word.box.width / len(text)
    fixed = {key for key, seen in widths.items() if len(seen) > 2 and _is_fixed_pitch(seen)}
    for word in words if fixed else ():
        word.mono = word.mono or (word.font, word.size) in fixed
    for _, run in groupby(words, lambda word: word.line):  # Some listings set their comments in the type of the text.
        commented = False
        for word in run:
            if not (word.mono or commented):
                break
            word.mono, commented = True, commented or word.text in COMMENT_MARKS


def _is_fixed_pitch(widths: dict[str, float]) -> bool:
    """Words of narrow letters take as much room per letter as words of wide ones. Listings may space both out."""
    usual = median(widths.values())
    if sum(abs(width - usual) > 0.07 * usual for width in widths.values()) > len(widths) / 8:
        return False
    expected = {text: 1 + sum((c in WIDE) - (c in NARROW) for c in text) / len(text) / 2 for text in widths}
    ranked, third = sorted(widths, key=expected.__getitem__), max(1, len(widths) // 3)
    contrast, found = (
        fmean(each[text] for text in ranked[-third:]) / (fmean(each[text] for text in ranked[:third]) or 1.0)
        for each in (expected, widths)
    )
    return contrast > TELLING and abs(found - 1) < (contrast - 1) / (5 if len(widths) > 4 else 20)


def gather_code(regions: list[Region], body: Style) -> list[Region]:
    """A listing is the blocks in fixed-pitch type that the file draws one after another, down the page."""
    texts = [region for region in regions if region.type is ElementType.PARAGRAPH]
    if not (fixed := {region for region in texts if _is_fixed(region, body)}):
        return regions
    groups: list[list[Region]] = []
    box, last_run = None, 0
    for region in sorted(regions, key=lambda region: region.drawn or (0, 0)):
        if region not in fixed:
            box = None
            continue
        if not (box and _goes_on(box, last_run, region)):
            box = region.box
            groups.append([])
        groups[-1].append(region)
        box, last_run = Box.around((box, region.box)), max(last_run, region.lines[-1].words[-1].line)
    beside_prose = any(not region.style.mono and region.word_count > 5 for region in texts)
    kept = [region for region in regions if region not in fixed]
    for parts in groups:
        listing = Region.of(in_rows([line for part in parts for line in part.lines], joined=True))
        listing.propose("typography", ElementType.CODE, 0.85, "lines in fixed-pitch type, or after a prompt")
        kept += [listing] if _is_listing(listing, beside_prose, body) else parts
    return kept


def _goes_on(listing: Box, last_run: int, region: Region) -> bool:
    """It follows closely, or its lines end those of the listing, as a column of comments does."""
    size, gap = region.style.size, region.box.y0 - listing.y1
    if gap < -size:
        return region.box.y0 > listing.y0 - size and region.lines[0].words[0].line <= last_run + 1
    return gap < (size / 2 if region.box.cx < listing.x0 else BLANK_LINES * size)


def _is_fixed(region: Region, body: Style) -> bool:
    """A section that is named after a command has its number in the type of the other headings."""
    if not region.style.mono:
        return bool(PROMPT.match(region.text)) and region.style.font != body.font
    number = labels.SECTION_NUMBER.match(region.text)
    return region.text[0] not in labels.BULLETS and not (
        number and "." in number[0].rstrip(". ") and not region.lines[0].words[0].mono
    )


def _is_listing(region: Region, beside_prose: bool, body: Style) -> bool:
    if sum(bool(SYNTAX.search(line.text)) for line in region.lines) >= SYNTAX_SHARE * len(region.lines):
        return "}@" not in region.text or len(region.lines) > 1  # Authors' addresses, as in {ann,bo}@example.org.
    spaced = any(b.box.x0 - a.box.x1 > a.size for line in region.lines for a, b in pairwise(line.words))
    heads = region.style.bold and not body.larger(region.style) and not spaced
    return beside_prose and not heads and not (region.word_count == 1 and labels.ends_sentence(region.text))
