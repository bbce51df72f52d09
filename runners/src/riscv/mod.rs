//! The partitioning kernel of `kernels/riscv/`, on the model of Cheshire or on QEMU. Each job boots afresh.

mod build;
mod turns;

use std::collections::BTreeMap;

use tpbench_datasets::{Kernel, Platform, Target, Timing, Transport};
use tpbench_machine::cheshire::{Config, Machine};

use crate::backend::resumed;
use crate::boot::{Emulator, Image, Model, NO_TIMING, Qemu, SPARE_TURNS};
use crate::doctor::try_everything;
use crate::job::{Work, job_text};
use crate::overheads::Kind;
use crate::survey::{Survey, surveyed_params};
use crate::{Backend, Check, Console, Error, Job, Launch, Plan, Sources, Trial};
use turns::Clocks;
pub(crate) use turns::PARAMS;

const VIRT: Emulator = Emulator {
    program: "qemu-system-riscv64",
    package: "qemu-system-misc",
    arguments: "-M virt -m 64M -bios none -serial stdio",
};
/// An instruction counts as a nanosecond, and so does `mcycle`.
const QEMU_CLOCKS: Clocks = Clocks {
    core_hz: 1_000_000_000,
    timer_hz: 10_000_000,
};

/// As `ports/zone/loader/loader.ld` needs them.
const LEAST_DRAM_BYTES: u32 = 16 << 20;
const MOST_SCRATCHPAD_BYTES: u32 = 4 << 20;
/// A slot of 2^12 cycles must have several.
const MOST_CYCLES_PER_TICK: u64 = 1000;
/// As in `arch/riscv64/emit.c`.
const BRANCH_BYTES: u32 = 8;

pub(crate) struct Riscv {
    image: Image,
    config: Config,
    /// Present on QEMU.
    stall_seconds: Option<u32>,
    target: Target,
}

fn config(plan: &Plan) -> Result<Config, Error> {
    let help = "docs/model-riscv.md lists the keys of --model; for noise, use --scenario raw-noisy,protected-noisy";
    let config = Config::with(&plan.settings.model).map_err(|error| Error::usage(error, help))?;
    if config.dram.bytes < LEAST_DRAM_BYTES || config.scratchpad.bytes > MOST_SCRATCHPAD_BYTES {
        return Err(Error::usage(
            "the loader needs 16 MiB of DRAM, and a scratchpad of at most 4 MiB",
            "change `dram.bytes` or `scratchpad.bytes` in --model",
        ));
    }
    let cycles_per_tick = config.cpu.hz / config.clocks.timer_hz;
    if config.cpu.hz > u32::MAX.into() || cycles_per_tick > MOST_CYCLES_PER_TICK {
        return Err(Error::usage(
            format!(
                "the kernel needs a core of under 2^32 Hz, and a tick of at most {MOST_CYCLES_PER_TICK} cycles"
            ),
            "change `cpu.hz` or `clocks.timer_hz` in --model",
        ));
    }
    Ok(config)
}

/// No register tells the geometry, so it comes from the model's data file wherever the image runs.
fn geometry(config: &Config) -> BTreeMap<String, u64> {
    let Config {
        l1d, l1i, llc, btb, ..
    } = config;
    // Jumps that lie further apart than the entries do can fill only some of them.
    let btb_entries = btb.entries * btb.fetch_bytes / btb.fetch_bytes.max(BRANCH_BYTES);
    let sizes = [
        ("line_bytes", config.cache.line_bytes),
        ("l1d_bytes", l1d.bytes),
        ("l1d_ways", l1d.ways),
        ("l1i_bytes", l1i.bytes),
        ("l1i_ways", l1i.ways),
        ("l2_bytes", llc.bytes),
        ("l2_ways", llc.ways),
        ("llc_bytes", llc.bytes),
        ("llc_ways", llc.ways),
        ("btb_entries", btb_entries.max(2)),
    ];
    sizes
        .map(|(key, size)| (key.to_owned(), size.into()))
        .into()
}

impl Riscv {
    pub fn open(plan: &Plan, sources: &Sources) -> Result<Self, Error> {
        let config = config(plan)?;
        let built = build::build(sources)?;
        let on_qemu = plan.settings.on == Some(Transport::Qemu);
        let kernel = Kernel {
            version: format!("partitioning kernel {}", env!("CARGO_PKG_VERSION")),
            sha256: Some(built.image.sha256()),
            config: [
                ("compiler".to_owned(), built.image.compiler.clone()),
                ("kernel_bytes".to_owned(), built.kernel_bytes.to_string()),
            ]
            .into(),
            ..Kernel::default()
        };
        let placement = "Zones lie in the scratchpad, except for `l2`. The fence leaves the LLC as it \
                         is, so zones that share it are not protected.";
        let (timing, cpu, note, model) = match on_qemu {
            true => (Timing::Untimed, "QEMU's RV64 (virt)", NO_TIMING, [].into()),
            false => (
                Timing::Model,
                "a model of CVA6 with fence.t",
                placement,
                config.flattened(),
            ),
        };
        let mut riscv = Self {
            image: built.image,
            config,
            stall_seconds: on_qemu.then_some(plan.file.stall_seconds),
            target: Target {
                name: plan.file.name.clone(),
                timing,
                label: String::new(),
                kernel,
                notes: vec![note.to_owned()],
                platform: Platform {
                    cpu: cpu.to_owned(),
                    architecture: "rv64imac".to_owned(),
                    virtualisation: "none".to_owned(),
                    cores: vec![0],
                    board: "cheshire".to_owned(),
                    model,
                    ..Platform::default()
                },
            },
        };
        let survey = riscv.survey()?;
        (riscv.target.platform.timer, riscv.target.platform.geometry) =
            (survey.timer, survey.geometry);
        Ok(riscv)
    }

    fn clocks(&self) -> Clocks {
        match self.stall_seconds {
            Some(_) => QEMU_CLOCKS,
            None => Clocks {
                core_hz: self.config.cpu.hz,
                timer_hz: self.config.clocks.timer_hz,
            },
        }
    }

    /// What the loader must know of the board.
    fn board_params(&self) -> [(String, u64); 2] {
        [
            (
                "cycles_per_tick".to_owned(),
                self.clocks().cycles_per_tick(),
            ),
            (
                "scratchpad_bytes".to_owned(),
                self.config.scratchpad.bytes.into(),
            ),
        ]
    }

    fn survey(&self) -> Result<Survey, Error> {
        let mut params = geometry(&self.config);
        params.extend(self.board_params());
        let hz = self.clocks().core_hz;
        params.extend([("timer_hz".to_owned(), hz), ("slot_ticks".to_owned(), hz)]);
        let text = job_text("role=survey cooperative=1".to_owned(), &params, &[].into());
        let remedy = "the kernel must start, and run both zones; check any --model";
        Survey::hear(&mut *self.boot(&text, 0, 0)?, remedy)
    }

    /// `busy_cycles` is how long the job should be silent for.
    fn boot(&self, text: &str, seed: u64, busy_cycles: u64) -> Result<Box<dyn Console>, Error> {
        let image = self.image.with_plan(text)?;
        Ok(match self.stall_seconds {
            Some(stall_seconds) => Box::new(Qemu::boot(&VIRT, &image, 0, stall_seconds)?),
            None => Box::new(Model::new(
                Machine::boot(&self.config, &image, seed),
                busy_cycles,
                self.config.cpu.hz,
            )?),
        })
    }

    fn launch(
        &self,
        job: &dyn Work,
        seed: u64,
        busy_cycles: impl Fn(u64) -> u64,
    ) -> Result<Launch<'_>, Error> {
        if self.stall_seconds.is_some() && job.is_on("fence") {
            return Ok(Launch::Skipped("QEMU has no fence.t".to_owned()));
        }
        let turns = match self.clocks().turns(job) {
            Ok(turns) => turns,
            Err(reason) => return Ok(Launch::Skipped(reason)),
        };
        let mut params = surveyed_params(&self.target.platform);
        params.extend(self.board_params().into_iter().chain(turns.params));
        let console = self.boot(&job.text(&params), seed, busy_cycles(turns.round_cycles))?;
        Ok(Launch::Running(console, turns.schedule))
    }
}

impl Backend for Riscv {
    fn target(&self) -> &Target {
        &self.target
    }

    fn is_parallel(&self) -> bool {
        true
    }

    fn resume(&mut self, earlier: &Target) -> Result<(), Error> {
        self.target = resumed(&self.target, earlier)?;
        Ok(())
    }

    fn start(&self, job: &Job) -> Result<Launch<'_>, Error> {
        // `flush-offline` shows what the other schedulers leak: how long the sender ran.
        let needs_slots = job.channel.needs_slice && job.channel.name != "flush-offline";
        if needs_slots && ["cooperative", "timed"].iter().any(|key| job.is_on(key)) {
            return Ok(Launch::Skipped(
                "only the cyclic scheduler has slots of a fixed length".to_owned(),
            ));
        }
        self.launch(job, job.seed, |round| round * (job.batch + SPARE_TURNS))
    }

    fn start_trial(&self, trial: &Trial) -> Result<Launch<'_>, Error> {
        if trial.program.is_some() {
            return Ok(Launch::Skipped(
                "a zone cannot host a program of --programs".to_owned(),
            ));
        }
        if trial.kind == Kind::Switch && trial.is_on("noise") {
            let reason = "the noise zones run between the two that a switch is timed by";
            return Ok(Launch::Skipped(reason.to_owned()));
        }
        let limit_cycles = u64::from(trial.limit_seconds) * self.clocks().core_hz;
        self.launch(trial, trial.seed, |_| limit_cycles)
    }
}

pub(crate) fn check(plan: &Plan, sources: &Sources) -> Result<Vec<Check>, Error> {
    let riscv = Riscv::open(plan, sources)?;
    let mut checks = vec![Check::ok("cross compiler", &riscv.image.compiler)];
    checks.extend(try_everything(&plan.file, plan.settings.on, &riscv)?);
    Ok(checks)
}
