//! Named sets of files, pages and earlier reports, which last and can be asked again and again.

use std::path::Path;

use futures_util::StreamExt;

use super::ask::{existing, page_address};
use super::request::{distinct_names, safe_name};
use super::{App, AppError, Question, Read};
use crate::domain::{MissionId, path_text, shorten};
use crate::read::MAX_BYTES;
use crate::store::collections::{Collection, Item, ItemKind, ItemState};
use crate::store::{StoreError, write_atomically};

const MOST_ITEMS: usize = 1_000;
const LONGEST_NAME: usize = 60;

pub enum Addition {
    /// A file that was sent. Its name may have folders in it.
    Sent {
        name: String,
        bytes: Vec<u8>,
    },
    /// A file on this machine, of which a copy is kept.
    Copied {
        name: String,
        path: std::path::PathBuf,
    },
    Page(String),
    Report(MissionId),
}

/// What a question of a collection reads.
#[derive(Default)]
pub(super) struct Chosen {
    pub docs: Vec<std::path::PathBuf>,
    pub urls: Vec<String>,
    pub reports: Vec<MissionId>,
}

impl App {
    pub fn collections(&self) -> Result<Vec<Collection>, AppError> {
        Ok(self.home().all_collections()?)
    }

    pub async fn collection(&self, name: &str) -> Result<Collection, AppError> {
        check_name(name)?;
        let unknown = || AppError::NoCollection(shorten(name, LONGEST_NAME));
        let mut collection = self.home().collection(name).read()?.ok_or_else(unknown)?;
        for item in collection.items.iter_mut().filter(|item| item.kind == ItemKind::Report) {
            let is_there = match item.target.parse() {
                Ok(id) => self.engine()?.status(&id).await.is_ok(),
                Err(_) => false,
            };
            if !is_there {
                (item.state, item.problem) =
                    (ItemState::Failed, Some("the report has been deleted".to_owned()));
            }
        }
        Ok(collection)
    }

    /// What people mean by each of these words: a file or a folder, a web address, or a mission's id.
    pub fn additions(&self, targets: &[String]) -> Result<Vec<Addition>, AppError> {
        let mut additions = Vec::new();
        for target in targets {
            if target.contains("://") {
                additions.push(Addition::Page(target.clone()));
                continue;
            }
            let path = self.granted_path(Path::new(target)).and_then(|path| existing(&path));
            match (path, target.parse::<MissionId>()) {
                (Ok(path), _) => additions.extend(files_under(&path)?),
                (Err(_), Ok(id)) if self.home().mission(&id).exists() => additions.push(Addition::Report(id)),
                (Err(_), _) => {
                    return Err(AppError::Usage(format!(
                        "{target:?} is no file, folder, web address or mission. Check it"
                    )));
                }
            }
        }
        Ok(additions)
    }

    /// Makes the collection if it is new. Its new items are left as `Reading`, for [`Self::read_collection`].
    pub async fn add_to_collection(
        &self,
        name: &str,
        additions: Vec<Addition>,
    ) -> Result<Collection, AppError> {
        check_name(name)?;
        let folder = self.home().collection(name.trim());
        let known: Vec<Item> = folder.read()?.map(|own| own.items).unwrap_or_default();
        let mut new = Vec::new();
        for addition in additions {
            new.push((self.item_of(&addition).await?, addition));
        }
        tell_files_apart(new.iter_mut().map(|(item, _)| item), &known);
        let ids: std::collections::HashSet<&str> =
            known.iter().chain(new.iter().map(|(item, _)| item)).map(|item| item.id.as_str()).collect();
        if ids.len() > MOST_ITEMS {
            return Err(AppError::Usage(format!(
                "a collection may hold {MOST_ITEMS} items. Add fewer, or make another"
            )));
        }
        let store = move || {
            folder.change(|collection| {
                for (item, addition) in new {
                    // The copy that it replaces may have had another name.
                    if let Some(old) =
                        collection.items.iter().find(|old| old.id == item.id && old.target != item.target)
                    {
                        folder.remove_copy(old)?;
                    }
                    match addition {
                        Addition::Sent { bytes, .. } => write_atomically(&folder.path_of(&item), &bytes)?,
                        Addition::Copied { path, .. } => {
                            let bytes = std::fs::read(&path).map_err(StoreError::file(&path))?;
                            write_atomically(&folder.path_of(&item), &bytes)?;
                        }
                        Addition::Page(_) | Addition::Report(_) => {}
                    }
                    collection.items.retain(|old| old.id != item.id);
                    collection.items.push(item);
                }
                Ok(())
            })
        };
        let failed = |error: tokio::task::JoinError| AppError::Output {
            target: name.to_owned(),
            source: error.into(),
        };
        Ok(tokio::task::spawn_blocking(store).await.map_err(failed)??)
    }

    async fn item_of(&self, addition: &Addition) -> Result<Item, AppError> {
        Ok(match addition {
            Addition::Sent { name, .. } | Addition::Copied { name, .. } => {
                Item::new(ItemKind::File, shorten(name, 300), safe_name(name))
            }
            Addition::Page(address) => {
                let url =
                    page_address(&self.config.secrets.scrub(address.clone())).map_err(AppError::Usage)?;
                Item::new(ItemKind::Page, url.to_string(), url.to_string())
            }
            Addition::Report(id) => {
                let report = self.engine()?.report(id).await?.0;
                let item = Item::new(ItemKind::Report, shorten(report.heading(), 300), report.id.to_string());
                Item { state: ItemState::Ready, ..item }
            }
        })
    }

    /// Reads each item that is still to be read, and notes how that went.
    pub async fn read_collection(&self, name: &str) -> Result<Collection, AppError> {
        let folder = self.home().collection(name);
        let mut pending = self.collection(name).await?.items;
        pending.retain(|item| item.state == ItemState::Reading);
        let target = |item: &Item| {
            if item.kind == ItemKind::File { path_text(&folder.path_of(item)) } else { item.target.clone() }
        };
        let mut outcomes = std::pin::pin!(self.read(pending.iter().map(target).collect()));
        for item in &pending {
            let (state, problem) = match outcomes.next().await {
                Some(Read::Text { unread, .. }) => (ItemState::Ready, unread),
                Some(Read::Failed { error, remedy, .. }) => (
                    ItemState::Failed,
                    Some(format!("{}. {}", error.trim_end_matches('.'), remedy.unwrap_or_default())),
                ),
                None => break,
            };
            // It may have been deleted meanwhile, and must not then be made again.
            self.collection(name).await?;
            folder.change(|collection| {
                for own in collection.items.iter_mut().filter(|own| own.id == item.id) {
                    (own.state, own.problem) = (state, problem.clone());
                }
                Ok(())
            })?;
        }
        self.collection(name).await
    }

    /// `items` are ids or names.
    pub async fn remove_from_collection(&self, name: &str, items: &[String]) -> Result<Collection, AppError> {
        let (folder, going) =
            (self.home().collection(name), named_items(&self.collection(name).await?, items)?);
        for item in going.iter().filter(|item| item.kind == ItemKind::File) {
            // It is in the index only once it has been asked.
            let _ = self.forget_folder(&folder.folder_of(item)).await;
        }
        folder.change(|collection| {
            collection.items.retain(|item| going.iter().all(|gone| gone.id != item.id));
            going.iter().try_for_each(|item| folder.remove_copy(item))
        })?;
        self.collection(name).await
    }

    pub async fn delete_collection(&self, name: &str) -> Result<(), AppError> {
        self.collection(name).await?;
        let folder = self.home().collection(name);
        // Its files are in the index only once they have been asked.
        let _ = self.forget_folder(&folder.files()).await;
        Ok(folder.delete()?)
    }

    pub(super) async fn chosen_of_collection(&self, question: &Question) -> Result<Chosen, AppError> {
        let mut chosen = Chosen::default();
        let Some(name) = &question.collection else {
            if question.items.is_empty() {
                return Ok(chosen);
            }
            return Err(AppError::Usage("`items` are those of a collection. Name that too".to_owned()));
        };
        let (folder, collection) = (self.home().collection(name), self.collection(name).await?);
        let items = if question.items.is_empty() {
            collection.items.clone()
        } else {
            named_items(&collection, &question.items)?
        };
        let count_files = |items: &[Item]| items.iter().filter(|item| item.kind == ItemKind::File).count();
        let has_all_files = count_files(&items) == count_files(&collection.items);
        for item in &items {
            match item.kind {
                // One folder is searched faster than its files one by one.
                ItemKind::File if has_all_files => chosen.docs = vec![existing(&folder.files())?],
                ItemKind::File => chosen.docs.push(existing(&folder.path_of(item))?),
                ItemKind::Page => chosen.urls.push(item.target.clone()),
                ItemKind::Report if item.state == ItemState::Ready => {
                    chosen.reports.extend(item.target.parse())
                }
                ItemKind::Report => {}
            }
        }
        if chosen.docs.is_empty() && chosen.urls.is_empty() && chosen.reports.is_empty() {
            return Err(AppError::Usage(format!(
                "the collection {} has nothing to read. Add to it first",
                collection.name
            )));
        }
        Ok(chosen)
    }
}

/// Two files that are added together are both kept, whatever their names, and a report can tell their copies apart.
fn tell_files_apart<'a>(new: impl Iterator<Item = &'a mut Item>, known: &[Item]) {
    let mut new: Vec<&mut Item> = new.filter(|item| item.kind == ItemKind::File).collect();
    let kept =
        known.iter().filter(|old| old.kind == ItemKind::File && new.iter().all(|item| item.id != old.id));
    let mut names: Vec<&str> = kept.map(|old| old.name.as_str()).collect();
    let first_new = names.len();
    names.extend(new.iter().map(|item| item.name.as_str()));
    let (copies, mut seen) = (distinct_names(&names).split_off(first_new), std::collections::HashSet::new());
    for (item, copy) in new.iter_mut().zip(copies) {
        let name = if seen.insert(item.name.clone()) { item.name.clone() } else { copy.clone() };
        **item = Item::new(ItemKind::File, name, copy);
    }
}

fn check_name(name: &str) -> Result<(), AppError> {
    if name.contains(char::is_alphanumeric)
        && name.chars().count() <= LONGEST_NAME
        && !name.contains(char::is_control)
    {
        return Ok(());
    }
    Err(AppError::Usage(format!(
        "give the collection a name of up to {LONGEST_NAME} characters, with a letter or a digit"
    )))
}

fn named_items(collection: &Collection, names: &[String]) -> Result<Vec<Item>, AppError> {
    if let Some(unknown) =
        names.iter().find(|name| collection.items.iter().all(|item| item.id != **name && item.name != **name))
    {
        return Err(AppError::Usage(format!(
            "the collection {} has no item {:?}",
            collection.name,
            shorten(unknown, 80)
        )));
    }
    Ok(collection
        .items
        .iter()
        .filter(|item| names.contains(&item.id) || names.contains(&item.name))
        .cloned()
        .collect())
}

/// Hidden files are left out, and links are not followed.
fn files_under(root: &Path) -> Result<Vec<Addition>, AppError> {
    let walk = walkdir::WalkDir::new(root).sort_by_file_name().into_iter();
    let mut files = Vec::new();
    for entry in
        walk.filter_entry(|entry| entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.'))
    {
        let entry = entry.map_err(|error| AppError::Usage(format!("{error}. Check that you may read it")))?;
        if !entry.file_type().is_file() {
            continue;
        }
        let name =
            path_text(entry.path().strip_prefix(root.parent().unwrap_or(root)).unwrap_or(entry.path()));
        if entry.metadata().is_ok_and(|file| file.len() > MAX_BYTES as u64) {
            return Err(AppError::Usage(format!(
                "{name} is larger than {} MB. Split it, or leave it out",
                MAX_BYTES >> 20
            )));
        }
        files.push(Addition::Copied { name, path: entry.into_path() });
        // That is enough for the limit to be named.
        if files.len() > MOST_ITEMS {
            break;
        }
    }
    Ok(files)
}
