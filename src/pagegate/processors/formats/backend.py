"""The interface that each file format implements."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from pagegate.processors.formats.blocks import Content
from pagegate.processors.formats.pictures import PicturePages, is_large_enough_for_ocr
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
    """Reads one file. Its methods raise `RefusedError` for a file that cannot or must not be read.

    A paginated backend returns pages, whose text the page stages extract. A declarative backend reads text and
    structure from the file's markup, and sends only embedded pictures to those stages.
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
        """Yields the embedded files that become child documents."""
        return iter(())

    def unpacked_size(self) -> int:
        """Returns the number of bytes that reading the file decompresses, not counting its members."""
        return 0


class Declarative(Backend):
    @abstractmethod
    def read(self) -> Content: ...

    def picture_names(self) -> list[str]:
        """Returns the names of the embedded pictures. Classify calls it, so it must not parse the whole file."""
        return []

    def picture(self, name: str) -> bytes:
        """Returns a picture's bytes, or no bytes if the file does not contain it."""
        return b""

    def needs_converter(self) -> str | None:
        """Returns the reason why the file must go through LibreOffice first, or None."""
        return None

    def estimated_memory_mb(self) -> int:
        """Returns an upper estimate of the memory that `read` needs."""
        return len(self.data) * 60 >> 20

    def inspect(self) -> int:
        return len(self.readable_pictures)

    @cached_property
    def readable_pictures(self) -> list[str]:
        """The pictures that go to OCR. The first is page 1."""
        return [name for name in dict.fromkeys(self.picture_names()) if is_large_enough_for_ocr(self.picture(name))]

    @cached_property
    def pages(self) -> SourceFile:
        return PicturePages(lambda number: self.picture(self.readable_pictures[number - 1]))
