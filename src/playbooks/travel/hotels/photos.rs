//! Photos of each hotel: copied where the licence allows it, and otherwise linked to.

use std::collections::HashSet;
use std::sync::Arc;

use futures_util::future::join_all;
use serde_json::json;

use super::candidates::Candidates;
use crate::domain::{Gap, Image, Outcome, Source};
use crate::engine::{File, Job, StepResult};
use crate::gateway::Context;
use crate::playbooks::counted;
use crate::playbooks::travel::Words;
use crate::playbooks::travel::venues::Venue;
use crate::providers::commons::{Photo, SERVICE};

pub const STEP: &str = "hotel-photos";
const PHOTOS_EACH: usize = 2;

/// Its output is the images of each candidate.
pub async fn run(job: Job, context: Context) -> Outcome<StepResult> {
    let candidates = Candidates::of(&job)?;
    let found = join_all(candidates.hotels.iter().map(|hotel| fetch(&context, &candidates, hotel))).await;
    let mut all = Vec::new();
    let mut gaps = Vec::new();
    let mut files = Vec::new();
    let mut sources = Vec::new();
    let mut seen = HashSet::new();
    for (hotel, (photos, failed)) in candidates.hotels.iter().zip(found) {
        let (mut images, mut credits) = (Vec::new(), Vec::new());
        gaps.extend(failed);
        for (photo, copy) in photos
            .into_iter()
            .filter(|(_, copy)| copy.as_ref().is_none_or(|copy| seen.insert(copy.sha256().to_owned())))
        {
            let credit = [
                photo.author.clone().map(|author| Words::of(&job).say("photo_by", &[("author", &author)])),
                photo.licence.clone(),
            ]
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join(", ");
            images.push(Image {
                source: copy.as_ref().map(|copy| copy.id().clone()),
                caption: Words::of(&job).say("photo", &[("credit", &credit)]),
                page: photo.page.clone(),
            });
            if let Some(copy) = copy {
                let name = format!(
                    "{}.{}",
                    &copy.sha256()[..12],
                    copy.text().split(['/', ';']).nth(1).unwrap_or("img")
                );
                credits.push(json!({"file": name, "title": photo.title, "author": photo.author, "licence": photo.licence, "page": photo.page}));
                files.push((format!("photos/{}/{name}", hotel.id), File::Image(copy.id().clone())));
                sources.push(copy);
            }
        }
        if !credits.is_empty() {
            files.push((format!("photos/{}/credits.json", hotel.id), File::Json(credits.into())));
        }
        let linked = hotel.all(|listing| listing.image.clone()).take(1);
        images.extend(linked.map(|(sighting, page)| Image {
            source: None,
            caption: Words::of(&job).say("photo_linked", &[("source", &sighting.by)]),
            page,
        }));
        all.push(images);
    }
    let note = format!("Saved {}", counted(sources.len(), "photo"));
    context.narrate(&note).await;
    Ok(StepResult { sources, files, ..StepResult::new(note, all, gaps) })
}

async fn fetch(
    context: &Context,
    candidates: &Candidates,
    hotel: &Venue,
) -> (Vec<(Photo, Option<Arc<Source>>)>, Vec<Gap>) {
    let (file, names) = (hotel.first(|listing| listing.commons.as_deref()), candidates.names());
    let photos =
        match context.travel().find_photos(file, &format!("{} {}", hotel.name, candidates.town)).await {
            Ok(photos) => photos,
            Err(failure) => return (Vec::new(), vec![failure.about(SERVICE.label)]),
        };
    // Many hotels are named after a sight or a street, of which there are far more photos.
    let is_of_it = |photo: &Photo| {
        names.is_named_in(&hotel.name, &photo.title.replace('.', " "))
            && (names.words(&hotel.name).len() > 2 || crate::domain::folded(&photo.title).contains("hotel"))
    };
    let (mut found, mut gaps) = (Vec::new(), Vec::new());
    for photo in photos.into_iter().filter(|photo| file.is_some() || is_of_it(photo)).take(PHOTOS_EACH) {
        let copy =
            if photo.may_be_copied() { context.travel().download_photo(&photo).await } else { Ok(None) };
        let copy = copy
            .map_err(|failure| gaps.push(failure.about(format!("The photo “{}”", photo.title))))
            .ok()
            .flatten();
        found.push((photo, copy));
    }
    (found, gaps)
}
