"""The base for formats that are ZIP files of XML parts: Office Open XML and HWPX."""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterable, Iterator
from functools import cached_property, partial
from typing import IO, NamedTuple
from urllib.parse import unquote

from lxml import etree

from pagegate.processors.formats.backend import Declarative, Member
from pagegate.processors.formats.metafiles import wrapped_bitmap

Xml = etree._Element

R = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"
MC = "{http://schemas.openxmlformats.org/markup-compatibility/2006}"
STRICT = re.compile(rb"""(?<==["'])http://purl\.oclc\.org/ooxml/(\w+)/""")
"""The namespaces of Strict Open XML, which otherwise reads as the usual, transitional kind."""
PARSER = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
"""It fetches nothing, expands no entity, and refuses nesting deeper than 256."""
TRUE = ("1", "true")
"""The spellings of true in XML Schema."""
EMBEDDED = ("package", "oleObject", "aFChunk")
NOTHING = etree.Element("nothing")
"""Stands for a part or an element that is not there, so that lookups can be chained."""


def child(parent: Xml, *path: str) -> Xml:
    """Returns the first element along this path of tags, or `NOTHING`."""
    for tag in path:
        parent = next(parent.iterchildren(tag), NOTHING)
    return parent


def descendant(parent: Xml, *tags: str) -> Xml:
    return next(parent.iter(*tags), NOTHING)


def texts(parent: Xml, *tags: str) -> list[str]:
    return [each.text for each in parent.iter(*tags) if each.text]


def local_name(element: Xml) -> str:
    return element.tag.rpartition("}")[2]


def integer(text: str | None, default: int = 0) -> int:
    try:
        return int(float(text or ""))
    except (ValueError, OverflowError):
        return default


class Relationship(NamedTuple):
    kind: str
    """The last word of its type, such as `image`."""
    target: str
    """A part's name, or an address outside the file, which is never opened."""
    external: bool


NO_RELATIONSHIP = Relationship("", "", False)


class Package(Declarative):
    @cached_property
    def archive(self) -> zipfile.ZipFile:
        return zipfile.ZipFile(io.BytesIO(self.data))

    @cached_property
    def parts(self) -> dict[str, zipfile.ZipInfo]:
        """The ZIP entries by lower-case name, since part names ignore case."""
        return {part_key(each.filename): each for each in self.archive.infolist()}

    @cached_property
    def _relationships(self) -> dict[str, dict[str, Relationship]]:
        return {}

    def unpacked_size(self) -> int:
        return sum(each.file_size for each in self.parts.values())

    def estimated_memory_mb(self) -> int:
        return sum(each.file_size for name, each in self.parts.items() if name.endswith(".xml")) * 30 >> 20

    def open(self, name: str) -> IO[bytes]:
        part = self.parts.get(part_key(name))
        return self.archive.open(part) if part else io.BytesIO()

    def picture(self, name: str) -> bytes:
        return wrapped_bitmap(self.unpack(name))

    def embedded(self, parts: Iterable[str]) -> Iterator[Member]:
        """Yields the files that these parts embed, such as a workbook in a letter."""
        for name in dict.fromkeys(name for part in parts for kind in EMBEDDED for name in self.related(part, kind)):
            if found := self.parts.get(part_key(name)):
                yield Member(posixpath.basename(name), found.file_size, partial(self.unpack, name))

    def unpack(self, name: str) -> bytes:
        """Returns a part's bytes, inflating no more than its declared size."""
        part = self.parts.get(part_key(name))
        return self.open(name).read(part.file_size + 1 if part else 0)

    def xml(self, name: str) -> Xml:
        data = self.unpack(name)
        if b"//purl.oclc.org/ooxml/" in data:
            data = STRICT.sub(rb"http://schemas.openxmlformats.org/\1/2006/", data)
        return etree.fromstring(data, PARSER) if data else NOTHING

    def relationships(self, part: str) -> dict[str, Relationship]:
        """Returns a part's relationships by ID. The part "" has the package's own."""
        if part not in self._relationships:
            folder, name = posixpath.split(part)
            found = self._relationships[part] = {}
            for each in self.xml(posixpath.join(folder, "_rels", f"{name}.rels")):
                target, external = each.get("Target", ""), each.get("TargetMode") == "External"
                if not external:
                    target = posixpath.normpath(posixpath.join(folder, target.replace("\\", "/"))).lstrip("/")
                found[each.get("Id", "")] = Relationship(each.get("Type", "").rpartition("/")[2], target, external)
        return self._relationships[part]

    def target(self, part: str, identifier: str | None) -> str:
        """Returns the name of the part that a relationship points to, or "" for an external target."""
        found = self.relationships(part).get(identifier or "", NO_RELATIONSHIP)
        return "" if found.external else found.target

    def address(self, part: str, identifier: str | None) -> str | None:
        found = self.relationships(part).get(identifier or "", NO_RELATIONSHIP)
        return found.target if found.external else None

    def related(self, part: str, kind: str) -> Iterator[str]:
        return (each.target for each in self.relationships(part).values() if each.kind == kind and not each.external)

    def related_xml(self, part: str, kind: str) -> Xml:
        return next(map(self.xml, self.related(part, kind)), NOTHING)

    @property
    def main_part(self) -> str:
        return next(self.related("", "officeDocument"), "")


def part_key(name: str) -> str:
    return unquote(name).replace("\\", "/").lstrip("/").lower()
