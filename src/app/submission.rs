//! Makes a mission of a client's request, which can read no path that was not granted.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};

use super::request::{self, Options, Sources, Upload, Work, usage};
use super::{App, AppError, Holding, Idea, Question, TripFile};
use crate::config::Choice;
use crate::domain::{Caps, MissionId, cell};
use crate::engine::Owned;
use crate::store::write_atomically;

const MOST_FILES: usize = 200;

impl App {
    /// Stores the mission as queued. `usual` is what is read if the request names nothing.
    pub(super) async fn submit(
        &self,
        request: Map<String, Value>,
        usual: &Sources,
    ) -> Result<Owned, AppError> {
        let (common, work) = request::parse(request)?;
        let (app, id) = (self.with_options(&common.settings)?, MissionId::generate(chrono::Utc::now()));
        let begin = async {
            app.begin(work, app.sources(common.sources, common.files, usual, &id)?, id.clone()).await
        };
        begin.await.inspect_err(|_| drop(self.home().remove_uploads(&id)))
    }

    fn with_options(&self, options: &Options) -> Result<Self, AppError> {
        let flag = |(key, value): (&String, &Value)| {
            Choice::named(
                key,
                &value
                    .as_array()
                    .map_or(cell(value), |items| items.iter().map(cell).collect::<Vec<_>>().join(",")),
            )
        };
        let mut config = self.config.with(
            json!(options)
                .as_object()
                .into_iter()
                .flatten()
                .filter(|(_, value)| !value.is_null())
                .map(flag)
                .collect(),
        )?;
        config.settings.caps = Caps::tighter(config.settings.caps, self.config.settings.caps);
        Ok(Self { config: config.into(), ..self.clone() })
    }

    fn sources(
        &self,
        mut named: Sources,
        files: Vec<Upload>,
        usual: &Sources,
        id: &MissionId,
    ) -> Result<Question, AppError> {
        if named.docs.is_none()
            && named.urls.is_empty()
            && named.from.is_empty()
            && named.collection.is_none()
            && named.items.is_empty()
            && !named.sample
            && files.is_empty()
        {
            named = Sources { web: named.web.or(usual.web.filter(|web| *web)), ..usual.clone() };
        }
        if files.len() > MOST_FILES {
            return Err(usage(format!(
                "send at most {MOST_FILES} files. Put more in a folder, and grant that with --docs"
            )));
        }
        let mut docs =
            named.docs.iter().flatten().map(|path| self.granted_path(path)).collect::<Result<Vec<_>, _>>()?;
        let names = request::distinct_names(&files.iter().map(|file| file.name.as_str()).collect::<Vec<_>>());
        for (place, (file, name)) in files.into_iter().zip(names).enumerate() {
            let (_, bytes) = file.bytes()?;
            // Some file systems take two names that differ in their case for one.
            let path = [name.clone(), format!("{place}/{name}")]
                .map(|name| self.home().uploads(id).join(name))
                .into_iter()
                .find(|path| !path.exists())
                .unwrap_or_default();
            write_atomically(&path, &bytes)?;
            docs.push(path);
        }
        Ok(Question {
            docs,
            urls: named.urls,
            from: named.from,
            collection: named.collection,
            items: named.items,
            sample: named.sample,
            web: named.web,
            ..Question::default()
        })
    }

    /// The refusal is the same whether or not the path exists.
    pub fn granted_path(&self, path: &Path) -> Result<PathBuf, AppError> {
        let Some(granted) = &self.granted else { return Ok(path.to_owned()) };
        let mut readings = granted.iter().filter_map(|folder| folder.join(path).canonicalize().ok());
        readings.find(|full| granted.iter().any(|folder| full.starts_with(folder))).ok_or_else(|| {
            usage(format!(
                "{:?} is not in a folder that the server was granted with --docs",
                path.display().to_string()
            ))
        })
    }

    async fn begin(&self, work: Work, sources: Question, id: MissionId) -> Result<Owned, AppError> {
        let (asked, id) = (|text| Question { text, ..sources.clone() }, Some(id));
        match work {
            Work::Ask { question, history, columns, plan, plan_only } => {
                let (history, columns) = (history.unwrap_or_default(), columns.unwrap_or_default());
                let plan_only = plan_only.unwrap_or_default();
                self.ask(Question { history, columns, plan, plan_only, ..asked(question) }, id).await
            }
            Work::Lead { question } => {
                self.lead(asked(question), self.manifest(None, &sources.from).await?, id).await
            }
            Work::Market { question, place, industry, names, assume, recalculate } => {
                self.market(
                    Idea {
                        question: asked(question),
                        place,
                        industry,
                        names: names.unwrap_or_default(),
                        assume: assume.unwrap_or_default(),
                        recalculate,
                    },
                    id,
                )
                .await
            }
            Work::Audit { report } => {
                let (name, bytes) = report.bytes()?;
                self.audit(&name, bytes, &sources.docs, id).await
            }
            Work::Hotels(hotels) => self.hotels(hotels.lodging(self).await?, id).await,
            Work::Reviews { file, layout } => {
                self.reviews(file.sheet(self, Holding::Reviews, layout).await?, id).await
            }
            Work::Prices { file, currency, layout } => {
                self.prices(file.sheet(self, Holding::Prices, layout).await?, currency.as_deref(), id).await
            }
            Work::Trip { trip } => {
                self.trip(&TripFile::read(&Value::Object(trip).to_string()).map_err(usage)?, id).await
            }
            Work::Agent { agent, payload } => self.consult(&agent, payload, id).await,
        }
    }
}
