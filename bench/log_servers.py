"""Real log servers, in a network namespace that has only loopback."""
import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

ISOLATION = ["unshare", "--map-root-user", "--net", "--uts"]
MARK_OF_ISOLATION = "BENCH_IS_ISOLATED"
SYSTEM_PATH = "/usr/sbin:/usr/bin:/sbin:/bin"
CATALOG_PORT = 11855
CATALOG = f"http://127.0.0.1:{CATALOG_PORT}"
PATIENCE_SECONDS = 120
POLL_SECONDS = 0.05


def isolate() -> None:
    """Starts this script again in the namespace, without the user's settings, unless it is in."""
    if MARK_OF_ISOLATION not in os.environ:
        if subprocess.run([*ISOLATION, "true"], check=False).returncode:
            raise SystemExit(f"this needs `{' '.join(ISOLATION)}`")
        os.execvpe(shutil.which(ISOLATION[0]) or ISOLATION[0],
                   [*ISOLATION, sys.executable, *sys.argv],
                   {"PATH": SYSTEM_PATH, MARK_OF_ISOLATION: "1"})

    # With the packets of Ethernet, headers weigh what they would between machines.
    subprocess.run(["ip", "link", "set", "lo", "up", "mtu", "1500", "gso_max_segs", "1"],
                   check=True)


def loopback_bytes() -> int:
    """The kernel's count, in which every packet of either direction stands once."""
    rows = (line.split() for line in Path("/proc/net/dev").read_text().splitlines())
    return next(int(row[1]) for row in rows if row[0] == "lo:")


def wait_for(what: str, is_met: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not is_met():
        if time.monotonic() > deadline:
            raise SystemExit(f"gave up waiting for {what}")
        time.sleep(POLL_SECONDS)


@contextmanager
def serving(program: Path, catalog: Path, members: list[Path],
            *options: str) -> Iterator[list[subprocess.Popen[bytes]]]:
    """A server for each custody folder, with its name, on the ports from the catalog's up."""
    servers: list[subprocess.Popen[bytes]] = []

    def start(folders: list[Path], *role: str) -> None:
        for folder in folders:
            servers.append(subprocess.Popen(
                [str(program), "serve", "--json", "--dir", str(folder), "--name", folder.name,
                 "--listen", f"127.0.0.1:{CATALOG_PORT + len(servers)}", *role, *options],
                stdout=subprocess.PIPE))
        for server in servers[-len(folders):]:
            if not server.stdout or "url" not in json.loads(server.stdout.readline() or "{}"):
                raise SystemExit("a server did not start")

    try:
        start([catalog], "--catalog")
        start(members, "--join", CATALOG)
        yield servers
    finally:
        for server in servers:
            server.terminate()
        for server in servers:
            server.communicate()
