//! Asks the machine what it is, surveys it, and records both.

use std::collections::BTreeMap;
use std::fs;

use sha2::{Digest, Sha256};
use tpbench_datasets::{Platform, Target, Timer, Timing};

use super::counter::{self, CLOCK};
use super::{Cores, DESCRIBE, Description, Linux, Runner};
use crate::device::Tuning;
use crate::job::job_text;
use crate::survey::{Survey, survey_head, surveyed_params};
use crate::{Error, Sources, TargetFile};

const SURVEY_REMEDY: &str = "the probes must be allowed to fork, pin themselves, read the counter \
     and run generated code; check the seccomp or SELinux policy, and any `counter` in the target file";

impl Linux {
    pub fn open(file: &TargetFile, sources: &Sources) -> Result<Self, Error> {
        let (runner, architecture) = Runner::open(file, sources)?;
        let machine = Description::hear(&mut *runner.start(DESCRIBE, &[], 0)?)?;
        let tuning = file.device.as_ref().map(|device| device.tuning());
        let tuning = tuning.unwrap_or_default();
        let cores = Cores::choose(&machine, tuning.core, tuning.sender_core)?;
        let memory_bytes = machine.memory_allowance_bytes();
        let survey = |timing, counter: Option<&str>, known: &BTreeMap<String, u64>| {
            let mut head = survey_head(timing);
            head += &format!(
                " probe_core={0} sender_core={0} memory_bytes={memory_bytes}",
                cores.probe
            );
            head.extend(counter.map(|name| format!(" counter={name}")));
            let job = job_text(head, known, &BTreeMap::new());
            Survey::hear(&mut *runner.start(&job, &[], 0)?, SURVEY_REMEDY)
        };
        let mut kernel = machine.kernel();
        if let (Runner::Here(_), Some(release)) = (&runner, machine.read("release")) {
            let image = fs::read(format!("/boot/vmlinuz-{release}")).ok();
            kernel.sha256 = image.map(|image| format!("{:x}", Sha256::digest(image)));
        }
        let mut target = Target {
            name: file.name.clone(),
            timing: file.timing.unwrap_or(Timing::Hardware),
            label: String::new(),
            kernel,
            notes: Vec::new(),
            platform: Platform {
                cpu: machine.cpu(cores.probe),
                architecture: architecture.name().to_owned(),
                virtualisation: machine.virtualisation(),
                cores: cores.all(),
                ..Platform::default()
            },
        };
        if let Some(emulator) = machine.emulator() {
            emulator.demote(&mut target);
        }
        survey(target.timing, tuning.counter.as_deref(), &tuning.sizes)?.describe(&mut target);
        let platform = &target.platform;
        let clock = match counter::is_per_core(&platform.timer) {
            true => Some(survey(Timing::Untimed, Some(CLOCK), &surveyed_params(platform))?.timer),
            false => None,
        };
        (target.notes).extend(notes(&machine, platform, clock.as_ref(), &tuning));
        Ok(Self {
            runner,
            cores,
            memory_bytes,
            clock,
            rounds: tuning.rounds,
            stall_seconds: file.stall_seconds,
            target,
        })
    }

    /// The same machine and survey, with a program that is built from other sources.
    pub fn with_program(&self, file: &TargetFile, sources: &Sources) -> Result<Self, Error> {
        Ok(Self {
            runner: Runner::open(file, sources)?.0,
            cores: self.cores.clone(),
            clock: self.clock.clone(),
            target: self.target.clone(),
            ..*self
        })
    }
}

fn notes(
    machine: &Description,
    platform: &Platform,
    clock: Option<&Timer>,
    tuning: &Tuning,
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
        let rounds = tuning.rounds.unwrap_or_else(|| counter::rounds(timer));
        if rounds > 1 {
            notes.push(format!(
                "`{}` advances in steps of {:.1} ns. A sample that it times sums {rounds} rounds of \
                 one symbol, unless the channel has a slice.",
                timer.name,
                counter::step_ns(timer)
            ));
        }
    }
    if !tuning.sizes.is_empty() {
        let keys: Vec<_> = tuning.sizes.keys().map(String::as_str).collect();
        notes.push(format!("The target file gave {}.", keys.join(", ")));
    }
    notes
}
