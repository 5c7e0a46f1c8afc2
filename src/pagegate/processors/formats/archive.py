"""Reads ZIP archives. An archive has members and no text of its own."""

import zipfile
from collections.abc import Iterator
from functools import partial

from pagegate.processors.formats.backend import Member
from pagegate.processors.formats.blocks import Content
from pagegate.processors.formats.media import decode_text
from pagegate.processors.formats.package import Package
from pagegate.processors.refusal import RefusedError
from pagegate.schemas.reasons import ReasonCode

ENCRYPTED, UTF_8 = 0x1, 0x800
"""Bits of a member's flags."""


class Archive(Package):
    def read(self) -> Content:
        return Content()

    def unpacked_size(self) -> int:
        return 0

    def estimated_memory_mb(self) -> int:
        return 0

    def members(self) -> Iterator[Member]:
        entries = [each for each in self.archive.infolist() if not each.is_dir()]
        # Without the UTF-8 flag, names are in the packer's code page. It is detected from all names together.
        unflagged = [each for each in entries if not (each.flag_bits & UTF_8 or each.filename.isascii())]
        raw = b"\n".join(each.filename.replace("\n", " ").encode("cp437", "replace") for each in unflagged)
        names = dict(zip(unflagged, decode_text(raw).split("\n"), strict=False)) if unflagged else {}
        for each in entries:
            name = names.get(each, each.filename).replace("\\", "/")
            if not name.startswith("__MACOSX/"):
                yield Member(name, each.file_size, partial(self._unpack, each))

    def _unpack(self, entry: zipfile.ZipInfo) -> bytes:
        if entry.flag_bits & ENCRYPTED:
            raise RefusedError(ReasonCode.ENCRYPTED, "It needs a password. Send a copy without one.")
        with self.archive.open(entry) as stream:
            return stream.read(entry.file_size + 1)  # With a size, no more is inflated than the entry declares.
