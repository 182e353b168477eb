//! Indexing or forgetting a folder, forgetting a hotel, pruning the home, and trusting a settings file.

use std::path::{Path, PathBuf};
use std::time::Duration;

use chrono::Utc;
use serde::Serialize;

use super::{App, AppError};
use crate::config::{Environment, TrustedFiles, read_file};
use crate::domain::{Capability, folded, path_text};
use crate::engine::{Pruned, Pruning};
use crate::gateway::{IndexProgress, IndexedFolder};
use crate::playbooks::travel::Names;
use crate::store::{Index, PricedHotel, write_atomically};

#[derive(Serialize)]
pub struct ForgottenFolder {
    pub path: PathBuf,
    pub files: usize,
    /// Those of them that read it still hold the snapshots that their reports rest on.
    pub missions: Vec<crate::domain::MissionId>,
}

#[derive(Serialize)]
pub struct ForgottenHotel {
    /// Each spelling and place under which it was known.
    pub hotels: Vec<PricedHotel>,
    pub prices: usize,
}

impl App {
    /// Reads and embeds the files ahead of any question.
    pub async fn index_ahead(
        &self,
        paths: &[PathBuf],
        progress: &dyn Fn(IndexProgress),
    ) -> Result<IndexedFolder, AppError> {
        let mut roots = Vec::new();
        for path in paths {
            roots.push(
                path.canonicalize().map_err(|error| {
                    AppError::Usage(format!("{}: {error}. Check the path", path.display()))
                })?,
            );
        }
        self.context()
            .index_ahead(&roots, self.config.settings.lang, progress)
            .await
            .map_err(AppError::Outside)
    }

    /// Takes the file, or all the files under the folder, out of the index. It need not exist any more.
    pub async fn forget_folder(&self, path: &Path) -> Result<ForgottenFolder, AppError> {
        let path = full_path(path);
        let unknown =
            || AppError::Usage(format!("nothing under {} is in the index. Check the path", path.display()));
        let index = Index::existing(&self.home())?.ok_or_else(unknown)?;
        let names: Vec<String> = index.files(path_text(&path)).await?.into_keys().collect();
        if names.is_empty() {
            return Err(unknown());
        }
        let files = names.len();
        index.forget(names).await?;
        let folder = path.clone();
        let missions = self.engine()?.store().read(move |tx| tx.readers_of(&folder)).await?;
        Ok(ForgottenFolder { path, files, missions })
    }

    /// Removes every price of the hotel, whether it was seen on the web or imported.
    pub async fn forget_hotel(&self, name: &str, place: Option<&str>) -> Result<ForgottenHotel, AppError> {
        let store = self.engine()?.store();
        let place = place.map(folded);
        let mut hotels = store.read(|tx| tx.priced_hotels()).await?;
        hotels.retain(|known| {
            let names = Names::new(&known.place);
            let is_there = place.as_ref().is_none_or(|place| known.place.is_empty() || known.place == *place);
            is_there && names.words(&known.hotel) == names.words(name)
        });
        if hotels.is_empty() {
            return Err(AppError::Usage(format!(
                "no price of {name:?} is in the history. Give its name as a report does"
            )));
        }
        let mut places: Vec<&str> =
            hotels.iter().map(|known| known.place.as_str()).filter(|place| !place.is_empty()).collect();
        places.sort_unstable();
        places.dedup();
        if places.len() > 1 {
            let places = places.join(", ");
            return Err(AppError::Usage(format!(
                "hotels of that name are in several places: {places}. Choose one with --place"
            )));
        }
        let forgotten = hotels.clone();
        let prices =
            store.write(move |tx| forgotten.iter().map(|hotel| tx.forget_prices(hotel)).sum()).await?;
        store.shrink().await?;
        Ok(ForgottenHotel { hotels, prices })
    }

    /// With `older_than`, missions that have not changed for so long go too.
    pub async fn prune(&self, older_than: Option<Duration>, is_dry_run: bool) -> Result<Pruned, AppError> {
        let now = Utc::now();
        let expiry =
            Capability::REMOTE.map(|capability| (capability, now - self.config.lifetime(capability))).into();
        let missions_before = older_than.map(|age| now - age);
        Ok(self.engine()?.prune(Pruning { expiry, missions_before, is_dry_run }).await?)
    }
}

/// As the index spells it. Of a path that is gone, the part that still exists is resolved.
fn full_path(path: &Path) -> PathBuf {
    let absolute = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    for ancestor in absolute.ancestors() {
        if let (Ok(real), Ok(rest)) = (ancestor.canonicalize(), absolute.strip_prefix(ancestor)) {
            return real.components().chain(rest.components()).collect();
        }
    }
    absolute
}

/// Trusts the settings file as it now is, or stops trusting it, and gives its full path. It reads no other
/// settings, since those may be what is wrong.
pub fn set_trust(path: &Path, is_trusted: bool) -> Result<PathBuf, AppError> {
    let home = Environment::of_process().home()?;
    let path = full_path(&if path.is_dir() { path.join("corrobora.toml") } else { path.to_owned() });
    let mut trusted = TrustedFiles::read(&home)?;
    if is_trusted {
        trusted.add(&read_file(&path)?);
    } else if !trusted.remove(&path) {
        return Err(AppError::Usage(format!("{} was not trusted", path.display())));
    }
    write_atomically(&TrustedFiles::path(&home), format!("{:#}\n", serde_json::json!(trusted)).as_bytes())?;
    Ok(path)
}
