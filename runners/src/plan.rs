//! A plan: independent jobs, whose seeds and error rates do not depend on their order.

mod jobs;

use std::time::SystemTime;

use tpbench_datasets::{
    Cell, ControlKind, FORMAT, OverheadSettings, Results, Settings, Target, Transport,
};

use crate::choices::{cells, check_halves, kernel, transport};
use crate::overheads::{MAX_RUNS, rows};
use crate::programs::Manifest;
use crate::{Choices, Error, Only, Role, Scope, TargetFile, looks};

/// The largest budget of samples for one result.
pub const MAX_SAMPLES: u64 = 100_000_000;

#[derive(Clone, Debug)]
pub struct Plan {
    pub file: TargetFile,
    pub settings: Settings,
    pub seed: u64,
    pub(crate) programs: Option<Manifest>,
    pub(crate) fallback: Option<String>,
}

impl Plan {
    pub fn new(file: TargetFile, choices: &Choices) -> Result<Self, Error> {
        Self::scoped(file, choices, Scope::Usual)
    }

    pub fn scoped(file: TargetFile, choices: &Choices, scope: Scope) -> Result<Self, Error> {
        let mut cells = cells(&file, choices, scope)?;
        let mastik = crate::mastik::choose(&file, choices, &mut cells)?;
        let programs = choices
            .programs
            .as_deref()
            .map(Manifest::read)
            .transpose()?;
        let manifest = programs.as_ref().map(Manifest::parse).transpose()?;
        let overheads = OverheadSettings {
            rows: rows(&file, choices, scope, manifest.as_ref())?,
            runs: choices.runs,
            full_size: choices.full_size,
            programs,
            limits: Vec::new(),
        };
        let settings = Settings {
            target: choices.target.clone(),
            target_file: file.text.clone(),
            cells,
            samples: choices.samples,
            all_samples: choices.all_samples,
            alpha: choices.alpha,
            resolution_bits: choices.resolution_bits,
            on: transport(&file, choices)?,
            model: choices.model.clone(),
            kernel: kernel(&file, choices)?,
            mastik,
            image: false,
            overheads,
            budgets: Vec::new(),
            shard: choices.shard,
        };
        check_halves(choices, &settings)?;
        Self::stored(settings, choices.seed)
    }

    /// The plan of an earlier run.
    pub fn stored(settings: Settings, seed: u64) -> Result<Self, Error> {
        if let Some(samples) = settings.samples.filter(|n| !(1..=MAX_SAMPLES).contains(n)) {
            return Err(Error::usage(
                format!("cannot take {samples} samples"),
                format!("give --samples between 1 and {MAX_SAMPLES}"),
            ));
        }
        if let Some(runs) = settings
            .overheads
            .runs
            .filter(|n| !(1..=MAX_RUNS).contains(n))
        {
            return Err(Error::usage(
                format!("cannot take {runs} runs"),
                format!("give --runs between 1 and {MAX_RUNS}"),
            ));
        }
        let options = mi_estimator::Options {
            alpha: settings.alpha,
            resolution_bits: settings.resolution_bits,
            ..Default::default()
        };
        options.validate()?;
        let mut file = TargetFile::parse(&settings.target, &settings.target_file)?;
        crate::mastik::add_scenario(&mut file, &settings)?;
        let plan = Self {
            programs: settings
                .overheads
                .programs
                .as_ref()
                .map(Manifest::parse)
                .transpose()?,
            fallback: None,
            file,
            settings,
            seed,
        };
        for cell in &plan.settings.cells {
            plan.check_alpha(cell)?;
        }
        Ok(plan)
    }

    /// This plan for an image that boots on `on`. All the samples are there before any is judged,
    /// so one look has the whole of a result's error rate.
    pub(crate) fn for_image(&self, on: Transport) -> Result<Self, Error> {
        let mut settings = self.settings.clone();
        (settings.image, settings.all_samples, settings.on) = (true, true, Some(on));
        settings.overheads.limits.clear();
        if on == Transport::Board {
            settings.model.clear();
        }
        Self::stored(settings, self.seed)
    }

    /// A control has the most looks, and so the least error rate for each.
    fn check_alpha(&self, cell: &Cell) -> Result<(), Error> {
        let job = self.job(cell, Role::Control(ControlKind::Planted))?;
        let options = looks::options(
            &job,
            looks::looks(&job).len(),
            self.settings.resolution_bits,
        );
        options.validate().map_err(|_| {
            Error::usage(
                format!(
                    "--alpha {} leaves only {:.1e} for each look at each result, which no test can reach",
                    self.settings.alpha, options.alpha
                ),
                "raise --alpha, or measure fewer channels and scenarios",
            )
        })
    }

    /// The results of this plan before anything is measured.
    pub fn begin(&self, target: &Target) -> Results {
        Results {
            format: FORMAT,
            seed: self.seed,
            tool_version: env!("CARGO_PKG_VERSION").to_owned(),
            started: humantime::format_rfc3339_seconds(SystemTime::now()).to_string(),
            complete: false,
            settings: self.settings.clone(),
            target: target.clone(),
            channels: Vec::new(),
            overheads: Vec::new(),
            skipped: Vec::new(),
        }
    }

    /// The choices that name everything in this plan.
    pub fn choices(&self) -> Choices {
        let Settings {
            cells, overheads, ..
        } = &self.settings;
        let rows = &overheads.rows;
        Choices {
            target: self.settings.target.clone(),
            channels: cells.iter().map(|cell| cell.channel.clone()).collect(),
            scenarios: (cells.iter().map(|cell| cell.scenario.clone()))
                .filter(|scenario| !self.settings.is_mastik(scenario))
                .collect(),
            mastik: (self.settings.mastik.as_ref()).map(|mastik| mastik.prefix.clone().into()),
            samples: self.settings.samples,
            all_samples: self.settings.all_samples,
            alpha: self.settings.alpha,
            resolution_bits: self.settings.resolution_bits,
            seed: self.seed,
            on: self.settings.on,
            model: self.settings.model.clone(),
            ablate: false,
            kernel: self.settings.kernel.as_ref().map(Into::into),
            only: match (cells.is_empty(), rows.is_empty()) {
                (true, _) => Some(Only::Overheads),
                (_, true) => Some(Only::Channels),
                _ => None,
            },
            benchmarks: rows.iter().map(|row| row.benchmark.clone()).collect(),
            runs: overheads.runs,
            shard: self.settings.shard,
            full_size: overheads.full_size,
            programs: overheads
                .programs
                .as_ref()
                .map(|manifest| manifest.path.clone().into()),
        }
    }
}
