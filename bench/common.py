"""What the benchmarks share: the back ends of a checkout, and timing one command."""

import argparse
import os
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

RELEASE: Path = Path(__file__).resolve().parents[1] / "target" / "release"
LARGEST: list[str] = ["ARM", "AArch64", "X86", "RISCV", "AMDGPU"]


@dataclass(frozen=True)
class Backend:
    checkout: Path
    name: str

    @property
    def folder(self) -> Path:
        return self.checkout / "llvm/lib/Target" / self.name

    @property
    def root(self) -> Path:
        return self.folder / f"{self.name}.td"

    @property
    def include_dirs(self) -> list[Path]:
        return [self.folder, self.checkout / "llvm/include"]

    def arguments(self, mode: str = "--null-backend") -> list[str]:
        return [mode, *(f"-I{folder}" for folder in self.include_dirs), str(self.root)]


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float
    cpu_seconds: float


def measure(command: list[str]) -> Cost:
    """The wall time, the peak memory and the CPU time of a command, which must succeed."""
    start = time.perf_counter()
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status != 0:
        sys.exit(f"failed: {' '.join(command)}")
    megabytes = usage.ru_maxrss / (1 << 20 if sys.platform == "darwin" else 1 << 10)
    return Cost(time.perf_counter() - start, megabytes, usage.ru_utime + usage.ru_stime)


def milliseconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return 1000 * (time.perf_counter() - start)


def options(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("checkout", type=lambda path: Path(path).resolve(), help="an llvm-project checkout")
    parser.add_argument("backends", nargs="*", default=LARGEST)
    parser.add_argument("--reference", default="llvm-tblgen-22", help="the llvm-tblgen to compare with")
    return parser


def row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def header(*cells: str) -> None:
    row(*cells)
    row(*("---" for _ in cells))
