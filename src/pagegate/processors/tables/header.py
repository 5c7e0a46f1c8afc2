"""Which rows are the header, and how its labels stack and span. Lengths are in font sizes."""

from bisect import bisect_right
from collections import Counter
from itertools import pairwise

from pagegate.processors.tables.phrases import Line, Phrase
from pagegate.processors.tables.rows import Row
from pagegate.processors.tables.ruling import Fence
from pagegate.processors.tables.wording import YEAR
from pagegate.schemas.geometry import Box

MOST_ROWS = 8
"""Before they are stacked, each line of a header may count as a row."""
FULL_RULE = 0.9
ALIGNED = 0.35
OFF_CENTRE = 1.5
"""A label over several columns is centred on their cells, which differ from their text by about this much."""

Extents = list[tuple[float, float]]
"""Where the text of each column starts and ends."""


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
        if _is_data(row) and not (no_stub and any(not p.first for p in rows[count + 1].phrases) and not closed):
            break
        partly_ruled = row.fence is not None and count not in ruled
        styled = len(row.phrases) > 1 and _is_bold(row) and _is_bold(rows[0]) and not bold_body
        labels = figures and (no_stub or len(row.phrases) > len(extents) / 2) and count not in ruled
        if not (_subdivides(rows[count - 1], row) or partly_ruled or (not closed and styled) or labels):
            break
        count += 1
        closed = count in ruled and len(ruled) < len(rows) / 2
    return count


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


def stack_header(rows: list[Row], below: Fence | None, extents: Extents, walled: bool, em: float) -> list[Row]:
    """The header's lines as one row for each level of labels."""
    lines = [line for row in rows for line in row.lines]
    if not lines:
        return rows
    fences = [row.fence for row in rows[1:] if row.fence]
    if not walled:
        for index in reversed(range(len(lines) - 1)):
            _widen_labels(lines, index, fences, extents, em)
    stacked = list[Row]()
    for row in rows:
        if row.fence or not stacked:
            stacked.append(Row([], row.fence))
        for line in row.lines:
            if any(_subdivides(Row([upper]), Row([line])) or _narrows(upper, line) for upper in stacked[-1].lines):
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


def _widen_labels(lines: list[Line], index: int, fences: list[Fence], extents: Extents, em: float) -> None:
    """Gives each label of a line the columns that it stands over: by the rule under it, else by its position."""
    line, under = lines[index], [phrase for lower in lines[index + 1 :] for phrase in lower.phrases]
    after = bisect_right([fence.at for fence in fences], line.box.cy)
    fence = fences[after] if after < len(fences) else None
    leaves = {phrase.first for phrase in under}
    repeats = max(Counter(phrase.text for phrase in lines[-1].phrases).values()) > 1
    groups = []
    for label in line.phrases:
        next_down = next((p for p in under if p.first <= label.last and label.first <= p.last), None)
        parted = bool(fence and next_down and fence.at < next_down.box.cy and fence.cover(label.box.x0, label.box.x1))
        if next_down and not parted and _same_cell(label, next_down, em, repeats and len(line.phrases) < len(leaves)):
            label.first, label.last = min(label.first, next_down.first), max(label.last, next_down.last)
        elif (label.last > 0 and next_down) or label.last > label.first:
            groups.append(label)
    for label in groups:
        low, high = _free_columns(label, line, lines, leaves, extents)
        between = fence and any(
            p.box.cy < fence.at and abs(p.first - label.first) <= high - low for p in under if p.last > p.first
        )
        ruled = None if between else _ruled_columns(label, line, fence, extents)
        if ruled:
            label.first, label.last = min(label.first, max(low, ruled[0])), max(label.last, min(high, ruled[1]))
        else:
            label.first, label.last = _centred_columns(label, low, high, groups, extents, em)


def _same_cell(upper: Phrase, lower: Phrase, em: float, grouped: bool) -> bool:
    """Whether two labels are lines of one: close together, and aligned alike."""
    a, b = upper.box, lower.box
    aligned = min(abs(a.x0 - b.x0), abs(a.x1 - b.x1), abs(a.cx - b.cx)) < ALIGNED * em
    if upper.last - upper.first > lower.last - lower.first and lower.last == lower.first and abs(a.cx - b.cx) > em:
        return False
    runs_on = lower.text[0].islower() or lower.text[0] == "("
    return aligned and b.cy - a.cy < (1.8 if runs_on else 1.4) * em and (runs_on or not grouped or upper.first == 0)


def _free_columns(label: Phrase, line: Line, lines: list[Line], leaves: set[int], extents: Extents) -> tuple[int, int]:
    """How far a label could reach: over columns that have a label further down and none beside this one."""
    beside = [p for other in lines for p in other.phrases if other is line or p.box.y_overlap(label.box) > 1]
    taken = {column for p in beside if p is not label for column in range(p.first, p.last + 1)}
    covered = leaves | {
        c for other in lines for p in other.phrases if p.last > p.first for c in range(p.first, p.last + 1)
    }
    low, high = label.first, label.last
    while low > 1 and low - 1 not in taken and low - 1 in covered:
        low -= 1
    while high + 1 < len(extents) and high + 1 not in taken and high + 1 in covered:
        high += 1
    return low, high


def _ruled_columns(label: Phrase, line: Line, fence: Fence | None, extents: Extents) -> tuple[int, int] | None:
    """The columns over the rule that lies under this label and no other."""
    for start, end in fence.stretches if fence else ():
        if [phrase for phrase in line.phrases if start <= phrase.box.cx <= end] == [label]:
            columns = [column for column, (left, right) in enumerate(extents) if start <= (left + right) / 2 <= end]
            if columns and len(columns) < len(extents):
                return columns[0], columns[-1]
    return None


def _centred_columns(
    label: Phrase, low: int, high: int, groups: list[Phrase], extents: Extents, em: float
) -> tuple[int, int]:
    """The widest run of columns that the label is centred on, or else that it is flush with."""
    pitches = {right.first - left.first for left, right in pairwise(groups)}
    most = max(pitches) if len(pitches) == 1 else high - low + 1

    def off_centre(first: int, last: int) -> float:
        """Cells reach into the gutters on both sides by an unknown amount."""
        left, right = extents[first][0], extents[last][1]
        before = extents[first - 1][1] if first else left
        after = extents[last + 1][0] if last + 1 < len(extents) else right
        return max((before + right) / 2 - label.box.cx, label.box.cx - (left + after) / 2, 0.0)

    runs = [(first, last) for first in range(low, label.first + 1) for last in range(label.last, high + 1)]
    centred = [(a, b) for a, b in runs if a < b <= a + most and off_centre(a, b) < OFF_CENTRE * em]
    if abs(label.box.x0 - extents[label.first][0]) < ALIGNED * em and low == label.first:
        return label.first, high
    if centred:
        return min(centred, key=lambda run: (_leftover(run, low, high, label, groups), run[0] - run[1]))
    if abs(label.box.x1 - extents[label.last][1]) < ALIGNED * em:
        return low, label.last
    return label.first, label.last


def _leftover(run: tuple[int, int], low: int, high: int, label: Phrase, groups: list[Phrase]) -> int:
    """Neighbouring groups leave no column between them, and are most often equally wide."""
    index = next(index for index, group in enumerate(groups) if group is label)
    if index:
        return run[0] - low
    if len(groups) > 1:
        step = (groups[1].first + groups[1].last - label.first - label.last) / 2
        return int(abs(run[1] - run[0] + 1 - step))
    return 0


def text_extents(rows: list[Row], xs: list[float]) -> Extents:
    boxes: list[list[Box]] = [[] for _ in xs[1:]]
    for row in rows:
        for phrase in row.phrases:
            if phrase.first == phrase.last:
                boxes[phrase.first].append(phrase.box)
    return [
        (min(box.x0 for box in column), max(box.x1 for box in column)) if column else bounds
        for column, bounds in zip(boxes, pairwise(xs), strict=True)
    ]
