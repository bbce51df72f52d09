//! Chooses between KVM and software emulation, before the plan's budgets are fixed.

use tpbench_datasets::{Accelerator, Error, ON_QEMU, Plan, Port, Sources, Target};

use super::cores::Cores;
use super::native::Linux;
use crate::boards::virtual_machine::{LinuxImage, VirtualMachine};
use crate::toolchain::initramfs;
use crate::toolchain::linux::Toolchain;
use crate::transports::child::memory_file;
use crate::transports::vm::guest::Guest;
use crate::transports::vm::qemu::QemuCommand;

/// Decides whatever a new run's plan leaves to this machine. The decision is stored with the
/// settings, so a resumed run never makes it again.
pub fn settle(mut plan: Plan, sources: &Sources) -> Result<Plan, Error> {
    let is_open = plan.file.port == Port::LinuxVm
        && plan.settings.on.is_none()
        && (plan.file.vm.as_ref()).is_none_or(|vm| vm.accelerator == Accelerator::Auto);
    if is_open && let Some(why) = kvm_fault(&plan, sources)? {
        plan.settings.on = Some(ON_QEMU.to_owned());
        plan.fallback = Some(format!(
            "tpbench fell back to software emulation, which is untimed, because {why}."
        ));
    }
    Ok(plan)
}

/// This machine, where a guest runs on it under KVM.
pub struct Host {
    pub target: Target,
    pub cores: Cores,
    /// The core for each of the guest's CPUs. The probe's is the last.
    pub pins: Vec<u32>,
}

impl Host {
    pub fn open(plan: &Plan, machine: &VirtualMachine, sources: &Sources) -> Result<Self, Error> {
        if let Some(why) = foreign(machine) {
            let help = "run on a host of that architecture, or leave `accelerator` at `auto`";
            return Err(Error::usage(why, help));
        }
        let (linux, target) = Linux::open(&plan.file, sources)?;
        let cores = linux.processes.cores;
        let pins = cores.other().into_iter().chain([cores.probe]).collect();
        Ok(Self {
            target,
            cores,
            pins,
        })
    }
}

/// Why KVM cannot run this machine's kernels here, where that is plain without a trial.
fn foreign(machine: &VirtualMachine) -> Option<String> {
    let guest = Toolchain::of(machine.architecture);
    (!guest.is_hosts()).then(|| format!("KVM on this host cannot run a kernel for {}", guest.name))
}

/// A host may offer /dev/kvm and still hang on an ordinary guest, so only a boot tells.
fn kvm_fault(plan: &Plan, sources: &Sources) -> Result<Option<String>, Error> {
    let image = LinuxImage::read(plan.settings.kernel.as_deref())?;
    if let Some(why) = foreign(image.machine) {
        return Ok(Some(why));
    }
    let host = Host::open(plan, image.machine, sources)?;
    let qemu = qemu_command(plan, &image, Some(&host), sources)?;
    // A scenario's own words, such as `quiet`, must not decide it.
    let booted = Guest::boot(&qemu, "", qemu.settings.trial_seconds)?;
    Ok((booted.err()).map(|fault| format!("the trial boot under KVM failed: {}", fault.why)))
}

pub fn qemu_command(
    plan: &Plan,
    image: &LinuxImage,
    host: Option<&Host>,
    sources: &Sources,
) -> Result<QemuCommand, Error> {
    let toolchain = Toolchain::of(image.machine.architecture);
    let compiler = toolchain.compiler(None);
    let probe = toolchain.build_static(&compiler, sources)?;
    let flags = ["-D_GNU_SOURCE", "-static", "-Wl,--strip-all"];
    let init = compiler.link(sources, &["ports/linux-init"], &flags, &[])?;
    Ok(QemuCommand {
        settings: plan.file.vm.clone().unwrap_or_default(),
        machine: image.machine,
        kernel: memory_file(&image.bytes)?,
        initramfs: memory_file(&initramfs::build(&init, &probe))?,
        pinned_to: host.map(|host| host.pins.clone()),
    })
}
