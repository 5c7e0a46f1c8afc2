import io
import json

import pytest
from langchain_core.embeddings import DeterministicFakeEmbedding
from langchain_core.vectorstores import InMemoryVectorStore
from llama_index.core import MockEmbedding, SimpleDirectoryReader, VectorStoreIndex
from llama_index.core.schema import MetadataMode
from pdfs import Sheet

import pagegate
from pagegate.loaders.common import QuarantineWarning
from pagegate.loaders.langchain import PagegateLoader
from pagegate.loaders.llama_index import PagegateReader

LAMPS, BOLTS = "Replace the lamps in the hall every spring.", "Tighten the flange bolts to 55 newton metres."
STAFF = {"metadata": pagegate.Metadata(access=["staff"]), "workers": 1}


@pytest.fixture
def folder(tmp_path):
    sheet = Sheet().text(72, 90, "Lighting", 16, "hebo").text(72, 120, LAMPS)
    (tmp_path / "pump.pdf").write_bytes(sheet.text(72, 500, "Service", 16, "hebo").text(72, 530, BOLTS).pdf())
    (tmp_path / "empty.pdf").write_bytes(b"")
    return tmp_path


def test_langchain_finds_a_chunk_with_its_page_and_rights_and_is_told_of_the_quarantine(folder):
    loader, store = PagegateLoader(folder, **STAFF), InMemoryVectorStore(DeterministicFakeEmbedding(size=8))
    with pytest.warns(QuarantineWarning, match="empty.pdf is quarantined"):
        lamps, bolts = loader.load()
    assert store.add_documents([lamps, bolts]) == [lamps.metadata["chunk_id"], bolts.metadata["chunk_id"]]
    [found] = store.similarity_search(bolts.page_content, k=1)
    assert found.page_content.endswith(f"Service\n\n{BOLTS}")
    assert [found.metadata[name] for name in ("source", "page", "access")] == ["pump.pdf", 1, ["staff"]]
    assert json.loads(found.metadata["boxes"])[0]["bbox"]["normalized"][1] == pytest.approx(0.62, abs=0.02)
    assert {type(value) for name, value in found.metadata.items() if name != "access"} == {str, int}
    assert [document.reasons[0].code for document in loader.quarantined] == ["empty_file"]


def test_a_strict_loader_raises_and_a_misspelt_keyword_is_named(folder):
    with pytest.raises(pagegate.PagegateError, match=r"empty\.pdf is quarantined"):
        PagegateLoader(folder / "empty.pdf", strict=True, workers=1).load()
    with pytest.raises(TypeError, match="max_token"):
        PagegateLoader(folder, max_token=100)


def test_llamaindex_keeps_each_chunk_as_one_node_and_embeds_only_its_text(folder):
    reader = SimpleDirectoryReader(input_files=[folder / "pump.pdf"], file_extractor={".pdf": PagegateReader(**STAFF)})
    index = VectorStoreIndex.from_documents(reader.load_data(), embed_model=MockEmbedding(embed_dim=4))
    nodes = [hit.node for hit in index.as_retriever(similarity_top_k=5).retrieve("bolts")]
    chunks = pagegate.to_chunks(pagegate.parse(folder / "pump.pdf", **STAFF))
    assert {node.get_content(MetadataMode.EMBED) for node in nodes} == {chunk.text for chunk in chunks}
    assert "source: pump.pdf" in nodes[0].get_content(MetadataMode.LLM)
    assert nodes[0].metadata["pagegate_document_id"] == chunks[0].document_id


class Upload(io.RawIOBase):
    """A stream that cannot seek, and gives little at a time."""

    def __init__(self, data):
        self.rest = io.BytesIO(data)

    def read(self, size=-1):
        return self.rest.read(100)


def test_a_file_object_gives_what_its_bytes_give(folder):
    path = folder / "pump.pdf"
    by_bytes = pagegate.parse(path.read_bytes(), workers=1)
    with path.open("rb") as file:
        file.read(8)
        opened = pagegate.parse(file, workers=1)
        assert [each.metadata["source"] for each in PagegateLoader(file, workers=1).load()] == ["pump.pdf"] * 2
        assert not file.closed
    for document in (opened, pagegate.parse(Upload(path.read_bytes()), workers=1)):
        assert (document.document_id, document.elements) == (by_bytes.document_id, by_bytes.elements)
    assert [each.text for each in PagegateReader().load_data(opened)] == [c.text for c in pagegate.to_chunks(opened)]
    with path.open() as text, pytest.raises(pagegate.PagegateError, match='mode "rb"'):
        pagegate.parse(text, workers=1)
