"""Writes events as rows, and marks which of a document's rows are current.

The marks come from the document's record, which only the lifecycle changes. So it does not matter in which order the
topics are read, or how often.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from types import SimpleNamespace

from sqlalchemy import Connection, Table, bindparam, select

from pagegate.connectors.ledger.rows import (
    Event,
    Values,
    access_column,
    document_id_of,
    key,
    path_columns,
    to_row,
    verdict_id,
)
from pagegate.connectors.ledger.tables import State, actions, answers, parts, verdicts
from pagegate.lifecycle.answers import verdict as verdict_of
from pagegate.processors.contract import Store
from pagegate.schemas.catalog import Entry, Record
from pagegate.schemas.reasons import Reason

BATCH = 500
"""Events to a transaction."""
WIPED: dict[Table, Values] = {
    verdicts: {"name": "purged", **dict.fromkeys(("path", "search", "message", "canonical", "source_key"))},
    actions: {"note": None},
    answers: {"message": None},
}
"""What a purge leaves in a document's rows."""

Row = SimpleNamespace


@dataclass
class History:
    """All that the ledger has on one document, oldest first."""

    verdicts: list[Row] = field(default_factory=list)
    actions: list[Row] = field(default_factory=list)
    answers: list[Row] = field(default_factory=list)

    def answer_to(self, action_id: str) -> Row | None:
        found = [each for each in self.verdicts if each.arrival_id == action_id]
        return next(iter(found + [each for each in self.answers if each.request_id == action_id]), None)

    def target(self, action: Row) -> Row | None:
        """Returns the verdict that the person looked at, or else the last before the action."""
        named = [each for each in self.verdicts if each.arrival_id == action.arrival_id]
        return next(reversed(named or [each for each in self.verdicts if each.decided_at <= action.at]), None)


def histories(connection: Connection, keys: Collection[str]) -> dict[str, History]:
    found: dict[str, History] = defaultdict(History)
    for table, time in ((verdicts, verdicts.c.decided_at), (actions, actions.c.at), (answers, answers.c.decided_at)):
        query = table.select().where(table.c.document_key.in_(keys)).order_by(time, table.c.id)
        for row in connection.execute(query).mappings():
            getattr(found[row["document_key"]], table.name).append(Row(**row))
    return found


@dataclass
class Projection:
    store: Store
    read_records: Callable[[Collection[str]], Iterable[Record]]
    sample_share: float

    def rows(self, events: Iterable[Event]) -> list[tuple[str, Table, Values]]:
        """Converts events to rows, each with its document's ID.

        Call it before locking the ledger: it may read the store.
        """
        return [(document_id_of(event), *to_row(event, self.store, self.sample_share)) for event in events]

    def write(
        self, connection: Connection, rows: list[tuple[str, Table, Values]], document_ids: Iterable[str] = ()
    ) -> None:
        """Inserts the rows, then updates their documents, and those in `document_ids`, from the catalog's records.

        The records are read under the ledger's lock, so that an older one never overwrites a newer.
        """
        records = list(self.read_records({*(each[0] for each in rows), *document_ids}))
        standing = {_row_id(entry): entry for record in records for entry in _kept(record)}
        known = set(connection.scalars(select(verdicts.c.id).where(verdicts.c.id.in_(standing))))
        known |= {values["id"] for _, table, values in rows if table is verdicts}
        # A record is written before its events, and outlasts them.
        ahead = self.rows(verdict_of(entry) for row_id, entry in standing.items() if row_id not in known)
        by_table: dict[Table, dict[str, Values]] = defaultdict(dict)
        for _, table, values in rows + ahead:
            by_table[table][values["id"]] = values
        for table, batch in by_table.items():
            connection.execute(table.delete().where(table.c.id.in_(batch)))
            connection.execute(table.insert(), list(batch.values()))
        _apply_records(connection, {key(record.document_id): record for record in records})


def _kept(record: Record) -> list[Entry]:
    return [*record.entries, *(each.entry for each in record.removed)]


def _row_id(entry: Entry) -> str:
    return verdict_id(entry.job.arrival.document_id, entry.arrival_id, entry.version, entry.status)


def _apply_records(connection: Connection, records: dict[str, Record]) -> None:
    changed: dict[tuple[Table, tuple[str, ...]], list[Values]] = defaultdict(list)
    for document_key, history in histories(connection, records).items():
        rows = [(table, row, vars(row).copy()) for table in WIPED for row in getattr(history, table.name)]
        if history.verdicts:
            _set_states(history, records[document_key])
            _fill_paths(history, records[document_key])
        if records[document_key].purged:
            _wipe(history, records[document_key])
        for table, row, before in rows:
            if now := {name: value for name, value in vars(row).items() if value != before[name]}:
                changed[table, tuple(now)].append({"which": row.id, **now})
    for (table, _), values in changed.items():
        connection.execute(table.update().where(table.c.id == bindparam("which")), values)
    connection.execute(parts.delete().where(parts.c.document_key.in_(records)))
    if waiting := [row for record in records.values() if record.published for row in _part_rows(record.published)]:
        connection.execute(parts.insert(), waiting)


def _set_states(history: History, record: Record) -> None:
    """Sets each verdict's state, and what else follows from the record and the actions."""
    rows, last = {row.id: row for row in history.verdicts}, history.verdicts[-1]
    unanswered: dict[str, list[str]] = defaultdict(list)
    for row in history.verdicts:
        row.state, row.review_seconds = State.REPLACED, 0.0
    for action in history.actions:
        if target := history.target(action):
            target.review_seconds += action.review_seconds or 0.0
            if not record.versions or not history.answer_to(action.action_id):
                unanswered[target.id].append(action.action)
    if not record.versions:  # A dead letter has no record. Only its actions say what has become of it.
        last.state = State.EXCLUDED if unanswered[last.id][-1:] == ["exclude"] else _state(last, None, [])
    elif not _kept(record) and (last.document_version_id in record.excluded or record.withdrawn):
        last.state = State.EXCLUDED if last.document_version_id in record.excluded else State.WITHDRAWN
    for removed in record.removed:
        rows[_row_id(removed.entry)].state = State.EXCLUDED if removed.action.action == "exclude" else State.WITHDRAWN
    for entry in record.entries:
        row = rows[_row_id(entry)]
        row.state, row.access = _state(row, entry, unanswered[row.id]), access_column(entry.access)
    newest = [*record.entries, *(each.entry for each in reversed(record.removed))]
    latest, acted = rows[_row_id(newest[0])] if newest else last, record.last_action
    for row in history.verdicts:
        row.latest = row is latest
        if acted and row.state != State.REPLACED:
            row.last_action, row.last_action_id = acted.action, acted.action_id
            row.acted_by, row.acted_at = acted.actor, acted.at


def _fill_paths(history: History, record: Record) -> None:
    """Copies paths from the record to accepted rows. Accepted events carry no path, since subscribers read them."""
    paths = {_row_id(entry): entry.job.arrival.path for entry in _kept(record)}
    for row in history.verdicts:
        if row.status == "accepted" and row.path != (path := paths.get(row.id)):
            vars(row).update(path_columns(row.name, path))


def _state(row: Row, entry: Entry | None, unanswered: list[str]) -> State:
    """Returns a current verdict's state.

    Unanswered actions count too, since format 1 neither answered nor recorded some.
    """
    if row.status == "quarantined" and ((entry and entry.retry) or {"retry", "approve", "exclude"} & set(unanswered)):
        return State.PENDING
    if (entry and entry.requested) or "request_original" in unanswered:
        return State.REQUESTED
    if row.status == "quarantined":
        return State.QUARANTINED
    return State.SAMPLE if row.sampled and not (entry and entry.confirmed) and not unanswered else State.ACCEPTED


def _wipe(history: History, record: Record) -> None:
    """Erases what the rows say of a purged document. The purge's own note stays, since it gives the reason."""
    until = datetime.fromtimestamp(record.purged[0] / 1000, UTC) if _kept(record) else datetime.max.replace(tzinfo=UTC)
    spared = {_row_id(entry) for entry in _kept(record)}
    purges = {row.request_id for row in history.answers if row.outcome == "purged"}
    if record.last_action and record.last_action.action == "withdraw":
        purges.add(record.last_action.action_id)
    spared |= {row.id for row in history.actions if row.action_id in purges}
    for table, blank in WIPED.items():
        for row in getattr(history, table.name):
            if row.id not in spared and (row.at if table is actions else row.decided_at) <= until:
                vars(row).update(blank)


def _position(reason: Reason) -> int:
    """Packs a part's page, y and x into 31 bits, as a sort key that stays the same when other parts are settled."""
    x, y = (min(max(share, 0), 0.999) for share in (reason.region or [0, 0])[:2])
    return (min(reason.page or 0, 20_000) * 200 + int(y * 200)) * 500 + int(x * 500)


def _part_rows(published: Entry) -> Iterable[Values]:
    document_id = published.job.arrival.document_id
    for part in published.parts:
        if not part.reviewed:
            yield {
                "id": key(document_id, part.withheld_id),
                "document_key": key(document_id),
                "verdict_id": _row_id(published),
                "part_id": part.withheld_id,
                "position": _position(part.reason),
                "since": part.since,
                **part.reason.model_dump(mode="json", include={"code", "page", "message"}),
            }
