"""Fractions and roots, which their bars give away."""

import re
from dataclasses import replace

from pagegate.processors.extract.formulas.atoms import Atom, bracketed, joined, split_at_gaps
from pagegate.processors.extract.formulas.rows import read_rows
from pagegate.schemas.geometry import Box

LONGEST_BAR = 25.0
"""A longer rule parts text, and is no fraction's bar."""
TERM_GAP = 0.6
"""The widest gap between a bar and its numerator or its denominator."""
WIDEST_SPACE = 0.9
"""Terms with a wider gap in them are the cells of a table."""
SCRIPTS = r"(?:[²³¹⁰-₉ʰ-˿ᴬ-ᶿ′\u0300-\u036f\u20d7]|[_^](?:[^\W_]+|\([^()]+\)))*"
TERM = re.compile(rf"\d+(?:[.,]\d+)?|[^\W\da-z]{{2,}}|[^\W\d]{{4,}}|√?(?:[\w∆]|\|[^|]+\||\([^()]+\)){SCRIPTS}")
"""It needs no brackets."""
TYPED_BAR = re.compile("[―─]+|[-–—_]{4,}")
RADICAND = re.compile(r"\d+|\w")


def join_at_bars(atoms: list[Atom], strokes: list[Box]) -> tuple[list[Atom], list[Box]]:
    """The atoms with each fraction and root made one, the shortest first, and the strokes that were their bars."""
    bars, typed = [], {atom.box: atom for atom in atoms if TYPED_BAR.fullmatch(atom.text)}
    atoms, strokes = [atom for atom in atoms if atom.box not in typed], [*strokes, *typed]
    for bar in sorted(strokes, key=lambda bar: bar.width):
        sign = next((atom for atom in atoms if atom.text == "√" and is_root_bar(bar, atom.box, atom.size)), None)
        if found := _root(sign, bar, atoms) if sign else _fraction(bar, atoms, strokes):
            whole, parts = found
            atoms = [atom for atom in atoms if atom not in parts] + [whole]
            bars.append(bar)
    return atoms + [atom for box, atom in typed.items() if box not in bars], bars


def is_root_bar(bar: Box, sign: Box, size: float) -> bool:
    return abs(bar.x0 - sign.x1) < size / 4 and abs(bar.cy - sign.y0) < size / 4


def fraction_text(numerator: str, denominator: str) -> str:
    return f"{bracketed(numerator, TERM)}/{bracketed(denominator, TERM)}"


def _root(sign: Atom, bar: Box, atoms: list[Atom]) -> tuple[Atom, list[Atom]] | None:
    under = [atom for atom in atoms if bar._replace(y1=sign.box.y1).holds_centre(atom.box)]
    if not (radicand := _one_row(under)):
        return None
    text, box = "√" + bracketed(radicand.text, RADICAND), Box.around((sign.box, radicand.box, bar))
    return replace(radicand, text=text, box=box), [sign, *under]


def _fraction(bar: Box, atoms: list[Atom], strokes: list[Box]) -> tuple[Atom, list[Atom]] | None:
    spanned = [atom for atom in atoms if bar.x0 - atom.size / 4 < atom.box.x0 and atom.box.x1 < bar.x1 + atom.size / 4]
    over = _term(bar, [atom for atom in spanned if atom.box.y1 < bar.y1 + 1])
    under = _term(bar, [atom for atom in spanned if atom.box.y0 > bar.y0 - 1 and atom not in over])
    if not ((top := _one_row(over)) and (bottom := _one_row(under))):
        return None
    size = max(top.size, bottom.size)
    off_centre = max(abs(top.box.cx - bar.cx), abs(bottom.box.cx - bar.cx))
    if off_centre > size / 2 or max(top.box.width, bottom.box.width) < bar.width - 1.2 * size:
        return None
    text, box = fraction_text(top.text, bottom.text), Box.around((top.box, bottom.box, bar))
    whole = Atom(text, box, size, bar.cy, top.word, centred=True)
    # An underline, or the rule over a total, stands on no line of text and in no larger fraction.
    beside = (atom for atom in atoms if -1.2 * atom.size < atom.box.x_overlap(bar) < 1)
    around = (each for each in strokes if each.x0 < bar.x0 < bar.x1 < each.x1 < each.x0 + LONGEST_BAR * size)
    if any(abs(atom.axis - bar.cy) < atom.size / 4 for atom in beside) or any(box.touches(e, size) for e in around):
        return whole, over + under
    return None


def _term(bar: Box, side: list[Atom]) -> list[Atom]:
    """The atoms on one side that stand close to the bar, and those that are level with them."""
    term = [atom for atom in side if atom.body.y_overlap(bar) > -TERM_GAP * atom.size]
    for atom in term:
        term += [each for each in side if each not in term and each.body.y_overlap(atom.body) > 0.1 * atom.size]
    return term


def _one_row(atoms: list[Atom]) -> Atom | None:
    rows = read_rows(atoms)
    return joined(rows[0]) if len(rows) == 1 and len(split_at_gaps(rows[0], WIDEST_SPACE)) == 1 else None
