"""Fits the exponent of growth to a folder's sizes.csv, and writes distribution.csv and grains.svg beside it."""

import csv
import math
import sys
from collections import defaultdict
from itertools import pairwise
from pathlib import Path

Points = list[tuple[float, float]]
Grains = list[tuple[float, int]]  # Each radius, with the number of grains that have it.

BIN_WIDTH = 0.15  # In mean radii.
BINS = 20
COLOURS = ["#0072b2", "#d55e00", "#009e73"]


def read_grains(path: Path) -> dict[int, Grains]:
    """By generation. A grain's radius is that of a ball of its volume."""
    grains = defaultdict(list)
    with path.open(newline="") as file:
        for row in csv.DictReader(file):
            radius = (3 * int(row["size"]) / (4 * math.pi)) ** (1 / 3)
            grains[int(row["generation"])].append((radius, int(row["clusters"])))
    return grains


def count(grains: Grains) -> int:
    return sum(number for _, number in grains)


def mean_radius(grains: Grains) -> float:
    return sum(radius * number for radius, number in grains) / count(grains)


def fit_exponent(growth: Points) -> tuple[float, float]:
    """The slope of log R against log t, and its standard error.

    Each radius carries on from the one before, so the points are not independent, and a regression's error would be
    far too small. Their increments nearly are, and the error comes from the scatter of those.
    """
    steps = [(math.log(t1 / t0), math.log(r1 / r0)) for (t0, r0), (t1, r1) in pairwise(growth)]
    span = sum(dt for dt, _ in steps)
    slope = sum(dr for _, dr in steps) / span
    scatter = sum((dr - slope * dt) ** 2 / dt for dt, dr in steps) / (len(steps) - 1)
    return slope, math.sqrt(scatter / span)


def distribution(grains: Grains) -> Points:
    """The probability density of the radius over its mean, at the middle of each bin."""
    mean = mean_radius(grains)
    numbers: dict[int, int] = defaultdict(int)
    for radius, number in grains:
        numbers[int(radius / mean / BIN_WIDTH)] += number
    per_grain = 1 / (count(grains) * BIN_WIDTH)
    return [((i + 0.5) * BIN_WIDTH, numbers[i] * per_grain) for i in range(max(BINS, max(numbers) + 1))]


def panel(left: int, titles: tuple[str, str], lines: dict[str, Points], ticks: list[list[float]], log: bool) -> str:
    """A chart of 360 by 280, whose axes run from their first ticks to their last."""

    def share(value: float, axis: int) -> float:
        low, at, high = (math.log(each) if log else each for each in (ticks[axis][0], value, ticks[axis][-1]))
        return (at - low) / (high - low)

    def text(x: float, y: float, words: str, more: str = 'text-anchor="middle"') -> str:
        return f'<text x="{x:.1f}" y="{y:.1f}" {more}>{words}</text>'

    parts = ['<rect width="360" height="280" fill="none" stroke="black"/>', text(180, 318, titles[0])]
    parts.append(text(-140, -42, titles[1], 'text-anchor="middle" transform="rotate(-90)"'))
    parts += [text(360 * share(tick, 0), 297, f"{tick:g}") for tick in ticks[0]]
    parts += [text(-6, 284 - 280 * share(tick, 1), f"{tick:g}", 'text-anchor="end"') for tick in ticks[1]]
    for i, (name, points) in enumerate(lines.items()):
        places = " ".join(f"{360 * share(x, 0):.1f},{280 - 280 * share(y, 1):.1f}" for x, y in points)
        parts.append(f'<polyline points="{places}" fill="none" stroke="{COLOURS[i]}" stroke-width="2"/>')
        parts.append(text(10 if log else 200, 20 + 18 * i, name, f'fill="{COLOURS[i]}"'))
    return f'<g transform="translate({left} 15)">\n' + "\n".join(parts) + "\n</g>\n"


def powers(base: int, values: list[float]) -> list[float]:
    low, high = math.floor(math.log(min(values), base)), math.ceil(math.log(max(values), base))
    return [float(base) ** power for power in range(low, high + 1)]


def plot(growth: dict[str, Points], shapes: dict[int, Points]) -> str:
    times, radii = (list(values) for values in zip(*next(iter(growth.values())), strict=True))
    densities = {f"sweep {t}": points[:BINS] for t, points in shapes.items()}
    top = math.ceil(4 * max(y for points in densities.values() for _, y in points))
    ticks: list[list[float]] = [[0, 1, 2, 3], [i / 4 for i in range(top + 1)]]
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" width="900" height="350" font-family="sans-serif" font-size="13">\n'
        '<rect width="900" height="350" fill="white"/>\n'
        + panel(65, ("sweeps", "mean radius, in cells"), growth, [powers(10, times), powers(2, radii)], log=True)
        + panel(515, ("radius / mean radius", "probability density"), densities, ticks, log=False)
        + "</svg>\n"
    )


def main(folder: Path) -> None:
    grains = read_grains(folder / "sizes.csv")
    growth: Points = [(t, mean_radius(grains[t])) for t in sorted(grains) if t > 0]
    late = [(t, radius) for t, radius in growth if t >= growth[-1][0] / 10]
    if len(late) < 4:
        sys.exit("report.py: the run is too short to fit an exponent to")
    exponent, error = fit_exponent(late)
    first, last = int(late[0][0]), int(late[-1][0])
    shapes = {int(t): distribution(grains[int(t)]) for t, _ in (late[0], late[len(late) // 2], late[-1])}
    rows = [f"{t},{x:.3f},{y:.6g}\n" for t, points in shapes.items() for x, y in points]
    (folder / "distribution.csv").write_text("generation,relative_radius,density\n" + "".join(rows))
    lines = {"measured": growth, f"slope {exponent:.3f} +- {error:.3f}": [late[0], late[-1]]}
    (folder / "grains.svg").write_text(plot(lines, shapes))
    print(f"{count(grains[last])} grains after {last} sweeps, with a mean radius of {late[-1][1]:.2f} cells")
    print(f"exponent of growth {exponent:.3f} +- {error:.3f}, from sweep {first} to {last}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
