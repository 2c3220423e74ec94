"""One run of Work Queue. capacity.py starts it with CCTools' Python, in a network namespace.

Nothing in it needs a processor: tasks sleep, the manager's thinking is a sleep, and transfers are
slowed by Work Queue's own limit on bandwidth.
"""
import argparse
import fcntl
import importlib
import json
import random
import socket
import struct
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

PORT = 9123
LOOPBACK = "127.0.0.1"
SIOCGIFFLAGS = 0x8913
SIOCSIFFLAGS = 0x8914
IFF_UP = 1
# A small queue keeps the manager's cost for a task the same in every trial.
TASKS_FOR_A_WORKER = 4
# When many more connect at once, one may be lost.
WORKERS_AT_ONCE = 4
PATIENCE_SECONDS = 30
WARM_UP_SECONDS = 4
WORKER_MEGABYTES = 100
TASK_MEGABYTES = 10


def raise_loopback() -> None:
    if [name for _, name in socket.if_nameindex() if name != "lo" and is_up(name)]:
        raise SystemExit("Work Queue listens on every interface: run this under unshare --net")
    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, SIOCSIFFLAGS, struct.pack("16sh22x", b"lo", IFF_UP))


def is_up(interface: str) -> bool:
    with socket.socket() as any_socket:
        answer = fcntl.ioctl(any_socket, SIOCGIFFLAGS, struct.pack("16s24x", interface.encode()))
    return bool(struct.unpack("16xh22x", answer)[0] & IFF_UP)


def start_worker(index: int, cores: int) -> subprocess.Popen[bytes]:
    folder = Path(f"worker-{index}").resolve()
    folder.mkdir()
    return subprocess.Popen(
        [str(Path(sys.executable).with_name("work_queue_worker")), "--single-shot",
         "--parent-death", f"--cores={cores}", f"--memory={WORKER_MEGABYTES}",
         f"--disk={WORKER_MEGABYTES}", f"--workdir={folder}", LOOPBACK, str(PORT)],
        stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def make_task(library: Any, settings: argparse.Namespace) -> Any:
    factor = random.uniform(1 - settings.spread, 1 + settings.spread)
    task = library.Task(f"sleep {settings.execution * factor:.3f}")
    task.specify_category("sleep")
    task.specify_cores(settings.task_cores)
    task.specify_memory(TASK_MEGABYTES)
    task.specify_disk(TASK_MEGABYTES)
    task.specify_input_file("input", cache=False)
    return task


def submit_misfit(library: Any, queue: Any) -> None:
    """A manager lets workers in only while it has a task, and nothing else to do.

    That task stays, since cancelling it makes 7.16.4 hand the next one out twice.
    """
    misfit = library.Task("true")
    misfit.specify_feature("none has this")
    queue.submit(misfit)


def await_workers(queue: Any, count: int) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while queue.stats.workers_connected < count:
        if time.monotonic() > deadline:
            raise SystemExit(f"only {queue.stats.workers_connected} of {count} workers connected")
        queue.wait(1)


def measure(library: Any, queue: Any, settings: argparse.Namespace) -> float:
    """Returns the tasks that end in a second, once all workers are at work."""
    for _ in range(settings.workers * TASKS_FOR_A_WORKER):
        queue.submit(make_task(library, settings))

    start = time.monotonic() + WARM_UP_SECONDS
    ends: list[float] = []
    while time.monotonic() < start + settings.seconds:
        task = queue.wait(1)
        if not task:
            continue
        if task.result or task.return_status:
            raise SystemExit(f"a task failed: {task.result_str}")
        ends.append(time.monotonic())
        time.sleep(settings.think)
        queue.submit(make_task(library, settings))

    return float(sum(end >= start for end in ends) / (time.monotonic() - start))


def main() -> None:
    settings = argparse.Namespace(**json.loads(sys.argv[1]))
    random.seed(settings.workers)
    raise_loopback()
    library = importlib.import_module("ndcctools.work_queue")

    Path("input").write_bytes(bytes(settings.input_bytes))
    queue = library.WorkQueue(PORT, stats_log="logs/performance",
                              transactions_log="logs/transactions", debug_log="logs/debug")
    submit_misfit(library, queue)
    workers = []
    try:
        for count in range(1, settings.workers + 1):
            workers.append(start_worker(count, settings.worker_cores))
            if count % WORKERS_AT_ONCE == 0 or count == settings.workers:
                await_workers(queue, count)
        Path("throughput").write_text(str(measure(library, queue, settings)))
    finally:
        for worker in workers:
            worker.terminate()
        for worker in workers:
            worker.wait()


if __name__ == "__main__":
    main()
