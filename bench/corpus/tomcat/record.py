#!/usr/bin/env python3
"""Record two instances of Debian's Tomcat as they render a batch of invoices."""

import itertools
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

import http_load  # noqa: E402
import recording  # noqa: E402
from recording import Answer, Run  # noqa: E402

HERE = Path(__file__).resolve().parent
CATALINA_HOME = Path("/usr/share/tomcat10")
CASES = ["healthy", "straggler", "pause", "lock-wait"]
INSTANCES = ["tomcat-1", "tomcat-2"]
INVOICES = [f"INV-{number}" for number in range(70100, 70400)]
CLIENTS = 6
SLOW_INVOICE = "INV-70357"
SLOW_SECONDS = 17
FAULT_AFTER_SECONDS = 9
PAUSE_SECONDS = 11
RELOAD_PATH = "/billing/templates/reload"
RELOAD_SECONDS = 14
# Tomcat logs its command line, so these go into a file to keep the answer out of the logs.
PROPERTIES = {
    "straggler": f"slow.invoice={SLOW_INVOICE}\nslow.millis={SLOW_SECONDS * 1000}",
    "lock-wait": f"reload.millis={RELOAD_SECONDS * 1000}",
}


@dataclass(frozen=True)
class Instance:
    name: str
    port: int
    process: recording.Process


def console_of(name: str) -> str:
    # Debian sends the console to the journal, so it is not among the log files.
    return f"../{name}/console.txt"


def create_base(run: Run, name: str) -> Path:
    base = run.folder / name
    shutil.copytree(CATALINA_HOME / "etc", base / "conf")
    shutil.copy(HERE / "server.xml", base / "conf")
    (base / "temp").mkdir()
    (run.logs / name).mkdir(parents=True)
    (base / "logs").symlink_to(run.logs / name)

    classes = base / "webapps" / "billing" / "WEB-INF" / "classes"
    servlet_api = CATALINA_HOME / "lib" / "servlet-api.jar"
    source = HERE / "InvoiceServlet.java"
    subprocess.run(["javac", "-cp", servlet_api, "-d", classes, source], check=True)
    return base


def start_instance(run: Run, base: Path, case: str) -> Instance:
    port = recording.free_port()
    with (base / "conf" / "catalina.properties").open("a") as properties:
        properties.write("\n" + PROPERTIES.get(case, ""))

    run.environment["CATALINA_BASE"] = str(base)
    run.environment["CATALINA_OPTS"] = f"-Xmx256m -Dhttp.port={port}"
    process = run.start(console_of(base.name), CATALINA_HOME / "bin" / "catalina.sh", "run")
    return Instance(base.name, port, process)


def freeze(instance: Instance) -> Answer:
    time.sleep(FAULT_AFTER_SECONDS)
    instance.process.send_signal(signal.SIGSTOP)
    try:
        time.sleep(PAUSE_SECONDS)
    finally:
        instance.process.send_signal(signal.SIGCONT)

    planted = f"The JVM of {instance.name} was frozen with SIGSTOP for {PAUSE_SECONDS} s."
    culprits = [instance.name, f"{recording.LOOPBACK}-{instance.port}"]
    return Answer("pause", planted, culprits, PAUSE_SECONDS)


def reload_templates(instance: Instance) -> Answer:
    time.sleep(FAULT_AFTER_SECONDS)
    http_load.send(http_load.Request(instance.port, "POST", RELOAD_PATH))

    planted = (
        f"A template reload on {instance.name} held the write lock for {RELOAD_SECONDS} s, "
        "while every rendering there needed the read lock."
    )
    return Answer("lock-wait", planted, [RELOAD_PATH, "ReentrantReadWriteLock"], RELOAD_SECONDS)


def disturb(instances: list[Instance], case: str) -> Answer:
    if case == "pause":
        return freeze(instances[0])
    if case == "lock-wait":
        return reload_templates(instances[1])
    return recording.HEALTHY


def blame_straggler(replies: list[http_load.Reply]) -> Answer:
    others = [reply for reply in replies if not reply.request.path.endswith(SLOW_INVOICE)]
    lost = http_load.elapsed_seconds(replies) - http_load.elapsed_seconds(others)
    planted = f"Invoice {SLOW_INVOICE} took {SLOW_SECONDS} s to render and ended the batch alone."
    return Answer("straggler", planted, [SLOW_INVOICE], round(lost, 1))


def run_case(run: Run, case: str) -> Answer:
    bases = [create_base(run, name) for name in INSTANCES]
    instances = [start_instance(run, base, case) for base in bases]
    for instance in instances:
        run.wait_for_text(console_of(instance.name), "Server startup in")

    requests = [
        http_load.Request(instance.port, "GET", f"/billing/invoices/{invoice}")
        for invoice, instance in zip(INVOICES, itertools.cycle(instances))
    ]

    with ThreadPoolExecutor() as background:
        disturbance = background.submit(disturb, instances, case)
        replies = http_load.send_all(requests, CLIENTS)

    if case == "straggler":
        return blame_straggler(replies)
    return disturbance.result()


def main() -> None:
    out_folder, cases = recording.parse_arguments(CASES)
    if not (CATALINA_HOME / "etc").is_dir() or shutil.which("javac") is None:
        sys.exit("Tomcat or javac is missing: install Debian's tomcat10 and default-jdk-headless")

    for case in cases:
        with recording.record(out_folder / f"tomcat-{case}") as run:
            run.answer = run_case(run, case)


if __name__ == "__main__":
    main()
