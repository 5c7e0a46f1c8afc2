"""Places a line's spaces: the engine says between which letters, and the ink says at which column."""

import re
from bisect import bisect_left
from itertools import accumulate, pairwise
from statistics import median, median_low

from pagegate.processors.ocr.engine import Glyph

SPACE, GULF = 0.2, 0.8
"""A narrower gap than the first is never taken for a space that the engine missed. A wider one than the second is."""
CLEAR_SPACE, KOREAN_SPACE = 0.32, 0.6
"""Wider than the gap between a number and a unit that is set close, and than any gap within a Korean word."""
GLYPH_REACH = 0.62
"""Ink further than this from the centre of every glyph was not read."""
STRAY_BOX = 2.2
"""How far off the box of a word can be, from an engine that does not locate glyphs."""

Cut = tuple[int, int, int]
"""The index of the letter after a space, and the columns where the space begins and ends."""
_Gap = tuple[int, int]
_CLOSE_PAIR = re.compile(r"[A-Z\d-][\d-]|[\d-][A-Z]")
_SYLLABLES = re.compile("[가-힣]+")


def find_spaces(
    letters: list[Glyph], breaks: list[int], runs: list[_Gap], unit: float, exact: bool
) -> tuple[list[Glyph], list[Cut]]:
    """Returns the letters and the spaces. `breaks` are the letters before which the engine read a space.

    Unless the letters' positions are `exact`, they are spread over the words that the ink shows.
    """
    gaps = [(before[1], after[0]) for before, after in pairwise(runs)]
    if exact or not letters:
        cuts = _spaces_read(letters, breaks, gaps, unit)
    else:
        cuts = _aligned(letters, breaks, gaps, (runs[0][0], runs[-1][1]), unit)
        edges = [(0, 0, runs[0][0]), *cuts, (len(letters), runs[-1][1], 0)]
        letters = [glyph for (i, _, x0), (j, x1, _) in pairwise(edges) for glyph in _spread(letters[i:j], x0, x1, unit)]
    return letters, sorted(cuts + _spaces_missed(letters, cuts, gaps, unit, exact))


def text_width(text: str) -> float:
    """Roughly, in ems: a syllable is square, a letter about half as wide, and a stop half of that."""
    return sum(
        1.0 if letter > "\u3000" else 0.3 if letter in ".,:;!'|()[]ilI" else 0.7 if letter.isupper() else 0.56
        for letter in text
    )


def _spread(word: list[Glyph], x0: int, x1: int, unit: float) -> list[Glyph]:
    """A word's letters over its ink, unless that is so much wider that the engine has skipped some of it."""
    widths = [text_width(glyph.text) for glyph in word]
    if x1 - x0 > (1.4 * sum(widths) + 1) * unit:
        return word
    scale = (x1 - x0) / sum(widths)
    return [
        glyph._replace(x=x0 + (end - width / 2) * scale)
        for glyph, width, end in zip(word, widths, accumulate(widths), strict=True)
    ]


def _aligned(letters: list[Glyph], breaks: list[int], gaps: list[_Gap], ends: _Gap, unit: float) -> list[Cut]:
    """Dynamic programming: picks the gaps that best give each word its width, and drops a space without one."""
    text = "".join(glyph.text for glyph in letters)
    before = [0.0, *accumulate(map(text_width, text))]
    usual = median(sorted((x1 - x0 for x0, x1 in gaps), reverse=True)[: len(breaks)] or [unit])
    usual = min(max(usual, 1.3 * SPACE * unit), 0.5 * unit)
    words = [letters[i:j] for i, j in pairwise([0, *breaks, len(letters)])]
    ems = [
        (word[-1].x - word[0].x) / text_width("".join(g.text for g in word[1:]))
        for word in words
        if len(word) > 2 and word[-2].text.isalpha() and word[0].confidence > 0.8
    ]
    em = min(max(median(ems), 0.7 * unit), 1.4 * unit) if ems else unit

    korean = bool(_SYLLABLES.search(text))  # where the engine also reads spaces that are not there

    def misfit(start: Cut, end: Cut) -> float:
        expected = (before[end[0]] - before[start[0]] - 0.1) * em
        trusted = letters[start[0]].confidence > 0.5 and text[start[0] : end[0]].strip(".,").isalpha()
        return min(abs(end[1] - start[2] - expected) / (unit + 0.1 * expected), 2) * (1.5 if trusted else 0.4)

    # For each break, the places that it could be, each with the cheapest way to get there.
    steps: list[list[tuple[float, list[Cut]]]] = [[(0.0, [(0, 0, ends[0])])]]
    for index in [*breaks, len(letters)]:
        guess = (letters[index - 1].x + letters[index].x) / 2 if index < len(letters) else ends[1]
        near = [gap for gap in gaps if abs(gap[0] - guess) < STRAY_BOX * unit or gap[0] < guess < gap[1]]
        places = near if index < len(letters) else [(ends[1], ends[1] + round(usual))]
        options = []
        for x0, x1 in places:
            cut = index, x0, x1
            own = 4 * max(0, 1 - (x1 - x0) / usual) + 0.2 * max(x0 - guess, guess - x1, 0) / unit
            ways = [
                (cost + own + misfit(path[-1], cut) + dropped * (1.3 if korean else 3.0), [*path, cut])
                for dropped, step in enumerate([step for step in steps if step][:-4:-1])
                for cost, path in step
                if path[-1][2] < x0
            ]
            options += [min(ways)] if ways else []
        steps.append(sorted(options)[:5])
    return min(steps[-1])[1][1:-1] if steps[-1] else []


def _spaces_read(letters: list[Glyph], breaks: list[int], gaps: list[_Gap], unit: float) -> list[Cut]:
    """Each space that the engine read, moved to the widest gap in the ink near it."""
    middles = [(x0 + x1) / 2 for x0, x1 in gaps]
    cuts: list[Cut] = []
    for index in breaks:
        before, after = letters[index - 1].x, letters[index].x
        for slack in (0.15 * unit, 0.5 * unit):  # after a row of narrow letters, the engine runs late
            start = max(before - slack, cuts[-1][2] + 1 if cuts else 0)
            near = gaps[bisect_left(middles, start) : bisect_left(middles, after + 0.15 * unit)]
            if found := any(x1 - x0 >= SPACE * unit for x0, x1 in near):
                break
        if cuts and before < cuts[-1][2] and not found:
            cuts[-1] = index, *cuts[-1][1:]  # one gap, with a space read on each side of the narrow letters before it
            continue
        middle = round(max(start, (before + after) / 2))
        near = near if found else [gap for gap in near if gap[1] > before - 0.15 * unit]
        cuts.append((index, *max(near, key=lambda gap: gap[1] - gap[0], default=(middle, middle))))
    usual = median(x1 - x0 for _, x0, x1 in cuts) if len(cuts) > 2 else 0.3 * unit

    def is_space(pair: str, width: int) -> bool:
        """Engines like to put a space within a code, most of all beside the narrow hyphen of a typewriter's face."""
        least = min(0.6 * usual, (2 if "-" in pair else 1) * SPACE * unit)
        return width >= least or not _CLOSE_PAIR.fullmatch(pair)

    return [cut for cut in cuts if is_space(letters[cut[0] - 1].text + letters[cut[0]].text, cut[2] - cut[1])]


def _spaces_missed(letters: list[Glyph], read: list[Cut], gaps: list[_Gap], unit: float, exact: bool) -> list[Cut]:
    """Gaps as wide as the line's spaces between two letters, and gaps beside ink that was not read."""
    taken, split = {cut[1] for cut in read}, {cut[0] for cut in read}
    widths = [
        (x1 - x0) / unit for _, x0, x1 in read if x1 - x0 < 1.2 * GULF * unit
    ]  # not the tab after a list's number
    usual = median_low(widths) if len(widths) > 1 else None
    centres = [letter.x for letter in letters]
    cuts = []
    for (_, start), (x0, x1), (end, _) in zip([(0, 0), *gaps], gaps, [*gaps[1:], (10**9, 0)], strict=False):
        if (width := (x1 - x0) / unit) < SPACE or x0 in taken:
            continue
        index = bisect_left(centres, (x0 + x1) / 2)
        nearest = letters[max(0, index - 1) : index + 1] if exact else []
        if any(_SYLLABLES.match(each.text) and abs((x0 + x1) / 2 - each.x) < 0.4 * unit for each in nearest):
            continue  # the gap between the strokes of one syllable, as in "이"
        # A letter is beside the gap if it is close, or is the wide mark that the gap ends at.
        left, right = (min(max(mark, 1.2 * GLYPH_REACH * unit), 1.1 * unit) for mark in (x0 - start, end - x1))
        before = index > 0 and x0 - centres[index - 1] < left
        after = index < len(letters) and centres[index] - x1 < right
        if before and after:
            index = index if exact else _at_change_of_script(letters, index, split)
            if index not in split and width >= _least_space(letters[index - 1].text + letters[index].text, usual):
                cuts.append((index, x0, x1))
                split.add(index)
        elif exact or (width >= 0.75 * (usual or GULF) and (index in split or not 0 < index < len(letters))):
            cuts.append((index, x0, x1))
    return cuts


def _least_space(pair: str, usual: float | None) -> float:
    """The narrowest gap between these two characters that is a space, in a line whose spaces are `usual`."""
    as_usual = min(0.9 * usual, GULF) if usual else GULF
    if _SYLLABLES.fullmatch(pair):
        return min(max(as_usual, CLEAR_SPACE), KOREAN_SPACE)
    if pair[0].isdigit() and (pair[1] == "°" or (pair[1].isalpha() and not usual)):
        return CLEAR_SPACE
    if _SYLLABLES.search(pair) and pair[1] not in ".,:;)":
        return CLEAR_SPACE
    if pair[0] in ".,;:" and pair[1].isupper():
        return min(max(as_usual, CLEAR_SPACE), 1.1 * CLEAR_SPACE) if (usual or 0) < 0.55 else as_usual
    return as_usual if pair[1].isalpha() and pair[0] not in "°([-'’“‘" else GULF


def _at_change_of_script(letters: list[Glyph], index: int, split: set[int]) -> int:
    """Moves a space by one letter to where the script changes, since the letters' positions are rough."""
    near = (at for at in (index, index - 1, index + 1) if 0 < at < len(letters) and at not in split)
    return next((at for at in near if (letters[at - 1].text > "\u3000") != (letters[at].text > "\u3000")), index)
