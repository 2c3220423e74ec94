"""A recipient's mail server: remote_server.py ADDRESS PORT GREYLIST_SECONDS."""

import asyncio
import random
import signal
import sys
import time

from aiosmtpd.controller import Controller  # type: ignore[import]
from aiosmtpd.smtp import SMTP, Envelope, Session  # type: ignore[import]

SCAN_SECONDS = 0.4
SCAN_BYTES_PER_SECOND = 100_000
JITTER = 0.3


class Mailbox:
    def __init__(self, greylist_seconds: float) -> None:
        self.greylist_seconds = greylist_seconds
        self.first_seen: dict[str, float] = {}

    async def handle_RCPT(
        self, server: SMTP, session: Session, envelope: Envelope, address: str, options: list[str]
    ) -> str:
        now = time.monotonic()
        if now - self.first_seen.setdefault(address, now) < self.greylist_seconds:
            return "450 4.2.0 Recipient address rejected: Greylisted"

        envelope.rcpt_tos.append(address)
        return "250 2.1.5 Ok"

    async def handle_DATA(self, server: SMTP, session: Session, envelope: Envelope) -> str:
        """A sleep stands in for the content scan."""
        seconds = SCAN_SECONDS * random.lognormvariate(0, JITTER)
        await asyncio.sleep(seconds + len(envelope.content) / SCAN_BYTES_PER_SECOND)
        return "250 2.0.0 Ok"


def main() -> None:
    address, port, greylist_seconds = sys.argv[1:]
    mailbox = Mailbox(float(greylist_seconds))
    Controller(mailbox, address, int(port), server_hostname="mx.example").start()
    signal.pause()


if __name__ == "__main__":
    main()
