"""Reading order by recursive XY-cut: the page is cut into bands and columns wherever white runs right through."""

from itertools import chain, pairwise
from math import inf

from pagegate.processors import labels
from pagegate.processors.boxes import SpatialIndex
from pagegate.processors.layout.model import Region, slices
from pagegate.schemas.document import ElementType
from pagegate.schemas.geometry import Box

OVERLAP = 0.15
"""A box may reach this far across a cut."""
OVERRUN = 0.05
"""As a share of its width, how far a figure, a table or a formula may reach past its column."""
SECTION_GAP = 3.5
"""White this tall right across the page ends a set of columns, unless plain paragraphs stand on both sides of it."""
SIDE_COLUMN = 0.6
"""A column narrower than this share of the next may hold terms, side headings and notes."""
TERM_WORDS = 6
"""A block with no more words than this is a term, a date or a name, and no column's text."""
DEEPEST = 24
"""Cuts within cuts. No real page has so many, and the limit keeps a spiral of boxes from costing quadratic time."""
UNSURE = 0.6
"""The confidence of blocks that overlap so that no cut parts them."""
OVERLAPPING = "from the top, among blocks that overlap"

FLOATS = (ElementType.FIGURE, ElementType.CAPTION)
DISPLAYED = (ElementType.FIGURE, ElementType.TABLE, ElementType.EQUATION)
NOTES = (ElementType.CALLOUT, ElementType.WARNING)

Regions = list[Region]
Spans = list[tuple[float, float]]


def reading_order(regions: Regions, zone: str, size: float, rules: list[Box], rtl: bool) -> list[tuple[Region, str]]:
    """Each region with the cuts that led to it, such as "text > band 2 > column 1"."""
    cut = _XYCut(regions, size, rules, rtl)
    return [(region, cut.places[region]) for region in cut.order(regions, zone, 0)]


class _XYCut:
    def __init__(self, regions: Regions, size: float, rules: list[Box], right_to_left: bool) -> None:
        self.size, self.rules, self.right_to_left = size, rules, right_to_left
        self.places: dict[Region, str] = {}
        self.ranks = _drawing_order(regions)
        self.across, self.down = ({each: _extent(each, axis, size) for each in regions} for axis in (0, 1))
        self.prose = [each for each in regions if _is_prose(each) and each.word_count > 2 * TERM_WORDS]
        prose = SpatialIndex(each for each in self.prose if len(each.lines) > 3)
        insets = (each for each in regions if each.type is ElementType.FIGURE or each.role == "quote")
        self.wrapped = {each for each in insets if any(prose.within(*each.box.padded(-size)))}
        """Figures and pull quotes whose boxes reach into those of paragraphs. Such a box would hide the gutter."""

    def order(self, group: Regions, path: str, depth: int) -> Regions:
        if len(group) < 2:
            self.places.update(dict.fromkeys(group, path))
            return group
        if depth < DEEPEST and (self.wrapped.isdisjoint(group) or self.wrapped.issuperset(group)):
            if len(bands := self._sections(slices(group, self.down.__getitem__))) > 1:
                return [*chain(*(self.order(band, f"{path} > band {n}", depth + 1) for n, band in enumerate(bands, 1)))]
            if len(columns := self._columns(group)) > 1:
                return self._order_columns(columns[::-1] if self.right_to_left else columns, path, depth)
        return self._order_round_floats(group, path, depth)

    def _order_columns(self, columns: list[Regions], path: str, depth: int) -> Regions:
        columns = [self.order(column, f"{path} > column {n}", depth + 1) for n, column in enumerate(columns, 1)]
        for index in reversed(range(1, len(columns))):
            if _is_margin(margin := columns[index - 1], columns[index], self.size):
                self.places.update(dict.fromkeys(margin, f"{path} > in the margin, by the text that it is level with"))
                columns[index - 1] = _with_margin(columns.pop(index), margin, self.size)
        return [*chain(*columns)]

    def _order_round_floats(self, group: Regions, path: str, depth: int) -> Regions:
        """Text wraps round floats, so order the text alone and put each float before the first text below its top."""
        floats = [each for each in group if each in self.wrapped] or [each for each in group if each.type in FLOATS]
        if not floats or len(floats) == len(group):
            self.places.update(dict.fromkeys(group, f"{path} > {OVERLAPPING}"))
            return sorted(group, key=lambda region: (region.box.y0, region.box.x0))
        rest = self.order([region for region in group if region not in floats], path, depth + 1)
        for region in sorted(floats, key=lambda region: region.box.y0):
            box = region.box
            under = (n for n, other in enumerate(rest) if other.box.x_overlap(box) > 0 and other.box.y0 > box.cy)
            later = (n for n, other in enumerate(rest) if other.box.y0 > box.y0 + self.size)
            rest.insert(next(chain(under, later), len(rest)), region)
            self.places[region] = f"{path} > before the text that wraps round it"
        return rest

    def _columns(self, group: Regions) -> list[Regions]:
        return slices(group, self.across.__getitem__)

    def _sections(self, bands: list[Regions]) -> list[Regions]:
        """Bands, rejoined where the white between them is only a chance alignment of gaps in neighbouring columns."""
        covers = [_merged([self.across[region] for region in band]) for band in bands]
        sections: list[Regions] = []
        start = floor = 0
        while start < len(bands):
            section, spans, end = bands[start], covers[start], start + 1
            heads_columns = end < len(bands) and len(covers[end]) == len(spans)
            if len(spans) > 1 and (heads_columns or not (_is_dateline(section) and self._drawn_whole(section))):
                while end < len(bands) and len(wider := _merged(spans + covers[end])) > 1:
                    if not self._flows_on(section, bands[end - 1], bands[end], wider):
                        break
                    section, spans, end = section + bands[end], wider, end + 1
                while end > start + 1 and len(covers[end - 1]) < 2 and _leads_on(bands[end - 1]):
                    end -= 1
                section = [*chain(*bands[start:end])]
                # One column may begin higher than the others.
                while start > floor and len(wider := _merged(spans + covers[start - 1])) >= len(spans):
                    ended = self._drawn_in_turn(sections[-1], section, wider) and not _leads_on(sections[-1])
                    if ended or _gap(sections[-1], section) > SECTION_GAP * self.size:
                        break
                    spans, section, start = wider, sections.pop() + section, start - 1
            sections.append(section)
            start, floor = end, end if len(spans) > 1 else floor
        return sections

    def _flows_on(self, section: Regions, upper: Regions, lower: Regions, spans: Spans) -> bool:
        """Whether the section's columns run on from its last band, `upper`, into `lower`, or that is another row."""
        size, columns, gap = self.size, self._columns(upper), _gap(upper, lower)
        tops = [_top(column) for column in self._columns(lower)]
        if gap > SECTION_GAP * size and not all(map(_is_prose, [*map(_top, columns), *tops])):
            return False
        numbers = [match[1] for top in tops if (match := labels.SECTION_NUMBER.match(top.text)) and match[1]]
        if len(numbers) > 1 and all(top.type is ElementType.HEADING for top in tops):
            return "." in numbers[0] + numbers[1] or int(numbers[1]) != int(numbers[0]) + 1
        y, left, right = _top(lower).box.y0, sum(spans[0]) / 2, sum(spans[-1]) / 2
        level = len(tops) > 1 and max(top.box.y0 for top in tops) - y <= size
        if level and all(top.type is ElementType.FIGURE for top in tops):  # A grid, unless these are its captions.
            titled = len(columns) > 1 and _leads_on(upper)
            return titled or (any(each.type is ElementType.CAPTION for each in upper) and gap <= size)
        if all(top.type is ElementType.CAPTION for top in tops) or (_leads_on(upper) and not _leads_on(tops)):
            return True
        if any(y - gap < rule.y0 < y and rule.x0 < left and rule.x1 > right for rule in self.rules):
            return False
        if self._drawn_in_turn(section, lower, spans):
            return False
        if len(columns) < 2 or not level:
            return True
        if gap > size and _is_remarked(upper) and _is_remarked(lower):
            return False
        # Columns that run on end close to the gap. If most of three stop well short, those below begin anew.
        short = sum(_gap(column, lower) > SECTION_GAP * size for column in columns)
        return not (len(tops) > 2 and len(columns) / 2 <= short < len(columns))

    def _drawn_whole(self, group: Regions) -> bool:
        """The file draws no other block among these."""
        own = [self.ranks[each] for each in group if each in self.ranks]
        return not own or max(own) - min(own) < len(own)

    def _drawn_in_turn(self, upper: Regions, lower: Regions, spans: Spans) -> bool:
        """The file draws all the upper blocks, and goes straight on to the lower.

        Some programs draw a whole page from the top down. In two like columns of running text, it therefore counts
        only under a row of names or over a row of headings.
        """
        above, below = ([self.ranks[each] for each in part if each in self.ranks] for part in (upper, lower))
        if not (above and below and min(below) == max(above) + 1 and self._drawn_whole(upper)):
            return False
        (x0, x1), (x2, x3) = spans[:2]
        left = max((each.box.width for each in self.prose if x0 < each.box.x1 < x2), default=0.0)
        right = max((each.box.width for each in self.prose if x1 < each.box.x0 < x3), default=0.0)
        names = all(each.type is ElementType.PARAGRAPH and _is_term(each) for each in upper) and len(upper) > 1
        panels = len(columns := self._columns(lower)) > 1 and _leads_on([*map(_top, columns)])
        return names or panels or min(left, right) <= SIDE_COLUMN * max(left, right)


def _drawing_order(regions: Regions) -> dict[Region, int]:
    """The order in which the file draws its native text. A number is skipped where two blocks are drawn by turns."""
    drawn = {each: runs for each in regions if each.type is not ElementType.FIGURE and (runs := each.drawn)}
    ranks, rank, end = {}, 0, 0
    for region in sorted(drawn, key=lambda each: (drawn[each], each.box.x0)):
        ranks[region] = rank = rank + 1 + (drawn[region][0] < end - 1)
        end = drawn[region][1]
    return ranks


def _is_margin(column: Regions, text: Regions, size: float) -> bool:
    """A narrow column of terms, side headings and notes. Unlike a sidebar, it has no text under its own headings."""
    if _width(column) > SIDE_COLUMN * _width(text) or any(each.role in ("sidebar", "contents") for each in column):
        return False
    blocks = [each for each in column if each.type not in NOTES]
    for upper, lower in pairwise(each for each in blocks if each.type is not ElementType.FIGURE):
        fellows = _is_term(lower) and lower.style.same_size(upper.style) and lower.style.bold == upper.style.bold
        if _is_term(upper) and not fellows and lower.box.y0 - upper.box.y1 < 2.5 * size:
            return False
    level = sum(any(abs(each.box.y0 - term.box.y0) < size / 2 for each in text) for term in filter(_is_term, blocks))
    return 2 * (len(blocks) - level) <= len(column)


def _with_margin(text: Regions, margin: Regions, size: float) -> Regions:
    """A term or a heading goes before the text that starts level with it, and a note after the text beside it."""
    merged, start, note_end = list(text), 0, -inf
    for region in sorted(margin, key=lambda region: region.box.y0):
        top = region.box.y0 + (-size / 2 if _is_term(region) else size)
        if region.box.y0 > note_end + size / 2:  # Else it is the rest of that note.
            start = next((n for n in range(start, len(merged)) if merged[n].box.y0 > top), len(merged))
        merged.insert(start, region)
        start, note_end = start + 1, -inf if _is_term(region) else region.box.y1
    return merged


def _is_prose(region: Region) -> bool:
    return region.type is ElementType.PARAGRAPH and len(region.lines) > 1


def _is_term(region: Region) -> bool:
    """A heading, a few words or an icon, and no entry of a list or an index."""
    short = region.word_count <= TERM_WORDS and not (region.block or region.bulleted)
    return (short and not labels.ends_in_page_reference(region.text)) or region.type is ElementType.HEADING


def _is_remarked(band: Regions) -> bool:
    """One line, such as a formula or a command, with a unit or a remark in another font beside it."""
    line, *rest = sorted(band, key=lambda region: region.box.x0)
    plain = line.type in (ElementType.PARAGRAPH, ElementType.EQUATION, ElementType.CODE) and not line.style.ocr
    return plain and line.box.height < 2 * line.style.size and len(rest) == 1 and rest[0].style.font != line.style.font


def _is_dateline(band: Regions) -> bool:
    """Short lines that are far apart, such as a date and a reference, or a running head and a page number."""
    short = all(len(each.lines) == 1 and each.type is not ElementType.HEADING and _is_term(each) for each in band)
    return short and not band[0].text.endswith(":") and 2 * sum(each.box.width for each in band) < _width(band)


def _leads_on(band: Regions) -> bool:
    """A heading or a table's caption belongs to what comes next."""
    return all(region.type is ElementType.HEADING or region.role == "table" for region in band)


def _extent(region: Region, axis: int, size: float) -> tuple[float, float]:
    """Where it begins and ends across the page (axis 0) or down it, less the little by which it may cross a cut."""
    low, high = region.box[axis], region.box[axis + 2]
    slack = OVERRUN * (high - low) if not axis and region.type in DISPLAYED else OVERLAP * size
    return low + slack, high - slack


def _merged(spans: Spans) -> Spans:
    return [(part[0][0], max(x1 for _, x1 in part)) for part in slices(spans, lambda span: span)]


def _top(group: Regions) -> Region:
    return min(group, key=lambda region: region.box.y0)


def _width(group: Regions) -> float:
    return Box.around(region.box for region in group).width


def _gap(upper: Regions, lower: Regions) -> float:
    return _top(lower).box.y0 - max(region.box.y1 for region in upper)
