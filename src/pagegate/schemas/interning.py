"""Shrinks a long document in memory, by having its boxes and spans share the numbers and names that they repeat."""

from collections.abc import Iterable
from typing import Any

from pagegate.schemas.base import Model
from pagegate.schemas.spans import BBox, TextSpan
from pagegate.schemas.trace import Trace


class Interner:
    """Coordinates are rounded, so there are only so many of them, however long the document is."""

    def __init__(self) -> None:
        self._intern = dict[Any, Any]().setdefault

    def trace(self, trace: Trace) -> None:
        self._numbers(run.box for run in trace.ink)

    def boxes(self, boxes: Iterable[BBox]) -> None:
        self._numbers(numbers for box in boxes for numbers in (box.normalized, box.pdf_points))

    def spans(self, spans: list[TextSpan]) -> None:
        self.boxes(span.bbox for span in spans)
        for span in spans:
            span.font, span.size = self._intern(span.font, span.font), self._intern(span.size, span.size)

    def field_names(self, model: Model) -> None:
        """pydantic keeps a set of the fields that were given in each model, which is half of its size."""
        given = model.model_fields_set
        object.__setattr__(model, "__pydantic_fields_set__", self._intern(frozenset(given), given))

    def _numbers(self, lists: Iterable[list[float]]) -> None:
        for numbers in lists:
            numbers[:] = map(self._intern, numbers, numbers)
