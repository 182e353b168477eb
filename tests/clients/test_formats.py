"""Other people's programs read what we write: schemathesis our API, and LibreOffice our DOCX."""

import subprocess
import sys
from pathlib import Path

from conftest import BINARY, QUESTION


def test_schemathesis_finds_no_server_error_and_no_reply_outside_its_schema(corrobora, tmp_path):
    url = corrobora.serve("--sample")
    mission = corrobora.start(question=QUESTION)
    (tmp_path / "schemathesis.toml").write_text(
        f'[[operations]]\ninclude-method = "GET"\nparameters = {{ id = "{mission}" }}'
    )
    flags = "--checks not_a_server_error,response_schema_conformance,status_code_conformance --seed 1 -n 40"
    command = [str(Path(sys.executable).with_name("schemathesis")), "run", f"{url}/api/openapi.json"]
    subprocess.run(
        [*command, *flags.split(), "--phases", "examples,coverage,fuzzing"], cwd=tmp_path, check=True
    )


def test_libreoffice_opens_the_docx_and_finds_its_footnotes(corrobora, tmp_path):
    subprocess.run(
        [BINARY, QUESTION, *corrobora.flags, "-o", "r.docx"], env=corrobora.env, cwd=tmp_path, check=True
    )
    office = ["soffice", f"-env:UserInstallation={tmp_path.as_uri()}/profile", "--headless"]
    subprocess.run([*office, "--convert-to", "fodt", "r.docx"], cwd=tmp_path, check=True)
    opened = (tmp_path / "r.fodt").read_text()
    notes = [note.split("</text:note>")[0] for note in opened.split('text:note-class="footnote">')[1:]]
    assert any("/register" in note and "&lt;img" in note for note in notes)
    # A footnote gives the source, and the quote stands in the text alone.
    assert "quarter of an hour" in opened and not any("quarter of an hour" in note for note in notes)
    assert "<table:table " in opened
