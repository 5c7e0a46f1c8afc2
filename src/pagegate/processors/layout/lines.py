"""Pieces of runs into lines that stop at the edge of their column."""

from math import inf

from msgspec.structs import replace

from pagegate.processors import labels
from pagegate.processors.boxes import SpatialIndex
from pagegate.processors.extract.letters import raised
from pagegate.processors.layout import tabs
from pagegate.processors.lines import SPACE, Line
from pagegate.schemas.page import Shape, Word

WIDE_SPACE = 1.6
"""A gap up to this wide is still a space, unless white runs on down the page from it."""
STRETCHED_SPACE = 10.0
"""Justifying a narrow column can stretch a space this far, but then the lines around it cover the gap."""
ALIGNED = 0.35
"""Lines whose edges differ by less are flush, even on a scan."""
BULLET_SIZE, DISC_SIZE = 0.5, 0.7
"""A larger mark is a check box or a legend's swatch, unless it is a solid disc."""
LARGEST_ITEM = 24.0
"""Points. A mark beside larger type is an ornament."""
GUTTER_REACH = 5.0
"""How far up and down a gap is followed to see whether it is a gutter."""


def build_lines(pieces: list[Line], blanks: SpatialIndex[Shape]) -> list[Line]:
    """`blanks` are the boxes and the rules in which a form's values may stand."""
    nearby = SpatialIndex(pieces)
    before: dict[Line, Line] = {}
    terms: tabs.Pairs = []
    values: set[Line] = set()
    for piece, after in _right_neighbours(pieces).items():
        if after in before and before[after].box.x1 > piece.box.x1:
            continue
        gap = (after.box.x0 - piece.box.x1) / max(piece.size, after.size)
        if _same_line(piece, after, gap, nearby):
            before[after] = piece
        elif tabs.is_field(piece, after, gap, blanks) and not tabs.in_two_columns(piece, after, nearby):
            before[after] = piece
            values.add(after)
        elif tabs.is_term(piece, after, nearby):
            terms.append((piece, after))
    for pairs in tabs.definition_lists(terms):
        joined = tabs.reads_as_fields(pairs)
        for term, after in pairs:
            term.opens_row = after.opens_row = True
            if joined:
                before[after] = term
                values.add(after)
    following = {piece: after for after, piece in before.items()}
    lines = []
    for piece in pieces:
        if piece not in before:
            chain = [piece]
            while chain[-1] in following:
                chain.append(following[chain[-1]])
            lines.append(Line([word for each in chain for word in each.words]) if len(chain) > 1 else piece)
            lines[-1].is_field = not values.isdisjoint(chain)
            lines[-1].opens_row = any(each.opens_row for each in chain)
    return _with_stray_marks(lines)


def mark_bullets(lines: list[Line], shapes: list[Shape]) -> None:
    """Browsers and design tools draw a list's bullets as small discs or squares."""
    dots = SpatialIndex(
        shape
        for shape in shapes
        if shape.box.height < 12 and abs(shape.box.width - shape.box.height) < 0.3 * shape.box.height
    )
    for line in lines:
        box, size = line.box, line.size
        if len(line.words) > 1 and tabs.is_dingbat(line.words[0], line.words[1]):
            line.bulleted = True
        elif dots and size < LARGEST_ITEM:
            beside = dots.within(box.x0 - 2.5 * size, box.cy - 0.1 * size, box.x0 - 0.15 * size, box.cy + 0.2 * size)
            line.bulleted = any(_is_bullet(dot, size) for dot in beside)


def _is_bullet(dot: Shape, size: float) -> bool:
    return dot.box.height < (DISC_SIZE if dot.fill is not None and not dot.rectangular else BULLET_SIZE) * size


def _with_stray_marks(lines: list[Line]) -> list[Line]:
    """Superscripts, indexes and symbols that were drawn apart join the line that they sit on."""
    strays = {line for line in lines if len(line.text) <= 3 or len(line.text) < 2 * len(line.words)}
    nearby = SpatialIndex(line for line in lines if strays and len(line.words) > 2 and line not in strays)
    marks: dict[Line, list[Word]] = {}
    placed = set()
    for stray in filter(strays.__contains__, lines):
        box, size = stray.box, stray.size
        hosts = [
            line
            for line in nearby.within(box.x0 - 0.3 * size, box.y0, box.x1 + 0.3 * size, box.y1)
            if line.size > 1.1 * size or (not stray.text.isalnum() and box.share_in(line.box) > 0.7)
            if box.y_overlap(line.box) > 0.2 * size and (len(stray.words) == 1 or line.style.ocr == stray.style.ocr)
        ]
        if hosts:
            marks.setdefault(max(hosts, key=lambda line: box.y_overlap(line.box)), []).extend(stray.words)
            placed.add(stray)
    return [_with_marks(line, marks[line]) if line in marks else line for line in lines if line not in placed]


def _with_marks(line: Line, marks: list[Word]) -> Line:
    """A raised number or an index becomes part of the word that it touches."""
    words: list[Word] = []
    indexed = False
    for word in sorted(line.words + marks, key=lambda word: word.box.x0):
        is_call = word in marks and word.text.isdigit() and word.box.y1 < line.baseline - 0.3 * line.size
        is_index = word in marks and word.size < line.size and word.box.cy > line.box.cy
        if (is_call or is_index or indexed) and words and abs(word.box.x0 - words[-1].box.x1) < 0.2 * line.size:
            host, text = words.pop(), raised(word.text) if is_call else word.text
            word = replace(host, text=host.text + text, box=host.box._replace(x1=word.box.x1))
        words.append(word)
        indexed = is_index
    return Line(words)


def _right_neighbours(pieces: list[Line]) -> dict[Line, Line]:
    """For each piece the nearest one on its right that is level with it, found in one sweep down the page."""
    nearest: dict[Line, Line] = {}
    pieces = sorted(pieces, key=lambda piece: piece.box.y0)
    for index, piece in enumerate(pieces, 1):
        _, y0, _, y1 = piece.box
        for other in map(pieces.__getitem__, range(index, len(pieces))):
            _, top, _, bottom = other.box
            if top >= y1:
                break
            if min(y1, bottom) - top > 0.5 * min(y1 - y0, bottom - top):
                left, right = (piece, other) if piece.box.x0 < other.box.x0 else (other, piece)
                clear = right.box.x0 > max(left.box.x0, left.box.x1 - left.size)
                if clear and (left not in nearest or right.box.x0 < nearest[left].box.x0):
                    nearest[left] = right
    return nearest


def _same_line(left: Line, right: Line, gap: float, nearby: SpatialIndex[Line]) -> bool:
    if max(left.size, right.size) > 2 * min(left.size, right.size):
        return labels.is_marker(left.text) and gap < SPACE and not left.text[0].isalnum()
    if gap <= SPACE / 2:
        return True
    apart = abs(right.words[0].line - left.words[-1].line)
    stepped = abs(left.baseline - right.baseline) > 0.3 * left.size
    if (stepped or (gap > SPACE and apart > 5)) and min(len(left.words), len(right.words)) > 3:
        return False  # The lines of two columns, which are not level, or were drawn or read far apart.
    if apart and not tabs.drawn_together(left, right) and len(left.words) > 3 and labels.is_caption(right.text):
        return False  # The caption of a figure that the text wraps round.
    if tabs.is_tabbed(left, right, gap, nearby):
        return not tabs.in_two_columns(left, right, nearby)
    if gap > (WIDE_SPACE if apart > 2 and not right.style.ocr else STRETCHED_SPACE):
        return False
    if gap > SPACE and not _alike(left, right):
        return False
    cover, aligned = _follow_gap(left, right, nearby)
    if tabs.drawn_together(left, right):
        in_mid_line = len(left.words) > 5 or not tabs.starts_row(left, nearby, WIDE_SPACE)
        stretched = gap < 2 * WIDE_SPACE and not aligned and in_mid_line
        if stretched or (cover <= GUTTER_REACH + 1 and aligned < 3):
            return True
    elif gap > SPACE and not right.style.ocr and min(len(left.words), len(right.words)) > 1:
        return cover < 3.2 and aligned < 1.5  # Else a line overruns its column, and comes close to the next.
    return aligned < 2 and (gap <= WIDE_SPACE or (cover < 3.2 and aligned < 1.5))


def _alike(a: Line, b: Line) -> bool:
    """Of one size, allowing for how roughly OCR measures a word or two."""
    rough = any(line.style.ocr and len(line.words) < 3 for line in (a, b))
    return a.style.same_size(b.style) or (rough and max(a.size, b.size) < 1.45 * min(a.size, b.size))


def _follow_gap(left: Line, right: Line, nearby: SpatialIndex[Line]) -> tuple[float, float]:
    """How far off the nearest line that covers the gap is, and how many lines start or end at its sides before that."""
    size, x0, x1, y = right.size, left.box.x1, right.box.x0, right.box.cy
    reach, slack = GUTTER_REACH * size, ALIGNED * size
    others = sorted(nearby.within(x0 - slack, y - reach, x1 + slack, y + reach), key=lambda line: abs(line.box.cy - y))
    single_words = len(left.words) <= 2 and len(right.words) <= 2
    cover, starts, ends = inf, 0.0, 0.0
    for direction in (-1, 1):
        low, high = x0, x1
        for other in others:
            box = other.box
            distance = (box.cy - y) * direction
            if distance < size / 2:
                continue
            if box.x0 - low > high - box.x1:
                high = min(high, box.x0)
            else:
                low = max(low, box.x1)
            strayed = (
                single_words and high - low < WIDE_SPACE * size and (high < x1 - size / 2 or x0 < box.x0 < box.x1 < x1)
            )
            if strayed or high - low < min(SPACE * size, x1 - x0) * 0.9:
                cover = min(cover, distance / size) if _alike(other, right) else cover
                break
            # A river in justified text runs between single words; a gutter, between lines.
            weight = 1.0 if len(other.words) > 2 or len(other.text) > 16 else 0.5
            starts += weight * (abs(box.x0 - x1) < slack)
            ends += weight * (abs(box.x1 - x0) < slack)
    return cover, max(starts, ends)
