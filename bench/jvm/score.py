"""Compares what `requests --per-record` says of a recording with its truth."""

import csv
import json
import subprocess
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

Item = dict[str, Any]
Place = tuple[str, int]


class Score(NamedTuple):
    records: int
    matched: int
    true_site: int
    with_request: int
    right_request: int


def place_of(item: Item) -> Place:
    """The logs of a recording lie in one folder, so their names tell them apart."""
    return Path(item["file"]).name, int(item["line"])


def ask(program: Path, recording: Path) -> dict[Place, Item]:
    command = [str(program), "requests", "--per-record", "--json", str(recording / "logs")]
    for jar in (recording / "jars.txt").read_text().splitlines():
        command += ["--jar", jar]

    items = map(json.loads, subprocess.check_output(command).splitlines())
    return {place_of(item): item for item in items if item.get("file") and item.get("line")}


def count_right(pairs: list[tuple[str, object]]) -> int:
    """Counts the records whose true request and group are each other's largest overlap."""
    seen_requests = set()
    seen_groups = set()
    right = 0

    overlaps = Counter(pair for pair in pairs if pair[1] is not None)
    for (request, group), count in overlaps.most_common():
        if request not in seen_requests and group not in seen_groups:
            right += count
        seen_requests.add(request)
        seen_groups.add(group)

    return right


def score(program: Path, recording: Path) -> Score:
    """A record that the program leaves out counts as wrong."""
    answers = ask(program, recording)
    with (recording / "truth.csv").open(newline="") as truth:
        records = [(row, answers.get(place_of(row), {})) for row in csv.DictReader(truth)]

    requests: list[tuple[str, object]] = [
        (row["request"], answer.get("request")) for row, answer in records if row["request"]]

    return Score(
        records=len(records),
        matched=sum(answer.get("site") is not None for _, answer in records),
        true_site=sum(row["site"] in (answer.get("site"), answer.get("caller"))
                      for row, answer in records),
        with_request=len(requests),
        right_request=count_right(requests))
