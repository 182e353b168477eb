//! `collections`.

use clap::Subcommand;

use super::{Exit, Output};
use crate::app::{App, AppError};
use crate::store::collections::{Collection, ItemState};

#[derive(Subcommand)]
pub enum Action {
    /// Show what a collection holds, and whether each item can be read
    Show {
        /// The collection
        name: String,
    },
    /// Add to a collection, and make it if it is new. Files are copied
    Add {
        /// The collection
        name: String,
        /// Files, folders, web addresses or missions' ids
        #[arg(required = true, value_name = "WHAT")]
        targets: Vec<String>,
    },
    /// Take items out of a collection
    Remove {
        /// The collection
        name: String,
        /// Their names or ids
        #[arg(required = true, value_name = "ITEM")]
        items: Vec<String>,
    },
    /// Delete a collection, with its copies of files
    Delete {
        /// The collection
        name: String,
    },
}

pub async fn run(app: &App, action: Option<Action>, output: &Output) -> Result<Exit, AppError> {
    let collection = match action {
        None => {
            let all = app.collections()?;
            let line = |own: &Collection| format!("{}  ({})", own.name, own.items.len());
            output.record(&all, || all.iter().map(line).collect::<Vec<_>>().join("\n"))?;
            return Ok(Exit::Done);
        }
        Some(Action::Delete { name }) => {
            app.delete_collection(&name).await?;
            output.remark(&format!("Deleted {name}."));
            return Ok(Exit::Done);
        }
        Some(Action::Show { name }) => app.collection(&name).await?,
        Some(Action::Add { name, targets }) => {
            app.add_to_collection(&name, app.additions(&targets)?).await?;
            app.read_collection(&name).await?
        }
        Some(Action::Remove { name, items }) => app.remove_from_collection(&name, &items).await?,
    };
    output.record(&collection, || {
        let mut text = collection.name.clone();
        for item in &collection.items {
            let state = match item.state {
                ItemState::Reading => "reading",
                ItemState::Ready => "ready",
                ItemState::Failed => "failed",
            };
            text += &format!("\n{}  {state:<8} {}", item.id, item.name);
            text.extend(item.problem.iter().map(|problem| format!(": {problem}")));
        }
        text
    })?;
    Ok(Exit::Done)
}
