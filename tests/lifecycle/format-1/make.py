"""How the two archives here were made: run with the Python of release 0.2.0. They are never made again.

`parse.tar.xz` is a `parse` output that has been reviewed. `up.tar.xz` is the folder of an `up` whose accepted topic has
expired and whose gate is stuck on a purge. Logs, settings and ports are left out.
"""

import json
import os
import subprocess
import sys
import tarfile
import tempfile
import time
from datetime import UTC, datetime
from pathlib import Path

from confluent_kafka import OFFSET_END, TopicPartition
from confluent_kafka.admin import AlterConfigOpType, ConfigEntry, ConfigResource

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parents[1]))

from pdfs import PROSE, Sheet  # noqa: E402

from pagegate.connectors.kafka import clients  # noqa: E402
from pagegate.schemas.base import BlobRef  # noqa: E402
from pagegate.schemas.events import DocumentArrived, OperatorAction  # noqa: E402
from pagegate.schemas.options import Metadata  # noqa: E402
from pagegate.settings import Settings  # noqa: E402
from pagegate.streams import topology  # noqa: E402
from pagegate.streams.kafka.client import Client, Reader  # noqa: E402

PAGEGATE = [sys.executable, "-m", "pagegate"]


def pdf(name):
    return Sheet((560, 300)).paragraph(40, 60, f"Issue {name}.").paragraph(40, 140, PROSE).pdf()


def pack(folder, name, leaving=()):
    def kept(member):
        member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
        return None if any(Path(member.name).match(each) for each in leaving) else member

    with tarfile.open(HERE / name, "w:xz") as archive:
        archive.add(folder, folder.name, filter=kept)


def make_parse(scratch):
    (inputs := scratch / "in").mkdir()
    for name in ("approved", "retried", "excluded", "requested", "held", "plain"):
        (inputs / f"{name}.pdf").write_bytes(pdf(name))
    (policy := scratch / "policy.yaml").write_text("limits: {require_owner: true}\n")
    out = scratch / "out"

    def run(*arguments):
        subprocess.run([*PAGEGATE, *map(str, arguments)])

    run("parse", inputs, "--out", out, "--policy", policy, "--workers", 1)
    run("parse", inputs / "plain.pdf", inputs / "retried.pdf", "--out", out, "--workers", 1)
    element = json.loads((out / "quarantined/approved.json").read_bytes())["elements"][0]["element_id"]
    for arguments in (
        ("approve", "approved.pdf", "--correct", f"{element}=Issue mended."),
        ("retry", "retried.pdf", "--crop", "0,0,1,0.3"),
        ("exclude", "excluded.pdf"),
        ("request-original", "requested.pdf"),
    ):
        run("quarantine", *arguments, "--dir", out, "--actor", "ana")
    pack(out, "parse.tar.xz")


def make_up(scratch):
    folder = scratch / "up"
    up = subprocess.Popen(
        [*PAGEGATE, "up", "--dir", folder, "--workers", "ocr=0"], env=os.environ | {"PAGEGATE_PARTITIONS": "1"}
    )
    try:
        while not (folder / "env").exists():
            time.sleep(1)
        os.environ.update(line.split("=", 1) for line in (folder / "env").read_text().splitlines())
        fill(Settings())
    finally:
        up.terminate()
        up.wait()
    pack(folder, "up.tar.xz", ("up/logs", "up/services.json", "server.properties", "up/.*", "certs", ".minio.sys/tmp"))


def fill(settings):
    client, reader, admin = Client(settings), Reader(settings), clients.admin(settings)
    for_good = [ConfigEntry("retention.ms", "-1", incremental_operation=AlterConfigOpType.SET)]
    topics = [ConfigResource("topic", settings.topic(name), incremental_configs=for_good) for name in topology.TOPICS]
    for outcome in admin.incremental_alter_configs(topics).values():
        outcome.result()

    def send(name, key=None, wait=True, **metadata):
        blob = (
            BlobRef(key=key)
            if key and "//" in key
            else client.store.put(key, pdf(name))
            if key
            else client.upload(name, pdf(name))
        )
        ids = {"arrival_id": f"{name}-{time.time_ns()}", "document_id": name, "name": f"{name}.pdf"}
        with client:
            client.announce(
                DocumentArrived(**ids, blob=blob, arrived_at=datetime.now(UTC), metadata=Metadata(**metadata))
            )
        return wait and next(reader.verdicts([ids["arrival_id"]], 600))

    def act(name, action, wait=True, **fields):
        ids = {"action_id": f"{action}-{name}", "document_id": name}
        with client:
            client.act(OperatorAction(**ids, action=action, actor="ana", at=datetime.now(UTC), **fields))
        return wait and next(reader.verdicts([ids["action_id"]], 600))

    send("narrowed", access=["staff", "contractors"])
    act("narrowed", "change_access", access=["legal"])
    element = client.document(send("approved", valid_until="2001-01-01")).elements[0].element_id
    act("approved", "approve", corrections=[{"target": element, "text": "Issue mended."}])
    send("requested", valid_until="2001-01-01")
    act("requested", "request_original", wait=False)
    send("excluded")
    act("excluded", "exclude")
    send("board", "incoming/board.pdf", producer="board", access=["board"])
    send("purged", "incoming/Mallory.pdf")
    act("purged", "confirm", wait=False, note="About Mallory.")
    act("purged", "withdraw", purge=True)
    send("stuck", "incoming//a.pdf")
    send("stuck")
    time.sleep(10)  # The ledger catches up.
    for outcome in admin.delete_records([TopicPartition(settings.topic(topology.ACCEPTED), 0, OFFSET_END)]).values():
        outcome.result()
    act("stuck", "withdraw", wait=False, purge=True)
    send("behind", wait=False)
    time.sleep(30)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        make_parse(Path(scratch))
        make_up(Path(scratch))
