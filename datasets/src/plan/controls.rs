//! Which controls a measurement gets.

use std::collections::BTreeSet;

use super::job::{Job, Role};
use super::resolve::Plan;
use crate::{Cell, ControlKind, Error, ON_BOARD};

/// One control job of one result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PlannedControl {
    pub kind: ControlKind,
    /// Where it runs.
    pub scenario: String,
    /// How many of its kind come before it.
    pub round: u32,
}

impl PlannedControl {
    /// Tells it from the result's other controls.
    pub fn name(&self) -> String {
        match self.round {
            0 => self.kind.to_string(),
            round => format!("{}-{}", self.kind, round + 1),
        }
    }
}

/// Beyond the controls that every measurement gets.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ExtraControls {
    None,
    /// A neighbour on shared hardware can wipe the sender's trace for the length of one job.
    Repeat,
    /// On hardware a leak's size varies so much from job to job that one small reading proves
    /// nothing. So the undefended channel and the defended one take turns.
    Alternation,
}

impl Plan {
    /// In order.
    pub fn controls(&self, measurement: &Job, extra: ExtraControls) -> Vec<PlannedControl> {
        let (cell, stored) = (measurement.cell(), self.for_storing(0));
        let here = &*cell.scenario;
        let mut controls = Vec::new();
        let mut add = |kind, scenario: &str, round| {
            let scenario = scenario.to_owned();
            controls.push(PlannedControl {
                kind,
                scenario,
                round,
            });
        };
        // Where a defence removes the very effect, planting it there would show nothing.
        let is_removed = measurement.scenario.removes.contains(&cell.channel);
        let table = self.file.table_of(&measurement.channel);
        add(
            ControlKind::Planted,
            if is_removed { table.baseline() } else { here },
            0,
        );
        add(ControlKind::Silent, here, 0);
        if is_removed {
            add(ControlKind::Timer, here, 0);
        }
        match (extra, stored.undefended(&cell)) {
            (ExtraControls::Alternation, Some(undefended)) => {
                // If the defence does nothing, one job of each falls on its own side of the budget
                // with a chance of at most 1 in 4.
                for round in 0..(-measurement.alpha.log(4.0)).ceil().max(2.0) as u32 {
                    add(ControlKind::Repeat, here, round);
                    add(ControlKind::Baseline, undefended, round);
                }
            }
            (ExtraControls::None, _) => {}
            _ => add(ControlKind::Repeat, here, 0),
        }
        controls
    }

    pub fn control_job(&self, measurement: &Job, control: &PlannedControl) -> Result<Job, Error> {
        let cell = measurement.cell();
        let place = Cell::new(&cell.channel, &control.scenario);
        let mut job = self.pair_job(&place, &measurement.pair, Role::Control(control.kind))?;
        if control.kind == ControlKind::Baseline || control.round > 0 {
            let key = format!("{} {} {}", job.key(), cell.scenario, control.name());
            job.seed = self.seed_for(&key);
        }
        Ok(job)
    }

    /// Each job that judging this plan may ask for, once, in the order that it would.
    pub fn every_job(&self) -> Result<Vec<Job>, Error> {
        let mut jobs = Vec::<Job>::new();
        for cell in self.settings.own_cells() {
            let allows_a_leak = self.budget(cell).is_some_and(|budget| {
                let limits = [
                    budget.max_bits,
                    budget.max_bits_per_second,
                    budget.max_increase_bits,
                ];
                !budget.closed && limits.iter().any(Option::is_some)
            });
            let extra = match self.settings.is_on(ON_BOARD) {
                true if allows_a_leak => ExtraControls::Alternation,
                true => ExtraControls::Repeat,
                false => ExtraControls::None,
            };
            for pair in self.pairs(cell)? {
                let measurement = self.pair_job(cell, pair, Role::Measurement)?;
                let controls = self.controls(&measurement, extra);
                jobs.push(measurement.clone());
                for control in &controls {
                    jobs.push(self.control_job(&measurement, control)?);
                }
            }
            if self.file.table_of(self.file.channel(&cell.channel)?).trace {
                jobs.push(self.job(cell, Role::Trace)?);
            }
        }
        let mut seeds = BTreeSet::new();
        jobs.retain(|job| seeds.insert(job.seed));
        Ok(jobs)
    }
}
