"""From strips to lines of words: a quick reading of everything, and slower ones of what is in doubt."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import groupby, pairwise

from pagegate.processors.ocr.engine import Detector, Effort, Engine, Engines, Recognizer
from pagegate.processors.ocr.image.lines import Strip
from pagegate.processors.ocr.text.pieces import CERTAIN, OcrLine, Piece, read_stretches, read_strips
from pagegate.processors.ocr.text.spaces import SPACE
from pagegate.schemas.languages import LATIN_LANGUAGES
from pagegate.schemas.options import Reading

DETECTED = ("ko", "ru")
"""The languages that are tried when none is named."""
LOWEST_LINE = 0.3
"""In ems. A lower strip is a dash, a dot or a scratch."""


@dataclass
class Readers:
    """The engines for one page, as its reading asks for them."""

    engines: Engines
    asked: Reading
    latin: Recognizer
    used: list[Engine] = field(default_factory=list)

    @property
    def languages(self) -> list[str]:
        """Those to try besides Latin."""
        asked = self.asked.languages
        return [code for code in asked if code not in LATIN_LANGUAGES] if asked else list(DETECTED)

    def foreign(self, language: str) -> Recognizer | None:
        return self.engines.recognizer(language, self.asked.engine)

    def detector(self) -> Detector | None:
        if detector := self.engines.detector(self.asked.engine):
            self.used.append(detector)
        return detector


def read_quickly(strips: list[Strip], readers: Readers) -> list[OcrLine]:
    lines = read_strips(readers.latin, [strip for strip in strips if _may_be_text(strip)])
    upright = [line for line in lines if line.strip.angle and line.legibility < 0.8]
    for line, flipped in zip(
        upright, read_strips(readers.latin, [line.strip.flipped() for line in upright]), strict=True
    ):
        if flipped.legibility > line.legibility:
            line.strip, line.pieces = flipped.strip, flipped.pieces
    return lines


def _may_be_text(strip: Strip) -> bool:
    heap = strip.height > 3 * strip.em and not strip.detected and strip.ink.mean() < 0.08  # the strokes of a drawing
    return strip.height >= LOWEST_LINE * strip.em and not heap


def read_doubtful(lines: list[OcrLine], reader: Recognizer, effort: Effort, in_doubt: Callable[[Piece], bool]) -> None:
    """Reads each run of doubtful words again, and keeps the surer reading. Other figures are kept as alternatives."""
    doubts: list[tuple[OcrLine, list[Piece]]] = [
        (line, list(run))
        for line in lines
        for doubtful, run in groupby(line.pieces, lambda piece: piece.reader is reader and in_doubt(piece))
        if doubtful
    ]
    stretches = [_with_context(line, run) for line, run in doubts]
    for (line, run), reading in zip(doubts, read_stretches(reader, stretches, effort), strict=True):
        new = [piece for piece in reading if run[0].x0 <= (piece.x0 + piece.x1) / 2 <= run[-1].x1]
        if not new or max(abs(new[0].x0 - run[0].x0), abs(new[-1].x1 - run[-1].x1)) > 0.3 * line.strip.unit:
            continue
        spaces = [
            (a.x1 + b.x0) / 2 for a, b in pairwise(run) if a.text and b.text and b.x0 - a.x1 >= SPACE * line.strip.unit
        ]
        if any(piece.x0 < space < piece.x1 for piece in new for space in spaces):  # it runs words together
            continue
        old_text, new_text = (" ".join(piece.text for piece in pieces) for pieces in (run, new))
        better = OcrLine(line.strip, new).legibility > OcrLine(line.strip, run).legibility
        kept, dropped = (new, old_text) if better else (run, new_text)
        kept[0].joined = run[0].joined
        if re.findall(r"\d", old_text) != re.findall(r"\d", new_text):
            next((piece for piece in kept if re.search(r"\d", piece.text)), kept[0]).alternatives.append(dropped)
        at = line.pieces.index(run[0])
        line.pieces[at : at + len(run)] = kept


def poor_number(piece: Piece) -> bool:
    return piece.score < 0.7 and bool(re.search(r"\d", piece.text))


def unread(piece: Piece) -> bool:
    return piece.score < 0.7


def unsure(piece: Piece) -> bool:
    return not piece.sure or piece.short or (piece.confidence < CERTAIN and any(map(str.isdigit, piece.text)))


def _with_context(line: OcrLine, run: list[Piece]) -> tuple[Strip, int, int]:
    """A short word takes its neighbours along: alone, "a" and "l" could be almost anything."""
    x0, x1 = run[0].x0, run[-1].x1
    if x1 - x0 < 2 * line.strip.unit:
        near = [
            p
            for p in line.pieces
            if p.reader is run[0].reader and p.x1 > x0 - line.strip.unit and p.x0 < x1 + line.strip.unit
        ]
        x0, x1 = near[0].x0, near[-1].x1
    return line.strip, x0, x1
