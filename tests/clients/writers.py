"""Synthetic files of each format, written by other people's libraries. The ferries in them do not exist."""

import json
import mailbox
import struct
from datetime import date, timedelta
from email.message import EmailMessage

import nbformat
import openpyxl
import pptx
import srt
import webvtt
import xlwt
from extract_msg import OleWriter
from odf import draw, opendocument, presentation, style, table, text
from PIL import Image, ImageDraw, ImageFont
from PyRTF.document.paragraph import Paragraph
from PyRTF.document.section import Section
from PyRTF.Elements import Document

FACT = "The Norvik ferry carries 320 passengers."
OTHER = "Tickets are sold on the quay."
HEAD = ["Ferry", "Fare", "Seats filled", "Launched"]
ROWS = [["Varde", 9, 0.5, date(2001, 2, 3)], ["Norvik", 1150.5, 0.125, date(2019, 3, 4)]]
NUMBER_FORMATS = ["General", '"€"#,##0.00', "0.0%", "d mmm yyyy"]
SHOWN = ["Norvik", "€1,150.50", "12.5%", "4 Mar 2019"]


def xlsx(path):
    book = openpyxl.Workbook()
    book.active.append([OTHER])
    sheet = book.create_sheet("Fleet")
    sheet["B1"] = "Our boats"
    for row, values in enumerate([HEAD, *ROWS], 3):
        for column, (value, code) in enumerate(zip(values, NUMBER_FORMATS, strict=True), 2):
            sheet.cell(row, column, value).number_format = code
    book.save(path)


def xls(path):
    book = xlwt.Workbook()
    book.add_sheet("Sheet").write(0, 0, OTHER)
    sheet = book.add_sheet("Fleet")
    sheet.write(0, 1, "Our boats")
    for row, values in enumerate([HEAD, *ROWS], 2):
        for column, (value, code) in enumerate(zip(values, NUMBER_FORMATS, strict=True), 1):
            sheet.write(row, column, value, xlwt.easyxf(num_format_str=code))
    book.save(path)


def ods(path):
    book, sheet = opendocument.OpenDocumentSpreadsheet(), table.Table(name="Fleet")
    for values in [["Our boats"], [], HEAD, ["Varde", "€9.00", "50.0%", "3 Feb 2001"], SHOWN]:
        row = table.TableRow()
        row.addElement(table.TableCell())
        for value in values:
            row.addElement(cell := table.TableCell(valuetype="string"))
            cell.addElement(text.P(text=value))
        sheet.addElement(row)
    book.spreadsheet.addElement(sheet)
    book.save(path)


def pptx_(path):
    deck = pptx.Presentation()
    for title in ["Tickets", "Boats"]:
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.shapes.title.text, slide.placeholders[1].text = title, OTHER
    slide.notes_slide.notes_text_frame.text = FACT
    deck.save(path)


def odp(path):
    def frame(words):
        made = draw.Frame(width="20cm", height="2cm")
        made.addElement(box := draw.TextBox())
        box.addElement(text.P(text=words))
        return made

    deck = opendocument.OpenDocumentPresentation()
    deck.automaticstyles.addElement(layout := style.PageLayout(name="plain"))
    deck.masterstyles.addElement(master := style.MasterPage(name="plain", pagelayoutname=layout))
    for _ in range(2):
        deck.presentation.addElement(page := draw.Page(masterpagename=master))
        page.addElement(frame(OTHER))
    page.addElement(notes := presentation.Notes())
    notes.addElement(frame(FACT))
    deck.save(path)


def odt(path):
    document = opendocument.OpenDocumentText()
    for heading, words in [("Tickets", OTHER), ("Boats", FACT)]:
        document.text.addElement(text.H(outlinelevel=1, text=heading))
        document.text.addElement(text.P(text=words))
    document.save(path)


def rtf(path):
    document = Document()
    document.Sections.append(section := Section())
    styles = document.StyleSheet.ParagraphStyles
    for heading, words in [("Tickets", OTHER), ("Boats", FACT)]:
        section.append(Paragraph(styles.Heading1, heading))
        section.append(Paragraph(styles.Normal, words))
    with open(path, "w") as file:
        document.write(file)


def message(body=FACT, day="Mon, 2 Mar 2026"):
    mail = EmailMessage()
    mail["From"], mail["To"] = "Harbour Office <office@example.org>", "crew@example.org"
    mail["Subject"], mail["Date"] = "Café on board", f"{day} 09:00:00 +0000"
    mail.set_content(body, cte="base64")
    return mail


def eml(path):
    mail = message(OTHER)
    xlsx(attached := path.with_suffix(".attached"))
    mail.add_attachment(attached.read_bytes(), "application", "octet-stream", filename="fleet.xlsx")
    attached.unlink()
    path.write_bytes(bytes(mail))


def mbox(path):
    box = mailbox.mbox(path)
    box.add(message(f"Thank you.\n\n> {FACT}", day="Tue, 3 Mar 2026"))
    box.add(message())
    box.close()


def msg(path):
    writer = OleWriter()
    texts = {0x001A: "IPM.Note", 0x0037: "Café on board", 0x0C1A: "Harbour Office", 0x1000: FACT}
    properties = b"\0" * 32
    for tag, value in texts.items():
        data = value.encode("utf-16-le")
        writer.addEntry(f"__substg1.0_{tag:04X}001F", data)
        properties += struct.pack("<HHIII", 0x1F, tag, 6, len(data) + 2, 0)
    # When it was sent, in tenths of a microsecond since 1601.
    sent = (date(2026, 3, 2) - date(1601, 1, 1) + timedelta(hours=9)).total_seconds()
    properties += struct.pack("<HHIQ", 0x40, 0x0039, 6, int(sent) * 10**7)
    writer.addEntry("__properties_version1.0", properties)
    writer.write(path)


def vtt(path):
    captions = [
        webvtt.Caption("00:00:01.000", "00:00:03.000", OTHER),
        webvtt.Caption("01:02:03.000", "01:02:06.000", FACT),
    ]
    webvtt.WebVTT(captions=captions).save(str(path))


def srt_(path):
    times = [timedelta(seconds=1), timedelta(seconds=3723)]
    cues = [srt.Subtitle(0, at, at + times[0], words) for at, words in zip(times, [OTHER, FACT], strict=True)]
    path.write_text(srt.compose(cues))


def ipynb(path):
    make = nbformat.v4
    cells = [make.new_markdown_cell(OTHER), make.new_code_cell("1 + 1"), make.new_markdown_cell(FACT)]
    nbformat.write(make.new_notebook(cells=cells), path)


def json_(path):
    path.write_text(json.dumps({"tickets": OTHER, "boats": [{"about": FACT}]}, indent=1))


def picture(path, lines=(OTHER, FACT)):
    image = Image.new("L", (1900, 100 + 70 * len(lines)), 255)
    font = ImageFont.truetype("DejaVuSans.ttf", 40)
    ImageDraw.Draw(image).multiline_text((50, 50), "\n".join(lines), font=font, spacing=24)
    image.save(path)


WRITERS = {
    "xlsx": xlsx,
    "xls": xls,
    "ods": ods,
    "pptx": pptx_,
    "odp": odp,
    "odt": odt,
    "rtf": rtf,
    "eml": eml,
    "mbox": mbox,
    "msg": msg,
    "vtt": vtt,
    "srt": srt_,
    "ipynb": ipynb,
    "json": json_,
    "png": picture,
    "jpg": picture,
}
