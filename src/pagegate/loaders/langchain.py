"""A document loader for LangChain."""

from collections.abc import Iterator
from typing import Unpack

from langchain_core.document_loaders import BaseLoader
from langchain_core.documents import Document

from pagegate.loaders.common import ChunkLoader, Options, Sources, metadata_of


class PagegateLoader(BaseLoader):
    """Gives a document for each chunk of the accepted files. The other files are listed in `quarantined`."""

    def __init__(self, sources: Sources, **options: Unpack[Options]) -> None:
        self._sources, self._loader = sources, ChunkLoader(options)
        self.quarantined = self._loader.quarantined

    def lazy_load(self) -> Iterator[Document]:
        self.quarantined.clear()
        for chunk in self._loader.chunks(self._sources):
            yield Document(id=chunk.chunk_id, page_content=chunk.text, metadata=metadata_of(chunk))
