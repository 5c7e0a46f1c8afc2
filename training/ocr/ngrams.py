"""Makes what the line model's decoder weighs doubtful words by: English words, Russian 4-grams and Korean bigrams.

python training/ocr/ngrams.py DATA OUT
"""

import random
import re
import shutil
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import alphabet
import numpy as np
from texts import Texts

RUSSIAN = alphabet.RUSSIAN.replace("ё", "")
"""The decoder weighs a word before it puts on the marks."""
ORDER = 4
SHORT_WORD_USES = 10
STEPS = 8
"""The Russian table holds negative natural logarithms, in so many steps to the unit."""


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


def syllable_pairs(words: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """Each pair of Hangul syllables as one number, in order, and its count. A word's edge is one more syllable."""
    edge = ord("힣") + 1 - ord("가")
    codes = np.array([ord(each) - ord("가") if "가" <= each <= "힣" else edge for each in " ".join(words)])
    pairs, counts = np.unique(codes[:-1] * (edge + 1) + codes[1:], return_counts=True)
    return pairs[:-1], counts[:-1]  # the last is two edges


def main(root: Path, out: Path) -> None:
    texts = Texts(root, chance := random.Random(0))
    words = Counter(
        re.findall("[а-яё]+", " ".join([*inflected(root, chance), *texts.prose["ru"] * 2]).lower().replace("ё", "е"))
    )
    russian = np.round(-STEPS * np.log(letter_table(words))).clip(0, 14 * STEPS).astype(np.uint8)
    pairs, counts = syllable_pairs([*texts.words["ko"], *texts.prose["ko"] * 2])
    korean = {"korean_steps": np.diff(pairs, prepend=0).astype(np.uint32), "korean_counts": counts.astype(np.uint16)}
    # Most short entries are abbreviations and symbols, which any misreading would match.
    usage = Counter(re.findall("[a-z]+", " ".join(texts.prose["en"]).lower()))
    english = {word for word in map(str.lower, texts.words["en"]) if len(word) > 3 or usage[word] >= SHORT_WORD_USES}
    listed = np.frombuffer("\n".join(sorted(english)).encode(), np.uint8)
    np.savez_compressed(out / "ngrams.npz", english=listed, russian=russian, **korean)
    shutil.copyfile(root / "usr/share/doc/wamerican/copyright", out / "WORDLIST-COPYRIGHT")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
