//! A run as a site publishes it: without its lab's commands, addresses, environment and paths.

use std::cmp::Reverse;

use toml::{Table, Value};

use crate::ChannelResult;
use crate::Results;
use crate::lab::{self, WITHHELD};

/// Paths that are the same on every machine.
const COMMON_PATHS: [&str; 4] = ["/bin/", "/dev/kvm", "/proc", "/sys"];

/// Doing so again changes nothing. A built-in target's file is public already.
pub fn for_publishing(results: &Results, is_built_in: bool) -> Results {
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
        clear_reasons(result, has_lab);
    }
    let (target, skipped) = (&mut results.target, results.skipped.iter_mut());
    let texts = (target.notes.iter_mut())
        .chain(target.kernel.config.values_mut())
        .chain(skipped.map(|skipped| &mut skipped.reason));
    texts.for_each(|text| *text = without_paths(text));
    results
}

fn clear_reasons(result: &mut ChannelResult, has_lab: bool) {
    let controls = result.controls.iter_mut().map(|one| &mut one.stopped);
    let mut reasons = Vec::from_iter(controls.chain([&mut result.stopped]).flatten());
    reasons.extend(result.skipped_pairs.values_mut());
    // One reason may be the start of another, whose rest would then stay.
    reasons.sort_by_key(|why| Reverse(why.len()));
    for why in reasons {
        let public = public_reason(why, has_lab);
        // A warning gives the reason after a colon.
        let doubts = result.doubts.iter_mut().flatten();
        for warning in result.estimate.warnings.iter_mut().chain(doubts) {
            let message = &mut warning.message;
            *message = message.replace(&format!(": {why}"), &format!(": {public}"));
        }
        *why = public;
    }
    for pair in &mut result.pairs {
        clear_reasons(&mut pair.result, has_lab);
    }
}

/// A lab's reason quotes its hooks' output and its console, which may hold anything.
fn public_reason(why: &str, has_lab: bool) -> String {
    match has_lab {
        true => format!("the reason is {WITHHELD}"),
        false => without_paths(why),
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
