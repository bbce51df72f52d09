//! The defences that a run compares, and what each claims, from the target file that it stores.

use std::collections::BTreeMap;

use serde::Deserialize;
use tpbench_datasets::Results;

use crate::cells::{self, PROTECTED};

#[derive(Deserialize)]
pub(crate) struct Defence {
    pub name: String,
    #[serde(default)]
    pub about: String,
    #[serde(default)]
    pub claims: Vec<String>,
    /// By channel, why a claim is known to fail.
    #[serde(default)]
    pub remains: BTreeMap<String, String>,
    #[serde(default)]
    compared: bool,
}

#[derive(Deserialize)]
struct TargetFile {
    scenario: Vec<Defence>,
    #[serde(default)]
    own_channel: Vec<OwnChannel>,
}

#[derive(Deserialize)]
struct OwnChannel {
    name: String,
}

fn target_file(results: &Results) -> Option<TargetFile> {
    toml::from_str(&results.settings.target_file).ok()
}

/// Those that have a channel in this run. `protected` alone has the paper's own tables.
pub(crate) fn of_run(results: &Results) -> Vec<Defence> {
    let mut defences = target_file(results).map_or(Vec::new(), |file| file.scenario);
    defences.retain(|defence| {
        (defence.compared || !defence.claims.is_empty())
            && cells::all(results).any(|cell| cell.1 == defence.name)
    });
    if defences.iter().all(|defence| defence.name == PROTECTED) {
        defences.clear();
    }
    defences
}

fn is_pagers(channel: &str) -> bool {
    matches!(channel, "page-fault" | "page-bits" | "page-alloc")
}

/// Whether one of the three defences brought this channel, which no paper has a figure for.
pub(crate) fn is_of_one_defence(channel: &str) -> bool {
    is_pagers(channel)
        || matches!(
            channel,
            "kernel-data" | "table-lookup" | "table-lookup-cross"
        )
}

/// The name of a heat map's vertical axis.
pub(crate) fn output_name(channel: &str) -> &'static str {
    match is_pagers(channel) {
        true => "output (what the pager saw)",
        false => "output (timer ticks)",
    }
}

/// What a reader must know of the run's channels, where they are not what their names suggest.
pub(crate) fn caveats(results: &Results) -> Vec<String> {
    let own = target_file(results).map_or(Vec::new(), |file| file.own_channel);
    let is_built_in = |name: &str| own.iter().all(|channel| channel.name != name);
    let has = |wanted: &dyn Fn(&str) -> bool| {
        cells::all(results).any(|cell| wanted(cell.0) && is_built_in(cell.0))
    };
    let analogue = "`kernel-data` is an analogue of DKMM's threat, Foreshadow, and no exploit. It \
                    sees whether a system call leaves protected data in the L1, and reads none.";
    let pagers = "The output of a `page-` channel is what an untrusted pager saw, and not a time.";
    let caveats = [
        (has(&|name| name == "kernel-data"), analogue),
        (has(&is_pagers), pagers),
    ];
    let applying = caveats.into_iter().filter(|caveat| caveat.0);
    applying.map(|caveat| caveat.1.to_owned()).collect()
}
