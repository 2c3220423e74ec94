#!/usr/bin/env python3
"""Times `statements` beside javap and on Spark's jars, and scores `requests` on real servers."""
import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from jvm.score import Score, score
from jvm.servers import SERVERS, SPARK, libraries, spark_jars
from logs import measure, race
from spark.launch import find_spark

RECORDER = Path(__file__).parent / "jvm" / "record.py"
ZOOKEEPER = "zookeeper-3.8.0"
SPARK_SECONDS_ALLOWED = 60
SPARK_MEGABYTES_ALLOWED = 2048


def count_statements(program: Path, jars: list[Path]) -> int:
    count = subprocess.check_output([program, "statements", "--json", *jars]).count(b'"site"')
    if not count:
        raise SystemExit(f"not timed: the program finds no statement in {jars[0]}")
    return count


def class_names(jar: Path) -> list[str]:
    entries = subprocess.check_output(["jar", "tf", jar], text=True).splitlines()
    return [entry.removesuffix(".class") for entry in entries if entry.endswith(".class")]


def time_beside_javap(program: Path, rounds: int, home: Path) -> None:
    [jar] = libraries([ZOOKEEPER])
    classes = class_names(jar)
    print(f"{jar.name}: {len(classes):,} classes, "
          f"{count_statements(program, [jar]):,} statements.\n")

    costs = race({"lagstitch statements": [str(program), "statements", str(jar)],
                  "javap -p -c": ["javap", "-p", "-c", "-cp", str(jar), *classes]}, rounds, home)
    peer = costs["javap -p -c"]

    print("| Command | CPU s | Wall s | Peak MB | Times javap, by wall |\n|---|---|---|---|---|")
    for name, cost in costs.items():
        print(f"| {name} | {cost.cpu:.3f} | {cost.wall:.3f} | {cost.megabytes:.0f} "
              f"| {peer.wall / cost.wall:.1f} |")


def time_on_spark(program: Path, spark: Path, home: Path) -> bool:
    """Returns whether the analysis stayed within its limits."""
    jars = spark_jars(spark)
    count = count_statements(program, jars)
    cost = measure([str(program), "statements", "-o", str(home / "model"), *map(str, jars)], home)

    print(f"\nSpark's {len(jars)} jars: {count:,} statements and their model in "
          f"{cost.wall:.1f} s ({cost.cpu:.1f} s of CPU), with a peak of {cost.megabytes:.0f} MB.")
    return cost.wall <= SPARK_SECONDS_ALLOWED and cost.megabytes <= SPARK_MEGABYTES_ALLOWED


def record_missing(recordings: Path, spark: Path | None) -> None:
    for name, server in SERVERS.items():
        if (recordings / name / "truth.csv").exists() or (server is SPARK and not spark):
            continue

        options = ["--spark", str(spark)] if spark else []
        if subprocess.call([sys.executable, RECORDER, name, recordings / name, *options]):
            raise SystemExit(1)


def percent(part: int, whole: int) -> str:
    return f"{100 * part / whole:.1f}" if whole else "-"


def print_scores(scores: dict[str, Score]) -> None:
    print("\n| Server | Records | Matched % | True statement % | With a known request "
          "| Right request % |\n|---|---|---|---|---|---|")
    for name, counts in scores.items():
        print(f"| {name} | {counts.records:,} | {percent(counts.matched, counts.records)} "
              f"| {percent(counts.true_site, counts.records)} | {counts.with_request:,} "
              f"| {percent(counts.right_request, counts.with_request)} |")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--spark", type=Path, metavar="DIR",
                        help="a conda environment with pyspark")
    parser.add_argument("--recordings", type=Path, metavar="DIR",
                        help="keep the recordings here, and reuse those that exist")
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    program = arguments.program.resolve()
    spark = arguments.spark or find_spark(program.parent)
    if not spark:
        print("Spark comes from conda-forge, and micromamba is absent: "
              "it is neither timed nor recorded.\n")

    with tempfile.TemporaryDirectory() as folder:
        time_beside_javap(program, arguments.rounds, Path(folder))
        within_limits = not spark or time_on_spark(program, spark, Path(folder))

        recordings = (arguments.recordings or Path(folder)).resolve()
        record_missing(recordings, spark)
        print_scores({truth.parent.name: score(program, truth.parent)
                      for truth in sorted(recordings.glob("*/truth.csv"))})

    if not within_limits:
        raise SystemExit(f"Spark's jars took over {SPARK_SECONDS_ALLOWED} s "
                         f"or {SPARK_MEGABYTES_ALLOWED} MB")


if __name__ == "__main__":
    main()
