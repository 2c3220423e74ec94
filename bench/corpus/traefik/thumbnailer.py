"""A thumbnail service that logs logfmt. Sleeps stand in for fetching and resizing."""

import argparse
import random
import threading
import time
import uuid
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import structlog  # type: ignore[import]

RESIZE_SLOTS = threading.Semaphore(4)
FETCH_SECONDS = 0.08
RESIZE_SECONDS = 0.36
JITTER = 0.25

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("address")
parser.add_argument("port", type=int)
parser.add_argument("--slowdown", type=float, default=1)
parser.add_argument("--failing-share", type=float, default=0)
options = parser.parse_args()

structlog.configure(
    processors=[
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(fmt="iso", key="ts"),
        structlog.processors.EventRenamer("msg"),
        structlog.processors.LogfmtRenderer(key_order=["ts", "level", "msg"]),
    ],
    logger_factory=structlog.WriteLoggerFactory(),
)


def work(usual_seconds: float) -> None:
    time.sleep(usual_seconds * random.lognormvariate(0, JITTER))


def make_thumbnail(path: str) -> HTTPStatus:
    started = time.monotonic()
    log = structlog.get_logger(request_id=uuid.uuid4().hex[:16])
    log.info("request received", path=path)

    work(FETCH_SECONDS * options.slowdown)
    if random.random() < options.failing_share:
        status = HTTPStatus.SERVICE_UNAVAILABLE
        log.error("fetch failed", err="SlowDown: Please reduce your request rate")
    else:
        status = HTTPStatus.OK
        log.info("original fetched")
        with RESIZE_SLOTS:
            log.info("resizing")
            work(RESIZE_SECONDS)

    duration = f"{(time.monotonic() - started) * 1000:.1f}ms"
    log.info("request completed", status=status.value, duration=duration)
    return status


class Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        status = HTTPStatus.OK if self.path == "/health" else make_thumbnail(self.path)
        # Unlike send_response, this writes no access log of its own.
        self.send_response_only(status)
        self.send_header("Content-Length", "0")
        self.end_headers()


class Server(ThreadingHTTPServer):
    request_queue_size = 128


server = Server((options.address, options.port), Handler)
structlog.get_logger().info("listening", addr=f"{options.address}:{options.port}")
server.serve_forever()
