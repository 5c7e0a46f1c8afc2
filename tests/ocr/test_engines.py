"""Each engine and runtime on the same model folder, and how models reach a machine."""

import json
import os
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from pdfs import CODES, PROSE, Sheet

from pagegate.connectors import conda
from pagegate.connectors.models import MEASURED, PUBLISHED, TESSERACT, ModelFolder, find_tesseract, sha256
from pagegate.connectors.ocr import InstalledEngines, builtin, known_line
from pagegate.connectors.ocr.recognizer import PpocrRecognizer
from pagegate.connectors.ocr.run_openvino import OpenVino
from pagegate.connectors.ocr.tesseract import Tesseract
from pagegate.settings import Settings

TEXT = f"{PROSE} {CODES}"


@pytest.fixture
def scan(tmp_path):
    (path := tmp_path / "scan.pdf").write_bytes(Sheet((420, 160)).paragraph(40, 50, TEXT, 340).scanned().pdf())
    return path


def pagegate(*arguments, prelude="", **env):
    """Runs the command. A variable that is None is unset."""
    variables = {name: str(value) for name, value in (os.environ | env).items() if value is not None}
    program = f"import sys\n{prelude}\nfrom pagegate.cli.app import main\nmain()"
    return subprocess.run(
        [sys.executable, "-c", program, *map(str, arguments)], env=variables, capture_output=True, text=True
    )


def parse(scan, **options):
    """The finished process and the accepted document."""
    out = scan.parent / "out"
    shutil.rmtree(out, ignore_errors=True)
    done = pagegate("parse", scan, "--out", out, "--workers", 1, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    document = json.loads((out / "accepted" / "scan.json").read_bytes())
    assert " ".join(element["text"] for element in document["elements"]) == TEXT
    return done, document


@pytest.fixture
def newcomer(tmp_path):
    """The variables of a user with no models. Tesseract is linked in, so that it is not installed once more."""
    (cache := tmp_path / "cache" / "pagegate").mkdir(parents=True)
    (cache / "conda").symlink_to(conda.installed(TESSERACT).parent if conda.installed(TESSERACT) else tmp_path)
    return {"XDG_CACHE_HOME": cache.parent, "HF_HOME": tmp_path / "hf", "PAGEGATE_MODELS": None}


@pytest.fixture
def hub(models):
    """A stand-in for the hub on loopback that serves the test models while `open`, and lists what is `asked`."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.asked.append(self.path)
            _, owner, repository, *_, name = self.path.split("/")
            found = server.open and owner == "PaddlePaddle" and (file := server.folder / repository / name).is_file()
            self.send_response(200 if found else 403)
            self.send_header("Content-Length", str(file.stat().st_size if found else 0))
            self.send_header("X-Repo-Commit", "0" * 40)
            self.send_header("ETag", sha256(file) if found else "")
            self.end_headers()
            if found and self.command == "GET":
                self.wfile.write(file.read_bytes())

        do_HEAD = do_GET

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.folder = models
        server.open, server.asked, server.url = True, [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def test_the_first_scan_fetches_the_models_and_a_digital_page_does_not(scan, newcomer, hub, models):
    (digital := scan.with_name("digital.pdf")).write_bytes(Sheet().paragraph(60, 80, PROSE).pdf())
    assert pagegate("parse", digital, "--out", scan.parent / "first", HF_ENDPOINT=hub.url, **newcomer).returncode == 0
    assert hub.asked == []

    _, fetched = parse(scan, HF_ENDPOINT=hub.url, **newcomer)

    assert fetched["revisions"]["models"] == {
        "PP-OCRv6_small_rec": sha256(models / "PP-OCRv6_small_rec_onnx/inference.onnx"),
        "pagegate_line": builtin.MODEL.sha256,
    }
    # One process has just compiled its network, and the other loads it from the cache.
    assert fetched["elements"] == parse(scan)[1]["elements"]


def test_without_the_hub_tesseract_reads_and_says_so_in_one_line(scan, newcomer, hub):
    hub.open = False
    for _ in range(2):
        hub.asked.clear()
        done, document = parse(scan, HF_ENDPOINT=hub.url, **newcomer)
        assert set(document["revisions"]["models"]) == {"pagegate_line", "tesseract-eng"}
        assert len([line for line in done.stderr.splitlines() if "Tesseract" in line]) == 1
    assert hub.asked == []


def test_pull_fills_the_named_folder_from_pinned_revisions_and_list_shows_it(tmp_path, newcomer, hub):
    env = newcomer | {"PAGEGATE_MODELS": tmp_path / "new"}
    done = pagegate("models", "pull", "--lang", "en,el", HF_ENDPOINT=hub.url, **env)
    assert done.returncode == 0, done.stderr
    listed = {line.split()[0]: line.split()[1] for line in done.stdout.splitlines() if line.startswith("  ")}
    assert listed["PP-OCRv6_small_det"] == sha256(tmp_path / "new/PP-OCRv6_small_det_onnx/inference.onnx")
    assert listed["en"] == "PP-OCRv6_small_rec"
    files = [path.split("/") for path in hub.asked if "inference" in path]
    assert {steps[-2] for steps in files} <= {revision for revision, _ in PUBLISHED.values()}
    assert [path.name for path in (tmp_path / "new/tessdata").iterdir()] == ["ell.traineddata"]


def test_tesseract_finds_a_language_that_another_machine_pulled_into_the_folder(tmp_path, monkeypatch):
    """As in the chart, whose pods have only the image's Tesseract and the job's claim."""
    program, data = find_tesseract("el")
    (pulled := tmp_path / "tessdata").mkdir()
    (pulled / data.name).symlink_to(data)
    monkeypatch.setattr(conda, "installed", lambda _: None)
    monkeypatch.setattr("pagegate.connectors.models._tesseract_data", lambda _: tmp_path / "without-greek")
    monkeypatch.setenv("PATH", str(program.parent))
    assert find_tesseract("el") is None
    recognizer = InstalledEngines(Settings(models=tmp_path)).recognizer("el", None)
    assert recognizer.revisions == {"tesseract-ell": sha256(data)}


@pytest.mark.parametrize(("fault", "said"), [("weights", "SHA-256"), ("alphabet", "misread"), ("proxy", "ProxyError")])
def test_pull_fails_and_keeps_nothing_that_it_could_not_verify(tmp_path, newcomer, hub, models, fault, said):
    env = newcomer | {"PAGEGATE_MODELS": tmp_path / "new", "HF_ENDPOINT": hub.url}
    shutil.copytree(models / "PP-OCRv6_small_det_onnx", tmp_path / "new/PP-OCRv6_small_det_onnx")
    hub.folder = shutil.copytree(models, tmp_path / "served")
    served = hub.folder / "PP-OCRv6_small_rec_onnx"
    if fault == "weights":
        (served / "inference.onnx").write_bytes(b"something else")
    elif fault == "alphabet":
        config = json.loads((served / "inference.yml").read_bytes())
        config["PostProcess"]["character_dict"].reverse()
        (served / "inference.yml").write_text(json.dumps(config, ensure_ascii=False))
    else:  # The stand-in refuses CONNECT, and both addresses are its own.
        env |= {"HF_ENDPOINT": hub.url.replace("http", "https"), "https_proxy": hub.url, "no_proxy": "", "NO_PROXY": ""}
    done = pagegate("models", "pull", "--lang", "en", **env)
    assert (done.returncode, said in done.stderr, "Traceback" in done.stderr) == (2, True, False), done.stderr
    assert {path.name for path in (tmp_path / "new").iterdir()} == {"PP-OCRv6_small_det_onnx", "tessdata"}


@pytest.mark.parametrize("rewrite", ["works", "raises", "misreads"])
def test_an_export_that_was_not_measured_runs_lean_only_if_it_reads_so(models, monkeypatch, rewrite):
    class Runtime(OpenVino):
        def load_lean(self, model, classes, shape):
            if rewrite == "raises":
                raise ValueError("no such layer")
            network = super().load_lean(model, classes, shape)
            return network if rewrite == "works" else lambda batch: network(batch)[:, ::-1]

    model = ModelFolder(models).find("PP-OCRv6_small_rec")
    monkeypatch.setitem(MEASURED, model.name, "another file's")
    recognizer = PpocrRecognizer(model, Runtime())
    assert known_line.reads_known_line(lambda lines: recognizer.read(lines, "quick"))
    assert (recognizer._lean is not None) == (rewrite == "works")


@pytest.mark.parametrize("language", list(known_line.LINES))
def test_each_known_line_is_legible(language):
    assert known_line.reads_known_line(
        lambda lines: Tesseract(*find_tesseract(language)).read(lines, "quick"), language
    )


@pytest.mark.parametrize(
    ("arguments", "env", "message"),
    [
        (["--lang", "klingon"], {}, "two-letter codes"),
        ([], {"PAGEGATE_MODELS": "/no/such/folder"}, "which is no folder"),
        ([], {"PAGEGATE_OCR_RUNTIME": "cuda"}, "onnxruntime-gpu"),
    ],
)
def test_a_wrong_set_up_stops_the_run_with_its_cause(scan, arguments, env, message):
    done = pagegate("parse", scan, "--out", scan.parent / "out", *arguments, COLUMNS=200, **env)
    assert (done.returncode, message in done.stderr, "Traceback" in done.stderr) == (2, True, False)


def test_a_damaged_model_stops_the_run_and_quarantines_nothing(scan, models, tmp_path):
    shutil.copytree(models, copy := tmp_path / "models")
    (copy / "PP-OCRv6_small_rec_onnx/inference.onnx").write_bytes(b"half a download")
    done = pagegate("parse", scan, "--out", tmp_path / "out", PAGEGATE_MODELS=copy)
    assert (done.returncode, "pagegate models pull" in done.stderr) == (2, True)


def test_onnx_runtime_reads_the_same(scan):
    parse(scan, PAGEGATE_OCR_RUNTIME="onnxruntime")


def test_openvino_loads_without_its_telemetry():
    program = "import sys, pagegate.connectors.ocr.run_openvino; print([m for m in sys.modules if 'telemetry' in m])"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "[]"


def test_paddleocr_loads_the_same_folder(scan):
    # It is installed aside and comes last on the path, because its OpenCV would overwrite ours.
    aside = conda.cache_folder() / "test-paddleocr"
    if not (aside / "paddleocr").exists():
        install = ["install", "--quiet", "--no-compile", "--target", aside, "paddleocr>=3.8,<4"]
        subprocess.run([sys.executable, "-m", "pip", *install], check=True)
    _, document = parse(scan, prelude=f"sys.path.append({str(aside)!r})", PAGEGATE_OCR_ENGINE="paddleocr")
    assert {span["engine"] for element in document["elements"] for span in element["text_spans"]} == {"paddleocr"}


def test_tesseract_does_not_turn_a_unit_into_a_word(pipeline):
    plate = Sheet((300, 70)).text(14, 28, "Booster pump BP-2040", 14, "hebo").text(14, 52, "Supply 400 V, 1450 rpm", 12)
    sheet = Sheet().paragraph(72, 130, PROSE).picture(72, 190, 372, 260, plate.png())
    document = pipeline.parse(sheet, engine="tesseract")
    assert (document.status, document.elements[-1].text) == ("accepted", "Supply 400 V, 1450 rpm")


def test_tesseract_ignores_a_data_folder_that_was_set_for_another_program(scan, tmp_path):
    (loop := tmp_path / "loop").symlink_to(loop)
    _, document = parse(scan, PAGEGATE_OCR_ENGINE="tesseract", TESSDATA_PREFIX=loop)
    assert (document["status"], "tesseract-eng" in document["revisions"]["models"]) == ("accepted", True)


def test_a_tesseract_that_fails_says_why(tmp_path):
    program, _ = find_tesseract("en")
    with pytest.raises(RuntimeError, match="Could not initialize tesseract"):
        Tesseract(program, tmp_path / "eng.traineddata").read([np.zeros((28, 60), np.uint8)], "quick")
