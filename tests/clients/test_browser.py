"""The web app, in real Chromium: on a desktop and on a phone, and by keyboard alone."""

import re
import shutil
import subprocess
from pathlib import Path

import openpyxl
import pytest
from conftest import MARKUP, QUESTION
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=25_000)
AXE = (Path(__file__).parents[2] / "target/tools/node/node_modules/axe-core/axe.min.js").read_text()
SCREENS = {"desktop": {"width": 1280, "height": 800}, "phone": {"width": 390, "height": 800}}
GUIDE = """# Bridge guide

## Size of the bridge

The Varde Bridge is 900 m long.

## Tolls and passes

Tolls were lifted in 1999, once the loans had been repaid, and no pass has been needed to cross since then.
"""
OF_THE_TERMINAL = re.compile(r"\s--[a-z]|`corrobora|CORROBORA_|_API_KEY|/tmp/")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        # A key that is pressed while the page still glides from the one before can be lost.
        flags = ["--disable-smooth-scrolling"]
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)


@pytest.fixture
def page(browser):
    context = browser.new_context(permissions=["clipboard-read", "clipboard-write"])
    page, faults = context.new_page(), []
    page.on("pageerror", lambda error: faults.append(error.message))
    page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
    yield page
    assert page.evaluate("window.hacked") is None and not faults
    context.close()


@pytest.fixture(params=SCREENS)
def screen(request, page):
    page.set_viewport_size(SCREENS[request.param])
    return request.param


def file(name, text):
    return {"name": name, "mimeType": "text/plain", "buffer": text.encode()}


def add_files(page, files):
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Add files").click()
    chooser.value.set_files(files)


def ask(page, url=None, question=QUESTION):
    if url:
        page.goto(url)
    page.get_by_label("Your question").fill(question)
    page.keyboard.press("Enter")


def is_in(page, state):
    expect(page.locator(".tools .badge").last).to_have_text(state)


def is_sound(page):
    """No serious fault by axe in light or dark, nothing wider than the screen, no advice for a shell."""
    page.evaluate(AXE)
    for scheme in ["dark", "light"]:
        page.emulate_media(color_scheme=scheme, reduced_motion="reduce")
        found = page.evaluate("axe.run()")["violations"]
        serious = [fault for fault in found if fault["impact"] in ("serious", "critical")]
        assert not [(fault["id"], fault["nodes"][0]["html"]) for fault in serious]
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert not OF_THE_TERMINAL.findall(page.locator("main").inner_text())


def tab_to(page, target):
    expect(target).to_be_visible()
    for _ in range(80):
        if target.evaluate("element => element === document.activeElement"):
            return
        page.keyboard.press("Tab")
    pytest.fail("the keyboard cannot reach it")


def test_a_mission_outlives_a_reload_and_a_restart_and_its_citations_open(page, corrobora, web):
    web.open.clear()
    ask(page, corrobora.serve())
    for _ in range(2):
        expect(page.locator(".call.ok", has_text="SearXNG").first).to_be_visible()
        expect(page.locator(".call.pending", has_text="/register")).to_be_visible()
        page.reload()
    is_in(page, "working")
    is_sound(page)
    corrobora.kill()
    expect(page.get_by_text("does not answer")).to_be_visible()
    web.open.set()
    corrobora.serve()
    is_in(page, "done")
    expect(page.locator(".lines")).to_be_hidden()
    expect(page.locator(".cards li")).to_have_count(3)
    expect(page.locator(".lead")).to_contain_text("1,149 m")
    expect(page.locator(".report th")).to_contain_text(["1,149", "1,420"])

    cite = page.locator(".report td .cite[data-title*='img']").first
    cite.hover()
    expect(page.get_by_role("tooltip")).to_contain_text("opened in 1987")
    cite.click()
    expect(page.locator(".source mark")).to_have_text("The Varde Bridge is 1,149 m long and opened in 1987.")
    expect(page.locator(".source h2")).to_have_text(MARKUP)
    page.keyboard.press("Escape")
    expect(cite).to_be_focused()


def test_markup_in_a_question_and_in_a_models_reply_is_text(page, corrobora, web):
    ask(page, corrobora.serve("--model-url", web.url), f"{QUESTION} {MARKUP}")
    is_in(page, re.compile("done"))
    expect(page.locator("h1")).to_contain_text(MARKUP)
    expect(page.locator(".report")).to_contain_text("onerror=window.hacked=true")
    expect(page.locator("main img")).to_have_count(0)
    page.get_by_role("link", name="Library").click()
    expect(page.locator(".library")).to_contain_text(MARKUP)


def test_the_lifecycle_says_what_it_does(page, corrobora, web):
    web.open.clear()
    ask(page, corrobora.serve())
    expect(page.locator(".call.pending", has_text="/register")).to_be_visible()
    page.get_by_role("button", name="Pause").click()
    expect(page.get_by_role("button", name="Pausing…")).to_be_visible()
    is_in(page, "paused")
    for action, state in [("Resume", "working"), ("Cancel", "cancelled")]:
        page.wait_for_timeout(500)
        page.get_by_role("button", name=action).click()
        is_in(page, state)
    web.open.set()
    page.wait_for_timeout(500)
    page.get_by_role("button", name="Try again").click()
    is_in(page, "done")
    page.wait_for_timeout(500)
    page.get_by_text("More", exact=True).click()
    page.get_by_role("button", name=re.compile("Ask again.*what changed")).click()
    expect(page.get_by_role("link", name="the first run")).to_be_visible()


def test_a_conversation_about_a_file(page, corrobora, screen):
    page.goto(corrobora.serve())
    expect(page.locator(".told")).to_contain_text("goes to search services")
    add_files(page, [file("Café guide v1.2.md", GUIDE), file("empty.txt", "")])
    expect(page.locator(".told")).to_have_text("Reads 2 files. Nothing leaves this machine.")
    is_sound(page)
    ask(page)
    expect(page.locator(".lead")).to_contain_text("900 m")
    expect(page.locator(".cards")).to_contain_text("Café guide v1.2.md")
    page.get_by_role("button", name=re.compile("Tolls and passes")).click()
    expect(page.locator(".turn").nth(1)).to_contain_text("1999")
    page.reload()
    expect(page.locator(".turn")).to_have_count(2)
    expect(page.get_by_label("Ask a follow-up question")).to_be_in_viewport()
    is_sound(page)

    cite = page.locator(".cite").first
    cite.click()
    expect(page.locator(".source h3")).to_contain_text(["Size of the bridge", "Tolls and passes"])
    expect(page.locator(".source mark")).to_be_in_viewport()
    cite.click(trial=True)
    is_sound(page)
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the original").click()
    assert download.value.path().read_text() == GUIDE
    page.go_back()
    expect(page.locator(".source")).to_be_hidden()
    expect(page.locator(".turn")).to_have_count(2)

    page.get_by_role("link", name="Library").click()
    page.get_by_role("searchbox").fill("cafe v1.2")
    expect(page).to_have_url(re.compile("cafe"))
    is_sound(page)
    page.locator(".library a").last.click()
    expect(page.locator(".turn")).to_have_count(2)
    page.go_back()
    expect(page.get_by_role("searchbox")).to_have_value("cafe v1.2")
    expect(page.locator(".library li")).to_have_count(2)


def test_by_keyboard_alone(page, corrobora, screen):
    page.goto(corrobora.serve("--sample"))
    expect(page.get_by_label("Your question")).to_be_focused()
    page.keyboard.type("Why did the Roman Empire fall?\n")
    is_in(page, "done")
    for key in ["PageDown", "End"]:
        before = page.evaluate("scrollY")
        page.keyboard.press(key)
        page.wait_for_function(f"() => scrollY > {before}")
        page.keyboard.press("Home")
        page.wait_for_function("() => scrollY === 0")
    menu = page.get_by_text("Download", exact=True)
    tab_to(page, menu)
    page.keyboard.press("Enter")
    is_sound(page)
    page.keyboard.press("Escape")
    expect(page.get_by_role("button", name="PDF")).to_be_hidden()
    page.keyboard.press("Enter")
    page.keyboard.press("Tab")
    with page.expect_download() as download:
        page.keyboard.press("Enter")
    assert download.value.suggested_filename == "why-did-the-roman-empire-fall.pdf"
    text = subprocess.run(["pdftotext", download.value.path(), "-"], capture_output=True, text=True).stdout
    assert "Why did the Roman Empire fall?" in text and "[1, line" in text and "/tmp" not in text
    tab_to(page, page.locator(".cite").first)
    expect(page.get_by_role("tooltip")).to_be_visible()
    page.keyboard.press("Enter")
    expect(page.locator(".source mark").first).to_be_in_viewport()
    page.keyboard.press("j")
    expect(page.locator(".cite").nth(1)).to_have_class(re.compile("open"))
    page.keyboard.press("Escape")
    expect(page.locator(".cite").nth(1)).to_be_focused()


def test_a_copy_keeps_its_citations(page, corrobora):
    ask(page, corrobora.serve())
    is_in(page, "done")
    page.locator(".report table").select_text()
    page.keyboard.press("Control+C")
    assert re.search(r"1,420 m long.*\[(\d)\].*\[\1\] Old notes, http", clipboard(page), re.DOTALL)
    page.get_by_role("button", name="Copy").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert "## Sources" in clipboard(page)


def clipboard(page):
    return page.evaluate("navigator.clipboard.readText()")


def test_a_collection_shows_its_files_as_they_are(page, corrobora, screen, tmp_path):
    book = openpyxl.Workbook()
    for row in [["Bridge", "Lanes"], ["Norvik Bridge", 2], ["Varde Bridge", 4]]:
        book.active.append(row)
    book.save(tmp_path / "lanes.xlsx")
    filler = "<p style='break-after: page'>Sheep graze all over the county.</p>"
    page.set_content(f"{filler}<p style='margin-top: 400px'>The Varde Bridge is 1,149 m long.</p>")
    page.pdf(path=tmp_path / "survey.pdf")
    (tmp_path / "torn.pdf").write_text("%PDF-1.7")
    (tmp_path / "rumour.txt").write_text("The Varde Bridge is 7 m long.")

    page.goto(f"{corrobora.serve()}/#/collections")
    page.get_by_label("Name of a new collection").fill("Bridge papers")
    page.keyboard.press("Enter")
    add_files(page, [tmp_path / name for name in ["lanes.xlsx", "survey.pdf", "torn.pdf", "rumour.txt"]])
    expect(page.locator(".items .badge")).to_have_text(["ready", "ready", "not read", "ready"])
    expect(page.locator(".problem")).to_contain_text("damaged")
    is_sound(page)
    page.get_by_role("checkbox", name="rumour.txt").uncheck()
    page.get_by_label("As a table").check()
    page.get_by_label("Ask the ticked sources").fill(f"{QUESTION}\nHow many lanes has the Varde Bridge?")
    page.get_by_role("button", name="Ask", exact=True).click()
    is_in(page, re.compile("done"))
    expect(page.locator(".report")).not_to_contain_text("is 7 m")

    page.locator(".cite", has_text="p. 2").first.click()
    expect(page.locator(".source")).to_contain_text("Page 2 of 2")
    highlight, paper = page.locator(".highlight"), page.locator(".paper")
    expect(highlight).to_be_in_viewport()
    down = (highlight.bounding_box()["y"] - paper.bounding_box()["y"]) / paper.bounding_box()["height"]
    assert 0.3 < down < 0.5
    is_sound(page)
    page.keyboard.press("Escape")
    page.locator(".cite", has_text="Sheet!").first.click()
    expect(page.locator(".source tr:has(mark)").last).to_contain_text("3Varde Bridge4")
    is_sound(page)


def test_a_deep_run_shows_its_plan_and_a_change_of_kind_keeps_what_was_typed(page, corrobora):
    page.goto(corrobora.serve())
    page.get_by_label("Your question").fill("Varde")
    for now, kind in [("Ask a question", "Compare hotels"), ("Compare hotels", "Ask a question")]:
        page.locator("summary", has_text=now).click()
        page.get_by_role("link", name=kind).click()
        expect(page.locator("summary", has_text=kind)).to_be_visible()
        expect(page.locator("input[name=place], .question")).to_have_value("Varde")
        is_sound(page)
    page.get_by_text("Options").click()
    page.get_by_label("Depth").select_option("deep")
    ask(page)
    page.locator(".part input").first.fill("When was the Varde Bridge opened?")
    is_sound(page)
    page.get_by_role("button", name="Start the research").click()
    expect(page.locator(".report")).to_contain_text("1987")
    page.get_by_role("link", name="Library").click()
    expect(page.locator(".library li")).to_have_count(1)


def test_no_answer_is_not_green_and_a_long_question_is_folded(page, corrobora):
    page.goto(corrobora.serve())
    add_files(page, [file("guide.md", GUIDE)])
    ask(page, question="Who painted the " + "very " * 60 + "old chapel?")
    is_in(page, "no answer")
    assert page.locator("h1").bounding_box()["height"] < 200
    page.locator(".cards button").click()
    expect(page.locator(".source")).to_contain_text("900 m")


def test_one_sign_in_serves_every_tab_until_the_token_changes(page, corrobora, web, screen):
    corrobora.env["CORROBORA_TOKEN"] = "a-long-token"
    page.goto(corrobora.serve())
    expect(page.get_by_label("Access token")).to_be_focused()
    is_sound(page)
    page.keyboard.type("a-long-token\n")
    expect(page.get_by_label("Your question")).to_be_visible()
    other = page.context.new_page()
    other.goto(f"{corrobora.url}/#/new/audit")
    other.get_by_label("The report").fill(f"The Varde Bridge is 2,000 m long ([it]({web.url}/register)).")
    add_files(other, [file("copy.md", GUIDE)])
    expect(other.locator(".told")).to_contain_text("1 file will serve only as saved copies")
    other.get_by_role("button", name="Check it").click()
    expect(other.locator(".tally")).to_contain_text("contradicted")
    other.close()

    corrobora.env["CORROBORA_TOKEN"] = "another-token"
    corrobora.serve()
    ask(page)
    expect(page.get_by_role("alert")).to_contain_text("no longer in use")
    page.keyboard.type("another-token\n")
    expect(page.get_by_label("Your question")).to_have_value(QUESTION)
    page.get_by_role("button", name="Sign out").click()
    page.reload()
    expect(page.get_by_label("Access token")).to_be_visible()


def send_form(page, url, values):
    page.goto(url)
    page.get_by_text("Options", exact=True).click()
    for label, value in values.items():
        page.get_by_label(label, exact=True).fill(value)
    page.locator("form .primary").click()


def test_hotels_and_a_trip_from_their_forms(page, corrobora, town):
    url, report = corrobora.serve(), page.locator(".report")
    stay = {"Place": "Varde", "Check-in": "2099-03-05", "Check-out": "2099-03-08", "Adults": "4"}
    send_form(page, f"{url}/#/new/hotels", stay | {"Budget a night": "200", "Amenities": "dog friendly"})
    expect(report).to_contain_text("within your budget of 200 EUR a night. The nearest is Plain")
    expect(report).to_contain_text("2 rooms × 330 EUR")
    expect(report).to_contain_text("For “dog friendly” it lists: Pet-friendly")
    is_sound(page)

    trip = {"Destination": "Varde", "Arrive": "2099-03-05", "Depart": "2099-03-07", "Adults": "8"}
    send_form(page, f"{url}/#/new/trip", trip | {"Passports": "American", "Diets": "vegan"})
    for words in [
        "From Varde Airfield to Plain",
        "in 4 rooms",
        "2 of 2 meals: Grøn",
        "visa could not be checked",
    ]:
        expect(report).to_contain_text(words)
    expect(report).not_to_contain_text("Okse")
    is_sound(page)


def test_a_spanish_browser_gets_a_spanish_report_and_can_name_the_order_of_dates(browser, corrobora):
    with browser.new_context(locale="es-ES") as context:
        page = context.new_page()
        page.goto(f"{corrobora.serve()}/#/new/prices")
        table = "hotel,date,price\nAsh,2/1/2026,€200\nAsh,3/1/2026,€100\n"
        page.locator("input[type=file]").set_input_files(file("prices.csv", table))
        page.locator("form .primary").click()
        expect(page.get_by_role("alert")).to_contain_text("Say which under Options")
        page.get_by_text("Options", exact=True).click()
        page.get_by_label("Order of dates").select_option("month-first")
        page.locator("form .primary").click()
        expect(page.locator(".report")).to_contain_text("entre 100 EUR y 200 EUR, con una mediana de 150 EUR")


def test_a_briefs_assumptions_can_be_changed(page, corrobora, town):
    page.goto(f"{corrobora.serve()}/#/new/market")
    page.get_by_label("Search the web").uncheck()
    ask(page, question=f"vegetable boxes {town}/plans")
    expect(page.locator(".report")).to_contain_text("with a median of 30 USD")
    page.locator("summary", has_text="Change the assumptions").click()
    page.get_by_label("Possible customers").fill("400,000")
    page.get_by_label("Share who buy").fill("1%")
    is_sound(page)
    page.get_by_role("button", name="Work it out again").click()
    expect(page.locator(".report")).to_contain_text("1,440,000 USD a year: 400,000 × 1% × 30 USD × 12")


def test_a_suggested_question_never_goes_to_the_web(page, corrobora):
    page.goto(corrobora.serve())
    add_files(page, [file("guide.md", GUIDE)])
    page.get_by_label("Search the web").check()
    ask(page)
    expect(page.locator(".suggestions button").first).to_be_visible()
    expect(page.get_by_role("switch")).to_be_checked()
    with page.expect_request(lambda request: request.method == "POST") as sent:
        page.locator(".suggestions button").first.click()
    assert sent.value.post_data_json["web"] is False
