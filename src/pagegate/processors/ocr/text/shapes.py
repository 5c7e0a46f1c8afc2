"""Corrects characters by measuring their ink, where engines often err. Lengths are in ems."""

import re
from statistics import median

import cv2
import numpy as np

from pagegate.processors.ocr.engine import Glyph
from pagegate.processors.ocr.image.lines import BULLET, Strip
from pagegate.processors.ocr.image.pixels import window_of
from pagegate.schemas.geometry import Box

ROUND = 1.2
"""A letter O is at least this much wider than the figures of its font, which a zero is not."""
_DEGREES = re.compile(r"(?:(?<=\d)|(?<=\d )|^ ?)(?:[°º˚“\"'*o] ?)?[CF℃](?![A-Za-z\d])")


def mark_of(strip: Strip, x0: int, x1: int) -> str | None:
    """A bullet or a dash. Engines drop these, or read a bullet as "1", "e" or ":"."""
    box, size = strip.extent(x0, x1), max(strip.em, strip.height)
    if not box.area:
        return None
    fill = float(np.mean(strip.image[int(box.y0) : int(box.y1), x0:x1] < 110))
    on_baseline = box.height < 0.7 * strip.height and box.y0 > 0.55 * strip.height
    if BULLET * size <= box.width < 0.7 * size and 0.75 < box.height / box.width < 1.34 and not on_baseline:
        middle = strip.image[
            round(box.cy - box.height / 4) : round(box.cy + box.height / 4),
            round(box.cx - box.width / 4) : round(box.cx + box.width / 4),
        ]
        return "•" if fill > 0.55 and middle.max(initial=0) < 90 else None
    if 0.25 * size < box.width < 1.2 * size and box.height < min(0.17 * size, 0.5 * box.width) and fill > 0.3:
        return "-" if box.width < 0.42 * size else "–"
    return None


def with_degrees(glyphs: list[Glyph], strip: Strip) -> list[Glyph]:
    """The glyphs with a degree sign for each raised ring before a lone C or F. Engines drop it, or read a quote."""
    text = "".join(glyph.text[0] for glyph in glyphs)
    for match in reversed(list(_DEGREES.finditer(text) if re.search(r"[CF℃](?![a-z])", text) else ())):
        unit = glyphs[match.end() - 1]
        at = min(range(len(strip.runs)), key=lambda index: abs(sum(strip.runs[index]) / 2 - unit.x - 0.1 * strip.unit))
        letter = strip.extent(*strip.runs[at])
        start = min(
            (x0 for x0, _ in strip.runs[max(0, at - 2) : at] if x0 > strip.runs[at - 1][1] - 0.55 * letter.height),
            default=letter.x0,
        )
        ring = strip.extent(int(start), int(letter.x0))
        raised = ring.y1 < letter.cy + 0.1 * letter.height and 0 < letter.x0 - ring.x1 < 0.6 * letter.height
        if raised and ring.area and 0.4 < ring.width / ring.height < 1.7:
            sure = max(unit.confidence, 0.95) if unit.text != "F" else unit.confidence  # the doubt was about the ring
            glyphs = [
                *glyphs[: match.start()],
                Glyph("°", ring.cx, 1.0),
                Glyph(unit.text.replace("℃", "C"), letter.cx, sure),
                *glyphs[match.end() :],
            ]
    return glyphs


def mended(text: str, strip: Strip, x0: int, x1: int) -> str:
    """The code or number with O or zero, and comma or point, decided by the shape of their ink.

    A round icon that was read as a circled figure has no text.
    """
    if text.isalpha():
        return text
    if len(text) == 1 and "①" <= text <= "⑨":
        return text if _rings_a_figure(strip, x0, x1) else ""
    if re.fullmatch(r"[\do.,:;()–-]*\do[\do.,:;()–-]*", text):  # an old-style zero
        return text.replace("o", "0")
    if not re.search(r"\d[.,]{0,2}\d", text):
        return text
    marks = [strip.extent(*run) for run in strip.runs if x0 <= run[0] < x1]
    text = _without_doubled_point(text, marks)
    if len(marks) == len(text):
        text = re.sub(
            r"(?<=\d)[.,](?=\d)", lambda match: _separator(match[0], *marks[match.start() - 1 : match.end() + 1]), text
        )
    if not (code := re.match(r"[A-Z01lcosuvwxz]{1,5}?(?=-\d\d)|[A-Z0cosuvwxz]{1,3}(?=\d{3})", text)):
        return text
    # Marks match characters from the left up to the first pair that touch, and no single figure is that wide.
    figures = [mark for mark in marks[code.end() :] if 0.4 * mark.height < mark.width < 0.85 * mark.height]
    if (
        not figures
        or len(marks) < len(text) - 2
        or any(mark.width > 1.15 * mark.height for mark in marks[: code.end()])
    ):
        return text
    width = max(median(mark.width for mark in figures), 0.6 * (height := median(mark.height for mark in figures)))
    letters = [_letter(character, mark, width, height) for character, mark in zip(code[0], marks, strict=False)]
    return "".join(letters) + text[len(letters) :]


def _rings_a_figure(strip: Strip, x0: int, x1: int) -> bool:
    """Whether the mark in a ring or on a disc is taller than it is wide, unlike an arrowhead or a cross."""
    ink = strip.ink[window_of(strip.extent(x0, x1))]
    y, x = np.ogrid[-1 : 1 : len(ink) * 1j, -1 : 1 : ink.shape[1] * 1j]
    middle = x**2 + y**2 < 0.72**2
    mark = middle & (ink != (2 * np.count_nonzero(ink & middle) > np.count_nonzero(middle)))
    _, _, width, height = cv2.boundingRect(mark.view(np.uint8)) if mark.size else (0, 0, 0, 0)
    return bool(width < 0.92 * height)


def _without_doubled_point(text: str, marks: list[Box]) -> str:
    """Removes a point that the engine read twice, because it straddled two frames."""
    once = re.sub(r"(?<=\d)([.,])[.,](?=\d)", r"\1", text)
    if once == text or not marks:
        return text
    tallest = max(mark.height for mark in marks)
    return once if sum(mark.height < tallest / 2 for mark in marks) <= len(re.findall("[.,]", once)) else text


def _separator(read: str, before: Box, mark: Box, after: Box) -> str:
    """A comma if the mark hangs below the figures, a point if it does not, or else what was read."""
    hang = (mark.y1 - (before.y1 + after.y1) / 2) / before.height
    clear = abs(before.y1 - after.y1) <= 1 and mark.height < 0.5 * before.height and before.height > 12
    return (
        read if not clear else "," if hang > 0.12 else "." if hang < 0.02 and mark.height < 1.3 * mark.width else read
    )


def _letter(character: str, mark: Box, figure_width: float, figure_height: float) -> str:
    tall = 0.9 < mark.height / figure_height < 1.2
    if tall and character == "0" and mark.width >= ROUND * figure_width:
        return "O"
    return "I" if character == "l" else character.upper() if tall else character


def letter_like(text: str, strip: Strip, x0: int, x1: int) -> dict[int, bool]:
    """For each 1 and 0 in a word, whether it lacks what sets it apart from I and O: a flag, or a dot or slash."""
    runs = [run for run in strip.runs if x0 <= run[0] < x1]
    found = {}
    for index, (character, run) in enumerate(zip(text, runs, strict=False)):
        box = strip.extent(*run)
        if box.width > box.height:  # two characters touch, so the rest are out of step
            break
        if character not in "01" or box.height < max(12, 0.6 * strip.unit):
            continue
        dark = 255.0 - strip.image[int(box.y0) : int(box.y1), max(0, run[0] - 1) : run[1] + 1]
        rows, columns = dark.shape
        if character == "0":
            found[index] = bool(dark[rows * 2 // 5 : rows * 3 // 5, columns // 2].max() < 70)
        elif box.width < 0.75 * box.height:
            parts = dark[: rows * 3 // 10], dark[rows // 2 : rows * 4 // 5]
            top, stem = (np.average(np.arange(columns), weights=part.sum(axis=0) + 1e-6) for part in parts)
            found[index] = bool(abs(stem - top) < 0.025 * rows)
    return found


def looks_printed(strip: Strip, x0: int, x1: int) -> bool:
    """Whether these columns have the texture of print in some script, and not that of a bar, a curve or a QR code."""
    box = strip.extent(x0, x1)
    if box.height < max(9, 0.4 * strip.em) or box.width < 0.6 * box.height:
        return False
    ink = np.pad(strip.ink[int(box.y0) : int(box.y1), int(box.x0) : int(box.x1)], 1)
    area, inked = int(ink.sum()), ink.any(axis=0)
    stems, bars = int((ink[:, 1:] > ink[:, :-1]).sum()), int((ink[1:] > ink[:-1]).sum())
    filled = area / (inked.sum() * box.height)
    stroke = area / (stems + bars) / box.height
    layers = bars / inked.sum()  # strokes that a column crosses
    marks = cv2.connectedComponents(ink.view(np.uint8))[0] - 1
    plausible = 0.17 < filled < 0.7 and 0.035 < stroke < 0.2 and 1.15 < layers < 3.6 and inked.mean() > 0.5
    return bool(plausible and 0.4 < stems / bars < 2.6 and marks < 5 * box.width / box.height + 1)
