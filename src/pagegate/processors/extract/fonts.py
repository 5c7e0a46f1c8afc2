"""Font maps that give plausible but wrong letters."""

from operator import itemgetter
from statistics import median
from typing import NamedTuple

from pagegate.processors.extract.font_files import PLAIN, Extent, Extents, family_of, files_by_family
from pagegate.processors.extract.spans import RawLine, angle_of
from pagegate.processors.source import SourcePage
from pagegate.schemas.geometry import Transform

SHORT = frozenset("acemnorsuvwxz" + "авгежзиклмнопстхчшыьэюя")
TALL = frozenset("bdhklABCDEFGHIKLMNOPRSTUVWXYZ" + "бАБВГЕЖЗИКЛМНОПРСТФХЧШЭЮЯ")
HANGING = frozenset("gpqy" + "ру")
FEWEST_LETTERS = 6
WRONG_SHARE = 0.25
"""A shuffled alphabet puts over half of its letters in the wrong class; a script face, a few."""
STEP = 0.1
"""In font sizes: less than any text face's ascender or descender, more than its overshoot."""
_character = itemgetter("c")


class Dispute(NamedTuple):
    """A glyph that the file's /ToUnicode calls one thing, and the embedded font's own character map another."""

    font: str
    origin: tuple[float, float]
    claimed: str
    own: str


def lying_fonts(extents: Extents, disputes: list[Dispute]) -> dict[str, str]:
    """The fault of each font whose glyphs are not the letters that it claims."""
    misshapen = [font for font, reach in extents.items() if _shapes_disagree(reach)]
    at_odds = [dispute.font for dispute in disputes if dispute.claimed.lower() != dispute.own.lower()]
    return {
        **dict.fromkeys(misshapen, "its glyphs do not have the shapes of the letters that it reports"),
        **dict.fromkeys(at_odds, "the file and the font disagree on what its glyphs are"),
    }


def restore_capitals(lines: list[RawLine], disputes: list[Dispute]) -> None:
    """Text that was styled as capitals may leave a capital's glyph mapped to the small letter, for the whole font."""
    capitals = {_place(each.origin) for each in disputes if each.own == each.claimed.upper()}
    if capitals:
        for char in (char for line in lines for span in line["spans"] for char in span["chars"]):
            if char["c"] in PLAIN and _place(char["origin"]) in capitals:
                char["c"] = char["c"].upper()


def _place(origin: tuple[float, float]) -> tuple[float, float]:
    return round(origin[0], 1), round(origin[1], 1)


def find_disputes(source: SourcePage, transform: Transform) -> list[Dispute]:
    """This finds a single swapped digit, which shapes cannot show, but only in a font that has kept its map."""
    maps = {name: [file.overruled_letters for file in files] for name, files in files_by_family(source).items()}
    # Glyph numbers mean nothing unless it is known which font they are from.
    sure = {name: own[0] for name, own in maps.items() if own[0] and all(other == own[0] for other in own)}
    # A ligature is reported as its first letter, but is no glyph of the map.
    return [
        Dispute(span["font"], origin, chr(code), own[glyph])
        for span in (source.glyphs(transform) if sure else ())
        if (own := sure.get(family_of(span["font"])))
        for code, glyph, origin, _ in span["chars"]
        if glyph in own and ord(own[glyph]) != code and chr(code) in PLAIN
    ]


def measure_glyphs(lines: list[RawLine]) -> Extents:
    fonts: Extents = {}
    for line in lines:
        if angle_of(line):
            continue
        for span in line["spans"]:
            # Where a file types no spaces, MuPDF makes a span of each that it infers.
            if (len(span["chars"]) == 1 and span["chars"][0]["c"] == " ") or not span["alpha"] or not span["size"]:
                continue
            reach, size, chars = fonts.setdefault(span["font"], {}), span["size"], span["chars"]
            if reach.keys() >= set(map(_character, chars)):
                continue
            for index, char in enumerate(chars):
                if char["c"] in reach:
                    continue
                # A ligature's letters after the first have no width, and the first has the ink of all.
                if all(each["bbox"][2] > each["bbox"][0] for each in chars[index : index + 2]):
                    base = char["origin"][1]
                    top, depth = (base - char["bbox"][1]) / size, (char["bbox"][3] - base) / size
                    # A character from /ActualText has no glyph, and gets the font's height.
                    if top + depth < 0.99 or not char["c"].isalnum():
                        reach[char["c"]] = Extent(top, depth, (char["bbox"][2] - char["bbox"][0]) / size)
    return fonts


def _shapes_disagree(reach: dict[str, Extent]) -> bool:
    known = {letter: extent[:2] for letter, extent in reach.items() if letter in SHORT | TALL | HANGING}
    small = [top for letter, (top, _) in known.items() if letter not in TALL]
    if len(known) < FEWEST_LETTERS or len(small) < FEWEST_LETTERS // 2:
        return False
    x_height = median(sorted(small)[: len(small) // 2 + 1])
    lower = [extent for letter, extent in known.items() if letter.islower()]
    if all(abs(top - x_height) < STEP for top, _ in lower) and sum(depth > STEP for _, depth in lower) <= 1:
        return False  # Small capitals, or a face of capitals alone.
    wrong = sum(
        (top > x_height + STEP) != (letter in TALL) or (depth > STEP) != (letter in HANGING)
        for letter, (top, depth) in known.items()
    )
    return wrong > WRONG_SHARE * len(known) and wrong >= 3
