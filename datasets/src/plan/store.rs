//! What a run keeps of its plan, and the choices that give that plan again.

use std::time::SystemTime;

use super::cells::cells;
use super::choices::Choices;
use super::resolve::Plan;
use super::rows::rows;
use super::work::pad_ticks;
use crate::{
    FORMAT, Only, PlannedChannel, PlannedScenario, Results, Scenario, Selection, StoredPlan,
    Target, distinct,
};

impl Plan {
    /// The results of this plan before anything is measured.
    pub fn begin(&self, target: &Target) -> Results {
        Results {
            format: FORMAT,
            seed: self.seed,
            tool_version: env!("CARGO_PKG_VERSION").to_owned(),
            started: humantime::format_rfc3339_seconds(SystemTime::now()).to_string(),
            complete: false,
            settings: self.settings.clone(),
            plan: self.for_storing(target.platform.timer.hz),
            target: target.clone(),
            channels: Vec::new(),
            overheads: Vec::new(),
            skipped: Vec::new(),
        }
    }

    pub fn for_storing(&self, timer_hz: u64) -> StoredPlan {
        let (file, cells) = (&self.file, &self.settings.cells);
        let channels = (file.all_channels.iter())
            .filter(|channel| channel.own || cells.iter().any(|cell| cell.channel == channel.name))
            .map(|channel| PlannedChannel {
                name: channel.name.clone(),
                own: channel.own,
                baseline: file.table_of(channel).baseline().to_owned(),
                slice_us: file.table_of(channel).slice_us.or(file.slice_us),
            });
        let pad = |one: &Scenario| pad_ticks(&one.params, timer_hz);
        let rest = |one: &Scenario| {
            let mut params = one.params.clone();
            params.remove("pad_ns");
            (params, one.alone, one.placement, one.assumes_reset)
        };
        let scenarios = file.scenarios.iter().map(|one| PlannedScenario {
            name: one.name.clone(),
            about: one.about.clone(),
            silent: one.silent,
            compared: one.is_compared(),
            claims: one.claims.clone(),
            assumes_reset: one.assumes_reset,
            least_slice_us: one.least_slice_us,
            pad_ticks: pad(one),
            varies_pad: (file.scenarios.iter())
                .any(|other| pad(other) != pad(one) && rest(other) == rest(one)),
        });
        StoredPlan {
            channels: channels.collect(),
            scenarios: scenarios.collect(),
        }
    }

    /// The flags that name everything in this plan. They may select more.
    pub fn naming_everything(&self) -> Selection {
        let (cells, rows) = (&self.settings.cells, &self.settings.overheads.rows);
        let scenarios = (cells.iter().map(|cell| &cell.scenario))
            .chain(rows.iter().map(|row| &row.scenario))
            .filter(|name| !self.settings.is_mastik(name) && self.file.scenario(name).is_ok());
        Selection {
            channels: distinct(cells.iter().map(|cell| cell.channel.clone())),
            scenarios: distinct(scenarios.cloned()),
            benchmarks: distinct(rows.iter().map(|row| row.benchmark.clone())),
            only: (cells.is_empty().then_some(Only::Overheads))
                .or(rows.is_empty().then_some(Only::Channels)),
            ..Selection::default()
        }
    }

    /// Whether these flags select this plan's results, and no others. It opens no file.
    pub fn is_selected_by(&self, flags: &Selection) -> bool {
        let choices = Choices::default().selecting(flags.clone());
        let mut own = self.settings.cells.clone();
        own.retain(|cell| !self.settings.is_mastik(&cell.scenario));
        cells(&self.file, &choices).is_ok_and(|cells| cells == own)
            && rows(&self.file, &choices, self.programs.as_ref())
                .is_ok_and(|rows| rows == self.settings.overheads.rows)
    }

    /// The choices that began this plan.
    pub fn choices(&self) -> Choices {
        let (settings, overheads) = (&self.settings, &self.settings.overheads);
        let choices = Choices {
            target: settings.target.clone(),
            mastik: (settings.mastik.as_ref()).map(|mastik| mastik.prefix.clone().into()),
            samples: settings.samples,
            all_samples: settings.all_samples,
            alpha: settings.alpha,
            resolution_bits: Some(settings.resolution_bits),
            seed: self.seed,
            on: settings.on.clone(),
            model: settings.model.clone(),
            kernel: settings.kernel.as_ref().map(Into::into),
            runs: overheads.runs,
            shard: settings.shard,
            full_size: overheads.full_size,
            programs: (overheads.programs.as_ref()).map(|manifest| manifest.path.clone().into()),
            ..Choices::default()
        };
        // A later release may have more defaults than the flags stood for.
        let flags = settings
            .flags
            .clone()
            .filter(|flags| self.is_selected_by(flags));
        choices.selecting(flags.unwrap_or_else(|| self.naming_everything()))
    }
}
