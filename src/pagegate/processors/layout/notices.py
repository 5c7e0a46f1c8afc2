"""Warnings and callouts, judged by label and frame together."""

from collections import defaultdict

from pagegate.processors import labels
from pagegate.processors.boxes import Nearby
from pagegate.processors.layout.frames import frame_of
from pagegate.processors.layout.model import Region
from pagegate.schemas.document import ElementType
from pagegate.schemas.geometry import Box
from pagegate.schemas.page import Shape

LABEL_GAP = 3.0
"""How far an unframed warning's text may stand below its signal word."""
RULED_HEIGHT = 10.0
"""Rules further apart than this part sections, and frame no warning."""
CENTRED_REACH = 20.0
"""How far to the left of a centred signal word its text may end."""
SIDEBAR_WORDS = 12
"""A frame with fewer words is a button, a badge or a diagram's node."""
TEXT = (ElementType.PARAGRAPH, ElementType.LIST_ITEM, ElementType.HEADING)


def gather_notices(regions: list[Region], frames: Nearby[Shape], rules: list[Box]) -> list[Region]:
    texts = [region for region in regions if region.type in TEXT]
    nearby, taken, notices = Nearby(texts), set[Region](), []
    for region in texts:
        match = labels.SIGNAL.match(region.text)
        if not match or region in taken:
            continue
        frame = frame_of(region.box, frames) or _between_rules(region, rules)
        role = next(name for name in labels.SIGNAL_WORDS if match[name])
        alone = match.end() >= len(region.lines[0].text.rstrip("!: "))
        if not (match["stop"] or alone or _stands_out(region, match[role], bool(frame))):
            continue
        parts = _framed(region, frame, nearby) if frame else [region]
        if match.end() >= len(region.text.rstrip("!: ")) and len(parts) == 1:
            parts += _text_after(region, nearby)
            if len(parts) == 1:
                continue
        parts = [part for part in parts if part not in taken]
        taken.update(parts)
        kind = ElementType.CALLOUT if role == "note" else ElementType.WARNING
        notice = Region.joined(parts)
        notice.propose("wording", kind, 0.97 if frame else 0.85, "a signal word" + " in a frame" * bool(frame), role)
        if frame and all(each in parts for each in nearby.within(*frame.padded(-1))):
            notice.box = Box.around((frame, notice.box))
        notices.append(notice)
    return [region for region in regions if region not in taken] + notices


def mark_sidebars(regions: list[Region], frames: Nearby[Shape]) -> None:
    """Framed paragraphs are callouts, on a page where most of the text has no frame."""
    framed: dict[Box | None, list[Region]] = defaultdict(list)
    for region in regions:
        if region.type in TEXT:
            framed[frame_of(region.box, frames)].append(region)
    plain = sum(region.word_count for region in framed.pop(None, ()))
    if plain <= sum(region.word_count for group in framed.values() for region in group):
        return
    for group in framed.values():
        if sum(region.word_count for region in group if region.type is not ElementType.HEADING) >= SIDEBAR_WORDS:
            for region in group:
                if region.type is ElementType.PARAGRAPH:
                    region.propose(
                        "graphics", ElementType.CALLOUT, max(0.75, region.confidence), "framed text", "sidebar"
                    )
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


def _framed(label: Region, frame: Box, nearby: Nearby[Region]) -> list[Region]:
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


def _text_after(label: Region, nearby: Nearby[Region]) -> list[Region]:
    box, size = label.box, label.style.size
    beside = nearby.within(box.x1, box.y0, box.x1 + 5 * size, box.y1)
    under = nearby.within(box.x0, box.y1, box.x1 + 2 * size, box.y1 + LABEL_GAP * size)
    found = [each for each in under if each is not label and each.box.y0 > box.cy]
    found = found or [each for each in beside if each is not label]
    if not found:  # A signal word in the middle of a banner may lie beyond the end of a short text.
        before = nearby.within(box.x0 - CENTRED_REACH * size, box.y1, box.x0, box.y1 + LABEL_GAP * size)
        found = sorted((each for each in before if each.box.y0 > box.cy), key=lambda each: -each.box.x1)[:1]
    return sorted(found, key=lambda each: each.box.y0)[:1]
