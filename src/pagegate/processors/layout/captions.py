"""What is written beside a figure or a table: its caption, its source and its notes."""

from pagegate.processors import labels
from pagegate.processors.boxes import SpatialIndex
from pagegate.processors.layout.model import Region
from pagegate.processors.lines import Style
from pagegate.schemas.document import ElementType

FLOAT_GAP = 3.0
"""How far a caption stands from its figure or table. Text with no label must be twice as close."""
MOST_LINES = 4


def gather_captions(regions: list[Region], body: Style) -> list[Region]:
    floats = SpatialIndex(region for region in regions if region.type in (ElementType.FIGURE, ElementType.TABLE))
    texts = [region for region in regions if region.type is ElementType.PARAGRAPH]
    nearby, merged = SpatialIndex(texts), dict[Region, Region | None]()
    notes: list[Region] = []
    for region in sorted(texts, key=lambda region: region.box.y0):
        if region in merged:
            continue
        reach = region.box.padded(FLOAT_GAP * body.size)
        # Notes follow each other, so the last ones stand in for their table.
        near = [*floats.within(*reach), *(note for note in notes[-2:] if note.box.touches(reach))]
        if label := labels.CAPTION.match(region.text):
            is_entry = labels.LEADER.search(region.text) or region.lines[-1].ends_in_tab  # Of a list of figures.
            if labels.is_caption(region.text) and not is_entry:
                title = region.next_below(nearby, 1.2) if len(region.text) - label.end() < 3 else None
                if title and title not in merged and len(title.lines) <= MOST_LINES:  # Its number had a line to itself.
                    merged[title], merged[region] = None, Region.of(region.lines + title.lines)
                caption = merged.get(region) or region
                reason = "it begins with a label and a number" + ", beside a figure or a table" * bool(near)
                role = "table" if label["table"] else "figure"
                caption.propose("wording", ElementType.CAPTION, 0.95 if near else 0.7, reason, role)
        elif near and labels.SOURCE_NOTE.match(region.text):
            region.propose("wording", ElementType.CAPTION, 0.85, "it names the source of a figure or a table", "source")
            notes.append(region)
        elif above := next((each for each in near if _is_under(region, each, body)), None):
            _mark_unlabelled(region, above, body)
            notes += [region] if region.type is ElementType.FOOTNOTE else []
    return [kept for region in regions if (kept := merged.get(region, region))]


def _mark_unlabelled(region: Region, above: Region, body: Style) -> None:
    text, style = region.text, region.style
    owner = "figure" if above.type is ElementType.FIGURE or above.role == "figure" else "table"
    smaller = body.larger(style)
    quieter = not style.bold and (smaller or (style.italic and not body.italic and not style.larger(body)))
    if labels.TABLE_NOTE.match(text) and (smaller or (owner == "table" and not labels.SIGNAL.match(text))):
        region.propose("position", ElementType.FOOTNOTE, 0.8, f"a marked note just under a {owner}", owner)
    elif above.type is ElementType.FIGURE and len(region.lines) < MOST_LINES and quieter:
        region.propose("position", ElementType.CAPTION, 0.6, "small or italic text just under a figure", "figure")


def _is_under(region: Region, other: Region, body: Style) -> bool:
    gap = region.box.y0 - other.box.y1
    return -body.size < gap < FLOAT_GAP / 2 * body.size and region.box.x_overlap(other.box) > region.box.width / 2
