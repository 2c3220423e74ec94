"""Record a Slurm controller and three nodes. Needs root, as slurmd does."""

import os
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parent.parent))

from batch import WORKERS, Outcome, fault, freeze, record_cases  # noqa: E402
from recording import HEALTHY, Answer, Process, Run, wait_until  # noqa: E402

HERE = Path(__file__).resolve().parent
CASES = ("healthy", "straggler", "slow-worker", "queueing", "pause")
CONTROLLER_LOG = "controller/slurmctld.log"
FRAMES = 36
HIGHMEM_EVERY = 3
LARGE_FRAME = 22
SECONDS_BEFORE_PAUSE = 8
PAUSE_SECONDS = 18


def configure(run: Run, case: str) -> None:
    highmem = "Nodes=cedar MaxCPUsPerNode=1" if case == "queueing" else "Nodes=ALL"
    text = (HERE / "slurm.conf.in").read_text()
    text = text.replace("@HOST@", socket.gethostname().partition(".")[0])
    text = text.replace("@RUN@", str(run.folder))
    text = text.replace("@HIGHMEM@", highmem)

    settings = run.folder / "slurm.conf"
    settings.write_text(text)
    run.environment.update(PLANTED_FAULT=case, SLURM_CONF=str(settings))


def start_daemon(run: Run, name: str, *command: str) -> Process:
    # In the foreground a daemon repeats its log file on the console, which is not kept.
    (run.logs / name).mkdir(parents=True)
    return run.start(f"../{name}-console.log", *command, "-D")


def ask(run: Run, *command: object) -> str:
    words = [str(word) for word in command]
    return subprocess.check_output(words, env=run.environment, cwd=run.folder, text=True).strip()


def submit(run: Run, frame: int) -> str:
    """Submit a frame and return its job's id."""
    partition = "general" if frame % HIGHMEM_EVERY else "highmem"
    return ask(run, "sbatch", "--parsable", "-p", partition, HERE / "render_frame.py", frame)


def answer_for(case: str, jobs: list[str]) -> Answer:
    if case == "straggler":
        return fault(case, "One job takes about 30 s, not 3 s.", jobs[LARGE_FRAME])

    if case == "slow-worker":
        return fault(case, "One node takes 7 times as long over every job.", "alder")

    if case == "queueing":
        planted = "The partition that a third of the jobs need has one CPU, not six."
        return fault(case, planted, "highmem")

    if case == "pause":
        planted = f"The controller is stopped for {PAUSE_SECONDS} s, so no job starts or ends."
        return fault(case, planted, "slurmctld", "controller")

    return HEALTHY


def run_case(run: Run, case: str) -> Outcome:
    configure(run, case)
    controller = start_daemon(run, "controller", "slurmctld")
    run.wait_for_text(CONTROLLER_LOG, "Running as primary controller")
    for name in WORKERS:
        start_daemon(run, name, "slurmd", "-N", name)
    wait_until(lambda: ask(run, "sinfo", "--noheader", "--format=%T") == "idle", "idle nodes")

    started = time.monotonic()
    jobs = [submit(run, frame) for frame in range(FRAMES)]
    if case == "pause":
        time.sleep(SECONDS_BEFORE_PAUSE)
        freeze(controller, PAUSE_SECONDS)

    run.wait_for_text(CONTROLLER_LOG, "WEXITSTATUS 0", FRAMES)
    seconds = time.monotonic() - started
    wait_until(lambda: not ask(run, "squeue", "--noheader"), "an empty queue")
    return Outcome(seconds, answer_for(case, jobs))


if __name__ == "__main__":
    if os.geteuid() != 0 or not all(map(shutil.which, ("slurmctld", "slurmd", "sbatch"))):
        sys.exit("Run this as root, with Debian's slurmctld, slurmd and slurm-client installed")
    record_cases("slurm", CASES, run_case)
