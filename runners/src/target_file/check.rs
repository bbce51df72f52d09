//! Refuses a target file that parses, but that no run could follow.

use super::TargetFile;
use crate::MAX_SAMPLES;
use crate::overheads::MAX_RUNS;
use crate::port::Port;

const MAX_BATCH: u64 = 100_000;
pub(crate) const MAX_SLICE_US: u64 = 1_000_000;

impl TargetFile {
    pub(super) fn check(&self) -> Result<(), String> {
        plain_name(&self.name)?;
        self.check_outside()?;
        if self.extends.is_some() {
            return Err("only a file that --target names may have `extends`".to_owned());
        }
        match (&self.board, self.port) {
            (Some(_), port) if !port.is_for_sabre() => {
                return Err("only the ref and sel4 ports take a [board]".to_owned());
            }
            (_, port) if port.has_model() && self.timing.is_some() => {
                return Err("--on sets the timing of this port; on the Sabre, `timing` belongs under [board]".to_owned());
            }
            (Some(board), _) => board.check()?,
            (None, _) => {}
        }
        match (&self.guests, self.port) {
            (Some(guests), Port::Guests) => {
                guests.check().and(self.check_params(&guests.params))?
            }
            (Some(_), _) => return Err("only the guests port takes [guests]".to_owned()),
            (None, _) => {}
        }
        match (&self.device, self.port) {
            (Some(device), Port::Linux) => device.check()?,
            (Some(_), _) => return Err("only the linux port takes a [device]".to_owned()),
            (None, _) => {}
        }
        crate::vm::check_file(self)?;
        within("samples", Some(self.samples), MAX_SAMPLES)?;
        within("batch", Some(self.batch), MAX_BATCH)?;
        within("slice_us", self.slice_us, MAX_SLICE_US)?;
        within("runs", Some(self.runs), MAX_RUNS)?;
        self.benchmarks
            .iter()
            .try_for_each(|entry| entry.check(self))?;
        within("stall_seconds", Some(self.stall_seconds.into()), 86_400)?;
        if !self.scenarios.iter().any(|scenario| scenario.default) {
            return Err("no scenario has `default = true`".to_owned());
        }
        for (at, scenario) in self.scenarios.iter().enumerate() {
            plain_name(&scenario.name)?;
            within("most_samples", scenario.most_samples, MAX_SAMPLES)
                .and(within(
                    "least_slice_us",
                    scenario.least_slice_us,
                    MAX_SLICE_US,
                ))
                .map_err(|fault| format!("in the scenario `{}`, {fault}", scenario.name))?;
            self.check_params(&scenario.params)?;
            if scenario.params.contains_key("alone") {
                return Err("a scenario takes `alone = true` beside its `params`".to_owned());
            }
            if self.scenarios[..at]
                .iter()
                .any(|earlier| earlier.name == scenario.name)
            {
                return Err(format!(
                    "there are two scenarios called `{}`",
                    scenario.name
                ));
            }
            for name in &scenario.removes {
                let channel = self.channel(name).map_err(|error| error.to_string())?;
                let baseline = self.scenario(self.settings(channel).baseline());
                baseline.map_err(|error| error.to_string())?;
            }
        }
        (self.written.iter()).try_for_each(|written| written.check_claims(self))?;
        for (name, settings) in &self.channels {
            self.channel(name).map_err(|error| error.to_string())?;
            self.check_params(&settings.params)?;
            within("samples", settings.samples, MAX_SAMPLES)
                .and(within("batch", settings.batch, MAX_BATCH))
                .and(within("slice_us", settings.slice_us, MAX_SLICE_US))
                .and(within(
                    "most_slice_us",
                    settings.most_slice_us,
                    MAX_SLICE_US,
                ))
                .map_err(|fault| format!("in [channel.{name}], {fault}"))?;
            if let Some(baseline) = &settings.baseline {
                self.scenario(baseline).map_err(|error| error.to_string())?;
            }
        }
        Ok(())
    }
}

/// Names end up in file names.
pub(crate) fn plain_name(name: &str) -> Result<(), String> {
    let allowed = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
    if (1..=64).contains(&name.len()) && name.chars().all(allowed) {
        return Ok(());
    }
    Err(format!(
        "the name `{name}` must be 1 to 64 letters, digits, `-` or `_`"
    ))
}

pub(crate) fn within(key: &str, value: Option<u64>, most: u64) -> Result<(), String> {
    match value {
        Some(value) if !(1..=most).contains(&value) => {
            Err(format!("`{key} = {value}` is not between 1 and {most}"))
        }
        _ => Ok(()),
    }
}
