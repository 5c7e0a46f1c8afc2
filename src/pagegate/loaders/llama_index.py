"""A reader for LlamaIndex."""

import io
from collections.abc import Iterator
from typing import Any, Unpack

from llama_index.core.readers.base import BaseReader
from llama_index.core.schema import Document

from pagegate.loaders.common import ChunkLoader, Options, Sources, metadata_of

FOR_THE_MODEL = ("source", "page_label")
"""The metadata that the answering model sees, so that it can cite. None is embedded: the text has its own context."""


class PagegateReader(BaseReader):
    """Gives a document for each chunk of the accepted files. The other files are listed in `quarantined`."""

    def __init__(self, **options: Unpack[Options]) -> None:
        self._loader = ChunkLoader(options)
        self.quarantined = self._loader.quarantined

    def lazy_load_data(
        self, file: Sources, extra_info: dict[str, Any] | None = None, fs: Any = None
    ) -> Iterator[Document]:
        """`extra_info` and `fs`, an fsspec file system, are what `SimpleDirectoryReader` hands to an extractor."""
        if fs is not None:
            copy = io.BytesIO(fs.cat_file(str(file)))
            copy.name = str(file)
            file = copy
        for chunk in self._loader.chunks(file):
            metadata = metadata_of(chunk) | (extra_info or {})
            # A vector store overwrites `document_id` with the ID of LlamaIndex's own document, which is the chunk.
            metadata["pagegate_document_id"] = metadata.pop("document_id")
            yield Document(
                id_=chunk.chunk_id,
                text=chunk.text,
                metadata=metadata,
                excluded_embed_metadata_keys=list(metadata),
                excluded_llm_metadata_keys=[name for name in metadata if name not in FOR_THE_MODEL],
            )
