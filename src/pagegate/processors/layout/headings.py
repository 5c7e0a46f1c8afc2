"""Headings: short blocks that stand out from the text that they introduce."""

import re

from pagegate.processors import labels
from pagegate.processors.boxes import Nearby
from pagegate.processors.layout.model import Region, Style
from pagegate.processors.layout.roles import is_contents_entry
from pagegate.schemas.document import FURNITURE, ElementType
from pagegate.schemas.geometry import Box
from pagegate.schemas.page import PageContent, Shape

NEVER_IN_HEADING = re.compile(r"\w@\w|://|www\.|©| =(?: |$)")
FILE_NAME = re.compile(r"[\w/-]+\.[a-z]{1,4}")
KOREAN_HEAD = re.compile(r"[□■]\s*[가-힣]")
"""Korean reports mark their sections with a square, which elsewhere is a bullet."""
MOST_WORDS, MOST_LINES = 26, 4
DISPLAY = 1.4
"""In sizes of the running text. Type this large is a heading with little other evidence."""
RUNNING_WORDS = 12
"""A block with more words than this is text that a heading could introduce."""
KICKER_DEPTH = 14.0
"""How far from the top of the page a line above its title may stand."""
REACH = 8.0
"""How far above and below a block its neighbours are looked for."""
FEWEST_ENTRIES = 4
CONVINCING = 2.0
"""The weight of evidence at which a block is a heading: one clear sign, such as bold or larger type."""


def mark_headings(regions: list[Region], page: PageContent, body: Style) -> None:
    nearby = Nearby(region for region in regions if region.type not in FURNITURE)
    art = Nearby([*(Shape(rule) for rule in page.rules if rule.width > rule.height), *page.shapes])
    contents = _contents_area(regions)
    for region in sorted(regions, key=lambda region: region.box.y0):
        if region.type is not ElementType.PARAGRAPH or not _may_head(region):
            continue
        above, below = _neighbour(region, nearby, -1), _neighbour(region, nearby, 1)
        if (_is_bulleted(region) and not _is_ornament(region, below, body)) or (above and above.text.endswith("=")):
            continue
        weight = _type_evidence(region.style, body) + _text_evidence(region, body)
        weight += _place_evidence(region, above, below, body) + _ornament_evidence(region, art)
        if weight < CONVINCING:
            continue
        if contents and contents.holds_centre(region.box) and not labels.CONTENTS.fullmatch(region.text):
            region.propose("position", ElementType.PARAGRAPH, 0.9, "it stands among entries of contents", "contents")
        elif below and _titles_float(region, below, above is None, body):
            region.propose("position", ElementType.CAPTION, 0.6, f"centred just over a {below.type}", below.type.value)
        elif below and _titles_listing(region, below, body):
            region.propose("position", ElementType.CAPTION, 0.86, "a label or a file's name over a listing", "code")
        else:
            region.propose(
                "typography", ElementType.HEADING, min(0.94, 0.45 + 0.1 * weight), "it stands out from the text"
            )


def _contents_area(regions: list[Region]) -> Box | None:
    """A table of contents sets the names of its parts like headings, but they head nothing there."""
    entries = [region.box for region in regions if is_contents_entry(region)]
    if len(entries) < FEWEST_ENTRIES:
        return None
    area = Box.around(entries)
    if any(region.word_count > 40 and area.holds_centre(region.box) for region in regions):
        return None
    named = (each.box.y1 for each in regions if each.box.y1 < area.y0 and labels.CONTENTS.fullmatch(each.text))
    return area._replace(y0=max(named, default=area.y0))


def _titles_float(region: Region, below: Region, opens_page: bool, body: Style) -> bool:
    """Centred just over a figure or a table. At the top of a page it may be a slide's title."""
    centred = abs(region.box.cx - below.box.cx) < 0.1 * below.box.width < region.box.x0 - below.box.x0
    close = below.box.y0 - region.box.y1 < 2 * body.size and not _is_display(region, body)
    kind = below.type in (ElementType.FIGURE, ElementType.TABLE) and (not opens_page or region.text[-1] == ":")
    return kind and centred and close and not labels.SECTION_NUMBER.match(region.text)


def _titles_listing(region: Region, below: Region, body: Style) -> bool:
    named = labels.NUMBERED_UNIT.match(region.text) or FILE_NAME.fullmatch(region.text)
    return below.type is ElementType.CODE and bool(named) and not region.style.larger(body)


def _ornament_evidence(region: Region, art: Nearby[Shape]) -> float:
    """A band behind the block, or a rule under all of it."""
    box, size = region.box, region.style.size
    for shape in art.within(box.x0, box.y0, box.x1, box.y1 + 0.6 * size):
        other = shape.box
        if other.x0 <= box.x0 + size and other.x1 >= box.x1 - size:
            banded = shape.fill not in (None, 0xFFFFFF) and box.height <= other.height < box.height + 3 * size
            if banded or (other.height < 3 and other.y0 > box.y1 - 0.4 * size):
                return 0.75
    return 0.0


def _may_head(region: Region) -> bool:
    text, first = region.text, region.lines[0]
    return (
        len(region.lines) <= MOST_LINES
        and region.word_count <= MOST_WORDS
        and not (first.words[0].angle or first.is_field or region.lines[-1].ends_in_tab)
        and sum(letter.isalpha() for letter in text) >= max(2, 0.3 * len(text))
        and not (labels.LEADER.search(text) or labels.DATE.fullmatch(text))
        and not NEVER_IN_HEADING.search(text)
    )


def _is_bulleted(region: Region) -> bool:
    return bool(region.lines) and (region.lines[0].bulleted or bool(labels.BULLET.match(region.text)))


def _is_ornament(region: Region, below: Region | None, body: Style) -> bool:
    """A bullet before larger, heavier type that introduces plain text adorns a heading, and starts no list."""
    plain = below and _is_running(below) and not _is_bulleted(below)
    marked = plain and (region.style.bold or _is_display(region, body))
    return region.style.larger(body) and bool(marked or KOREAN_HEAD.match(region.text))


def _neighbour(region: Region, nearby: Nearby[Region], direction: int) -> Region | None:
    box, reach = region.box, REACH * region.style.size
    y0, y1 = (box.y1, box.y1 + reach) if direction > 0 else (box.y0 - reach, box.y0)
    found = (
        other
        for other in nearby.within(box.x0 - region.style.size, y0, box.x1 + 2 * region.style.size, y1)
        if other is not region and (other.box.cy - box.cy) * direction > 0 and box.y_overlap(other.box) < box.height / 2
    )
    return min(found, key=lambda other: -box.y_overlap(other.box), default=None)


def _type_evidence(style: Style, body: Style) -> float:
    ratio, weight = style.size / body.size, 0.0
    if style.larger(body):
        weight += 3.0 if ratio > DISPLAY else 2.0 if ratio > 1.13 else 1.5
    elif style.ocr and ratio > 1.07:
        weight += 1.0
    elif body.larger(style):
        weight -= 2.0 if ratio < 0.82 else 0.5
    if style.bold and not body.bold:
        weight += 2.0
    elif (style.italic and not body.italic) or (style.font != body.font and not style.mono):
        weight += 1.0
    if style.ocr and not body.ocr:
        weight -= 1.5  # The lettering of a logo or a picture.
    elif style.color != body.color:
        weight += 0.5
    return weight


def _text_evidence(region: Region, body: Style) -> float:
    text, weight = region.text, 0.0
    if labels.is_capitals(text):
        weight += 1.0
    unit = labels.NUMBERED_UNIT.match(text) and (region.style.larger(body) or region.style.bold)
    if unit or labels.DIVISION.match(text) or labels.SECTION_NUMBER.match(text):
        weight += 1.0
    if labels.USUAL_HEADING.fullmatch(text):
        weight += 1.5
    if _opens_mid_sentence(text):
        weight -= 2.0
    if text[0] in '“"«‘(' and text.rstrip(".")[-1] in '”"»’)':
        weight -= 1.5
    if text[-1] in ".,;":
        weight -= 1.5
    elif text[-1] == ":":
        weight -= 0.5
    if region.word_count > 14 and not _is_display(region, body):
        weight -= 1.0
    if not region.style.bold and region.lines[0].words[0].bold and not region.style.larger(body):
        weight -= 1.0  # A run-in label and its text.
    return weight


def _place_evidence(region: Region, above: Region | None, below: Region | None, body: Style) -> float:
    """A heading has more white above it than below, and something to introduce."""
    if above and above.type is ElementType.HEADING and _is_byline(region, above, below):
        return -2.0
    if below is None:
        return 0.0 if _is_display(region, body) else -0.5
    before = -region.box.y_overlap(above.box) / body.size if above else REACH + 1
    after = -region.box.y_overlap(below.box) / body.size
    if (weight := _among_like_lines(region, above, below, body)) is not None:
        return weight
    if above is None and _is_kicker(region, below, after, body):
        return -3.0
    runs_on = _is_running(below) and _opens_mid_sentence(below.text) and below.type is ElementType.PARAGRAPH
    if runs_on and not _is_bold_section(region):
        return -1.5  # A sentence runs on past it.
    fellows = [each for each in (above, below) if each and each.style == region.style and labels.marker(each.text)]
    if labels.marker(region.text) and region.style == body and ((fellows and before < 1.5) or below in fellows):
        return -1.0  # An item of a list.
    return _space_evidence(region, below, before, after)


def _space_evidence(region: Region, below: Region, before: float, after: float) -> float:
    listed = below.lines and (below.lines[0].bulleted or labels.marker(below.text))
    if (_is_running(below) or listed) and before > max(0.9, after - 0.3):
        if labels.ends_sentence(region.text):
            return 1.0 if before > after + 0.2 else 0.0
        return 2.0 if _is_title_case(region) and before > 1.4 else 1.0
    if region.style.bold:
        return 0.5 if listed else 0.0
    return -0.5 if before < min(0.5, after + 0.1) else 0.0


def _among_like_lines(region: Region, above: Region | None, below: Region, body: Style) -> float | None:
    """The evidence for one of a run of short lines in one style, such as names or an address; else None."""
    peers = [each for each in (above, below) if each and each.style == region.style and not _is_running(each)]
    peers = [each for each in peers if labels.is_capitals(each.text) == labels.is_capitals(region.text)]
    if not peers or _is_display(region, body) or _is_bold_section(region):
        return None
    return -2.0 if below in peers else 0.0 if _is_running(below) else -1.5


def _is_kicker(region: Region, below: Region, gap: float, body: Style) -> bool:
    """A topic or a running head, just over the page's larger title."""
    titled = below.style.size > 1.2 * region.style.size and below.word_count <= MOST_WORDS
    return titled and gap < 3 and region.box.y0 < KICKER_DEPTH * body.size


def _is_display(region: Region, body: Style) -> bool:
    return region.style.size >= DISPLAY * body.size


def _is_bold_section(region: Region) -> bool:
    return region.style.bold and bool(labels.SECTION_NUMBER.match(region.text))


def _opens_mid_sentence(text: str) -> bool:
    """It begins with a small letter, not counting that of a lettered item."""
    return text.removeprefix(labels.marker(text) or "").lstrip()[:1].islower()


def _is_running(region: Region) -> bool:
    return region.word_count > RUNNING_WORDS


def _is_byline(region: Region, title: Region, below: Region | None) -> bool:
    """An author, a subtitle or an affiliation: centred under a title, with no text of its own."""
    centred = abs(region.box.cx - title.box.cx) < region.style.size < abs(region.box.x0 - title.box.x0)
    numbered = labels.SECTION_NUMBER.match(region.text) or labels.DIVISION.match(title.text)
    leads = below and _is_running(below) and below.box.y0 - region.box.y1 < 2.5 * region.style.size
    centred = centred or (len(region.lines) > 1 and not region.style.bold and _is_centred(region))
    return centred and title.style.larger(region.style) and not leads and not numbered


def _is_centred(region: Region) -> bool:
    first, *others = region.lines
    return all(abs(line.box.cx - first.box.cx) < 1 and abs(line.box.x0 - first.box.x0) > 1 for line in others)


def _is_title_case(region: Region) -> bool:
    words = [word for word in region.text.split() if len(word) > 3]
    capitalised = sum(word[0].isupper() for word in words)
    return len(region.lines) == 1 and 0 < len(words) <= 8 and capitalised > 0.75 * len(words)
