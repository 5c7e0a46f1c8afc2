"""The parts of a formula: letters that were drawn together, and the structures that are built of them."""

import re
from dataclasses import dataclass, replace
from itertools import pairwise

from pagegate.processors.extract.big_signs import MATH_AXIS
from pagegate.processors.extract.words import DESCENT
from pagegate.schemas.geometry import Box
from pagegate.schemas.page import Word

OPERATORS = "∑∏∐∫∬∭∮⋃⋂⋀⋁⨁⨂"
OPENING, CLOSING = "([{⟨⌊⌈", ")]}⟩⌋⌉"
PIECES = {
    piece: sign
    for sign, pieces in {"(": "⎛⎜⎝", ")": "⎞⎟⎠", "[": "⎡⎢⎣", "]": "⎤⎥⎦", "{": "⎧⎨⎩", "}": "⎫⎬⎭", "∫": "⌠⎮⌡"}.items()
    for piece in pieces
}
STRETCHY = re.compile(f"[{re.escape(OPENING + CLOSING + OPERATORS)}|‖√]+")
"""Signs that are scaled to their content and centred on the axis, so that their size and baseline say little."""
CAP_HEIGHT = 0.65
SPACE = 0.162
ON_BASELINE, ON_AXIS = 0.09, 0.17
"""How far two atoms of one row may lie apart, by their baselines or by their axes."""
BARE_SCRIPT = re.compile(r"[_^][^\W_]+$")


@dataclass(eq=False)
class Atom:
    text: str
    box: Box
    """Round its ink."""
    size: float
    axis: float
    """The height of a fraction's bar or a minus sign beside it."""
    word: Word
    """The word that gives it its style."""
    centred: bool = False
    """It has an axis, and no baseline of its own."""

    @staticmethod
    def of(word: Word, ink: Box) -> "Atom":
        if STRETCHY.fullmatch(sign := PIECES.get(word.text, word.text)):
            return Atom(sign, ink, min(word.size, 1.1 * ink.height) or word.size, ink.cy, word, centred=True)
        baseline = word.box.y1 - DESCENT * word.size
        return Atom(word.text, ink, word.size, baseline - MATH_AXIS * word.size, word)

    @property
    def baseline(self) -> float:
        return self.axis + MATH_AXIS * self.size

    @property
    def body(self) -> Box:
        """Its box, at least as tall as a capital."""
        top, bottom = self.baseline - CAP_HEIGHT * self.size, self.baseline
        return self.box._replace(y0=min(self.box.y0, top), y1=max(self.box.y1, bottom))

    def is_level(self, other: "Atom") -> bool:
        if self.centred or other.centred:
            return abs(self.axis - other.axis) < ON_AXIS * min(self.size, other.size)
        return abs(self.baseline - other.baseline) < ON_BASELINE * max(self.size, other.size)


def main_atom(row: list[Atom]) -> Atom:
    """The atom that gives a row its size and its baseline."""
    return max(row, key=lambda atom: (not atom.centred, round(atom.size), len(atom.text)))


def joined(row: list[Atom]) -> Atom:
    """One atom for a row, which runs from left to right."""
    if len(row) == 1:
        return row[0]
    main, text = main_atom(row), row[0].text
    for before, atom in pairwise(row):
        text += " " * (atom.box.x0 - before.box.x1 > SPACE * main.size or _would_merge(before, atom)) + atom.text
    return replace(main, text=text, box=Box.around([atom.box for atom in row]))


def _would_merge(before: Atom, atom: Atom) -> bool:
    """Whether, with no space between them, one would seem to be part of the other's script or fraction."""
    if any(each.centred and "/" in each.text for each in (before, atom)):
        return (before.text[-1].isalnum() or before.text[-1] == ")") and (atom.text[0].isalnum() or atom.text[0] == "(")
    return atom.text[0].isalnum() and bool(BARE_SCRIPT.search(before.text))


def split_at_gaps(row: list[Atom], widest: float) -> list[list[Atom]]:
    size, parts, edge = main_atom(row).size, list[list[Atom]](), float("-inf")
    for atom in row:
        if atom.box.x0 - edge > widest * size:
            parts.append([])
        parts[-1].append(atom)
        edge = max(edge, atom.box.x1)
    return parts


def in_rows(atoms: list[Atom]) -> list[list[Atom]]:
    """The atoms that are level with each other, from the top, each row from the left."""
    rows: list[list[Atom]] = []
    for atom in sorted(atoms, key=lambda atom: (atom.centred, -round(atom.size), -len(atom.text))):
        if row := next((each for each in rows if each[0].is_level(atom)), None):
            row.append(atom)
        else:
            rows.append([atom])
    return [sorted(row, key=lambda atom: atom.box.cx) for row in sorted(rows, key=lambda row: row[0].axis)]


def bracketed(text: str, bare: re.Pattern[str]) -> str:
    """The text in brackets, unless it is one term as `bare` has it, or is in one pair already."""
    depth = 0
    for index, character in enumerate(text, 1):
        depth += (character in OPENING) - (character in CLOSING)
        if not depth and (index < len(text) or index == 1):
            return text if bare.fullmatch(text) else f"({text})"
    return text
