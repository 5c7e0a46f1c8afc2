"""Displayed formulas, which fall apart into numerators, limits and brackets, made one region again."""

import re
from dataclasses import replace

from pagegate.processors import labels
from pagegate.processors.boxes import SpatialIndex
from pagegate.processors.layout.model import Line, Region, Style, in_rows
from pagegate.schemas.document import ElementType
from pagegate.schemas.geometry import Box
from pagegate.schemas.page import Shape, Word

RELATION = re.compile(r"[=⁼≈≠≤≥≡∝∑∏∫√⇌]|\+.*→|\s×\s")
PLAIN_WORD = re.compile(
    r"(?<!\w)(?!(?:sin|cos|tan|log|exp|lim|max|min|det)\b)(?:[a-zA-Zа-яА-Я][a-zа-я]{2,}|[A-ZА-Я]{4,}|[가-힣]{2,})"
)
LONGEST = 400
"""Characters."""
MOST_WORDS = 9
"""Words that a formula with fractions may have: units, and the names of its terms."""
LONGEST_BAR = 20.0
"""A longer rule parts text, and is no fraction's bar."""
LIMIT_REACH = 1.2
"""A sum's or a product's sign is taller than its box, so its small limits seem to stand this far off."""
FRACTION_REACH = 1.3
"""How far from a fraction's bar the middle of its numerator lies."""


def makes_sense(text: str, role: str | None) -> bool:
    """Whether an equation's text, read along the line, says what the page says or at least names its terms."""
    return role != "stacked" or bool(PLAIN_WORD.search(text))


def is_formula(text: str) -> bool:
    return bool(RELATION.search(text)) and _is_symbolic(text)


def gather_equations(regions: list[Region], rules: list[Box], body: Style) -> list[Region]:
    short = [
        region
        for region in regions
        if region.type is ElementType.PARAGRAPH and not region.lines[0].bulleted and len(region.text) <= LONGEST
    ]
    bars = _fraction_bars(short, rules, body.size) if any(RELATION.search(region.text) for region in short) else []
    barred = SpatialIndex(Shape(bar) for bar in bars)
    fractions = {region for region in short if any(barred.within(*region.box.padded(0, body.size / 2)))}
    fractions = {region for region in fractions if len(PLAIN_WORD.findall(region.text)) <= MOST_WORDS}
    seeds = [
        region
        for region in short
        if is_formula(region.text) or _is_numbered(region) or (region in fractions and RELATION.search(region.text))
    ]
    nearby = SpatialIndex(region for region in short if seeds and (region in fractions or _is_symbolic(region.text)))
    taken, equations = set[Region](), []
    for seed in seeds:
        if seed not in taken:
            parts = [seed]
            taken.add(seed)
            for part in parts:
                close = [
                    each
                    for each in nearby.within(*part.box.padded(2 * body.size, LIMIT_REACH * body.size))
                    if each not in taken and (_is_limit(each, body) or part.box.y_overlap(each.box) > -0.4 * body.size)
                ]
                taken.update(close)
                parts += close
            equations.append(_equation(parts, barred))
    for region in regions:
        if region.role == "picture" and _pictures_formula(region, body):
            role = "stacked" if _is_stacked(region) else None
            region.propose(
                "wording", ElementType.EQUATION, region.confidence, "a low picture with an equals sign", role
            )
    return [region for region in regions if region not in taken] + equations


def _is_limit(region: Region, body: Style) -> bool:
    return region.style.size < 0.85 * body.size and len(region.text) < 20 and not region.style.ocr


def _equation(parts: list[Region], bars: SpatialIndex[Shape]) -> Region:
    box = Box.around(part.box for part in parts)
    words = [word for part in parts for line in part.lines for word in line.words]
    words = _with_fractions(words, [bar.box for bar in bars.within(*box)])
    equation = Region(box, in_rows([Line([word]) for word in words], joined=True))
    role = "stacked" if _is_stacked(equation) else None
    equation.propose("wording", ElementType.EQUATION, 0.8, "symbols round a relation, set apart from the text", role)
    return equation


def _fraction_bars(regions: list[Region], rules: list[Box], size: float) -> list[Box]:
    """Short level rules with text centred just over and just under them, as an underline has not."""
    words = SpatialIndex(word for region in regions for line in region.lines for word in line.words)
    bars = []
    for rule in rules:
        if rule.height < rule.width < LONGEST_BAR * size:
            close = list(words.within(*rule.padded(-1, size / 2)))
            sides = [[word.box for word in close if (word.box.cy < rule.cy) == above] for above in (True, False)]
            spans = [Box.around(side) for side in sides if side]
            if len(spans) == 2 and all(
                abs(span.cx - rule.cx) < size and span.width < rule.width + size for span in spans
            ):
                bars.append(rule)
    return bars


def _is_symbolic(text: str) -> bool:
    if len(text) > LONGEST or text[0] in labels.BULLETS or "://" in text:
        return False
    plain = PLAIN_WORD.findall(text)
    return len(plain) <= 3 and sum(map(len, plain)) <= 0.35 * len(text.replace(" ", ""))


def _is_numbered(region: Region) -> bool:
    line = region.lines[-1]
    numbered = line.ends_in_tab and labels.EQUATION_NUMBER.fullmatch(line.words[-1].text)
    return bool(numbered) and len(PLAIN_WORD.findall(region.text)) <= 6


def _pictures_formula(figure: Region, body: Style) -> bool:
    return figure.box.height < 6 * body.size and figure.box.width > 2 * figure.box.height and "=" in figure.text


def _with_fractions(words: list[Word], bars: list[Box]) -> list[Word]:
    """Each fraction becomes one word on the line of its bar, "(a + b)/c", innermost first."""
    for bar in sorted(bars, key=lambda bar: bar.width)[:20]:
        over = [word for word in words if bar.x0 - 1 <= word.box.x0 and word.box.x1 <= bar.x1 + 1]
        close = sorted((w for w in over if abs(w.box.cy - bar.cy) < FRACTION_REACH * w.size), key=lambda w: w.box.x0)
        top, bottom = [w for w in close if w.box.cy < bar.cy], [w for w in close if w.box.cy > bar.cy]
        if top and bottom:
            box = Box.around(word.box for word in close)
            reach = max(bar.cy - box.y0, box.y1 - bar.cy)
            text = f"{_term(top)}/{_term(bottom)}"
            fraction = replace(top[0], text=text, box=box._replace(y0=bar.cy - reach, y1=bar.cy + reach))
            words = [word for word in words if all(word is not other for other in close)] + [fraction]
    return words


def _term(words: list[Word]) -> str:
    text = " ".join(word.text for word in words)
    return text if re.fullmatch(r"\d+(?:\.\d+)?|\w[²³¹⁰-₉]*", text) else f"({text})"


def _is_stacked(equation: Region) -> bool:
    """Some of its rows are limits, or the storeys of a matrix or a fraction, so that read in turn they mislead."""
    indented = (line for line in equation.lines if line.box.x0 > equation.box.x0 + line.size / 2)
    return any(not RELATION.search(line.text) and line.text[0] not in "+−-×" for line in indented)
