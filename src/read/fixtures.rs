//! Synthetic documents for tests. The bridge they describe does not exist.

use std::io::{Cursor, Write};

use super::Hint;
use crate::domain::{Document, PartKind};

pub const PAGE: &str = r##"<!DOCTYPE html><title>Tolls - Varde manual</title>
<div class="navheader"><a href="/">Home</a> Chapter 2 <a href="b">Next</a></div>
<div class="sect1" id="SHARED-TOLLS">
<h1>Tolls<a class="headerlink" href="#t">¶</a></h1>
<p>The toll is set with <code>toll_rate</code>, which the
   operator may change at any time.<sup><a href="#n">[1]</a></sup></p>
<dl><dt><code>toll_rate</code> (<code>integer</code>)</dt>
<dd><p>At most 10<sup>6</sup> cents.</p></dd></dl>
<ul><li><p>Buses are free.</p></li></ul>
<table><tr><th>Kind<th>Time<th>Toll
<tr><td rowspan="2">Car<td>Day<td>2
<tr><td>Night<td>1</table>
<pre>set toll_rate
  to 2</pre><script>track("view")</script>
<p>A change takes effect at midnight, and is announced a week ahead.</p></div>
<footer>Copyright 2024 Varde Roads. All rights are reserved by the owner.</footer>"##;

pub const MARKDOWN: &str = r#"---
title: "Varde: a bridge"
authors:
  - A. Roe
  - B. Doe
date: 2021-05-03
doi: https://doi.org/10.1000/XYZ
---
# Length

It is **1,149 m** long,
says the [register](https://example.org).![photo](a.png)

- four lanes
  - one for `buses`

| Kind | Toll |
| --- | --- |
| Car | 2 |

```
span = 410
```

## References

1. Roe (2001). Bridges.
"#;

pub const RTF: &str = r"{\rtf1\ansi\deff0{\fonttbl{\f0 Times;}{\f1\fcharset2 Symbol;}{\f2\fcharset204 Arial;}}
{\stylesheet{\s1 heading 1;}}{\*\generator none}\pard\s1 Varde Bridge\par
\pard Caf\'e9 gaps are {\strike 9 }12{\f1\'b1}3 {\f1 m}m in 10{\super 6} spans: {\f2\'ec\'ee\'f1\'f2}.{\footnote In winter.}\par
{\listtext 2.1\tab}Buses pay \u8364?4.\par
\trowd\cellx900\cellx1800\intbl Kind\cell Toll\cell\row\intbl Car\cell 2\cell\row\pard}";

/// The reply comes first, and quotes one sentence of the other message and one of a message that is not there.
pub const MAILBOX: &str = "From b Tue Mar  3 10:00:00 2026
From: Bo Doe <bo@example.org>
Date: Tue, 3 Mar 2026 10:00:00 +0100
Subject: Re: Tolls
Content-Type: multipart/mixed; boundary=x

--x
Content-Type: text/plain; charset=utf-8

Make that 5 euros.

On 2 March 2026, Ann Roe wrote:
> The toll for a café van
> is €4 from June.
>> Buses stay free all year.
--x
Content-Type: text/csv
Content-Disposition: attachment; filename=tolls.csv

Kind,Toll
Car,2
--x--

From a Mon Mar  2 09:00:00 2026
From: Ann Roe <ann@example.org>
Date: Mon, 2 Mar 2026 09:00:00 +0100
Subject: Tolls
Content-Type: text/plain; charset=iso-8859-15
Content-Transfer-Encoding: quoted-printable

The toll for a caf=E9 van is =A44 fr=
om June.
";

/// PDF instructions that fill the page with a picture of one pixel.
pub const PICTURE: &str = "q 612 0 0 792 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q";

pub fn named(name: &str) -> Hint {
    Hint { name: Some(name.to_owned()), ..Hint::default() }
}

pub fn kinds(document: &Document) -> Vec<PartKind> {
    document.parts.iter().map(|part| part.kind).collect()
}

pub fn parts(document: &Document) -> Vec<(PartKind, &str)> {
    document.parts.iter().map(|part| (part.kind, &document.text[part.range()])).collect()
}

pub fn zip(entries: &[(&str, &str)]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in entries {
        writer
            .start_file(
                *name,
                zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored),
            )
            .unwrap();
        writer.write_all(text.as_bytes()).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

pub const DOCX_BODY: &str = r#"<document><body>
<p><pPr><pStyle val="berschrift1"/></pPr><r><t>Varde Bridge</t></r></p>
<p><r><t>It weighs </t></r><del><r><t>about </t></r></del><ins><r><t>10</t></r></ins>
   <r><rPr><vertAlign val="superscript"/></rPr><t>6</t></r><r><t> kg.</t></r></p>
<p><pPr><numPr><numId val="1"/></numPr></pPr><r><t>four lanes</t></r></p>
<tbl><tr><tc><p><r><t>Kind</t></r></p></tc><tc><p><r><t>Toll</t></r></p></tc></tr>
<tr><tc><p><r><t>Car</t></r></p></tc><tc><p><r><t>2</t></r></p></tc></tr>
<tr><tc><tcPr><vMerge/></tcPr><p/></tc><tc><p><r><t>3</t></r></p></tc></tr></tbl>
</body></document>"#;

pub fn docx() -> Vec<u8> {
    let styles = r#"<styles><style styleId="berschrift1"><name val="heading 1"/></style></styles>"#;
    zip(&[("word/document.xml", DOCX_BODY), ("word/styles.xml", styles)])
}

pub fn epub() -> Vec<u8> {
    let package = r#"<package><title>Bridges</title><date>2021-05</date>
        <item id="b" href="../b.xhtml"/><item id="a" href="part%201.xhtml"/><item id="c" href="c"/>
        <itemref idref="a"/><itemref idref="c"/><itemref idref="b"/></package>"#;
    zip(&[
        ("META-INF/container.xml", r#"<rootfile full-path="book/package.opf"/>"#),
        ("book/package.opf", package),
        ("b.xhtml", "<p>It ended.</p>"),
        ("book/part 1.xhtml", "<head><title/></head><h1>One</h1><p>It began.</p>"),
    ])
}

/// PDF instructions that show lines of Helvetica, the first at `x`, `y`.
pub fn show(x: i32, y: i32, size: i32, lines: &[&str]) -> String {
    let shown: String = lines.iter().map(|line| format!("({line}) Tj T* ")).collect();
    format!("BT /F {size} Tf {} TL {x} {y} Td {shown}ET\n", size + 2)
}

/// A PDF with these instructions on its pages.
pub fn pdf(pages: &[String]) -> Vec<u8> {
    let kids: String = (0..pages.len()).map(|page| format!("{} 0 R ", 4 + 2 * page)).collect();
    let mut objects = vec![
        "<< /Type /Catalog /Pages 2 0 R >>".to_owned(),
        format!("<< /Type /Pages /Kids [{kids}] /Count {} >>", pages.len()),
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>".to_owned(),
    ];
    for content in pages {
        objects.push(format!(
            "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] \
             /Resources << /Font << /F 3 0 R >> >> /Contents {} 0 R >>",
            objects.len() + 2
        ));
        objects.push(format!("<< /Length {} >>\nstream\n{content}\nendstream", content.len()));
    }
    let size = objects.len() + 1;
    let mut file = String::from("%PDF-1.4\n");
    let mut table = format!("xref\n0 {size}\n0000000000 65535 f \n");
    for (number, object) in (1..).zip(objects) {
        table += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    let trailer = format!("trailer\n<< /Size {size} /Root 1 0 R >>\nstartxref\n{}", file.len());
    format!("{file}{table}{trailer}\n%%EOF\n").into_bytes()
}
