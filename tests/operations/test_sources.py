import io
import os
import signal
import uuid
from types import SimpleNamespace

import pytest
from loopback import printed, program
from office import docx, paragraph
from pdfs import PROSE, Sheet
from PIL import Image
from stack import PAGEGATE, eventually

from pagegate.connectors.files import document_id
from pagegate.connectors.sources import folder as folder_module
from pagegate.connectors.sources.folder import FolderSource
from pagegate.streams import topology

SHEET = Sheet().paragraph(72, 90, PROSE)


@pytest.fixture
def look(tmp_path, monkeypatch):
    """Looks at the folder at a given second, and gives the names that were found then."""
    source, announced = FolderSource(tmp_path, settle_seconds=5), {}

    def look(second):
        monkeypatch.setattr(folder_module, "time", SimpleNamespace(monotonic=lambda: second))
        found = list(source.changes(announced))
        announced.update({each.document_id: each.tag for each in found})
        return [each.name for each in found]

    return look


def tiff():
    Image.open(io.BytesIO(SHEET.png(40))).save(data := io.BytesIO(), "TIFF")
    return data.getvalue()


@pytest.mark.parametrize(("name", "data"), [("a.PDF", SHEET.pdf), ("a.png", SHEET.png), ("a.tif", tiff)])
def test_a_half_copied_file_waits_for_its_other_half(look, tmp_path, name, data):
    whole = data()
    (tmp_path / name).write_bytes(whole[: len(whole) // 2])
    assert look(0) == look(100) == []
    (tmp_path / name).write_bytes(whole)
    assert [look(101), look(104), look(106), look(200)] == [[], [], [name], []]


def test_a_file_that_stays_cut_is_sent_in_the_end_for_a_verdict(look, tmp_path):
    (tmp_path / "a.pdf").write_bytes(SHEET.pdf()[:400])
    assert [look(0), look(299), look(300)] == [[], [], ["a.pdf"]]


def test_office_files_and_text_go_once_they_have_rested_and_are_whole(look, tmp_path):
    whole = docx(paragraph("Seals"))
    for name, data in {"a.docx": whole, "b.txt": b"Seals", "c.docx": whole[:-30], "~$a.docx": whole}.items():
        (tmp_path / name).write_bytes(data)
    assert [look(0), sorted(look(5))] == [[], ["a.docx", "b.txt"]]


def test_drafts_links_and_other_files_are_left_alone(look, tmp_path):
    (tmp_path / "deep").mkdir()
    for name in (".a.pdf", "a.pdf.part", "notes.dwg", "deep/b.pdf"):
        (tmp_path / name).write_bytes(SHEET.pdf())
    (tmp_path / "link.pdf").symlink_to(tmp_path / "notes.dwg")
    assert [look(0), look(5)] == [[], ["b.pdf"]]


def test_a_huge_file_is_named_once_and_holds_up_no_other(look, tmp_path, caplog):
    with (tmp_path / "a.pdf").open("wb") as sparse:
        sparse.truncate(folder_module.LARGEST_BYTES + 1)
    (tmp_path / "b.pdf").write_bytes(SHEET.pdf())
    assert [look(0), look(1000)] == [[], ["b.pdf"]]
    assert ["a.pdf" in message and "2 GB" in message for message in caplog.messages] == [True]


def arrivals(deployment, count):
    return eventually(lambda: len(found := deployment.everything(topology.ARRIVED)) >= count and found)


def test_a_restarted_watcher_sends_only_what_is_new(deploy, tmp_path):
    deployment = deploy()
    (inbox := tmp_path / "inbox").mkdir()
    command = [*PAGEGATE, "watch", inbox, "--settle", "0.1", "--access", "staff"]
    for name in ("first.pdf", "second.pdf"):
        (inbox / name).write_bytes(SHEET.pdf())
        with program(tmp_path / "log", command, env=os.environ | deployment.env) as watcher:
            printed(watcher, "announced")
            watcher.send_signal(signal.SIGTERM)
            assert watcher.wait() == 0
    sent = arrivals(deployment, 2)
    assert sorted((each.name, *each.metadata.access) for each in sent) == [
        ("first.pdf", "staff"),
        ("second.pdf", "staff"),
    ]
    assert deployment.client.store.get(sent[0].blob).startswith(b"%PDF")


def test_touching_a_purged_file_does_not_bring_it_back(stack, tmp_path):
    (inbox := tmp_path / "inbox").mkdir()
    (purged := inbox / "a.pdf").write_bytes(SHEET.pdf())
    with program(tmp_path / "log", [*PAGEGATE, "watch", inbox, "--settle", "0.1"], env=stack.environment()):
        stack.event(lambda each: each.document_id == document_id(purged))
        stack.act("withdraw", document_id(purged), purge=True)
        purged.touch()
        (later := inbox / "b.pdf").write_bytes(SHEET.pdf())
        stack.event(lambda each: each.document_id == document_id(later))
        assert [each.document_id for each in stack.everything(topology.ARRIVED)].count(document_id(purged)) == 1
        purged.write_bytes(Sheet().paragraph(72, 90, f"Anew. {PROSE}").pdf())
        stack.event(lambda each: each.document_id == document_id(purged) and "Anew" in str(each))


def test_a_bucket_is_listed_once_and_then_followed_by_notifications(deploy, tmp_path):
    bucket = uuid.uuid4().hex
    deployment = deploy(PAGEGATE_ALLOWED_BUCKETS=bucket)
    store = deployment.client.store
    store.client.make_bucket(bucket)
    store.client._put_object(bucket, "in/before.pdf", b"1", {})
    command = [*PAGEGATE, "watch", f"s3://{bucket}/in/", "--relist", "86400"]
    with program(tmp_path / "log", command, env=os.environ | deployment.env) as watcher:
        printed(watcher, "Listening")
        arrivals(deployment, 1)
        for key in ("out/other.pdf", "in/notes.dwg", "in/Отчёт 1+1%.pdf"):
            store.client._put_object(bucket, key, b"2", {})
        arrivals(deployment, 2)
        store.client._put_object(bucket, "in/before.pdf", b"3", {})
        sent = arrivals(deployment, 3)
    assert sorted(each.name for each in sent) == ["before.pdf", "before.pdf", "Отчёт 1+1%.pdf"]
    assert len({each.document_id for each in sent}) == 2 and {store.get(each.blob) for each in sent} == {b"2", b"3"}


def test_a_bucket_that_the_workers_may_not_read_is_refused(stack):
    done = stack.command("watch", "s3://elsewhere")
    assert done.returncode == 2 and "PAGEGATE_ALLOWED_BUCKETS" in done.stderr
