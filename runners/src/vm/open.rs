//! Boots each command line of a plan, and records what the kernel then says of itself.

use std::collections::BTreeMap;

use sha2::{Digest, Sha256};
use tpbench_datasets::{Boot, Kernel, Platform, Target, Timing};

use super::Vm;
use super::accelerator::Host;
use super::fleet::Fleet;
use super::image::Image;
use super::initramfs;
use super::qemu::{Launcher, memory_file};
use super::settings::Settings;
use crate::job::job_text;
use crate::linux::{Cores, DESCRIBE, Description, stand_in_for};
use crate::survey::{Survey, survey_head, surveyed_params};
use crate::{Backend, Error, Plan, Scenario, Sources};

const SURVEY_REMEDY: &str =
    "the kernel must let a process fork, pin itself, read a counter and run generated code";

/// An emulator has no caches, TLB or BTB. Measuring them would be slow, and any size shows that a
/// probe works.
const NOMINAL_SIZES: [(&str, u64); 11] = [
    ("line_bytes", 64),
    ("l1d_bytes", 32 << 10),
    ("l1d_ways", 8),
    ("l1i_bytes", 32 << 10),
    ("l1i_ways", 8),
    ("l2_bytes", 256 << 10),
    ("l2_ways", 8),
    ("llc_bytes", 2 << 20),
    ("llc_ways", 16),
    ("tlb_entries", 64),
    ("btb_entries", 512),
];

/// Those of the whole plan, so that every shard of it records the same.
pub(super) fn scenarios(plan: &Plan) -> Result<Vec<&Scenario>, Error> {
    let of_cells = plan.settings.cells.iter().map(|cell| &cell.scenario);
    let of_rows = plan.settings.overheads.rows.iter().map(|row| &row.scenario);
    let names: Vec<_> = of_cells.chain(of_rows).collect();
    let all = plan.file.scenarios.iter();
    let used: Vec<_> = all.filter(|one| names.contains(&&one.name)).collect();
    match used.is_empty() {
        true => Err(Error::usage(
            "this run has no scenario to boot",
            "name one with --scenario",
        )),
        false => Ok(used),
    }
}

pub(super) fn launcher(
    plan: &Plan,
    image: &Image,
    host: Option<&Host>,
    sources: &Sources,
) -> Result<Launcher, Error> {
    let architecture = image.machine.architecture;
    let compiler = architecture.compiler(None);
    let probe = architecture.build_static(&compiler, sources)?;
    let flags = ["-D_GNU_SOURCE", "-static", "-Wl,--strip-all"];
    let init = compiler.link(sources, &["ports/linux-init"], &flags, &[])?;
    Ok(Launcher {
        settings: Settings::of(&plan.file),
        machine: image.machine,
        kernel: memory_file(&image.bytes)?,
        initramfs: memory_file(&initramfs::build(&init, &probe))?,
        pinned_to: host.map(|host| host.pins.clone()),
    })
}

/// Refuses a guest that is not what the figures would be said to come from.
fn describe(fleet: &Fleet, scenario: &Scenario, stall_seconds: u32) -> Result<Description, Error> {
    let guest = Description::hear(&mut fleet.start(scenario, DESCRIBE, stall_seconds)?)?;
    let (online, cpus) = (guest.cores("usable").len(), fleet.launcher.cpus());
    if online != cpus {
        return Err(Error::usage(
            format!(
                "in `{}` the kernel runs on {online} of its {cpus} CPUs",
                scenario.name
            ),
            "it needs CONFIG_SMP, and a `command_line` without nosmp, maxcpus or nr_cpus",
        ));
    }
    match guest.emulator() {
        Some(_) if fleet.launcher.pinned_to.is_some() => Err(Error::usage(
            "QEMU was asked for KVM, but the guest runs on an emulated CPU",
            "check `qemu` under [vm], or give --on qemu",
        )),
        _ => Ok(guest),
    }
}

impl Vm {
    pub fn open(plan: &Plan, sources: &Sources) -> Result<Self, Error> {
        let image = Image::read(plan.settings.kernel.as_deref())?;
        let host = match plan.settings.on {
            None => Some(Host::open(plan, image.machine, sources)?),
            Some(_) => None,
        };
        let fleet = Fleet::new(launcher(plan, &image, host.as_ref(), sources)?);
        let (scenarios, stall_seconds) = (scenarios(plan)?, plan.file.stall_seconds);
        let (mut guests, mut boots) = (Vec::new(), Vec::new());
        let mut notes = vec![timing_note(plan, host.as_ref())];
        for scenario in &scenarios {
            let guest = describe(&fleet, scenario, stall_seconds)?;
            notes.extend(unclaimed_note(scenario, &fleet.unclaimed(scenario)?));
            boots.push(Boot {
                scenario: scenario.name.clone(),
                command_line: scenario.command_line.clone(),
                mitigations: guest.kernel().mitigations,
            });
            guests.push(guest);
        }

        // The last CPU is the one on the host's core for the probe.
        let (first, probe) = (&guests[0], fleet.launcher.cpus() as u32 - 1);
        let cores = Cores::choose(first, Some(probe), (probe > 0).then_some(0))?;
        let timing = (host.as_ref()).map_or(Timing::Untimed, |host| host.linux.target().timing);
        let survey = |timing, counter: Option<&str>, known: &BTreeMap<String, u64>| {
            let mut head =
                survey_head(timing) + &format!(" probe_core={probe} sender_core={probe}");
            head.extend(counter.map(|name| format!(" counter={name}")));
            let job = job_text(head, known, &BTreeMap::new());
            let mut session = fleet.start(scenarios[0], &job, stall_seconds)?;
            Survey::hear(&mut session, SURVEY_REMEDY)
        };
        let nominal = NOMINAL_SIZES.into_iter().filter(|_| host.is_none());
        let nominal = nominal.map(|(key, size)| (key.to_owned(), size));
        let found = survey(timing, None, &nominal.collect())?;
        let mut platform = Platform {
            cpu: first.cpu(probe),
            architecture: image.machine.architecture.name().to_owned(),
            virtualisation: "QEMU, by software emulation".to_owned(),
            cores: cores.all(),
            timer: found.timer.clone(),
            geometry: found.geometry.clone(),
            boots,
            ..Platform::default()
        };
        let clock = stand_in_for(&platform.timer)
            .map(|clock| survey(Timing::Untimed, Some(clock), &surveyed_params(&platform)))
            .transpose()?;
        let mut kernel = Kernel {
            sha256: Some(format!("{:x}", Sha256::digest(&image.bytes))),
            // These differ by scenario, and stand with the boots.
            mitigations: BTreeMap::new(),
            ..first.kernel()
        };
        (kernel.config).retain(|key, _| ["build", "transparent_hugepage"].contains(&&**key));
        if let Some(host) = &host {
            add_host(host, &mut platform, &mut kernel);
        }
        let mut target = Target {
            name: plan.file.name.clone(),
            timing,
            label: String::new(),
            kernel,
            platform,
            notes,
        };
        found.describe(&mut target);
        let allowances = guests.iter().map(Description::memory_allowance_bytes);
        Ok(Self {
            cores,
            memory_bytes: allowances.min().unwrap_or_default(),
            clock: clock.map(|survey| survey.timer),
            stall_seconds,
            target,
            host_cores: host.map(|host| host.linux.cores),
            fleet,
        })
    }
}

fn add_host(host: &Host, platform: &mut Platform, kernel: &mut Kernel) {
    let own = host.linux.target();
    platform.cores = host.pins.iter().rev().copied().collect();
    platform.virtualisation = match &*own.platform.virtualisation {
        "none" => "QEMU with KVM".to_owned(),
        outer => format!("QEMU with KVM, nested in {outer}"),
    };
    let config = &mut kernel.config;
    config.insert("host_kernel".to_owned(), own.kernel.version.clone());
    let of_host = |(key, value): (&String, &String)| (format!("host_{key}"), value.clone());
    config.extend(own.kernel.config.iter().map(of_host));
}

fn timing_note(plan: &Plan, host: Option<&Host>) -> String {
    let note = match (host, plan.fallback()) {
        (Some(_), _) => {
            "The host's kernel runs at each exit from the guest, with its own mitigations. A \
             channel that is closed here may be open on bare hardware."
        }
        (None, Some(why)) => why,
        (None, None) => "Software emulation was asked for, so this run is untimed.",
    };
    note.to_owned()
}

/// A misspelt parameter would otherwise measure no defence under a defence's name.
fn unclaimed_note(scenario: &Scenario, words: &[String]) -> Option<String> {
    (!words.is_empty()).then(|| {
        format!(
            "In `{}` the kernel passed `{}` on to init. It does so with any parameter that it does \
             not know, and with a few that it does, so check the mitigations that it names.",
            scenario.name,
            words.join(" ")
        )
    })
}
