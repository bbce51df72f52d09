//! The checks of `tpbench doctor` that apply to every target.

use tpbench_datasets::{Cell, Choices, Error, Only, Plan, Role, Timing};

use crate::kernels::backend::{Backend, Check};
use crate::measure::sampler::Sampler;

const TRIAL_SAMPLES: u64 = 8;

/// Describes the target, and takes a few samples of each channel and in each scenario.
pub fn check(plan: &Plan, backend: &Backend) -> Result<Vec<Check>, Error> {
    let (file, target) = (&plan.file, &backend.target);
    let (platform, timer) = (&target.platform, &target.platform.timer);
    let megahertz = timer.hz as f64 / 1e6;
    let mut checks = backend.launcher.checks(target)?;
    checks.extend([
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
    ]);
    if target.timing == Timing::Untimed {
        let finding = "untimed, by the target file or as an emulator, so no result can pass";
        checks.push(Check::limited("timing", finding));
    }
    checks.extend(platform.geometry.iter().map(|(key, size)| match size {
        0 => Check::limited(key, "unknown"),
        _ => Check::ok(key, size.to_string()),
    }));
    // Trying each channel would take a good part of a run.
    if plan.simulator().is_some() {
        return Ok(checks);
    }

    let choices = Choices {
        samples: Some(TRIAL_SAMPLES),
        on: plan.settings.on.clone(),
        only: Some(Only::Channels),
        channels: (file.all_channels.iter().map(|one| one.name.clone())).collect(),
        ..Choices::default()
    };
    let plan = Plan::new(file.clone(), &choices)?;
    let mut cells = plan.settings.cells.clone();
    cells.dedup_by(|later, earlier| later.channel == earlier.channel);
    for cell in &cells {
        let what = format!("channel {}", cell.channel);
        checks.push(try_cell(&plan, backend, cell, what)?);
    }
    for scenario in file.scenarios.iter().filter(|one| one.has_channels()) {
        let cell = Cell::new(&cells[0].channel, &scenario.name);
        let what = format!("scenario {}", cell.scenario);
        checks.push(try_cell(&plan, backend, &cell, what)?);
    }
    Ok(checks)
}

fn try_cell(plan: &Plan, backend: &Backend, cell: &Cell, what: String) -> Result<Check, Error> {
    let job = plan.job(cell, Role::Measurement)?;
    let mut sampler = match Sampler::start(backend, &job)? {
        Ok(sampler) => sampler,
        Err(reason) => return Ok(Check::limited(what, reason)),
    };
    sampler.draw_until(1, drop)?;
    let drawn = sampler.finish();
    Ok(match drawn.skipped.or(drawn.report.stopped) {
        Some(reason) => Check::limited(what, reason),
        None if drawn.samples.is_empty() => Check::limited(what, "the domains did not take turns"),
        None => Check::ok(what, "runs"),
    })
}
