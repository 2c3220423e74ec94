#!/usr/bin/env python3
"""Times `sessions` beside DuckDB, and measures its memory and its epochs on a live stream."""
import argparse
import json
import shutil
import statistics
import subprocess
import tempfile
import time
from datetime import datetime
from pathlib import Path

from logs import race

GAP_S = 5
LATENESS_S = 3
MODEST_RATE = 40_000
FULL_RATE = 1_300_000
FIELDS = f"--time 1 --session 2 --transaction 3 --service 4 --first-child 0 --gap {GAP_S}s".split()

QUERY = f"""
SET threads = 1;
SELECT count(*), sum(records), sum(transactions), sum(duration) FROM (
    SELECT count(*) AS records, count(DISTINCT txn) AS transactions, max(us) - min(us) AS duration
    FROM (SELECT *, count_if(pause > {GAP_S}000000)
                    OVER (PARTITION BY id ORDER BY us ROWS UNBOUNDED PRECEDING) AS stretch
          FROM (SELECT us, id, txn, us - lag(us, 1, us) OVER (PARTITION BY id ORDER BY us) AS pause
                FROM read_csv('stream.tsv', sep = '\t', quote = '', auto_detect = false, columns =
                    {{us: 'BIGINT', id: 'TEXT', txn: 'TEXT', service: 'TEXT', rest: 'TEXT'}})))
    GROUP BY id, stretch);
"""


def find_duckdb(build: Path) -> Path | None:
    duckdb = build / "duckdb" / "bin" / "duckdb"
    if not duckdb.exists() and shutil.which("micromamba"):
        subprocess.run(["micromamba", "create", "-qy", "-p", build / "duckdb", "-c", "conda-forge",
                        "duckdb-cli"], check=True)
    return duckdb if duckdb.exists() else None


def sessions(program: Path, lateness_s: int, *more: str) -> list[str]:
    return [str(program), "sessions", "--json", "--threads", "1", *FIELDS,
            "--lateness", f"{lateness_s}s", *more]


def start_stream(program: Path, *arguments: object) -> "subprocess.Popen[bytes]":
    return subprocess.Popen([program.parent / "bench_stream", *map(str, arguments)],
                            stdout=subprocess.PIPE, stderr=subprocess.PIPE)


def require_all(total: bytes, stream: "subprocess.Popen[bytes]", records: int) -> None:
    found = json.loads(total)
    if (found["sessions"], found["records"]) != (int(stream.communicate()[1]), records):
        raise SystemExit("not measured: the program does not find the sessions that were written")


def beside_duckdb(program: Path, folder: Path) -> None:
    duckdb = find_duckdb(program.parent)
    if not duckdb:
        print("DuckDB comes from conda-forge, and micromamba is absent: no comparison.\n")
        return
    with (folder / "stream.tsv").open("wb") as file:
        subprocess.run([program.parent / "bench_stream", str(MODEST_RATE), "50"], stdout=file,
                       stderr=subprocess.DEVNULL, check=True)

    commands = {"DuckDB": [str(duckdb), "-csv", "-noheader", "-c", QUERY],
                "sessions, 1 thread": sessions(program, LATENESS_S, "stream.tsv"),
                "sessions, 2 threads": sessions(program, LATENESS_S, "--threads=2", "stream.tsv")}
    theirs = subprocess.check_output(commands["DuckDB"], cwd=folder).split(b",")
    ours = json.loads(subprocess.check_output([*commands["sessions, 1 thread"], "--summary"],
                                              cwd=folder))
    if [ours["sessions"], ours["records"], ours["transactions"]] != list(map(int, theirs[:3])):
        raise SystemExit("not timed: the program and DuckDB disagree")

    costs = race(commands, 5, folder)
    print("| Command | CPU s | Wall s | Peak MB | Times DuckDB, by CPU |\n|---|---|---|---|---|")
    for name, cost in costs.items():
        print(f"| {name} | {cost.cpu:.2f} | {cost.wall:.2f} | {cost.megabytes:.0f} "
              f"| {costs['DuckDB'].cpu / cost.cpu:.1f} |")


def peak_megabytes(program: Path, seconds: int, lateness_s: int) -> float:
    stream = start_stream(program, MODEST_RATE, seconds)
    done = subprocess.run(["time", "-f", "%M", *sessions(program, lateness_s, "--summary", "-")],
                          stdin=stream.stdout, capture_output=True, check=True)
    require_all(done.stdout, stream, MODEST_RATE * seconds)
    return int(done.stderr) / 1024


def memory(program: Path) -> None:
    print("\n| Million records | Lateness, s | Peak MB |\n|---|---|---|")
    for seconds, lateness_s in ((50, 3), (125, 3), (500, 3), (125, 10), (125, 20), (125, 40)):
        print(f"| {MODEST_RATE * seconds / 1e6:g} | {lateness_s} "
              f"| {peak_megabytes(program, seconds, lateness_s):.0f} |")


def cpu_ms(pid: int) -> float:
    return int(Path(f"/proc/{pid}/schedstat").read_text().split()[0]) / 1e6


def resident_megabytes(pid: int) -> float:
    return int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0]) / 1024


def epochs(program: Path, seconds: int) -> None:
    """An epoch can be printed once the records that are later by the lateness have arrived."""
    stream = start_stream(program, FULL_RATE, seconds, "paced")
    child = subprocess.Popen(sessions(program, LATENESS_S, "--epochs", "1s", "--top", "10", "-"),
                             stdin=stream.stdout, stdout=subprocess.PIPE)
    used, delays, megabytes, line = [], [], 0.0, b""
    for line in child.stdout or ():
        start = json.loads(line)["start"]
        if start and stream.poll() is None:
            due = datetime.fromisoformat(start).timestamp() + 1 + LATENESS_S
            delays.append((time.time() - due) * 1000)
            used.append(cpu_ms(child.pid))
            megabytes = resident_megabytes(child.pid)
    child.wait()
    require_all(line, stream, FULL_RATE * seconds)

    print(f"\n{len(delays)} epochs, {megabytes:.0f} MB\n")
    print("| For each epoch | p50, ms | p99, ms |\n|---|---|---|")
    costs = [later - earlier for earlier, later in zip(used, used[1:])]
    for name, values in (("CPU time", costs), ("Delay of its totals", delays)):
        cuts = statistics.quantiles(values, n=100, method="inclusive")
        print(f"| {name} | {cuts[49]:.0f} | {cuts[98]:.0f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="with bench_stream beside it")
    parser.add_argument("--seconds", type=int, default=110, help="of the live stream")
    arguments = parser.parse_args()
    program = arguments.program.resolve()

    with tempfile.TemporaryDirectory() as folder:
        beside_duckdb(program, Path(folder))
    memory(program)
    epochs(program, arguments.seconds)


if __name__ == "__main__":
    main()
