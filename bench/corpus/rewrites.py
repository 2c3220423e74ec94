"""Ways to rewrite a recording's logs that should not change its diagnosis."""

import hashlib
import json
import os
import random
import re
import subprocess
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Any

NOUNS = {"task": "chore", "job": "quest", "request": "errand", "stage": "leg", "executor": "mule"}
NOUN = re.compile("|".join(NOUNS), re.IGNORECASE)
NUMBERED = re.compile(r"(?i)((?:task|taskset|tid|job|stage|station)(?:_?id)?[\": =]+)(\d+)")
HEXADECIMAL = re.compile(r"(?<![0-9a-zA-Z])(?=\d*[a-f])[0-9a-f]{8,}(?![0-9a-zA-Z])")
NUMBER_SHIFT = 700
LOST_SHARE = 0.05

Record = dict[str, Any]
Rewrite = Callable[[Path, Path], None]


def files_in(logs: Path) -> list[Path]:
    return sorted(path for path in logs.rglob("*") if path.is_file() and path.stat().st_size)


def replace(files: list[Path], new: Path, text: str) -> None:
    """Keep the files' time, from which a missing year is taken."""
    modified = max(file.stat().st_mtime for file in files)
    for file in files:
        file.unlink()
    new.write_text(text)
    os.utime(new, (modified, modified))


def edit_each(logs: Path, edit: Callable[[str], str]) -> None:
    for file in files_in(logs):
        replace([file], file, edit(file.read_text()))


def swap_nouns(program: Path, logs: Path) -> None:
    def swap(match: re.Match[str]) -> str:
        noun = NOUNS[match[0].lower()]
        if match[0].isupper():
            return noun.upper()
        return noun.capitalize() if match[0][0].isupper() else noun

    edit_each(logs, lambda text: NOUN.sub(swap, text))


def renumber(program: Path, logs: Path) -> None:
    def rehash(match: re.Match[str]) -> str:
        digest = hashlib.shake_128(match[0].encode()).hexdigest(len(match[0]))
        return digest[:len(match[0]) - 1] + "f"

    def shift(match: re.Match[str]) -> str:
        return f"{match[1]}{int(match[2]) + NUMBER_SHIFT}"

    edit_each(logs, lambda text: NUMBERED.sub(shift, HEXADECIMAL.sub(rehash, text)))


def lose_lines(program: Path, logs: Path) -> None:
    def thin(text: str) -> str:
        chance = random.Random(len(text))
        return "".join(line for line in text.splitlines(True) if chance.random() >= LOST_SHARE)

    edit_each(logs, thin)


def rename(program: Path, logs: Path) -> None:
    """Into one folder, under names that say nothing and sort the other way round."""
    for number, file in enumerate(reversed(files_in(logs))):
        letters = "".join(chr(ord("a") + int(digit)) for digit in f"{number:02}")
        file.rename(logs / f"{letters}.txt")


def join(program: Path, logs: Path) -> None:
    files = files_in(logs)
    replace(files, logs / "all.log", "".join(file.read_text() for file in files))


def records_of(program: Path, file: Path) -> list[Record]:
    command = [str(program), "records", "--json", str(file)]
    output = subprocess.run(command, capture_output=True, text=True).stdout
    return sorted(map(json.loads, output.splitlines()), key=lambda record: int(record["line"]))


def lay_out(program: Path, logs: Path, render: Callable[[Record], str]) -> None:
    for file in files_in(logs):
        records = [record for record in records_of(program, file) if record["time"]]
        file.write_text("".join(render(record) + "\n" for record in records))


def as_piped_text(record: Record) -> str:
    stamp = datetime.fromisoformat(record["time"][:23]).strftime("%d-%b-%Y %I:%M:%S.%f %p")
    thread = " ".join(filter(None, [record["thread"], record["context"]])) or "main"
    fields = "".join(f" {key}={json.dumps(value)}" for key, value in record["fields"].items())
    first, newline, rest = record["message"].partition("\n")
    message = f"{first}\t{fields}" if fields else first
    return f"{stamp} | {record['level'] or 'INFO'} | [{thread}] | {message}{newline}{rest}"


def as_json(record: Record) -> str:
    thread = " ".join(filter(None, [record["thread"], record["context"]]))
    header = {"@timestamp": record["time"], "severity": record["level"], "msg": record["message"]}
    return json.dumps(header | {"thread": thread or None} | record["fields"])


def compose(program: Path, logs: Path) -> None:
    """As `docker compose logs` prints them, with each file for a service and their lines mixed."""
    lines = []
    for number, file in enumerate(files_in(logs), 1):
        own = file.read_text().splitlines()
        lines += [(at / len(own), f"service-{number}  | {line}\n") for at, line in enumerate(own)]
    replace(files_in(logs), logs / "compose.log", "".join(line for _, line in sorted(lines)))


REWRITES: dict[str, Rewrite] = {
    "nouns": swap_nouns,
    "layout": lambda program, logs: lay_out(program, logs, as_piped_text),
    "json": lambda program, logs: lay_out(program, logs, as_json),
    "names": rename,
    "joined": join,
    "compose": compose,
    "renumbered": renumber,
    "lost": lose_lines,
}
