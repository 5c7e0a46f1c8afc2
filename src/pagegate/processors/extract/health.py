"""Whether the characters that a font reports are the ones that it draws."""

from collections import Counter

from pagegate.processors.extract.fonts import lying_fonts
from pagegate.processors.extract.letters import UNMAPPED
from pagegate.processors.extract.spans import RawLine
from pagegate.processors.source import SourcePage
from pagegate.schemas.document import TextHealth
from pagegate.schemas.page import Word

BROKEN_FONT_SHARE = 0.3
"""Where this share of a font's characters has no meaning, the rest is there by accident."""
BULLET = "•"


def split_by_health(
    words: list[Word], lines: list[RawLine], source: SourcePage, health: TextHealth
) -> tuple[list[Word], list[Word]]:
    """The words to trust and those to read again by OCR. The counts and the faults are left in `health`."""
    words = _without_ornaments(words)
    total: Counter[str] = Counter()
    unmapped: Counter[str] = Counter()
    for word in words:
        total[word.font] += len(word.text)
        if not word.text.isprintable() or "\ufffd" in word.text:
            unmapped[word.font] += len(UNMAPPED.findall(word.text))
    faults = {font: fault for font, fault in lying_fonts(lines, source).items() if font in total}
    for font, count in unmapped.items():
        if count > BROKEN_FONT_SHARE * total[font]:
            faults[font] = "its glyphs map to no characters"

    healthy, unhealthy = list[Word](), list[Word]()
    for word in words:
        if word.font in faults or (word.font in unmapped and UNMAPPED.search(word.text)):
            word.text = UNMAPPED.sub("\ufffd", word.text)
            unhealthy.append(word)
        else:
            healthy.append(word)
    faults |= {font: "some glyphs map to no character" for font in +unmapped if font not in faults}
    health.healthy = sum(len(word.text) for word in healthy)
    health.unhealthy = sum(len(word.text) for word in unhealthy)
    health.faults = [f"{font}: {fault}" for font, fault in sorted(faults.items())]
    return healthy, unhealthy


def _without_ornaments(words: list[Word]) -> list[Word]:
    """Lone glyphs with no character, from a font that sets no words, are bullets, icons or a formula's big brackets.

    One at the start of a line becomes a bullet. One amid text stays, since it may be a sign that matters.
    """
    wordy = {word.font for word in words if len(word.text) > 2}
    per_line = Counter(word.line for word in words)
    kept: list[Word] = []
    for index, word in enumerate(words):
        if len(word.text) > 2 or not all(UNMAPPED.match(character) for character in word.text):
            kept.append(word)
            continue
        first = index == 0 or words[index - 1].line != word.line
        following = words[index + 1] if index + 1 < len(words) else None
        leads = following is not None and following.box.y_overlap(word.box) > 0 and following.box.x0 > word.box.x0
        if first and leads and following and following.text[0].isalpha() and len(word.text) == 1:
            word.text = BULLET
            kept.append(word)
        elif word.font in wordy or (per_line[word.line] > 1 and "CMEX" not in word.font) or (first and leads):
            kept.append(word)
    return kept
