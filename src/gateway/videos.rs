//! Finding videos and reading their captions: by the user's yt-dlp, or else by YouTube's direct route.

use std::sync::Arc;
use std::time::Duration;

use chrono::Utc;
use serde_json::Value;
use url::Url;

use super::Context;
use super::call::{Answer, Call};
use crate::domain::{Capability, Cause, Document, Failure, Origin, Outcome, Source, Spend, Usd};
use crate::net::program::{self, Ran};
use crate::net::{Response, is_loopback};
use crate::providers::youtube::{self, SERVICE};
use crate::providers::yt_dlp::{self, Video};
use crate::read::captions;

const PROGRAM: &str = "yt-dlp";
const DEADLINE: Duration = Duration::from_secs(90);
/// yt-dlp connects wherever a page leads it, outside our address policy, so it is given only these sites.
const SITES: [&str; 4] = ["youtube.com", "youtu.be", "vimeo.com", "dailymotion.com"];

impl Context {
    pub fn is_video(&self, url: &Url) -> bool {
        let site = url.domain().unwrap_or_default().trim_start_matches("www.").trim_start_matches("m.");
        let is_configured = self
            .scope
            .settings
            .endpoints
            .get(SERVICE.endpoint)
            .is_some_and(|own| own.origin() == url.origin());
        (SITES.contains(&site) || is_configured)
            && (youtube::video_id(url).is_some() || SITES[2..].contains(&site))
    }

    /// `None` if yt-dlp is not installed, or could not reach YouTube from here.
    pub async fn search_videos(&self, query: &str) -> Option<Outcome<Vec<Video>>> {
        let settings = &self.scope.settings;
        if program::on_path(PROGRAM).is_none()
            || settings.offline
            || settings.endpoints.contains_key(SERVICE.endpoint)
        {
            return None;
        }
        let call = Call {
            price: Spend::call(Usd(0)),
            ..Call::new(Capability::Videos, PROGRAM, query.to_owned(), &query)
        };
        let work = async {
            let found: Value = yt_dlp::json(&run_yt_dlp(self, yt_dlp::search(query)).await?.stdout)?;
            Ok(Answer::new(
                found["entries"].as_array().into_iter().flatten().filter_map(yt_dlp::video).collect(),
            ))
        };
        Some(self.call(call, work).await.map(|answer| answer.value))
    }

    pub async fn transcript(&self, video: &Video) -> Outcome<Arc<Source>> {
        let has_program = program::on_path(PROGRAM).is_some();
        let call = Call {
            price: Spend::call(Usd(0)),
            allowed: self.reach(is_loopback(&video.url)).check_url(&video.url),
            ..Call::new(
                Capability::Videos,
                if has_program { PROGRAM } else { SERVICE.label },
                video.url.to_string(),
                &video.url,
            )
        };
        let work = async {
            let (text, video) = if has_program {
                captions_by_program(self, video).await?
            } else {
                captions_directly(self, video).await?
            };
            let transcript = captions::transcript(&text).ok_or_else(youtube::no_captions)?;
            let document = Document {
                title: Some(video.title),
                author: video.channel,
                published: video.published,
                ..transcript
            };
            Ok(Answer::with_sources(
                (),
                vec![Arc::new(Source::new(video.url.to_string(), Origin::Video, document, Utc::now()))],
            ))
        };
        self.call(call, work).await?.sources.pop().ok_or_else(youtube::no_captions)
    }
}

async fn captions_by_program(context: &Context, video: &Video) -> Outcome<(String, Video)> {
    let details: Value = yt_dlp::json(&run_yt_dlp(context, yt_dlp::details(&video.url)).await?.stdout)?;
    let track = yt_dlp::best_track(&details).ok_or_else(youtube::no_captions)?;
    let text = run_yt_dlp(context, yt_dlp::captions(&video.url, &track))
        .await?
        .file
        .ok_or_else(youtube::no_captions)?;
    Ok((
        text,
        Video {
            url: video.url.clone(),
            title: video.title.clone(),
            ..yt_dlp::video(&details).unwrap_or(video.clone())
        },
    ))
}

async fn captions_directly(context: &Context, video: &Video) -> Outcome<(String, Video)> {
    let id = youtube::video_id(&video.url)
        .ok_or_else(|| Failure::new(Cause::Unreadable, "it is not on YouTube").remedy("Install yt-dlp."))?;
    let endpoint = context.endpoint(&SERVICE)?;
    let videos = Capability::Videos;
    let key =
        context.send(videos, &SERVICE, youtube::watch_request(&endpoint, &id), youtube::parse_key).await?;
    let request = youtube::player_request(&endpoint, &key, &id, &context.gateway.config.youtube_client);
    let (request, channel) = context
        .send(videos, &SERVICE, request, |response| youtube::parse_player(response, &endpoint))
        .await?;
    let text = |response: &Response| match response.status {
        200 if !response.body.is_empty() => Ok(String::from_utf8_lossy(&response.body).into_owned()),
        200 | 429 => Err(youtube::refused()),
        _ => Err(response.failure()),
    };
    Ok((context.send(videos, &SERVICE, request, text).await?, Video { channel, ..video.clone() }))
}

/// One at a time in a process, since YouTube blocks an address that asks much.
async fn run_yt_dlp(context: &Context, arguments: Vec<String>) -> Outcome<Ran> {
    let path = program::on_path(PROGRAM)
        .ok_or_else(|| Failure::new(Cause::Unconfigured, "yt-dlp is not installed"))?;
    let _alone = context.gateway.flights.join(PROGRAM).await;
    let proxy = context.gateway.config.network.proxy.as_ref();
    if let Some(proxy) = proxy {
        context.check_trust(proxy, false)?;
    }
    match program::run(&path, &arguments, proxy, DEADLINE).await? {
        ran if ran.succeeded && !yt_dlp::is_blocked(&ran.stderr) => Ok(ran),
        ran => Err(yt_dlp::failure(
            &ran.stderr,
            &program::run(&path, &["--version".to_owned()], None, DEADLINE).await?.stdout,
        )),
    }
}
