//! Builds a site in memory.

use std::path::PathBuf;

use tpbench_datasets::Error;

use super::column::{self, Disclosure, Recipes};
use super::manifest::{FORMAT, MANIFEST, Manifest, SUMS};
use super::{Files, pages};

/// Every file of the site. Each source is a run directory, or the name of a published dataset.
/// It carries the runs without their labs' commands, addresses, environment and paths.
pub fn build(sources: &[PathBuf], recipes: Recipes) -> Result<Files, Error> {
    build_as(
        sources,
        env!("CARGO_PKG_VERSION"),
        recipes,
        Disclosure::Public,
    )
}

pub(super) fn build_as(
    sources: &[PathBuf],
    version: &str,
    recipes: Recipes,
    disclosure: Disclosure,
) -> Result<Files, Error> {
    let mut files = Files::default();
    let columns = column::open(sources, recipes, disclosure, &mut files)?;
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
