"""A Dask client that fetches, reprojects and indexes map tiles, then joins them."""

import os
import random
import sys
import time
from pathlib import Path

from distributed import Client, Lock, get_worker  # type: ignore

FAULT = os.environ["PLANTED_FAULT"]
TILES = 48
FETCH_SECONDS = 0.8
REPROJECT_SECONDS = 1.5
INDEX_SECONDS = 0.05
JOIN_SECONDS = 1.0
JITTER = 0.2
SLOW_WORKER = "cedar"
SLOWDOWN = 10
ODD_TILE = 30
LARGE_SECONDS = 26
HOLD_SECONDS = 18
INDEX_LOCK = "mosaic-index"


def work(seconds: float) -> None:
    if FAULT == "slow-worker" and get_worker().name == SLOW_WORKER:
        seconds *= SLOWDOWN

    time.sleep(seconds * random.uniform(1 - JITTER, 1 + JITTER))


def fetch(tile: int) -> int:
    work(FETCH_SECONDS)
    return tile


def reproject(tile: int) -> int:
    is_large = FAULT == "straggler" and tile == ODD_TILE
    work(LARGE_SECONDS if is_large else REPROJECT_SECONDS)

    holds_on = FAULT == "lock-wait" and tile == ODD_TILE
    with Lock(INDEX_LOCK):
        time.sleep(HOLD_SECONDS if holds_on else INDEX_SECONDS)
    return tile


def join(tiles: list[int]) -> int:
    work(JOIN_SECONDS)
    return len(tiles)


def build_mosaic(scheduler: str, odd_key_file: Path) -> None:
    with Client(scheduler) as client:
        fetched = client.map(fetch, range(TILES))
        reprojected = client.map(reproject, fetched)
        odd_key_file.write_text(reprojected[ODD_TILE].key)
        print("Joined", client.submit(join, reprojected).result(), "tiles")


if __name__ == "__main__":
    build_mosaic(sys.argv[1], Path(sys.argv[2]))
