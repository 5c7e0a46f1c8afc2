"""Sets heading paths and relations on elements that have a reading order but no boxes."""

from itertools import pairwise

from pagegate.processors.formats.roles import FLOATS
from pagegate.processors.reconcile.relations import NOTICES, guarded_by
from pagegate.schemas.document import FURNITURE, Element, ElementType, Relation


def set_heading_paths(elements: list[Element]) -> None:
    """Sets each element's heading path.

    A section ends at the next heading of its level or above, or with its slide or sheet.
    """
    path: list[tuple[int, str]] = []
    unit = None
    for element in elements:
        if element.locator and unit != (unit := (element.locator.slide, element.locator.sheet)):
            path = [entry for entry in path if not entry[0]]
        depth = {ElementType.TITLE: 0, ElementType.HEADING: element.level}.get(element.type)
        if depth is not None:
            path = [entry for entry in path if entry[0] < depth]
        if element.type not in FURNITURE:
            element.heading_path = [text for _, text in path]
        if depth is not None:
            path.append((depth, element.text))


def relate(elements: list[Element]) -> None:
    content = [element for element in elements if element.type not in FURNITURE]
    for element, following in pairwise(content):
        element.relations.insert(0, Relation(type="next", target=following.element_id))
    shown = [element for element in content if element.searchable or element.figure]
    captioned: set[str] = set()
    for index, element in enumerate(shown):
        if element.type is ElementType.CAPTION and (target := _captioned(shown, index, captioned)):
            element.relations.append(Relation(type="caption_of", target=target.element_id))
            captioned.add(target.element_id)
            if target.figure:
                target.figure.caption = element.text
        elif element.type in NOTICES and element.role not in ("notes", "sidebar"):
            guarded = (each for each in guarded_by(shown, index) if _same_slide_or_sheet(each, element))
            element.relations += [Relation(type="applies_to", target=each.element_id) for each in guarded]


def _captioned(elements: list[Element], index: int, taken: set[str]) -> Element | None:
    """Returns the adjacent figure or table that a caption belongs to. Tables are captioned above, figures below."""
    caption = elements[index]
    sides = [*elements[max(0, index - 1) : index], *elements[index + 1 : index + 2]]
    floats = [
        each
        for each in sides
        if each.type in FLOATS and each.element_id not in taken and _same_slide_or_sheet(each, caption)
    ]
    floats = floats[::-1] if caption.role == "table" else floats
    return next((each for each in floats if each.type == caption.role), floats[0] if floats else None)


def _same_slide_or_sheet(a: Element, b: Element) -> bool:
    return bool(a.locator and b.locator and (a.locator.slide, a.locator.sheet) == (b.locator.slide, b.locator.sheet))
