"""Which rows are the header, and how its labels stack and span. Lengths are in font sizes."""

import re

from pagegate.processors.tables.grid.columns import Extents
from pagegate.processors.tables.grid.groups import span_labels
from pagegate.processors.tables.grid.rows import Row
from pagegate.processors.tables.phrases import PhraseLine
from pagegate.processors.tables.wording import counts_columns, is_value

MOST_ROWS = 8
"""Before they are stacked, each line of a header may count as a row."""
LONGEST_LABEL, SENTENCE = 25, 7
"""Words."""
FULL_RULE = 0.9
"""A rule along this much of the table's width runs right across."""
LEVEL_PITCH = 1.55
"""Lines further apart than this are two levels of the header, not one label."""

_AMOUNT = re.compile(r"\W{0,2}\d{1,3}(,\d{3})+(\.\d+)?\)?")


def count_header_rows(rows: list[Row], extents: Extents) -> int:
    """Counts the rows down to the first full rule, or else the first row, plus further rows that label columns."""
    if len(rows) < 2:
        return 0 if _is_data(rows[0]) else 1
    table = _Rows(rows, extents)
    if _is_sum(rows[0]) or (_is_like_the_body(rows) and not table.is_styled(rows[0])):
        return 0
    if table.ruled and _closes_header(rows, table.ruled):
        count = table.ruled[0]
        while count > 1 and _is_section(rows[count - 1]):
            count -= 1
    elif _is_data(rows[0]) and not table.is_styled(rows[0]) and _has_label(rows[0]):
        return 0
    else:
        count = 1
    while count < min(MOST_ROWS, len(rows) - 1) and table.labels_columns(count):
        count += 1
    return count


class _Rows:
    """Statistics of all of a table's rows, against which one row is compared."""

    def __init__(self, rows: list[Row], extents: Extents) -> None:
        self.rows, self.columns = rows, len(extents)
        across = extents[0][0], extents[-1][1]
        self.ruled = [i for i, row in enumerate(rows) if i and row.border and row.border.cover(*across) > FULL_RULE]
        """The rows that have a rule right across above them."""
        self.bold_body = sum(map(_is_bold, rows[1:])) > len(rows[1:]) / 2
        self.of_figures = sum(map(_is_data, rows)) >= len(rows) / 3

    def is_styled(self, row: Row) -> bool:
        return _is_bold(row) and not self.bold_body

    def labels_columns(self, index: int) -> bool:
        """Whether a row under the header so far belongs to it."""
        above, row = self.rows[index - 1 : index + 1]
        if not row.phrases or _is_section(row):
            return False
        ruled_off = index in self.ruled
        closed = ruled_off and len(self.ruled) < len(self.rows) / 2
        no_stub = 0 not in _columns(row)
        under_short_rule = row.border is not None and not ruled_off and (no_stub or 0 not in _columns(above))
        if counts_columns([phrase.text for phrase in row.phrases]):
            return True
        if _is_data(row):
            set_off = index + 1 in self.ruled[:2] and index + 2 not in self.ruled and 0 not in _columns(above)
            under_groups = (set_off or (not closed and (no_stub or under_short_rule))) and _subdivides(above, row)
            return under_groups or (not closed and _is_scale(row, self.rows[:index]))
        worded = sum(len(phrase.text) > 1 for phrase in row.phrases) > 1
        bold_too = worded and self.is_styled(row) and _is_bold(self.rows[0]) and not closed
        wide = no_stub or len(row.phrases) > self.columns / 2
        over_figures = self.of_figures and wide and (not ruled_off or (no_stub and not closed and len(row.phrases) > 1))
        subdivides = _subdivides(above, row) and (index == 1 or len(row.lines) < 4)
        return subdivides or under_short_rule or bold_too or over_figures


def _is_like_the_body(rows: list[Row]) -> bool:
    """Whether the first row is prose, counts as 1, names a section of figures, or mixes its type as the next does."""
    first, second = ({phrase.first: phrase for phrase in reversed(row.phrases)} for row in rows[:2])
    counted = [cells[0].text.rstrip(".)") for cells in (first, second) if 0 in cells] == ["1", "2"]
    types = [{column: (p.words[0].bold, p.words[0].mono) for column, p in cells.items()} for cells in (first, second)]
    mixed = len(set(types[0].values())) > 1 and types[0] == types[1] and (len(first) == 2 or not _is_data(rows[1]))
    return _is_prose(rows[0]) or counted or mixed or (_is_section(rows[0]) and _is_data(rows[1]))


def _is_sum(row: Row) -> bool:
    """Whether the row has a label and one amount, such as the opening balance of a statement, however it is styled."""
    values = sorted((phrase for phrase in row.phrases if phrase.first), key=lambda phrase: phrase.first)[:2]
    return bool(values and _AMOUNT.fullmatch(values[0].text)) and not any(phrase.figure for phrase in values[1:])


def _is_prose(row: Row) -> bool:
    """Whether a cell of the row has too many words to be a label, or is a whole sentence."""
    cells = ([word for p in row.phrases if p.first == p.last == column for word in p.words] for column in _columns(row))
    return any(len(words) > (SENTENCE if words[-1].text[-1] == "." else LONGEST_LABEL) for words in cells if words)


def _columns(row: Row) -> set[int]:
    return {phrase.first for phrase in row.phrases}


def _has_label(row: Row) -> bool:
    """Whether the row has a row label. Figures without one, above other rows, label the columns."""
    label, *values = row.phrases
    return label.first == 0 or (not label.figure and all(phrase.figure for phrase in values))


def _is_section(row: Row) -> bool:
    """Whether the row only names the rows under it, such as "Assets"."""
    return {phrase.last for phrase in row.phrases} == {0} and not row.phrases[0].text[0].islower()


def _is_scale(row: Row, above: list[Row]) -> bool:
    """Whether the row's figures label the columns, as values of a quantity that is named above them."""
    labels = len({phrase.first for each in above for phrase in each.phrases})
    return len(_columns(row)) > max(2, 2 * labels - 1) and all(phrase.figure for phrase in row.phrases if phrase.first)


def _closes_header(rows: list[Row], ruled: list[int]) -> bool:
    """Whether the first full rule ends the header. Under a row of figures it does only if few rows are ruled."""
    first, data = ruled[0], sum(map(_is_data, rows[: ruled[0]]))
    few = (len(ruled) if first == 1 else first) < len(rows) / 2
    return first <= min(MOST_ROWS, 0.75 * len(rows)) and (data == 0 or (data == 1 and few))


def _is_data(row: Row) -> bool:
    values = [phrase for phrase in row.phrases if phrase.first]
    figures = sum(is_value(phrase.text) for phrase in values)
    return figures > 0 and figures >= len({phrase.first for phrase in values}) / 3


def _is_bold(row: Row) -> bool:
    return {phrase.bold for phrase in row.phrases} == {True}


def _subdivides(upper: Row, lower: Row) -> bool:
    return any(
        len(_columns(lower).intersection(range(p.first, p.last + 1))) > 1 for p in upper.phrases if p.last > p.first
    )


def stack_header(rows: list[Row], extents: Extents, walled: bool, em: float) -> list[Row]:
    """The header's lines as one row for each level of labels."""
    lines = [line for row in rows for line in row.lines]
    if not lines:
        return rows
    if not walled:
        span_labels(lines, [row.border for row in rows[1:] if row.border], extents, em)
    stacked = list[Row]()
    for row in rows:
        if row.border or not stacked or row.lines[0].box.cy - stacked[-1].lines[-1].box.cy > LEVEL_PITCH * em:
            stacked.append(Row([], row.border))
        for line in row.lines:
            if any(_narrows(upper, line) for upper in stacked[-1].lines):
                stacked.append(Row([]))
            stacked[-1].lines.append(line)
    return stacked


def _narrows(upper: PhraseLine, lower: PhraseLine) -> bool:
    return any(
        a.first <= b.first and b.last <= a.last and b.last - b.first < a.last - a.first
        for a in upper.phrases
        if a.last > a.first
        for b in lower.phrases
    )
