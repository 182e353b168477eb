"""We read what other people's programs write, and cite it at the right place. The ferries do not exist."""

import base64
import functools
import json
import subprocess
import threading
import time
import urllib.request
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import openpyxl
import pytest
from conftest import BINARY
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from writers import FACT, SHOWN, WRITERS, picture

ROW = ("What is the fare of the Norvik ferry?", " | ".join(SHOWN))
SENTENCE = ("How many passengers does the Norvik ferry carry?", FACT)
CELLS = {"sheet": "Fleet", "cells": "B5:E5"}
SENDER = {"message": "Harbour Office, 2026-03-02 09:00"}
# For each format: the question with the words that answer it, and where those are.
EXPECTED = {
    **dict.fromkeys(["xlsx", "xls", "ods"], (ROW, {"locator": CELLS})),
    **dict.fromkeys(["pptx", "odp"], (SENTENCE, {"locator": {"slide": 2, "notes": True}})),
    **dict.fromkeys(["odt", "rtf"], (SENTENCE, {"section": "Boats"})),
    **dict.fromkeys(["mbox", "msg"], (SENTENCE, {"locator": SENDER})),
    **dict.fromkeys(["vtt", "srt"], (SENTENCE, {"locator": {"time": "1:02:03"}})),
    **dict.fromkeys(["png", "jpg"], (SENTENCE, {"page": 1})),
    "eml": (ROW, {"locator": {**SENDER, "attachment": "fleet.xlsx", **CELLS}}),
    "ipynb": (SENTENCE, {"locator": {"cell": 3}}),
    "json": (SENTENCE, {"locator": {"path": "$.boats[0]"}}),
}
# What LibreOffice can write, and the library's file that it is given to make it from.
CONVERSIONS = {
    "xlsx": "xls",
    "xls": "xlsx",
    "ods": "xlsx",
    "pptx": "pptx",
    "odp": "pptx",
    "odt": "odt",
    "rtf": "odt",
    "png": "odt",
}
FILES = [f"library/ferry.{end}" for end in WRITERS] + [f"libreoffice/ferry.{end}" for end in CONVERSIONS]
PIXELS = {"PixelWidth": {"type": "long", "value": 1700}, "PixelHeight": {"type": "long", "value": 2300}}
SHARP_PNG = f"png:writer_png_Export:{json.dumps(PIXELS)}"


def convert(file, kind, folder):
    office = ["soffice", f"-env:UserInstallation={folder.parent.as_uri()}/profile", "--headless"]
    kind = SHARP_PNG if kind == "png" else kind
    subprocess.run([*office, "--convert-to", kind, "--outdir", folder, file], check=True, capture_output=True)


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")
    (folder / "library").mkdir()
    for end, write in WRITERS.items():
        write(folder / f"library/ferry.{end}")
    for end, original in CONVERSIONS.items():
        convert(folder / f"library/ferry.{original}", end, folder / "libreoffice")
    return folder


class QuietFiles(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def site(files):
    with ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(QuietFiles, directory=files)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def run(corrobora, *arguments):
    command = [BINARY, *arguments, "--offline", "--no-models", "--allow-private", "--format", "json"]
    return subprocess.run(command, env=corrobora.env, capture_output=True, text=True)


def uploaded(corrobora, file, question):
    url = corrobora.serve()
    upload = {"name": file.name, "base64": base64.b64encode(file.read_bytes()).decode()}
    mission = f"{url}/api/missions/{corrobora.start(question=question, files=[upload], web=False)}"
    while json.load(urllib.request.urlopen(mission))["state"] not in ("completed", "failed"):
        time.sleep(0.05)
    return json.load(urllib.request.urlopen(f"{mission}/report?format=json"))


@pytest.mark.parametrize("name", FILES)
def test_a_file_is_cited_at_its_place_from_a_folder_a_url_and_an_upload(name, files, site, corrobora):
    (question, words), place = EXPECTED[name.split(".")[1]]
    reports = [
        json.loads(run(corrobora, question, "--docs", files / name).stdout),
        json.loads(run(corrobora, question, "--url", f"{site}/{name}").stdout),
        uploaded(corrobora, files / name, question),
    ]
    for report in reports:
        quote = report["summary"][0]["quotes"][0]
        assert words in quote["text"]
        assert {key: quote.get(key) for key in place} == place
        assert report["gaps"] == []


CONTRACT = """<html><head><meta charset="utf-8"></head><body><h1>Charter</h1>
<p>The fare is <s>950</s> 1,150 euros for 10<sup>6</sup> crossings of the café’s barge, or 50 μg of gold.</p>
<ol><li><p>The barge sails daily.</p></li><li><p>Either side may end this.</p></li></ol>
<table border="1"><tr><th rowspan="2">Boat</th><th colspan="2">Seats</th></tr>
<tr><th>2023</th><th>2024</th></tr>
<tr><td>Norvik</td><td>300</td><td>320</td></tr><tr><td>Varde</td><td></td><td>90</td></tr></table>
</body></html>"""


def test_one_document_reads_the_same_in_every_format_that_libreoffice_saves(corrobora, tmp_path):
    (tmp_path / "charter.html").write_text(CONTRACT)
    saved = tmp_path / "saved"
    convert(tmp_path / "charter.html", "odt:writer8", saved)
    for kind in ["docx", "rtf"]:
        convert(saved / "charter.odt", kind, saved)
    # From a file that began as HTML, LibreOffice leaves the first paragraph out of a PDF.
    convert(saved / "charter.docx", "pdf", saved)
    for file in sorted(saved.glob("charter.*")):
        assert json.loads(run(corrobora, "read", file).stdout)["text"].replace("\n\n", "\n").split("\n") == [
            "Charter",
            "The fare is 1,150 euros for 10⁶ crossings of the café’s barge, or 50 μg of gold.",
            "1. The barge sails daily.",
            "2. Either side may end this.",
            "Boat | Seats 2023 | Seats 2024",
            "Norvik | 300 | 320",
            "Varde |  | 90",
        ], file.name


def test_a_picture_is_read_in_its_own_language(corrobora, tmp_path):
    lines = [
        "Die Fähre über den Fluss fährt täglich und ist für größere Gruppen geöffnet.",
        "Wir möchten Sie bitten, die Gebühren für die Überfahrt an der Kasse zu zahlen.",
    ]
    picture(tmp_path / "aushang.png", lines)
    read = json.loads(run(corrobora, "read", tmp_path / "aushang.png").stdout)
    assert (read["text"].split(), read["unread"]) == (" ".join(lines).split(), None)


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_reviews_and_batches_take_workbooks_and_name_what_is_ambiguous(corrobora, tmp_path):
    reviews = [
        ["Guest book"],
        [],
        ["Hotel", "Review"],
        ["Alma", "Clean, and quiet."],
        ["Alma", "Rude staff."],
    ]
    file = workbook(tmp_path / "a.xlsx", Notes=[["From March"]], March=reviews)
    assert json.loads(run(corrobora, "reviews", file).stdout)["data"]["venues"][0]["reviews"]["count"] == 2
    file = workbook(tmp_path / "b.xlsx", March=reviews, April=reviews)
    refused = run(corrobora, "reviews", file)
    assert "“March”, “April”" in refused.stdout + refused.stderr

    questions = ["Did Rome fall, and why?", "Is coffee healthy?"]
    file = workbook(tmp_path / "c.xlsx", Week=[["Weekly"], [], ["id", "question"], *enumerate(questions)])
    reports = run(corrobora, "ask", "--batch", file, "--sample").stdout.splitlines()
    assert [json.loads(report)["question"] for report in reports] == questions


def test_fonts_within_a_cell_change_no_figure(corrobora, tmp_path):
    def formatted(before, own, after, **font):
        return CellRichText(before, TextBlock(InlineFont(**font), own), after)

    cells = [
        formatted("10", "6", " cells", vertAlign="superscript"),
        formatted("50 ", "m", "g", rFont="Symbol"),
        formatted("€", "120", "95", strike=True),
    ]
    file = workbook(tmp_path / "a.xlsx", Lab=[cells])
    for kind in ["xlsx", "xls", "ods"]:
        convert(file, kind, tmp_path / "saved")
    for saved in [file, *(tmp_path / "saved").iterdir()]:
        assert json.loads(run(corrobora, "read", saved).stdout)["text"] == "Lab\n\n10⁶ cells | 50 μg | €95", (
            saved
        )


def test_a_formula_without_its_result_is_named_and_never_left_blank(corrobora, tmp_path):
    file = workbook(tmp_path / "a.xlsx", Fares=[["Boat", "Fare", "Tax"], ["Norvik", "=2*4", 1]])
    read = json.loads(run(corrobora, "read", file).stdout)
    assert "Norvik | [formula not read] | 1" in read["text"]
    assert "Fares!B2" in read["unread"]
