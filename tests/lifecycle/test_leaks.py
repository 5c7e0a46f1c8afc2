"""Nothing reaches a subscriber that a producer or an operator has kept from it."""

from datetime import timedelta

import pytest
from runtimes import ID, NAME, outcome, pdf

from pagegate.connectors.ledger import queue, tables
from pagegate.lifecycle.runs import input_id
from pagegate.schemas.base import BlobRef
from pagegate.schemas.keys import record_key
from pagegate.streams import topology

UPLOAD = f"incoming/{NAME}"


def test_an_arrival_can_name_neither_another_documents_objects_nor_its_upload(stream):
    upload = stream.store.put(UPLOAD, pdf("first"))
    stream.send("first", blob=upload, producer="board", access=["board"])
    source = stream.published()[ID].source.blob.key
    keys = [UPLOAD, source, f"incoming/../{source}", f"/{source}", record_key(ID)]
    blobs = [*(BlobRef(key=key) for key in keys), BlobRef(key=source, bucket="pagegate")]
    for blob in blobs:
        assert stream.send("first", document_id="copy", blob=blob, producer="wiki") in ("quarantined", "unchanged")
        assert [reason.code for reason in stream.act("retry", document_id="copy").reasons] == ["source_missing"]
    stream.act("withdraw", document_id="copy", purge=True)
    assert list(stream.published()) == [ID] and stream.store.get(upload)


def test_a_producer_may_use_one_upload_for_documents_with_the_same_rights(stream):
    upload = stream.store.put(UPLOAD, pdf("first"))
    outcomes = [
        stream.send("first", document_id=name, blob=upload, access=[group])
        for name, group in (("a", "board"), ("b", "board"), ("c", "staff"))
    ]
    assert outcomes == ["accepted", "accepted", "quarantined"]


def test_a_document_id_belongs_to_its_producer_until_it_is_withdrawn(stream):
    stream.send("first", producer="board", access=["board"])
    assert stream.send("second", producer="wiki") == stream.send("first", producer="wiki") == "refused"
    assert stream.published()[ID].metadata.access == ["board"]
    stream.act("withdraw")
    assert stream.send("second", producer="wiki") == "accepted"


@pytest.mark.parametrize("action_is_worked_first", [False, True])
@pytest.mark.parametrize(
    ("lead", "stays"),
    [
        (timedelta(microseconds=-300), False),
        (timedelta(0), False),
        (timedelta(microseconds=300), True),
        (timedelta(days=1), False),
    ],
)
def test_within_one_millisecond_a_withdrawal_wins_unless_the_arrival_followed_it(
    stream, action_is_worked_first, lead, stays
):
    withdrawal, arrival, time = stream.action("withdraw"), stream.arrival("first"), 1_900_000_000_000
    arrival.arrived_at = withdrawal.at + lead
    steps = [lambda: stream.arrive(arrival, time), lambda: stream.carry_out(withdrawal, time)]
    for step in steps[::-1] if action_is_worked_first else steps:
        step()
    assert (ID in stream.published()) == stays
    assert stream.replay() == ("accepted" if stays else None)


@pytest.mark.parametrize("again", [["contractors", "staff"], [], ["Staff", " contractors", "staff"]])
def test_narrowed_rights_outlast_the_old_ones_in_any_form(runtime, again):
    runtime.send("first", access=["staff", "contractors"])
    runtime.act("change_access", access=["legal"])
    for version in ("first", "second"):
        runtime.send(version, access=again)
        assert runtime.published()[ID].metadata.access == ["legal"]


def test_a_purge_leaves_no_name_and_no_note(stream):
    stream.send("poor", blob=stream.store.put(UPLOAD, pdf("poor")))
    stream.act("request_original", note="Ask Mallory.")
    assert b"Mallory" in stream.stored()
    stream.act("withdraw", purge=True, note="Erasure request 17")
    assert b"Mallory" not in stream.stored() and b"Erasure request 17" in stream.stored()
    assert stream.act("restore").outcome == stream.act("undo").outcome == "refused"


def test_a_document_that_is_purged_while_it_is_read_leaves_nothing(stream):
    stream.stalled = True
    stream.send("gaps", blob=stream.store.put(UPLOAD, pdf("gaps")))
    stream.act("withdraw", purge=True)
    stream.stalled = False
    stream.work()
    assert stream.published() == {} and not any(each in stream.stored() for each in (b"Mallory", b"%PDF"))


def test_excluding_an_arrival_whose_source_was_missing_bans_no_file(stream):
    announced = stream.store.put(UPLOAD, pdf("first"))
    stream.store.delete(UPLOAD)
    assert stream.send("first", blob=announced) == "quarantined"
    assert outcome(stream.act("exclude")) == "excluded"
    assert stream.send("first") == "accepted"


def test_input_ids_match_those_that_format_1_stored(stream):
    arrival = stream.arrival("first", access=["staff"], labels={"site": "north"})
    assert input_id("version", arrival) == "1946ece4b9318c43f4b1ee7286230222"


def seen_by_staff(stream):
    """The statuses and the notes in the document's history."""
    with stream.ledger().reading() as connection:
        history = queue.history_of(connection, queue.named(connection, ID)[0], frozenset({"staff"}))
    return [each.status for each in history.verdicts], [each.note for each in history.actions]


def test_a_history_leaves_out_a_waiting_version_with_other_rights(stream):
    stream.send("first", access=["staff"])
    stream.act("confirm", note="Open")
    stream.send("poor", access=["board"])
    stream.act("request_original", note="Secret")
    assert seen_by_staff(stream) == (["accepted"], ["Open"])


def test_a_history_leaves_out_a_version_whose_rights_were_narrowed(stream):
    stream.send("first", access=["staff"])
    stream.act("confirm", note="Secret")
    stream.act("change_access", access=["board"], note="Secret")
    stream.send("second", access=["staff", "board"])
    assert seen_by_staff(stream) == (["accepted"], [])


def test_the_producers_path_reaches_the_lists_and_no_subscriber(stream):
    def found():
        with stream.ledger().reading() as connection:
            return [(row.state, row.path) for row in queue.listed(connection, queue.Filter(None, search="layoffs"))]

    path = "/share/layoffs/list.pdf"
    stream.arrive(stream.arrival("first").model_copy(update={"path": path}))
    assert found() == [("accepted", path)]
    stream.act("change_access", access=["board"])
    stream.act("withdraw")
    assert found() == [("withdrawn", path)]
    stream.act("restore")
    accepted = stream.topics[topology.ACCEPTED]
    assert len(accepted) == 4 and not [each for each in accepted if "layoffs" in each.model_dump_json()]

    with stream.ledger().writing() as connection:  # An empty ledger reads the topic again.
        connection.execute(tables.verdicts.delete())
    stream._unprojected = list(accepted)
    assert found() == [("accepted", path)]
    stream.act("withdraw", purge=True)
    assert b"layoffs" not in stream.stored()
