"""A Celery app that renders and then delivers a batch of digests."""

import os
import random
import time

from celery import Celery, Task, chain  # type: ignore

FAULT = os.environ["PLANTED_FAULT"]
REDIS_URL = os.environ["REDIS_URL"]
DIGESTS = 54
RENDER_SECONDS = 1.6
DELIVER_SECONDS = 0.7
JITTER = 0.2
SLOW_WORKER = "birch@"
SLOWDOWN = 6
LARGE_DIGEST = 44
LARGE_SECONDS = 22
FAILURES_BY_DIGEST = {9: 1, 30: 2, 47: 3}
RETRY_SECONDS = 5
RESULT_TIMEOUT_SECONDS = 80

app = Celery("newsletter", broker=REDIS_URL, backend=REDIS_URL)


def work(task: Task, seconds: float) -> None:
    if FAULT == "slow-worker":
        if task.request.hostname.startswith(SLOW_WORKER):
            seconds *= SLOWDOWN

    time.sleep(seconds * random.SystemRandom().uniform(1 - JITTER, 1 + JITTER))


@app.task(bind=True)  # type: ignore[misc]
def render(task: Task, digest: int) -> int:
    is_large = FAULT == "straggler" and digest == LARGE_DIGEST
    work(task, LARGE_SECONDS if is_large else RENDER_SECONDS)
    return digest


@app.task(  # type: ignore[misc]
    bind=True,
    autoretry_for=(ConnectionError,),
    default_retry_delay=RETRY_SECONDS,
)
def deliver(task: Task, digest: int) -> int:
    work(task, DELIVER_SECONDS)
    failures = FAILURES_BY_DIGEST.get(digest, 0)
    if FAULT == "retries" and task.request.retries < failures:
        raise ConnectionError("mail relay closed the connection")
    return digest


def send_batch() -> None:
    results = [
        chain(render.s(digest), deliver.s()).delay()
        for digest in range(DIGESTS)
    ]
    for result in results:
        result.get(timeout=RESULT_TIMEOUT_SECONDS)
