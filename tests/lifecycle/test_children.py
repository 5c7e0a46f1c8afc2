"""An attachment or a member follows its parent. The parents here are PDFs to which a test gives children."""

import pytest
from runtimes import ID, pdf

from pagegate.connectors.store import describe
from pagegate.processors import gate as gate_package
from pagegate.schemas.family import Child
from pagegate.schemas.keys import snapshot_key
from pagegate.streams import local

MEMBERS = {"first": {"a": "first", "b": "second"}, "second": {"a": "second"}, "poor": {"c": "first"}}
"""For each version of the parent, the version of each child."""


@pytest.fixture(autouse=True)
def unpacking(monkeypatch):
    real = gate_package.gate

    def gate(document, job, context):
        real(document, job, context)
        version = next(name for name in MEMBERS if describe("", pdf(name)).sha256 == job.sha256)
        for name, content in MEMBERS[version].items() if job.arrival.document_id == ID else ():
            blob = context.store.put(snapshot_key(name, describe("", pdf(content)).sha256), pdf(content))
            document.children.append(Child(document_id=name, name=f"{name}.pdf", blob=blob))

    for module in (gate_package, local):
        monkeypatch.setattr(module, "gate", gate)


def family(runtime):
    published = sorted(runtime.published().items())
    return [f"{name} {each.elements[0].text.split()[1]} {'+'.join(each.metadata.access)}" for name, each in published]


def test_children_share_their_parents_versions_rights_and_withdrawal(runtime):
    runtime.send("first", access=["staff"])
    assert family(runtime) == ["a first. staff", "b second. staff", "manual first. staff"]
    runtime.act("change_access", access=["legal"])
    assert family(runtime) == ["a first. legal", "b second. legal", "manual first. legal"]
    runtime.send("second", access=["staff"])
    assert family(runtime) == ["a second. legal", "manual second. legal"]
    runtime.send("first", access=["board"])
    assert family(runtime) == ["a first. board", "b second. board", "manual first. board"]
    for action in ("exclude", "withdraw"):
        runtime.act(action)
        assert [runtime.act(way, document_id="a").outcome for way in ("restore", "undo")] == ["refused"] * 2
        assert family(runtime) == []
        runtime.act("undo")
        assert family(runtime) == ["a first. board", "b second. board", "manual first. board"]
    runtime.act("withdraw", purge=True)
    assert family(runtime) == [] and b"%PDF" not in runtime.stored()


def test_the_children_of_a_quarantined_parent_wait_with_it(runtime):
    runtime.send("poor")
    assert family(runtime) == []
    runtime.act("approve")
    assert list(map(str.split, family(runtime))) == [["c", "first."], ["manual", "poor."]]


def test_a_child_that_was_withdrawn_by_itself_stays_out_when_its_parent_changes_rights(runtime):
    runtime.send("first")
    runtime.act("withdraw", document_id="b")
    runtime.act("change_access", access=["legal"])
    assert family(runtime) == ["a first. legal", "manual first. legal"]
