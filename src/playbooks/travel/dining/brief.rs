//! What a diner asks for, and what is made of free text.

use chrono::NaiveDateTime;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::domain::{Gap, Lang, Money, folded, schema, shorten};
use crate::engine::Job;
use crate::gateway::{Context, LlmRequest};
use crate::playbooks::agents::local_time;
use crate::playbooks::travel::Words;

const PROMPT: &str = "You turn a diner's wishes into search terms, in English and in lower case. List only what the diner asks for.";
const MOST_TERMS: usize = 6;
/// The share of the agent's time that the model may take. The sources wait for it, and need the rest.
const MODEL_SHARE: f32 = 0.35;
/// OpenStreetMap's name for each diet, and other words for it.
const DIETS: [(&str, &[&str]); 6] = [
    ("vegan", &["vegano", "vegana", "plant based"]),
    ("vegetarian", &["vegetariano", "vegetariana", "veggie", "no meat"]),
    ("gluten free", &["coeliac", "celiac", "celiaco", "sin gluten", "no gluten"]),
    ("lactose free", &["dairy free", "sin lactosa", "no dairy"]),
    ("halal", &[]),
    ("kosher", &[]),
];

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Brief {
    /// A town, with its country if the name is not its alone.
    pub place: String,
    #[serde(default)]
    cuisines: Vec<String>,
    #[serde(default)]
    neighbourhoods: Vec<String>,
    /// The most for one person, such as 40EUR.
    budget: Option<String>,
    /// By default 2.
    #[schemars(range(min = 1, max = 100))]
    party_size: Option<u32>,
    #[serde(default)]
    dietary_needs: Vec<String>,
    /// Local, as in 2027-03-05 19:30.
    time: Option<String>,
    /// If there are any, only restaurants of these names are considered.
    #[serde(default)]
    pub shortlist: Vec<String>,
    /// Free text.
    wishes: Option<String>,
    /// How many such meals there are. With a time, one is planned for each day from then on. By default 1.
    #[schemars(range(min = 1, max = 365))]
    pub meals: Option<u32>,
    /// Of the findings: en or es.
    pub lang: Option<Lang>,
}

/// A brief once it has been checked and parsed. Its terms are folded.
#[derive(Clone)]
pub struct Wishes {
    pub cuisines: Vec<String>,
    pub neighbourhoods: Vec<String>,
    pub diets: Vec<String>,
    /// Words of the free text that a restaurant's cuisine or description may have.
    pub words: Vec<String>,
    pub budget: Option<Money>,
    /// The budget in each currency that it could be converted to.
    pub limits: Vec<Money>,
    pub party: u32,
    pub time: Option<NaiveDateTime>,
}

impl Wishes {
    /// The same, for a meal at another time.
    pub fn at(&self, time: Option<NaiveDateTime>) -> Self {
        Self { time, ..self.clone() }
    }
}

#[derive(Deserialize)]
struct Reading {
    cuisines: Vec<String>,
    neighbourhoods: Vec<String>,
    dietary_needs: Vec<String>,
}

fn diet(need: &str) -> String {
    let need = folded(need);
    DIETS
        .iter()
        .find(|(_, others)| others.contains(&need.as_str()))
        .map_or(need, |(name, _)| (*name).to_owned())
}

/// The folded text without what is negated: each clause is cut at a word such as "not".
fn wanted_part(text: &str) -> String {
    const NOT: [&str; 9] = ["not", "no", "non", "dont", "doesnt", "without", "hate", "avoid", "sin"];
    let clauses = text.split([',', '.', ';']).flat_map(|clause| clause.split(" but ")).map(folded);
    let kept = clauses.map(|clause| {
        clause
            .split_whitespace()
            .take_while(|word| !NOT.contains(word))
            .map(|word| format!("{word} "))
            .collect::<String>()
    });
    format!(" {}", kept.collect::<String>())
}

impl Brief {
    pub fn wishes(&self) -> Result<Wishes, String> {
        if !self.place.contains(char::is_alphabetic) {
            return Err("place: name a town".to_owned());
        }
        Ok(Wishes {
            cuisines: self.cuisines.iter().map(|cuisine| folded(cuisine)).collect(),
            neighbourhoods: self.neighbourhoods.iter().take(MOST_TERMS).cloned().collect(),
            diets: self.dietary_needs.iter().map(|need| diet(need)).collect(),
            words: Vec::new(),
            limits: Vec::new(),
            budget: self
                .budget
                .as_deref()
                .map(|sum| Money::read(sum, None))
                .transpose()
                .map_err(|problem| format!("budget: {problem}"))?,
            party: self.party_size.unwrap_or(2).clamp(1, 100),
            time: self
                .time
                .as_deref()
                .map(local_time)
                .transpose()
                .map_err(|problem| format!("time: {problem}"))?,
        })
    }

    /// Adds what the free text asks for: by the agent's model if it has one, and always by its words.
    /// Gives a line that tells the reader how it was understood.
    pub async fn interpret(
        &self,
        job: &Job,
        context: &Context,
        wishes: &mut Wishes,
        gaps: &mut Vec<Gap>,
    ) -> Option<String> {
        let text = shorten(self.wishes.as_deref()?, 1_000);
        let (spaced, wanted) = (format!(" {} ", folded(&text)), wanted_part(&text));
        // Some diets, such as "no gluten", are named by a negation, so those are looked for in the whole text.
        let is_asked = |name: &&str| {
            if name.starts_with("no ") || name.starts_with("sin ") { &spaced } else { &wanted }
                .contains(&format!(" {name} "))
        };
        let named = DIETS.iter().filter(|(name, others)| is_asked(name) || others.iter().any(is_asked));
        wishes.diets.extend(named.map(|(name, _)| (*name).to_owned()));
        let words: Vec<&str> = wanted.split_whitespace().collect();
        let allergens = words
            .windows(3)
            .filter(|run| ["allergic", "alergia", "alergico", "alergica"].contains(&run[0]))
            .map(|run| run[2]);
        let allergens: Vec<&str> = allergens
            .chain(
                words
                    .windows(2)
                    .filter(|pair| pair[1].starts_with("allergy") || pair[1] == "allergies")
                    .map(|pair| pair[0]),
            )
            .collect();
        wishes.diets.extend(allergens.iter().map(|allergen| diet(&format!("{allergen} free"))));
        wishes.words = words
            .iter()
            .filter(|word| word.len() > 3 && !allergens.contains(word))
            .map(|word| (*word).to_owned())
            .collect();
        let mut reader = Words::of(job).text("by_rule");
        if let Some(model) = job.settings.model() {
            let system = job
                .settings
                .agents
                .get(super::NAME)
                .and_then(|profile| profile.prompt.clone())
                .unwrap_or(PROMPT.to_owned());
            let schema = schema::object(
                &["cuisines", "neighbourhoods", "dietary_needs"]
                    .map(|name| (name, schema::list(schema::text()))),
            );
            match context
                .with_time_share(MODEL_SHARE)
                .ask_model::<Reading>(
                    &model,
                    LlmRequest {
                        purpose: "the diner's wishes",
                        system,
                        schema,
                        max_tokens: 200,
                        pack: &|_| text.clone(),
                    },
                )
                .await
            {
                Ok(reading) => {
                    let terms = |list: Vec<String>| {
                        list.into_iter()
                            .map(|term| shorten(&folded(&term), 40))
                            .filter(|term| !term.is_empty())
                            .take(MOST_TERMS)
                    };
                    wishes.cuisines.extend(terms(reading.cuisines));
                    wishes
                        .neighbourhoods
                        .extend(terms(reading.neighbourhoods).filter(|name| spaced.contains(name)));
                    wishes.diets.extend(terms(reading.dietary_needs).map(|need| diet(&need)));
                    reader = model.label;
                }
                Err(failure) => gaps.push(failure.about(format!("The model {}", model.label))),
            }
        }
        wishes.diets.sort();
        wishes.diets.dedup();
        let terms = [&wishes.cuisines[..], &wishes.neighbourhoods, &wishes.diets].concat();
        let terms = if terms.is_empty() { Words::of(job).text("own_words") } else { terms.join(", ") };
        Some(Words::of(job).say("wishes_read", &[("reader", &reader), ("terms", &terms)]))
    }
}

#[test]
fn a_negation_covers_its_clause() {
    assert_eq!(wanted_part("I am not a vegetarian and don't want pizza, but fish"), " i am fish ");
}
