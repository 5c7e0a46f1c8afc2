"""What is never a table, whatever the model makes of it."""

import re
from itertools import pairwise

from pagegate.processors import labels
from pagegate.processors.tables.detect.candidate import Candidate
from pagegate.processors.tables.detect.charts import is_chart

FEWEST_CELLS, FEWEST_UNRULED = 3, 5
HOLLOW = 0.15
"""The most of a grid that merged, empty cells take."""
SPARSE = 0.4
"""A grid with less of its body filled needs labels for its rows or its columns, as a sheet to fill in has."""

_INDEX_ENTRY = re.compile(r"[^\d\s], \d{1,3}(?![\w.%])")
_PROMPT = re.compile(r"[^:\d]{2,25}[:：]( |$)")


def is_vetoed(candidate: Candidate) -> bool:
    return not (_is_large_enough(candidate) and _is_regular(candidate)) or _is_text(candidate) or is_chart(candidate)


def _is_large_enough(candidate: Candidate) -> bool:
    """Whether it has two rows and two columns. Boxed, it may be one column, or the last row from the page before."""
    table, cells = candidate.table, len(candidate.filled)
    if table.columns == 1:
        return candidate.boxed and table.ruled_rows + 1 == cells == table.rows >= FEWEST_CELLS
    if cells < (FEWEST_CELLS if candidate.ruled or candidate.captioned else FEWEST_UNRULED - candidate.has_bold_header):
        return False
    return candidate.filled[-1].bottom > candidate.filled[0].top or (candidate.boxed and candidate.may_go_on)


def _is_regular(candidate: Candidate) -> bool:
    """Whether the cells make a regular grid. The boxes of a diagram also touch, but leave odd, empty spaces."""
    table = candidate.table
    gapped = table.rows < 3 and len(candidate.filled) < 0.8 * table.rows * table.columns and not candidate.captioned
    sparse = (gapped or candidate.share < SPARSE) and not (candidate.is_checklist or candidate.may_go_on)
    shapes = (shape.box for shape in candidate.page.shapes if shape.box.share_in(table.box) > 0.9)
    among_shapes = not candidate.ruled and sum(min(box.width, box.height) > table.em / 2 for box in shapes) > 3
    if (sparse or among_shapes) and not candidate.labelled:
        return False
    merged = [cell for cell in table.cells if cell.bottom > cell.top or cell.last > cell.first]
    empty = (cell for cell in merged if not cell.phrases and (cell.top or cell.first))
    hollow = sum((cell.bottom - cell.top + 1) * (cell.last - cell.first + 1) for cell in empty)
    regular = hollow <= HOLLOW * table.rows * table.columns and len(merged) <= len(table.cells) / 2
    return regular or candidate.captioned


def _is_text(candidate: Candidate) -> bool:
    """Whether it is code, prose, an index, a form, a framed warning, equations, or authors side by side."""
    table, texts = candidate.table, [cell.text for cell in candidate.filled]
    code = candidate.code_share > 0.9 and not (candidate.boxed and table.columns > 1)
    prompts = [text.endswith(":") or bool(_PROMPT.match(text)) for text in texts]
    form = any(prompts[:2]) and sum(prompts) > 0.4 * len(prompts)
    notice = len(texts) <= 4 and any(map(labels.is_signal, texts[:2]))
    cards = not candidate.ruled and candidate.card_share == 1
    numbered = [labels.EQUATION_NUMBER.fullmatch(cell.text) for cell in candidate.columns[-1]]
    equations = not candidate.framed and bool(numbered) and all(numbered)
    prose = candidate.flowing_share > 0.5 or _is_crowded(candidate) or _is_index(candidate)
    return code or prose or (not candidate.captioned and (form or notice or cards or equations))


def _is_index(candidate: Candidate) -> bool:
    """Whether two of its columns have many entries with a page number. Entries that wrap make false rows."""
    entries = ([bool(_INDEX_ENTRY.search(cell.text)) for cell in column] for column in candidate.columns)
    return candidate.table.ruled_rows < 3 and sum(sum(each) > max(3, len(each) / 4) for each in entries) > 1


def _is_crowded(candidate: Candidate) -> bool:
    """Whether only word spaces part its cells, as in typewritten prose and in formulas."""
    pairs = [(a, b) for a, b in pairwise(candidate.filled) if a.top == b.top]
    narrow = sum(b.ink.x0 - a.ink.x1 < 1.2 * candidate.table.em for a, b in pairs)
    return not (candidate.ruled or candidate.valued_rows > 2 or candidate.has_bold_header) and narrow > len(pairs) / 2
