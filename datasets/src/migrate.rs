//! Reads `results.json` of any released format. Nothing else knows of the older ones.

use std::path::Path;

use mi_estimator::Warning;
use serde::Deserialize;

use crate::{Error, FORMAT, Plan, Results, Selection};

impl Results {
    /// `path` names the file in messages.
    pub fn from_json(json: &[u8], path: &Path) -> Result<Self, Error> {
        /// Read first and alone, since the rest of a newer file may not parse.
        #[derive(Deserialize)]
        struct Version {
            format: u64,
        }

        let damaged = |error: serde_json::Error| Error::Damaged {
            name: path.display().to_string(),
            reason: error.to_string(),
        };
        let Version { format: found } = serde_json::from_slice(json).map_err(damaged)?;
        if found > u64::from(FORMAT) {
            let path = path.to_owned();
            return Err(Error::NewerFormat { path, found });
        }
        let mut run: Self = serde_json::from_slice(json).map_err(damaged)?;
        if run.format < 2 {
            from_format_1(&mut run);
        }
        // A later release may have gone on with such a run, and stored it in any format.
        let predates_views = ["0.1.", "0.2."].map(|series| run.tool_version.starts_with(series));
        for result in &mut run.channels {
            result.stopped_by_plain_view = predates_views.contains(&true)
                && !result.has_views()
                && result.estimate.is_plain()
                && result.estimate.bound_covers.is_empty();
        }
        Ok(run)
    }
}

/// Format 1 held the plan only as a target file, and why a job stopped only in a warning.
fn from_format_1(run: &mut Results) {
    run.format = 2;
    // Settings that give no plan are reported by whatever needs one.
    if let Ok(plan) = Plan::stored(run.settings.clone(), run.seed) {
        run.plan = plan.for_storing(run.target.platform.timer.hz);
        let guesses = [Selection::default(), plan.naming_everything()];
        run.settings.flags = guesses.into_iter().find(|flags| plan.is_selected_by(flags));
    }
    for result in &mut run.channels {
        let estimate = &result.estimate;
        result.own = run.plan.is_own(&result.channel);
        let stalled = reason(&estimate.warnings, "stalled", "the job did not finish: ");
        let advice = ". See console.log; on a busy host, run it again";
        result.stopped = stalled.map(|why| why.trim_end_matches(advice).to_owned());
        // `doubts` has the warning even where the verdict is a `leak`, which it does not withdraw.
        let warnings = result.doubts.as_ref().unwrap_or(&estimate.warnings);
        for control in (result.controls.iter_mut()).filter(|one| one.pairing.is_none()) {
            let start = format!("the {} control did not run to its end: ", control.kind);
            control.stopped = reason(warnings, "lost-control", &start).map(str::to_owned);
        }
    }
}

fn reason<'a>(warnings: &'a [Warning], code: &str, start: &str) -> Option<&'a str> {
    let mut alike = warnings.iter().filter(|warning| warning.code == code);
    alike.find_map(|warning| warning.message.strip_prefix(start))
}
