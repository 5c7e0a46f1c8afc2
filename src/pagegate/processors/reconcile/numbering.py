"""What a heading's number says of its place, and its name without that number."""

import re
import unicodedata

from pagegate.processors import labels

_NUMBER = re.compile(r"(?:\d{1,3}|[A-Z](?=\.\d))(?:\.\d{1,3})*(?:[.)]\s*|\s+)|(?:[IVX]{1,5}|[A-Z])[.)]?\s+")
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")


def section_number(text: str) -> str | None:
    """The number that a heading starts with, such as "4.2" or "A.1", or None."""
    match = labels.SECTION_NUMBER.match(text)
    return (match[1] or match[2]) if match else None


def rank(text: str) -> int | None:
    """A heading's depth by its number. Named divisions, such as chapters, rank below 1, and "4.2" ranks 2."""
    if (named := labels.division_rank(text)) is not None:
        return named
    number = section_number(text)
    return number.count(".") + 1 if number else None


def letters(text: str) -> str:
    return _NOT_ALPHANUMERIC.sub("", unicodedata.normalize("NFKC", text)).casefold()


def names(text: str) -> set[str]:
    """A heading's letters with and without its number, since a bookmark or a contents entry may omit the number."""
    text = text.strip()
    number = labels.DIVISION.match(text) or _NUMBER.match(text)
    return {letters(text), letters(text[number.end() :] if number else "")} - {""}
