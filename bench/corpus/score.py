#!/usr/bin/env python3
"""Score a build on the recordings: is each planted cause in the top three, and is health quiet?"""

import argparse
import json
import subprocess
import sys
import tarfile
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rewrites import REWRITES, Rewrite

RECORDINGS = Path(__file__).resolve().parent / "recordings"
TOP = 3
LEAST_FOUND_SHARE = 0.9
COST_TOLERANCE = 1.5

# The kinds of finding that would send an engineer the right way.
FITTING_KINDS = {
    "straggler": {"straggler", "skew"},
    "slow-worker": {"slow resource"},
    "retries": {"retries", "retry loop"},
    "queueing": {"queue", "wait"},
    "lock-wait": {"blocked"},
    "pause": {"pause"},
    "lost-node": {"silence"},
}

# Many lines name a worker, so for these the title must blame it.
CAUSES_IN_A_WORKER = {"slow-worker", "pause", "lost-node"}

Item = dict[str, Any]


@dataclass(frozen=True)
class Score:
    case: str
    is_healthy: bool
    passed: bool
    remark: str


def alarms_for(program: Path, logs: Path) -> list[Item]:
    command = [str(program), "diagnose", "--json", "."]
    output = subprocess.run(command, cwd=logs, capture_output=True, text=True, check=True).stdout
    items = [json.loads(line) for line in output.splitlines()]
    return [item for item in items if item.get("severity", "note") != "note"]


def shows_cause(finding: Item, answer: Item) -> bool:
    cited = [place["text"] for place in finding["evidence"]]
    words = " ".join([finding["title"], finding["detail"], *cited])
    if answer["cause"] in CAUSES_IN_A_WORKER:
        words = finding["title"]
    names_culprit = any(culprit in words for culprit in answer["culprits"])
    return names_culprit and finding["kind"] in FITTING_KINDS[answer["cause"]]


def score_case(program: Path, folder: Path) -> Score:
    answer = json.loads((folder / "answer.json").read_text())
    alarms = alarms_for(program, folder / "logs")
    if answer["cause"] == "healthy":
        return Score(folder.name, True, not alarms, f"alarms: {describe(alarms)}")

    for rank, alarm in enumerate(alarms[:TOP], 1):
        if shows_cause(alarm, answer):
            cost = f"{alarm['lost_s']:.0f} s lost against {answer['lost_s']:.0f} s planted"
            return Score(folder.name, False, True, f"rank {rank} of {len(alarms)}, {cost}")
    return Score(folder.name, False, False, f"alarms: {describe(alarms)}")


def is_same(before: list[Item], after: list[Item]) -> bool:
    if not before or not after:
        return before == after
    costs = sorted([before[0]["lost_s"], after[0]["lost_s"]])
    is_same_kind: bool = before[0]["kind"] == after[0]["kind"]
    return is_same_kind and costs[1] <= costs[0] * COST_TOLERANCE


def describe(alarms: list[Item]) -> str:
    return ", ".join(f"{alarm['kind']} {alarm['lost_s']:.0f} s" for alarm in alarms) or "none"


def score_rewritten(program: Path, folder: Path, rewrite: Rewrite) -> Score:
    before = alarms_for(program, folder / "logs")
    rewrite(program, folder / "logs")
    after = alarms_for(program, folder / "logs")
    remark = f"{describe(before)} -> {describe(after)}"
    return Score(folder.name, not before, is_same(before, after), remark)


def score_system(program: Path, archive: Path, rewrite: Rewrite | None) -> list[Score]:
    with tempfile.TemporaryDirectory() as scratch, tarfile.open(archive) as members:
        members.extractall(scratch)
        folders = sorted(Path(scratch).iterdir())
        if rewrite:
            return [score_rewritten(program, folder, rewrite) for folder in folders]
        return [score_case(program, folder) for folder in folders]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("archive", type=Path, nargs="*", help="all recordings by default")
    parser.add_argument("--rewrite", choices=REWRITES,
                        help="instead, expect the same first alarm from logs rewritten so")
    arguments = parser.parse_intermixed_args()

    scores = []
    for archive in arguments.archive or sorted(RECORDINGS.glob("*.tar.xz")):
        rewrite = REWRITES.get(arguments.rewrite)
        scores += score_system(arguments.program.resolve(), archive, rewrite)
    for score in scores:
        print(f"{'ok' if score.passed else 'MISS':5}{score.case:28}{score.remark}")

    found = [score.passed for score in scores if not score.is_healthy]
    quiet = [score.passed for score in scores if score.is_healthy]
    print(f"{sum(found)} of {len(found)} faulty runs right; "
          f"{sum(quiet)} of {len(quiet)} healthy runs quiet")
    return 0 if found and all(quiet) and sum(found) >= LEAST_FOUND_SHARE * len(found) else 1


if __name__ == "__main__":
    sys.exit(main())
