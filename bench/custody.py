#!/usr/bin/env python3
"""Asks eight log servers the questions of the dissertation on TLQ, beside collecting their logs.

docs/performance.md has the method.
"""
import argparse
import json
import os
import shlex
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from lifemapper import MACHINES, QUICK_SECONDS, Task, write_run
from log_servers import CATALOG, CATALOG_PORT, isolate, loopback_bytes, serving, wait_for

RUN = "lifemapper"
JOURNAL = "flow.makeflowlog"
CHOSEN_MACHINE = 2
PHRASE = "ArrayIndexOutOfBounds"
MOST_SECONDS = 1
MOST_SHARE_MOVED = 0.01
MOST_SHARE_ADDED = 0.05
BLOCK_BYTES = 512


class Cost(NamedTuple):
    seconds: float
    moved: float


class Question(NamedTuple):
    """A command and its check, for one place where the logs are."""
    command: list[str]
    is_right: Callable[[str], bool]


@dataclass
class Place:
    """The servers, or a local copy."""
    root: str
    url_of: dict[str, str]  # by the log's base name
    machine_pattern: str


def capture(monitor: Path, sources: list[Path], *options: str) -> str:
    """A shell command that writes the logs in a sandbox, under the monitor, and deletes it."""
    write = [str(monitor), "--quiet", "--announce", str(Path.cwd() / "announced"), *options,
             *(f"--log={source.name}" for source in sources), "--", "cp", *map(str, sources), "."]
    return f"mkdir sandbox; (cd sandbox; {shlex.join(write)}); rm -r sandbox\n"


def bring_into_custody(monitor: Path, plain: Path, folders: list[Path], tasks: list[Task]) -> None:
    """Each task's monitor is a child of its worker's, as in a real run."""
    script = capture(monitor, [plain / JOURNAL, plain / "manager.debug"],
                     "--run", RUN, "--dir", str(folders[0]))

    for name, machine in {task.worker.name: task.worker.machine for task in tasks}.items():
        work = Path(f"{name}.sh").resolve()
        work.write_text(f"cat {shlex.quote(str(plain / name / name))}.debug > {name}.debug\n" +
                        "".join(capture(monitor, [plain / name / task.trace_name])
                                for task in tasks if task.worker.name == name))
        script += shlex.join([str(monitor), "--quiet", "--run", RUN, "--dir", str(folders[machine]),
                              "--log", f"{name}.debug", "--", "sh", "-e", str(work)])
        script += f"\nrm {name}.debug\n"
    subprocess.run(["sh", "-ec", script], check=True)


def disk_bytes(folder: Path) -> int:
    return sum(path.lstat().st_blocks for path in (folder, *folder.rglob("*"))) * BLOCK_BYTES


def cpu_seconds(pid: int) -> float:
    after_name = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(after_name[11]) + int(after_name[12])) / os.sysconf("SC_CLK_TCK")


def place_on_servers(tasks: list[Task]) -> Place:
    """From what the monitors announced, so that no server vouches for its own answers."""
    machine_of = {task.trace_name: task.worker.machine for task in tasks}
    url_of = {}
    for log in map(json.loads, Path("announced").read_text().splitlines()):
        name = Path(log["name"]).name
        port = CATALOG_PORT + 1 + machine_of.get(name, 0)
        url_of[name] = f"http://127.0.0.1:{port}/logs/{log['uuid']}"
    return Place(CATALOG, url_of, f":{CATALOG_PORT + 1 + CHOSEN_MACHINE}/")


def place_in_folder(folder: Path) -> Place:
    return Place(str(folder), {path.name: str(path) for path in folder.rglob("*")},
                 f"/node{CHOSEN_MACHINE}/")


def workers_of(place: Place, test: str = 'type == "worker"') -> str:
    links = f'project([fetch("{place.url_of[JOURNAL]}")], links)[0]'
    return f"[fetch(z) for z in project(select({links}, {test}), url)]"


def traces_of(workers: str) -> str:
    urls = f'[project(select(y, type == "ltrace"), url) for y in project({workers}, links)]'
    return f"[fetch(x) for log in {urls} for x in log]"


def quick_ones(traces: str) -> str:
    return (f'project(select(select({traces}, type == "ltrace"), runtime < {QUICK_SECONDS}), '
            '{"command": command, "url": url})')


def in_any_order(items: list[Any]) -> list[str]:
    return sorted(json.dumps(item, sort_keys=True) for item in items)


def queries(program: Path, place: Place, tasks: list[Task]) -> dict[str, Question]:
    def query(expression: str, truth: Any, tidy: Callable[[Any], Any] = str) -> Question:
        # The links of a copy reach other folders only once the whole has been read.
        if place.root != CATALOG and "links" in expression:
            expression = f'[len(fetch("{place.root}")), {expression}][1]'
        return Question([str(program), "query", "--json", expression],
                        lambda answer: bool(tidy(json.loads(answer)) == tidy(truth)))

    def trace(task: Task) -> str:
        return f'[fetch("{place.url_of[task.trace_name]}")]'

    java = next(task for task in tasks if task.segfaults)
    paths = [f'project({trace(task)}, environment["PATH"])[0]' for task in tasks[:2]]
    some = workers_of(place, f'type == "worker" and like(url, "{place.machine_pattern}")')
    again = f'[fetch(w["url"]) for w in {workers_of(place)} if fetch(w["url"])["type"] == "worker"]'
    quick = [{"command": task.command, "url": place.url_of[task.trace_name]}
             for task in tasks if task.runtime < QUICK_SECONDS]
    return {
        "L1, segfaults in one trace": query(
            f'len(select(project({trace(java)}, messages)[0], like(message, "SIGSEGV")))',
            java.segfaults),
        "L2, the PATH of two tasks": query(" == ".join(paths), True),
        "L3, files used on one machine": query(
            f"project({traces_of(some)}, files)",
            [task.files for task in tasks if task.worker.machine == CHOSEN_MACHINE],
            lambda lists: sorted(map(sorted, lists))),
        "L4, tasks under 2 s": query(quick_ones(traces_of(workers_of(place))), quick, in_any_order),
        "L5, L4 with workers fetched thrice": query(quick_ones(traces_of(again)), quick,
                                                    in_any_order),
    }


def findings_in(answer: str) -> list[Any]:
    """Without what must differ: the folder of a copy, and the URLs of evidence."""
    items = list(map(json.loads, answer.replace(f"{Path.cwd()}/copy/", "").splitlines()))
    for item in items:
        for evidence in item.get("evidence", []):
            evidence.pop("url", None)
    return items


def questions(program: Path, place: Place, tasks: list[Task],
              findings: list[Any]) -> dict[str, Question]:
    grep = [str(program), "remote", "grep"] if place.root == CATALOG else ["grep", "-r"]
    failures = sum(task.exit for task in tasks)
    return queries(program, place, tasks) | {
        "grep": Question([*grep, PHRASE, place.root],
                         lambda answer: answer.count(PHRASE) == failures),
        "diagnose": Question([str(program), "diagnose", "--json", place.root],
                             lambda answer: findings_in(answer) == findings),
    }


def run(command: list[str]) -> tuple[str, Cost]:
    before = loopback_bytes()
    started = time.perf_counter()
    result = subprocess.run(command, capture_output=True, check=False)
    cost = Cost(time.perf_counter() - started, loopback_bytes() - before)
    if result.returncode:
        raise SystemExit(f"{shlex.join(command[:3])} failed: {result.stderr.decode()}")
    return result.stdout.decode(), cost


def median(costs: list[Cost]) -> Cost:
    return Cost(statistics.median(cost.seconds for cost in costs),
                statistics.median(cost.moved for cost in costs))


def race(label: str, pair: list[Question], rounds: int) -> list[Cost]:
    """In turns, so that a busy spell slows both alike. Every answer is checked."""
    costs: list[list[Cost]] = [[] for _ in pair]
    for _ in range(rounds):
        for question, own in zip(pair, costs):
            answer, cost = run(question.command)
            if not question.is_right(answer):
                raise SystemExit(f"{label}: wrong answer from {shlex.join(question.command)}")
            own.append(cost)
    return [median(own) for own in costs]


def collect(program: Path, copy: Path, rounds: int) -> Cost:
    costs = []
    for _ in range(rounds):
        shutil.rmtree(copy, ignore_errors=True)
        costs.append(run([str(program), "remote", "get", "-o", str(copy), CATALOG])[1])
    return median(costs)


def local_findings(program: Path, copy: Path, tasks: list[Task]) -> list[Any]:
    findings = findings_in(run([str(program), "diagnose", "--json", str(copy)])[0])
    planted = f"{sum(task.exit for task in tasks)} rules exit with status 1"
    if not any(planted in finding.get("title", "") for finding in findings):
        raise SystemExit(f"diagnose does not find that {planted}")
    return findings


def compare(program: Path, tasks: list[Task], size: int, rounds: int) -> Cost:
    """Prints the table, and returns the cost of L4."""
    copy = Path("copy").resolve()
    collecting = collect(program, copy, rounds)
    findings = local_findings(program, copy, tasks)
    remote = questions(program, place_on_servers(tasks), tasks, findings)
    local = questions(program, place_in_folder(copy), tasks, findings)
    costs = {}

    print(f"Collecting takes {collecting.seconds:.2f} s and moves {collecting.moved / 1e6:.1f} MB.")
    print("\n| Question | On the servers, s | kB moved | Share of the logs | On a copy, s "
          "| With collecting, s |\n|---|---|---|---|---|---|")
    for label in remote:
        there, here = race(label, [remote[label], local[label]], rounds)
        costs[label.partition(",")[0]] = there
        print(f"| {label} | {there.seconds:.2f} | {there.moved / 1e3:,.0f} "
              f"| {there.moved / size:.2%} | {here.seconds:.2f} "
              f"| {collecting.seconds + here.seconds:.2f} |", flush=True)
    return costs["L4"]


def is_linked(program: Path, tasks: list[Task]) -> bool:
    traces = traces_of(workers_of(place_on_servers(tasks)))
    answer = subprocess.run([str(program), "query", "--json", f"len(select({traces}, exit >= 0))"],
                            capture_output=True, text=True, check=False)
    return answer.stdout.strip() == str(len(tasks))


def check_targets(l4: Cost, size: int, share_added: float) -> None:
    targets = {f"L4 in under {MOST_SECONDS} s": l4.seconds < MOST_SECONDS,
               f"under {MOST_SHARE_MOVED:.0%} moved": l4.moved / size < MOST_SHARE_MOVED,
               f"under {MOST_SHARE_ADDED:.0%} more disk": share_added < MOST_SHARE_ADDED}
    missed = [target for target, is_met in targets.items() if not is_met]
    if missed:
        raise SystemExit(f"missed: {', '.join(missed)}")


def benchmark(program: Path, rounds: int, is_live: bool) -> None:
    plain = Path("plain").resolve()
    custody = Path("custody").resolve()
    folders = [custody / f"node{machine}" for machine in range(MACHINES + 1)]
    tasks = write_run(plain)
    sizes = [path.stat().st_size for path in plain.rglob("*") if path.is_file()]
    print(f"{len(sizes):,} logs, {sum(sizes) / 1e6:.1f} MB, on {len(folders)} servers.")

    with ExitStack() as stack:
        fleet = serving(program, custody / "catalog", folders)
        servers = stack.enter_context(fleet) if is_live else []
        bring_into_custody(program.with_name("lagstitch-capture"), plain, folders, tasks)

        started = time.perf_counter()
        servers = servers or stack.enter_context(fleet)
        ready = time.perf_counter() - started
        wait_for("the links", lambda: is_linked(program, tasks))
        work = sum(cpu_seconds(server.pid) for server in servers)
        print(f"Adopting and parsing take {work:.1f} CPU s. The servers answer after {ready:.1f} s,"
              f" and all links are known after {time.perf_counter() - started:.1f} s.")

        l4 = compare(program, tasks, sum(sizes), rounds)
        os.sync()
        share_added = disk_bytes(custody) / disk_bytes(plain) - 1
        print(f"\nOn disk: {disk_bytes(custody) / 1e6:.1f} MB in custody, and "
              f"{disk_bytes(plain) / 1e6:.1f} MB as plain files: {share_added:.1%} more.")
    print(f"Load over the last minute: {os.getloadavg()[0]:.1f}, on {os.cpu_count()} cores.")
    check_targets(l4, sum(sizes), share_added)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="with lagstitch-capture beside it")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--live", action="store_true", help="start the servers before the tasks")
    arguments = parser.parse_args()
    program = arguments.program.resolve()

    isolate()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["HOME"] = folder
        benchmark(program, arguments.rounds, arguments.live)


if __name__ == "__main__":
    main()
