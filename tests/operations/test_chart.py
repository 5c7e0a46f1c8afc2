"""The Helm chart and the compose file, as far as they can be proved without a container engine."""

import json
import os
import secrets
import ssl
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import httpx
import pytest
import typer.main
import yaml
from loopback import Certificates, free_ports, http_server, program, status_of
from pdfs import CODES, PROSE, Sheet
from stack import Deployment, eventually

from pagegate import __version__
from pagegate.cli.app import app
from pagegate.connectors import conda
from pagegate.connectors.services.broker import KAFKA_VERSION
from pagegate.schemas.languages import OTHER_LANGUAGES
from pagegate.settings import Settings
from pagegate.streams.topology import STAGES

ROOT = Path(__file__).parents[2]
CHART = ROOT / "helm"
VARIABLES = {f"PAGEGATE_{name.upper()}" for name in Settings.model_fields}
EVERYTHING = {
    "image": {"pullSecrets": ["registry"]},
    "kafka": {"bootstrap": "a:9093, b:9094", "existingSecret": "kafka", "caSecret": "ca", "options": {"acks": "all"}},
    "s3": {"endpoint": "https://store", "existingSecret": "s3", "caSecret": "ca", "allowedBuckets": ["in", "scans"]},
    "schemaRegistry": {"url": "https://registry:8443", "existingSecret": "registry", "caSecret": "ca"},
    "policy": {"limits": {"max_pages": 50}},
    "settings": {"PAGEGATE_JOIN_SECONDS": 10_000_000},
    "stageDefaults": {"autoscaling": {"enabled": True}, "tolerations": [{"key": "batch", "operator": "Exists"}]},
    "stages": {"gate": {"replicas": 0, "autoscaling": {"enabled": False}, "nodeSelector": {"zone": "a"}}},
    "review": {"ingress": {"enabled": True, "host": "review.example.org", "className": "nginx"}},
    "api": {"enabled": True, "ingress": {"enabled": True, "host": "api.example.org"}},
    "metrics": {"podMonitor": True, "alerts": True, "dashboard": True},
    "networkPolicy": {"to": [{"namespaceSelector": {}}], "extraEgress": [{"ports": [{"port": 3310}]}]},
}


def helm(*arguments, values=None):
    command = [conda.install("kubernetes-helm") / "bin" / "helm", *arguments, CHART, "--values", "-"]
    return subprocess.run(command, input=json.dumps(values or {}), capture_output=True, text=True)


def render(values=None, release="test"):
    done = helm("template", release, values=values)
    assert done.returncode == 0, done.stderr
    return list(filter(None, yaml.safe_load_all(done.stdout)))


def of_kind(manifests, *kinds):
    found = (manifest for manifest in manifests if manifest["kind"] in kinds)
    return {each["metadata"]["labels"].get("app.kubernetes.io/component"): each for each in found}


def container_of(workload):
    return workload["spec"]["template"]["spec"]["containers"][0]


@pytest.mark.parametrize("values", [{}, EVERYTHING])
def test_the_chart_passes_lint(values):
    done = helm("lint", "--strict", values=values)
    assert done.returncode == 0, done.stdout


def test_the_chart_follows_the_topology_and_the_version():
    assert yaml.safe_load((CHART / "topology.yaml").read_text()) == {
        name: list(stage.inputs) for name, stage in STAGES.items()
    }
    assert yaml.safe_load((CHART / "Chart.yaml").read_text())["appVersion"] == __version__


@pytest.mark.parametrize(
    ("values", "named"),
    [
        ({"stages": {"orc": {}}}, "orc"),
        ({"stages": {"ocr": {"replica": 3}}}, "replica"),
        ({"s3": {"endpoint": "s3"}}, "endpoint"),
    ],
)
def test_a_mistake_in_the_values_is_named(values, named):
    done = helm("template", "test", values=values)
    assert done.returncode and named in done.stderr


def test_values_reach_the_pods_the_scalers_and_the_network_policy():
    manifests = render(EVERYTHING)
    deployments, scalers = of_kind(manifests, "Deployment"), of_kind(manifests, "ScaledObject")
    assert set(deployments) == {*STAGES, "ledger", "review", "api"} and set(scalers) == set(STAGES) - {"gate"}
    assert deployments["gate"]["spec"]["replicas"] == 0 and "replicas" not in deployments["ocr"]["spec"]
    triggers = [trigger["metadata"] for trigger in scalers["ocr"]["spec"]["triggers"]]
    assert [(each["consumerGroup"], each["topic"], each["tls"], each["sasl"]) for each in triggers] == [
        ("pagegate.ocr", f"pagegate.{topic}", "enable", "scram_sha512") for topic in STAGES["ocr"].inputs
    ]
    for workload in of_kind(manifests, "Deployment", "Job").values():
        env = {each["name"]: each.get("value") for each in container_of(workload)["env"]}
        assert set(env) <= {*VARIABLES, "HOME"} and env["PAGEGATE_JOIN_SECONDS"] == "10000000"
        assert container_of(workload)["securityContext"]["readOnlyRootFilesystem"]
    egress = of_kind(manifests, "NetworkPolicy")["services"]["spec"]["egress"]
    assert {port["port"] for rule in egress for port in rule["ports"]} == {53, 443, 8443, 9093, 9094, 3310}


@pytest.mark.parametrize(
    ("kafka", "wanted"),
    [
        ({}, {"bootstrapServers": "kafka.default.svc:9092", "tls": "disable"}),
        ({"bootstrap": "a, b.kafka:9093,[::1]:9"}, {"bootstrapServers": "a.default.svc,b.kafka:9093,[::1]:9"}),
        (
            {"bootstrap": "boot-1.c2.kafka-serverless.eu-west-1.amazonaws.com:9098", "saslMechanism": "AWS_MSK_IAM"},
            {"tls": "enable", "sasl": "oauthbearer", "saslTokenProvider": "aws_msk_iam", "awsRegion": "eu-west-1"},
        ),
    ],
)
def test_keda_is_told_how_to_reach_the_brokers_from_its_own_namespace(kafka, wanted):
    manifests = render({"kafka": kafka, "stages": {"ocr": {"autoscaling": {"enabled": True}}}})
    [trigger, _] = of_kind(manifests, "ScaledObject")["ocr"]["spec"]["triggers"]
    assert wanted.items() <= trigger["metadata"].items()
    logins = [each["spec"] for each in of_kind(manifests, "TriggerAuthentication").values()]
    assert logins == [{"podIdentity": {"provider": "aws", "identityOwner": "workload"}}] * ("sasl" in wanted)


def test_prometheus_raises_the_charts_alert_for_a_paused_stage(tmp_path):
    [rule] = of_kind(render(EVERYTHING), "PrometheusRule").values()
    ours = {"namespace": "default", "pod": "test-pagegate-gate-1"}
    [port] = free_ports(1)
    with http_server(lambda *_: (200, 'pagegate_paused{stage="gate"} 1\n'), **{"Content-Type": "text/plain"}) as worker:
        targets = [{"targets": [worker.url.removeprefix("http://")], "labels": ours}]
        config = {"global": {"scrape_interval": "1s", "evaluation_interval": "1s"}, "rule_files": ["rules"]}
        config["scrape_configs"] = [{"job_name": "workers", "static_configs": targets}]
        for name, content in (("rules", rule["spec"]), ("config", config)):
            (tmp_path / name).write_text(json.dumps(content))
        prometheus, url = conda.install("prometheus") / "bin" / "prometheus", f"http://127.0.0.1:{port}/api/v1/alerts"
        command = [prometheus, "--config.file=config", f"--web.listen-address=127.0.0.1:{port}"]
        with program(tmp_path / "log", command, port, cwd=tmp_path):
            eventually(lambda: status_of(url) == 200)
            [alert] = eventually(lambda: httpx.get(url, trust_env=False).json()["data"]["alerts"])
    assert alert["annotations"]["summary"].startswith("The stage gate is paused")


def test_the_image_has_tesseracts_data_for_every_language():
    packages = (ROOT / "Dockerfile").read_text().split()
    assert [
        name for name in OTHER_LANGUAGES.values() if f"tesseract-ocr-{name.replace('_', '-')}" not in packages
    ] == []


@pytest.fixture
def kubernetes(tmp_path):
    """A client of a real kube-apiserver, with no nodes behind it."""
    programs, certificates = conda.install("kubernetes-server", "etcd") / "bin", Certificates(tmp_path)
    (store, peer, port), token = free_ports(3), secrets.token_hex(16)
    (tmp_path / "tokens").write_text(f"{token},admin,admin,system:masters\n")
    store_url, peer_url = f"http://127.0.0.1:{store}", f"http://127.0.0.1:{peer}"
    etcd = [f"--{flag}-urls={store_url}" for flag in ("listen-client", "advertise-client")]
    etcd += [f"--{flag}-urls={peer_url}" for flag in ("listen-peer", "initial-advertise-peer")]
    options = {
        "etcd-servers": store_url,
        "bind-address": "127.0.0.1",
        "advertise-address": "127.0.0.1",
        "endpoint-reconciler-type": "none",
        "secure-port": port,
        "tls-cert-file": certificates.cert,
        "tls-private-key-file": certificates.key,
        "token-auth-file": "tokens",
        "service-account-issuer": "test",
        "service-account-key-file": certificates.cert,
        "service-account-signing-key-file": certificates.key,
    }
    server = [programs / "kube-apiserver", *(f"--{name}={value}" for name, value in options.items())]
    client = {
        "verify": ssl.create_default_context(cafile=certificates.ca),
        "headers": {"Authorization": f"Bearer {token}"},
    }
    with (
        program(
            tmp_path / "etcd.log",
            [programs / "etcd", *etcd, f"--initial-cluster=default={peer_url}"],
            store,
            cwd=tmp_path,
        ),
        program(tmp_path / "server.log", server, port, cwd=tmp_path),
        httpx.Client(base_url=f"https://127.0.0.1:{port}", trust_env=False, timeout=60, **client) as api,
    ):
        eventually(lambda: status_of(f"https://127.0.0.1:{port}/readyz", **client) == 200)
        yield api


def test_kubernetes_takes_every_manifest_under_its_restricted_pod_standard(kubernetes):
    labels = {f"pod-security.kubernetes.io/{mode}": "restricted" for mode in ("enforce", "warn")}
    kubernetes.patch(
        "/api/v1/namespaces/default",
        json={"metadata": {"labels": labels}},
        headers={"Content-Type": "application/merge-patch+json"},
    ).raise_for_status()
    manifests = [*render(), *render(EVERYTHING, release="a-release-with-the-longest-name-that-helm-will-allow")]
    built_in = [each for each in manifests if not each["apiVersion"].startswith(("keda.sh", "monitoring.coreos.com"))]
    for manifest in built_in:
        group = "api" if manifest["apiVersion"] == "v1" else "apis"
        plural = manifest["kind"].lower().replace("policy", "policie").replace("ingress", "ingresse") + "s"
        path = f"/{group}/{manifest['apiVersion']}/namespaces/default/{plural}?fieldValidation=Strict"
        answer = kubernetes.post(path, json=manifest)
        assert (answer.status_code, answer.headers.get("Warning")) == (201, None), answer.text
    assert len(built_in) > 50


class Node:
    """Does a kubelet's part: runs a container's command with its variables, secrets, volumes and port."""

    def __init__(self, folder, manifests, secrets, processes):
        self.folder, self.secrets, self.processes = folder, secrets, processes
        self.maps = {each["metadata"]["name"]: each["data"] for each in manifests if each["kind"] == "ConfigMap"}
        (launcher := folder / "pagegate").write_text(f'#!/bin/sh\nexec "{sys.executable}" -m pagegate "$@"\n')
        launcher.chmod(0o755)
        # The cache stands in for the image's Tesseract, and no job may leave this machine.
        self.image = {"PATH": f"{folder}:{os.environ['PATH']}", "PYTHONPATH": os.environ.get("PYTHONPATH", "")}
        self.image |= {"XDG_CACHE_HOME": str(conda.cache_folder().parent), "HF_HUB_OFFLINE": "1"}

    def start(self, pod, container):
        """The process, with the `port` that stands for the container's."""
        mounts = {mount["mountPath"]: self._volume(pod, mount["name"]) for mount in container["volumeMounts"]}
        [port] = free_ports(1)
        swaps = {"0.0.0.0": "127.0.0.1"} | {
            str(each["containerPort"]): str(port) for each in container.get("ports", [])
        }

        def local(value):
            path = next((path for path in mounts if value.startswith(path)), None)
            return value.replace(path, str(mounts[path]), 1) if path else swaps.get(value, value)

        env = {each["name"]: local(each["value"]) for each in container["env"] if "value" in each}
        for each in container["env"]:
            if secret := each.get("valueFrom", {}).get("secretKeyRef"):
                env[each["name"]] = self.secrets[secret["name"]][secret["key"]]
        command = map(local, container["command"] + container.get("args", []))
        log = self.folder / f"{container['name']}.log"
        process = self.processes.enter_context(program(log, command, env=self.image | env))
        process.port = port
        return process

    def finish(self, pod, container):
        process = self.start(pod, container)
        eventually(lambda: process.poll() is not None)
        assert process.returncode == 0, process.log.read_text()

    def _volume(self, pod, name):
        (folder := self.folder / f"{name}-volume").mkdir(exist_ok=True)
        volume = next(volume for volume in pod["volumes"] if volume["name"] == name)
        for file, text in self.maps.get(volume.get("configMap", {}).get("name"), {}).items():
            if not (folder / file).exists():
                (folder / file).write_text(text)
        return folder


def test_the_rendered_containers_start_get_ready_and_read_a_scan(stack, models, tmp_path):
    own = {"PAGEGATE_TOPIC_PREFIX": "chart", "PAGEGATE_S3_BUCKET": "chart"}
    manifests = render(
        {
            "kafka": {"bootstrap": stack.settings.kafka_bootstrap, "topicPrefix": "chart", "partitions": 1},
            "s3": {"endpoint": stack.settings.s3_endpoint, "bucket": "chart", "existingSecret": "s3"},
            "policy": {"limits": {"max_pages": 1}},
            "api": {"enabled": True},
            "models": {"languages": ["en", "el"]},
        }
    )
    secrets = {
        "s3": {"access-key": stack.env["PAGEGATE_S3_ACCESS_KEY"], "secret-key": stack.env["PAGEGATE_S3_SECRET_KEY"]},
        "pagegate-ledger": {"url": f"sqlite:///{tmp_path}/ledger.db"},
        "pagegate-api": {"tokens": json.dumps([{"name": "wiki", "token": "a-token-that-is-long-enough"}])},
        "pagegate-review": {"users": "ann:a-long-password"},
    }
    (claim := tmp_path / "models-volume").mkdir()
    for model in models.glob("*_onnx"):
        (claim / model.name).symlink_to(model)
    with ExitStack() as processes:
        node, probes = Node(tmp_path, manifests, secrets, processes), []
        for job in of_kind(manifests, "Job").values():
            node.finish(job["spec"]["template"]["spec"], container_of(job))
        for workload in of_kind(manifests, "Deployment").values():
            pod, container = workload["spec"]["template"]["spec"], container_of(workload)
            for first in pod.get("initContainers", []):
                node.finish(pod, first)
            process = node.start(pod, container)
            probes += [(process, container[f"{kind}Probe"]["httpGet"]["path"]) for kind in ("liveness", "readiness")]
        for process, path in probes:
            url = f"http://127.0.0.1:{process.port}{path}"
            eventually(lambda process=process, url=url: status_of(url) == 200 or process.poll() is not None)
            assert process.poll() is None, process.log.read_text()
        site = Deployment(tmp_path, stack.env | own)
        processes.callback(site.close)
        scan, too_long = Sheet().paragraph(72, 90, PROSE).scanned(), Sheet().text(72, 90, CODES).next_page()
        assert "night shift" in site.verdict(site.submit(scan)).document.elements[0].text
        assert [reason.code for reason in site.verdict(site.submit(too_long)).reasons] == ["too_many_pages"]


def test_the_compose_file_is_valid_and_runs_every_stage_with_real_commands_and_settings():
    command = [conda.install("docker-compose") / "bin" / "docker-compose", "config", "--format", "json"]
    done = subprocess.run(command, cwd=ROOT, env=os.environ | {"PASSWORD": "any"}, capture_output=True, check=True)
    services = json.loads(done.stdout)["services"].values()
    assert f"apache/kafka:{KAFKA_VERSION}" in [service["image"] for service in services]
    ours = [service for service in services if service["image"] == "pagegate"]
    for service in ours:
        assert set(service["environment"]) <= VARIABLES
        command, arguments = typer.main.get_command(app), list(service["command"])
        while hasattr(command, "commands") and arguments:
            command = command.commands[arguments.pop(0)]
        command.make_context("pagegate", arguments)
    run = [stage for service in ours if service["command"][0] == "run" for stage in service["command"][1:]]
    assert sorted(run) == sorted(STAGES)
    assert {port["host_ip"] for service in services for port in service.get("ports", [])} == {"127.0.0.1"}
