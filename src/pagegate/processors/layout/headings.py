"""Headings: short blocks that stand out from the text that they introduce. A model weighs the evidence."""

import re
from pathlib import Path

from pagegate.processors import labels
from pagegate.processors.boxes import SpatialIndex
from pagegate.processors.layout.breaks import HEADLINE_SIZE
from pagegate.processors.layout.heading_features import RUNNING_WORDS, PageFeatures, opens_in_lower_case
from pagegate.processors.layout.margins import EDGE
from pagegate.processors.layout.model import DISPLAY, Region
from pagegate.processors.lines import Style
from pagegate.processors.proposals import LIKELY
from pagegate.processors.trees import Features, Trees
from pagegate.schemas.document import ElementType
from pagegate.schemas.geometry import Box
from pagegate.schemas.page import PageContent

EVIDENCE = {
    "its type": ("size", "bolder", "italic", "mono", "other_", "ocr", "run_in", "of_largest", "points", "capitals"),
    "its length": ("words", "lines", "width"),
    "the white round it": ("above_gap", "below_gap", "nearer_below"),
    "what follows it": ("below_", "beside_", "further_"),
    "what precedes it": ("above_",),
    "the use of its style on the page": ("style_",),
    "its place on the page": ("page_", "from_top"),
    "a rule or a band": ("band", "rule_"),
    "its number": ("numbered", "division"),
    "its wording": ("",),
}
MODEL = Trees(Path(__file__).parent / "models/headings.json", EVIDENCE)
NEVER_IN_HEADING = re.compile(r"\w@\w|://|www\.|©| =(?: |$)")
KEY_FIGURE = re.compile(r"\W{0,2}\d[\d.,]* ?(?:[bm]n|[bm]illion|\w{1,3}\.? ?[€$£])\W*")
FILE_NAME = re.compile(r"[\w/-]+\.[a-z]{1,4}")
KOREAN_HEAD = re.compile(r"[□■]\s*[가-힣]")
"""Korean reports mark their sections with a square, which elsewhere is a bullet."""
MOST_LINES, MOST_WORDS = 4, 26
OPENING_DEPTH = 4.0
"""A page's title may stand this far down, under a topic's name."""
KICKER = 1.3
"""A headline is this many times as large as the line over it."""
WORTH_RECORDING = 0.15
OWN_TEXT, BANNER = 0.25, 1.6
"""The least share of a page's words that is native, and the size of a title in a picture over that of the body."""
SUREST = 0.94
"""One page's evidence stays below that of the whole document, such as bookmarks and repetition."""


def mark_headings(regions: list[Region], page: PageContent, body: Style) -> None:
    _mark_pull_quotes(regions, body)
    candidates = heading_candidates(regions, body)
    if _has_pasted_pictures(regions, page):
        candidates = [each for each in candidates if not _is_read(each) or each.style.size > BANNER * body.size]
    candidates = _below_letterhead(candidates, regions, page.frame, body)
    if not candidates:
        return
    features = PageFeatures(regions, page, body)
    for region, values in [(region, features.of(region)) for region in candidates]:
        is_unit = values["size"] > KICKER and labels.NUMBERED_UNIT.match(region.text)
        if (is_unit or (_names_division(region) and not values["stop"])) and values["above_gap"] > 0.5:
            region.propose("wording", ElementType.HEADING, 0.6, "it names a chapter or a numbered unit")
        if (probability := MODEL.probability(values)) < WORTH_RECORDING:
            continue
        above, below = features.neighbour(region, -1), features.neighbour(region, 1)
        reason = f"the model gives it {probability:.0%} ({MODEL.reason(values)})"
        if probability < LIKELY and _opens_page(region, values):
            region.propose("position", ElementType.HEADING, 0.55, "it opens the page, in the page's largest type")
        elif probability < LIKELY:
            region.propose("typography", ElementType.HEADING, min(probability, LIKELY - 0.01), reason)
        elif _is_ruled_out(region, above, below, body):
            continue
        elif below and _titles_float(region, below, above is None, body):
            region.propose("position", ElementType.CAPTION, 0.6, f"centred just over a {below.type}", below.type.value)
        elif below and _titles_listing(region, below, body):
            region.propose("position", ElementType.CAPTION, 0.86, "a label or a file's name over a listing", "code")
        else:
            region.propose("typography", ElementType.HEADING, min(probability, SUREST), reason)


def heading_candidates(regions: list[Region], body: Style) -> list[Region]:
    """The blocks that the model is asked about. Sentences, their pieces and items in the text's size are not."""
    return [
        region
        for region in regions
        if region.type is ElementType.PARAGRAPH and _may_head(region)
        if region.style != body or not (region.text[-1] in ".,;。" or region.bulleted)
        if region.style.larger(body) or region.word_count < 4 or not opens_in_lower_case(region.text)
    ]


def _below_letterhead(candidates: list[Region], regions: list[Region], frame: Box, body: Style) -> list[Region]:
    """A letterhead heads nothing. It fills both top corners, or stands over a sentence from the page before."""
    edge = [each for each in regions if each.type is ElementType.PARAGRAPH and each.box.y1 < 1.1 * EDGE * frame.height]
    corners = any(each.box.x1 < frame.cx for each in edge) and any(each.box.x0 > 0.7 * frame.width for each in edge)
    bottom = max(each.box.y1 for each in edge) if corners and frame.height > frame.width else 0.0
    first = min((each for each in regions if each.word_count > MOST_WORDS), key=lambda each: each.box.y0, default=None)
    if first and first.box.y0 < 2 * EDGE * frame.height and first.text.split()[0].isalpha() and first.text[0].islower():
        bottom = max(bottom, first.box.y0 - 2 * body.size)
    return [each for each in candidates if each.box.y1 > bottom or labels.SECTION_NUMBER.match(each.text)]


def _opens_page(region: Region, values: Features) -> bool:
    prominent = values["size"] > 1.1 or (values["capitals"] and region.style.bold and values["words"] > 2)
    first = values["of_largest"] >= 1 and values["from_top"] < OPENING_DEPTH
    return bool(prominent and first) and not (values["stop"] or values["quoted"] or values["lower"] or region.bulleted)


def _names_division(region: Region) -> bool:
    """Laws and contracts often set these in the type of their text."""
    text = region.text
    if len(region.lines) > 1 or region.word_count > 8:
        return False
    label = labels.DIVISION.match(text) or (text.isupper() and labels.SECTION_NUMBER.match(text))
    return bool(label and not text[label.end() :].lstrip()[:1].islower())


def _has_pasted_pictures(regions: list[Region], page: PageContent) -> bool:
    """The page has text of its own, and OCR read only pictures. A chart's or a screenshot's labels head no section."""
    if {region.cause for region in page.trace.ocr_regions} != {"picture"}:
        return False
    own = sum(region.word_count for region in regions if not _is_read(region))
    return own >= OWN_TEXT * sum(region.word_count for region in regions)


def _is_read(region: Region) -> bool:
    return all(word.source == "ocr" for line in region.lines for word in line.words)


def _mark_pull_quotes(regions: list[Region], body: Style) -> None:
    """Large type that two columns of text wrap round."""
    large = [each for each in regions if len(each.lines) > 1 and each.style.larger(body)]
    prose = SpatialIndex(
        each for each in (regions if large else ()) if len(each.lines) > 3 and not each.style.larger(body)
    )
    for region in large:
        if region.type is ElementType.PARAGRAPH and len(list(prose.within(*region.box.padded(-body.size)))) > 1:
            region.propose("position", ElementType.CALLOUT, 0.8, "the text wraps round it", "quote")


def _is_ruled_out(region: Region, above: Region | None, below: Region | None, body: Style) -> bool:
    """Whether it is a list's item, the second line of a formula, the name under a large quotation, or a kicker."""
    if region.bulleted and not _is_ornament(region, below, body):
        return True
    if above:
        return above.text.endswith("=") or (above.text.endswith((".”", ".»")) and above.style.larger(body))
    return below is not None and _is_kicker(region, below)


def _is_kicker(region: Region, below: Region) -> bool:
    """A topic's name, set small just over a headline."""
    numbered = labels.DIVISION.match(region.text) or labels.SECTION_NUMBER.match(region.text)
    close = below.box.y0 - region.box.y1 < 2 * below.style.size
    return close and below.style.size > KICKER * region.style.size and below.word_count > 3 and not numbered


def _titles_float(region: Region, below: Region, opens_page: bool, body: Style) -> bool:
    """Centred just over a figure or a table. At the top of a page it may be a slide's title."""
    centred = abs(region.box.cx - below.box.cx) < 0.1 * below.box.width < abs(region.box.x0 - below.box.x0)
    close = below.box.y0 - region.box.y1 < 2 * body.size and region.style.size < DISPLAY * body.size
    kind = below.type in (ElementType.FIGURE, ElementType.TABLE) and (not opens_page or region.text[-1] == ":")
    return kind and centred and close and not labels.SECTION_NUMBER.match(region.text)


def _titles_listing(region: Region, below: Region, body: Style) -> bool:
    named = labels.NUMBERED_UNIT.match(region.text) or FILE_NAME.fullmatch(region.text)
    return below.type is ElementType.CODE and bool(named) and region.style.size < 1.15 * body.size


def is_short(region: Region) -> bool:
    """Short enough for a heading. One in a narrow margin, or in very large type, may have more lines."""
    tall = len(region.lines) > MOST_LINES and region.style.size < HEADLINE_SIZE
    return region.word_count <= (2 * MOST_LINES if tall else MOST_WORDS)


def _may_head(region: Region) -> bool:
    text, first = region.text, region.lines[0]
    return (
        is_short(region)
        and not (first.words[0].angle or first.is_field or region.lines[-1].ends_in_tab)
        and sum(letter.isalpha() for letter in text) >= max(2, 0.3 * len(text))
        and not (labels.LEADER.search(text) or NEVER_IN_HEADING.search(text))
        and not (labels.DATE.fullmatch(text) or KEY_FIGURE.fullmatch(text))
    )


def _is_ornament(region: Region, below: Region | None, body: Style) -> bool:
    """A bullet before larger, heavier type that introduces plain text adorns a heading, and starts no list."""
    plain = below and below.word_count > RUNNING_WORDS and not below.bulleted
    marked = plain and (region.style.bold or region.style.size >= DISPLAY * body.size)
    return region.style.larger(body) and bool(marked or KOREAN_HEAD.match(region.text))
