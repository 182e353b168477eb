//! The research loop. A round searches, reads and takes notes, and its review may add the next round.

use url::Url;

use super::Research;
use super::allowance::Allowance;
use super::notes::Notes;
use super::policy::Policy;
use super::researcher;
use super::state::{Assignment, Order, Round, Track};
use crate::config::Settings;
use crate::domain::Outcome;
use crate::engine::{Job, StepResult, StepSpec};
use crate::gateway::Context;
use crate::playbooks::ask::hop;
use crate::playbooks::{counted, web};

pub const REVIEW: &str = "review";

impl Round {
    /// The first round of a track. A lead's budget is split among the `tracks`, of which this one is at `place`.
    pub(super) fn first(
        research: &Research,
        track: Track,
        earlier: Vec<String>,
        place: usize,
        tracks: usize,
    ) -> Self {
        let left =
            research.manifest.as_ref().map(|manifest| Allowance::of(manifest.limits).share(place, tracks));
        Self { research: research.clone(), track, number: 0, earlier, left }
    }

    /// The steps that carry out `orders`. `tried` are the addresses that need not be read again.
    pub fn steps(&self, orders: &[Order], tried: &[Url], settings: &Settings) -> Vec<StepSpec> {
        let Research { plan, policy, .. } = &self.research;
        let mut steps = Vec::new();
        if self.shares_its_reading() {
            let searching = orders.iter().filter(|order| !order.queries.is_empty());
            steps.extend(
                searching.map(|order| web::search_step(&self.again(&order.name, "-"), &order.queries)),
            );
            let pages = policy.pages(self.number, settings);
            let read = web::read_step(&self.again(web::READ, "/"), "read", &steps, pages, tried);
            steps.push(read);
        }
        let needs = |steps: &[StepSpec]| -> Vec<String> {
            self.earlier.iter().cloned().chain(steps.iter().map(|step| step.path.clone())).collect()
        };
        if *policy == Policy::Model {
            let needs = needs(&steps);
            steps.extend(
                self.researchers(orders, settings).map(|step| StepSpec { needs: needs.clone(), ..step }),
            );
        } else if self.number == 0
            && plan.parts.is_empty()
            && plan.question.may_need_two_hops(&settings.strategy.answering)
        {
            steps.push(StepSpec {
                needs: needs(&steps),
                ..StepSpec::new(hop::STEP, hop::STEP, "read", plan).optional()
            });
        }
        if self.number + 1 < policy.rounds(settings) {
            let whole = Self { earlier: needs(&steps), ..self.clone() };
            let review = StepSpec::new(self.path(REVIEW), REVIEW, "review", &whole).optional();
            steps.push(StepSpec { needs: whole.earlier, ..review });
        }
        if self.number > 0 {
            for step in &mut steps {
                step.phase = "review".to_owned();
            }
        }
        steps
    }

    /// Whether all its searches share one budget of pages. A lead's researchers search and read for themselves.
    pub fn shares_its_reading(&self) -> bool {
        self.track != Track::Own
            && (self.research.manifest.is_none() || self.research.policy == Policy::Rules)
    }

    /// A researcher's step for each part that has an order.
    fn researchers(&self, orders: &[Order], settings: &Settings) -> impl Iterator<Item = StepSpec> {
        let mut parts: Vec<usize> = orders.iter().map(|order| order.part).collect();
        parts.sort_unstable();
        parts.dedup();
        let (count, actions) = (parts.len(), settings.research_effort().actions);
        parts.into_iter().enumerate().map(move |(place, part)| {
            let own = || orders.iter().filter(|order| order.part == part);
            let assignment = Assignment {
                round: self.clone(),
                part,
                searches: own().flat_map(|order| &order.queries).map(|query| query.text.clone()).collect(),
                links: own().flat_map(|order| order.links.clone()).collect(),
                allowance: self.left.map_or(Allowance::steps(actions), |left| left.share(place, count)),
            };
            let path = format!("{}/part-{}", self.path(researcher::STEP), part + 1);
            StepSpec::new(path, researcher::STEP, "research", assignment).optional()
        })
    }

    fn path(&self, kind: &str) -> String {
        let track = if self.track == Track::Own { "-own" } else { "" };
        self.again(&format!("{kind}{track}"), "-")
    }

    fn again(&self, name: &str, joint: &str) -> String {
        match self.number {
            0 => name.to_owned(),
            1 => format!("{name}{joint}again"),
            number => format!("{name}{joint}again-{number}"),
        }
    }
}

/// Ends a round: asks the policy what is still wanted, and adds a round for that.
pub async fn review(job: Job, context: Context) -> Outcome<StepResult> {
    let (mut round, notes): (Round, Vec<Notes>) = (job.input()?, job.outputs(researcher::STEP)?);
    let latest = || notes.iter().filter(|notes| notes.round == round.number);
    let left = round.left.map(|left| latest().fold(left, |left, notes| left.without(notes.used)));
    let is_led_by_model = round.research.policy == Policy::Model;
    let ending = if round.track == Track::Web
        && round.shares_its_reading()
        && round.number == 0
        && no_search_answered(&job)?
    {
        Some("No search provider answered, so there is no second round")
    } else if is_led_by_model && round.number > 0 && latest().all(|notes| notes.found.is_empty()) {
        Some("Nothing new is arriving, so the research ends")
    } else if is_led_by_model && latest().all(|notes| notes.remark.is_some() && notes.actions == 0) {
        Some("There is nothing to research")
    } else if is_led_by_model && (context.has_spent_half() || left.is_some_and(|left| left.is_spent())) {
        Some("The budget for research is spent, and the rest is kept for writing")
    } else {
        None
    };
    if let Some(note) = ending {
        context.narrate(note).await;
        return Ok(StepResult::new(note, (), Vec::new()));
    }

    let review = round.research.policy.review(&job, &context, &round, &notes).await?;
    let mut note = format!("{} still open", counted(review.orders.len(), "sub-question"));
    let mut next = Vec::new();
    if !review.orders.is_empty() {
        context.narrate(&note).await;
        note.extend(review.orders.iter().map(|order| format!("\n{}", order.described(true))));
        (round.number, round.left) = (round.number + 1, left);
        let mut tried = web::tried(&job)?;
        tried.extend(job.sources().filter_map(|source| source.uri().parse().ok()));
        next = round.steps(&review.orders, &tried, &job.settings);
    }
    Ok(StepResult { next, ..StepResult::new(note, (), review.gaps) })
}

fn no_search_answered(job: &Job) -> Outcome<bool> {
    Ok(job.outputs::<serde::de::IgnoredAny>(web::SEARCH)?.is_empty())
}
