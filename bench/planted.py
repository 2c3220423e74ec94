#!/usr/bin/env python3
"""Plants a slow worker, channel or operator in a simulated job, and asks each metric for it."""
import argparse
import json
import random
import subprocess
from pathlib import Path
from typing import Any, NamedTuple

METRICS = ["participation", "load", "walk-betweenness", "walk-closeness"]
WORKERS = [f"w{number}" for number in range(16)]
OPERATORS = ["parse", "filter", "join", "count"]
STEPS = 60
INPUTS = 2
SEEDS = 30
WORK_NS = 10_000_000
MESSAGE_NS = 1_000_000

Record = dict[str, Any]


class Fault(NamedTuple):
    title: str
    summary: str
    factor: float


FAULTS = [Fault("A worker, 1.1 times slower", "straggler", 1.1),
          Fault("A worker, 2 times slower", "straggler", 2),
          Fault("A channel, 3 times slower", "communication", 3),
          Fault("A channel, 20 times slower", "communication", 20),
          Fault("An operator, 1.2 times slower", "operator", 1.2),
          Fault("An operator, 2 times slower", "operator", 2)]


class Job:
    """Each worker needs the last step of two others. One also feeds an archiver."""

    def __init__(self, fault: Fault, seed: int) -> None:
        self.rng = random.Random(seed)
        self.fault = fault
        self.records: list[Record] = []
        self.inputs = {worker: self.rng.sample([w for w in WORKERS if w != worker], INPUTS)
                       for worker in WORKERS}
        worker = self.rng.choice(WORKERS)
        self.culprit = {"straggler": worker, "operator": self.rng.choice(OPERATORS),
                        "communication": f"{self.inputs[worker][0]}>{worker}"}[fault.summary]

    def length(self, usual: int, *names: str) -> int:
        factor = self.fault.factor if self.culprit in names else 1
        return round(usual * factor * self.rng.uniform(0.7, 1.3))

    def work(self, worker: str, operator: str, start: int, length: int) -> int:
        self.records.append({"worker": worker, "start": start, "end": start + length,
                             "type": "processing", "operator": operator})
        return start + length

    def send(self, sender: str, receiver: str, time: int, length: int) -> int:
        self.records.append({"from": sender, "to": receiver, "sent": time,
                             "received": time + length, "type": "data"})
        return time + length

    def step(self, operator: str, ready: dict[str, int]) -> dict[str, int]:
        ends = {w: self.work(w, operator, ready[w], self.length(WORK_NS, w, operator))
                for w in WORKERS}
        return {w: max(ends[w], *(self.send(s, w, ends[s], self.length(MESSAGE_NS, f"{s}>{w}"))
                                  for s in self.inputs[w])) for w in WORKERS}

    def archive(self, time: int, length: int) -> None:
        """It takes much time, and nothing waits for it."""
        for worker in WORKERS[:len(WORKERS) // 2]:
            received = self.send(WORKERS[0], f"archiver of {worker}", time, length // 4)
            self.work(f"archiver of {worker}", "archive", received, length * 7 // 10)

    def run(self) -> str:
        ready = dict.fromkeys(WORKERS, 0)
        for step in range(STEPS):
            before = ready[WORKERS[0]]
            ready = self.step(OPERATORS[step % len(OPERATORS)], ready)
            self.archive(before, ready[WORKERS[0]] - before)
        return "".join(json.dumps(record) + "\n" for record in self.records)


def leader(window: Record, summary: str, key: str) -> str:
    if summary == "straggler":
        shares = window["straggler" if key == "cp" else "straggler_time_share"]
    elif summary == "operator":
        shares = {name: entry[key] for name, entry in window["operator"].items()}
    else:
        shares = {f"{c['from']}>{c['to']}": c[key] for c in window["communication"]}
    return str(max(shares, key=shares.get))


def trial(program: Path, fault: Fault, seed: int) -> list[bool]:
    """Whether plain time, and then each metric, puts the culprit first."""
    job = Job(fault, seed)
    text = job.run().encode()
    windows = [json.loads(subprocess.check_output(
        [program, "bottlenecks", "--json", "--metric", metric, "-"], input=text))
        for metric in METRICS]
    leaders = [leader(windows[0], fault.summary, "time_share"),
               *(leader(window, fault.summary, "cp") for window in windows)]
    return [name == job.culprit for name in leaders]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    program = parser.parse_args().program.resolve()

    print(f"| Planted; named first, of {SEEDS} | Time |", " | ".join(METRICS), "|")
    print("|---|---|" + "---|" * len(METRICS))
    for fault in FAULTS:
        trials = [trial(program, fault, seed) for seed in range(SEEDS)]
        print(f"| {fault.title} |", " | ".join(str(sum(hits)) for hits in zip(*trials)), "|")


if __name__ == "__main__":
    main()
