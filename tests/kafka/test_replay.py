import re
import subprocess
import uuid
from contextlib import closing

import commands
import pytest
from confluent_kafka import OFFSET_END, TopicPartition
from pdfs import PROSE, Sheet
from stack import PAGEGATE, eventually

from pagegate.connectors.kafka import clients
from pagegate.connectors.result_folder import ResultFolder
from pagegate.schemas.events import DocumentAccepted
from pagegate.schemas.options import Metadata
from pagegate.streams import topology
from pagegate.streams.kafka.catalog import Catalog
from pagegate.streams.replay.selection import Selection
from pagegate.streams.replay.shadow import ShadowPlan, shadow


@pytest.fixture(scope="module")
def stream(deploy):
    deployment = deploy()
    deployment.start("extract", "ocr", "layout", "tables", "reconcile")
    return deployment


@pytest.fixture
def deciders(stream):
    """Starts classify and the gate, the stages that a policy's limits bear on, in place of the last ones."""

    def start(policy=None):
        stop()
        env = {}
        if policy:
            (path := stream.folder / "policy.yaml").write_text(policy)
            env["PAGEGATE_POLICY"] = str(path)
        stream.start("classify", "gate", **env)

    def stop():
        for process in stream.processes[1:]:
            process.terminate()
            process.wait()

    if stream.processes[-1] is stream.processes[0] or stream.processes[-1].poll() is not None:
        start()
    start.stop = stop
    return start


ONE_PAGE = "limits:\n  max_pages: 1\n"


def note(pages=1):
    sheet = Sheet((560, 200)).paragraph(40, 60, PROSE)
    for number in range(1, pages):
        sheet.next_page((560, 200)).paragraph(40, 60 + 20 * number, f"Sheet {number}. {PROSE}")
    return sheet


def send(stream, *sheets, **metadata):
    """Their verdicts, and the name of a source that has only these documents."""
    source = uuid.uuid4().hex
    arrivals = [stream.submit(sheet, None, Metadata(producer=source, **metadata)) for sheet in sheets]
    return source, [stream.verdict(arrival) for arrival in arrivals]


def replay(stream, *options):
    done = stream.command("replay", *options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def replayed(stream, verdict):
    return [each for each in stream.everything() if getattr(each, "follows", None) == verdict.arrival.arrival_id]


def ends(stream, *names):
    topics = [stream.settings.topic(name) for name in names or topology.TOPICS if name != topology.JOIN_STATE]
    partitions = [TopicPartition(topic, number) for topic in topics for number in range(stream.settings.partitions)]
    return clients.end_offsets(stream.settings, partitions)


def test_a_replay_runs_only_the_later_stages_and_needs_no_record_of_the_topics(stream, deciders):
    source, (scan, digital) = send(stream, note().scanned(), note(2))
    admin = clients.admin(stream.settings)
    expiring = ends(stream, *(name for name, config in topology.TOPICS.items() if "cleanup.policy" not in config))
    for deletion in admin.delete_records([TopicPartition(*where, OFFSET_END) for where in expiring]).values():
        deletion.result()
    assert stream.everything(topology.ARRIVED, topology.STAGES["gate"].topic) == []

    for stage, idle in (("reconcile", ["extract", "ocr", "layout"]), ("layout", ["extract", "ocr"]), ("classify", [])):
        assert "2 accepted" in replay(stream, "--source", source, "--from", stage)
        topics = [topic for name in idle for topic in topology.STAGES[name].inputs]
        assert not topics or stream.everything(*topics) == []
        for first in (scan, digital):
            last = [each for each in stream.everything() if each.document_id == first.document_id][-1]
            assert (last.cause, last.document.elements) == ("replay", first.document.elements)
    assert len(stream.everything(*topology.STAGES["ocr"].inputs)) == 1


def test_a_dry_run_counts_what_each_option_selects_and_sends_nothing(stream, deciders):
    source, (accepted, _, _) = send(stream, note(2), note(), b"")
    before = ends(stream, topology.RERUN)
    for options, expected in [
        ((), "3 documents (1 in quarantine), 3 pages"),
        (("--status", "accepted", "--revision", accepted.document.revisions.policy[:8]), "2 documents"),
        (("--reason", "empty_file", "--since", "2020-01-01"), "1 document "),
        (("--until", "2020-01-01"), "0 documents"),
        (("--revision", "none"), "0 documents"),
        (("--id", accepted.document_id), "1 document (0 in quarantine), 2 pages"),
    ]:
        assert expected in replay(stream, "--dry-run", "--source", source, *options)
    assert ends(stream, topology.RERUN) == before


def test_a_shadow_replay_reports_what_would_change_and_writes_nothing(stream, deciders, tmp_path):
    source, (_, long) = send(stream, note().scanned(), note(2))
    (tmp_path / "policy.yaml").write_text(ONE_PAGE)
    before = ends(stream, *topology.VERDICTS, topology.RERUN), list(stream.client.store.keys(""))

    options = "--from", "layout", "--policy", tmp_path / "policy.yaml", "--out", tmp_path
    report = replay(stream, "--shadow", "--source", source, *options)

    assert "1 would be worse" in report and "1 would not change" in report
    assert "accepted -> quarantined (too_many_pages)" in report and "-The night shift" in report
    assert long.document_id in (tmp_path / "report.txt").read_text()
    statuses = [
        [each.status for _, each in ResultFolder(tmp_path / side).documents()] for side in ("baseline", "candidate")
    ]
    assert statuses == [["accepted", "accepted"], ["accepted", "quarantined"]]
    compared = commands.pagegate("compare", tmp_path)
    assert (compared.code, "accepted 1.000 → 0.500" in compared.output) == (1, True)
    assert (ends(stream, *topology.VERDICTS, topology.RERUN), list(stream.client.store.keys(""))) == before


def test_a_stopped_shadow_replay_goes_on_with_the_documents_that_are_left(stream, deciders, tmp_path):
    source, _ = send(stream, note(), note(2))
    plan = ShadowPlan.make(tmp_path, Selection(producer=source), "layout", stream.settings, temporary=False)
    with closing(shadow(plan, tmp_path, stream.settings, 1)) as changes:
        next(changes)
    [first] = (tmp_path / "candidate" / "accepted").glob("*.json")
    written = first.stat().st_mtime_ns

    assert "2 would not change" in replay(stream, "--shadow", "--resume", tmp_path)
    assert first.stat().st_mtime_ns == written
    assert [len(list(ResultFolder(tmp_path / side).documents())) for side in ("baseline", "candidate")] == [2, 2]


def test_a_worse_result_displaces_nothing_and_a_better_one_leaves_quarantine(stream, deciders):
    kept_source, (kept,) = send(stream, note(2))
    deciders(ONE_PAGE)
    held_source, (held,) = send(stream, note(2))
    assert "1 worse" in replay(stream, "--source", kept_source)
    assert Catalog(stream.client.store).read(kept.document_id).published.canonical == kept.canonical
    assert replayed(stream, kept) == []

    deciders()
    assert "1 accepted" in replay(stream, "--source", held_source, "--reason", "too_many_pages")
    assert [type(each) for each in replayed(stream, held)] == [DocumentAccepted]


def test_a_killed_replay_resumes_and_brings_back_nothing_that_was_removed(stream, deciders):
    source, verdicts = send(stream, *(note() for _ in range(6)))
    assert stream.act("exclude", verdicts.pop().document_id).request_id
    deciders.stop()
    command = [*PAGEGATE, "replay", "--source", source, "--window", "2"]
    with subprocess.Popen(command, env=stream.environment(), stderr=subprocess.PIPE, text=True) as process:
        replay_id = re.search(r"--resume (\w+)", process.stderr.readline())[1]

        def requests():
            sent = (each.job.arrival for each in stream.everything(topology.RERUN))
            return [arrival.document_id for arrival in sent if replay_id in arrival.arrival_id]

        eventually(lambda: len(requests()) == 2)
        process.kill()
    removed = requests()[0], next(each.document_id for each in verdicts if each.document_id not in requests())
    stream.start("gate")
    for document_id in removed:
        stream.act("withdraw", document_id)
    deciders()

    summary = replay(stream, "--resume", replay_id)
    assert "5 documents: 3 accepted" in summary
    assert len(requests()) == 4
    assert [len(replayed(stream, each)) for each in verdicts] == [each.document_id not in removed for each in verdicts]
