"""Two jobs: total the meter readings, then price the totals."""

from collections.abc import Iterable, Iterator
from operator import add

from pyspark import SparkContext  # type: ignore[import]

from pacing import work

READINGS = 7200
METERS = 360
READ_TASKS = 36
TOTAL_TASKS = 12
PRICE_TASKS = 18
TASK_SECONDS = 1.4
CENTS_PER_UNIT = 27

Usage = tuple[int, int]


def read(readings: Iterable[int]) -> Iterator[Usage]:
    work(TASK_SECONDS)
    for reading in readings:
        yield reading % METERS, reading % 17


def validate(totals: Iterable[Usage]) -> Iterator[Usage]:
    work(TASK_SECONDS)
    return (total for total in totals if total[1] > 0)


def price(totals: Iterable[Usage]) -> Iterator[int]:
    work(TASK_SECONDS)
    return (units * CENTS_PER_UNIT for _, units in totals)


with SparkContext(appName="MeterBilling") as context:
    usage = context.range(READINGS, numSlices=READ_TASKS).mapPartitions(read)
    summed = usage.reduceByKey(add, TOTAL_TASKS)
    billable = summed.mapPartitions(validate).collect()
    context.parallelize(billable, PRICE_TASKS).mapPartitions(price).sum()
