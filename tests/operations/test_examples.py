"""Each example as a user runs it, against the real broker."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import numpy as np
import pytest
from loopback import printed, program
from pdfs import Sheet
from PIL import Image
from stack import eventually

from pagegate.connectors import conda
from pagegate.connectors.kafka import clients
from pagegate.exports.cite import BODY
from pagegate.schemas.avro import FOLDER
from pagegate.schemas.options import Metadata

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples"
TORQUE = "Tighten the flange bolts to {} newton metres with a calibrated torque wrench."


def manual(text):
    sheet = Sheet().text(72, 90, "Lighting", 16, "hebo").text(72, 120, "Replace the lamps in the hall every spring.")
    return sheet.text(72, 500, "Service", 16, "hebo").text(72, 530, text)


@pytest.fixture(scope="module")
def site(deploy):
    """A manual in two versions, a document that only managers may read, and one that was withdrawn."""
    site = deploy()
    site.start("all")
    staff = Metadata(access=["staff"])
    site.verdict(site.submit(manual(TORQUE.format(40)), "pump", staff))
    site.verdict(site.submit(manual(TORQUE.format(55)), "pump", staff))
    site.verdict(site.submit(manual("Salaries rise in March."), "pay", Metadata(access=["managers"])))
    site.verdict(site.submit(manual("The canteen serves soup."), "menu", Metadata(access=["guests"])))
    site.act("withdraw", "menu")
    site.environment = os.environ | site.env
    return site


def test_confluents_deserializer_reads_documents_and_withdrawals(site, tmp_path):
    with program(
        tmp_path / "log", [sys.executable, EXAMPLES / "confluent_consumer.py"], env=site.environment
    ) as reader:
        printed(reader, '{"withdrawn": "menu"}')
        line = next(line for line in printed(reader, '"accepted": "pay"').splitlines() if '"pay"' in line)
    assert json.loads(line)["headings"] == ["Lighting", "Service"]


def faust_packages():
    """In a folder of their own, since Faust holds click, and so huggingface-hub, at old versions."""
    extra = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]["faust"]
    wanted = [requirement for requirement in extra if "==" in requirement]
    folder = conda.cache_folder() / f"faust-{hashlib.sha256(f'{wanted}{sys.version}'.encode()).hexdigest()[:12]}"
    if not folder.exists():
        shutil.rmtree(draft := folder.with_suffix(".part"), ignore_errors=True)
        subprocess.run([sys.executable, "-m", "pip", "install", "--quiet", "--target", draft, *wanted], check=True)
        draft.rename(folder)
    return str(folder)


def test_faust_leaves_each_documents_current_chunks_on_a_topic(site, tmp_path):
    env = site.environment | {"PYTHONPATH": os.pathsep.join([faust_packages(), os.environ.get("PYTHONPATH", "")])}
    consumer, records, topic = clients.consumer(site.settings, "chunk-reader"), [], site.settings.topic("chunks")

    def all_read():
        assert worker.poll() is None, worker.log.read_text()
        records.extend(consumer.consume(10, 0.1))
        return len(records) >= 5

    command = [sys.executable, EXAMPLES / "faust_chunker.py", "worker"]
    with program(tmp_path / "log", command, env=env, cwd=tmp_path) as worker:
        eventually(lambda: topic in consumer.list_topics(timeout=60).topics or worker.poll() is not None)
        consumer.subscribe([topic])
        eventually(all_read)
    consumer.close()
    latest = {record.key(): record.value() for record in records}
    assert latest[b"menu"] is None
    assert [chunk["body"] for chunk in json.loads(latest[b"pump"])][-1] == TORQUE.format(55)


def test_qdrant_answers_from_the_current_version_that_the_asker_may_read(site, tmp_path):
    def run(*arguments):
        command = [sys.executable, EXAMPLES / "qdrant_indexer.py", *arguments]
        return subprocess.run(command, env=site.environment, cwd=tmp_path, capture_output=True, text=True)

    def all_indexed():
        done = run("index", "--idle", "1")
        assert done.returncode == 0, done.stderr
        indexed.extend(done.stdout.splitlines())
        return len(indexed) >= 5

    indexed = []
    eventually(all_indexed)
    assert TORQUE.format(55) in run("ask", "How tight should the 40 Nm bolts be?", "--group", "staff").stdout
    picture = np.asarray(Image.open(tmp_path / "answer.png"))
    marked = np.nonzero((picture == BODY).all(axis=2))[0] * 842 / len(picture)
    assert 475 < marked.min() < 525 and 530 < marked.max() < 545
    assert run("ask", "When do salaries rise, and is there soup?", "--group", "guests").stdout.startswith("Nothing")


def test_java_submits_a_document_and_reads_its_verdict(site, tmp_path):
    project = shutil.copytree(EXAMPLES / "java", tmp_path / "java", ignore=shutil.ignore_patterns("target"))
    env = dict(site.environment)
    if not (shutil.which("mvn") and shutil.which("javac")):
        prefix = conda.install("openjdk>=17,<22", "maven")
        env |= {"PATH": f"{prefix / 'bin'}{os.pathsep}{env['PATH']}", "JAVA_HOME": str(prefix / "lib" / "jvm")}
    env["JAVA_TOOL_OPTIONS"] = env.get("JAVA_TOOL_OPTIONS", "") + " -XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
    env["JAVA_TOOL_OPTIONS"] += f' "-Duser.home={Path.home()}"'  # Java ignores HOME, and the account may have none.
    subprocess.run(["mvn", "-q", "-B", f"-Dschemas={FOLDER}", "compile"], cwd=project, env=env, check=True)
    (tmp_path / "valve.pdf").write_bytes(manual("Open the valve slowly.").pdf())
    java = ["java", "-cp", f"{project}/target/classes:{project}/target/dependency/*"]
    arguments = ["example.Submit", tmp_path / "valve.pdf", "valve", "fitters"]
    arrival_id = subprocess.run([*java, *arguments], env=env, stdout=subprocess.PIPE, text=True, check=True).stdout
    assert site.verdict(arrival_id.strip()).document.metadata.access == ["fitters"]
    with program(tmp_path / "log", [*java, "example.Subscribe"], env=env) as reader:
        printed(reader, "page 1: Open the valve slowly.")
        printed(reader, "withdrawn menu")
