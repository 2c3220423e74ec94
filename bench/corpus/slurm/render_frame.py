#!/usr/bin/python3
"""A Slurm job that renders the frame given as its argument."""

import os
import random
import sys
import time

FAULT = os.environ["PLANTED_FAULT"]
FRAME_SECONDS = 3.0
JITTER = 0.2
SLOW_NODE = "alder"
SLOWDOWN = 7
LARGE_FRAME = "22"
LARGE_SECONDS = 30


def seconds_for(frame: str) -> float:
    if FAULT == "straggler" and frame == LARGE_FRAME:
        return LARGE_SECONDS
    if FAULT == "slow-worker" and os.environ["SLURMD_NODENAME"] == SLOW_NODE:
        return FRAME_SECONDS * SLOWDOWN
    return FRAME_SECONDS


if __name__ == "__main__":
    time.sleep(seconds_for(sys.argv[1]) * random.uniform(1 - JITTER, 1 + JITTER))
