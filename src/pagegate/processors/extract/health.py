"""Whether the characters that a font reports are the ones that it draws."""

import re
from collections import Counter
from itertools import groupby
from operator import attrgetter

from pagegate.processors.extract.big_signs import BIG_SIGN_FONT
from pagegate.processors.extract.letters import DOUBTED, KEY_WIDTH, UNKNOWN, UNMAPPED, UNREAD
from pagegate.schemas.page import Word
from pagegate.schemas.trace import TextHealth

BROKEN_FONT_SHARE = 0.3
"""If this share of a font's characters is unmapped, the others are not trusted either."""
NARROWEST = 0.11
"""In font sizes: half the width of an i."""
FEWEST_KINDS = 12
"""A font that sets fewer different characters on a page gives too little to judge."""
UPPER_HALF = "".join(bytes(range(0x80, 0x100)).decode(page, errors="ignore") for page in ("cp1252", "mac_roman"))
"""The characters past ASCII in the code pages that fonts default to. No language writes four in a row."""
ACCENTED, SIGNS = "À-ÖØ-öø-ÿ", r"!#$%&*+@\\^~"
GARBLED = re.compile(
    rf"""([{ACCENTED}{SIGNS}"'])(?:"""  # A pattern that starts with one set of characters is searched quickly.
    rf"(?<=[{ACCENTED}])(?:[{UPPER_HALF}]{{3}}|(?<=[{UPPER_HALF}]{{4}}))"
    r"|(?<=[ÃÐÑ])[^\x00-\x7f][ÃÐÑ][^\x00-\x7f]"
    rf"|(?<![{ACCENTED}])(?!\1)[{SIGNS}])"
)
PLAIN_WORD = re.compile("[a-z]{4}")
GARBLED_SHARE = 0.35
FULL_WIDTH = re.compile("[\u3400-\u9fff\uac00-\ud7a3]")
NAMELESS = re.compile(UNMAPPED.pattern.replace("[", f"[{DOUBTED}", 1))
BULLET = "•"


def split_by_health(
    words: list[Word], mismapped: dict[str, str], health: TextHealth, marks: list[Word]
) -> tuple[list[Word], list[Word]]:
    """The words to trust and those to read again by OCR. `mismapped` gives the fault of each font known to have one.

    `marks` are glyphs with no name that are to be withheld. The counts and the faults are left in `health`.
    """
    for mark in marks:
        mark.text = UNREAD
    all_text = "".join([word.text for word in words])
    has_unmapped = bool(NAMELESS.search(all_text))
    words = _settle_lone_glyphs(words, set(map(id, marks))) if has_unmapped or UNREAD in all_text else words
    by_font: dict[str, list[Word]] = {}
    for font, run in groupby(words, attrgetter("font")):
        by_font.setdefault(font, []).extend(run)
    faults = dict(mismapped)
    for font, own in by_font.items():
        text = "".join([word.text for word in own])
        if has_unmapped and len(NAMELESS.findall(text)) > BROKEN_FONT_SHARE * len(text):
            faults[font] = "its glyphs map to no characters"
        elif _is_gibberish(text, own):
            faults[font] = "its text is in no language"

    healthy, unhealthy = list[Word](), list[Word]()
    found: dict[str, str] = {}
    for word in words:
        if fault := faults.get(word.font) or _fault_of(word, has_unmapped):
            found.setdefault(word.font, fault)
            word.text = NAMELESS.sub(UNKNOWN, word.text)
            unhealthy.append(word)
        else:
            healthy.append(word)
    health.healthy = sum([len(word.text) for word in healthy])
    health.unhealthy = sum(len(word.text) for word in unhealthy)
    health.faults = [f"{font}: {fault}" for font, fault in sorted(found.items())]
    return healthy, unhealthy


def _is_gibberish(text: str, words: list[Word]) -> bool:
    """Text in the wrong code page, glyph numbers taken for characters, or full-width letters on narrow glyphs."""
    if len(set(text)) < FEWEST_KINDS:
        return False
    if not text.isascii() and len(FULL_WIDTH.findall(text)) > len(text) / 2:
        return sum(max(word.box.width, word.box.height) / word.size for word in words) < 0.6 * len(text)
    # Source code is full of signs, but has names too.
    if not GARBLED.search(text) or len(PLAIN_WORD.findall(text)) > len(text) / 20:
        return False
    garbled = sum(len(word.text) for word in words if GARBLED.search(word.text))
    return garbled > GARBLED_SHARE * len(text)


def _fault_of(word: Word, has_unmapped: bool) -> str | None:
    if has_unmapped and NAMELESS.search(word.text):
        return "some glyphs map to no character"
    if (length := len(word.text)) > 3 and word.box.x1 - word.box.x0 < NARROWEST * word.size * length and not word.angle:
        is_leader = not any(map(str.isalnum, word.text))
        return None if is_leader else "it reports more letters than their place can hold"
    return None


def _settle_lone_glyphs(words: list[Word], marks: set[int]) -> list[Word]:
    """Lone glyphs with no character, from a font that sets no words, are bullets, icons or pieces of tall brackets.

    One at the start of a line becomes a bullet. One amid text stays, since it may be a sign that matters.
    """
    text_fonts = {word.font for word in words if len(word.text) > 2}
    per_line = Counter(word.line for word in words)
    kept: list[Word] = []
    for index, word in enumerate(words):
        is_key = word.box.width > KEY_WIDTH * word.size * len(word.text)
        is_unnamed = len(word.text) <= 2 and all(UNMAPPED.match(each) or each == UNREAD for each in word.text)
        if is_key or not is_unnamed or id(word) in marks:
            kept.append(word)
            continue
        first = index == 0 or words[index - 1].line != word.line
        following = words[index + 1] if index + 1 < len(words) else None
        leads = following is not None and following.box.y_overlap(word.box) > 0 and following.box.x0 > word.box.x0
        if first and leads and following and following.text[0].isalpha() and len(word.text) == 1:
            word.text = BULLET
            kept.append(word)
        elif not BIG_SIGN_FONT.search(word.font) and (
            word.font in text_fonts or per_line[word.line] > 1 or (first and leads)
        ):
            kept.append(word)
    return kept
