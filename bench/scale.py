"""Measures how time and memory grow with the input: `scale.py BINARY [files|pdfs|pages|reviews|claims]...`.

The documents are Debian's, fetched once into target/scale. Linux with apt only.
"""

import contextlib
import gzip
import hashlib
import json
import random
import re
import sqlite3
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from http.server import ThreadingHTTPServer
from pathlib import Path
from statistics import median
from typing import Any

from harness import PAGES, Measured, Site, measure, records
from targets import Targets, shared

COMMON = ["--offline", "--no-models", "--allow-private", "--quiet", "--format", "json"]
UNPACKED = Path(__file__).resolve().parent.parent / "target/scale"
MANUALS = ["debian-handbook", "linux-doc-6.1", "postgresql-doc-15", "python3.11-doc"]
PAPERS = ["texlive-latex-base-doc", "texlive-latex-recommended-doc"]
QUESTIONS = [
    "What does VACUUM FULL do in PostgreSQL?",
    "What is the global interpreter lock?",
    "How does the kernel choose a process to kill when it is out of memory?",
    "What is the difference between apt and aptitude?",
    "Can a file system be mounted read-only?",
]
PDF_QUESTIONS = [
    "How do I number equations?",
    "What does the hyperref package do?",
    "What is a font encoding?",
]
RUNS, SEED = 3, 1
# CPU time for each unit of ten times the input, over that of the usual input. Quadratic work tends to 10.
LINEAR = 1.5


def unpacked(package: str) -> Path:
    folder = UNPACKED / package
    if not folder.exists():
        UNPACKED.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=UNPACKED) as scratch:
            download = ["apt-get", "download", "-qq", package]
            if subprocess.run(download, cwd=scratch).returncode:
                subprocess.run(["apt-get", "update", "-qq"], check=True)
                subprocess.run(download, cwd=scratch, check=True)
            (archive,) = Path(scratch).glob("*.deb")
            subprocess.run(["dpkg-deb", "-x", archive, "files"], cwd=scratch, check=True)
            Path(scratch, "files").rename(folder)
    return folder


def sample(packages: list[str], suffixes: set[str], count: int) -> list[Path]:
    """No two have the same bytes, since the index reads a copy only once."""
    files = sorted(file for package in packages for file in unpacked(package).rglob("*"))
    wanted = (file for file in files if file.suffix in suffixes and file.is_file() and not file.is_symlink())
    distinct = {hashlib.sha256(file.read_bytes()).digest(): file for file in wanted}
    return random.Random(SEED).sample(list(distinct.values()), count)


def cites(run: Measured) -> bool:
    return any(claim["quotes"] for claim in run.reports()[0]["summary"])


class Bench:
    def __init__(self, binary: str, site: str, scratch: Path) -> None:
        self.binary, self.site, self.scratch, self.targets = binary, site, scratch, Targets()

    def index(self, name: str, files: list[Path], question: str) -> tuple[Measured, float]:
        """The first question over a new folder, and the folder's size in MB."""
        for file in files:
            # Under its own name, the source of a page that is there too would be passed over.
            link = self.scratch / name / str(file.relative_to(UNPACKED)).replace("_sources", "sources")
            link.parent.mkdir(parents=True, exist_ok=True)
            link.hardlink_to(file)
        run = self.ask(name, question, watch_memory=True)
        with contextlib.closing(sqlite3.connect(self.scratch / f"{name}.home/index.db")) as database:
            (read,) = database.execute("SELECT count(*) FROM documents WHERE passages > 0").fetchone()
        megabytes = sum(file.stat().st_size for file in files) / 2**20
        least_cores = 1.7 if len(files) >= 10_000 else 1.5
        self.targets.note(f"{name}: MB of input", megabytes)
        self.targets.at_least(f"{name}: indexed with text", read, round(len(files) * 0.97))
        self.targets.note(f"{name}: seconds to index", run.seconds)
        self.targets.note(f"{name}: CPU seconds to index", run.cpu_seconds)
        self.targets.at_least(f"{name}: cores busy", run.cpu_seconds / run.seconds, least_cores)
        self.targets.at_most(f"{name}: MB of memory at once", run.megabytes_at_once, 300)
        return run, megabytes

    def ask(self, name: str, question: str, watch_memory: bool = False) -> Measured:
        command = [self.binary, "ask", question, "--docs", str(self.scratch / name), *COMMON]
        return measure(command, self.scratch / f"{name}.home", watch_memory)

    def ask_indexed(self, name: str, questions: list[str]) -> float:
        """The slowest question's median time, in ms."""
        runs = [[self.ask(name, question) for _ in range(RUNS)] for question in questions]
        self.targets.at_least(f"{name}: answers that cite", sum(cites(same[0]) for same in runs), len(runs))
        cpu = max(median(run.cpu_seconds for run in same) for same in runs)
        self.targets.note(f"{name}: slowest question, CPU ms", cpu * 1000)
        return max(median(run.seconds for run in same) for same in runs) * 1000

    def files(self) -> None:
        files = sample(MANUALS, {".html", ".txt"}, 10_000)
        few, few_mb = self.index("1,000 files", random.Random(SEED).sample(files, 1_000), QUESTIONS[0])
        many, many_mb = self.index("10,000 files", files, QUESTIONS[0])
        growth = (many.cpu_seconds / many_mb) / (few.cpu_seconds / few_mb)
        self.targets.at_most("10,000 files: CPU for a byte, over that of 1,000", growth, LINEAR)
        slowest = self.ask_indexed("10,000 files", QUESTIONS)
        self.targets.at_most("10,000 files: slowest question, ms", slowest, 300)

    def pdfs(self) -> None:
        self.index("300 PDFs", sample(PAPERS, {".pdf"}, 300), PDF_QUESTIONS[0])
        self.targets.note("300 PDFs: slowest question, ms", self.ask_indexed("300 PDFs", PDF_QUESTIONS))

    def tenfold(
        self,
        things: str,
        usual: int,
        prepare: Callable[[int], tuple[list[str], int]],
        done: Callable[[dict[str, Any]], int],
    ) -> None:
        """`prepare` gives the arguments for a count and their input's bytes; `done` counts in the report."""
        costs = []
        for count in (usual, usual * 10):
            name, (arguments, size) = f"{count:,} {things}", prepare(count)
            command = [self.binary, *arguments, *COMMON]
            runs = [measure(command, self.scratch / f"{name}.home{n}") for n in range(RUNS)]
            cpu = median(run.cpu_seconds for run in runs)
            self.targets.at_least(f"{name}: done", min(done(run.reports()[0]) for run in runs), count)
            self.targets.note(f"{name}: CPU seconds", cpu)
            self.targets.note(f"{name}: MB of memory", median(run.megabytes for run in runs))
            costs.append(cpu / size)
        self.targets.at_most(f"{name}: CPU for a byte, over that of {usual:,}", costs[1] / costs[0], LINEAR)

    def pages(self) -> None:
        """Real pages, all different: the news articles, and then the start of WCXB."""
        folders = [shared() / "data/extraction" / name for name in ("articles", "wcxb")]
        files = [file for folder in folders for file in sorted(folder.glob("*.html.gz"))]
        Site.articles = [gzip.decompress(file.read_bytes()) for file in files[: PAGES * 10]]

        def prepare(count: int) -> tuple[list[str], int]:
            urls = [f"--url={self.site}/page/{n}" for n in range(count)]
            return ["ask", "What did NASA find on Europa?", *urls], sum(map(len, Site.articles[:count]))

        self.tenfold(
            "pages", PAGES, prepare, lambda report: len(report["sources"]) if report["summary"] else 0
        )

    def reviews(self) -> None:
        """Each joins two real reviews, so that none repeats. A venue gets ten times as many."""
        texts = sorted({record["text"] for record in records("reviews/oats-hotels-en.jsonl")})

        def prepare(count: int) -> tuple[list[str], int]:
            file = self.scratch / f"reviews{count}.json"
            pairs = (divmod(n, len(texts)) for n in random.Random(SEED).sample(range(len(texts) ** 2), count))
            rows = [{"hotel": f"House {a % 20}", "text": f"{texts[a]} {texts[b]}"} for a, b in pairs]
            return ["reviews", str(file)], file.write_text(json.dumps(rows))

        def done(report: dict[str, Any]) -> int:
            return sum(venue["reviews"]["count"] for venue in report["data"]["venues"])

        self.tenfold("reviews", 2_000, prepare, done)

    def claims(self) -> None:
        """Sentences of real papers, in order. Every other one loses a word, so that it is no quote."""
        sentence = re.compile(r"(?<=\. )[A-Z][a-z]+(?: [\w%/-]+,?){6,50} [a-z]{4,}(?=\.\s)")
        papers = [record["text"] for record in records("qa/covid-qa/corpus.jsonl")]
        claims = [
            (n, text) for n, paper in enumerate(papers) for text in sorted(set(sentence.findall(paper)))
        ]
        Site.articles = [paper.encode() for paper in papers]

        def prepare(count: int) -> tuple[list[str], int]:
            file, lines = self.scratch / f"claims{count}.md", []
            for n in range(count):
                paper, words = claims[n][0], claims[n][1].split()
                del words[5 : 5 + n % 2]
                lines.append(f"{' '.join(words)} [[{paper + 1}]]({self.site}/page/{paper}).")
            return ["verify", str(file)], file.write_text("\n\n".join(lines))

        self.tenfold("claims", 100, prepare, lambda audit: int(audit["checked"]))


def main(binary: str, names: list[str]) -> int:
    UNPACKED.mkdir(parents=True, exist_ok=True)
    # Beside the packages, because a hard link cannot leave its file system.
    with (
        tempfile.TemporaryDirectory(dir=UNPACKED) as scratch,
        ThreadingHTTPServer(("127.0.0.1", 0), Site) as server,
    ):
        threading.Thread(target=server.serve_forever, daemon=True).start()
        bench = Bench(str(Path(binary).resolve()), f"http://127.0.0.1:{server.server_port}", Path(scratch))
        parts = {
            part.__name__: part
            for part in (bench.files, bench.pdfs, bench.pages, bench.reviews, bench.claims)
        }
        for name in names or parts:
            parts[name]()
        server.shutdown()
    return min(bench.targets.missed, 1)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], sys.argv[2:]))
