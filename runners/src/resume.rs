//! Finds the stored results that a resumed run should measure again.

use tpbench_datasets::{ChannelResult, Results, RunDir};

use crate::judge::STALLED;

fn fault(result: &ChannelResult, directory: &RunDir) -> Option<String> {
    let warnings = &result.estimate.warnings;
    if warnings.iter().any(|warning| warning.code == STALLED) {
        return Some("its job did not finish".to_owned());
    }
    let mut files = result.sample_files();
    let (file, _) = files.find(|(file, sha256)| !directory.is_intact(file, sha256))?;
    Some(format!("{file} is missing or has changed"))
}

/// Removes the results that stalled or whose samples are damaged, and says why for each.
pub fn reopen(results: &mut Results, directory: &RunDir) -> Vec<String> {
    let mut reasons = Vec::new();
    results.channels.retain(|result| {
        let Some(why) = fault(result, directory) else {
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
