use super::*;

const ENTAILS: Option<Judgement> = Some(Judgement { entail: 1., neutral: 0., contradict: 0. });
const NEUTRAL: Option<Judgement> = Some(Judgement { entail: 0., neutral: 1., contradict: 0. });
const SOURCE: &str = "Varde mill\nThe mill opened on 3 March 1887. It is 42 m high. Ann Lee called it \"a fine old ruin\".\n\
    It is not true that the mill burned down. The council may sell the land.";

fn check(claim: &str, model: Option<Judgement>) -> Support {
    verify(claim, SOURCE, Some(&model), &Judging::standard())
}

fn by_rules(claim: &str, source: &str) -> Verdict {
    verify(claim, source, None, &Judging::standard()).verdict
}

#[test]
fn the_rules_pass_no_false_claim_and_contradict_no_true_one() {
    for line in include_str!("ordinary.jsonl").lines().chain(include_str!("prose.jsonl").lines()) {
        let case: serde_json::Value = serde_json::from_str(line).unwrap();
        let verdict = by_rules(case["claim"].as_str().unwrap(), case["source"].as_str().unwrap());
        match case["label"].as_str() {
            _ if case["detail"] == "shortened" => assert_eq!(verdict, Verdict::Supported, "{line}"),
            Some("supported") => assert_ne!(verdict, Verdict::Contradicted, "{line}"),
            _ => assert!(!verdict.holds(), "{line}"),
        }
    }
}

#[test]
fn only_whole_sentences_are_quoted() {
    let support = check("The mill opened on 3 March 1887.  It is 42 m high", None);
    assert_eq!(support.verdict, Verdict::Quoted);
    assert_eq!(
        &SOURCE[support.passages[0].range.clone()],
        "The mill opened on 3 March 1887. It is 42 m high."
    );
    assert!(!check("the mill burned down.", None).verdict.holds());
}

#[test]
fn a_sentence_may_be_shortened_only_by_what_has_no_weight() {
    let fair = [
        ("The mill, built of brick, has a wheel.", "The mill has a wheel."),
        ("The mill also has a wheel and covers 90 square metres.", "The mill has a wheel."),
        ("In 1887, Lee bought the mill (VM) for £90.", "Lee bought the mill."),
        ("The roof leaks, and the wheel is broken.", "The wheel is broken."),
        ("The wheel is broken. The roof leaks.", "The roof leaks, and the wheel is broken."),
    ];
    for (source, claim) in fair {
        assert_eq!(by_rules(claim, source), Verdict::Supported, "{claim}");
    }
    let unfair = [
        ("The mill is open in summer.", "The mill is open."),
        ("The mill is safe, according to its owner.", "The mill is safe."),
        ("The mill is safe, but nobody has checked.", "The mill is safe."),
        ("Lee said that the roof leaks, and the wheel is broken.", "The wheel is broken."),
        ("Old mills are unsafe.", "Mills are unsafe."),
        ("The mill did not run in 1887.", "The mill did not run."),
        ("The pond froze at -5 °C.", "The pond froze at 5 °C."),
        ("The dye killed the moss (in a jar).", "The dye killed the moss."),
        ("The dye killed the moss, a result that was withdrawn.", "The dye killed the moss."),
        ("It is unwise to mix lime and acid.", "It is unwise to mix lime."),
        ("Lee was born in Varde, Ohio.", "Lee was born in Varde."),
        ("The test gave p < 0.05.", "The test gave p > 0.05."),
        ("Never do any of these:\n- Oil the brake.", "Oil the brake."),
        ("## Myth\n\nThe mill is haunted.", "The mill is haunted."),
        ("Is the mill safe?", "The mill safe."),
    ];
    for (source, claim) in unfair {
        assert!(!by_rules(claim, source).holds(), "{claim}");
    }
}

#[test]
fn no_model_overrules_figures_names_or_quotations() {
    let cases = [
        ("The mill cost $2.7 billion.", "the figure $2.7 billion is not in the source"),
        ("The mill opened in 1891.", "the source says 3 March 1887, not 1891"),
        ("The mill is 42 m wide.", "the source gives 42 m for something else"),
        ("The mill was praised by Tom Hale.", "the name Tom Hale is not in the source"),
        ("Lee called it \"a fine new ruin\".", "the words \"a fine new ruin\" are not in the source"),
        ("The council will sell the land.", "it leaves out the source's \"may\""),
    ];
    for (claim, reason) in cases {
        assert_eq!(check(claim, ENTAILS).reason, reason);
    }
}

#[test]
fn no_model_overrules_words_in_the_wrong_place() {
    let cases = [
        ("Holm bought Berg in May.", "Berg bought Holm in May."),
        ("Sales were £4m in 2023, up from £3m in 2022.", "Sales were £3m in 2023."),
        ("Noise is associated with poor sleep.", "Noise causes poor sleep."),
        ("Risk fell at two cups a day.", "Risk fell at two cups a week."),
        (
            "Risk was 47% lower in women and 64% lower in men.",
            "Risk was 64% lower in women and 47% lower in men.",
        ),
        (
            "# Day pass\n\nIt costs little.\n\n# Year pass\n\nParking is included.",
            "Parking is included in the day pass.",
        ),
        ("Among millers over 60, coughs were common.", "Coughs were common."),
        ("The council plans to sell the mill.", "The council will sell the mill."),
        ("Die Mühle ist möglicherweise älter als die Kirche.", "The mill is older than the church."),
        ("Oaks were felled. Elms survived the storm.", "Oaks survived the storm."),
        ("Boat | Crew | Berths\nTern | 4 | 9\nGull | 6 | 2", "The Tern has a crew of 9."),
    ];
    for (source, claim) in cases {
        assert!(!verify(claim, source, Some(&ENTAILS), &Judging::standard()).verdict.holds(), "{claim}");
    }
    let [holm, berg] = ["Holm recorded 42 deaths.", "Berg counted 7 cases."].map(Cited::new);
    let holds =
        |claim| verify_against(claim, &[&holm, &berg], Some(&ENTAILS), &Judging::standard()).verdict.holds();
    assert!(!holds("Holm recorded 7 cases.") && holds("Holm recorded 42 deaths, and Berg 7 cases."));
}

#[test]
fn what_only_looks_like_a_new_figure_or_name_is_left_to_the_model() {
    let cases = [
        (SOURCE, "The mill is 138 feet high."),
        (SOURCE, "The mill is over 40 metres tall."),
        (SOURCE, "Historic Varde has a mill that opened in 1887."),
        (SOURCE, "El molino abrió en 1887."),
        (
            "The new coronavirus, or nCoV, spread in 2020. It is called 2019-nCoV.",
            "2019-nCoV spread in 2020.",
        ),
        ("Start it with the option --port=5432 on the server.", "The server starts on port 5432."),
    ];
    for (source, claim) in cases {
        let judged = |model| verify(claim, source, Some(&model), &Judging::standard()).verdict;
        assert_eq!([ENTAILS, NEUTRAL].map(judged), [Verdict::Supported, Verdict::Unconfirmed], "{claim}");
    }
}

#[test]
fn any_text_gives_passages_within_the_source() {
    let long = "word ".repeat(90);
    let pieces: Vec<_> =
        "Varde ~not ~opened ~1987~3 m ~ ~. ~...~\"~[~é~桥~, and ~; ~\n~ | ~if ~may ~(~)~-5~%~in mice~# "
            .split('~')
            .chain([long.as_str()])
            .collect();
    let rules = Judging::standard();
    for seed in 0..500 {
        let mut random = fastrand::Rng::with_seed(seed);
        let [claim, source]: [String; 2] = [9, 25]
            .map(|most| (0..random.usize(..most)).map(|_| pieces[random.usize(..pieces.len())]).collect());
        let support = verify(&claim, &source, Some(&[None, NEUTRAL][random.usize(..2)]), &rules);
        let is_within = |place: &Place| source.get(place.range.clone()).is_some_and(|text| !text.is_empty());
        assert!(support.passages.iter().all(is_within) && !support.reason.is_empty());
    }
}
