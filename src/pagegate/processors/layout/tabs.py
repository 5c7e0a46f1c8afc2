"""The kinds of line that have a wide gap in them by design: items, fields, entries of contents, formulas, code."""

import re

from pagegate.processors import labels
from pagegate.processors.boxes import SpatialIndex
from pagegate.processors.layout.model import slices
from pagegate.processors.lines import Line
from pagegate.schemas.page import Shape, Word

TAB = 4.5
"""How far a list item's text may stand from its marker."""
FIELD = 18.0
"""How far a form's value may stand from its label."""
LABEL_WORDS, VALUE_WORDS = 4, 6
NARROW = 0.6
"""Terms are narrower than this share of their meanings."""
CLAUSE = re.compile(r"(?:\d{1,2}|[A-Z])(?:\.\d{1,2}){2,}\.?")
"""Standards and contracts set such a number far out in the margin."""
ORNAMENTS = re.compile("ding|ornament|ar+ow|icon|bullet", re.IGNORECASE)
MEANINGFUL = re.compile("[\u0370-\u052f\u2070-\u22ff\u2460-\u24ff\u3400-\ud7a3¹²³†‡§]")
"""Letters of other scripts, mathematics, and the marks of notes."""
CLEAR = 0.75
"""White this wide beside a piece makes it the first or the last of its column's row."""
ROWS = 5.0
"""How far up and down other lines are asked how they are set."""

Pairs = list[tuple[Line, Line]]
"""Terms, each with the first line of its meaning."""


def drawn_together(left: Line, right: Line) -> bool:
    return not right.style.ocr and 0 <= right.words[0].line - left.words[-1].line <= 1


def is_dingbat(word: Word, after: Word) -> bool:
    """A bullet from a font of ornaments, whose glyphs report any character at all."""
    if len(word.text) > 1 or word.font == after.font:
        return False
    apart = after.box.x0 - word.box.x1 >= word.size / 2
    return bool(ORNAMENTS.search(word.font)) or (apart and not (word.text.isascii() or MEANINGFUL.match(word.text)))


def is_tabbed(left: Line, right: Line, gap: float, nearby: SpatialIndex[Line]) -> bool:
    marked = labels.is_marker(left.text) or (len(left.words) == 1 and is_dingbat(left.words[0], right.words[0]))
    marked = marked or (len(left.text) == 1 and left.text.isupper() and left.style.bold and left.style == right.style)
    opens = (gap <= TAB and marked) or (gap <= 3 * TAB and CLAUSE.fullmatch(left.text) and right.text[0].isalpha())
    if opens and (not labels.is_marker(right.text) or (left.text[0] == "[" and right.text[0].isupper())):
        return starts_row(left, nearby, CLEAR)
    if labels.EQUATION_NUMBER.fullmatch(right.text):
        return _ends_row(right, nearby, CLEAR)
    led = left.words[-1].text == "." or labels.LEADER.search(left.text[-12:])
    if led and (_is_folio(right.text) or "_" in left.text):
        return True
    is_code = left.style.mono and right.style.mono
    return (is_code and drawn_together(left, right)) or _is_entry(left, right, nearby)


def is_field(label: Line, value: Line, gap: float, blanks: SpatialIndex[Shape]) -> bool:
    """A short label and its value, shown by a colon, or by a box or a line to write on."""
    short = len(label.words) <= LABEL_WORDS and len(value.words) <= VALUE_WORDS and gap < FIELD
    named = label.text[0].isalpha() and not label.text[0].islower() and value.size < 1.4 * label.size
    if not (short and named) or value.text.endswith(":") or value.text[0] in labels.BULLETS:
        return False
    if label.text.endswith(":"):
        return label.style.mono == value.style.mono or drawn_together(label, value)
    box, size = value.box, value.size
    for blank in blanks.within(box.x0, box.y0, box.x1, box.y1 + size / 2):
        if label.box.x1 < blank.box.x0 <= box.x0 + 1 and blank.box.x1 >= box.x1 and blank.box.height < 3 * size:
            return not any(each.box.y1 > label.box.cy for each in blanks.within(*label.box.padded(0, size / 2)))
    return False


def is_term(left: Line, right: Line, nearby: SpatialIndex[Line]) -> bool:
    """A few words, after which the file goes straight on across a gap, in a column that has no running text."""
    if len(left.words) > LABEL_WORDS or abs(left.baseline - right.baseline) > left.size / 3:
        return False
    if not (drawn_together(left, right) or (left.style.ocr and right.style.ocr)):
        return False
    (x0, y0, x1, y1), reach = left.box, ROWS * left.size
    column = nearby.within(x0, y0 - reach, x1, y1 + reach)
    return not any(len(each.words) > VALUE_WORDS and each.box.x1 < right.box.x0 for each in column)


def definition_lists(pairs: Pairs) -> list[Pairs]:
    """The terms with their meanings, by tab stop."""
    stops = slices(pairs, lambda pair: (pair[1].box.x0, pair[1].box.x0 + pair[1].size / 4))
    return [each for each in stops if _is_definition_list(each)]


def _is_definition_list(pairs: Pairs) -> bool:
    """Two columns that are as wide as each other are none. A scan has no order of drawing, so it must be plain."""
    brief = all(len(term.words) <= 2 for term, _ in pairs)
    if (style := pairs[0][0].style).ocr:
        alike = len(pairs) > 1 and all(term.style.same_size(style) for term, _ in pairs)
        return brief and alike and all(len(each.words) > 2 and each.text[0].isupper() for _, each in pairs)
    return brief or max(term.box.width for term, _ in pairs) < NARROW * max(each.box.width for _, each in pairs)


def reads_as_fields(pairs: Pairs) -> bool:
    """Whether each term makes one line with its meaning. Terms in a type of their own may be headings, or code."""
    short = all(len(meaning.words) <= VALUE_WORDS and term.text[0].isalpha() for term, meaning in pairs)
    alike = all(term.style.same_size(meaning.style) and not meaning.style.bold for term, meaning in pairs)
    plain = all(term.style.font == meaning.style.font and meaning.text[0].isalpha() for term, meaning in pairs)
    close = all(meaning.box.x0 - term.box.x1 < FIELD * term.size for term, meaning in pairs)
    return len(pairs) > 1 and alike and close and (short or plain)


def in_two_columns(left: Line, right: Line, nearby: SpatialIndex[Line]) -> bool:
    """Several full lines end in the gap, and several others begin in it further to the right."""
    size, x0, x1 = right.size, left.box.x1, right.box.x0
    around = nearby.within(x0 - size, left.box.y0 - ROWS * size, x1 + size, left.box.y1 + ROWS * size)
    # In a narrow justified column the lines are still in pieces, but their last words end at the same margin.
    flush = labels.is_marker(left.text)
    apart = abs(right.words[0].line - left.words[-1].line) > 5  # Then two or three long words fill a line too.
    full = [
        line.box
        for line in around
        if len(line.words) > 3
        or (apart and line.box.width > 8 * size and line.text[-1] != ":")
        or (flush and len(line.text) > 3 and line.text[0].isalpha() and not labels.is_marker(line.text))
    ]
    ends = [box for box in full if box.x0 < x0 and left.box.x0 < box.x1 < x1]
    ends = [box for box in ends if box.width > ROWS * size or abs(box.x1 - x0) < size / 2]
    return len(ends) > 1 and sum(max(end.x1 for end in ends) < box.x0 < x1 + size / 3 for box in full) > 2


def starts_row(piece: Line, nearby: SpatialIndex[Line], clear: float) -> bool:
    box = piece.box
    return not any(nearby.within(box.x0 - clear * piece.size, box.cy, box.x0 - 0.01, box.cy))


def _ends_row(piece: Line, nearby: SpatialIndex[Line], clear: float) -> bool:
    box = piece.box
    return not any(nearby.within(box.x1 + 0.01, box.cy, box.x1 + clear * piece.size, box.cy))


def _is_entry(title: Line, number: Line, nearby: SpatialIndex[Line]) -> bool:
    """A line of a table of contents: its page number stands flush right, in a column of such numbers."""
    if not _is_folio(number.text) or not any(letter.isalpha() for letter in title.text):
        return False
    if title.text[0].islower() and not (number.style.ocr or drawn_together(title, number)):
        return False
    box, size = number.box, number.size
    if not _ends_row(number, nearby, CLEAR if "…" in title.text or ".." in title.text else TAB):
        return False
    column = nearby.within(box.x0, box.y0 - 2 * ROWS * size, box.x1, box.y1 + 2 * ROWS * size)
    return sum(_is_folio(other.words[-1].text) and abs(other.box.x1 - box.x1) < size for other in column) >= 3


def _is_folio(text: str) -> bool:
    return len(text) < 6 and text.isalnum() and bool(labels.PAGE_NUMBER.fullmatch(text))
