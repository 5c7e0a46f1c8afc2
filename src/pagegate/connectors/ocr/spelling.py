"""How English, Russian and Korean are spelt, for weighing the built-in model's doubtful readings.

The word list and the tables are made by `training/ocr/ngrams.py`.
"""

import math
import re
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import islice, product
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pagegate.schemas.tokens import UNITS

RUSSIAN = "абвгдежзийклмнопрстуфхцчшщъыьэюя"
STEPS = 8
"""The Russian table holds negative natural logarithms, in so many steps to the unit."""
LETTER_POWER, SYLLABLE_POWER = 0.7, 0.4
"""The power to which a prior is raised. The network has learnt some of it already."""
USUAL_LETTER, ODD_LETTER = 2.0, 8.0
"""What a letter costs in an ordinary Russian word, and what one costs that is more likely a misreading."""
ABBREVIATION = 3
"""So few letters may be any letters at all."""
NO_SYLLABLE = 11172
"""Stands for the edge of a Korean word."""
UNSEEN_PAIRS = 60
"""Additive smoothing of the counts of Korean syllable pairs."""
NEIGHBOURS = 8
"""Words to each side, which show whether a word stands in English text."""
WORN = {"e": "ec", "l": "lh"}
"""What a letter that was read may be in worn type."""

# The weight of a spelling, against 1 for an ordinary word.
UNIT = 2
NOT_ENGLISH = 0.02
NOT_RUSSIAN = 0.02
"""That of a word with a letter of another language in Cyrillic."""
MIXED_CASE = 0.05
DOTLESS_I = 0.1
"""Outside Turkish, the dot was only lost."""
MIXED_SCRIPTS = 0.0001
LOOK_ALIKE = 0.03

_LETTERS = re.compile("[A-Za-zÀ-ÖØ-öø-žȘ-țЀ-ӿ]+")
_PLAIN_WORD = re.compile(r"\W*([a-z]{5,})\W*")
"""Long enough to be no other word by chance, and no name."""
_UNIT = re.compile(UNITS)
_CYRILLIC = re.compile("[Ѐ-ӿ]")
_LOOK_ALIKE = re.compile(r"\d[oOlIзЗб](?![^\W\d])|(?<![^\W\d])[olзЗб]\d|[a-z][01]+[a-z]|\b[036][a-zа-я]{4}|[A-Z][–—]\d")
"""A letter in a number, a figure in a word, or a dash in a code."""
_INNER_CAPITALS = re.compile("(?<=[a-zа-я])[A-ZА-Я]+")


class Spelling:
    """Judges words in which each letter that both scripts have is the Latin one of its `twins`."""

    def __init__(self, twins: dict[str, str]) -> None:
        twins = twins | {"ё": "ë", "Ё": "Ë", "ї": "ï", "Ї": "Ï"}
        self._to_cyrillic = str.maketrans({latin: cyrillic for cyrillic, latin in twins.items()})
        self._judge = lru_cache(8192)(self._judge_letters)

    def in_scripts(self, text: str) -> str:
        """The text with each run of letters that has a Cyrillic one written in Cyrillic."""

        def written(run: re.Match[str]) -> str:
            return run[0].translate(self._to_cyrillic) if _CYRILLIC.search(run[0]) else run[0]

        return _LETTERS.sub(written, text) if _CYRILLIC.search(text) else text

    def in_english(self, words: Sequence[str]) -> NDArray[np.bool_]:
        """For each word, whether most of the longer words around it are English."""
        bare = (word.strip(".,:;!?()“”‘’\"'").lower() for word in words)
        votes = [0 if len(word) < 3 or not word.isalpha() else 1 if word in _english() else -1.5 for word in bare]
        totals = np.convolve([*votes, 0], np.ones(2 * NEIGHBOURS + 1))[NEIGHBOURS : NEIGHBOURS + len(votes)]
        return totals > 0

    def weight(self, word: str, english: bool) -> float:
        """The prior probability of this spelling, against 1 for an ordinary word."""
        letters = math.prod(self._judge(run, english)[0] for run in _LETTERS.findall(word))
        return letters * LOOK_ALIKE ** len(_LOOK_ALIKE.findall(word))

    def is_unusual(self, word: str, english: bool) -> bool:
        """Whether it is malformed, or is no English word in English text."""
        if english and word in _english():
            return False
        return any(self._judge(run, english)[1] for run in _LETTERS.findall(word)) or self.is_malformed(word)

    def is_malformed(self, word: str) -> bool:
        """Whether it mixes scripts, has a run of letters that Russian hardly ever has, or has a look-alike."""
        return bool(_LOOK_ALIKE.search(word)) or (
            not word.isascii() and any(self._judge(run, False)[2] for run in _LETTERS.findall(word))
        )

    def look_alikes(self, word: str, english: bool) -> list[str]:
        """Likelier words that print draws almost as it does this one.

        Most small Russian letters are drawn as small capitals. In worn type, an English letter may seem another.
        """
        if not word.isascii():
            long = (run for run in _LETTERS.findall(word) if len(run) > ABBREVIATION + 1)  # unlike the unit "кПа"
            miscased = any(_CYRILLIC.search(run) and _is_mixed(run) for run in long)
            word = self.in_scripts(word)
            return [word.lower(), word.title(), word.upper()] if miscased else []
        if not english or not (plain := _PLAIN_WORD.fullmatch(word)) or plain[1] in _english():
            return []
        spellings = map("".join, islice(product(*(WORN.get(letter, letter) for letter in plain[1])), 64))
        return [word.replace(plain[1], each) for each in spellings if each in _english()]

    def _judge_letters(self, letters: str, english: bool) -> tuple[float, bool, bool]:
        """The weight of a run of letters, whether it is unusual, and whether it is malformed."""
        if len(letters) > 1 and _UNIT.fullmatch(self.in_scripts(letters)):
            return UNIT, False, False
        weight = MIXED_CASE if _is_mixed(letters) else 1
        if not _CYRILLIC.search(letters):
            code = letters.isupper() and len(letters) <= ABBREVIATION + 1
            unknown = english and not code and letters.lower() not in _english()
            weight *= DOTLESS_I if "ı" in letters else 1
            return weight * (NOT_ENGLISH if unknown else 1), unknown or weight < 1, False
        word = letters.translate(self._to_cyrillic).lower()
        weight *= MIXED_CASE ** max(0, len("".join(_INNER_CAPITALS.findall(letters))) - 1)
        weight *= NOT_ENGLISH**2 if english else 1
        if latin := len(_CYRILLIC.sub("", word)):
            return weight * MIXED_SCRIPTS ** min(latin, len(_CYRILLIC.findall(letters))), True, True
        if not set(word) <= set(RUSSIAN):
            return weight * NOT_RUSSIAN, True, False
        codes = [0, 0, 0, *(RUSSIAN.index(letter) + 1 for letter in word), 0]
        *costs, end = (_table("russian")[codes[:-3], codes[1:-2], codes[2:-1], codes[3:]] / STEPS).tolist()
        # Each letter's usual cost is given back, or a shorter word would always win. The word may be hyphenated.
        usual = math.exp(-LETTER_POWER * (sum(costs) + 0.7 * end - USUAL_LETTER * (len(costs) + 0.7)))
        if len(word) <= ABBREVIATION:
            return weight * (1 if letters.isupper() else min(max(usual, NOT_RUSSIAN), 1)), weight < 1, False
        return weight * usual, weight < 1, max(costs) > ODD_LETTER and not letters.isupper()


def _is_mixed(letters: str) -> bool:
    return not letters.isupper() and letters[1:] != letters[1:].lower()


def syllable_weights(before: int, candidates: NDArray[np.intp], after: int) -> NDArray[np.float64]:
    """The prior of each Hangul syllable between two others. Each is its number in Unicode's order, or `NO_SYLLABLE`."""
    pairs, counts, totals = _syllable_pairs()
    alone = totals / totals.sum()

    def following(first: NDArray[np.intp] | int, second: NDArray[np.intp] | int) -> NDArray[np.float64]:
        keys = first * len(totals) + second
        at = np.searchsorted(pairs, keys).clip(0, len(pairs) - 1)
        seen = counts[at] * (pairs[at] == keys)
        return np.asarray((seen + UNSEEN_PAIRS * alone[second]) / (totals[first] + UNSEEN_PAIRS))

    return np.asarray((following(before, candidates) * following(candidates, after)) ** SYLLABLE_POWER)


@cache
def _syllable_pairs() -> tuple[NDArray[np.int64], NDArray[np.uint16], NDArray[np.floating[Any]]]:
    """The pairs that were seen, in order; how often each was; and how often each syllable was."""
    pairs, counts = _table("korean_steps").cumsum(dtype=np.int64), _table("korean_counts")
    return pairs, counts, np.bincount(pairs // (NO_SYLLABLE + 1), counts, NO_SYLLABLE + 1) + 0.05


@cache
def _english() -> frozenset[str]:
    return frozenset(_table("english").tobytes().decode().split())


@cache
def _table(name: str) -> NDArray[Any]:
    with np.load(Path(__file__).with_name("model") / "ngrams.npz") as tables:
        return np.asarray(tables[name])
