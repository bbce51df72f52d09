//! Each overhead again, from its timings.

use tpbench_datasets::{Benchmark, Error, GEOMETRIC_MEAN, Overhead};

use super::audit::Audit;
use super::stored::Stored;
use crate::measure::figure::PAD_OVERRUNS;

impl Stored<'_> {
    /// Returns them as their timings give them.
    pub fn check_overheads(&self, audit: &mut Audit) -> Result<Vec<Overhead>, Error> {
        let stored = &self.results.overheads;
        let mut timed = Vec::<Overhead>::new();
        for overhead in stored {
            // The check of completeness names those that are unplanned or stand twice.
            let row = overhead.row();
            let is_first = timed.iter().all(|other| other.row() != row);
            if is_first && self.plan.settings.overheads.rows.contains(&row) {
                timed.push(self.retimed(overhead, audit)?);
            }
        }
        let again = self.plan.compared(timed, self.results.target.timing)?;
        for overhead in &again {
            let row = overhead.row();
            match stored
                .iter()
                .filter(|other| other.row() == row)
                .collect::<Vec<_>>()[..]
            {
                [] => audit.differ(
                    &row.to_string(),
                    "result",
                    "its programs are there, and it is absent",
                ),
                [_, _, ..] if row.variant == GEOMETRIC_MEAN => {
                    audit.differ(&row.to_string(), "result", "it stands more than once");
                }
                [first, ..] => audit.compare(&row.to_string(), "", first, overhead),
            }
        }
        for mean in stored.iter().filter(|row| row.variant == GEOMETRIC_MEAN) {
            if again.iter().all(|other| other.row() != mean.row()) {
                audit.differ(
                    &mean.row().to_string(),
                    "result",
                    "it is the mean of no programs in the run",
                );
            }
        }
        Ok(again)
    }

    /// Without its samples it keeps its stored runs, so that the rows set against it can be checked.
    fn retimed(&self, stored: &Overhead, audit: &mut Audit) -> Result<Overhead, Error> {
        let (subject, target) = (stored.row().to_string(), &self.results.target);
        let benchmark = Benchmark::named(&stored.benchmark)?;
        let unit = benchmark.unit(&target.platform.timer.name);
        let mut run_medians = stored.run_medians.clone();
        match &stored.timings {
            Some(timings) => {
                if let Some(samples) = self.samples(&subject, &timings.samples_file, audit) {
                    run_medians =
                        timings.run_figures(&samples, benchmark.kind(&stored.variant), unit);
                }
            }
            None => audit.differ(&subject, "timings", "it names no samples"),
        }
        let (runs, planned) = (run_medians.len() as u64, self.plan.runs());
        for (figure, ticks) in [
            ("yardstick_ticks", &stored.yardstick_ticks),
            ("clock_ticks", &stored.clock_ticks),
        ] {
            if ![0, run_medians.len()].contains(&ticks.len()) {
                audit.differ(&subject, figure, "there is not one for each run");
            }
        }
        if !self.plan.rounds().contains(&runs) {
            audit.differ(
                &subject,
                "runs",
                format!("it has {runs}, and the plan has {planned}"),
            );
        }
        let mut again = Overhead {
            unit: unit.to_owned(),
            suite: self.plan.suite(&stored.benchmark).to_owned(),
            slowdown: None,
            ..stored.clone()
        };
        again.summarise(run_medians, target.timing, self.plan.settings.is_exact());
        // The kernel counted them, and the timings do not tell how many there were.
        let overruns = stored.warnings.iter().find(|w| w.code == PAD_OVERRUNS);
        again.warnings.extend(overruns.cloned());
        Ok(again)
    }
}
