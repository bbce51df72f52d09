//! Finds the stored results that a resumed run should measure again.

use tpbench_datasets::{ChannelResult, Results, RunDir, Target};

use crate::Channel;
use crate::judge::STALLED;
use crate::survey::surveyed_params;

fn fault(result: &ChannelResult, directory: &RunDir) -> Option<String> {
    let warnings = &result.estimate.warnings;
    if warnings.iter().any(|warning| warning.code == STALLED) {
        return Some("its job did not finish".to_owned());
    }
    let mut files = result.sample_files();
    let (file, _) = files.find(|(file, sha256)| !directory.is_intact(file, sha256))?;
    Some(format!("{file} is missing or has changed"))
}

/// Removes each result for which there is a reason, and says it.
fn remove(results: &mut Results, reason: impl Fn(&ChannelResult) -> Option<String>) -> Vec<String> {
    let mut reasons = Vec::new();
    results.channels.retain(|result| {
        let Some(why) = reason(result) else {
            return true;
        };
        let ChannelResult {
            channel, scenario, ..
        } = result;
        reasons.push(format!(
            "{channel} in {scenario} is measured again, because {why}"
        ));
        false
    });
    reasons
}

/// Gives the run the target with which it goes on. Removes the results whose probes may be too
/// small for that, and says why for each.
pub fn reopen_outgrown(results: &mut Results, resumed: &Target) -> Vec<String> {
    let stored = surveyed_params(&results.target.platform);
    let mut raised = surveyed_params(&resumed.platform);
    raised.retain(|key, size| stored.get(key) != Some(size));
    results.target = resumed.clone();
    remove(results, |ChannelResult { channel, .. }| {
        // `tlb` and `btb` are built on their own entries, and a user's channel may be on either.
        let is_own = Channel::named(channel).is_err();
        let is_used = |key: &str| is_own || key.strip_suffix("_entries") == Some(channel);
        let (key, size) = raised.iter().find(|(key, _)| is_used(key))?;
        Some(format!("the survey now finds {key}={size}"))
    })
}

/// Removes the results that stalled or whose samples are damaged, and says why for each.
pub fn reopen(results: &mut Results, directory: &RunDir) -> Vec<String> {
    let mut reasons = remove(results, |result| fault(result, directory));
    // A benchmark's rows are set against each other run by run, so they are timed again together.
    let damaged = |results: &Results| {
        results.overheads.iter().find_map(|overhead| {
            let timings = overhead.timings.as_ref()?;
            let intact = directory.is_intact(&timings.samples_file, &timings.samples_sha256);
            (!intact).then(|| (overhead.benchmark.clone(), timings.samples_file.clone()))
        })
    };
    while let Some((benchmark, file)) = damaged(results) {
        results
            .overheads
            .retain(|overhead| overhead.benchmark != benchmark);
        results.skipped.retain(|skipped| skipped.what != benchmark);
        reasons.push(format!(
            "{benchmark} is timed again, because {file} is missing or has changed"
        ));
    }
    reasons
}
