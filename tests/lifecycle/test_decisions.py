"""Approvals, corrections, retries and their undoing, alike on both runtimes."""

from dataclasses import replace

import pytest
from msgspec import structs
from runtimes import ID, POLICY, outcome

from pagegate.exports.markdown import to_markdown
from pagegate.processors import layout
from pagegate.schemas.document import Correction, Document
from pagegate.schemas.events import DocumentQuarantined
from pagegate.schemas.options import Reading
from pagegate.schemas.policy import Limits, Policy
from pagegate.streams import topology
from pagegate.streams.kafka.client import request_id
from pagegate.streams.replay.selection import Selection

MENDED = "Issue poor, as a person mended it."


def text(runtime):
    return to_markdown(runtime.published()[ID])


def approve_with_correction(runtime):
    assert runtime.send("poor") == "quarantined"
    element = Document.decode(runtime.store.get(runtime.record().held.canonical)).elements[0]
    assert (
        outcome(runtime.act("approve", corrections=[Correction(target=element.element_id, text=MENDED)])) == "accepted"
    )


@pytest.fixture
def new_parser(monkeypatch):
    """From the call on, layout reads one word as another."""
    real = layout.layout

    def change(old, new):
        def changed(page, job, context):
            page.words = [structs.replace(word, text=new) if word.text == old else word for word in page.words]
            page.trace.ink = [replace(run, text=run.text.replace(old, new)) for run in page.trace.ink]
            real(page, job, context)

        monkeypatch.setattr(layout, "layout", changed)

    return change


def test_an_approval_and_its_corrections_outlast_a_replay_and_mended_metadata(runtime):
    approve_with_correction(runtime)
    assert runtime.replay() == "accepted" and MENDED in text(runtime)
    assert runtime.send("poor", owner="service") == "accepted"
    document = runtime.published()[ID]
    assert (document.metadata.owner, document.approval.actor, MENDED in text(runtime)) == ("service", "ana", True)
    assert document.approval.corrections[0].original.startswith("Issue poor. The night shift")


@pytest.mark.parametrize(("answer", "kept"), [("confirm", MENDED), ("approve", "The day shift")])
def test_where_corrected_text_is_read_differently_a_person_is_asked(runtime, new_parser, answer, kept):
    approve_with_correction(runtime)
    new_parser("night", "day")
    assert runtime.send("poor", owner="service") == "quarantined"
    assert MENDED in text(runtime) and runtime.standing()[0] == ["accepted", "quarantined"]
    assert runtime.record().held.reasons[0].code == "decision_outdated"

    assert outcome(runtime.act(answer)) == "accepted"
    assert kept in text(runtime) and runtime.standing()[0] == ["accepted"]
    assert (runtime.published()[ID].metadata.owner, runtime.send("poor", owner="service")) == ("service", "unchanged")


def test_a_correction_that_the_new_parser_agrees_with_needs_no_review(runtime, new_parser):
    runtime.send("first")
    [element] = runtime.published()[ID].elements
    runtime.act(
        "approve", corrections=[Correction(target=element.element_id, text=element.text.replace("night", "day"))]
    )
    new_parser("night", "day")
    assert runtime.replay() == "accepted" and "The day shift" in text(runtime)


def test_an_approval_does_not_cover_a_new_reason(runtime):
    approve_with_correction(runtime)
    assert runtime.send("poor", valid_until="2001-01-01") == "quarantined"


def test_the_second_of_two_operators_is_told_who_came_first(runtime):
    runtime.send("poor")
    seen = runtime.record().held.arrival_id
    runtime.act("approve", arrival_id=seen)
    for action in ("retry", "exclude", "approve"):
        refusal = runtime.act(action, actor="bo", arrival_id=seen)
        assert (refusal.outcome, refusal.conflict.actor, refusal.conflict.action) == ("refused", "ana", "approve")
        assert refusal.message.startswith("ana approved it first")
    assert runtime.standing()[0] == ["accepted"]


def test_an_approval_during_a_retry_is_refused(stream):
    stream.send("poor")
    stream.stalled, seen = True, stream.record().held.arrival_id
    sent = [stream.action(action, actor, arrival_id=seen) for action, actor in (("retry", "ana"), ("approve", "bo"))]
    for action in sent:
        stream.carry_out(action)
    stream.stalled = False
    stream.work()
    assert stream.answer(sent[1].action_id).message.startswith("ana retried it first")
    assert (stream.published(), stream.standing()[0]) == ({}, ["quarantined"])


def test_a_change_of_rights_does_not_make_an_action_stale(runtime):
    runtime.send("first")
    seen = runtime.record().published.arrival_id
    runtime.act("change_access", access=["legal"])
    assert outcome(runtime.act("exclude", arrival_id=seen)) == "withdrawn"
    assert runtime.act("restore").arrival.metadata.access == ["legal"]


def test_two_operators_settle_different_parts_and_undo_in_any_order(runtime):
    runtime.send("gaps")
    seen, (red, blue) = runtime.record().published.arrival_id, runtime.published()[ID].withheld

    def settle(actor, part, typed):
        return runtime.act(
            "settle", actor=actor, arrival_id=seen, corrections=[Correction(target=part.withheld_id, text=typed)]
        )

    assert outcome(settle("ana", red, "Red.")) == "accepted"
    first = runtime.last.action_id
    assert outcome(settle("bo", blue, "Blue.")) == "accepted"
    assert settle("bo", red, "Pink.").conflict.actor == "ana"
    assert text(runtime).endswith("Red.\n\nBlue.\n") and runtime.standing() == (["accepted"], [])

    runtime.act("undo", undoes=first)
    assert text(runtime).endswith("[withheld]\n\nBlue.\n") and runtime.standing() == (["accepted"], [2])


def test_a_replay_selects_by_the_reason_of_a_withheld_part(stream):
    stream.send("gaps")
    codes = stream.published()[ID].withheld[0].code, "malware"
    assert [len(list(Selection(document_ids=[ID], reason=code).entries(stream.catalog))) for code in codes] == [1, 0]


def test_each_withheld_part_is_one_dead_letter_that_answers_no_arrival(stream):
    assert stream.send("gaps") == "accepted"
    parts = stream.published()[ID].withheld
    stream.act("settle", corrections=[Correction(target=parts[0].withheld_id, text="Red.")])
    stream.replay()
    letters: list[DocumentQuarantined] = stream.topics[topology.QUARANTINED]
    assert [(each.part.withheld_id, each.reasons[0].page) for each in letters] == [
        (p.withheld_id, p.page) for p in parts
    ]
    assert {(request_id(each), each.document_id) for each in letters} == {(None, None)}


def test_a_retry_reads_only_its_pages_and_its_readings_stay_with_the_bytes(runtime):
    runtime.send("gaps")
    before = runtime.published()[ID]
    assert outcome(runtime.act("retry", readings=[Reading(pages=[2], ocr="auto")])) == "accepted"
    after = runtime.published()[ID]
    assert "red valve" in text(runtime) and runtime.standing() == (["accepted"], [3])
    assert [old.trace == new.trace for old, new in zip(before.pages, after.pages, strict=True)] == [True, False, True]
    assert runtime.send("gaps", owner="service") == "accepted" and "red valve" in text(runtime)


@pytest.mark.parametrize("answer", ["approve", "undo"])
def test_the_preview_of_a_retry_is_not_published_until_it_is_approved(runtime, answer):
    runtime.send("first")
    preview = runtime.act("retry", preview=True, readings=[Reading(crop=[0, 0, 1, 0.33])])
    assert [reason.code for reason in preview.reasons] == ["retry_preview"]
    assert "control cabinet" in text(runtime)
    runtime.act(answer)
    assert ("control cabinet" in text(runtime), runtime.standing()[0]) == (answer == "undo", ["accepted"])
    assert runtime.published()[ID].reasons == []


def test_a_retry_that_fails_the_gate_leaves_the_published_result_alone(runtime):
    runtime.send("gaps")
    runtime.restart(Policy(limits=Limits(max_withheld=0)))
    assert runtime.act("retry").outcome == "worse"
    assert runtime.standing()[0] == ["accepted"]


def test_a_replay_that_withholds_more_is_worse(stream):
    arrival = stream.arrival("gaps")
    arrival.readings = []
    stream.restart(Policy.model_validate({**POLICY.model_dump(), "default": {"ocr": "auto"}}))
    assert stream.arrive(arrival) == "accepted" and not stream.published()[ID].withheld
    stream.restart(Policy.model_validate({**POLICY.model_dump(), "default": {"ocr": "never"}}))
    assert stream.replay("classify") == "worse" and not stream.published()[ID].withheld


def test_a_request_for_an_original_is_listed_and_reaches_the_producer(stream):
    stream.send("first", producer="wiki")
    stream.act("request_original", note="The stamp is cut off.")
    assert stream.standing()[0] == ["requested"] and ID in stream.published()
    stream.act("undo")
    asked, cancelled = stream.topics[topology.REQUESTS]
    assert (asked.producer, asked.document_id, asked.note) == ("wiki", ID, "The stamp is cut off.")
    assert (cancelled.request_id, cancelled.cancelled, stream.standing()[0]) == (asked.request_id, True, ["accepted"])


def test_an_exclusion_holds_against_the_same_bytes_until_it_is_restored(runtime):
    runtime.send("first")
    runtime.act("exclude")
    assert (runtime.send("first", owner="service"), runtime.published()) == ("excluded", {})
    assert outcome(runtime.act("restore")) == "accepted" and "Issue first" in text(runtime)
    assert runtime.act("restore").outcome == "refused"
