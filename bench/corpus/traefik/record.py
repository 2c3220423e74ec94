#!/usr/bin/env python3
"""Record Traefik as it balances a batch of requests over three thumbnail services."""

import json
import signal
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

import http_load  # noqa: E402
import recording  # noqa: E402
from recording import LOOPBACK, Answer, Run  # noqa: E402
from templates import fill_in  # noqa: E402

HERE = Path(__file__).resolve().parent
PACKAGES = ["traefik=3.7", "python=3.11", "structlog=25.5"]
CASES = ["healthy", "lost-node", "retries", "queueing", "slow-worker"]
NAMES = ["thumbs-1", "thumbs-2", "thumbs-3"]
GUILTY = {"lost-node": "thumbs-3", "queueing": "thumbs-1", "slow-worker": "thumbs-2"}
IMAGES = range(52000, 52420)
CLIENTS = 9
# The length of a healthy batch.
USUAL_SECONDS = 22
HEAVY_WEIGHT = 30
SLOWDOWN = 12
FAILING_SHARE = 0.35
VANISH_AFTER_SECONDS = 8
ROUTE_LOADING_SECONDS = 2


@dataclass(frozen=True)
class Backend:
    name: str
    address: str
    process: recording.Process


def start_backend(run: Run, prefix: Path, case: str, name: str) -> Backend:
    port = recording.free_port()
    command = [prefix / "bin" / "python", HERE / "thumbnailer.py", LOOPBACK, port]
    if case == "retries":
        command.append(f"--failing-share={FAILING_SHARE}")
    if case == "slow-worker" and name == GUILTY[case]:
        command.append(f"--slowdown={SLOWDOWN}")

    process = run.start(f"{name}/app.log", *command)
    run.wait_for_text(f"{name}/app.log", "listening")
    return Backend(name, f"{LOOPBACK}:{port}", process)


def server_entry(case: str, backend: Backend) -> dict[str, object]:
    is_heavy = case == "queueing" and backend.name == GUILTY[case]
    return {"url": f"http://{backend.address}", "weight": HEAVY_WEIGHT if is_heavy else 1}


def start_traefik(run: Run, prefix: Path, servers: list[dict[str, object]]) -> int:
    port = recording.free_port()
    values = {"LISTEN": f"{LOOPBACK}:{port}", "SERVERS": json.dumps(servers)}
    fill_in(HERE / "traefik.yaml.in", run.folder, values)
    fill_in(HERE / "routes.yaml.in", run.folder, values)

    run.start("traefik/traefik.log", prefix / "bin" / "traefik", "--configFile=traefik.yaml")
    run.wait_for_text("traefik/traefik.log", "Starting provider *file.Provider")
    # Traefik logs nothing when its routes take effect.
    time.sleep(ROUTE_LOADING_SECONDS)
    return port


def vanish(backend: Backend) -> None:
    """Like a machine that lost power, a stopped process leaves its connections hanging."""
    time.sleep(VANISH_AFTER_SECONDS)
    backend.process.send_signal(signal.SIGSTOP)


def send_batch(port: int, victim: Backend | None) -> list[http_load.Reply]:
    requests = [http_load.Request(port, "GET", f"/thumbnails/{image}.jpg") for image in IMAGES]
    if victim is None:
        return http_load.send_all(requests, CLIENTS)

    try:
        with ThreadPoolExecutor() as background:
            background.submit(vanish, victim)
            return http_load.send_all(requests, CLIENTS)
    finally:
        victim.process.kill()


def explain(case: str, backends: dict[str, Backend], lost: float) -> Answer:
    if case == "healthy":
        return recording.HEALTHY
    if case == "retries":
        planted = f"Storage refused {FAILING_SHARE:.0%} of fetches; Traefik retried with backoff."
        return Answer(case, planted, ["reduce your request rate", "fetch failed"], lost)

    guilty = backends[GUILTY[case]]
    faults = {
        "lost-node": "stopped for good; its requests timed out and were sent elsewhere",
        "queueing": f"had weight {HEAVY_WEIGHT}, not 1, so requests waited for its resize slots",
        "slow-worker": f"took {SLOWDOWN} times as long to fetch each original",
    }
    return Answer(case, f"{guilty.name} {faults[case]}.", [guilty.name, guilty.address], lost)


def run_case(run: Run, prefix: Path, case: str) -> Answer:
    backends = {name: start_backend(run, prefix, case, name) for name in NAMES}
    servers = [server_entry(case, backend) for backend in backends.values()]
    port = start_traefik(run, prefix, servers)

    replies = send_batch(port, backends[GUILTY[case]] if case == "lost-node" else None)
    return explain(case, backends, round(http_load.elapsed_seconds(replies) - USUAL_SECONDS))


def main() -> None:
    out_folder, cases = recording.parse_arguments(CASES)
    prefix = recording.install("traefik", *PACKAGES)

    for case in cases:
        with recording.record(out_folder / f"traefik-{case}") as run:
            run.answer = run_case(run, prefix, case)


if __name__ == "__main__":
    main()
