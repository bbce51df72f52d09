//! What the user asked for, and what that means on a given target.

use std::path::PathBuf;

use tpbench_datasets::{Cell, Settings, Shard, Transport};

use crate::port::Port;
use crate::{Channel, Error, TargetFile};

/// How the name of a scenario begins that leaves one mechanism out.
const ABLATION: &str = "protected-no-";

/// What the user asked for. An empty list leaves the choice to the target.
#[derive(Clone, Debug)]
pub struct Choices {
    /// The value of `--target`.
    pub target: String,
    pub channels: Vec<String>,
    pub scenarios: Vec<String>,
    pub samples: Option<u64>,
    pub all_samples: bool,
    pub alpha: f64,
    pub resolution_bits: f64,
    pub seed: u64,
    pub on: Option<Transport>,
    /// Changes to the model's data file, each as `key=value`.
    pub model: Vec<String>,
    /// Whether to add every scenario that leaves one mechanism out.
    pub ablate: bool,
    /// The value of `--kernel`.
    pub kernel: Option<PathBuf>,
    /// The value of `--mastik`.
    pub mastik: Option<PathBuf>,
    /// With `None`, naming channels or benchmarks leaves the other half out.
    pub only: Option<Only>,
    pub benchmarks: Vec<String>,
    /// How many independent runs or boots each overhead gets.
    pub runs: Option<u64>,
    /// Whether the workloads have the paper's sizes.
    pub full_size: bool,
    /// The user's own programs, for `splash`.
    pub programs: Option<PathBuf>,
    pub shard: Option<Shard>,
}

/// One half of a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Only {
    Channels,
    Overheads,
}

/// How far a plan reaches where the choices name nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Scope {
    /// The target's defaults alone, so that a policy's `*` does not grow with the target file.
    Defaults,
    /// Those, and the channels and benchmark entries that go with what is named.
    Usual,
    /// Every channel and benchmark entry, with no defence and with each one that is compared.
    Defences,
}

impl Default for Choices {
    fn default() -> Self {
        let options = mi_estimator::Options::default();
        Self {
            target: "linux".to_owned(),
            channels: Vec::new(),
            scenarios: Vec::new(),
            samples: None,
            all_samples: false,
            alpha: options.alpha,
            resolution_bits: options.resolution_bits,
            seed: 1,
            on: None,
            model: Vec::new(),
            ablate: false,
            kernel: None,
            mastik: None,
            only: None,
            benchmarks: Vec::new(),
            runs: None,
            full_size: false,
            programs: None,
            shard: None,
        }
    }
}

/// Each channel in each scenario, in the order of the table.
pub(crate) fn cells(
    file: &TargetFile,
    choices: &Choices,
    scope: Scope,
) -> Result<Vec<Cell>, Error> {
    let is_claimed = |channel: &Channel| {
        let mut claims = choices.scenarios.iter().flat_map(|name| file.claims(name));
        claims.any(|claim| claim == channel.name)
    };
    let is_wanted = |channel: &&Channel| match scope {
        Scope::Defaults => file.is_default(channel),
        Scope::Usual => file.is_default(channel) || is_claimed(channel),
        Scope::Defences => true,
    };
    let channels: Vec<_> = match &*choices.channels {
        _ if choices.only == Some(Only::Overheads) => Vec::new(),
        [] if choices.only.is_none() && !choices.benchmarks.is_empty() => Vec::new(),
        [] => file.all_channels().filter(is_wanted).collect(),
        names => names
            .iter()
            .map(|name| file.channel(name))
            .collect::<Result<_, _>>()?,
    };
    let mut cells = Vec::new();
    for channel in channels {
        for scenario in scenarios(file, choices, scope, channel)? {
            let cell = Cell {
                channel: channel.name.to_owned(),
                scenario,
            };
            if !cells.contains(&cell) {
                cells.push(cell);
            }
        }
    }
    Ok(cells)
}

fn scenarios(
    file: &TargetFile,
    choices: &Choices,
    scope: Scope,
    channel: &Channel,
) -> Result<Vec<String>, Error> {
    let mut names = chosen_scenarios(file, choices, scope)?;
    names.retain(|name| file.scenario(name).is_ok_and(|one| file.has_channels(one)));
    let baseline = file.settings(channel).baseline().to_owned();
    match names.iter().position(|name| name == "raw") {
        // A defence is set against `raw` itself, since a baseline may be another kernel.
        Some(raw) if scope == Scope::Defences => names.insert(raw + 1, baseline),
        Some(raw) if choices.scenarios.is_empty() => names[raw] = baseline,
        _ => {}
    }
    Ok(names)
}

/// Those that the user named, or else the target's usual ones, and any ablations.
pub(crate) fn chosen_scenarios(
    file: &TargetFile,
    choices: &Choices,
    scope: Scope,
) -> Result<Vec<String>, Error> {
    let mut names = choices.scenarios.clone();
    if scope == Scope::Defences {
        names = compared_scenarios(file, names)?;
    } else if names.is_empty() {
        let usual = file.scenarios.iter().filter(|scenario| scenario.default);
        names.extend(usual.map(|scenario| scenario.name.clone()));
    }
    if choices.ablate {
        let all = file.scenarios.iter().map(|scenario| &scenario.name);
        let ablations: Vec<_> = all
            .filter(|name| name.starts_with(ABLATION))
            .cloned()
            .collect();
        if ablations.is_empty() {
            return Err(Error::usage(
                format!(
                    "{} has no `{ABLATION}…` scenarios for --ablate to add",
                    file.name
                ),
                "leave it out, or use --target ref-sabre",
            ));
        }
        names.extend(ablations);
    }
    names
        .iter()
        .try_for_each(|name| file.scenario(name).map(drop))?;
    Ok(names)
}

/// `raw`, and then the defences that the user named, or else all that the target compares.
fn compared_scenarios(file: &TargetFile, mut named: Vec<String>) -> Result<Vec<String>, Error> {
    let all = file.scenarios.iter().map(|scenario| scenario.name.clone());
    let compared: Vec<_> = all.filter(|name| file.is_compared(name)).collect();
    if compared.is_empty() {
        return Err(Error::usage(
            format!("{} has no scenario for --defences to compare", file.name),
            "use --target ref-sabre, or give a scenario `claims` or `compared = true` (docs/targets.md)",
        ));
    }
    if named.is_empty() {
        named = compared;
    }
    named.retain(|name| name != "raw");
    let raw = file.scenario("raw").map(|raw| raw.name.clone());
    Ok(raw.into_iter().chain(named).collect())
}

/// Refuses a flag that would have no effect, and a plan with nothing in it.
pub(crate) fn check_halves(choices: &Choices, settings: &Settings) -> Result<(), Error> {
    let rows = &settings.overheads.rows;
    let has = |name: &str| rows.iter().any(|row| row.benchmark == name);
    let idle = [
        (
            "--channel",
            !choices.channels.is_empty() && settings.cells.is_empty(),
        ),
        ("--programs", choices.programs.is_some() && !has("splash")),
        ("--runs", choices.runs.is_some() && rows.is_empty()),
        ("--full-size", choices.full_size && rows.is_empty()),
    ];
    let help = "check --only, --channel, --benchmark and --scenario, and the target file's [[benchmark]] entries";
    if let Some(name) = choices.benchmarks.iter().find(|name| !has(name)) {
        return Err(Error::usage(
            format!("this run has nothing of `{name}` to time"),
            help,
        ));
    }
    match idle.iter().find(|(_, idle)| *idle) {
        Some((flag, _)) => Err(Error::usage(
            format!("this run has nothing that {flag} applies to"),
            help,
        )),
        None if settings.cells.is_empty() && rows.is_empty() => {
            Err(Error::usage("this run has nothing to measure", help))
        }
        None => Ok(()),
    }
}

/// Where the target's image runs, or `None` for a target that runs on the host.
pub(crate) fn transport(file: &TargetFile, choices: &Choices) -> Result<Option<Transport>, Error> {
    let on = match (file.port, choices.on) {
        (Port::LinuxVm, on) => crate::vm::transport(file, on)?,
        (port, None) if !port.has_model() => None,
        (port, Some(_)) if !port.has_model() => {
            let message = format!("{} has no model, so --on does not apply", file.name);
            return Err(Error::usage(
                message,
                "leave it out, or use --target ref-sabre",
            ));
        }
        (_, None | Some(Transport::Board)) if file.board.is_some() => Some(Transport::Board),
        (_, Some(Transport::Board)) => {
            let message = format!("the target {} describes no board", file.name);
            return Err(Error::usage(
                message,
                "use --on model or --on qemu, or a target file with a [board] table (docs/boards.md)",
            ));
        }
        (_, on) => on.or(Some(Transport::Model)),
    };
    if on != Some(Transport::Model) && !choices.model.is_empty() {
        return Err(Error::usage(
            "--model and --noise change the timing model, which this run does not use",
            "leave them out, or use --on model with a target that has one, such as ref-sabre",
        ));
    }
    Ok(on)
}

/// The kernel that the user supplies, by a path that holds wherever the run is resumed from.
pub(crate) fn kernel(file: &TargetFile, choices: &Choices) -> Result<Option<String>, Error> {
    let from_environment = || std::env::var_os("SEL4_PREFIX").filter(|path| !path.is_empty());
    let path = match (file.port, &choices.kernel) {
        (Port::Sel4, given) => given
            .clone()
            .or_else(|| from_environment().map(PathBuf::from)),
        (Port::LinuxVm, given) => given.clone(),
        (_, None) => None,
        (_, Some(_)) => {
            let message = format!(
                "{} has its own kernel, so --kernel does not apply",
                file.name
            );
            return Err(Error::usage(
                message,
                "leave it out, or use --target linux-vm or sel4-sabre",
            ));
        }
    };
    let text = |path: PathBuf| {
        let absolute = std::path::absolute(&path).unwrap_or(path);
        absolute.into_os_string().into_string().map_err(|path| {
            Error::usage(
                format!("the path {} is not UTF-8", path.display()),
                "rename it",
            )
        })
    };
    path.map(text).transpose()
}
