"""Record a Dask scheduler and three workers."""

import sys
import time
from functools import partial
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parent.parent))

from batch import WORKERS, Outcome, fault, record_cases, seconds_to_finish  # noqa: E402
from recording import HEALTHY, LOOPBACK, Answer, Process, Run, free_port, install  # noqa: E402

HERE = Path(__file__).resolve().parent
PACKAGES = ("python=3.11", "distributed=2026.8.0")
CASES = ("healthy", "straggler", "slow-worker", "lock-wait", "lost-node")
SCHEDULER_LOG = "scheduler/scheduler.log"
ODD_KEY_FILE = "odd-key.txt"
THREADS = 2
SLOW_WORKER = "cedar"
LOST_WORKER = "alder"
TASKS_BEFORE_KILL = 88
NO_DASHBOARD = ("--no-dashboard", "--dashboard-address", f"{LOOPBACK}:0")


def start_scheduler(run: Run, programs: Path) -> str:
    port = free_port()
    run.start(
        SCHEDULER_LOG,
        programs / "dask", "scheduler", "--host", LOOPBACK, "--port", port, *NO_DASHBOARD,
    )
    run.wait_for_text(SCHEDULER_LOG, "Scheduler at")
    return f"tcp://{LOOPBACK}:{port}"


def start_worker(run: Run, programs: Path, scheduler: str, name: str) -> Process:
    # Without a nanny, a killed worker stays dead, as it would on a lost machine.
    return run.start(
        f"{name}/worker.log",
        programs / "dask", "worker", scheduler, "--name", name, "--host", LOOPBACK,
        "--nthreads", THREADS, "--no-nanny", "--local-directory", run.folder / name, *NO_DASHBOARD,
    )


def names_of(run: Run, worker: str) -> list[str]:
    return [worker, run.find(f"{worker}/worker.log", r"Start worker at: +tcp://(\S+)")[0]]


def answer_for(run: Run, case: str) -> Answer:
    odd_task = (run.folder / ODD_KEY_FILE).read_text()
    if case == "straggler":
        return fault(case, "One reproject task takes about 26 s, not 1.5 s.", odd_task)

    if case == "slow-worker":
        planted = "One worker takes 10 times as long over every task."
        return fault(case, planted, *names_of(run, SLOW_WORKER))

    if case == "lock-wait":
        planted = "One reproject task holds a lock that all of them need for 18 s, not 0.05 s."
        return fault(case, planted, "mosaic-index", odd_task)

    if case == "lost-node":
        planted = "One worker is killed late in the run, so the results it held are computed again."
        return fault(case, planted, *names_of(run, LOST_WORKER))

    return HEALTHY


def run_case(programs: Path, run: Run, case: str) -> Outcome:
    run.environment.update(PLANTED_FAULT=case, DASK_CONFIG=str(HERE / "logging.yaml"))
    scheduler = start_scheduler(run, programs)
    workers = {name: start_worker(run, programs, scheduler, name) for name in WORKERS}
    run.wait_for_text(SCHEDULER_LOG, "Starting worker compute stream", len(WORKERS))

    client = run.start(
        "client/client.log", programs / "python", HERE / "tile_mosaic.py", scheduler, ODD_KEY_FILE,
    )
    run.wait_for_text(SCHEDULER_LOG, "Receive client connection")
    started = time.monotonic()

    if case == "lost-node":
        run.wait_for_text(SCHEDULER_LOG, "Stimulus task finished", TASKS_BEFORE_KILL)
        workers[LOST_WORKER].kill()

    return Outcome(seconds_to_finish([client], started), answer_for(run, case))


if __name__ == "__main__":
    record_cases("dask", CASES, partial(run_case, install("dask", *PACKAGES) / "bin"))
