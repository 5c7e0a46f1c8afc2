"""The lists that a reviewer works through."""

import unicodedata
from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime

from sqlalchemy import ColumnElement, Connection, func, or_, select

from pagegate.connectors.ledger.projection import History, Record, histories
from pagegate.connectors.ledger.rows import key
from pagegate.connectors.ledger.tables import State, verdicts

SHORTEST_PREFIX = 6


def fold(text: str) -> str:
    """The form in which names are stored for search and searched: one case, one Unicode form, single spaces."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


@dataclass(frozen=True)
class Filter:
    state: State = State.QUARANTINED
    reason: str = ""
    source: str = ""
    search: str = ""
    """A part of the file's name, or a document's ID."""
    until: datetime | None = None

    def conditions(self) -> list[ColumnElement[bool]]:
        row = verdicts.c
        found = [row.state == self.state]
        if self.reason:
            found.append(row.codes.contains(f" {self.reason} ", autoescape=True))
        if self.source:
            found.append(row.producer == self.source)
        if self.search:
            # SQLite folds the case of ASCII letters only, so Cyrillic is tried in the cases that names come in.
            forms = {self.search}
            if not self.search.isascii():
                forms |= {self.search.lower(), self.search.upper(), self.search.capitalize()}
            named = (row.name.icontains(form, autoescape=True) for form in forms)
            found.append(or_(row.document_key == key(self.search), *named))
        if self.until:
            found.append(row.decided_at <= self.until)
        return found


@dataclass
class Facets:
    """The verdicts in each state; and in the chosen state, those for each reason and from each source."""

    states: Counter[str] = field(default_factory=Counter)
    reasons: Counter[str] = field(default_factory=Counter)
    sources: Counter[str] = field(default_factory=Counter)


def listed(connection: Connection, wanted: Filter, limit: int | None = None, offset: int = 0) -> list[Record]:
    """The newest first."""
    query = verdicts.select().where(*wanted.conditions()).order_by(verdicts.c.decided_at.desc(), verdicts.c.id)
    return [Record(**row) for row in connection.execute(query.limit(limit).offset(offset)).mappings()]


def count(connection: Connection, wanted: Filter) -> int:
    return connection.scalar(select(func.count()).select_from(verdicts).where(*wanted.conditions())) or 0


def facets(connection: Connection, wanted: Filter) -> Facets:
    groups, found = (verdicts.c.state, verdicts.c.producer, verdicts.c.codes), Facets()
    for state, source, codes, number in connection.execute(select(*groups, func.count()).group_by(*groups)):
        found.states[state] += number
        if state == wanted.state and wanted.source in ("", source):
            found.reasons.update(dict.fromkeys(codes.split(), number))
        if state == wanted.state and wanted.reason in ("", *codes.split()):
            found.sources[source] += number
    return found


def neighbour(connection: Connection, wanted: Filter, verdict: Record, *, older: bool) -> str | None:
    """The ID of the verdict after or before this one in a list, which this one may have left."""
    time, name = verdicts.c.decided_at, verdicts.c.id
    if older:
        beyond = (time <= verdict.decided_at) & ((time < verdict.decided_at) | (name > verdict.id))
    else:
        beyond = (time >= verdict.decided_at) & ((time > verdict.decided_at) | (name < verdict.id))
    order = (time.desc(), name) if older else (time, name.desc())
    found: str | None = connection.scalar(select(name).where(*wanted.conditions(), beyond).order_by(*order).limit(1))
    return found


def by_id(connection: Connection, verdict_id: str) -> Record | None:
    row = connection.execute(verdicts.select().where(verdicts.c.id == verdict_id)).mappings().first()
    return Record(**row) if row else None


def named(connection: Connection, name: str) -> list[Record]:
    """The latest verdict of each document that a person may mean: by its ID, its file's name, or its ID's start."""
    row = verdicts.c
    ways = [row.document_key == key(name), row.name == name, row.name.startswith(f"{name}.", autoescape=True)]
    if len(name) >= SHORTEST_PREFIX:
        ways.append(row.document_id.startswith(name, autoescape=True))
    for way in ways:
        if found := connection.execute(verdicts.select().where(way, row.latest)).mappings().all():
            return [Record(**each) for each in found]
    return []


def history_of(connection: Connection, verdict: Record) -> History:
    return histories(connection, [verdict.document_key])[verdict.document_key]
