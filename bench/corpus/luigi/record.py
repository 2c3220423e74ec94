"""Record a central Luigi scheduler and three workers."""

import sys
import time
from functools import partial
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parent.parent))

from batch import WORKERS, Outcome, fault, record_cases, seconds_to_finish  # noqa: E402
from recording import HEALTHY, LOOPBACK, Answer, Process, Run, free_port, install  # noqa: E402

HERE = Path(__file__).resolve().parent
PACKAGES = ("python=3.11", "luigi=3.8.0")
CASES = ("healthy", "straggler", "retries", "lost-node")
SCHEDULER_LOG = "scheduler/luigid.log"
LOST_WORKER = "birch"
TASKS_BEFORE_KILL = 9
FLAKY_STATIONS = (3, 10, 16)


def start_scheduler(run: Run, programs: Path) -> int:
    port = free_port()
    run.start(
        SCHEDULER_LOG,
        programs / "luigid", "--address", LOOPBACK, "--port", port,
        "--state-path", run.folder / "state.pickle",
    )
    run.wait_for_text(SCHEDULER_LOG, "Scheduler starting up")
    return port


def start_worker(run: Run, programs: Path, name: str, port: int) -> Process:
    return run.start(
        f"{name}/worker.log",
        programs / "luigi", "--module", "rainfall", "Summary",
        "--scheduler-host", LOOPBACK, "--scheduler-port", port,
        "--logging-conf-file", HERE / "logging.ini",
        "--no-lock",  # The workers share one command line.
    )


def names_of(family: str, station: int) -> list[str]:
    return [f"{family}(station={station})", f"{family}_{station}_"]


def answer_for(run: Run, case: str) -> Answer:
    if case == "straggler":
        planted = "One CleanStation task takes about 38 s, not 2 s."
        return fault(case, planted, *names_of("CleanStation", 7))

    if case == "retries":
        planted = "Three FetchStation tasks each time out three times, after 4 s, and then succeed."
        names = [name for station in FLAKY_STATIONS for name in names_of("FetchStation", station)]
        return fault(case, planted, "TimeoutError", *names)

    if case == "lost-node":
        planted = "One worker is killed in a task, which the scheduler gives to another much later."
        salt = run.find(f"{LOST_WORKER}/worker.log", r"salt=(\d+)")[0]
        return fault(case, planted, LOST_WORKER, salt)

    return HEALTHY


def run_case(programs: Path, run: Run, case: str) -> Outcome:
    run.environment.update(
        PLANTED_FAULT=case, PYTHONPATH=str(HERE), LUIGI_CONFIG_PATH=str(HERE / "luigi.cfg"),
    )
    port = start_scheduler(run, programs)
    workers = {name: start_worker(run, programs, name, port) for name in WORKERS}
    run.wait_for_text("alder/worker.log", "Done scheduling tasks")
    started = time.monotonic()

    if case == "lost-node":
        run.wait_for_text(f"{LOST_WORKER}/worker.log", ") running ", TASKS_BEFORE_KILL)
        workers.pop(LOST_WORKER).kill()

    seconds = seconds_to_finish(workers.values(), started)
    # A worker that gives up on its tasks also exits with 0.
    if not any((run.folder / "output").glob("Summary*")):
        raise RuntimeError(f"{run.logs}: the workers ended without running Summary")

    return Outcome(seconds, answer_for(run, case))


if __name__ == "__main__":
    record_cases("luigi", CASES, partial(run_case, install("luigi", *PACKAGES) / "bin"))
