"""Two jobs: index the scanned pages, then convert them."""

from collections.abc import Iterable, Iterator

from pyspark import SparkContext, TaskContext  # type: ignore[import]

from pacing import FAULT, work

PAGES = 2000
INDEX_TASKS = 18
CONVERT_TASKS = 24
INDEX_SECONDS = 1.2
CONVERT_SECONDS = 2.0
TIMEOUT_SECONDS = 6.0
FAILURES_BY_BATCH = {4: 1, 11: 2, 17: 2, 23: 3}


def index(pages: Iterable[int]) -> Iterable[int]:
    work(INDEX_SECONDS)
    return pages


def convert(batch: int, pages: Iterable[int]) -> Iterator[int]:
    attempt = TaskContext.get().attemptNumber()
    if FAULT == "retries" and attempt < FAILURES_BY_BATCH.get(batch, 0):
        work(TIMEOUT_SECONDS)
        raise TimeoutError("page store did not answer")

    work(CONVERT_SECONDS)
    yield from pages


with SparkContext(appName="ScanArchive") as context:
    context.range(PAGES, numSlices=INDEX_TASKS).mapPartitions(index).count()
    scans = context.range(PAGES, numSlices=CONVERT_TASKS)
    scans.mapPartitionsWithIndex(convert).count()
