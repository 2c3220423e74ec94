#!/usr/bin/env python3
"""What the static monitor adds to a task that does next to nothing, beside `timeout`."""
import argparse
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

ROUNDS = 300
TASK = ["/bin/sh", "-c", "echo line >task.log"]


def time_task(wrapper: list[str], top: Path) -> float:
    with tempfile.TemporaryDirectory(dir=top) as sandbox:
        start = time.perf_counter()
        subprocess.run(wrapper + TASK, cwd=sandbox, check=True)
        return (time.perf_counter() - start) * 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("monitor", type=Path)
    monitor = parser.parse_args().monitor.resolve()

    with tempfile.TemporaryDirectory() as top:
        capture = [str(monitor), "--quiet", "--dir", f"{top}/custody", "--log", "task.log"]
        wrappers: dict[str, list[str]] = {
            "nothing": [],
            "timeout": ["timeout", "60"],
            "--log": [*capture, "--"],
            "--log --stdout --stderr": [*capture, "--stdout", "--stderr", "--"],
        }
        times: dict[str, list[float]] = {name: [] for name in wrappers}
        for _ in range(ROUNDS):
            for name, wrapper in wrappers.items():
                times[name].append(time_task(wrapper, Path(top)))

    print(f"{monitor.name} has {monitor.stat().st_size} bytes")
    bare = statistics.median(times.pop("nothing"))
    for name, samples in times.items():
        print(f"{name:24} adds {statistics.median(samples) - bare:.1f} ms at the median")


if __name__ == "__main__":
    main()
