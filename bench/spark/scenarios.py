"""The Spark programs behind the event logs of the tests. The first argument names one."""
import os
import sys
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from operator import add
from pathlib import Path

from pyspark import SparkContext  # type: ignore[import]
from pyspark.sql import SparkSession  # type: ignore[import]

SLOW_EXECUTOR = "1"
SLOWDOWN = 3
EXECUTORS = 2
PADDING = "padding " * 40_000

# Seven orders in ten belong to one customer, whose partition does not fit in memory.
SKEWED_QUERY = """
SELECT max(place) FROM (
    SELECT row_number() OVER (PARTITION BY customer ORDER BY receipt) AS place
    FROM (SELECT if(id % 10 < 7, 0, id % 1000) AS customer, md5(string(id)) AS receipt
          FROM range(0, 600000, 1, 4)))
"""


def sleep_job(context: SparkContext, tasks: int, seconds: float) -> None:
    context.parallelize(range(tasks), tasks).foreach(lambda _: time.sleep(seconds))


def tiny(context: SparkContext) -> None:
    def count_keys(numbers: Iterable[int]) -> list[tuple[int, int]]:
        time.sleep(0.3)
        return [(number % 8, 1) for number in numbers]

    context.parallelize(range(64), 4).mapPartitions(count_keys).reduceByKey(add, 4).collect()


def rolling(context: SparkContext) -> None:
    # Every job and stage repeats its properties in the log.
    context.setLocalProperty("padding", PADDING)
    for _ in range(3):
        tiny(context)


def unfinished(context: SparkContext) -> None:
    tiny(context)
    sleep_job(context, 200, 0.5)


def sql(context: SparkContext) -> None:
    context.setJobDescription("Rank each customer's orders")
    SparkSession(context).sql(SKEWED_QUERY).collect()


def slow_executor(context: SparkContext) -> None:
    def task(_: int) -> None:
        # A standalone executor works in a folder named after its id.
        is_slow = os.path.basename(os.getcwd()) == SLOW_EXECUTOR
        time.sleep(SLOWDOWN if is_slow else 1)

    # The tracker counts the driver too.
    while len(context._jsc.sc().statusTracker().getExecutorInfos()) <= EXECUTORS:
        time.sleep(0.1)

    context.parallelize(range(4), 4).foreach(task)
    context.parallelize(range(40), 40).foreach(task)


def concurrent(context: SparkContext) -> None:
    with ThreadPoolExecutor() as threads:
        jobs = [threads.submit(sleep_job, context, 10, 1.0),
                threads.submit(sleep_job, context, 6, 1.5)]
    for job in jobs:
        job.result()


def decode(context: SparkContext) -> None:
    """Writes the text of each log named in the arguments to LOG.text, with Spark's own codecs."""
    java = context._jvm
    files = java.org.apache.hadoop.fs.FileSystem.getLocal(context._jsc.hadoopConfiguration())
    reader = java.org.apache.spark.deploy.history.EventLogFileReader
    for log in sys.argv[2:]:
        stream = reader.openEventLog(java.org.apache.hadoop.fs.Path(log), files)
        Path(f"{log}.text").write_bytes(stream.readAllBytes())


SCENARIOS: list[Callable[[SparkContext], None]] = [
    tiny, rolling, unfinished, sql, slow_executor, concurrent, decode]


def main() -> None:
    name = sys.argv[1]
    scenario = {scenario.__name__: scenario for scenario in SCENARIOS}[name]
    with SparkContext(appName=name) as context:
        scenario(context)


if __name__ == "__main__":
    main()
