"""Warnings and callouts, judged by signal word, frame and hazard sign together. Lengths are in font sizes."""

import re
from collections import defaultdict

from pagegate.processors import labels
from pagegate.processors.boxes import SpatialIndex
from pagegate.processors.layout.frames import frame_of
from pagegate.processors.layout.model import Region
from pagegate.processors.lines import Style
from pagegate.schemas.document import ElementType
from pagegate.schemas.geometry import Box
from pagegate.schemas.languages import any_of
from pagegate.schemas.page import PageContent, Shape

LABEL_GAP = 3.0
"""How far an unframed warning's text may stand below its signal word."""
RULED_HEIGHT = 10.0
"""Rules further apart than this part sections, and frame no warning."""
CENTRED_REACH = 20.0
"""How far to the side of a centred signal word its text may end."""
SIDEBAR_WORDS = 12
"""A frame with fewer words is a button, a badge or a diagram's node."""
PARAGRAPH_GAP = 2.2
"""The widest gap between two paragraphs of one warning."""
SIGN_REACH = 12.0
"""How far a hazard sign or a signal word in the margin may stand from its text."""
WORDS_OF_HAZARD = (6, 90)
"""The length of a passage that warns with no label. A longer one in bold type is an abstract."""
ALERT = "⚠"
TEXT = (ElementType.PARAGRAPH, ElementType.LIST_ITEM, ElementType.HEADING)
CAUSES, HARMS = (re.compile(any_of(f"hazards.{key}"), re.IGNORECASE) for key in ("causes", "harms"))


def gather_notices(regions: list[Region], frames: SpatialIndex[Shape], page: PageContent, body: Style) -> list[Region]:
    texts = [region for region in regions if region.type in TEXT]
    nearby, taken, notices = SpatialIndex(texts), set[Region](), list[Region]()
    panels = {region: panel for region in texts if (panel := _alert_panel(region, page.shapes))}
    listings = [region.box for region in regions if region.type is ElementType.CODE]
    signs = page.hazard_signs + list(panels.values())

    def add(parts: list[Region], frame: Box | None, role: str, source: str, reason: str) -> None:
        if not frame and role != "note":
            parts += _rest_of_warning(parts, nearby, signs, page.rules, body)
        parts = [part for part in parts if part not in taken]
        taken.update(parts)
        notice = Region.joined(parts)
        kind = ElementType.CALLOUT if role == "note" else ElementType.WARNING
        notice.propose(source, kind, 0.97 if frame else 0.85, reason + " in a frame" * bool(frame), role)
        if frame and all(each in parts for each in nearby.within(*frame.padded(-1))):
            notice.box = Box.around((frame, notice.box))
        notices.append(notice)

    for region in texts:
        if region not in taken and (match := labels.SIGNAL.match(region.text)):
            frame = frame_of(region.box, frames) or _between_rules(region, page.rules)
            role = labels.role_of_signal(match)
            if frame and role == "note":  # What follows a listing in the frame must not come before it.
                frame = frame._replace(y1=min([frame.y1, *(box.y0 for box in listings if box.share_in(frame) > 0.8)]))
            signed = ALERT in match[0] or any(_stands_beside(sign, region, 2) for sign in signs)
            if parts := _labelled(region, match, role, frame, signed, nearby):
                add(parts, frame if len(parts) > 1 or region.word_count > 3 else None, role, "wording", "a signal word")
    for sign in signs:
        parts = _signed(sign, nearby)
        if parts and taken.isdisjoint(parts):
            frame = frame_of(parts[0].box, frames)
            frame = frame if frame and sign.share_in(frame) > 0.5 and len(parts) == 1 else None
            label = [region for region, panel in panels.items() if panel == sign]
            parts = _framed(parts[0], frame, nearby) if frame else label + parts
            add(parts, frame, "warning", "graphics", "a hazard sign")
    for region in texts:
        if region not in taken and region.text.startswith(ALERT) and region.word_count > 2:
            add([region], None, "warning", "wording", "a hazard sign")
        elif region not in taken and _warns_of_harm(region, body):
            add([region], None, "warning", "wording", "bold text that warns of harm")
    return [region for region in regions if region not in taken] + notices


def _labelled(
    label: Region, match: re.Match[str], role: str, frame: Box | None, signed: bool, nearby: SpatialIndex[Region]
) -> list[Region]:
    """The regions of a notice that begins with a signal word, or none if the word is no label."""
    alone = match.end() >= len(label.lines[0].text.rstrip("!: "))
    if not (
        match["stop"] or (alone and not match[role].islower()) or signed or _stands_out(label, match[role], bool(frame))
    ):
        return []
    parts = _framed(label, frame, nearby) if frame else [label]
    rest = label.text[match.end() :].strip("!: ")
    if (not rest or labels.SIGNAL.fullmatch(rest)) and len(parts) == 1:
        parts += _text_after(label, nearby)
        return parts if len(parts) > 1 else []
    return parts


def _alert_panel(region: Region, shapes: list[Shape]) -> Box | None:
    """A signal word's coloured panel of which only the exclamation mark is text."""
    if region.text != "!":
        return None
    filled = (shape.box for shape in shapes if shape.fill not in (None, 0xFFFFFF))
    return next((box for box in filled if box.holds_centre(region.box) and box.height < 3 * region.style.size), None)


def _stands_beside(sign: Box, region: Region, reach: float = SIGN_REACH) -> bool:
    box, size = region.box, region.style.size
    return sign.x0 < box.x0 + size and box.x0 - sign.x1 < reach * size and sign.y_overlap(box) > 0.3 * size


def _signed(sign: Box, nearby: SpatialIndex[Region]) -> list[Region]:
    """The column of text beside a hazard sign, or else the paragraph just under it."""
    around = [
        each for each in nearby.within(*sign.padded(300, sign.height)) if each.word_count > 1 or len(each.text) > 5
    ]
    beside = [each for each in around if _stands_beside(sign, each)]
    beside = beside or [each for each in around if each.box.y0 > sign.y0 and each.box.touches(sign, each.style.size)]
    first = min(beside, key=lambda each: each.box.x0, default=None)
    column = [each for each in beside if first and each.box.x_overlap(first.box) > 0]
    return sorted(column, key=lambda each: each.box.y0) if sum(len(each.text) for each in column) > 12 else []


def _warns_of_harm(region: Region, body: Style) -> bool:
    if not region.style.bold or region.style.larger(body) or not labels.ends_sentence(region.text):
        return False
    fits = WORDS_OF_HAZARD[0] <= max(region.word_count, len(region.text) / 7) <= WORDS_OF_HAZARD[1]
    return fits and bool(CAUSES.search(region.text) and HARMS.search(region.text))


def _rest_of_warning(
    parts: list[Region], nearby: SpatialIndex[Region], signs: list[Box], rules: list[Box], body: Style
) -> list[Region]:
    """The paragraphs below an unframed warning that are still part of it.

    They stand beside a hazard sign, keep the warning's own type, are the list that it announces, or lie between a
    warning with a sign and the rule that closes it.
    """
    below = _column_below(parts[-1], nearby, rules)
    start, size = parts[-1].box, body.size
    opened = any(0 < parts[0].box.y0 - rule.y1 < PARAGRAPH_GAP * size and _spans(rule, start) for rule in rules)
    signed = any(_stands_beside(sign, part) for sign in signs for part in parts + below * opened)
    end = below[-1].box if below else start
    closed = signed and any(0 < rule.y0 - end.y1 < PARAGRAPH_GAP * size and _spans(rule, end) for rule in rules)
    rest: list[Region] = []
    listing = False
    for each in below:
        last = (rest or parts)[-1]
        style, bulleted = each.style, each.bulleted
        beside = signed and any(_stands_beside(sign, each) for sign in signs)
        listing = bulleted and (listing or last.text.endswith((":", "：")))
        distinct = (style.bold, style.italic, style.color) != (body.bold, body.italic, body.color)
        alike = distinct and style == last.style and labels.ends_sentence(each.text)
        leads_on = each.text.endswith((":", "：")) and each is below[-1]
        heads = style.bold and not labels.ends_sentence(each.text) and not bulleted
        if leads_on or not (beside or listing or alike or (closed and not heads)):
            break
        rest.append(each)
    return rest


def _column_below(start: Region, nearby: SpatialIndex[Region], rules: list[Box]) -> list[Region]:
    """The paragraphs that follow closely, up to a rule, a numbered step, a larger heading or another notice."""
    column = [start]
    while len(column) <= SIDEBAR_WORDS and (each := column[-1].next_below(nearby, PARAGRAPH_GAP, 1)):
        ruled_off = any(column[-1].box.y1 < rule.cy < each.box.y0 and _spans(rule, each.box) for rule in rules)
        numbered = labels.COUNTER.match(each.text) or labels.STEP.match(each.text)
        if ruled_off or numbered or each.style.larger(start.style) or labels.is_signal(each.text):
            break
        column.append(each)
    return column[1:]


def _spans(rule: Box, text: Box) -> bool:
    return rule.x_overlap(text) > 0.9 * text.width


def mark_sidebars(regions: list[Region], frames: SpatialIndex[Shape]) -> None:
    """Framed paragraphs are callouts, on a page where most of the text has no frame."""
    framed: dict[Box | None, list[Region]] = defaultdict(list)
    for region in regions:
        if region.type in TEXT:
            framed[frame_of(region.box, frames)].append(region)
    plain = sum(region.word_count for region in framed.pop(None, ()))
    if plain <= sum(region.word_count for group in framed.values() for region in group):
        return
    for group in framed.values():
        if sum(region.word_count for region in group if region.type is not ElementType.HEADING) < SIDEBAR_WORDS:
            continue
        for region in group:
            if region.type is ElementType.PARAGRAPH:
                region.propose("graphics", ElementType.CALLOUT, max(0.75, region.confidence), "framed text", "sidebar")
            elif region.type is ElementType.HEADING and not labels.SECTION_NUMBER.match(region.text):
                region.propose("graphics", region.type, region.confidence, "it heads framed text", "sidebar")


def _stands_out(region: Region, signal: str, framed: bool) -> bool:
    """The signal word is set otherwise than its text, as the first word of "WARNING LIGHTS" is not."""
    first = next(word for word in region.lines[0].words if any(map(str.isalpha, word.text)))
    rest = region.text.partition(signal)[2]
    capitals = signal.isupper() and (framed or not labels.is_capitals(rest) or labels.ends_sentence(rest))
    return capitals or (first.bold and not region.style.bold and not rest.lstrip()[:1].islower())


def _between_rules(label: Region, rules: list[Box]) -> Box | None:
    """A rule just above the label and one as long below it make a frame without sides."""
    box, size = label.box, label.style.size
    across = sorted((rule for rule in rules if rule.x_overlap(box) > 0.9 * box.width), key=lambda rule: rule.y0)
    top = next((rule for rule in across if 0 <= box.y0 - rule.y0 < 1.5 * size), None)
    bottom = next((rule for rule in across if box.y1 + size / 4 < rule.y0 < box.y1 + RULED_HEIGHT * size), None)
    return Box.around((top, bottom)) if top and bottom and abs(top.width - bottom.width) < size else None


def _framed(label: Region, frame: Box, nearby: SpatialIndex[Region]) -> list[Region]:
    """The label and what follows it in its frame, up to the next signal word."""
    inside = [each for each in nearby.within(*frame) if each.box.share_in(frame) > 0.8 and each is not label]
    if any(each.box.y1 < label.box.y0 and each.box.x_overlap(label.box) > 0 for each in inside):
        return [label]
    parts = [label]
    for each in sorted(inside, key=lambda each: (each.box.y0, each.box.x0)):
        if labels.is_signal(each.text):
            break
        parts.append(each)
    return parts


def _text_after(label: Region, nearby: SpatialIndex[Region]) -> list[Region]:
    """A signal word stands over its text, beside it, or in the middle of a banner beyond the end of a short text."""
    _, y0, x1, y1 = label.box
    beside = (each for each in nearby.within(x1, y0, x1 + SIGN_REACH * label.style.size, y1) if each is not label)
    found = label.next_below(nearby, LABEL_GAP, 2) or min(beside, key=lambda each: each.box.y0, default=None)
    return [text] if (text := found or label.next_below(nearby, LABEL_GAP, CENTRED_REACH)) else []
