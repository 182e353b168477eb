//! The user's own tables of prices, reviews and hotels. All are synthetic.

use serde_json::json;

use crate::support::town::{STAY, Town};
use crate::support::*;

fn run(command: &str, table: &str, more: &[&str]) -> Ran {
    let sandbox = Sandbox::new();
    sandbox.write("own.csv", table);
    sandbox.run(&[&[command, "own.csv"], more].concat())
}

#[test]
fn the_spread_is_of_all_prices_however_few_and_every_hotel_is_charted() {
    let rows = |hotel: &str, prices: &[u32]| -> String {
        (1..).zip(prices).map(|(day, price)| format!("{hotel},2026-01-{day:02},€{price}\n")).collect()
    };
    let falling: String = ["Ash", "Birch", "Cedar", "Damson"]
        .map(|hotel| rows(hotel, &[200, 190, 180, 170, 160, 100]))
        .concat();
    run("prices", &format!("hotel,date,price\n{falling}{}{}", rows("Elm", &[80, 90]), rows("Fir", &[70])), &[])
        .expect(0)
        .says("Ash: 6 prices ran from 100 EUR to 200 EUR, with a median of 175 EUR. The newest, 100 EUR a night on 2026-01-06, is 44% below its usual")
        .says("Elm: 2 prices ran from 80 EUR to 90 EUR, with a median of 85 EUR")
        .says("Fir: the only price is 70 EUR")
        .says("Damson: 2026-01 ")
        .says("“price” as the price, “hotel” as the venue");
}

#[test]
fn a_price_is_read_in_its_rows_currency_or_refused_with_its_line() {
    let head = "hotel,price,currency,date\n";
    run("prices", &format!("{head}Ash,$95,EUR,2026-01-05"), &[]).expect(2).says("line 2").says("not in EUR");
    run("prices", &format!("{head}Ash,900 kr,SEK,2026-01-05\nAsh,fully booked,SEK,2026-01-06"), &[])
        .expect(0)
        .says("900 SEK")
        .says("passed over, on lines 3");
    let monthly = format!("{head}Ash,90,EUR,2/1/2026\nAsh,92,EUR,3/1/2026");
    run("prices", &monthly, &[]).expect(2).says("--date-order");
    run("prices", &monthly, &["--date-order", "month-first", "--lang", "es"])
        .expect(0)
        .says("del 2026-03-01");
}

#[test]
fn the_columns_and_the_scale_of_reviews_are_told_and_can_be_named() {
    run("reviews", "Property Name,Star Rating,Positive_Review,Negative_Review\nAsh,4,The staff were kind,No Negative\nElm,2,No Positive,The room was dirty", &[])
        .expect(0)
        .says("best reviewed is Ash")
        .says("“Property Name” as the venue, “Star Rating” as the rating")
        .says("as the complaint")
        .says("out of 5");
    let guests = "Ida,Ash,5,Fine.\nJo,Ash,4,Good.\nKim,Elm,2,Poor.";
    run("reviews", &format!("name,title,stars,text\n{guests}"), &[]).says("best reviewed is Ash");
    run("reviews", &format!("title,name,stars,text\n{guests}"), &[]).says("best reviewed is Ash");
    let odd = format!("who,where,mark,said\n{guests}");
    run("reviews", &odd, &[]).expect(2).says("--column text=HEADER");
    let named =
        ["--column", "text=said", "--column", "venue=where", "--column", "rating=mark", "--scale", "10"];
    run("reviews", &odd, &named).says("Ash: 45 of 100").says("out of 10");
    run("reviews", &odd, &["--column", "text=said", "--column", "venue=were"])
        .expect(2)
        .says("no column \"were\"");
    run("reviews", "hotel,rating,text\nAsh,5,a\nAsh,4,b\nElm,6,c\nElm,3,d\nElm,2,e", &[])
        .expect(2)
        .says("line 4: 6 is above 5");
}

#[test]
fn one_review_does_not_beat_forty_and_like_names_are_two_venues() {
    let forty: String = (0..40).map(|n| format!("Hotel Birch,{},Stay {n}.\n", 3 + n % 2)).collect();
    let sandbox = Sandbox::new();
    sandbox.write("own.csv", format!("hotel,rating,text\nAsh,3,Fine.\nBirch Spa Resort,5,Fine.\n{forty}"));
    assert_eq!(
        all(&sandbox.json(&["reviews", "own.csv"])["data"]["venues"], "name"),
        "Hotel Birch\nBirch Spa Resort\nAsh"
    );
}

#[test]
fn a_shortlist_loses_its_numbering() {
    let town = Town::start();
    let sandbox = town.sandbox();
    sandbox.write("list.txt", "1. Ash Inn\n2) 25hours Lodge\n");
    let report = sandbox
        .json(&[&["hotels", "Varde", "--shortlist", "list.txt", "--only", "candidates"], &STAY[..]].concat());
    let names: Vec<_> =
        items(&report["data"]["hotels"]).iter().map(|hotel| &hotel["name"]["value"]).collect();
    assert_eq!(json!(names), json!(["Ash Inn", "25hours Lodge"]));
}
