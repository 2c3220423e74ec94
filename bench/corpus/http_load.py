"""A fixed batch of HTTP requests, sent by clients that each wait for their reply."""

import socket
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from http import HTTPStatus
from http.client import HTTPConnection

from recording import LOOPBACK, WAIT_SECONDS, wait_until

HEADERS = {"User-Agent": "batch-client/1.0"}


@dataclass(frozen=True)
class Request:
    port: int
    method: str
    path: str


@dataclass(frozen=True)
class Reply:
    request: Request
    sent: float
    received: float


def send(request: Request) -> Reply:
    sent = time.monotonic()
    connection = HTTPConnection(LOOPBACK, request.port, timeout=WAIT_SECONDS)
    try:
        connection.request(request.method, request.path, headers=HEADERS)
        response = connection.getresponse()
        response.read()
    finally:
        connection.close()

    if response.status >= HTTPStatus.BAD_REQUEST:
        raise RuntimeError(f"{request} got status {response.status}: see the server's log")
    return Reply(request, sent, time.monotonic())


def send_all(requests: list[Request], clients: int) -> list[Reply]:
    with ThreadPoolExecutor(clients) as pool:
        return list(pool.map(send, requests))


def elapsed_seconds(replies: list[Reply]) -> float:
    return max(reply.received for reply in replies) - min(reply.sent for reply in replies)


def wait_for_port(port: int) -> None:
    def is_open() -> bool:
        with socket.socket() as probe:
            return probe.connect_ex((LOOPBACK, port)) == 0

    wait_until(is_open, f"a listener on port {port}")
