"""Lines into paragraphs: first stacks of closely set lines, then the breaks within each stack."""

from itertools import pairwise
from statistics import median

from msgspec.structs import replace

from pagegate.processors import labels
from pagegate.processors.boxes import SpatialIndex
from pagegate.processors.charts.labels import NUMBER
from pagegate.processors.layout.breaks import LONG_LINE, split_stack
from pagegate.processors.layout.model import Region, in_rows
from pagegate.processors.layout.tabs import FIELD
from pagegate.processors.lines import Line
from pagegate.schemas.document import ElementType
from pagegate.schemas.page import Shape

WIDEST_PITCH = 2.6
"""From the middle of a line to the middle of the next. Double-spaced text stays within it."""


def build_paragraphs(
    zones: list[list[Line]], dividers: SpatialIndex[Shape], floats: SpatialIndex[Shape]
) -> list[Region]:
    """No paragraph has lines in two zones, or a divider between its lines. Floats shorten the lines beside them."""
    zones = [_with_initials(zone) for zone in zones]
    below = {upper: lower for zone in zones for upper, lower in _links(zone, dividers).items()}
    pitches, linked = _usual_pitches(below), set(below.values())
    regions: list[Region] = []
    for line in (line for zone in zones for line in zone if line not in linked):
        stack = [line]
        while stack[-1] in below:
            stack.append(below[stack[-1]])
        regions += map(Region.of, split_stack(stack, pitches, floats))
    return regions


def with_values_in_rows(regions: list[Region]) -> list[Region]:
    """Two or three rows are too few for a table, but each value must still follow its own label."""
    texts = [each for each in regions if each.type is ElementType.PARAGRAPH]
    nearby, replaced = SpatialIndex(texts), dict[Region, list[Region]]()
    for stack in filter(_is_stack, texts):
        x0, y0, _, y1 = stack.box.padded(0, -stack.style.size / 2)
        beside = [each for each in nearby.within(0, y0, x0, y1) if each.box.x1 < x0]
        nearest = max((each.box for each in beside), key=lambda box: box.x1, default=stack.box)
        parts = [each for each in beside if each.box.x_overlap(nearest) > 0] + [stack]
        rows = in_rows([line for part in parts for line in part.lines], joined=True)
        paired = len(rows) == len(stack.lines) == sum(len(part.lines) for part in parts[:-1])
        # Phrases in the type of their neighbours are a second column of the same list, and no values.
        differs = NUMBER.fullmatch(stack.lines[0].text) or any(part.style != stack.style for part in parts)
        if paired and differs and x0 - nearest.x1 < FIELD * stack.style.size and replaced.keys().isdisjoint(parts):
            replaced |= {part: [] for part in parts} | {stack: [Region.of([row]) for row in rows]}
    return [each for region in regions for each in replaced.get(region, (region,))]


def _is_stack(region: Region) -> bool:
    """Its lines are bare numbers of one kind, or phrases that the file draws by turns with other lines."""
    lines = region.lines
    if all(NUMBER.fullmatch(line.text) for line in lines):
        return len(lines) > 1 and len({line.text.strip("0123456789.,()-−") for line in lines}) == 1
    by_turns = all(b.words[0].line - a.words[-1].line == 2 and b.text[0].isupper() for a, b in pairwise(lines))
    return by_turns and len(lines) > 2 and not region.style.ocr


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
    lines = sorted(lines, key=lambda line: line.box.y0 + line.box.y1)
    levels = [line.box.cy for line in lines]
    below: dict[Line, Line] = {}
    for index, line in enumerate(lines):
        under = _neighbour(lines, levels, index, 1)
        if under is None or lines[under].opens_row or _neighbour(lines, levels, under, -1) != index:
            continue
        upper, lower = line.box, lines[under].box
        between = rules.within(lower.x0, upper.y1 + 0.1 * line.size, lower.x1, lower.y0) if rules else ()
        if lower.y0 < upper.y1 or not any(rule.box.width > 0.9 * max(upper.width, lower.width) for rule in between):
            below[line] = lines[under]
    return below


def _neighbour(lines: list[Line], levels: list[float], index: int, step: int) -> int | None:
    """The index of the only line in the nearest row below (step 1) or above (-1). `levels` has the lines' middles."""
    line = lines[index]
    (x0, _, x1, _), size = line.box, line.size
    reach, row = WIDEST_PITCH * size, list[int]()
    for other in range(index + step, len(lines) if step > 0 else -1, step):
        distance, box = (levels[other] - levels[index]) * step, lines[other].box
        if distance > reach:
            break
        if distance > size / 2 and ((box.x0 < x1 and x0 < box.x1) or abs(box.x0 - x0) < 2 * size):
            reach = reach if row else min(reach, distance + size / 2)
            row.append(other)
    if len(row) > 1:
        row = [other for other in row if line.box.x_overlap(lines[other].box) > 0] or row
        # Where text wraps round a float, the float's caption shares a row with it.
        alike = [other for other in row if lines[other].style.same_size(line.style)]
        if len(alike) > 1 and not line.style.mono:
            alike = [other for other in alike if lines[other].style.font == line.style.font]
        row = alike if len(alike) == 1 and len(lines[alike[0]].words) > 2 else row
    return row[0] if len(row) == 1 else None


def _usual_pitches(below: dict[Line, Line]) -> dict[int, float]:
    """By font size in whole points, the distance between the baselines of a sentence that plainly runs on."""
    seen: dict[int, list[float]] = {}
    for upper, lower in below.items():
        full = upper.box.width > max(LONG_LINE * upper.size, 0.9 * lower.box.width) and not upper.style.bold
        runs_on = (lower.text[0].islower() or full) and not labels.ends_sentence(upper.text)
        if runs_on and (upper.size == lower.size or upper.style.same_size(lower.style)):
            for size in range(round(upper.size) - upper.style.ocr, round(upper.size) + upper.style.ocr + 1):
                seen.setdefault(size, []).append(lower.baseline - upper.baseline)
    return {size: median(pitches) for size, pitches in seen.items() if len(pitches) > 1}
