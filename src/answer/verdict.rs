//! Yes or No, where a passage settles the question beyond doubt.

use rayon::prelude::*;

use crate::config::Answering;
use crate::domain::{Claim, Lang, Phrases, Verdict};
use crate::retrieve::{Candidate, Question, Ranked};
use crate::text::lexicon::Lexicon;
use crate::text::sentences::Ending;
use crate::text::{Scorer, words};

/// So many of the best sentences are judged, if they have this share of the best score.
const JUDGED: usize = 3;
const NEAR: f32 = 0.75;
/// They must be within this of the most relevant, by the reranker's logit.
const LOGIT_BEHIND: f32 = 2.5;
/// If another sentence gives the opposite answer with this probability, there is no verdict.
const DOUBT: f32 = 0.7;

pub struct YesOrNo {
    pub claim: Claim,
    /// The sentence that decides it.
    pub decider: Candidate,
}

pub fn yes_or_no(
    ranked: &Ranked<'_>,
    pool: &[Candidate],
    model: &dyn Scorer,
    rules: &Answering,
) -> Option<YesOrNo> {
    let corpus = ranked.corpus;
    let question = ranked.question;
    if question.offers_a_choice() || question.leans {
        return None;
    }
    let statement = statement(question)?;
    let best = pool.first()?.score;
    let is_near = |candidate: &&Candidate| {
        candidate.score >= NEAR * best && corpus.lang_of(candidate.sentence) == Lang::EN
    };
    let mut near: Vec<&Candidate> = pool.iter().take(2 * JUDGED).filter(is_near).collect();
    // The model finds entailment in a sentence that merely has the same words, so the reranker chooses what it reads.
    let relevance = |candidate: &Candidate| candidate.relevance.unwrap_or(f32::MIN);
    // Where one sentence has all the question's names, those that lack one are about something else.
    let names = ranked.words_where(|word| word.exact && !word.light);
    let has_all = |candidate: &&Candidate| {
        names & !ranked.found(&corpus.sentences[candidate.sentence].words).exact == 0
    };
    if near.iter().any(has_all) {
        near.retain(has_all);
    }
    near.sort_by(|a, b| relevance(b).total_cmp(&relevance(a)));
    let most_relevant = relevance(near.first()?);
    near.retain(|candidate| relevance(candidate) >= most_relevant - LOGIT_BEHIND);
    near.truncate(JUDGED);
    let judged: Vec<_> = near
        .into_par_iter()
        .filter_map(|candidate| Some((candidate, model.judge(&ranked.with_label(candidate), &statement)?)))
        .collect();
    let negations = &Lexicon::of(Lang::EN).negations;
    let denies = |candidate: &Candidate| {
        corpus.words(&corpus.sentences[candidate.sentence].words).any(|word| negations.has(&word.lower))
    };
    // The model takes a sentence about another thing for a contradiction, so a No must be said in so many words.
    let lean = |least_yes: f32, least_no: f32| {
        let sides = judged.iter().filter(|(candidate, _)| ranked.has_the_names(candidate));
        let side = |(candidate, judgement): &(&Candidate, crate::text::scorers::Judgement)| {
            if judgement.entail >= least_yes {
                Some((true, **candidate))
            } else {
                (judgement.contradict >= least_no && denies(candidate)).then_some((false, **candidate))
            }
        };
        sides.filter_map(side).collect::<Vec<_>>()
    };
    let (is_yes, decider) = *lean(rules.yes, rules.no).first()?;
    // What a lead-in announces may well be the exceptions.
    let is_a_lead_in = corpus.sentences[decider.sentence].ending == Ending::LeadIn;
    if (is_yes && is_a_lead_in) || lean(DOUBT, DOUBT).iter().any(|(other, _)| *other != is_yes) {
        return None;
    }
    let phrases = &Phrases::of(Lang::EN).answers;
    let text = if is_yes { &phrases.yes } else { &phrases.no };
    let quote = corpus.sources[decider.source].quote(ranked.extent(&decider))?;
    Some(YesOrNo { claim: Claim::new(text.clone(), Verdict::Supported, vec![quote]), decider })
}

/// What Yes would mean, as a sentence. `None` for a negative question, to which "yes" is ambiguous.
pub fn statement(question: &Question) -> Option<String> {
    let lexicon = Lexicon::of(Lang::EN);
    if !question.is_closed() || question.lang != Lang::EN {
        return None;
    }
    let opens_a_question = |clause: &&str| {
        let first = words::lower(clause.split(' ').next().unwrap_or_default());
        first == "whether" || lexicon.requests.auxiliaries.has(&first)
    };
    let text = question.text.trim_end_matches(['?', '.', ' ']);
    let later_clauses = text.match_indices([',', '.']).map(|(at, _)| text[at + 1..].trim_start());
    let clause = std::iter::once(text).chain(later_clauses).find(opens_a_question)?;
    let (verb, rest) = clause.split_once(' ')?;
    let verb = words::lower(verb);
    let mut rest = rest.split(' ').collect::<Vec<_>>();
    if rest.len() < 2 || rest.iter().any(|word| lexicon.negations.has(word) && *word != "without") {
        return None;
    }
    if !["whether", "do", "does", "did"].contains(&verb.as_str()) {
        rest.insert(subject_length(&verb, &rest, lexicon), &verb);
    }
    Some(rest.join(" ") + ".")
}

/// How many of the words after the auxiliary `verb` are its subject. This is a guess, since the inference model
/// copes with a misplaced verb.
fn subject_length(verb: &str, rest: &[&str], lexicon: &Lexicon) -> usize {
    let requests = &lexicon.requests;
    if requests.subjects.has(&words::lower(rest[0])) {
        return 1;
    }
    let shortest = 1 + usize::from(requests.articles.has(rest[0]) || lexicon.determiners.has(rest[0]));
    let first = |is_it: &dyn Fn(&str) -> bool| (shortest..rest.len()).find(|place| is_it(rest[*place]));
    if !["is", "are", "was", "were"].contains(&verb) {
        return first(&|word| word == "be" || word == "been")
            .or_else(|| first(&|word| word.starts_with(char::is_lowercase)))
            .unwrap_or(1);
    }
    match first(&|word| word.ends_with("ed") || (lexicon.stop.has(word) && word != "of")) {
        // In "Is tea good for you?" the word before the preposition is what is said of it.
        Some(place) if lexicon.stop.has(rest[place]) && !requests.articles.has(rest[place]) => {
            (place - 1).max(shortest)
        }
        Some(place) => place,
        None => rest.len() - 1,
    }
}

#[test]
fn a_question_is_turned_into_what_yes_would_mean() {
    let turned = |text| statement(&Question::new(text, None, 2026));
    let cases = [
        ("Can I bring a bicycle?", "I can bring a bicycle."),
        ("I live in Varde, am I exempt?", "I am exempt."),
        ("Can a day ticket be refunded?", "a day ticket can be refunded."),
        ("Is the ferry free for children?", "the ferry is free for children."),
        ("Do dogs travel free?", "dogs travel free."),
    ];
    for (question, meant) in cases {
        assert_eq!(turned(question).unwrap(), meant);
    }
    assert_eq!(turned("Is the ferry not free?"), None);
}
