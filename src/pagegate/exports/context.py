"""What must travel with an element when it is taken out of its document: warnings, captions and footnotes."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from pagegate.schemas.document import Document, Element, ElementType, Part

HEADINGS = frozenset({ElementType.TITLE, ElementType.HEADING})
AMONG_STEPS = frozenset({ElementType.LIST_ITEM, ElementType.FIGURE, ElementType.CAPTION, ElementType.CALLOUT})
FIRST_STEP = re.compile(r"\W*(?:[^\W\d]+ )?[1aAаi가①](?:\W|$)")
MOST_BETWEEN_STEPS = 6


@dataclass
class Attached:
    warnings: list[Element] = field(default_factory=list)
    captions: list[Element] = field(default_factory=list)
    footnotes: list[Element] = field(default_factory=list)


def parts_of(element: Element) -> list[Part]:
    return element.parts or [Part(page=element.page, bbox=element.bbox)]


def readable(document: Document) -> list[Element]:
    return [element for element in document.elements if element.searchable and element.text.strip()]


def attachments(document: Document) -> dict[str, Attached]:
    """By element ID. Every ID is there."""
    elements = document.elements
    attached = {element.element_id: Attached() for element in elements}
    place = {element.element_id: index for index, element in enumerate(elements)}
    for element in readable(document):
        targets: dict[str, list[str]] = defaultdict(list)
        for relation in element.relations:
            if relation.target in attached:
                targets[relation.type].append(relation.target)
        for target in targets["caption_of"]:
            attached[target].captions.append(element)
        for target in targets["footnote_of"]:
            attached[target].footnotes.append(element)
        warned = [each for target in targets["applies_to"] for each in _procedure(elements, place[target])]
        if element.type == ElementType.WARNING and not warned:
            warned = list(_rest_of_section(elements, place[element.element_id]))
        for target in dict.fromkeys(each.element_id for each in warned):
            attached[target].warnings.append(element)
    return attached


def _procedure(elements: list[Element], start: int) -> Iterator[Element]:
    """A warning's target. A hazard does not end with a heading, a lead-in or the first step: the steps count too."""
    yield (target := elements[start])
    if target.type in HEADINGS:
        yield from _rest_of_section(elements, start)
    elif target.type != ElementType.TABLE:
        yield from list_items(_rest_of_section(elements, start))


def list_items(following: Iterable[Element]) -> Iterator[Element]:
    """The rest of a list, with its figures and notes. Prose, code or a table is in it if the steps go on after it."""
    between: list[Element] = []
    for element in following:
        if element.type in AMONG_STEPS and not between:
            yield element
        elif element.role == "step" and not FIRST_STEP.match(element.text):
            yield from (*between, element)
            between = []
        elif element.role == "step" or len(between) == MOST_BETWEEN_STEPS:
            return
        else:
            between.append(element)


def _rest_of_section(elements: list[Element], start: int) -> Iterator[Element]:
    """What follows an element, up to the next heading or warning."""
    for index in range(start + 1, len(elements)):
        element = elements[index]
        if element.type in HEADINGS or element.type == ElementType.WARNING:
            return
        if element.searchable and element.type != ElementType.FOOTNOTE:
            yield element
