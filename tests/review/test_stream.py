"""The review page of a real `pagegate up`, in headless Chromium."""

import json
import uuid

import pytest
import servers
from pdfs import CODES, PROSE, Sheet
from playwright.sync_api import expect, sync_playwright
from stack import PATIENCE, eventually

from pagegate.connectors.ledger import tables
from pagegate.connectors.ledger.database import Ledger
from pagegate.schemas.events import DocumentAccepted
from pagegate.schemas.options import Metadata
from pagegate.settings import login

EXPIRED = Metadata(valid_until="2001-01-01", producer="archive")
RUSSIAN = "Ночная смена проверяет каждый насос перед запуском линии. Оператор записывает давление и осматривает корпус."


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=servers.program("chromium", "chromium"))


@pytest.fixture
def page(browser):
    page, errors = browser.new_page(viewport={"width": 1440, "height": 900}), []
    page.set_default_timeout(PATIENCE * 1000)
    page.on("pageerror", lambda error: errors.append(error))
    yield page
    page.close()
    assert errors == []


def open_in_quarantine(page, stack, arrival):
    """By keyboard, from the list."""
    assert not isinstance(stack.verdict(arrival), DocumentAccepted)
    url = f"{stack.env['PAGEGATE_REVIEW_URL']}/?search={arrival.document_id}"
    eventually(lambda: page.goto(url) and page.locator(".list a").count())
    page.keyboard.press("j")
    with page.expect_navigation():
        page.keyboard.press("Enter")


def accepted(stack, arrival):
    return stack.event(lambda event: isinstance(event, DocumentAccepted) and event.document_id == arrival.document_id)


def rows(url, table):
    with Ledger(url).reading() as connection:
        return connection.execute(table.select().order_by("id")).all()


def test_a_retry_in_another_language_reaches_the_accepted_topic(page, stack):
    scan = Sheet((595, 300)).paragraph(60, 80, RUSSIAN, size=13).scanned()
    open_in_quarantine(page, stack, arrival := stack.submit(scan, languages=["en"]))
    expect(page.locator(".reason").first).to_contain_text("language")
    page.keyboard.press("r")
    page.keyboard.type("ru\n")
    verdict = accepted(stack, arrival)
    assert verdict.cause == "retry" and "каждый насос" in stack.client.document(verdict).elements[0].text


def test_an_approval_with_a_correction_is_in_the_ledger_under_a_name(page, stack):
    open_in_quarantine(page, stack, arrival := stack.submit(Sheet().paragraph(72, 100, CODES), metadata=EXPIRED))
    assert page.locator(".paper img").evaluate("picture => picture.naturalWidth") > 1000
    page.locator("[data-target]").dblclick()
    page.locator("[data-target]").fill("Alarm E418 sounds.")
    for key in ("Escape", "a"):
        page.keyboard.press(key)
    page.keyboard.type("still in force\n")
    document = stack.client.document(verdict := accepted(stack, arrival))
    assert (document.elements[0].text, document.approval.corrections[0].original) == ("Alarm E418 sounds.", CODES)
    assert verdict.approved_by == login()
    shown = json.loads(stack.command("quarantine", "show", arrival.document_id, "--json").stdout)
    assert (shown["state"], shown["approved_by"]) == ("accepted", login())
    [action] = [
        row for row in rows(stack.env["PAGEGATE_LEDGER_URL"], tables.actions) if row.document_id == arrival.document_id
    ]
    assert (action.action, action.actor, action.note) == ("approve", login(), "still in force")
    assert action.review_seconds > 0


def test_a_crop_is_dragged_on_the_page(page, stack):
    sheet = Sheet().paragraph(72, 100, PROSE).paragraph(72, 600, CODES)
    open_in_quarantine(page, stack, arrival := stack.submit(sheet, metadata=EXPIRED))
    page.keyboard.press("r")
    paper = page.locator(".paper").bounding_box()
    page.mouse.move(paper["x"] + 5, paper["y"] + 5)
    page.mouse.down()
    page.mouse.move(paper["x"] + paper["width"] - 5, paper["y"] + paper["height"] / 2)
    page.mouse.up()
    page.locator(".retry button").click()
    again = stack.event(lambda event: getattr(event, "follows", None) == arrival.arrival_id)
    assert [element.text for element in stack.client.document(again).elements] == [PROSE]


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
