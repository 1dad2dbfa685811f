#!/usr/bin/env python3
"""Write golden tables for a unit sphere: make_tables.py SEED OUTPUT_FOLDER.

geodesics.csv comes from GeographicLib; frames.csv from PROJ (positions) and
pymap3d (axes). This script only picks the inputs. It then reads both files
back, compares them with mpmath at 50 digits and fails if they disagree.

Conventions: z north, x through latitude 0 longitude 0. Azimuths are clockwise
from north in [-180, 180]; azimuth2 is the direction of travel on arrival. At a
pole, north and east are the limits along the row's own meridian. Heights are in
radii. No pair is exactly coincident or antipodal.

Needs: pip install airportsdata geographiclib mpmath pymap3d pyproj
"""

import argparse
import csv
import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from typing import Any

import airportsdata
import mpmath as mp
import pymap3d
import pyproj
from geographiclib.geodesic import Geodesic

Place = tuple[float, float]
Row = Sequence[Any]

mp.mp.dps = 50
SPHERE = Geodesic(1, 0)
ROWS_PER_KIND = 75
TOLERANCE = 2e-15
GEODESIC_HEADER = (
    "kind,lat1_deg,lon1_deg,lat2_deg,lon2_deg,angle_rad,"
    "azimuth1_deg,azimuth2_deg,mid_lat_deg,mid_lon_deg"
)
FRAME_HEADER = (
    "lat_deg,lon_deg,height,x,y,z,east_x,east_y,east_z,north_x,north_y,north_z,up_x,up_y,up_z"
)


# Inputs


def sign(rng: Random) -> int:
    return rng.choice((-1, 1))


def small(rng: Random, low: float, high: float) -> float:
    """A log-uniform number between 10**low and 10**high."""
    return 10 ** rng.uniform(low, high)


def latitude(rng: Random) -> float:
    return math.degrees(math.asin(rng.uniform(-1, 1)))


def longitude(rng: Random) -> float:
    return rng.uniform(-180, 180)


def point(rng: Random) -> Place:
    return latitude(rng), longitude(rng)


def opposite(lon: float) -> float:
    return lon - math.copysign(180, lon)


def step(rng: Random, start: Place, angle: float) -> Place:
    end = SPHERE.Direct(*start, rng.uniform(-180, 180), angle)
    return end["lat2"], end["lon2"]


def polar_point(rng: Random, side: int) -> Place:
    return side * (90 - small(rng, -7, 0)), longitude(rng)


def pairs(rng: Random) -> Iterator[tuple[Any, ...]]:
    """Yield (kind, start, end), ROWS_PER_KIND of each kind."""
    rows = range(ROWS_PER_KIND)
    places = sorted({(a["lat"], a["lon"]) for a in airportsdata.load().values()})
    ladder = [10 ** (-9 + 7 * i / (ROWS_PER_KIND - 1)) for i in rows]

    for _ in rows:
        yield "airports", *rng.sample(places, 2)
    for _ in rows:
        yield "random", point(rng), point(rng)
    for gap in ladder:
        a = point(rng)
        yield "near", a, step(rng, a, gap)
    for gap in ladder:
        a = point(rng)
        yield "near_antipodal", a, step(rng, a, math.pi - gap)
    for i in rows:
        side = sign(rng)
        pole, a = (side * 90.0, longitude(rng)), polar_point(rng, side)
        yield (
            "polar",
            *(
                (pole, point(rng)),
                (point(rng), pole),
                (a, point(rng)),
                (a, polar_point(rng, side)),
                (a, polar_point(rng, -side)),
            )[i % 5],
        )
    for i in rows:
        side, lat = sign(rng), rng.uniform(-80, 80)
        gap = small(rng, -6, 1)
        a = lat, side * (180 - (gap if i % 5 else 0))
        b = lat + gap * rng.uniform(-1, 1), -side * (180 - gap * rng.uniform(0.1, 1))
        yield "antimeridian", a, (b if i % 3 else (latitude(rng), b[1]))
    for i in rows:
        lats = [0.0 if i % 3 else sign(rng) * small(rng, -9, -1) for _ in range(2)]
        yield "equator", (lats[0], longitude(rng)), (lats[1], longitude(rng))
    for i in rows:
        # A multiple of 1/1024, so that the opposite meridian is exact.
        lon = round(longitude(rng) * 1024) / 1024
        if i % 5 == 0:
            lon = rng.choice((0.0, 90.0, -90.0, 180.0, -180.0))
        other = lon if i % 3 else opposite(lon)
        yield "meridian", (latitude(rng), lon), (latitude(rng), other)


def sites(rng: Random) -> Iterator[tuple[float, float, float]]:
    """Yield 200 (latitude, longitude, height), some of them below the surface."""
    spots: list[Place] = [(la, lo) for la in (-90, 0, 90) for lo in (-180, -90, 0, 90, 180)]
    spots += [(sign(rng) * 90, longitude(rng)) for _ in range(5)]
    spots += [polar_point(rng, sign(rng)) for _ in range(30)]
    for _ in range(20):
        spots.append((sign(rng) * small(rng, -9, -1), longitude(rng)))
        spots.append((latitude(rng), sign(rng) * small(rng, -9, -1)))
        spots.append((latitude(rng), sign(rng) * (180 - small(rng, -9, -1))))
    spots += [point(rng) for _ in range(90)]
    for lat, lon in spots:
        heights = 0, sign(rng) * small(rng, -7, -2), rng.uniform(-0.9, 0), rng.uniform(0, 6)
        yield float(lat), float(lon), float(rng.choice(heights))


# Answers, from outside tools


def geodesic_rows(rng: Random) -> Iterator[Row]:
    for kind, a, b in pairs(rng):
        g = SPHERE.Inverse(*a, *b)
        mid = SPHERE.InverseLine(*a, *b).Position(g["s12"] / 2)
        yield kind, *a, *b, g["s12"], g["azi1"], g["azi2"], mid["lat2"], mid["lon2"]


def frame_rows(rng: Random) -> Iterator[Row]:
    cartesian = pyproj.Transformer.from_pipeline("+proj=cart +R=1")
    for lat, lon, height in sites(rng):
        row = [lat, lon, height, *cartesian.transform(lon, lat, height)]
        for axis in (1, 0, 0), (0, 1, 0), (0, 0, 1):
            row += pymap3d.enu2uvw(*axis, lat, lon)
        yield row


def write(path: Path, header: str, rows: Iterator[Row]) -> None:
    lines = [",".join(v if isinstance(v, str) else f"{v + 0.0:.17g}" for v in r) for r in rows]
    path.write_text("\n".join([header, *lines]) + "\n")


# Cross-check


def read(path: Path) -> Iterator[Row]:
    """Rows of a table, each number being the exact value of the parsed double."""
    with path.open() as file:
        for row in list(csv.reader(file))[1:]:
            yield [v if v[0].isalpha() else mp.mpf(float(v)) for v in row]


def frame(lat: mp.mpf, lon: mp.mpf) -> list[mp.matrix]:
    """East, north and up at 50 digits."""
    s, c = mp.sinpi(lat / 180), mp.cospi(lat / 180)
    sl, cl = mp.sinpi(lon / 180), mp.cospi(lon / 180)
    return [mp.matrix(v) for v in ([-sl, cl, 0], [-s * cl, -s * sl, c], [c * cl, c * sl, s])]


def angle(a: mp.matrix, b: mp.matrix) -> mp.mpf:
    return 2 * mp.atan2(mp.norm(a - b), mp.norm(a + b))


def azimuth_error(
    degrees: mp.mpf, direction: mp.matrix, east: mp.matrix, north: mp.matrix
) -> mp.mpf:
    error = mp.radians(degrees) - mp.atan2(mp.fdot(direction, east), mp.fdot(direction, north))
    return abs(error - 2 * mp.pi * mp.nint(error / (2 * mp.pi)))


def check_geodesics(path: Path) -> mp.mpf:
    """Print the worst errors in radians; return the worst after conditioning."""
    worst: dict[str, Row] = {}
    for kind, lat1, lon1, lat2, lon2, arc, azi1, azi2, mid_lat, mid_lon in read(path):
        (east1, north1, a), (east2, north2, b) = frame(lat1, lon1), frame(lat2, lon2)
        true = angle(a, b)
        azimuth = max(azimuth_error(azi1, b, east1, north1), azimuth_error(azi2, -a, east2, north2))
        mid = angle(frame(mid_lat, mid_lon)[2], (a + b) / mp.norm(a + b))
        error = abs(arc - true)
        errors = error, azimuth * mp.sin(true), mid * mp.cos(true / 2), error / true, azimuth, mid
        worst[kind] = list(map(max, errors, worst.get(kind, errors)))
    names = "angle", "azimuth*sin", "mid*cos(half)", "angle relative", "azimuth", "mid"
    print(f"{'kind':15}" + "".join(f"{name:>15}" for name in names))
    for kind, row in worst.items():
        print(f"{kind:15}" + "".join(f"{float(e):15.2e}" for e in row))
    return max(e for errors in worst.values() for e in errors[:3])


def check_frames(path: Path) -> mp.mpf:
    """Print and return the worst errors of positions (relative) and of axes."""
    position = axes = 0
    for lat, lon, height, *values in read(path):
        xyz, *got = (mp.matrix(values[i : i + 3]) for i in range(0, 12, 3))
        true = frame(lat, lon)
        position = max(position, mp.norm(xyz / (1 + height) - true[2]))
        axes = max(axes, *(mp.norm(g - t) for g, t in zip(got, true)))
    print(f"frames: position {float(position):.2e} (relative), axes {float(axes):.2e}")
    return max(position, axes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("seed", type=int)
    parser.add_argument("folder", type=Path)
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    rng = Random(args.seed)
    geodesics, frames = args.folder / "geodesics.csv", args.folder / "frames.csv"
    write(geodesics, GEODESIC_HEADER, geodesic_rows(rng))
    write(frames, FRAME_HEADER, frame_rows(rng))
    if max(check_geodesics(geodesics), check_frames(frames)) > TOLERANCE:
        raise SystemExit(f"the tables disagree with mpmath by more than {TOLERANCE}")


if __name__ == "__main__":
    main()
