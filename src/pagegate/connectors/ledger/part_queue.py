"""The queue of withheld parts: the longest waiting first, and those of one document together."""

from collections.abc import Collection
from datetime import datetime
from types import SimpleNamespace
from typing import Any, NamedTuple

from sqlalchemy import Connection, Select, func, literal, select, tuple_

from pagegate.connectors.ledger.projection import Row
from pagegate.connectors.ledger.queue import Facets, Filter
from pagegate.connectors.ledger.tables import parts, verdicts

ORDER = (parts.c.since, parts.c.document_key, parts.c.position, parts.c.part_id)


class Cursor(NamedTuple):
    """A cursor for keyset pagination of the queue. It stays valid after its part is settled."""

    since: datetime
    document_key: str
    position: int
    part_id: str


def listed(
    connection: Connection,
    wanted: Filter,
    limit: int,
    offset: int = 0,
    *,
    after: Cursor | None = None,
    skipping: Collection[str] = (),
) -> list[SimpleNamespace]:
    """Returns a page of parts, each with its document's name, path and source. `skipping` holds document keys."""
    query = _select(wanted, parts, verdicts.c.name, verdicts.c.path, verdicts.c.producer)
    if after:
        place = (literal(value, column.type) for value, column in zip(after, ORDER, strict=True))
        query = query.where(tuple_(*ORDER) > tuple_(*place))
    query = query.where(parts.c.document_key.not_in(skipping)).order_by(*ORDER).limit(limit).offset(offset)
    return [SimpleNamespace(**row) for row in connection.execute(query).mappings()]


def verdicts_of(connection: Connection, wanted: Filter) -> list[Row]:
    """Returns the verdicts that have such parts."""
    query = verdicts.select().where(verdicts.c.id.in_(_select(wanted, parts.c.verdict_id).correlate(None)))
    return [Row(**row) for row in connection.execute(query.order_by(verdicts.c.decided_at)).mappings()]


def count(connection: Connection, wanted: Filter) -> int:
    return connection.scalar(_select(wanted, func.count())) or 0


def facets(connection: Connection, wanted: Filter) -> Facets:
    groups, found = (verdicts.c.producer, parts.c.code), Facets()
    query = select(*groups, func.count()).join_from(parts, verdicts, parts.c.verdict_id == verdicts.c.id)
    for source, code, number in connection.execute(query.where(*wanted.scope()).group_by(*groups)):
        if wanted.source in ("", source):
            found.reasons[code] += number
        if wanted.reason in ("", code):
            found.sources[source] += number
    return found


def by_id(connection: Connection, wanted: Filter, document_key: str, part_id: str) -> SimpleNamespace | None:
    query = _select(wanted, parts).where(parts.c.document_key == document_key, parts.c.part_id == part_id)
    row = connection.execute(query).mappings().first()
    return SimpleNamespace(**row) if row else None


def _select(wanted: Filter, *columns: Any) -> Select[Any]:
    query = select(*columns).join_from(parts, verdicts, parts.c.verdict_id == verdicts.c.id).where(*wanted.scope())
    if wanted.reason:
        query = query.where(parts.c.code == wanted.reason)
    return query.where(verdicts.c.producer == wanted.source) if wanted.source else query
