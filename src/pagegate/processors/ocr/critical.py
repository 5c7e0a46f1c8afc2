"""Codes, quantities and states: each is read at least twice, differently, and is confirmed or else flagged."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

from pagegate.processors.ocr.engine import Effort
from pagegate.processors.ocr.pieces import Line, Piece, read_stretches

Status = Literal["confirmed", "doubtful", "clash"]
Votes = list[tuple[str, float]]
"""Readings of one piece, each with its confidence."""

CERTAIN = 0.97
"""Two readings that agree, both with this confidence, need no third."""
CREDIBLE = 0.8
"""A reading with this confidence can confirm a token, or contest it."""

_AS_DIGITS = str.maketrans("OoОоIl|SЗз", "0000111533")
_AS_LATIN = str.maketrans("АВЕКМНОРСТХаеорсх–−", "ABEKMHOPCTXaeopcx--")
_EDGE_MARKS = ".,:;()[]«»\"'“”‘’"


@dataclass
class Token:
    kind: str
    text: str
    line: Line
    pieces: list[Piece]
    status: Status
    candidates: list[str]


def check_tokens(lines: list[Line], patterns: Mapping[str, str]) -> list[Token]:
    """The critical tokens in these lines. A piece takes the reading that most votes are for."""
    compiled = {kind: re.compile(pattern) for kind, pattern in patterns.items()}
    watched = {id(piece): (line, piece) for line in lines for piece in _watched(line, compiled)}
    votes: dict[int, Votes] = {key: [(piece.text, piece.merit)] for key, (_, piece) in watched.items()}
    _vote(list(watched.values()), "wide", votes)
    _vote([watched[key] for key, own in votes.items() if not _settled(own)], "thorough", votes)
    statuses = {key: _elect(piece, votes[key]) for key, (_, piece) in watched.items()}
    return [
        token
        for line in {id(line): line for line, _ in watched.values()}.values()
        for token in _tokens(line, compiled, statuses)
    ]


def _matches(texts: list[str], patterns: Mapping[str, re.Pattern[str]]) -> Iterator[tuple[str, str, range]]:
    """The kind and text of each match in a line, and the pieces that it touches."""
    text = " ".join(texts)
    for kind, pattern in patterns.items():
        for match in pattern.finditer(text):
            if found := match[0].strip():
                start = match.start() + match[0].index(found)
                yield kind, found, range(text.count(" ", 0, start), text.count(" ", 0, start + len(found)) + 1)


def _repaired(text: str) -> str:
    """What a word would be if its look-alikes were digits: a misread token may fit no pattern as it stands."""
    if not re.search(r"\d", text):
        return text
    text = text.translate(_AS_LATIN)
    return re.sub(
        r"(?<=\d)[OoIl|S]+(?=\d)|(?<=\d)[Oo]+\b|(?<=[A-Z]-)[OIl](?=\d\d)|\b[Il](?=\d)",
        lambda m: m[0].translate(_AS_DIGITS),
        text,
    )


def _variants(line: Line) -> Iterator[list[str]]:
    texts = [piece.text for piece in line.pieces]
    yield texts
    if (repaired := [_repaired(text) for text in texts]) != texts:
        yield repaired
    if any(piece.alternatives for piece in line.pieces):
        yield [(piece.alternatives or [piece.text])[-1].replace(" ", "") for piece in line.pieces]


def _watched(line: Line, patterns: Mapping[str, re.Pattern[str]]) -> list[Piece]:
    indexes = {index for texts in _variants(line) for _, _, touched in _matches(texts, patterns) for index in touched}
    return [line.pieces[index] for index in sorted(indexes)]


def _vote(watched: list[tuple[Line, Piece]], effort: Effort, votes: dict[int, Votes]) -> None:
    for reader in {id(piece.reader): piece.reader for _, piece in watched}.values():
        own = [(line, piece) for line, piece in watched if piece.reader is reader]
        readings = read_stretches(reader, [(line.strip, piece.x0, piece.x1) for line, piece in own], effort)
        for (_, piece), reading in zip(own, readings, strict=True):
            confidence = min((part.merit for part in reading), default=0.0)
            votes[id(piece)].append(("".join(part.text for part in reading), confidence))


def _bare(text: str) -> str:
    return text.strip(_EDGE_MARKS)


def _settled(votes: Votes) -> bool:
    return len({_bare(text) for text, _ in votes}) == 1 and min(confidence for _, confidence in votes) >= CERTAIN


def _elect(piece: Piece, votes: Votes) -> Status:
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
    if any(max(confidences) >= CREDIBLE for text, confidences in support.items() if text != winner):
        return "clash"
    return "confirmed" if len(support[winner]) > 1 and piece.confidence >= CREDIBLE else "doubtful"


def _tokens(line: Line, patterns: Mapping[str, re.Pattern[str]], statuses: dict[int, Status]) -> Iterator[Token]:
    seen: set[int] = set()
    for number, texts in enumerate(_variants(line)):
        for kind, found, touched in list(_matches(texts, patterns)):
            pieces = [line.pieces[index] for index in touched]
            own = {statuses.get(id(piece), "confirmed" if piece.sure else "doubtful") for piece in pieces}
            status: Status = "clash" if "clash" in own else "doubtful" if "doubtful" in own else "confirmed"
            text = " ".join(_bare(piece.text) for piece in pieces) if number else found
            candidates = [
                text,
                *(text.replace(_bare(p.text), other) for p in pieces for other in p.alternatives),
                found,
            ]
            if number:  # only another reading of these pieces is a token
                outvoted = status == "confirmed" and texts != [_repaired(piece.text) for piece in line.pieces]
                if outvoted or seen.intersection(touched):
                    continue
                status = "doubtful" if status == "confirmed" else status
            elif seen.issuperset(touched):
                continue
            seen.update(touched)
            yield Token(kind, text, line, pieces, status, list(dict.fromkeys(candidates)))
