"""The one protocol behind which every format is read."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from pagegate.processors.formats.blocks import Content
from pagegate.processors.formats.pictures import PicturePages, is_worth_reading
from pagegate.processors.source import SourceFile
from pagegate.schemas.policy import Limits


class Member(NamedTuple):
    """A file inside another."""

    name: str
    size: int
    """In bytes, as the container declares it."""
    read: Callable[[], bytes]


@dataclass
class Backend(ABC):
    """One file of one format. A method raises `RefusedError` for a file that cannot or must not be read.

    A paginated backend gives pages, whose text the page stages find. A declarative one states its text and structure
    itself, and gives only its pictures to those stages.
    """

    data: bytes
    media_type: str
    limits: Limits

    @abstractmethod
    def inspect(self) -> int:
        """Checks the file, and returns how many pages it has for the page stages."""

    @property
    @abstractmethod
    def pages(self) -> SourceFile: ...

    def members(self) -> Iterator[Member]:
        """The files inside it that are documents of their own."""
        return iter(())

    def unpacked_size(self) -> int:
        """The bytes that reading it unpacks, apart from its members."""
        return 0


class Declarative(Backend):
    @abstractmethod
    def read(self) -> Content: ...

    def picture_names(self) -> list[str]:
        """The pictures that its text may show. Intake asks for them, so this must not read the whole file."""
        return []

    def picture(self, name: str) -> bytes:
        """Empty if the file does not hold it."""
        return b""

    def needs_converter(self) -> str | None:
        """Why only LibreOffice can tell what the file shows, if that is so."""
        return None

    def bulk(self) -> int:
        """An upper estimate of the megabytes of memory that reading it takes."""
        return len(self.data) * 60 >> 20

    def inspect(self) -> int:
        return len(self.readable_pictures)

    @cached_property
    def readable_pictures(self) -> list[str]:
        """The pictures that go to OCR. The first is page 1."""
        return [name for name in dict.fromkeys(self.picture_names()) if is_worth_reading(self.picture(name))]

    @cached_property
    def pages(self) -> SourceFile:
        return PicturePages(lambda number: self.picture(self.readable_pictures[number - 1]))
