"""What an operator's action does to the stream. The gate stage applies them, in turn with the document's verdicts."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime

from pagegate.connectors.kafka.records import Incoming, Outgoing
from pagegate.processors.gate.approval import approve
from pagegate.schemas.catalog import AccessChange, Entry, Record
from pagegate.schemas.document import Document
from pagegate.schemas.events import DocumentWithdrawn, OperatorAction, Skip
from pagegate.schemas.reasons import Reason
from pagegate.streams import topology
from pagegate.streams.kafka.catalog import versions
from pagegate.streams.kafka.catalog.retention import purge
from pagegate.streams.kafka.stages import verdicts
from pagegate.streams.kafka.stages.site import Site, dead_letter, expect, order, run_id

PAGES_ALLOWED_FOR = 10_000
"""An action does not say how long its document is, so it gets the time of a long one."""
STALE = "That verdict no longer stands: the document has had another since, or was withdrawn."


def work(site: Site, event: Incoming, failure: Reason | None = None) -> list[Outgoing]:
    action = expect(site.codec, event, OperatorAction, topology.REQUEST_BYTES)
    if failure:
        return dead_letter(site, event, "gate", failure)
    if (effect := EFFECTS.get(action.action)) is None:
        return []
    return [site.catalog.update(action.document_id, lambda record: effect(Acting(site, record, action, event)))]


@dataclass
class Acting:
    """Each effect gives one answer, and gives it again if it finds its own work in the record."""

    site: Site
    record: Record
    action: OperatorAction
    event: Incoming

    def retry(self) -> Outgoing:
        if (entry := self._meant()) is None:
            return self._skip("refused", STALE)
        request = versions.rerun_of(entry, self.action.action_id, "retry")
        request.run.run_id = run_id(self.event)
        request.job.arrival.readings += self.action.readings
        return self.site.record(topology.RERUN, self.record.document_id, request)

    def approve(self) -> Outgoing:
        published, held = self.record.published, self.record.held
        if published and published.job.arrival.arrival_id == self.action.action_id:
            return verdicts.announce(self.site, published)
        if held is None or self.action.arrival_id not in (None, held.job.arrival.arrival_id):
            return self._skip("refused", STALE)
        document = Document.decode(self.site.store.get(held.canonical))
        if refusal := approve(document, self.action):
            return self._skip("refused", refusal)
        held.status, held.approved_by = "accepted", self.action.actor
        verdicts.rename(held, self.action.action_id, "approve")
        document = verdicts.rewrite(self.site, held, held.job.arrival.metadata.access, document)
        versions.publish(self.record, held)
        return verdicts.announce(self.site, held, document)

    def exclude(self) -> Outgoing:
        if self.action.action_id not in self.record.excluded.values():
            if (meant := self._meant()) is None:
                return self._skip("refused", STALE)
            version = meant.job.document_version_id
            self.record.excluded[version] = self.action.action_id
            self._remove(lambda entry: entry.job.document_version_id == version)
        return self._withdrawal() if self._took_it_away() else self._skip("excluded")

    def withdraw(self) -> Outgoing:
        now = order(self.event)
        self.record.withdrawn = max(self.record.withdrawn, now)
        self._remove(lambda entry: entry.run.order < now)
        if self.action.purge:
            self.record.purged = max(self.record.purged, now)
            purge(self.site.store, self.record)
        return self._skip("superseded") if self.record.published else self._withdrawal()

    def change_access(self) -> Outgoing:
        record, access = self.record, self.action.access
        if access is None:
            return self._skip("refused", "The action names no access rights.")
        before = record.access_change
        if before and order(self.event) < before.order:
            return self._skip("superseded")
        declared = record.entries[0].job.arrival.metadata.access if record.entries else None
        replaces = before.replaces if before and declared in (None, before.access) else declared
        record.access_change = AccessChange(order=order(self.event), access=access, replaces=replaces)
        if record.held:
            verdicts.rewrite(self.site, record.held, access)
        if record.published:
            return verdicts.republish(self.site, record.published, self.action.action_id, access)
        return self._skip("recorded", "No version is published. The rights will apply to the one that is waiting.")

    def _meant(self) -> Entry | None:
        wanted = self.action.arrival_id
        entries = self.record.entries
        return next((each for each in entries if wanted in (None, each.job.arrival.arrival_id, *each.earlier)), None)

    def _remove(self, is_meant: Callable[[Entry], bool]) -> None:
        record = self.record
        if record.held and is_meant(record.held):
            record.held = None
        if record.published and is_meant(record.published):
            record.published, record.removed_by = None, self.action.action_id

    def _took_it_away(self) -> bool:
        return self.record.published is None and self.record.removed_by == self.action.action_id

    def _withdrawal(self) -> Outgoing:
        action = self.action
        withdrawn = DocumentWithdrawn(
            request_id=action.action_id,
            document_id=action.document_id,
            actor=action.actor,
            decided_at=datetime.now(UTC),
            purged=action.action == "withdraw" and action.purge,
        )
        return self.site.record(topology.ACCEPTED, action.document_id, withdrawn)

    def _skip(self, outcome: Skip, message: str | None = None) -> Outgoing:
        return verdicts.skip(self.site, self.record, self.action.action_id, outcome, message=message)


EFFECTS: dict[str, Callable[[Acting], Outgoing]] = {
    "retry": Acting.retry,
    "approve": Acting.approve,
    "exclude": Acting.exclude,
    "withdraw": Acting.withdraw,
    "change_access": Acting.change_access,
}
"""The other actions are notes for the ledger."""
