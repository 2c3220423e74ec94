#!/usr/bin/env python3
"""Records tests/data/spark-events.tar.xz, and prints what its event logs hold."""
import argparse
import getpass
import os
import platform
import re
import signal
import subprocess
import time
from pathlib import Path

from launch import Event, Launcher, named, read_events

ARCHIVE = Path(__file__).resolve().parents[2] / "tests/data/spark-events.tar.xz"
SCRIPT = "scenarios.py"
KILLED_STAGE = 2
POLL_S = 0.2

REDACTED = {"spark.redaction.regex": ".*"}
SMALL_MEMORY = {"spark.driver.memory": "512m",
                "spark.memory.fraction": "0.1",
                "spark.buffer.pageSize": "256k",
                "spark.sql.shuffle.partitions": "8",
                "spark.sql.adaptive.coalescePartitions.enabled": "false"}
ROLLING = {"spark.eventLog.rolling.enabled": "true", "spark.eventLog.rolling.maxFileSize": "2m"}


def compressed(codec: str) -> dict[str, str]:
    return {"spark.eventLog.compress": "true", "spark.eventLog.compression.codec": codec}


# For each folder, its scenario and settings.
FIXTURES: dict[str, tuple[str, dict[str, str]]] = {
    "lz4": ("tiny", compressed("lz4")),
    "snappy": ("tiny", compressed("snappy")),
    "zstd": ("tiny", compressed("zstd")),
    "rolling": ("rolling", compressed("zstd") | ROLLING),
    "unfinished": ("unfinished", {}),
    "sql": ("sql", SMALL_MEMORY),
    "slow-executor": ("slow_executor", {"spark.master": "local-cluster[2,2,1024]"}),
    "concurrent": ("concurrent", {}),
}


def log_files(folder: Path) -> list[Path]:
    prefixes = ("local-", "app-", "events_")
    return sorted(path for path in folder.rglob("*")
                  if path.name.startswith(prefixes) and path.suffix != ".text")


def has_reached_killed_stage(folder: Path) -> bool:
    return any(end["Stage ID"] == KILLED_STAGE
               for log in log_files(folder) for end in named(read_events(log), "TaskEnd"))


def record(launcher: Launcher, folder: Path) -> None:
    scenario, settings = FIXTURES[folder.name]
    if scenario != "unfinished":
        launcher.run(SCRIPT, [scenario], folder, REDACTED | settings)
        return

    driver = launcher.start(SCRIPT, [scenario], folder, REDACTED | settings)
    while not has_reached_killed_stage(folder):
        if driver.poll() is not None:
            raise launcher.failure()
        time.sleep(POLL_S)
    os.killpg(driver.pid, signal.SIGKILL)
    driver.wait()


def decode(launcher: Launcher, logs: Path) -> None:
    launcher.run(SCRIPT, ["decode", *map(str, log_files(logs))], launcher.folder / "decoding", {})


def text_of(log: Path) -> Path:
    return log.with_name(f"{log.name}.text")


def require_anonymous(log: Path, spark: Path) -> None:
    text = text_of(log).read_text()
    for private in (platform.node(), platform.release(), getpass.getuser(), str(Path.home()),
                    str(spark.resolve()), str(ARCHIVE.parents[2])):
        # The dots spare class and setting names, such as fs.root.dir.
        if re.search(rf"(?<![\w.-]){re.escape(private)}(?![\w.-])", text):
            raise SystemExit(f"not packed: {text_of(log)} reveals {private!r}")


def print_counts(logs: Path) -> None:
    counted = ["JobStart", "JobEnd", "StageSubmitted", "StageCompleted", "TaskStart", "TaskEnd"]
    print("| Folder |", " | ".join(counted), "|\n|---|" + "---|" * len(counted))
    for name in FIXTURES:
        events: list[Event] = []
        for log in log_files(logs / name):
            events += read_events(text_of(log))
        print(f"| {name} |", " | ".join(str(len(named(events, kind))) for kind in counted), "|")


def pack(logs: Path) -> None:
    subprocess.run(["tar", "--create", "--xz", "--file", ARCHIVE, "--sort=name", "--owner=spark:0",
                    "--group=spark:0", "--exclude=*.text", *FIXTURES], cwd=logs, check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("spark", type=Path, help="a conda environment with pyspark and Java")
    parser.add_argument("--folder", type=Path, default=Path("/srv/spark-runs"),
                        help="a new folder to work in, whose path the logs will show")
    arguments = parser.parse_args()
    folder = arguments.folder.resolve()
    if folder.exists():
        raise SystemExit(f"{folder} exists: remove it, or name a new one with --folder")

    folder.mkdir(parents=True)
    launcher = Launcher(arguments.spark, folder)
    logs = folder / "logs"
    for name in FIXTURES:
        record(launcher, logs / name)

    decode(launcher, logs)
    for log in log_files(logs):
        require_anonymous(log, arguments.spark)
    pack(logs)
    print_counts(logs)


if __name__ == "__main__":
    main()
