"""Reads the accepted topic with Confluent's own Avro deserializer. Nothing here imports pagegate."""

import json
import os
from contextlib import closing, suppress

from confluent_kafka import Consumer, KafkaException
from confluent_kafka.schema_registry import SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroDeserializer
from confluent_kafka.serialization import MessageField, SerializationContext

TOPIC = os.environ.get("PAGEGATE_TOPIC_PREFIX", "pagegate") + ".documents.accepted"
SCHEMAS = os.environ.get("PAGEGATE_SCHEMA_REGISTRY_URL") or os.environ["PAGEGATE_SCHEMA_LOOKUP_URL"]
CONSUMER = {
    "bootstrap.servers": os.environ["PAGEGATE_KAFKA_BOOTSTRAP"],
    "group.id": "confluent-example",
    "auto.offset.reset": "earliest",
    "isolation.level": "read_committed",
    "enable.auto.commit": False,
}


def describe(event: dict) -> dict:
    if "canonical" not in event:
        return {"withdrawn": event["document_id"]}
    # A large document does not ride along: then `document` is null, and `canonical` names its JSON in the bucket.
    elements = event["document"]["elements"] if event["document"] else []
    headings = [element["text"] for element in elements if element["type"] in ("title", "heading")]
    return {"accepted": event["document_id"], "canonical": event["canonical"]["key"], "headings": headings}


def main() -> None:
    deserialize = AvroDeserializer(SchemaRegistryClient({"url": SCHEMAS}))
    with closing(Consumer(CONSUMER)) as consumer, suppress(KeyboardInterrupt):
        consumer.subscribe([TOPIC])
        while True:
            if (message := consumer.poll(1)) is None:
                continue
            if message.error():
                raise KafkaException(message.error())
            event = deserialize(message.value(), SerializationContext(TOPIC, MessageField.VALUE))
            print(json.dumps(describe(event), ensure_ascii=False), flush=True)
            consumer.commit(message, asynchronous=False)


if __name__ == "__main__":
    main()
