"""Strike-out lines, black bars and symbols on a scan, found among its connected components once OCR has read it.

Lengths are in ems, the size of the scan's running text.
"""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise

import cv2
import numpy as np
from msgspec.structs import replace

from pagegate.processors.boxes import SpatialIndex
from pagegate.processors.marks import symbols
from pagegate.processors.marks.bars import place_bars
from pagegate.processors.marks.insertion import Symbol
from pagegate.processors.marks.placement import place_symbols
from pagegate.processors.ocr.image.pixels import Components, Mask, find_components, shifted, window_of
from pagegate.processors.ocr.text.pieces import CERTAIN
from pagegate.processors.source import Pixels
from pagegate.schemas.geometry import Box
from pagegate.schemas.page import PageContent, Word
from pagegate.schemas.trace import CriticalToken

CLEAR = (0.3, 0.2)
"""The white that a symbol has before and after it, and a letter within a word has not."""
SMALLEST = {symbols.DOT: 0.3, symbols.TICK: 0.4, symbols.HAZARD: 1.0, symbols.CROSS: 99.0}
"""Any other symbol is at least 0.6 high. A cross is left to OCR, since it may be an X."""
MISREAD_SYMBOL = re.compile(r"[\W口区回図ロㅁ].")
LINE_AS_DASH = re.compile("[-–—]+")
"""OCR reads the line between two struck words as a dash."""
SQUARE_SCRIPTS = re.compile("[\u0900-\u09ff\u2e80-\ud7a3]")
"""Their own strokes run from edge to edge, so a line strikes them only if it is longer than two characters."""
PLAIN_WORD = re.compile("[1-9A-Za-z]{2,}|[1-9aA]")
MOST = 1500
"""More lone blots than this are a halftone or dirt."""

Place = Callable[[Box], Box]


def read_scan_marks(page: PageContent, gray: Pixels, em: float, place: Place) -> None:
    """Edits the page's words. `gray` is level, `em` is in its pixels, and `place` leads from there to the page."""
    threshold = cv2.threshold(np.ascontiguousarray(gray[::3, ::3]), 0, 1, cv2.THRESH_OTSU)[0]
    ink = gray <= round(min(max(threshold, 100), 180))
    marks = find_components(ink)
    strokes, bars = list[Box](), list[Box]()
    for label in _with_level_run(marks, ink, em):
        box, own = marks.box(label), marks.mask(label).view(np.uint8)
        if marks.areas[label] > 0.55 * box.area:
            bars += [shifted(bar, box.x0, box.y0) for bar in _solid_bars(own, gray[window_of(box)], em)]
        elif box.height < 3 * em:
            strokes += [shifted(stroke, box.x0, box.y0) for stroke in _strokes_through(own, em)]
    _strike(page, list(map(place, strokes)))
    plain = SpatialIndex(word for word in page.words if _is_plain(word))
    lone = [box for box in _lone_marks(ink, marks, em) if not _lies_in(place(box), plain)]
    found = [Symbol(place(box), text) for box, text in _symbols(gray, lone, em)]
    for symbol in found:
        if symbol.text not in (symbols.DOT, symbols.RING, symbols.FILLED_BOX):
            _part_from_label(page, symbol.box)
    place_symbols(page, found, "ocr")
    # A stroke of display type is as solid as a bar, and much lower than its word.
    bars = [
        bar
        for bar in map(place, bars)
        if not any(word.size > 2.5 * bar.height and word.box.holds_centre(bar) for word in page.words)
    ]
    for bar in bars:
        _split_at(page, bar)
    place_bars(page, bars, "ocr")
    for word, following in pairwise([*page.words, None]):  # A root sign with nothing under it is a tick.
        if word and word.text == "√" and not (following and following.box.touches(word.box, word.size)):
            word.text = symbols.TICK


def _with_level_run(marks: Components, ink: Mask, em: float) -> list[int]:
    """The marks that may be a bar or struck letters. Letters that merely touch have no long unbroken run of ink."""
    mended = (ink[:-1] | ink[1:]).view(np.uint8)
    runs = cv2.erode(mended, np.ones((1, round(0.85 * em)), np.uint8))
    rows, columns = np.divmod(np.flatnonzero(runs[:, :-1] > runs[:, 1:]), ink.shape[1] - 1)  # where each run ends
    crossed = np.zeros(len(marks.boxes), bool)
    crossed[marks.labels[rows, columns]] = crossed[marks.labels[rows + 1, columns]] = True
    wide = (marks.widths > em) & (marks.heights > 0.35 * em) & (marks.heights < 12 * em)
    return list(np.flatnonzero(crossed & wide).tolist())


def _solid_bars(own: Pixels, gray: Pixels, em: float) -> Iterator[Box]:
    """Bars of neighbouring lines may touch, so a blot is cut wherever its left or right edge steps."""
    whole = np.zeros_like(own)  # without its holes, so that a banner with white lettering stays one piece
    cv2.drawContours(whole, cv2.findContours(own, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0], -1, 1, cv2.FILLED)
    solid = cv2.morphologyEx(whole, cv2.MORPH_OPEN, np.ones((round(0.5 * em) | 1, round(em) | 1), np.uint8))
    left, right = solid.argmax(axis=1), own.shape[1] - solid[:, ::-1].argmax(axis=1)
    steps = np.abs(np.diff(left)) + np.abs(np.diff(right)) > em / 2
    for top, bottom in pairwise([0, *(np.flatnonzero(steps) + 1).tolist(), len(own)]):
        x0, x1 = int(np.median(left[top:bottom])), int(np.median(right[top:bottom]))
        window = np.s_[top:bottom, x0:x1]
        if not 0.55 * em < bottom - top < (x1 - x0) / 1.2 or np.median(gray[window]) > 90:
            continue
        if solid[window].mean() > 0.9 and np.count_nonzero(whole[window] > own[window]) < 0.1 * em * em:
            yield Box(x0, top, x1, bottom)


def _strokes_through(own: Pixels, em: float) -> Iterator[Box]:
    """Thin level lines that join a row of letters, with ink above and below them and bare stretches between."""
    mended = cv2.dilate(own, np.ones((2, 1), np.uint8))
    run = np.ones((1, round(min(0.9 * own.shape[1], 2 * em)) | 1), np.uint8)
    lines = cv2.morphologyEx(mended, cv2.MORPH_OPEN, run, borderType=cv2.BORDER_CONSTANT, borderValue=0)
    labels, boxes, areas = find_components(np.asarray(lines, np.bool_))
    for label in range(1, len(boxes)):
        (x, y, right, bottom), area = boxes[label].tolist(), int(areas[label])
        width, height = right - x, bottom - y
        thickness = area / width
        if thickness > 0.24 * em:
            continue
        columns = np.arange(x, x + width)
        middle = (labels[:, x : x + width] == label).argmax(axis=0) + thickness / 2
        reach = thickness / 2 + 0.07 * em
        rows = ((middle + side + 1).astype(int).clip(0, len(own) + 1) for side in (-reach - 1, reach))
        above, below = (np.pad(own, ((1, 1), (0, 0)))[each, columns] for each in rows)
        offsets = np.abs(np.arange(len(own))[:, None] - middle)
        bare = ~(own[:, x : x + width].view(np.bool_) & (offsets > reach) & (offsets < 0.55 * em)).any(axis=0)
        if min(above.mean(), below.mean()) > 0.13 and bare.mean() > 0.08:
            yield Box(x, y + thickness / 2, x + width, y + height - thickness / 2)


def _strike(page: PageContent, strokes: list[Box]) -> None:
    """OCR does not say where each letter is, so a word that is struck in part is left for a person to read."""
    words = SpatialIndex(word for word in page.words if strokes and word.source == "ocr" and not word.angle)
    for stroke in strokes:
        for word in words.within(*stroke):
            covered = stroke.x_overlap(word.box)
            shortest = (2.2 if SQUARE_SCRIPTS.search(word.text) else 0.85) * word.size
            if abs(stroke.cy - word.box.cy) > 0.15 * word.size + stroke.height / 2 or stroke.width < shortest:
                continue
            at_an_end = (
                min(stroke.x0 - word.box.x0, word.box.x1 - stroke.x1) < 0.3 * word.size
            )  # unlike the bar of "ft"
            if word.box.width - covered < min(0.45 * word.size, 0.5 * word.box.width):
                word.struck, word.text = True, LINE_AS_DASH.sub(" ", word.text).strip() or word.text
                word.confidence = None  # It is not published, so its reading raises no doubt.
            elif covered > 0.9 * word.size and at_an_end and not word.struck:
                doubt = CriticalToken(kind="struck_text", text=word.text, bbox=page.locate(word.box), status="doubtful")
                page.trace.critical_tokens.append(doubt)
        page.rules = [rule for rule in page.rules if rule.share_in(stroke.padded(3)) < 0.8]


def _is_plain(word: Word) -> bool:
    """Whether OCR is sure of it, and none of its characters could be a symbol that was misread."""
    return (word.confidence or 0) >= CERTAIN and bool(PLAIN_WORD.fullmatch(word.text))


def _lies_in(box: Box, words: SpatialIndex[Word]) -> bool:
    return any(box.share_in(word.box) > 0.8 for word in words.within(*box))


def _lone_marks(ink: Mask, marks: Components, em: float) -> list[Box]:
    """The squarish marks with white on both sides."""
    widths, heights = marks.widths, marks.heights
    squarish = (heights > 0.3 * em) & (heights < 9 * em) & (widths > 0.6 * heights) & (widths < 2 * heights)
    before, after = (round(gap * em) for gap in CLEAR)
    # Most marks are letters, and meet their neighbour at half their height.
    left, top, right, bottom = marks.boxes[squarish].T[:, :, None]
    beside = np.hstack([left - np.arange(2, before + 1), right + np.arange(1, after)]).clip(0, ink.shape[1] - 1)
    apart = ink[(top + bottom) // 2, beside].sum(axis=1) < 0.1 * em
    apart &= ink[(top + 4 * bottom) // 5, beside].sum(axis=1) < 0.1 * em

    def stands_alone(box: Box) -> bool:
        sides = box._replace(x0=box.x0 - before, x1=box.x0 - 1), box._replace(x0=box.x1 + 1, x1=box.x1 + after)
        return box.height > 1.8 * em or all(np.count_nonzero(ink[window_of(side)]) < 0.1 * em for side in sides)

    likely = marks.boxes[squarish][apart | (heights[squarish] > 1.8 * em)].tolist()
    return list(filter(stands_alone, map(Box._make, likely)))


def _symbols(gray: Pixels, boxes: list[Box], em: float) -> Iterator[tuple[Box, str]]:
    named: list[Box] = []
    for box in sorted(boxes, key=lambda box: -box.area) if len(boxes) <= MOST else ():
        crop = gray[window_of(box.padded(3))]
        text = symbols.symbol_in(crop, max(symbols.INK, round(0.4 * (int(crop.max()) - int(crop.min())))))
        if text and box.height > SMALLEST.get(text, 0.6) * em and not any(box.share_in(each) > 0.9 for each in named):
            named.append(box)
            yield box, text


def _part_from_label(page: PageContent, box: Box) -> None:
    """OCR may have read the symbol as the first character of the word after it."""
    for word in page.words:
        starts_in = box.x0 - word.size / 2 < word.box.x0 < box.cx and box.y0 < word.box.cy < box.y1
        if word.source == "ocr" and starts_in and word.box.x1 > box.x1 + word.size and MISREAD_SYMBOL.match(word.text):
            word.text, word.box = word.text[1:], word.box._replace(x0=box.x1 + word.size / 4)


def _split_at(page: PageContent, bar: Box) -> None:
    """OCR reads past a bar, and may join what stands on both sides of it."""
    for index, word in enumerate(page.words):
        before, after = bar.x0 - word.box.x0, word.box.x1 - bar.x1
        if word.source == "ocr" and min(before, after) > 0 and len(word.text) > 1 and word.box.holds_centre(bar):
            cut = min(max(round(len(word.text) * before / (before + after)), 1), len(word.text) - 1)
            left = replace(word, text=word.text[:cut], box=word.box._replace(x1=bar.x0))
            page.words[index : index + 1] = left, replace(word, text=word.text[cut:], box=word.box._replace(x0=bar.x1))
            return
