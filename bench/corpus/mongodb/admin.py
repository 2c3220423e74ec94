"""An operator's commands: setting up the replica set, and a snapshot backup."""

import argparse
import time

from pymongo import MongoClient  # type: ignore[import]

POLL_SECONDS = 0.2


def initiate(addresses: list[str]) -> None:
    """Form the set with the first member as primary, and wait until all have the schema."""
    members = [
        {"_id": index, "host": address, "priority": 1 if index else 2}
        for index, address in enumerate(addresses)
    ]
    client = MongoClient(addresses[0], directConnection=True, appname="setup", w=len(members))
    client.admin.command("replSetInitiate", {"_id": "shop", "members": members})
    while not client.admin.command("hello")["isWritablePrimary"]:
        time.sleep(POLL_SECONDS)

    for collection in ("orders", "stock"):
        client.shop.create_collection(collection)


def back_up(address: str, seconds: float) -> None:
    """Block writes while the files are copied, for which a sleep stands in."""
    client = MongoClient(address, directConnection=True, appname="nightly-backup")
    client.admin.command("fsync", lock=True)
    try:
        time.sleep(seconds)
    finally:
        client.admin.command("fsyncUnlock")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("initiate").add_argument("addresses", nargs="+")
    backup = commands.add_parser("back-up")
    backup.add_argument("address")
    backup.add_argument("seconds", type=float)
    options = parser.parse_args()

    if options.command == "initiate":
        initiate(options.addresses)
    else:
        back_up(options.address, options.seconds)


if __name__ == "__main__":
    main()
