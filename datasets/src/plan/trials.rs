//! The trials of a plan, and the rounds in which they run.

use std::ops::Range;

use super::job::Trial;
use super::resolve::Plan;
use crate::target_file::benchmark::BenchmarkEntry;
use crate::{Benchmark, Error, MAX_RUNS, Placement, Row, SPLASH, TimingKind};

/// The heap of the paper's runs of Splash-2.
const FULL_WORKING_BYTES: u64 = 220 << 20;
/// An emulator only has to show that a program works.
const UNTIMED_WORKING_BYTES: u64 = 64 << 10;
const UNTIMED_TIMINGS: u64 = 3;
/// How long a trial may print nothing, by the target's clock: usually, and at the paper's size.
const LIMIT_SECONDS: [u32; 2] = [20, 7200];

impl Plan {
    /// How many independent runs each row gets.
    pub fn runs(&self) -> u64 {
        let usual = if self.settings.is_exact() || self.is_untimed() {
            1
        } else {
            self.file.runs
        };
        self.settings.overheads.runs.unwrap_or(usual)
    }

    /// Whether more rounds than `runs` could tell more, and would not go against the user's word.
    pub fn may_add_rounds(&self) -> bool {
        !(self.settings.is_exact() || self.is_untimed() || self.settings.overheads.runs.is_some())
    }

    /// The numbers of runs at which a row may stop.
    pub fn rounds(&self) -> Vec<u64> {
        let looks = 0..self.settings.overheads.looks();
        let mut rounds: Vec<_> = looks
            .map(|look| (self.runs() << look).min(MAX_RUNS))
            .collect();
        rounds.dedup();
        rounds
    }

    pub fn entry(&self, row: &Row) -> Result<&BenchmarkEntry, Error> {
        self.file.entry(row).ok_or_else(|| {
            Error::usage(
                format!("the target file does not describe {row}"),
                "start a new run",
            )
        })
    }

    /// One run of a row, or why the target file says that there can be none.
    pub fn trial(&self, row: &Row, run: u64) -> Result<Result<Trial, String>, Error> {
        let (benchmark, entry) = (Benchmark::named(&row.benchmark)?, self.entry(row)?);
        if let Some(reason) = &entry.skip {
            return Ok(Err(reason.clone()));
        }
        let scenario = self.file.scenario(&row.scenario)?.clone();
        if scenario.placement != Placement::SameCore {
            return Ok(Err(
                "the benchmarks run on one core, and this scenario uses two".to_owned(),
            ));
        }
        let full_size = self.settings.overheads.full_size;
        let programs = self.programs.iter().flat_map(|manifest| &manifest.programs);
        let program = programs
            .into_iter()
            .find(|program| row.benchmark == SPLASH && program.name == row.variant);

        let mut timings = benchmark.timings[usize::from(full_size)];
        if !full_size {
            timings = entry.timings.unwrap_or(timings);
        }
        let mut params = scenario.params.clone();
        params.extend(entry.params.clone());
        params.extend(benchmark.setting(&row.variant, &params));
        let mut set = |key: &str, value: u64| params.insert(key.to_owned(), value);
        if scenario.alone {
            set("alone", 1);
        }
        set("large_first", 1);
        let kind = benchmark.kind(&row.variant);
        if self.settings.on.is_none() && kind != TimingKind::Count {
            set("yardstick", 1);
        }
        if self.is_untimed() {
            timings = timings.min(UNTIMED_TIMINGS);
            set("working_bytes", UNTIMED_WORKING_BYTES);
            if kind.is_spread() {
                set("untimed", 1);
            }
        } else if full_size {
            set("working_bytes", FULL_WORKING_BYTES);
        }
        // A whole program starts cold by nature. On a host, only its files need to be read once.
        set(
            "warm_up",
            match (program, &*benchmark.name) {
                (Some(_), _) => u64::from(run == 0 && self.settings.on.is_none()),
                (None, SPLASH) => 1,
                (None, _) if kind == TimingKind::Count => 0,
                (None, _) => 2,
            },
        );
        let [workload, operation] = match (program, &self.settings.on) {
            (Some(_), Some(_)) => ["hosted", "none"],
            (Some(_), None) => ["operation", "program"],
            (None, _) => benchmark.workload(&row.variant),
        };
        Ok(Ok(Trial {
            row: row.clone(),
            run,
            seed: self.seed_for(&format!(
                "{} {} {} {run}",
                row.benchmark, row.variant, row.scenario
            )),
            timings: if program.is_some() { 1 } else { timings },
            slice_us: entry
                .slice_us
                .or(self.file.slice_us)
                .max(scenario.least_slice_us),
            scenario,
            params,
            limit_seconds: program
                .map_or(0, |program| program.limit_seconds)
                .max(LIMIT_SECONDS[usize::from(full_size)]),
            full_size,
            program: program.cloned(),
            workload: workload.to_owned(),
            operation: operation.to_owned(),
            kind,
        }))
    }

    /// These rows' trials, a round at a time. Each round starts one row later, so that no row always
    /// follows the same pause.
    pub fn trials(&self, rows: &[Row], runs: Range<u64>) -> Result<Vec<Trial>, Error> {
        let mut trials = Vec::new();
        for run in runs {
            for row in rows.iter().cycle().skip(run as usize).take(rows.len()) {
                trials.extend(self.trial(row, run)?.ok());
            }
        }
        Ok(trials)
    }
}
