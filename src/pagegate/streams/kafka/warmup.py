"""Has a new broker's JVM load and compile its code for transactions, which at first costs twice the CPU."""

from contextlib import closing

from confluent_kafka import OFFSET_END, TopicPartition

from pagegate.connectors.kafka import clients
from pagegate.settings import Settings
from pagegate.streams.topology import STALLS

TRANSACTIONS = 60
"""The broker's JVM compiles a method at its tenth call, and some paths are not taken in every transaction."""


def warm_up(settings: Settings) -> None:
    """Commits and reads empty reports on the topic of stalls, where they mean nothing. Blocks for a second or two."""
    topic, name = settings.topic(STALLS), settings.topic("warm-up")
    producer = clients.producer(settings, transactional_id=name)
    producer.init_transactions(clients.REQUEST_SECONDS)
    with closing(clients.consumer(settings, name)) as consumer:
        partitions = [each.partition for each in clients.partitions_of(consumer, settings, [topic])]
        consumer.assign([TopicPartition(topic, number, OFFSET_END) for number in partitions])
        offsets = [TopicPartition(topic, number, 0, name) for number in partitions]
        for _ in range(TRANSACTIONS):
            producer.begin_transaction()
            for number in partitions[:2]:
                producer.produce(topic, b"", name * 20, number, headers={name: name})  # long enough to be compressed
            producer.send_offsets_to_transaction(offsets, consumer.consumer_group_metadata(), clients.REQUEST_SECONDS)
            producer.commit_transaction(clients.REQUEST_SECONDS)
            consumer.consume(len(partitions), 0)
