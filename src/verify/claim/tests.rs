use super::*;
use crate::text::scorers::Judgement;

const ENTAILS: Option<Judgement> = Some(Judgement { entail: 1., neutral: 0., contradict: 0. });
const NEUTRAL: Option<Judgement> = Some(Judgement { entail: 0., neutral: 1., contradict: 0. });
const SOURCE: &str = "Varde mill\nThe mill opened on 3 March 1887. It is 42 m high. Ann Lee called it \"a fine old ruin\".\n\
    It is not true that the mill burned down. The council may sell the land.";

fn check(claim: &str, model: Option<Judgement>) -> Support {
    verify(claim, SOURCE, Some(&model), &Judging::standard())
}

#[test]
fn ordinary_claims_need_no_model() {
    for line in include_str!("ordinary.jsonl").lines() {
        let case: serde_json::Value = serde_json::from_str(line).unwrap();
        let support = verify(
            case["claim"].as_str().unwrap(),
            case["source"].as_str().unwrap(),
            None,
            &Judging::standard(),
        );
        assert_eq!(support.verdict.holds(), case["label"] == "supported", "{line}");
        assert_eq!(support.reason.is_none(), support.verdict.holds());
        assert!(!support.passages.is_empty());
    }
}

#[test]
fn only_whole_sentences_are_quoted() {
    let support = check("The mill opened on 3 March 1887.  It is 42 m high", None);
    assert_eq!(support.verdict, Verdict::Quoted);
    assert_eq!(&SOURCE[support.passages[0].clone()], "The mill opened on 3 March 1887. It is 42 m high.");
    assert!(!check("the mill burned down.", None).verdict.holds());
}

#[test]
fn no_model_overrules_figures_names_or_quotations() {
    let cases = [
        ("The mill cost $2.7 billion.", "the figure $2.7 billion is not in the source"),
        ("The mill opened in 1891.", "the source says 3 March 1887, not 1891"),
        ("The mill is 42 m wide.", "the source gives 42 m for something else"),
        ("The mill was praised by Tom Hale.", "the name Tom Hale is not in the source"),
        ("Lee called it \"a fine new ruin\".", "the words \"a fine new ruin\" are not in the source"),
    ];
    for (claim, reason) in cases {
        assert_eq!(check(claim, ENTAILS).reason.as_deref(), Some(reason));
    }
}

#[test]
fn figures_may_be_rounded_or_converted() {
    for claim in
        ["The mill opened in 1887.", "The mill is 138 feet high.", "The mill is over 40 metres tall."]
    {
        assert_eq!(check(claim, None).verdict, Verdict::Supported, "{claim}");
    }
}

#[test]
fn the_model_judges_meaning_in_english_only() {
    assert_eq!(check("The mill began grinding in 1887.", ENTAILS).verdict, Verdict::Supported);
    assert_eq!(check("The mill opened in 1887.", NEUTRAL).verdict, Verdict::Unconfirmed);
    let spanish = |claim| {
        verify(claim, "El hotel de la playa no admite mascotas.", Some(&ENTAILS), &Judging::standard())
            .verdict
    };
    assert_eq!(spanish("El hotel admite mascotas."), Verdict::Contradicted);
    assert_eq!(spanish("El hotel no admite mascotas."), Verdict::Supported);
}

#[test]
fn a_possibility_does_not_back_a_fact() {
    assert_eq!(
        check("The council will sell the land.", None).reason.as_deref(),
        Some("the source is less certain")
    );
}

#[test]
fn two_facts_need_both() {
    let claim = "The Varde mill opened in 1887, is 42 m high, was called a fine old ruin and exported flour.";
    let unsure = Some(Judgement { entail: 0.4, neutral: 0.6, contradict: 0. });
    assert_eq!([None, unsure].map(|model| check(claim, model).verdict), [Verdict::Unconfirmed; 2]);
}

#[test]
fn any_text_gives_passages_within_the_source() {
    let long = "word ".repeat(90);
    let pieces: Vec<_> = "Varde |not |opened |1987|3 m | |. |...|\"|[|é|桥|, and |; |\n"
        .split('|')
        .chain([long.as_str()])
        .collect();
    let rules = Judging::standard();
    for seed in 0..500 {
        let mut random = fastrand::Rng::with_seed(seed);
        let [claim, source]: [String; 2] = [9, 25]
            .map(|most| (0..random.usize(..most)).map(|_| pieces[random.usize(..pieces.len())]).collect());
        let support = verify(&claim, &source, Some(&[None, NEUTRAL][random.usize(..2)]), &rules);
        assert!(
            support
                .passages
                .iter()
                .all(|range| source.get(range.clone()).is_some_and(|text| !text.is_empty()))
        );
        assert_eq!(support.reason.is_none(), support.verdict.holds());
    }
}
