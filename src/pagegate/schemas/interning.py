"""Shrinks a long document in memory, by having its boxes and spans share the numbers and names that they repeat."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from pagegate.schemas.document import Element, Page
    from pagegate.schemas.page import PageContent

Traced = TypeVar("Traced", "Page", "PageContent")


class Interner:
    """Coordinates are rounded, so there are only so many of them, however long the document is."""

    def __init__(self) -> None:
        self._intern = dict[Any, Any]().setdefault

    def page(self, page: Traced) -> Traced:
        self._numbers(run.box for run in page.trace.ink)
        return page

    def element(self, element: "Element") -> "Element":
        cells = element.table.cells if element.table and not element.locator else ()
        boxes = [each.bbox for each in (element, *element.parts, *element.text_spans, *cells)]  # type: ignore[attr-defined]
        self._numbers(numbers for box in boxes for numbers in (box.normalized, box.pdf_points))
        for span in element.text_spans:
            span.font, span.size = self._intern(span.font, span.font), self._intern(span.size, span.size)
        given = element.model_fields_set
        object.__setattr__(element, "__pydantic_fields_set__", self._intern(frozenset(given), given))
        return element

    def _numbers(self, lists: Iterable[list[float]]) -> None:
        for numbers in lists:
            numbers[:] = map(self._intern, numbers, numbers)
