//! What `tpbench search` found, as its folder's `search.json` holds it.

use std::path::Path;

use mi_estimator::Estimate;
use serde::{Deserialize, Serialize};

use crate::text_file::{self, MOST_TOML_KIB};
use crate::{Cause, Error, Port, Target, TargetFile, atomic};

pub const SEARCH_FILE: &str = "search.json";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Search {
    pub scenario: String,
    /// As [`crate::Scenario::definition`] gives it.
    pub scenario_definition: String,
    pub seed: u64,
    pub tried: u64,
    /// Those of the tries that did not run to their end, and so say nothing.
    pub lost: u64,
    /// How long the tries took, without setting up and confirming.
    pub seconds: f64,
    /// The kinds of step that the pairs were drawn from.
    pub steps: Vec<String>,
    /// On a model, the states that their senders were seen to change.
    pub reached: Vec<String>,
    /// The strongest first.
    pub findings: Vec<FoundChannel>,
    /// What seemed to cause a leak in some try, and was not confirmed on fresh symbols.
    pub unconfirmed: Vec<String>,
    pub assumes_reset: bool,
    pub target: Target,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FoundChannel {
    pub channel: String,
    /// In the search's folder.
    pub target_file: String,
    pub causes: Vec<Cause>,
    pub estimate: Estimate,
}

impl Search {
    pub fn save(&self, folder: &Path) -> Result<(), Error> {
        let json = serde_json::to_vec_pretty(self).map_err(std::io::Error::other);
        let written = json.and_then(|json| atomic::write(folder, SEARCH_FILE, &json));
        written.map_err(|error| {
            let message = format!("cannot write in {}: {error}", folder.display());
            Error::usage(message, "check its rights and the free space")
        })
    }

    /// Refuses the search of another kernel, machine or defence than this target has.
    pub fn read(folder: &Path, file: &TargetFile, target: &Target) -> Result<Self, Error> {
        let path = folder.join(SEARCH_FILE);
        let text = text_file::read(&path, MOST_TOML_KIB).map_err(|error| error.to_string());
        let parsed =
            text.and_then(|text| serde_json::from_str(&text).map_err(|error| error.to_string()));
        let search: Self = parsed.map_err(|error| {
            let message = format!("cannot read {}: {error}", path.display());
            Error::usage(message, "give the --out of a `tpbench search`")
        })?;
        let identity = |Target {
                            name,
                            timing,
                            kernel,
                            platform,
                            ..
                        }: &Target| {
            let (mut kernel, cpu) = (kernel.clone(), platform.cpu.clone());
            // The hash of our own kernels covers the user's channels, such as a search's findings.
            kernel
                .sha256
                .take_if(|_| matches!(file.port, Port::Ref | Port::Zone));
            (name.clone(), *timing, kernel, cpu, platform.model.clone())
        };
        let definition = file.scenario(&search.scenario)?.definition();
        if identity(&search.target) != identity(target) || definition != search.scenario_definition
        {
            return Err(Error::usage(
                format!(
                    "{} is the search of another target, kernel, model or defence",
                    folder.display()
                ),
                "search again, with this run's --target, --kernel, --model and --noise",
            ));
        }
        Ok(search)
    }

    /// In one or two sentences.
    pub fn summary(&self) -> String {
        let found = match self.findings.len() {
            0 => "no channel".to_owned(),
            1 => "1 channel".to_owned(),
            count => format!("{count} channels"),
        };
        let unconfirmed = match self.unconfirmed.join(", ") {
            causes if causes.is_empty() => causes,
            causes => format!(" Some tries seemed to leak, and were not confirmed ({causes})."),
        };
        let lost = match self.lost {
            0 => String::new(),
            count => format!(" {count} of the tries did not run to their end, and say nothing."),
        };
        let reach = match self.reached.is_empty() {
            true => format!(
                "Their steps were drawn from {}, as far as the target has them.",
                self.steps.join(", ")
            ),
            false => format!("Their senders reached {}.", self.reached.join(", ")),
        };
        let (scenario, tried) = (&self.scenario, self.tried);
        format!(
            "A search in `{scenario}` tried {tried} pairs and found {found}.{unconfirmed}{lost} {reach}"
        )
    }
}
