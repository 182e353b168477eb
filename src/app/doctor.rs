//! What is configured, and what works.

use futures_util::future::join_all;
use indicatif::DecimalBytes;
use serde::Serialize;

use super::App;
use crate::domain::{CallStatus, Cause, Failure, Outcome};
use crate::gateway::{Context, KNOWN_DOI, web_chain};
use crate::net::program::on_path;
use crate::providers::{self, SearchProvider, crossref, local_servers};
use crate::read::Hint;
use crate::store::{Index, StoreError, size_of};

/// Of a local server's models, so many are named.
const MODELS_SHOWN: usize = 5;

#[derive(Debug, Serialize)]
pub struct Health {
    pub version: &'static str,
    /// Whether a question about local files can be answered.
    pub ok: bool,
    /// Whether some provider of the chain answers.
    pub web: bool,
    /// The size of all the files in the home.
    pub home_bytes: u64,
    pub checks: Vec<Check>,
}

#[derive(Debug, Serialize)]
pub struct Check {
    pub name: &'static str,
    pub status: CallStatus,
    pub detail: String,
    pub remedy: Option<String>,
}

impl Check {
    pub(super) fn of(name: &'static str, outcome: Outcome<String>) -> Self {
        match outcome {
            Ok(detail) => Self { name, status: CallStatus::Ok, detail, remedy: None },
            Err(Failure { cause, message, remedy, .. }) => {
                Self { name, status: cause.status(), detail: message, remedy }
            }
        }
    }

    fn optional(name: &'static str, found: Option<String>, without: &str, remedy: &str) -> Self {
        let missing = || Failure::new(Cause::Unconfigured, without).remedy(remedy);
        Self::of(name, found.ok_or_else(missing))
    }

    fn essential(name: &'static str, outcome: Result<String, impl ToString>) -> Self {
        Self::of(name, outcome.map_err(|error| Failure::new(Cause::Invalid, error.to_string())))
    }
}

impl App {
    /// Makes one real call to each provider that is configured, so a paid one is paid for once.
    pub async fn doctor(&self) -> Health {
        let (config, context) = (&self.config, self.context().ignoring_rests());
        let hint = Hint { name: Some("check.txt".to_owned()), ..Hint::default() };
        let parsed = self.gateway.parse(b"This sentence is a check.".to_vec(), hint).await;
        let mut checks = vec![
            Check::essential("home", self.check_home().await),
            Check::essential(
                "parser",
                parsed.map(|_| format!("{} can be read", crate::read::format_names("and"))),
            ),
        ];
        let ok = checks.iter().all(|check| check.status == CallStatus::Ok);
        let tools = ["tesseract", "pdftoppm"].iter().all(|tool| on_path(tool).is_some());
        let proxy =
            config.network.proxy.as_ref().map(|proxy| proxy.host_str().unwrap_or_default().to_owned());
        let files: Vec<String> = config.files.iter().map(|path| path.display().to_string()).collect();
        let home_bytes = size_of(&config.home);
        checks.extend([
            Check::of(
                "size",
                Ok(format!(
                    "the home takes {}. `corrobora prune` frees what is unused",
                    DecimalBytes(home_bytes)
                )),
            ),
            Check::optional(
                "settings",
                (!files.is_empty()).then(|| files.join(", ")),
                "there is no corrobora.toml",
                "None is needed.",
            ),
            Check::of("strategy", Ok(format!("version {}", config.settings.strategy.version))),
            Check::optional(
                "ocr",
                tools.then(|| "scanned PDFs are read".to_owned()),
                "scanned PDFs are not read",
                "Install tesseract and pdftoppm.",
            ),
            Check::optional(
                "yt-dlp",
                on_path("yt-dlp").map(|path| path.display().to_string()),
                "videos are found by web search, and their captions by an unofficial route",
                "Install yt-dlp.",
            ),
            Check::optional(
                "email",
                config.smtp.as_ref().map(|smtp| smtp.host.clone()),
                "no mail can be sent",
                "Set CORROBORA_SMTP_URL and CORROBORA_EMAIL_FROM.",
            ),
            Check::optional(
                "contact",
                config.network.contact.as_ref().map(|_| self.gateway.user_agent()),
                "sites cannot tell who is asking",
                "Set CORROBORA_CONTACT to your e-mail address.",
            ),
        ]);
        checks.extend(proxy.map(|host| Check::of("proxy", Ok(host))));
        let models = self.gateway.find_models().await;
        checks.push(Check::of("local-models", models.map(|folder| folder.display().to_string())));
        checks.push(Check::of("model", probe_model(&context, config.settings.model()).await));
        if config.settings.model().is_none() {
            checks.extend(find_local_servers(&context).await);
        }
        let named = |provider: &&dyn SearchProvider| {
            config.settings.search.is_empty()
                || config.settings.search.iter().any(|name| name == provider.service().name)
        };
        let searches =
            join_all(providers::search_providers().filter(named).map(|provider| probe(&context, provider)))
                .await;
        let answers = |provider: &&dyn SearchProvider| {
            searches
                .iter()
                .any(|check| check.name == provider.service().name && check.status == CallStatus::Ok)
        };
        let web = web_chain(&config.settings).iter().any(answers);
        checks.extend(searches);
        if config.settings.search.is_empty() {
            checks.push(Check::of(
                crossref::SERVICE.name,
                context.is_retracted(KNOWN_DOI).await.map(|_| "it answers".to_owned()),
            ));
        }
        Health { version: env!("CARGO_PKG_VERSION"), ok, web, home_bytes, checks }
    }

    /// Reads both databases from end to end.
    async fn check_home(&self) -> Result<String, String> {
        let store = self.engine().map_err(|error| error.to_string())?.store();
        store.check().await.map_err(|error| error.to_string())?;
        let rebuildable = |error: StoreError| {
            format!("{error}. The index holds nothing that cannot be read again, so it may be deleted")
        };
        if let Some(index) = Index::existing(&self.home()).map_err(rebuildable)? {
            index.check().await.map_err(rebuildable)?;
        }
        Ok(self.config.home.display().to_string())
    }
}

async fn probe(context: &Context, provider: &'static dyn SearchProvider) -> Check {
    let found = context.probe_search(provider, "bridge", 1).await;
    Check::of(provider.service().name, found.map(|_| "it answers".to_owned()))
}

/// A line for each model server that is running on this machine, with the way to use it.
async fn find_local_servers(context: &Context) -> Vec<Check> {
    let mut checks = Vec::new();
    for server in &local_servers::ALL {
        let Ok(models) = context.local_models(server).await else { continue };
        let (name, label) = (server.service.name, server.service.label);
        checks.push(match models.first() {
            Some(first) => Check {
                name,
                status: CallStatus::Ok,
                detail: format!(
                    "{label} is running, with {}",
                    models[..models.len().min(MODELS_SHOWN)].join(", ")
                ),
                remedy: Some(format!("For prose, pass --model {name}:{first}")),
            },
            None => Check::optional(
                name,
                None,
                &format!("{label} is running, with no model that writes"),
                server.advice,
            ),
        });
    }
    checks
}

pub(super) async fn probe_model(context: &Context, model: Option<crate::config::Model>) -> Outcome<String> {
    use crate::domain::schema;
    let model = model.ok_or_else(|| {
        Failure::new(Cause::Unconfigured, "reports are made of quotes")
            .remedy("Choose one with --model for prose.")
    })?;
    let (system, schema) = ("Say hello.".to_owned(), schema::object(&[("greeting", schema::text())]));
    let errand = crate::gateway::LlmRequest {
        purpose: "A check",
        system,
        schema,
        max_tokens: 100,
        pack: &|_| "Hello.".to_owned(),
    };
    context
        .ask_model::<serde_json::Map<_, _>>(&model, errand)
        .await
        .map(|_| format!("{} answers", model.label))
}
