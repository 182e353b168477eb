//! A mission as a server's client asks for it. It can name no endpoint and no command.

use std::path::PathBuf;

use base64::prelude::{BASE64_STANDARD, Engine};
use schemars::{JsonSchema, SchemaGenerator};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{App, AppError, Holding, Layout, Lodging, Party, Sheet};
use crate::domain::{MissionId, did_you_mean, shorten, slug};

/// The kinds that can be told what to read.
const READERS: [&str; 4] = ["ask", "lead", "market", "audit"];

/// What to read. If a request names nothing, it is what the server was started with.
#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Sources {
    /// Files or folders, within those that the server was granted.
    pub docs: Option<Vec<PathBuf>>,
    /// Pages to read.
    pub urls: Vec<String>,
    /// Earlier missions whose sources are used, as for a follow-up question.
    pub from: Vec<MissionId>,
    /// The name of a collection to read.
    pub collection: Option<String>,
    /// The ids of those of the collection's items that are to be read. By default all are.
    pub items: Vec<String>,
    /// The built-in notes on coffee, quantum computing and the fall of Rome.
    pub sample: bool,
    /// Whether to search the web as well.
    pub web: Option<bool>,
}

/// Members that every kind of mission may have.
#[derive(Deserialize, JsonSchema)]
pub(super) struct Common {
    #[serde(flatten)]
    pub sources: Sources,
    /// Documents to read. For an audit, saved copies of the pages that it cites.
    #[serde(default)]
    pub files: Vec<Upload>,
    /// Sent again with the same key, the request gives the same mission. The header Idempotency-Key does the same.
    #[serde(rename = "idempotency_key")]
    _key: Option<String>,
    #[serde(flatten)]
    pub settings: Options,
}

/// As the flags of the same names. A cap can be set below the server's own, and not above.
#[derive(Deserialize, serde::Serialize, JsonSchema)]
pub(super) struct Options {
    /// quick, standard or deep.
    depth: Option<String>,
    lang: Option<String>,
    region: Option<String>,
    since: Option<String>,
    until: Option<String>,
    as_of: Option<String>,
    include_domains: Option<Vec<String>>,
    exclude_domains: Option<Vec<String>>,
    scholar: Option<bool>,
    per_source: Option<bool>,
    explain: Option<bool>,
    fresh: Option<bool>,
    max_calls: Option<u64>,
    max_tokens: Option<u64>,
    max_cost: Option<f64>,
    max_time: Option<String>,
}

/// A file, as `text` or as `base64`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Upload {
    pub name: String,
    text: Option<String>,
    base64: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case", deny_unknown_fields)]
pub(super) enum Work {
    /// Research a question. This is the kind if none is named.
    Ask {
        /// Up to 20,000 characters.
        question: String,
        /// Make the plan and stop. The report has it as `data.plan`.
        plan_only: Option<bool>,
        /// A plan to follow: the `data.plan` of such a report, edited or not.
        #[schemars(with = "Option<crate::domain::Brief>")]
        plan: Option<Value>,
        /// The questions before it in a conversation, the earliest first.
        history: Option<Vec<String>>,
        /// Further questions. The report is then a table with a row for each source and a column for each question.
        columns: Option<Vec<String>>,
    },
    /// One turn with the research lead.
    Lead { question: String },
    /// A founder's brief on the idea in `question`.
    Market {
        question: String,
        place: Option<String>,
        industry: Option<String>,
        names: Option<Vec<String>>,
        assume: Option<Vec<String>>,
        /// An earlier brief, whose size is worked out again with `assume`. Nothing is searched, and its idea is kept.
        recalculate: Option<MissionId>,
    },
    /// Check a report against the sources that it cites.
    Audit { report: Upload },
    /// Compare hotels.
    Hotels(Box<Hotels>),
    /// Rank venues by the reviews in a file.
    Reviews { file: Upload, layout: Option<GivenLayout> },
    /// Add a file's prices to the history.
    Prices { file: Upload, currency: Option<String>, layout: Option<GivenLayout> },
    /// Plan a trip, given as a trip file's content.
    Trip { trip: Map<String, Value> },
    /// One job for a specialist, such as dining, visas or transit.
    Agent { agent: String, payload: Value },
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Hotels {
    place: String,
    check_in: String,
    check_out: String,
    adults: Option<u32>,
    children: Option<Vec<u32>>,
    rooms: Option<u32>,
    currency: Option<String>,
    stars: Option<u8>,
    wants: Option<Vec<String>>,
    budget: Option<String>,
    weights: Option<String>,
    /// How many hotels to compare, from 1 to 200.
    top: Option<u16>,
    /// The most reviews to fetch for each.
    max_reviews: Option<u16>,
    /// Run only these: candidates, reviews, prices, photos, videos.
    only: Option<Vec<String>>,
    shortlist: Option<Upload>,
    reviews: Option<Upload>,
    prices: Option<Upload>,
    layout: Option<GivenLayout>,
}

/// How to read a file of reviews or prices, where the file does not make it plain.
#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct GivenLayout {
    /// Which header holds what, each as in `venue=Property Name`.
    columns: Vec<String>,
    /// The best possible rating.
    scale: Option<u32>,
    /// day-first or month-first.
    date_order: Option<String>,
}

/// One alternative for each kind, each with the common members too.
pub fn submission_schema(generator: &mut SchemaGenerator) -> Value {
    let (mut work, common) = (json!(Work::json_schema(generator)), json!(Common::json_schema(generator)));
    for kind in work["oneOf"].as_array_mut().into_iter().flatten() {
        for (name, member) in common["properties"].as_object().into_iter().flatten() {
            kind["properties"][name] = member.clone();
        }
        if kind["properties"]["kind"]["const"] == "ask" {
            kind["required"] = json!(["question"]);
        }
    }
    work
}

fn schema_of_kind(kind: &str) -> Value {
    let mut all = json!(schemars::schema_for!(Work));
    let definitions = all["$defs"].take();
    let mut own = all["oneOf"]
        .as_array()
        .and_then(|kinds| kinds.iter().find(|own| own["properties"]["kind"]["const"] == kind))
        .cloned()
        .unwrap_or(json!({}));
    own["$defs"] = definitions;
    own
}

/// serde's error names no member where it had to look ahead, and the schema's does.
fn read<T: serde::de::DeserializeOwned>(given: Value, schema: &Value) -> Result<T, AppError> {
    T::deserialize(&given).map_err(|error| {
        let named = crate::verify::conforms(&given, schema)
            .err()
            .filter(|_| error.to_string().starts_with("invalid"));
        usage(named.unwrap_or(error.to_string()))
    })
}

pub(super) fn usage(error: impl std::fmt::Display) -> AppError {
    AppError::Usage(shorten(&error.to_string(), 400))
}

/// The last part of `name`, which is also its source's title. Only what some system would not take is changed.
pub(super) fn safe_name(name: &str) -> String {
    const LONGEST_STEM: usize = 150;
    let own = crate::render::printable(name.rsplit(['/', '\\']).next().unwrap_or_default());
    let own = own.replace([':', '*', '?', '"', '<', '>', '|', '\n'], "_");
    let (stem, end) = own.rsplit_once('.').unwrap_or((&own, "txt"));
    let stem = stem[..stem.floor_char_boundary(LONGEST_STEM)].trim_matches(['.', ' ', '~']);
    // A slug gets an ending where Windows keeps the name for a device.
    let first = stem.split('.').next().unwrap_or_default();
    let is_reserved = slug(first) == format!("{}-report", first.to_lowercase());
    let end = if end.len() <= 12 && end.chars().all(|c| c.is_ascii_alphanumeric()) && !end.is_empty() {
        end.to_owned()
    } else {
        slug(end)
    };
    format!("{}{stem}.{end}", if stem.is_empty() || is_reserved { "file-" } else { "" })
}

/// The safe name of each. Where two would be the same, their folders or else a number tell them apart.
pub(super) fn distinct_names(names: &[&str]) -> Vec<String> {
    let plain: Vec<String> = names.iter().map(|name| safe_name(name)).collect();
    let mut distinct: Vec<String> = Vec::new();
    for (name, own) in names.iter().zip(&plain) {
        let is_shared = plain.iter().filter(|other| *other == own).count() > 1;
        let wanted = if is_shared { safe_name(&name.replace(['/', '\\'], " - ")) } else { own.clone() };
        let (stem, end) = wanted.rsplit_once('.').unwrap_or((&wanted, ""));
        let mut choices = std::iter::once(wanted.clone()).chain((2..).map(|n| format!("{stem} ({n}).{end}")));
        distinct.extend(choices.find(|choice| !distinct.contains(choice)));
    }
    distinct
}

impl Upload {
    pub fn bytes(self) -> Result<(String, Vec<u8>), AppError> {
        let name = safe_name(&self.name);
        match (self.text, self.base64) {
            (Some(text), None) => Ok((name, text.into_bytes())),
            (None, Some(data)) => BASE64_STANDARD
                .decode(data)
                .map_err(|error| usage(format!("{name}: its base64 is not valid ({error})")))
                .map(|bytes| (name, bytes)),
            _ => Err(usage(format!("{name}: give either its text or its base64"))),
        }
    }

    pub(super) async fn sheet(
        self,
        app: &App,
        holding: Holding,
        given: Option<GivenLayout>,
    ) -> Result<Sheet, AppError> {
        let GivenLayout { columns, scale, date_order } = given.unwrap_or_default();
        let layout = Layout::read(&columns, scale, date_order.as_deref()).map_err(usage)?;
        let (name, bytes) = self.bytes()?;
        Ok(Sheet { layout, ..app.sheet(name, bytes, holding).await? })
    }
}

impl Hotels {
    pub async fn lodging(self, app: &App) -> Result<Lodging, AppError> {
        let Self { place, adults, rooms, currency, stars, budget, weights, .. } = self;
        if stars.is_some_and(|stars| !(1..=5).contains(&stars)) {
            return Err(usage("stars: give a number from 1 to 5"));
        }
        if self.top.is_some_and(|top| !(1..=200).contains(&top)) {
            return Err(usage("top: give a number from 1 to 200"));
        }
        Ok(Lodging {
            top: self.top.map(usize::from),
            reviews: self.max_reviews.map(usize::from),
            only: self.only.unwrap_or_default(),
            place,
            party: Party {
                check_in: Some(self.check_in),
                check_out: Some(self.check_out),
                adults,
                children: self.children.unwrap_or_default(),
                rooms,
                currency,
            },
            stars,
            wants: self.wants.unwrap_or_default(),
            budget,
            weights,
            shortlist: sheet_if_given(self.shortlist, app, Holding::Hotels, None).await?,
            own_reviews: sheet_if_given(self.reviews, app, Holding::Reviews, self.layout.clone()).await?,
            own_prices: sheet_if_given(self.prices, app, Holding::Prices, self.layout).await?,
            from: None,
        })
    }
}

async fn sheet_if_given(
    file: Option<Upload>,
    app: &App,
    holding: Holding,
    layout: Option<GivenLayout>,
) -> Result<Option<Sheet>, AppError> {
    match file {
        Some(file) => file.sheet(app, holding, layout).await.map(Some),
        None => Ok(None),
    }
}

/// What every kind may have, and what is its own.
pub(super) fn parse(mut request: Map<String, Value>) -> Result<(Common, Work), AppError> {
    let members = json!(schemars::schema_for!(Common));
    let common: Value = members["properties"]
        .as_object()
        .into_iter()
        .flatten()
        .filter_map(|(name, _)| request.remove_entry(name))
        .collect();
    let kind = request.entry("kind").or_insert("ask".into()).as_str().unwrap_or_default().to_owned();
    let is_source = |name: &&String| {
        ["docs", "urls", "from", "collection", "items", "sample", "web", "files"].contains(&name.as_str())
    };
    if let Some(name) = common
        .as_object()
        .and_then(|given| given.keys().find(is_source))
        .filter(|_| !READERS.contains(&kind.as_str()))
    {
        return Err(usage(format!("`{name}` is only for the kinds {}", READERS.join(", "))));
    }
    let own = schema_of_kind(&kind);
    check_names(&request, &own, &members)?;
    Ok((read(common, &members)?, read(request.into(), &own)?))
}

/// serde's own error would list only the kind's members, and leave out the common ones.
fn check_names(request: &Map<String, Value>, own: &Value, common: &Value) -> Result<(), AppError> {
    // An unknown kind has no schema, and is refused when the request is read.
    let Some(own) = own["properties"].as_object() else { return Ok(()) };
    let Some(unknown) = request.keys().find(|name| !own.contains_key(*name)) else { return Ok(()) };
    let common = common["properties"].as_object().into_iter().flat_map(Map::keys);
    let known: Vec<&str> = own.keys().chain(common).map(String::as_str).collect();
    Err(usage(match did_you_mean(unknown, known.iter().copied()) {
        Some(near) => format!("unknown field `{unknown}`; did you mean `{near}`?"),
        None => format!("unknown field `{unknown}`. This request may have: {}", known.join(", ")),
    }))
}

#[test]
fn an_unknown_member_is_told_of_the_common_ones_too() {
    let refusal = |name: &str| {
        let request = Map::from_iter([("question".into(), "Why?".into()), (name.into(), "quick".into())]);
        parse(request).err().unwrap().to_string()
    };
    assert!(refusal("dept").contains("did you mean `depth`"));
    assert!(refusal("model").contains("max_time") && refusal("model").contains("history"));
}
