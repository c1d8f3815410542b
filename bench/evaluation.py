#!/usr/bin/env python3
"""Time whole evaluations by tdrepl and llvm-tblgen, in turns. Build with `cargo build --release` first."""

from dataclasses import astuple
from statistics import geometric_mean, median

from common import RELEASE, Backend, Cost, header, measure, options, row


def typical(costs: list[Cost]) -> Cost:
    return Cost(*map(median, zip(*map(astuple, costs), strict=True)))


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--mode", default="null-backend", choices=["null-backend", "print-records", "dump-json"])
    given = parser.parse_args()
    header("back end", "llvm-tblgen", "tdrepl", "times as fast", "llvm-tblgen's memory", "tdrepl's")
    ratios: list[float] = []
    for name in given.backends:
        arguments = Backend(given.checkout, name).arguments(f"--{given.mode}")
        programs = [given.reference, str(RELEASE / "tdrepl")]
        turns = [[measure([program, *arguments]) for program in programs] for _ in range(given.runs)]
        theirs, ours = (typical([turn[side] for turn in turns]) for side in (0, 1))
        ratios.append(theirs.seconds / ours.seconds)
        times = [f"{theirs.seconds:.2f} s", f"{ours.seconds:.2f} s", f"{ratios[-1]:.1f}"]
        row(name, *times, f"{theirs.megabytes:.0f} MB", f"{ours.megabytes:.0f} MB")
    print(f"\nGeometric mean: {geometric_mean(ratios):.1f} times as fast")


if __name__ == "__main__":
    main()
