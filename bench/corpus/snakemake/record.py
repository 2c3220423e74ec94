"""Record Snakemake as it turns the night's telescope fields into one catalogue."""

import shutil
import sys
import time
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parent.parent))

from batch import Outcome, fault, record_cases, seconds_to_finish  # noqa: E402
from recording import HEALTHY, Answer, Run  # noqa: E402

HERE = Path(__file__).resolve().parent
CASES = ("healthy", "straggler", "retries", "queueing")
LOG = "snakemake.log"
CORES = 6
MEMORY_MB = 16000
RETRIES = 5
STACK_MB = 2000
OVERSTATED_STACK_MB = 8000
CROWDED_FIELD = "ngc2213"
FLAKY_FIELDS = ("ngc2204", "ngc2209", "ngc2215", "ngc2218")


def culprits_in(run: Run, output: str) -> list[str]:
    """Return the names of the job that makes a file; its bare number would match anything."""
    numbers = run.find(LOG, rf"output: {output}\n\s+jobid: (\d+)")
    return [output, *(f"{label} {numbers[0]}" for label in ("job", "jobid:"))]


def answer_for(run: Run, case: str) -> Answer:
    if case == "straggler":
        planted = "Stacking one crowded field takes 9 times as long as the others."
        names = culprits_in(run, f"stacked/{CROWDED_FIELD}.fits")
        return fault(case, planted, CROWDED_FIELD, *names)

    if case == "retries":
        planted = "Four fetch jobs each fail four times, after 5 s, and then succeed."
        names = [name for field in FLAKY_FIELDS for name in culprits_in(run, f"raw/{field}.fits")]
        return fault(case, planted, "archive closed the connection", "fetch", *FLAKY_FIELDS, *names)

    if case == "queueing":
        planted = "Each stack job claims half of the memory, so two run at a time, not six."
        return fault(case, planted, "stack", "mem_mb")

    return HEALTHY


def run_case(run: Run, case: str) -> Outcome:
    for name in ("Snakefile", "survey.py"):
        shutil.copy(HERE / name, run.folder)

    run.environment.update(
        CROWDED_FIELD=CROWDED_FIELD if case == "straggler" else "",
        FLAKY_FIELDS=" ".join(FLAKY_FIELDS) if case == "retries" else "",
    )
    stack_mb = OVERSTATED_STACK_MB if case == "queueing" else STACK_MB
    started = time.monotonic()
    snakemake = run.start(
        LOG,
        "snakemake", "--cores", CORES, "--retries", RETRIES, "--scheduler", "greedy",
        "--resources", f"mem_mb={MEMORY_MB}", "--config", f"stack_mb={stack_mb}",
    )
    return Outcome(seconds_to_finish([snakemake], started), answer_for(run, case))


if __name__ == "__main__":
    if shutil.which("snakemake") is None:
        sys.exit("Snakemake is missing: install Debian's snakemake package")
    record_cases("snakemake", CASES, run_case)
