"""Measures the readers on large files: `reading.py BINARY`. It needs pdftotext and openpyxl."""

import json
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from datetime import date, timedelta
from pathlib import Path

import openpyxl  # type: ignore[import-untyped]
from harness import measure
from targets import Targets, shared

COMMON = ["--offline", "--no-models", "--quiet", "--format", "json"]
NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
# pdftotext writes a raised or lowered digit as a plain one.
PLAIN_DIGITS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹₀₁₂₃₄₅₆₇₈₉", "0123456789" * 2)
ROWS = 100_000


def our_pages(binary: str, file: Path, home: Path) -> dict[int, str]:
    (read,) = measure([binary, "read", str(file), *COMMON], home, watch_memory=False).reports()
    text = read["text"].encode()
    pages: dict[int, str] = defaultdict(str)
    for part in read["parts"]:
        pages[part["page"]] += text[part["start"] : part["end"]].decode() + "\n"
    return pages


def numbers_in_filings(binary: str, home: Path, targets: Targets) -> None:
    """Each number counts as often as pdftotext finds it on its page."""
    found = wanted = 0
    for file in sorted((shared() / "data/filings").glob("*.pdf")):
        ours = our_pages(binary, file, home)
        theirs = subprocess.run(
            ["pdftotext", "-layout", file, "-"], check=True, capture_output=True, text=True
        )
        for number, page in enumerate(theirs.stdout.split("\f"), 1):
            numbers = Counter(NUMBER.findall(page))
            wanted += numbers.total()
            found += (numbers & Counter(NUMBER.findall(ours[number].translate(PLAIN_DIGITS)))).total()
    targets.note("filings: numbers that pdftotext finds", wanted)
    targets.at_least("filings: the share of them in our text of the same page", found / wanted, 0.99)


def large_workbook(binary: str, scratch: Path, targets: Targets) -> None:
    """Synthetic orders, in eight columns."""
    dice, book = random.Random(1), openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("Orders")
    sheet.append(["Order", "Customer", "Town", "Goods", "Crates", "Price", "Ordered", "State"])
    for n in range(ROWS):
        customer, town = f"Customer {dice.randrange(5000)}", dice.choice(["Varde", "Norvik", "Orvane"])
        goods, day = dice.choice(["bolts", "rope", "paint"]), date(2020, 1, 1) + timedelta(n % 2000)
        sheet.append([f"N{n:06}", customer, town, goods, n % 90, dice.randrange(10**5) / 100, day, "sent"])
    book.save(file := scratch / "orders.xlsx")
    question = "What is the price of order N076543?"
    run = measure([binary, "ask", question, "--docs", str(file), *COMMON], scratch / "home")
    lead = json.dumps(run.reports()[0]["summary"][:1])
    targets.at_least("100,000 rows: leads with the right one", int("N076543" in lead), 1)
    targets.note("100,000 rows: seconds to read, index and answer", run.seconds)
    targets.at_most("100,000 rows: MB of memory at once", run.megabytes_at_once, 300)


def main(binary: str) -> int:
    targets = Targets()
    with tempfile.TemporaryDirectory() as scratch:
        numbers_in_filings(binary, Path(scratch, "home"), targets)
        large_workbook(binary, Path(scratch), targets)
    return min(targets.missed, 1)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
