//! A static site that compares runs. It is a pure function of the runs that it carries and of
//! `site.json`, so that anyone can build it again and find the same bytes.

mod about;
mod channels;
mod column;
mod costs;
mod disk;
mod export;
mod files;
mod listing;
mod maps;
mod pages;
mod papers;
mod records;
mod replace;
mod terms;
mod trend;
mod withhold;

use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use column::Carry;
pub use column::{Recipe, Recipes};
pub use disk::{Checked, check, is_part, runs, write};
pub use files::Files;
pub use replace::restore;

/// The version of the layout that this release writes.
const FORMAT: u32 = 1;
const MANIFEST: &str = "site.json";
const SUMS: &str = "SHA256SUMS";
/// What the name of a published dataset starts with.
const PAPER: &str = "paper:";

/// The contents of `site.json`.
#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct Manifest {
    format: u32,
    tool_version: String,
    /// Each is `runs/NAME`, or the name of a published dataset.
    columns: Vec<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{message}")]
    Refused { message: String, help: String },
    #[error(transparent)]
    Run(#[from] tpbench_datasets::Error),
}

impl Error {
    fn refused(message: impl Into<String>, help: impl Into<String>) -> Self {
        let (message, help) = (message.into(), help.into());
        Self::Refused { message, help }
    }

    fn io(verb: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |error| {
            let message = format!("cannot {verb} {}: {error}", path.display());
            Self::refused(
                message,
                "check the path, its permissions and the free space",
            )
        }
    }
}

/// Every file of the site. Each source is a run directory, or the name of a published dataset.
/// It carries the runs without their labs' commands, addresses, environment and paths.
pub fn build(sources: &[PathBuf], recipes: Recipes) -> Result<Files, Error> {
    build_as(sources, env!("CARGO_PKG_VERSION"), recipes, Carry::Public)
}

fn build_as(
    sources: &[PathBuf],
    version: &str,
    recipes: Recipes,
    carry: Carry,
) -> Result<Files, Error> {
    let mut files = Files::default();
    let columns = column::open(sources, recipes, carry, &mut files)?;
    pages::write(&columns, version, &mut files)?;
    let manifest = Manifest {
        format: FORMAT,
        tool_version: version.to_owned(),
        columns: columns.iter().map(|column| column.key.clone()).collect(),
    };
    let json = serde_json::to_string_pretty(&manifest).expect("it holds only text and numbers");
    files.put(MANIFEST, json + "\n");
    files.put(SUMS, files.sums());
    Ok(files)
}
