"""The quarantine commands and the ledger, on a real `pagegate up`."""

import json
import uuid

from loopback import status_of
from pdfs import PROSE, Sheet

from pagegate.connectors.ledger import tables
from pagegate.connectors.ledger.database import Ledger
from pagegate.schemas.options import Metadata

EXPIRED = Metadata(valid_until="2001-01-01", producer="archive")


def rows(url, table):
    with Ledger(url).reading() as connection:
        return connection.execute(table.select().order_by("id")).all()


def test_up_prints_an_address_with_the_token_that_opens_its_page(stack):
    address = stack.env["PAGEGATE_REVIEW_URL"]
    assert address in (stack.folder / "up.log").read_text()
    assert (status_of(f"{address}/sources"), status_of(address.partition("/token/")[0])) == (200, 401)


def test_commands_work_a_stream_whose_ledger_can_be_rebuilt(deploy, tmp_path):
    first, second = (f"sqlite:///{tmp_path / name}" for name in ("first", "second"))
    deployment = deploy(PAGEGATE_LEDGER_URL=first)
    sheet = Sheet().paragraph(72, 100, PROSE).pdf()
    arrivals = [deployment.submit(sheet, metadata=EXPIRED) for _ in range(2)] + [deployment.submit(b"")]
    assert json.loads(deployment.command("status", "--json").stdout)["lag"]["classify"] == 3
    deployment.start("all")
    for arrival in arrivals:
        deployment.verdict(arrival)

    assert deployment.command("quarantine", "approve", "--reason", "outside_validity").stdout.count("Accepted") == 2
    assert "Excluded" in deployment.command("quarantine", "exclude", arrivals[2].document_id[:8]).stdout
    status = json.loads(deployment.command("status", "--json").stdout)
    assert status["documents"].items() >= {"accepted": 2, "quarantined": 0, "excluded": 1}.items()
    assert (status["sources"][0]["source"], status["sources"][0]["quarantine_share"]) == ("archive", 1)

    assert "9 events" in deployment.command("ledger", "rebuild", PAGEGATE_LEDGER_URL=second).stdout
    for table in (tables.verdicts, tables.actions, tables.answers):
        assert rows(second, table) == rows(first, table)


def test_a_rebuild_finds_the_quarantine_after_its_events_are_gone(deploy, tmp_path):
    deployment = deploy(PAGEGATE_LEDGER_URL=f"sqlite:///{tmp_path}/ledger")
    deployment.start("classify", "reconcile", "gate")
    deployment.verdict(deployment.submit(b"", name="lost.pdf"))
    empty_topics = {"PAGEGATE_TOPIC_PREFIX": uuid.uuid4().hex}
    deployment.command("setup", **empty_topics)
    assert "1 older verdict" in deployment.command("ledger", "rebuild", **empty_topics).stdout
    assert "lost.pdf" in deployment.command("quarantine", "list", **empty_topics).stdout
