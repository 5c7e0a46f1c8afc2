"""Chunks for a retrieval index: elements are cut into pieces that fit, and the pieces packed section by section."""

from itertools import pairwise

from pagegate.exports.chunks.budget import Budget, Tokenizer
from pagegate.exports.chunks.packing import pack
from pagegate.exports.chunks.pieces import Splitter
from pagegate.exports.chunks.records import Records
from pagegate.exports.chunks.title import document_title
from pagegate.schemas.chunk import Chunk
from pagegate.schemas.document import Document


def to_chunks(
    document: Document,
    *,
    max_characters: int | None = None,
    max_tokens: int | None = None,
    tokenizer: Tokenizer | None = None,
) -> list[Chunk]:
    """In reading order. All searchable text but the table of contents is in some chunk.

    `max_tokens` limits a chunk's whole text, as `tokenizer` counts it, and `max_characters` its body. The same document
    and limits give the same chunks and IDs.
    """
    title = document_title(document)
    splitter = Splitter(document, title, Budget.of(max_characters, max_tokens, tokenizer))
    records = Records(document, title)
    drafts = pack(splitter)
    chunks = [records.chunk(draft, number, splitter.headline(draft.section)) for number, draft in enumerate(drafts)]
    for before, after in pairwise(chunks):
        before.next_chunk_id, after.previous_chunk_id = after.chunk_id, before.chunk_id
    return chunks
