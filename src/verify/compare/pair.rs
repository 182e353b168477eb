//! Decides on a pair of statements: by rule first, and then by the model.

use super::super::statement::Statement;
use super::figures::{self, Figures};
use super::{Comparison, Kind, Label};
use crate::config::Judging;
use crate::domain::Lang;
use crate::text::lexicon::Lexicon;
use crate::text::quantity::Quantity;
use crate::text::scorers::{Inference, Judgement};

pub struct Pair<'a> {
    pub a: Statement<'a>,
    pub b: Statement<'a>,
    /// The greater share of one's words that the other has.
    pub overlap: f32,
    pub figures: Figures,
    pub rules: &'a Judging,
}

impl Pair<'_> {
    pub fn compare(&self, model: Option<&dyn Inference>) -> Comparison {
        let found = self.with_figures_aligned(model);
        if self.is_english()
            && found.label != Label::Conflict
            && model.is_some_and(|model| self.is_plainly_refuted(model))
        {
            return Comparison::conflict(Kind::Meaning);
        }
        found
    }

    fn is_english(&self) -> bool {
        self.a.lang == Lang::EN && self.b.lang == Lang::EN
    }

    /// The model is also asked about the pair as it stands, except where it is known to err: it takes amounts of
    /// different things, and the opposite effects on different things, for a contradiction.
    fn is_plainly_refuted(&self, model: &dyn Inference) -> bool {
        let Self { a, b, rules, .. } = self;
        let has_amount = a.quantities.iter().any(|found| !found.is_date() && !found.is_limit());
        let is_unmatched = |own: &Quantity| b.counterpart(own).is_none() && b.rivals(own).next().is_some();
        let has_other_number = a.quantities.iter().any(|own| own.is_bare() && is_unmatched(own));
        let is_same_wording =
            a.share_in(b) >= rules.same_statement && (self.figures == Figures::None || has_other_number);
        let breaks_limit = a.quantities.iter().any(|own| own.is_limit() && is_unmatched(own));
        let is_other_event = match self.figures {
            Figures::Apart if breaks_limit => a.other_period(b),
            Figures::Apart => has_amount || a.share_in(b) < rules.same_figure,
            _ => false,
        };
        // A sentence that opens with a pronoun need share no word with the one that names its subject.
        let is_related =
            self.overlap >= rules.relevant || Lexicon::of(b.lang).pronouns.after(b.text).is_some();
        (!has_amount || is_same_wording || breaks_limit)
            && !is_other_event
            && !a.opposes(b)
            && (a.quantities.is_empty() || breaks_limit || !a.other_names(b))
            && is_related
            && model.judge(b.text, a.text).is_some_and(|judgement| judgement.contradict >= rules.refutation)
    }

    fn with_figures_aligned(&self, model: Option<&dyn Inference>) -> Comparison {
        let Self { a, b, overlap, figures, rules } = self;
        // "Raises" and "lowers" look like a contradiction to a model even when their objects differ.
        let other_object = a.opposes(b) && *overlap < rules.same_figure;
        if *figures == Figures::Apart || *overlap < rules.relevant || other_object {
            return Comparison::UNRELATED;
        }
        let ruled = self.by_rules();
        // Where only the figures differ, a model has nothing to add.
        let same_words = a.share_in(b).min(b.share_in(a)) >= 1. && !a.other_names(b);
        let settled = same_words && *figures != Figures::None && ruled != Comparison::UNRELATED;
        if settled || !self.is_english() {
            return ruled;
        }
        model.and_then(|model| self.by_model(model, ruled)).unwrap_or(ruled)
    }

    fn by_rules(&self) -> Comparison {
        let Self { a, b, rules, .. } = self;
        let reversed = a.reverses(b);
        let related = self.overlap >= rules.same_figure && !a.other_names(b);
        let alike = related && self.overlap >= rules.same_statement && !a.hedges(b) && !b.hedges(a);
        match self.figures {
            Figures::Clash(kind) if related && !reversed => Comparison::conflict(kind),
            Figures::Match | Figures::None if reversed && alike => Comparison::conflict(Kind::Polarity),
            _ if reversed || a.opposes(b) => Comparison::UNRELATED,
            Figures::Match if related => Comparison::AGREE,
            Figures::None if alike && a.share_in(b) >= rules.same_statement && a.quantities.is_empty() => {
                Comparison::AGREE
            }
            _ => Comparison::UNRELATED,
        }
    }

    /// `ruled` is what the rules made of it. `None` if the model failed.
    fn by_model(&self, model: &dyn Inference, ruled: Comparison) -> Option<Comparison> {
        let hypothesis = figures::aligned(&self.a, &self.b);
        let judgement = model.judge(self.b.text, &hypothesis)?;
        let entailed = judgement.entail >= self.rules.agreement;
        let contradicted = judgement.contradict >= self.rules.contradiction;
        let conflict = match self.figures {
            Figures::Clash(kind) | Figures::Differ(kind) => {
                let confirmed = ruled.label == Label::Conflict && !contradicted;
                (confirmed || self.figures_of_one_thing(model, kind, judgement)?).then_some(kind)
            }
            _ if ruled.label == Label::Conflict && !entailed => ruled.kind,
            _ if contradicted && !entailed => {
                self.contradiction_holds(model, &hypothesis, judgement)?.then_some(Kind::Meaning)
            }
            Figures::Match if ruled == Comparison::AGREE => return Some(ruled),
            _ if entailed => return Some(Comparison::AGREE),
            _ => None,
        };
        Some(conflict.map_or(Comparison::UNRELATED, Comparison::conflict))
    }

    /// Whether the differing figures are of one thing, and so conflict. They are if `b` backs `a` once `a` is given
    /// the figures of `b`. `aligned` is the model's judgement of that.
    fn figures_of_one_thing(&self, model: &dyn Inference, kind: Kind, aligned: Judgement) -> Option<bool> {
        let Self { a, b, rules, .. } = self;
        let repeated = |share| a.share_in(b) >= share && !a.other_names(b);
        let backed = match kind {
            Kind::Date => aligned.entail >= rules.same_event,
            _ => aligned.entail >= rules.same_amount && repeated(rules.same_figure),
        };
        let needed = if self.sets_a_limit() { rules.contradiction } else { rules.refutation };
        let worth_asking = self.sets_a_limit() || repeated(rules.same_statement);
        Some(backed || (worth_asking && model.judge(b.text, a.text)?.contradict >= needed))
    }

    /// Whether `a` says "more than" or "less than", which the model reads well.
    fn sets_a_limit(&self) -> bool {
        self.a.quantities.iter().any(Quantity::is_limit) && !self.a.other_names(&self.b)
    }

    /// Whether to trust a contradiction that the model found. Few shared words, or amounts of different things, can
    /// mislead it, but seldom in both directions, so a doubtful pair is also judged in reverse.
    fn contradiction_holds(
        &self,
        model: &dyn Inference,
        hypothesis: &str,
        judgement: Judgement,
    ) -> Option<bool> {
        let Self { a, b, rules, .. } = self;
        if self.sets_a_limit() && self.figures == Figures::None && judgement.contradict >= rules.refutation {
            return Some(true);
        }
        let has_amount = a.quantities.iter().any(|found| !found.is_date() && !found.is_ordinal());
        if has_amount
            && (judgement.contradict < rules.refutation || a.share_in(b) < rules.relevant_with_amount)
        {
            return Some(false);
        }
        let doubtful = has_amount || self.overlap < rules.one_way;
        Some(!doubtful || model.judge(hypothesis, b.text)?.contradict >= rules.contradiction_back)
    }
}
