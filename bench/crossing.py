#!/usr/bin/env python3
"""Time tdlsp between C++ and the tables, in a whole checkout. Build with `cargo build --release` first."""

import re
from functools import partial
from pathlib import Path
from statistics import median

from client import Client, Json
from common import RELEASE, Backend, header, milliseconds, options, row

SAMPLE: int = 20


def ask(client: Client, method: str, path: Path, offset: int) -> None:
    params: Json = {
        "textDocument": {"uri": path.as_uri()},
        "position": client.position(path, offset),
        "context": {"includeDeclaration": True},
    }
    if not client.request(f"textDocument/{method}", params):
        raise SystemExit(f"no {method} at {path}, offset {offset}")


def times(backend: Backend) -> list[float]:
    """The first definition from C++, and then the medians of definitions, hovers and references."""
    client = Client([str(RELEASE / "tdlsp")], backend.checkout)
    source = max(backend.folder.glob("*InstrInfo.cpp"), key=lambda path: path.stat().st_size)
    uses = {found[1]: found.start(1) for found in re.finditer(rf"case {backend.name}::(\w+):", source.read_text())}
    tables = {path: path.read_text() for path in sorted(backend.folder.glob("*Instr*.td"))}
    defs = [
        (path, found.start(1), uses[found[1]])
        for path, text in tables.items()
        for found in re.finditer(r"^def (\w+)\s*:", text, re.MULTILINE)
        if found[1] in uses
    ][:SAMPLE]
    client.open(source, source.read_text())
    from_cpp = [milliseconds(partial(ask, client, "definition", source, use)) for _, _, use in defs]
    for path in {path for path, _, _ in defs}:
        client.open(path, tables[path])
    in_tables = [
        median(milliseconds(partial(ask, client, method, path, offset)) for path, offset, _ in defs)
        for method in ("hover", "references")
    ]
    client.server.kill()
    return [from_cpp[0], median(from_cpp), *in_tables]


def main() -> None:
    given = options(__doc__).parse_args()
    header("back end", "first definition from C++", "definition from C++", "hover in a table", "references")
    for name in given.backends:
        row(name, *(f"{each:.0f} ms" for each in times(Backend(given.checkout, name))))


if __name__ == "__main__":
    main()
