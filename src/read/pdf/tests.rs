//! Synthetic pages, each with one of the ways in which a PDF hides what it says.

use PartKind::{Apparatus, Heading};

use super::super::fixtures::{PICTURE, parts, pdf, show};
use super::*;

fn read(bytes: &[u8]) -> Result<Document, ReadError> {
    super::read(bytes, &Hint::default())
}

#[test]
fn columns_are_read_in_turn_even_if_drawn_across() {
    let left = [
        "The bridge was opened in the spring",
        "of the year, after a long con-",
        "struction that went over its budget",
        "and over the patience of the town.",
    ];
    let right = [
        "Tolls were brought in a year later",
        "and have since then paid for all of",
        "the upkeep that the bridge has had",
        "as well as for a new access road.",
    ];
    let mut page = show(72, 740, 18, &["A synthetic study of bridges"]);
    for (row, (left, right)) in (0..).zip(left.iter().zip(right)) {
        page += &show(72, 700 - 12 * row, 10, &[left]);
        page += &show(320, 700 - 12 * row, 10, &[right]);
    }
    let document = read(&pdf(&[page])).unwrap();
    let expected = [
        (Heading, "A synthetic study of bridges"),
        (PartKind::Paragraph, &left.join(" ").replace("- ", "")),
        (PartKind::Paragraph, &right.join(" ")),
    ];
    assert_eq!(parts(&document), expected);
    assert_eq!(document.title.as_deref(), Some("A synthetic study of bridges"));
}

#[test]
fn a_sentence_is_whole_across_a_page_and_its_header() {
    let page = |number: &str, line: &str| {
        show(72, 760, 9, &["Synthetic Roads Review"])
            + &show(72, 700, 10, &[line])
            + &show(300, 40, 9, &[number])
    };
    let pages =
        [page("1", "The main span of the bridge"), page("2", "measures 410 metres. It is made of steel.")];
    let document = read(&pdf(&pages)).unwrap();
    let body: Vec<_> = document
        .parts
        .iter()
        .filter(|part| part.kind != Apparatus)
        .map(|part| (part.page, &document.text[part.range()]))
        .collect();
    assert_eq!(
        body,
        [(Some(1), "The main span of the bridge measures 410 metres."), (Some(2), "It is made of steel.")]
    );
}

#[test]
fn scanned_pages_are_never_passed_over_in_silence() {
    assert_eq!(read(&pdf(&[PICTURE.into()])), Err(ReadError::Scanned));
    let pages = [show(72, 700, 10, &["It is long."]), PICTURE.into(), PICTURE.into()];
    assert_eq!(read(&pdf(&pages)).unwrap().unread.as_deref(), Some("pages with no text layer: 2-3"));
}

fn text_of(pages: &[String]) -> String {
    read(&pdf(pages)).unwrap().text
}

/// Cells at these x, on a line of their own.
fn row(y: i32, xs: &[i32], cells: &[&str]) -> String {
    xs.iter()
        .zip(cells)
        .filter(|(_, cell)| !cell.is_empty())
        .map(|(x, cell)| show(*x, y, 10, &[cell]))
        .collect()
}

#[test]
fn letters_say_what_a_reader_sees() {
    let overprinted = show(72, 700, 10, &["It will fall."]) + "BT /F 10 Tf 72.3 700 Td (It will fall.) Tj ET";
    let struck = show(72, 700, 10, &["It is 950 1,150 euros."]) + "89.5 703 m 106.5 703 l S";
    let replaced = "BT /F 10 Tf 72 700 Td (The ) Tj /Span<</ActualText(fi)>>BDC (X) Tj EMC (rst one.) Tj ET";
    let fraction = show(72, 700, 10, &["It has 1"])
        + &show(106, 704, 7, &["3"])
        + "106 702.5 m 110 702.5 l S "
        + &show(106, 696, 7, &["4"])
        + &show(113, 700, 10, &["lanes."]);
    let cases = [
        (overprinted, "It will fall."),
        (struck, "It is 1,150 euros."),
        (
            show(72, 700, 10, &["It is 950"]) + "1 g 90 697 30 12 re f 0 g " + &show(91, 700, 10, &["920."]),
            "It is 920.",
        ),
        (replaced.to_owned(), "The first one."),
        (fraction, "It has 1 3/4 lanes."),
    ];
    for (page, expected) in cases {
        assert_eq!(text_of(&[page]), expected);
    }
}

#[test]
fn line_numbers_stay_out_of_sentences_and_row_numbers_stay_in_tables() {
    let lines = [
        "The main span of the bridge is said to measure",
        "more than that of any other in the land, at some",
        "410 metres, and it was built in six years by a",
        "firm that had never built one of its kind before.",
    ];
    let page = show(40, 700, 10, &["1", "2", "3", "4"]) + &show(72, 700, 10, &lines);
    assert!(text_of(&[page]).starts_with(&lines.join(" ")));
    let table = show(40, 700, 10, &["1", "2", "3"])
        + &show(72, 700, 10, &["Car", "Van", "Bus"])
        + &show(200, 700, 10, &["2.5", "4.0", "9.5"]);
    assert_eq!(text_of(&[table]), "1 | Car | 2.5\n2 | Van | 4.0\n3 | Bus | 9.5");
}

#[test]
fn a_table_of_figures_keeps_its_heads_its_unit_and_its_long_labels_over_a_page_break() {
    let xs = [72, 300, 360, 420, 480];
    let first = show(72, 730, 10, &["\\(in thousands\\)"])
        + &row(712, &[330, 448], &["Cars", "Buses"])
        + &row(700, &xs, &["", "2023", "2024", "2023", "2024"])
        + &row(688, &xs, &["North", "1,200", "1,300", "", "45"])
        + &row(676, &xs, &["Crossings that were made at night and"])
        + &row(664, &xs, &["on holidays", "310", "290", "12", "14"]);
    let second =
        row(700, &xs, &["South", "900", "950", "30", "31"]) + &row(688, &xs, &["East", "80", "85", "3", "4"]);
    let head = "(in thousands) | Cars 2023 | Cars 2024 | Buses 2023 | Buses 2024";
    let expected = format!(
        "(in thousands)\n\n{head}\nNorth | 1,200 | 1,300 |  | 45\n\
         Crossings that were made at night and on holidays | 310 | 290 | 12 | 14\n\n\
         {head}\nSouth | 900 | 950 | 30 | 31\nEast | 80 | 85 | 3 | 4"
    );
    assert_eq!(text_of(&[first, second]), expected);
}

#[test]
fn wrapped_cells_are_joined_with_or_without_a_grid() {
    let xs = [72, 150, 300];
    let words = row(700, &xs, &["Kind", "Pays", "When"])
        + &row(680, &xs, &["Heavy", "Twice the toll", "On weekdays"])
        + &row(668, &xs, &["lorry", "of a car", "only"])
        + &row(648, &xs, &["Bus", "Nothing", "Always"]);
    let level = [712, 694, 662, 642].map(|y| format!("68 {y} m 400 {y} l S ")).concat();
    let upright = [68, 146, 296, 400].map(|x| format!("{x} 642 m {x} 712 l S ")).concat();
    for page in [words.clone(), words + &level + &upright] {
        assert_eq!(
            text_of(&[page]),
            "Kind | Pays | When\nHeavy lorry | Twice the toll of a car | On weekdays only\nBus | Nothing | Always"
        );
    }
}

#[test]
fn a_damaged_page_is_named_and_parts_its_neighbours() {
    let pages = [
        show(72, 700, 10, &["The span measures"]),
        "x".repeat(40),
        show(72, 700, 10, &["less than the pier."]),
    ];
    let file = String::from_utf8(pdf(&pages))
        .unwrap()
        .replace("<< /Length 40 >>", "<</Length 40/Filter/FlateDecode>>");
    let document = read(file.as_bytes()).unwrap();
    assert_eq!(document.text, "The span measures\n\n[page not read]\n\nless than the pier.");
    assert_eq!(document.unread.as_deref(), Some("damaged pages: 2"));
}
