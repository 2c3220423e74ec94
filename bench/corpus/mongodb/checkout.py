"""Place a batch of orders, one transaction each. A sleep stands in for the card payment."""

import argparse
import logging
import random
import time
from concurrent.futures import ThreadPoolExecutor

from pymongo import MongoClient  # type: ignore[import]
from pymongo.errors import PyMongoError  # type: ignore[import]

ORDERS = [f"ord-{number}" for number in range(70100, 70340)]
SKUS = [f"sku-{number}" for number in range(1000, 3000)]
THREADS = 6
PAYMENT_SECONDS = 0.45
BACKOFF_SECONDS = 0.6
JITTER = 0.2

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("addresses", nargs="+")
parser.add_argument("--hot-sku")
parser.add_argument("--hot-share", type=float, default=0)
options = parser.parse_args()

logging.basicConfig(
    level=logging.INFO, format="%(asctime)s %(levelname)s [%(threadName)s] %(name)s: %(message)s",
)
log = logging.getLogger("checkout")
client = MongoClient(options.addresses, replicaSet="shop", appname="checkout", w="majority")


def wait_about(seconds: float) -> None:
    time.sleep(seconds * random.lognormvariate(0, JITTER))


def reserve_and_pay(order: str, sku: str) -> None:
    shop = client.shop
    shop.orders.update_one({"_id": order}, {"$set": {"sku": sku, "paid": False}}, upsert=True)

    with client.start_session() as session, session.start_transaction():
        shop.stock.update_one({"_id": sku}, {"$inc": {"sold": 1}}, upsert=True, session=session)
        wait_about(PAYMENT_SECONDS)
        shop.orders.update_one({"_id": order}, {"$set": {"paid": True}}, session=session)


def try_to_place(order: str, sku: str) -> bool:
    try:
        reserve_and_pay(order, sku)
    except PyMongoError as error:
        if not error.has_error_label("TransientTransactionError"):
            raise
        log.warning("order %s will be retried: %s", order, error)
        return False

    return True


def place(order: str) -> None:
    sku = options.hot_sku if random.random() < options.hot_share else random.choice(SKUS)
    log.info("placing order %s for %s", order, sku)
    while not try_to_place(order, sku):
        wait_about(BACKOFF_SECONDS)

    log.info("order %s confirmed", order)


with client, ThreadPoolExecutor(THREADS, thread_name_prefix="checkout") as pool:
    list(pool.map(place, ORDERS))
