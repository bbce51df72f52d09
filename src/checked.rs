//! Loads runs whose figures may have been edited, for the commands that act on those figures.

use std::path::Path;

use tpbench_datasets::{Error, Results, RunDir};
use tpbench_runners::{Audit, check_consistency, verify};

use crate::output;

const HELP: &str = "`tpbench verify` names each difference; use an unchanged copy of the whole run";

/// A run as its samples give it, with each channel under its label.
pub struct Recomputed {
    pub results: Results,
    /// The first stored figure that differs, in words.
    pub edit: Option<String>,
}

fn first_difference(audit: &Audit) -> Option<String> {
    audit.differences.first().map(ToString::to_string)
}

fn no_plan(path: &Path) -> impl Fn(Error) -> Error {
    move |error| {
        let message = format!("the settings in {} give no plan: {error}", path.display());
        Error::usage(message, "use an unchanged copy of the run")
    }
}

fn has_samples(directory: &RunDir, results: &Results) -> bool {
    (results.sample_files()).all(|(file, _)| directory.path().join(file).exists())
}

/// Refuses a run that lacks any of its samples, or whose samples have changed. Names each verdict
/// of an earlier release that today's method changes.
pub fn recomputed(path: &Path) -> Result<Recomputed, Error> {
    let (directory, stored) = RunDir::load(path)?;
    let mut files = stored.sample_files();
    if let Some((file, _)) = files.find(|(file, sha256)| !directory.is_intact(file, sha256)) {
        return Err(Error::usage(
            format!("{file} in {} is missing or has changed", path.display()),
            "copy the whole run again, with its samples, or mend it with `tpbench run --resume`",
        ));
    }
    let (audit, results) = verify(&stored, &directory).map_err(no_plan(path))?;
    for change in &audit.verdict_changes {
        output::warn(&format!("{}: {change}", path.display()));
    }
    let edit = first_difference(&audit);
    let results = results.labelled();
    Ok(Recomputed { results, edit })
}

/// As `recomputed`, and also refuses a run whose stored figures differ.
pub fn unedited(path: &Path) -> Result<Results, Error> {
    let Recomputed { results, edit } = recomputed(path)?;
    let Some(edit) = edit else { return Ok(results) };
    let path = path.display();
    let message = format!("the results in {path} do not follow from its samples: {edit}");
    Err(Error::usage(message, HELP))
}

/// A run that may have left its samples behind. Its figures must then agree with each other.
pub fn baseline(path: &Path) -> Result<Results, Error> {
    let (directory, results) = RunDir::load(path)?;
    if has_samples(&directory, &results) {
        return unedited(path);
    }
    let audit = check_consistency(&results).map_err(no_plan(path))?;
    let Some(edit) = first_difference(&audit) else {
        return Ok(results.labelled());
    };
    let path = path.display();
    let message = format!("the figures in {path} contradict each other: {edit}");
    Err(Error::usage(
        message,
        "use an unchanged copy of its results.json",
    ))
}
