"""Text that is laid over or beside the page's own, and must be taken out before lines are built."""

from collections import Counter
from itertools import groupby, pairwise
from statistics import median

from pagegate.processors import labels
from pagegate.processors.boxes import SpatialIndex
from pagegate.processors.layout.model import Region
from pagegate.processors.lines import MOSTLY, Line
from pagegate.schemas.document import ElementType
from pagegate.schemas.geometry import Box
from pagegate.schemas.page import Word

WATERMARK_SIZE = 2.0
"""In sizes of the running text."""
USUAL_SIZE = 11.0
"""Points, for a page with no other text."""
PALE = 0xA0
"""Text is pale if none of its colour channels is darker than this."""
NUMBERED_LINES = 12
"""Numbers that count fewer lines than this are more likely a list."""
LEFT_MARGIN = 0.25
"""As a share of the page's width."""
RUN_ON_SHARE = 0.4
"""Of the lines of prose, at least this share begin in mid-sentence. The rows of a numbered table do not."""


def take_watermarks(words: list[Word]) -> tuple[list[Region], list[Word]]:
    """Slanted, translucent or pale text that lies across the page; and the other words."""
    odd = [word for word in words if word.angle % 90 or word.faint or (word.color and _is_pale(word))]
    if not odd:
        return [], words
    plain = [word for word in words if not word.angle % 90 and not _is_pale(word)]
    size, nearby = median([word.size for word in plain] or [USUAL_SIZE]), SpatialIndex(plain)
    lines = [Line(list(run)) for _, run in groupby(odd, lambda word: word.line)]
    repeats = Counter(line.text for line in lines)
    marks = [line for line in lines if _is_watermark(line, line.size / size, repeats[line.text], nearby)]
    regions = [Region.of([line]) for line in marks]
    for region in regions:
        region.propose("typography", ElementType.WATERMARK, 0.9, "pale or slanted text across the page")
    return regions, _without(words, marks)


def _is_pale(word: Word) -> bool:
    return word.faint or (word.color != 0xFFFFFF and min(word.color.to_bytes(3)) >= PALE)


def _is_watermark(line: Line, scale: float, repeats: int, plain: SpatialIndex[Word]) -> bool:
    """Two signs are needed: pale text can be a heading on a dark band, and slanted text a chart's label."""
    word, named = line.words[0], labels.WATERMARK.search(line.text) and line.text.upper() == line.text
    if len(line.text) < 2 + line.text.isascii():
        return False
    covers = sum(line.box.holds_centre(other.box) for other in plain.within(*line.box)) >= 2
    if scale >= WATERMARK_SIZE:
        return bool(word.angle % 90 and _is_pale(word)) or covers or bool(named and plain)
    return bool(word.angle % 90) and _is_pale(word) and (repeats > 2 or bool(named) or (covers and scale > 1.2))


def take_line_numbers(words: list[Word], frame: Box) -> tuple[list[Region], list[Word]]:
    """The counts that run down the margin of a pleading, a manuscript or a listing; and the other words."""
    numbers = [word for word in words if word.text.isdecimal() and word.box.x1 < LEFT_MARGIN * frame.width]
    if len(numbers) < 3:
        return [], words
    nearby, counts = SpatialIndex(words), list[list[Word]]()
    for word in sorted(numbers, key=lambda word: word.box.y0):
        if len(word.text) < 5 and not any(nearby.within(0, word.box.cy, word.box.x0 - 1, word.box.cy)):
            last = counts[-1][-1] if counts else word
            if int(word.text) - int(last.text) not in (1, 5) or word.box.x_overlap(last.box) < 0:
                counts.append([])
            counts[-1].append(word)
    regions = [Region.of([Line([word]) for word in count]) for count in counts if _counts_lines(count, nearby, frame)]
    for region in regions:
        region.propose("position", ElementType.PAGE_NUMBER, 0.9, "numbers that count the lines", "line_numbers")
    return regions, _without(words, [line for region in regions for line in region.lines]) if regions else words


def _counts_lines(numbers: list[Word], words: SpatialIndex[Word], frame: Box) -> bool:
    """Beside a listing they are in other type. Beside prose they are many, and the sentences run on past them."""
    if len(numbers) < 2:
        return False
    beside = (words.within(each.box.x1 + 0.1, each.box.cy, frame.x1, each.box.cy) for each in numbers)
    rows = [row for each in beside if (row := sorted(each, key=lambda word: word.box.x0))]
    if sum(row[0].mono for row in rows) > MOSTLY * len(rows):
        return numbers[0].size < 0.85 * rows[0][0].size or (not numbers[0].mono and len(numbers) >= NUMBERED_LINES)
    tabbed = sum(any(b.box.x0 - a.box.x1 > 1.5 * a.size for a, b in pairwise(row)) for row in rows)
    running = sum(len(row) > 4 and row[0].text[0].islower() for row in rows)
    many = int(numbers[-1].text) - int(numbers[0].text) + 1 >= NUMBERED_LINES
    return many and running > RUN_ON_SHARE * len(rows) and tabbed <= len(rows) / 4


def _without(words: list[Word], lines: list[Line]) -> list[Word]:
    taken = {id(word) for line in lines for word in line.words}
    return [word for word in words if id(word) not in taken]
