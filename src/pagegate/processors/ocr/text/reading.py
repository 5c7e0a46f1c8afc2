"""From strips to lines of words: a quick reading of everything, and slower ones of what is in doubt."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby, pairwise

from pagegate.processors.ocr.engine import LATIN, UNKNOWN, Detector, Effort, Engine, Engines, Recognizer
from pagegate.processors.ocr.image.lines import Strip
from pagegate.processors.ocr.text.pieces import CERTAIN, OcrLine, Piece, read_stretches, read_strips
from pagegate.processors.ocr.text.spaces import SPACE
from pagegate.schemas.languages import LATIN_LANGUAGES
from pagegate.schemas.options import Reading

DETECTED = ("ko", "ru")
"""The languages that are tried when none is named."""
SECOND_READER_WINS = 0.8
"""With this confidence, a second engine's reading replaces the first."""
GARBLED = 0.55
"""A reading with less confidence explains nothing."""
SURE_FOREIGN = 0.8
"""A Korean or Russian word with less confidence is read again."""
_HANGUL, _HANJA = re.compile("[가-힣]"), re.compile("[\u4e00-\u9fff]")
_ITALIC_TWIN = re.compile(r"\W*[АВЕКМНОРСТХаеорсхуитп]{4,}\W*")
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

    @cached_property
    def builtin(self) -> Recognizer | None:
        return self.engines.builtin(LATIN, self.asked.engine)

    @property
    def quick(self) -> Recognizer:
        """The engine for a trial reading: Tesseract takes long to start."""
        return self.latin if self.latin.locates_glyphs else self.builtin or self.latin

    @cached_property
    def foreign(self) -> list[Recognizer]:
        """The engines that first read `languages`. One may read several."""
        return list(dict.fromkeys(filter(None, map(self._first, self.languages))))

    @property
    def missing(self) -> list[str]:
        """The languages that no engine at hand reads."""
        return [code for code in self.languages if not self._first(code)]

    def second(self, piece: Piece) -> Recognizer:
        """An engine that errs in other ways than the one that read this word, or else that one again."""
        if piece.is_latin:
            other = self.latin if piece.reader is not self.latin else self.builtin
        elif piece.reader is self.engines.builtin("ru", self.asked.engine):
            korean = _HANGUL.search(piece.text)
            other = self.engines.recognizer("ko" if korean else "ru", self.asked.engine)
            other = None if korean and other and other.name == "tesseract" else other  # it lacks many syllables
        else:
            other = None
        self.used.append(other or piece.reader)
        return other or piece.reader

    def _first(self, language: str) -> Recognizer | None:
        return self.engines.builtin(language, self.asked.engine) or self.engines.recognizer(language, self.asked.engine)

    def detector(self) -> Detector | None:
        if detector := self.engines.detector(self.asked.engine):
            self.used.append(detector)
        return detector


def read_quickly(strips: list[Strip], reader: Recognizer) -> list[OcrLine]:
    """The first reading. A line that runs up or down the page is tried both ways."""
    lines = read_strips(reader, [strip for strip in strips if _may_be_text(strip)])
    upright = [line for line in lines if line.strip.angle and line.legibility < 0.8]
    for line, flipped in zip(upright, read_strips(reader, [line.strip.flipped() for line in upright]), strict=True):
        if flipped.legibility > line.legibility:
            line.strip, line.pieces = flipped.strip, flipped.pieces
    return lines


def read_again(lines: list[OcrLine], readers: Readers) -> None:
    """Second readings of what is in doubt. Latin words go to the Latin engine, whichever engine read them first."""
    latin = readers.latin
    garbled = [line for line in lines if line.legibility < GARBLED and any(p.reader is not latin for p in line.pieces)]
    read_thoroughly(garbled, latin)
    running = [line for line in lines if len(line.pieces) > 2 or not line.strip.pictured]  # not a chart's ticks
    read_doubtful(running, latin, "wide", {piece for line in running for piece in _stray_letters(line)}.__contains__)
    korean = [line for line in running if latin.locates_glyphs and _HANGUL.search(line.text)]
    read_doubtful(korean, latin, "thorough", _may_be_hanja)
    foreign = {
        p: readers.second(p) for line in running for p in line.pieces if not p.is_latin and p.score < SURE_FOREIGN
    }
    for reader in dict.fromkeys(foreign.values()):
        read_doubtful(running, reader, "wide", {piece for piece in foreign if foreign[piece] is reader}.__contains__)
    legible = [line for line in lines if line.legibility > 0.3 or any(p.reader is not latin for p in line.pieces)]
    read_doubtful(legible, latin, "wide", lambda piece: piece.is_latin and _unsure(piece, latin))
    running = [line for line in running if line.legibility > 0.3]
    read_doubtful(running, latin, "thorough", lambda piece: piece.is_latin and _poor_number(piece))


def _may_be_hanja(piece: Piece) -> bool:
    """Korean prose has Chinese characters in it, which only PP-OCR's thorough reading knows."""
    return UNKNOWN in piece.text or (len(piece.text) <= 2 and not piece.is_latin and not piece.sure)


def _stray_letters(line: OcrLine) -> list[Piece]:
    """The few foreign words in a Latin line that may be worn or italic Latin ones, as "Ното" is "Homo"."""
    foreign = [piece for piece in line.pieces if not piece.is_latin]
    few = 4 * len(foreign) <= len(line.pieces)
    return [piece for piece in foreign if few and (not piece.sure or _ITALIC_TWIN.fullmatch(piece.text))]


def read_thoroughly(lines: list[OcrLine], reader: Recognizer) -> None:
    """Reads poor lines again, whole. Only this reading knows Chinese and Japanese."""
    poor = [line for line in lines if line.legibility < 0.8 or any(piece.unread > 1 for piece in line.pieces)]
    for line, reading in zip(poor, read_strips(reader, [line.strip for line in poor], "thorough"), strict=True):
        if reading.legibility > line.legibility + 0.2 * (not all(piece.reader is reader for piece in line.pieces)):
            line.pieces = reading.pieces


def _may_be_text(strip: Strip) -> bool:
    heap = strip.height > 3 * strip.em and not strip.detected and strip.ink.mean() < 0.08  # the strokes of a drawing
    return strip.height >= LOWEST_LINE * strip.em and not heap


def read_doubtful(lines: list[OcrLine], reader: Recognizer, effort: Effort, in_doubt: Callable[[Piece], bool]) -> None:
    """Reads each run of doubtful words again, and keeps the surer reading. Other figures are kept as alternatives."""
    doubts: list[tuple[OcrLine, list[Piece]]] = [
        (line, list(run)) for line in lines for doubtful, run in groupby(line.pieces, in_doubt) if doubtful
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
        better = OcrLine(line.strip, new).legibility > min(OcrLine(line.strip, run).legibility, _bar(run, reader))
        if not run[0].is_latin and all(piece.is_latin for piece in new):  # an engine may skip a script in silence
            whole = all(piece.sure for piece in new) and len(new_text) >= len(old_text)
            better = whole and set(run) <= set(_stray_letters(line))
        if _HANGUL.search(old_text) and _HANJA.search(new_text):
            better = all(piece.sure for piece in new) and len(new_text) >= len(old_text)
        kept, dropped = (new, old_text) if better else (run, new_text)
        kept[0].joined = run[0].joined
        if re.findall(r"\d", old_text) != re.findall(r"\d", new_text):
            next((piece for piece in kept if re.search(r"\d", piece.text)), kept[0]).alternatives.append(dropped)
        at = line.pieces.index(run[0])
        line.pieces[at : at + len(run)] = kept


def _bar(run: list[Piece], reader: Recognizer) -> float:
    """The confidence with which a second reading wins outright. That of another engine needs less."""
    return 1.0 if all(piece.reader is reader for piece in run) else SECOND_READER_WINS


def _poor_number(piece: Piece) -> bool:
    """Whether it is a badly read number, or holds a character that only the thorough reading may know."""
    return piece.score < 0.7 and bool(re.search(rf"[\d{UNKNOWN}]", piece.text))


def _unsure(piece: Piece, larger: Recognizer) -> bool:
    """A number must be certain, and so must a word of the small model where the larger one is quick."""
    strict = any(map(str.isdigit, piece.text)) or (piece.reader is not larger and larger.locates_glyphs)
    return not piece.sure or piece.short or (strict and piece.confidence < CERTAIN)


def _with_context(line: OcrLine, run: list[Piece]) -> tuple[Strip, int, int]:
    """The columns to read again. A short word takes its neighbours along, since a lone "a" or "l" is ambiguous."""
    x0, x1 = run[0].x0, run[-1].x1
    if x1 - x0 < 2 * line.strip.unit and not _HANGUL.search(run[0].text):
        near = [
            p
            for p in line.pieces
            if p.is_latin == run[0].is_latin and p.x1 > x0 - line.strip.unit and p.x0 < x1 + line.strip.unit
        ]
        x0, x1 = near[0].x0, near[-1].x1
    return line.strip, x0, x1
