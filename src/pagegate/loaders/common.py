"""Shared by the loaders: parses files into chunks, and flattens a chunk's metadata for vector stores."""

import json
import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, BinaryIO, TypedDict

from pagegate.api.inputs import StrPath
from pagegate.api.parsing import parse_all
from pagegate.exports.binding import SEPARATOR
from pagegate.exports.chunks import to_chunks
from pagegate.exports.chunks.budget import Tokenizer
from pagegate.schemas.base import PagegateError
from pagegate.schemas.chunk import Chunk
from pagegate.schemas.document import Document
from pagegate.schemas.options import Metadata, OcrMode

Sources = StrPath | Iterable[StrPath] | bytes | BinaryIO | Document


class QuarantineWarning(UserWarning):
    """A file gave no chunks, because it did not pass the gate."""


class Options(TypedDict, total=False):
    """The keywords of `parse_all` and `to_chunks`, and `strict`."""

    ocr: OcrMode | None
    languages: str | Sequence[str] | None
    pages: str | None
    password: str | None
    metadata: Metadata | None
    policy: StrPath | None
    artifacts: StrPath | None
    workers: int | None
    max_characters: int | None
    max_tokens: int | None
    tokenizer: Tokenizer | None
    strict: bool


@dataclass
class ChunkLoader:
    options: Options
    quarantined: list[Document] = field(default_factory=list)

    def __post_init__(self) -> None:
        if unknown := self.options.keys() - Options.__annotations__.keys():
            raise TypeError(f"Unexpected keyword {min(unknown)!r}. There are: {', '.join(Options.__annotations__)}")

    def chunks(self, sources: Sources) -> Iterator[Chunk]:
        parsing: dict[str, Any] = dict(self.options)
        strict = parsing.pop("strict", False)
        limits = {name: parsing.pop(name, None) for name in ("max_characters", "max_tokens", "tokenizer")}
        for document in _documents(sources, parsing):
            if document.status == "accepted":
                yield from to_chunks(document, **limits)
                continue
            self.quarantined.append(document)
            message = f"{document.source.name} is quarantined: {' '.join(r.message for r in document.reasons[:3])}"
            if strict:
                raise PagegateError(message)
            warnings.warn(message, QuarantineWarning, stacklevel=2)


def _documents(sources: Sources, options: dict[str, Any]) -> Iterable[Document]:
    return [sources] if isinstance(sources, Document) else parse_all(sources, **options)


def metadata_of(chunk: Chunk) -> dict[str, Any]:
    """Returns flat metadata, since many stores refuse nulls and nested values. `access` stays a list to filter on."""
    fields = chunk.model_dump(mode="json", exclude={"text", "body"})
    fields |= {"source": chunk.source_name, "section": SEPARATOR.join(chunk.section_path)}
    if chunk.pages:
        fields |= {"page": chunk.pages[0], "page_label": chunk.page_labels[0]}
    return {
        name: json.dumps(value, ensure_ascii=False) if isinstance(value, list) and name != "access" else value
        for name, value in fields.items()
        if value
    }
