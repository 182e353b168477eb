"""Measures a release binary's time and memory: `speed.py BINARY rules|models`. Linux only."""

import contextlib
import json
import os
import sqlite3
import subprocess
import sys
import tempfile
import zlib
from datetime import datetime
from pathlib import Path
from statistics import median

from harness import PAGES, Measured, Site, measure, records, web
from targets import Targets

COMMON = ["--offline", "--no-models", "--allow-private", "--quiet", "--format", "json"]
RUNS = 5


class Bench:
    def __init__(self, binary: str, site: str, scratch: Path) -> None:
        self.binary, self.site, self.scratch, self.targets = binary, site, scratch, Targets()

    def ask(self, home: str, search: str, *args: str) -> Measured:
        instance = ["--searx-instance", f"{self.site}/{search}"]
        return measure([self.binary, "ask", *args, *instance, *COMMON], self.scratch / home)

    def standard_report(self) -> None:
        runs = [self.ask(f"report{n}", "articles", "What did NASA find on Europa?") for n in range(RUNS)]
        report = runs[0].reports()[0]
        self.targets.at_least("report: pages read", len(report["sources"]), PAGES)
        self.targets.at_least("report: claims in the summary", len(report["summary"]), 1)
        self.targets.at_most("report: CPU seconds", median(run.cpu_seconds for run in runs), 0.4)
        self.targets.at_most("report: MB", median(run.megabytes for run in runs), 60)

    def with_models(self) -> None:
        """A question of fact loads the span model, and a yes-or-no question the inference model."""
        subprocess.run([self.binary, "models", "fetch"], check=True)
        common = [flag for flag in COMMON if flag != "--no-models"]
        questions = {"fact": "What did NASA find on Europa?", "yes or no": "Is there water on Europa?"}
        for kind, question in questions.items():
            command = [self.binary, question, "--searx-instance", f"{self.site}/articles", *common]
            run = measure(command, self.scratch / kind)
            used = "then local models" in run.reports()[0]["method"]
            self.targets.at_least(f"report with models, {kind}: they were used", used, 1)
            seconds, megabytes = (4, 700) if kind == "fact" else (8, 1200)
            self.targets.at_most(f"report with models, {kind}: CPU seconds", run.cpu_seconds, seconds)
            self.targets.at_most(f"report with models, {kind}: MB", run.megabytes, megabytes)

    def manual_with_models(self) -> None:
        """Only the manual's text is indexed ahead, so each question also embeds passages."""
        manual, home = "/usr/share/doc/postgresql-doc-15/html", self.scratch / "manual"
        measure([self.binary, "index", manual, "--no-models", "--quiet"], home)
        common = [flag for flag in COMMON if flag != "--no-models"]
        questions = [
            "What is the default value of shared_buffers?",
            "How do I restore a dump?",
            "What does VACUUM FULL do?",
            "Can a view be updated?",
        ]
        runs = [measure([self.binary, question, "--docs", manual, *common], home) for question in questions]
        answered = sum(bool(run.reports()[0]["summary"]) for run in runs)
        self.targets.at_least("PostgreSQL's manual with models: answered", answered, len(questions))
        slowest = max(run.cpu_seconds for run in runs)
        self.targets.at_most("PostgreSQL's manual with models: slowest question, CPU seconds", slowest, 4)

    def audit_with_models(self) -> None:
        """Sentences of Wikipedia, each against the whole page that it cites."""
        pairs = self.scratch / "pairs.jsonl"
        pairs.write_text("".join(json.dumps(pair) + "\n" for pair in records("support/wice.jsonl")[:100]))
        command = [self.binary, "verify", "--pairs", str(pairs), "--offline", "--format", "json"]
        run = measure(command, self.scratch / "audit")
        self.targets.at_least("100 claims with models: judged", len(run.reports()), 100)
        self.targets.at_most("100 claims with models: CPU seconds", run.cpu_seconds, 100)

    def damaged_models(self) -> None:
        """In a folder of its own, one file is cut short and another has a byte changed."""
        folder = self.scratch / "models"
        fetch = [self.binary, "models", "fetch"]
        environment = {**os.environ, "CORROBORA_MODELS": str(folder)}
        subprocess.run(fetch, env=environment, check=True)
        cut, altered = sorted(folder.rglob("weights.data"), key=os.path.getsize)[:2]
        sound = {path: zlib.crc32(path.read_bytes()) for path in (cut, altered)}
        os.truncate(cut, 1000)
        with altered.open("r+b") as file:
            first = file.read(1)[0]
            file.seek(0)
            file.write(bytes([first ^ 1]))
        subprocess.run(fetch, env=environment, check=True)
        mended = sum(zlib.crc32(path.read_bytes()) == checksum for path, checksum in sound.items())
        self.targets.at_least("damaged model files that were fetched again", mended, 2)

    def with_a_language_model(self) -> None:
        """Tokens are counted as three bytes each, which is on the high side for English."""
        Site.prompts.clear()
        run = self.ask("prose", "articles", "What did NASA find on Europa?", "--model-url", self.site)
        self.targets.at_least("ask --model: sentences", run.reports()[0]["data"]["writing"]["held"], 6)
        # Twice the figure that peer.py measures for gpt-researcher.
        self.targets.at_most("ask --model: prompt tokens", len("".join(Site.prompts).encode()) / 3, 17_400)
        note, manifest, steps = self.scratch / "pier.txt", self.scratch / "lead.toml", 100
        note.write_text("The pier of the Varde Bridge is 14 m long.")
        limits = "".join(f"{name} = {steps}\n" for name in ("steps", "searches", "fruitless"))
        manifest.write_text(f'protocol = 1\ncapabilities = ["search"]\n[limits]\n{limits}')
        flags = ["--docs", str(note), "--manifest", str(manifest), "--model-url", self.site, *COMMON]
        run = measure([self.binary, "lead", "How long is the pier?", *flags], self.scratch / "lead")
        self.targets.at_least("lead: steps", run.reports()[0]["data"]["actions"], steps)
        self.targets.at_most("lead: ms for a step, with its search", run.seconds * 1000 / steps, 10)

    def hostile_pages(self) -> None:
        run = self.ask("hostile", "hostile", "How long is the Varde Bridge?")
        report = run.reports()[0]
        self.targets.at_least("hostile pages: the 429 page is used", "1,149" in str(report["summary"]), 1)
        self.targets.at_least("hostile pages: gaps", len(report["gaps"]), 4)
        self.targets.at_most("hostile pages: seconds", run.seconds, 30)
        self.targets.at_most("hostile pages: MB", run.megabytes, 150)

    def many_missions(self) -> None:
        numbers = range(101, 151)
        batch = self.scratch / "batch.txt"
        batch.write_text("".join(f"How long is pier {n} of the Varde Bridge?\n" for n in numbers))
        run = self.ask("many", "own", "--batch", str(batch), "--jobs", "50")
        pairs = zip(numbers, run.reports(), strict=True)
        right = sum(f" {n * 7} m" in r["summary"][0]["text"] and len(r["sources"]) == PAGES for n, r in pairs)
        self.targets.at_least("50 missions at once: correct", right, 50)
        self.targets.at_most("50 missions at once: MB", run.megabytes, 400)
        self.targets.note("50 missions at once: seconds", run.seconds)

    def step_overhead(self) -> None:
        """A mission's whole time over its steps, when each has next to nothing to do."""
        note = self.scratch / "note.txt"
        note.write_text("The Varde Bridge is 1,149 m long.")
        batch = self.scratch / "idle.txt"
        batch.write_text("How long is the Varde Bridge?\n" * 200)
        self.ask("idle", "articles", "--batch", str(batch), "--jobs", "1", "--docs", str(note))
        with contextlib.closing(sqlite3.connect(self.scratch / "idle/missions.db")) as database:
            first, last = database.execute("SELECT min(at), max(at) FROM events").fetchone()
            (steps,) = database.execute("SELECT count(*) FROM steps").fetchone()
        elapsed = datetime.fromisoformat(last) - datetime.fromisoformat(first)
        self.targets.at_most("engine: ms for a step", elapsed.total_seconds() * 1000 / steps, 5)

    def long_list(self) -> None:
        batch = self.scratch / "idle.txt"
        batch.write_text("How long is the Varde Bridge?\n" * 9_800)
        self.ask("idle", "articles", "--batch", str(batch), "--docs", str(self.scratch / "note.txt"))
        for form in ("md", "json"):
            command = [self.binary, "list", "--format", form]
            runs = [measure(command, self.scratch / "idle", watch_memory=False) for _ in range(RUNS)]
            self.targets.at_least(f"list as {form}: lines", runs[0].out.count("\n"), 10_000)
            self.targets.at_most(f"list as {form}: ms", median(run.seconds for run in runs) * 1000, 100)
        newest = json.loads(runs[0].out.partition("\n")[0])["id"]
        runs = [measure([self.binary, "status", newest], self.scratch / "idle", False) for _ in range(RUNS)]
        self.targets.note("status: ms", median(run.seconds for run in runs) * 1000)


def main(binary: str, method: str) -> int:
    with tempfile.TemporaryDirectory() as scratch, web() as site:
        bench = Bench(str(Path(binary).resolve()), site, Path(scratch))
        if method == "models":
            bench.with_models()
            bench.manual_with_models()
            bench.audit_with_models()
            bench.damaged_models()
        else:
            bench.standard_report()
            bench.with_a_language_model()
            bench.hostile_pages()
            bench.many_missions()
            bench.step_overhead()
            bench.long_list()
    return min(bench.targets.missed, 1)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], sys.argv[2]))
