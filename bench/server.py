"""Loads the server with missions, event streams and a stalled client: python3 bench/server.py BINARY."""

import http.client
import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from harness import note_peaks, web
from targets import Targets, shared

LONG_PDF = "MGMRESORTS_2022_10K.pdf"
MISSIONS, STREAMS = 20, 200
QUESTION = "What did the police say about the fire?"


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


def main(binary: str) -> int:
    targets = Targets()
    with web() as url, tempfile.TemporaryDirectory() as home:
        flags = (
            f"--listen 127.0.0.1:0 --jobs {MISSIONS} --offline --no-models --allow-private --search searxng"
        )
        command = [
            binary,
            "serve",
            *flags.split(),
            "--searx-instance",
            f"{url}/slow",
            "--requests-per-minute=0",
            *["--docs", str(shared() / "data/filings")],
        ]
        server = subprocess.Popen(command, env={**os.environ, "CORROBORA_HOME": home}, stderr=subprocess.PIPE)
        try:
            assert server.stderr
            port = int(server.stderr.readline().split(b":")[-1])
            ask(port, "")
            peaks: dict[int, int] = {}
            note_peaks(server.pid, peaks)
            targets.at_most("server: idle, MB", sum(peaks.values()) / 1_024, 40)
            load(port, targets)
            open_pages(port, targets)
        finally:
            server.terminate()
            server.wait()
    return min(targets.missed, 1)


if __name__ == "__main__":
    if sys.argv[1] == "time":
        time_status(int(sys.argv[2]), sys.argv[3:])
    else:
        sys.exit(main(sys.argv[1]))
