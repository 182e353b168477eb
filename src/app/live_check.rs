//! `doctor --live`: whether every outside service still answers as we expect, told so that it can be pasted in public.

use serde::Serialize;

use super::App;
use super::doctor::{Check, probe_model};
use crate::domain::{CallStatus, Cause, Failure, Outcome};
use crate::net::smtp::Connection;

#[derive(Debug, Serialize)]
pub struct LiveHealth {
    pub version: &'static str,
    /// As in `linux x86_64`.
    pub system: String,
    /// Some service answered, none failed, and no key was rejected. A block is no failure, since it is of one address.
    pub ok: bool,
    pub checks: Vec<Check>,
}

impl App {
    pub async fn check_live(&self) -> LiveHealth {
        let context = self.context().ignoring_rests();
        let mut outcomes: Vec<(&'static str, Outcome<String>)> = Vec::new();
        for probed in context.probe_everything().await {
            outcomes.push((probed.name, probed.outcome.map(|()| "it answers as expected".to_owned())));
        }
        outcomes.push(("model", probe_model(&context, self.config.settings.model()).await));
        outcomes.push(("email", self.greet_mail_server().await));
        let is_fault =
            |failure: &Failure| failure.cause.status() == CallStatus::Error || failure.cause == Cause::BadKey;
        let ok = outcomes.iter().any(|(_, outcome)| outcome.is_ok())
            && !outcomes.iter().any(|(_, outcome)| outcome.as_ref().is_err_and(is_fault));
        let mut checks = Vec::new();
        for (name, outcome) in outcomes {
            let check = Check::of(name, outcome);
            checks.push(Check { detail: self.made_public(check.detail), ..check });
        }
        let system = format!("{} {}", std::env::consts::OS, std::env::consts::ARCH);
        LiveHealth { version: env!("CARGO_PKG_VERSION"), system, ok, checks }
    }

    /// Connects and logs in. Nothing is sent.
    async fn greet_mail_server(&self) -> Outcome<String> {
        let config = &self.config;
        let Some((smtp, sender)) = config.smtp.as_ref().zip(config.email_from.as_ref()) else {
            return Err(Failure::new(Cause::Unconfigured, "no mail can be sent")
                .remedy("Set CORROBORA_SMTP_URL and CORROBORA_EMAIL_FROM."));
        };
        if config.settings.offline && !crate::config::is_this_machine(&smtp.host) {
            return Err(Failure::new(
                Cause::Offline,
                "it is not on this machine, and --offline allows only loopback",
            ));
        }
        match Connection::open(smtp, sender).await {
            Ok(_) => Ok("it takes our login".to_owned()),
            Err(error) => Err(Failure::new(Cause::Unreachable, error.to_string())),
        }
    }

    /// A service's own words may repeat a key, the user's address, or the name of a machine of theirs.
    fn made_public(&self, text: String) -> String {
        let (config, settings) = (&self.config, &self.config.settings);
        let mut private: Vec<String> =
            config.network.contact.iter().chain(&config.email_from).cloned().collect();
        private.extend(config.smtp.as_ref().map(|smtp| smtp.host.clone()));
        private.extend(settings.travel.visa_table.as_ref().map(|path| path.display().to_string()));
        for url in settings.endpoints.values().chain(&config.network.proxy).chain(&settings.redis) {
            // A name of one word, such as "redis", gives nothing away, and is a word of our messages too.
            private.extend(url.host_str().filter(|host| host.contains(['.', ':'])).map(str::to_owned));
        }
        let mut text = config.secrets.scrub(text);
        for words in private {
            text = text.replace(&words, "[private]");
        }
        // Any other address or path is one that a server told us of.
        let is_place =
            |word: &str| word.contains("://") || word.contains('\\') || word.matches('/').count() > 1;
        text.split(' ')
            .map(|word| if is_place(word) { "[private]" } else { word })
            .collect::<Vec<_>>()
            .join(" ")
    }
}
