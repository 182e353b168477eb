"""The home's growth, and the memory for large tables: `storage.py BINARY`. All input is synthetic."""

import datetime
import random
import string
import sys
import tempfile
from pathlib import Path

from harness import measure
from targets import Targets

FLAGS = ["--offline", "--no-models", "--quiet", "--format", "json"]
FILE_BYTES = 18_700_000
QUESTIONS = 20
ROWS = 100_000
PRAISE = ["Clean room", "Rude staff", "Good food", "Noisy bar", "Nice pool", "Hard bed"]


def large_text() -> str:
    """Made-up words, some far more common than others. It compresses no better than real prose."""
    dice = random.Random(1)
    words = ["".join(dice.choices(string.ascii_lowercase, k=dice.randint(2, 9))) for _ in range(30_000)]
    weights = [1 / rank for rank in range(1, len(words) + 1)]
    stream = iter(dice.choices(words, weights, k=FILE_BYTES // 3))
    paragraphs = [f"Pier {n} of the Varde Bridge is {n * 7 + 100} m long." for n in range(QUESTIONS)]
    size = 0
    while size < FILE_BYTES:
        sentences = (" ".join(next(stream) for _ in range(15)).capitalize() + "." for _ in range(4))
        paragraphs.append(" ".join(sentences))
        size += len(paragraphs[-1]) + 2
    return "\n\n".join(paragraphs)


def growth(binary: str, folder: Path, targets: Targets) -> None:
    file, home = folder / "large.txt", folder / "growing"
    file.write_text(large_text())
    for n in range(QUESTIONS):
        question = f"How long is pier {n} of the Varde Bridge?"
        run = measure([binary, question, "--docs", str(file), *FLAGS], home, watch_memory=False)
        if f"{n * 7 + 100} m" not in run.out:
            raise AssertionError(f"no answer to: {question}")
    size = sum(path.stat().st_size for path in home.rglob("*") if path.is_file())
    targets.at_most(f"home after {QUESTIONS} questions, over the file's size", size / file.stat().st_size, 2)


def tables(binary: str, folder: Path, targets: Targets) -> None:
    dice = random.Random(2)
    first = datetime.date(2020, 1, 1)
    for hotels in (50, 1000):
        prices = ["hotel,date,price"]
        reviews = ["venue,rating,text"]
        for row in range(ROWS):
            day = first + datetime.timedelta(days=row // hotels)
            prices.append(f"Inn {row % hotels},{day},{dice.randint(60, 300)} EUR")
            reviews.append(f"Inn {row % hotels},{dice.randint(1, 5)},{dice.choice(PRAISE)} {row}")
        for command, lines in (("prices", prices), ("reviews", reviews)):
            file = folder / f"{command}.csv"
            file.write_text("\n".join(lines))
            run = measure([binary, command, str(file), *FLAGS], folder / f"{command}-{hotels}")
            data = run.reports()[0]["data"]
            read = data.get("imported") or sum(venue["reviews"]["count"] for venue in data["venues"])
            name = f"{command}, {ROWS:,} rows of {hotels} hotels"
            targets.at_least(f"{name}: rows read", read, ROWS)
            targets.at_most(f"{name}: MB", run.megabytes, 200)
            targets.note(f"{name}: CPU seconds", run.cpu_seconds)


def main(binary: str) -> int:
    targets = Targets()
    with tempfile.TemporaryDirectory() as folder:
        tables(binary, Path(folder), targets)
        growth(binary, Path(folder), targets)
    return min(targets.missed, 1)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
