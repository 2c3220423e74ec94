#!/usr/bin/env python3
"""Record Debian's Postfix as it relays a batch of mail to four domains. Needs root."""

import os
import random
import smtplib
import subprocess
import sys
import time
from email.message import EmailMessage
from email.utils import make_msgid
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

import http_load  # noqa: E402
import recording  # noqa: E402
from recording import LOOPBACK, Answer, Run  # noqa: E402
from templates import fill_in  # noqa: E402

HERE = Path(__file__).resolve().parent
PACKAGES = ["python=3.11", "aiosmtpd=1.4"]
MASTER = Path("/usr/lib/postfix/sbin/master")
LOG = "mail.log"
CASES = ["healthy", "queueing", "retries", "straggler"]
DOMAINS = ["alder.example", "birch.example", "cedar.example", "maple.example"]
THROTTLED_DOMAIN = "cedar.example"
GREYLISTING_DOMAIN = "birch.example"
GREYLIST_SECONDS = 14
RECIPIENTS = [f"customer{1000 + number}@{DOMAINS[number % len(DOMAINS)]}" for number in range(360)]
SECONDS_BETWEEN_MESSAGES = 0.06
USUAL_SECONDS = len(RECIPIENTS) * SECONDS_BETWEEN_MESSAGES + 1
USUAL_BYTES = (1_000, 6_000)
HUGE_BYTES = 2_000_000
HUGE_RECIPIENT = RECIPIENTS[283]
BODY_LINE = "Your statement for this month follows.\n"


def start_remote_server(run: Run, prefix: Path, case: str, domain: str) -> int:
    port = recording.free_port()
    is_greylisting = case == "retries" and domain == GREYLISTING_DOMAIN

    # The relay's operator would not have the recipients' logs.
    run.start(
        f"../{domain}.txt",
        prefix / "bin" / "python",
        HERE / "remote_server.py",
        LOOPBACK,
        port,
        GREYLIST_SECONDS if is_greylisting else 0,
    )
    http_load.wait_for_port(port)
    return port


def route(case: str, domain: str, port: int) -> str:
    is_throttled = case == "queueing" and domain == THROTTLED_DOMAIN
    transport = "polite" if is_throttled else "smtp"
    return f"{domain}={transport}:[{LOOPBACK}]:{port}"


def start_postfix(run: Run, routes: list[str]) -> int:
    port = recording.free_port()
    values = {"FOLDER": run.folder, "TRANSPORTS": ", ".join(routes), "LISTEN": f"{LOOPBACK}:{port}"}
    settings = run.folder / "settings"
    for folder in (settings, run.logs, run.folder / "queue"):
        folder.mkdir(exist_ok=True)
    for name in ("main.cf", "master.cf"):
        fill_in(HERE / f"{name}.in", settings, values)

    # The daemons drop root, and must still reach their queue.
    run.folder.chmod(0o755)
    subprocess.run(["postfix", "-c", settings, "check"], check=True)
    (run.logs / LOG).write_text("")

    run.start("../master.txt", MASTER, "-c", settings)
    run.wait_for_text(LOG, "daemon started")
    return port


def compose(case: str, recipient: str) -> EmailMessage:
    is_huge = case == "straggler" and recipient == HUGE_RECIPIENT
    size = HUGE_BYTES if is_huge else random.randint(*USUAL_BYTES)

    message = EmailMessage()
    message["From"] = "statements@shop.example"
    message["To"] = recipient
    message["Subject"] = "Your statement"
    message["Message-ID"] = make_msgid(domain="shop.example")
    message.set_content(BODY_LINE * (size // len(BODY_LINE)))
    return message


def submit_all(port: int, case: str) -> None:
    started = time.monotonic()
    for number, recipient in enumerate(RECIPIENTS):
        due = started + number * SECONDS_BETWEEN_MESSAGES
        time.sleep(max(0, due - time.monotonic()))

        with smtplib.SMTP(LOOPBACK, port, local_hostname="app.shop.example") as connection:
            connection.send_message(compose(case, recipient))


def explain(run: Run, case: str, ports: dict[str, int], lost: float) -> Answer:
    if case == "queueing":
        planted = f"Mail for {THROTTLED_DOMAIN} was limited to one delivery at a time."
        culprits = [THROTTLED_DOMAIN, f"[{LOOPBACK}]:{ports[THROTTLED_DOMAIN]}"]
    elif case == "retries":
        planted = f"{GREYLISTING_DOMAIN} deferred each recipient for {GREYLIST_SECONDS} s."
        culprits = [GREYLISTING_DOMAIN, f"[{LOOPBACK}]:{ports[GREYLISTING_DOMAIN]}", "Greylisted"]
    elif case == "straggler":
        [queue_id] = run.find(LOG, rf"(\w+): to=<{HUGE_RECIPIENT}>")
        [message_id] = run.find(LOG, rf"{queue_id}: message-id=<(.+)>")
        planted = f"Message {queue_id} had {HUGE_BYTES} bytes, which its recipient scanned slowly."
        culprits = [queue_id, message_id, HUGE_RECIPIENT]
    else:
        return recording.HEALTHY

    return Answer(case, planted, culprits, lost)


def run_case(run: Run, prefix: Path, case: str) -> Answer:
    ports = {domain: start_remote_server(run, prefix, case, domain) for domain in DOMAINS}
    port = start_postfix(run, [route(case, domain, ports[domain]) for domain in DOMAINS])

    started = time.monotonic()
    submit_all(port, case)
    run.wait_for_text(LOG, ": removed", len(RECIPIENTS))
    return explain(run, case, ports, recording.seconds_over(USUAL_SECONDS, started))


def main() -> None:
    out_folder, cases = recording.parse_arguments(CASES)
    if not MASTER.exists() or os.geteuid() != 0:
        sys.exit("Postfix cannot start: install Debian's postfix package and run this as root")

    prefix = recording.install("postfix", *PACKAGES)
    for case in cases:
        with recording.record(out_folder / f"postfix-{case}") as run:
            run.answer = run_case(run, prefix, case)


if __name__ == "__main__":
    main()
