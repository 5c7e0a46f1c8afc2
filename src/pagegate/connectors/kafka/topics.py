"""Creates topics, and checks and corrects the settings that correctness depends on."""

import logging
from collections.abc import Mapping
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any

from confluent_kafka import KafkaError, KafkaException
from confluent_kafka.admin import AlterConfigOpType, ConfigEntry, ConfigResource  # type: ignore[attr-defined]
from confluent_kafka.cimpl import NewTopic

from pagegate.connectors.kafka import clients
from pagegate.schemas.base import PagegateError
from pagegate.settings import Settings

log = logging.getLogger(__name__)

Config = Mapping[str, str]

CLEANUP, TIMESTAMPS, SIZE = "cleanup.policy", "message.timestamp.type", "max.message.bytes"
ESSENTIAL = {
    CLEANUP: "records that are still needed would be deleted",
    TIMESTAMPS: "versions would rank by producers' clocks",
    SIZE: "large events would be refused",
}
"""What goes wrong without each. Any other setting is tuning, which a hosted service is free to refuse."""


class TopicsMissingError(PagegateError):
    """Topics do not exist. Unlike a wrong setting this is worth waiting for, as they may be being created."""


@dataclass(frozen=True)
class Mismatch:
    topic: str
    setting: str
    found: str
    wanted: str

    def __str__(self) -> str:
        return f"{self.topic} has {self.setting}={self.found} and needs {self.wanted}, or {ESSENTIAL[self.setting]}."


class Topics:
    """`wanted` has each topic's full name and configuration. Methods block, and may raise `KafkaException`."""

    def __init__(self, settings: Settings, wanted: Mapping[str, Config]) -> None:
        self._settings, self._wanted = settings, wanted
        self._admin = clients.admin(settings)
        self.unverified: set[str] = set()
        """The topics of which the broker has not shown an essential setting."""

    def partition_counts(self) -> dict[str, int]:
        """Returns the number of partitions of each wanted topic that exists."""
        found = self._admin.list_topics(timeout=clients.REQUEST_SECONDS / 3).topics
        return {name: len(found[name].partitions) for name in self._wanted if name in found}

    def create_missing(self) -> None:
        """Creates the missing topics. If the broker refuses a tuning setting, the topic is created without it."""
        counts = self.partition_counts()
        refused = self._create({name: config for name, config in self._wanted.items() if name not in counts})
        plain = {name: {key: to for key, to in self._wanted[name].items() if key in ESSENTIAL} for name in refused}
        for name, error in self._create(plain).items():
            forbidden = error.code() == KafkaError.TOPIC_AUTHORIZATION_FAILED
            why = "this user may not. Run `pagegate setup` as one who may." if forbidden else error.str()
            raise TopicsMissingError(f"Could not create the topic {name}: {why}")
        for name in refused:
            for key, value in self._wanted[name].items():
                if key not in ESSENTIAL:
                    self._set(name, key, value)

    def mismatches(self) -> list[Mismatch]:
        """Returns the essential settings that differ from the wanted ones."""
        return [each for each in self._differences() if each.setting in ESSENTIAL]

    def correct(self) -> None:
        """Sets what is wrong as far as the broker allows. Tuning that an operator has chosen is left alone."""
        for each in self._differences():
            if self._set(each.topic, each.setting, each.wanted):
                log.warning("Changed %s of %s from %s to %s", each.setting, each.topic, each.found, each.wanted)

    def _differences(self) -> list[Mismatch]:
        asked = [ConfigResource("topic", name) for name in self._wanted]
        differences = []
        for resource, answer in self._admin.describe_configs(asked, request_timeout=clients.REQUEST_SECONDS).items():
            error = _error_of(answer)
            if error and error.code() not in (KafkaError.TOPIC_AUTHORIZATION_FAILED, KafkaError._UNSUPPORTED_FEATURE):
                raise KafkaException(error)
            entries = {} if error else answer.result()
            needed = {CLEANUP: "delete", SIZE: str(clients.RECORD_BYTES), **self._wanted[resource.name]}
            for key, wanted in needed.items():
                if (entry := entries.get(key)) is None or entry.value is None:
                    if key in (CLEANUP, TIMESTAMPS):
                        self.unverified.add(resource.name)
                elif _differs(entry, wanted):
                    differences.append(Mismatch(resource.name, key, entry.value, wanted))
        return differences

    def _create(self, topics: Mapping[str, Config]) -> dict[str, KafkaError]:
        """Creates the topics, and returns the error for each one that the broker refused."""
        partitions, replicas = self._settings.partitions, self._settings.replicas
        new = [NewTopic(name, partitions, replicas, config=dict(config)) for name, config in topics.items()]
        answers = self._admin.create_topics(new, request_timeout=2 * clients.REQUEST_SECONDS) if new else {}
        errors = {name: _error_of(answer) for name, answer in answers.items()}
        return {name: each for name, each in errors.items() if each and each.code() != KafkaError.TOPIC_ALREADY_EXISTS}

    def _set(self, topic: str, key: str, value: str) -> bool:
        entry = ConfigEntry(key, value, incremental_operation=AlterConfigOpType.SET)
        resource = ConfigResource("topic", topic, incremental_configs=[entry])
        [answer] = self._admin.incremental_alter_configs([resource], request_timeout=clients.REQUEST_SECONDS).values()
        if error := _error_of(answer):
            log.info("%s of %s is left as it is: %s", key, topic, error.str())
        return error is None


def _differs(entry: ConfigEntry, wanted: str) -> bool:
    if entry.name == SIZE:
        return int(entry.value or 0) < int(wanted)
    return str(entry.value).lower() != wanted.lower() and (entry.name in ESSENTIAL or entry.is_default)


def _error_of(answer: Future[Any]) -> KafkaError | None:
    error = answer.exception()
    if error and not isinstance(error, KafkaException):
        raise error
    return error.args[0] if error else None
