//! A lead's actions that ask data services: trends, domain names and official statistics.

use std::sync::Arc;

use super::notebook::Observation;
use super::notes::Note;
use crate::config::Tool;
use crate::domain::{Cause, Failure, Industry, Lang, Outcome, Place, Source, shorten};
use crate::gateway::Context;
use crate::playbooks::domains;
use crate::playbooks::figures::{self, Figures};

const MOST_TERMS: usize = 3;

pub async fn run(
    context: &Context,
    tool: Tool,
    input: &str,
    place: &str,
    lang: Lang,
) -> Outcome<(Observation, Vec<Arc<Source>>)> {
    let slip = |problem: String| Failure::new(Cause::Invalid, problem);
    let items: Vec<&str> = input.split(',').map(str::trim).filter(|item| !item.is_empty()).collect();
    let place = || (!place.is_empty()).then(|| Place::find(place).map_err(slip)).transpose();
    let figures = match tool {
        Tool::MarketSnapshot => {
            let place = place()?.ok_or_else(|| slip("it needs a place".to_owned()))?;
            let industry = Industry::find(input);
            let mut figures = figures::snapshot(context, &place, industry.as_slice(), lang).await?;
            if industry.is_none() && !items.is_empty() {
                let unknown =
                    Failure::new(Cause::NotFound, "no industry code is known for the words that were tried");
                figures.gaps.push(unknown.about("Figures by industry"));
            }
            figures
        }
        _ if items.is_empty() => return Err(slip("it needs an input".to_owned())),
        Tool::Trends => {
            // A term is shown in the report, so links are dropped and long terms are cut.
            let plain =
                items.iter().filter(|term| !term.contains('%') && !crate::verify::has_own_link(term, ""));
            let terms: Vec<String> = plain.take(MOST_TERMS).map(|term| shorten(term, 60)).collect();
            figures::trends(context, &terms, place()?.as_ref(), lang).await?
        }
        _ => {
            let names = items.iter().map(|name| domains::domain_names(name)).collect::<Result<Vec<_>, _>>();
            domains::domains(context, &names.map_err(slip)?.concat(), lang).await
        }
    };
    let Figures { claims, chart, gaps, sources, .. } = figures;
    let cited = claims.into_iter().filter(|claim| !claim.quotes.is_empty());
    let notes = cited.map(|claim| Note::Figure(Box::new(claim))).collect();
    Ok((Observation { notes, chart, gaps, ..Observation::default() }, sources))
}
