"""One worker of all stages, seen from outside: its metrics, its log, and every connection that it opens."""

import json
import logging
import os
import re
import shutil
import signal
import uuid
from datetime import UTC, datetime
from pathlib import Path
from types import SimpleNamespace

import httpx
import psutil
import pytest
from loopback import free_ports, http_server, printed, program, status_of
from pdfs import PROSE, Sheet
from prometheus_client.parser import text_string_to_metric_families
from stack import PAGEGATE, eventually

from pagegate.connectors import conda
from pagegate.connectors.kafka import clients
from pagegate.connectors.logs import JsonFormatter
from pagegate.connectors.store.s3 import S3Store
from pagegate.processors.contract import StoreUnavailableError
from pagegate.schemas.base import BlobRef
from pagegate.schemas.events import DocumentArrived
from pagegate.settings import Settings
from pagegate.streams.kafka.lag import lag_of

DASHBOARD = Path(__file__).parents[2] / "helm" / "dashboards" / "pagegate.json"
SHEET = Sheet().text(72, 90, "Quokka maintenance", 18, "hebo").paragraph(72, 130, PROSE)


def announce(deployment, **blob):
    name, now = uuid.uuid4().hex, datetime.now(UTC)
    arrival = DocumentArrived(arrival_id=name, document_id=name, name="a.pdf", blob=BlobRef(**blob), arrived_at=now)
    with deployment.client as client:
        client.announce(arrival)
    return arrival


def stray_references(folder, decoy):
    """Each leads to a good PDF, or to a server that would note the visit, by a way that is not allowed."""
    (local := folder / "local.pdf").write_bytes(SHEET.pdf())
    return [
        {"bucket": "closed", "key": "a.pdf"},
        {"key": "../closed/a.pdf"},
        {"bucket": "inbox/../closed", "key": "a.pdf"},
        {"key": str(local)},
        {"key": local.as_uri()},
        {"bucket": "file:", "key": bytes(local).hex()},
        {"key": f"{decoy.url}/a.pdf"},
        {"bucket": decoy.url, "key": "a.pdf"},
    ]


@pytest.fixture(scope="module")
def run(deploy):
    deployment = deploy(PAGEGATE_ALLOWED_BUCKETS="elsewhere, inbox")
    folder, store, [port] = deployment.folder, deployment.client.store.client, free_ports(1)
    for bucket in ("inbox", "closed"):
        store.make_bucket(bucket)
        store._put_object(bucket, "a.pdf", SHEET.pdf(), {})
    strace = shutil.which("strace") or conda.install("strace") / "bin" / "strace"
    command = [strace, "-f", "--seccomp-bpf", "-o", folder / "calls", "-e", "trace=connect,sendto,sendmsg,sendmmsg"]
    env = os.environ | deployment.env | {"PAGEGATE_METRICS_PORT": str(port), "PAGEGATE_LOG_LEVEL": "debug"}
    # With CI set, libraries hold back their telemetry by themselves.
    env = {name: value for name, value in env.items() if name not in ("CI", "ORT_DISABLE_TELEMETRY")}
    with http_server(lambda *_: (200, "")) as decoy:
        table = SHEET.pdf(), Sheet().table(72, 90, [["Part", "Size"], ["Bolt", "M8"], ["Nut", "M6"]], [90, 90]).pdf()
        good = [deployment.submit(source, name="quokka.pdf") for source in (*table, SHEET.scanned(150))]
        good.append(announce(deployment, bucket="inbox", key="a.pdf"))
        stray = [announce(deployment, **blob) for blob in stray_references(folder, decoy)]
        backlog = lag_of(clients.admin(deployment.settings), deployment.settings, "classify")
        with program(folder / "log", [*command, *PAGEGATE, "run", "all"], port, env=env) as tracer:
            [worker] = psutil.Process(tracer.pid).children()
            try:
                for arrival in (*good, *stray):
                    deployment.verdict(arrival)
                eventually(lambda: tracer.log.read_text().count('"verdict"') == len(good) + len(stray))
                url = f"http://127.0.0.1:{port}"
                yield SimpleNamespace(
                    deployment=deployment, good=good, stray=stray, decoy=decoy, url=url, log=tracer.log, backlog=backlog
                )
            finally:
                worker.send_signal(signal.SIGKILL)


def test_an_arrival_may_point_only_into_an_allowed_bucket(run):
    assert {type(run.deployment.verdict(arrival)).__name__ for arrival in run.good} == {"DocumentAccepted"}
    for arrival in run.stray:
        assert [reason.code for reason in run.deployment.verdict(arrival).reasons] == ["source_missing"], arrival.blob
    assert run.decoy.asked == []


def test_a_worker_connects_to_the_broker_and_the_store_and_nothing_else(run):
    calls = (run.deployment.folder / "calls").read_text()
    reached = {f"{host}:{port}" for port, host in re.findall(r'sin6?_port=htons\((\d+)\).*?"([^"]+)"', calls)}
    settings = run.deployment.settings
    assert reached == {settings.kafka_bootstrap, settings.s3_endpoint.removeprefix("http://")}


def test_the_log_follows_a_document_by_its_trace_id_and_holds_none_of_its_text(run):
    text = run.log.read_text()
    lines = [line for line in map(json.loads, text.splitlines()) if line.get("trace_id") == run.good[2].arrival_id]
    assert {line["stage"] for line in lines} == {"classify", "extract", "ocr", "layout", "reconcile", "gate"}
    assert (lines[-1]["message"], lines[-1]["status"]) == ("verdict", "accepted")
    for private in ("quokka", "night shift", run.deployment.env["PAGEGATE_S3_SECRET_KEY"]):
        assert private not in text.lower()


def test_a_log_line_drops_the_text_of_an_exception_and_masks_secrets():
    settings = Settings(kafka_password="hunter22", kafka_options={"ssl.key.password": 'a"b\\c9', "linger.ms": 1500})
    quoted = PROSE
    try:
        int(quoted)
    except ValueError as error:
        said = 'hunter22, a"b\\c9, 1500, postgresql://ann:p%40ss@db/x'
        record = logging.makeLogRecord({"msg": said, "exc_info": (ValueError, error, None), "text": PROSE})
    line = json.loads(JsonFormatter(settings.secrets()).format(record))
    assert line["message"] == "***, ***, 1500, postgresql://ann:***@db/x"
    assert line["traceback"].endswith("ValueError") and "night shift" not in str(line)


def test_the_metrics_count_what_was_committed(run):
    families = text_string_to_metric_families(httpx.get(f"{run.url}/metrics", trust_env=False).text)
    value = {(each.name, *each.labels.values()): each.value for family in families for each in family.samples}
    assert value["pagegate_verdicts_total", "accepted"] == len(run.good)
    assert value["pagegate_quarantine_reasons_total", "source_missing"] == len(run.stray)
    assert value["pagegate_verdict_seconds_count",] == len(run.good) + len(run.stray)
    assert value["pagegate_event_seconds_count", "ocr"] == 1
    assert (value["pagegate_ready", "ocr"], value["pagegate_paused", "ocr"]) == (1, 0)
    assert [status_of(f"{run.url}/{path}") for path in ("live", "ready", "other")] == [200, 200, 404]


def test_lag_is_the_backlog_and_falls_to_zero(run):
    settings = run.deployment.settings
    admin = clients.admin(settings)
    assert run.backlog == len(run.good) + len(run.stray)
    assert [lag_of(admin, settings, stage) for stage in ("classify", "extract", "ocr", "gate")] == [0, 0, 0, 0]


def test_a_worker_whose_store_is_away_is_alive_and_paused_but_not_ready(run):
    port, closed = free_ports(2)
    env = {"PAGEGATE_METRICS_PORT": str(port), "PAGEGATE_S3_ENDPOINT": f"http://127.0.0.1:{closed}"}
    printed(worker := run.deployment.start("classify", wait=False, **env), "is paused")
    url = f"http://127.0.0.1:{port}"
    eventually(lambda: 'pagegate_paused{stage="classify"} 1.0' in httpx.get(f"{url}/metrics", trust_env=False).text)
    assert (status_of(f"{url}/live"), status_of(f"{url}/ready")) == (200, 503)
    worker.terminate()
    assert worker.wait() == 0 and all(map(json.loads, worker.log.read_text().splitlines()))


def test_a_redirect_is_not_followed_and_an_outage_names_no_file(run):
    keys = {"s3_access_key": "any", "s3_secret_key": "any"}
    with http_server(lambda *_: (307, ""), Location=run.decoy.url) as server:
        store = S3Store(Settings(s3_endpoint=server.url, **keys))
        with pytest.raises(StoreUnavailableError):
            store.get(BlobRef(key="salaries.pdf"))
    with pytest.raises(StoreUnavailableError, match="refused") as outage:
        store.get(BlobRef(key="salaries.pdf"))
    assert run.decoy.asked == [] and "salaries" not in str(outage.value)


def test_prometheus_answers_every_query_of_the_dashboard(run, tmp_path):
    [port] = free_ports(1)
    scrape = {"job_name": "workers", "static_configs": [{"targets": [run.url.removeprefix("http://")]}]}
    (tmp_path / "config").write_text(json.dumps({"global": {"scrape_interval": "2s"}, "scrape_configs": [scrape]}))
    prometheus = conda.install("prometheus") / "bin" / "prometheus"
    options = ["--config.file=config", f"--web.listen-address=127.0.0.1:{port}"]

    def series(query):
        query = re.sub(r"\$__\w+", "1m", query).replace("$job", "workers").removesuffix(" > 0")
        answer = httpx.get(f"http://127.0.0.1:{port}/api/v1/query", params={"query": query}, trust_env=False)
        assert answer.status_code in (200, 503), answer.text
        return answer.status_code == 200 and answer.json()["data"]["result"]

    with program(tmp_path / "log", [prometheus, *options], port, cwd=tmp_path):
        eventually(lambda: series("rate(pagegate_verdicts_total[1m])"))
        queries = [
            target["expr"] for panel in json.loads(DASHBOARD.read_text())["panels"] for target in panel["targets"]
        ]
        assert [query for query in queries if not series(query)] == []
