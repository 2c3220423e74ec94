"""One step of a sky survey: `survey.py STEP OUTPUT`. Sleeps stand in for the work."""

import os
import random
import sys
import time
from pathlib import Path

CROWDED_FIELD = os.environ["CROWDED_FIELD"]
FLAKY_FIELDS = os.environ["FLAKY_FIELDS"].split()
SECONDS_BY_STEP = {"fetch": 1.5, "stack": 3.5, "extract": 1.2, "merge": 1.0}
JITTER = 0.15
CROWDED_SLOWDOWN = 9
FAILURES = 4
TIMEOUT_SECONDS = 5


def work(seconds: float) -> None:
    time.sleep(seconds * random.uniform(1 - JITTER, 1 + JITTER))


def fail_at_first(field: str) -> None:
    # Each attempt is a new process, so files keep the count.
    for attempt in range(FAILURES):
        marker = Path(f"failed-{field}-{attempt}")
        if not marker.exists():
            marker.touch()
            work(TIMEOUT_SECONDS)
            sys.exit("archive closed the connection")


def run_step(step: str, output: Path) -> None:
    field = output.stem
    if step == "fetch" and field in FLAKY_FIELDS:
        fail_at_first(field)

    is_crowded = step == "stack" and field == CROWDED_FIELD
    work(SECONDS_BY_STEP[step] * (CROWDED_SLOWDOWN if is_crowded else 1))
    output.write_text(field)


if __name__ == "__main__":
    run_step(sys.argv[1], Path(sys.argv[2]))
