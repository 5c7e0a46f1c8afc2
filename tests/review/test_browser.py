"""The review page in Chromium. A test that takes `site` runs on a `parse` folder and on the stream."""

import json

import pymupdf
import pytest
import servers
from pdfs import CODES, PROSE, Sheet
from playwright.sync_api import expect, sync_playwright
from review_sites import FolderReviewServer, Operator, StreamReviewServer

from pagegate.exports.markdown import to_markdown

ROWS = [["Part Stock", "Limit"], ["Seal 12", "80 bar"], ["Relief valve 3", "5 bar"]]
MEMO = Sheet().paragraph(72, 100, CODES).table(72, 200, ROWS, [150, 90]).paragraph(72, 600, PROSE).pdf()
LOCKED = Sheet().text(72, 100, CODES).document.tobytes(encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="secret")
RUSSIAN = "Ночная смена проверяет каждый насос перед запуском линии. Оператор записывает давление и осматривает корпус."


def with_two_doubts():
    """Page 1 is a scan whose old text layer has another code and another quantity than its picture."""
    sheet = Sheet((595, 160)).paragraph(72, 70, CODES).scanned()
    sheet.paragraph(72, 70, CODES.replace("E417", "E411").replace("80", "30"), render_mode=3)
    return sheet.next_page().paragraph(72, 100, PROSE).pdf()


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=servers.find_program("chromium", "chromium"))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    with (site := FolderReviewServer(tmp_path_factory.mktemp("site"))).running:
        yield site


@pytest.fixture(scope="module")
def stream(deploy):
    with servers.postgres() as url, (site := StreamReviewServer(deploy(PAGEGATE_LEDGER_URL=f"{url}/postgres"))).running:
        yield site


@pytest.fixture(params=["folder", "stream"])
def site(request):
    site = request.getfixturevalue(request.param)
    site.source = next(site.sources)
    return site


def only_on(runtime):
    return pytest.mark.parametrize("site", [runtime], indirect=True)


@pytest.fixture
def operators(browser, site):
    made = []
    yield lambda name: made.append(Operator(browser, site, name)) or made[-1]
    for each in made:
        each.page.close()
    assert [error for each in made for error in each.errors] == []


@pytest.fixture
def ana(operators):
    return operators("ana")


def test_parts_are_settled_one_after_another_and_one_is_undone(site, ana):
    site.add({"log.pdf": with_two_doubts()}, "ops")
    ana.list(2, "/parts")
    ana.go("s")
    ana.sees(".ready #context mark", "E417")
    assert ana.page.request.get(site.origin + ana(".close-up image").get_attribute("href")).ok
    ana.go("ArrowDown", "Enter")
    ana.type("85 mTorr")
    ana.page.reload()
    ana.sees(".ready #context mark", "80 mTorr")
    ana.go("Enter")
    ana.sees("#outcomes .accepted:has-text('85 mTorr')", "Undo")
    assert "Alarm E411 sounds above 85 mTorr." in to_markdown(site.published("log.pdf"))

    ana.list(0, "/parts")
    ana.go("Alt+z")
    expect(ana("#answer")).to_have_value("85 mTorr")
    assert "Alarm E411 sounds above [withheld]" in to_markdown(site.published("log.pdf"))


def test_a_bulk_action_takes_what_was_shown_while_files_arrive(site, ana):
    site.add({f"early{n}.pdf": LOCKED for n in range(3)})
    ana.list(3, "/?state=quarantined&reason=encrypted")
    site.add({f"late{n}.pdf": LOCKED for n in range(2)})
    ana.press("A")
    ana.sees("form.approve", "None of these can take this action")
    ana.go("Escape", "X", "Enter")
    ana.sees("#outcomes", "3 done.")
    ana.list(3, "/?state=excluded")
    assert all("early" in name for name in ana(".list a").all_inner_texts())
    ana.sees(".list tbody tr >> nth=0", f"{ana.name} excluded it")
    ana.go("Alt+z")
    ana.list(5)


def test_the_second_of_two_operators_is_told_who_was_first_and_keeps_their_edits(site, ana, operators):
    site.add({"memo.pdf": MEMO})
    bo = operators("bo")
    for each in (ana, bo):
        each.open("memo")
    bo("td:text-is('80 bar')").click()
    bo.type("90 bar\n")
    ana.go("a", "Enter")
    bo.press("a", "Enter")
    bo.sees("form.approve .error", ana.name)
    bo.sees("form.approve .error", "approve")
    assert "80 bar" in to_markdown(site.published("memo.pdf"))

    with bo.page.expect_navigation():
        bo("text=Open it as it is now").click()
    bo.sees("#corrections ins", "90")
    bo.go("a", "Enter")
    document = site.published("memo.pdf")
    assert "90 bar" in to_markdown(document) and document.approval.actor == bo.name


def test_a_cropped_retry_is_shown_before_it_is_published(site, ana):
    site.add({"memo.pdf": MEMO}, "ops")
    ana.open("memo", state="accepted")
    ana.press("r")
    paper = ana(".viewer svg").bounding_box()
    ana.page.mouse.move(paper["x"] + 5, paper["y"] + 5)
    ana.page.mouse.down()
    ana.page.mouse.move(paper["x"] + paper["width"] - 5, paper["y"] + paper["height"] / 5)
    ana.page.mouse.up()
    ana.go("Enter")
    ana.sees("#preview", "of the text is gone")
    ana.sees(".alert.in-force", "crop to 19% of the page on page 1")
    assert ana("article p").all_inner_texts() == [CODES] and ana(".cropped-away").count() == 1
    assert PROSE in to_markdown(site.published("memo.pdf"))

    with ana.page.expect_navigation():
        ana("text=Discard this retry").click()
    ana.sees("#elements", PROSE)
    assert ana(".in-force").count() == 0


def test_an_original_asked_for_an_accepted_document_is_in_a_list(site, ana):
    site.add({"memo.pdf": MEMO}, "ops")
    ana.open("memo", state="accepted")
    ana.go("o", "Enter")
    ana.list(1, "/?state=requested")
    assert site.published("memo.pdf")


@only_on("folder")
def test_corrections_are_kept_listed_and_taken_back(site, ana):
    site.add({"memo.pdf": MEMO})
    ana.open("memo")
    ana("td:text-is('80 bar')").click()
    ana.type("never sent")
    ana.press("Escape")
    ana("td:text-is('5 bar')").click()
    ana.type("max 5\n")
    ana.press("e", "ArrowUp", "ArrowUp")
    ana.type("Wrong\n")
    ana.sees("#corrections", "2 corrections")
    ana.go("o", "Enter")
    assert site.published("memo.pdf") is None

    ana.open("memo", state="requested")
    ana.sees("td.corrected >> nth=0", "Wrong")
    ana.press("Control+z")
    ana.sees("#corrections", "1 correction,")
    ana.go("a", "Enter")
    document = site.published("memo.pdf")
    assert [(each.original, each.text) for each in document.approval.corrections] == [("5 bar", "max 5")]
    ana.go("Alt+z")
    assert site.published("memo.pdf") is None
    ana.sees("#corrections ins", "max 5")


@only_on("folder")
def test_a_grid_and_a_type_are_mended_by_keyboard(site, ana):
    site.add({"memo.pdf": MEMO})
    ana.open("memo")
    ana.press("e", "Tab", "Alt+c")
    ana.sees("td[contenteditable]", "Part")
    expect(ana("td")).to_have_count(9)
    ana.press("Shift+Tab")
    ana("#edit-tools select").select_option("warning")
    ana.sees("article.warning [contenteditable]", "Alarm")
    ana.go("Enter", "a", "Enter")
    text = to_markdown(site.published("memo.pdf"))
    assert f"> {CODES}" in text and "| Part | Stock | Limit |" in text and "| Relief valve | 3 | 5 bar |" in text


@only_on("folder")
def test_words_typed_outside_a_field_do_nothing_and_a_locked_file_says_why(site, ana):
    site.add({"memo.pdf": MEMO, "locked.pdf": LOCKED})
    ana.open("memo", rows=2)
    ana.type("max 5\n")
    assert ana("form[data-action]:visible").count() == 0
    ana.open("locked", rows=2)
    ana.press("a")
    ana.sees("form.approve .error", "othing was read")


@only_on("folder")
def test_an_action_outlasts_the_server(site, ana):
    site.add({"scan.pdf": Sheet((595, 200)).paragraph(60, 80, RUSSIAN, size=13).scanned().pdf()})
    ana.open("scan")
    ana.press("r")
    ana.type("ru\n")
    ana.sees("#outcomes .pending", "waiting for the outcome")
    site.server.kill()
    ana.sees("#outcomes .pending", "The server did not answer.")
    with ana.page.expect_navigation():
        site.start()
    ana.sees(".alert.in-force", "languages ru")
    ana.list(0, "/?state=pending")


@only_on("folder")
def test_a_small_screen_shows_every_control_and_zoom_keeps_the_place(site, ana):
    site.add({"log.pdf": with_two_doubts()})
    ana.page.set_viewport_size({"width": 1024, "height": 720})
    ana.open("log")
    ana.sees("aside", "Reason 1 of 3")
    ana.go("p")
    ana.sees("mark.current", "80 mTorr")
    for key in "zzt":
        ana.press(key)
        expect(ana(".viewer .mark")).to_be_in_viewport()
    before = ana(".viewer .mark").bounding_box()["x"]
    ana.press("ArrowRight")
    assert ana(".viewer .mark").bounding_box()["x"] < before

    ana.press("r")
    ana.type("xx\n")
    ana.sees("form.retry .error", "xx")
    for selector in ("form.retry .error", "form.retry .primary", "nav a >> nth=-1"):
        expect(ana(selector)).to_be_in_viewport(ratio=1)
    ana.go("Escape", "g", "2", "Enter")
    ana.sees("#elements", PROSE)


@only_on("stream")
def test_behind_tls_a_reviewer_sees_their_groups_documents_and_signs_out(site, ana, operators):
    site.add({"rota.pdf": MEMO}, access=["staff"])
    site.add({"merger.pdf": MEMO}, access=["board"])
    ana.open("merger", rows=2)
    bo = operators("bo")
    bo.list(1)
    assert bo.page.goto(ana.page.url).status == 404
    [cookie] = bo.page.context.cookies()
    assert cookie["secure"] and cookie["httpOnly"]

    bo.open("rota")
    address = bo.page.url
    with bo.page.expect_navigation():
        bo("text=Sign out").click()
    bo.page.context.add_cookies([cookie])
    bo.page.goto(address)
    expect(bo("#sign-in")).to_be_visible()


@only_on("stream")
def test_an_undo_needs_the_rights_to_every_version(site, ana, operators):
    site.add({"rota.pdf": MEMO}, "ops", ["staff"])
    site.add({"rota.pdf": LOCKED}, "ops", ["board"])
    ana.open("rota")
    ana.go("o", "Enter")
    ana.open("rota", state="accepted")
    ana.sees(".undo", "ana asked for a better original")
    bo = operators("bo")
    bo.open("rota", state="accepted")
    assert bo(".undo").count() == 0
    sent = [json.loads(ana(".undo").get_attribute("data-undo"))]
    assert "no right" in bo.page.request.post(f"{site.origin}/undo", data=sent).json()["message"]
