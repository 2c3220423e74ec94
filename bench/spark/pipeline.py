"""The Spark program of bench/whatif.py: a warm-up (stage 0), then stages 1 to 3, which sleep."""
import argparse
import statistics
import time
from collections.abc import Callable, Iterable

from pyspark import SparkContext  # type: ignore[import]

Rows = Iterable[tuple[int, int]]

WARM_UP_S = [0.3] * 8
STRAGGLER_S = 12.0
SLEEPS_S = {
    1: [2.4, 2.9, 2.1, 2.6, 3.0, 2.2, 2.7, 2.3, 2.5, 2.8, 2.0, 2.6, 2.4, 2.9, 2.2, 2.5],
    2: [1.8, 2.1, 1.7, 2.0, 1.9, STRAGGLER_S, 2.2, 1.8, 2.0, 1.6, 2.1, 1.9],
    3: [1.5, 1.2, 1.7, 1.4, 1.3, 1.6, 1.1, 1.5, 1.4, 1.8, 1.2, 1.6, 1.3, 1.5, 1.7, 1.4],
}


def sleeping(seconds: list[float]) -> Callable[[int, Rows], Rows]:
    def task(partition: int, rows: Rows) -> Rows:
        time.sleep(seconds[partition])
        return rows

    return task


def planned_sleeps() -> list[list[float]]:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--level", type=int, help="cut this stage's sleeps to their median")
    parser.add_argument("--halve", type=int, help="halve this stage's sleeps")
    arguments = parser.parse_args()

    sleeps = dict(SLEEPS_S)
    if arguments.level:
        median = statistics.median(sleeps[arguments.level])
        sleeps[arguments.level] = [min(seconds, median) for seconds in sleeps[arguments.level]]
    if arguments.halve:
        sleeps[arguments.halve] = [seconds / 2 for seconds in sleeps[arguments.halve]]
    return list(sleeps.values())


def main() -> None:
    first, *later = planned_sleeps()
    pairs = [(key, key) for key in range(96)]

    with SparkContext(appName="pipeline") as context:
        warm_up = context.parallelize(pairs, len(WARM_UP_S))
        warm_up.mapPartitionsWithIndex(sleeping(WARM_UP_S)).count()

        rows = context.parallelize(pairs, len(first)).mapPartitionsWithIndex(sleeping(first))
        for seconds in later:
            rows = rows.partitionBy(len(seconds)).mapPartitionsWithIndex(sleeping(seconds))
        rows.count()


if __name__ == "__main__":
    main()
