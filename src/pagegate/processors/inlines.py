"""Where in a text its links and its bold and italic stretches are."""

from collections.abc import Iterator
from itertools import groupby
from typing import Literal

from pagegate.schemas.document import Inline
from pagegate.schemas.page import Word

REACH = 8
"""Characters that may lie between two words in the finished text, such as a shortened leader."""
OPENING, CLOSING = "([{<“‘«\"'", ".,;:!?)]}>”’»\"'"

Placed = tuple[int, int, Word]


def inlines_of(text: str, lines: list[list[Word]], *, emphasis: bool = True) -> list[Inline]:
    """`text` was made of `lines`. OCR only guesses at weight and slant, so its words have no emphasis."""
    if not [word for line in lines for word in line if word.link or (emphasis and (word.bold or word.italic))]:
        return []
    placed = list(_places(text, [word for line in lines for word in line]))
    found = [
        _inline("link", text, list(run), target) for target, run in groupby(placed, lambda each: each[2].link) if target
    ]
    if emphasis:
        bold = groupby(placed, lambda each: each[2].bold and each[2].source == "native")
        found += [_inline("bold", text, list(run)) for is_bold, run in bold if is_bold]
        italic = groupby(placed, lambda each: each[2].italic and each[2].source == "native")
        found += [_inline("italic", text, list(run)) for is_italic, run in italic if is_italic]
    return sorted((each for each in found if any(map(str.isalnum, each.text))), key=lambda each: each.start)


def _places(text: str, words: list[Word]) -> Iterator[Placed]:
    end = 0
    for word in words:
        for spelling in (word.text, word.text[:-1]):  # A hyphen at a line's end may be gone.
            if spelling and (start := text.find(spelling, end, end + len(spelling) + REACH)) >= 0:
                end = start + len(spelling)
                yield start, end, word
                break


def _inline(kind: Literal["bold", "italic", "link"], text: str, run: list[Placed], target: str | None = None) -> Inline:
    """Style is known word by word, so punctuation that touches a short stretch is taken to lie outside it."""
    start, end = run[0][0], run[-1][1]
    if kind == "link" or end - start < len(text):
        while start < end and text[start] in OPENING and not _is_paired(text[start : end - 1], text[start]):
            start += 1
        while start < end and text[end - 1] in CLOSING and not _is_paired(text[start:end], text[end - 1]):
            end -= 1
    return Inline(kind=kind, start=start, text=text[start:end], target=target)


def _is_paired(stretch: str, mark: str) -> bool:
    return mark in "()" and 0 < stretch.count("(") == stretch.count(")")
