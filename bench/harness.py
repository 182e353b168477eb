"""A web on loopback, and a way to measure a command together with its child processes."""

import contextlib
import gzip
import json
import os
import re
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlsplit

from targets import shared

PAGES = 18


class Site(BaseHTTPRequestHandler):
    """Real news pages at /page/N, and a SearXNG whose path says what it finds."""

    protocol_version = "HTTP/1.1"
    articles: list[bytes] = []
    asked: set[str] = set()
    prompts: list[str] = []
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        url = urlsplit(self.path)
        with contextlib.suppress(OSError):
            match url.path.strip("/").split("/"):
                case ["articles", "search"]:
                    self.find([f"page/{n}" for n in range(PAGES)])
                case ["slow", "search"]:
                    time.sleep(1)
                    self.find([f"page/{n}" for n in range(PAGES)])
                case ["own", "search"]:
                    # Each mission finds the real pages under addresses of its own, and its own fact.
                    number = "".join(
                        filter(str.isdigit, parse_qs(url.query)["q"][0].lower().split("pier")[1][:5])
                    )
                    self.find([f"fact/{number}"] + [f"page/{n}?for={number}" for n in range(PAGES - 1)])
                case ["hostile", "search"]:
                    self.find(["hang", "drip", "loop", "busy", "flood"])
                case ["page", n]:
                    self.reply(200, self.articles[int(n)])
                case ["fact", n]:
                    self.reply(200, f"<p>Pier {n} of the Varde Bridge is {int(n) * 7} m long.</p>".encode())
                case ["busy"] if "busy" in self.asked:
                    self.reply(200, b"<p>The Varde Bridge is 1,149 m long.</p>")
                case ["busy"]:
                    self.asked.add("busy")
                    self.reply(429, b"", {"Retry-After": "2"})
                case ["loop"]:
                    self.reply(302, b"", {"Location": "/loop"})
                case ["hang"]:
                    self.rfile.read(1)
                case ["drip"]:
                    self.stream(b"x", 600, 0.1)
                case ["flood"]:
                    self.stream(b"x" * 2**20, 50, 0)
                case _:
                    self.reply(404, b"")

    def do_POST(self) -> None:
        """An instant model: it plans five parts, takes every step and round, and copies evidence."""
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        system, user = (message["content"] for message in body["messages"])
        Site.prompts.append(system + user)
        topics = ["water vapor", "the plumes", "the ocean", "the Keck telescope", "the Clipper mission"]
        evidence = re.findall(r"^(E\d+) (?!code:)(.*)$", user, re.MULTILINE)[:6]
        parts = [{"question": f"What of {topic} on Europa?", "searches": [topic]} for topic in topics]
        reply = {
            "parts": parts if "Europa" in user else [],
            "more": [{"part": 1, "searches": ["Europa geysers"]}],
            "sections": [],
            "markdown": "\n\n".join(f"{text} [{name}]" for name, text in evidence),
            "repairs": [],
            "action": "search",
            "input": f"pier {len(Site.prompts)}",
        }
        self.reply(200, json.dumps({"choices": [{"message": {"content": json.dumps(reply)}}]}).encode())

    def find(self, paths: list[str]) -> None:
        results = [{"url": f"http://{self.headers['Host']}/{path}"} for path in paths]
        self.reply(200, json.dumps({"results": results}).encode())

    def reply(self, status: int, body: bytes, headers: dict[str, str] | None = None) -> None:
        self.send_response(status)
        for name, value in {"Content-Length": str(len(body)), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def stream(self, chunk: bytes, times: int, pause: float) -> None:
        self.close_connection = True
        self.wfile.write(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n")
        for _ in range(times):
            self.wfile.write(b"%x\r\n%b\r\n" % (len(chunk), chunk))
            time.sleep(pause)
        self.wfile.write(b"0\r\n\r\n")

    def log_message(self, format: str, *args: Any) -> None:
        pass


@contextlib.contextmanager
def web() -> Iterator[str]:
    """Serves the first pages, by name, of the public set of news articles."""
    files = sorted((shared() / "data/extraction/articles").glob("*.html.gz"))[:PAGES]
    Site.articles = [gzip.decompress(file.read_bytes()) for file in files]
    with ThreadingHTTPServer(("127.0.0.1", 0), Site) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@dataclass
class Measured:
    seconds: float
    cpu_seconds: float
    # The sum of each process's own peak, which is no less than their peak together.
    megabytes: float
    # The same, of the processes that were alive together. A parser is replaced after a large file.
    megabytes_at_once: float
    out: str

    def reports(self) -> list[dict[str, Any]]:
        return [json.loads(line) for line in self.out.split("\n") if line]


def note_peaks(pid: int, peaks: dict[int, int]) -> None:
    with contextlib.suppress(OSError, IndexError):
        peaks[pid] = int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0])
        for children in Path(f"/proc/{pid}/task").glob("*/children"):
            for child in children.read_text().split():
                note_peaks(int(child), peaks)


def records(name: str) -> list[dict[str, Any]]:
    return [json.loads(line) for line in (shared() / "data" / name).read_text().split("\n") if line]


def measure(command: list[str], home: Path, watch_memory: bool = True) -> Measured:
    peaks: dict[int, int] = {}
    at_once = 0
    with tempfile.TemporaryFile("w+") as out:
        started = time.perf_counter()
        process = subprocess.Popen(command, env={**os.environ, "CORROBORA_HOME": str(home)}, stdout=out)
        while not (ended := os.wait4(process.pid, os.WNOHANG if watch_memory else 0))[0]:
            alive: dict[int, int] = {}
            note_peaks(process.pid, alive)
            peaks |= alive
            at_once = max(at_once, sum(alive.values()))
            time.sleep(0.005)
        seconds, (_, status, usage) = time.perf_counter() - started, ended
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode not in (0, 3):
            raise subprocess.CalledProcessError(process.returncode, command)
        out.seek(0)
        cpu_seconds = usage.ru_utime + usage.ru_stime
        return Measured(seconds, cpu_seconds, sum(peaks.values()) / 1024, at_once / 1024, out.read())
