"""Reads Word files (DOCX) as they look with all tracked changes accepted."""

from collections.abc import Iterator

from pagegate.processors.formats.backend import Member
from pagegate.processors.formats.blocks import Content
from pagegate.processors.formats.package import Package
from pagegate.processors.formats.word.body import WordReader


class Word(Package):
    def read(self) -> Content:
        return WordReader(self).read()

    def picture_names(self) -> list[str]:
        parts = [self.main_part, *self.related(self.main_part, "footnotes"), *self.related(self.main_part, "endnotes")]
        return [name for part in parts for name in self.related(part, "image")]

    def members(self) -> Iterator[Member]:
        return self.embedded([self.main_part])
