"""A Faust agent that turns accepted documents into chunks. Start it with: python faust_chunker.py worker

It writes one JSON record for each document, keyed by the document's ID, or a tombstone if the document is withdrawn.
"""

import asyncio
import json
import logging
import os

import faust

import pagegate
from pagegate.connectors.kafka.codec import codec_for
from pagegate.connectors.store.s3 import S3Store
from pagegate.processors.contract import BlobMissingError

settings = pagegate.Settings()
codec, store = codec_for(settings), S3Store(settings)
app = faust.App(
    settings.topic("faust-chunker"),
    broker=[f"kafka://{address}" for address in settings.kafka_bootstrap.split(",")],
    # This is what makes Faust read committed records only.
    processing_guarantee="exactly_once",
    topic_partitions=settings.partitions,
    topic_disable_leader=True,
    web_enabled=False,
)
accepted = app.topic(settings.topic("documents.accepted"), key_serializer="raw", value_serializer="raw")
chunks = app.topic(settings.topic("chunks"), key_serializer="raw", value_serializer="raw", internal=True)


def chunked(value: bytes, headers: dict[str, bytes]) -> bytes | None:
    event = codec.decode(value, headers)
    if isinstance(event, pagegate.DocumentWithdrawn):
        return None
    try:
        document = event.document or pagegate.Document.model_validate_json(store.get(event.canonical))
    except BlobMissingError:  # It has been purged or replaced since, and the event that says so follows.
        return None
    return json.dumps([chunk.model_dump(mode="json") for chunk in pagegate.to_chunks(document)]).encode()


@app.agent(accepted)
async def chunker(stream: faust.Stream) -> None:
    await chunks.maybe_declare()
    async for event in stream.events():
        try:
            value = await asyncio.to_thread(chunked, event.value, dict(event.headers))
            await (await chunks.send(key=event.key, value=value))
        except Exception:
            # Faust would commit past a record whose agent raised, and the document would be lost.
            logging.exception("Stopping at offset %d", event.message.offset)
            os._exit(1)


if __name__ == "__main__":
    app.main()
