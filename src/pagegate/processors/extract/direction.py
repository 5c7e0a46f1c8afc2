"""Lines that hold right-to-left text. Files store them in the order of drawing, which may be either."""

import re
from itertools import groupby

from pagegate.schemas.geometry import Box
from pagegate.schemas.page import Word

RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
MIRRORED = str.maketrans("()[]{}«»", ")(][}{»«")
TOUCHING = 0.1
"""In font sizes."""


def each_in_reading_order(words: list[Word]) -> list[Word]:
    """A page's words, line by line."""
    if not RIGHT_TO_LEFT.search("".join([word.text for word in words])):
        return words
    return [word for _, line in groupby(words, lambda word: word.line) for word in in_reading_order(list(line))]


def in_reading_order(words: list[Word]) -> list[Word]:
    """The words of one line, with each stretch that runs against the line's main direction turned round."""
    text = "".join(word.text for word in words)
    if not RIGHT_TO_LEFT.search(text) or words[0].angle:
        return words
    words = _with_punctuation(sorted(words, key=lambda word: word.box.x0))
    leftwards = 2 * len(RIGHT_TO_LEFT.findall(text)) >= sum(map(str.isalpha, text))

    def runs_left(word: Word) -> bool:
        return bool(RIGHT_TO_LEFT.search(word.text)) if any(map(str.isalpha, word.text)) else leftwards

    stretches = [list(stretch)[:: -1 if left else 1] for left, stretch in groupby(words, runs_left)]
    return [word for stretch in stretches[:: -1 if leftwards else 1] for word in stretch]


def _with_punctuation(words: list[Word]) -> list[Word]:
    """A mark that touches the left of a right-to-left word ends it; one on its right starts it."""
    joined = words[:1]
    for right in words[1:]:
        left = joined[-1]
        marks = [word for word in (left, right) if not any(map(str.isalnum, word.text))]
        touching = right.box.x0 - left.box.x1 < TOUCHING * right.size
        if touching and len(marks) == 1 and RIGHT_TO_LEFT.search(left.text + right.text):
            marks[0].text = marks[0].text[::-1].translate(MIRRORED)
            left.text, left.box = right.text + left.text, Box.around((left.box, right.box))
        else:
            joined.append(right)
    return joined
