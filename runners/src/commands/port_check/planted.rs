//! The last checks: the survey, and a channel's planted control as a run takes it.

use mi_estimator::estimate;
use tpbench_datasets::{Cell, Choices, ControlKind, Error, Plan, Role, Scenario, TargetFile};

use super::checker::{Judged, State, fault};
use crate::kernels::backend::Backend;
use crate::measure::controls::shows_clearly;
use crate::measure::sampler::Sampler;

/// It needs no capability, and nearly every core has one.
const USUAL_CHANNEL: &str = "l1d";

pub fn plan(file: &TargetFile, scenario: &Scenario, channels: &[String]) -> Result<Plan, Error> {
    let own = file
        .all_channels
        .iter()
        .filter(|one| one.own)
        .map(|one| &*one.name);
    let usual = [USUAL_CHANNEL].into_iter().chain(own).map(str::to_owned);
    let choices = Choices {
        target: file.name.clone(),
        channels: match channels {
            [] => usual.collect(),
            named => named.to_vec(),
        },
        scenarios: vec![scenario.name.clone()],
        ..Choices::default()
    };
    Plan::new(file.clone(), &choices)
}

pub fn survey(backend: &Backend) -> (State, String) {
    let platform = &backend.target.platform;
    let timer = &platform.timer;
    let finding = format!("`{}` moves in steps of {}", timer.name, timer.step_ticks);
    let unknown = platform.geometry.iter().filter(|(_, size)| **size == 0);
    match &*unknown.map(|(key, _)| &**key).collect::<Vec<_>>() {
        [] => (State::Ok, finding),
        keys => (
            State::Limited,
            format!("{finding}; unknown: {}", keys.join(", ")),
        ),
    }
}

pub fn control(plan: &Plan, backend: &Backend, cell: &Cell) -> Judged {
    let plan = &plan.as_surveyed(&backend.target);
    const CANNOT_RUN: &str = "give what it lacks in port_geometry or [outside.sizes], or name \
                              another channel with --channel";
    let job = plan.job(cell, Role::Control(ControlKind::Planted))?;
    let mut sampler = match Sampler::start(backend, &job)? {
        Ok(sampler) => sampler,
        Err(why) => return fault(format!("it was skipped: {why}"), CANNOT_RUN),
    };
    let (looks, options) = plan.looks(&job);
    for look in looks {
        sampler.draw_until(look, drop)?;
        let drawn = &sampler.drawn;
        if let Some(why) = &drawn.skipped {
            return fault(format!("it was skipped: {why}"), CANNOT_RUN);
        }
        if let Some(why) = &drawn.report.stopped {
            let remedy =
                "give each domain 16 KiB of stack, and raise `stall_seconds` if it is slow";
            return fault(format!("the job did not finish: {why}"), remedy);
        }
        if drawn.samples.is_empty() {
            let remedy = "raise `slice_us`, so that the channel's work fits in a turn";
            return fault("its turns did not alternate", remedy);
        }
        if plan.is_untimed() {
            let finding = "it runs; on an untimed target it cannot show";
            return Ok((State::Limited, finding.to_owned()));
        }
        let found = estimate(&drawn.samples, &options).map_err(Error::from)?;
        if shows_clearly(&found) {
            let (bits, samples) = (found.mi_bits, found.samples);
            let finding = format!("shows {bits:.2} bits in {samples} samples");
            return Ok((State::Ok, finding));
        }
    }
    fault(
        format!("it did not show in {} samples", job.samples),
        "use a finer counter, keep port_now in order with the loads around it, and check the sizes \
         of the caches. On an emulator, set `timing = \"untimed\"`",
    )
}
