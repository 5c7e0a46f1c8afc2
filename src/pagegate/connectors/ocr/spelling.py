"""Weighs the built-in model's doubtful readings by how Russian and Korean are spelt.

The tables are counted by `training/ocr/ngrams.py`.
"""

import math
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from pagegate.connectors.ocr.network import Floats

RUSSIAN = "абвгдеёжзийклмнопрстуфхцчшщъыьэюя"
STEPS = 8
"""The tables hold negative natural logarithms, in so many steps to the unit."""
LETTER_WEIGHT, SYLLABLE_WEIGHT = 0.7, 0.45
"""The power to which a prior is raised. The network has learnt some of it already."""
USUAL_LETTER = 2.0
"""What a letter costs in an ordinary word. It is given back, so that a shorter word is not the likelier for that."""
ODD = 8.0
"""The cost of a letter that is more likely a misreading than a name or a rare word."""
UNLIKELY, BEAM = 0.0005, 8
"""A letter with less probability is not tried, and this many spellings are kept."""


def likeliest_russian(chances: Floats, absent: Floats) -> tuple[list[int], list[float]]:
    """Beam search over a word, given each place's probability of each letter of `RUSSIAN`, and of holding none.

    Returns the index of each place's letter, or -1 for none, and the posterior probability of that choice.
    """
    costs = _table("russian")
    beam: list[tuple[float, tuple[int, ...], tuple[int, int, int]]] = [(0.0, (), (0, 0, 0))]
    for row, none in zip(chances, absent.tolist(), strict=True):
        letters = [(int(index), math.log(row[index])) for index in np.flatnonzero(row >= min(UNLIKELY, row.max()))]
        grown = [
            (score + chance + _prior(costs[(*last, index + 1)]), (*picked, index), (last[1], last[2], index + 1))
            for score, picked, last in beam
            for index, chance in letters
        ]
        grown += [(score + math.log(none), (*picked, -1), last) for score, picked, last in beam if none > UNLIKELY]
        beam = sorted(grown, reverse=True)[:BEAM]
    scores = np.array([score + _prior(costs[(*last, 0)]) / 2 for score, _, last in beam])  # it may be hyphenated
    weights, spellings = np.exp(scores - scores.max()), np.array([picked for _, picked, _ in beam])
    best = spellings[scores.argmax()]
    return best.tolist(), (weights / weights.sum() @ (spellings == best)).tolist()


def is_oddly_spelt(word: str) -> bool:
    """Whether a Russian word has a run of letters that the language hardly ever has."""
    codes = [0, 0, 0, *(RUSSIAN.index(letter) + 1 for letter in word.lower())]
    return bool(_table("russian")[codes[:-3], codes[1:-2], codes[2:-1], codes[3:]].max() > ODD * STEPS)


@cache
def syllable_prior() -> Floats:
    """The weight of each Hangul syllable, in Unicode's order."""
    return np.asarray(np.exp(-SYLLABLE_WEIGHT / STEPS * _table("korean")), np.float32)


def _prior(cost: np.uint8) -> float:
    return LETTER_WEIGHT * (USUAL_LETTER - int(cost) / STEPS)


@cache
def _table(language: str) -> NDArray[np.uint8]:
    with np.load(Path(__file__).with_name("model") / "ngrams.npz") as tables:
        return np.asarray(tables[language])
