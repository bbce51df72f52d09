//! Sets the figures of a plan's rows beside each other.

use super::resolve::Plan;
use crate::{BUILT_IN_SUITE, Error, GEOMETRIC_MEAN, Overhead, SPLASH, Timing};

impl Plan {
    /// As in [`Overhead::suite`].
    pub fn suite(&self, benchmark: &str) -> &str {
        match (&self.programs, benchmark) {
            (Some(manifest), SPLASH) => &manifest.suite,
            (None, SPLASH) => BUILT_IN_SUITE,
            _ => "",
        }
    }

    /// With each suite's geometric mean after its programs, and every slowdown.
    pub fn compared(
        &self,
        overheads: Vec<Overhead>,
        timing: Timing,
    ) -> Result<Vec<Overhead>, Error> {
        let programs = |scenario: &str| -> Vec<_> {
            let of_suite =
                |other: &&Overhead| other.benchmark == SPLASH && other.scenario == scenario;
            overheads.iter().filter(of_suite).collect()
        };
        let mut all = Vec::new();
        for overhead in &overheads {
            all.push(overhead.clone());
            let suite = programs(&overhead.scenario);
            if suite.len() > 1 && suite.last() == Some(&overhead) {
                all.extend(Overhead::geometric_mean(
                    &suite,
                    timing,
                    self.settings.is_exact(),
                ));
            }
        }
        let names = |scenario: &str| -> Vec<_> {
            programs(scenario)
                .iter()
                .map(|program| &program.variant)
                .collect()
        };
        for at in 0..all.len() {
            let row = all[at].row();
            let baseline = self.entry(&row)?.baseline(&row);
            let has_slowdown = !all[at].is_count() && !all[at].is_spread();
            let Some(baseline) = baseline.filter(|_| has_slowdown) else {
                continue;
            };
            // Two means of different programs say nothing of each other.
            if row.variant != GEOMETRIC_MEAN || names(&row.scenario) == names(&baseline.scenario) {
                let other = all.iter().find(|other| other.row() == baseline);
                all[at].slowdown = other.and_then(|other| all[at].slowdown_against(other));
            }
        }
        Ok(all)
    }
}
