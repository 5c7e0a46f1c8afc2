"""A document loader for LangChain."""

from collections.abc import Iterator
from typing import Unpack

from langchain_core.document_loaders import BaseLoader
from langchain_core.documents import Document

from pagegate.loaders.common import Loading, Options, Sources, metadata_of


class PagegateLoader(BaseLoader):
    """Gives a document for each chunk of the accepted files. The other files are listed in `quarantined`."""

    def __init__(self, sources: Sources, **options: Unpack[Options]) -> None:
        self._sources, self._loading = sources, Loading(options)
        self.quarantined = self._loading.quarantined

    def lazy_load(self) -> Iterator[Document]:
        self.quarantined.clear()
        for chunk in self._loading.chunks(self._sources):
            yield Document(id=chunk.chunk_id, page_content=chunk.text, metadata=metadata_of(chunk))
