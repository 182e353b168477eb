use super::*;

fn all(code: &str, text: &str) -> Vec<Quantity> {
    quantities(text, code.parse().unwrap())
}

fn one(code: &str, text: &str) -> Quantity {
    let mut found = all(code, text);
    assert_eq!(found.len(), 1, "{text}: {found:?}");
    found.remove(0)
}

#[test]
fn values_are_in_base_units() {
    let cases = [
        ("en", "1,149 m", 1149.),
        ("en", "1.149 km", 1149.),
        ("en", "1 , 000 rooms", 1000.),
        ("en", "$2.1bn", 2.1e9),
        ("en", "£5m", 5e6),
        ("en", "two hundred and forty-one", 241.),
        ("en", "three thousand five hundred", 3500.),
        ("en", "half a million", 5e5),
        ("en", "two and a half hours", 9000.),
        ("en", "7 1/2", 7.5),
        ("en", "two-thirds", 200. / 3.),
        ("en", "one in five", 20.),
        ("en", "twenty-third", 23.),
        ("en", "-40 °F", -40.),
        ("en", "2 to 4 million", 3e6),
        ("en", "$2-4m", 3e6),
        ("en", "1,00,000", 1e5),
        ("en", "2 KiB", 2048.),
        ("en", "36 km/h", 10.),
        ("en", "3 ha", 3e4),
        ("es", "1.149 metros", 1149.),
        ("es", "2,5 millones de euros", 2.5e6),
        ("es", "dos mil trescientos", 2300.),
        ("es", "3 mil millones", 3e9),
        ("es", "treinta y dos", 32.),
        ("de", "1.234,5 Meter", 1234.5),
        ("fr", "12 500", 12500.),
        ("zh", "3万", 3e4),
    ];
    for (code, text, value) in cases {
        let found = one(code, text);
        assert!((found.value() - value).abs() < 1e-6 * value.abs(), "{text}: {found:?}");
        assert_eq!(found.range, 0..text.len(), "{text}");
    }
}

#[test]
fn names_and_idioms_are_not_quantities() {
    for text in
        ["COVID-19", "the A380", "version 1.2.3", "at 10:30", "a 3D film", "one of them", "they may march"]
    {
        assert_eq!(all("en", text), [], "{text}");
    }
    assert!(one("en", "a third child").is_ordinal());
    assert!(one("en", "the second half of it").is_ordinal());
}

#[test]
fn spellings_of_a_date_agree() {
    let day = one("en", "3 March 1987");
    let spellings = [
        ("en", "March 3, 1987"),
        ("en", "Mar. 3rd , 1987"),
        ("en", "1987-03-03"),
        ("es", "3 de marzo de 1987"),
        ("de", "3. März 1987"),
        ("de", "03.03.1987"),
        ("zh", "1987年3月3日"),
    ];
    for (code, text) in spellings {
        let found = one(code, text);
        assert!(found.backs(&day) && day.backs(&found) && found.year() == Some(1987), "{text}");
    }
}

#[test]
fn four_digits_are_a_year_unless_they_count() {
    let years = ["in 2000 prices rose", "2000 people", "2000 km", "$2000", "44 BC", "mid-2016"]
        .map(|text| one("en", text).year());
    assert_eq!(years, [Some(2000), None, None, None, Some(-44), Some(2016)]);
    assert!(one("en", "$2000").is_money());
}

#[test]
fn compatible_allows_for_rounding_ranges_and_bounds() {
    let same = [
        ("10 miles", "about 16 km"),
        ("6 trillion", "5.88 trillion"),
        ("68 °F", "20 °C"),
        ("more than 300 people", "342 residents"),
        ("between 20 and 30 percent", "a quarter"),
        ("up to 5 kg", "5 kg"),
        ("1,150 m", "1,149 m"),
        ("1987", "March 1987"),
        ("the 1980s", "1987"),
        ("19th century", "1850"),
        ("March 3", "3 March 1987"),
        ("1954-55", "1955"),
        ("before 2000", "1999"),
    ];
    let different = [
        ("661 shops", "662 shops"),
        ("2,000", "2,200"),
        ("$2.1 billion", "$2.2 billion"),
        ("under 300", "over 300"),
        ("20%", "21%"),
        ("fewer than 300", "842"),
        ("1987", "1988"),
        ("3 March 1987", "4 March 1987"),
        ("before 2000", "2000"),
        ("about 20 °C", "25 °C"),
    ];
    for (pairs, expected) in [(&same[..], true), (&different[..], false)] {
        for (a, b) in pairs {
            assert!(one("en", a).comparable(&one("en", b)), "{a}, {b}");
            assert_eq!(one("en", a).compatible(&one("en", b)), expected, "{a}, {b}");
        }
    }
    for (a, b) in [("$5", "€5"), ("5 rooms", "5 floors"), ("5 kg", "5 m"), ("in May", "1987")] {
        assert!(!one("en", a).comparable(&one("en", b)), "{a}, {b}");
    }
}

#[test]
fn a_claim_may_be_vaguer_than_its_source_but_not_more_exact() {
    for (exact, vague) in [
        ("$2.14 billion", "$2.1 billion"),
        ("342", "over 300"),
        ("3 March 1987", "March 1987"),
        ("1987", "the 1980s"),
    ] {
        assert!(one("en", exact).backs(&one("en", vague)), "{exact}");
        assert!(!one("en", vague).backs(&one("en", exact)), "{vague}");
    }
}

#[test]
fn any_text_gives_ordered_ranges_and_symmetric_answers() {
    let pieces: Vec<_> = "0|1|20|999|1987|000|4294967295| | | |.|,|-|/|:|$|%|°|½|é|İ|年|月|\n|\u{a0}|m|s|th|one |a |half |million |May |BC|and |to |between |over |before |de |mil ".split('|').collect();
    for seed in 0..4_000 {
        let mut random = fastrand::Rng::with_seed(seed);
        let text: String = (0..random.usize(..24)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        let found = all(["en", "es", "de", "fr", "pt", "it", "zh", "fi"][random.usize(..8)], &text);
        let mut end = 0;
        for quantity in &found {
            assert!(
                quantity.range.start >= end
                    && text.get(quantity.range.clone()).is_some_and(|s| !s.is_empty()),
                "{text:?}"
            );
            assert!(quantity.value().is_finite() && quantity.compatible(quantity), "{text:?}");
            assert!(
                found.iter().all(|other| quantity.compatible(other) == other.compatible(quantity)),
                "{text:?}"
            );
            end = quantity.range.end;
        }
    }
}

#[test]
fn written_numbers_are_read_back() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..500 {
        let (thousands, units, cents) = (random.u32(1..1000), random.u32(..1000), random.u32(..100));
        let value = f64::from(thousands * 1000 + units) + f64::from(cents) / 100.;
        for (code, group, mark) in [("en", ",", "."), ("es", ".", ","), ("fr", " ", ",")] {
            let text = format!("{thousands}{group}{units:03}{mark}{cents:02} €");
            assert!((one(code, &text).value() - value).abs() < 1e-6, "{text}");
        }
    }
}

#[test]
fn long_runs_take_linear_time() {
    for piece in ["9", "1,", "one hundred ", "1 - ", "over "] {
        assert!(all("en", &piece.repeat(10_000)).iter().all(|quantity| quantity.value().is_finite()));
    }
}
