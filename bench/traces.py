#!/usr/bin/env python3
"""Times lagstitch on a million spans with twenty attributes each, beside jq's parsing of them."""
import argparse
import json
import random
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from logs import race

TRACES = 50_000
SPANS_EACH = 20
ATTRIBUTES = 20
TRACES_IN_A_BATCH = 25
MILLISECOND = 1_000_000
ORIGIN = 1_700_000_000 * 10**9


def attributes(rng: random.Random) -> list[dict[str, Any]]:
    """Half are numbers and half are words."""
    return [{"key": f"key.{key}", "value": {"intValue": str(rng.randrange(5000))} if key % 2
             else {"stringValue": f"value-{rng.randrange(50)}"}} for key in range(ATTRIBUTES)]


def spans_of(trace: int, rng: random.Random) -> list[dict[str, Any]]:
    """A root, with its children one after another."""
    edges = [ORIGIN + trace * 1000 * MILLISECOND]
    for _ in range(SPANS_EACH - 1):
        edges.append(edges[-1] + rng.randrange(MILLISECOND, 20 * MILLISECOND))
    times = [(edges[0], edges[-1]), *zip(edges, edges[1:])]
    return [{"traceId": f"{trace + 1:032x}", "spanId": f"{index + 1:016x}",
             "parentSpanId": f"{1:016x}" if index else "", "name": f"step-{index}",
             "startTimeUnixNano": str(start), "endTimeUnixNano": str(end),
             "attributes": attributes(rng)} for index, (start, end) in enumerate(times)]


def write_traces(path: Path) -> None:
    rng = random.Random(1)
    resource = {"attributes": [{"key": "service.name", "value": {"stringValue": "bench"}}]}
    with path.open("w") as file:
        for first in range(0, TRACES, TRACES_IN_A_BATCH):
            spans = [span for trace in range(first, first + TRACES_IN_A_BATCH)
                     for span in spans_of(trace, rng)]
            batch = {"resourceSpans": [{"resource": resource, "scopeSpans": [{"spans": spans}]}]}
            print(json.dumps(batch, separators=(",", ":")), file=file)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    program = str(arguments.program.resolve())

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "traces.jsonl"
        write_traces(path)
        summary = subprocess.run([program, "critical-path", "--summary", "--json", path],
                                 check=True, capture_output=True).stdout
        if json.loads(summary)["count"] != TRACES:
            raise SystemExit("not timed: the program does not find every trace")

        commands = {"jq": ["jq", "empty", str(path)]}
        for command in ("critical-path", "diagnose"):
            commands[command] = [program, command, "--json", str(path)]
        costs = race(commands, arguments.rounds, Path(folder))
        print(f"{path.stat().st_size / 1e6:.0f} MB")

    print("| Command | CPU s | Peak MB | Times jq, by CPU |\n|---|---|---|---|")
    for name, cost in costs.items():
        print(f"| {name} | {cost.cpu:.1f} | {cost.megabytes:.0f} "
              f"| {costs['jq'].cpu / cost.cpu:.1f} |")


if __name__ == "__main__":
    main()
