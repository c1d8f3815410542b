#!/usr/bin/env python3
"""Time tdlsp from a keystroke to diagnostics that only evaluation can give. Build with `cargo build --release` first."""

import json
import tempfile
from pathlib import Path
from statistics import median

from client import Client, Json
from common import RELEASE, Backend, header, milliseconds, options, row

# The edit is at the top of a file, and the error that shows its value at the end.
TOP: str = "def BenchInput {{ int N = {}; }}\n"
END: str = '\ndef BenchOutput : Instruction { assert 0, "sum " # !add(BenchInput.N, BenchBase) # "."; }\n'
BASE: str = "int BenchBase = {}; bit BenchFlag = false;"


class Typist:
    """Edits the largest file of a back end, and `Instruction` in Target.td."""

    def __init__(self, backend: Backend) -> None:
        self.client: Client = Client([str(RELEASE / "tdlsp")], backend.checkout)
        self.path: Path = max(backend.folder.glob("*Instr*.td"), key=lambda path: path.stat().st_size)
        self.base: Path = backend.checkout / "llvm/include/llvm/Target/Target.td"
        self.top: str = TOP.format(0)
        self.input: int = 0
        self.base_value: int = 0

    def settle(self) -> None:
        def shows_sum(diagnostics: list[Json]) -> bool:
            return any(f"sum {self.input + self.base_value}." in shown["message"] for shown in diagnostics)

        self.client.wait(self.path, shows_sum)

    def open(self) -> None:
        text = self.base.read_text()
        body = text.index("{", text.index("\nclass Instruction :")) + 1
        self.client.open(self.path, self.top + self.path.read_text() + END)
        self.client.open(self.base, text[:body] + BASE.format(0) + text[body:])
        self.settle()

    def change_def(self, before: str = "") -> float:
        self.input += 1
        old, self.top = self.top, before + TOP.format(self.input)
        self.client.replace(self.path, old, self.top)
        return milliseconds(self.settle)

    def change_base(self) -> tuple[float, float]:
        """The time to a completion in the changed class, and to the diagnostics."""
        self.base_value += 1
        self.client.replace(self.base, BASE.format(self.base_value - 1), BASE.format(self.base_value))
        cursor = self.client.texts[self.base].index("BenchFlag = fal") + len("BenchFlag = fal")
        params: Json = {
            "textDocument": {"uri": self.base.as_uri()},
            "position": self.client.position(self.base, cursor),
        }
        completion = milliseconds(lambda: self.client.request("textDocument/completion", params))
        return completion, completion + milliseconds(self.settle)


def ours(backend: Backend, edits: int) -> list[str]:
    typist = Typist(backend)
    times = [milliseconds(typist.open)]
    times.append(median(typist.change_def() for _ in range(30)))
    memory = [typist.client.megabytes()]
    for _ in range(edits):
        typist.change_def()
    memory.append(typist.client.megabytes())
    times.append(median(typist.change_def("def;\n" * (turn % 2)) for turn in range(1, 21)))
    changes = [typist.change_base() for _ in range(5)]
    times += [median(change[0] for change in changes), median(change[1] for change in changes)]
    typist.client.server.kill()
    return [f"{each:.0f} ms" for each in times] + [f"{each:.0f} MB" for each in memory]


def peers(backend: Backend, program: str) -> str:
    """A keystroke in the root, which is the only file in which LLVM's server answers."""
    with tempfile.NamedTemporaryFile("w", suffix=".yml") as database:
        folders = ";".join(map(str, backend.include_dirs))
        database.write(
            f"--- !FileInfo:\n  filepath: {json.dumps(str(backend.root))}\n  includes: {json.dumps(folders)}\n"
        )
        database.flush()
        client = Client([program, f"--tablegen-compilation-database={database.name}"], backend.checkout)
        client.open(backend.root, TOP.format(0) + backend.root.read_text())
        times: list[float] = []
        for value in range(3):
            times.append(milliseconds(lambda: client.wait(backend.root, lambda _: True)))
            client.replace(backend.root, TOP.format(value), TOP.format(value + 1))
        client.server.kill()
    return f"{median(times[1:]):.0f} ms"


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--edits", type=int, default=2000, help="how many edits lie between the two memory figures")
    parser.add_argument("--peer", help="tblgen-lsp-server, to time a keystroke in it as well")
    given = parser.parse_args()
    columns = ["first open", "change a def", "add an anonymous def", "completion in `Instruction`"]
    columns += ["change `Instruction`", "memory", f"after {given.edits} edits"] + ["tblgen-lsp-server"] * bool(
        given.peer
    )
    header("back end", *columns)
    for name in given.backends:
        backend = Backend(given.checkout, name)
        row(name, *ours(backend, given.edits), *([peers(backend, given.peer)] if given.peer else []))


if __name__ == "__main__":
    main()
