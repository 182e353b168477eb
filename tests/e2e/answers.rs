//! The shape of each kind of answer, by rules. `default_mode.rs` has those that need the models.

use serde_json::{Value, json};

use crate::support::*;

const LEASE: &str = "# Lease of 4 Quay Row\n\n\
    ## Money\n\nThe rent is £940 a month. The deposit is £1,300. It is returned within 21 days of leaving.\n\n\
    ## Repairs\n\nThe landlord repairs the roof and the boiler within 14 days of a report.\n\n\
    ## Leaving\n\nEither party may end the lease with 10 weeks' notice in writing.\n";

const FERRIES: &str = "<main><h1>Ferries</h1><p>Passengers are given in thousands.</p><table>\
    <tr><th>Route</th><th>Passengers 2023</th><th>Passengers 2024</th></tr>\
    <tr><td>Norvik</td><td>410</td><td>455</td></tr>\
    <tr><td>Varde</td><td>1,220</td><td>1,180</td></tr>\
    <tr><td>Skarn</td><td>75</td><td>90</td></tr></table></main>";

fn with(files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new();
    for (name, text) in files {
        sandbox.write(&format!("docs/{name}"), text);
    }
    sandbox
}

fn ask(sandbox: &Sandbox, question: &str) -> Value {
    sandbox.run(&[question, "--docs", "docs", "--format", "json"]).json()
}

fn markdown(sandbox: &Sandbox, question: &str) -> String {
    sandbox.run(&[question, "--docs", "docs", "-o", "report.md"]).expect(0);
    sandbox.read("report.md")
}

#[test]
fn a_short_answer_is_of_the_kind_that_was_asked_for_and_names_its_source() {
    let sandbox = with(&[("lease.md", LEASE)]);
    for question in ["How much is the deposit?", "Please tell me how much the deposit is. Be brief."] {
        assert_eq!(ask(&sandbox, question)["answer"]["text"], "£1,300", "{question}");
    }
    let page = markdown(&sandbox, "How much is the deposit?");
    assert!(page.contains("**£1,300**, from “Lease of 4 Quay Row”"), "{page}");
    assert!(!page.contains("Assumptions") && !page.contains("--"), "{page}");
    assert_eq!(page.matches("Method:").count(), 1, "{page}");
}

#[test]
fn a_figure_of_another_measure_is_no_answer() {
    let sandbox = with(&[("tarn.md", "# Survey\n\nSkarn Tarn is 31 m deep. Its woods cover 9 hectares.\n")]);
    for question in ["How cold is Skarn Tarn?", "How heavy is Skarn Tarn?"] {
        let report = sandbox.run(&[question, "--docs", "docs", "--format", "json"]).expect(3).json();
        assert_eq!(report["answer"], Value::Null, "{question}");
    }
    assert_eq!(ask(&sandbox, "How deep is Skarn Tarn?")["answer"]["text"], "31 m");
}

#[test]
fn a_figure_about_another_subject_is_no_answer() {
    let sandbox = with(&[("lease.md", LEASE)]);
    assert_eq!(ask(&sandbox, "How much is the deposit at Mill Lane?")["answer"], Value::Null);
}

#[test]
fn a_later_correction_beats_the_earlier_message() {
    let mail = |subject: &str, day: u8, body: &str| {
        format!(
            "From: office@example.org\nSubject: {subject}\nDate: {day} May 2026 09:00:00 +0000\n\n{body}\n"
        )
    };
    let first = mail("Hall", 4, "The hire of the hall costs £200.");
    let second = mail("Re: Hall", 6, "Correction: the hire of the hall costs £260.");
    let report =
        ask(&with(&[("a.eml", &first), ("b.eml", &second)]), "How much does the hire of the hall cost?");
    assert_eq!((&report["answer"]["text"], &report["conflicts"]), (&json!("£260"), &json!([])));
    assert!(all(&report["summary"], "note").contains("£200"), "{report}");
}

#[test]
fn a_table_answers_by_cell_and_shows_the_working_of_what_it_computes() {
    let sandbox = with(&[("ferries.html", FERRIES)]);
    let cases = [
        ("How many passengers did Varde have in 2023?", "1,220", None),
        ("Which route had the most passengers in 2024?", "Varde", Some("1,180")),
        ("Which route had the fewest passengers in 2023?", "Skarn", Some("75")),
        ("What was the total of passengers in 2024?", "1,725", Some("455 + 1,180 + 90 = 1,725")),
        ("What was the change in Norvik passengers from 2023 to 2024?", "+45", Some("455 − 410 = +45")),
    ];
    for (question, opening, working) in cases {
        let answer = &ask(&sandbox, question)["answer"];
        assert!(
            answer["text"].as_str().is_some_and(|text| text.starts_with(opening)),
            "{question}: {answer}"
        );
        if let Some(working) = working {
            assert_eq!(answer["verdict"], "computed");
            assert!(answer["note"].as_str().unwrap().contains(working), "{answer}");
        }
    }
    assert_eq!(ask(&sandbox, "How many passengers did Varde have in 2019?")["answer"], Value::Null);
}

#[test]
fn a_list_is_whole_and_code_is_shown_as_code() {
    let guide = "# Guide\n\n## Cargo\n\nThe ferry refuses these goods:\n\n- petrol\n- fireworks\n- live bees\n- wet cement\n\n\
        ## Horn\n\nTo test the horn, run this command:\n\n```\nhornctl test --twice\n```\n";
    let sandbox = with(&[("guide.md", guide)]);
    let listed = all(&ask(&sandbox, "Which goods does the ferry refuse?")["summary"], "text");
    assert!(listed.ends_with("petrol\nfireworks\nlive bees\nwet cement"), "{listed}");
    let page = markdown(&sandbox, "How do I test the horn?");
    assert!(page.contains("```\nhornctl test --twice\n```"), "{page}");
}

#[test]
fn the_lettered_items_of_a_clause_are_a_list() {
    let terms = "Mooring terms\n\n3. A berth may be sublet on these conditions:\n\n(a) the harbour master is told;\n\n\
        (b) the guest is insured; and\n\n(c) no profit is made.\n\n4. Dues are paid in March.\n";
    let listed = all(
        &ask(&with(&[("terms.txt", terms)]), "What are the conditions to sublet a berth?")["summary"],
        "text",
    );
    assert!(listed.ends_with("(b) the guest is insured; and\n(c) no profit is made."), "{listed}");
}

#[test]
fn a_heading_that_asks_the_question_is_answered_by_its_section() {
    let faq = "# Questions\n\n## Where do the ferry names come from?\n\nThey are all sea birds of the northern coast.\n\n\
        ## May I bring a dog?\n\nThe ferry names a steward for animals, who will come from the bridge.\n";
    let report = ask(&with(&[("faq.md", faq)]), "Where do the ferry names come from?");
    assert_eq!(report["summary"][0]["text"], "They are all sea birds of the northern coast.");
}

#[test]
fn a_definition_comes_before_a_mere_use() {
    let text = "# Harbour\n\nEach bollard on the quay is painted yearly, and a bollard that rusts is replaced.\n\n\
        ## Words\n\nA bollard is a short post to which ships are tied.\n";
    let report = ask(&with(&[("harbour.md", text)]), "What is a bollard?");
    assert_eq!(report["summary"][0]["text"], "A bollard is a short post to which ships are tied.");
    assert_eq!(report["answer"], Value::Null);
}

#[test]
fn each_part_of_a_question_has_its_heading_and_a_missing_one_says_so() {
    let question = "How much is the deposit? Who won the regatta?";
    let page = markdown(&with(&[("lease.md", LEASE)]), question);
    let (first, second) = page.split_once("## Who won the regatta?").expect(&page);
    assert!(first.contains("## How much is the deposit?") && first.contains("**£1,300**"), "{page}");
    assert!(second.contains("Not found."), "{page}");
}

#[test]
fn two_documents_are_compared_in_a_column_each() {
    let other =
        "# Lease of 9 Mill Lane\n\nPets are welcome. The tenant must give six weeks' notice to leave.\n";
    let sandbox = with(&[("quay.md", LEASE), ("mill.md", other)]);
    let page = markdown(&sandbox, "Compare the notice in quay.md and mill.md");
    let row = page.lines().find(|line| line.starts_with('|') && line.contains("10 weeks")).expect(&page);
    assert!(row.contains("six weeks"), "{page}");
}

#[test]
fn a_summary_has_points_from_across_the_text_in_its_order() {
    let report = ask(&with(&[("lease.md", LEASE)]), "Summarise this document");
    let starts: Vec<_> =
        items(&report["summary"]).iter().map(|claim| claim["quotes"][0]["start"].as_u64()).collect();
    assert!(starts.len() > 1 && starts.is_sorted_by(|a, b| a < b), "{report}");
    assert_eq!((&report["status"], &report["gaps"]), (&json!("success"), &json!([])));
}

#[test]
fn pages_of_one_manual_are_one_voice_and_files_in_one_folder_are_not() {
    let page = |head: &str, n: u8, metres: &str| {
        format!(
            "<head><title>Part {n}</title>{head}</head><p>The Varde Bridge is {metres} m long.</p>\
             <p>Clerk {n} filed paper {n} in drawer {n} of the old cabinet.</p>"
        )
    };
    for (head, disputes) in [("<link rel=up href=index.html><link rel=next href=b.html>", 0), ("", 1)] {
        let sandbox = with(&[("a.html", &page(head, 1, "1,149")), ("b.html", &page(head, 2, "1,420"))]);
        let report = ask(&sandbox, QUESTION);
        assert_eq!(
            (items(&report["conflicts"]).len(), &report["answer"]),
            (disputes, &Value::Null),
            "{report}"
        );
    }
}

#[test]
fn questions_are_columns_and_their_cells_stay_text() {
    let other = "# =1+1\n\nThe deposit is £700. Pets are welcome.\n";
    let sandbox = with(&[("quay.md", LEASE), ("mill.md", other)]);
    let asked = ["How much is the deposit?", "--column", "How much is the rent?", "--docs", "docs", "-o"];
    sandbox.run(&[&asked[..], &["table.csv"]].concat()).expect(0);
    let text = sandbox.read("table.csv");
    let mut table = csv::Reader::from_reader(text.as_bytes());
    assert_eq!(table.headers().unwrap(), &vec!["Source", asked[0], asked[2]]);
    let rows: Vec<_> = table.records().map(Result::unwrap).collect();
    let first_lines =
        |row: usize| rows[row].iter().map(|cell| cell.lines().next().unwrap()).collect::<Vec<_>>();
    assert_eq!(first_lines(0), ["'=1+1", "£700", "Nothing on this question."]);
    assert_eq!(first_lines(1)[..2], ["Lease of 4 Quay Row", "£1,300"]);
    assert!(first_lines(1)[2].starts_with("£940"));

    sandbox.run(&[&asked[..], &["table.xlsx"]].concat()).expect(0);
    sandbox.run(&["read", "table.xlsx"]).expect(0).says("=1+1").says("£1,300");
}

#[test]
fn a_table_names_the_column_that_is_asked_for_and_computes_nothing_that_it_cannot() {
    let orders = "Order,Buyer,Amount (EUR thousands),Crates,Load\n71,Holm,40,3,900 g\n72,Berg,50,4,2 kg\n73,Holm,35,1,1 kg\n";
    let sandbox = with(&[("orders.csv", orders)]);
    let cases = [
        ("Which buyer has the highest total amount?", json!("Holm")),
        ("Which buyer has the highest amount?", Value::Null),
        ("Which order has the lowest load?", json!("71")),
        ("What is the total of crates?", json!("8")),
        ("What is the total amount excluding Berg?", Value::Null),
        ("Which order has the second highest amount?", Value::Null),
    ];
    for (question, answer) in cases {
        assert_eq!(ask(&sandbox, question)["answer"]["text"], answer, "{question}");
    }
    let years = "Year,Tolls,Crossings\n2021,100,7\n2022,150,8\n2023,120,9\nGrand total,370,24\n";
    let sandbox = with(&[("years.csv", years)]);
    assert_eq!(ask(&sandbox, "What was the change in tolls from 2021 to 2023?")["answer"]["text"], "+20");
    assert_eq!(ask(&sandbox, "Which year had the most tolls?")["answer"]["text"], "2022");
}

#[test]
fn a_figure_that_has_expired_or_is_for_another_case_is_no_answer() {
    let rules =
        "# Dues\n\nThe mooring fee was £80 until March 2024. Full-time crew get 20 days of shore leave.\n";
    let sandbox = with(&[("dues.md", rules)]);
    for question in [
        "How much is the mooring fee?",
        "How many days of shore leave do part-time crew get?",
        "How many days of sick leave do crew get?",
    ] {
        assert_eq!(ask(&sandbox, question)["answer"], Value::Null, "{question}");
    }
}

#[test]
fn files_about_different_things_do_not_disagree() {
    let other = "# Lease of 9 Mill Lane\n\nThe house has a garden. The rent is £1,400 a month.\n";
    let report = ask(&with(&[("quay.md", LEASE), ("mill.md", other)]), "How much is the rent?");
    assert_eq!((&report["answer"], &report["conflicts"]), (&Value::Null, &json!([])));
    let quotes = all(&report["summary"], "text");
    assert!(quotes.contains("£940") && quotes.contains("£1,400"), "{quotes}");
}

#[test]
fn what_a_colon_announces_is_quoted_with_it() {
    let guide = "The horn is tested each morning before the first crossing.\n\nTo silence the horn, type:\n\nhornctl mute\n\nIt then stays quiet until noon.\n";
    let quotes =
        all(&ask(&with(&[("horn.md", guide)]), "What do I type to silence the horn?")["summary"], "text");
    assert!(quotes.contains("type: hornctl mute"), "{quotes}");
}
