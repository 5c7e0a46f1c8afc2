"""Verifies critical tokens (codes, quantities and states) by a vote of several readings."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from pagegate.processors.ocr.engine import UNKNOWN, Effort, Recognizer
from pagegate.processors.ocr.scripts.homoglyphs import AS_LATIN
from pagegate.processors.ocr.text.pieces import CERTAIN, SURE, OcrLine, Piece, read_stretches
from pagegate.processors.ocr.text.reading import CREDIBLE, GARBLED
from pagegate.processors.ocr.text.shapes import letter_like
from pagegate.schemas.tokens import LATIN_UNITS

Status = Literal["confirmed", "doubtful", "clash"]
Votes = list[tuple[str, float]]
"""Readings of one piece, each with its confidence."""

DISTINCT_SHARE = 0.4
"""If this share of a page's zeros have a dot, or of its ones a flag, one without is suspect."""

DESCENDER = 0.18
"""Of a digit's height."""

_IN_NUMBER = re.compile(r"(?<=\d)[OoIl|]+(?=\d)|(?<=\d)[Oo]+\b|(?<=[A-Z]-)[OIl](?=\d\d)|\b[Il](?=\d\d?\b)")
_AS_DIGITS = str.maketrans("OoIl|", "00111")
_SAME = str.maketrans("μ–−‐", "µ---")
_SHAPES = AS_LATIN | str.maketrans("Ук", "Yk")
"""Out of its line, a word shows its shapes and not its script."""
_SPLIT_PER_CENT = re.compile("[9°%]?%6?|96")
"""The rings of a wide per cent sign, which the built-in model may read as characters of their own."""
_TWO_POINTS = re.compile(r"\W?\d{1,3}\.\d{3}\.\d{2}")
"""As "9.699.60", an amount whose comma has lost its tail."""
_FORMULA = re.compile(r"(?<![^\W\d_]{3})[(\[][^\W\d_]{1,2}[,(]\w|[α-ω][(:]")
"""As "F(x,p)". Unlike an unsure word, an unsure formula is seldom right: it has lost an index, or a letter's case."""
_PLAIN_NUMBER = re.compile(r"\d*00|1[5-9]\d\d")
"""A round number or a year, which is no code however much its first figure looks like a letter."""
_UNIT_IN_ANY_CASE = re.compile(LATIN_UNITS, re.IGNORECASE)
_EDGE_MARKS = ".,:;()[]«»\"'“”‘’/"


@dataclass
class Token:
    kind: str
    text: str
    line: OcrLine
    pieces: list[Piece]
    status: Status
    candidates: list[str]


def check_tokens(
    lines: list[OcrLine], patterns: Mapping[str, str], second: Callable[[Piece], Recognizer]
) -> list[Token]:
    """The critical tokens in these lines. A piece takes the reading that most votes are for.

    `second` gives the engine that checks a piece. Where it does not agree beyond doubt, both engines vote again.
    """
    compiled = {kind: re.compile(pattern) for kind, pattern in patterns.items()}
    _suggest_letters(lines)
    checked = {piece: line for line in lines for piece in _token_pieces(line, compiled)}
    votes: dict[Piece, Votes] = {piece: [(piece.text, piece.score)] for piece in checked}
    _vote(checked, {piece: second(piece) for piece in checked}, "wide", votes)
    open_pieces = [piece for piece in checked if not _settled(votes[piece], second(piece))]
    _vote(checked, {piece: piece.reader for piece in open_pieces}, "thorough", votes)
    _vote(checked, {p: second(p) for p in open_pieces if second(p) is not p.reader}, "thorough", votes)
    for line in dict.fromkeys(checked.values()):
        for number, unit in pairwise(line.pieces):
            if unit in votes and unit.reader.name == "tesseract" and _may_be_unit(number, unit):
                votes[unit] = _fitting_the_ink(votes[unit], line, number, unit)
    statuses = {piece: _elect(piece, _pooled(votes[piece], piece, line, compiled)) for piece, line in checked.items()}
    tokens = [token for line in dict.fromkeys(checked.values()) for token in _tokens(line, compiled, statuses)]
    known = {piece for token in tokens for piece in token.pieces}
    return tokens + [token for line in lines for token in _garbled(line) if not known.issuperset(token.pieces)]


def _garbled(line: OcrLine) -> Iterator[Token]:
    """A number that makes no sense, a word with an unknown character, or a formula that was read unsurely."""
    for number, unit in pairwise(line.pieces) if line.is_foreign else ():
        if (
            number.text[-1:].isdigit() and _bare(unit.text) == "C"
        ):  # the ring of "°C" is the first thing that noise takes
            text = f"{number.text} C"
            yield Token("quantity", text, line, [number, unit], "doubtful", [text, f"{number.text} °C"])
    for piece in line.pieces:
        if _TWO_POINTS.fullmatch(piece.text):
            yield Token("number", piece.text, line, [piece], "doubtful", [piece.text, piece.text.replace(".", ",", 1)])
        elif (UNKNOWN in piece.text and re.search(r"\w", piece.text)) or (
            not piece.sure and _FORMULA.search(piece.text)
        ):
            yield Token("word", piece.text, line, [piece], "doubtful", [piece.text])


def _suggest_letters(lines: list[OcrLine]) -> None:
    """Notes each code that starts with a figure shaped like a letter, unless the font's figures all are."""
    shaped = {
        piece: letter_like(piece.text, line.strip, piece.x0, piece.x1)
        for line in lines
        for piece in line.pieces
        if "0" in piece.text or "1" in piece.text
    }
    for figure, letter in ("1I", "0O"):
        plain = [
            alike for piece, found in shaped.items() for index, alike in found.items() if piece.text[index] == figure
        ]
        for piece, found in shaped.items() if plain.count(False) >= max(2, DISTINCT_SHARE * len(plain)) else ():
            code = re.match(rf"([A-Z0]{{0,4}}?){figure}(?=[A-Z]*-?\d\d)", piece.text)
            if code and found.get(code.end() - 1) and not _PLAIN_NUMBER.fullmatch(_bare(piece.text)):
                piece.look_alike = f"{code[1]}{letter}{piece.text[code.end() :]}"


def _matches(texts: list[str], patterns: Mapping[str, re.Pattern[str]]) -> Iterator[tuple[str, str, range]]:
    """The kind and text of each match in a line, and the pieces that it touches."""
    text = " ".join(texts)
    for kind, pattern in patterns.items():
        for match in pattern.finditer(text):
            if found := match[0].strip():
                start = match.start() + match[0].index(found)
                yield kind, found, range(text.count(" ", 0, start), text.count(" ", 0, start + len(found)) + 1)


def _repaired(piece: Piece) -> str:
    """The word with its look-alike letters and figures exchanged, since a misread token may match no pattern."""
    text = piece.look_alike or piece.text
    if not re.search(r"\d\d|\d[Oo]|[Il]\d", text) or _PLAIN_NUMBER.fullmatch(_bare(piece.text)):
        return text
    text = text.translate(AS_LATIN).translate(_SAME)
    text = re.sub(r"^([A-Z]{0,2})l(?=[A-Z]{0,2}\d{3})", r"\1I", text)
    if not piece.sure:
        text = re.sub(r"^[\[\]|](?=\d{3})(?!.*\])", "I", text)
    if (prefix := re.match(r"[A-Z0]{1,5}(?=-\d\d)|[A-Z]0(?=\d{4})|0[A-Z]{1,2}(?=\d{3})", text)) and prefix[0].strip(
        "0"
    ):
        text = prefix[0].replace("0", "O") + text[prefix.end() :]
    elif piece.confidence < CERTAIN:
        text = re.sub(r"^0(?=-?\d{3,5}\W?$)", "O", text)
    return _IN_NUMBER.sub(lambda match: match[0].translate(_AS_DIGITS), text)


def _variants(line: OcrLine) -> Iterator[list[str]]:
    """The line's words as read, with look-alikes repaired, and with their alternative readings."""
    texts = [piece.text for piece in line.pieces]
    yield texts
    if (repaired := [_repaired(piece) for piece in line.pieces]) != texts:
        yield repaired
    if any(piece.alternatives for piece in line.pieces):
        yield [(piece.alternatives or [piece.text])[-1].replace(" ", "") for piece in line.pieces]


def _token_pieces(line: OcrLine, patterns: Mapping[str, re.Pattern[str]]) -> list[Piece]:
    """The pieces that are part of a token in any variant of the line."""
    indexes = {index for texts in _variants(line) for _, _, touched in _matches(texts, patterns) for index in touched}
    indexes |= {index for index, pair in enumerate(pairwise(line.pieces), 1) if _may_be_unit(*pair)}
    return [line.pieces[index] for index in sorted(indexes)]


def _may_be_unit(before: Piece, piece: Piece) -> bool:
    """Whether a word after a number may be a misread unit: "kw" for "kW", or Tesseract's "rom" for "rpm"."""
    if not before.text[-1:].isdigit() or not re.fullmatch("[A-Za-z]{2,5}", word := _bare(piece.text)):
        return False
    return bool(_UNIT_IN_ANY_CASE.fullmatch(word)) or (piece.reader.name == "tesseract" and piece.confidence < CERTAIN)


def _fitting_the_ink(votes: Votes, line: OcrLine, number: Piece, unit: Piece) -> Votes:
    """Keeps the votes for a unit that agree with the ink on whether a letter has a descender."""
    digits, letters = (line.strip.extent(piece.x0, piece.x1) for piece in (number, unit))
    hangs = letters.y1 - digits.y1 > DESCENDER * digits.height
    fitting = [vote for vote in votes if bool(re.search("[gjpqy]", vote[0])) == hangs]
    plain = number.text.isdigit() and all(text.isalpha() for text, _ in votes)  # a comma or a bracket hangs too
    return 2 * fitting if plain and 0 < len(fitting) < len(votes) else votes


def _vote(
    checked: dict[Piece, OcrLine], readers: dict[Piece, Recognizer], effort: Effort, votes: dict[Piece, Votes]
) -> None:
    """Adds a reading of each piece in `readers`, by the engine given there."""
    for reader in dict.fromkeys(readers.values()):
        own = [piece for piece in readers if readers[piece] is reader]
        readings = read_stretches(reader, [(checked[piece].strip, piece.x0, piece.x1) for piece in own], effort)
        for piece, reading in zip(own, readings, strict=True):
            text = "".join(part.text for part in reading)
            if piece.text.endswith("%") and piece.confidence >= CERTAIN and reader is not piece.reader:
                stem = piece.text[:-1]
                text = piece.text if text.startswith(stem) and _SPLIT_PER_CENT.fullmatch(text[len(stem) :]) else text
            if not piece.is_latin and text.isascii() and re.findall(r"\d", text) == re.findall(r"\d", piece.text):
                continue  # out of its line, the word was taken for Latin, which says nothing of its letters
            same = _bare(text).translate(_SHAPES) == _bare(piece.text).translate(_SHAPES)
            votes[piece].append((piece.text if same else text, min((part.score for part in reading), default=0.0)))


def _pooled(votes: Votes, piece: Piece, line: OcrLine, patterns: Mapping[str, re.Pattern[str]]) -> Votes:
    """Counts a vote that differs only by a look-alike, as "0N" for "ON", for the first reading."""
    at = line.pieces.index(piece)

    def is_token(text: str) -> bool:
        texts = [text if other is piece else other.text for other in line.pieces]
        return any(at in touched and _bare(text) in found for _, found, touched in _matches(texts, patterns))

    first = votes[0][0]
    if all(text == first for text, _ in votes) or not is_token(first):
        return votes

    def shape(text: str) -> str:
        single = re.sub(r"([a-z])\1", r"\1", _bare(text))  # CTC may merge a doubled letter, as in "mTor"
        return re.sub("[가-힣]", "?", single.translate(_AS_DIGITS).lower())

    # A state such as "ON" that is read twice with certainty, or a unit that is read so three times, is not contested by
    # a reading that is no token.
    certain = sum(text == first and confidence >= CERTAIN for text, confidence in votes)
    firm = _bare(first).isalpha() and certain >= (2 if _bare(first).isupper() else 3)
    slips = {text for text, _ in votes if (firm or shape(text) == shape(first)) and not is_token(text)}
    return [(first if text in slips else text, sure) for text, sure in votes]


def _bare(text: str) -> str:
    return text.strip(_EDGE_MARKS).translate(_SAME)


def _settled(votes: Votes, second: Recognizer) -> bool:
    """Whether the first two readings agree beyond doubt. Tesseract is never as sure as the other engines."""
    (text, confidence), *others = votes
    needed = CERTAIN if second.locates_glyphs else GARBLED
    return confidence >= CERTAIN and all(_bare(other) == _bare(text) and sure >= needed for other, sure in others)


def _elect(piece: Piece, votes: Votes) -> Status:
    """Gives the piece the reading with the most support, and returns how sure that is."""
    support: dict[str, list[float]] = {}
    for text, confidence in votes:
        if _bare(text):
            support.setdefault(_bare(text), []).append(confidence)
    if not support:
        return "doubtful"
    winner = max(support, key=lambda text: sum(support[text]))
    piece.text = next(text for text, _ in votes if _bare(text) == winner)
    piece.confidence, piece.unread = max(support[winner]), 0.0
    piece.alternatives = [text for text in dict.fromkeys([*map(_bare, piece.alternatives), *support]) if text != winner]
    competing = [text for text, confidences in support.items() if text != winner and max(confidences) >= CREDIBLE]
    if piece.look_alike and _bare(piece.look_alike) != winner:
        piece.alternatives.append(_bare(piece.look_alike))
        return "doubtful"
    if competing:
        return "clash"
    if re.match(r"[A-Z]+0", winner) and min(support[winner]) < SURE:  # some fonts' O and 0 differ by a hair
        piece.alternatives.append(winner.replace("0", "O", 1))
        return "doubtful"
    unanimous = len(support[winner]) > 2 and piece.confidence >= 0.6
    return "confirmed" if unanimous or (len(support[winner]) > 1 and piece.confidence >= CREDIBLE) else "doubtful"


def _tokens(line: OcrLine, patterns: Mapping[str, re.Pattern[str]], statuses: dict[Piece, Status]) -> Iterator[Token]:
    seen: set[int] = set()
    for number, texts in enumerate(_variants(line)):
        for kind, found, touched in list(_matches(texts, patterns)):
            pieces = [line.pieces[index] for index in touched]
            own = {statuses.get(piece, "confirmed" if piece.sure else "doubtful") for piece in pieces}
            status: Status = "clash" if "clash" in own else "doubtful" if "doubtful" in own else "confirmed"
            text = " ".join(_bare(piece.text) for piece in pieces) if number else found
            candidates = [
                text,
                *(text.replace(p.text.strip(_EDGE_MARKS), other) for p in pieces for other in p.alternatives),
                found,
            ]
            if number:  # only another reading of these pieces is a token
                outvoted = status == "confirmed" and texts != [_repaired(piece) for piece in line.pieces]
                # Votes cannot tell I from 1 or O from 0 where the font does not.
                same_shape = found.translate(_AS_DIGITS) == text and not _PLAIN_NUMBER.fullmatch(text)
                if (outvoted and not same_shape) or seen.intersection(touched):
                    continue
                status = "doubtful" if status == "confirmed" else status
            elif seen.issuperset(touched):
                continue
            seen.update(touched)
            yield Token(kind, text, line, pieces, status, list(dict.fromkeys(candidates)))
