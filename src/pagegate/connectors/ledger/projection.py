"""Rows go in as they come. A document's states are then worked out anew from all of its rows, in the order of their
times, so it does not matter in which order the topics are read, or how often."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from types import SimpleNamespace

from sqlalchemy import Connection, Table, bindparam

from pagegate.connectors.ledger.rows import Values
from pagegate.connectors.ledger.tables import State, actions, answers, verdicts

BATCH = 500
"""Events to a transaction."""
ANSWERED = ("retry", "approve", "exclude")
"""The reviewer's actions that the stream answers. The others are only notes."""
DERIVED = ("state", "latest", "review_seconds", "name", "message", "canonical")

Record = SimpleNamespace


@dataclass
class History:
    """All that the ledger has on one document, oldest first."""

    verdicts: list[Record] = field(default_factory=list)
    actions: list[Record] = field(default_factory=list)
    answers: list[Record] = field(default_factory=list)

    def answer_to(self, action_id: str) -> Record | None:
        found = [each for each in self.verdicts if each.arrival_id == action_id]
        return next(iter(found + [each for each in self.answers if each.request_id == action_id]), None)

    def target(self, action: Record) -> Record | None:
        """The verdict that the person looked at, or else the last before the action."""
        named = [each for each in self.verdicts if each.arrival_id == action.arrival_id]
        return next(reversed(named or [each for each in self.verdicts if each.decided_at <= action.at]), None)


def histories(connection: Connection, keys: Collection[str]) -> dict[str, History]:
    found: dict[str, History] = defaultdict(History)
    for table, time in ((verdicts, verdicts.c.decided_at), (actions, actions.c.at), (answers, answers.c.decided_at)):
        query = table.select().where(table.c.document_key.in_(keys)).order_by(time, table.c.id)
        for row in connection.execute(query).mappings():
            getattr(found[row["document_key"]], table.name).append(Record(**row))
    return found


def project(connection: Connection, rows: Iterable[tuple[Table, Values]]) -> None:
    by_table: dict[Table, dict[str, Values]] = defaultdict(dict)
    for table, values in rows:
        by_table[table][values["id"]] = values
    for table, batch in by_table.items():
        connection.execute(table.delete().where(table.c.id.in_(batch)))
        connection.execute(table.insert(), list(batch.values()))
    settle(connection, {values["document_key"] for batch in by_table.values() for values in batch.values()})


def settle(connection: Connection, keys: Collection[str]) -> None:
    changed = []
    for history in histories(connection, keys).values():
        before = [_derived(verdict) for verdict in history.verdicts]
        _Standing(history).work_out()
        changed += [now for was, now in zip(before, map(_derived, history.verdicts), strict=True) if now != was]
    if changed:
        connection.execute(verdicts.update().where(verdicts.c.id == bindparam("which")), changed)


def _derived(verdict: Record) -> Values:
    return {"which": verdict.id, **{name: getattr(verdict, name) for name in DERIVED}}


@dataclass
class _Standing:
    """A document has at most one verdict that subscribers hold, and one that waits in quarantine."""

    history: History
    published: Record | None = None
    held: Record | None = None

    def work_out(self) -> None:
        history = self.history
        steps = [(each, self._verdict) for each in history.verdicts] + [
            (each, self._answer) for each in history.answers
        ]
        for record, step in sorted(steps, key=lambda pair: pair[0].decided_at):
            step(record)
        for action in history.actions:
            self._action(action)
        for verdict in history.verdicts:
            verdict.latest = verdict is (self.held or self.published or history.verdicts[-1])

    def _verdict(self, verdict: Record) -> None:
        verdict.review_seconds = 0.0
        if verdict.status == "quarantined":
            self._close_held(State.REPLACED)
            self.held, verdict.state = verdict, State.QUARANTINED
            return
        if self.held and self._outranks(verdict, self.held):
            self._close_held(State.REPLACED)
        self._close_published(State.REPLACED)
        self.published, verdict.state = verdict, State.SAMPLE if verdict.sampled else State.ACCEPTED

    @staticmethod
    def _outranks(accepted: Record, held: Record) -> bool:
        if accepted.cause == "arrival":
            return bool(accepted.arrived_at >= held.arrived_at or held.cause != "arrival")
        return bool(accepted.cause != "change_access" and accepted.document_version_id == held.document_version_id)

    def _answer(self, answer: Record) -> None:
        asked = next((each for each in self.history.actions if each.action_id == answer.request_id), None)
        if asked and asked.action == "exclude" and answer.outcome in ("excluded", "removed"):
            version = getattr(self.history.target(asked), "document_version_id", None)
            if self.held and self.held.document_version_id == version:
                self._close_held(State.EXCLUDED)
            if answer.outcome == "removed":
                self._close_published(State.EXCLUDED)
        elif answer.outcome in ("removed", "purged"):
            self._close_held(State.WITHDRAWN)
            self._close_published(State.WITHDRAWN)
        elif answer.outcome == "unchanged" and answer.status == "accepted":
            self._close_held(State.REPLACED)  # The producer went back to what is published.
        if answer.outcome == "purged":
            for verdict in self.history.verdicts:
                if verdict.decided_at <= answer.decided_at:
                    verdict.name, verdict.message, verdict.canonical = "purged", None, None

    def _action(self, action: Record) -> None:
        if (verdict := self.history.target(action)) is None:
            return
        verdict.review_seconds += action.review_seconds or 0.0
        published = self.published
        if (
            published
            and published.document_version_id == verdict.document_version_id
            and action.action != "change_access"
        ):
            published.state = State.ACCEPTED  # Somebody has looked at it.
        if verdict is not self.held:
            return
        if action.action == "exclude" and verdict.document_version_id is None:
            self._close_held(State.EXCLUDED)  # The stream keeps no record of a dead letter.
        elif action.action in ANSWERED:
            verdict.state = State.QUARANTINED if self.history.answer_to(action.action_id) else State.PENDING
        elif action.action == "request_original":
            verdict.state = State.REQUESTED

    def _close_held(self, state: State) -> None:
        if self.held:
            self.held.state, self.held = state, None

    def _close_published(self, state: State) -> None:
        if self.published:
            self.published.state, self.published = state, None
