//! The last checks: the survey, and a channel's planted control as a run takes it.

use mi_estimator::estimate;
use tpbench_datasets::{Cell, ControlKind};

use super::{Judged, State, fault};
use crate::controls::shows_clearly;
use crate::outside::Outside;
use crate::sampler::Sampler;
use crate::{Backend, Choices, Error, Launch, Plan, Role, Scenario, TargetFile};

/// It needs no capability, and nearly every core has one.
const USUAL_CHANNEL: &str = "l1d";

pub(super) fn plan(
    file: &TargetFile,
    scenario: &Scenario,
    channels: &[String],
) -> Result<Plan, Error> {
    let own = file.declared.iter().map(|channel| channel.name);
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

pub(super) fn survey(backend: &Outside) -> (State, String) {
    let platform = &backend.target().platform;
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

pub(super) fn control(plan: &Plan, backend: &Outside, cell: &Cell) -> Judged {
    let plan = &plan.as_surveyed(backend.target());
    const CANNOT_RUN: &str = "give what it lacks in port_geometry or [outside.sizes], or name \
                              another channel with --channel";
    let job = plan.job(cell, Role::Control(ControlKind::Planted))?;
    let mut sampler = match backend.start(&job)? {
        Launch::Running(console, schedule) => Sampler::new(&job, console, schedule),
        Launch::Skipped(why) => return fault(format!("it was skipped: {why}"), CANNOT_RUN),
    };
    let (looks, options) = plan.looks(&job);
    for look in looks {
        while sampler.haul.drawn() < look && !sampler.haul.is_over() {
            sampler.draw_batch()?;
        }
        let haul = &sampler.haul;
        if let Some(why) = &haul.skipped {
            return fault(format!("it was skipped: {why}"), CANNOT_RUN);
        }
        if let Some(why) = &haul.stopped {
            let remedy =
                "give each domain 16 KiB of stack, and raise `stall_seconds` if it is slow";
            return fault(format!("the job did not finish: {why}"), remedy);
        }
        if haul.pairing.paired == 0 {
            let remedy = "raise `slice_us`, so that the channel's work fits in a turn";
            return fault("its turns did not alternate", remedy);
        }
        if plan.is_untimed() {
            let finding = "it runs; on an untimed target it cannot show";
            return Ok((State::Limited, finding.to_owned()));
        }
        let found = estimate(&haul.samples, &options).map_err(Error::from)?;
        if shows_clearly(&found) {
            let (bits, samples) = (found.mi_bits, found.samples);
            let finding = format!("shows {bits:.2} bits in {samples} samples");
            return Ok((State::Ok, finding));
        }
    }
    fault(
        format!("it did not show in {} samples", sampler.haul.drawn()),
        "use a finer counter, keep port_now in order with the loads around it, and check the sizes \
         of the caches. On an emulator, set `timing = \"untimed\"`",
    )
}
