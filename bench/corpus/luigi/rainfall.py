"""A Luigi pipeline: fetch and clean each station's data, then summarise."""

import os
import random
import time
from pathlib import Path

from luigi import IntParameter, LocalTarget, Task  # type: ignore

FAULT = os.environ["PLANTED_FAULT"]
STATIONS = 21
JITTER = 0.2
LARGE_STATION = 7
LARGE_SECONDS = 38
FLAKY_STATIONS = (3, 10, 16)
FAILURES = 3
TIMEOUT_SECONDS = 4


class Step(Task):  # type: ignore[misc]
    usual_seconds = 2.0

    def seconds(self) -> float:
        return self.usual_seconds

    def output(self) -> LocalTarget:
        return LocalTarget(f"output/{self.task_id}")

    def run(self) -> None:
        time.sleep(self.seconds() * random.uniform(1 - JITTER, 1 + JITTER))
        with self.output().open("w") as output:
            output.write(self.task_id)


class FetchStation(Step):
    station = IntParameter()
    usual_seconds = 1.5

    def run(self) -> None:
        if FAULT == "retries" and self.station in FLAKY_STATIONS:
            self.download()
        super().run()

    def download(self) -> None:
        # A retry may run on any worker, so the count lives in their shared folder.
        for attempt in range(FAILURES):
            marker = Path(f"failed-{self.station}-{attempt}")
            if not marker.exists():
                marker.touch()
                time.sleep(TIMEOUT_SECONDS)
                raise TimeoutError("gauge archive did not answer")


class CleanStation(Step):
    station = IntParameter()

    def requires(self) -> Task:
        return FetchStation(self.station)

    def seconds(self) -> float:
        if FAULT == "straggler" and self.station == LARGE_STATION:
            return LARGE_SECONDS
        return self.usual_seconds


class Summary(Step):
    def requires(self) -> list[Task]:
        return [CleanStation(station) for station in range(STATIONS)]
