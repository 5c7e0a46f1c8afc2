"""What a reviewer's lists hold, on rows that are put straight into the tables."""

import unicodedata
from datetime import UTC, datetime, timedelta

import pytest

from pagegate.connectors.ledger import figures, part_queue, queue, tables
from pagegate.connectors.ledger.queue import Filter
from pagegate.connectors.ledger.rows import access_column, key
from pagegate.connectors.ledger.search import fold
from pagegate.schemas.policy import Costs

NOW = datetime(2030, 6, 15, tzinfo=UTC)


@pytest.fixture
def connection(ledger):
    with ledger.writing() as connection:
        yield connection


def add(connection, name, state="quarantined", access=(), **values):
    blank = {column.name: 0 for column in tables.verdicts.c if not column.nullable}
    row = {"id": name, "name": name, "search": fold(name), "document_id": key(name), "document_key": key(key(name))}
    row |= {"state": state, "status": state, "cause": "arrival", "stage": "gate", "producer": "erp", "codes": " "}
    row |= {"latest": state != "replaced", "sampled": False, "decided_at": NOW, "day": NOW.date()}
    row["access"] = None if access is None else access_column(list(access))
    connection.execute(tables.verdicts.insert(), blank | row | values)


def names(connection, **wanted):
    return sorted(row.name for row in queue.listed(connection, Filter(**wanted)))


@pytest.mark.parametrize(
    ("name", "typed"),
    [
        ("ОтЧёТ.pdf", "оТчЁт"),
        (unicodedata.normalize("NFD", "펌프 설명서.pdf"), "펌프"),
        ("résumé.pdf", unicodedata.normalize("NFD", "RÉSUMÉ")),
        ("pump  manual .pdf", " Pump manual "),
        ("memo.pdf", key("memo.pdf")[:8].upper()),
    ],
)
def test_a_search_finds_a_name_as_it_is_typed_in_any_list(connection, name, typed):
    add(connection, name, "sample")
    add(connection, "other.pdf")
    assert names(connection, state=None, search=typed) == [name]


def test_a_reviewer_sees_only_documents_whose_rights_name_them(connection):
    for name, access in {"open": [], "law": ["legal", "board"], "case": ["Legal"], "more": ["legal-eu"]}.items():
        add(connection, name, access=access)
    add(connection, "unknown", access=None)
    add(connection, "before", "replaced", access=["legal"], document_key=key(key("more")))
    mine = frozenset({"ana", "legal"})
    assert names(connection, principals=mine) == ["law", "open"]
    assert queue.facets(connection, Filter(principals=mine)).states["quarantined"] == 2
    assert [name for name in ("law", "more", "unknown", "before") if queue.by_id(connection, name, mine)] == ["law"]
    assert figures.by_source(connection, Costs(), NOW.date(), frozenset({"bo"}))[0].documents == 1
    assert len(names(connection)) == 5


def test_the_worst_source_is_first_with_its_reasons(connection):
    add(connection, "one", producer="tiny", codes=" encrypted ")
    for number in range(40):
        add(connection, f"good{number}", "accepted")
        add(
            connection,
            f"scan{number}",
            "quarantined" if number % 2 else "accepted",
            producer="scans",
            codes=" no_text ",
        )
    found = figures.by_source(connection, Costs(), NOW.date())
    assert [(each.source, each.reasons) for each in found] == [
        ("scans", {"no_text": 20}),
        ("tiny", {"encrypted": 1}),
        ("erp", {}),
    ]


def test_parts_come_oldest_first_and_in_each_documents_order(connection):
    for name, access, minutes in (("new", [], 5), ("old", ["legal"], 0)):
        add(connection, name, "accepted", access)
        for position in (1, 0):
            part = {"id": f"{name}{position}", "part_id": "p", "document_key": name, "verdict_id": name}
            part |= {"position": position, "code": "doubtful_token", "message": ""}
            connection.execute(tables.parts.insert(), part | {"since": NOW + timedelta(minutes=minutes)})

    def ids(principals=None, **options):
        return [row.id for row in part_queue.listed(connection, Filter(principals=principals), 9, **options)]

    assert ids() == ["old0", "old1", "new0", "new1"]
    assert ids(after=part_queue.Cursor(NOW, "old", 0, "p"), skipping=["new"]) == ["old1"]
    assert ids(frozenset({"bo"})) == ["new0", "new1"]
    assert part_queue.facets(connection, Filter()).reasons == {"doubtful_token": 4}
