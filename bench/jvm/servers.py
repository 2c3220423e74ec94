"""The servers that can be recorded, and where their jars are."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

DEBIAN_JARS = Path("/usr/share/java")
SPARK_JARS = "lib/python3*/site-packages/pyspark/jars/*.jar"


class Server(NamedTuple):
    drivers: Sequence[str]
    # Debian's jars: the server's own, which are analysed, and those it only needs to run.
    own: Sequence[str] = ()
    support: Sequence[str] = ()


TOMCAT = Server(
    ["TruthHandler", "TomcatServer"],
    [f"tomcat10-{part}" for part in ("catalina", "coyote", "util", "util-scan", "api", "juli",
                                     "servlet-api", "jaspic-api", "annotations-api", "jni")])

# Debian has no direct binding of SLF4J to log4j 2.
SLF4J_TO_LOG4J = ["slf4j-api", "slf4j-jcl", "commons-logging", "log4j-jcl", "log4j-api",
                  "log4j-core"]

ACTIVEMQ = Server(
    ["TruthAppender", "ActiveMqBroker", "ActiveMqClients"],
    ["activemq-broker", "activemq-client", "activemq-kahadb-store"],
    ["activemq-openwire-legacy", "activemq-protobuf", "hawtbuf", "geronimo-jms_1.1_spec",
     "geronimo-j2ee-management-1.1-spec", "geronimo-annotation-1.3-spec", "jackson-annotations",
     "jackson-core", "jackson-databind", *SLF4J_TO_LOG4J])

JETTY = Server(
    ["TruthAppender", "JettyServer"],
    [f"jetty9-{part}" for part in ("server", "servlet", "security", "http", "io", "util")],
    ["servlet-api", *SLF4J_TO_LOG4J])

SPARK = Server(["TruthAppender", "SparkDriver"])

SERVERS = {
    "tomcat": TOMCAT,
    "tomcat-finer": TOMCAT,
    "activemq": ACTIVEMQ,
    "jetty": JETTY,
    "spark": SPARK,
    "spark-threads": SPARK,
}


def libraries(names: Sequence[str]) -> list[Path]:
    jars = [DEBIAN_JARS / f"{name}.jar" for name in names]
    for jar in jars:
        if not jar.exists():
            raise SystemExit(f"{jar} is missing: run scripts/install-packages jvm")
    return jars


def spark_jars(spark: Path | None) -> list[Path]:
    jars = sorted({jar.resolve() for jar in spark.glob(SPARK_JARS)}) if spark else []
    if not jars:
        raise SystemExit("No Spark jars: give --spark a conda environment with pyspark")
    return jars


def jars_of(name: str, spark: Path | None) -> list[Path]:
    return spark_jars(spark) if SERVERS[name] is SPARK else libraries(SERVERS[name].own)
