"""Strings that no language writes. This needs no evidence, so it also catches a text layer that lied from the start."""

import re
from collections import Counter
from functools import lru_cache

CONSONANTS = "bcdfghjklmnpqrstvwxzбвгджзклмнпрстфхцчшщ"
SIGNS = re.compile(
    "|".join(
        (
            r"[\ufffd\ue000-\uf8ff\x00-\x08\x0e-\x1f\x80-\x9f]",
            r"\(cid:\d",
            # UTF-8 that was decoded as Latin-1 or as Windows-1251
            r"[ÂÃÐÑâëìí][\xa1-\xbf€‚ƒ„†‡ˆ‰Š‹Œ˜™š›œŸ]|(?:[РС][°µѕЅ»јєё‚ЂЃ]){2}",
            # A Latin letter inside a Cyrillic word, or the reverse
            r"[а-я][a-z]+[а-я]|[a-z][а-я]+[a-z]",
            # Hangul letters that form no syllable
            r"[ㄱ-ㅣ]{2}",
            # Capitals or symbols scattered through a word
            r"[a-zа-я][A-ZА-Я]+[a-zа-я]?[A-ZА-Я][a-zа-я]|[A-Za-z][#$%^~|`]+[A-Za-z]",
            # Every letter struck twice
            r"([^\W\d])\1([^\W\d])\2([^\W\d])\3([^\W\d])\4",
            # Words that cannot be said. Polish and German reach five consonants, with these clusters.
            rf"^[{CONSONANTS}]{{4,}}\W?$|(?![a-z]*(?:ch|cz|sz|rz|th|ght|ngs))[{CONSONANTS[:20]}]{{5}}",
            r"[jqvx][bcfghjkmpqvwxz]{2}|q[b-hj-tv-z]|[bcfghjkpqvwz]x|[fgjkpvwxz]q",
            r"[аеиоуыэюяйьъ][ъьы]|^[ьы]|[бвгджзклмнпрстфхцчшщ]й(?!о)|щ[бвгджзклпрстфхцчшщ]|[аеиоуыэюя]{4}",
            rf"(?![а-я]*(?:ст|нтр|здр|ск))[{CONSONANTS[20:]}]{{5}}",
        )
    )
)
LONGEST_WORD = 64
FEWEST_KINDS = 5
"""Fewer odd words than this are names, and count once however often they come."""
ADDRESS = re.compile(r"[/\\@_=]|\w\.\w|[{<\[].*[]>}]|^[a-z]{2,}[A-Z]{3,}[a-z]{3,}")
"""Links, paths, identifiers and markup follow no language."""
LETTER_SPACED = re.compile(r"(?<!\S)(?:[a-zа-я] ){12,}")
FEWEST_LONE, LONE_SHARE = 8, 0.6
"""Of a page's words. Even a page of algebra has more words than letters that stand alone."""


def non_words(text: str) -> list[str]:
    """The strings in a text that are gibberish."""
    odd = [(word, count) for word, count in Counter(text.split()).items() if _is_odd(word)]
    names = len(odd) < FEWEST_KINDS
    return [word for word, count in odd for _ in range(1 if names else count)] + LETTER_SPACED.findall(text)


def is_lone_letters(text: str) -> bool:
    """Whether the text is largely single letters, as OCR gives for a page read sideways or in the wrong script."""
    words = [word for word in text.split() if word.isalpha()]
    lone = sum(len(word) == 1 and word.lower() != word.upper() for word in words)
    return lone >= FEWEST_LONE and lone > LONE_SHARE * len(words)


@lru_cache(maxsize=1 << 16)
def _is_odd(word: str) -> bool:
    return SIGNS.search(word, 0, LONGEST_WORD) is not None and ADDRESS.search(word) is None
