"""Decides whether the producer's or an operator's access rights apply to a document."""

from pagegate.schemas.catalog import AccessChange, Entry, Record


def same(first: list[str], second: list[str]) -> bool:
    """Whether they name the same groups, in whatever order, case or spacing."""
    return _groups(first) == _groups(second)


def _groups(access: list[str]) -> set[str]:
    return {group.strip().casefold() for group in access} - {""}


def declared(entry: Entry) -> list[str]:
    return entry.access if entry.sent_access is None else entry.sent_access


def in_force(record: Record, order: list[int], sent: list[str]) -> list[str]:
    """Returns the rights that apply. An operator's change holds until a later arrival names new, different rights."""
    if (change := record.access_change) is None:
        return sent
    if change.replaces is None or order < change.order:
        return change.access
    repeated = any(same(sent, each) for each in ([], change.access, change.replaces, *change.also_replaces))
    return change.access if repeated else sent


def note_replaced(change: AccessChange, sent: list[str]) -> None:
    if change.replaces is None:
        change.replaces = sent
    elif not any(same(sent, each) for each in (change.replaces, *change.also_replaces)):
        change.also_replaces.append(sent)


def lapse(record: Record, published: Entry) -> None:
    """Ends an operator's change once a later version is published with rights of the producer's."""
    change = record.access_change
    if change and published.run.order > change.order and not same(published.access, change.access):
        record.access_change = None
