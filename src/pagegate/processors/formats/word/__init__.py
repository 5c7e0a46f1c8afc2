"""Word files (DOCX), as they show with all changes accepted."""

import posixpath
from collections.abc import Iterator
from functools import partial

from pagegate.processors.formats.backend import Member
from pagegate.processors.formats.blocks import Content
from pagegate.processors.formats.package import Package, part_key
from pagegate.processors.formats.word.body import WordReader


class Word(Package):
    def read(self) -> Content:
        return WordReader(self).read()

    def picture_names(self) -> list[str]:
        parts = [self.main_part, *self.related(self.main_part, "footnotes"), *self.related(self.main_part, "endnotes")]
        return [name for part in parts for name in self.related(part, "image")]

    def members(self) -> Iterator[Member]:
        """Other files that the text embeds, such as a workbook or a web page that Word imports on opening."""
        for name in (*self.related(self.main_part, "aFChunk"), *self.related(self.main_part, "package")):
            if part := self.parts.get(part_key(name)):
                yield Member(posixpath.basename(name), part.file_size, partial(self.archive.read, part))
