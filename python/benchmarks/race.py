"""Races planetoid against its peers, and prints the tables of docs/python.md.

All start from degrees in float64 and run on one thread. Conversion, allocation and the building of
an index are timed. Entrants take turns, each keeps its best time, and all answers must agree.
"""

import os

# Before anything loads OpenMP, a BLAS or dbscan's scheduler.
os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"
os.environ["PARLAY_NUM_THREADS"] = "1"

import math
import platform
import re
import timeit
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np

import peers
from peers import Array
from planetoid import NeighborIndex, Planet

RADIUS = 6371.0088
SECONDS_PER_JOB = 12.0
# An entrant that is this many times slower than the quickest peer stops after two rounds.
OUT_OF_THE_RACE = 4.0


@dataclass
class Entrant:
    name: str
    run: Callable[[], Any]
    # From its answer to a number that all entrants must agree on.
    digest: Callable[[Any], float]
    best: float = math.inf


@dataclass
class Job:
    name: str
    # What a time is divided by.
    count: int
    ours: Callable[[Planet], Any]
    digest: Callable[[Any], float]
    peers: list[Entrant]
    # How closely the digests must agree.
    tolerance: float = 1e-7


def places(count: int, seed: int) -> tuple[Array, Array]:
    """Evenly over the sphere, in no order."""
    random = np.random.default_rng(seed)
    return np.degrees(np.arcsin(random.uniform(-1, 1, count))), random.uniform(-180, 180, count)


def mean_angle(per_radian: float) -> Callable[[Array], float]:
    return lambda distances: float(distances.mean()) / per_radian


def matrix_job() -> Job:
    degrees = (*places(2000, 1), *places(2000, 2))
    rivals = [
        ("numkong `haversine`", peers.numkong_matrix, peers.NUMKONG_RADIUS),
        ("numkong `cdist` and `arcsin`", peers.numkong_chord_matrix, peers.HALF),
        ("SciPy `cdist` and `arcsin`", peers.scipy_matrix, peers.HALF),
        ("scikit-learn", peers.sklearn_matrix, 1.0),
    ]
    return Job(
        "2,000 x 2,000 matrix, a pair",
        2000 * 2000,
        lambda earth: earth.distance_matrix_deg(*degrees),
        mean_angle(RADIUS),
        [Entrant(name, partial(run, *degrees), mean_angle(unit)) for name, run, unit in rivals],
    )


def rows_job() -> Job:
    degrees = (*places(1_000_000, 3), *places(1_000_000, 4))
    rivals = [
        ("numkong `haversine`", peers.numkong_rows, peers.NUMKONG_RADIUS),
        ("NumPy", peers.numpy_rows, peers.HALF),
    ]
    return Job(
        "A million rows, a row",
        1_000_000,
        lambda earth: earth.distances_deg(*degrees),
        mean_angle(RADIUS),
        [Entrant(name, partial(run, *degrees), mean_angle(unit)) for name, run, unit in rivals],
    )


def search_jobs() -> list[Job]:
    count = 100_000
    lat, lon = places(count, 5)
    # The cap that holds 16 others, on average.
    angle = 2 * math.asin(math.sqrt(16 / count))

    def nearest(earth: Planet) -> Array:
        points = earth.positions(lat, lon)
        return NeighborIndex(earth, points).nearest(points, 8)[0]

    def within(earth: Planet) -> Array:
        points = earth.positions(lat, lon)
        return NeighborIndex(earth, points).within(points, angle * RADIUS).indices

    def pairs(earth: Planet) -> Array:
        return NeighborIndex(earth, earth.positions(lat, lon)).pairs(angle * RADIUS)[0]

    def once(results: int) -> float:
        return (results - count) / 2

    def pair_finders() -> list[Entrant]:
        rivals = [("vesin", peers.vesin_pairs), ("`cKDTree.query_pairs`", peers.scipy_pairs)]
        return [Entrant(name, partial(run, lat, lon, angle), len) for name, run in rivals]

    trees = [
        Entrant(name, partial(run, lat, lon, 8), mean_angle(unit))
        for name, run, unit in [
            ("pykdtree", peers.pykdtree_nearest, peers.HALF),
            ("`cKDTree`", peers.scipy_nearest, peers.HALF),
            ("`BallTree`", peers.sklearn_nearest, 1.0),
        ]
    ]
    ball_tree = Entrant(
        "`BallTree`",
        partial(peers.sklearn_within, lat, lon, angle),
        lambda lists: once(sum(map(len, lists))),
    )
    return [
        Job("8 nearest of 100,000, a point", count, nearest, mean_angle(RADIUS), trees),
        Job("`pairs`, 16 neighbours each, a point", count, pairs, len, pair_finders()),
        Job(
            "`within`, the same from both sides",
            count,
            within,
            lambda indices: once(len(indices)),
            [*pair_finders(), ball_tree],
        ),
    ]


def town(count: int, spread_km: float, seed: int) -> Array:
    """Offsets north and east in degrees, which thin out from the middle."""
    return np.random.default_rng(seed).normal(0, np.degrees(spread_km / RADIUS), (2, count))


def count_job() -> Job:
    lat, lon = town(400_000, 3.0, 6)
    askers, radius = 3000, 4.0

    def counts(earth: Planet) -> Array:
        points = earth.positions(lat, lon)
        return NeighborIndex(earth, points).count_within(points[:askers], radius)

    def total(counts: Array) -> float:
        return float(counts.sum())

    scipy = partial(peers.scipy_counts, lat, lon, askers, radius / RADIUS)
    name = "`count_within` 4 km, for 3,000 of 400,000 in a town, a count"
    return Job(name, askers, counts, total, [Entrant("`cKDTree.query_ball_point`", scipy, total)])


def clusters_job() -> Job:
    count, radius, min_samples = 1_000_000, 0.05, 5
    random = np.random.default_rng(7)
    # Four pings in five are at one of 50 stops, and the rest are all over the town.
    at_stops = town(50, 3.0, 8)[:, random.integers(0, 50, count)] + town(count, 0.03, 9)
    lat, lon = np.where(random.random(count) < 0.8, at_stops, town(count, 5.0, 10))

    def labels(earth: Planet) -> Array:
        return NeighborIndex(earth, earth.positions(lat, lon)).clusters(radius, min_samples)

    def clusters_and_noise(labels: Array) -> float:
        return float(labels.max() + (labels < 0).sum())

    theirs = partial(peers.dbscan_labels, lat, lon, radius / RADIUS, min_samples)
    name = "`clusters` of a million pings, most at 50 stops, a ping"
    rival = Entrant("dbscan", theirs, clusters_and_noise)
    # dbscan misses a few neighbours that brute force finds, and so has a little more noise.
    return Job(name, count, labels, clusters_and_noise, [rival], tolerance=0.002)


def race(job: Job, planets: list[Planet]) -> list[str]:
    """The job's row of the table."""
    ours = [Entrant(earth.backend, partial(job.ours, earth), job.digest) for earth in planets]
    entrants = ours + job.peers
    expected = job.digest(ours[0].run())
    for entrant in entrants:
        answer = entrant.digest(entrant.run())
        if not math.isclose(answer, expected, rel_tol=job.tolerance):
            raise SystemExit(f"{job.name}: {entrant.name} gives {answer}, not {expected}")

    rounds, end = 0, perf_counter() + SECONDS_PER_JOB
    while perf_counter() < end or rounds < 5:
        for entrant in entrants:
            entrant.best = min(entrant.best, timeit.timeit(entrant.run, number=1))
        rounds += 1
        if rounds == 2:
            slowest = OUT_OF_THE_RACE * min(peer.best for peer in job.peers)
            entrants = ours + [peer for peer in job.peers if peer.best < slowest]

    def nanos(entrant: Entrant) -> str:
        time = entrant.best * 1e9 / job.count
        return f"{time:,.0f}" if time >= 20 else f"{time:.2f}"

    quickest, *others = sorted(job.peers, key=lambda peer: peer.best)
    return [
        job.name,
        *(f"{nanos(entrant)} ({quickest.best / entrant.best:.1f}x)" for entrant in ours),
        f"{quickest.name} {nanos(quickest)}",
        ", ".join(f"{peer.name} {nanos(peer)}" for peer in others),
    ]


def single_calls(planets: list[Planet]) -> list[list[str]]:
    """A row of the table for each call on one point."""
    a, b, c = (planets[0].positions(lat, lon) for lat, lon in [(51, 0), (41, -74), (64, -22)])
    indexes = [NeighborIndex(earth, earth.positions(*places(100_000, 5))) for earth in planets]
    calls: list[tuple[str, list[Planet] | list[NeighborIndex], tuple[object, ...]]] = [
        ("distances_deg", planets, (51.5, -0.5, 40.6, -73.8)),
        ("positions", planets, (51.5, -0.5)),
        ("distances", planets, (a, b)),
        ("coordinates", planets, (a,)),
        ("frames", planets, (a,)),
        ("nearest_on_segments", planets, (c, a, b)),
        ("nearest", indexes, (a, 1)),
        ("within", indexes, (a, 160.0)),
    ]
    rows = []
    for name, owners, arguments in calls:
        runs = [partial(getattr(owner, name), *arguments) for owner in owners]
        rounds = [[timeit.timeit(run, number=500) / 500 for run in runs] for _ in range(100)]
        rows.append([f"`{name}`", *(f"{best * 1e6:.2f}" for best in np.min(rounds, axis=0))])
    return rows


def print_table(heading: list[str], rows: list[list[str]]) -> None:
    print()
    for row in [heading, ["---"] * len(heading), *rows]:
        print("| " + " | ".join(row) + " |")


def processor() -> str:
    with suppress(OSError):
        if found := re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text()):
            return found[1]
    return platform.processor()


def main() -> None:
    planets = [Planet(RADIUS, threads=False)]
    if planets[0].backend == "AVX-512":
        planets.append(Planet(RADIUS, threads=False, backend="AVX2"))
    backends = [earth.backend for earth in planets]
    packages = ["numpy", "scipy", "scikit-learn", "numkong", "pykdtree", "vesin", "dbscan"]
    versions = ", ".join(f"{name} {version(name)}" for name in packages)
    print(f"{processor()}, Python {platform.python_version()}, {versions}")
    jobs = [matrix_job(), rows_job(), *search_jobs(), count_job(), clusters_job()]
    rows = [race(job, planets) for job in jobs]
    print_table(["Nanoseconds", *backends, "Quickest peer", "Others"], rows)
    print_table(["Microseconds for one point", *backends], single_calls(planets))


if __name__ == "__main__":
    main()
