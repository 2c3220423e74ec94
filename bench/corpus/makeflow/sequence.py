#!/usr/bin/python3
"""One step of a sequencing workflow: `sequence.py STEP SAMPLE OUTPUT`."""

import os
import random
import sys
import time
from pathlib import Path

FAULT = os.environ["PLANTED_FAULT"]
SHARED_FOLDER = Path(os.environ["SHARED_FOLDER"])
SECONDS_BY_STEP = {"trim": 1.5, "align": 3.0, "merge": 1.0}
JITTER = 0.2
SLOW_WORKER = "birch"
SLOWDOWN = 7
FLAKY_SAMPLES = ("s05", "s14", "s22")
FAILURES = 4
TIMEOUT_SECONDS = 5


def work(seconds: float) -> None:
    # A task's sandbox lies in its worker's folder.
    if FAULT == "slow-worker" and SLOW_WORKER in Path.cwd().parts:
        seconds *= SLOWDOWN

    time.sleep(seconds * random.uniform(1 - JITTER, 1 + JITTER))


def fetch_reference(sample: str) -> None:
    # A retry may run on any worker, so the count lives in their shared folder.
    for attempt in range(FAILURES):
        marker = SHARED_FOLDER / f"failed-{sample}-{attempt}"
        if not marker.exists():
            marker.touch()
            work(TIMEOUT_SECONDS)
            sys.exit("reference server did not answer")


def run_step(step: str, sample: str, output: str) -> None:
    if FAULT == "retries" and step == "align" and sample in FLAKY_SAMPLES:
        fetch_reference(sample)

    work(SECONDS_BY_STEP[step])
    Path(output).write_text(sample)


if __name__ == "__main__":
    run_step(*sys.argv[1:])
