"""A real broker with ACLs, made to behave as MSK Serverless does. Each role has only what docs/deployment.md grants it.

The AWS credentials are made up and come from the environment. Signing a token sends nothing.
"""

import os
import re
import subprocess
import threading
import time
from pathlib import Path

import pytest
from confluent_kafka.admin import (
    AclBinding,
    AclOperation,
    AclPermissionType,
    ConfigResource,
    NewTopic,
    ResourcePatternType,
    ResourceType,
)
from loopback import free_ports, program
from pdfs import PROSE, Sheet
from stack import PAGEGATE, TIMEOUT, eventually

import pagegate
from pagegate.connectors.kafka import clients, msk
from pagegate.connectors.services.broker import broker, jars, java
from pagegate.schemas.base import PagegateError
from pagegate.settings import Settings
from pagegate.streams import topology
from pagegate.streams.kafka import diagnostics

HERE = Path(__file__).parent
FAULTY_KAFKA = "4.4.0"
"""Its fault needs a restart, so it serves these tests, and lets doctor meet a real one."""
RESOURCES = {
    "topic": ResourceType.TOPIC,
    "group": ResourceType.GROUP,
    "transactional ID": ResourceType.TRANSACTIONAL_ID,
    "cluster": ResourceType.BROKER,
}


def documented_acls(prefix):
    page = (HERE.parents[1] / "docs" / "deployment.md").read_text()
    for role, kind, names, operations in re.findall(
        rf"^\| (\w+) \| ({'|'.join(RESOURCES)}) \|(.*)\|(.*)\|$", page, re.M
    ):
        for name in re.findall("`(.+?)`", names):
            for operation in re.sub("(?<=[a-z])(?=[A-Z])", "_", operations).upper().split(","):
                pattern = ResourcePatternType.PREFIXED if name.endswith("*") else ResourcePatternType.LITERAL
                resource = RESOURCES[kind], name.replace("pagegate", prefix).rstrip("*"), pattern
                yield AclBinding(
                    *resource, f"User:{role}", "*", AclOperation[operation.strip()], AclPermissionType.ALLOW
                )


class Cluster:
    def __init__(self, ports, store):
        self.admin = clients.admin(Settings(kafka_bootstrap=f"127.0.0.1:{ports['PLAINTEXT']}"))
        self.env = {name: value for name, value in store.items() if name.startswith("PAGEGATE_S3_")} | {
            "PAGEGATE_KAFKA_BOOTSTRAP": f"127.0.0.1:{ports['IAM']}",
            "PAGEGATE_KAFKA_SASL_MECHANISM": "AWS_MSK_IAM",
            "PAGEGATE_KAFKA_TLS": "false",
            "PAGEGATE_S3_BUCKET": "hosted",
            "PAGEGATE_PARTITIONS": "1",
        }

    def grant(self, prefix):
        for answer in self.admin.create_acls(list(documented_acls(prefix))).values():
            answer.result()

    def command(self, role, *arguments, **env):
        env = os.environ | self.env | {"AWS_ACCESS_KEY_ID": role} | env
        command = [*PAGEGATE, *map(str, arguments)]
        return subprocess.run(command, env=env, capture_output=True, text=True, timeout=TIMEOUT)

    def settings(self):
        return Settings(**{name.removeprefix("PAGEGATE_").lower(): value for name, value in self.env.items()})


@pytest.fixture(scope="module", autouse=True)
def made_up_credentials(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(("AWS_", "BOTO_"))]:
            patch.delenv(name)
        for name in ("AWS_SHARED_CREDENTIALS_FILE", "AWS_CONFIG_FILE", "BOTO_CONFIG"):
            patch.setenv(name, str(tmp_path_factory.mktemp("aws") / "none"))
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        patch.setenv("AWS_REGION", "eu-west-1")
        patch.setenv("AWS_ACCESS_KEY_ID", "operator")
        patch.setenv("AWS_SECRET_ACCESS_KEY", "made-up")
        yield


@pytest.fixture(scope="module")
def cluster(stack, tmp_path_factory):
    folder, libraries = tmp_path_factory.mktemp("hosted"), str(jars(FAULTY_KAFKA) / "*")
    [clients_jar] = jars(FAULTY_KAFKA).glob("kafka-clients-*.jar")
    compiler = [java(), "com.sun.tools.javac.Main", "-cp", clients_jar, "-d", folder]
    subprocess.run([*compiler, HERE / "hosted" / "Hosted.java"], check=True)
    ports = dict(zip(("PLAINTEXT", "CONTROLLER", "IAM"), free_ports(3), strict=True))
    login = "org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule required"
    properties = {
        "listeners": ",".join(f"{name}://127.0.0.1:{port}" for name, port in ports.items()),
        "listener.security.protocol.map": "PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,IAM:SASL_PLAINTEXT",
        "sasl.enabled.mechanisms": "OAUTHBEARER",
        "listener.name.iam.oauthbearer.sasl.jaas.config": f'{login} unsecuredLoginStringClaim_sub="broker";',
        "listener.name.iam.oauthbearer.sasl.server.callback.handler.class": "Hosted$Iam",
        "create.topic.policy.class.name": "Hosted$Creation",
        "alter.config.policy.class.name": "Hosted$Change",
        "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
        "super.users": "User:ANONYMOUS",
    }
    command = broker(
        folder / "kafka", ports["PLAINTEXT"], ports["CONTROLLER"], properties, f"{libraries}:{folder}"
    ).command
    with program(folder / "kafka.log", command, ports["IAM"]):
        cluster = Cluster(ports, stack.env)
        cluster.grant("pagegate")
        done = cluster.command("setup", "setup")
        assert done.returncode == 0, done.stderr
        yield cluster


def test_topics_are_made_without_the_tuning_that_the_service_refuses(cluster):
    [answer] = cluster.admin.describe_configs([ConfigResource("topic", f"pagegate.{topology.ACCEPTED}")]).values()
    wanted = topology.TOPICS[topology.ACCEPTED]
    assert {key: answer.result()[key].value for key in wanted} == wanted
    [answer] = cluster.admin.describe_configs([ConfigResource("topic", f"pagegate.{topology.JOIN_STATE}")]).values()
    assert answer.result()["cleanup.policy"].value == "compact" and answer.result()["segment.ms"].is_default


def test_each_role_does_its_work_with_the_documented_rights(cluster, tmp_path, monkeypatch):
    (file := tmp_path / "manual.pdf").write_bytes(Sheet().paragraph(72, 90, PROSE).next_page().pdf())
    ledger = {"PAGEGATE_LEDGER_URL": f"sqlite:///{tmp_path}/ledger.db"}
    env = os.environ | cluster.env | {"AWS_ACCESS_KEY_ID": "worker"}
    with program(tmp_path / "log", [*PAGEGATE, "run", "classify", "extract", "layout", "reconcile", "gate"], env=env):
        done = cluster.command("producer", "submit", file, "--wait", "--out", tmp_path / "out")
        assert done.returncode == 0, done.stderr
        monkeypatch.setenv("AWS_ACCESS_KEY_ID", "subscriber")
        updates = pagegate.subscribe("indexer", settings=cluster.settings())
        assert "night shift" in next(updates).elements[0].text
        done = cluster.command("operator", "withdraw", file)
        assert done.returncode == 0, done.stderr
        assert isinstance(next(updates), pagegate.DocumentWithdrawn)
        updates.close()
        done = cluster.command("operator", "status", **ledger)
        assert (done.returncode, "No alerts" in done.stdout) == (0, True), done.stdout + done.stderr
    assert [
        line for line in (tmp_path / "log").read_text().splitlines() if "uthoriz" in line and "info" not in line
    ] == []
    assert cluster.command("producer", "withdraw", file).returncode == 2


def test_a_worker_refuses_topics_that_it_may_not_correct_and_setup_does_what_it_may(cluster):
    cluster.grant("strimzi")
    topics = [NewTopic(f"strimzi.{name}", 1) for name in topology.TOPICS]
    for answer in cluster.admin.create_topics(topics).values():
        answer.result()
    worker = cluster.command("worker", "run", "classify", PAGEGATE_TOPIC_PREFIX="strimzi")
    assert worker.returncode == 2 and "arrived has message.timestamp.type=CreateTime" in worker.stderr

    setup = cluster.command("setup", "setup", PAGEGATE_TOPIC_PREFIX="strimzi")
    assert setup.returncode == 2 and "state.reconcile has cleanup.policy=delete and needs compact" in setup.stderr
    assert "has message.timestamp.type" not in setup.stderr


def test_doctor_names_a_lone_broker_that_can_lose_a_verdict(cluster, stack):
    with pytest.raises(PagegateError, match=r"runs Kafka 4\.3 or later.*KAFKA-20734"):
        diagnostics.release(cluster.settings())
    assert "without the fault" in diagnostics.release(stack.settings)


def test_a_client_that_nobody_polls_still_renews_its_token(cluster, monkeypatch):
    asked, real = [], msk._token

    def short_lived(*arguments):
        asked.append(threading.get_ident())
        return real(*arguments)[0], time.time() + 1

    monkeypatch.setattr(msk, "_token", short_lived)
    admin = clients.admin(cluster.settings())
    eventually(lambda: len(asked) > 3)
    assert f"pagegate.{topology.ARRIVED}" in admin.list_topics(timeout=60).topics


def test_missing_aws_credentials_are_named(cluster, monkeypatch):
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    with pytest.raises(PagegateError, match="needs AWS credentials"):
        clients.admin(cluster.settings())
