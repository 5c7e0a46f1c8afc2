"""TLS and logins on the real broker, on MinIO and on SeaweedFS. Every source of credentials here is our own."""

import json
import os
import shutil
import ssl
from datetime import UTC, datetime, timedelta

import pytest
from confluent_kafka.admin import ScramCredentialInfo, ScramMechanism, UserScramCredentialUpsertion
from loopback import Certificates, StandInRegistry, free_ports, http_server, program, status_of
from minio.credentials import AssumeRoleProvider
from pdfs import PROSE, Sheet
from stack import Deployment, eventually

from pagegate.connectors import conda
from pagegate.connectors.http import http_pool
from pagegate.connectors.kafka import clients
from pagegate.connectors.kafka.topics import Topics
from pagegate.connectors.services.broker import broker
from pagegate.connectors.services.local import listens
from pagegate.connectors.store.credentials import role_provider
from pagegate.connectors.store.s3 import S3Store
from pagegate.processors.contract import StoreUnavailableError
from pagegate.schemas.base import BlobRef, PagegateError
from pagegate.settings import Settings
from pagegate.streams.kafka import diagnostics
from pagegate.streams.kafka.lag import lag_of

PASSWORD = "correct horse"


@pytest.fixture(scope="module", autouse=True)
def no_ambient_credentials(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(("AWS_", "MINIO_"))]:
            patch.delenv(name)
        patch.setenv("AWS_SHARED_CREDENTIALS_FILE", str(tmp_path_factory.mktemp("aws") / "none"))
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        yield


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("secured")


@pytest.fixture(scope="module")
def certificates(folder):
    return Certificates(folder / "certificates")


@pytest.fixture(scope="module")
def kafka(folder, certificates):
    """The port of a broker's SASL_SSL listener. Its plain one serves only to create the user."""
    (folder / "broker.pem").write_bytes(certificates.key.read_bytes() + certificates.cert.read_bytes())
    ports = dict(zip(("PLAINTEXT", "CONTROLLER", "SASL_SSL"), free_ports(3), strict=True))
    login = "org.apache.kafka.common.security.scram.ScramLoginModule required;"
    properties = {
        "listeners": ",".join(f"{name}://127.0.0.1:{port}" for name, port in ports.items()),
        "listener.security.protocol.map": "PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SASL_SSL:SASL_SSL",
        "auto.create.topics.enable": "true",
        "ssl.keystore.type": "PEM",
        "ssl.keystore.location": str(folder / "broker.pem"),
        "sasl.enabled.mechanisms": "SCRAM-SHA-512",
        "listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config": login,
    }
    command = broker(folder / "kafka", ports["PLAINTEXT"], ports["CONTROLLER"], properties).command
    with program(folder / "kafka.log", command, ports["PLAINTEXT"]):
        admin = clients.admin(Settings(kafka_bootstrap=f"127.0.0.1:{ports['PLAINTEXT']}"))
        scram = ScramCredentialInfo(ScramMechanism.SCRAM_SHA_512, 4096)
        user = UserScramCredentialUpsertion("ann", scram, PASSWORD.encode())
        admin.alter_user_scram_credentials([user])["ann"].result()
        eventually(lambda: not admin.describe_user_scram_credentials(["ann"])["ann"].exception())
        yield ports["SASL_SSL"]


@pytest.fixture(scope="module")
def minio(folder, certificates):
    [port] = free_ports(1)
    server = shutil.which("minio") or conda.install("minio-server") / "bin" / "minio"
    command = [server, "server", "--address", f"127.0.0.1:{port}", "--certs-dir", certificates.ca.parent, "minio"]
    env = {"MINIO_ROOT_USER": "ann", "MINIO_ROOT_PASSWORD": PASSWORD, "MINIO_BROWSER": "off", "MINIO_UPDATE": "off"}
    with program(folder / "minio.log", command, port, cwd=folder, env=os.environ | env):
        trusting = ssl.create_default_context(cafile=certificates.ca)
        eventually(lambda: status_of(f"https://127.0.0.1:{port}/minio/health/cluster", verify=trusting) == 200)
        yield port


@pytest.fixture(scope="module")
def secured(kafka, minio, certificates):
    return {
        "PAGEGATE_KAFKA_BOOTSTRAP": f"127.0.0.1:{kafka}",
        "PAGEGATE_KAFKA_USERNAME": "ann",
        "PAGEGATE_KAFKA_PASSWORD": PASSWORD,
        "PAGEGATE_KAFKA_CA_FILE": str(certificates.ca),
        "PAGEGATE_S3_ENDPOINT": f"https://127.0.0.1:{minio}",
        "PAGEGATE_S3_ACCESS_KEY": "ann",
        "PAGEGATE_S3_SECRET_KEY": PASSWORD,
        "PAGEGATE_S3_CA_FILE": str(certificates.ca),
    }


@pytest.fixture(scope="module")
def seaweedfs(folder, certificates):
    names = ("master.port", "volume.port", "filer.port", "s3.port")
    options = dict(zip([*names, *(f"{name}.grpc" for name in names)], free_ports(8), strict=True))
    (home := folder / "seaweedfs").mkdir()
    options |= {"ip": "127.0.0.1", "dir": home, "master.telemetry": "false", "master.peers": "none", "s3": "true"}
    options |= {"s3.cert.file": certificates.cert, "s3.key.file": certificates.key}
    options |= {"s3.port.iceberg": 0, "volume.max": 30, "master.volumeSizeLimitMB": 16, "volume.minFreeSpace": "10MiB"}
    weed = conda.install("seaweedfs") / "bin" / "weed"
    command = [weed, "server", *(f"-{name}={value}" for name, value in options.items())]
    keys = {"AWS_ACCESS_KEY_ID": "ann", "AWS_SECRET_ACCESS_KEY": PASSWORD}
    with program(home / "log", command, cwd=home, env=os.environ | keys):
        yield options["s3.port"]


def settings_of(env, **changes):
    return Settings(**{name.removeprefix("PAGEGATE_").lower(): value for name, value in env.items()} | changes)


def test_a_document_crosses_a_secured_broker_seaweedfs_and_a_registry(
    seaweedfs, secured, certificates, tmp_path, monkeypatch
):
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "ann")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", PASSWORD)
    eventually(lambda: listens(seaweedfs))
    registry = StandInRegistry(f"ann:{PASSWORD}")
    with http_server(registry, certificates) as server:
        env = {name: value for name, value in secured.items() if not name.endswith("_KEY")} | {
            "PAGEGATE_S3_ENDPOINT": f"https://127.0.0.1:{seaweedfs}",
            "PAGEGATE_PARTITIONS": "1",
            "PAGEGATE_SCHEMA_REGISTRY_URL": server.url,
            "PAGEGATE_SCHEMA_REGISTRY_USERNAME": "ann",
            "PAGEGATE_SCHEMA_REGISTRY_PASSWORD": PASSWORD,
            "PAGEGATE_SCHEMA_REGISTRY_CA_FILE": str(certificates.ca),
        }
        deployment = Deployment(tmp_path, env)
        try:
            worker = deployment.start("all")
            verdict = deployment.verdict(deployment.submit(Sheet().paragraph(72, 90, PROSE)))
            assert "night shift" in verdict.document.elements[0].text
            assert deployment.client.store.get(verdict.document.source.blob).startswith(b"%PDF")
            assert deployment.act("withdraw", verdict.document_id, purge=True).purged
            assert list(deployment.client.store.keys("documents/")) == []
            report = deployment.command("doctor")
            assert report.returncode == 0 and "conditional write" in report.stdout, report.stdout
            assert PASSWORD not in worker.log.read_text() + report.stdout
        finally:
            deployment.close()
    assert "pagegate.DocumentAccepted" in {subject for subject, _ in registry.subjects}


def test_a_wrong_password_or_authority_is_named(secured, tmp_path):
    stranger = Certificates(tmp_path).ca
    with pytest.raises(PagegateError, match=r"(?i)authentication.*PAGEGATE_KAFKA_USERNAME"):
        diagnostics.broker(settings_of(secured, kafka_password="wrong"))
    with pytest.raises(PagegateError, match=r"certificate verify failed.*PAGEGATE_KAFKA_CA_FILE"):
        diagnostics.broker(settings_of(secured, kafka_ca_file=stranger))
    with pytest.raises(PagegateError, match="certificate verify failed"):
        diagnostics.store(settings_of(secured, s3_ca_file=stranger))


def test_a_client_that_comes_before_setup_creates_no_topic(secured):
    settings = settings_of(secured, topic_prefix="early")
    admin = clients.admin(settings)
    assert lag_of(admin, settings, "classify") == 0
    Topics(settings, {"later": {}}).create_missing()
    assert not [name for name in admin.list_topics(timeout=60).topics if name.startswith("early")]


def test_any_librdkafka_setting_passes_through(secured, certificates):
    options = {"security.protocol": "SASL_SSL", "sasl.mechanism": "SCRAM-SHA-512", "sasl.username": "ann"}
    options |= {"sasl.password": PASSWORD, "ssl.ca.location": str(certificates.ca)}
    settings = Settings(kafka_bootstrap=secured["PAGEGATE_KAFKA_BOOTSTRAP"], kafka_options=json.dumps(options))
    assert "1 of its brokers up" in diagnostics.broker(settings)


@pytest.fixture(scope="module")
def role(secured, certificates):
    """Short-lived keys that MinIO itself gave out, as a cloud's token service words them."""
    S3Store(settings := settings_of(secured)).create_bucket()
    keys = AssumeRoleProvider(
        sts_endpoint=settings.s3_endpoint,
        access_key=settings.s3_access_key,
        secret_key=settings.s3_secret_key.get_secret_value(),
        http_client=http_pool(certificates.ca),
    ).retrieve()
    ends = (datetime.now(UTC) + timedelta(hours=1)).strftime("%Y-%m-%dT%H:%M:%SZ")
    named = {"AccessKeyId": keys.access_key, "SecretAccessKey": keys.secret_key, "Expiration": ends}
    return named | {"Token": keys.session_token, "SessionToken": keys.session_token}


@pytest.mark.parametrize("link", ["environment", "file", "web identity", "container", "instance"])
def test_each_provider_of_the_credential_chain_opens_minio(link, secured, role, tmp_path, monkeypatch):
    def answer(path, headers, body):
        if "WebIdentityToken=proof" in path:
            fields = "".join(f"<{name}>{value}</{name}>" for name, value in role.items())
            result = "AssumeRoleWithWebIdentityResult"
            return 200, f"<Response><{result}><Credentials>{fields}</Credentials></{result}></Response>"
        if path in ("/latest/api/token", "/latest/meta-data/iam/security-credentials/"):
            return 200, "proof"
        return (200, role) if "proof" in (headers["Authorization"], headers["X-aws-ec2-metadata-token"]) else (403, "")

    keys = {"AWS_ACCESS_KEY_ID": role["AccessKeyId"], "AWS_SECRET_ACCESS_KEY": role["SecretAccessKey"]}
    keys["AWS_SESSION_TOKEN"] = role["Token"]
    (tmp_path / "credentials").write_text("\n".join(["[work]", *(f"{name.lower()}={keys[name]}" for name in keys)]))
    (token := tmp_path / "token").write_text("proof")
    with http_server(answer) as server:
        for name, value in {
            "environment": keys,
            "file": {"AWS_SHARED_CREDENTIALS_FILE": tmp_path / "credentials", "AWS_PROFILE": "work"},
            "web identity": {"AWS_WEB_IDENTITY_TOKEN_FILE": token, "AWS_ENDPOINT_URL_STS": server.url},
            "container": {
                "AWS_CONTAINER_CREDENTIALS_FULL_URI": server.url,
                "AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE": token,
            },
            "instance": {"AWS_EC2_METADATA_SERVICE_ENDPOINT": server.url, "AWS_EC2_METADATA_DISABLED": "false"},
        }[link].items():
            monkeypatch.setenv(name, str(value))
        assert "conditional write" in diagnostics.store(settings_of(secured, s3_access_key=None, s3_secret_key=None))


def test_no_credentials_is_an_outage_and_no_fault_of_the_document(secured):
    store = S3Store(settings_of(secured, s3_access_key=None, s3_secret_key=None))
    with pytest.raises(StoreUnavailableError, match="no credentials"):
        store.get(BlobRef(key="incoming/a.pdf"))


def test_instance_credentials_are_tried_only_for_a_store_on_aws(monkeypatch):
    """Builds the chain, and asks nothing of it."""
    on_aws, elsewhere = (Settings(s3_endpoint=f"https://{host}") for host in ("s3.amazonaws.com", "s3.example.org"))
    assert role_provider(on_aws) is None
    monkeypatch.delenv("AWS_EC2_METADATA_DISABLED")
    assert role_provider(on_aws) and role_provider(elsewhere) is None
