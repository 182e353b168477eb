"""Loads the server with missions, event streams and a stalled client: `server.py BINARY [models]`.

With `models` it instead times questions of PostgreSQL's manual, which takes some minutes to embed.
"""

import contextlib
import http.client
import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from statistics import median
from typing import Any

from harness import note_peaks, web
from targets import Targets, shared

LONG_PDF = "MGMRESORTS_2022_10K.pdf"
MISSIONS, STREAMS = 20, 200
QUESTION = "What did the police say about the fire?"
MANUAL = "/usr/share/doc/postgresql-doc-15/html"
# The first two load the models, and are not timed.
MANUAL_QUESTIONS = [
    "Which port does the server listen on?",
    "Is a rolled back sequence value reused?",
    "What is the default value of shared_buffers?",
    "How do I restore a dump?",
    "What does VACUUM FULL do?",
    "Can a view be updated?",
    "How many columns can a table have?",
    "What is the difference between json and jsonb?",
    "Why do transaction IDs wrap around?",
]


def ask(port: int, path: str, body: dict[str, Any] | None = None) -> bytes:
    connection = http.client.HTTPConnection("127.0.0.1", port)
    connection.request("POST" if body else "GET", f"/api/missions{path}", json.dumps(body) if body else None)
    return connection.getresponse().read()


def is_whole(stream: bytes) -> bool:
    events = [json.loads(line[5:]) for line in stream.split(b"\n") if line.startswith(b"data:")]
    numbers = [event["seq"] for event in events]
    return numbers == list(range(1, len(events) + 1)) and events[-1].get("state") == "completed"


def load(port: int, targets: Targets) -> None:
    request = {"question": QUESTION, "fresh": True, "docs": [], "web": True}
    ids = [json.loads(ask(port, "", request))["id"] for _ in range(MISSIONS)]
    with socket.socket() as stalled, ThreadPoolExecutor(STREAMS) as pool:
        stalled.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1)
        stalled.connect(("127.0.0.1", port))
        stalled.sendall(f"GET /api/missions/{ids[-1]}/events HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
        streams = [pool.submit(ask, port, f"/{ids[n % MISSIONS]}/events") for n in range(STREAMS)]
        # In a process of its own, since here it would wait for the streams' threads.
        timed = subprocess.run(
            [sys.executable, __file__, "time", str(port), *ids], capture_output=True, check=True
        )
        targets.at_least(
            "server: streams with no event lost", sum(is_whole(s.result()) for s in streams), STREAMS
        )
    times, most = json.loads(timed.stdout)
    targets.at_least("server: missions running at once", most, MISSIONS)
    targets.note("server: status requests", len(times))
    targets.at_most("server: status at p99, ms", sorted(times)[int(len(times) * 0.99)] * 1_000, 50)


def time_status(port: int, ids: list[str]) -> None:
    times, most, running = [], 0, MISSIONS
    while running:
        running = 0
        for mission in ids:
            started = time.monotonic()
            running += json.loads(ask(port, f"/{mission}"))["state"] in ("queued", "running")
            times.append(time.monotonic() - started)
            time.sleep(0.002)
        most = max(most, running)
    print(json.dumps([times, most]))


def open_pages(port: int, targets: Targets) -> None:
    """Times pages from all over a long filing, each with its quote marked."""
    mission = json.loads(ask(port, "", {"question": "What were net revenues?", "docs": [LONG_PDF]}))["id"]
    ask(port, f"/{mission}/events")
    source = f"/{mission}/sources/{json.loads(ask(port, f'/{mission}/report'))['sources'][0]['id']}"
    parts = [part for part in json.loads(ask(port, source))["parts"] if part["end"] - part["start"] > 200]
    times, marked = [], 0
    for part in parts[:: len(parts) // 20]:
        began = time.perf_counter()
        page = json.loads(ask(port, f"{source}/page?start={part['start']}&end={part['end']}"))
        times.append(1_000 * (time.perf_counter() - began))
        marked += bool(page["marks"])
    targets.at_least("server: pages of the PDF", page["pages"], 200)
    targets.at_least("server: share of its quotes that are marked", marked / len(times), 0.95)
    targets.at_most("server: its slowest page, ms", max(times), 300)


@dataclass
class Server:
    pid: int
    port: int


@contextlib.contextmanager
def serving(binary: str, home: str, flags: list[str]) -> Iterator[Server]:
    command = [binary, "serve", "--listen", "127.0.0.1:0", "--offline", *flags]
    server = subprocess.Popen(command, env={**os.environ, "CORROBORA_HOME": home}, stderr=subprocess.PIPE)
    try:
        assert server.stderr
        yield Server(server.pid, int(server.stderr.readline().split(b":")[-1]))
    finally:
        server.terminate()
        server.wait()


def under_load(binary: str, home: str, targets: Targets) -> None:
    flags = f"--jobs {MISSIONS} --no-models --allow-private --search searxng --requests-per-minute=0".split()
    flags += ["--docs", str(shared() / "data/filings")]
    with web() as url, serving(binary, home, [*flags, "--searx-instance", f"{url}/slow"]) as server:
        ask(server.port, "")
        peaks: dict[int, int] = {}
        note_peaks(server.pid, peaks)
        targets.at_most("server: idle, MB", sum(peaks.values()) / 1_024, 40)
        load(server.port, targets)
        open_pages(server.port, targets)


def manual_with_models(binary: str, home: str, targets: Targets) -> None:
    subprocess.run([binary, "models", "fetch", "--english"], check=True)
    began = time.perf_counter()
    index = [binary, "index", MANUAL, "--offline", "--quiet"]
    subprocess.run(index, env={**os.environ, "CORROBORA_HOME": home}, check=True)
    targets.note("PostgreSQL's manual: seconds to index and embed", time.perf_counter() - began)
    seconds, answered = [], 0
    with serving(binary, home, ["--docs", MANUAL]) as server:
        for question in MANUAL_QUESTIONS:
            began = time.perf_counter()
            mission = json.loads(ask(server.port, "", {"question": question}))["id"]
            ask(server.port, f"/{mission}/events")
            report = json.loads(ask(server.port, f"/{mission}/report"))
            seconds.append(time.perf_counter() - began)
            answered += bool(report["summary"]) and "local models" in report["method"]
            targets.note(question, seconds[-1])
    targets.at_least("server: answered with models", answered, len(MANUAL_QUESTIONS) - 1)
    targets.note("server: the median question, seconds", median(seconds[2:]))
    targets.at_most("server: the slowest question, seconds", max(seconds[2:]), 1.5)


def main(binary: str, with_models: bool) -> int:
    targets = Targets()
    with tempfile.TemporaryDirectory() as home:
        (manual_with_models if with_models else under_load)(binary, home, targets)
    return min(targets.missed, 1)


if __name__ == "__main__":
    if sys.argv[1] == "time":
        time_status(int(sys.argv[2]), sys.argv[3:])
    else:
        sys.exit(main(sys.argv[1], sys.argv[2:] == ["models"]))
