"""Tries each stated limit from both sides, under a cap on memory and time: `limits.py BINARY [PART]...`.

Input inside a limit must work. Past it, the refusal must be quick and name the limit. Linux only.
"""

import contextlib
import http.client
import json
import os
import re
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterable, Iterator
from http.server import ThreadingHTTPServer
from pathlib import Path

from oversized import FACT, MB, PROSE, Pages, archive, docx, epub, filled, gtfs, nested, page, paragraph, pdf
from targets import Targets

COMMON = ["--offline", "--no-models", "--allow-private", "--quiet"]
# For each process. It is what a parser allows itself.
MEMORY = 1024 * MB
# In seconds. The deadline is longer than a parser's own, so that its message is seen.
DEADLINE, PROMPT, QUICK = 40, 10, 2
QUESTION, ANSWER = "How long is the Varde Bridge?", "1,149 m"
DEEP = 100_000
TOO_DEEP = "(?i)nest|recursion"


def question(length: int) -> str:
    return (QUESTION + " " + PROSE.decode() * (length // len(PROSE) + 1))[: length - 1] + "?"


class Bench:
    def __init__(self, binary: str, site: str, scratch: Path) -> None:
        self.site, self.scratch, self.targets = site, scratch, Targets()
        self.capped = ["prlimit", f"--data={MEMORY}", "--core=0", binary]
        self.environment = {**os.environ, "CORROBORA_HOME": str(scratch / "home")}
        self.note = self.file("note.txt", FACT)

    def file(self, name: str, content: bytes) -> str:
        (self.scratch / name).write_bytes(content)
        return name

    def sparse(self, name: str) -> str:
        """10 GB that take no room."""
        os.truncate(self.scratch / self.file(name, PROSE * 100), 10_240 * MB)
        return name

    def expect(self, name: str, status: int, said: str, wanted: int, words: str) -> None:
        met = status == wanted and re.search(words, said) is not None
        self.targets.at_least(name, met, 1)
        if not met:
            print(f"    wanted {wanted} and {words!r}, got {status} and {said[:300]!r}", flush=True)

    def run(self, arguments: list[str]) -> tuple[int, str, float]:
        """The exit status, the errors and output, and the CPU time with that of the children."""
        with tempfile.TemporaryFile() as errors, tempfile.TemporaryFile() as out:
            command = [*self.capped, *arguments, *COMMON]
            process = subprocess.Popen(
                command, cwd=self.scratch, env=self.environment, stdout=out, stderr=errors
            )
            deadline = threading.Timer(DEADLINE, process.kill)
            deadline.start()
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
            deadline.cancel()
            errors.seek(0)
            out.seek(0)
            said = (errors.read() + out.read()).decode(errors="replace")
        return process.returncode, said, usage.ru_utime + usage.ru_stime

    def inside(self, name: str, arguments: list[str], words: str = ANSWER) -> None:
        status, said, _ = self.run(arguments)
        self.expect(f"{name}: works", status, said, 0, words)

    def past(self, name: str, arguments: list[str], wanted: int, words: str) -> None:
        started = time.perf_counter()
        status, said, cpu_seconds = self.run(arguments)
        # A parser that is killed may not be waited for, and its CPU time is then lost.
        self.targets.at_most(f"{name}: seconds", time.perf_counter() - started, PROMPT)
        self.expect(f"{name}: exit {wanted}, and clear", status, said, wanted, words)
        self.targets.at_most(f"{name}: CPU seconds", cpu_seconds, QUICK)

    def questions(self) -> None:
        ask, words = ["ask", "--docs", self.note], "limit is 20,?000"
        longest = " ".join([QUESTION] * 1_000)[:19_999] + "?"
        self.inside("question of 20,000 characters", [*ask, longest])
        self.past("question of 20,001", [*ask, question(20_001)], 2, words)
        self.past("question of 100,000", [*ask, question(100_000)], 2, words)
        batch = self.file("batch.txt", question(20 * MB).encode())
        self.past("question of 20 MB in a batch", [*ask, "--batch", batch], 2, words)

    def files(self) -> None:
        text = self.file("long.txt", b"".join(filled(b"", PROSE + b"\n\n", 99, FACT)))
        self.inside("text of 99 MB", ["read", text])
        huge = self.sparse("huge.txt")
        self.past("text of 10 GB", ["read", huge], 1, "100 MB")
        self.past("text of 10 GB beside a note", [QUESTION, "--docs", huge, "--docs", self.note], 0, "100 MB")
        for command in ("reviews", "prices", "trip", "verify", "ask --batch", "verify --pairs"):
            self.past(f"{command}, 10 GB", [*command.split(), huge], 2, "100 MB")
        ask = [QUESTION, "--docs", self.note]
        strategy = self.file("long.toml", b"version = 2\n#".ljust(MB, b"x"))
        self.inside("strategy of 1 MB", [*ask, "--strategy", strategy])
        self.past("strategy of 10 GB", [*ask, "--strategy", huge], 2, r"\b1 MB")
        lead = ["lead", *ask, "--model-url", self.site]
        self.past("manifest of 10 GB", [*lead, "--manifest", huge], 2, r"\b1 MB")
        with self.settings(huge):
            self.past("settings of 10 GB", ask, 2, r"\b1 MB")

    @contextlib.contextmanager
    def settings(self, file: str) -> Iterator[None]:
        self.environment["CORROBORA_CONFIG"] = file
        yield
        del self.environment["CORROBORA_CONFIG"]

    def pages(self) -> None:
        self.inside("page of 19 MB", ["read", f"{self.site}/page/19"])
        paths = {"page of 21 MB": "page/21", "endless page": "endless", "10 GB in gzip": "gzip"}
        for name, path in paths.items():
            self.past(name, ["read", f"{self.site}/{path}"], 1, "20 MB")

    def read(self, name: str, content: bytes) -> list[str]:
        return ["read", self.file(name, content)]

    def archives(self) -> None:
        word = docx(filled(b"", paragraph(PROSE), 63, paragraph(FACT)))
        self.inside("DOCX that unpacks to 63 MB", self.read("long.docx", word))
        word = docx(filled(b"", b" ", 1_100))
        self.past("DOCX that unpacks to 1.1 GB", self.read("bomb.docx", word), 1, "64 MB")
        entities = b"".join(b'<!ENTITY e%d "%b">' % (n + 1, b"&e%d;" % n * 10) for n in range(10))
        word = docx([paragraph(b"&e10;")], b'<!DOCTYPE d [<!ENTITY e0 "x">%b]>' % entities)
        self.past(
            "DOCX whose entities make 10 GB",
            self.read("entities.docx", word),
            1,
            "(?i)DTD|entit[iy](?!es.docx)",
        )
        self.inside("EPUB of 63 chapters of 1 MB", self.read("long.epub", epub(63, page(1))))
        self.past("EPUB of 200 such chapters", self.read("bomb.epub", epub(200, page(1))), 1, "64 MB")
        sheet = archive({"xl/workbook.xml": filled(b"", b" ", 600)})
        self.past("XLSX that unpacks to 600 MB", self.read("bomb.xlsx", sheet), 1, "512 MB")
        self.past("XLSX of reviews", ["reviews", "bomb.xlsx"], 2, "512 MB")
        self.inside("bundle", [QUESTION, "--docs", self.note, "-o", "bundle.zip", "--format", "bundle"], "")
        self.inside("bundle, verified", ["verify", "bundle.zip"], "(?i)hold")
        bundle = archive(
            {"corrobora-bundle.json": [b'{"version": 1}'], "report.json": filled(b"", b" ", 1_100)}
        )
        self.past(
            "bundle that unpacks to 1.1 GB",
            ["verify", self.file("bomb.zip", bundle)],
            1,
            r"unpacks to more than \d",
        )

    def timetables(self) -> None:
        def transit(rows: Iterable[bytes]) -> list[str]:
            feed = self.file("feed.zip", gtfs(rows))
            return ["transit", "--gtfs", feed, "--stop", "The Pier", "--time", "2027-03-05 08:00"]

        self.inside(
            "GTFS that unpacks to 100 MB", transit(filled(b"", b"other,b,10:00:00,1\n", 100)), "F1149"
        )
        self.past("GTFS with a line of 200 MB", transit(filled(b"", b"x", 200)), 1, r"\b1 MB")
        cell = filled(b'"', b"x" * 1_023 + b"\n", 1_100)
        self.past("GTFS with a cell of 1.1 GB", transit(cell), 1, r"\b1 MB")
        row = b"other,b,10:00:00,1,".ljust(1_023, b"x") + b"\n"
        self.past("GTFS that unpacks to 4.1 GB", transit(filled(b"", row, 4_200)), 1, "4 GB")

    def nesting(self) -> None:
        def html(depth: int) -> list[str]:
            return self.read("deep.html", b"<!DOCTYPE html>" + nested(b"<div>", b"</div>", depth))

        def word(depth: int) -> list[str]:
            return self.read("deep.docx", docx([nested(b"<w:sdt>", b"</w:sdt>", depth, paragraph(FACT))]))

        self.inside("HTML 190 deep", html(190))
        # What lies deeper in a page is kept as plain text.
        self.inside("HTML 9,900 deep", html(9_900))
        self.past("HTML 100,000 deep", html(DEEP), 1, "nested more than 10000")
        self.past("Markdown quotes 100,000 deep", self.read("deep.md", nested(b"> ", b"", DEEP)), 0, ANSWER)
        self.past("Markdown lists 100,000 deep", self.read("deep.md", nested(b"- ", b"", DEEP)), 0, ANSWER)
        self.past("Markdown brackets 100,000 deep", self.read("deep.md", nested(b"[", b"]", DEEP)), 0, ANSWER)
        report = self.file("deep.md", nested(b"> ", b"", DEEP))
        self.past("audit of Markdown 100,000 deep", ["verify", report], 2, "nested more than 10000")
        report = self.file("deep.html", b"<!DOCTYPE html>" + nested(b"<div>", b"</div>", DEEP))
        self.past("audit of HTML 100,000 deep", ["verify", report], 2, "nested more than 10000")
        self.past(
            "PDF arrays 100,000 deep",
            self.read("deep.pdf", pdf(1, nested(b"[", b"]", DEEP, b""))),
            1,
            # The PDF library gives up on the page, and does not say why.
            "no main text",
        )
        self.inside("DOCX 100 deep", word(95))
        self.past("DOCX 100,000 deep", word(DEEP), 1, r"nested.*\b100\b")
        cells = self.file("cells.csv", b"text" + b",," * 2_000_000)
        self.past("table of 4 million cells", ["reviews", cells], 2, "2000000 values")
        arrays = nested(b"[", b"]", DEEP, b"")
        deep_json = self.file("deep.json", b'{"question": "Why?", "text": "Good.", "docs": %b}' % arrays)
        for command in ("reviews", "trip", "ask --batch"):
            self.past(f"{command}, JSON 100,000 deep", [*command.split(), deep_json], 2, TOO_DEEP)
        deep_toml = self.file("deep.toml", b"search = " + arrays)
        self.past("trip, TOML 100,000 deep", ["trip", deep_toml], 2, TOO_DEEP)
        ask = [QUESTION, "--docs", self.note]
        self.past("strategy 100,000 deep", [*ask, "--strategy", deep_toml], 2, TOO_DEEP)
        with self.settings(self.file("dotted.toml", b"a." * DEEP + b"a = 1")):
            self.past("settings with a key 100,000 deep", ask, 2, TOO_DEEP)

    def pdfs(self) -> None:
        self.inside("PDF of 3,000 pages", self.read("long.pdf", pdf(3_000)))
        # The first pages are read, and the rest are named as unread.
        self.past("PDF of 30,000 pages", self.read("long.pdf", pdf(30_000)), 0, "past the limit: 3001-30000")

    @contextlib.contextmanager
    def server(self, *flags: str) -> Iterator[int]:
        command = [*self.capped, "serve", "--listen", "127.0.0.1:0", "--docs", self.note, *COMMON[:-1]]
        with subprocess.Popen(
            [*command, *flags], cwd=self.scratch, env=self.environment, stderr=subprocess.PIPE
        ) as server:
            try:
                assert server.stderr
                yield int(server.stderr.readline().split(b":")[-1])
            finally:
                server.kill()

    def post(self, name: str, port: int, body: bytes | Iterable[bytes], wanted: int, words: str) -> None:
        """Bytes are sent with their length, and anything else in chunks."""
        started = time.perf_counter()
        with contextlib.closing(connect(port)) as connection:
            try:
                # The server may refuse before it has all of the body.
                with contextlib.suppress(BrokenPipeError, ConnectionResetError):
                    connection.request("POST", "/api/missions", body)
                response = connection.getresponse()
                status, said = response.status, response.read().decode()
            except OSError as error:
                status, said = 0, str(error)
        self.expect(f"API, {name}: {wanted}", status, said, wanted, words)
        if wanted >= 400:
            self.targets.at_most(f"API, {name}: seconds", time.perf_counter() - started, QUICK)

    def requests(self) -> None:
        def asking(text: str, files: int = 0) -> bytes:
            notes = [{"name": f"{n}.txt", "text": FACT.decode()} for n in range(files)]
            return json.dumps({"question": text, "files": notes}).encode()

        with self.server() as port:
            self.post("question of 20,000", port, asking(question(20_000)), 202, '"id"')
            self.post("question of 20 MB", port, asking(question(20 * MB)), 400, "limit is 20,?000")
            self.post("200 files", port, asking(QUESTION, 200), 202, '"id"')
            self.post("201 files", port, asking(QUESTION, 201), 400, "200 files")
            self.post("body of 50 MB", port, asking(QUESTION).ljust(50 * MB), 202, '"id"')
            self.post("body of 50 MB and a byte", port, asking(QUESTION).ljust(50 * MB + 1), 413, "50 MB")
            self.post("body of 10 GB in chunks", port, filled(b"", b" ", 10_240), 413, "50 MB")
            self.post(
                "JSON 10,000 deep", port, b'{"docs": %b}' % nested(b"[", b"]", 10_000, b""), 400, TOO_DEEP
            )
            zeros = b"".join(filled(b'{"question": "Why?", "docs": [', b"0,", 49, b"0]}"))
            self.post("49 MB of small values", port, zeros, 400, "100000 values")
            self.post("a question after all that", port, asking(QUESTION), 202, '"id"')

    def rate(self) -> None:
        flag = "--requests-per-minute"
        for limit, flags in ((6_000, []), (60, [flag, "60"])):
            with self.server(*flags) as port:
                served, status, said, seconds = flood(port, limit * 3)
            self.targets.at_least(f"API, {limit:,} a minute: served", served, limit)
            words = rf"(?s)^Retry-After: \d+ .*\b({limit}|{limit:,}) requests"
            self.expect(f"API, {limit:,} a minute: then 429", status, said, 429, words)
            self.targets.at_most(f"API, {limit:,} a minute: seconds to refuse", seconds, QUICK)
        with self.server(flag, "0") as port:
            self.targets.at_least("API, no limit on the rate: served", flood(port, 12_000)[0], 12_000)


def connect(port: int) -> http.client.HTTPConnection:
    return http.client.HTTPConnection("127.0.0.1", port, timeout=DEADLINE)


def flood(port: int, most: int) -> tuple[int, int, str, float]:
    """Asks until it is refused: how many were served, and the last reply's status, words and time."""
    served, status = 0, 200
    with contextlib.closing(connect(port)) as connection:
        while status == 200 and served < most:
            started = time.perf_counter()
            connection.request("GET", "/api/missions?limit=1")
            response = connection.getresponse()
            status, body = response.status, response.read().decode()
            served += status == 200
    return (
        served,
        status,
        f"Retry-After: {response.getheader('Retry-After')} {body}",
        time.perf_counter() - started,
    )


def main(binary: str, names: list[str]) -> int:
    with tempfile.TemporaryDirectory() as scratch, ThreadingHTTPServer(("127.0.0.1", 0), Pages) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        bench = Bench(str(Path(binary).resolve()), f"http://127.0.0.1:{server.server_port}", Path(scratch))
        sizes = [bench.questions, bench.files, bench.pages, bench.archives, bench.timetables, bench.pdfs]
        parts = {part.__name__: part for part in (*sizes, bench.nesting, bench.requests, bench.rate)}
        for name in names or parts:
            parts[name]()
        server.shutdown()
    return min(bench.targets.missed, 1)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], sys.argv[2:]))
