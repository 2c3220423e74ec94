#!/usr/bin/env python3
"""Runs a real Makeflow under the monitor, and finds its fault. docs/makeflow-case.md tells it."""
import argparse
import json
import os
import re
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

from capacity import find_cctools
from log_servers import CATALOG, PATIENCE_SECONDS, isolate, serving, wait_for

PORT = 9123
NODES = ("node1", "node2")
SCENES = 12
COLOURED_SCENES = (3, 7, 8)
# Work Queue has no switch for its reports. Here they go to a closed port of the namespace.
NO_CATALOG = "127.0.0.1:9097"

RENDER = """#!/bin/sh
set -e
sleep 0.5
while read -r keyword value; do
    case $keyword in
    include) cat "$value" ;;
    *) echo "$value" ;;
    esac
done < "$1" > "$2"
"""

MAKEFLOW = f"""lagstitch capture --dir custody/head --run film --quiet \\
    --log flow.makeflowlog --log manager.debug --log flow.wqlog --log flow.wqlog.tr -- \\
    makeflow -T wq -p {PORT} -d all -o manager.debug -l flow.makeflowlog -L flow.wqlog \\
    --retry-count 0 --wrapper-input lagstitch-capture \\
    --wrapper './lagstitch-capture --quiet --trace --stderr --' flow.mf"""

WORKER = f"""lagstitch capture --dir custody/$NODE --run film --quiet \\
    --log $NODE.debug -- work_queue_worker -d all -o $NODE.debug --single-shot \\
    --cores 2 --memory 1000 --disk 1000 -s "$PWD/scratch/$NODE" 127.0.0.1 {PORT}"""

WALK = """[{"task": t["task"], "worker": t["worker"], "command": t["command"], "url": t["url"]}
     for w in fetch(journal)["links"] if w["type"] == "worker"
     for l in fetch(w["url"])["links"] if l["type"] == "strace"
     for t in [fetch(l["url"])] if t["exit"] != 0]"""


def write_workflow() -> None:
    """The planted fault: some scenes include palette.inc, which no rule lists."""
    rules = ["CATEGORY=render\nCORES=1\nMEMORY=100\nDISK=100\n"]
    for scene in range(SCENES):
        include = "include palette.inc\n" if scene in COLOURED_SCENES else ""
        Path(f"scene{scene}.txt").write_text(f"{include}shape sphere\n")
        rules.append(f"frame{scene}.out: render scene{scene}.txt\n"
                     f"\t./render scene{scene}.txt frame{scene}.out\n")

    Path("flow.mf").write_text("\n".join(rules))
    Path("palette.inc").write_text("red\n")
    Path("render").write_text(RENDER)
    Path("render").chmod(0o755)


def require(is_true: object, claim: str) -> None:
    if not is_true:
        raise SystemExit(f"it is not true that {claim}")


def output_of(command: str) -> str:
    return subprocess.run(["sh", "-c", command], stdout=subprocess.PIPE, text=True, check=True,
                          timeout=PATIENCE_SECONDS).stdout


def show(command: str) -> str:
    print(f"$ {command}", flush=True)
    output = output_of(command)
    print(output)
    return output


def is_listening() -> bool:
    """A trial connection would stand in the manager's log as a worker."""
    return bool(output_of(f"ss -Hltn sport = :{PORT}"))


def run_workflow() -> None:
    print(f"$ {MAKEFLOW}\n$ {WORKER}\n", flush=True)
    with open("console", "w") as console:
        def start(command: str, node: str) -> subprocess.Popen[bytes]:
            Path("scratch", node).mkdir(parents=True)
            return subprocess.Popen(["sh", "-c", f"exec {command}"], stdout=console, stderr=console,
                                    env=os.environ | {"NODE": node})

        processes = [start(MAKEFLOW, "head")]
        try:
            wait_for("Makeflow", is_listening)
            processes += [start(WORKER, node) for node in NODES]
            for process in processes:
                process.wait(PATIENCE_SECONDS)
        finally:
            for process in processes:
                process.kill()

    require(len(list(Path().glob("frame*.out"))) == SCENES - len(COLOURED_SCENES),
            f"all other frames were made:\n{Path('console').read_text()}")
    require(not list(Path("scratch").glob("*/*")), "the workers deleted their sandboxes")


def scenes_in(text: str) -> tuple[int, ...]:
    return tuple(sorted({int(number) for number in re.findall(r"scene(\d+)\.txt", text)}))


def list_logs() -> str:
    """Returns the journal's URL."""
    show("lagstitch remote ls --run film")
    logs = [json.loads(line) for line in output_of("lagstitch remote ls --json").splitlines()]
    traces = [log for log in logs if log["type"] == "strace"]

    require(len(traces) == SCENES, "each task left a trace")
    require({log["server"] for log in traces} == set(NODES), "the traces stayed at the workers")
    return str(next(log["url"] for log in logs if log["type"] == "makeflow"))


def walk_links(journal: str) -> None:
    query = f"lagstitch query -d 'journal = \"{journal}\"'"
    workers = """'len(fetch(journal)["links"].select(type == "worker"))'"""

    wait_for("the links", lambda: int(output_of(f"{query} {workers}")) == len(NODES))
    show(f"{query} \\\n    '{WALK}'")
    require(scenes_in(output_of(f"{query} --json '{WALK}'")) == COLOURED_SCENES,
            "the links lead to the tasks that failed, and no others")


def search() -> None:
    complaints = show("lagstitch remote grep 'No such file' '*stderr'")
    require(complaints.count("palette.inc") == len(COLOURED_SCENES), "each failed task complained")

    counts = show("lagstitch remote exec --type worker -- "
                  "grep -o 'exit code.*' '|' sort '|' uniq -c")
    failures = sum(map(int, re.findall(r"(\d+) exit code 1", counts)))
    require(failures == len(COLOURED_SCENES), "the workers saw those failures")


def diagnose() -> None:
    report = " ".join(show(f"lagstitch diagnose {CATALOG}").split())
    require(re.search(rf"1\. FAILED {len(COLOURED_SCENES)} rules cannot open palette\.inc\b"
                      r"[^.]* do not list it as an input", report), "diagnose names the fault")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="with lagstitch-capture beside it")
    parser.add_argument("--cctools", type=Path, help="the prefix of an installed CCTools")
    arguments = parser.parse_args()
    program = arguments.program.resolve()

    cctools = arguments.cctools.resolve() if arguments.cctools else find_cctools(program.parent)
    if not cctools:
        print("Makeflow comes from conda-forge, and micromamba is absent: no run.")
        return
    isolate()
    socket.sethostname("localhost")

    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ.update(HOME=folder, CATALOG_HOST=NO_CATALOG,
                          PATH=f"{program.parent}:{os.environ['PATH']}:{cctools}/bin")
        shutil.copy(program.with_name("lagstitch-capture"), folder)
        write_workflow()

        with serving(program, Path("custody/head"), [Path("custody", node) for node in NODES],
                     "--allow-tool=grep", "--allow-tool=sort", "--allow-tool=uniq"):
            run_workflow()
            walk_links(list_logs())
            search()
            diagnose()


if __name__ == "__main__":
    main()
