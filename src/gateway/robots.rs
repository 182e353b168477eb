//! Asks each site's robots.txt once, and obeys it.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use texting_robots::Robot;
use tokio::sync::OnceCell;
use url::Url;

use super::Context;
use super::call::{Answer, Call};
use super::exchange::Deadline;
use super::page::{MAX_REDIRECTS, follow};
use super::walls::SAVE_IT;
use crate::domain::{Capability, Cause, Failure, Outcome};
use crate::net::{Reach, Request};

/// RFC 9309 asks that at least 500 KiB be read.
const ROBOTS_BYTES: usize = 512 << 10;

/// Each site's rules, asked for once in a step.
pub(super) type RobotsMemo = Mutex<HashMap<url::Origin, Arc<OnceCell<Outcome<Option<Robot>>>>>>;

impl Context {
    pub(super) async fn obey_robots(&self, url: &Url, reach: Reach) -> Outcome<()> {
        let memo = Arc::clone(self.robots.lock().entry(url.origin()).or_default());
        let load = async || {
            let file = follow(url, "/robots.txt")?;
            let call = Call::new(Capability::Robots, "web", file.to_string(), &(&file, reach.private));
            let rules =
                self.call(call, async { download_robots(self, file, reach).await.map(Answer::new) }).await?;
            Ok(Robot::new("corrobora", rules.value.as_bytes()).ok())
        };
        match memo.get_or_init(load).await {
            Ok(Some(robot)) if !robot.allowed(url.as_str()) => {
                Err(Failure::new(Cause::Robots, "the site's robots.txt forbids reading it").remedy(SAVE_IT))
            }
            Ok(_) => Ok(()),
            Err(failure) => Err(failure.clone()),
        }
    }
}

/// By RFC 9309: a site without the file allows everything, and one that cannot be asked, nothing.
async fn download_robots(context: &Context, mut url: Url, reach: Reach) -> Outcome<String> {
    let mut deadline = Deadline::new(context.gateway.config.network.timeout);
    for _ in 0..=MAX_REDIRECTS / 2 {
        match context.hop(Request::get(url.clone()), Capability::Robots, reach, &mut deadline).await {
            Ok(response) => match response.redirect() {
                Some(location) => url = follow(&url, location)?,
                None => {
                    let body = &response.body[..response.body.len().min(ROBOTS_BYTES)];
                    return Ok(String::from_utf8_lossy(body).into_owned());
                }
            },
            Err(failure) if matches!(failure.cause, Cause::Server | Cause::Timeout | Cause::Dropped) => {
                let message = format!("its robots.txt could not be checked: {}", failure.message);
                return Err(Failure::new(failure.cause, message).remedy("Try again later."));
            }
            Err(failure) if matches!(failure.cause, Cause::NoNetwork | Cause::Unreachable) => {
                return Err(failure);
            }
            Err(_) => break,
        }
    }
    Ok(String::new())
}
