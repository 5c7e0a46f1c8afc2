"""Review on Kafka. An action is an event, which the gate stage carries out."""

import threading

from pagegate.connectors.ledger.database import Ledger
from pagegate.connectors.ledger.projection import BATCH
from pagegate.review.backend import ReviewBackend
from pagegate.schemas.events import OperatorAction
from pagegate.schemas.policy import Policy
from pagegate.settings import Settings
from pagegate.streams.kafka.client import Client
from pagegate.streams.kafka.projector import Projector


class StreamBackend(ReviewBackend):
    def __init__(self, settings: Settings, policy: Policy) -> None:
        self.projector = projector = Projector(settings, policy, Ledger.configured(settings))
        super().__init__(settings, policy, projector.ledger, projector.store, projector.catalog.read)
        self._client: Client | None = None
        self._sending = threading.Lock()

    def refresh(self) -> None:
        self.projector.catch_up()

    def resume(self) -> None:
        """Kafka has every action that was sent, so there is nothing to do."""

    def _send(self, sent: list[OperatorAction]) -> None:
        with self._sending:
            self._client = self._client or Client(self.settings)
            with self._client as client:
                for action in sent:
                    client.act(action)
        # The projector will write the same rows. These let the next page show the action already.
        for start in range(0, len(sent), BATCH):
            self.projector.record(sent[start : start + BATCH])
