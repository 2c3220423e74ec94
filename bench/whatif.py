#!/usr/bin/env python3
"""Checks the predictions of `whatif` against Spark runs in which each change was really made."""
import argparse
import json
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

from spark.launch import Launcher, find_spark, named, read_events

ALLOWED_ERROR_PERCENT = 10
BASE_CORES = 4
MORE_CORES = 8
# As numbered in spark/pipeline.py.
HALVED_STAGE = 1
STRAGGLER_STAGE = 2


class Run(NamedTuple):
    log: str
    arguments: tuple[str, ...] = ()
    cores: int = BASE_CORES


class Change(NamedTuple):
    title: str
    question: tuple[str, str]
    run: Run


BASE = Run("base")
CHANGES = [
    Change("Straggler levelled", ("--level", f"stage {STRAGGLER_STAGE}"),
           Run("levelled", ("--level", str(STRAGGLER_STAGE)))),
    Change("A stage twice as fast", ("--faster", f"stage {HALVED_STAGE}=2"),
           Run("faster", ("--halve", str(HALVED_STAGE)))),
    Change("Cores doubled", ("--cores", str(MORE_CORES)), Run("cores", cores=MORE_CORES)),
]


def missing_runs(logs: Path) -> list[Run]:
    runs = [BASE, *(change.run for change in CHANGES)]
    return [run for run in runs if not (logs / run.log).exists()]


def record_missing(spark: Path, logs: Path) -> None:
    logs.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        launcher = Launcher(spark, Path(folder))
        for run in missing_runs(logs):
            written = Path(folder) / run.log
            launcher.run("pipeline.py", run.arguments, written,
                         {"spark.master": f"local[{run.cores}]"})
            shutil.move(next(written.glob("local-*")), logs / run.log)


def measured_seconds(log: Path) -> float:
    events = read_events(log)
    starts = named(events, "ApplicationStart")
    ends = named(events, "ApplicationEnd")
    if not starts or not ends:
        raise SystemExit(f"{log} is not the log of a whole run: delete it to record it again")
    return float(ends[0]["Timestamp"] - starts[0]["Timestamp"]) / 1000


def ask(program: Path, change: Change, log: Path) -> dict[str, Any]:
    command = [str(program), "whatif", "--json", *change.question, str(log)]
    answer: dict[str, Any] = json.loads(subprocess.check_output(command))
    return answer


def predicted_seconds(answer: dict[str, Any], change: Change) -> float:
    if change.run.cores == BASE_CORES:
        return float(answer["predicted_s"])
    curve = {point["cores"]: point["predicted_s"] for point in answer["curve"]}
    return float(curve[change.run.cores])


def compare(program: Path, logs: Path) -> None:
    answers = [ask(program, change, logs / BASE.log) for change in CHANGES]
    print(f"The base run took {answers[0]['actual_s']:.1f} s; "
          f"its replay is off by {answers[0]['replay_error']:.1%}.\n")

    print("| Change | Predicted s | Measured s | Error % |\n|---|---|---|---|")
    errors = []
    for change, answer in zip(CHANGES, answers):
        predicted = predicted_seconds(answer, change)
        measured = measured_seconds(logs / change.run.log)
        errors.append(100 * (predicted - measured) / measured)
        print(f"| {change.title} | {predicted:.1f} | {measured:.1f} | {errors[-1]:+.1f} |")

    if any(abs(error) > ALLOWED_ERROR_PERCENT for error in errors):
        raise SystemExit(f"a prediction is off by more than {ALLOWED_ERROR_PERCENT}%")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("--spark", type=Path, metavar="DIR",
                        help="a conda environment with pyspark and Java")
    parser.add_argument("--keep", type=Path, metavar="DIR",
                        help="keep the four event logs here, and reuse those that exist")
    arguments = parser.parse_args()
    program = arguments.program.resolve()

    with tempfile.TemporaryDirectory() as folder:
        logs = (arguments.keep or Path(folder)).resolve()
        if missing_runs(logs):
            spark = arguments.spark or find_spark(program.parent)
            if not spark:
                print("Spark comes from conda-forge, and micromamba is absent: no comparison.")
                return
            record_missing(spark, logs)
        compare(program, logs)


if __name__ == "__main__":
    main()
