"""As much of an LSP client as it takes to type into a file and wait for the answer."""

import json
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any, cast

Json = Any


class Client:
    def __init__(self, command: list[str], folder: Path) -> None:
        pipe = subprocess.PIPE
        self.server: subprocess.Popen[bytes] = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL
        )
        self.input: IO[bytes] = cast(IO[bytes], self.server.stdin)
        self.output: IO[bytes] = cast(IO[bytes], self.server.stdout)
        self.texts: dict[Path, str] = {}
        self.versions: dict[Path, int] = {}
        self.published: dict[str, Json] = {}
        self.request("initialize", {"processId": None, "rootUri": folder.as_uri(), "capabilities": {}})
        self.send(method="initialized", params={})

    def send(self, **message: Json) -> None:
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.input.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.input.flush()

    def receive(self) -> Json:
        length = 0
        while line := self.output.readline().strip():
            length = int(line.split(b":")[1]) if line.lower().startswith(b"content-length") else length
        message = json.loads(self.output.read(length))
        if message.get("method") == "textDocument/publishDiagnostics":
            self.published[message["params"]["uri"]] = message["params"]
        return message

    def request(self, method: str, params: Json) -> Json:
        self.send(id=1, method=method, params=params)
        while "method" in (message := self.receive()):
            pass
        return message["result"]

    def wait(self, path: Path, wanted: Callable[[list[Json]], bool]) -> None:
        """Wait for diagnostics of the file's current version of which `wanted` holds."""
        while True:
            last = self.published.get(path.as_uri(), {})
            if last.get("version") == self.versions[path] and wanted(last["diagnostics"]):
                return
            self.receive()

    def open(self, path: Path, text: str) -> None:
        self.texts[path], self.versions[path] = text, 1
        language = "tablegen" if path.suffix == ".td" else "cpp"
        document: Json = {"uri": path.as_uri(), "languageId": language, "version": 1, "text": text}
        self.send(method="textDocument/didOpen", params={"textDocument": document})

    def position(self, path: Path, offset: int) -> Json:
        text = self.texts[path]
        line = text[text.rfind("\n", 0, offset) + 1 : offset]
        return {"line": text.count("\n", 0, offset), "character": len(line.encode("utf-16-le")) // 2}

    def replace(self, path: Path, old: str, new: str) -> None:
        start = self.texts[path].index(old)
        span: Json = {"start": self.position(path, start), "end": self.position(path, start + len(old))}
        self.texts[path] = self.texts[path].replace(old, new, 1)
        self.versions[path] += 1
        document: Json = {"uri": path.as_uri(), "version": self.versions[path]}
        changes = [{"range": span, "text": new}]
        self.send(method="textDocument/didChange", params={"textDocument": document, "contentChanges": changes})

    def megabytes(self) -> float:
        """The server's resident memory now."""
        return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(self.server.pid)])) / 1024
