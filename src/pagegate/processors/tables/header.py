"""Which rows are the header, and how its labels stack and span. Lengths are in font sizes."""

from pagegate.processors.tables.columns import Extents
from pagegate.processors.tables.groups import span_labels
from pagegate.processors.tables.phrases import Line
from pagegate.processors.tables.rows import Row
from pagegate.processors.tables.wording import YEAR

MOST_ROWS = 8
"""Before they are stacked, each line of a header may count as a row."""
FULL_RULE = 0.9
LEVEL_PITCH = 1.55
"""Lines further apart than this are two levels of the header, not one label."""


def count_header_rows(rows: list[Row], extents: Extents) -> int:
    if len(rows) < 2:
        return 0 if _is_data(rows[0]) else 1
    left, right = extents[0][0], extents[-1][1]
    ruled = [
        index for index, row in enumerate(rows) if index and row.fence and row.fence.cover(left, right) > FULL_RULE
    ]
    bold_body = sum(_is_bold(row) for row in rows[1:]) > len(rows[1:]) / 2
    count = 1
    if ruled and ruled[0] <= min(MOST_ROWS, 0.75 * len(rows)) and _closes_header(rows, ruled):
        count = ruled[0]
    elif _is_data(rows[0]) and not (_is_bold(rows[0]) and not bold_body) and rows[0].phrases[0].first == 0:
        return 0
    figures = sum(map(_is_data, rows)) > len(rows) / 3
    closed = count in ruled and len(ruled) < len(rows) / 2
    while count < min(MOST_ROWS, len(rows) - 1) and rows[count].phrases:
        row = rows[count]
        no_stub = all(phrase.first for phrase in row.phrases)
        under_groups = no_stub and not closed and _subdivides(rows[count - 1], row)
        if _is_data(row) and not under_groups and not _numbers_columns(row, rows[count - 1], closed):
            break
        partly_ruled = row.fence is not None and count not in ruled
        styled = len(row.phrases) > 1 and _is_bold(row) and _is_bold(rows[0]) and not bold_body
        labels = figures and (no_stub or len(row.phrases) > len(extents) / 2) and count not in ruled
        if not (
            _subdivides(rows[count - 1], row) or partly_ruled or (not closed and styled) or labels or _is_data(row)
        ):
            break
        count += 1
        closed = count in ruled and len(ruled) < len(rows) / 2
    return count


def _numbers_columns(row: Row, above: Row, closed: bool) -> bool:
    """Figures that are labels: the columns' own numbers, or values of the quantity that is named above them."""
    phrases = row.phrases
    if len(phrases) > 2 and [phrase.text.strip("()") for phrase in phrases] == [
        str(n + 1) for n in range(len(phrases))
    ]:
        return True
    columns, columns_above = (len({phrase.first for phrase in each.phrases}) for each in (row, above))
    return (
        columns > max(2, 2 * columns_above - 1)
        and not closed
        and all(phrase.figure for phrase in phrases if phrase.first)
    )


def _closes_header(rows: list[Row], ruled: list[int]) -> bool:
    """A rule under a first row of figures marks a header only if the other rows have none."""
    data = sum(map(_is_data, rows[: ruled[0]]))
    if ruled[0] == 1:
        return not data or len(ruled) < len(rows) / 2
    return data == 0 or (data == 1 and not _is_data(rows[0]) and ruled[0] < len(rows) / 2)


def _is_data(row: Row) -> bool:
    values = [phrase for phrase in row.phrases if phrase.first]
    figures = sum(phrase.figure and not YEAR.fullmatch(phrase.text) for phrase in values)
    return figures > 0 and figures >= len({phrase.first for phrase in values}) / 3


def _is_bold(row: Row) -> bool:
    phrases = row.phrases
    return bool(phrases) and all(phrase.bold for phrase in phrases)


def _subdivides(upper: Row, lower: Row) -> bool:
    columns = {phrase.first for phrase in lower.phrases}
    return any(len(columns.intersection(range(p.first, p.last + 1))) > 1 for p in upper.phrases if p.last > p.first)


def stack_header(rows: list[Row], extents: Extents, walled: bool, em: float) -> list[Row]:
    """The header's lines as one row for each level of labels."""
    lines = [line for row in rows for line in row.lines]
    if not lines:
        return rows
    if not walled:
        span_labels(lines, [row.fence for row in rows[1:] if row.fence], extents, em)
    stacked = list[Row]()
    for row in rows:
        if row.fence or not stacked or row.lines[0].box.cy - stacked[-1].lines[-1].box.cy > LEVEL_PITCH * em:
            stacked.append(Row([], row.fence))
        for line in row.lines:
            if any(_narrows(upper, line) for upper in stacked[-1].lines):
                stacked.append(Row([]))
            stacked[-1].lines.append(line)
    return stacked


def _narrows(upper: Line, lower: Line) -> bool:
    return any(
        a.first <= b.first and b.last <= a.last and b.last - b.first < a.last - a.first
        for a in upper.phrases
        if a.last > a.first
        for b in lower.phrases
    )
