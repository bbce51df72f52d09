//! The `linux-vm` port: the `linux` port on the user's kernel, which QEMU boots.

mod accelerator;
mod fleet;
mod guest;
mod image;
mod initramfs;
mod monitor;
mod open;
mod qemu;
mod settings;

use tpbench_datasets::{Target, Timer, Timing};

use crate::backend::resumed;
use crate::doctor::try_everything;
use crate::job::Work;
use crate::linux::{Cores, Stage, unfit};
use crate::{Backend, Check, Error, Job, Launch, Placement, Plan, Scenario, Sources, Trial};
use fleet::Fleet;
pub(crate) use settings::{Settings, check_file, transport};

pub(crate) struct Vm {
    fleet: Fleet,
    /// As the guests number them.
    cores: Cores,
    /// The host's cores behind those, under KVM.
    host_cores: Option<Cores>,
    memory_bytes: u64,
    /// What stands in for a counter of which each core has its own.
    clock: Option<Timer>,
    stall_seconds: u32,
    target: Target,
}

pub(crate) fn check(plan: &Plan, sources: &Sources) -> Result<Vec<Check>, Error> {
    let plan = plan.clone().settle(sources)?;
    let vm = Vm::open(&plan, sources)?;
    let mut checks = vec![
        Check::ok("QEMU", vm.fleet.launcher.version()?),
        match (plan.fallback(), plan.settings.on) {
            (Some(why), _) => Check::limited("KVM", why),
            (None, Some(_)) => Check::limited("KVM", "not asked for, so a run is untimed"),
            (None, None) => Check::ok("KVM", "works"),
        },
    ];
    checks.extend(try_everything(&plan.file, plan.settings.on, &vm)?);
    Ok(checks)
}

impl Backend for Vm {
    fn target(&self) -> &Target {
        &self.target
    }

    fn is_hosted(&self) -> bool {
        true
    }

    fn resume(&mut self, earlier: &Target) -> Result<(), Error> {
        let target = resumed(&self.target, earlier)?;
        if self.target.platform.boots != earlier.platform.boots {
            return Err(Error::usage(
                "the kernel's mitigations changed since this run began",
                "start a new run with another --out, so that no table mixes two machines",
            ));
        }
        self.target = target;
        Ok(())
    }

    fn start(&self, job: &Job) -> Result<Launch<'_>, Error> {
        match unfit(job) {
            Some(reason) => Ok(Launch::Skipped(reason)),
            None => self.launch(job, &job.scenario, 0),
        }
    }

    fn start_trial(&self, trial: &Trial) -> Result<Launch<'_>, Error> {
        if trial.program.is_some() {
            let reason = "the programs of --programs are not copied into a virtual machine";
            return Ok(Launch::Skipped(reason.to_owned()));
        }
        self.launch(trial, &trial.scenario, trial.limit_seconds)
    }
}

impl Vm {
    fn launch(
        &self,
        job: &dyn Work,
        scenario: &Scenario,
        limit_seconds: u32,
    ) -> Result<Launch<'_>, Error> {
        let refusal = match job.placement() {
            Placement::SiblingThreads => Some("the virtual machine has no sibling threads"),
            // Only the host knows what the guest's cores really share.
            _ => (self.host_cores.as_ref()).and_then(|cores| cores.for_sender(job).err()),
        };
        let stage = Stage {
            platform: &self.target.platform,
            cores: &self.cores,
            memory_bytes: self.memory_bytes,
            clock: self.clock.as_ref(),
            // Repeating a probe cannot sharpen timing that is not there.
            rounds: (self.target.timing == Timing::Untimed).then_some(1),
            stall_seconds: self.stall_seconds,
        };
        match refusal.map_or_else(|| stage.arrange(job), Err) {
            Ok((text, schedule, seconds)) => {
                let session = (self.fleet).start(scenario, &text, seconds.max(limit_seconds))?;
                Ok(Launch::Running(Box::new(session), schedule))
            }
            Err(reason) => Ok(Launch::Skipped(reason.to_owned())),
        }
    }
}
