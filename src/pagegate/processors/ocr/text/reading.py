"""From strips to lines of words: the built-in model reads everything, and a larger one reads what is in doubt."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby, pairwise

import numpy as np

from pagegate.processors.ocr.engine import (
    BUILTIN_LANGUAGES,
    LATIN,
    UNKNOWN,
    Detector,
    Effort,
    Engine,
    Engines,
    FirstRecognizer,
    Recognizer,
)
from pagegate.processors.ocr.image.lines import Strip
from pagegate.processors.ocr.text.pieces import (
    CERTAIN,
    IDEOGRAPH,
    NUMERAL,
    SURE,
    OcrLine,
    Piece,
    read_stretches,
    read_strips,
)
from pagegate.processors.ocr.text.spaces import SPACE
from pagegate.schemas.languages import LATIN_LANGUAGES
from pagegate.schemas.options import Reading

CREDIBLE = 0.8
"""A word read with this confidence needs no second reading, unless it is a number. As a second reading, it counts."""
GARBLED = 0.55
"""A reading with less confidence explains nothing."""
SCRAP = 0.3
"""A line that was read worse than this is not worth a second reading of its words."""
FEW_WORDS = 3
"""A script with no more sure words than this on a page may not be there at all."""
LONG_WORD, LONG_LABEL = 16, 8
"""With more letters, in prose and in artwork, a word that is not English may be two."""
LOWEST_LINE = 0.3
"""In ems. A lower strip is a dash, a dot or a scratch."""
FIGURE_HEIGHT = 0.85
"""In ems, with room to spare, so that such a line is given no headroom."""
_NUMBER = re.compile(r"\W?\d[\d.,]*%?")
_HANGUL = re.compile("[가-힣]")
_ACCENTED = re.compile("[À-ÖØ-öø-ț]")
_LATIN_LOOK = re.compile(r"[\W\dАВЕЗКМНОРСТХабвезорсхуитп]+")


@dataclass
class Readers:
    """The engines for one page, as its reading asks for them."""

    engines: Engines
    asked: Reading
    used: list[Engine] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.first = self.engines.builtin
        self.larger = self.engines.recognizer(LATIN, self.asked.engine) or self.first
        """The second reader for Latin letters."""
        self.engine_named = self.larger is not self.first and self.engines.is_named(self.asked.engine)

    @cached_property
    def _named_languages(self) -> dict[str, Recognizer | None]:
        """Those that the built-in model does not read, each with its engine."""
        others = (code for code in self.asked.languages or () if code not in {*LATIN_LANGUAGES, *BUILTIN_LANGUAGES})
        return {code: self.engines.recognizer(code, self.asked.engine) for code in others}

    @property
    def for_languages(self) -> list[Recognizer]:
        return [reader for reader in self._named_languages.values() if reader]

    @property
    def missing(self) -> list[str]:
        """The named languages that no engine at hand reads."""
        return [code for code, reader in self._named_languages.items() if not reader]

    def second(self, piece: Piece, *, quick: bool = False) -> Recognizer:
        """An engine that errs in other ways than the one that read this word, or else that one again.

        With `quick` it is never Tesseract, which takes long to start.
        """
        if piece.reader is not self.first:
            return self.first if piece.is_latin else piece.reader
        korean = _HANGUL.search(piece.text)
        other = self.larger if piece.is_latin else self.engines.recognizer("ko" if korean else "ru", self.asked.engine)
        # Tesseract lacks many syllables, and its English has few accents.
        if not other or (other.name == "tesseract" and (quick or korean or _ACCENTED.search(piece.text))):
            return self.first
        self.used.append(other)
        return other

    def detector(self) -> Detector | None:
        if detector := self.engines.detector(self.asked.engine):
            self.used.append(detector)
        return detector


def read_quickly(strips: list[Strip], reader: Recognizer) -> list[OcrLine]:
    """The first reading. A line that reads poorly may have been cut out wrongly, and is tried in other ways."""
    lines = read_strips(reader, [strip for strip in strips if _may_be_text(strip)])
    doubtful = [line for line in lines if line.legibility < CERTAIN or not line.text.isascii()]
    poor = [line for line in doubtful if line.legibility < CREDIBLE]

    def tried(change: Callable[[Strip], Strip | None], among: list[OcrLine]) -> Iterator[tuple[OcrLine, OcrLine]]:
        changed = {line: strip for line in among if (strip := change(line.strip))}
        return zip(changed, read_strips(reader, list(changed.values())), strict=True)

    for line, flipped in tried(lambda strip: strip.flipped() if strip.angle else None, poor):
        if flipped.legibility > line.legibility:
            line.strip, line.pieces = flipped.strip, flipped.pieces
    for line, trimmed in tried(_trimmed, poor):
        if trimmed.legibility > max(line.legibility + 0.1, GARBLED):
            line.pieces = trimmed.pieces
    for line, number in tried(_as_small_figures, doubtful):
        if _NUMBER.fullmatch(number.text) and number.legibility > min(line.legibility, CREDIBLE):
            line.pieces = number.pieces
    return lines


def _trimmed(strip: Strip) -> Strip | None:
    """A long line without the rows beyond its letters' tails, where marks of the next line may have strayed."""
    density = strip.ink.sum(axis=1)
    body = np.flatnonzero(density >= 0.4 * density.max())
    tail = round(0.6 * (body[-1] + 1 - body[0]))
    top, bottom = max(0, body[0] - tail), min(strip.height, body[-1] + 1 + tail)
    loose = bottom - top < 0.85 * strip.height and strip.width > 6 * strip.height
    return replace(strip, image=strip.image[top:bottom]) if loose else None


def _as_small_figures(strip: Strip) -> Strip | None:
    """Beside larger print, a small "300" is as low as small letters are, and reads as "зоо"."""
    low = strip.height < 0.7 * strip.em and strip.width < 10 * strip.height
    return replace(strip, em=strip.height / FIGURE_HEIGHT) if low else None


def _may_be_text(strip: Strip) -> bool:
    heap = strip.height > 3 * strip.em and not strip.detected and strip.ink.mean() < 0.08  # the strokes of a drawing
    return strip.height >= LOWEST_LINE * strip.em and not heap


def read_again(lines: list[OcrLine], readers: Readers) -> None:
    """Reads each run of doubtful words again, and keeps the surer reading."""
    foreign = [piece for line in lines for piece in line.pieces if not piece.is_latin]
    scripts = Counter(bool(_HANGUL.search(piece.text)) for piece in foreign if len(piece.text) > 1 and piece.sure)
    rare = {piece for piece in foreign if scripts[bool(_HANGUL.search(piece.text))] <= FEW_WORDS}
    work: dict[tuple[Recognizer, Effort], list[tuple[OcrLine, list[Piece], bool]]] = {}
    for line in lines:
        strays = set(_stray_words(line, rare))
        ways = {piece: _second_way(piece, line, piece in strays, readers) for piece in line.pieces}
        for way, pieces in groupby(line.pieces, ways.get):
            if way:
                work.setdefault(way, []).append((line, run := list(pieces), not strays.isdisjoint(run)))
    for (reader, effort), doubts in work.items():
        readings = read_stretches(reader, [_with_context(line, run) for line, run, _ in doubts], effort)
        for (line, run, stray), reading in zip(doubts, readings, strict=True):
            new = [piece for piece in reading if run[0].x0 <= (piece.x0 + piece.x1) / 2 <= run[-1].x1]
            if _covers(new, run, line):
                _keep_surer(line, run, new, stray, readers.first)


def _stray_words(line: OcrLine, rare: set[Piece]) -> list[Piece]:
    """Words in a script that is rare on the page or in the line, which may be Latin ones, as "Ното" is "Homo"."""
    foreign = [piece for piece in line.pieces if not piece.is_latin and not IDEOGRAPH.search(piece.text)]
    few = foreign if 4 * len(foreign) <= len(line.pieces) else rare.intersection(foreign)
    return [piece for piece in few if not piece.sure or len(piece.text) == 1 or _LATIN_LOOK.fullmatch(piece.text)]


def _second_way(piece: Piece, line: OcrLine, stray: bool, readers: Readers) -> tuple[Recognizer, Effort] | None:
    """The engine and effort for a second reading of the word, if it needs one."""
    needed = CERTAIN if NUMERAL.search(piece.text) else CREDIBLE
    misparted = _is_run_on(piece, line, readers.first) or (line.in_artwork and _may_be_misparted(line, readers.first))
    if piece.score >= needed and not stray and not misparted:
        return None
    if line.legibility < SCRAP and (line.in_artwork or len(line.pieces) > 2) and not _is_label(line):
        return None
    if line.in_artwork and _is_scrap(line):
        return None
    larger = readers.larger if readers.larger.locates_glyphs else readers.first
    if stray:
        return larger, "wide"
    # Korean prose has Chinese characters in it, which the built-in model lacks.
    hanja = UNKNOWN in piece.text or (len(piece.text) <= 2 and not piece.is_latin)
    if hanja and not line.in_artwork and _HANGUL.search(line.text):
        return larger, "any_script"
    return readers.second(piece, quick=True), "wide"


def _is_scrap(line: OcrLine) -> bool:
    """Whether it is likelier a bullet, a swatch or part of a QR code than a short label."""
    lettered = any(map(str.isalpha, line.text)) and line.legibility > 0.7
    return len(line.text) <= 2 and not lettered and not any(each.isdigit() or each == UNKNOWN for each in line.text)


def _may_be_misparted(line: OcrLine, first: FirstRecognizer) -> bool:
    """Whether even the spaces of a label are in doubt, so that it must be read again whole."""
    return line.legibility < SURE or any(_is_run_on(piece, line, first) for piece in line.pieces)


def _is_run_on(piece: Piece, line: OcrLine, first: FirstRecognizer) -> bool:
    """Whether a word in Latin letters may be several that are set tight."""
    long = len(piece.text) > (LONG_LABEL if line.in_artwork else LONG_WORD)
    return long and piece.text.isalpha() and piece.is_latin and not first.is_english(piece.text)


def _is_label(line: OcrLine) -> bool:
    """Whether most of its characters were read, though some word was not."""
    known = sum(character.isalnum() for character in line.text)
    return known > 2 and known > 0.7 * len(line.text)


def _with_context(line: OcrLine, run: list[Piece]) -> tuple[Strip, int, int]:
    """The columns to read again. A short word takes its neighbours along, since a lone "a" or "l" is ambiguous."""
    x0, x1, unit = run[0].x0, run[-1].x1, line.strip.unit
    if x1 - x0 < 2 * unit and not _HANGUL.search(run[0].text):
        near = [p for p in line.pieces if p.is_latin == run[0].is_latin and p.x1 > x0 - unit and p.x0 < x1 + unit]
        x0, x1 = near[0].x0, max(x1, near[-1].x1)
    return line.strip, x0, x1


def _covers(new: list[Piece], run: list[Piece], line: OcrLine) -> bool:
    """Whether a second reading is of the same ink as the first, and runs none of its words together."""
    unit = line.strip.unit
    if not new or max(abs(new[0].x0 - run[0].x0), abs(new[-1].x1 - run[-1].x1)) > 0.3 * unit:
        return False
    spaces = [(a.x1 + b.x0) / 2 for a, b in pairwise(run) if a.text and b.text and b.x0 - a.x1 >= SPACE * unit]
    return not any(piece.x0 < space < piece.x1 for piece in new for space in spaces)


def _is_surer(new: OcrLine, old: OcrLine, stray: bool, first: FirstRecognizer) -> bool:
    if new.pieces[0].reader is old.pieces[0].reader:
        return new.legibility > old.legibility
    was_latin, is_latin = (all(piece.is_latin for piece in each.pieces) for each in (old, new))
    if IDEOGRAPH.search(new.text) or (is_latin and not was_latin):  # an engine may skip a script in silence
        whole = new.legibility >= CREDIBLE and len(new.text) >= len(old.text)
        whole = whole or (old.legibility < SCRAP < GARBLED < new.legibility)
        return whole and (stray or bool(IDEOGRAPH.search(new.text)))
    was_odd, is_odd = (sum(not first.is_english(piece.text) for piece in each.pieces) for each in (old, new))
    comparable = was_latin and (len(old.pieces) == len(new.pieces) or not was_odd or not is_odd)
    if comparable and was_odd != is_odd and min(old.legibility, new.legibility) > SCRAP:
        return is_odd < was_odd
    return new.legibility > min(old.legibility, CREDIBLE)


def _keep_surer(line: OcrLine, run: list[Piece], new: list[Piece], stray: bool, first: FirstRecognizer) -> None:
    """Where the two readings have different figures, the loser is kept as an alternative."""
    old_text, new_text = (" ".join(piece.text for piece in pieces) for pieces in (run, new))
    better = _is_surer(OcrLine(line.strip, new), OcrLine(line.strip, run), stray, first)
    kept, dropped = (new, old_text) if better else (run, new_text)
    if dropped == kept[0].text and not run[0].sure and re.match(r"0-?[1-9]\d\d", dropped):
        kept[0].look_alike = f"O{dropped[1:]}"  # both engines may take a code's O for a zero
    elif re.match(r"[IO](?:-\d\d|\d{4})", dropped) and re.match("[10]", kept[0].text):
        kept[0].look_alike = dropped[0] + kept[0].text[1:]
    kept[0].joined = run[0].joined
    if re.findall(r"\d", old_text) != re.findall(r"\d", new_text):
        next((piece for piece in kept if re.search(r"\d", piece.text)), kept[0]).alternatives.append(dropped)
    at = line.pieces.index(run[0])
    line.pieces[at : at + len(run)] = kept
