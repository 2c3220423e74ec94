"""Installing, running and saving, as shared by the recorders.

Run as `recording.py OUT SYSTEM` to pack the cases that a recorder wrote to OUT.
"""

import argparse
import getpass
import json
import os
import platform
import re
import shutil
import socket
import subprocess
import sys
import tarfile
import tempfile
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

LOOPBACK = "127.0.0.1"
WAIT_SECONDS = 120
STOP_SECONDS = 20
POLL_SECONDS = 0.1
CORPUS = Path(__file__).resolve().parent
RECORDINGS = CORPUS / "recordings"
CAUSES = (
    "healthy", "straggler", "slow-worker", "retries", "queueing", "lock-wait", "pause", "lost-node",
)
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "lagstitch-corpus"

Process = subprocess.Popen[bytes]


@dataclass(frozen=True)
class Answer:
    cause: str
    planted: str
    culprits: list[str]
    lost_s: float

    def __post_init__(self) -> None:
        if self.cause not in CAUSES:
            raise ValueError(f"unknown cause {self.cause!r}: choose from {', '.join(CAUSES)}")


HEALTHY = Answer("healthy", "Nothing was planted.", [], 0)


class Run:
    """One recording, staged under a name that does not reveal its case."""

    def __init__(self) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="run-"))
        self.logs = self.folder / "logs"
        self.environment = dict(os.environ, PYTHONDONTWRITEBYTECODE="1")
        self.processes: list[Process] = []
        self.answer: Answer | None = None

    def start(self, log_name: str, *command: object) -> Process:
        log = self.logs / log_name
        log.parent.mkdir(parents=True, exist_ok=True)

        with log.open("a") as output:
            process = subprocess.Popen(
                [str(word) for word in command],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                cwd=self.folder,
                env=self.environment,
            )

        self.processes.append(process)
        return process

    def read(self, log_name: str) -> str:
        log = self.logs / log_name
        return log.read_text(errors="replace") if log.exists() else ""

    def wait_for_text(self, log_name: str, text: str, count: int = 1) -> None:
        wait_until(
            lambda: self.read(log_name).count(text) >= count,
            f"{text!r} in {self.logs / log_name}",
        )

    def find(self, log_name: str, pattern: str) -> list[str]:
        """Return every match of a pattern that has at most one group."""
        matches = re.findall(pattern, self.read(log_name))
        if not matches:
            raise LookupError(f"{self.logs / log_name}: nothing matches {pattern!r}")
        return matches

    def stop(self) -> None:
        for process in reversed(self.processes):
            process.terminate()
            try:
                process.wait(STOP_SECONDS)
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()


@contextmanager
def record(destination: Path) -> Iterator[Run]:
    """Yield a run, then save its scrubbed logs and the answer the caller set.

    A failed run stays in its staging folder for inspection.
    """
    run = Run()
    try:
        yield run
    finally:
        run.stop()

    if run.answer is None:
        raise ValueError(f"{destination}: set run.answer before the recording ends")

    scrub(run.logs, {str(run.folder): "/srv/run"})
    shutil.rmtree(destination / "logs", ignore_errors=True)
    shutil.copytree(run.logs, destination / "logs")
    write_answer(destination, run.answer)
    shutil.rmtree(run.folder)


def parse_arguments(cases: Collection[str]) -> tuple[Path, list[str]]:
    """Return the output folder and the chosen cases, which default to all."""
    known = ", ".join(cases)
    parser = argparse.ArgumentParser(description=sys.modules["__main__"].__doc__)
    parser.add_argument("out_folder", type=Path)
    parser.add_argument("case", nargs="*", help=f"any of {known}; all by default")
    arguments = parser.parse_args()

    for case in arguments.case:
        if case not in cases:
            parser.error(f"unknown case {case!r}: choose from {known}")

    return arguments.out_folder.resolve(), arguments.case or list(cases)


def install(name: str, *packages: str) -> Path:
    """Install conda-forge packages into the cache, once, and return the prefix."""
    prefix = CACHE / name
    receipt = prefix / "corpus-packages.txt"
    wanted = "\n".join(packages)
    if receipt.exists() and receipt.read_text() == wanted:
        return prefix

    if shutil.which("micromamba") is None:
        sys.exit(f"micromamba is needed to install {name}: put it on PATH and run again")

    command = ["micromamba", "create", "-y", "-q", "-p", str(prefix), "-c", "conda-forge"]
    subprocess.run([*command, "--override-channels", *packages], check=True)
    receipt.write_text(wanted)
    return prefix


def write_answer(destination: Path, answer: Answer) -> None:
    text = json.dumps(asdict(answer), indent=2)
    (destination / "answer.json").write_text(text + "\n")


def pack(out_folder: Path, system: str) -> Path:
    """Pack a system's cases as recordings/SYSTEM.tar.xz and return that path."""
    answers = sorted(out_folder.glob(f"{system}-*/answer.json"))
    if not answers:
        sys.exit(f"{out_folder}: no case of {system} is here: run its record.py first")

    RECORDINGS.mkdir(exist_ok=True)
    path = RECORDINGS / f"{system}.tar.xz"
    with tarfile.open(path, "w:xz") as archive:
        for answer in answers:
            for member in (answer, answer.with_name("logs")):
                archive.add(member, str(member.relative_to(out_folder)), filter=without_owner)

    return path


def without_owner(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.uid = member.gid = 0
    member.uname = member.gname = ""
    return member


def scrub(logs: Path, replacements: dict[str, str]) -> None:
    """Replace the given words and this machine's details, keeping file times."""
    stand_ins = replacements | {
        str(CACHE): "/opt",
        str(CORPUS): "/srv/app",
        str(Path.home()): "/srv/home",
        tempfile.gettempdir(): "/scratch",
        platform.release(): "0.0.0",
        socket.gethostname(): "node",
        getpass.getuser(): "operator",
    }

    for log in filter(Path.is_file, logs.rglob("*")):
        times = log.stat()
        text = log.read_bytes()
        for private, stand_in in stand_ins.items():
            text = replace_word(text, private, stand_in)

        log.write_bytes(text)
        os.utime(log, ns=(times.st_atime_ns, times.st_mtime_ns))


def replace_word(text: bytes, word: str, stand_in: str) -> bytes:
    # A colour code ends in a letter, yet a word may start right after it.
    start = rb"(?:(?<![A-Za-z0-9])|(?<=\[\dm)|(?<=\d\dm))"
    # A short host name can also open a kernel setting, as in vm.overcommit_memory.
    end = rb"(?![A-Za-z0-9]|\.[a-z]+_)"
    pattern = start + re.escape(word.encode()) + end
    return re.sub(pattern, stand_in.encode(), text)


def start_redis(run: Run, programs: Path) -> str:
    """Start a Redis server and return its URL."""
    port = free_port()
    run.start(
        "redis/redis.log",
        programs / "redis-server", "--bind", LOOPBACK, "--port", port, "--save", "",
    )
    run.wait_for_text("redis/redis.log", "Ready to accept connections")
    return f"redis://{LOOPBACK}:{port}/0"


def seconds_over(usual_seconds: float, started: float) -> int:
    """Return how far past its usual length a run is, given its monotonic start."""
    return round(time.monotonic() - started - usual_seconds)


def finish(process: Process) -> None:
    """Wait for a process that must succeed."""
    if process.wait(WAIT_SECONDS) != 0:
        raise subprocess.CalledProcessError(process.returncode, process.args)


def wait_until(condition: Callable[[], bool], awaited: str = "a condition") -> None:
    deadline = time.monotonic() + WAIT_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {WAIT_SECONDS} s for {awaited}")
        time.sleep(POLL_SECONDS)


def free_port() -> int:
    with socket.socket() as listener:
        listener.bind((LOOPBACK, 0))
        return int(listener.getsockname()[1])


def main() -> None:
    parser = argparse.ArgumentParser(description="Pack the recorded cases of one system.")
    parser.add_argument("out_folder", type=Path)
    parser.add_argument("system")
    arguments = parser.parse_args()
    print(pack(arguments.out_folder, arguments.system))


if __name__ == "__main__":
    main()
