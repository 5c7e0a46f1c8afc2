"""Keeps the broker of `pagegate up` from deleting events that grew old while nothing ran."""

import logging
import threading
import time

from confluent_kafka import KafkaException
from confluent_kafka.admin import AlterConfigOpType, ConfigEntry, ConfigResource  # type: ignore[attr-defined]

from pagegate.connectors.kafka import clients
from pagegate.connectors.services.broker import ONE_NODE
from pagegate.schemas.base import PagegateError
from pagegate.settings import Settings
from pagegate.streams.kafka.barrier import Barrier
from pagegate.streams.topology import STAGES

log = logging.getLogger(__name__)

CHECK_SECONDS = 60
ASLEEP_SECONDS = 3600
"""If the clock has moved on by this much between two checks, the machine was suspended."""


class ExpiryHold:
    """Turns retention off at a start, and on again once every stage has finished the events that were waiting."""

    def __init__(self, settings: Settings) -> None:
        self._settings, self._checked = settings, 0.0
        self._barrier: Barrier | None = None
        self._hold()

    def run(self, stop: threading.Event) -> None:
        while not stop.wait(CHECK_SECONDS):
            try:
                self.check()
            except (KafkaException, PagegateError) as error:
                log.info("Retention is left as it is for now: %s", error)

    def check(self) -> None:
        if time.time() - self._checked > ASLEEP_SECONDS:
            self._hold()
        self._checked = time.time()
        if self._barrier and self._barrier.is_through():
            self._alter(ConfigEntry("log.retention.ms", None, incremental_operation=AlterConfigOpType.DELETE))
            self._barrier = None

    def _hold(self) -> None:
        self._alter(ConfigEntry("log.retention.ms", "-1", incremental_operation=AlterConfigOpType.SET))
        self._barrier = Barrier(self._settings, STAGES.values())
        self._checked = time.time()

    def _alter(self, entry: ConfigEntry) -> None:
        admin = clients.admin(self._settings)
        broker = ConfigResource("broker", ONE_NODE["node.id"], incremental_configs=[entry])
        [answer] = admin.incremental_alter_configs([broker], request_timeout=clients.REQUEST_SECONDS).values()
        answer.result()
