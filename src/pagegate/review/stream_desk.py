"""The desk on Kafka. An action is an event, which the gate stage carries out."""

import threading

from pagegate.connectors.ledger.database import Ledger
from pagegate.connectors.ledger.projection import BATCH, Record
from pagegate.review.desk import Desk
from pagegate.schemas.events import OperatorAction
from pagegate.schemas.policy import Policy
from pagegate.settings import Settings
from pagegate.streams.kafka.client import Client
from pagegate.streams.kafka.projector import Projector


class StreamDesk(Desk):
    def __init__(self, settings: Settings, policy: Policy) -> None:
        self.projector = Projector(settings, policy, Ledger.configured(settings))
        super().__init__(settings, policy, self.projector.ledger, self.projector.store)
        self._client: Client | None = None
        self._sending = threading.Lock()

    def refresh(self) -> None:
        self.projector.catch_up()

    def _send(self, actions: list[tuple[Record, OperatorAction]]) -> None:
        events = [action for _, action in actions]
        with self._sending:
            self._client = self._client or Client(self.settings)
            with self._client as client:
                for event in events:
                    client.act(event)
        # The projector will write the same rows. These let the next page show the action already.
        for start in range(0, len(events), BATCH):
            self.projector.record(events[start : start + BATCH])
