"""Synthetic files and pages of any size or depth, each of which holds one fact."""

import contextlib
import io
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping

from harness import Site

MB = 2**20
FACT = b"The Varde Bridge is 1,149 m long."
PROSE = b"The ferry crossed the river twice a day, and carried carts and cattle as well as people. " * 11


def filled(start: bytes, filler: bytes, megabytes: int, end: bytes = b"") -> Iterator[bytes]:
    yield start
    yield from [filler * (MB // len(filler))] * megabytes
    yield end


def nested(opening: bytes, closing: bytes, depth: int, inmost: bytes = FACT) -> bytes:
    return opening * depth + inmost + closing * depth


def page(megabytes: int) -> bytes:
    return b"".join(filled(b"<!DOCTYPE html>", b"<p>%b</p>" % PROSE, megabytes, b"<p>%b</p>" % FACT))


def archive(entries: Mapping[str, Iterable[bytes]]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as zipped:
        for name, chunks in entries.items():
            with zipped.open(name, "w", force_zip64=True) as entry:
                entry.writelines(chunks)
    return packed.getvalue()


def paragraph(text: bytes) -> bytes:
    return b"<w:p><w:r><w:t>%b</w:t></w:r></w:p>" % text


def docx(body: Iterable[bytes], doctype: bytes = b"") -> bytes:
    start = b'<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"><w:body>'
    return archive({"word/document.xml": [doctype, start, *body, b"</w:body></w:document>"]})


def epub(chapters: int, chapter: bytes) -> bytes:
    items = b"".join(b'<item id="c%d" href="%d.html"/>' % (n, n) for n in range(chapters))
    spine = b"".join(b'<itemref idref="c%d"/>' % n for n in range(chapters))
    contents = {
        "META-INF/container.xml": [b'<container><rootfile full-path="book.opf"/></container>'],
        "book.opf": [b"<package><manifest>%b</manifest><spine>%b</spine></package>" % (items, spine)],
    }
    return archive(contents | {f"{n}.html": [chapter] for n in range(chapters)})


def gtfs(more_stop_times: Iterable[bytes]) -> bytes:
    days = b"monday,tuesday,wednesday,thursday,friday,saturday,sunday"
    times = b"trip_id,stop_id,departure_time,stop_sequence\nt,a,09:00:00,1\nt,b,09:10:00,2\n"
    return archive(
        {
            "agency.txt": [b"agency_name,agency_timezone\nVarde Ferries,UTC\n"],
            "calendar.txt": [
                b"service_id,start_date,end_date,%b\ns,20200101,20991231%b\n" % (days, b",1" * 7)
            ],
            "stops.txt": [b"stop_id,stop_name\na,The Pier\nb,The Bridge\n"],
            "routes.txt": [b"route_id,route_short_name\nr,F1149\n"],
            "trips.txt": [b"trip_id,route_id,service_id\nt,r,s\n"],
            "stop_times.txt": [times, *more_stop_times],
        }
    )


def pdf(pages: int, before_text: bytes = b"") -> bytes:
    """The fact is on the last page."""
    kids = b" ".join(b"%d 0 R" % (4 + 2 * n) for n in range(pages))
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Count %d/Kids[%b]/MediaBox[0 0 612 792]/Resources<</Font<</F 3 0 R>>>>>>"
        % (pages, kids),
        b"<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ]
    for n in range(pages):
        text = FACT if n == pages - 1 else b"On day %d the ferry crossed the river twice." % n
        stream = before_text + b"BT /F 12 Tf 72 400 Td (%b) Tj ET" % text
        objects.append(b"<</Type/Page/Parent 2 0 R/Contents %d 0 R>>" % (5 + 2 * n))
        objects.append(b"<</Length %d>>stream\n%b\nendstream" % (len(stream), stream))
    file, table = bytearray(b"%PDF-1.4\n"), b"xref\n0 %d\n0000000000 65535 f \n" % (len(objects) + 1)
    for number, content in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(file)
        file += b"%d 0 obj\n%b\nendobj\n" % (number, content)
    trailer = b"trailer\n<</Size %d/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF\n" % (len(objects) + 1, len(file))
    return bytes(file) + table + trailer


class Pages(Site):
    def do_GET(self) -> None:
        self.close_connection = True
        with contextlib.suppress(OSError):
            match self.path.strip("/").split("/"):
                case ["page", megabytes]:
                    self.reply(200, page(int(megabytes)))
                case ["endless"]:
                    self.stream(b"x" * MB, 2**40, 0)
                case ["gzip"]:
                    packer = zlib.compressobj(1, wbits=31)
                    self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\n\r\n")
                    for _ in range(10_000):
                        self.wfile.write(packer.compress(b"x" * MB))
                    self.wfile.write(packer.flush())
                case _:
                    self.reply(404, b"")
