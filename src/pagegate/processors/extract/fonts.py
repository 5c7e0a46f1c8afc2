"""Font maps that give plausible but wrong letters."""

from statistics import median

from pagegate.processors.extract.spans import RawLine, angle_of
from pagegate.processors.source import SourcePage

SHORT = frozenset("acemnorsuvwxz" + "авгежзиклмнопстхчшыьэюя")
TALL = frozenset("bdhklABCDEFGHIKLMNOPRSTUVWXYZ" + "бАБВГЕЖЗИКЛМНОПРСТФХЧШЭЮЯ")
HANGING = frozenset("gpqy" + "ру")
FEWEST_LETTERS = 6
WRONG_SHARE = 0.25
"""A shuffled alphabet puts over half of its letters in the wrong class; a script face, a few."""
STEP = 0.1
"""In font sizes: less than any text face's ascender or descender, more than its overshoot."""


def lying_fonts(lines: list[RawLine], source: SourcePage) -> dict[str, str]:
    """The fault of each font whose glyphs are not the letters that it claims."""
    return {
        font: "its glyphs do not have the shapes of the letters that it reports"
        for font, reach in _reaches(lines).items()
        if _shapes_disagree(reach)
    }


def _reaches(lines: list[RawLine]) -> dict[str, dict[str, tuple[float, float]]]:
    """By font and character, how far the ink reaches above and below the baseline, in font sizes."""
    fonts: dict[str, dict[str, tuple[float, float]]] = {}
    for line in lines:
        if angle_of(line):
            continue
        for span in line["spans"]:
            if not span["alpha"] or not span["size"]:
                continue
            reach, size, chars = fonts.setdefault(span["font"], {}), span["size"], span["chars"]
            for index, char in enumerate(chars):
                if char["c"] in reach:
                    continue
                # A ligature's letters after the first have no width, and the first has the ink of all.
                if all(each["bbox"][2] > each["bbox"][0] for each in chars[index : index + 2]):
                    base = char["origin"][1]
                    reach[char["c"]] = (base - char["bbox"][1]) / size, (char["bbox"][3] - base) / size
    return fonts


def _shapes_disagree(reach: dict[str, tuple[float, float]]) -> bool:
    known = {letter: extent for letter, extent in reach.items() if letter in SHORT | TALL | HANGING}
    small = [top for letter, (top, _) in known.items() if letter not in TALL]
    if len(known) < FEWEST_LETTERS or len(small) < FEWEST_LETTERS // 2:
        return False
    x_height = median(sorted(small)[: len(small) // 2 + 1])
    lower = [extent for letter, extent in known.items() if letter.islower()]
    if all(abs(top - x_height) < STEP for top, _ in lower) and sum(depth > STEP for _, depth in lower) <= 1:
        return False  # Small capitals, or a face of capitals alone.
    if all(depth > STEP for _, depth in lower):
        return False  # The boxes are the font's own, not those of its glyphs.
    wrong = sum(
        (top > x_height + STEP) != (letter in TALL) or (depth > STEP) != (letter in HANGING)
        for letter, (top, depth) in known.items()
    )
    return wrong > WRONG_SHARE * len(known) and wrong >= 3
