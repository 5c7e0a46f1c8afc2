"""Lines into paragraphs: first stacks of closely set lines, then the breaks within each stack."""

from dataclasses import replace
from statistics import median

from pagegate.processors import labels
from pagegate.processors.boxes import SpatialIndex
from pagegate.processors.layout.code import SYNTAX
from pagegate.processors.layout.equations import is_formula
from pagegate.processors.layout.model import Line, Region
from pagegate.schemas.page import Shape

WIDEST_PITCH = 2.45
"""Baseline to baseline in double-spaced text."""
USUAL_PITCH = 1.5
"""The widest pitch taken for one paragraph where the page has too little text to show its own."""
RUN_ON_PITCH, HEADING_PITCH = 1.8, 2.0
"""The same where a sentence, or a heading, plainly goes on in the next line."""
DISPLAY_SIZE = 16.0
"""Points. Type this large is a heading's, even if it is not bold."""
EXTRA_LEAD = 0.22
"""Space beyond the usual pitch that parts two paragraphs. Inline symbols push lines apart by less."""
LONG_LINE = 16.0
"""A line this wide is running text, in scripts too whose words cannot be counted."""
INDENT = 0.6
"""The smallest indent is one size; a scan's left edge wanders by less than half."""
SHORT_SHARE = 0.25
"""A line that leaves this share of the measure empty ends its paragraph, even with no full stop."""
HALF_EMPTY = 0.5
"""A line that leaves this share empty ends its paragraph even before a small letter."""
DISPLAYED = 3.0
"""A formula that is indented this far is displayed, and no part of the sentence round it."""


def build_paragraphs(
    zones: list[list[Line]], dividers: SpatialIndex[Shape], floats: SpatialIndex[Shape]
) -> list[Region]:
    """No paragraph has lines in two zones, or a divider between its lines. Floats shorten the lines beside them."""
    zones = [_with_initials(zone) for zone in zones]
    lines = [line for zone in zones for line in zone]
    below = {upper: lower for zone in zones for upper, lower in _links(zone, dividers).items()}
    pitches = _pitches(below)
    linked = set(below.values())
    regions = []
    for line in lines:
        if line not in linked:
            stack = [line]
            while stack[-1] in below:
                stack.append(below[stack[-1]])
            regions += [Region.of(paragraph) for paragraph in _split(stack, pitches, floats)]
    return regions


def _with_initials(lines: list[Line]) -> list[Line]:
    """Puts each drop cap back at the start of its word."""
    initials = [line for line in lines if len(line.text) <= 2 and line.text[-1].isupper()]
    if not initials:
        return lines
    nearby, replaced = SpatialIndex(lines), dict[Line, Line | None]()
    for initial in initials:
        box, letter = initial.box, initial.words[0]
        beside = [
            line
            for line in nearby.within(box.x1, box.y0, box.x1 + 0.4 * initial.size, box.y1)
            if initial.size > 2 * line.size and line.box.x0 > box.cx and line.box.cy > box.y0
        ]
        if len(beside) >= 2 and (first := min(beside, key=lambda line: line.box.y0)) not in replaced:
            word, *rest = first.words
            joined = replace(word, text=letter.text + word.text, box=word.box._replace(x0=box.x0))
            replaced[initial], replaced[first] = None, Line([joined, *rest])
            for line in beside:
                line.box = line.box._replace(x0=box.x0)
    return [kept for line in lines if (kept := replaced.get(line, line))]


def _links(lines: list[Line], rules: SpatialIndex[Shape]) -> dict[Line, Line]:
    """For each line the next one down, where each is the other's only neighbour and no rule parts them."""
    nearby = SpatialIndex(lines)
    below: dict[Line, Line] = {}
    for line in lines:
        under = _neighbours(line, nearby, 1)
        if len(under) != 1 or _neighbours(under[0], nearby, -1) != [line]:
            continue
        upper, lower = line.box, under[0].box
        between = rules.within(lower.x0, upper.y1 + 0.1 * line.size, lower.x1, lower.y0)
        if lower.y0 < upper.y1 or not any(rule.box.width > 0.9 * max(upper.width, lower.width) for rule in between):
            below[line] = under[0]
    return below


def _neighbours(line: Line, nearby: SpatialIndex[Line], direction: int) -> list[Line]:
    """The lines in the nearest row above or below."""
    x0, y0, x1, y1 = line.box
    size, y = line.size, (y0 + y1) / 2
    near, far = y + direction * 0.5 * size, y + direction * WIDEST_PITCH * size
    found = [
        (distance, other)
        for other in nearby.within(x0 - 2 * size, min(near, far), x1 + 2 * size, max(near, far))
        if (distance := (other.box.cy - y) * direction) > 0.5 * size
        and (line.box.x_overlap(other.box) > 0 or abs(other.box.x0 - x0) < 2 * size)
    ]
    if len(found) < 2:
        return [other for _, other in found]
    nearest = min(distance for distance, _ in found)
    row = [other for distance, other in found if distance < nearest + 0.5 * size]
    row = [other for other in row if line.box.x_overlap(other.box) > 0] or row
    # Where text wraps round a float, the float's caption shares a row with it.
    alike = [other for other in row if other.style.same_size(line.style)]
    return alike if len(alike) == 1 and len(alike[0].words) > 2 else row


def _pitch(upper: Line, lower: Line) -> float:
    return lower.baseline - upper.baseline


def _pitches(below: dict[Line, Line]) -> list[tuple[float, float]]:
    """For each font size, the pitch of lines that plainly run on."""
    seen: dict[int, list[float]] = {}
    for upper, lower in below.items():
        if _runs_on(upper, lower) and upper.style.same_size(lower.style):
            seen.setdefault(round(upper.size), []).append(_pitch(upper, lower))
    return [(size, median(values)) for size, values in seen.items() if len(values) >= 2]


def _widest_pitch(line: Line, pitches: list[tuple[float, float]]) -> float:
    size = line.size
    slack = size * (line.style.noise(line.style) - 1) + 0.5
    usual = [pitch for other, pitch in pitches if abs(other - size) <= slack]
    return max(usual) + EXTRA_LEAD * size * (1.5 if line.style.ocr else 1) if usual else USUAL_PITCH * size


def _split(stack: list[Line], pitches: list[tuple[float, float]], floats: SpatialIndex[Shape]) -> list[list[Line]]:
    groups = [stack[:1]]
    for line in stack[1:]:
        last = groups[-1][-1]
        limit = _widest_pitch(last, pitches)
        if _runs_on(last, line) and not labels.marker(line.text) and last.box.x1 > line.box.x1 - DISPLAYED * line.size:
            limit = max(limit + EXTRA_LEAD * line.size, RUN_ON_PITCH * line.size)
        if _is_broken_heading(last, line):
            limit = max(limit, HEADING_PITCH * line.size)
        if _pitch(last, line) > limit or (_changes_style(last, line) and not _continues_display(last, line)):
            groups.append([])
        groups[-1].append(line)
    return [paragraph for group in groups for paragraph in _split_by_shape(group, floats)]


def _is_broken_heading(upper: Line, lower: Line) -> bool:
    display = upper.style == lower.style and (upper.style.bold or upper.size >= DISPLAY_SIZE)
    unfinished = lower.text[0].islower() or (len(upper.words) > 3 and upper.box.width > 1.2 * lower.box.width)
    return (
        display and unfinished and not labels.ends_sentence(upper.text) and not labels.SECTION_NUMBER.match(lower.text)
    )


def _runs_on(upper: Line, lower: Line) -> bool:
    """The sentence plainly goes on: the next line begins in lower case, or this one is long and full."""
    long = len(upper.words) > 5 or upper.box.width > LONG_LINE * upper.size
    full = long and upper.box.width > 0.9 * lower.box.width and lower.box.x0 < upper.box.cx
    return (lower.text[0].islower() or (full and not upper.style.bold)) and not labels.ends_sentence(upper.text)


def _changes_style(upper: Line, lower: Line) -> bool:
    a, b = upper.style, lower.style
    unfinished = lower.text[0].islower() and not labels.ends_sentence(upper.text)
    if a.heavier(b) and not a.ocr and (a.larger(b) or upper.box.width < 0.7 * lower.box.width):
        return True  # A heading, even over text that opens with a name in lower case.
    if a.mono != b.mono and ("://" in lower.words[0].text or "/" in upper.words[-1].text[-1] + lower.words[0].text[:2]):
        return abs(lower.box.x0 - upper.box.x0) > 3 * a.size  # An address that a reference cites.
    if not a.same_size(b) and not _shares_size(upper, lower):
        numbered = labels.is_marker(upper.text) and a.bold == b.bold and a.color == b.color
        inline = (a.mono != b.mono or a.ocr) and _runs_on(upper, lower) and abs(lower.box.x0 - upper.box.x0) < a.size
        return not (unfinished or numbered or inline) or max(a.size, b.size) > 1.35 * min(a.size, b.size)
    if unfinished or (a.bold, a.mono, a.color) == (b.bold, b.mono, b.color):
        return False
    if a.bold == b.bold and len({word.color for word in upper.words}) + len({word.color for word in lower.words}) > 2:
        return False  # Links and citations colour a part of a line.
    end, start = upper.words[-1], lower.words[0]
    carried = (end.bold, end.mono, end.color) == (start.bold, start.mono, start.color)
    if carried or (a.bold == b.bold and a.color == b.color) or (b.bold and _runs_on(upper, lower)):
        return upper.box.width < 0.8 * lower.box.width or labels.ends_sentence(upper.text)
    return True


def _shares_size(upper: Line, lower: Line) -> bool:
    """Text that mixes two sizes, as with asides in smaller type, has lines in which either one prevails."""
    if upper.style.ocr or lower.style.ocr:
        return False
    pairs = ((upper, lower), (lower, upper))
    return any(sum(word.size == other.size and len(word.text) > 1 for word in own.words) > 1 for own, other in pairs)


def _split_by_shape(lines: list[Line], floats: SpatialIndex[Shape]) -> list[list[Line]]:
    if len(lines) == 1 or (all(line.style.mono for line in lines) and any(SYNTAX.search(line.text) for line in lines)):
        return [lines]
    paragraphs = [lines[:1]]
    for index in range(1, len(lines)):
        right = max(line.box.x1 for line in lines[max(0, index - 3) : index + 2])
        end = lines[index - 1].box
        right = min(
            [right, *(x for each in floats.within(end.x1, end.y0, right, end.y1) if (x := each.box.x0) > end.x1)]
        )
        after = lines[index + 1] if index + 1 < len(lines) else None
        if _begins_paragraph(paragraphs[-1], lines[index], after, right):
            paragraphs.append([])
        paragraphs[-1].append(lines[index])
    return paragraphs


def _begins_paragraph(paragraph: list[Line], line: Line, after: Line | None, right: float) -> bool:
    last, size = paragraph[-1], line.size
    ended = labels.ends_sentence(last.text)
    room = right - last.box.x1 - line.words[0].box.width
    short = room > size  # The next word would have fitted.
    shift, inset = (line.box.x0 - last.box.x0) / size, (last.box.x1 - line.box.x1) / size
    outdented = shift < -INDENT and len(paragraph) > 1
    if _begins_item(paragraph[0], line, ended or short or outdented) or _is_announced(line, ended or short):
        return True
    if _continues_display(last, line):
        return False
    if _stands_alone(paragraph, line, shift) or _borders_listing(paragraph, line, shift, short):
        return True
    if room > HALF_EMPTY * (right - last.box.x0) and room > LONG_LINE / 2 * size and abs(shift - inset) >= INDENT:
        return True  # A term over its definition, or an entry of an index.
    if line.text[0].islower() and not ended:
        return False
    if last.words[0].bold and line.words[0].bold and not (last.words[-1].bold or line.words[-1].bold or last.style.ocr):
        return True  # Entries that each open with a term or a time in bold.
    if line.text[0] in labels.RAISED_DIGITS or (outdented and labels.FOOTNOTE_MARK.match(line.text)):
        return True
    if ended and _is_next_note(paragraph[0], line):
        return True
    if abs(shift - inset) < INDENT < abs(shift):
        return False  # Centred lines.
    if shift > INDENT:
        hangs = len(paragraph) == 1 and not short and (after is None or after.box.x0 > last.box.x0 + INDENT * size)
        return not hangs and (ended or short)
    if outdented:
        return ended or short
    return short and (ended or room > SHORT_SHARE * (right - last.box.x0))


def _begins_item(first: Line, line: Line, after_break: bool) -> bool:
    """A counter can also be a number in mid-sentence, so it needs a break before it or an item to follow."""
    if line.bulleted or (labels.STEP.match(line.text) and labels.STEP.match(first.text)):
        return True
    mark = labels.marker(line.text)
    if mark is None:
        return False
    listed = labels.marker(first.text) and line.box.x0 < first.box.x0 + INDENT * line.size
    return mark[0] in labels.BULLETS or after_break or bool(listed)


def _stands_alone(paragraph: list[Line], line: Line, shift: float) -> bool:
    """This line or the last is a form's field, an entry of a table of contents, or a displayed formula."""
    last = paragraph[-1]
    fields = labels.FIELD.match(line.text) and labels.FIELD.match(paragraph[0].text) and len(last.words) < 8
    if fields or line.is_field or (last.is_field and shift < INDENT):
        return True
    displayed = abs(shift) > DISPLAYED and (is_formula(line.text) or is_formula(last.text))
    return displayed or last.ends_in_tab or bool(labels.LEADER.search(last.text))


def _continues_display(last: Line, line: Line) -> bool:
    """A designer breaks and colours large type where it looks best, so neither ends a headline."""
    display = last.size == line.size >= DISPLAY_SIZE and _pitch(last, line) < 1.25 * line.size
    aligned = min(abs(last.box.x0 - line.box.x0), abs(last.box.cx - line.box.cx)) < INDENT * line.size
    finished = labels.ends_sentence(last.text) or labels.DIVISION.fullmatch(last.text) or last.ends_in_tab
    return display and aligned and len(last.words) < 5 and not finished and not labels.LEADER.search(last.text)


def _borders_listing(paragraph: list[Line], line: Line, shift: float, short: bool) -> bool:
    """A displayed line of code is indented or follows a short line. A long name within a sentence does neither."""
    last = paragraph[-1]
    if last.style.mono == line.style.mono or "://" in (last if last.style.mono else line).words[0].text:
        return False
    if line.style.mono:
        hangs = len(paragraph) == 1 and (last.bulleted or labels.marker(last.text))
        return short or (shift > INDENT and not hangs)
    return short or (shift < -INDENT and all(word.mono for word in last.words))


def _is_next_note(first: Line, line: Line) -> bool:
    numbers = [match[0] for each in (first, line) if (match := labels.FOOTNOTE_MARK.match(each.text))]
    return len(numbers) == 2 and "".join(numbers).isdecimal() and int(numbers[1]) == int(numbers[0]) + 1


def _is_announced(line: Line, after_break: bool) -> bool:
    """It begins with a label. Those that could also end a sentence count only where the last line was finished."""
    text = line.text
    if (signal := labels.SIGNAL.match(text)) and not text[0].islower() and signal["stop"] not in (None, "."):
        return True
    return after_break and bool(labels.is_signal(text) or labels.STEP.match(text) or labels.SOURCE_NOTE.match(text))
