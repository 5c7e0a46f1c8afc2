"""Reads canonical documents back from disk, with their sources and crops."""

import hashlib
from codecs import BOM_UTF8
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self, TypeVar

from msgspec import DecodeError
from pydantic import ValidationError

from pagegate.connectors.result_folder import STATUSES, ResultFolder
from pagegate.processors.contract import BlobMissingError
from pagegate.processors.source import SourceFile
from pagegate.schemas import long_json
from pagegate.schemas.base import SCHEMA_VERSION, BlobRef, Model, PagegateError
from pagegate.schemas.document import Document, Source


class Identity(Model):
    """The fields that identify a result. They load much faster than the whole document."""

    document_id: str
    source: Source

    @classmethod
    def _from_json(cls, data: bytes) -> Self:
        return cls.model_validate_json(long_json.without(data, "pages", "elements")[0])


Loaded = TypeVar("Loaded", bound=Model)


@dataclass
class Result:
    path: Path

    @cached_property
    def document(self) -> Document:
        document = self._read(Document)
        if document.schema_version > SCHEMA_VERSION:
            raise PagegateError(f"{self.path} has format version {document.schema_version}: upgrade pagegate.")
        return document

    @cached_property
    def identity(self) -> Identity:
        return self._read(Identity)

    def _read(self, model: type[Loaded]) -> Loaded:
        try:
            return model.decode(self.path.read_bytes().removeprefix(BOM_UTF8))
        except ValidationError as error:
            first = error.errors()[0]
            fault = f"{'.'.join(map(str, first['loc']))}: {first['msg']}".removeprefix(": ")
            raise PagegateError(f"{self.path} is not a canonical document ({fault}).") from error
        except DecodeError as error:
            raise PagegateError(f"{self.path} is not a canonical document ({error}).") from error

    def artifact(self, ref: BlobRef) -> bytes | None:
        """Returns an object from the `artifacts` folder of the output that holds this result, if it is there."""
        try:
            return ResultFolder(self.path.resolve().parent.parent).store.get(ref.model_copy(update={"bucket": None}))
        except BlobMissingError:
            return None

    def source(self, original: Path | None = None) -> SourceFile:
        """Returns the file that was parsed: its snapshot, or `original` if that has the same bytes."""
        source = self.document.source
        data = original.read_bytes() if original else self.artifact(source.blob) if source.blob else None
        if not source.media_type or not self.document.pages:
            raise PagegateError(f"{source.name} has no page to draw.")
        if data is None:
            raise PagegateError(f"The source of {self.path} is not in an artifacts folder beside it: use --original.")
        if hashlib.sha256(data).hexdigest() != source.sha256:
            raise PagegateError(f"{original} is not the file that {self.path} was made from: its SHA-256 differs.")
        return SourceFile(data, source.media_type)


def find_results(paths: Iterable[Path]) -> list[Path]:
    """Returns the canonical JSON files among these files, `parse` outputs, and folders of such files."""
    found: dict[Path, Path] = {}
    for path in paths:
        if path.is_dir():
            folders = [path / status for status in STATUSES if (path / status).is_dir()] or [path]
            files = [file for folder in folders for file in sorted(folder.glob("*.json")) if file.name[:2] != "._"]
        elif path.exists():
            files = [path]
        else:
            raise PagegateError(f"{path} does not exist.")
        if not files:
            raise PagegateError(f"{path} holds no results. Give the folder that `pagegate parse --out` wrote.")
        found |= {file.resolve(): file for file in files}
    return list(found.values())
