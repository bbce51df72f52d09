//! The checks of `tpbench doctor` that apply to every target.

use serde::Serialize;
use tpbench_datasets::{Cell, Timing, Transport};

use crate::sampler::Sampler;
use crate::{Backend, Choices, Error, Launch, Only, Plan, Role, TargetFile};

const TRIAL_SAMPLES: u64 = 8;

/// One line of `tpbench doctor`.
#[derive(Clone, Debug, Serialize)]
pub struct Check {
    pub what: String,
    /// False where the target works, but with this limit.
    pub ok: bool,
    pub finding: String,
}

impl Check {
    pub(crate) fn ok(what: impl Into<String>, finding: impl Into<String>) -> Self {
        Self {
            what: what.into(),
            ok: true,
            finding: finding.into(),
        }
    }

    pub(crate) fn limited(what: impl Into<String>, finding: impl Into<String>) -> Self {
        Self {
            ok: false,
            ..Self::ok(what, finding)
        }
    }
}

/// Describes the target, and takes a few samples of each channel and in each scenario.
pub(crate) fn try_everything(
    file: &TargetFile,
    on: Option<Transport>,
    backend: &dyn Backend,
) -> Result<Vec<Check>, Error> {
    let target = backend.target();
    let (platform, timer) = (&target.platform, &target.platform.timer);
    let megahertz = timer.hz as f64 / 1e6;
    let mut checks = vec![
        Check::ok("CPU", &platform.cpu),
        Check::ok("kernel", &target.kernel.version),
        Check::ok("virtualisation", &platform.virtualisation),
        Check::ok(
            "timer",
            format!(
                "{} at {megahertz:.0} MHz, in steps of {}",
                timer.name, timer.step_ticks
            ),
        ),
    ];
    if target.timing == Timing::Untimed {
        let finding = "untimed, by the target file or as an emulator, so no result can pass";
        checks.push(Check::limited("timing", finding));
    }
    checks.extend(platform.geometry.iter().map(|(key, size)| match size {
        0 => Check::limited(key, "unknown"),
        _ => Check::ok(key, size.to_string()),
    }));

    let choices = Choices {
        samples: Some(TRIAL_SAMPLES),
        on,
        only: Some(Only::Channels),
        channels: (file.all_channels().map(|channel| channel.name.to_owned())).collect(),
        ..Choices::default()
    };
    let plan = Plan::new(file.clone(), &choices)?;
    let mut cells = plan.settings.cells.clone();
    cells.dedup_by(|later, earlier| later.channel == earlier.channel);
    for cell in &cells {
        checks.push(trial(
            &plan,
            backend,
            cell,
            format!("channel {}", cell.channel),
        )?);
    }
    for scenario in file.scenarios.iter().filter(|one| file.has_channels(one)) {
        let cell = Cell {
            scenario: scenario.name.clone(),
            ..cells[0].clone()
        };
        checks.push(trial(
            &plan,
            backend,
            &cell,
            format!("scenario {}", cell.scenario),
        )?);
    }
    Ok(checks)
}

fn trial(plan: &Plan, backend: &dyn Backend, cell: &Cell, what: String) -> Result<Check, Error> {
    let job = plan.job(cell, Role::Measurement)?;
    let haul = match backend.start(&job)? {
        Launch::Running(console, schedule) => {
            let mut sampler = Sampler::new(&job, console, schedule);
            sampler.draw_batch()?;
            sampler.finish()
        }
        Launch::Skipped(reason) => return Ok(Check::limited(what, reason)),
    };
    Ok(match haul.skipped.or(haul.stopped) {
        Some(reason) => Check::limited(what, reason),
        None if haul.pairing.paired == 0 => Check::limited(what, "the domains did not take turns"),
        None => Check::ok(what, "runs"),
    })
}
