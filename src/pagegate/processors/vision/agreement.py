"""Aligns a vision model's transcription with the local OCR words, and records where critical tokens differ."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from statistics import median

from msgspec.structs import replace
from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein

from pagegate.schemas.geometry import Box
from pagegate.schemas.page import PageContent, Word
from pagegate.schemas.trace import CriticalToken, Decision

ALIKE = 60
"""Percent. Texts that are less similar are not two readings of one line."""
NUMBER = r"[-−+±]?\d+(?:[.,:/]\d+)*"
SAME_MARKS = str.maketrans("−–", "--", " ")


def match_lines(lines: list[list[Word]], reply: str, floor: float) -> list[str | None]:
    """Returns the model's text for each line, or None where it cannot be matched.

    A reply with the right number of lines is matched by position, provided that it resembles the lines that local OCR
    was sure of. Any other reply is searched for each line.
    """
    said = [" ".join(line.split()) for line in reply.splitlines() if line.strip()]
    read = [" ".join(word.text for word in words) for words in lines]
    if len(said) != len(lines):
        return list(_search(read, " ".join(said)))
    alike = [fuzz.ratio(ours, theirs) >= ALIKE for ours, theirs in zip(read, said, strict=True)]
    sure = [bool(words) and median(word.confidence or 0 for word in words) >= floor for words in lines]
    long = [len(text) > 8 for text in read]
    in_step = all(same or not (known and telling) for same, known, telling in zip(alike, sure, long, strict=True))
    return [text if text != "?" and (same or in_step) else None for text, same in zip(said, alike, strict=True)]


def _search(read: list[str], said: str) -> Iterator[str | None]:
    """Yields the fuzzy match of each line, in order, in a reply whose lines were joined, split or added to."""
    for text in read:
        found = fuzz.partial_ratio_alignment(text, said, score_cutoff=80) if 8 < len(text) <= len(said) else None
        if not found:
            yield None
            continue
        stretch = said[found.dest_start : found.dest_end]
        start = said.rfind(" ", 0, found.dest_end - len(stretch.lstrip()) + 1) + 1
        end = f"{said} ".find(" ", found.dest_start + len(stretch.rstrip()))
        yield said[start:end] if len(said[start:end].split()) == len(text.split()) else None
        said = said[end:]


def rewrite(
    page: PageContent,
    old: list[Word],
    box: Box,
    text: str,
    engine: str,
    patterns: Mapping[str, str],
    is_settled: Callable[[Word], bool],
) -> None:
    """Replaces a line's unsettled words with the model's text, and checks its critical tokens again."""
    if old:
        new = _merged(old, text.split(), is_settled)
    else:
        line = max((word.line for word in page.words), default=0) + 1
        new = _spread(text.split(), Word("", box, round(0.7 * box.height, 1), line))
    new = [replace(word, source="ocr", font=engine) for word in new]
    start = next((index for index, word in enumerate(page.words) if old and word is old[0]), len(page.words))
    page.words[start : start + len(old)] = new
    before, after = (" ".join(word.text for word in words) for words in (old, new))
    if old and before != after:
        reason = "the vision model's reading is taken"
        choice = Decision(bbox=page.locate(box), chosen=after, source="ocr", alternatives=[before], reason=reason)
        page.trace.decisions.append(choice)
    _judge_tokens(page, old, new, box, patterns)


def _merged(old: list[Word], said: list[str], is_settled: Callable[[Word], bool]) -> list[Word]:
    """Returns the model's words with the local words' boxes and no confidence.

    Words that the model left out are kept, so that it cannot drop a "not".
    """
    stretches: list[tuple[bool, list[Word], list[str]]] = []
    for edit in Levenshtein.opcodes([word.text for word in old], said):
        ours, theirs = old[edit.src_start : edit.src_end], said[edit.dest_start : edit.dest_end]
        if edit.tag != "equal" and stretches and not stretches[-1][0]:
            stretches[-1][1].extend(ours)
            stretches[-1][2].extend(theirs)
        else:
            stretches.append((edit.tag == "equal", ours, theirs))
    words: list[Word] = []
    for _, ours, theirs in stretches:
        if not theirs or all(map(is_settled, ours or words[-1:] or old[:1])):
            words += ours
        elif len(ours) == len(theirs):
            words += [
                word if is_settled(word) or _is_mark(word.text + text) else replace(word, text=text, confidence=None)
                for word, text in zip(ours, theirs, strict=True)
            ]
        elif ours:
            words += _spread(theirs, replace(ours[0], box=Box.around(word.box for word in ours)))
        else:  # Words that local OCR missed share the place of the word before them, or start the line.
            beside = words.pop() if words else replace(old[0], text="", box=old[0].box._replace(x1=old[0].box.x0 + 1))
            words += _spread([*filter(None, [beside.text]), *theirs], beside)
    return words


def _is_mark(text: str) -> bool:
    """Whether the text is a bullet or a check box. Layout relies on these, and models spell them unpredictably."""
    return not any(map(str.isalnum, text))


def _spread(texts: list[str], like: Word) -> list[Word]:
    """Divides one word's box among several words, in proportion to their lengths."""
    box, words = like.box, []
    step, x = box.width / len(" ".join(texts)), box.x0
    for text in texts:
        words.append(replace(like, text=text, box=Box(x, box.y0, x + step * len(text), box.y1), confidence=None))
        x += step * (len(text) + 1)
    return words


def _tokens(words: list[Word], patterns: Mapping[str, str]) -> list[tuple[str, str, Box]]:
    """Returns the kind, text and box of each critical token and each other number."""
    text = " ".join(word.text for word in words)
    found: list[tuple[str, re.Match[str]]] = []
    for kind, pattern in {**patterns, "number": NUMBER}.items():
        for match in re.finditer(pattern, text):
            if not any(match.start() < other.end() and other.start() < match.end() for _, other in found):
                found.append((kind, match))
    spans = (
        (kind, match[0], text.count(" ", 0, match.start()), text.count(" ", 0, match.end() - 1))
        for kind, match in found
    )
    return [
        (kind, token, Box.around(word.box for word in words[first : last + 1])) for kind, token, first, last in spans
    ]


def _judge_tokens(page: PageContent, old: list[Word], new: list[Word], box: Box, patterns: Mapping[str, str]) -> None:
    """Updates the line's critical tokens. One is confirmed only if local OCR read the same text there."""
    trace, line = page.trace, Box.of_region(page.locate(box).normalized)
    earlier = [token for token in trace.critical_tokens if line.holds_centre(Box.of_region(token.bbox.normalized))]
    trace.critical_tokens = [token for token in trace.critical_tokens if not any(token is each for each in earlier)]
    local = _tokens(old, patterns)
    written = _tokens(new, patterns)
    for kind, text, place in written:
        bbox = page.locate(place)
        there = [
            token for token in earlier if _overlap(Box.of_region(token.bbox.normalized), Box.of_region(bbox.normalized))
        ]
        readings = [other for _, other, where in local if _overlap(where, place)]
        readings += [candidate for token in there for candidate in token.candidates]
        words = [word for word in new if place.holds_centre(word.box)]
        unanswered = any(word.confidence is not None for word in words)
        if unanswered or any(token.status == "clash" for token in there):  # A clash with the text layer stands.
            trace.critical_tokens += there
            if all(word.confidence is not None for word in words):
                continue
        settled = [token.text for token in there if token.status == "confirmed"]
        agreed = _plain(text) in map(_plain, settled or readings)
        if agreed and (kind == "number" or unanswered):
            continue
        candidates = list(dict.fromkeys([text, *readings]))
        token = CriticalToken(kind=kind, text=text, bbox=bbox, status="doubtful", candidates=candidates)
        token.status = "confirmed" if agreed else "clash" if readings else "doubtful"
        trace.critical_tokens.append(token)
    for kind, text, place in local:  # The model wrote something else where local OCR read a token.
        words = [word for word in new if _overlap(word.box, place)]
        if kind != "number" and words and not any(_overlap(place, where) for _, _, where in written):
            said, bbox = " ".join(word.text for word in words), page.locate(Box.around(word.box for word in words))
            clash = CriticalToken(kind=kind, text=said, bbox=bbox, status="clash", candidates=[said, text])
            trace.critical_tokens.append(clash)


def _overlap(a: Box, b: Box) -> bool:
    return max(a.share_in(b), b.share_in(a)) > 0.5


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).translate(SAME_MARKS)
