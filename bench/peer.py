"""Measures a release binary against gpt-researcher, on one search, pages and model: `peer.py BINARY`.

Linux only. It installs the peer and the local models, and then runs itself again in a network namespace
that has only loopback.
"""

import contextlib
import fcntl
import json
import os
import shutil
import socket
import struct
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from http.server import ThreadingHTTPServer
from pathlib import Path
from statistics import median
from typing import Any
from urllib.parse import parse_qs, urlsplit

from harness import PAGES, Measured, Site, measure, web
from peer_run import require_loopback_only
from targets import Targets, shared

HERE = Path(__file__).resolve().parent
TOOLS = HERE.parent / "target/peer"
VENV = TOOLS / "venv"
PINS = HERE / "peer-requirements.txt"
INSIDE = "--inside-namespace"
QUESTION = "What did NASA find on Europa?"
RUNS = 5
STARTS = 21
# The most that each way of running may take, over what the peer does.
LIMITS = {
    "--no-models": {"CPU seconds": 1 / 30, "peak MB": 1 / 3},
    "--no-models --model": {"CPU seconds": 0.1, "peak MB": 0.4, "prompt tokens": 2},
    "local models": {"CPU seconds": 0.5},
}
# The peer reads this many of each search's results.
HITS = 5
PEER_QUERIES = ["the plumes on Europa", "the ocean on Europa", "the Keck telescope and Europa"]


def python_312() -> str:
    # pyenv's shim answers only for a version that is selected.
    env, ask = {**os.environ, "PYENV_VERSION": "3.12"}, "import sys, ensurepip; print(sys.executable)"
    if shutil.which("python3.12"):
        found = subprocess.run(["python3.12", "-c", ask], env=env, capture_output=True, text=True)
        if found.returncode == 0:
            return found.stdout.strip()
    python = TOOLS / "python/bin/python3.12"
    if not python.exists():
        if not shutil.which("micromamba"):
            sys.exit("The peer needs Python 3.12. Put python3.12, with venv, or micromamba on the PATH.")
        create = ["micromamba", "create", "-yq", "-p", str(TOOLS / "python"), "-c", "conda-forge"]
        subprocess.run([*create, "python=3.12"], check=True)
    return str(python)


def install_peer() -> None:
    installed = VENV / PINS.name
    if (VENV / "bin/python").exists() and installed.exists() and installed.read_text() == PINS.read_text():
        return
    print("Installing gpt-researcher, which takes some minutes.", flush=True)
    subprocess.run([python_312(), "-m", "venv", "--clear", VENV], check=True)
    # The pins are complete, and the warm-up compiles what the peer imports.
    install = ["install", "--quiet", "--no-deps", "--no-compile", "--requirement", str(PINS)]
    subprocess.run([VENV / "bin/python", "-m", "pip", *install], check=True)
    shutil.copy(PINS, installed)


def models() -> Path:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(os.environ.get("CORROBORA_MODELS") or cache / "corrobora/models").resolve()


def install_and_isolate(binary: str) -> int:
    unshare = ["unshare", "--net", "--map-root-user"]
    if not shutil.which("unshare") or subprocess.run([*unshare, "true"]).returncode:
        sys.exit("The peer runs only in a network namespace. Install util-linux, and allow user namespaces.")
    # Neither program is to see the user's keys, proxies or settings.
    env = {
        "PATH": os.environ["PATH"],
        "CORROBORA_SHARED": str(shared().resolve()),
        "CORROBORA_MODELS": str(models()),
    }
    install_peer()
    subprocess.run([binary, "models", "fetch"], env={**os.environ, **env}, check=True)
    with tempfile.TemporaryDirectory() as scratch:
        command = [*unshare, sys.executable, str(HERE / "peer.py"), binary, INSIDE]
        return subprocess.run(command, env={**env, "HOME": scratch}, cwd=scratch).returncode


def raise_loopback() -> None:
    set_flags, up = 0x8914, 1  # SIOCSIFFLAGS and IFF_UP, so that iproute2 is not needed.
    with socket.socket() as handle:
        fcntl.ioctl(handle, set_flags, struct.pack("16sH22x", b"lo", up))


class Server(ThreadingHTTPServer):
    # With the default of five, a burst of connections would wait a second to be tried again.
    request_queue_size = 128


class Stage(Site):
    """The harness's site, which here also answers the peer and notes what is asked of it."""

    fetched: set[str] = set()
    refused: list[str] = []

    @classmethod
    def forget(cls) -> None:
        for notes in (cls.fetched, cls.refused, cls.prompts):
            notes.clear()

    def do_GET(self) -> None:
        url = urlsplit(self.path)
        match url.path.strip("/").split("/"):
            case ["search"]:
                # Each of the peer's queries starts further down the list, so that it reaches every page too.
                query = parse_qs(url.query)["q"][0]
                start = HITS * (PEER_QUERIES.index(query) + 1) if query in PEER_QUERIES else 0
                self.find([f"page/{(start + n) % PAGES}" for n in range(PAGES)])
            case ["page", n]:
                self.fetched.add(n)
                # Without a charset, the peer would spend its time on guessing one.
                self.reply(200, self.articles[int(n)], {"Content-Type": "text/html; charset=utf-8"})
            case ["robots.txt"]:
                self.reply(200, b"")
            case _:
                self.reply(404, b"")

    def do_POST(self) -> None:
        """The peer's model is at /peer. By default it filters by keywords, and asks for no embeddings."""
        if not self.path.startswith("/peer/"):
            return super().do_POST()
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        prompt = "".join(message["content"] for message in body.get("messages", []))
        self.prompts.append(prompt)
        if "agent_role_prompt" in prompt:
            text = json.dumps({"server": "Science Agent", "agent_role_prompt": "You are a science writer."})
        elif "search queries to research" in prompt:
            text = json.dumps(PEER_QUERIES)
        elif passages := prompt.partition("\nContent: ")[2]:
            # As for corrobora, the model repeats its evidence.
            text = "\n\n".join(line for line in passages.splitlines() if "Europa" in line)
        else:
            return self.reply(404, b"")
        self.complete(body, prompt, text)

    def complete(self, request: dict[str, Any], prompt: str, text: str) -> None:
        """One piece, with its usage: the peer then has no stream to join, and no tokenizer to load."""
        usage = {"prompt_tokens": tokens(prompt), "completion_tokens": tokens(text)}
        part = "delta" if request.get("stream") else "message"
        reply = {
            "id": "instant",
            "model": request["model"],
            "choices": [{"index": 0, part: {"role": "assistant", "content": text}, "finish_reason": "stop"}],
            "usage": {**usage, "total_tokens": sum(usage.values())},
        }
        if request.get("stream"):
            events = f"data: {json.dumps(reply)}\n\ndata: [DONE]\n\n"
            self.reply(200, events.encode(), {"Content-Type": "text/event-stream"})
        else:
            self.reply(200, json.dumps(reply).encode(), {"Content-Type": "application/json"})

    def reply(self, status: int, body: bytes, headers: dict[str, str] | None = None) -> None:
        if status != 200:
            self.refused.append(self.path)
        super().reply(status, body, headers)


@contextlib.contextmanager
def stage() -> Iterator[str]:
    # `web` loads the pages.
    with web(), Server(("127.0.0.1", 0), Stage) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def tokens(text: str) -> int:
    """Three bytes each, as in `speed.py`."""
    return len(text.encode()) // 3


def words_of(report: dict[str, Any], whole: bool) -> str:
    """The stand-in model cannot sum up, so what it writes is searched whole, as the peer's report is."""
    sections = report["sections"] if whole else []
    claims = report["summary"] + [claim for section in sections for claim in section["claims"]]
    return " ".join(claim["text"] for claim in claims)


def megabytes(files: Iterable[Path]) -> float:
    return sum(file.stat().st_size for file in files if file.is_file()) / 2**20


@dataclass
class Run:
    measured: Measured
    report: dict[str, Any]
    fetched: int
    refused: int
    calls: int
    prompt_tokens: int


def figures(runs: list[Run]) -> dict[str, float]:
    return {
        "CPU seconds": median(run.measured.cpu_seconds for run in runs),
        "wall seconds": median(run.measured.seconds for run in runs),
        "peak MB": median(run.measured.megabytes for run in runs),
        "prompt tokens": median(run.prompt_tokens for run in runs),
    }


class Bench:
    def __init__(self, binary: str, site: str) -> None:
        self.binary, self.targets = binary, Targets()
        settings = {
            "RETRIEVER": "searx",
            "SEARX_URL": site,
            "OPENAI_BASE_URL": f"{site}/peer",
            "OPENAI_API_KEY": "none",
            # Its counterpart of --allow-private.
            "ALLOW_PRIVATE_URLS": "true",
        }
        python = [str(VENV / "bin/python"), "-I", str(HERE / "peer_run.py")]
        peer = ["env", *(f"{name}={value}" for name, value in settings.items()), *python, QUESTION]
        ask = [binary, "ask", QUESTION, "--searx-instance", site, "--offline", "--allow-private"]
        ask += ["--quiet", "--format", "json"]
        self.commands = {
            "peer": peer,
            "--no-models": [*ask, "--no-models"],
            "--no-models --model": [*ask, "--no-models", "--model-url", site],
            "local models": ask,
        }
        self.runs: dict[str, list[Run]] = {name: [] for name in self.commands}

    def run(self, command: list[str]) -> Run:
        Stage.forget()
        # A new home each time, so that nothing comes from a cache.
        with tempfile.TemporaryDirectory() as home:
            measured = measure(command, Path(home))
        asked = len(Stage.fetched), len(Stage.refused), len(Stage.prompts), tokens("".join(Stage.prompts))
        return Run(measured, measured.reports()[-1], *asked)

    def take_turns(self) -> None:
        """A busy spell then falls on all alike. The first round only warms up."""
        for turn in range(RUNS + 1):
            for name, command in self.commands.items():
                run = self.run(command)
                if turn:
                    self.runs[name].append(run)

    def check_the_work(self) -> None:
        """The peer goes on after most errors, and a run that does less looks fast. So each run is checked."""
        at_least = self.targets.at_least
        for name, runs in self.runs.items():
            reports = [run.report for run in runs]
            at_least(f"{name}: pages fetched", min(run.fetched for run in runs), PAGES)
            self.targets.at_most(f"{name}: requests refused", max(run.refused for run in runs), 0)
            if name == "peer":
                at_least("peer: pages read", min(len(set(r["read"])) for r in reports), PAGES)
                at_least("peer: model calls (agent, queries, report)", min(run.calls for run in runs), 3)
                summaries = [r["report"] for r in reports]
            else:
                at_least(f"{name}: pages read", min(len(r["sources"]) for r in reports), PAGES)
                summaries = [words_of(r, whole="--model-url" in self.commands[name]) for r in reports]
            # These words are in the pages, and in no report that was written without them.
            at_least(f"{name}: reports with the answer", sum("water vapor" in s for s in summaries), RUNS)
        held = min(run.report["data"]["writing"]["held"] for run in self.runs["--no-models --model"])
        at_least("--no-models --model: the model's sentences", held, 6)
        used = sum("then local models" in run.report["method"] for run in self.runs["local models"])
        at_least("local models: reports that used them", used, RUNS)

    def compare(self) -> None:
        peer = figures(self.runs["peer"])
        for name, runs in self.runs.items():
            limits = LIMITS.get(name, {})
            for what, figure in figures(runs).items():
                self.targets.note(f"{name}: {what}", figure)
                label = f"{name}: {what}, over the peer's"
                if what in limits:
                    self.targets.at_most(label, figure / peer[what], limits[what])
                elif name != "peer" and figure:
                    self.targets.note(label, figure / peer[what])
            print()
        # Much of the peer's time goes on imports, which a server pays for only once.
        later = self.run([*self.commands["peer"], str(RUNS + 1)]).measured.reports()[1:]
        self.targets.at_least("peer, once loaded: pages read", min(len(set(r["read"])) for r in later), PAGES)
        self.targets.note("peer, once loaded: CPU seconds", median(r["cpu_seconds"] for r in later))

    def install_size(self) -> None:
        """Python itself, pip and bytecode are not counted against the peer."""
        packages = next(VENV.glob("lib/*/site-packages"))
        files = (file for file in packages.rglob("*") if file.suffix != ".pyc")
        peer = megabytes(files) - megabytes(f for f in packages.glob("pip/**/*") if f.suffix != ".pyc")
        binary = megabytes([Path(self.binary)])
        self.targets.note("install: the peer's packages, MB", peer)
        for name, size in {"binary": binary, "with models": binary + megabytes(models().rglob("*"))}.items():
            self.targets.note(f"install: {name}, MB", size)
            self.targets.note(f"install: {name}, over the peer's", size / peer)

    def start_up(self) -> None:
        with tempfile.TemporaryDirectory() as home:
            measure([*self.commands["--no-models"], "--id", "stored"], Path(home))
            for args in (["--help"], ["status", "stored"]):
                runs = [measure([self.binary, *args], Path(home), watch_memory=False) for _ in range(STARTS)]
                self.targets.at_most(f"{args[0]}: ms", median(run.seconds for run in runs) * 1000, 20)


def main(binary: str, *flags: str) -> int:
    binary = str(Path(binary).resolve())
    if INSIDE not in flags:
        return install_and_isolate(binary)
    require_loopback_only()
    raise_loopback()
    with stage() as site:
        bench = Bench(binary, site)
        bench.take_turns()
        for part in (bench.check_the_work, bench.compare, bench.install_size, bench.start_up):
            part()
            print()
    return min(bench.targets.missed, 1)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
