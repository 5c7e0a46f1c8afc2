"""A quick test of lines, so that no grid is built for lists, code, tables of contents or columns of prose."""

import re
from itertools import pairwise

from pagegate.processors import labels
from pagegate.processors.lines import Line
from pagegate.processors.tables.detect.text import MARGIN, is_parted
from pagegate.processors.tables.phrases import PhraseLine
from pagegate.processors.tables.ruling import Ruling
from pagegate.processors.tables.wording import is_mark
from pagegate.schemas.languages import any_of
from pagegate.schemas.page import PageContent, Word

DOUBLE_RULE = 4.0
"""Points."""
PROSE_WORDS = 5
"""A line of running text has more words than this."""
MOST_PAGES = 1500
"""A larger number after a title is more likely a year."""

_PAGE_HEADING = re.compile(rf"{any_of('tables.page_column')}|[ivx]*|.", re.IGNORECASE)
_PAGE_NUMBERS = re.compile(r"[.… ]*(\d{1,4}|[ivxlc]{1,6})((, |[-–])\d+)*")
_TITLE = re.compile(r"[^\W\d]{3}|[\u2e80-\ud7a3]")
_INDEX_ENTRY = re.compile(r"\w, \d{1,3}([-–]\d+)?$")


def is_plain(page: PageContent, pieces: list[Line]) -> bool:
    """Whether, between its margins, the page has next to no rules, shapes or text side by side."""
    top, foot = MARGIN * page.frame.height, (1 - MARGIN) * page.frame.height
    inner = [piece for piece in pieces if top < piece.baseline < foot and not is_mark(piece.text)]
    inner.sort(key=lambda piece: piece.baseline)
    signs = sum(b.baseline - a.baseline < 0.7 * b.size for a, b in pairwise(inner)) + len(page.shapes)
    return signs + sum(top < rule.y1 and rule.y0 < foot for rule in page.rules) < 3


class Screen:
    """Tests the lines of one page, and of areas on it."""

    def __init__(self, pieces: list[Line], leaders: list[Word]) -> None:
        self.typewritten = sum(not piece.style.mono for piece in pieces) < 2
        """The whole page is in fixed-pitch type, which is then no sign of code."""
        self._dotted = {round(word.box.y1) for word in leaders if word.text[0] in ".·…"}

    def passes(self, lines: list[PhraseLine], ruling: Ruling) -> bool:
        """Whether an area with these lines and rules may be a table."""
        if not lines or len(ruling.vertical_borders(DOUBLE_RULE)) > 2:
            return bool(lines)
        last = lines[0].phrases[-1]
        headed = self._may_be_row(lines[0]) and not (last.figure or _PAGE_HEADING.fullmatch(last.text))
        if not headed and (_is_contents(lines) or 2 * sum(map(self._is_entry_or_code, lines)) > len(lines)):
            return False
        rows = [line for line in lines if self._may_be_row(line)]
        mostly_rows = len(rows) > max(1, sum(map(is_parted, lines)) / 3)
        return mostly_rows or (headed and last.bold) or len(ruling.level) > 2

    def _may_be_row(self, line: PhraseLine) -> bool:
        worded = all(len(phrase.words) > PROSE_WORDS for phrase in line.phrases)
        return is_parted(line) and not (worded or self._is_entry_or_code(line))

    def _is_entry_or_code(self, line: PhraseLine) -> bool:
        mono = all(phrase.words[0].mono and phrase.words[-1].mono for phrase in line.phrases)
        return (mono and not self.typewritten) or self._is_entry(line)

    def _is_entry(self, line: PhraseLine) -> bool:
        """Whether a title is followed by its page number, after dots or a comma."""
        *titles, page = line.phrases
        y = round(page.box.y1)
        if titles and not titles[-1].figure and not self._dotted.isdisjoint((y - 1, y, y + 1)):
            return bool(_PAGE_NUMBERS.fullmatch(page.text))
        return any(not phrase.figure and _INDEX_ENTRY.search(phrase.text[-12:]) for phrase in line.phrases)


def _is_contents(lines: list[PhraseLine]) -> bool:
    """Whether most lines are one title, perhaps numbered, and a page number that is no lower than the last."""
    parted = [line.phrases for line in lines if len(line.phrases) > 1]
    pages = [
        int(page.text)
        for *numbers, title, page in parted
        if page.text.isdecimal() and len(page.text) < 5 and int(page.text) < MOST_PAGES and _TITLE.search(title.text)
        if all(len(number.text) < 4 or number.figure or labels.DIVISION.match(number.text) for number in numbers)
    ]
    return sum(a <= b for a, b in pairwise(pages)) > max(1, 0.7 * (len(parted) - 1))
