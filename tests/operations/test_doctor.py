import os
import subprocess

import pytest
from loopback import http_server
from stack import PAGEGATE
from typer.testing import CliRunner

from pagegate.cli import doctor
from pagegate.cli.app import app
from pagegate.connectors import libreoffice
from pagegate.schemas.base import PagegateError
from pagegate.settings import Settings
from pagegate.streams.kafka import diagnostics


def test_doctor_names_each_fault_with_its_remedy(stack, tmp_path):
    (policy := tmp_path / "policy.yaml").write_text("limits: {max_pags: 3}")
    wrong = {"PAGEGATE_TOPIC_PREFIX": "absent", "PAGEGATE_S3_BUCKET": "absent", "PAGEGATE_PAGE_SECOND": "9"}
    report = stack.command("doctor", **wrong, PAGEGATE_POLICY=str(policy))
    failed = {line.split()[1]: line for line in report.stdout.splitlines() if line.startswith("FAIL")}
    assert (report.returncode, report.stderr) == (1, "")
    assert "Is it PAGEGATE_PAGE_SECONDS?" in failed["settings"] and "max_pags" in failed["policy"]
    assert "pagegate setup" in failed["topics"] and "pagegate setup" in failed["store"]
    assert "kafka" not in failed


def test_doctor_knows_the_variables_that_up_writes_and_parse_reads(monkeypatch):
    for name in ("API_URL", "REVIEW_URL", "SCHEMA_LOOKUP_URL", "PASSWORD"):
        monkeypatch.setenv(f"PAGEGATE_{name}", "any")
    assert doctor._names(Settings()).endswith("variables set")


def test_a_stage_without_a_worker_and_a_bucket_that_is_not_there_are_found(deploy):
    settings = deploy(PAGEGATE_ALLOWED_BUCKETS="absent").settings
    with pytest.raises(PagegateError, match="pagegate run classify extract ocr"):
        diagnostics.workers(settings)
    with pytest.raises(PagegateError, match=r"absent: .*NoSuchBucket"):
        diagnostics.allowed_buckets(settings)


def test_a_store_that_ignores_conditions_is_found():
    with http_server(lambda *_: (200, ""), ETag='"1"') as server, pytest.raises(PagegateError, match="If-Match"):
        diagnostics.store(Settings(s3_endpoint=server.url, s3_access_key="any", s3_secret_key="any"))


@pytest.mark.parametrize(
    ("name", "value"),
    [("KAFKA_OPTIONS", '{"sasl.password": "hunter22"'), ("KAFKA_CA_FILE", "absent.pem"), ("METRICS_PORT", "http")],
)
def test_a_setting_that_cannot_be_read_is_named_and_not_shown(name, value):
    env = os.environ | {f"PAGEGATE_{name}": value}
    done = subprocess.run([*PAGEGATE, "doctor"], env=env, capture_output=True, text=True)
    assert done.returncode == 2 and done.stderr.startswith(f"pagegate: PAGEGATE_{name}: ")
    assert "hunter22" not in done.stderr


def test_doctor_says_whether_libreoffice_is_there_and_what_needs_it(monkeypatch, tmp_path):
    def said():
        report = CliRunner().invoke(app, ["doctor"]).output
        return next(line for line in report.splitlines() if line.startswith("ok    office"))

    monkeypatch.setattr(doctor, "_reading", lambda settings: "not tried")
    monkeypatch.setattr(libreoffice, "PROGRAMS", [str(program := tmp_path / "soffice")])
    assert all(words in said() for words in ("not installed", "OpenDocument", "converter_missing"))
    program.touch(0o755)
    assert f"is at {program}, for older Office files" in said()
