"""What a cell's text says about its part in a table."""

import re
from functools import lru_cache

from pagegate.processors import labels
from pagegate.schemas.languages import any_of, phrases

CURRENCY = frozenset("$£€¥₩₽")
BULLETS = frozenset(labels.BULLETS + "*-–—")
TOTAL = re.compile(rf"{any_of('tables.total')}\W*", re.IGNORECASE)
YEAR = re.compile(r"(19|20)\d\d([-–/]\d{2,4})?\W?|" + any_of("year", r"(?:19|20)\d\d"))

_FIGURE = re.compile(r"\W{0,4}\d[\d\W]*([^\W\d]{1,5}[\d\W]{0,4})?|[-–—−‒†‡#…]{1,3}|\.\.|n[./]?a\.?", re.IGNORECASE)
# A lone Latin letter at a cell's end is as likely a label.
_OPEN_WORDS = [word for word in phrases("line_ends.open") if len(word) > 1 or not word.isascii()]
_UNFINISHED = re.compile(rf"([,/(]|.&|\w[-–\u00ad]|\s{any_of(_OPEN_WORDS)})$")


@lru_cache(maxsize=4096)
def is_figure(text: str) -> bool:
    """Whether the text is a number, perhaps with a sign or unit, or the dash that stands for a missing one."""
    return len(text) <= 32 and bool(_FIGURE.fullmatch(text))


def is_value(text: str) -> bool:
    """Whether the text is a figure other than a year, which is as often a column's label."""
    return is_figure(text) and not YEAR.fullmatch(text)


def is_unfinished(text: str) -> bool:
    """Whether the text ends in a way that no cell does, so that it must continue on the next line."""
    return bool(_UNFINISHED.search(text[-8:]))


def is_mark(text: str) -> bool:
    """Whether the text is the marker of a list item or a reference. A plain number or a decimal is not."""
    if len(text) == 1:
        return not text.isalnum() or text in "oㅇ"  # Letters that serve as bullets
    return text[-1] in ".)]" and labels.is_marker(text)


def is_note(text: str) -> bool:
    return bool(labels.SOURCE_NOTE.match(text) or (labels.TABLE_NOTE.match(text) and len(text) > 3))


def is_table_caption(text: str) -> bool:
    label = labels.CAPTION.match(text)
    return bool(label and label["table"] and labels.is_caption(text))


def counts_columns(texts: list[str]) -> bool:
    """Whether the row is 1, 2, 3 and so on, which forms and standards put under the header."""
    return len(texts) > 2 and [text.strip("()") for text in texts] == [str(n + 1) for n in range(len(texts))]
