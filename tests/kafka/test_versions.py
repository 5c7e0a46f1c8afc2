"""Resubmission, versions, the operator's actions and clean-up, through a running stack."""

import uuid
from datetime import UTC, datetime, timedelta

import pytest
from pdfs import PROSE, Sheet

from pagegate.schemas.base import BlobRef
from pagegate.schemas.events import DocumentAccepted, DocumentArrived, DocumentQuarantined, DocumentWithdrawn
from pagegate.schemas.keys import artifact_key
from pagegate.schemas.options import Metadata, Reading
from pagegate.streams import topology
from pagegate.streams.kafka.catalog import Catalog
from pagegate.streams.kafka.catalog.retention import cited, unused

EXPIRED = {"valid_until": "2001-01-01"}
"""Metadata that makes the gate hold a document that was read well."""


def text(version="first"):
    return Sheet().paragraph(72, 130, f"This is the {version} issue. {PROSE}").pdf()


@pytest.fixture
def name():
    return uuid.uuid4().hex


def verdict(stack, data, name, **metadata):
    return stack.verdict(stack.submit(data, name, Metadata(**metadata)))


def stored(stack, verdict):
    return [key for key, _ in stack.client.store.keys(artifact_key(verdict.document_version_id, ""))]


def test_an_unchanged_resubmission_does_no_work_and_subscribers_hear_nothing(stack, name):
    first, again = verdict(stack, text(), name), verdict(stack, text(), name)

    assert (again.outcome, again.status, again.canonical) == ("unchanged", "accepted", first.canonical)
    pages = stack.everything(topology.STAGES["extract"].topic)
    assert [page.job.arrival.document_id for page in pages].count(name) == 1
    assert [each.document_id for each in stack.everything(topology.ACCEPTED)].count(name) == 1


def test_an_event_that_a_producer_sends_twice_is_published_once(stack, name):
    blob, now = stack.client.upload(name, text()), datetime.now(UTC)
    with stack.client:
        for _ in range(2):
            stack.client.announce(
                DocumentArrived(arrival_id=name, document_id=name, name="a", blob=blob, arrived_at=now)
            )

    assert stack.event(lambda each: each.document_id == name and hasattr(each, "outcome")).outcome == "unchanged"
    assert [each.document_id for each in stack.everything(topology.ACCEPTED)].count(name) == 1


def test_a_bad_file_is_quarantined_once_but_a_source_that_came_late_is_read(stack, name):
    assert isinstance(verdict(stack, b"not a PDF", name), DocumentQuarantined)
    assert verdict(stack, b"not a PDF", name).outcome == "unchanged"

    early = stack.submit(text(), name)
    stack.verdict(early)
    early.document_id, early.blob.key = f"late {name}", f"incoming/{name}"
    for request, expected in ((f"{name}-1", DocumentQuarantined), (f"{name}-2", DocumentAccepted)):
        early.arrival_id = request
        with stack.client:
            stack.client.announce(early)
        assert isinstance(stack.verdict(early), expected)
        stack.client.store.put(early.blob.key, text())


def test_new_bytes_new_metadata_and_a_return_to_old_bytes_are_each_published(stack, name):
    first = verdict(stack, text(), name)
    assert verdict(stack, text(), name, access=["staff"]).document.metadata.access == ["staff"]
    assert verdict(stack, text("second"), name).document_version_id != first.document_version_id
    assert verdict(stack, text(), name).document.elements == first.document.elements


def test_a_quarantined_version_leaves_the_published_one_until_it_is_approved(stack, name):
    first, held = verdict(stack, text(), name), verdict(stack, text("second"), name, **EXPIRED)
    assert isinstance(held, DocumentQuarantined)
    assert Catalog(stack.client.store).read(name).published.canonical == first.canonical
    assert stack.act("approve", name, arrival_id=first.arrival.arrival_id).outcome == "refused"

    approved = stack.act("approve", name, arrival_id=held.arrival.arrival_id)
    assert (approved.cause, approved.follows, approved.approved_by) == ("approve", held.arrival.arrival_id, "ops")
    assert approved.document.status == "accepted"
    assert stack.client.document(held).status == "quarantined"
    assert stack.act("approve", name).outcome == "refused"


def test_a_file_from_which_nothing_was_read_cannot_be_approved(stack, name):
    verdict(stack, b"", name)
    assert "nothing to approve" in stack.act("approve", name).message


def test_a_retry_reads_the_stored_source_in_the_way_asked_for(stack, name):
    held = stack.verdict(stack.submit(Sheet((560, 200)).paragraph(40, 60, PROSE).scanned(), name, ocr="never"))
    assert isinstance(held, DocumentQuarantined)

    retried = stack.act("retry", name, arrival_id=held.arrival.arrival_id, readings=[Reading(ocr="auto")])
    assert (retried.cause, retried.follows) == ("retry", held.arrival.arrival_id)
    assert "night shift" in retried.document.elements[0].text


def test_an_excluded_version_is_taken_back_and_stays_out(stack, name):
    verdict(stack, text(), name)
    assert isinstance(stack.act("exclude", name), DocumentWithdrawn)
    assert verdict(stack, text(), name).outcome == "excluded"
    assert isinstance(verdict(stack, text("second"), name), DocumentAccepted)


def test_changed_rights_reach_subscribers_and_outlast_a_resubmission(stack, name):
    first = verdict(stack, text(), name, access=["everyone"])
    assert stack.command("access", name, "--to", "legal, board").returncode == 0

    changed = stack.event(lambda each: each.document_id == name and each.cause == "change_access")
    assert changed.document.metadata.access == changed.arrival.metadata.access == ["legal", "board"]
    assert changed.document.elements == first.document.elements
    assert verdict(stack, text(), name, access=["everyone"]).outcome == "unchanged"
    assert verdict(stack, text("second"), name, access=["everyone"]).document.metadata.access == ["legal", "board"]
    assert verdict(stack, text("third"), name, access=["staff"]).document.metadata.access == ["staff"]


def test_a_producers_new_rights_reach_subscribers_even_if_the_gate_holds_the_resubmission(stack, name):
    verdict(stack, text(), name, access=["everyone"])
    assert isinstance(verdict(stack, text(), name, access=["legal"], **EXPIRED), DocumentQuarantined)
    changed = stack.event(lambda each: each.document_id == name and each.cause == "change_access")
    assert changed.document.metadata.access == ["legal"]


def test_a_purge_removes_every_version_and_spares_another_document_with_the_same_bytes(stack, name):
    upload = stack.client.store.put(f"incoming/{name}.pdf", text())
    with stack.client:
        now = datetime.now(UTC)
        stack.client.announce(DocumentArrived(arrival_id=name, document_id=name, name="a", blob=upload, arrived_at=now))
    versions = [stack.verdict(name), verdict(stack, text("second"), name)]
    twin = verdict(stack, text(), f"twin of {name}")

    assert stack.command("withdraw", name, "--purge").returncode == 0
    assert stack.event(lambda each: each.document_id == name and isinstance(each, DocumentWithdrawn)).purged
    assert [stored(stack, version) for version in versions] == [[], []]
    assert list(stack.client.store.keys(upload.key)) == []
    assert stack.client.store.get(twin.document.source.blob) == text()
    assert isinstance(verdict(stack, text(), name), DocumentAccepted)


@pytest.mark.parametrize("key", ["incoming//a.pdf", "incoming/./a.pdf", f"incoming/{'펌' * 90}.pdf"], ids=range(3))
def test_a_key_that_no_object_can_have_stops_no_purge(stack, name, key):
    blob, now = BlobRef(key=key), datetime.now(UTC)
    with stack.client:
        stack.client.announce(DocumentArrived(arrival_id=name, document_id=name, name="a", blob=blob, arrived_at=now))
    assert stack.verdict(name).reasons[0].code == "source_missing"
    published = verdict(stack, text(), name)
    assert stack.act("withdraw", name, purge=True).purged and stored(stack, published) == []


def test_a_withheld_part_reaches_the_queue_and_is_settled_there(stack, name, tmp_path):
    sheet = Sheet((560, 200)).paragraph(40, 60, PROSE)
    for word in "abcdefghijk":
        sheet.next_page((560, 200)).paragraph(40, 60, f"Sheet {word * 4}. {PROSE}")
    sheet.next_page((560, 200)).picture(0, 0, 560, 200, Sheet((560, 200)).paragraph(40, 60, PROSE).png(100))
    (path := tmp_path / "gap.pdf").write_bytes(sheet.pdf())
    sent = stack.command("submit", path, "--id", name, "--ocr", "never", "--wait", "--out", tmp_path / "out")
    assert (sent.returncode, "1 doubtful part withheld" in sent.stdout) == (0, True)

    letter = stack.event(lambda each: getattr(each, "part", None) and each.part.document_id == name)
    assert letter.part.withheld_id in stack.command("quarantine", "parts", name).stdout
    settled = stack.command("quarantine", "settle", name, "--correct", f"{letter.part.withheld_id}=The end.")
    assert settled.returncode == 0, settled
    document = stack.event(lambda each: each.document_id == name and each.cause == "approve").document
    assert document.withheld == [] and "The end." in [element.text for element in document.elements]


def test_withdrawing_an_unknown_document_is_not_reported_as_done(stack, name):
    done = stack.command("withdraw", name)
    assert (done.returncode, "no such document" in done.stdout) == (1, True)


def test_clean_up_keeps_what_a_standing_verdict_cites(stack, name):
    picture = Sheet((200, 150)).box(20, 20, 180, 130, fill=(0.3, 0.3, 0.3)).png()
    old = verdict(stack, text(), name)
    published = verdict(stack, Sheet().paragraph(72, 130, PROSE).picture(72, 300, 372, 525, picture).pdf(), name)
    held = verdict(stack, text("third"), name, **EXPIRED)
    store, tomorrow = stack.client.store, datetime.now(UTC) + timedelta(days=1)

    assert stack.command("clean").stdout == "Deleted 0 objects.\n"
    doomed = set(unused(store, tomorrow))
    assert doomed >= set(stored(stack, old)) != set()
    assert len(list(cited(published.document))) == 2
    for standing in (published, held):
        assert doomed.isdisjoint(stored(stack, standing))
        assert all(store.get(BlobRef(key=blob.key)) for blob in cited(stack.client.document(standing)))
