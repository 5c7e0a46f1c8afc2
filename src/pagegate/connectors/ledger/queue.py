"""Queries for the lists of documents that reviewers work through."""

from collections import Counter
from dataclasses import dataclass, field

from sqlalchemy import ColumnElement, Connection, and_, func, or_, select, true

from pagegate.connectors.ledger.projection import History, Row, histories
from pagegate.connectors.ledger.rows import key
from pagegate.connectors.ledger.search import fold
from pagegate.connectors.ledger.tables import State, verdicts

SHORTEST_PREFIX = 6

Principals = frozenset[str] | None
"""A reviewer's name and groups. None may see every document."""


def visible_to(principals: Principals) -> ColumnElement[bool]:
    """Returns an SQL condition for verdicts that are unrestricted or open to one of `principals`.

    Unknown rights hide one.
    """
    if principals is None:
        return true()
    access = verdicts.c.access
    # LIKE would ignore case on SQLite, and rights are compared exactly.
    return or_(access == "", *(func.replace(access, f"\n{each}\n", "") != access for each in sorted(principals)))


@dataclass(frozen=True)
class Filter:
    state: State | None = State.QUARANTINED
    """None means every list."""
    reason: str = ""
    source: str = ""
    search: str = ""
    """Words from the file's name or path, or a document's ID or the start of it."""
    principals: Principals = None

    def conditions(self) -> list[ColumnElement[bool]]:
        row = verdicts.c
        found = [row.state == self.state if self.state else row.state != State.REPLACED, *self.scope()]
        if self.reason:
            found.append(row.codes.contains(f" {self.reason} ", autoescape=True))
        if self.source:
            found.append(row.producer == self.source)
        return found

    def scope(self) -> list[ColumnElement[bool]]:
        """Returns the conditions that hold whichever list, reason and source is chosen."""
        row, found = verdicts.c, [visible_to(self.principals)]
        if text := self.search.strip():
            ways = [row.document_key == key(text)]
            ways.append(and_(true(), *(row.search.contains(word, autoescape=True) for word in fold(text).split())))
            if len(text) >= SHORTEST_PREFIX:
                ways += [row.document_id.startswith(form, autoescape=True) for form in {text, text.lower()}]
            found.append(or_(*ways))
        return found


@dataclass
class Facets:
    """The verdicts in each state; and in the chosen state, those for each reason and from each source."""

    states: Counter[str] = field(default_factory=Counter)
    reasons: Counter[str] = field(default_factory=Counter)
    sources: Counter[str] = field(default_factory=Counter)


def listed(connection: Connection, wanted: Filter, limit: int | None = None, offset: int = 0) -> list[Row]:
    """Returns one page of the verdicts that match the filter, the newest first."""
    query = verdicts.select().where(*wanted.conditions()).order_by(verdicts.c.decided_at.desc(), verdicts.c.id)
    return [Row(**row) for row in connection.execute(query.limit(limit).offset(offset)).mappings()]


def count(connection: Connection, wanted: Filter) -> int:
    return connection.scalar(select(func.count()).select_from(verdicts).where(*wanted.conditions())) or 0


def facets(connection: Connection, wanted: Filter) -> Facets:
    groups, found = (verdicts.c.state, verdicts.c.producer, verdicts.c.codes), Facets()
    query = select(*groups, func.count()).where(*wanted.scope()).group_by(*groups)
    for state, source, codes, number in connection.execute(query):
        found.states[state] += number
        chosen = state == wanted.state if wanted.state else state != State.REPLACED
        if chosen and wanted.source in ("", source):
            found.reasons.update(dict.fromkeys(codes.split(), number))
        if chosen and wanted.reason in ("", *codes.split()):
            found.sources[source] += number
    return found


def neighbour(connection: Connection, wanted: Filter, verdict: Row, *, older: bool) -> str | None:
    """Returns the ID of the verdict after or before this one in a list, which this one may have left."""
    time, name = verdicts.c.decided_at, verdicts.c.id
    if older:
        beyond = (time <= verdict.decided_at) & ((time < verdict.decided_at) | (name > verdict.id))
    else:
        beyond = (time >= verdict.decided_at) & ((time > verdict.decided_at) | (name < verdict.id))
    order = (time.desc(), name) if older else (time, name.desc())
    found: str | None = connection.scalar(select(name).where(*wanted.conditions(), beyond).order_by(*order).limit(1))
    return found


def by_id(connection: Connection, verdict_id: str, principals: Principals = None) -> Row | None:
    """Looks a verdict up, if `principals` may see it."""
    row = connection.execute(verdicts.select().where(verdicts.c.id == verdict_id)).mappings().first()
    if row and (principals is None or verdict_id in _visible_ids(connection, row["document_key"], principals)):
        return Row(**row)
    return None


def _visible_ids(connection: Connection, document_key: str, principals: Principals) -> set[str]:
    """Returns the document's verdicts that `principals` may see.

    A replaced verdict must also pass the latest rights of its version and of the document.
    """
    row = verdicts.c
    query = select(row.id, row.document_version_id, row.state, row.latest, visible_to(principals).label("allowed"))
    rows = connection.execute(query.where(row.document_key == document_key).order_by(row.decided_at, row.id)).all()
    versions = {each.document_version_id: each.allowed for each in rows}
    versions |= {each.document_version_id: each.allowed for each in rows if each.state != State.REPLACED}
    present = any(each.allowed for each in rows if each.latest)
    return {
        each.id
        for each in rows
        if each.allowed and (each.state != State.REPLACED or (present and versions[each.document_version_id]))
    }


def named(connection: Connection, name: str) -> list[Row]:
    """Returns the latest verdict of each document that matches `name` by ID, file name or ID prefix."""
    row = verdicts.c
    ways = [row.document_key == key(name), row.name == name, row.name.startswith(f"{name}.", autoescape=True)]
    if len(name) >= SHORTEST_PREFIX:
        ways.append(row.document_id.startswith(name, autoescape=True))
    for way in ways:
        if found := connection.execute(verdicts.select().where(way, row.latest)).mappings().all():
            return [Row(**each) for each in found]
    return []


def history_of(connection: Connection, verdict: Row, principals: Principals = None) -> History:
    """Returns the history of the verdict's document, as far as it belongs to verdicts that `principals` may see.

    If some are hidden, so is every action and answer whose verdict the ledger does not know.
    """
    whole = histories(connection, [verdict.document_key])[verdict.document_key]
    if principals is None:
        return whole
    visible = _visible_ids(connection, verdict.document_key, principals)
    shown = History([each for each in whole.verdicts if each.id in visible])
    if len(shown.verdicts) == len(whole.verdicts):
        return whole
    for action in whole.actions:
        target = whole.target(action)
        if target and target.id in visible and action.arrival_id in (None, target.arrival_id):
            shown.actions.append(action)
    asked = {action.action_id for action in shown.actions}
    shown.answers = [each for each in whole.answers if each.request_id in asked]
    return shown
