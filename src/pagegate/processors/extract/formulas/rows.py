"""Brings powers, indexes, limits and the rows of a matrix onto the row that they belong to."""

import re
from collections import defaultdict
from dataclasses import replace
from itertools import pairwise

from pagegate.processors.extract import letters
from pagegate.processors.extract.formulas.atoms import (
    CLOSING,
    OPENING,
    OPERATORS,
    SPACE,
    Atom,
    bracketed,
    in_rows,
    joined,
    split_at_gaps,
)
from pagegate.schemas.geometry import Box

SMALLER, SAME_SIZE = 0.9, 1.06
"""The fonts of one formula may be scaled a little to match each other."""
SCRIPT_GAP = -0.7, 0.24
"""From a base to its script. The lower limit of an integral tucks in under it."""
WIDEST_GAP, LIMIT_GAP = 0.6, 0.55
TAKES_LIMITS = re.compile(rf"(?:[{OPERATORS}]|(?<![a-z])(?:arg)?(?:lim|max|min|sup|inf|det|gcd|Pr))$")
SCRIPT = re.compile(r"[^\W_]+|.")
"""It needs no brackets."""
MARKS = re.compile(r"[\W\d_]+|TM|SM")
"""Raised text that is a prime, a degree or a note's mark."""
MATRIX_HEIGHT, ROW_PITCH, CELL_GAP = 1.7, 0.9, 0.6


def read_rows(atoms: list[Atom]) -> list[list[Atom]]:
    atoms = _with_matrices(atoms)
    for size, following in pairwise(sorted({atom.size for atom in atoms})):
        larger = [atom for atom in atoms if SMALLER * atom.size > size]
        if larger and following > SAME_SIZE * size:
            atoms = _with_scripts(atoms, [atom for atom in atoms if atom.size <= size], larger)
    return in_rows(atoms)


def _with_matrices(atoms: list[Atom]) -> list[Atom]:
    """Several rows between two tall brackets become "(a, b; c, d)"."""
    tall = [atom for atom in atoms if atom.centred and atom.box.height > MATRIX_HEIGHT * atom.size]
    for left in sorted((atom for atom in tall if atom.text in OPENING), key=lambda atom: -atom.box.x0):
        pair = CLOSING[OPENING.index(left.text)]
        after = (each for each in tall if each.text == pair and each.box.x0 > left.box.x0 and each.is_level(left))
        if right := min(after, key=lambda atom: atom.box.x0, default=None):
            tall.remove(right)
            box = Box.around((left.box, right.box))
            inside = [atom for atom in atoms if atom not in (left, right) and box.holds_centre(atom.box)]
            rows = read_rows(inside)
            if len(rows) > 1 and all(b[0].axis - a[0].axis > ROW_PITCH * a[0].size for a, b in pairwise(rows)):
                lines = (", ".join(joined(cell).text for cell in split_at_gaps(row, CELL_GAP)) for row in rows)
                matrix = replace(left, text=left.text + "; ".join(lines) + right.text, box=box)
                atoms = [atom for atom in atoms if atom not in (left, right, *inside)] + [matrix]
    return atoms


def _with_scripts(atoms: list[Atom], small: list[Atom], larger: list[Atom]) -> list[Atom]:
    scripts: dict[Atom, list[Atom]] = defaultdict(list)
    taken = set[Atom]()
    for run in (run for row in in_rows(small) for run in split_at_gaps(row, 0.45)):
        script = joined(run)
        found = filter(None, (_operator_of(script, larger), _base_of(script, larger)))
        if base := min(found, key=lambda atom: round(atom.size), default=None):  # A limit has its own indexes.
            scripts[base].append(script)
            taken.update(run)
    return [_scripted(atom, scripts[atom]) if atom in scripts else atom for atom in atoms if atom not in taken]


def _operator_of(limit: Atom, atoms: list[Atom]) -> Atom | None:
    for atom in atoms:
        stacked = atom.box.x_overlap(limit.box) > min(atom.box.width, limit.box.width) / 2
        if stacked and -LIMIT_GAP * atom.size < atom.box.y_overlap(limit.box) < limit.box.height / 3:
            is_placed = limit.axis > atom.axis or atom.centred
            if is_placed and TAKES_LIMITS.search(atom.text):
                return atom
    return None


def _base_of(script: Atom, atoms: list[Atom]) -> Atom | None:
    """The atom just before a script, or else just after it, unless the script is level with its neighbours."""
    (x0, _, x1, _), body = script.box, script.body
    near = [each for each in atoms if -WIDEST_GAP * each.size < each.box.x_overlap(body)]
    near = [each for each in near if each.body.y_overlap(body) > -0.1 * each.size]
    before = [each for each in near if each.box.x0 < x0 and x0 - each.box.x1 > SCRIPT_GAP[0] * each.size]
    after = [each for each in near if each.box.x0 > (x0 + x1) / 2]
    if any(script.is_level(each) for each in before + after):
        return None
    before = [each for each in before if each.text[-1] not in OPENING]
    attached = [each for each in before if x0 - each.box.x1 < SCRIPT_GAP[1] * each.size]
    bases = attached or [each for each in after if script.axis < each.axis] or before
    return max(bases, key=lambda each: (-round(each.size), each.body.y_overlap(script.body)), default=None)


def _scripted(base: Atom, scripts: list[Atom]) -> Atom:
    text = base.text
    for script in sorted(scripts, key=lambda script: -script.axis):
        spelt = _spelt(script.text, script.axis < base.axis, is_limit=bool(TAKES_LIMITS.search(base.text)))
        is_prefix = script.box.x1 < base.box.x0 + base.size / 4
        space = " " * (base.box.x0 - script.box.x1 > SPACE * base.size)
        text = spelt.lstrip("_^") + space + text if is_prefix else text + spelt
    return replace(base, text=text, box=Box.around([base.box, *(script.box for script in scripts)]))


def _spelt(text: str, is_raised: bool, *, is_limit: bool) -> str:
    """In Unicode's raised or lowered characters if it has them all, and else as TeX's users type it."""
    text = text.replace(" ", "") if len(text) < 12 else text
    shifted = letters.raised(text) if is_raised else letters.lowered(text)
    is_whole = all(before != after for before, after in zip(text, shifted, strict=True))
    is_mark = is_raised and "/" not in text and bool(MARKS.fullmatch(text) or letters.ORDINAL.fullmatch(text))
    if (is_whole or is_mark) and not is_limit:
        return shifted
    return "_^"[is_raised] + bracketed(text, SCRIPT)
