"""A small shop that logs JSON Lines, each with the request id that nginx assigned."""

import os
import random
import time
from contextlib import closing

import flask  # type: ignore[import]
import psycopg2  # type: ignore[import]
import structlog  # type: ignore[import]

PRICING_SECONDS = 0.18
PAYMENT_SECONDS = 0.3
JITTER = 0.25
SLOWDOWN = float(os.environ["SHOP_SLOWDOWN"])

structlog.configure(
    processors=[
        structlog.contextvars.merge_contextvars,
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(fmt="iso"),
        structlog.processors.JSONRenderer(),
    ],
    logger_factory=structlog.WriteLoggerFactory(),
)
log = structlog.get_logger()


def log_start() -> None:
    request = flask.request
    flask.g.started = time.monotonic()
    structlog.contextvars.clear_contextvars()
    structlog.contextvars.bind_contextvars(
        request_id=request.headers.get("X-Request-ID"),
        instance=os.environ["SHOP_INSTANCE"],
        pid=os.getpid(),
    )
    log.info("request_started", method=request.method, path=request.path)


def log_finish(response: flask.Response) -> flask.Response:
    duration_ms = round((time.monotonic() - flask.g.started) * 1000, 1)
    log.info("request_finished", status=response.status_code, duration_ms=duration_ms)
    return response


def call_service(usual_seconds: float) -> None:
    """Stand in for a call to a remote service."""
    time.sleep(usual_seconds * SLOWDOWN * random.lognormvariate(0, JITTER))


def query_stock(statement: str, product: int) -> int:
    with closing(psycopg2.connect(os.environ["SHOP_DATABASE"])) as connection:
        with connection, connection.cursor() as cursor:
            cursor.execute(statement, (product,))
            return int(cursor.fetchone()[0])


def show_product(product: int) -> dict[str, int]:
    stock = query_stock("SELECT stock FROM inventory WHERE product = %s", product)
    call_service(PRICING_SECONDS)
    return {"product": product, "stock": stock}


def order_product(product: int) -> tuple[dict[str, int], int]:
    call_service(PAYMENT_SECONDS)
    statement = "UPDATE inventory SET stock = stock - 1 WHERE product = %s RETURNING stock"
    stock = query_stock(statement, product)
    log.info("order_placed", product=product, stock=stock)
    return {"product": product, "stock": stock}, 201


app = flask.Flask(__name__)
app.before_request(log_start)
app.after_request(log_finish)
app.add_url_rule("/products/<int:product>", view_func=show_product)
app.add_url_rule("/products/<int:product>/orders", view_func=order_product, methods=["POST"])
