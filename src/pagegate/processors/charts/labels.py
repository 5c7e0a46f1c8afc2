"""A chart's words, grouped into names and numbers."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby

from pagegate.processors.labels import YEAR, marker
from pagegate.processors.lines import split_runs
from pagegate.processors.text import join_lines, line_text
from pagegate.schemas.geometry import Box
from pagegate.schemas.page import Word

NUMBER = re.compile(
    r"[(~<>]?(?P<minus>[-−–])?\+?[$€£¥₩₽]? ?"
    r"(?:(?P<grouped>[1-9]\d{0,2}(?:[,. ]\d{3})+)(?P<decimals>[.,]\d+)?|(?P<plain>\d+(?:[.,]\d+)?|\.\d+))"
    r" ?(?:%|[kKmMxX]|bn)?\)? ?[-–]?"
)
WITH_SHARE = re.compile(r"\D?[\d,. ]+ \([\d,.]+ ?%\)")
"""As in "1,200 (35%)"."""
SWATCH = re.compile("[■-◿•·▪⬛⬜]+")
LINE_PITCH, SENTENCE_PITCH = 1.5, 1.9
"""The lines of one label are no further apart, from middle to middle. A phrase that runs on may be set looser."""
MOST_LINES = 4
"""More lines than this, one under another, are a list of labels."""


@dataclass(eq=False)
class Label:
    lines: list[list[Word]]
    box: Box
    size: float
    text: str
    first: "Label" = field(init=False)
    """Its first line, which is itself unless it is wrapped."""

    def __post_init__(self) -> None:
        self.first = self

    @staticmethod
    def of(words: list[Word]) -> "Label":
        return Label([words], Box.around([word.box for word in words]), max(words[0].size, 1.0), line_text(words))

    @property
    def is_number(self) -> bool:
        return NUMBER.fullmatch(self.text) is not None

    @property
    def is_value(self) -> bool:
        return (self.is_number and not YEAR.fullmatch(self.text)) or WITH_SHARE.fullmatch(self.text) is not None

    @property
    def is_worded(self) -> bool:
        return sum(map(str.isalpha, self.text)) > 1 and not self.is_turned

    @property
    def is_share(self) -> bool:
        return "%" in self.text

    @property
    def is_turned(self) -> bool:
        return bool(self.lines[0][0].angle)

    @property
    def amount(self) -> float:
        match = NUMBER.fullmatch(self.text)
        assert match is not None
        digits = match["plain"] or re.sub(r"\D", "", match["grouped"]) + (match["decimals"] or "")
        return float(digits.replace(",", ".")) * (-1 if match["minus"] else 1)

    def is_like(self, other: "Label") -> bool:
        """Whether the two are of about one size. OCR measures a short label only roughly."""
        return max(self.size, other.size) < 1.35 * min(self.size, other.size)

    def is_level(self, other: "Label") -> bool:
        return abs(self.box.cy - other.box.cy) < 0.5 * min(self.size, other.size)

    def is_stacked(self, other: "Label") -> bool:
        """Whether the two are flush left, flush right or centred on each other."""
        a, b = self.box, other.box
        return min(abs(a.x0 - b.x0), abs(a.x1 - b.x1), abs(a.cx - b.cx)) < 0.7 * min(self.size, other.size)


def split_labels(words: Iterable[Word]) -> list[Label]:
    """A label for each run of words. Numbers that stand close together are parted, and a legend's marks dropped."""
    return [Label.of(part) for piece in split_runs(words) for part in _parts(piece.words)]


def _parts(words: list[Word]) -> Iterator[list[Word]]:
    for is_swatch, group in groupby(words, lambda word: SWATCH.fullmatch(word.text) is not None):
        part = list(group)
        if len(part) > 1 and all(NUMBER.fullmatch(word.text) for word in part) and not Label.of(part).is_value:
            yield from ([word] for word in part)
        elif not is_swatch:
            yield part


def wrapped(lines: list[Label], first_lines: list[Label], values: list[Label]) -> list[Label]:
    """Joins each line with the one that it continues. Each of `first_lines` starts a label."""
    groups: list[list[Label]] = []
    for line in sorted(lines, key=lambda line: line.box.cy):
        above = (each for each in groups if _continues(each[-1], line))
        if group := None if line in first_lines else next(above, None):
            group.append(line)
        else:
            groups.append([line])
    return [label for group in groups for label in (group if _is_list(group, values) else [_joined(group)])]


def _is_list(lines: list[Label], values: list[Label]) -> bool:
    """Whether the lines are many, or one has a value to itself. A wrapped label's value is level with its middle."""
    middle = (lines[0].box.cy + lines[-1].box.cy) / 2
    outer = [line for line in lines if abs(line.box.cy - middle) > line.size / 3]
    if any(value.is_stacked(lines[-1]) and value.box.touches(lines[-1].box, value.size) for value in values):
        return len(lines) > MOST_LINES  # Its value is set under it.
    return len(lines) > MOST_LINES or any(
        abs(value.box.cy - line.box.cy) < line.size / 4 and line.box.x1 < value.box.x0
        for line in outer
        for value in values
    )


def _continues(last: Label, line: Label) -> bool:
    goes_on = line.text[0].islower() and " " in last.text
    close = 0.6 < (line.box.cy - last.box.cy) / line.size < (SENTENCE_PITCH if goes_on else LINE_PITCH)
    worded = not (last.is_turned or line.is_turned or last.is_number or marker(line.text))
    return close and worded and last.is_like(line) and last.is_stacked(line)


def _joined(lines: list[Label]) -> Label:
    if len(lines) == 1:
        return lines[0]
    words = [line.lines[0] for line in lines]
    label = Label(words, Box.around([line.box for line in lines]), lines[0].size, join_lines(words, {}))
    label.first = lines[0]
    return label
