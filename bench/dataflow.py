#!/usr/bin/env python3
"""Times lagstitch on a million activities and messages of 128 workers, beside jq's parsing."""
import argparse
import json
import random
import shlex
import subprocess
import tempfile
from pathlib import Path

from logs import race

WORKERS = 128
ROUNDS_A_SECOND = 40
ROUND_NS = 10**9 // ROUNDS_A_SECOND
SECONDS = 100
OPERATORS = 5


def write_activities(path: Path, seconds: int) -> None:
    """In each round every worker computes, and then sends to another."""
    rng = random.Random(1)
    with path.open("w") as file:
        for turn in range(seconds * ROUNDS_A_SECOND):
            start = turn * ROUND_NS
            for worker in range(WORKERS):
                end = start + rng.randrange(ROUND_NS // 4, ROUND_NS * 3 // 4)
                records = [{"worker": f"w{worker}", "start": start, "end": end,
                            "type": "processing", "operator": f"op{turn % OPERATORS}"},
                           {"from": f"w{worker}", "to": f"w{rng.randrange(WORKERS)}",
                            "sent": end, "received": start + ROUND_NS, "type": "data"}]
                file.writelines(json.dumps(r, separators=(",", ":")) + "\n" for r in records)


def commands_for(program: str, path: Path) -> dict[str, list[str]]:
    windows = [program, "bottlenecks", "--json", "--window", "1s"]
    return {"jq": ["jq", "empty", str(path)],
            "bottlenecks, 1 s windows": [*windows, str(path)],
            "the same from a pipe": ["sh", "-c", f"cat {path} | {shlex.join(windows)} -"],
            "by load": [*windows, "--metric", "load", str(path)],
            "by walk-betweenness": [*windows, "--metric", "walk-betweenness", str(path)],
            "bottlenecks, one window": [program, "bottlenecks", "--json", str(path)],
            "whatif": [program, "whatif", "--faster", "op1", str(path)]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seconds", type=int, default=SECONDS, help="of activities")
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "activities.jsonl"
        write_activities(path, arguments.seconds)
        commands = commands_for(str(arguments.program.resolve()), path)
        lines = subprocess.check_output(commands["bottlenecks, 1 s windows"]).splitlines()
        sums = [round(sum(json.loads(line)["activity"].values()), 6) for line in lines]
        if sums != [1] * arguments.seconds:
            raise SystemExit("not timed: some window has no path")
        costs = race(commands, arguments.rounds, Path(folder))

    print("| Command | CPU s | Peak MB | Times jq, by CPU |\n|---|---|---|---|")
    for name, cost in costs.items():
        print(f"| {name} | {cost.cpu:.2f} | {cost.megabytes:.0f} "
              f"| {costs['jq'].cpu / cost.cpu:.1f} |")


if __name__ == "__main__":
    main()
