//! The `linux` port: two pinned processes on the machine that tpbench runs on, or on a device.

use std::fs;

use tpbench_datasets::{
    DeviceTable, Error, MASTIK, Platform, Sources, Target, TargetFile, Timer, Timing, Work, sha256,
};

use super::cores::Cores;
use super::counter::{self, CLOCK};
use super::description::{DESCRIBE, Description};
use super::turns::Processes;
use crate::kernels::backend::{Check, Launcher, NotStarted, Running, skip};
use crate::toolchain::compiler::Compiler;
use crate::toolchain::linux::{Toolchain, host_architecture, native_compiler};
use crate::transports::device::Device;
use crate::transports::process::{ProbeHost, Process};

pub struct Linux {
    pub processes: Processes,
    host: Box<dyn ProbeHost>,
    /// The same program, with Mastik's probes.
    pub mastik: Option<Process>,
    compiler: Compiler,
    is_device: bool,
}

impl Linux {
    /// Builds the program, puts it where it will run, and asks the machine what it is.
    pub fn open(file: &TargetFile, sources: &Sources) -> Result<(Self, Target), Error> {
        let device = file.device.as_ref();
        let architecture = device.map_or_else(host_architecture, |one| Ok(one.architecture))?;
        let toolchain = Toolchain::of(architecture);
        let compiler = device.map_or_else(native_compiler, |one| {
            toolchain.compiler(one.compiler.as_deref())
        });
        let host: Box<dyn ProbeHost> = match device {
            Some(table) => Box::new(Device::open(
                table,
                &toolchain.build_static(&compiler, sources)?,
            )?),
            None => Box::new(Process::new(&toolchain.build(&compiler, sources)?)?),
        };
        let start = |job: &str| host.start(job, &[], file.stall_seconds);
        let machine = Description::from_console(&mut *start(DESCRIBE)?)?;
        let (core, sender_core) = device.map_or((None, None), |one| (one.core, one.sender_core));
        let mut processes = Processes {
            cores: Cores::choose(&machine, core, sender_core)?,
            memory_bytes: machine.memory_allowance_bytes(),
            clock: None,
            rounds: device.and_then(|device| device.rounds),
            stall_seconds: file.stall_seconds,
        };

        let timing = file.timing.unwrap_or(Timing::Hardware);
        let mut target = Target::new(&file.name, timing, machine.kernel());
        if let (None, Some(release)) = (device, machine.read("release")) {
            target.kernel.sha256 = fs::read(format!("/boot/vmlinuz-{release}"))
                .ok()
                .map(sha256);
        }
        target.platform = Platform {
            cpu: machine.cpu(processes.cores.probe),
            architecture: toolchain.name.to_owned(),
            virtualisation: machine.virtualisation(),
            cores: processes.cores.all(),
            ..Platform::default()
        };
        if let Some(emulator) = machine.emulator() {
            emulator.demote(&mut target);
        }
        let counter = device.and_then(|device| device.counter.as_deref());
        let sizes = device.map(|one| one.sizes.clone()).unwrap_or_default();
        processes.survey(start, counter, sizes, &mut target)?;
        let notes = notes(&machine, &target.platform, processes.clock.as_ref(), device);
        target.notes.extend(notes);
        let linux = Self {
            processes,
            host,
            mastik: None,
            compiler,
            is_device: device.is_some(),
        };
        Ok((linux, target))
    }
}

impl Launcher for Linux {
    fn start(&self, work: &Work, target: &Target) -> Result<Running<'_>, NotStarted> {
        let arguments = match work.trial.zip(work.program()) {
            Some(_) if self.is_device => {
                return skip(
                    "the programs of --programs are built for the host, and are not copied to a device",
                );
            }
            Some((trial, program)) => program.linux_arguments(trial.full_size)?.or_else(skip)?,
            None => Vec::new(),
        };
        let (text, schedule, seconds) = self.processes.arrange(work, &target.platform)?;
        let console = match &self.mastik {
            Some(mastik) if work.scenario.name == MASTIK => {
                // This ends Mastik's set-up before the job would count as stalled.
                let setup_ms = u64::from(self.processes.stall_seconds) * 500;
                mastik.start(&format!("{text} setup_ms={setup_ms}"), &[], seconds)?
            }
            _ => self.host.start(&text, &arguments, seconds)?,
        };
        Ok(Running { console, schedule })
    }

    fn checks(&self, target: &Target) -> Result<Vec<Check>, Error> {
        let setting = target.kernel.config.get("transparent_hugepage");
        let lack = "off, so `l2` and `llc` cover their caches unevenly; set transparent_hugepage to madvise";
        let pages = match setting.is_some_and(|setting| !setting.contains("[never]")) {
            true => Check::ok("huge pages", "available"),
            false => Check::limited("huge pages", lack),
        };
        Ok(vec![
            Check::ok("C compiler", self.compiler.version()?),
            pages,
        ])
    }
}

fn notes(
    machine: &Description,
    platform: &Platform,
    clock: Option<&Timer>,
    device: Option<&DeviceTable>,
) -> Vec<String> {
    let mut notes = Vec::new();
    let (core, timer) = (platform.cores[0], &platform.timer);
    if platform.virtualisation != "none" && !machine.is_passed_through() {
        let note = "In a virtual machine, the hypervisor decides which physical cores and caches \
                    the domains share, and with whom.";
        notes.push(note.to_owned());
    }
    let kinds = machine.kinds();
    if kinds.len() > 1 {
        notes.push(format!(
            "The cores differ: {}. These results hold only for the kind of core {core}.",
            kinds.join("; ")
        ));
    }
    if clock.is_some() {
        notes.push(format!(
            "Each core has its own `{}`, so jobs across cores and `splash` read `{CLOCK}`, scaled \
             to the same rate.",
            timer.name
        ));
        let governor = machine.of_core(core, "cpufreq/scaling_governor");
        if let Some(governor) = governor.filter(|&name| name != "performance") {
            notes.push(format!(
                "The `{governor}` governor may change the rate of `{}`, so figures in seconds are rough.",
                timer.name
            ));
        }
    }
    for timer in [Some(timer), clock].into_iter().flatten() {
        let rounds =
            (device.and_then(|device| device.rounds)).unwrap_or_else(|| counter::rounds(timer));
        if rounds > 1 {
            notes.push(format!(
                "`{}` advances in steps of {:.1} ns. A sample that it times sums {rounds} rounds of \
                 one symbol, unless the channel has a slice.",
                timer.name,
                counter::step_ns(timer)
            ));
        }
    }
    if let Some(device) = device.filter(|device| !device.sizes.is_empty()) {
        let keys: Vec<_> = device.sizes.keys().map(String::as_str).collect();
        notes.push(format!("The target file gave {}.", keys.join(", ")));
    }
    notes
}
