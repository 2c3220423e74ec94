"""One job of two stages: group parcels by depot and plan their routes."""

from collections.abc import Iterable, Iterator

from pyspark import SparkContext  # type: ignore[import]

from pacing import FAULT, work

PARCELS = 16000
DEPOTS = 20
BUSY_DEPOT = 5
LOAD_SECONDS = 1.2
SECONDS_PER_PARCEL = 0.0024


def depot_of(parcel: int) -> int:
    if FAULT == "straggler" and parcel % 5 < 3:
        return BUSY_DEPOT
    return parcel % DEPOTS


def load(parcels: Iterable[int]) -> Iterator[tuple[int, int]]:
    work(LOAD_SECONDS)
    return ((depot_of(parcel), parcel) for parcel in parcels)


def plan(parcels: Iterable[int]) -> int:
    stops = len(list(parcels))
    work(stops * SECONDS_PER_PARCEL)
    return stops


with SparkContext(appName="ParcelRoutes") as context:
    loaded = context.range(PARCELS, numSlices=DEPOTS).mapPartitions(load)
    loaded.groupByKey(DEPOTS).mapValues(plan).collect()
