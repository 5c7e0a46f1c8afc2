"""Keeps a Qdrant index in step with the accepted topic, and answers a question with the cited place drawn on its page.

python qdrant_indexer.py index
python qdrant_indexer.py ask "What torque do the flange bolts need?" --group staff --out answer.png
"""

import uuid
from contextlib import closing
from datetime import date
from functools import cache
from pathlib import Path
from typing import Annotated

import numpy as np
import typer
from huggingface_hub import hf_hub_download
from qdrant_client import QdrantClient
from qdrant_client import models as q
from tokenizers import Tokenizer, Truncation

import pagegate
from pagegate.exports.cite import draw_regions
from pagegate.processors.source import SourceFile
from pagegate.schemas.chunk import Chunk
from pagegate.schemas.document import Source

MODEL, DIMENSIONS, LONGEST_INPUT = "Xenova/all-MiniLM-L6-v2", 384, 256
COLLECTION = "chunks"

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, help=__doc__)
Folder = Annotated[Path, typer.Option(help="Qdrant's folder.")]


@cache
def encoder():
    import onnxruntime  # After pagegate, which turns its telemetry off.

    tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
    tokenizer.truncation, tokenizer.padding = Truncation(max_length=LONGEST_INPUT), None
    return tokenizer.compile(), onnxruntime.InferenceSession(hf_hub_download(MODEL, "onnx/model.onnx"))


def embed(text: str) -> list[float]:
    tokenizer, session = encoder()
    ids = np.array([tokenizer.encode(text).ids], dtype=np.int64)
    inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
    return session.run(None, inputs)[0][0].mean(axis=0).tolist()


def open_index(folder: Path) -> QdrantClient:
    qdrant = QdrantClient(path=str(folder))
    if not qdrant.collection_exists(COLLECTION):
        qdrant.create_collection(COLLECTION, q.VectorParams(size=DIMENSIONS, distance=q.Distance.COSINE))
    return qdrant


def equals(key: str, value: str | bool) -> q.FieldCondition:
    return q.FieldCondition(key=key, match=q.MatchValue(value=value))


def replace(qdrant: QdrantClient, update: pagegate.Document | pagegate.DocumentWithdrawn) -> int:
    """New chunks become current only once the old ones are gone, so no search sees two versions, or half of one."""
    batch, points = uuid.uuid4().hex, []
    if isinstance(update, pagegate.Document):
        shared = {"source": update.source.model_dump(), "batch": batch, "current": False}
        points = [
            q.PointStruct(id=uuid.uuid4().hex, vector=embed(chunk.text), payload=chunk.model_dump(mode="json") | shared)
            for chunk in pagegate.to_chunks(update)
        ]
    if points:
        qdrant.upsert(COLLECTION, points)
    document, new = equals("document_id", update.document_id), equals("batch", batch)
    qdrant.delete(COLLECTION, q.Filter(must=[document], must_not=[new]))
    qdrant.set_payload(COLLECTION, {"current": True}, q.Filter(must=[new]))
    return len(points)


@app.command()
def index(
    folder: Folder = Path("qdrant"),
    group: Annotated[str, typer.Option(help="The consumer group. A new folder needs a new one.")] = "qdrant-example",
    idle: Annotated[float, typer.Option(help="End after this many seconds without news.")] = 5,
) -> None:
    """Index what has come since the last run."""
    with closing(open_index(folder)) as qdrant:
        for update in pagegate.subscribe(group, idle_seconds=idle):
            unreadable = isinstance(update, pagegate.Document) and not update.metadata.access
            note = " (it names no access rights, so nobody will find it)" if unreadable else ""
            typer.echo(f"{update.document_id}: {replace(qdrant, update)} chunks{note}")


@app.command()
def ask(
    question: str,
    group: Annotated[list[str], typer.Option(help="A group that the asker is in. It may be repeated.")],
    out: Annotated[Path, typer.Option(help="Where to draw the page.")] = Path("answer.png"),
    folder: Folder = Path("qdrant"),
) -> None:
    """Print the nearest chunk that the asker may read, and draw it on its page."""
    allowed = q.Filter(
        must=[equals("current", True), q.FieldCondition(key="access", match=q.MatchAny(any=group))],
        must_not=[
            q.FieldCondition(key="valid_until", range=q.DatetimeRange(lt=date.today())),
            q.FieldCondition(key="valid_from", range=q.DatetimeRange(gt=date.today())),
        ],
    )
    with closing(open_index(folder)) as qdrant:
        hits = qdrant.query_points(COLLECTION, embed(question), query_filter=allowed, limit=1).points
    if not hits:
        typer.echo("Nothing that you may read was found.")
        raise typer.Exit(1)
    chunk, source = Chunk.model_validate(hits[0].payload), Source.model_validate(hits[0].payload["source"])
    if not chunk.boxes:  # A file without pages, such as a Word file.
        typer.echo(f"{chunk.text}\n\n{chunk.source_name}, {chunk.locators[0]}")
        return
    page = next(region.page for region in chunk.boxes if region.role == "body")
    out.write_bytes(draw_regions(SourceFile(pagegate.download(source.blob), source.media_type), page, chunk.boxes))
    typer.echo(f"{chunk.text}\n\n{chunk.source_name}, page {page}, drawn in {out}")


if __name__ == "__main__":
    app()
