#!/usr/bin/env python3
"""Checks `capacity` against real Work Queue: throughput should level off where it predicts."""
import argparse
import json
import shutil
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

PACKAGE = "ndcctools=7.16.4"
TRIAL = Path(__file__).resolve().parent / "workqueue" / "trial.py"
ISOLATION = ["unshare", "--net", "--map-root-user"]
BYTES_A_SECOND = 1_000_000
SECONDS = 20
LONGEST_TRIAL_SECONDS = 120
# The prediction is made from a run with so few.
FIRST_WORKERS = 2
MULTIPLES = (0.5, 0.75, 1, 1.5, 2, 3)
LEAST_SHARE_WHEN_LEVEL = 0.85
MOST_SHARE_AT_HALF = 0.65
FACTORY_SECONDS = 3


class Workload(NamedTuple):
    title: str
    execution: float
    input_bytes: int
    think: float = 0
    task_cores: int = 1
    worker_cores: int = 1
    spread: float = 0
    # The multiple of the prediction by which throughput must have levelled off.
    level_by: float = 1


WORKLOADS = [
    Workload("Transfers", execution=1.4, input_bytes=200_000),
    Workload("2-core tasks, 4-core workers", execution=2.2, input_bytes=200_000, task_cores=2,
             worker_cores=4),
    # Work Queue hands out nothing while results wait, so thinking also idles the workers.
    Workload("Thinking, tasks vary by ±50%", execution=2.3, input_bytes=100_000, think=0.1,
             spread=0.5, level_by=1.5),
    Workload("Thinking, equal tasks", execution=2.3, input_bytes=100_000, think=0.1, level_by=2),
]


class Lab(NamedTuple):
    program: Path
    cctools: Path
    folder: Path

    def environment(self) -> dict[str, str]:
        return {"PATH": f"{self.cctools}/bin:/usr/bin:/bin", "CATALOG_HOST": "127.0.0.1",
                "WORK_QUEUE_BANDWIDTH": str(BYTES_A_SECOND)}

    def folder_of(self, workload: Workload, workers: int) -> Path:
        return self.folder / f"{WORKLOADS.index(workload)}-{workers}"


def find_cctools(build: Path) -> Path | None:
    prefix = build / "cctools"
    worker = prefix / "bin" / "work_queue_worker"
    if not worker.exists() and shutil.which("micromamba"):
        subprocess.run(["micromamba", "create", "-qy", "-p", prefix, "-c", "conda-forge", PACKAGE],
                       check=True)
    return prefix if worker.exists() else None


def throughput(lab: Lab, workload: Workload, workers: int) -> float:
    folder = lab.folder_of(workload, workers)
    settings = json.dumps({**workload._asdict(), "workers": workers, "seconds": SECONDS})
    (folder / "logs").mkdir(parents=True)
    subprocess.run([*ISOLATION, str(lab.cctools / "bin" / "python"), "-B", str(TRIAL), settings],
                   cwd=folder, env=lab.environment(), stdout=subprocess.DEVNULL, check=True,
                   timeout=LONGEST_TRIAL_SECONDS)
    return float((folder / "throughput").read_text())


def predict(lab: Lab, *arguments: str | Path) -> dict[str, Any]:
    done = subprocess.run([lab.program, "capacity", "--json", *arguments],
                          capture_output=True, text=True, check=False)
    if done.returncode:
        raise SystemExit(done.stderr)
    answer: dict[str, Any] = json.loads(done.stdout.splitlines()[-1])
    return answer


def factory_limit(lab: Lab, config: Path) -> int | None:
    """What the real factory takes for its maximum. It starts no worker, and finds no manager."""
    done = subprocess.run(
        [*ISOLATION, "timeout", "--signal=KILL", str(FACTORY_SECONDS), "stdbuf", "-oL",
         "work_queue_factory", "--batch-type=dryrun", f"--config-file={config}",
         f"--scratch-dir={config.parent / 'factory'}"],
        cwd=config.parent, env=lab.environment(), capture_output=True, text=True, check=False)
    limits = [line.split()[1] for line in done.stdout.splitlines()
              if line.startswith("max-workers:")]
    return int(limits[0]) if limits else None


def try_workload(lab: Lab, workload: Workload) -> tuple[str, list[str]]:
    """Returns a row, and what is wrong with it."""
    rates = {FIRST_WORKERS: throughput(lab, workload, FIRST_WORKERS)}
    first = lab.folder_of(workload, FIRST_WORKERS)
    config = first / "factory.json"
    config.write_text('{"manager-name": "trial"}\n')
    answer = predict(lab, "--factory-config", config, first / "logs")
    predicted = answer["capacity"] / answer["tasks_per_worker"]

    counts = [max(round(predicted * multiple), 1) for multiple in MULTIPLES]
    for workers in counts:
        rates[workers] = rates.get(workers) or throughput(lab, workload, workers)
    best = max(rates.values())
    measured = best / (rates[FIRST_WORKERS] / FIRST_WORKERS)
    cells = " | ".join(f"{rates[workers]:.1f} ({workers})" for workers in counts)
    row = f"| {workload.title} | {predicted:.1f} | {measured:.1f} | {cells} |"

    checks = {
        "it still grows past the prediction":
            rates[counts[MULTIPLES.index(workload.level_by)]] >= best * LEAST_SHARE_WHEN_LEVEL,
        "it levels off before the prediction": rates[counts[0]] <= best * MOST_SHARE_AT_HALF,
        "the factory did not take the limit":
            factory_limit(lab, config) == json.loads(config.read_text())["max-workers"],
    }
    return row, [f"{workload.title}: {fault}" for fault, holds in checks.items() if not holds]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("--cctools", type=Path, metavar="DIR",
                        help="a conda environment with ndcctools")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the logs in this new folder")
    arguments = parser.parse_args()
    program = arguments.program.resolve()

    cctools = arguments.cctools or find_cctools(program.parent)
    if not cctools:
        print("Work Queue comes from conda-forge, and micromamba is absent: no comparison.")
        return
    if subprocess.run([*ISOLATION, "true"], check=False).returncode:
        raise SystemExit("Work Queue listens on every interface, so this needs `unshare --net`")

    print("Tasks a second, with the number of workers, at multiples of the prediction.\n")
    print("| Workload | Predicted | Measured | " + " | ".join(f"× {m}" for m in MULTIPLES) + " |")
    print("|---" * (3 + len(MULTIPLES)) + "|")
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor() as pool:
        lab = Lab(program, cctools.resolve(), (arguments.keep or Path(folder)).resolve())
        results = list(pool.map(lambda workload: try_workload(lab, workload), WORKLOADS))

    print("\n".join(row for row, _ in results))
    faults = [fault for _, own in results for fault in own]
    if faults:
        raise SystemExit("\n".join(faults))


if __name__ == "__main__":
    main()
