"""Warnings and callouts, judged by label and frame together."""

from pagegate.processors.layout import labels
from pagegate.processors.layout.frames import frame_of
from pagegate.processors.layout.model import Nearby, Region
from pagegate.schemas.document import ElementType
from pagegate.schemas.geometry import Box
from pagegate.schemas.page import Shape

LABEL_GAP = 3.0
"""How far an unframed warning's text may stand below its signal word."""
SIDEBAR_WORDS = 12
TEXT = (ElementType.PARAGRAPH, ElementType.LIST_ITEM, ElementType.HEADING)


def gather_notices(regions: list[Region], frames: Nearby[Shape]) -> list[Region]:
    texts = [region for region in regions if region.type in TEXT]
    nearby, taken, notices = Nearby(texts), set[Region](), []
    for region in texts:
        match = labels.SIGNAL.match(region.text)
        if not match or region in taken:
            continue
        role = next(name for name in labels.SIGNAL_WORDS if match[name])
        alone = match.end() >= len(region.lines[0].text.rstrip("!: "))
        first = next(word for word in region.lines[0].words if any(letter.isalpha() for letter in word.text))
        emphasised = match[role].isupper() or (first.bold and not region.style.bold)
        frame = frame_of(region.box, frames)
        if not (match["stop"] or emphasised or (alone and (frame or role != "note" or first.bold))):
            continue
        parts = _framed(region, frame, nearby) if frame else [region]
        if alone and len(parts) == 1 and len(region.lines) == 1:
            parts += _text_after(region, nearby)
            if len(parts) == 1:
                continue
        parts = [part for part in parts if part not in taken]
        taken.update(parts)
        kind = ElementType.CALLOUT if role == "note" else ElementType.WARNING
        notice = Region.of([line for part in parts for line in part.lines], kind, role)
        notice.confidence = 0.97 if frame else 0.85
        notices.append(notice)
    return [region for region in regions if region not in taken] + notices


def mark_sidebars(regions: list[Region], frames: Nearby[Shape]) -> None:
    """Framed paragraphs are callouts, on a page where most of the text has no frame."""
    texts = [region for region in regions if region.type in (ElementType.PARAGRAPH, ElementType.LIST_ITEM)]
    framed = [region for region in texts if frame_of(region.box, frames)]
    if 2 * sum(region.word_count for region in framed) < sum(region.word_count for region in texts):
        for region in framed:
            if region.type is ElementType.PARAGRAPH and region.word_count >= SIDEBAR_WORDS:
                region.mark(ElementType.CALLOUT, 0.75, "sidebar")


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
    return sorted(found or [each for each in beside if each is not label], key=lambda each: each.box.y0)[:1]
