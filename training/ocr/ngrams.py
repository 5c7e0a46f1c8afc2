"""Counts the letter n-grams with which the line model's decoder weighs doubtful Russian words and Korean syllables.

python training/ocr/ngrams.py DATA OUT
"""

import random
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from alphabet import RUSSIAN
from texts import Texts

ORDER = 4
STEPS = 8
"""A table holds negative natural logarithms, in so many steps to the unit."""


def inflected(root: Path, chance: random.Random) -> Iterator[str]:
    """Each word of the Russian spelling dictionary, and a few of its forms."""
    rules = defaultdict(list)
    for line in (root / "usr/share/hunspell/ru_RU.aff").read_text().splitlines():
        if line.startswith("SFX") and len(fields := line.split()) > 4:
            _, flag, strip, add, condition = fields[:5]
            rules[flag].append((len(strip.strip("0")), add.strip("0"), re.compile(f"{condition}$")))
    for line in (root / "usr/share/hunspell/ru_RU.dic").read_text().splitlines()[1:]:
        word, _, flags = line.partition("/")
        ending = word[-6:]
        forms = [word[: len(word) - cut] + add for f in flags for cut, add, fits in rules[f] if fits.search(ending)]
        yield from [word, *chance.sample(forms, min(3, len(forms)))]


def letter_table(words: Counter[str]) -> np.ndarray:
    """The probability of a letter after those before it, by Witten-Bell smoothing. Index 0 is a word's edge."""
    size = len(RUSSIAN) + 1
    counts = np.zeros((size,) * ORDER)
    for word, count in words.items():
        codes = [0] * (ORDER - 1) + [RUSSIAN.index(letter) + 1 for letter in word] + [0]
        for start in range(len(codes) - ORDER + 1):
            counts[tuple(codes[start : start + ORDER])] += count
    chances = np.full(size, 1 / size)
    for order in range(1, ORDER + 1):
        seen = counts.sum(axis=tuple(range(ORDER - order)))
        kinds = np.maximum((seen > 0).sum(axis=-1, keepdims=True), 1)
        chances = (seen + kinds * chances) / (seen.sum(axis=-1, keepdims=True) + kinds)
    return chances


def main(root: Path, out: Path) -> None:
    texts = Texts(root, chance := random.Random(0))
    words = Counter(re.findall("[а-яё]+", " ".join([*inflected(root, chance), *texts.prose["ru"] * 2]).lower()))
    syllables = np.zeros(ord("힣") - ord("가") + 1)
    for source in (texts.words["ko"], texts.prose["ko"]):
        codes = [ord(each) - ord("가") for each in re.findall("[가-힣]", "".join(source))]
        syllables += np.bincount(codes, minlength=len(syllables)) / len(codes) / 2
    tables = {"russian": letter_table(words), "korean": syllables + 1e-7}
    costs = {
        name: np.round(-STEPS * np.log(table)).clip(0, 14 * STEPS).astype(np.uint8) for name, table in tables.items()
    }
    np.savez_compressed(out / "ngrams.npz", **costs)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
