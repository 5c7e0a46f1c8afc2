"""Reading order by recursive XY-cut: the page is cut into bands and columns wherever white runs right through."""

from itertools import chain

from pagegate.processors import labels
from pagegate.processors.boxes import SpatialIndex
from pagegate.processors.layout.model import Region
from pagegate.schemas.document import ElementType
from pagegate.schemas.geometry import Box

OVERLAP = 0.3
"""Boxes may overlap by this much and still lie on two sides of a cut."""
SECTION_GAP = 3.5
"""White this tall right across the page ends a set of columns, unless plain paragraphs stand on both sides of it."""
CARD_GAP = 2.0
"""Panels stand further apart than headings that are level by chance do from the text above them."""
SIDE_COLUMN = 0.6
"""A column narrower than this share of the next may hold side headings."""
LABEL_WORDS = 6
"""A block with no more words than this is a label, a date or a name, and no column's text."""
FEWEST_ENTRIES = 8
DEEPEST = 24
"""Cuts within cuts. No real page has so many, and the limit keeps a spiral of boxes from costing quadratic time."""
UNSURE = 0.6
"""The confidence of blocks that overlap so that no cut parts them."""

OVERLAPPING = "from the top, among blocks that overlap"

FLOATS = (ElementType.FIGURE, ElementType.CAPTION)

Regions = list[Region]


def reading_order(regions: Regions, zone: str, size: float, right_to_left: bool = False) -> list[tuple[Region, str]]:
    """Each region with the cuts that led to it, such as "text > band 2 > column 1"."""
    places: dict[Region, str] = {}
    wrapped = _wrapped(regions, size)

    def order(group: Regions, path: str, depth: int) -> Regions:
        if len(group) < 2:
            places.update(dict.fromkeys(group, path))
            return group
        cuttable = depth < DEEPEST and (wrapped.isdisjoint(group) or wrapped.issuperset(group))
        name, parts = _cut(group, size, right_to_left) if cuttable else ("", [group])
        if name == "column" and len(parts) > 1 and _is_margin(parts[0], parts[1], size):
            places.update(dict.fromkeys(parts[0], f"{path} > in the margin, by the text that it is level with"))
            return _with_margin(order([*chain(*parts[1:])], path, depth + 1), parts[0], size)
        if len(parts) > 1:
            return [each for n, part in enumerate(parts, 1) for each in order(part, f"{path} > {name} {n}", depth + 1)]
        return untangle(group, path, depth)

    def untangle(group: Regions, path: str, depth: int) -> Regions:
        """Text wraps round floats, so order the text alone and put each float before the first text below its top."""
        floats = [each for each in group if each in wrapped] or [each for each in group if each.type in FLOATS]
        if not floats or len(floats) == len(group):
            places.update(dict.fromkeys(group, f"{path} > {OVERLAPPING}"))
            return sorted(group, key=lambda region: (region.box.y0, region.box.x0))
        rest = order([region for region in group if region not in floats], path, depth + 1)
        for each in sorted(floats, key=lambda region: region.box.y0):
            under = (n for n, other in enumerate(rest) if other.box.x_overlap(each.box) > 0 and _is_later(other, each))
            later = (n for n, other in enumerate(rest) if other.box.y0 > each.box.y0 + size)
            rest.insert(next(chain(under, later), len(rest)), each)
            places[each] = f"{path} > before the text that wraps round it"
        return rest

    return [(region, places[region]) for region in order(regions, zone, 0)]


def _is_margin(column: Regions, rest: Regions, size: float) -> bool:
    """A narrow column of side headings and notes. Unlike a sidebar, it has no text of its own under its headings."""
    widths = [Box.around(region.box for region in each).width for each in (column, rest)]
    headings = [region for region in column if region.type is ElementType.HEADING]
    notes = [region for region in column if region.type in (ElementType.CALLOUT, ElementType.WARNING)]
    if widths[0] > SIDE_COLUMN * widths[1] or not (headings or notes) or any(each.role == "sidebar" for each in notes):
        return False
    text = max(rest, key=lambda region: region.word_count).style
    others = [region for region in column if region not in headings and region not in notes and region.lines]
    starts = [region.box.y0 for region in rest if region.type is not ElementType.HEADING]
    level = sum(any(abs(start - heading.box.y0) < size for start in starts) for heading in headings)
    return (
        all(text.larger(region.style) or region.word_count <= LABEL_WORDS for region in others)
        and 2 * level >= len(headings)
        and not any(each.type is ElementType.LIST_ITEM for each in others)
        and not any(0 <= each.box.y0 - heading.box.y1 < 1.5 * size for each in others for heading in headings)
    )


def _with_margin(text: Regions, margin: Regions, size: float) -> Regions:
    """A side heading goes before the text that starts level with it, and a note after the text that it stands by."""
    merged, start = list(text), 0
    for region in sorted(margin, key=lambda region: region.box.y0):
        top = region.box.y0 + (-size if region.type is ElementType.HEADING else size)
        start = next((n for n in range(start, len(merged)) if merged[n].box.y0 > top), len(merged))
        merged.insert(start, region)
        start += 1
    return merged


def _wrapped(regions: Regions, size: float) -> set[Region]:
    """Figures and pull quotes whose boxes reach into those of paragraphs. Such a box would hide the gutter."""
    prose = SpatialIndex(each for each in regions if each.type is ElementType.PARAGRAPH and len(each.lines) > 3)
    insets = (each for each in regions if each.type is ElementType.FIGURE or each.role == "quote")
    return {each for each in insets if prose and any(prose.within(*each.box.padded(-size)))}


def _is_later(text: Region, inset: Region) -> bool:
    return text.box.y0 > inset.box.cy


def _cut(group: Regions, size: float, right_to_left: bool) -> tuple[str, list[Regions]]:
    sections = _sections(_slices(group, 1, size), size)
    if len(sections) > 1:
        return "band", sections
    columns = _slices(group, 0, size)
    return "column", columns[::-1] if right_to_left else columns


def _slices(group: Regions, axis: int, size: float) -> list[Regions]:
    """The group, parted wherever white runs right through it: into columns on axis 0, into bands on axis 1."""
    slices: list[Regions] = []
    end = float("-inf")
    for region in sorted(group, key=lambda region: region.box[axis]):
        if region.box[axis] > end - OVERLAP * size:
            slices.append([])
        slices[-1].append(region)
        end = max(end, region.box[axis + 2])
    return slices


Spans = list[tuple[float, float]]


def _spans(spans: Spans, size: float) -> Spans:
    """The stretches of x that are covered."""
    merged: Spans = []
    for x0, x1 in sorted(spans):
        if merged and x0 <= merged[-1][1] - OVERLAP * size:
            merged[-1] = merged[-1][0], max(x1, merged[-1][1])
        else:
            merged.append((x0, x1))
    return merged


def _sections(bands: list[Regions], size: float) -> list[Regions]:
    """Bands, rejoined where the white between them is only a chance alignment of gaps in neighbouring columns."""
    covers = [_spans([(region.box.x0, region.box.x1) for region in band], size) for band in bands]
    entries = [labels.ends_in_page_reference(region.text) for band in bands for region in band]
    is_index = sum(entries) > max(FEWEST_ENTRIES, len(entries) / 3)  # Its short entries stand level, but make no rows.
    sections: list[Regions] = []
    start = floor = 0
    while start < len(bands):
        if len(covers[start]) < 2:
            sections.append(bands[start])
            start += 1
            continue
        spans, end = covers[start], start + 1
        while end < len(bands) and len(wider := _spans(spans + covers[end], size)) > 1:
            narrow = wider[0][1] - wider[0][0] < SIDE_COLUMN * (wider[1][1] - wider[1][0])
            if not (is_index or _flows_on(bands[end - 1], bands[end], size, end == start + 1, narrow)):
                break
            spans, end = wider, end + 1
        while end > start + 1 and len(covers[end - 1]) < 2 and _leads_on(bands[end - 1]):
            end -= 1
        section = [region for band in bands[start:end] for region in band]
        margin = spans[0][1] - spans[0][0] < SIDE_COLUMN * (spans[1][1] - spans[1][0])
        opens = margin and _is_label_row(bands[start], size)  # What stands above a side heading is not its text.
        while start > floor and not opens and len(wider := _spans(spans + covers[start - 1], size)) >= len(spans):
            if _gap(bands[start - 1], bands[start]) > SECTION_GAP * size:
                break
            spans, section, start = wider, sections.pop() + section, start - 1
        sections.append(section)
        start = floor = end
    return sections


def _gap(upper: Regions, lower: Regions) -> float:
    return min(region.box.y0 for region in lower) - max(region.box.y1 for region in upper)


def _leads_on(band: Regions) -> bool:
    """A heading or a table's caption under a set of columns belongs to what comes next."""
    return all(region.type is ElementType.HEADING or region.role == "table" for region in band)


def _flows_on(upper: Regions, lower: Regions, size: float, first: bool, narrow: bool) -> bool:
    """Whether columns run on from one band into the next, or the bands are rows to be read in turn."""
    if _gap(upper, lower) > SECTION_GAP * size and not (_is_prose(upper, size) and _is_prose(lower, size)):
        return False
    if not _is_row(upper, size):
        return True
    if (first and _is_byline_row(upper, lower, size)) or _starts_anew(upper, lower, size):
        return False
    if not _is_row(lower, size):
        return not ((first and _is_single_line(upper)) or (narrow and _is_label_row(upper, size)))
    if first and _is_single_line(upper) and _is_single_line(lower):
        return False
    return not ((narrow and _is_label_row(lower, size)) or _is_card_row(upper, lower, size))


def _tops(band: Regions, size: float) -> Regions:
    return [min(column, key=lambda region: region.box.y0) for column in _slices(band, 0, size)]


def _is_prose(band: Regions, size: float) -> bool:
    """Each of its columns begins with a paragraph."""
    tops = _tops(band, size)
    return all(top.type is ElementType.PARAGRAPH and (len(top.lines) > 1 or top.word_count > 5) for top in tops)


def _starts_anew(upper: Regions, lower: Regions, size: float) -> bool:
    """Three or more columns begin level, and most stopped well short. Columns that run on end close to the gap."""
    tops, columns = [top.box.y0 for top in _tops(lower, size)], _slices(upper, 0, size)
    short = sum(_gap(column, lower) > SECTION_GAP * size for column in columns)
    return len(tops) > 2 and max(tops) - min(tops) < size and len(columns) / 2 <= short < len(columns)


def _is_byline_row(upper: Regions, lower: Regions, size: float) -> bool:
    """Short blocks, such as authors' names, that are set across the page with no regard to the columns below."""
    if any(region.word_count > 20 or not region.lines or region.type in FLOATS for region in upper):
        return False
    return not any(
        abs(a.box.x0 - b.box.x0) < size or abs(a.box.cx - b.box.cx) < size for a in upper[:20] for b in lower
    )


def _is_single_line(band: Regions) -> bool:
    """Such as a date beside a reference. Level headings and list items each lead a column of their own."""
    leading = (ElementType.LIST_ITEM, ElementType.HEADING)
    short = all(len(region.lines) == 1 and region.word_count <= LABEL_WORDS for region in band)
    return short and not all(region.type in leading for region in band)


def _is_card_row(upper: Regions, lower: Regions, size: float) -> bool:
    """Figures or headings that begin level in every column, as in a grid of panels."""
    tops = _tops(lower, size)
    kinds = {region.type for region in tops}
    if len(kinds) > 1 or max(top.box.y0 for top in tops) - min(top.box.y0 for top in tops) > size / 2:
        return False
    if kinds == {ElementType.FIGURE}:
        return all(region.type is not ElementType.CAPTION for region in upper) or _gap(upper, lower) > size
    if not kinds <= {ElementType.HEADING, ElementType.CAPTION} or not tops[0].style.same_size(tops[1].style):
        return False
    numbers = [match[1] for top in tops if (match := labels.SECTION_NUMBER.match(top.text)) and match[1]]
    if len(numbers) > 1:
        return "." not in numbers[0] + numbers[1] and int(numbers[1]) == int(numbers[0]) + 1
    drawn_last = max((line.words[0].line for region in upper for line in region.lines), default=0)
    return _gap(upper, lower) > CARD_GAP * size and tops[0].lines[0].words[0].line > drawn_last


def _is_row(band: Regions, size: float) -> bool:
    return len(_slices(band, 0, size)) > 1


def _is_label_row(band: Regions, size: float) -> bool:
    """A term, a side heading or an icon, level with the text that it introduces."""
    first, second, *_ = _slices(band, 0, size)
    if (
        len(first) > 1
        or first[0].word_count > LABEL_WORDS
        or first[0].type in (ElementType.TABLE, ElementType.LIST_ITEM)
    ):
        return False
    top = min(second, key=lambda region: region.box.y0)
    return abs(first[0].box.y0 - top.box.y0) < size and top.type is not ElementType.FIGURE
