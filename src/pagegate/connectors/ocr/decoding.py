"""From the built-in model's probabilities to characters, each with its confidence.

Each frame has five distributions: a class, a mark such as an accent, and the three parts of a Hangul syllable. Most
words are read off the likeliest class of each frame. For the others, a beam search lists the spellings that the frames
allow, and `spelling` weighs them. Letters that Latin and Cyrillic draw alike share a class.
"""

import math
import re
import unicodedata
from collections.abc import Sequence
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray

from pagegate.connectors.ocr.network import ALIKE, Floats
from pagegate.connectors.ocr.spelling import NO_SYLLABLE, Spelling, syllable_weights

Indices = NDArray[np.intp]

BLANK = 0
JAMO = (19, 21, 28)
"""The initials, vowels and finals that Hangul syllables are composed of."""
SETTLED, SETTLED_ENGLISH, SETTLED_SYLLABLE = 0.98, 0.9, 0.995
"""With this probability, what the network says of a word needs no weighing against other spellings."""
UNLIKELY, BEAM = 0.002, 12
"""A class with less probability is not tried, and this many spellings are kept."""
GUESS, MOST_GUESSES = 0.5, 3
"""A word with so many characters under this confidence is beyond mending, and the dearest to search."""
REACH = 6
"""Frames to each side of a word that may hold a character of it."""
SPLIT = 0.15
"""The weight of an unlikely space. Many a name or term that is in no dictionary is two words that are."""
LOOK_ALIKE = 0.02
"""The least probability that a letter is its look-alike."""
ENGLISH_MARK = 0.05
"""The weight of an accent in English text, where a speck is likelier."""
UNUSUAL_DOUBT, MOST_ADDED_DOUBT = 20, 0.22
"""A word that is in no dictionary is wrong so many times as often as the network thinks, up to this share."""
_SUPERSCRIPTS = dict(zip("0123456789-+", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺", strict=True))
_WORD, _UNSURE_SPACE = re.compile("[^ ]+"), "\xa0"
"""The words on both sides of an unsure space are weighed as one."""
_Path = tuple[tuple[int, int], ...]
"""The first frame and the class of each character of a spelling."""
_CHARACTER = np.dtype([("index", np.intp), ("peak", np.intp), ("middle", np.float32), ("sure", np.float32)])
"""Its class, the frame that shows it best, the frame of its middle, and its confidence."""
Characters = NDArray[np.void]


class Decoder:
    """Its arguments are the model's configuration."""

    def __init__(
        self, classes: list[str], marks: list[str], syllable: str, unknown: str, raised: str, twins: dict[str, str]
    ) -> None:
        self.outputs = len(classes) + len(marks) + sum(JAMO)
        self._classes, self.spelling = classes, Spelling(twins)
        self._space, self._syllable, self._unknown = map(classes.index, (" ", syllable, unknown))
        self._marked = np.array([[_marked(text, mark, raised) for mark in marks] for text in classes])
        """The character for each class and mark, or an empty text where there is none."""
        self._bears = self._marked != ""
        self._is_accent = np.array([mark not in ("", raised) for mark in marks])
        first_alike = {text: next(each for each in group if each in classes) for group in ALIKE for text in group}
        shapes = [first_alike.get(text, text) for text in classes]
        self._alike = np.equal.outer(shapes, shapes).astype(np.float32)
        self._shapes = str.maketrans({**first_alike, " ": ""})
        """Makes equal the spellings that differ only in spaces and in signs that look the same."""
        self._index_of = {text: index for index, text in enumerate(classes)}
        self._index_of |= {cyrillic: self._index_of[latin] for cyrillic, latin in twins.items()}

    def decode(self, frames: Floats, edges: Sequence[int]) -> tuple[list[str], Floats, Floats]:
        """The characters, the frame of each one's middle, and their confidences. A word ends at each of `edges`."""
        chances = frames[:, : len(self._classes)]
        characters, english = self._corrected(self._greedy(chances), chances, edges)
        picked, peaks, places = characters["index"], characters["peak"], characters["middle"]
        marks = (frames[peaks, len(self._classes) : -sum(JAMO)] + 1e-9) * self._bears[picked]
        marks[np.outer(english, self._is_accent)] *= ENGLISH_MARK
        texts = self._marked[picked, marks.argmax(axis=1)]
        texts[english & (texts == "ı")] = "i"
        sure = characters["sure"] * marks.max(axis=1) / marks.sum(axis=1) * (picked != self._unknown)
        if len(syllables := np.flatnonzero(picked == self._syllable)):
            texts[syllables], chance = _hangul(frames, peaks[syllables], np.diff(syllables) == 1)
            sure[syllables] *= chance
        breaks = np.searchsorted(places, edges[1:-1])
        lines = (self.spelling.in_scripts("".join(line.tolist())) for line in np.split(texts, breaks))
        return list("".join(lines)), places, sure.clip(0, 1)

    def _greedy(self, chances: Floats) -> Characters:
        """Each run of frames with one likeliest class is a character."""
        best, busy = np.full(len(chances), BLANK), np.flatnonzero(chances[:, BLANK] < 0.5)
        best[busy] = chances[busy].argmax(axis=1)
        top = chances[np.arange(len(best)), best]
        changes = np.diff(best, prepend=-1) != 0
        starts = np.flatnonzero(changes)
        peaks, middles = np.lexsort((-top, changes.cumsum()))[starts], (starts + np.append(starts[1:], len(best))) / 2
        peaks, middles = peaks[best[starts] != BLANK], middles[best[starts] != BLANK]
        picked, rows = best[peaks], chances[peaks]
        for step in (-1, 1):  # a blank counts against a character only as far as the next frames agree
            rows[:, BLANK] *= 1 - chances[(peaks + step).clip(0, len(best) - 1), picked]
        sure = np.einsum("ij,ij->i", rows, self._alike[picked]) / rows.sum(axis=1)
        # A character that nearly won another frame may have been lost, which casts doubt on the nearest one.
        if len(peaks) and len(unsure := np.flatnonzero(top < SETTLED)):
            others = chances[unsure]
            others[:, [BLANK, self._space]] = 0
            np.put_along_axis(others, best[(unsure[:, None] + np.arange(-1, 2)).clip(0, len(best) - 1)], 0, axis=1)
            nearest = np.searchsorted((peaks[:-1] + peaks[1:]) / 2, unsure)
            np.minimum.at(sure, nearest, 1 - others.max(axis=1) * (abs(peaks[nearest] - unsure) < 8))
        return np.asarray(np.rec.fromarrays([picked, peaks, middles, sure], _CHARACTER))

    def _corrected(
        self, greedy: Characters, chances: Floats, edges: Sequence[int]
    ) -> tuple[Characters, NDArray[np.bool_]]:
        """The characters with each doubtful word weighed, and which of them stand in English text."""
        text = "".join([self._classes[index] for index in greedy["index"].tolist()])
        peaks, sure = [-1, *greedy["peak"].tolist(), len(chances)], greedy["sure"].tolist()
        lines = np.searchsorted(greedy["middle"], edges).tolist()
        for index in np.flatnonzero((greedy["index"] == self._space) & (greedy["sure"] < SETTLED)).tolist():
            if text[max(0, index - 1) : index].islower() and text[index + 1 : index + 2].islower():
                text = f"{text[:index]}{_UNSURE_SPACE}{text[index + 1 :]}"
        words = [
            (match[0], *match.span(), line)
            for line in range(len(edges) - 1)
            for match in _WORD.finditer(text, lines[line], lines[line + 1])
        ]
        english = self.spelling.in_english([word for word, *_ in words])
        parts, done = [], 0
        for (word, first, last, line), in_english in zip(words, english.tolist(), strict=True):
            needed = SETTLED_ENGLISH if in_english and word.isalpha() else SETTLED
            if min(sure[first:last]) > needed and not self.spelling.is_unusual(word, in_english):
                continue
            if sum(each < GUESS for each in sure[first:last]) >= MOST_GUESSES:
                continue
            start = max(edges[line], peaks[first] + 1, peaks[first + 1] - REACH)
            end = min(edges[line + 1], peaks[last + 1], peaks[last] + REACH + 1)
            if weighed := self._weighed(chances[start:end], start, in_english):
                parts += [greedy[done:first], np.array(weighed, _CHARACTER)]
                done = last
        characters = np.concatenate([*parts, greedy[done:]], dtype=_CHARACTER)
        starts = [peaks[first + 1] - 2 for _, first, _, _ in words[1:]]
        return characters, np.append(english, False)[np.searchsorted(starts, characters["peak"])]

    def _weighed(self, chances: Floats, start: int, english: bool) -> list[tuple[int, int, float, float]]:
        """The likeliest spelling of the word in these frames. Each character has the word's posterior probability."""
        found = _beam_search(chances, self._space)
        totals: dict[str, float] = {}
        spellings = []
        for chance, path in [*found, *self._respelt(*found[0], chances, english)]:
            text = "".join([self._classes[index] for _, index in path])
            shape = text.translate(self._shapes)
            weighed = chance * self.spelling.weight(text, english)
            totals[shape] = totals.get(shape, 0) + weighed
            spellings.append((weighed, shape, text, path))
        _, shape, text, path = max(spellings, key=lambda each: (totals[each[1]], each[0]))
        sure = totals[shape] / sum(totals.values())
        if self.spelling.is_malformed(text):
            sure = min(sure, 1 - MOST_ADDED_DOUBT)
        elif self.spelling.is_unusual(text, english):
            sure = min(sure, 1 - min(MOST_ADDED_DOUBT, UNUSUAL_DOUBT * (1 - sure)))
        return [
            (index, start + frame + int(chances[frame : frame + 2, index].argmax()), start + frame + 0.75, sure)
            for frame, index in path
        ]

    def _respelt(self, chance: float, path: _Path, chances: Floats, english: bool) -> list[tuple[float, _Path]]:
        """Spellings that the network may have ruled out, since print draws them so nearly alike."""
        text = "".join([self._classes[index] for _, index in path])
        variants = []
        for other in self.spelling.look_alikes(text, english):
            classes = [self._index_of.get(each, old) for each, (_, old) in zip(other, path, strict=False)]
            odds = (
                (chances[frame, new] + LOOK_ALIKE) / (chances[frame, old] + LOOK_ALIKE)
                for (frame, old), new in zip(path, classes, strict=True)
            )
            variants.append((chance * math.prod(odds), tuple(zip((frame for frame, _ in path), classes, strict=True))))
        return variants


def _beam_search(chances: Floats, space: int) -> list[tuple[float, _Path]]:
    """CTC prefix beam search. Returns spellings with their probabilities, the likeliest first."""
    options: list[list[tuple[int, float]]] = [[] for _ in chances]
    frames, classes = np.nonzero(chances > UNLIKELY)
    for frame, index, chance in zip(frames.tolist(), classes.tolist(), chances[frames, classes].tolist(), strict=True):
        if index != space:
            options[frame].append((index, chance))
        elif 2 < frame < len(chances) - 3:
            options[frame].append((index, chance if chance > 0.5 else chance * SPLIT))
        else:
            options[frame].append((BLANK, chance))
    # By the spelling so far and the last frame's class: its probability, and the first path that was found to it.
    beam: list[tuple[tuple[str, int], tuple[float, _Path]]] = [(("", BLANK), (1.0, ()))]
    for frame, choices in enumerate(options):
        if frame and len(choices) == len(options[frame - 1]) == 1 and choices[0][0] == options[frame - 1][0][0]:
            continue
        grown: dict[tuple[str, int], tuple[float, _Path]] = {}
        choices.sort(key=itemgetter(1), reverse=True)
        least = UNLIKELY * beam[0][1][0] * choices[0][1] if choices else 0
        for (spelling, last), (so_far, path) in beam:
            for index, chance in choices:
                if (joint := so_far * chance) < least:
                    break
                adds = index and index != last
                key = spelling + chr(index) if adds else spelling, index
                if known := grown.get(key):
                    grown[key] = known[0] + joint, known[1]
                else:
                    grown[key] = joint, (*path, (frame, index)) if adds else path
        beam = sorted(grown.items(), key=lambda entry: -entry[1][0])[:BEAM]
    return sorted((found for _, found in beam), reverse=True)


def _marked(text: str, mark: str, raised: str) -> str:
    if not mark:
        return text
    if mark == raised:
        return _SUPERSCRIPTS.get(text, "")
    composed = unicodedata.normalize("NFC", text + mark)
    return composed if text.isascii() and len(composed) == 1 and ("À" <= composed <= "ž" or composed in "ȘșȚț") else ""


def _hangul(frames: Floats, peaks: Indices, joined: NDArray[np.bool_]) -> tuple[list[str], Floats]:
    """The likeliest syllable around each peak, and its probability. `joined` says which touch the next one."""
    near = (peaks[:, None] + np.arange(-1, 2)).clip(0, len(frames) - 1)
    parts = np.split(np.cbrt(frames[near, -sum(JAMO) :].prod(axis=1) + 1e-20), np.cumsum(JAMO[:2]), axis=1)
    parts = [part / part.sum(axis=1, keepdims=True) for part in parts]
    codes = np.ravel_multi_index([part.argmax(axis=1) for part in parts], JAMO)
    chances = np.prod([part.max(axis=1) for part in parts], axis=0)
    for index in np.flatnonzero(chances < SETTLED_SYLLABLE).tolist():
        initial, vowel, final = (part[index] for part in parts)
        joint = np.outer(np.outer(initial, vowel), final).ravel()
        candidates = np.flatnonzero(joint > 1e-4 * chances[index])
        before = codes[index - 1] if index and joined[index - 1] else NO_SYLLABLE
        after = codes[index + 1] if index < len(joined) and joined[index] else NO_SYLLABLE
        weighed = joint[candidates] * syllable_weights(before, candidates, after)
        codes[index], chances[index] = candidates[weighed.argmax()], weighed.max() / weighed.sum()
    return [chr(ord("가") + code) for code in codes.tolist()], chances
