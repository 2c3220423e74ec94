"""Record a MongoDB replica set of three and the checkout service that writes to it."""

import sys
import time
from functools import partial
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parent.parent))

from batch import WORKERS, Outcome, fault, record_cases, seconds_to_finish  # noqa: E402
from recording import (  # noqa: E402
    HEALTHY, LOOPBACK, Answer, Process, Run, finish, install,
)

HERE = Path(__file__).resolve().parent
PACKAGES = ("python=3.11", "mongodb=8.0", "pymongo=4")
CASES = ("healthy", "lock-wait", "lost-node", "retries")
# The network is private, so these ports are free.
PORTS = dict(zip(WORKERS, (27017, 27018, 27019)))
ADDRESSES = {name: f"{LOOPBACK}:{port}" for name, port in PORTS.items()}
PRIMARY = WORKERS[0]
CHECKOUT_LOG = "checkout/checkout.log"
CACHE_GB = 0.25
SECONDS_BEFORE_FAULT = 8
BACKUP_SECONDS = 14
HOT_SKU = "sku-1042"
HOT_SHARE = 0.25


def start_member(run: Run, programs: Path, name: str) -> Process:
    log = f"{name}/mongod.log"
    (run.folder / name).mkdir()
    member = run.start(
        log,
        programs / "mongod", "--replSet", "shop", "--dbpath", run.folder / name,
        "--bind_ip", LOOPBACK, "--port", PORTS[name], "--nounixsocket",
        "--wiredTigerCacheSizeGB", CACHE_GB,
    )
    run.wait_for_text(log, "Waiting for connections")
    return member


def administer(run: Run, programs: Path, *arguments: object) -> None:
    finish(run.start("../admin.log", programs / "python", HERE / "admin.py", *arguments))


def start_checkout(run: Run, programs: Path, case: str) -> Process:
    skew = [f"--hot-sku={HOT_SKU}", f"--hot-share={HOT_SHARE}"] if case == "retries" else []
    command = [programs / "python", HERE / "checkout.py", *skew, *ADDRESSES.values()]
    checkout = run.start(CHECKOUT_LOG, *command)
    run.wait_for_text(CHECKOUT_LOG, "placing order")
    return checkout


def answer_for(run: Run, case: str, primary: Process) -> Answer:
    if case == "lock-wait":
        planted = f"A backup holds the primary's fsync lock for {BACKUP_SECONDS} s."
        holders = run.find(f"{PRIMARY}/mongod.log", r'"ctx":"(conn\d+)".*"nightly-backup"')
        return fault(case, planted, "fsync", "nightly-backup", *holders)

    if case == "lost-node":
        planted = "The primary is killed, and writes wait until another member is elected."
        return fault(case, planted, PRIMARY, ADDRESSES[PRIMARY], str(primary.pid))

    if case == "retries":
        planted = f"{HOT_SHARE:.0%} of orders are for one item; they conflict and are retried."
        return fault(case, planted, HOT_SKU, "WriteConflict", "Write conflict")

    return HEALTHY


def run_case(programs: Path, run: Run, case: str) -> Outcome:
    members = {name: start_member(run, programs, name) for name in WORKERS}
    administer(run, programs, "initiate", *ADDRESSES.values())
    checkout = start_checkout(run, programs, case)
    started = time.monotonic()

    time.sleep(SECONDS_BEFORE_FAULT)
    if case == "lock-wait":
        administer(run, programs, "back-up", ADDRESSES[PRIMARY], BACKUP_SECONDS)
    if case == "lost-node":
        members[PRIMARY].kill()

    seconds = seconds_to_finish([checkout], started)

    # A real set keeps running, so its logs do not end in a shutdown and an election.
    for member in members.values():
        member.kill()

    return Outcome(seconds, answer_for(run, case, members[PRIMARY]))


if __name__ == "__main__":
    record_cases("mongodb", CASES, partial(run_case, install("mongodb", *PACKAGES) / "bin"))
