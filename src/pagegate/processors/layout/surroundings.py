"""What the search for figures asks about the text in and round an area."""

from pagegate.processors import labels
from pagegate.processors.boxes import SpatialIndex
from pagegate.processors.charts.axes import find_axes
from pagegate.processors.charts.labels import NUMBER, split_labels
from pagegate.processors.layout.model import Region
from pagegate.processors.lines import Style
from pagegate.schemas.geometry import Box

BACKGROUND = 0.7
"""The share of the page above which a picture or a shape is its background."""
LABEL_GAP = 1.6
"""How far a tick value or a legend stands from what it labels."""
LABEL_WORDS = 7
PROSE_WORDS = 18
"""This many words are running text, even with no full stop."""
TEXT_COVER = 0.2
"""An area that sentences cover to this share is a ground for text, or a picture of text."""
FEWEST_VALUES = 4
"""An area in which this many numbers stand by themselves is a chart, unless it has running text too."""


def _is_prose(region: Region) -> bool:
    words = sum(word.text[0].isalpha() for line in region.lines for word in line.words)
    if labels.is_signal(region.text) or (words >= 4 and region.text[-1] in ".!" and not region.style.ocr):
        return True
    if words < 3 * len(region.lines):  # Only a listing has such short lines.
        return region.style.mono and words > 1 and (len(region.lines) > 3 or len(region.text) > 50)
    listed = region.lines[0].bulleted or labels.marker(region.text)
    return words >= PROSE_WORDS or (words >= 8 and labels.ends_sentence(region.text)) or (words > 5 and bool(listed))


class PageText:
    """The page's text, as the search for figures needs to ask about it."""

    def __init__(self, regions: list[Region], body: Style) -> None:
        self.body, self.regions, self.all = body, regions, SpatialIndex(regions)
        self.sentences = {region for region in regions if _is_prose(region) and not self._is_category(region)}
        self.prose = SpatialIndex(region for region in regions if region in self.sentences)
        bare = (line for each in regions for line in each.lines if all(NUMBER.fullmatch(w.text) for w in line.words))
        self._numbers = split_labels(word for line in bare for word in line.words)
        self.scales = [axis for axis in find_axes(self._numbers) if not axis.names_categories]

    def _is_category(self, region: Region) -> bool:
        """A word such as "Important" in a row of labels like it names a chart's bar, and signals nothing."""
        if region.word_count > 1:
            return False
        box, reach = region.box, 20 * region.style.size
        row = self.all.within(box.x0 - reach, box.cy, box.x1 + reach, box.cy)
        return sum(each.style == region.style and each.word_count < 4 and not _is_prose(each) for each in row) > 1

    def inside(self, box: Box) -> list[Region]:
        return [region for region in self.all.within(*box) if region.box.share_in(box) > 0.6]

    def is_chart(self, box: Box, frame: Box) -> bool:
        """Whether the area holds bare values, and no more text than the names of bars. All its text is then labels."""
        values = sum(len(each.text) > 1 and each.is_value and box.holds_centre(each.box) for each in self._numbers)
        if values < FEWEST_VALUES or box.area > BACKGROUND * frame.area:
            return False
        return all(region.word_count < 1.5 * PROSE_WORDS for region in self.inside(box) if region in self.sentences)

    def lies_on(self, box: Box, frame: Box) -> bool:
        """The area is a ground for text, or a picture of text, and no figure."""
        inside = self.inside(box)
        prose = [region for region in inside if region in self.sentences]
        if box.area > BACKGROUND * frame.area and (prose or not all(region.style.ocr for region in inside)):
            return True
        set_on_it = sum(region.word_count >= PROSE_WORDS and not region.style.ocr for region in prose) > 2
        if set_on_it or sum(region.box.area for region in prose) > TEXT_COVER * box.area:
            return True
        worded = [region for region in inside if region.word_count > 3 or not region.style.ocr]
        is_formula = any("=" in region.text for region in inside)
        return not is_formula and sum(region.box.area for region in worded) > 2 * TEXT_COVER * box.area

    def crosses(self, box: Box) -> bool:
        """Running text or a caption lies in the area."""
        return any(
            region.box.share_in(box) > 0.3 and (region in self.sentences or labels.CAPTION.match(region.text))
            for region in self.all.within(*box)
        )

    def may_label(self, region: Region, *, in_chart: bool = False) -> bool:
        if labels.CAPTION.match(region.text) or labels.SOURCE_NOTE.match(region.text):
            return False
        pasted = region.style.ocr and not self.body.ocr
        return in_chart or pasted or not (region in self.sentences or self._heads(region))

    def _heads(self, region: Region) -> bool:
        box, style, size = region.box, region.style, self.body.size
        if sum(map(str.isalpha, region.text)) < max(4, len(region.text) / 2):
            return False
        stands_out = style.larger(self.body) or (style.bold and not self.body.larger(style))
        under = self.prose.within(box.x0, box.y1, box.x1, box.y1 + 1.5 * size)
        leads = stands_out and any(not labels.CAPTION.match(each.text) for each in under)
        numbered = stands_out and (labels.SECTION_NUMBER.match(region.text) or labels.DIVISION.match(region.text))
        largest = max([size, *(axis.ticks[0].size for axis in self.scales)])  # A pasted chart may be much enlarged.
        return leads or bool(numbered and not style.ocr) or style.size > 1.5 * largest

    def with_labels(self, box: Box) -> Box:
        """The area, grown over its tick values, axis titles and legend."""
        for _ in range(4):
            beside = self.all.within(*box.padded(LABEL_GAP * self.body.size))
            grown = Box.around([box, *(each.box for each in beside if self.is_label(each, box))])
            if grown == box or (self.crosses(grown) and not self.crosses(box)):
                break
            box = grown
        return box

    def is_label(self, region: Region, box: Box) -> bool:
        style, body = region.style, self.body
        titles = region.box.y1 < box.y0 and (style.larger(body) or (style.bold and not body.larger(style)))
        return (
            self.may_label(region)
            and all(sum(word.text[0].isalpha() for word in line.words) <= LABEL_WORDS for line in region.lines)
            and not (titles and 2 * sum(map(str.isalpha, region.text)) > len(region.text))
            and not labels.ends_sentence(region.text)
            and not labels.marker(region.text)
        )
