//! Sends reports by mail, through a queue that survives a crash and never sends one twice by itself.

use std::time::Duration;

use chrono::Utc;

use super::{App, AppError};
use crate::config::{Config, Smtp, is_this_machine};
use crate::domain::{Money, Report, sha256_hex, slug};
use crate::net::smtp::{self, Connection, Mail, Undelivered};
use crate::render;
use crate::store::{Delivery, Letter, Lock};

/// Earlier reports in which a hotel's last price is looked for.
const LOOKED_BACK: usize = 10;

/// In one go, and in all.
const ATTEMPTS: [u32; 2] = [3, 12];
const USUAL_INTERVAL: Duration = Duration::from_secs(1);

/// A mail that is ready to be confirmed.
pub struct Parcel {
    pub to: Vec<String>,
    mission: String,
    /// What it is a mail of.
    once: String,
    mail: Mail,
}

impl Parcel {
    /// `page` is the report as HTML, to be attached. `alerts` are the reasons for sending it now.
    pub fn new(to: Vec<String>, report: &Report, page: String, alerts: &[String]) -> Self {
        let (text, html) = render::email(report, alerts);
        let subject = match (alerts.first(), report.data.get("changes")) {
            (Some(alert), _) => alert.clone(),
            (None, Some(_)) => format!("Changed: {}", report.heading()),
            (None, None) => report.heading().to_owned(),
        };
        Self {
            to,
            mission: report.id.to_string(),
            once: sha256_hex(&page),
            mail: Mail {
                subject,
                text,
                html,
                attachment: (format!("{}.html", slug(report.heading())), page),
            },
        }
    }

    pub fn details(&self) -> String {
        let (name, page) = &self.mail.attachment;
        format!(
            "To: {}\nSubject: {}\nAttached: {name} ({} kB)\n\n{}",
            self.to.join(", "),
            self.mail.subject,
            page.len().div_ceil(1_000),
            self.mail.text
        )
    }
}

/// Refuses beforehand what could only fail once the research is done.
pub(super) fn check(config: &Config, to: &[String]) -> Result<(), AppError> {
    to.iter()
        .try_for_each(|address| smtp::mailbox(address).map(drop))
        .map_err(|problem| AppError::Usage(format!("--email: {problem}")))?;
    if to.is_empty() { Ok(()) } else { server(config).map(drop) }
}

fn server(config: &Config) -> Result<(&Smtp, &str), AppError> {
    let usage = |problem: &str| AppError::Usage(problem.to_owned());
    let smtp = config.smtp.as_ref().ok_or_else(|| {
        usage("mail needs a server. Set CORROBORA_SMTP_URL, as in smtp://user:password@host:587")
    })?;
    let from = config
        .email_from
        .as_deref()
        .ok_or_else(|| usage("mail needs a sender. Set CORROBORA_EMAIL_FROM to your address"))?;
    smtp::mailbox(from).map_err(|problem| usage(&format!("email_from: {problem}")))?;
    if config.settings.offline && !is_this_machine(&smtp.host) {
        return Err(usage("the mail server is not on this machine, and --offline allows only loopback"));
    }
    Ok((smtp, from))
}

impl App {
    /// A line for each hotel whose price for a night is below `limit` and was not before, or has fallen further.
    pub async fn price_alerts(&self, report: &Report, limit: &Money) -> Result<Vec<String>, AppError> {
        let lowest = |report: &Report| -> Vec<(String, Money)> {
            let hotels = report.data["hotels"].as_array().into_iter().flatten();
            let price = |hotel: &serde_json::Value| {
                let price = Some(&hotel["prices"][0]).filter(|price| price["currency"] == *limit.currency)?;
                Some((
                    hotel["name"]["value"].as_str()?.to_owned(),
                    Money {
                        amount: price["per_night"].as_str()?.parse().ok()?,
                        currency: limit.currency.clone(),
                    },
                ))
            };
            hotels.filter_map(price).collect()
        };
        // A price that was missing last time, as in an outage, has not fallen by coming back.
        let (mut before, mut since) = (Vec::new(), report.data["changes"]["since"].clone());
        for _ in 0..LOOKED_BACK {
            let Ok(id) = serde_json::from_value(since) else { break };
            let Ok((earlier, _)) = self.engine()?.report(&id).await else { break };
            before.extend(lowest(&earlier));
            since = earlier.data["changes"]["since"].clone();
        }
        let has_fallen = |(name, now): &(String, Money)| {
            now.amount < limit.amount
                && before
                    .iter()
                    .find(|(other, _)| other == name)
                    .is_none_or(|(_, then)| then.amount > now.amount)
        };
        Ok(lowest(report)
            .into_iter()
            .filter(has_fallen)
            .map(|(name, now)| format!("{name} is now {now} a night, below {limit}"))
            .collect())
    }

    /// Queues it for each recipient who has not had it, sends what is queued, and says how each of its letters stands.
    pub async fn mail(&self, parcel: Parcel) -> Result<Vec<Letter>, AppError> {
        let (sender, mut letters) = (server(&self.config)?.1.to_owned(), Vec::new());
        for recipient in parcel.to.iter().map(|address| address.trim().to_owned()) {
            let message = parcel.mail.bytes(&sender, &recipient).map_err(AppError::Usage)?;
            let (mission, subject) = (parcel.mission.clone(), parcel.mail.subject.clone());
            letters.push((
                Letter {
                    number: 0,
                    mission,
                    sender: sender.clone(),
                    recipient,
                    subject,
                    state: Delivery::Queued,
                    attempts: 0,
                    error: None,
                    updated_at: Utc::now(),
                },
                message,
            ));
        }
        let post = move |tx: &mut crate::store::Tx<'_>| {
            letters
                .iter()
                .map(|(letter, message)| tx.post(&parcel.once, letter, message))
                .collect::<Result<Vec<_>, _>>()
        };
        let numbers = self.engine()?.store().write(post).await?;
        let mut all = self.outbox(true, None).await?;
        all.retain(|letter| numbers.contains(&letter.number));
        Ok(all)
    }

    /// Every letter. With `send`, those that are queued are tried first, and so is the one to be sent `again`.
    pub async fn outbox(&self, send: bool, again: Option<i64>) -> Result<Vec<Letter>, AppError> {
        let store = self.engine()?.store();
        let lock = Lock::outbox(&self.home(), Duration::from_secs(if send { 300 } else { 0 })).await?;
        let mut letters = store.read(|tx| tx.letters()).await?;
        if let Some(number) = again.filter(|number| {
            !letters.iter().any(|letter| letter.number == *number && letter.state != Delivery::Sent)
        }) {
            return Err(AppError::Usage(format!(
                "there is no unsent letter {number}. `corrobora outbox` lists them"
            )));
        }
        let mut last =
            letters.iter().filter(|letter| letter.attempts > 0).map(|letter| letter.updated_at).max();
        for letter in letters.iter_mut().filter(|_| lock.is_some()) {
            if Some(letter.number) == again {
                (letter.state, letter.attempts) = (Delivery::Queued, 0);
            } else if letter.state == Delivery::Sending {
                // Whoever was sending it held the lock, and so has died.
                (letter.state, letter.error) =
                    (Delivery::OutcomeUnknown, Some("its process ended while it was being sent".to_owned()));
                self.note(letter).await?;
            }
            for attempt in 0..ATTEMPTS[0] {
                if send && letter.state == Delivery::Queued {
                    let pause = self.config.rate_limits.get("email").copied().unwrap_or(USUAL_INTERVAL)
                        * 2_u32.pow(attempt);
                    tokio::time::sleep(
                        last.and_then(|last| pause.checked_sub((Utc::now() - last).to_std().ok()?))
                            .unwrap_or_default(),
                    )
                    .await;
                    self.attempt(letter).await?;
                    last = Some(Utc::now());
                }
            }
        }
        Ok(letters)
    }

    async fn attempt(&self, letter: &mut Letter) -> Result<(), AppError> {
        let (smtp, number) = (server(&self.config)?.0, letter.number);
        let message = self.engine()?.store().read(move |tx| tx.message(number)).await?;
        letter.attempts += 1;
        let sent = match Connection::open(smtp, &letter.sender).await {
            Ok(connection) => {
                letter.state = Delivery::Sending;
                self.note(letter).await?;
                connection.send(&letter.sender, &letter.recipient, &message).await
            }
            Err(undelivered) => Err(undelivered),
        };
        crate::config::failpoint::abort_at("after-send");
        letter.error = sent.as_ref().err().map(|error| self.config.secrets.scrub(error.to_string()));
        letter.state = match sent {
            Ok(()) => Delivery::Sent,
            Err(Undelivered::Passing(_)) if letter.attempts < ATTEMPTS[1] => Delivery::Queued,
            Err(Undelivered::Unknown(_)) => Delivery::OutcomeUnknown,
            Err(_) => Delivery::Failed,
        };
        self.note(letter).await
    }

    async fn note(&self, letter: &Letter) -> Result<(), AppError> {
        let letter = letter.clone();
        Ok(self.engine()?.store().write(move |tx| tx.update_letter(&letter)).await?)
    }
}
