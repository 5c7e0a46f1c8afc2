"""Native text against OCR text: one of them is kept for each place, and the other is recorded."""

import re
import unicodedata
from collections.abc import Iterator, Mapping

from msgspec.structs import replace
from rapidfuzz.distance import Levenshtein

from pagegate.processors.boxes import clusters
from pagegate.processors.extract.letters import UNREAD
from pagegate.processors.ocr.engine import UNKNOWN
from pagegate.processors.ocr.text.pieces import SURE
from pagegate.schemas.document import PageType
from pagegate.schemas.geometry import Box
from pagegate.schemas.page import PageContent, Word
from pagegate.schemas.trace import CriticalToken, Decision

ALIKE = 0.6
"""Texts less similar than this are not two readings of the same words."""
LYING_SHARE = 0.3
"""A text layer of which this share is contradicted by sure readings of its own ink is corrupt."""
WIDE_GLYPH = 1.8
"""In ems."""
SIGNS = frozenset("≤≥±÷≈≠∞√→←")

_LOOK_ALIKES = str.maketrans("‘’“”–—−", "''\"\"---")


def merge(
    page: PageContent, candidates: list[Word], read: list[Word], patterns: Mapping[str, str], *, same_ink: bool
) -> list[Word]:
    """Adds OCR's words to the page, and returns the candidates in whose place OCR read nothing.

    `same_ink` says that OCR saw the native text itself, not what lies under it.
    """
    trusted = {id(word) for word in page.words}
    kept: list[Word] = []
    unmatched: list[Word] = []
    contradicted = 0
    for native, ours in _places(page.words + candidates, read):
        healthy = [word for word in native if id(word) in trusted]
        if not ours:
            kept += healthy
            unmatched += [word for word in native if id(word) not in trusted]
        elif not native:
            kept += ours
        elif same_ink and any(map(is_key, native)) and not _sure(ours):
            kept += [word if id(word) in trusted else as_icon(word) for word in native]
        elif not healthy or (same_ink and len(healthy) < len(native)):
            kept += _restyled(ours, native) if same_ink else ours
            _record(page, ours, native, "the native text is not trusted", None if same_ink else patterns)
        elif Levenshtein.normalized_similarity(_plain(healthy), _plain(ours)) >= ALIKE:
            kept += healthy
            _record(page, healthy, ours, "healthy native text wins", patterns if _sure(ours) else None)
        elif not same_ink:
            kept += healthy + ours  # a stamp over other words
        elif _sure(ours) and _can_contradict(_plain(ours), _plain(healthy)):
            kept += _restyled(ours, native)
            contradicted += len(_plain(healthy))
            _record(page, ours, healthy, "the native text is not what the page shows", None)
        else:
            kept += healthy
    if contradicted > LYING_SHARE * sum(len(word.text) for word in page.words):
        page.page_type = PageType.CORRUPTED_TEXT
    changed = {word.line for word in kept if id(word) not in trusted}
    order = {id(word): index for words in (kept, page.words) for index, word in enumerate(words)}
    page.words = sorted(kept, key=lambda w: (w.line, w.box.x0 if w.line in changed and not w.angle else order[id(w)]))
    return unmatched


def is_key(word: Word) -> bool:
    """Whether it has a glyph without a character that is wider than any letter, as the picture of a key is."""
    others = sum(1.0 if each == UNKNOWN or each.isalnum() else 0.3 for each in word.text) - 1  # at their widest
    return UNKNOWN in word.text and word.box.width > word.size * (WIDE_GLYPH + others)


def as_icon(word: Word) -> Word:
    """A key that could not be read leaves the placeholder of an icon, and needs no review."""
    return replace(word, text=word.text.replace(UNKNOWN, UNREAD))


def _places(native: list[Word], read: list[Word]) -> Iterator[tuple[list[Word], list[Word]]]:
    """Groups the native and OCR words that lie on the same ink. Either side may have split a word."""
    if not native or not read:
        yield native, read
        return
    area = Box.around(word.box for word in read)
    yield [word for word in native if not word.box.touches(area)], []
    native = [word for word in native if word.box.touches(area)]
    words = native + read
    cores = [
        word.box.padded(-min(0.15 * word.size, 0.3 * word.box.width), -0.3 * min(word.size, word.box.height))
        for word in words
    ]
    for group in clusters(cores, 0, 0):
        yield [words[i] for i in group if i < len(native)], [words[i] for i in group if i >= len(native)]


def _text(words: list[Word]) -> str:
    return " ".join(word.text for word in words)


def _plain(words: list[Word]) -> str:
    return unicodedata.normalize("NFKC", "".join(word.text for word in words)).translate(_LOOK_ALIKES)


def _can_contradict(read: str, native: str) -> bool:
    """OCR often mistakes a lone character, but not a letter or figure for a sign. A symbol font's map may."""
    return min(len(read), len(native)) > 1 or (read in SIGNS and native.isalnum())


def _sure(words: list[Word]) -> bool:
    return all((word.confidence or 0) >= SURE for word in words)


def _restyled(ours: list[Word], native: list[Word]) -> list[Word]:
    """OCR's words with the box, size and weight of the native ones, which a broken font still gives correctly."""
    restyled = []
    for word in ours:
        twin = max(native, key=lambda other: other.box.iou(word.box))
        box = twin.box if len(ours) == len(native) == 1 else Box(word.box.x0, twin.box.y0, word.box.x1, twin.box.y1)
        restyled.append(
            replace(
                twin,
                text=word.text,
                box=word.box if twin.angle else box,
                font=word.font,
                source="ocr",
                confidence=word.confidence,
            )
        )
    return restyled


def _record(
    page: PageContent, chosen: list[Word], other: list[Word], reason: str, patterns: Mapping[str, str] | None
) -> None:
    """Records a difference in the trace. Given `patterns`, a difference in a critical token is also a clash."""
    if _plain(chosen) == _plain(other):
        return
    bbox, text, loser = page.locate(Box.around(word.box for word in chosen)), _text(chosen), _text(other)
    page.trace.decisions.append(
        Decision(bbox=bbox, chosen=text, source=chosen[0].source, alternatives=[loser], reason=reason)
    )
    if patterns is None or (
        re.sub(r"\W", "", _plain(chosen)) == re.sub(r"\W", "", _plain(other))
        and not re.search(r"\d[.,]\d", text + loser)
    ):
        return
    box = Box.around(word.box for word in chosen)
    following = [
        word
        for word in page.words + page.candidates
        if box.y_overlap(word.box) > box.height / 2 and 0 < word.box.x0 - box.x1 < box.height
    ]
    unit = following[0].text if following else ""
    for kind, pattern in patterns.items():
        ours, theirs = (
            next((m for m in re.finditer(pattern, f"{each} {unit}") if m.start() < len(each)), None)
            for each in (text, loser)
        )
        if ours and theirs and ours[0] != theirs[0]:
            page.trace.critical_tokens.append(
                CriticalToken(kind=kind, text=ours[0], bbox=bbox, status="clash", candidates=[ours[0], theirs[0]])
            )
            return
