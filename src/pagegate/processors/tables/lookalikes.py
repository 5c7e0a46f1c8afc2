"""What has rows and columns and yet is no table. Lengths are in font sizes."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from statistics import median

from pagegate.processors.tables.grid import Slot, Structure
from pagegate.processors.tables.prose import flows
from pagegate.processors.tables.ruling import is_tint
from pagegate.processors.tables.wording import MARKER, SIGNAL_WORD, YEAR, is_figure
from pagegate.schemas.geometry import Box
from pagegate.schemas.page import PageContent, Word

FEWEST_TICKS = 4

_INDEX_ENTRY = re.compile(r"[^\s], \d{1,3}([-–]\d+)?$")
_PAGE_NUMBERS = re.compile(r"[.… ]*(\d{1,4}|[ivxlc]{1,6})((, |[-–])\d+)*")
_PAGE_HEADING = re.compile(r"pages?( no\.?)?|contents|стр\.?|страница|쪽|페이지|[\divx ]*", re.IGNORECASE)
_SECTION_NUMBER = re.compile(r"([A-Z]|\d{1,2})(\.\d{1,2})*\.?")
_WORDED = re.compile(r"\w|[✓✔✗✘●○→]")
_EQUATION_NUMBER = re.compile(r"\([A-Z]?[\d.]{1,5}[a-z]?\)")
_PROMPT = re.compile(r"[^:\d]{2,25}: ")
_MATH_FONT = re.compile(r"math|cmmi|cmsy|cmex|cmbsy|msbm|mtmi|mtsy|[tp]x(mi|sy|ex)|symbol", re.IGNORECASE)
_RELATION = re.compile("[=≈≡≤≥∝⇒]")
_TICK = re.compile(r"[$€£]?([-−]?\d[\d,. ]*)[%kKM]?[-–]?")


@dataclass
class Candidate:
    """A grid, and what lies around it."""

    table: Structure
    page: PageContent
    ruled: bool
    """Rules or shading proposed it, not alignment alone."""
    captioned: bool
    leaders: int
    """How many of its lines have a row of dots."""

    @cached_property
    def filled(self) -> list[Slot]:
        """The cells with a letter or a digit."""
        return [slot for slot in self.table.slots if any(_WORDED.search(phrase.text) for phrase in slot.phrases)]

    @cached_property
    def header(self) -> list[Slot]:
        return [slot for slot in self.filled if slot.top < self.table.header_rows]

    @cached_property
    def columns(self) -> list[list[Slot]]:
        return self.table.body_columns()

    @cached_property
    def words(self) -> list[Word]:
        return [word for slot in self.filled for phrase in slot.phrases for word in phrase.words]

    @cached_property
    def share(self) -> float:
        """How much of the body has text."""
        table = self.table
        body = (slot for slot in self.filled if slot.top >= table.header_rows)
        places = sum(slot.bottom - slot.top + 1 for slot in body)
        return places / max(1, (table.rows - table.header_rows) * table.columns)

    @cached_property
    def labelled(self) -> bool:
        """Nearly every column has a heading."""
        headed = {column for slot in self.header for column in range(slot.first, slot.last + 1)}
        enough = len(self.header) >= min(2, self.table.columns) and len(headed) >= self.table.columns - 1
        return enough and not is_figure(self.header[0].text) or (enough and self.header[0].first > 0)

    @property
    def boxed(self) -> bool:
        return self.ruled and self.table.boxed and self.table.walled > 0.6

    @property
    def framed(self) -> bool:
        """Rules show its structure, and do not merely stand above and below it."""
        return self.ruled and (self.boxed or self.table.ruled_rows > 0)


def is_lookalike(candidate: Candidate) -> bool:
    table = candidate.table
    solid = candidate.boxed and candidate.labelled and candidate.share > 0.85 and table.rows > 2 and table.walled > 0.9
    always = (_is_notice, _is_form, _is_prose, *(() if solid else (_is_drawing, _has_bars, _has_axis)))
    unboxed = () if candidate.boxed else (_is_contents,)
    unmarked = () if candidate.captioned or candidate.boxed else (_is_code, _is_equation, _is_list)
    return any(test(candidate) for test in (*always, *unboxed, *unmarked))


def _is_prose(candidate: Candidate) -> bool:
    """Between rules, a column of descriptions in lower case may seem to flow, but the first column does not."""
    table = candidate.table
    suspects = candidate.columns[:1] if table.ruled_rows else candidate.columns
    return table.ruled_rows < table.rows / 2 and any(map(flows, suspects))


def _is_list(candidate: Candidate) -> bool:
    """Numbered items, notes or an index: text, and nothing beside it but marks."""
    if candidate.framed and candidate.labelled:
        return False
    columns = candidate.columns
    marks = [column for column in columns if column and all(MARKER.fullmatch(slot.text) for slot in column)]
    headed = {slot.first for slot in candidate.header if not MARKER.fullmatch(slot.text)}
    marks = [column for column in marks if column[0].first not in headed]
    entries = sum(bool(_INDEX_ENTRY.search(slot.text)) and not is_figure(slot.text) for slot in candidate.filled)
    return len(columns) - len(marks) < 2 or entries > 0.6 * len(candidate.filled)


def _is_contents(candidate: Candidate) -> bool:
    """Titles with page numbers, which only rise or to which dots lead."""
    table = candidate.table
    headings = [slot.text for slot in candidate.header if slot.last == table.columns - 1]
    if candidate.labelled and not all(map(_PAGE_HEADING.fullmatch, headings)):
        return False
    found = [_PAGE_NUMBERS.fullmatch(slot.text) for slot in candidate.columns[-1]]
    if not found or sum(map(bool, found)) < 0.7 * len(found):
        return False
    middle = [slot for column in candidate.columns[1:-1] for slot in column]
    values = sum(is_figure(slot.text) and not _SECTION_NUMBER.fullmatch(slot.text) for slot in middle)
    pages = [int(match[1]) for match in found if match and match[1].isdigit()]
    rising = sum(a <= b for a, b in pairwise(pages)) >= 0.9 * (len(pages) - 1)
    titles = sum(not is_figure(slot.text) for slot in candidate.filled) >= 0.7 * len(found)
    return titles and (candidate.leaders > table.rows / 3 or (rising and values <= len(found) / 4))


def _is_code(candidate: Candidate) -> bool:
    """Fixed-pitch text is a listing, unless the whole page is typewritten and these are its figures."""
    if _mono_share(candidate.words) < 0.7:
        return False
    if (
        candidate.table.ruled_rows > 0
        and candidate.labelled
        and not any(s.phrases[0].words[0].mono for s in candidate.header)
    ):
        return False
    figures = sum(is_figure(slot.text) for slot in candidate.filled) > len(candidate.filled) / 2
    typewritten = _mono_share(candidate.page.words) > 0.97
    return not (typewritten and candidate.share > 0.85 and candidate.labelled and (figures or candidate.framed))


def _mono_share(words: list[Word]) -> float:
    return sum(word.mono for word in words) / len(words)


def _is_equation(candidate: Candidate) -> bool:
    words = candidate.words
    symbols = sum(bool(_MATH_FONT.search(word.font)) for word in words)
    relations = sum(bool(_RELATION.search(word.text)) for word in words)
    last = [slot.text for slot in candidate.filled if slot.first == candidate.table.columns - 1]
    if symbols + relations > 0 and last and all(map(_EQUATION_NUMBER.fullmatch, last)):
        return True
    if candidate.framed and candidate.labelled and candidate.share > 0.7:
        return False
    return (relations > 0 and symbols > len(words) / 5) or (
        relations >= candidate.table.rows / 2 and not candidate.labelled
    )


def _is_notice(candidate: Candidate) -> bool:
    """A warning's frame, with a cell for its sign or its signal word."""
    return len(candidate.filled) <= 4 and bool(SIGNAL_WORD.fullmatch(candidate.filled[0].text))


def _is_form(candidate: Candidate) -> bool:
    """Prompts, each followed by its answer, under no header."""
    boxed = candidate.boxed
    prompts = [slot for slot in candidate.filled if slot.text[-1] == ":" or (boxed and _PROMPT.match(slot.text))]
    return not candidate.captioned and len(prompts) >= 0.4 * len(candidate.filled) and prompts[0].top == 0


def _is_drawing(candidate: Candidate) -> bool:
    """Curves pay no heed to cells; icons keep inside theirs, and a rounded frame goes around them all."""
    table, em = candidate.table, candidate.table.em
    marks = sum(not shape.rectangular and table.box.holds_centre(shape.box) for shape in candidate.page.shapes)
    if candidate.share < 0.4 and marks > 2 * len(table.slots):
        return True
    for shape in candidate.page.shapes:
        mark = shape.box
        if shape.rectangular or mark.height < 2.5 * em or mark.area > 0.8 * table.box.area:
            continue
        across = any(mark.x0 + em < x < mark.x1 - em for x in table.xs)
        down = any(mark.y0 + em < y < mark.y1 - em for y in table.ys)
        if (across or down) and mark.share_in(table.box) > 0.6:
            return True
    return False


def _has_bars(candidate: Candidate) -> bool:
    """Bars are equally thick, start on one line and differ in length. Highlights are like that too, but full of text."""
    box = candidate.table.box
    families = defaultdict[tuple[str, int, int], dict[int, Box]](dict)
    for shape in candidate.page.shapes:
        if shape.rectangular and is_tint(shape.fill) and (bar := shape.box).share_in(box) > 0.6:
            families["lying", round(bar.x0 / 2), round(bar.height / 2)][round(bar.width / 4)] = bar
            families["standing", round(bar.y1 / 2), round(bar.width / 2)][round(bar.height / 4)] = bar
    for bars in (list(family.values())[:6] for family in families.values() if len(family) >= 3):
        inked = [sum(w.box.area for w in candidate.words if bar.holds_centre(w.box)) / (bar.area or 1) for bar in bars]
        if inked.count(0) >= 3 or (len(bars) > 3 and median(inked) < 0.25):
            return True
    return False


def _has_axis(candidate: Candidate) -> bool:
    """Round numbers that fall by equal steps down a side, or rise so along the foot."""
    table = candidate.table
    if candidate.share > 0.9 and candidate.labelled and table.rows > FEWEST_TICKS:
        return False
    sides = [
        [p.text for slot in candidate.filled if slot.first == column for p in slot.phrases][::-1]
        for column in (0, table.columns - 1)
    ]
    foot = [
        word.text
        for slot in candidate.filled
        if slot.bottom == table.rows - 1
        for p in slot.phrases
        for word in p.words
    ]
    return any(map(_are_ticks, (*sides, foot)))


def _are_ticks(texts: list[str]) -> bool:
    """OCR may miss some ticks, so it is enough that most steps are alike."""
    matches = (_TICK.fullmatch(text) for text in texts if not YEAR.fullmatch(text) or text.endswith("00"))
    values = [int(re.sub(r"\D", "", match[1])) for match in matches if match]
    steps = [after - before for before, after in pairwise(values)]
    step = max(set(steps), key=steps.count, default=0) if len(steps) < 40 else 0
    return step > 1 and steps.count(step) >= max(FEWEST_TICKS - 1, 0.6 * len(steps)) and min(values) % step == 0
