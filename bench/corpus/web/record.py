#!/usr/bin/env python3
"""Record nginx in front of two gunicorn instances that share a PostgreSQL database."""

import random
import statistics
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

import http_load  # noqa: E402
import recording  # noqa: E402
import shop_database  # noqa: E402
from recording import LOOPBACK, Answer, Run  # noqa: E402
from templates import fill_in  # noqa: E402

HERE = Path(__file__).resolve().parent
PACKAGES = [
    "python=3.11",
    "nginx=1.31",
    "gunicorn=25.3",
    "flask=3.1",
    "psycopg2=2.9",
    "structlog=25.5",
]
CASES = ["healthy", "lock-wait", "slow-worker", "queueing"]
INSTANCES = ["shop-a", "shop-b"]
SLOW_INSTANCE = "shop-b"
UNDERSIZED_INSTANCE = "shop-a"
REQUESTS = 720
ORDER_SHARE = 0.3
CLIENTS = 8
WORKERS = 8
TOO_FEW_WORKERS = 2
SLOWDOWN = 3
LOCK_AFTER_SECONDS = 8
LOCK_SECONDS = 13
MIGRATION = "ALTER TABLE inventory ADD COLUMN reserved integer"


def start_instance(run: Run, prefix: Path, database: str, case: str, name: str) -> str:
    address = f"{LOOPBACK}:{recording.free_port()}"
    is_slow = case == "slow-worker" and name == SLOW_INSTANCE
    is_undersized = case == "queueing" and name == UNDERSIZED_INSTANCE
    workers = TOO_FEW_WORKERS if is_undersized else WORKERS

    run.environment["SHOP_INSTANCE"] = name
    run.environment["SHOP_DATABASE"] = database
    run.environment["SHOP_SLOWDOWN"] = str(SLOWDOWN if is_slow else 1)

    server_log = f"{name}/gunicorn.log"
    run.start(
        f"{name}/app.log",
        prefix / "bin" / "gunicorn",
        f"--bind={address}",
        f"--workers={workers}",
        f"--pythonpath={HERE}",
        f"--error-logfile={run.logs / server_log}",
        "--preload",
        "--no-control-socket",
        "shop_app:app",
    )
    run.wait_for_text(server_log, "Booting worker", workers)
    return address


def start_nginx(run: Run, prefix: Path, first: str, second: str) -> int:
    port = recording.free_port()
    values = {"FIRST": first, "SECOND": second, "LISTEN": f"{LOOPBACK}:{port}"}
    fill_in(HERE / "nginx.conf.in", run.folder, values)

    nginx = prefix / "sbin" / "nginx"
    run.start("nginx/error.log", nginx, "-p", run.folder, "-c", "nginx.conf", "-e", "stderr")
    http_load.wait_for_port(port)
    return port


def random_request(port: int) -> http_load.Request:
    path = f"/products/{random.randint(1, shop_database.PRODUCTS)}"
    if random.random() < ORDER_SHARE:
        return http_load.Request(port, "POST", f"{path}/orders")
    return http_load.Request(port, "GET", path)


def hold_lock(run: Run, database: str) -> Answer:
    time.sleep(LOCK_AFTER_SECONDS)
    holder = shop_database.execute(
        database,
        "BEGIN",
        "SELECT pg_backend_pid()",
        MIGRATION,
        rf"\! sleep {LOCK_SECONDS}",
        "COMMIT",
    )

    relation = run.find(shop_database.LOG, r"still waiting for \w+ on (relation \d+)")[0]
    planted = (
        f"A migration in backend {holder} altered the inventory table "
        f"and kept its transaction open for {LOCK_SECONDS} s."
    )
    culprits = [f"holding the lock: {holder}", f"[{holder}]", relation, "ALTER TABLE inventory"]
    return Answer("lock-wait", planted, culprits, LOCK_SECONDS)


def blame_instance(run: Run, case: str, addresses: dict[str, str], elapsed: float) -> Answer:
    """The loss is the time beyond what the batch needs at the sound instance's pace."""
    if case == "slow-worker":
        name = SLOW_INSTANCE
        planted = f"Every service call from {name} took {SLOWDOWN} times as long."
    else:
        name = UNDERSIZED_INSTANCE
        planted = (
            f"{name} had {TOO_FEW_WORKERS} workers instead of {WORKERS}, "
            "so requests waited in its listen queue, then ran at the usual speed."
        )

    [sound] = [address for other, address in addresses.items() if other != name]
    times = run.find("nginx/access.log", rf"request_time=(\S+) upstream_addr={sound} ")
    expected = statistics.mean(map(float, times)) * REQUESTS / CLIENTS
    return Answer(case, planted, [name, addresses[name]], round(elapsed - expected, 1))


def run_case(run: Run, prefix: Path, database: str, case: str) -> Answer:
    addresses = {name: start_instance(run, prefix, database, case, name) for name in INSTANCES}
    port = start_nginx(run, prefix, *addresses.values())
    requests = [random_request(port) for _ in range(REQUESTS)]

    with ThreadPoolExecutor() as background:
        migration = background.submit(hold_lock, run, database) if case == "lock-wait" else None
        replies = http_load.send_all(requests, CLIENTS)

    if migration is not None:
        return migration.result()
    if case == "healthy":
        return recording.HEALTHY
    return blame_instance(run, case, addresses, http_load.elapsed_seconds(replies))


def main() -> None:
    out_folder, cases = recording.parse_arguments(CASES)
    prefix = recording.install("web", *PACKAGES)

    for case in cases:
        with recording.record(out_folder / f"web-{case}") as run:
            with shop_database.serve(run) as database:
                run.answer = run_case(run, prefix, database, case)


if __name__ == "__main__":
    main()
