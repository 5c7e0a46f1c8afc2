"""Chinese and Japanese set in columns, and the small readings (ruby, furigana) beside their characters.

A page of columns is read in a frame turned a quarter to the left, where they are lines that run from the top down.
"""

import re
from collections.abc import Iterator

from pagegate.processors.boxes import SpatialIndex
from pagegate.processors.extract.spans import RawLine, RawSpan
from pagegate.schemas.geometry import Box, Transform
from pagegate.schemas.page import Word

CJK = re.compile("[\u3000-\u30ff\u3400-\u9fff\ufe10-\ufe4f\uff00-\uffef]")
READING = re.compile("[\u3041-\u30ff\u3105-\u312fˊˇˋ˙]+")
"""Kana and bopomofo."""
IDEOGRAPH = re.compile("[\u3400-\u9fff々]")
SHORTEST_COLUMN = 3
COLUMN_PITCH = 2.3
"""In font sizes. Columns closer than this are one paragraph."""


def gather_columns(lines: list[RawLine]) -> list[RawLine]:
    """Many producers set each glyph of a column by itself, so that MuPDF sees a line for each."""
    gathered: list[RawLine] = []
    stack: list[RawLine] = []

    def close() -> None:
        spans = [span for line in stack for span in line["spans"]]
        ideographic = sum(bool(CJK.match(span["chars"][0]["c"])) for span in spans)
        follows = gathered and gathered[-1]["wmode"]  # the short end of a paragraph
        if ideographic >= max(1 if follows else SHORTEST_COLUMN, len(spans) / 3):
            box = Box.around(Box(*line["bbox"]) for line in stack)
            gathered.append({"wmode": 1, "dir": (0.0, 1.0), "bbox": box, "spans": spans})
        else:
            gathered.extend(stack)
        stack.clear()

    for line in lines:
        if stack and not _is_next_in_column(stack[-1], line):
            close()
        (stack if stack or _is_one_cell(line) else gathered).append(line)
    close()
    return gathered


def lay_columns_level(lines: list[RawLine], to_frame: Transform) -> list[RawLine]:
    """The lines in the turned frame. Columns become level lines, and level lines run upwards."""
    return [_turned(line, to_frame) for line in lines]


def join_columns(lines: list[RawLine]) -> list[RawLine]:
    """On a page of level text, neighbouring columns become one run, which keeps them in order from the right."""
    joined: list[RawLine] = []
    for line in lines:
        last = joined[-1] if joined else None
        if last and last["wmode"] and line["wmode"] and line["spans"] and last["spans"]:
            before, box = Box(*last["bbox"]), Box(*line["bbox"])
            if 0 < before.x0 - box.x0 < COLUMN_PITCH * line["spans"][0]["size"] and before.y_overlap(box) > 0:
                joined[-1] = last | {"bbox": Box.around((before, box)), "spans": last["spans"] + line["spans"]}
                continue
        joined.append(line)
    return joined


def without_ruby(words: list[Word]) -> list[Word]:
    """A reading only repeats the sound of the characters under it."""
    readings = [word for word in words if word.text >= "\u3041" and READING.fullmatch(word.text)]
    if not readings:
        return words
    bases = SpatialIndex(word for word in words if IDEOGRAPH.search(word.text))
    ruby = {id(word) for word in readings if any(_annotates(word, base) for base in bases.within(*word.box.padded(3)))}
    return [word for word in words if id(word) not in ruby]


def _annotates(ruby: Word, base: Word) -> bool:
    if ruby.size > 0.65 * base.size:
        return False
    if base.angle:
        return 0 < ruby.box.cx - base.box.cx < 1.1 * base.size and ruby.box.y_overlap(base.box) > 0
    return 0.5 * base.size < base.box.cy - ruby.box.cy < 1.1 * base.size and ruby.box.x_overlap(base.box) > 0


def _is_one_cell(line: RawLine) -> bool:
    """One upright glyph, or a number of two digits set across the column."""
    spans = line["spans"]
    if len(spans) != 1 or not 0 < len(chars := spans[0]["chars"]) < 3 or line["wmode"] or line["dir"][0] < 0.99:
        return False
    return len(chars) == 1 or chars[0]["c"].isdigit()


def _is_next_in_column(above: RawLine, line: RawLine) -> bool:
    if not line["spans"] or not line["spans"][0]["chars"] or not (_is_one_cell(line) or line["dir"][1] > 0.99):
        return False  # Latin words lie on their side in a column.
    a, b, size = Box(*above["bbox"]), Box(*line["bbox"]), above["spans"][-1]["size"]
    if _is_one_cell(above) and _is_one_cell(line):  # Lines of one glyph, as in a table, have leading between them.
        step = line["spans"][0]["origin"][1] - above["spans"][0]["origin"][1]
        pair = above["spans"][0]["chars"][0]["c"] + line["spans"][0]["chars"][0]["c"]
        solid = step < 1.18 * size or not all(map(IDEOGRAPH.match, pair))
        return bool(abs(a.cx - b.cx) < 0.7 * size and 0.2 * size < step < 1.8 * size and solid)
    return bool(abs(a.cx - b.cx) < 0.5 * size and -0.3 * size < b.y0 - a.y1 < 1.1 * size)


def _turned(line: RawLine, to_frame: Transform) -> RawLine:
    box, (across, down) = to_frame.box(Box(*line["bbox"])), line["dir"]
    column = line["wmode"] or (_is_one_cell(line) and CJK.match(line["spans"][0]["chars"][0]["c"]))
    spans = list(_set_level(line["spans"], box, to_frame) if column else _moved(line["spans"], to_frame))
    return {"wmode": 0, "dir": (1.0, 0.0) if column else (down, -across), "bbox": box, "spans": spans}


def _moved(spans: list[RawSpan], to_frame: Transform) -> Iterator[RawSpan]:
    def moved(item: RawSpan) -> RawSpan:
        origin = to_frame.box(Box(*item["origin"], *item["origin"]))[:2]
        return item | {"bbox": to_frame.box(Box(*item["bbox"])), "origin": origin}

    return (moved(span) | {"chars": list(map(moved, span["chars"]))} for span in spans)


def _set_level(spans: list[RawSpan], column: Box, to_frame: Transform) -> Iterator[RawSpan]:
    """Each glyph's box reaches back to the one before, since only its ink is known and not its advance."""
    size = max(span["size"] for span in spans)
    baseline, edge = column.cy + 0.3 * size, column.x0
    for span in _moved(spans, to_frame):
        for char in span["chars"]:
            x0, y0, x1, y1 = char["bbox"]
            start = edge if x0 - edge < 1.4 * size else x0
            edge = max(x1, start + 0.01)
            char["bbox"], char["origin"] = Box(start, y0, edge, y1), (start, baseline)
        yield span | {"origin": (span["bbox"][0], baseline), "flags": span["flags"] & ~1}
