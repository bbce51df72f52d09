//! Chooses between KVM and software emulation, before the plan's budgets are fixed.

use tpbench_datasets::{Cell, Transport};

use super::guest::Guest;
use super::image::{Image, Machine};
use super::open::{launcher, scenarios};
use super::settings::{Accelerator, Settings};
use crate::linux::{Architecture, Linux};
use crate::port::Port;
use crate::{CHANNELS, Error, Placement, Plan, Role, Sources};

impl Plan {
    /// Decides whatever a new run's plan leaves to this machine. The decision is stored with the
    /// settings, so a resumed run never makes it again.
    pub fn settle(mut self, sources: &Sources) -> Result<Self, Error> {
        let is_open = matches!(self.file.port, Port::LinuxVm)
            && self.settings.on.is_none()
            && Settings::of(&self.file).accelerator == Accelerator::Auto;
        if is_open && let Some(why) = kvm_fault(&self, sources)? {
            self.settings.on = Some(Transport::Qemu);
            self.fallback = Some(format!(
                "tpbench fell back to software emulation, which is untimed, because {why}."
            ));
        }
        Ok(self)
    }

    /// What `settle` gave up, and why.
    pub fn fallback(&self) -> Option<&str> {
        self.fallback.as_deref()
    }
}

/// This machine, where a guest runs on it under KVM.
pub(super) struct Host {
    pub linux: Linux,
    /// The core for each of the guest's CPUs. The probe's is the last.
    pub pins: Vec<u32>,
}

impl Host {
    pub fn open(plan: &Plan, machine: &Machine, sources: &Sources) -> Result<Self, Error> {
        if let Some(why) = foreign(machine) {
            let help = "run on a host of that architecture, or leave `accelerator` at `auto`";
            return Err(Error::usage(why, help));
        }
        let linux = Linux::open(&plan.file, sources)?;
        let any = Cell {
            channel: CHANNELS[0].name.to_owned(),
            scenario: scenarios(plan)?[0].name.clone(),
        };
        let mut apart = plan.job(&any, Role::Measurement)?;
        apart.scenario.placement = Placement::SeparateCores;
        let other = linux.cores.for_sender(&apart).ok();
        let pins = other.into_iter().chain([linux.cores.probe]).collect();
        Ok(Self { linux, pins })
    }
}

/// Why KVM cannot run this machine's kernels here, where that is plain without a trial.
fn foreign(machine: &Machine) -> Option<String> {
    let guest = machine.architecture;
    (Architecture::of_host().ok() != Some(guest))
        .then(|| format!("KVM on this host cannot run a kernel for {}", guest.name()))
}

/// A host may offer /dev/kvm and still hang on an ordinary guest, so only a boot tells.
fn kvm_fault(plan: &Plan, sources: &Sources) -> Result<Option<String>, Error> {
    let image = Image::read(plan.settings.kernel.as_deref())?;
    if let Some(why) = foreign(image.machine) {
        return Ok(Some(why));
    }
    let host = Host::open(plan, image.machine, sources)?;
    let launcher = launcher(plan, &image, Some(&host), sources)?;
    // A scenario's own words, such as `quiet`, must not decide it.
    let booted = Guest::boot(&launcher, "", launcher.settings.trial_seconds)?;
    Ok((booted.err()).map(|fault| format!("the trial boot under KVM failed: {}", fault.why)))
}
