"""Record three Celery workers with a Redis broker."""

import re
import sys
import time
from functools import partial
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parent.parent))

from batch import WORKERS, Outcome, fault, freeze, record_cases, seconds_to_finish  # noqa: E402
from recording import HEALTHY, Answer, Process, Run, install, start_redis  # noqa: E402

HERE = Path(__file__).resolve().parent
PACKAGES = ("python=3.11", "celery=5.6.3", "redis-py=7.4.0", "redis-server=8.8.0")
CASES = ("healthy", "straggler", "slow-worker", "retries", "pause")
CONCURRENCY = 2
PAUSED_WORKER = "cedar"
SECONDS_BEFORE_PAUSE = 9
PAUSE_SECONDS = 24

# A task's result is its digest's number, and newsletter.py makes digest 44 the large one.
LARGE_TASK = r"render\[(\S+)\] succeeded in \S+ 44\n"
RETRIED_TASK = r"deliver\[(\S+)\] retry"


def start_worker(run: Run, programs: Path, name: str) -> Process:
    # %I gives each pool process a file of its own.
    return run.start(
        f"{name}/stdout",
        programs / "celery", "--app", "newsletter", "worker", "--loglevel", "INFO",
        "--hostname", f"{name}@%h", "--concurrency", CONCURRENCY,
        "--logfile", run.logs / name / "%n%I.log",
    )


def task_ids(run: Run, pattern: str) -> list[str]:
    text = "".join(log.read_text() for log in run.logs.glob("*/*.log"))
    ids = sorted(set(re.findall(pattern, text)))
    if not ids:
        raise LookupError(f"{run.logs}: no worker's log matches {pattern!r}")
    return ids


def answer_for(run: Run, case: str) -> Answer:
    if case == "straggler":
        planted = "One render task takes about 22 s, not 1.6 s."
        return fault(case, planted, *task_ids(run, LARGE_TASK))

    if case == "slow-worker":
        return fault(case, "One worker takes 6 times as long over every task.", "birch")

    if case == "retries":
        planted = "Three deliver tasks fail one to three times and wait 5 s for each retry."
        return fault(case, planted, "ConnectionError", *task_ids(run, RETRIED_TASK))

    if case == "pause":
        planted = f"One worker and its pool are stopped for {PAUSE_SECONDS} s, holding tasks."
        return fault(case, planted, PAUSED_WORKER)

    return HEALTHY


def run_case(programs: Path, run: Run, case: str) -> Outcome:
    redis_url = start_redis(run, programs)
    run.environment.update(PLANTED_FAULT=case, PYTHONPATH=str(HERE), REDIS_URL=redis_url)
    workers = {name: start_worker(run, programs, name) for name in WORKERS}
    for name in WORKERS:
        run.wait_for_text(f"{name}/{name}.log", " ready.")

    send_batch = "import newsletter; newsletter.send_batch()"
    client = run.start("client/client.log", programs / "python", "-c", send_batch)
    run.wait_for_text("alder/alder.log", "] received")
    started = time.monotonic()

    if case == "pause":
        time.sleep(SECONDS_BEFORE_PAUSE)
        freeze(workers[PAUSED_WORKER], PAUSE_SECONDS)

    return Outcome(seconds_to_finish([client], started), answer_for(run, case))


if __name__ == "__main__":
    record_cases("celery", CASES, partial(run_case, install("celery", *PACKAGES) / "bin"))
