"""Lines into text as a reader would copy it."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import pairwise

from pagegate.schemas.languages import phrases
from pagegate.schemas.page import Word

HYPHENS = "-‐‑"
TOKEN = re.compile(r"\w+(?:[-‐‑]\w+)*")
UNSPACED = re.compile("[\u0e00-\u0e7f\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")
"""Scripts that put no space between words."""
HANGUL = re.compile("[가-힣]+")
CONJUNCTIONS = frozenset(phrases("line_ends.conjunctions"))
"""A hyphen before one of these is suspended, as in "pre- and post-war"."""
COMPOUND_HEADS = frozenset(phrases("line_ends.compound_heads"))
COMPOUND_TAILS = frozenset(phrases("line_ends.compound_tails"))
PARTICLES = frozenset(phrases("line_ends.particles"))
"""After a whole word these make a compound, as in "follow-on". After a syllable they do not."""
KOREAN_ENDINGS = frozenset(phrases("line_ends.endings"))
"""Particles and verb endings, which never begin a word."""
KOREAN_FINALS = frozenset(phrases("line_ends.final_syllables"))
"""The syllables in which nearly all Korean words end, once they carry their particle."""
ROOT_FOLDER = re.compile(r"(?<!\S)/\w+")
ADDRESS = re.compile(r"://|\w@|\bwww\.")
DOTTED_NAME = re.compile(r"\w[./][\w-]{2,}\.$")
LAST_LABEL = re.compile(r"(?:com|org|net|edu|gov|html?|pdf|php|txt)\b")
"""Endings of hosts and pages that begin no sentence."""
PUNCTUATION = ".,;:!?()[]<>\"'“”‘’«»"

STEM = 5
"""Letters."""

UNHYPHENATED = " "
"""A vocabulary counts this once if its document was set without hyphenation. Its line-end hyphens are then its own."""
FEWEST_LINES = 500
"""A shorter document repeats too few of its words to show that."""

Vocabulary = Mapping[str, int]


def vocabulary_of(lines: Iterable[list[Word]]) -> Counter[str]:
    """How often each word is spelt, leaving out those that the end of a line may have broken."""
    spellings: Counter[str] = Counter()
    whole: list[str] = []
    rejoined: list[str] = []
    broken, end, length = False, "", 0
    for line in filter(None, lines):
        if broken and end[-1] in HYPHENS and end[-2:-1].isalpha() and line[0].text[0].islower():
            rejoined.append((end[:-1] + line[0].text).strip(PUNCTUATION).lower())
        start, end, length = broken, line[-1].text, length + 1
        last = end[-1]
        broken = last in HYPHENS or "가" <= last <= "힣"
        whole += [word.text for word in line[start : len(line) - broken]]
        if len(whole) > 10_000:
            spellings.update(whole)
            whole.clear()
    spellings.update(whole)
    counts: Counter[str] = Counter()
    for spelling, count in spellings.items():  # Most words recur, so each is cut into tokens only once.
        text = spelling.lower()
        for token in [text] if text.isalnum() else TOKEN.findall(text) + ROOT_FOLDER.findall(text):
            counts[token] = counts.get(token, 0) + count
            if (stem := _stem(token)) != token:
                counts[stem] = counts.get(stem, 0) + count
    counts[UNHYPHENATED] = length > FEWEST_LINES and sum(word in counts for word in rejoined) < len(rejoined) / 3
    return counts


def _stem(token: str) -> str:
    """A hyphenated word without its ending, so that all its inflections count as one. Any other word is kept whole."""
    head, hyphen, tail = token.rpartition("-")
    return f"{head}-{tail[:STEM]}" if hyphen else token


def line_text(line: list[Word]) -> str:
    text = " ".join([word.text for word in line])
    if text.isascii() or not UNSPACED.search(text):
        return text
    pieces = [line[0].text]
    for before, word in pairwise(line):
        close = word.box.x0 - before.box.x1 < 0.5 * word.size
        pieces.append(word.text if close and _unspaced(before.text, word.text) else f" {word.text}")
    return "".join(pieces)


def join_lines(lines: list[list[Word]], vocabulary: Vocabulary | None = None) -> str:
    """One string, with the words that a line's end had broken made whole."""
    lines = [line for line in lines if line]
    if len(lines) < 2:
        return line_text(lines[0]) if lines else ""
    widest = max(line[-1].box.x1 - line[0].box.x0 for line in lines)
    pieces = [line_text(lines[0])]
    for line, following in pairwise(lines):
        full = line[-1].box.x1 - line[0].box.x0 > widest - 1.1 * line[-1].size
        if _address_runs_on(line[-1], following[0], vocabulary or {}) or _is_cut(line, following[0], vocabulary or {}):
            cut, glue = False, ""
        else:
            cut, glue = _joint(line[-1].text, following[0].text, full and len(line) > 2, vocabulary or {})
        if cut:
            pieces[-1] = pieces[-1][:-1]
        pieces += [glue, line_text(following)]
    return "".join(pieces)


def code_text(lines: list[list[Word]], left: float) -> str:
    """Fixed-pitch text with its line breaks, its runs of spaces, and its indents from `left`."""
    words = [word for line in lines for word in line]
    pitch = sum(word.box.width for word in words) / sum(len(word.text) for word in words) or 1.0
    rows = []
    step = min((b[0].box.y1 - a[0].box.y1 for a, b in pairwise(lines) if b[0].box.y0 > a[0].box.cy), default=0.0)
    for index, line in enumerate(lines):
        if index and step and line[0].box.y1 - lines[index - 1][0].box.y1 > 1.6 * step:
            rows.append("")
        row, edge = "", left
        for word in line:
            row += " " * max(bool(row), min(200, round((word.box.x0 - edge) / pitch))) + word.text
            edge = word.box.x1
        rows.append(row)
    return "\n".join(rows)


def _unspaced(before: str, after: str) -> bool:
    return bool(UNSPACED.match(before[-1]) and UNSPACED.match(after[0]))


def _is_cut(line: list[Word], following: Word, vocabulary: Vocabulary) -> bool:
    """Whether the line is only the start of a word or a link that was too long for its narrow cell."""
    if len(line) > 1:
        return False
    whole = line[0].text + following.text
    if following.link and following.link == line[0].link:
        return whole in following.link
    return following.text[0].islower() and whole.isalpha() and whole.lower() in vocabulary


def _address_runs_on(first: Word, second: Word, vocabulary: Vocabulary) -> bool:
    """Whether the line's end falls within a web address, a mail address or a path."""
    before, after = first.text, second.text
    head, tail = before.lstrip(PUNCTUATION), after.rstrip(PUNCTUATION)
    if before == "/":
        folder = ROOT_FOLDER.match(f"/{tail.lower()}")
        return bool(first.mono and second.mono and folder and folder[0] in vocabulary)
    if before.endswith(":"):
        return after.startswith("//") and head.endswith(("http:", "https:", "ftp:", "file:"))
    if DOTTED_NAME.search(before) and LAST_LABEL.match(tail):
        return True
    if before[-1] not in "/._=?&@" or not tail or "://" in after or not ADDRESS.search(before):
        return False
    if first.link and first.link == second.link and head + tail in first.link:
        return True
    if before.endswith(".") and LAST_LABEL.match(tail):
        return True
    if "://" in before:
        closes_bracket = before.startswith("(") and ")" not in before and ")" in after and first.mono and second.mono
        return closes_bracket or bool(re.search(r"\w[/._=-]\w|/$", tail))
    is_whole = LAST_LABEL.fullmatch(before.rstrip(".").rpartition(".")[2])
    return not is_whole and bool(re.match(r"[a-z0-9][\w-]+[./][a-z]{2}", tail)) and "@" not in tail


def _joint(before: str, after: str, full: bool, vocabulary: Vocabulary) -> tuple[bool, str]:
    """Whether to drop the last character before a line break, and what to put in the break's place."""
    last = before[-1]
    if last in HYPHENS and len(before) > 1 and before[-2] not in HYPHENS:
        if after in CONJUNCTIONS and before[:-1].lower() + after not in vocabulary:
            return False, " "
        return _is_soft(before[:-1], after, vocabulary), ""
    if (last in "–—/" and len(before) > 1 and "://" not in before) or _unspaced(before, after):
        return False, ""
    if HANGUL.match(last) and HANGUL.match(after):
        return False, "" if _korean_word_runs_on(before, after, full, vocabulary) else " "
    return False, " "


def _is_soft(before: str, after: str, vocabulary: Vocabulary) -> bool:
    """Whether the typesetter added this hyphen. The document's own spelling decides where it can."""
    heads, tails = TOKEN.findall(before), TOKEN.match(after)
    if not heads or not tails or not before[-1].isalpha() or not after[0].isalpha() or "://" in before:
        return False
    head, tail = heads[-1].lower(), tails[0].lower()
    solid, hyphenated = vocabulary.get(head + tail, 0), vocabulary.get(f"{head}-{tail}", 0)
    if solid != hyphenated:
        return solid > hyphenated
    if not solid and _stem(f"{head}-{tail}") in vocabulary:
        return False
    if not solid and len(head) > 2 and head in vocabulary and (vocabulary.get(UNHYPHENATED) or tail in PARTICLES):
        return False
    last, first = head.rpartition("-")[2], tail.partition("-")[0]
    both_known = last in vocabulary and first in vocabulary
    if "-" in head + tail and (last + first).isalpha() and last + first in vocabulary and not both_known:
        return True  # One part of a compound is broken, as in "end-us-ers".
    if after[0].isupper():
        return heads[-1].isupper() and tails[0].isupper() and tail.replace("_", "").isalpha() and len(head + tail) > 6
    if heads[-1].isupper() or HANGUL.match(after) or not (head + tail).isalpha():
        return False  # An acronym, or a compound, which typesetters break only at its own hyphens.
    if (head in COMPOUND_HEADS and len(tail) > 3) or tail in COMPOUND_TAILS:
        return False
    return not (min(len(head), len(tail)) > 3 and head in vocabulary and tail in vocabulary)


def _korean_word_runs_on(before: str, after: str, full: bool, vocabulary: Vocabulary) -> bool:
    """Korean is often broken between any two syllables, with no hyphen to show it."""
    head, tail = HANGUL.findall(before)[-1], HANGUL.findall(after)[0]
    if head + tail in vocabulary or tail in KOREAN_ENDINGS:
        return True
    if not full or head in vocabulary or tail in vocabulary:
        return False
    return head[-1] not in KOREAN_FINALS and min(len(head), len(tail)) == 1
