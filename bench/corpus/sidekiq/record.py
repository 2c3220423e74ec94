"""Record three Sidekiq processes as they render and send a batch of invoices."""

import shutil
import sys
import time
from functools import partial
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parent.parent))

from batch import WORKERS, Outcome, fault, freeze, record_cases  # noqa: E402
from recording import (  # noqa: E402
    HEALTHY, Answer, Process, Run, finish, install, start_redis, wait_until,
)

HERE = Path(__file__).resolve().parent
PACKAGES = ("redis-server=8.8.0",)
CASES = ("healthy", "slow-worker", "queueing", "pause")
INVOICES = 120
JOBS_PER_INVOICE = 2
CONCURRENCY = 4
SLOW_WORKER = "cedar"
SLOWDOWN = 10
ONLY_MAILER = "alder"
PAUSED_WORKER = "birch"
SECONDS_BEFORE_PAUSE = 7
PAUSE_SECONDS = 27


def log_of(worker: str) -> str:
    return f"{worker}/sidekiq.log"


def start_worker(run: Run, case: str, name: str) -> Process:
    queues = ["-q", "default,1"]
    if case != "queueing" or name == ONLY_MAILER:
        queues += ["-q", "mailers,1"]

    is_slow = case == "slow-worker" and name == SLOW_WORKER
    run.environment["SLOWDOWN"] = str(SLOWDOWN if is_slow else 1)
    worker = run.start(
        log_of(name),
        "sidekiq", "-r", HERE / "jobs.rb", "-e", "production", "-c", CONCURRENCY, *queues,
    )
    run.wait_for_text(log_of(name), "Booting Sidekiq")
    return worker


def jobs_done(run: Run) -> int:
    return sum(run.read(log_of(name)).count("INFO: done") for name in WORKERS)


def answer_for(case: str, workers: dict[str, Process]) -> Answer:
    if case == "slow-worker":
        planted = f"One process takes {SLOWDOWN} times as long over every job."
        return fault(case, planted, SLOW_WORKER, str(workers[SLOW_WORKER].pid))

    if case == "queueing":
        planted = "Only one process of three listens to the mailers queue; the others go idle."
        return fault(case, planted, "mailers", "SendInvoiceJob")

    if case == "pause":
        planted = f"One process is stopped for {PAUSE_SECONDS} s while it holds jobs."
        return fault(case, planted, PAUSED_WORKER, str(workers[PAUSED_WORKER].pid))

    return HEALTHY


def run_case(programs: Path, run: Run, case: str) -> Outcome:
    run.environment["REDIS_URL"] = start_redis(run, programs)
    workers = {name: start_worker(run, case, name) for name in WORKERS}
    started = time.monotonic()
    finish(run.start("billing/billing.log", "ruby", HERE / "enqueue.rb", INVOICES))

    if case == "pause":
        time.sleep(SECONDS_BEFORE_PAUSE)
        freeze(workers[PAUSED_WORKER], PAUSE_SECONDS)

    wait_until(lambda: jobs_done(run) == INVOICES * JOBS_PER_INVOICE, "every job to be done")
    return Outcome(time.monotonic() - started, answer_for(case, workers))


if __name__ == "__main__":
    if shutil.which("sidekiq") is None:
        sys.exit("Sidekiq is missing: install Debian's ruby-sidekiq package")
    record_cases("sidekiq", CASES, partial(run_case, install("sidekiq", *PACKAGES) / "bin"))
