"""Folders that release 0.2.0 left, opened by this one. format-1/make.py says what is in them."""

import json
import tarfile
from pathlib import Path

import pytest
from runtimes import Folder
from stack import Deployment, eventually, up
from typer.testing import CliRunner

import pagegate
from pagegate.cli.app import app
from pagegate.connectors.results import Result
from pagegate.schemas.base import BlobRef
from pagegate.schemas.events import DocumentAccepted
from pagegate.schemas.keys import record_key
from pagegate.schemas.options import Metadata
from pagegate.schemas.policy import Limits, Policy
from pagegate.streams import topology
from pagegate.streams.kafka.catalog import Catalog


def unpack(name, into):
    with tarfile.open(Path(__file__).with_name("format-1") / f"{name}.tar.xz") as archive:
        archive.extractall(into, filter="data")
    return next(into.iterdir())


def lists(output):
    return sorted((row["name"].removesuffix(".pdf"), row["state"]) for row in json.loads(output))


@pytest.mark.parametrize("reviewed_first", [True, False])
def test_a_parse_output_keeps_its_results_and_its_decisions(tmp_path, reviewed_first):
    out = unpack("parse", tmp_path)
    before = {path: path.read_bytes() for path in out.glob("*/*.json")}
    results = {path.stem: Result(path).document for path in before}

    def quarantine(*arguments):
        return CliRunner().invoke(app, ["quarantine", *arguments, "--dir", str(out)], catch_exceptions=False).output

    if reviewed_first:
        assert lists(quarantine("list", "--json", "--search", "pdf")) == [
            ("approved", "accepted"),
            ("excluded", "excluded"),
            ("held", "quarantined"),
            ("plain", "accepted"),
            ("requested", "requested"),
            ("retried", "accepted"),
        ]
        assert "ana approved it" in quarantine("show", "approved")
        assert "--policy" in quarantine("retry", "held") and "Accepted" in quarantine("retry", "plain")
    folder = Folder(out)
    assert all(path.read_bytes() == data for path, data in before.items() if path.stem != "plain")

    folder.restart(Policy(limits=Limits(require_owner=True)))
    outcomes = {}
    for name, owner in (("approved", None), ("excluded", None), ("held", None), ("retried", "service")):
        arrival = folder.arrival("first", results[name].document_id, results[name].source.blob, owner=owner)
        outcomes[name] = folder.arrive(arrival.model_copy(update={"name": f"{name}.pdf", "readings": []}))
    assert outcomes == {"approved": "accepted", "excluded": "excluded", "held": "quarantined", "retried": "accepted"}
    assert "Issue mended." in (out / "accepted/approved.md").read_text()
    assert "night shift" not in (out / "accepted/retried.md").read_text()
    assert "Accepted" not in quarantine("restore", "excluded") and (out / "quarantined/excluded.json").exists()


def test_an_up_folder_that_was_stuck_recovers_with_all_that_it_held(tmp_path):
    process, env = up(unpack("up", tmp_path), "--workers", "ocr=0", PAGEGATE_PARTITIONS="1")
    try:
        stream = Deployment(tmp_path, env)
        # The folder grows older by the day, so this relies on nothing that retention or compaction may remove.
        catalog = Catalog(stream.client.store)
        eventually(lambda: "withdraw-stuck" in [each.key for each in catalog.read("stuck").receipts])

        def held_by_a_new_subscriber():
            last = {each.document_id: each for each in stream.everything(topology.ACCEPTED)}
            found = {name: each.document for name, each in last.items() if isinstance(each, DocumentAccepted)}
            names = {"stuck", "behind", "narrowed", "approved", "board", "purged", "excluded"}
            return found if names <= last.keys() else None

        published = eventually(held_by_a_new_subscriber)
        assert sorted(published) == ["approved", "behind", "board", "narrowed"]
        assert published["narrowed"].metadata.access == ["legal"]

        assert "1 accepted" in stream.command("replay", "--id", "approved").stdout
        assert held_by_a_new_subscriber()["approved"].elements[0].text == "Issue mended."
        source = pagegate.download(published["narrowed"].source.blob, settings=stream.settings)
        again = stream.submit(source, "narrowed", Metadata(access=["staff", "contractors"]), "narrowed.pdf")
        assert stream.verdict(again).outcome == "unchanged"
        copy = again.model_copy(
            update={"document_id": "copy", "arrival_id": "copy", "blob": BlobRef(key="incoming/board.pdf")}
        )
        with stream.client:
            stream.client.announce(copy)
        assert "belongs to another document" in stream.verdict(copy).reasons[0].message

        assert b"Mallory" not in stream.client.store.get(BlobRef(key=record_key("purged")))
        assert "Mallory" not in stream.command("quarantine", "show", "purged").stdout
        listed = lists(stream.command("quarantine", "list", "--json", "--search", "e").stdout)
        assert {("requested", "requested"), ("excluded", "excluded"), ("approved", "accepted")} <= set(listed)
        stream.close()
    finally:
        process.terminate()
        process.wait()
