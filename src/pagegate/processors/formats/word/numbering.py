"""Computes the numbers and bullets that Word shows before paragraphs. The file stores only the rules."""

import re
from collections import defaultdict
from typing import NamedTuple

from pagegate.processors.formats.counters import counter
from pagegate.processors.formats.inline import bullet
from pagegate.processors.formats.package import NOTHING, Xml, child, descendant, integer
from pagegate.processors.formats.word.styles import VAL, Properties, Styles, W, is_on, properties

PLACEHOLDER = re.compile(r"%([1-9])")


class Label(NamedTuple):
    text: str
    depth: int
    """From 1."""
    is_bullet: bool


class ListDefinition(NamedTuple):
    sequence: str | None
    """Lists that share an abstract definition count on from each other."""
    levels: dict[int, Properties]
    restarts: dict[int, int]
    """The number at which a level starts when this list first uses it."""


class Numbering:
    def __init__(self, root: Xml, styles: Styles) -> None:
        self._styles = styles
        self._abstract = {each.get(W + "abstractNumId"): each for each in root.iterchildren(W + "abstractNum")}
        self._concrete = {each.get(W + "numId"): each for each in root.iterchildren(W + "num")}
        self._definitions: dict[str, ListDefinition] = {}
        self._counts: dict[str | None, dict[int, int]] = defaultdict(dict)

    def next_label(self, paragraph: Properties) -> Label | None:
        """Advances the list's counter and returns the label. Call it for every visible paragraph, in order."""
        if paragraph.get("numId", "0") == "0":
            return None
        sequence, levels, restarts = self._definition(paragraph["numId"])
        linked = (n for n, level in levels.items() if level.get("pStyle", "") == paragraph.get("pStyle"))
        depth = integer(paragraph.get("ilvl"), next(linked, 0))
        if (level := levels.get(depth)) is None:
            return None
        counts = self._counts[sequence]
        for above in range(depth):  # A level that was skipped counts as begun.
            counts.setdefault(above, integer(levels.get(above, {}).get("start")))
        counts[depth] = restarts.pop(depth, counts[depth] + 1 if depth in counts else integer(level.get("start")))
        for below in [n for n in counts if n > depth and depth < integer(levels.get(n, {}).get("lvlRestart"), n)]:
            del counts[below]
        if level.get("numFmt") == "bullet":
            shown = level.get("lvlText", "").strip()
            return Label(bullet(shown, level.get("rFonts", "")), depth + 1, True) if shown else None

        def number(placeholder: re.Match[str]) -> str:
            index = int(placeholder[1]) - 1
            style = "decimal" if is_on(level, "isLgl") else levels.get(index, {}).get("numFmt", "decimal")
            return counter(counts.get(index, 1), style)

        text = PLACEHOLDER.sub(number, level.get("lvlText", "")).strip()
        return Label(text, depth + 1, False) if text else None

    def _definition(self, identifier: str) -> ListDefinition:
        if identifier not in self._definitions:
            concrete = self._concrete.get(identifier, NOTHING)
            sequence = child(concrete, W + "abstractNumId").get(VAL)
            if style := child(self._abstract.get(sequence, NOTHING), W + "numStyleLink").get(VAL):
                linked = self._concrete.get(self._styles[style].paragraph.get("numId"), NOTHING)
                sequence = child(linked, W + "abstractNumId").get(VAL)
            levels = {
                integer(level.get(W + "ilvl")): _level(level)
                for owner in (self._abstract.get(sequence, NOTHING), concrete)
                for level in owner.iter(W + "lvl")
                if 0 <= integer(level.get(W + "ilvl")) < 9
            }
            restarts = {
                integer(override.get(W + "ilvl")): integer(start.get(VAL))
                for override in concrete.iterchildren(W + "lvlOverride")
                for start in override.iterchildren(W + "startOverride")
            }
            for depth in restarts.keys() & levels.keys():
                levels[depth]["start"] = str(restarts[depth])
            self._definitions[identifier] = ListDefinition(sequence, levels, restarts)
        return self._definitions[identifier]


def _level(level: Xml) -> Properties:
    style = descendant(level, W + "numFmt")  # A custom format lies inside a wrapper.
    shown = "decimalZero" if style.get(W + "format", "").startswith("0") else style.get(VAL, "decimal")
    return properties(child(level, W + "rPr")) | properties(level) | {"numFmt": shown}
