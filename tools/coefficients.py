#!/usr/bin/env python3
"""Print src/math/coefficients.rs. Needs mpmath.

Each polynomial is a weighted minimax fit by the Remez exchange. Its constant term is held at
the function's own value, so that small arguments keep their relative accuracy.
"""

from collections.abc import Callable
from dataclasses import dataclass

import mpmath as mp

mp.mp.dps = 60
GRID = 1500
ROUNDS = 8
DEGREE = mp.pi / 180


@dataclass
class Fit:
    """`weight(x) * P(x)` stands for `target(x)`, for x from 0 to `end`."""

    name: str
    meaning: str
    target: Callable[[mp.mpf], mp.mpf]
    weight: Callable[[mp.mpf], mp.mpf]
    constant: mp.mpf
    end: float
    degrees: tuple[int, int]


FITS = [
    Fit(
        "ARC",
        "`2 asin(c / 2) = c P(c²)`: the angle under a chord `c`, for `c²` in [0, 2].",
        lambda x: 2 * mp.asin(mp.sqrt(x) / 2),
        mp.sqrt,
        mp.mpf(1),
        2,
        (6, 17),
    ),
    Fit(
        "ARCTANGENT",
        "`atan(t) = t P(t²)`, for `t` in [0, 1].",
        lambda x: mp.atan(mp.sqrt(x)),
        mp.sqrt,
        mp.mpf(1),
        1,
        (7, 18),
    ),
    Fit(
        "DOUBLE_ARCTANGENT",
        "`2 atan(t) = t P(1 - t²)` in quarter turns, for `t` in [-1, 1]. It is exact at both ends.",
        lambda x: mp.sqrt(1.02 - x) * mp.hyp2f1(0.5, 1, 1.5, x - 1) * 4 / mp.pi,
        lambda x: mp.sqrt(1.02 - x),
        mp.mpf(1),
        1,
        (7, 18),
    ),
    Fit(
        "SINE",
        "`sin(d) = d P(d²)`, for `d` in [-45, 45] degrees.",
        lambda x: mp.sin(mp.sqrt(x) * DEGREE),
        mp.sqrt,
        DEGREE,
        45 * 45,
        (3, 6),
    ),
    Fit(
        "COSINE",
        "`cos(d) = P(d²)`, for `d` in [-45, 45] degrees.",
        lambda x: mp.cos(mp.sqrt(x) * DEGREE),
        lambda _: mp.mpf(1),
        mp.mpf(1),
        45 * 45,
        (3, 6),
    ),
    Fit(
        "INVERSE_TANH",
        "`atanh(z) / z = P(z²)`, for `z` in [-1/16, 1/16].",
        lambda x: mp.atanh(mp.sqrt(x)) / mp.sqrt(x),
        lambda _: mp.mpf(1),
        mp.mpf(1),
        1 / 256,
        (2, 5),
    ),
]


def peaks(errors: list[mp.mpf]) -> list[int]:
    """The index of the largest error in each run of one sign."""
    found = [0]
    for i, error in enumerate(errors):
        if (error > 0) != (errors[found[-1]] > 0):
            found.append(i)
        elif abs(error) > abs(errors[found[-1]]):
            found[-1] = i
    return found


def remez(fit: Fit, degree: int) -> tuple[list[mp.mpf], mp.mpf]:
    """The coefficients from the constant term up, and the worst absolute error."""
    xs = [fit.end * mp.sin(mp.pi / 2 * i / GRID) ** 2 for i in range(1, GRID + 1)]
    weights = [fit.weight(x) for x in xs]
    rests = [fit.target(x) - fit.constant * w for x, w in zip(xs, weights)]
    nodes = [GRID * (i + 1) // (degree + 1) - 1 for i in range(degree + 1)]
    for _ in range(ROUNDS):
        rows = [
            [weights[i] * xs[i] ** k for k in range(1, degree + 1)] + [(-1) ** n]
            for n, i in enumerate(nodes)
        ]
        *terms, _ripple = mp.lu_solve(mp.matrix(rows), [rests[i] for i in nodes])
        errors = [
            w * mp.fsum(c * x ** (k + 1) for k, c in enumerate(terms)) - rest
            for x, w, rest in zip(xs, weights, rests)
        ]
        nodes = peaks(errors)
    return [fit.constant, *terms], max(map(abs, errors))


def main() -> None:
    print("//! Minimax polynomials. Written by `tools/coefficients.py`: edit that, not this.")
    print("\nuse super::polynomial::Polynomial;")
    for fit in FITS:
        print(f"\n/// {fit.meaning}\n#[rustfmt::skip]")
        print(f"pub(crate) const {fit.name}: Polynomial = Polynomial {{")
        for field, degree in zip(("single", "double"), fit.degrees):
            terms, error = remez(fit, degree)
            print(f"    // Worst absolute error before rounding: {float(error):.1e}")
            print(f"    {field}: &[")
            for term in terms:
                print(f"        {float(term)!r},")
            print("    ],")
        print("};")


if __name__ == "__main__":
    main()
