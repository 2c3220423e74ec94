"""Recording the cases of a batch system, each timed against a run without its fault."""

import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from recording import HEALTHY, Answer, Process, Run, finish, parse_arguments, record

WORKERS = ("alder", "birch", "cedar")
LEAST_SHARE_LOST = 0.25
SECONDS_FILE = "seconds.txt"

# With 127.0.0.1 alone, getaddrinfo concludes that the machine has no IPv4.
SECOND_LOOPBACK = "127.0.0.2/8"


@dataclass(frozen=True)
class Outcome:
    """How long the workload took, and its answer with lost_s still to be measured."""

    seconds: float
    answer: Answer


RunCase = Callable[[Run, str], Outcome]


def fault(cause: str, planted: str, *culprits: str) -> Answer:
    return Answer(cause, planted, list(dict.fromkeys(culprits)), 0)


def record_cases(
    system: str,
    cases: Collection[str],
    run_case: RunCase,
    controls: Mapping[str, str] | None = None,
) -> None:
    """Record the cases named on the command line.

    A case is timed against "healthy", unless `controls` names another faultless run for it.
    """
    out_folder, chosen = parse_arguments(cases)
    enter_private_network()

    def folder_of(case: str) -> Path:
        parent = out_folder if case in cases else out_folder / "controls"
        return parent / f"{system}-{case}"

    for case in chosen:
        control = (controls or {}).get(case, "healthy")
        timing = folder_of(control) / SECONDS_FILE
        if case == control or not timing.exists():
            record_control(folder_of(control), run_case, control)
        if case != control:
            record_fault(folder_of(case), run_case, case, float(timing.read_text()))


def record_control(folder: Path, run_case: RunCase, case: str) -> None:
    with record(folder) as run:
        seconds = run_case(run, case).seconds
        run.answer = HEALTHY

    (folder / SECONDS_FILE).write_text(f"{seconds:.1f}\n")
    print(f"{folder.name}: {seconds:.1f} s", flush=True)


def record_fault(folder: Path, run_case: RunCase, case: str, usual_seconds: float) -> None:
    with record(folder) as run:
        outcome = run_case(run, case)
        lost_s = round(outcome.seconds - usual_seconds, 1)
        cost = f"{folder.name}: {outcome.seconds:.1f} s, {lost_s} s lost"
        if lost_s < LEAST_SHARE_LOST * outcome.seconds:
            sys.exit(f"{cost}, under {LEAST_SHARE_LOST:.0%}: record it again on an idle machine")

        run.answer = replace(outcome.answer, lost_s=lost_s)

    print(cost, flush=True)


def enter_private_network() -> None:
    """Run this script again with loopback only, as some systems listen on every address."""
    if os.environ.get("CORPUS_PRIVATE_NETWORK") is None:
        os.environ["CORPUS_PRIVATE_NETWORK"] = "1"
        privilege = [] if os.geteuid() == 0 else ["--map-root-user"]
        os.execvp("unshare", ["unshare", *privilege, "--net", sys.executable, "-B", *sys.argv])

    if len(socket.if_nameindex()) > 1:
        sys.exit("this network has more than loopback: unset CORPUS_PRIVATE_NETWORK")

    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    subprocess.run(["ip", "address", "add", SECOND_LOOPBACK, "dev", "lo"], check=True)


def seconds_to_finish(processes: Iterable[Process], started: float) -> float:
    for process in processes:
        finish(process)
    return time.monotonic() - started


def family_of(pid: int) -> list[int]:
    """Return a process and all its descendants."""
    listing = subprocess.run(["ps", "-o", "pid=", "--ppid", str(pid)], capture_output=True)
    children = map(int, listing.stdout.split())
    return [pid, *(member for child in children for member in family_of(child))]


def send_signal(pids: Iterable[int], number: signal.Signals) -> None:
    for pid in pids:
        try:
            os.kill(pid, number)
        except ProcessLookupError:
            continue  # A task may end between the listing and the signal.


def freeze(process: Process, seconds: float) -> None:
    """Stop a process and its descendants for a while, as a stalled machine would."""
    family = family_of(process.pid)
    send_signal(family, signal.SIGSTOP)
    try:
        time.sleep(seconds)
    finally:
        send_signal(family, signal.SIGCONT)
