#!/usr/bin/env python3
"""Apply tdlsp's meaning-keeping code actions at random places, and let llvm-tblgen judge each result.

At each place the action that has been tried least is resolved. Its edit is written to a scratch
folder, never to the checkout. It passes if llvm-tblgen gives the same defs with the same fields
(anonymous ones are compared by content) and no comment was lost. The status is 1 if any failed.

example: scripts/try_refactorings.py ~/llvm-project llvm/lib/Target/Lanai/Lanai.td --places 20
"""

import argparse
import hashlib
import json
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any
from urllib.parse import urlparse
from urllib.request import url2pathname

Json = Any
Texts = dict[Path, str]
# A file, a position in it, and the actions there by their kind.
Place = tuple[Path, Json, dict[str, Json]]

ACTIONS: dict[str, str] = {
    "Use class, in every def": r"Use class .* in all",
    "Use class": r"Use class",
    "Extract class, with arguments": r"Extract (operand )?class.* with arguments",
    "Extract class": r"Extract (operand )?class",
    "Extract multiclass": r"Extract multiclass",
    "Inline class and remove it": r"Inline class .* remove it",
    "Inline class": r"Inline class",
    "Move shared lets": r"Move shared lets",
    "Use named arguments": r"Use named arguments",
}
COLUMNS: list[str] = ["offered", "tried", "refused", "passed", "failed"]
# The cursor goes on the first parent of a def, or on the name of a class.
PLACE: re.Pattern[str] = re.compile(r"\s*(def\b[^:]*:\s*|class\s+)(?=\w)")
ANONYMOUS: re.Pattern[str] = re.compile(r"anonymous_\d+")
COMMENT: re.Pattern[str] = re.compile(r'"(?:\\.|[^"\\\n])*"|\[\{.*?\}\]|(//[^\r\n]*|/\*.*?\*/)', re.DOTALL)


class Refused(Exception):
    """The server answered with an error."""


class Server:
    def __init__(self, program: str, folder: Path) -> None:
        self.process: subprocess.Popen[bytes] = subprocess.Popen(
            [program], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        capabilities: Json = {
            "general": {"positionEncodings": ["utf-32"]},
            "textDocument": {"codeAction": {"resolveSupport": {"properties": ["edit"]}}},
        }
        self.request("initialize", {"processId": None, "rootUri": folder.as_uri(), "capabilities": capabilities})

    def request(self, method: str, params: Json) -> Json:
        assert self.process.stdin and self.process.stdout
        body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()
        while header := self.process.stdout.readline():
            self.process.stdout.readline()
            reply = json.loads(self.process.stdout.read(int(header.split(b":")[1])))
            if "error" in reply:
                raise Refused(reply["error"]["message"])
            if "result" in reply:
                return reply["result"]
        raise EOFError("tdlsp has stopped")

    def command(self, name: str, path: Path, **more: str) -> Json:
        return self.request(
            "workspace/executeCommand", {"command": name, "arguments": [{"uri": path.as_uri(), **more}]}
        )


def read(path: Path) -> str:
    return path.read_bytes().decode(errors="surrogateescape")


def edited(workspace_edit: Json) -> Texts:
    texts: Texts = {}
    for uri, edits in workspace_edit["changes"].items():
        path = Path(url2pathname(urlparse(uri).path))
        text = read(path)
        starts = [0, *(end.end() for end in re.finditer(r"\r\n|\r|\n", text))]
        for edit in reversed(edits):
            start, end = (starts[at["line"]] + at["character"] for at in (edit["range"]["start"], edit["range"]["end"]))
            text = text[:start] + edit["newText"] + text[end:]
        texts[path] = text
    return texts


def print_records(tblgen: str, root: Json, texts: Texts) -> str:
    """The defs that llvm-tblgen prints with `texts` in front of the checkout's files."""
    with tempfile.TemporaryDirectory() as scratch:

        def shadow(path: Path) -> Path:
            return Path(scratch, *path.parts[1:])

        for path, text in texts.items():
            shadow(path).parent.mkdir(parents=True, exist_ok=True)
            shadow(path).write_bytes(text.encode(errors="surrogateescape"))
        top = Path(root["root"])
        flags = [f"-I{each}" for folder in root["includeDirs"] for each in (shadow(Path(folder)), folder)]
        flags += [f"-D{name}" for name in root["defines"]]
        command = [tblgen, str(shadow(top) if top in texts else top), *flags]
        result = subprocess.run(command, capture_output=True, text=True, errors="replace", cwd=scratch, check=False)
    if result.returncode:
        raise ValueError(result.stderr[:600])
    return result.stdout.partition("------------- Defs -----------------")[2]


def bodies(printed: str) -> dict[str, str]:
    """Each def's fields as they are printed, without the comment that lists its ancestors."""
    blocks = [block.partition("\n") for block in printed.split("\ndef ")[1:]]
    return {head.split(" {")[0]: body.rstrip() for head, _, body in blocks}


def contents(defs: dict[str, str]) -> Counter[tuple[str, str]]:
    """Names and digests that depend neither on the order of fields nor on anonymous numbers."""
    digests: dict[str, str] = {}

    def spelled(name: re.Match[str]) -> str:
        return digest(name[0]) if name[0] in defs else "anonymous"

    def digest(name: str) -> str:
        if name not in digests:
            digests[name] = "itself"
            fields = sorted(ANONYMOUS.sub(spelled, defs[name]).split("\n"))
            digests[name] = hashlib.sha1("\n".join(fields).encode()).hexdigest()
        return digests[name]

    return Counter((ANONYMOUS.sub("anonymous", name), digest(name)) for name in defs)


def lost_comments(texts: Texts) -> set[str]:
    def comments(text: str) -> set[str]:
        return {comment.strip() for comment in COMMENT.findall(text)}

    return {comment for path, text in texts.items() for comment in comments(read(path)) - comments(text) if comment}


def fault_in(tblgen: str, root: Json, before: dict[str, str], action: str, texts: Texts) -> str | None:
    try:
        after = bodies(print_records(tblgen, root, texts))
    except ValueError as error:
        return str(error)
    if after != before and (old := contents(before)) != (new := contents(after)):
        return f"these defs differ: {sorted({name for name, _ in (old - new) + (new - old)})[:5]}"
    # A class that is removed takes its own comments with it.
    lost: set[str] = set() if action.endswith("remove it") else lost_comments(texts)
    return f"these comments are lost: {lost}" if lost else None


def files_of(root: Json) -> list[Path]:
    """The root, and the files in its own folder that it includes."""
    files = [Path(root["root"])]
    for path in files:
        named = re.findall(r'^\s*include\s+"([^"]+)"', read(path), re.MULTILINE)
        found = [Path(folder, name) for name in named for folder in root["includeDirs"]]
        files += dict.fromkeys(
            each for each in found if each.is_file() and each.parent == files[0].parent and each not in files
        )
    return files


def places_in(root: Json) -> list[tuple[Path, Json]]:
    return [
        (path, {"line": number, "character": found.end()})
        for path in files_of(root)
        for number, line in enumerate(re.split(r"\r\n|\r|\n", read(path)))
        if (found := PLACE.match(line))
    ]


class Trial:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options: argparse.Namespace = options
        self.server: Server = Server(options.tdlsp, options.checkout)
        self.counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self.listings: list[float] = []

    def run_in(self, path: Path, wanted: int) -> None:
        """Judges `wanted` edits. Each action first gets an equal share, so that the rare ones are looked for."""
        root = self.server.command("tdlsp.switchRoot", path, root=str(path))
        before = bodies(print_records(self.options.tblgen, root, {}))
        places = places_in(root)
        random.Random(self.options.seed).shuffle(places)
        unused: list[Place] = []
        share: Counter[str] = Counter(dict.fromkeys(ACTIONS, max(1, wanted // len(ACTIONS))))
        for file, position in places[: self.options.looks * wanted]:
            offers = self.offers_at(file, position)
            if wanted and (due := {name: offer for name, offer in offers.items() if share[name]}):
                share[self.least_tried(due)] -= 1
                wanted -= self.try_at(root, before, (file, position, due))
            elif offers:
                unused.append((file, position, offers))
        while unused and wanted:
            wanted -= self.try_at(root, before, unused.pop())

    def least_tried(self, offers: dict[str, Json]) -> str:
        return min(offers, key=lambda name: self.counts[name]["tried"])

    def offers_at(self, path: Path, position: Json) -> dict[str, Json]:
        params: Json = {"textDocument": {"uri": path.as_uri()}, "range": {"start": position, "end": position}}
        started = time.perf_counter()
        listed = self.server.request("textDocument/codeAction", {**params, "context": {"diagnostics": []}})
        self.listings.append(time.perf_counter() - started)
        offers: dict[str, Json] = {}
        for each in listed:
            name = next((name for name, title in ACTIONS.items() if re.match(title, each["title"])), None)
            if name and name.startswith(self.options.only):
                offers.setdefault(name, each)
        for name in offers:
            self.counts[name]["offered"] += 1
        return offers

    def try_at(self, root: Json, before: dict[str, str], place: Place) -> bool:
        """Says whether there was an edit to judge."""
        path, position, offers = place
        action = self.least_tried(offers)
        where = f"{path.relative_to(self.options.checkout)}:{position['line'] + 1}: {offers[action]['title']}"
        try:
            texts = edited(self.server.request("codeAction/resolve", offers[action])["edit"])
            fault = fault_in(self.options.tblgen, root, before, action, texts)
            outcome, detail = ("failed", fault) if fault else ("passed", "")
        except Refused as refusal:
            outcome, detail = "refused", str(refusal).partition("not applied: ")[2] or str(refusal)
        self.counts[action].update(["tried", outcome])
        print(f"{outcome}: {where} {detail}".rstrip(), flush=True)
        return outcome != "refused"

    def report(self) -> None:
        self.counts["all"] = sum(self.counts.values(), Counter())
        median = 1000 * statistics.median(self.listings or [0])
        print(f"\n{len(self.listings)} places; the median listing took {median:.0f} ms")
        print(f"{'':30}", *(f"{column:>8}" for column in COLUMNS))
        for name in [*ACTIONS, "all"]:
            print(f"{name:30}", *(f"{self.counts[name][column]:8}" for column in COLUMNS))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("checkout", type=lambda text: Path(text).resolve())
    parser.add_argument("roots", nargs="+", type=Path, help="root files, relative to the checkout")
    parser.add_argument("--places", type=int, default=200, help="how many edits to judge, over all the roots")
    parser.add_argument("--only", default="", help="try only the actions whose names start like this")
    parser.add_argument("--looks", type=int, default=30, help="how many places to look at for each edit")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--tdlsp", default="target/release/tdlsp")
    parser.add_argument("--tblgen", default="llvm-tblgen-22")
    options = parser.parse_args()
    trial = Trial(options)
    try:
        for root in options.roots:
            trial.run_in(options.checkout / root, -(-options.places // len(options.roots)))
    finally:
        trial.server.process.kill()
        trial.report()
    return int(trial.counts["all"]["failed"] > 0)


if __name__ == "__main__":
    sys.exit(main())
