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

use std::path::PathBuf;
use tpbench_datasets::Error;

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
