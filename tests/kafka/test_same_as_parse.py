"""The main path, on a real broker and MinIO, through the commands that users type."""

import json
import stat

import psutil
import pymupdf
from office import archive, docx, mail, paragraph, worksheet, xlsx
from pdfs import CODES, PROSE, Sheet
from stack import eventually

from pagegate.schemas.events import DocumentAccepted
from pagegate.streams.topology import STAGES

ROWS = [["Part", "Count"], ["Seal", "2"], ["Bolt", "8"]]


def write_files(folder):
    text = Sheet().text(72, 90, "Pump service", 18, "hebo").paragraph(72, 130, PROSE)
    label = Sheet((400, 60)).text(10, 35, "Keep the drain valve closed during the test", 14).png()
    photo = Sheet((300, 200))
    for step in range(40):
        photo.box(7 * step, 3 * step, 7 * step + 23.3, 200 - step, fill=(step * 37 % 100 / 100,) * 3)
    long = Sheet()
    for number in range(12):
        long.text(72, 120, f"Step {'abcdefghijkl'[number]}", 16, "hebo").paragraph(72, 160 + 9 * number, PROSE)
        long.next_page()
    files = {
        "digital": Sheet().paragraph(72, 130, CODES).table(72, 200, ROWS, [120, 80]).pdf(),
        "scanned": text.scanned(150).pdf(),
        "hybrid": Sheet().paragraph(72, 130, PROSE).picture(72, 300, 472, 360, label).pdf(),
        "figure": Sheet()
        .paragraph(72, 130, PROSE)
        .picture(72, 300, 372, 500, photo.text(20, 30, "Flow rate").png(600))
        .pdf(),
        "long": long.pdf(),
        "locked": text.pdf(encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="secret"),
        "empty": b"",
        "more/digital": text.pdf(),
    }
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / f"{name}.pdf").write_bytes(data)
    picture = '<w:r><w:drawing><a:blip r:embed="p"/></w:drawing></w:r>'
    word = docx(paragraph(PROSE, picture), links=[("p", "image", "p.png")], files={"word/p.png": label})
    members = {"steps.docx": word, "letter.eml": mail(PROSE, {"stock.xlsx": xlsx({"Stock": worksheet(ROWS)})})}
    (folder / "share.zip").write_bytes(archive(members))
    return len(files) + 4


def results(folder):
    """The results with their sources and crops. Of a document's JSON, all but the traces, which hold timings."""
    paths = (path for kind in ("accepted", "quarantined", "source", "crops") for path in folder.rglob(f"{kind}/*"))
    found = {str(path.relative_to(folder)): path.read_bytes() for path in paths}
    for name in [name for name in found if name.endswith(".json")]:
        found[name] = json.loads(found[name])
        for page in found[name]["pages"] + found[name].get("pictures", []):
            page["trace"] = page["trace"]["route"]
    return found


def test_submit_and_parse_give_the_same_files_and_exit_code(stack, tmp_path):
    count = write_files(tmp_path / "in")
    local = stack.command("parse", tmp_path / "in", "--out", tmp_path / "parse")
    streamed = stack.command("submit", tmp_path / "in", "--wait", "--out", tmp_path / "submit")

    assert (local.returncode, streamed.returncode) == (3, 3), streamed.stderr
    expected = results(tmp_path / "parse")
    assert results(tmp_path / "submit") == expected
    documents = [document for name, document in expected.items() if name.endswith(".json")]
    assert [document["status"] for document in documents].count("accepted") == count - 2
    visited = {stage for document in documents for page in document["pages"] for stage in page["trace"]}
    assert visited == {name for name, stage in STAGES.items() if stage.unit == "page"}

    again = stack.command("submit", tmp_path / "in", "--wait", "--out", tmp_path / "again")
    assert again.returncode == 3
    assert results(tmp_path / "again") == expected


def test_a_password_and_a_page_range_work_on_the_stream_as_in_parse(stack, tmp_path):
    sheet = Sheet().paragraph(72, 130, CODES).next_page().paragraph(72, 130, PROSE).next_page().text(72, 130, "Index")
    (file := tmp_path / "locked.pdf").write_bytes(sheet.pdf(encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="hunter2"))
    options = "--password", "hunter2", "--pages", "2"
    assert stack.command("parse", file, "--out", tmp_path / "parse", *options).returncode == 0
    assert stack.command("submit", file, "--wait", "--out", tmp_path / "submit", *options).returncode == 0
    assert results(tmp_path / "submit") == results(tmp_path / "parse")
    assert (tmp_path / "submit/accepted/locked.md").read_text() == PROSE + "\n"


def test_up_keeps_its_secrets_private_and_refuses_a_second_up(stack):
    assert stat.S_IMODE((stack.folder / "up" / "env").stat().st_mode) == 0o600
    second = stack.command("up", "--dir", stack.folder / "up")
    assert second.returncode == 2
    assert "Another `pagegate up`" in second.stderr
    assert (stack.folder / "up" / "env").exists()


def test_up_restarts_a_stage_that_dies(stack):
    def tables():
        return [each for each in psutil.Process(stack.up.pid).children() if "tables" in each.cmdline()]

    (worker,) = tables()
    worker.terminate()
    eventually(lambda: not worker.is_running())
    arrival = stack.submit(Sheet().paragraph(72, 130, PROSE).table(72, 200, ROWS, [120, 80]))
    assert isinstance(stack.verdict(arrival), DocumentAccepted)


def test_a_worker_creates_the_topics_and_the_bucket_that_are_missing(stack):
    fresh = {"PAGEGATE_TOPIC_PREFIX": "fresh", "PAGEGATE_S3_BUCKET": "fresh", "PAGEGATE_PARTITIONS": "1"}
    worker = stack.start("extract", **fresh)
    worker.terminate()
    assert worker.wait() == 0


def test_commands_name_a_missing_or_wrong_setting(stack, tmp_path):
    (tmp_path / "a.pdf").write_bytes(b"")
    for command, env, expected in [
        (("run", "ocr"), {"PAGEGATE_KAFKA_BOOTSTRAP": ""}, "PAGEGATE_KAFKA_BOOTSTRAP"),
        (("run", "ocr"), {"PAGEGATE_KAFKA_OPTIONS": '{"no.such": 1}'}, "no.such"),
        (("run", "orc"), {}, "not a stage"),
        (("submit", tmp_path), {"PAGEGATE_S3_ENDPOINT": "localhost"}, "PAGEGATE_S3_ENDPOINT"),
        (("submit", tmp_path), {"PAGEGATE_S3_SECRET_KEY": "wrong"}, "SignatureDoesNotMatch"),
        (("submit", tmp_path), {"PAGEGATE_TOPIC_PREFIX": "absent"}, "pagegate setup"),
    ]:
        done = stack.command(*command, **env)
        assert done.returncode == 2
        assert expected in done.stderr
        assert "Traceback" not in done.stderr
