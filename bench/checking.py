#!/usr/bin/env python3
"""Compare the CPU time of `tdlsp check` with that of the build's generators. Build with `cargo build --release` first."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from common import RELEASE, Backend, header, measure, options, row

# The generators whose errors are reported. The others are left out of the comparison.
COVERED = {
    "asm-matcher",
    "asm-writer",
    "compress-inst-emitter",
    "dag-isel",
    "disassembler",
    "emitter",
    "instr-info",
    "pseudo-lowering",
    "register-info",
    "searchable-tables",
    "subtarget",
}
COMMAND = re.compile(r"set\(LLVM_TARGET_DEFINITIONS (\S+)\)|tablegen\(LLVM \S+\s+--?gen-([\w-]+)([^)]*)\)")


def runs(backend: Backend) -> Iterator[list[str]]:
    """The arguments of each covered run of llvm-tblgen in a back end's CMakeLists.txt."""
    root = backend.root
    for definitions, generator, more in COMMAND.findall((backend.folder / "CMakeLists.txt").read_text()):
        if definitions:
            root = backend.folder / definitions
        elif generator in COVERED:
            folders = [f"-I{folder}" for folder in backend.include_dirs]
            yield [f"-gen-{generator}", *more.split(), *folders, str(root), "-o", os.devnull]


def main() -> None:
    parser = options(__doc__)
    parser.set_defaults(backends=[])
    given = parser.parse_args()
    targets: Path = given.checkout / "llvm/lib/Target"
    names = given.backends or sorted(path.parent.name for path in targets.glob("*/CMakeLists.txt"))
    backends = [Backend(given.checkout, name) for name in names]
    ours = measure([str(RELEASE / "tdlsp"), "check", *(str(backend.folder) for backend in backends)])
    theirs = [measure([given.reference, *arguments]) for backend in backends for arguments in runs(backend)]
    total = sum(cost.cpu_seconds for cost in theirs)
    header("runs of llvm-tblgen", "their CPU time", "`tdlsp check`", "share", "its wall time", "its memory")
    cpu = [f"{total:.0f} s", f"{ours.cpu_seconds:.1f} s", f"{ours.cpu_seconds / total:.1%}"]
    row(str(len(theirs)), *cpu, f"{ours.seconds:.1f} s", f"{ours.megabytes:.0f} MB")


if __name__ == "__main__":
    main()
