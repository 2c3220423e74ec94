"""Sleeps that stand in for task work."""

import os
import random
import time
from pathlib import Path

FAULT = os.environ["PLANTED_FAULT"]
SLOW_EXECUTOR = "2"
SLOWDOWN = 8
JITTER = 0.15


def work(seconds: float) -> None:
    # A standalone executor runs in a folder named after its id.
    if FAULT == "slow-worker" and Path.cwd().name == SLOW_EXECUTOR:
        seconds *= SLOWDOWN

    time.sleep(seconds * random.SystemRandom().uniform(1 - JITTER, 1 + JITTER))
