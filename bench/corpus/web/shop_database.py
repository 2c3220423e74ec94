"""A private PostgreSQL server, from Debian's package, holding the shop's inventory."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from recording import LOOPBACK, Run, free_port

INSTALLATIONS = Path("/usr/lib/postgresql")
LOG = "postgresql/postgresql.log"
PRODUCTS = 200
SETTINGS = [
    f"listen_addresses={LOOPBACK}",
    "unix_socket_directories=",
    "log_lock_waits=on",
    "log_statement=ddl",
    "log_min_duration_statement=250ms",
    "log_line_prefix=%m [%p] %q%u@%d ",
]
SCHEMA = f"""
    CREATE TABLE inventory (product integer PRIMARY KEY, stock integer NOT NULL);
    INSERT INTO inventory SELECT generate_series(1, {PRODUCTS}), 500;
"""


def program(name: str) -> str:
    found = sorted(INSTALLATIONS.glob(f"*/bin/{name}"))
    if not found:
        sys.exit(f"{INSTALLATIONS} has no {name}: install Debian's postgresql package")
    return str(found[-1])


def execute(url: str, *statements: str) -> str:
    """Run statements in one session and return what they print."""
    command = [program("psql"), "-XAqt", "-v", "ON_ERROR_STOP=1", url]
    command += [f"--command={statement}" for statement in statements]
    return subprocess.check_output(command, text=True).strip()


def hand_over(folder: str) -> list[str]:
    """Return the command prefix that runs the server as the folder's unprivileged owner."""
    if os.geteuid() != 0:
        return []

    shutil.chown(folder, "nobody")
    return ["setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"]


@contextmanager
def serve(run: Run) -> Iterator[str]:
    """Yield the database's URL, and stop the whole run before its data is removed."""
    port = free_port()
    options = [f"--{setting}" for setting in SETTINGS]

    with tempfile.TemporaryDirectory(prefix="data-") as data:
        as_owner = hand_over(data)
        create = [program("initdb"), "--no-sync", "--locale=C", "-A", "trust", "-U", "shop", data]
        subprocess.run(as_owner + create, check=True, cwd=data, stdout=subprocess.DEVNULL)

        try:
            server = [program("postgres"), "-D", data, "-p", port, *options]
            run.start(LOG, *as_owner, "env", "--chdir", data, *server)
            run.wait_for_text(LOG, "ready to accept connections")

            address = f"postgresql://shop@{LOOPBACK}:{port}"
            execute(f"{address}/postgres", "CREATE DATABASE shop")
            execute(f"{address}/shop", SCHEMA)
            yield f"{address}/shop"
        finally:
            run.stop()
