"""Record a Makeflow manager and three Work Queue workers."""

import shutil
import sys
import time
from functools import partial
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parent.parent))

from batch import WORKERS, Outcome, fault, freeze, record_cases, seconds_to_finish  # noqa: E402
from recording import HEALTHY, LOOPBACK, Answer, Process, Run, free_port, install  # noqa: E402

HERE = Path(__file__).resolve().parent
PACKAGES = ("python=3.11", "ndcctools=7.16.4")
CASES = ("healthy", "slow-worker", "retries", "queueing", "pause")
DEBUG_LOG = "manager/makeflow.debug"
SAMPLES = [f"s{number:02}" for number in range(27)]
FLAKY_SAMPLES = ("s05", "s14", "s22")
WORKER_CORES = 2
SLOW_WORKER = "birch"
PAUSED_WORKER = "alder"
SECONDS_BEFORE_PAUSE = 12
PAUSE_SECONDS = 24


def category(name: str, cores: int) -> str:
    return f'CATEGORY="{name}"\nCORES={cores}\nMEMORY=100\nDISK=10\n'


def rule(step: str, sample: str, inputs: list[str]) -> str:
    output = f"{sample}.{step}"
    return f"{output}: sequence.py {' '.join(inputs)}\n\t./sequence.py {step} {sample} {output}\n"


def write_workflow(run: Run, case: str) -> None:
    align_cores = WORKER_CORES if case == "queueing" else 1
    parts = [
        category("trim", 1),
        *(rule("trim", sample, []) for sample in SAMPLES),
        category("align", align_cores),
        *(rule("align", sample, [f"{sample}.trim"]) for sample in SAMPLES),
        category("merge", 1),
        rule("merge", "all", [f"{sample}.align" for sample in SAMPLES]),
    ]
    (run.folder / "samples.mf").write_text("\n".join(parts))
    shutil.copy(HERE / "sequence.py", run.folder)


def start_manager(run: Run, programs: Path, port: int) -> Process:
    # Without a project name, nothing is reported to a catalog server.
    logs = run.logs / "manager"
    return run.start(
        "manager/stdout",
        programs / "makeflow", "-T", "wq", "--port", port, "--retry",
        "-d", "makeflow_run", "-d", "wq", "-o", run.logs / DEBUG_LOG,
        "--makeflow-log", logs / "samples.makeflowlog", "--batch-log", logs / "samples.wqlog",
        "samples.mf",
    )


def start_worker(run: Run, programs: Path, name: str, port: int) -> Process:
    (run.folder / name).mkdir()
    return run.start(
        f"{name}/worker.log",
        programs / "work_queue_worker", "-d", "wq", "--workdir", run.folder / name,
        "--cores", WORKER_CORES, "--memory", 1000, "--disk", 1000, LOOPBACK, port,
    )


def names_of(run: Run, worker: str) -> list[str]:
    log = f"{worker}/worker.log"
    return [worker, *run.find(log, r"via local address (\S+)"), *run.find(log, r"worker-id (\S+)")]


def answer_for(run: Run, case: str) -> Answer:
    if case == "slow-worker":
        planted = "One worker takes 7 times as long over every task."
        return fault(case, planted, *names_of(run, SLOW_WORKER))

    if case == "retries":
        planted = "Three align rules each fail four times, after 5 s, and then succeed."
        outputs = [f"{sample}.align" for sample in FLAKY_SAMPLES]
        rules = run.find("manager/stdout", r"(rule \d+) failed")
        return fault(case, planted, "reference server did not answer", *outputs, *rules)

    if case == "queueing":
        planted = "Each align rule claims a whole worker, so three run at a time, not six."
        return fault(case, planted, "align")

    if case == "pause":
        planted = f"One worker and its tasks are stopped for {PAUSE_SECONDS} s."
        return fault(case, planted, *names_of(run, PAUSED_WORKER))

    return HEALTHY


def run_case(programs: Path, run: Run, case: str) -> Outcome:
    run.environment.update(PLANTED_FAULT=case, SHARED_FOLDER=str(run.folder))
    write_workflow(run, case)
    port = free_port()
    manager = start_manager(run, programs, port)
    run.wait_for_text(DEBUG_LOG, "listening on port")
    started = time.monotonic()
    workers = {name: start_worker(run, programs, name, port) for name in WORKERS}

    if case == "pause":
        time.sleep(SECONDS_BEFORE_PAUSE)
        freeze(workers[PAUSED_WORKER], PAUSE_SECONDS)

    return Outcome(seconds_to_finish([manager], started), answer_for(run, case))


if __name__ == "__main__":
    record_cases("makeflow", CASES, partial(run_case, install("makeflow", *PACKAGES) / "bin"))
