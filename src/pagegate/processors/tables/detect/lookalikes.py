"""Rejects false tables: lists, forms, code and other text that has rows and columns."""

import re
from itertools import pairwise

from pagegate.processors import labels
from pagegate.processors.tables.detect.candidate import Candidate
from pagegate.processors.tables.detect.charts import is_chart
from pagegate.processors.tables.detect.prose import are_page_columns, flows
from pagegate.processors.tables.grid.cells import DraftCell
from pagegate.processors.tables.wording import is_figure, is_mark
from pagegate.schemas.languages import any_of
from pagegate.schemas.page import Word

MOST = 0.7
SIDE_HEAD = 1.15

_INDEX_ENTRY = re.compile(r"[^\s], \d{1,3}([-–]\d+)?$")
_PAGE_NUMBERS = re.compile(r"[.… ]*(\d{1,4}|[ivxlc]{1,6})((, |[-–])\d+)*")
_PAGE_HEADING = re.compile(rf"{any_of('tables.page_column')}|[\divx ]*", re.IGNORECASE)
_SECTION_NUMBER = re.compile(r"([A-Z]|\d{1,2})(\.\d{1,2})*\.?")
_TITLE = re.compile(r"[^\W\d]{2}")
_CODE = re.compile(r"[A-Z]{1,4}-?\d{2,}\w*")
_PROMPT = re.compile(r"[^:\d]{2,25}: ")
_MATH_FONT = re.compile(r"math|cmmi|cmsy|cmex|cmbsy|msbm|mtmi|mtsy|[tp]x(mi|sy|ex)|symbol", re.IGNORECASE)
_RELATION = re.compile("[=≈≡≤≥∝⇒]")


def is_lookalike(candidate: Candidate) -> bool:
    """Whether the candidate is a false table. Some tests are skipped if it has vertical rules or a caption."""
    always = (is_chart, _is_notice, _is_form, _is_prose, _is_panels, _is_listing)
    unboxed = () if candidate.boxed else (_is_contents,)
    walled = candidate.boxed and candidate.table.columns > 1
    unmarked = () if candidate.captioned or walled else (_is_code, _is_equation, _is_list)
    unruled = () if candidate.captioned or candidate.ruled else (_is_cards, _has_side_head)
    return any(test(candidate) for test in (*always, *unboxed, *unmarked, *unruled))


def _is_cards(candidate: Candidate) -> bool:
    """Whether it is authors or addresses side by side: each column has bold names with plain lines under them."""

    def names(column: list[DraftCell]) -> bool:
        cells = [cell.phrases[0] for cell in column]
        return any(a.bold and not a.figure and not b.bold for a, b in pairwise(cells))

    return all(cell.phrases[0].bold for cell in candidate.header) and all(map(names, candidate.columns))


def _has_side_head(candidate: Candidate) -> bool:
    """Whether it starts with a heading in the margin, level with the first line of its paragraph."""
    name, text = (cell.phrases[0] for cell in candidate.filled[:2])
    return name.bold and name.size > SIDE_HEAD * text.size and not text.bold and len(text.words) > 6


def _is_prose(candidate: Candidate) -> bool:
    """Whether it is running text.

    With ruled rows only the first column is tested, since descriptions look like prose.
    """
    table = candidate.table
    texts = [[phrase for cell in column for phrase in cell.phrases] for column in candidate.columns]
    if not table.ruled_rows and not candidate.captioned and are_page_columns(texts):
        return True
    suspects = candidate.columns[:1] if table.ruled_rows else candidate.columns
    return table.ruled_rows < table.rows / 2 and any(map(flows, suspects))


def _is_panels(candidate: Candidate) -> bool:
    """Whether it is lists side by side, each under its own heading, with no column of row labels."""
    if candidate.captioned or not candidate.columns[0]:
        return False

    def listed(cell: DraftCell) -> bool:
        return any(phrase.text[0] in labels.BULLETS and len(phrase.words) > 2 for phrase in cell.phrases)

    lists = [cell for cell in candidate.filled if listed(cell)]
    if candidate.framed:
        headed = sum(cell.phrases[0].bold and cell.phrases[0].text[0] not in labels.BULLETS for cell in lists)
        return 2 * headed > len(candidate.filled)
    return 3 * len(lists) > len(candidate.filled) and len({cell.first for cell in lists}) == candidate.table.columns


def _is_listing(candidate: Candidate) -> bool:
    """Whether it is a program's output: fixed-pitch throughout, on a typeset page, with no inner rules."""
    typeset = _mono_share(candidate.page.words) < 0.97 and _mono_share(candidate.words) > 0.97
    return typeset and not candidate.boxed and not candidate.table.ruled_rows


def _is_list(candidate: Candidate) -> bool:
    """Whether it is numbered items, notes or an index: text with only list markers beside it."""
    if (candidate.framed and candidate.labelled) or candidate.boxed:
        return False
    columns = candidate.columns
    marks = [column for column in columns if column and all(is_mark(cell.text) for cell in column)]
    headed = {cell.first for cell in candidate.header if not is_mark(cell.text)}
    marks = [column for column in marks if column[0].first not in headed]
    entries = sum(bool(_INDEX_ENTRY.search(cell.text)) and not is_figure(cell.text) for cell in candidate.filled)
    return len(columns) - len(marks) < 2 or entries > 0.6 * len(candidate.filled)


def _is_contents(candidate: Candidate) -> bool:
    """Whether it is a table of contents: titles with page numbers that only rise, or that follow dot leaders."""
    table, texts = candidate.table, [cell.text for cell in candidate.filled]
    headings = [cell.text for cell in candidate.header if cell.last == table.columns - 1]
    if candidate.labelled and not all(map(_PAGE_HEADING.fullmatch, headings)):
        return False
    entries = len(candidate.columns[-1])
    pages = [match[1] for cell in candidate.columns[-1] if (match := _PAGE_NUMBERS.fullmatch(cell.text))]
    if not entries or len(pages) < MOST * entries:
        return False
    titles = sum(bool(_TITLE.search(text)) and not labels.DIVISION.fullmatch(text.rstrip(".:")) for text in texts)
    if candidate.leaders > table.rows / 3:
        return titles >= entries / 2
    middle = [cell.text for column in candidate.columns[1:-1] for cell in column]
    values = sum(is_figure(text) and not _SECTION_NUMBER.fullmatch(text) for text in middle)
    codes = sum(bool(_CODE.fullmatch(text)) for text in texts)
    one_title_each = MOST * entries <= titles <= 1.3 * table.rows and max(values, codes) <= entries / 4
    numbers = [int(page) for page in pages if page.isdecimal()]
    return one_title_each and sum(a <= b for a, b in pairwise(numbers)) >= 0.9 * (len(numbers) - 1)


def _is_code(candidate: Candidate) -> bool:
    """Whether it is fixed-pitch code. It is not if it has a typeset header, or if the whole page is typewritten."""
    if _mono_share(candidate.words) < MOST:
        return False
    typeset_header = not any(cell.phrases[0].words[0].mono for cell in candidate.header)
    marked = candidate.table.ruled_rows or all(cell.phrases[0].bold for cell in candidate.header)
    if candidate.labelled and typeset_header and marked:
        return False
    figures = sum(is_figure(cell.text) for cell in candidate.filled) > len(candidate.filled) / 2
    typewritten = _mono_share(candidate.page.words) > 0.97
    return not (typewritten and candidate.full and (figures or candidate.framed))


def _mono_share(words: list[Word]) -> float:
    return sum(word.mono for word in words) / len(words)


def _is_equation(candidate: Candidate) -> bool:
    """Whether it is numbered formulas, or lines that align at their equals signs."""
    table, words = candidate.table, candidate.words
    symbols = sum(bool(_MATH_FONT.search(word.font)) for word in words)
    relations = sum(bool(_RELATION.search(word.text)) for word in words)
    last = [cell.text for cell in candidate.filled if cell.first == table.columns - 1]
    if (symbols or relations) and last and all(map(labels.EQUATION_NUMBER.fullmatch, last)):
        return True
    if not relations or (candidate.framed and candidate.labelled and candidate.share > MOST):
        return False
    return symbols > len(words) / 5 or (relations >= table.rows / 2 and not candidate.labelled)


def _is_notice(candidate: Candidate) -> bool:
    """Whether it is a warning's frame, with a cell for the sign or the signal word."""
    return len(candidate.filled) <= 4 and labels.is_signal(candidate.filled[0].text) and not candidate.captioned


def _is_form(candidate: Candidate) -> bool:
    """Whether it is a form: prompts, each followed by its answer, under no header."""
    boxed = candidate.boxed
    prompts = [cell for cell in candidate.filled if cell.text[-1] == ":" or (boxed and _PROMPT.match(cell.text))]
    return not candidate.captioned and len(prompts) >= 0.4 * len(candidate.filled) and prompts[0].top == 0
