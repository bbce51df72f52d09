//! A run as a site publishes it: without its lab's commands, addresses, environment and paths.

use mi_estimator::Warning;
use toml::{Table, Value};
use tpbench_datasets::Results;
use tpbench_datasets::lab::{self, WITHHELD};

/// Paths that are the same on every machine.
const COMMON_PATHS: [&str; 4] = ["/bin/", "/dev/kvm", "/proc", "/sys"];
/// The text around the reason why a job stopped. `tpbench verify` takes what is between as stored.
const REASONS: [(&str, &str); 2] = [
    ("the job did not finish: ", ". See console.log;"),
    (" control did not run to its end: ", ""),
];

/// Doing so again changes nothing. A built-in target's file is public already.
pub(super) fn public(results: &Results, is_built_in: bool) -> Results {
    let mut results = results.clone();
    let settings = &mut results.settings;
    let written: Table = settings.target_file.parse().unwrap_or_default();
    let has_lab = !is_built_in && !lab::take(&mut written.clone()).is_empty();
    let mut file = written.clone();
    lab::withhold(&mut file);
    // Writing it anew also drops its comments, which may hold anything.
    if !is_built_in && (file != written || settings.target_file.contains('#')) {
        settings.target_file = file.to_string();
    }
    if settings.target.contains('/') {
        settings.target = "target.toml".to_owned();
    }
    if let Some(kernel) = &mut settings.kernel {
        *kernel = "KERNEL".to_owned();
    }
    if let Some(mastik) = &mut settings.mastik {
        mastik.prefix = "PREFIX".to_owned();
    }
    if let Some(manifest) = &mut settings.overheads.programs {
        manifest.path = "programs.toml".to_owned();
        if without_paths(&manifest.text) != manifest.text || manifest.text.contains('#') {
            let mut table: Table = manifest.text.parse().unwrap_or_default();
            table.iter_mut().for_each(|(_, value)| clear_value(value));
            manifest.text = table.to_string();
        }
    }

    for result in &mut results.channels {
        let doubts = result.doubts.iter_mut().flatten();
        for warning in result.estimate.warnings.iter_mut().chain(doubts) {
            clear_warning(warning, has_lab);
        }
        let stopped = (result.controls.iter_mut()).filter_map(|control| control.stopped.as_mut());
        stopped.for_each(|why| *why = public_reason(why, has_lab));
    }
    let (target, skipped) = (&mut results.target, results.skipped.iter_mut());
    let texts = (target.notes.iter_mut())
        .chain(target.kernel.config.values_mut())
        .chain(skipped.map(|skipped| &mut skipped.reason));
    texts.for_each(|text| *text = without_paths(text));
    results
}

/// A lab's reason quotes its hooks' output and its console, which may hold anything.
fn public_reason(why: &str, has_lab: bool) -> String {
    match has_lab {
        true => format!("the reason is {WITHHELD}"),
        false => without_paths(why),
    }
}

fn clear_warning(warning: &mut Warning, has_lab: bool) {
    let message = &mut warning.message;
    for (before, after) in REASONS {
        let start = message.find(before).map(|at| at + before.len());
        let Some((start, end)) = start.zip(message.rfind(after)).filter(|(a, b)| a <= b) else {
            continue;
        };
        let reason = public_reason(&message[start..end], has_lab);
        message.replace_range(start..end, &reason);
    }
}

fn clear_value(value: &mut Value) {
    match value {
        // The whole of it, since a path may have spaces.
        Value::String(text) if without_paths(text) != *text => *text = WITHHELD.to_owned(),
        Value::Array(values) => values.iter_mut().for_each(clear_value),
        Value::Table(table) => table.iter_mut().for_each(|(_, value)| clear_value(value)),
        _ => {}
    }
}

/// Replaces each word that is an absolute path, or one from a home directory.
fn without_paths(text: &str) -> String {
    let ends_word = |c: char| c.is_whitespace() || "\"'`()[]=,;:".contains(c);
    let clear = |piece: &str| {
        let word = piece.trim_end_matches(ends_word);
        let is_path = word.len() > 1 && word.trim_start_matches('~').starts_with('/');
        match is_path && !COMMON_PATHS.iter().any(|common| word.starts_with(common)) {
            true => format!("{WITHHELD}{}", &piece[word.len()..]),
            false => piece.to_owned(),
        }
    };
    text.split_inclusive(ends_word).map(clear).collect()
}
