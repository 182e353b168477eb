use super::*;
use crate::text::scorers::Judgement;

const CONTRADICTS: Option<Judgement> = Some(Judgement { entail: 0., neutral: 0., contradict: 1. });
const ENTAILS: Option<Judgement> = Some(Judgement { entail: 1., neutral: 0., contradict: 0. });

fn ruled(a: &str, b: &str) -> Comparison {
    compare(a, b, None, None, &Judging::standard())
}

fn judged(a: &str, b: &str, model: Option<Judgement>) -> Comparison {
    compare(a, b, None, Some(&model), &Judging::standard())
}

#[test]
fn ordinary_pairs_need_no_model() {
    for line in include_str!("ordinary.jsonl").lines() {
        let case: serde_json::Value = serde_json::from_str(line).unwrap();
        let (a, b) = (case["a"].as_str().unwrap(), case["b"].as_str().unwrap());
        for comparison in [ruled(a, b), ruled(b, a), judged(a, b, None)] {
            assert_eq!(serde_json::json!(comparison.label), case["label"], "{line}");
        }
    }
}

#[test]
fn a_conflict_has_a_kind() {
    assert_eq!(
        ruled("The hall seats 1 , 000 people .", "The hall seats 1,400 people.").kind,
        Some(Kind::Number)
    );
    assert_eq!(ruled("The hall opened in May 1950.", "The hall opened in June 1950.").kind, Some(Kind::Date));
    assert_eq!(
        ruled("The water is safe to drink.", "The water is unsafe to drink.").kind,
        Some(Kind::Polarity)
    );
    assert_eq!(
        judged("The hall is of brick.", "The hall is of timber.", CONTRADICTS).kind,
        Some(Kind::Meaning)
    );
}

#[test]
fn a_denial_and_an_opposite_can_both_hold() {
    assert_eq!(
        ruled("Tea does not raise blood pressure.", "Tea lowers blood pressure."),
        Comparison::UNRELATED
    );
}

#[test]
fn the_model_cannot_make_a_conflict_of_different_things() {
    let pairs = [
        ("The hall is of brick.", "Ferries leave at dawn."),
        ("Altera Foods is based in Norvik.", "Borealis Foods is based in Varde."),
        ("The tower is 80 m high.", "The tower is 12 m wide."),
        ("The port handled 300 ships in 2010.", "The port handled 500 ships in 2020."),
        ("La sala es de ladrillo.", "La sala es de madera."),
    ];
    for (a, b) in pairs {
        for model in [CONTRADICTS, ENTAILS] {
            assert_ne!(judged(a, b, model).label, Label::Conflict, "{a}");
        }
    }
}

#[test]
fn a_limit_is_held_against_the_nearest_figure() {
    let evidence = "The hall seats 240 people, and 12 people work there.";
    assert_eq!(ruled("The hall seats fewer than 200 people.", evidence).label, Label::Conflict);
    assert_eq!(ruled("The hall seats more than 200 people.", evidence).label, Label::Agree);
}

#[test]
fn the_model_sees_figures_spelled_alike() {
    let [a, b] =
        ["The trail is 10 miles long.", "It runs for 16 km."].map(|text| Statement::new(text, Lang::EN));
    assert_eq!(figures::aligned(&a, &b), "The trail is 16 km long.");
}

#[test]
fn with_a_question_only_its_answers_count() {
    let asked = |a, b| compare(a, b, Some("When did the Varde mill close?"), None, &Judging::standard());
    let first = "Mar 3, 2021 ... The Varde mill closed in 1974, with 80 workers.";
    assert_eq!(asked(first, "Jun 9, 2023 ... In 1974 its last 95 workers left."), Comparison::AGREE);
    assert_eq!(asked(first, "Mar 3, 2021 ... The Varde mill was shut in 1979.").kind, Some(Kind::Date));
    assert_eq!(asked(first, "The Varde mill closed. ... A school was built in 1990."), Comparison::UNRELATED);
}

#[test]
fn any_text_can_be_compared() {
    let pieces: Vec<_> =
        "Varde |not |is |1987|3 m | |.|...|(|-|é|桥|up |8%|May |and |\n".split('|').collect();
    let rules = Judging::standard();
    for seed in 0..1_000 {
        let mut random = fastrand::Rng::with_seed(seed);
        let [a, b]: [String; 2] =
            [(); 2].map(|()| (0..random.usize(..12)).map(|_| pieces[random.usize(..pieces.len())]).collect());
        let comparison = compare(&a, &b, (seed % 3 == 0).then_some("How many?"), Some(&CONTRADICTS), &rules);
        assert_eq!(comparison.kind.is_some(), comparison.label == Label::Conflict);
        assert_ne!(compare(&a, &a, None, None, &rules).label, Label::Conflict, "{a:?}");
    }
}
