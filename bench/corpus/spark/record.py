"""Record a standalone Spark master, three workers and PySpark applications."""

import json
import re
import shutil
import signal
import sys
import time
from dataclasses import dataclass
from functools import partial
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parent.parent))

from batch import (  # noqa: E402
    WORKERS, Outcome, family_of, fault, record_cases, seconds_to_finish, send_signal,
)
from recording import HEALTHY, LOOPBACK, Answer, Process, Run, free_port, install  # noqa: E402

HERE = Path(__file__).resolve().parent
PACKAGES = ("python=3.11", "pyspark=4.1.2", "openjdk=17")
PYSPARK = "lib/python3.11/site-packages/pyspark"
MASTER_LOG = "master/master.log"
WORKER_CORES = 4
BUSY_PARTITION = 5
SLOW_EXECUTOR = "2"
LOST_WORKER = "birch"
TASKS_BEFORE_KILL = 44

# Up to a dozen JVMs share one small machine, so they skip the costly compiler.
JAVA_OPTIONS = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"


@dataclass(frozen=True)
class Setup:
    applications: tuple[str, ...]
    is_json: bool = False


SETUPS = {
    "healthy": Setup(("meter_billing",)),
    "straggler": Setup(("parcel_routes",)),
    "slow-worker": Setup(("meter_billing",), is_json=True),
    "retries": Setup(("scan_archive", "parcel_routes")),
    "lost-node": Setup(("meter_billing",)),
    "even-parcels": Setup(("parcel_routes",)),
    "two-applications": Setup(("scan_archive", "parcel_routes")),
}
CONTROLS = {"straggler": "even-parcels", "retries": "two-applications"}
CASES = [case for case in SETUPS if case not in CONTROLS.values()]


def make_spark_home(run: Run, prefix: Path) -> Path:
    """Leave out pyspark.zip, which every Python worker would spend seconds compiling."""
    home = run.folder / "spark"
    home.mkdir()
    for part in ("bin", "jars"):
        (home / part).symlink_to(prefix / PYSPARK / part)
    return home


def configure(run: Run, prefix: Path, case: str) -> None:
    is_json = SETUPS[case].is_json
    settings = run.folder / "conf"
    settings.mkdir()

    layout = "log4j2-json.properties" if is_json else "log4j2.properties"
    shutil.copy(HERE / layout, settings / "log4j2.properties")
    (settings / "spark-defaults.conf").write_text(
        (HERE / "spark-defaults.conf").read_text()
        + f"spark.log.structuredLogging.enabled {json.dumps(is_json)}\n"
        + f"spark.driver.extraJavaOptions {JAVA_OPTIONS}\n"
        + f"spark.executor.extraJavaOptions {JAVA_OPTIONS}\n"
    )

    run.environment.update(
        JAVA_HOME=str(prefix / "lib" / "jvm"),
        PLANTED_FAULT=case,
        PYSPARK_PYTHON=str(prefix / "bin" / "python"),
        PYTHONPATH=str(HERE),
        SPARK_CONF_DIR=str(settings),
        SPARK_DAEMON_JAVA_OPTS=JAVA_OPTIONS,
        SPARK_HOME=str(make_spark_home(run, prefix)),
        SPARK_LOCAL_DIRS=str(run.folder / "local"),
        SPARK_LOCAL_IP=LOOPBACK,
        SPARK_SCALA_VERSION="2.13",
    )


def start_daemon(run: Run, log_name: str, role: str, *arguments: object) -> Process:
    return run.start(
        log_name,
        Path(run.environment["SPARK_HOME"], "bin", "spark-class"),
        f"org.apache.spark.deploy.{role.lower()}.{role}",
        "--host", LOOPBACK, "--webui-port", free_port(), *arguments,
    )


def start_worker(run: Run, master: str, name: str) -> Process:
    return start_daemon(
        run, f"{name}/worker.log", "Worker",
        "--cores", WORKER_CORES, "--memory", "2g", "--work-dir", run.logs / name, master,
    )


def submit(run: Run, master: str, application: str) -> Process:
    return run.start(
        f"{application}/driver.log",
        Path(run.environment["SPARK_HOME"], "bin", "spark-submit"),
        "--master", master, HERE / f"{application}.py",
    )


def names_of_executor(run: Run, worker: str, executor: str) -> list[str]:
    worker_id = run.find(MASTER_LOG, rf"Launching executor \S+/{executor} on worker ([\w.-]+)")[0]
    return [f"executor {executor}", worker, worker_id]


def executor_folder(run: Run, worker: str, executor: str) -> Path:
    return min(run.logs.glob(f"{worker}/app-*/{executor}"))


def names_of_tasks(run: Run, application: str, pattern: str) -> list[str]:
    """Return each spelling of the tasks whose number and stage match a pattern."""
    names = []
    for task in run.find(f"{application}/driver.log", rf"{pattern} \(TID \d+\)"):
        names += re.findall(r"task \S+ in stage \S+|TID \d+", task)
    return names


def answer_for(run: Run, case: str) -> Answer:
    if case == "straggler":
        planted = "One depot has 62% of the parcels, so its task takes about 24 s, not 2 s."
        busy_task = rf"Finished task {BUSY_PARTITION}\.0 in stage 1\.0"
        return fault(case, planted, *names_of_tasks(run, "parcel_routes", busy_task))

    if case == "slow-worker":
        planted = "One executor takes 8 times as long over every task."
        worker = executor_folder(run, "*", SLOW_EXECUTOR).parent.parent.name
        return fault(case, planted, *names_of_executor(run, worker, SLOW_EXECUTOR))

    if case == "retries":
        planted = "In one of two applications, four tasks time out one to three times, after 6 s."
        failed = names_of_tasks(run, "scan_archive", r"Lost task \S+ in stage \S+")
        # Both applications number their tasks from 0, so a shared name blames neither.
        unique = [name for name in failed if name not in run.read("parcel_routes/driver.log")]
        return fault(case, planted, "TimeoutError", "page store did not answer", *unique)

    if case == "lost-node":
        planted = "One worker and its executor fall silent for good, and their work is done again."
        executor = executor_folder(run, LOST_WORKER, "*").name
        return fault(case, planted, *names_of_executor(run, LOST_WORKER, executor))

    return HEALTHY


def lose_worker(run: Run, worker: Process, drivers: list[Process], started: float) -> float:
    """Silence a worker as a power cut would, with no socket closed, and time the run."""
    run.wait_for_text("meter_billing/driver.log", "Finished task", TASKS_BEFORE_KILL)
    family = family_of(worker.pid)
    send_signal(family, signal.SIGSTOP)
    try:
        return seconds_to_finish(drivers, started)
    finally:
        send_signal(family, signal.SIGKILL)


def run_case(prefix: Path, run: Run, case: str) -> Outcome:
    configure(run, prefix, case)
    port = free_port()
    master = f"spark://{LOOPBACK}:{port}"
    start_daemon(run, MASTER_LOG, "Master", "--port", port)
    run.wait_for_text(MASTER_LOG, "I have been elected leader")
    workers = {name: start_worker(run, master, name) for name in WORKERS}
    run.wait_for_text(MASTER_LOG, "Registering worker", len(WORKERS))

    applications = SETUPS[case].applications
    drivers = [submit(run, master, application) for application in applications]
    run.wait_for_text(f"{applications[0]}/driver.log", "Starting job")
    started = time.monotonic()

    if case == "lost-node":
        seconds = lose_worker(run, workers[LOST_WORKER], drivers, started)
    else:
        seconds = seconds_to_finish(drivers, started)
    return Outcome(seconds, answer_for(run, case))


if __name__ == "__main__":
    record_cases("spark", CASES, partial(run_case, install("spark", *PACKAGES)), CONTROLS)
