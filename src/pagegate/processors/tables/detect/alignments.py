"""Table candidates without rules: runs of lines whose gaps line up. Lengths are in font sizes."""

from collections.abc import Iterator
from itertools import pairwise

from pagegate.processors.tables.detect.text import bridges, is_caption, is_parted
from pagegate.processors.tables.phrases import Phrase, PhraseLine, to_lines, white_between
from pagegate.processors.tables.wording import is_note, is_value

WIDEST_ROW_GAP = 4.5
BLANK_LINE = 1.9
"""Groups of rows may be parted by this much more white than the rows are."""
STANDS_OFF = 0.8
RECENT = 12
"""A line is held against this many before it."""


def alignments(phrases: list[Phrase]) -> Iterator[list[PhraseLine]]:
    """Yields runs of aligned lines. A line of one phrase joins a run only if a line of several follows it."""
    run, waiting = list[PhraseLine](), list[PhraseLine]()
    for line in to_lines(phrases):
        if run and not _follows(run, waiting, line):
            yield from _trimmed(run)
            run, waiting = [], []
        if len(line.phrases) > 1 and not is_caption(line):
            run += [*waiting, line]
            waiting = []
        elif run:
            waiting.append(line)
    yield from _trimmed(run)


def _fullest(lines: list[PhraseLine]) -> PhraseLine:
    return max(reversed(lines), key=lambda line: len(line.phrases))


def _follows(run: list[PhraseLine], waiting: list[PhraseLine], line: PhraseLine) -> bool:
    em, gap = line.phrases[0].size, line.box.y0 - (waiting or run)[-1].box.y1
    usual = max(white_between(run[-RECENT:]), default=em)
    if gap > min(WIDEST_ROW_GAP * em, usual + BLANK_LINE * em) or is_caption(line):
        return False
    if len(line.phrases) < 3 and is_note(line.text):
        return False
    model = _fullest(run[-RECENT:])
    if len(line.phrases) == 1:
        # A section's name may run past the first column, but not to the table's edge.
        extents = [(phrase.box.x0, phrase.box.x1) for phrase in model.phrases]
        return not bridges(line.box, extents) or line.box.width < 0.7 * model.box.width
    if len(run) > 2 and (waiting or gap > usual + em / 2) and _is_new_header(line, run):
        return False
    if any(cell.box.x0 - em < line.box.x0 and line.box.x1 < cell.box.x1 + em for cell in model.phrases[1:]):
        return True  # A wide space within one cell.
    fewer, more = sorted((line, model), key=lambda other: len(other.phrases))
    gaps = [(left.box.x1, right.box.x0) for left, right in pairwise(fewer.phrases)]
    shared = sum(not any(p.box.x0 <= start and end <= p.box.x1 for p in more.phrases) for start, end in gaps)
    return shared > len(gaps) / 2


def _is_new_header(line: PhraseLine, run: list[PhraseLine]) -> bool:
    """Whether the line heads another table: it has labels under figures, is newly bold, or repeats the first label."""
    before = [phrase for other in run[-3:] for phrase in other.phrases[1:]]
    worded = all(phrase.figure for phrase in before) and not any(is_value(phrase.text) for phrase in line.phrases[1:])
    bold = all(phrase.bold and not phrase.figure for phrase in line.phrases) and not any(p.bold for p in before)
    return worded or bold or any(line.phrases[0].text == other.phrases[0].text for other in run[:2])


def _trimmed(run: list[PhraseLine]) -> Iterator[list[PhraseLine]]:
    """Yields the run if it is long enough, less a first or last line that stands apart and has other columns."""
    if len(run) > 2:
        gaps = white_between(run)
        usual = sorted(gaps)[(len(gaps) - 1) * 3 // 4]
        top, foot = (
            gap > usual + STANDS_OFF * line.phrases[0].size and not _same_parts(line, _fullest(others))
            for line, gap, others in ((run[0], gaps[0], run[1:]), (run[-1], gaps[-1], run[:-1]))
        )
        run = run[top : len(run) - foot]
    if sum(map(is_parted, run)) >= 2:
        parted = [index for index, line in enumerate(run) if len(line.phrases) > 1]
        yield run[parted[0] : parted[-1] + 1]


def _same_parts(line: PhraseLine, model: PhraseLine) -> bool:
    """Whether the line has one phrase over nearly each of the model's."""
    over = [sum(phrase.box.x_overlap(other.box) > 0 for other in model.phrases) for phrase in line.phrases]
    return len(over) >= len(model.phrases) - 1 and over.count(1) >= max(2, 0.8 * len(over))
