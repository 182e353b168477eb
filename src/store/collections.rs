//! Collections: each is a folder of the home, with a list of its items and a copy of each file.

use std::fs::File;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{Home, StoreError, write_atomically};
use crate::domain::{sha256_hex, slug};

const FORMAT: u32 = 1;
const LIST: &str = "collection.json";

#[derive(Debug, Clone, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Collection {
    format: u32,
    /// Its name as it stands in addresses. Either may be given.
    pub id: String,
    pub name: String,
    pub items: Vec<Item>,
}

#[derive(Debug, Clone, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Item {
    pub id: String,
    pub kind: ItemKind,
    /// A file's name within the folder that it was added with, a page's address, or a report's title.
    pub name: String,
    /// The name of a file's copy, a page's address, or a mission's id.
    pub target: String,
    pub state: ItemState,
    /// Why it cannot be read, or what of it cannot.
    pub problem: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ItemKind {
    File,
    Page,
    Report,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ItemState {
    Reading,
    Ready,
    Failed,
}

impl Item {
    /// What is added again under the same name gets the same id, and so takes the place of the old.
    pub fn new(kind: ItemKind, name: String, target: String) -> Self {
        let id = sha256_hex(format!("{kind:?} {}", if kind == ItemKind::File { &name } else { &target }))
            [..10]
            .to_owned();
        Self { id, kind, name, target, state: ItemState::Reading, problem: None }
    }
}

/// Where one collection is kept, whether or not it exists.
pub struct CollectionFolder {
    name: String,
    root: PathBuf,
}

/// A slug drops signs, so a name that has any is marked by them: "C++" and "C#" are two collections.
fn id_of(name: &str) -> String {
    let signs: String = name.chars().filter(|c| !c.is_alphanumeric() && !" -_".contains(*c)).collect();
    if signs.is_empty() { slug(name) } else { slug(&format!("{} {name}", &sha256_hex(signs)[..6])) }
}

impl Home {
    pub fn collections(&self) -> PathBuf {
        self.root().join("collections")
    }

    pub fn collection(&self, name: &str) -> CollectionFolder {
        CollectionFolder { name: name.to_owned(), root: self.collections().join(id_of(name)) }
    }

    pub fn all_collections(&self) -> Result<Vec<Collection>, StoreError> {
        let mut all = Vec::new();
        for entry in std::fs::read_dir(self.collections()).into_iter().flatten().flatten() {
            all.extend(CollectionFolder { name: String::new(), root: entry.path() }.read()?);
        }
        all.sort_by(|a, b| a.id.cmp(&b.id));
        Ok(all)
    }
}

impl CollectionFolder {
    pub fn files(&self) -> PathBuf {
        self.root.join("files")
    }

    /// Each file has a folder of its own, so that it can keep its name.
    pub fn folder_of(&self, item: &Item) -> PathBuf {
        self.files().join(slug(&item.id))
    }

    pub fn path_of(&self, item: &Item) -> PathBuf {
        self.folder_of(item).join(std::path::Path::new(&item.target).file_name().unwrap_or_default())
    }

    pub fn read(&self) -> Result<Option<Collection>, StoreError> {
        let path = self.root.join(LIST);
        if !path.is_file() {
            return Ok(None);
        }
        let read = || {
            let stored: serde_json::Value = serde_json::from_slice(&std::fs::read(&path)?)?;
            if stored["format"].as_u64().is_some_and(|format| format > FORMAT.into()) {
                return Err(std::io::Error::other("it was written by a newer corrobora. Upgrade to use it"));
            }
            Ok(serde_json::from_value(stored)?)
        };
        read().map(Some).map_err(StoreError::file(&path))
    }

    /// Changes the list, with every other process kept out meanwhile. A collection that is not there is made.
    pub fn change(
        &self,
        work: impl FnOnce(&mut Collection) -> Result<(), StoreError>,
    ) -> Result<Collection, StoreError> {
        let path = self.root.with_extension("lock");
        if !path.exists() {
            super::folder::create_parent(&path)?;
        }
        let lock = File::create(&path).map_err(StoreError::file(&path))?;
        lock.lock().map_err(StoreError::file(&path))?;
        let new = || Collection {
            format: FORMAT,
            id: id_of(&self.name),
            name: self.name.clone(),
            items: Vec::new(),
        };
        let mut collection = self.read()?.unwrap_or_else(new);
        work(&mut collection)?;
        write_atomically(&self.root.join(LIST), serde_json::json!(collection).to_string().as_bytes())?;
        Ok(collection)
    }

    pub fn remove_copy(&self, item: &Item) -> Result<(), StoreError> {
        super::folder::remove_folder(&self.folder_of(item))
    }

    pub fn delete(&self) -> Result<(), StoreError> {
        let _ = std::fs::remove_file(self.root.with_extension("lock"));
        super::folder::remove_folder(&self.root)
    }
}
