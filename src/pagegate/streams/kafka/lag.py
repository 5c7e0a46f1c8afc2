"""How far each stage is behind, asked of the broker, so that it is right for a paused or absent worker too."""

import threading
from collections.abc import Iterable
from contextlib import closing

from confluent_kafka import IsolationLevel, KafkaError, KafkaException, TopicPartition
from confluent_kafka.admin import AdminClient, OffsetSpec  # type: ignore[attr-defined]

from pagegate.connectors import metrics
from pagegate.connectors.kafka import clients
from pagegate.settings import Settings
from pagegate.streams.topology import ACTIONS, ARRIVED, STAGES

ASK_SECONDS = 10
REFRESH_SECONDS = 15
"""Prometheus's usual interval between scrapes."""


def lag_of(admin: AdminClient, settings: Settings, stage: str) -> int:
    """Offsets yet to be committed. The marker of a partition's last transaction is not work, and is not counted."""
    topics = [settings.topic(name) for name in STAGES[stage].inputs]
    partitions = [
        TopicPartition(topic, number)
        for topic in topics
        for number in admin.list_topics(topic, timeout=ASK_SECONDS).topics[topic].partitions
    ]
    if not partitions:
        return 0
    # The admin client's call for this crashes librdkafka while the group's coordinator is still starting.
    with closing(clients.consumer(settings, settings.topic(stage))) as consumer:
        committed = consumer.committed(partitions, timeout=ASK_SECONDS)
    starts = _offsets(admin, partitions, OffsetSpec.earliest())  # type: ignore[no-untyped-call]
    ends = _offsets(admin, partitions, OffsetSpec.latest())  # type: ignore[no-untyped-call]
    total = 0
    for done in committed:
        where = done.topic, done.partition
        marker = done.topic not in (settings.topic(ARRIVED), settings.topic(ACTIONS))
        total += max(ends[where] - max(done.offset, starts[where]) - marker, 0)
    return total


def worker_counts(admin: AdminClient, settings: Settings) -> dict[str, int]:
    """By stage, the members of its group."""
    answers = admin.describe_consumer_groups([settings.topic(stage) for stage in STAGES], request_timeout=ASK_SECONDS)
    counts = dict.fromkeys(STAGES, 0)
    for stage in STAGES:
        try:
            counts[stage] = len(answers[settings.topic(stage)].result().members)
        except KafkaException as failure:
            if failure.args[0].code() != KafkaError.GROUP_ID_NOT_FOUND:
                raise
    return counts


def watch_lag(settings: Settings, stages: Iterable[str], stop: threading.Event) -> None:
    """Keeps the metric fresh from a thread. While the broker does not answer, it is NaN."""

    def watch() -> None:
        admin = clients.admin(settings)
        while not stop.is_set():
            for stage in stages:
                try:
                    metrics.LAG.labels(stage).set(lag_of(admin, settings, stage))
                except KafkaException:
                    metrics.LAG.labels(stage).set(float("nan"))
            admin.poll(0)  # Its log lines would otherwise pile up.
            stop.wait(REFRESH_SECONDS)

    threading.Thread(target=watch, daemon=True, name="lag").start()


def _offsets(admin: AdminClient, partitions: list[TopicPartition], spec: OffsetSpec) -> dict[tuple[str, int], int]:
    answers = admin.list_offsets(
        dict.fromkeys(partitions, spec), isolation_level=IsolationLevel.READ_COMMITTED, request_timeout=ASK_SECONDS
    )
    return {(where.topic, where.partition): answer.result().offset for where, answer in answers.items()}
