//! The step that gathers each candidate's reviews.

use futures_util::future::join_all;

use super::Brief;
use super::candidates::Candidates;
use super::digest::Digest;
use crate::domain::Outcome;
use crate::engine::{Job, StepResult};
use crate::gateway::{Cancelled, Context};
use crate::playbooks::counted;

pub const STEP: &str = "hotel-reviews";

/// Its output is a digest for each candidate.
pub async fn run(job: Job, context: Context) -> Outcome<StepResult> {
    let brief: Brief = job.input()?;
    let candidates = Candidates::of(&job)?;
    let fetch = async |hotel: &crate::playbooks::travel::venues::Venue| match hotel
        .first(|listing| listing.token.as_deref())
    {
        Some(token) if context.travel().has_google_hotels() => {
            context.travel().google_reviews(&hotel.name, token, brief.reviews).await
        }
        _ => (Default::default(), Ok(())),
    };
    let fetched = join_all(candidates.hotels.iter().map(fetch)).await;
    let own = brief.own_reviews.as_ref().map(|file| file.sighted(&job)).unwrap_or_default();
    let names = candidates.names();
    let mut sources = own.sources;
    let mut gaps = Vec::new();
    let mut hotels = candidates.hotels;
    for (hotel, (sighted, ended)) in hotels.iter_mut().zip(fetched) {
        gaps.extend(ended.err().map(|failure| failure.about("Reviews from Google Hotels")));
        sources.extend(sighted.sources);
        hotel.sightings.extend(sighted.sightings);
    }
    for sighting in own.sightings {
        let name = &sighting.listing.name;
        let mut named: Vec<_> = hotels
            .iter_mut()
            .filter(|hotel| hotel.sightings.iter().any(|known| names.is_same_name(name, &known.listing.name)))
            .collect();
        match named.as_mut_slice() {
            [only] => only.sightings.push(sighting),
            _ => gaps.push(
                crate::domain::Failure::new(
                    crate::domain::Cause::NotFound,
                    "they fit no one hotel of those compared, and were not used",
                )
                .about(format!("Your reviews of “{name}”")),
            ),
        }
    }
    let words = crate::playbooks::travel::Words::of(&job);
    let digests = context
        .compute(move |_: Cancelled<'_>| {
            hotels.iter().map(|hotel| Digest::of(hotel.sightings.iter(), words)).collect::<Vec<_>>()
        })
        .await?;
    let note = format!("Read {}", counted(digests.iter().map(|digest| digest.count).sum(), "review"));
    context.narrate(&note).await;
    Ok(StepResult { sources, ..StepResult::new(note, digests, gaps) })
}
