//! Videos about each hotel, and what is said in them.

use futures_util::future::join_all;

use super::candidates::Candidates;
use crate::answer::{self, Polarity};
use crate::domain::{Cause, Claim, Gap, Lang, Outcome, PartKind, Source};
use crate::engine::{Job, StepResult};
use crate::gateway::Context;
use crate::playbooks::travel::Words;
use crate::playbooks::travel::venues::Venue;
use crate::playbooks::{counted, web};
use crate::providers::yt_dlp::Video;

pub const SEARCH: &str = "hotel-videos";
pub const TRANSCRIPTS: &str = "hotel-transcripts";
/// YouTube blocks a client that searches for many more hotels than this.
const MOST_HOTELS: usize = 8;

/// Its output is a video for each candidate that has one.
pub async fn search(job: Job, context: Context) -> Outcome<StepResult> {
    let candidates = Candidates::of(&job)?;
    let (names, is_blocked) = (candidates.names(), tokio::sync::Mutex::new(false));
    let find = async |hotel: &Venue| {
        let (query, mut gaps) = (format!("{} {} hotel review", hotel.name, candidates.town), Vec::new());
        let by_program = match &mut *is_blocked.lock().await {
            true => None,
            is_blocked => context.search_videos(&query).await.inspect(|found| *is_blocked = found.is_err()),
        };
        let videos = match by_program
            .and_then(|found| found.map_err(|failure| gaps.push(failure.about("yt-dlp"))).ok())
        {
            Some(videos) => videos,
            None => on_the_web(&job, &context, &query, &mut gaps).await,
        };
        // A chain's hotels differ only by their town.
        (
            videos
                .into_iter()
                .find(|video| names.is_named_in(&hotel.name, &video.title) && names.is_town_in(&video.title)),
            gaps,
        )
    };
    let (videos, gaps): (Vec<Option<Video>>, Vec<Vec<Gap>>) =
        join_all(candidates.hotels.iter().take(MOST_HOTELS).map(find)).await.into_iter().unzip();
    let note = format!("Found {}", counted(videos.iter().flatten().count(), "video"));
    context.narrate(&note).await;
    Ok(StepResult::new(note, videos, gaps.concat()))
}

async fn on_the_web(job: &Job, context: &Context, query: &str, gaps: &mut Vec<Gap>) -> Vec<Video> {
    let searched = context
        .search(&web::query(&format!("{query} video youtube"), Lang::EN, &job.settings, job.today()), false)
        .await;
    gaps.extend(searched.gaps);
    let videos = searched.hits.into_iter().filter(|hit| context.is_video(&hit.url));
    videos
        .filter_map(|hit| {
            Some(Video { title: hit.title?, url: hit.url, channel: hit.author, published: hit.published })
        })
        .collect()
}

/// Its output is, for each candidate, what its video says or else a link to that.
pub async fn transcripts(job: Job, context: Context) -> Outcome<StepResult> {
    let videos: Vec<Option<Video>> = job.outputs(SEARCH)?.pop().unwrap_or_default();
    let (mut said, mut gaps, mut sources, mut is_blocked) =
        (vec![Vec::new(); videos.len()], Vec::new(), Vec::new(), false);
    for (claims, video) in said.iter_mut().zip(videos).filter_map(|(claims, video)| Some((claims, video?))) {
        if !is_blocked {
            match context.transcript(&video).await {
                Ok(source) => {
                    *claims = remarks(&source, Words::of(&job));
                    sources.push(source);
                }
                Err(failure) => {
                    is_blocked = failure.cause == Cause::Challenge;
                    gaps.push(failure.about(format!("The transcript of “{}”", video.title)));
                }
            }
        }
        if claims.is_empty() {
            claims.push(Claim {
                link: Some(video.url),
                ..Claim::computed(
                    Words::of(&job).say("video", &[("title", &video.title)]),
                    "a search result",
                    serde_json::json!({}),
                )
            });
        }
    }
    Ok(StepResult {
        sources: sources.clone(),
        ..StepResult::new(format!("Read {}", counted(sources.len(), "transcript")), said, gaps)
    })
}

/// The plainest praise and the plainest complaint.
fn remarks(transcript: &Source, words: Words) -> Vec<Claim> {
    let chunks = transcript
        .document()
        .parts
        .iter()
        .filter(|part| part.kind == PartKind::Paragraph)
        .filter_map(|part| transcript.quote(part.range()));
    let judged: Vec<_> = chunks.map(|quote| (answer::sentiment(quote.text()).opinions, quote)).collect();
    let plainest = |polarity| {
        let said =
            judged.iter().flat_map(|(opinions, quote)| opinions.iter().map(move |opinion| (opinion, quote)));
        said.filter(|(opinion, _)| opinion.polarity == polarity && opinion.plainness >= 1.)
            .max_by(|a, b| a.0.plainness.total_cmp(&b.0.plainness))
            .map(|(_, quote)| quote.clone())
    };
    let mut quotes: Vec<_> =
        [Polarity::Positive, Polarity::Negative].into_iter().filter_map(plainest).collect();
    quotes.dedup();
    let claim = |quote: crate::domain::Quote| Claim {
        context: Some(words.text("in_a_video")),
        link: crate::render::moment(transcript.uri(), &quote),
        ..Claim::quoted(quote)
    };
    quotes.into_iter().map(claim).collect()
}
