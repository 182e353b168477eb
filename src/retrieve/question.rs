//! What a question is about, and what sort of answer it wants.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use crate::config::{Answering, QuestionKind, Retrieval, Strategy};
use crate::domain::{Lang, ModelFamily};
use crate::text::lexicon::{Lexicon, Plain};
use crate::text::{Need, language, words};

/// Matches are kept in a `u128`, with one bit for each word of the question.
pub const MAX_WORDS: usize = 128;
/// The words of so many earlier questions are searched for too.
const REMEMBERED_QUESTIONS: usize = 2;
/// A follow-up looks back through at most this many questions for its subject.
const MAX_CHAIN: usize = 12;
const MAX_FACETS: usize = 4;
const MAX_OPTION_WORDS: usize = 2;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Question {
    pub text: String,
    /// The text with the subject of any earlier question, for a model to read.
    pub asked: String,
    /// The questions before it in a conversation, the latest first.
    #[serde(default)]
    pub earlier: Vec<String>,
    /// Whether it names no subject of its own, and takes that of the questions before it.
    #[serde(default)]
    pub leans: bool,
    #[serde(default)]
    pub respellings: Vec<Respelling>,
    /// Abbreviations and expansions of its words, as the sources define them.
    #[serde(default)]
    pub other_forms: Vec<String>,
    /// The names in it that all the sources take for granted, in lower case.
    #[serde(default)]
    pub given: Vec<String>,
    pub wants_the_present: bool,
    pub lang: Lang,
    pub kind: QuestionKind,
    pub wants: Option<Wanted>,
    pub words: Vec<Keyword>,
    /// What it lists or compares, as in "(economic, military)" or "X versus Y".
    pub facets: Vec<String>,
    pub years: Vec<i32>,
}

/// A word that no source has, and the one that was searched for in its place.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Respelling {
    pub typed: String,
    pub meant: String,
}

/// A word to search for, in lower case.
#[derive(Debug, Clone, Serialize)]
pub struct SearchWord {
    pub text: String,
    pub weight: f32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Wanted {
    Date,
    Quantity,
    Name,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Keyword {
    pub text: String,
    /// It frames the question, and an answer need not repeat it.
    pub light: bool,
    /// It is a name or a number, which an answer cannot put in other words.
    pub exact: bool,
}

impl Question {
    /// `likely` is the language to assume if the text does not show one.
    pub fn new(text: &str, likely: Option<Lang>, this_year: i32) -> Self {
        let lang = language::detect(text, likely.unwrap_or(Lang::EN));
        let lexicon = Lexicon::of(lang);
        let plain = Plain::new(text);
        let years: Vec<i32> = words::split(text)
            .filter_map(|word| text[word].parse().ok())
            .filter(|n| (1000..2200).contains(n))
            .collect();
        let kind = kind(text, &plain, lexicon, names_future_year(text, lexicon, this_year));

        let wants_the_present = lexicon.present.occur_in(&plain) && years.is_empty();
        let answers = &lexicon.answers;
        let wanted = [
            (&answers.quantity, Wanted::Quantity),
            (&answers.date, Wanted::Date),
            (&answers.name, Wanted::Name),
        ];
        let opening = wanted.iter().find(|(patterns, _)| patterns.open(&plain));
        let wants = opening
            .or_else(|| wanted.iter().find(|(patterns, _)| patterns.occur_in(&plain)))
            .map(|(_, wanted)| *wanted);
        let mut words = keywords(text, lexicon);
        let facets = facets(text, kind, lexicon);
        if wants_the_present {
            words.truncate(MAX_WORDS - 1);
            words.push(Keyword { text: this_year.to_string(), light: true, exact: true });
        }
        if kind != QuestionKind::Comparison {
            // No one sentence will cover every facet.
            let listed = facets.join(" ").to_lowercase();
            for word in &mut words {
                word.light |= listed.split(' ').any(|facet| facet == word.text);
            }
        }
        let asking = asking_sentence(text, lang);
        if let Some(own) = asking.map(|sentence| keywords(sentence, lexicon)) {
            // The other sentences give background, or say how to answer.
            for word in &mut words {
                word.light |= own.iter().all(|own| own.text != word.text);
            }
        }
        Self {
            text: text.to_owned(),
            asked: split_years(asking.unwrap_or(text)),
            earlier: Vec::new(),
            leans: false,
            respellings: Vec::new(),
            other_forms: Vec::new(),
            given: Vec::new(),
            wants_the_present,
            lang,
            kind,
            wants: if kind == QuestionKind::Fact { wants } else { None },
            words,
            facets,
            years,
        }
    }

    /// Makes this a follow-up to the `earlier` questions, which come latest first. If it takes on their subject,
    /// the latest one's text is returned.
    pub fn follow_all(&mut self, earlier: &[String], likely: Option<Lang>, this_year: i32) -> Option<String> {
        self.earlier = earlier.iter().take(REMEMBERED_QUESTIONS).cloned().collect();
        let mut subject: Option<Self> = None;
        for text in earlier.iter().take(MAX_CHAIN).rev() {
            let mut later = Self::new(text, likely, this_year);
            if let Some(before) = &subject {
                later.follow(before);
            }
            subject = Some(later);
        }
        let subject = subject?;
        self.leans = self.follow(&subject);
        self.leans.then_some(subject.text)
    }

    /// The models that rank passages of `family`, and that answer a question of this kind.
    pub fn needs(&self, family: ModelFamily) -> Vec<Need> {
        let mut needs = vec![Need::Reranking(family), Need::Embedding(family)];
        match (family, self.kind) {
            (ModelFamily::English, QuestionKind::Fact) => {
                needs.extend([Need::Spans, Need::InferenceIfFetched])
            }
            (ModelFamily::English, _) if self.is_closed() => needs.push(Need::Inference),
            _ => {}
        }
        needs
    }

    /// Whether it speaks of "my" or "this" something, and so of the document at hand.
    pub fn points_at_a_document(&self) -> bool {
        let lexicon = Lexicon::of(self.lang);
        let mut all = words::lowered(&self.text);
        all.any(|word| lexicon.determiners.has(&word) && !lexicon.requests.articles.has(&word))
    }

    /// Whether Yes or No would answer it.
    pub fn is_closed(&self) -> bool {
        let is_about_a_plan = self.years.is_empty() && words::lower(&self.text).starts_with("will ");
        self.kind == QuestionKind::YesNo || (self.kind == QuestionKind::Forecast && is_about_a_plan)
    }

    /// Whether it asks in what way, as "How are tickets sold?" does.
    pub fn asks_for_a_manner(&self) -> bool {
        let opening: Vec<String> =
            words::split(&self.text).take(2).map(|word| words::lower(&self.text[word])).collect();
        matches!(&opening[..], [first, second] if first == "how" && Lexicon::of(self.lang).requests.auxiliaries.has(second))
    }

    /// Whether it asks "which version", with perhaps a name between the two words.
    pub fn wants_a_version(&self) -> bool {
        let versions = &Lexicon::of(self.lang).requests.version;
        let mut opening = words::split(&self.text).take(3).map(|word| words::lower(&self.text[word]));
        self.kind == QuestionKind::Fact && self.wants.is_none() && opening.any(|word| versions.has(&word))
    }

    /// What an earlier question's words count for, beside this one's own.
    pub fn earlier_weight(&self, rules: &Retrieval) -> f32 {
        if self.leans { rules.leaning_earlier_word } else { rules.earlier_word }
    }

    /// Its own words first, then their other forms, then those of the earlier questions.
    pub fn search_words(&self, strategy: &Strategy) -> Vec<SearchWord> {
        let rules = &strategy.retrieval;
        let mut all: Vec<SearchWord> = Vec::new();
        let mut add = |text: &str, weight: f32| match all.iter_mut().find(|known| known.text == text) {
            Some(known) => known.weight = known.weight.max(weight),
            None => all.push(SearchWord { text: text.to_owned(), weight }),
        };
        let weight = |word: &Keyword| if word.light { rules.light_word } else { 1.0 };
        for word in &self.words {
            add(&word.text, weight(word));
        }
        for form in &self.other_forms {
            add(form, rules.other_form);
        }
        for earlier in &self.earlier {
            for word in keywords(earlier, Lexicon::of(self.lang)) {
                add(&word.text, weight(&word) * self.earlier_weight(rules));
            }
        }
        all.truncate(MAX_WORDS);
        all
    }

    pub fn respell(&mut self, respellings: Vec<Respelling>) {
        for Respelling { typed, meant } in &respellings {
            for word in self.words.iter_mut().filter(|word| word.text == *typed) {
                word.text.clone_from(meant);
            }
        }
        self.asked = with_respellings(&self.asked, &respellings);
        self.respellings.extend(respellings);
    }

    /// A passage as the reranker is to read it: under the names that its source takes for granted.
    pub fn with_given_names(&self, passage: String) -> String {
        if self.given.is_empty() { passage } else { format!("{}: {passage}", self.given.join(" ")) }
    }

    /// The question's text with its typing mistakes repaired.
    pub fn respelt(&self) -> String {
        with_respellings(&self.text, &self.respellings)
    }

    /// Takes on the subject of the question before, if this one does not name its own.
    pub fn follow(&mut self, earlier: &Self) -> bool {
        let lexicon = Lexicon::of(self.lang);
        let leans = lexicon.pronouns.occur_in(&Plain::new(&self.text)) || self.topic().len() < 2;
        let own: HashSet<String> = self.words.iter().map(|word| word.text.clone()).collect();
        let subject = earlier.words.iter().filter(|word| leans && !word.light && !own.contains(&word.text));
        self.words.extend(subject.map(|word| Keyword { light: !word.exact, ..word.clone() }));
        self.words.truncate(MAX_WORDS);
        if leans {
            self.asked = format!("{}: {}", earlier.topic().join(" "), self.text);
        }
        leans
    }

    /// The words that say what it is about, in order.
    pub fn topic(&self) -> Vec<String> {
        if self.words.iter().any(|word| word.text.starts_with(words::is_ideograph)) {
            let text = without_function_words(&self.text, Lexicon::of(self.lang));
            return words::split(&text).map(|word| text[word].to_owned()).collect();
        }
        let all_light = self.words.iter().all(|word| word.light);
        let weighty = self.words.iter().filter(|word| all_light || !word.light);
        weighty.map(|word| word.text.clone()).collect()
    }

    /// Whether it asks for several views or aspects, which no one passage is likely to give.
    pub fn asks_for_sides(&self) -> bool {
        match self.kind {
            QuestionKind::Forecast => true,
            QuestionKind::YesNo => self.offers_a_choice(),
            QuestionKind::Cause | QuestionKind::Topic => !self.facets.is_empty(),
            QuestionKind::Fact | QuestionKind::HowTo | QuestionKind::Comparison => false,
        }
    }

    /// Whether the answer is among the question's own words, as in "X or Y?".
    pub fn offers_a_choice(&self) -> bool {
        [" or ", " o ", "pros and cons"].iter().any(|words| self.text.contains(words))
    }

    /// The two things that "X or Y?" ends with.
    pub fn options(&self) -> Option<[String; 2]> {
        let lexicon = Lexicon::of(self.lang);
        let (before, after) = [" or ", " o "].into_iter().find_map(|or| self.text.rsplit_once(or))?;
        let content = |text: &'_ str| {
            let all = words::split(text).map(|word| text[word].to_owned());
            all.filter(|word| !lexicon.stop.has(&words::lower(word))).collect::<Vec<_>>()
        };
        let (first, second) = (content(before), content(after));
        // The first is taken to be as long as the second, and something must be left for them to be said of.
        let start = first.len().checked_sub(second.len()).filter(|start| *start > 0)?;
        (1..=MAX_OPTION_WORDS).contains(&second.len()).then(|| [first[start..].join(" "), second.join(" ")])
    }

    /// Whether it is a question of fact with enough words to describe one thing and then ask about it, as in "Where
    /// was the architect of the Varde Bridge born?"
    pub fn may_need_two_hops(&self, rules: &Answering) -> bool {
        self.kind == QuestionKind::Fact
            && self.words.iter().filter(|word| !word.light).count() >= rules.hop_words
    }

    /// Whether it has any of the words in `list`.
    pub fn mentions(&self, list: &[String]) -> bool {
        let terms: Vec<_> = self.words.iter().map(|word| words::term(&word.text, self.lang)).collect();
        list.iter().any(|word| terms.contains(&words::term(&words::lower(word), self.lang)))
    }
}

/// The one sentence of several that asks something, if it names its own subject.
fn asking_sentence(text: &str, lang: Lang) -> Option<&str> {
    const LEAST_WORDS: usize = 3;
    let lexicon = Lexicon::of(lang);
    let sentences = crate::text::sentences(text, lang);
    let mut asking =
        sentences.iter().map(|range| &text[range.clone()]).filter(|sentence| sentence.ends_with('?'));
    let (Some(only), None) = (asking.next(), asking.next()) else { return None };
    // A full stop after an initial or an abbreviation can pass for the end of a sentence.
    let others_are_sentences = sentences.iter().all(|range| text[range.clone()].split(' ').count() >= 4);
    let is_first = text.starts_with(only);
    let stands_alone = keywords(only, lexicon).iter().filter(|word| !word.light).count() >= LEAST_WORDS
        && (is_first || only.contains(": "));
    (sentences.len() > 1 && others_are_sentences && stands_alone).then_some(only)
}

/// Turns "FY2022" into "2022", since a source is likely to write "fiscal 2022" or the bare year.
fn split_years(text: &str) -> String {
    let split = |word: &str| {
        let year = word.trim_start_matches(|c: char| c.is_ascii_uppercase());
        let digits = year.bytes().take_while(u8::is_ascii_digit).count();
        let is_labelled_year =
            word.len() - year.len() == 2 && digits == 4 && year.starts_with("20") && word[..2].ends_with('Y');
        if is_labelled_year { year.to_owned() } else { word.to_owned() }
    };
    text.split_inclusive(' ').map(split).collect()
}

fn with_respellings(text: &str, respellings: &[Respelling]) -> String {
    let mut mended = text.to_owned();
    for word in words::split(text).collect::<Vec<_>>().into_iter().rev() {
        let lower = words::lower(&text[word.clone()]);
        if let Some(respelling) = respellings.iter().find(|respelling| respelling.typed == lower) {
            mended.replace_range(word, &respelling.meant);
        }
    }
    mended
}

fn kind(text: &str, plain: &Plain, lexicon: &Lexicon, names_future_year: bool) -> QuestionKind {
    let kinds = &lexicon.kinds;
    let is_fact = kinds.fact.occur_in(plain);
    let is_yes_no = kinds.yes_no.occur_in(plain);
    let wants_figure = lexicon.answers.quantity.occur_in(plain) || lexicon.answers.date.open(plain);
    let rules = [
        (kinds.how_to.occur_in(plain), QuestionKind::HowTo),
        (wants_figure && !is_yes_no && !names_future_year, QuestionKind::Fact),
        (kinds.comparison.occur_in(plain), QuestionKind::Comparison),
        (kinds.cause.occur_in(plain) && !is_yes_no, QuestionKind::Cause),
        (kinds.forecast.occur_in(plain) || names_future_year, QuestionKind::Forecast),
        (is_yes_no, QuestionKind::YesNo),
        (kinds.topic.occur_in(plain), QuestionKind::Topic),
        (is_fact, QuestionKind::Fact),
        // With no question word, only the mark shows that it asks anything.
        (text.trim_end().ends_with(['?', '？']), QuestionKind::YesNo),
    ];
    rules.into_iter().find(|(holds, _)| *holds).map_or(QuestionKind::Topic, |(_, kind)| kind)
}

/// Whether the text names a future year, as in "by 2040". After a name, as in "RFC 2119", a number is no year.
fn names_future_year(text: &str, lexicon: &Lexicon, this_year: i32) -> bool {
    let words: Vec<&str> = words::split(text).map(|word| &text[word]).collect();
    let is_future = |word: &str| word.parse().is_ok_and(|year: i32| (this_year + 1..2200).contains(&year));
    let is_function_word = |word: &str| lexicon.stop.has(word) || lexicon.light.has(word);
    words.windows(2).any(|pair| is_future(pair[1]) && is_function_word(&words::lower(pair[0])))
}

/// Function words of a script without spaces cannot be dropped word by word, so they are cut out.
fn without_function_words(text: &str, lexicon: &Lexicon) -> String {
    let mut stop: Vec<&str> =
        lexicon.stop.iter().filter(|word| word.starts_with(words::is_ideograph)).collect();
    stop.sort_by_key(|word| (std::cmp::Reverse(word.len()), *word));
    stop.into_iter().fold(text.to_owned(), |text, word| text.replace(word, " "))
}

fn keywords(text: &str, lexicon: &Lexicon) -> Vec<Keyword> {
    let text = without_function_words(&split_years(text), lexicon);
    let mixed_case = text.contains(char::is_lowercase);
    let title_case = !text.split_whitespace().any(|word| word.starts_with(char::is_lowercase));
    let mut keywords = Vec::<Keyword>::new();
    let mut first = true;
    words::units(&text, |unit| {
        let lower = words::lower(unit);
        let acronym = mixed_case && unit.len() > 1 && unit.bytes().all(|b| b.is_ascii_uppercase());
        let is_first = std::mem::take(&mut first);
        let named = acronym || (mixed_case && !is_first && unit.starts_with(char::is_uppercase));
        let exact = named || unit.contains(|c: char| c.is_ascii_digit() || c == '_');
        // "Will" and "Go" are names when they have a capital in mid-sentence.
        let is_name = acronym || (named && !title_case && unit.len() > 1 && !lexicon.capitalises_nouns);
        if (is_name || !lexicon.stop.has(&lower)) && keywords.iter().all(|known| known.text != lower) {
            let lone_ideograph = unit.starts_with(words::is_ideograph) && unit.chars().count() == 1;
            keywords.push(Keyword {
                light: lone_ideograph || (!is_name && lexicon.light.has(&lower)),
                exact,
                text: lower,
            });
        }
    });
    keywords.truncate(MAX_WORDS);
    keywords
}

fn facets(text: &str, kind: QuestionKind, lexicon: &Lexicon) -> Vec<String> {
    let listed = text.split_once(['(', ':']).map(|(_, list)| list.split(')').next().unwrap_or_default());
    let list =
        listed.filter(|list| list.contains(',')).or((kind == QuestionKind::Comparison).then_some(text));
    let mut items = vec![Vec::new()];
    for token in list.unwrap_or_default().split_whitespace() {
        let word = token.trim_matches(|c: char| !c.is_alphanumeric() && !"+#".contains(c));
        let lower = words::lower(word);
        let framing = lexicon.stop.has(&lower) || lexicon.light.has(&lower) || word.is_empty();
        if !framing && let Some(item) = items.last_mut() {
            item.push(word);
        }
        // A function word after both sides are named ends the list: "X versus Y for Z".
        if framing
            && items.len() > 1
            && items.last().is_some_and(|item| !item.is_empty())
            && !lexicon.conjunctions.has(&lower)
        {
            break;
        } else if lexicon.conjunctions.has(&lower) || token.ends_with(',') {
            items.push(Vec::new());
        }
    }
    items.retain(|item| !item.is_empty());
    // In "economic, military and political causes" the noun belongs to them all.
    const SHARED: [&str; 7] =
        ["causes", "factors", "reasons", "aspects", "effects", "impacts", "consequences"];
    if let Some(last) = items.last_mut()
        && last.len() > 1
        && SHARED.contains(&last[last.len() - 1])
    {
        last.pop();
    }
    let plausible = (2..=MAX_FACETS).contains(&items.len()) && items.iter().all(|item| item.len() <= 3);
    if plausible { items.iter().map(|item| item.join(" ")).collect() } else { Vec::new() }
}

#[cfg(test)]
mod tests {
    use QuestionKind::*;

    use super::*;

    fn question(text: &str) -> Question {
        Question::new(text, None, 2026)
    }

    #[test]
    fn kinds_are_known_in_english_and_spanish() {
        let cases = [
            (Fact, "How long is the Varde Bridge?", "¿Cuánto mide el puente de Varde?"),
            (YesNo, "Is coffee good or bad for the heart?", "¿Reduce el café el riesgo de ictus?"),
            (Comparison, "Rust vs Go for servers", "¿Qué diferencia entre el té y el café hay?"),
            (Cause, "Why did Rome fall?", "¿Por qué cayó Roma?"),
            (Forecast, "The impact of quantum computing by 2030", "¿Cómo será el clima en el futuro?"),
            (HowTo, "How do I restore a backup?", "¿Cómo puedo restaurar una copia?"),
            (Topic, "The fall of the Roman Empire", "La caída del Imperio romano"),
        ];
        for (kind, english, spanish) in cases {
            assert_eq!((question(english).kind, question(spanish).kind), (kind, kind), "{english}");
        }
    }

    #[test]
    fn the_first_word_does_not_change_how_the_second_is_read() {
        assert_eq!(question("By 2090, the state of quantum computing").kind, Forecast);
        assert!(
            question("NASA Artemis launch date?")
                .words
                .iter()
                .any(|word| word.text == "artemis" && word.exact)
        );
    }

    #[test]
    fn lists_and_comparisons_give_facets() {
        assert_eq!(
            question("The fall of Rome (economic, military and political)").facets,
            ["economic", "military", "political"]
        );
        assert_eq!(
            question("What is the difference between json and jsonb in tables?").facets,
            ["json", "jsonb"]
        );
        assert!(question("Who won, and when?").facets.is_empty());
    }

    #[test]
    fn the_topic_leaves_out_the_framing() {
        assert_eq!(question("What is the name of the bridge in Varde?").topic(), ["bridge", "varde"]);
        assert_eq!(question("瓦尔德大桥的长度是多少？").topic(), ["瓦尔德大桥", "长度"]);
    }

    #[test]
    fn a_follow_up_inherits_the_subject_only_if_it_needs_one() {
        let earlier = question("How long is the Varde Bridge?");
        let (mut leaning, mut own) =
            (question("When did it open?"), question("When did the Norvik Tunnel open?"));
        assert!(leaning.follow(&earlier) && !own.follow(&earlier));
        assert_eq!(leaning.topic(), ["open", "varde", "bridge"]);
    }
}
