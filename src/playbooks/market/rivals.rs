//! The competitors' pages, and the table of their plans.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use futures_util::future::join_all;
use regex::Regex;
use serde::{Deserialize, Serialize};
use serde_json::json;
use url::Url;

use super::plan::Plan;
use super::price_plans::{Period, PricePlan, Terms, price_plans};
use super::{WORDING, money, pattern};
use crate::domain::{
    Block, Cell, Claim, Hit, Lang, Outcome, PartKind, Section, SectionKind, Source, folded, median, shorten,
};
use crate::engine::{Job, StepResult};
use crate::gateway::{Cancelled, Context};
use crate::playbooks::web;

pub const STEP: &str = "market-rivals";
const MOST_COMPETITORS: usize = 8;
const PLANS_EACH: usize = 6;

/// Matches the folded title, or the address, of a page that only writes about sellers.
static ABOUT_OTHERS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^(whats?|which|cual)\b|\b\d+ (best|mejores)\b|\btop \d|\b(vs|versus|alternatives|review|how much|how to|cuanto)\b|/(blog|news|articles?|forums?|threads?|wiki|r|\d{4}/\d\d)/",
    )
});
static ARTICLE_DATA: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#""@type"\s*:\s*\[?\s*"(NewsArticle|BlogPosting|DiscussionForumPosting|QAPage)""#)
});

/// Reads the pages that the user named, and the best of those found. Each is read whole, since a price tag is seldom in
/// the main text.
pub async fn run(job: Job, context: Context) -> Outcome<StepResult> {
    let (mut urls, pages): (Vec<Url>, usize) = job.input()?;
    let hits: Vec<Hit> = job.outputs::<Vec<Hit>>(web::SEARCH)?.concat();
    urls.extend(
        web::choose(hits, urls.iter().map(crate::domain::canonical_url).collect(), pages, 1)
            .into_iter()
            .map(|hit| hit.url),
    );
    let outcomes = join_all(urls.iter().map(|url| context.read_whole_page(url))).await;
    Ok(web::tally(urls.iter().zip(outcomes.into_iter().map(|outcome| outcome.map(Some)))))
}

pub struct Competitor {
    page: Arc<Source>,
    plans: Vec<PricePlan>,
}

/// The sellers among the pages: each gives plans of its own, and was named by the user or is on the subject.
pub async fn competitors(
    context: &Context,
    plan: &Plan,
    pages: Vec<Arc<Source>>,
) -> Outcome<Vec<Competitor>> {
    let (topic, named) = (plan.idea.topic(), plan.market.ask.urls.clone());
    let work = move |_: Cancelled<'_>| {
        let mut competitors = Vec::new();
        for page in pages.into_iter().filter(|page| !is_about_others(page)) {
            // "Best ..." begins a roundup's title more often than a seller's.
            let is_a_roundup = ["best ", "the best ", "mejores ", "los mejores "]
                .iter()
                .any(|words| folded(page.title()).starts_with(words));
            if named.iter().any(|url| url.as_str() == page.uri()) || (!is_a_roundup && is_on(&topic, &page)) {
                let mut plans = price_plans(&page);
                plans.truncate(PLANS_EACH);
                if !plans.is_empty() {
                    competitors.push(Competitor { page, plans });
                }
            }
        }
        competitors.truncate(MOST_COMPETITORS);
        competitors
    };
    context.compute(work).await
}

fn is_about_others(page: &Source) -> bool {
    let path = Url::parse(page.uri()).map(|url| url.path().to_lowercase()).unwrap_or_default();
    ABOUT_OTHERS.is_match(&folded(page.title()))
        || ABOUT_OTHERS.is_match(&path)
        || ARTICLE_DATA.is_match(page.text())
}

/// Whether it has most of the idea's words outside its menus, which name everything.
fn is_on(topic: &[String], page: &Source) -> bool {
    let parts =
        page.document().parts.iter().filter(|part| !matches!(part.kind, PartKind::Item | PartKind::Code));
    let texts = parts.filter_map(|part| page.text().get(part.range())).chain([page.title()]);
    super::has_most_of(topic, &texts.collect::<Vec<_>>().join(" "))
}

impl Competitor {
    pub fn name(&self) -> String {
        let title = shorten(self.page.title(), 60);
        self.page.site().map_or(title.clone(), |site| format!("{title} ({site})"))
    }

    pub fn record(&self) -> serde_json::Value {
        json!({"name": self.page.title(), "source": self.page.id(), "plans": self.plans})
    }
}

/// A price's terms in words, as in "a month, per user".
fn terms_told(terms: &Terms, lang: Lang) -> String {
    let period = terms.period.map(|period| WORDING.say(lang, period.key(), &[]));
    let unit = terms.unit.as_ref().map(|unit| WORDING.say(lang, "per_unit", &[("unit", unit)]));
    period.into_iter().chain(unit).map(|words| format!(" {words}")).collect()
}

pub fn table(competitors: &[Competitor], lang: Lang) -> Section {
    let mut section = Section::new(SectionKind::Topic, WORDING.say(lang, "competitors", &[]));
    let mut rows = Vec::new();
    for competitor in competitors {
        for (place, plan) in competitor.plans.iter().enumerate() {
            let price = money(plan.price, Some(plan.currency), lang) + &terms_told(&plan.terms, lang);
            rows.push(vec![
                Cell::Text(if place == 0 { competitor.name() } else { String::new() }),
                Cell::Text(plan.name.clone()),
                Cell::Claims(section.add([Claim::stated(price, vec![plan.quote.clone()])])),
            ]);
        }
    }
    let head = ["who", "plan", "price"].map(|key| WORDING.say(lang, key, &[])).into();
    section.blocks.push(Block::Table { head, rows });
    section
}

/// What the competitors charge, over the plans that can be compared.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct GoingRate {
    /// The least, the median and the greatest.
    pub prices: [rust_decimal::Decimal; 3],
    pub currency: String,
    pub terms: Terms,
    pub claim: Claim,
}

/// The going rate in the largest group of plans with one currency and unit. Subscriptions of several periods are
/// converted to a month.
pub fn going_rate(competitors: &[Competitor], lang: Lang) -> Option<GoingRate> {
    let mut groups: BTreeMap<_, Vec<&PricePlan>> = BTreeMap::new();
    for plan in competitors.iter().flat_map(|competitor| &competitor.plans) {
        let period =
            plan.terms.period.map(|period| if period.in_a_year().is_some() { Period::Month } else { period });
        groups.entry((plan.currency, Terms { period, ..plan.terms.clone() })).or_default().push(plan);
    }
    let sellers = |plans: &[&PricePlan]| {
        plans.iter().map(|plan| plan.quote.source()).collect::<std::collections::HashSet<_>>().len()
    };
    let ((currency, mut terms), plans) =
        groups.into_iter().max_by_key(|(_, plans)| (sellers(plans), plans.len()))?;
    let is_mixed = plans.iter().any(|plan| plan.terms != plans[0].terms);
    if !is_mixed {
        terms = plans[0].terms.clone();
    }
    let comparable = |plan: &&PricePlan| match plan.terms.period.and_then(Period::in_a_year) {
        Some(payments) if is_mixed => (plan.price * payments / rust_decimal::Decimal::from(12)).round_dp(2),
        _ => plan.price,
    };
    let mut sorted: Vec<_> = plans.iter().map(comparable).collect();
    sorted.sort();
    let prices = [*sorted.first()?, median(&sorted)?, *sorted.last()?];
    let [low, middle, high] = prices.map(|price| money(price, Some(currency), lang));
    let mut text = WORDING.say(
        lang,
        if plans.len() == 1 { "only_price" } else { "going_rate" },
        &[
            ("low", &low),
            ("median", &middle),
            ("high", &high),
            ("terms", &terms_told(&terms, lang)),
            ("plans", &plans.len()),
            ("sellers", &sellers(&plans)),
        ],
    );
    if is_mixed {
        text += &format!(" {}", WORDING.say(lang, "converted", &[]));
    }
    let others = competitors.iter().map(|competitor| competitor.plans.len()).sum::<usize>() - plans.len();
    if others > 0 {
        text += &format!(" {}", WORDING.say(lang, "not_compared", &[("others", &others)]));
    }
    let claim = Claim {
        quotes: plans.iter().map(|plan| plan.quote.clone()).collect(),
        ..Claim::computed(
            text,
            "the median of the plans with one currency and unit, for one period",
            json!({"prices": sorted}),
        )
    };
    Some(GoingRate { prices, currency: currency.to_owned(), terms, claim })
}
