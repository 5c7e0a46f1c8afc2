"""Writes printed formulas along the line, as in "∑_(i=1)^n (a + b)/c". Lengths in this package are in font sizes.

Producers draw a formula's signs in any order, so only their places count. `zones` cuts the text round a formula into
atoms before words are built. Those that prove visible are put together here, from the innermost structure outwards.
"""

from typing import NamedTuple

from msgspec.structs import replace

from pagegate.processors.boxes import SpatialIndex, clusters
from pagegate.processors.extract.arrays import to_boxes
from pagegate.processors.extract.formulas.atoms import SPACE, Atom, joined, split_at_gaps
from pagegate.processors.extract.formulas.bars import join_at_bars
from pagegate.processors.extract.formulas.rows import read_rows
from pagegate.processors.extract.formulas.signs import with_accents, without_twins
from pagegate.processors.extract.words import ASCENT, DESCENT, DrawnWords
from pagegate.schemas.geometry import Box
from pagegate.schemas.page import Shape, Word

REACH = 1.2, 1.0
"""The widest gaps between the atoms of one formula, across and down."""
RUN_GAP = 1.0
MOST_ATOMS = 1500
"""A larger cluster is a plot or a sheet of symbols, and is left as it was drawn."""
TALL = 1.5


class Formulas(NamedTuple):
    words: list[Word]
    """All of the page's."""
    bars: list[Box]
    """The strokes that proved to be parts of fractions and roots."""
    extents: list[Box]
    """The ink of each row that is taller than a line of text."""


def read_formulas(words: list[Word], drawn: DrawnWords, strokes: list[Box]) -> Formulas:
    """`strokes` are the page's level ones."""
    if not drawn.in_formula.any():
        return Formulas(words, [], [])
    marked = drawn.only(drawn.in_formula)
    inks = dict(zip(map(id, marked.to_list()), to_boxes(marked.inks), strict=True))
    atoms = [Atom.of(word, inks[id(word)]) for word in words if id(word) in inks]
    level = SpatialIndex(Shape(box) for box in strokes)
    found, runs = Formulas([], [], []), dict[int, list[Word]]()
    reaches = [atom.body.padded(REACH[0] * atom.size / 2, REACH[1] * atom.size / 2) for atom in atoms]
    for group in (each for each in clusters(reaches, 0, 0) if len(each) <= MOST_ATOMS):
        own = [atoms[index] for index in group]
        largest = max((atom.size for atom in own if not atom.centred), default=own[0].size)
        for atom in own:
            atom.size = min(atom.size, largest)  # A stretched sign is no larger than the letters round it.
        runs |= {id(atom.word): [] for atom in own}
        near = [shape.box for shape in level.within(*Box.around([atom.box for atom in own]).padded(2))]
        own, bars = join_at_bars(with_accents(without_twins(own)), near)
        found.bars.extend(bars)
        for run in (run for row in read_rows(own) for run in split_at_gaps(row, RUN_GAP)):
            first, whole = min((atom.word for atom in run), key=lambda word: word.line), joined(run)
            runs[id(first)] += [_word(joined(part), whole, first.line) for part in split_at_gaps(run, SPACE)]
            if whole.box.height > TALL * whole.size:
                found.extents.append(whole.box.rounded())
    found.words.extend(each for word in words for each in runs.get(id(word), [word]))
    return found


def _word(atom: Atom, row: Atom, line: int) -> Word:
    box = atom.box._replace(y0=row.baseline - ASCENT * row.size, y1=row.baseline + DESCENT * row.size)
    return replace(atom.word, text=atom.text, box=box.rounded(), size=round(row.size, 2), line=line)
