//! The `linux-vm` port: the `linux` port on the user's kernel, which QEMU boots.

use tpbench_datasets::{
    Boot, Error, Kernel, Placement, Plan, Platform, Scenario, Sources, Target, Timing, Work,
    params, sha256,
};

use super::accelerator::{Host, qemu_command};
use super::cores::Cores;
use super::description::{DESCRIBE, Description};
use super::turns::Processes;
use crate::boards::virtual_machine::LinuxImage;
use crate::kernels::backend::{Backend, Check, Launcher, NotStarted, Running, skip};
use crate::toolchain::linux::Toolchain;
use crate::transports::vm::fleet::Fleet;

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
fn scenarios(plan: &Plan) -> Result<Vec<&Scenario>, Error> {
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

struct Vm {
    fleet: Fleet,
    /// Its cores are as the guests number them.
    processes: Processes,
    /// The host's cores behind those, under KVM.
    host_cores: Option<Cores>,
    kvm: Check,
}

/// Boots each command line of the plan, and records what the kernel then says of itself.
pub fn open(plan: &Plan, sources: &Sources) -> Result<Backend, Error> {
    let image = LinuxImage::read(plan.settings.kernel.as_deref())?;
    let host = match plan.settings.on {
        None => Some(Host::open(plan, image.machine, sources)?),
        Some(_) => None,
    };
    let fleet = Fleet::new(qemu_command(plan, &image, host.as_ref(), sources)?);
    let (scenarios, stall_seconds) = (scenarios(plan)?, plan.file.stall_seconds);
    let timing = (host.as_ref()).map_or(Timing::Untimed, |host| host.target.timing);
    let mut target = Target::new(&plan.file.name, timing, Kernel::default());
    target.notes.push(timing_note(plan, host.as_ref()));
    let mut guests = Vec::new();
    for scenario in &scenarios {
        let guest = describe(&fleet, scenario, stall_seconds)?;
        (target.notes).extend(unclaimed_note(scenario, &fleet.unclaimed(scenario)?));
        target.platform.boots.push(Boot {
            scenario: scenario.name.clone(),
            command_line: scenario.command_line.clone(),
            mitigations: guest.kernel().mitigations,
        });
        guests.push(guest);
    }

    // The last CPU is the one on the host's core for the probe.
    let (first, probe) = (&guests[0], fleet.qemu.cpus() as u32 - 1);
    let allowances = guests.iter().map(Description::memory_allowance_bytes);
    let mut processes = Processes {
        cores: Cores::choose(first, Some(probe), (probe > 0).then_some(0))?,
        memory_bytes: allowances.min().unwrap_or_default(),
        clock: None,
        rounds: None,
        stall_seconds,
    };
    let (kernel, platform) = (&mut target.kernel, &mut target.platform);
    *kernel = first.kernel();
    kernel.sha256 = Some(sha256(&image.bytes));
    // These differ by scenario, and stand with the boots.
    kernel.mitigations.clear();
    (kernel.config).retain(|key, _| ["build", "transparent_hugepage"].contains(&&**key));
    (platform.cpu, platform.cores) = (first.cpu(probe), processes.cores.all());
    platform.architecture = Toolchain::of(image.machine.architecture).name.to_owned();
    platform.virtualisation = "QEMU, by software emulation".to_owned();
    let mut known = params(NOMINAL_SIZES);
    if let Some(host) = &host {
        add_host(host, platform, kernel);
        known.clear();
    }
    let start = |job: &str| fleet.start(scenarios[0], job, stall_seconds);
    processes.survey(start, None, known, &mut target)?;
    // Repeating a probe cannot sharpen timing that is not there.
    processes.rounds = (target.timing == Timing::Untimed).then_some(1);
    let kvm = match (&plan.fallback, &host) {
        (Some(why), _) => Check::limited("KVM", why),
        (None, None) => Check::limited("KVM", "not asked for, so a run is untimed"),
        (None, Some(_)) => Check::ok("KVM", "works"),
    };
    let vm = Vm {
        fleet,
        processes,
        host_cores: host.map(|host| host.cores),
        kvm,
    };
    Ok(Backend::hosted(target, vm))
}

impl Launcher for Vm {
    fn start(&self, work: &Work, target: &Target) -> Result<Running<'_>, NotStarted> {
        if work.program().is_some() {
            return skip("the programs of --programs are not copied into a virtual machine");
        }
        if work.placement() == Placement::SiblingThreads {
            return skip("the virtual machine has no sibling threads");
        }
        // Only the host knows what the guest's cores really share.
        if let Some(cores) = &self.host_cores {
            cores.for_sender(work).or_else(skip)?;
        }
        let (text, schedule, seconds) = self.processes.arrange(work, &target.platform)?;
        let console = self.fleet.start(work.scenario, &text, seconds)?;
        Ok(Running { console, schedule })
    }

    fn checks(&self, _: &Target) -> Result<Vec<Check>, Error> {
        Ok(vec![
            Check::ok("QEMU", self.fleet.qemu.version()?),
            self.kvm.clone(),
        ])
    }
}

/// Refuses a guest that is not what the figures would be said to come from.
fn describe(fleet: &Fleet, scenario: &Scenario, stall_seconds: u32) -> Result<Description, Error> {
    let guest = Description::from_console(&mut *fleet.start(scenario, DESCRIBE, stall_seconds)?)?;
    let (online, cpus) = (guest.cores("usable").len(), fleet.qemu.cpus());
    if online != cpus {
        let name = &scenario.name;
        return Err(Error::usage(
            format!("in `{name}` the kernel runs on {online} of its {cpus} CPUs"),
            "it needs CONFIG_SMP, and a `command_line` without nosmp, maxcpus or nr_cpus",
        ));
    }
    match guest.emulator() {
        Some(_) if fleet.qemu.pinned_to.is_some() => Err(Error::usage(
            "QEMU was asked for KVM, but the guest runs on an emulated CPU",
            "check `qemu` under [vm], or give --on qemu",
        )),
        _ => Ok(guest),
    }
}

fn add_host(host: &Host, platform: &mut Platform, kernel: &mut Kernel) {
    let own = &host.target;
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
    let note = match (host, plan.fallback.as_deref()) {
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
