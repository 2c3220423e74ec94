#!/usr/bin/env python3
"""Counts the messages that say "error" in a metalog of 100 MB, and in the same as a plain log."""
import argparse
import gzip
import json
import subprocess
import tempfile
from pathlib import Path

from logs import race

SAMPLE = Path(__file__).parent.parent / "examples/zookeeper/zk1.log.gz"
MESSAGES = 550_000
ERROR_EVERY = 100


def write_inputs(folder: Path) -> int:
    """Returns the right count."""
    sample = [line for line in gzip.decompress(SAMPLE.read_bytes()).decode().splitlines()
              if line.startswith("20") and "error" not in line]
    lines = [sample[n % len(sample)] + ("" if n % ERROR_EVERY else " error")
             for n in range(MESSAGES)]
    messages = [{"linenum": n, "message": line} for n, line in enumerate(lines, 1)]

    (folder / "plain.log").write_text("\n".join(lines) + "\n")
    (folder / "metalog.json").write_text(json.dumps({"type": "log", "messages": messages}))
    return sum("error" in line for line in lines)


def counting(program: Path, path: Path) -> list[str]:
    return [str(program), "query",
            f'len(select(fetch("{path}")["messages"], like(message, "error")))']


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        count = write_inputs(folder)
        metalog = folder / "metalog.json"
        commands = {
            "jq": ["jq", '[.messages[] | select(.message | contains("error"))] | length',
                   str(metalog)],
            "query, the metalog": counting(arguments.program.resolve(), metalog),
            "query, the plain log": counting(arguments.program.resolve(), folder / "plain.log"),
        }
        for label, command in commands.items():
            if int(subprocess.check_output(command)) != count:
                raise SystemExit(f"not timed: {label} does not count {count}")

        print(f"{MESSAGES:,} messages, {metalog.stat().st_size / 1e6:.0f} MB as JSON.\n")
        costs = race(commands, arguments.rounds, folder)

    print("| Command | CPU s | Peak MB | Times jq, by CPU |\n|---|---|---|---|")
    for label, cost in costs.items():
        print(f"| {label} | {cost.cpu:.2f} | {cost.megabytes:.0f} "
              f"| {costs['jq'].cpu / cost.cpu:.1f} |")


if __name__ == "__main__":
    main()
