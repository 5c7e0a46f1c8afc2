"""One Apache Kafka node in KRaft mode."""

import logging
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from pagegate.connectors import conda
from pagegate.connectors.services.supervisor import Program
from pagegate.schemas.base import PagegateError

log = logging.getLogger(__name__)

KAFKA_VERSION = "4.1.2"
"""A test holds compose.yaml to it.

4.3.0 to 4.4.0 take a partition with no leader for a deleted one, and skip its transaction marker (KAFKA-20734). The
restart of a lone broker can then commit a worker's progress and abort its outputs, which loses a verdict.
"""
NEW_WITH_MARKER_FAULT = "cordoned.log.dirs"
"""A broker's setting that came with 4.3.0. Kafka's protocol does not tell a broker's release."""
OLDEST_JAVA = 17
CLUSTER_ID = "cGFnZWdhdGUtbG9jYWwtMQ"
DEPENDENCY_PLUGIN = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1"
POM = """<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>pagegate</groupId><artifactId>broker</artifactId><version>1</version><packaging>pom</packaging>
  <dependencies>
    <dependency>
      <groupId>org.apache.kafka</groupId><artifactId>kafka_2.13</artifactId><version>{version}</version>
    </dependency>
    <dependency><groupId>org.slf4j</groupId><artifactId>slf4j-simple</artifactId><version>1.7.36</version></dependency>
  </dependencies>
</project>
"""

# The broker shares its cores with the workers. The optimising compiler and the parallel collectors would spend more
# CPU on it than they save, and the quick compiler pays off from a method's tenth call.
JVM_OPTIONS = (
    "-Xms128m",
    "-Xmx768m",
    "-XX:+UseSerialGC",
    "-XX:TieredStopAtLevel=1",
    "-XX:CompileThresholdScaling=0.05",
    "-XX:+ExitOnOutOfMemoryError",
    "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
    "-Dorg.slf4j.simpleLogger.showDateTime=true",
    "-Dorg.slf4j.simpleLogger.dateTimeFormat=yyyy-MM-dd'T'HH:mm:ss",
)

ONE_NODE = {
    "process.roles": "broker,controller",
    "node.id": "1",
    "controller.listener.names": "CONTROLLER",
    "auto.create.topics.enable": "false",
    # With no replica, only the disk outlasts a power cut, so a write is flushed before it is confirmed. That goes for
    # all topics: a stage's offset must not reach the disk without its outputs.
    "log.flush.interval.messages": "1",
    "offsets.topic.replication.factor": "1",
    "offsets.topic.num.partitions": "1",
    "transaction.state.log.replication.factor": "1",
    "transaction.state.log.min.isr": "1",
    "transaction.state.log.num.partitions": "1",
    # A killed worker's open transaction holds up its readers until this sweep finds it.
    "transaction.abort.timed.out.transaction.cleanup.interval.ms": "1000",
    # A folder may lie unused for longer than any retention. Its groups keep their places for a hundred years, and
    # nothing expires in the first five minutes, in which `up` turns retention off until the stages have caught up.
    "offsets.retention.minutes": str(100 * 365 * 24 * 60),
    "log.initial.task.delay.ms": "300000",
    "group.initial.rebalance.delay.ms": "0",
    "group.min.session.timeout.ms": "2000",
    # A killed node must wait for its own registration to lapse before it may register again.
    "broker.heartbeat.interval.ms": "1000",
    "broker.session.timeout.ms": "5000",
    # An index is mapped at its full size, and the kernel fills far more of it than is written. The default is 10 MB.
    "log.index.size.max.bytes": str(256 << 10),
    "log.cleaner.dedupe.buffer.size": str(16 << 20),
    "num.network.threads": "2",
    "num.io.threads": "4",
}


def broker(
    folder: Path, port: int, controller_port: int, overrides: Mapping[str, str], classpath: str | None = None
) -> Program:
    """Returns the node that keeps its data in `folder`, which is formatted on first use."""
    folder.mkdir(parents=True, exist_ok=True)
    properties = {
        **ONE_NODE,
        "listeners": f"PLAINTEXT://127.0.0.1:{port},CONTROLLER://127.0.0.1:{controller_port}",
        "controller.quorum.voters": f"1@127.0.0.1:{controller_port}",
        "log.dirs": str(folder / "data"),
        **overrides,
    }
    config = folder / "server.properties"
    config.write_text("".join(f"{key}={_escaped(value)}\n" for key, value in properties.items()))
    jvm = [str(java()), *JVM_OPTIONS, "-cp", classpath or str(jars() / "*")]
    if not (folder / "data" / "meta.properties").exists():
        _run("Formatting Kafka's folder", [*jvm, "kafka.tools.StorageTool", "format", "-t", CLUSTER_ID, "-c", config])
    return Program("kafka", [*jvm, "kafka.Kafka", str(config)])


def java() -> Path:
    found = shutil.which("java")
    if found:
        banner = subprocess.run([found, "-version"], capture_output=True, text=True).stderr
        version = re.search(r'version "(\d+)', banner)
        if version and int(version[1]) >= OLDEST_JAVA:
            return Path(found)
    return conda.install(f"openjdk>={OLDEST_JAVA},<22") / "bin" / "java"


def jars(version: str = KAFKA_VERSION) -> Path:
    """Returns the folder of Kafka's jars: those of an installation on PATH, or else Maven's, fetched once."""
    script = version == KAFKA_VERSION and shutil.which("kafka-server-start.sh")
    if script and any((installed := Path(script).resolve().parents[1] / "libs").glob("kafka_2.13-4.[01].*.jar")):
        return installed
    cached = conda.cache_folder() / f"kafka-{version}"
    if not cached.exists():
        log.warning("Fetching Apache Kafka %s with Maven into %s", version, cached)
        cached.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cached.parent) as scratch:
            pom, fetched = Path(scratch, "pom.xml"), Path(scratch, "jars")
            pom.write_text(POM.format(version=version))
            maven("Kafka", "copy-dependencies", "-f", pom, f"-DoutputDirectory={fetched}", "-DincludeScope=runtime")
            if not cached.exists():
                fetched.rename(cached)
    return cached


def maven(what: str, goal: str, *options: str | Path) -> None:
    """Runs a goal of Maven's dependency plugin."""
    program = shutil.which("mvn") or conda.install("maven") / "bin" / "mvn"
    # Java takes the home folder from the account, which in a container may have none, and ignores HOME.
    defaults = {"JAVA_HOME": str(java().resolve().parents[1]), "JDK_JAVA_OPTIONS": f'"-Duser.home={Path.home()}"'}
    _run(f"Fetching {what} with Maven", [program, "-q", "-B", f"{DEPENDENCY_PLUGIN}:{goal}", *options], defaults)


def _run(what: str, command: Sequence[str | Path], defaults: Mapping[str, str] | None = None) -> None:
    done = subprocess.run(command, capture_output=True, text=True, env={**(defaults or {}), **os.environ})
    if done.returncode:
        raise PagegateError(f"{what} failed:\n{(done.stdout + done.stderr)[-2000:]}")


def _escaped(value: str) -> str:
    """Java reads a properties file as Latin-1 with \\u escapes of UTF-16 units."""
    return re.sub(
        r"[^ -\[\]-~]", lambda char: "\\u" + char[0].encode("utf-16-be").hex(" ", 2).replace(" ", "\\u"), value
    )
