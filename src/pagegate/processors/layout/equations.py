"""Displayed formulas, which fall apart into numerators, limits and brackets, made one region again."""

import re
from itertools import pairwise

from pagegate.processors import labels
from pagegate.processors.boxes import SpatialIndex
from pagegate.processors.layout.fractions import Fraction, find_fractions, join_fractions
from pagegate.processors.layout.model import Region, in_rows
from pagegate.processors.lines import Line, Style
from pagegate.schemas.document import FURNITURE, ElementType
from pagegate.schemas.geometry import Box
from pagegate.schemas.page import PageContent

RELATION = re.compile(r"[=⁼≈≠≤≥≡∝∑∏∫√⇌]|\+.*→|\s×\s")
PLAIN_WORD = re.compile(
    r"(?<!\w)(?!(?:sin|cos|tan|log|exp|lim|max|min|det)\b)(?:[a-zA-Zа-яА-Я][a-zа-я]{2,}|[A-ZА-Я]{4,}|[가-힣\u3040-\u9fff]{2,})"
)
LONGEST = 400
"""Characters."""
MOST_WORDS = 9
"""Words that a formula with fractions may have: units, and the names of its terms."""
LIMIT_REACH = 1.2
"""A sum's or a product's sign is taller than its box, so its small limits seem to stand this far off."""
ALIGNED_GAP = 8.0
"""In a column of equations, a row may stand this far from its equals sign."""
TALLEST_PASTED = 6.0
"""A taller picture, or area of letters drawn as outlines, is no formula."""
SMALL = 0.85
"""The limits of a sum are set smaller than this."""
WORDED = 0.35
"""The share of its characters in plain words, above which a text is more than symbols."""


def makes_sense(text: str, role: str | None) -> bool:
    """Whether an equation's text, read along the line, says what the page says or at least names its terms."""
    return role != "stacked" or _is_worded(text)


def is_formula(text: str) -> bool:
    return bool(RELATION.search(text)) and _is_symbolic(text)


def gather_equations(regions: list[Region], page: PageContent, body: Style) -> list[Region]:
    pasted = [box for box in page.read_areas("picture", "outlines") if box.height < TALLEST_PASTED * body.size]
    low = (each for each in regions if each.style.ocr and each.box.height < TALLEST_PASTED * body.size)
    pictured = {each for each in low if not body.ocr or each.type is ElementType.FIGURE}
    short = [
        region
        for region in regions
        if region.type is ElementType.PARAGRAPH or (region in pictured and region.type not in FURNITURE)
        if region.lines and not region.lines[0].bulleted and len(region.text) <= LONGEST
    ]
    found = find_fractions(short, page.rules, body.size) if any(RELATION.search(each.text) for each in short) else []
    barred = (each for each in short if any(each.box.padded(0, body.size / 2).touches(bar) for bar, *_ in found))
    fractions = {region for region in barred if len(PLAIN_WORD.findall(region.text)) <= MOST_WORDS}

    def is_seed(region: Region) -> bool:
        if region.type is ElementType.FIGURE:
            return region.box.width > 2 * region.box.height and "=" in region.text
        is_tall = any(region.box.share_in(extent.padded(2)) > 0.8 for extent in page.formulas)
        has_fraction = region in fractions and RELATION.search(region.text)
        return (
            is_formula(region.text)
            or _is_numbered(region)
            or bool(has_fraction or (is_tall and not _is_worded(region.text)))
        )

    seeds = list(filter(is_seed, short))
    terms = fractions | pictured
    nearby = SpatialIndex(region for region in short if seeds and (region in terms or _is_symbolic(region.text)))
    taken, equations = set[Region](), []
    for seed in seeds:
        if seed not in taken:
            parts = _parts_from(seed, nearby, taken, body)
            equations.append(_equation(parts, found, page.formulas + pasted))
    return [region for region in regions if region not in taken] + equations


def _parts_from(seed: Region, nearby: SpatialIndex[Region], taken: set[Region], body: Style) -> list[Region]:
    """The regions that adjoin the seed, and those that adjoin them in turn. All are added to `taken`."""
    parts = [seed]
    taken.add(seed)
    for part in parts:
        is_pasted = part.style.ocr and not body.ocr  # OCR may have missed the sign between two of its terms.
        reach = ALIGNED_GAP if RELATION.fullmatch(part.text) else 3 if is_pasted else 2
        close = [
            each
            for each in nearby.within(*part.box.padded(reach * body.size, LIMIT_REACH * body.size))
            if each not in taken
            if _is_limit(each, body)
            or part.box.y_overlap(each.box) > -0.4 * body.size
            or (is_pasted and _is_term(each))
        ]
        taken.update(close)
        parts += close
    return parts


def _is_term(region: Region) -> bool:
    return region.style.ocr and not RELATION.search(region.text)


def _is_limit(region: Region, body: Style) -> bool:
    return region.style.size < SMALL * body.size and len(region.text) < 20 and not region.style.ocr


def _equation(parts: list[Region], fractions: list[Fraction], extents: list[Box]) -> Region:
    box = Box.around(part.box for part in parts)
    box = Box.around([box, *(extent for extent in extents if box.holds_centre(extent))])
    words = [word for part in parts for line in part.lines for word in line.words]
    words = join_fractions(words, [fraction for fraction in fractions if box.touches(fraction.bar)])
    equation = Region(box, in_rows([Line([word]) for word in words], joined=True))
    role = "stacked" if _is_stacked(equation) else None
    equation.propose("wording", ElementType.EQUATION, 0.8, "symbols round a relation, set apart from the text", role)
    return equation


def _is_symbolic(text: str) -> bool:
    if len(text) > LONGEST or text[0] in labels.BULLETS or "://" in text:
        return False
    return len(PLAIN_WORD.findall(text)) <= 3 and not _is_worded(text)


def _is_worded(text: str) -> bool:
    return sum(map(len, PLAIN_WORD.findall(text))) > WORDED * len(text.replace(" ", ""))


def _is_numbered(region: Region) -> bool:
    line = region.lines[-1]
    numbered = line.ends_in_tab and labels.EQUATION_NUMBER.fullmatch(line.words[-1].text)
    is_amount = not re.search(r"[^\w\s.,:&'’-]", region.text.removesuffix(line.words[-1].text))  # As in "Losses (12)".
    return bool(numbered) and not is_amount and len(PLAIN_WORD.findall(region.text)) <= 6


def _is_stacked(equation: Region) -> bool:
    """Some of its rows are limits, or the storeys of a matrix or a fraction, so that read in turn they mislead."""
    size = max(line.size for line in equation.lines)
    for line in equation.lines:
        begins_row = RELATION.search(line.text) or line.text[0] in "+−-×" or line.box.x0 < equation.box.x0 + size / 2
        overlaps = (a.box.x_overlap(b.box) > min(a.box.width, b.box.width) / 2 for a, b in pairwise(line.words))
        if not begins_row or line.size < SMALL * size or any(overlaps):
            return True
    return False
