//! Checks a business idea and what is assumed about it, and makes a mission of it.

use super::{App, AppError, Question};
use crate::domain::{Industry, MissionId, Place, shorten};
use crate::engine::Owned;
use crate::playbooks::market::{self, Assumed, Market};

/// As the user put it.
#[derive(Debug, Clone, Default)]
pub struct Idea {
    pub question: Question,
    pub place: Option<String>,
    pub names: Vec<String>,
    pub industry: Option<String>,
    /// Each like `price=30`.
    pub assume: Vec<String>,
    /// An earlier brief. All but its assumptions stays as it was.
    pub recalculate: Option<MissionId>,
}

impl App {
    pub async fn market(&self, idea: Idea, id: Option<MissionId>) -> Result<Owned, AppError> {
        if let Some(earlier) = idea.recalculate {
            return self.recalculate(earlier, &idea.assume, id).await;
        }
        let usage =
            |flag: &'static str| move |problem: String| AppError::Usage(format!("--{flag}: {problem}"));
        let place = idea.place.as_deref().map(Place::find).transpose().map_err(usage("where"))?;
        let names =
            idea.names.iter().flat_map(|names| names.split(',')).filter(|name| !name.trim().is_empty());
        let mut domains =
            names.map(market::domain_names).collect::<Result<Vec<_>, _>>().map_err(usage("names"))?.concat();
        let mut seen = std::collections::HashSet::new();
        domains.retain(|name| seen.insert(name.clone()));
        let unknown = |words: &str| {
            format!(
                "no industry is known as {:?}. Try plainer words, or a NAICS or NACE code such as 722515 or I5610",
                shorten(words, 80)
            )
        };
        let industry = idea
            .industry
            .map(|words| Industry::find(&words).ok_or_else(|| unknown(&words)))
            .transpose()
            .map_err(usage("industry"))?;
        let mut assumed = Assumed::default();
        idea.assume.iter().try_for_each(|given| assumed.set(given)).map_err(usage("assume"))?;
        let market = Market {
            ask: self.checked(idea.question).await?,
            place,
            domains,
            industry,
            assumed,
            recalculate: None,
        };
        self.create(market::KIND, &market.ask.question, &market, self.settings_with_model("")?, id).await
    }

    async fn recalculate(
        &self,
        earlier: MissionId,
        assume: &[String],
        id: Option<MissionId>,
    ) -> Result<Owned, AppError> {
        let (report, task) = (self.engine()?.report(&earlier).await?.0, self.engine()?.task(&earlier).await?);
        let stored =
            serde_json::from_value::<Market>(task.input).ok().filter(|_| report.data["evidence"].is_object());
        let Some(mut market) = stored else {
            return Err(AppError::Usage(format!(
                "mission {earlier} is no market brief that can be worked out again. Write a new brief"
            )));
        };
        for given in assume {
            market.assumed.set(given).map_err(|problem| AppError::Usage(format!("--assume: {problem}")))?;
        }
        market.recalculate = Some(earlier);
        let settings = crate::config::Settings {
            perplexity: false,
            lang: Some(report.lang),
            ..self.config.settings.clone()
        };
        self.create(market::KIND, &market.ask.question, &market, settings, id).await
    }
}
