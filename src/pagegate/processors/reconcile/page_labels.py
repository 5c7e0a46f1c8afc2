"""The number by which a reader knows each page: the one that the file declares, or else the one printed on it."""

import re
from collections import Counter, defaultdict

from pagegate.processors import labels
from pagegate.schemas.document import Element, ElementType, Page

FOLIO = re.compile(
    rf"(?<![\w.,/-])(?:((?:[A-Z]{{1,4}}|\d{{1,2}}) ?[-–] ?)?(\d{{1,4}})|(?i:({labels.ROMAN})))(?![\w,-]|\.\d)"
)
OUT_OF = re.compile(r"(?<=\d)\s*(?:/|[^\W\d]{1,3}\s)\s*\d+\W*$")
"""The end of "3 of 12"."""
ROMAN_DIGITS = {"i": 1, "v": 5, "x": 10, "l": 50, "c": 100}

Series = tuple[str, int]
"""What the numbers of one sequence share: their prefix or style, and their distance from the page's ordinal."""


def label_pages(pages: list[Page], elements: list[Element]) -> None:
    """Sets each page's label. A printed number replaces declared labels that are only the pages' ordinals."""
    plain = all(page.label in (None, str(page.page)) for page in pages)
    printed = _printed_numbers(elements)
    for page in pages:
        if plain or not page.label:
            page.label = printed.get(page.page, page.label)


def _printed_numbers(elements: list[Element]) -> dict[int, str]:
    """The printed page numbers, by page. A number at an end of a running head counts if it rises with the pages."""
    found: dict[int, list[tuple[Series, str, bool]]] = defaultdict(list)
    for element in elements:
        if element.type in (ElementType.PAGE_NUMBER, ElementType.HEADER, ElementType.FOOTER):
            numbers = list(FOLIO.finditer(OUT_OF.sub("", element.text)))
            for match in numbers[:1] + numbers[1:][-1:]:
                prefix = re.sub(" ?[-–] ?", "-", match[1] or "")
                value = int(match[2]) if match[2] else _roman(match[3].lower())
                series = prefix if match[2] else "roman", value - element.page
                text = prefix + (match[2] or match[3])
                found[element.page].append((series, text, element.type is ElementType.PAGE_NUMBER))
    lengths = Counter(series for options in found.values() for series in {series for series, _, _ in options})
    best = {page: max(options, key=lambda each: (each[2], lengths[each[0]])) for page, options in found.items()}
    return {page: text for page, (series, text, alone) in best.items() if alone or lengths[series] > 1}


def _roman(numeral: str) -> int:
    values = [ROMAN_DIGITS[digit] for digit in numeral]
    return sum(-value if value < after else value for value, after in zip(values, [*values[1:], 0], strict=False))
