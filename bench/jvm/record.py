#!/usr/bin/env python3
"""Records a real JVM server as logs/, truth.csv and jars.txt, in a network with loopback only."""

import argparse
import shutil
import socket
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path[:0] = [str(HERE.parent), str(HERE.parent / "corpus")]

import http_load  # noqa: E402
from batch import enter_private_network  # noqa: E402
from jvm.servers import SERVERS, Server, jars_of, libraries  # noqa: E402
from recording import LOOPBACK, Process, Run, finish, wait_until  # noqa: E402
from spark.launch import SETTINGS  # noqa: E402

TRUTH_HEADER = "file,line,site,request\n"
HTTP_PORT = 8080
HTTP_REQUESTS = 300
HTTP_CLIENTS = 6
BROKER_PORT = 61616
# As in Spark's log4j2-defaults.properties.
SPARK_LAYOUT = "%d{yy/MM/dd HH:mm:ss} %p %c{1}: %m%n%ex"
SPARK_LAYOUT_WITH_THREADS = "%d{yy/MM/dd HH:mm:ss.SSS} [%t] %p %c{1}: %m%n%ex"
SPARK_OPENS = ["java.lang", "java.lang.invoke", "java.nio", "java.util", "sun.nio.ch"]


class Java:
    """Compiles a server's drivers, and starts them in the folder of a run."""

    def __init__(self, run: Run, server: Server, jars: list[Path]) -> None:
        self.run = run
        classes = run.folder / "classes"
        self.class_path = ":".join(map(str, [classes, *jars, *libraries(server.support)]))

        sources = [HERE / f"{name}.java" for name in ("TruthLog", *server.drivers)]
        subprocess.run(["javac", "-proc:none", "-cp", self.class_path, "-d", classes, *sources],
                       check=True)

        # No name server can be reached, and the servers look up their own host.
        (run.folder / "hosts").write_text(f"{LOOPBACK} localhost {socket.gethostname()}\n")
        run.logs.mkdir()

    def start(self, log: str, *arguments: object) -> Process:
        return self.run.start(f"../{log}.console", "java", "-cp", self.class_path,
                              "-Djdk.net.hosts.file=hosts", "-Djava.net.preferIPv4Stack=true",
                              "-Duser.language=en", f"-Drecording.log=logs/{log}",
                              f"-Drecording.truth={log}.truth", *arguments)

    def serve(self, log: str, ready: str, *arguments: object) -> None:
        server = self.start(log, *arguments)
        wait_until(lambda: server.poll() is not None or ready in self.run.read(log), repr(ready))
        if server.poll() is not None:
            raise RuntimeError("the server stopped before it was ready")


def go_shopping() -> None:
    paths = [f"/shop/cart/item-{number}?count={number % 7}" if number % 3 else "/shop/index.html"
             for number in range(HTTP_REQUESTS)]
    requests = [http_load.Request(HTTP_PORT, "GET", path) for path in paths]
    http_load.send_all(requests, HTTP_CLIENTS)


def drive_tomcat(java: Java, level: str) -> None:
    java.serve("catalina.log", "Starting ProtocolHandler", "TomcatServer", HTTP_PORT, level)
    go_shopping()


def drive_jetty(java: Java) -> None:
    java.serve("jetty.log", "Server - Started @", "JettyServer", HTTP_PORT)
    go_shopping()


def drive_activemq(java: Java) -> None:
    address = f"tcp://{LOOPBACK}:{BROKER_PORT}"
    java.serve("activemq.log", "For help or more information", "ActiveMqBroker", address)
    finish(java.start("clients", "ActiveMqClients", address))


def drive_spark(java: Java, layout: str) -> None:
    java.run.environment["SPARK_LOCAL_IP"] = LOOPBACK
    settings = {**SETTINGS, "spark.eventLog.enabled": "false"}
    options = [f"-D{key}={value}" for key, value in settings.items()]
    options += [f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in SPARK_OPENS]
    finish(java.start("driver.log", *options, "SparkDriver", layout))


DRIVERS: dict[str, Callable[[Java], None]] = {
    "tomcat": lambda java: drive_tomcat(java, "FINE"),
    "tomcat-finer": lambda java: drive_tomcat(java, "FINER"),
    "activemq": drive_activemq,
    "jetty": drive_jetty,
    "spark": lambda java: drive_spark(java, SPARK_LAYOUT),
    "spark-threads": lambda java: drive_spark(java, SPARK_LAYOUT_WITH_THREADS),
}


def save(run: Run, jars: list[Path], destination: Path) -> None:
    """The truth comes last, so a folder that has it is whole."""
    shutil.copytree(run.logs, destination / "logs", dirs_exist_ok=True)
    (destination / "jars.txt").write_text("".join(f"{jar}\n" for jar in jars))

    rows = "".join(part.read_text() for part in sorted(run.folder.glob("*.truth")))
    (destination / "truth.csv").write_text(TRUTH_HEADER + rows)


def record(name: str, spark: Path | None, destination: Path) -> None:
    jars = jars_of(name, spark)
    run = Run()
    try:
        DRIVERS[name](Java(run, SERVERS[name], jars))
    except (OSError, RuntimeError, subprocess.SubprocessError) as failure:
        raise SystemExit(f"{name} was not recorded: {failure}\nIts output is in {run.folder}")
    finally:
        run.stop()

    save(run, jars, destination)
    shutil.rmtree(run.folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("server", choices=SERVERS)
    parser.add_argument("destination", type=Path)
    parser.add_argument("--spark", type=Path, metavar="DIR",
                        help="a conda environment with pyspark")
    arguments = parser.parse_args()

    enter_private_network()
    record(arguments.server, arguments.spark, arguments.destination)


if __name__ == "__main__":
    main()
