"""What typesetters' conventions say for and against a heading, as weights that add up like log-odds.

The learned model is better on designed pages, and these rules on plain ones. Their mean measures better than either.
"""

from pagegate.processors import labels
from pagegate.processors.layout.heading_features import REACH, RUNNING_WORDS, Features, opens_in_lower_case
from pagegate.processors.layout.model import Region, Style
from pagegate.schemas.document import ElementType

MOST_WORDS = 26
DISPLAY = 1.4
"""In sizes of the running text. Type this large is a heading with little other evidence."""
KICKER_DEPTH = 14.0
"""How far from the top of the page a line above its title may stand."""
EVEN = 1.9
"""The weight at which a heading is as likely as not: just short of one clear sign, such as bold or larger type."""


def log_odds(region: Region, above: Region | None, below: Region | None, body: Style, features: Features) -> float:
    weight = _type_evidence(region.style, body) + _text_evidence(region, body)
    ornament = 0.75 * bool(features["band"] or features["rule_under"])
    return weight + _place_evidence(region, above, below, body) + ornament - EVEN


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
    if opens_in_lower_case(text):
        weight -= 2.0
    if text[0] in '“"«‘(' and text.rstrip(".")[-1] in '”"»’)':
        weight -= 1.5
    if text[-1] in ".,;":
        weight -= 1.5
    elif text[-1] == ":":
        weight -= 0.5
    if region.word_count > 14 and not is_display(region, body):
        weight -= 1.0
    if not region.style.bold and region.lines[0].words[0].bold and not region.style.larger(body):
        weight -= 1.0  # A run-in label and its text.
    return weight


def _place_evidence(region: Region, above: Region | None, below: Region | None, body: Style) -> float:
    """A heading has more white above it than below, and something to introduce."""
    if above and above.type is ElementType.HEADING and _is_byline(region, above, below):
        return -2.0
    if below is None:
        return 0.0 if is_display(region, body) else -0.5
    before = -region.box.y_overlap(above.box) / body.size if above else REACH + 1
    after = -region.box.y_overlap(below.box) / body.size
    if (weight := _among_like_lines(region, above, below, body)) is not None:
        return weight
    if above is None and _is_kicker(region, below, after, body):
        return -3.0
    runs_on = _is_running(below) and opens_in_lower_case(below.text) and below.type is ElementType.PARAGRAPH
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
    if not peers or is_display(region, body) or _is_bold_section(region):
        return None
    return -2.0 if below in peers else 0.0 if _is_running(below) else -1.5


def _is_kicker(region: Region, below: Region, gap: float, body: Style) -> bool:
    """A topic or a running head, just over the page's larger title."""
    titled = below.style.size > 1.2 * region.style.size and below.word_count <= MOST_WORDS
    return titled and gap < 3 and region.box.y0 < KICKER_DEPTH * body.size


def is_display(region: Region, body: Style) -> bool:
    return region.style.size >= DISPLAY * body.size


def _is_bold_section(region: Region) -> bool:
    return region.style.bold and bool(labels.SECTION_NUMBER.match(region.text))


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
