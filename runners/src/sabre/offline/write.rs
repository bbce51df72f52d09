//! Writes a whole plan into one image.

use tpbench_datasets::{Target, Timing, Transport};
use tpbench_machine::Config;

use super::description::{Description, Planned, SURVEYS};
use super::lines::{Body, Line, parts};
use crate::boot::{JOB_BYTES, SPARE_TURNS};
use crate::job::Work;
use crate::sabre::firmware::{self, Firmware};
use crate::sabre::{Sabre, prepare, survey_job};
use crate::{Choices, Error, Plan, Sources, TargetFile};

/// At 115200 baud, with a start and a stop bit.
const CONSOLE_BYTES_PER_SECOND: f64 = 11_520.0;
/// Both domains' records of one sample, roughly.
const BYTES_PER_SAMPLE: u64 = 12;
/// The room for a plan is a whole number of pages.
const PAGE_BYTES: usize = 4096;

/// An image that runs a whole plan in one boot.
pub struct BootImage {
    /// An ELF file.
    pub bytes: Vec<u8>,
    /// The timing that its import will claim.
    pub timing: Timing,
    pub results: usize,
    pub jobs: usize,
    /// Roughly how long it runs, by the target's clock and with a console at 115200 baud.
    pub seconds: f64,
}

impl BootImage {
    pub fn build(
        file: TargetFile,
        choices: &Choices,
        label: &str,
        sources: &Sources,
    ) -> Result<Self, Error> {
        let surveyed = Plan::new(file.clone(), &Self::for_survey(&file, choices)?)?;
        Self::of(&surveyed, choices.on, label, sources)
    }

    /// The choices of the plan that `of` takes. The board is out of reach, so the model stands in
    /// for it in the survey.
    pub fn for_survey(file: &TargetFile, choices: &Choices) -> Result<Choices, Error> {
        if !file.port.is_for_sabre() {
            return Err(Error::usage(
                format!("{} is no Sabre target, and has no boot image", file.name),
                "use --target ref-sabre or --target sel4-sabre",
            ));
        }
        if choices.programs.is_some() {
            return Err(Error::usage(
                "each program of --programs needs a boot of its own, so one image cannot hold them",
                "time them with `tpbench run` and a [board] table (docs/boards.md)",
            ));
        }
        Ok(Choices {
            on: choices
                .on
                .filter(|&on| on == Transport::Qemu)
                .or(Some(Transport::Model)),
            ..choices.clone()
        })
    }

    /// The image of a plan from `for_survey`, to be booted `on` this or else on a board.
    pub fn of(
        surveyed: &Plan,
        on: Option<Transport>,
        label: &str,
        sources: &Sources,
    ) -> Result<Self, Error> {
        let on = on.unwrap_or(Transport::Board);
        let plan = surveyed.for_image(on)?;
        let sources = &plan.file.with_own_channels(sources);
        let Sabre {
            firmware,
            mut target,
            ..
        } = Sabre::open(surveyed, sources)?;
        target.label = label.to_owned();
        if on == Transport::Board {
            target.timing = Timing::Hardware;
            target.notes = firmware.notes();
            target.platform.cpu = "the Sabre's Cortex-A9".to_owned();
            target.platform.model.clear();
        }

        let config = Config::sabre_with(&surveyed.settings.model)
            .map_err(|error| Error::usage(error, "docs/model.md lists the keys of --model"))?;
        let survey = survey_job(&*firmware, &config, target.platform.timer.hz, target.timing);
        let (description, jobs) = describe(&plan, &*firmware, target)?;
        let text = script(&description, [vec![survey; SURVEYS], jobs].concat())?;
        let room = (text.len() + 1).next_multiple_of(PAGE_BYTES);
        let firmware = firmware::build(&plan, sources, room, &[])?;
        Ok(Self {
            bytes: firmware.image().with_plan(&text)?,
            timing: description.target.timing,
            results: plan.settings.own_cells().count() + plan.settings.own_rows().count(),
            jobs: description.jobs.len(),
            seconds: seconds(&description, &text),
        })
    }
}

/// The description, and the text of each job in it.
fn describe(
    plan: &Plan,
    firmware: &dyn Firmware,
    target: Target,
) -> Result<(Description, Vec<String>), Error> {
    let (mut jobs, mut texts, mut declined) = (Vec::new(), Vec::new(), Vec::new());
    let (channels, trials) = (
        plan.every_job()?,
        plan.trials(
            &plan.settings.own_rows().cloned().collect::<Vec<_>>(),
            0..plan.runs(),
        )?,
    );
    let of_channels = channels
        .iter()
        .map(|job| (job as &dyn Work, job.tag(), job.samples, job.batch));
    let of_trials = trials.iter().map(|trial| {
        (
            trial as &dyn Work,
            trial.tag(),
            trial.timings,
            trial.timings,
        )
    });
    for (work, tag, samples, batch) in of_channels.chain(of_trials) {
        match prepare(firmware, work, &target.platform) {
            Ok((text, _)) if text.len() >= JOB_BYTES => {
                return Err(Error::usage(
                    format!("a job of {} bytes does not fit in the image", text.len()),
                    "give fewer `params` in the target file",
                ));
            }
            Ok((text, schedule)) => {
                texts.push(text);
                jobs.push(Planned {
                    tag,
                    samples,
                    batch,
                    sender_core: schedule.sender_core,
                    slice_ticks: schedule.slice_ticks,
                    late_ticks: schedule.late_ticks,
                });
            }
            Err(reason) => declined.push((tag, reason)),
        }
    }
    let description = Description {
        tool_version: env!("CARGO_PKG_VERSION").to_owned(),
        seed: plan.seed,
        settings: plan.settings.clone(),
        target,
        jobs,
        declined,
    };
    Ok((description, texts))
}

/// The plan as a kernel reads it: the description, each job after its mark, and the description.
fn script(description: &Description, jobs: Vec<String>) -> Result<String, Error> {
    let json = serde_json::to_vec(description)
        .map_err(|error| Error::usage(format!("cannot describe the plan: {error}"), ""))?;
    let (image, end) = (crc32fast::hash(&json), Body::Job(jobs.len()));
    let marked = jobs.into_iter().enumerate();
    let bodies = (parts(&json).map(|part| (part, None)))
        .chain(marked.map(|(number, job)| (Body::Job(number), Some(job))))
        .chain([(end, None)])
        .chain(parts(&json).map(|part| (part, None)));
    let lines = bodies
        .enumerate()
        .flat_map(|(place, (body, job))| [Some(Line { image, place, body }.text()), job]);
    Ok(lines.flatten().collect::<Vec<_>>().join("\n"))
}

fn seconds(description: &Description, script: &str) -> f64 {
    let (mut ticks, mut bytes) = (0.0, script.len() as f64);
    for job in &description.jobs {
        let turns = job.samples + job.samples.div_ceil(job.batch) * SPARE_TURNS;
        ticks += 2.0 * job.slice_ticks as f64 * turns as f64;
        bytes += (job.samples * BYTES_PER_SAMPLE) as f64;
    }
    ticks / description.target.platform.timer.hz as f64 + bytes / CONSOLE_BYTES_PER_SECOND
}
