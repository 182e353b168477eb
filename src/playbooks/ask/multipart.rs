//! A question of several parts: each is answered under its own heading.

use serde_json::json;

use super::draft::Draft;
use super::inquiry::Inquiry;
use super::outcome::MAX_CLOSEST;
use super::plan::{Plan, part_id};
use super::single;
use crate::domain::{Claim, Phrases};
use crate::retrieve::parts::{Part, parts};

/// `None` for a question of one part.
pub fn draft(inquiry: &Inquiry<'_>, plan: &Plan) -> Option<Draft> {
    let parts = parts(&plan.question, plan.this_year);
    let room = inquiry.strategy.synthesis.screen_bytes.checked_div(parts.len())?;
    let drafts = parts.iter().map(|part| single::draft(inquiry, &plan.for_part(part.question.clone()), room));
    Some(joined(plan, &parts, drafts.collect(), room))
}

/// Joins the parts' drafts into one, giving each about `room` bytes.
pub fn joined(plan: &Plan, parts: &[Part], drafts: Vec<Draft>, room: usize) -> Draft {
    let phrases = Phrases::of(plan.lang);
    let (mut whole, mut is_any_answered) = (Draft::default(), false);
    for (place, (part, mut draft)) in parts.iter().zip(drafts).enumerate() {
        is_any_answered |= !draft.summary.is_empty();
        // What another part has quoted is quoted again only where it is this one's best.
        let is_new = |claim: &Claim| !whole.summary.iter().any(|said| said.text.contains(&claim.text));
        let later = draft.summary.split_off(draft.summary.len().min(1));
        draft.summary.extend(later.into_iter().filter(is_new));
        let mut claims = within(draft.summary, room);
        if claims.is_empty() {
            whole.unanswered.push(part_id(place));
            whole.unanswered_parts.push(part.title.clone());
            draft.closest.truncate(1);
            let text = if draft.closest.is_empty() { &phrases.not_found } else { &phrases.closest_one };
            claims.push(Claim::computed(
                text.clone(),
                "no passage was sure to answer",
                json!({"question": part.title}),
            ));
            claims.extend(draft.closest.clone());
            whole.closest.extend(
                draft.closest.into_iter().filter(|claim| !whole.closest.contains(claim)).collect::<Vec<_>>(),
            );
        }
        let claims = draft.answer.map(|short| Claim { is_answer: true, ..short }).into_iter().chain(claims);
        for claim in claims {
            // The part's heading takes the place of its own, such as the name of a thing that is compared.
            let context = claim.context.clone().or(claim.group.clone());
            whole.summary.push(Claim { group: Some(part.title.clone()), context, ..claim });
        }
        whole.conflicts.extend(draft.conflicts);
        whole.copies.extend(draft.copies);
        whole.respellings.extend(draft.respellings);
        whole.missing.extend(draft.missing);
        whole.ranking.extend(draft.ranking);
    }
    if is_any_answered {
        whole.closest.clear();
    } else {
        whole.summary.clear();
        whole.unanswered_parts.clear();
        whole.closest.truncate(MAX_CLOSEST);
        whole.unanswered = plan.sub_questions.iter().map(|sub| sub.id.clone()).collect();
    }
    whole
}

/// The first claim, and as many more as fit in `room` bytes. The steps of one procedure are not parted.
pub fn within(claims: Vec<Claim>, room: usize) -> Vec<Claim> {
    let (mut kept, mut bytes) = (Vec::new(), 0);
    for claim in claims {
        bytes += claim.text.len();
        let is_step =
            claim.context.as_ref().is_some_and(|number| number.parse::<u32>().is_ok_and(|number| number > 1));
        if bytes > room && !kept.is_empty() && !is_step {
            break;
        }
        kept.push(claim);
    }
    kept
}
