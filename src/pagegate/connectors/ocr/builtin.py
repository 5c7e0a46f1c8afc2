"""pagegate's own line model, which reads Latin, Cyrillic and Hangul in one line and ships in the package.

It is a small convolutional CTC network, made by `training/ocr/train.py`. Letters that Latin and Cyrillic draw alike
share a class, and a Hangul syllable is one class whose three parts are predicted beside it.
"""

import json
import re
from collections.abc import Sequence
from functools import cache, cached_property, partial
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from pagegate.connectors.models import PaddleModel
from pagegate.connectors.ocr.network import ALIKE, Floats, Runtime, line_input
from pagegate.connectors.ocr.spelling import RUSSIAN, is_oddly_spelt, likeliest_russian, syllable_prior
from pagegate.processors.ocr.engine import UNKNOWN, Effort, Glyph, Gray

MODEL = PaddleModel("pagegate_line", Path(__file__).with_name("model"))
HEIGHT, INK_HEIGHT, FRAME = 32, 28, 4
"""The height of the input, that of a line's ink within it, and the pixels for each step of the output."""
CONTEXT = 64
"""How far the network sees to each side. Lines lie this far apart, and windows overlap by twice as much."""
WIDTHS = (512, 2048)
STRETCH: dict[Effort, float] = {"quick": 1.0, "wide": 1.12, "thorough": 0.9}
JAMO = (19, 21, 28)
"""The initials, vowels and finals that Hangul syllables are composed of."""
SPELLING_PRIOR = (1, 0.5, 0.5, 0.03)
"""The weight of a word in small letters, with a capital, in capitals, and in any other mix."""
SETTLED = 0.99
"""With this probability, what the network says needs no weighing against other spellings."""
ABBREVIATION = 3
"""So few letters may be any letters at all."""
ODD_WORD = 0.75
"""The most confidence that an oddly spelt word gets, which sends it to a second reader."""
SAME_SHAPE = ("3Зз", "6б", "0Oo")
BLANK = 0


class BuiltinRecognizer:
    name = "pagegate"
    locates_glyphs = needs_headroom = True

    def __init__(self, runtime: Runtime) -> None:
        self._network = cache(partial(runtime.load, MODEL))

    @property
    def revisions(self) -> dict[str, str]:
        return {MODEL.name: MODEL.sha256}

    def read(self, lines: Sequence[Gray], effort: Effort) -> list[list[Glyph]]:
        if not lines:
            return []
        fitted = [_fit(line, STRETCH[effort]) for line in lines]
        frames = self._run(np.hstack([image for image, _ in fitted]))
        readings, start = [], 0
        for image, scale in fitted:
            end = start + image.shape[1] // FRAME
            glyphs = self._decoder.decode(frames[start:end])
            readings.append([Glyph(text, (x - CONTEXT / 2) / scale, confidence) for text, x, confidence in glyphs])
            start = end
        return readings

    @cached_property
    def _decoder(self) -> "_Decoder":
        return _Decoder(**json.loads(MODEL.config.read_bytes()))

    def _run(self, ribbon: Gray) -> Floats:
        """The probabilities of each frame of lines that are laid end to end."""
        total, start, parts = ribbon.shape[1], 0, []
        ribbon = np.pad(ribbon, ((0, 0), (CONTEXT, WIDTHS[-1])), constant_values=255)
        while start < total:
            width = WIDTHS[0] if total - start <= 2 * (WIDTHS[0] - 2 * CONTEXT) else WIDTHS[-1]
            frames = self._network((HEIGHT, width))(line_input(ribbon[:, start : start + width]))
            parts.append(frames[CONTEXT // FRAME : -CONTEXT // FRAME].copy())
            start += width - 2 * CONTEXT
        return np.concatenate(parts)


def _fit(line: Gray, stretch: float) -> tuple[Gray, float]:
    """A line at the network's height, between margins, and its horizontal scale."""
    width = max(2, round(stretch * line.shape[1] * INK_HEIGHT / len(line)))
    image = np.full((HEIGHT, -(-(width + CONTEXT) // 8) * 8), 255, np.uint8)
    top, method = (HEIGHT - INK_HEIGHT) // 2, cv2.INTER_AREA if len(line) > 40 else cv2.INTER_LINEAR
    resized = cv2.resize(line, (width, INK_HEIGHT), interpolation=method)
    image[top : top + INK_HEIGHT, CONTEXT // 2 : CONTEXT // 2 + width] = resized
    return image, width / line.shape[1]


def _is_odd(word: str) -> bool:
    return len(word) > ABBREVIATION and not word.isascii() and not word.isupper() and is_oddly_spelt(word)


class _Decoder:
    """Greedy CTC decoding, in which each run of letters is all Latin or all Cyrillic."""

    def __init__(self, classes: list[str], syllable: str, unknown: str, twins: dict[str, str]) -> None:
        self._classes, self._syllable, self._unknown = classes, classes.index(syllable), classes.index(unknown)
        self._to_cyrillic = str.maketrans({latin: cyrillic for cyrillic, latin in twins.items()})
        latin = np.array([text.isascii() and text.isalpha() for text in classes])
        cyrillic = np.array(["Ѐ" <= text.translate(self._to_cyrillic) <= "ӿ" for text in classes])
        upper = np.array([text.isupper() for text in classes])
        self._letter = latin | cyrillic
        cases = [(~upper, ~upper), (upper, ~upper), (upper, upper), (self._letter, self._letter)]
        self._spellings = np.array([[script & a, script & b] for script in (latin, cyrillic) for a, b in cases])
        """For each script and use of capitals: the classes that may begin a word, and those that may follow."""
        small = "".join(latin for cyrillic, latin in twins.items() if cyrillic.islower())
        self._plain = re.compile(f"[A-Za-z][a-z]*|[А-яЁё{''.join(twins.values())}][а-яё{small}]*")
        self._russian = [[classes.index(twins.get(each, each)) for each in case] for case in (RUSSIAN, RUSSIAN.upper())]
        self._alike = np.eye(len(classes), dtype=np.float32)
        for group in ALIKE:
            members = [classes.index(text) for text in group if text in classes]
            self._alike[np.ix_(members, members)] = 1

    def decode(self, frames: Floats) -> list[Glyph]:
        chances = frames[:, : len(self._classes)]
        best = chances.argmax(axis=1)
        starts = np.flatnonzero(np.diff(best, prepend=-1))
        ends = np.append(starts[1:], len(best))
        starts, ends = starts[best[starts] != BLANK], ends[best[starts] != BLANK]
        if not len(starts):
            return []
        top = chances.max(axis=1)
        peaks = np.array([start + top[start:end].argmax() for start, end in zip(starts, ends, strict=True)])
        kept = self._without_doubles(peaks, best[peaks], top[peaks])
        starts, ends, peaks = starts[kept], ends[kept], peaks[kept]
        rows, picked = self._at_peaks(chances, peaks), best[peaks]
        texts = [self._classes[index] for index in picked]
        sure = (rows * self._alike[picked]).sum(axis=1)
        sure[picked == self._unknown] = 0
        letters = self._letter[picked] | (picked == self._unknown)
        for start, end in np.flatnonzero(np.diff(letters, prepend=False, append=False)).reshape(-1, 2).tolist():
            text, span = "".join(texts[start:end]), slice(start, end)
            word = text if text.isascii() else text.translate(self._to_cyrillic)
            if self._plain.fullmatch(text) and sure[span].min() > SETTLED and not _is_odd(word):
                texts[span] = word
            elif UNKNOWN not in text:
                texts[span], sure[span] = self._in_one_script(rows[span])
            elif len(re.findall("[А-я]", text)) > text.count(UNKNOWN):
                texts[span], sure[span] = self._in_russian(rows[span])
        if len(syllables := np.flatnonzero(picked == self._syllable)):
            read, chance = self._hangul(frames, peaks[syllables])
            sure[syllables] *= chance
            for index, text in zip(syllables.tolist(), read, strict=True):
                texts[index] = text
        self._doubt_lost(chances, best, peaks, sure)
        glyphs = map(Glyph, texts, ((starts + ends) * FRAME / 2).tolist(), sure.clip(0, 1).tolist())
        return [glyph for glyph in glyphs if glyph.text]

    def _without_doubles(self, peaks: NDArray[np.intp], picked: NDArray[np.intp], sure: Floats) -> NDArray[np.bool_]:
        """One character may be given as two look-alikes in frames side by side. The less sure one is dropped."""
        kept = np.ones(len(peaks), bool)
        for index in np.flatnonzero(np.diff(peaks) <= 2).tolist():
            pair = {self._classes[picked[index]], self._classes[picked[index + 1]]}
            if len(pair) == 2 and any(pair <= set(group) for group in SAME_SHAPE):
                kept[index + int(sure[index + 1] < sure[index])] = False
        return kept

    def _at_peaks(self, chances: Floats, peaks: NDArray[np.intp]) -> Floats:
        """Each character's probabilities. A blank counts against it only as far as the next frames agree."""
        rows = chances[peaks]
        own = rows.argmax(axis=1)
        for step in (-1, 1):
            rows[:, BLANK] *= 1 - chances[(peaks + step).clip(0, len(chances) - 1), own]
        return np.asarray(rows / rows.sum(axis=1, keepdims=True))

    def _doubt_lost(self, chances: Floats, best: NDArray[np.intp], peaks: NDArray[np.intp], sure: Floats) -> None:
        """A character that nearly won a blank frame may have been lost, which casts doubt on the nearest one."""
        for frame in np.flatnonzero((best == BLANK) & (chances[:, BLANK] < 0.85)):
            others = chances[frame].copy()
            others[[BLANK, self._classes.index(" "), *best[max(0, frame - 2) : frame + 3]]] = 0
            nearest = np.abs(peaks - frame + 0.1).argmin()
            sure[nearest] = min(sure[nearest], 1 - others.max())

    def _in_one_script(self, rows: Floats) -> tuple[list[str], Floats]:
        """The likeliest spelling of a run of letters, and each letter's probability. A tie goes to Latin."""
        allowed = self._spellings[:, np.minimum(np.arange(len(rows)), 1)] * (rows + 1e-7)
        within = allowed / (mass := allowed.sum(axis=2, keepdims=True))
        scores = np.log(mass).sum(axis=(1, 2)) + np.log(SPELLING_PRIOR * 2)
        weights = np.exp(scores - scores.max())
        best = int(scores.argmax())
        picked = allowed[best].argmax(axis=1)
        chances = np.tensordot(weights / weights.sum(), within, 1)[np.arange(len(rows)), picked]
        text = "".join(self._classes[index] for index in picked)
        if not text.isascii() and len(text) > ABBREVIATION:
            return self._in_russian(rows)
        # A letter that had to be forced into the word's script is in doubt, however clear the rest is.
        fit = np.minimum(1, 10 * mass[best, :, 0]) * (rows @ self._letter)
        return list(text if text.isascii() else text.translate(self._to_cyrillic)), chances * fit

    def _in_russian(self, rows: Floats) -> tuple[list[str], Floats]:
        """A word's letters are chosen whatever their case, and then its case as a whole."""
        small, capital = rows[:, self._russian[0]] + 1e-7, rows[:, self._russian[1]] + 1e-7
        picked, sure = likeliest_russian(small + capital, rows[:, BLANK])
        places = np.arange(len(rows))
        upper = (capital / (small + capital))[places, picked].clip(0.01, 0.99)
        cases = [places < 0, places == 0, places >= 0, upper > 0.5]
        priors = *SPELLING_PRIOR[:-1], SPELLING_PRIOR[-1] ** (len(rows) / ABBREVIATION)
        case = cases[np.argmax([np.where(each, upper, 1 - upper).prod() for each in cases] * np.array(priors))]
        texts = [(RUSSIAN.upper() if case[at] else RUSSIAN)[index] * (index >= 0) for at, index in enumerate(picked)]
        # The prior chooses among letters. It cannot make a letter of what the network saw as none of them.
        seen = np.minimum(1, 2 * ((small + capital).sum(axis=1) + rows[:, BLANK] * (np.array(picked) < 0)))
        chances = sure * seen
        for at in np.flatnonzero(np.array(picked) < 0):
            chances = np.minimum(chances, np.where(abs(places - at) == 1, chances[at], 1))
        return texts, np.minimum(chances, ODD_WORD if _is_odd("".join(texts)) else 1)

    def _hangul(self, frames: Floats, peaks: NDArray[np.intp]) -> tuple[list[str], Floats]:
        """The likeliest syllable in the three frames around each peak, and its probability."""
        near = (peaks[:, None] + np.arange(-1, 2)).clip(0, len(frames) - 1)
        parts = np.split(np.cbrt(frames[near, len(self._classes) :].prod(axis=1) + 1e-20), np.cumsum(JAMO[:2]), axis=1)
        parts = [part / part.sum(axis=1, keepdims=True) for part in parts]
        codes = np.ravel_multi_index([part.argmax(axis=1) for part in parts], JAMO)
        chances = np.prod([part.max(axis=1) for part in parts], axis=0)
        for index in np.flatnonzero(chances < SETTLED):
            initial, vowel, final = (part[index] for part in parts)
            joint = np.outer(np.outer(initial, vowel), final).ravel() * syllable_prior()
            codes[index], chances[index] = joint.argmax(), joint.max() / joint.sum()
        return [chr(ord("가") + code) for code in codes.tolist()], chances
