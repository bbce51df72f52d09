//! Joins the shards of one plan into one run.
//!
//! Every shard planned the whole run, so each result already has its share of the run-wide error rate.

use std::path::{Path, PathBuf};

use tpbench_datasets::{Error, Results, RunDir, Settings, distinct, first_that_holds};

const SAME_COMMAND: &str =
    "run every shard with the same command, release and kernel, on the same kind of machine";

/// Without what may differ from one machine of a farm to the next.
fn plan_of(results: &Results) -> Settings {
    let mut settings = results.settings.clone();
    (settings.shard, settings.kernel, settings.flags) = (None, None, None);
    if let Some(mastik) = &mut settings.mastik {
        mastik.prefix.clear();
    }
    settings.target.clear();
    let mut file: toml::Table = settings.target_file.parse().unwrap_or_default();
    file.retain(|key, _| !["about", "board", "device", "stall_seconds"].contains(&key));
    settings.target_file = file.to_string();
    if let Some(manifest) = &mut settings.overheads.programs {
        manifest.path.clear();
    }
    settings
}

fn difference(first: &Results, other: &Results) -> Option<&'static str> {
    let count = |results: &Results| results.settings.shard.map(|shard| shard.count);
    let differences = [
        ("target", first.target.name != other.target.name),
        ("kernel", first.target.kernel != other.target.kernel),
        ("label", first.target.label != other.target.label),
        (
            "release of tpbench",
            first.tool_version != other.tool_version,
        ),
        ("seed", first.seed != other.seed),
        ("plan", plan_of(first) != plan_of(other)),
        (
            "number of shards",
            count(first)
                .zip(count(other))
                .is_some_and(|(one, other)| one != other),
        ),
    ];
    first_that_holds(differences).or_else(|| first.difference_from(other))
}

fn names(results: &Results) -> Vec<String> {
    let shard = results.settings.shard.map(|shard| format!("shard {shard}"));
    shard.into_iter().chain(results.done()).collect()
}

fn check(shards: &[(RunDir, Results)]) -> Result<(), Error> {
    for (at, (directory, results)) in shards.iter().enumerate() {
        let (path, own) = (directory.path().display(), names(results));
        for (earlier_directory, earlier) in &shards[..at] {
            let earlier_path = earlier_directory.path().display();
            if let Some(what) = difference(earlier, results) {
                return Err(Error::usage(
                    format!("{earlier_path} and {path} differ in their {what}"),
                    format!("{SAME_COMMAND}; `tpbench report` compares other runs"),
                ));
            }
            if let Some(name) = names(earlier).into_iter().find(|name| own.contains(name)) {
                return Err(Error::usage(
                    format!("{earlier_path} and {path} both hold {name}"),
                    "name each shard once; choosing between two results would bias the run",
                ));
            }
        }
    }
    Ok(())
}

/// Loads shards in order, and refuses those that are not of one plan.
pub fn load_shards(paths: &[PathBuf]) -> Result<Vec<(RunDir, Results)>, Error> {
    let mut shards = paths
        .iter()
        .map(RunDir::load)
        .collect::<Result<Vec<_>, _>>()?;
    shards.sort_by_key(|(_, results)| results.settings.shard.map(|shard| shard.index));
    check(&shards).map(|()| shards)
}

/// Writes the run to `out`, and leaves the shards as they are. With one missing, it is unfinished.
pub fn merge(shards: &[(RunDir, Results)], out: &Path) -> Result<(RunDir, Results), Error> {
    let Some((_, first)) = shards.first() else {
        return Err(Error::usage(
            "there is nothing to merge",
            "name the shards' directories",
        ));
    };
    let mut merged = first.clone();
    merged.settings.shard = None;
    (merged.channels, merged.overheads, merged.skipped) = Default::default();
    merged.tidy();
    let directory = RunDir::create(out, &merged)?;
    for (shard, results) in shards {
        directory.take_files(shard, results)?;
        merged.started = merged.started.min(results.started.clone());
        merged.channels.extend(results.channels.iter().cloned());
        merged.overheads.extend(results.overheads.iter().cloned());
        merged.skipped.extend(results.skipped.iter().cloned());
        merged.target.notes.extend(results.target.notes.clone());
    }
    merged.target.notes = distinct(merged.target.notes);
    merged.tidy();
    directory.save(&merged)?;
    Ok((directory, merged))
}
