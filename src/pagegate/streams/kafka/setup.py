"""The topics, the bucket and the schemas that the stream needs: making them, and checking them."""

import time
from contextlib import suppress

from confluent_kafka import KafkaException

from pagegate.connectors.kafka.codec import codec_for
from pagegate.connectors.kafka.topics import Topics, TopicsMissingError
from pagegate.connectors.store.s3 import S3Store
from pagegate.schemas.base import PagegateError
from pagegate.settings import Settings
from pagegate.streams import topology
from pagegate.streams.kafka.upgrade import upgrade

SETTLE_SECONDS = 3
"""Brokers learn of a new topic or a changed setting a moment after the controller has confirmed it."""


def set_up(settings: Settings) -> None:
    """Creates what is missing and corrects the topics' settings. Raises if a topic would still give wrong results."""
    set_up_topics(settings)
    S3Store(settings).create_bucket()
    codec_for(settings).register()
    upgrade(settings)


def set_up_topics(settings: Settings) -> str:
    """Creates missing topics and corrects their settings, then returns as `check_topics` does.

    If the topics are already right it changes nothing, and needs no permission to.
    """
    topics = _topics(settings)
    topics.create_missing()
    deadline, corrected = time.monotonic() + SETTLE_SECONDS, False
    while time.monotonic() < deadline:
        with suppress(PagegateError, KafkaException):
            if not corrected:
                topics.correct()
                corrected = True
            return _check(topics, settings)
        time.sleep(0.2)
    return _check(topics, settings)


def check_topics(settings: Settings) -> str:
    """Returns a summary of the topics. Raises `PagegateError` if one is missing or would give wrong results."""
    return _check(_topics(settings), settings)


def _topics(settings: Settings) -> Topics:
    return Topics(settings, {settings.topic(name): config for name, config in topology.TOPICS.items()})


def _check(topics: Topics, settings: Settings) -> str:
    counts = topics.partition_counts()
    if missing := [name for name in map(settings.topic, topology.TOPICS) if name not in counts]:
        raise TopicsMissingError(f"{len(missing)} topics are missing, such as {missing[0]}. Run `pagegate setup`.")
    pages, state = (settings.topic(name) for name in (topology.STAGES["reconcile"].topic, topology.JOIN_STATE))
    if counts[state] < counts[pages]:
        raise PagegateError(f"{state} needs {counts[pages]} partitions, as {pages} has. Add them.")
    if wrong := topics.mismatches():
        raise PagegateError(
            f"{' '.join(map(str, wrong))} Run `pagegate setup` with the right to alter topics, or change the topic "
            "where it is defined. Some hosted services take these settings only on a new topic."
        )
    unseen = f", but the broker does not show the settings of {len(topics.unverified)}" if topics.unverified else ""
    return f"all {len(counts)} of {settings.topic('*')}{unseen}"
